"""Runs that furrow 1.0 left: finished ones, and ones whose book it misread or that is now refused."""

import json
import shutil
from pathlib import Path

import pytest
from harness import DATA, files_in, read_csv, refusal, run, status, summary, units_done

# Black-Scholes, for misread's call with its yield of 3%. Without the yield it is 10.4506.
CALL_WITH_YIELD = 8.6525


def stored(name):
    shutil.copytree(DATA / "release-1.0" / name, "run")
    return files_in("run")


@pytest.mark.parametrize("name", ["finished", "misread-finished", "refused-finished"])
def test_a_finished_run_is_shown_and_drawn_and_never_rewritten(name):
    before = stored(name)
    ended = run("resume run")
    price = f"{float(read_csv('run/results.csv')[0]['price']):.8g}"
    assert price in ended.out
    assert ("may be wrong" in ended.log) == (name != "finished") and "--fresh" in ended.log
    assert json.loads(run("resume run --json", ranks=2).out)["result"] == summary("run")["result"]
    assert files_in("run") == before

    run("report run")
    assert price[:5] in Path("run/report.html").read_text()
    assert {name: file for name, file in files_in("run").items() if name != "report.html"} == before


def test_a_stopped_run_of_a_book_that_is_now_refused_names_the_cell_and_changes_nothing():
    before = stored("refused-stopped")
    assert "line 2, barrier" in refusal("resume run")
    assert status("run")["status"] == "stopped"
    assert files_in("run") == before
    run("report run")
    assert "price: stopped" in Path("run/report.html").read_text()


@pytest.mark.parametrize("line", ["resume run", "price --book book.csv --paths 2e7 --out run"])
def test_a_stopped_run_of_a_misread_book_is_set_aside_whole_and_computed_again(line):
    before = stored("misread-stopped")
    shutil.copy("run/furrow-inputs/book.csv", "book.csv")
    assert "computed again" in run(line).log
    assert files_in("run/furrow-previous") == before
    call = read_csv("run/results.csv")[0]
    assert abs(float(call["price"]) - CALL_WITH_YIELD) < 4.5 * float(call["std_error"])


def test_another_book_is_not_taken_for_a_misread_one():
    before = stored("misread-stopped")
    Path("book.csv").write_text(Path("run/furrow-inputs/book.csv").read_text().replace("110", "111"))
    assert "content hash of --book" in refusal("price --book book.csv --paths 2e7 --out run")
    assert files_in("run") == before


def test_a_stopped_run_resumes_with_a_note_and_its_list_is_marked_partial():
    shutil.copytree(DATA / "format-1" / "scan", "run")
    before = units_done("run")
    log = run("resume run --cpu --cpu-threads 1 --time-limit 1ms --checkpoint-every 10ms", expect=75).log
    assert "no probe units" in log and "no probe units" in summary("run")["run"]["notes"]["format 1"]
    assert units_done("run") > before
    assert [path.name for path in Path("run").glob("seeds*")] == ["seeds.partial.txt"]
