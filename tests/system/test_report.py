"""report.html, as a browser shows it."""

import html
import json
import re
import shlex
import subprocess
from pathlib import Path
from shutil import which

import pytest
from harness import answer, compute, read_csv, run, summary, write_csv
from pricing import PLAIN

IDS = ["<script>document.title='ran'</script>", "=1+1", "`touch ran` 'x\" </svg>"]
JOBS = {
    "price": "price --book book.csv --paths 1e5 --greeks",
    "pi": "pi --samples 3e8",
    "slime": "slime -n 4 --area 320 -540 330 -530 --max-results 50",
    "farms": "slime --world-seed -5 --min-count 36",
    "rngtest": "rngtest --engine furrow --dis poisson --lambda 2 50 --plots",
    "stream": "stream -s 1e5 -n 3",
}
needs_gnuplot = pytest.mark.skipif(not which("gnuplot"), reason="no gnuplot")

# Loads the report in frames of two widths, and writes down what each shows.
VIEWER = """<iframe src="report.html" width="1200"></iframe>
<iframe src="report.html" width="360"></iframe><pre></pre>
<script>onload = () => document.querySelector("pre").textContent = JSON.stringify([0, 1].map(i => {
  const page = frames[i].document;
  return {title: page.title, text: page.body.innerText, scripts: page.scripts.length,
          fetched: frames[i].performance.getEntriesByType("resource").length,
          overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
          cells: page.querySelectorAll(".filled").length,
          plots: [...page.querySelectorAll("div > svg")].map(plot => plot.getBoundingClientRect().height)};
}))</script>"""


@pytest.fixture(autouse=True)
def book(scratch_directory):
    write_csv("book.csv", [PLAIN | {"id": text} for text in IDS])


@needs_gnuplot
@pytest.mark.skipif(not which("chromium"), reason="no chromium")
@pytest.mark.parametrize("name", JOBS)
def test_a_browser_shows_the_plots_without_errors_wide_and_narrow(name):
    viewer = compute(JOBS[name], "--cpu").resolve() / "viewer.html"
    viewer.write_text(VIEWER)
    flags = "--headless --no-sandbox --disable-background-networking --allow-file-access-from-files"
    flags += " --enable-logging=stderr --dump-dom"
    shown = subprocess.run(
        ["chromium", *flags.split(), "--user-data-dir=profile", viewer.as_uri()],
        capture_output=True,
        text=True,
        check=True,
        timeout=120,
    )
    assert ":CONSOLE" not in shown.stderr
    for page in json.loads(html.unescape(re.search("<pre>(.*)</pre>", shown.stdout, re.S)[1])):
        assert page["title"] == JOBS[name].split()[0] + ": complete"
        assert (page["scripts"], page["fetched"], page["overflow"]) == (0, 0, 0)
        assert page["cells"] > 0 if name in ("slime", "farms") else page["plots"]
        assert all(height > 100 for height in page["plots"])
        assert name != "price" or all(text in page["text"] for text in IDS)
    assert not Path("ran").exists()


def test_an_id_stays_text_in_a_spreadsheet():
    assert [row["id"] for row in read_csv(compute(JOBS["price"]) / "results.csv")] == [
        IDS[0],
        "'=1+1",
        IDS[2],
    ]


@pytest.mark.parametrize("name", JOBS)
def test_the_command_in_the_report_reproduces_the_run(name, monkeypatch):
    monkeypatch.chdir(compute(JOBS[name]))
    command = html.unescape(re.search("<pre>(.*)</pre>", Path("report.html").read_text())[1])
    run(shlex.split(command)[1:], "--out again")
    assert summary("again")["job"] == summary(".")["job"]
    assert name == "stream" or answer("again") == answer(".")


@needs_gnuplot
def test_without_gnuplot_the_run_succeeds_and_the_plots_come_later():
    Path("empty").mkdir()
    ended = run(JOBS["price"], "--out run", env={"PATH": Path("empty").resolve()})
    assert "install gnuplot" in ended.log and "<svg" not in Path("run/report.html").read_text()
    before = answer("run")
    run("report run")
    assert "<svg" in Path("run/report.html").read_text() and answer("run") == before
