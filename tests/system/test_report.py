"""report.html, as a browser shows it."""

import html
import json
import math
import random
import re
import shlex
import subprocess
from pathlib import Path
from shutil import which

import pytest
from harness import answer, compute, read_csv, run, summary, write_csv
from pricing import PLAIN, black_scholes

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


def tables_in(directory):
    """Each table's rows, by its title."""
    tables = {}
    for part in (directory / "report.html").read_text().split("<h2>")[1:]:
        lines = [re.findall("<t[hd]>(.*?)</t[hd]>", line) for line in part.split("<tr>")[1:]]
        rows = [dict(zip(lines[0], map(html.unescape, line), strict=False)) for line in lines[1:]]
        tables[part.split("</h2>")[0]] = rows
    return tables


def test_the_report_measures_and_ranks_all_the_rows_of_a_long_book():
    draw = random.Random(5).uniform
    options = [
        PLAIN | {"spot": round(draw(90, 130), 2), "vol": round(draw(0.1, 0.5), 2)} for _ in range(1500)
    ]
    directory = compute("price --cpu --paths 2000 --book", write_csv("book.csv", options))
    tables, rows = tables_in(directory), read_csv(directory / "results.csv")
    errors = {row["id"]: float(row["std_error"]) for row in rows}
    relative = {row["id"]: errors[row["id"]] / float(row["price"]) for row in rows}
    off = {
        row["id"]: (float(row["price"]) - black_scholes(option)) / errors[row["id"]]
        for row, option in zip(rows, options, strict=True)
    }

    shown = {row["id"]: float(row["errors off"]) for row in tables["Prices of the first 200 rows"]}
    assert shown == pytest.approx(dict(list(off.items())[:200]), abs=0.0051)
    for title, scores in (
        ("Furthest from their closed forms", off),
        ("Largest errors", errors),
        ("Largest errors beside their prices", relative),
    ):
        highest = sorted(scores.items(), key=lambda item: -abs(item[1]))[:10]
        assert [row["id"] for row in tables[title]] == [name for name, _ in highest]
    beyond = tables["Rows beyond a distance"]
    assert [int(row["rows"]) for row in beyond] == [
        sum(abs(z) > k for z in off.values()) for k in (1, 2, 3, 4)
    ]
    assert float(beyond[1]["by the normal law"]) == pytest.approx(1500 * 0.0455, abs=0.1)


def test_the_report_rounds_each_greek_where_its_error_begins():
    directory = compute(JOBS["price"])
    for shown, row in zip(tables_in(directory)["Greeks"], read_csv(directory / "results.csv"), strict=True):
        for greek in ("delta", "gamma", "vega", "theta", "rho"):
            value, error = map(float, shown[greek].split(" ± "))
            assert error == pytest.approx(float(row[f"{greek}_std_error"]), rel=0.051)
            assert math.isclose(value, float(row[greek]), rel_tol=1e-7, abs_tol=0.051 * error)


def test_the_report_says_where_the_time_and_the_work_went():
    asian = PLAIN | {"product": "asian", "average": "arithmetic", "fixings": 18}
    directory = compute("price --cpu --paths 1000 --book", write_csv("book.csv", [PLAIN, PLAIN, asian]))
    tables = tables_in(directory)
    assert [(row["product"], row["rows"], row["share"]) for row in tables["Where the work went"]] == [
        ("asian", "1", "90%"),
        ("european", "2", "10%"),
    ]
    shares = [float(row["share"].rstrip("%")) for row in tables["Where the time of the last attempt went"]]
    assert len(shares) == 5 and sum(shares) == pytest.approx(100, abs=0.3)
    account = summary(directory)["run"]
    assert set(account["phases"]) == {"reading", "starting", "computing", "saving", "writing", "drawing"}
    assert account["phases"]["computing"] >= account["compute_seconds"]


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
