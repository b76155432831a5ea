"""The built-in jobs from Python, against the command line's files, and Python's habits."""

import datetime
import logging
import os
import pickle
import pty
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from harness import PROBE, ROOT, answer, await_progress, compute, files_in, read_csv, run, summary, wait_until
from python_package import furrow, run_python, script, start_python

pandas = pytest.importorskip("pandas")

ONE_CORE = {"cpu": True, "cpu_threads": 1}
BOOK = {
    "id": ["007", "=A1", "NA", "<b>$x$</b>"],
    "type": ["call", "put", "call", "put"],
    "spot": 101.125,
    "strike": [100, 105.5, 90, 1 / 3 + 100],
    "maturity": 1,
    "rate": 0.04,
    "vol": 0.2,
}
ENDLESS = "furrow.pi(samples=2**50, cpu=True, cpu_threads=1, checkpoint_every=0.05, out='run')"


def test_a_dataframe_gives_the_bytes_of_its_file_and_tables_with_the_right_types():
    book = pandas.DataFrame(BOOK)
    book.to_csv("book.csv", index=False)
    typed = compute("price --book book.csv --paths 1e4 --greeks --shock spot=-10%,0 --cpu")
    priced = furrow.price(book.set_index("id"), paths=1e4, greeks=True, shock={"spot": ["-10%", 0]}, cpu=True)
    assert answer(priced.directory) == answer(typed)
    assert (priced.status, priced.passed, priced.result["options"]) == ("complete", True, 4)
    for results in (priced.results, furrow.open(typed).results):
        assert list(results["id"]) == BOOK["id"]
        assert list(results["price"]) == [float(row["price"]) for row in read_csv(typed / "results.csv")]
        assert (results["paths"].dtype, results["rho"].dtype) == ("int64", "float64")
    assert list(priced.risk["value"]) == [float(row["value"]) for row in read_csv(typed / "risk.csv")]
    assert list(priced.scenarios["id"].unique()) == BOOK["id"]
    page = priced._repr_html_()
    assert "&lt;b&gt;$x$&lt;/b&gt;" in page and "<b>$x$" not in page
    assert "price: complete" in repr(priced) and "007" in repr(priced)
    assert pickle.loads(pickle.dumps(priced)).results.equals(priced.results)


def test_a_market_is_a_dataframe_too_and_cells_hold_lists():
    desk, market = (ROOT / "jobs/price" / f"example-{name}.csv" for name in ("desk", "market"))
    frames = [pandas.read_csv(path, dtype=str).iloc[:rows] for path, rows in ((desk, 2), (market, None))]
    frames[0].to_csv("desk.csv", index=False)
    today = datetime.date(2027, 1, 15)
    typed = compute("price --book desk.csv --market", market, f"--valuation-date {today} --paths 1e3 --cpu")
    priced = furrow.price(frames[0], market=frames[1], valuation_date=today, paths=1000, cpu=True)
    assert answer(priced.directory) == answer(typed)

    terms = {"type": "call", "spot": 100, "strike": 100, "maturity": 1, "rate": 0.04, "vol": 0.2}
    cells = ["0.25:1.5 0.75:2", [(0.25, 1.5), (0.75, 2)], {0.25: 1.5, 0.75: 2}]
    books = [pandas.DataFrame([terms | {"cash_dividends": cell}]) for cell in cells]
    assert (
        len({furrow.price(book, paths=1000, cpu=True, in_memory=True).results["price"][0] for book in books})
        == 1
    )


def test_seeds_keep_all_64_bits():
    found = furrow.slime(n=2, count=2**16, start=2**48 - 2**15, full_seeds=True, cpu=True)
    rows = read_csv(found.directory / "results.csv")
    assert max(abs(int(row["world_seed"])) for row in rows) > 2**60
    assert found.results["world_seed"].tolist() == [int(row["world_seed"]) for row in rows]
    assert found.files["seeds.txt"] == (found.directory / "seeds.txt").read_bytes()
    assert furrow.slime(n=5, count=16, cpu=True).results["seed"].dtype == "int64"


def test_an_empty_cell_does_not_round_its_column():
    directory = compute("probe --units 10 --cpu", program=PROBE)
    (directory / "results.csv").write_text(f"big,huge\n{2**62 + 1},{2**64 - 1}\n,\n")
    results = furrow.open(directory).results
    assert (results["big"][0], results["huge"][0]) == (2**62 + 1, 2**64 - 1) and results.iloc[1].isna().all()


def test_the_other_jobs_and_a_run_in_memory():
    estimate = furrow.pi(samples=1e5, in_memory=True, **ONE_CORE)
    assert estimate.directory is None and not list(Path().iterdir())
    assert estimate.result["hits"] == int(summary(compute("pi --samples 1e5 --cpu"))["result"]["hits"])
    assert estimate.results["pi"][0] == estimate.result["pi"]
    Path("zeros").write_bytes(bytes(400_000))
    assert furrow.rngtest(input="zeros", dis="uniform-float", size=1000, **ONE_CORE).passed is False
    assert furrow.rngtest(dis=["poisson"], lambda_=[3], size=1000, **ONE_CORE).passed is True
    assert "Triad" in set(furrow.stream(arraysize=1024, numtimes=2, **ONE_CORE).results["function"])


def test_a_run_stops_at_its_limit_and_then_resumes_splits_merges_and_grows():
    whole = answer(compute("pi --samples 3e7 --cpu"))
    begun = furrow.pi(samples=3e7, time_limit=0.001, out="begun", **ONE_CORE)
    assert begun.status == "stopped" and 0 < begun.result["samples"] < 3e7 and "stopped at" in repr(begun)
    parts = furrow.split("begun", 2, out="parts")
    merged = furrow.merge(begun, [furrow.resume(part, **ONE_CORE) for part in parts], out="whole")
    assert merged.status == "complete" and answer("whole") == whole
    small = furrow.pi(samples=1000, **ONE_CORE)
    assert answer(furrow.open(small.directory).resume(samples=3e7, **ONE_CORE).directory) == whole
    assert small.results["std_error"][0] > 0.01
    assert "<html" in merged.report().read_text()


def test_any_jobs_run_opens_unchanged_but_only_its_own_program_resumes_it():
    directory = compute("probe --units 10 --cpu", program=PROBE)
    before = files_in(directory)
    opened = furrow.open(directory)
    assert opened.results["sum"].tolist() == [45] * 3 and files_in(directory) == before
    with pytest.raises(furrow.InputError, match="runs no code from a directory"):
        opened.resume()
    with pytest.raises(furrow.InputError, match="no table 'risk'"):
        _ = opened.risk


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: furrow.pi(samples="many"), ValueError, '`samples`: "many" is not a whole number'),
        (lambda: furrow.pi(sample=5), TypeError, "did you mean 'samples'"),
        (lambda: furrow.price("none.csv"), furrow.InputError, "none.csv"),
        (lambda: furrow.price(os.fsdecode(b"\xff\x1b.csv")), furrow.InputError, "\ufffd\ufffd.csv"),
        (lambda: furrow.price([1, 2]), TypeError, "a path or a DataFrame"),
        (lambda: furrow.price(pandas.DataFrame(BOOK | {"vol": -1})), furrow.InputError, "line 2, vol"),
        (lambda: furrow.open("nowhere"), furrow.InputError, "nowhere"),
    ],
)
def test_bad_input_is_an_exception(call, kind, message):
    with pytest.raises(kind, match=message):
        call()


def test_messages_go_to_logging_and_nothing_is_printed(caplog, capfd):
    with caplog.at_level(logging.INFO, "furrow"):
        for _ in range(2):
            furrow.pi(samples=1000, out="100%s", **ONE_CORE)
    assert "starting pi in 100%s" in caplog.text and "`fresh=True` computes it again" in caplog.text
    assert capfd.readouterr() == ("", "")


def test_other_threads_go_on_during_a_run_and_a_handlers_exception_saves_it(caplog):
    class Refusing(logging.Filter):
        def filter(self, record):
            if seen.is_set():
                raise LookupError
            return True

    # The run ends only after another thread has seen it under way.
    seen = threading.Event()
    watcher = threading.Thread(target=lambda: (await_progress("run"), seen.set()))
    watcher.start()
    log = logging.getLogger("furrow")
    log.addFilter(refusing := Refusing())
    try:
        with caplog.at_level(logging.INFO, "furrow"), pytest.raises(LookupError):
            furrow.pi(samples=2**50, checkpoint_every=0.05, progress="lines", out="run", **ONE_CORE)
    finally:
        log.removeFilter(refusing)
        watcher.join()
    assert summary("run")["status"] == "stopped"


@pytest.mark.parametrize(
    ("number", "code", "said"),
    [(signal.SIGINT, -signal.SIGINT, "KeyboardInterrupt"), (signal.SIGTERM, 75, "")],
)
def test_a_signal_saves_and_ends_the_script(number, code, said):
    source = (
        f"import furrow, signal; signal.signal(2, signal.default_int_handler); {ENDLESS}; print('went on')"
    )
    started = start_python(script(source))
    await_progress("run")
    started.process.send_signal(number)
    ended = started.wait(code)
    assert ended.out == "" and "the same call goes on" in ended.log and said in ended.log
    assert summary("run")["status"] == "stopped"


def test_a_terminal_gets_a_bar():
    ours, theirs = pty.openpty()
    subprocess.run(["stty", "cols", "100", "rows", "24"], stdin=theirs, check=True)
    shown = bytearray()
    with subprocess.Popen(
        [sys.executable, "-c", f"import furrow; {ENDLESS}"], stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ) as process:
        os.close(theirs)
        try:
            wait_until(lambda: shown.extend(os.read(ours, 4096)) or b"samples/s" in shown)
        finally:
            process.kill()
    assert b"\rpi:   0%|" in shown


def test_a_run_alone_needs_neither_mpi_nor_pandas_and_the_module_is_the_command():
    source = """
        import sys, furrow
        furrow.pi(samples=1000, cpu=True)
        has_mpi = "mca_" in open("/proc/self/maps").read()
        print(furrow.rank(), {"numpy", "pandas", "tqdm"} & set(sys.modules), has_mpi)
        """
    assert run_python(script(source)).out == "0 set() False\n"
    assert run_python("-m furrow --version").out == run("--version").out
