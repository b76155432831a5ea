"""Runs that furrow 1.0 left: finished and stopped ones, shards, and books that it misread or now refuses.

release-1.0-prices/ has more of its runs, which never change. `finished`, `stopped` and `shards` are one job,
on a mixed book with a row of each form; shard 0 is finished. `target` has that book too. `european-shards`
are both finished, and `whole.csv` is their merge.
"""

import itertools
import json
import shutil
from pathlib import Path

import pytest
from harness import (
    DATA,
    FAULTS,
    answer,
    compute,
    computed_units,
    files_in,
    read_csv,
    refusal,
    run,
    status,
    summary,
    units_done,
)
from pricing import black_scholes, is_within

# Black-Scholes, for misread's call with its yield of 3%. Without the yield it is 10.4506.
CALL_WITH_YIELD = 8.6525


PRICES = "release-1.0-prices"
# The rows of the mixed book that are simulated as they were.
CONVERTED = {"call", "put"}
BOOK = "price --book book.csv --paths 100001"


def stored(name, folder="release-1.0", to="run"):
    shutil.copytree(DATA / folder / name, to)
    for book in Path(to).rglob("book.csv"):
        shutil.copy(book, "book.csv")
    return files_in(to)


def rows_of(path):
    return {row["id"]: row for row in read_csv(path)}


def assert_same_but_for_rounding(row, expected):
    assert row["paths"] == expected["paths"]
    assert float(row["price"]) == pytest.approx(float(expected["price"]), rel=1e-9)
    assert float(row["std_error"]) == pytest.approx(float(expected["std_error"]), rel=1e-4)


def assert_europeans_meet_the_formula(directory):
    rows = rows_of(Path(directory, "results.csv"))
    options = [
        option
        for option in read_csv("book.csv")
        if option.get("product", "european") == "european" and not option.get("model")
    ]
    assert len(options) >= 2
    for option in options:
        for name in ("spot", "strike", "maturity", "rate", "dividend", "vol"):
            option[name] = float(option[name].rstrip("%")) / (100 if "%" in option[name] else 1)
        assert is_within(rows[option["id"]], black_scholes(option)), option["id"]


def assert_is_the_mixed_books_result(directory, unbroken):
    """Converted rows have 1.0's figures, and all the others the bytes of a new run."""
    old = rows_of(DATA / PRICES / "finished" / "results.csv")
    new = rows_of(unbroken / "results.csv")
    rows = rows_of(Path(directory, "results.csv"))
    assert list(rows) == list(old)
    for name, row in rows.items():
        if name in CONVERTED:
            assert_same_but_for_rounding(row, old[name])
        else:
            assert row == new[name]
    assert_europeans_meet_the_formula(directory)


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


@pytest.mark.parametrize("line", ["resume run", f"{BOOK} --out run", "report run"])
def test_a_finished_run_names_the_results_that_are_now_corrected(line):
    before = stored("finished", PRICES)
    log = run(line).log
    assert "corrects the bias of time steps in 1 row; the rare payoff in 1 row." in log and "--fresh" in log
    assert status("run")["status"] == "complete"
    assert {name: file for name, file in files_in("run").items() if name != "report.html"} == before
    if line == "report run":
        page = Path("run/report.html").read_text()
        assert "step-bias" in page and "the rare payoff in 1 row" in page


def test_a_finished_runs_greeks_are_named_and_fresh_keeps_it():
    before = stored("finished")
    assert "the Greeks" in run("resume run").log
    run("resume run --fresh")
    assert files_in("run/furrow-previous") == before
    assert answer("run") == answer(compute("price --n-options 3 --paths 10000 --greeks"))


def test_a_finished_run_that_was_right_gets_no_warning():
    before = stored("european-shards", PRICES)
    assert "corrects" not in run("resume run --shard 0/2").log
    assert files_in("run") == before


@pytest.mark.parametrize("ranks", [None, 2])
def test_stopped_europeans_keep_their_work_and_end_in_the_figures_of_the_release(ranks):
    stored("price", "format-1")
    left = int(summary("run")["run"]["units_total"]) - units_done("run")
    log = run("resume run", ranks=ranks).log
    assert "last digits may differ" in log and "last digits" in summary("run")["run"]["notes"]["converted"]
    assert "computed again" not in log and "edited" not in log and not Path("run/furrow-previous").exists()
    assert computed_units("run") == left
    for row, expected in zip(read_csv("run/results.csv"), read_csv("run/expected.csv"), strict=True):
        assert_same_but_for_rounding(row, expected)
    assert_europeans_meet_the_formula("run")
    assert "steps-per-year" not in Path("run/job.json").read_text()


def test_rows_in_another_form_are_computed_again_and_the_others_keep_their_work():
    before = stored("stopped", PRICES)
    log = run("resume run").log
    assert "began 7 rows" in log and "The work on 5 cannot be converted, and is computed again" in log
    assert files_in("run/furrow-previous") == before
    assert {"converted", "computed again"} <= set(summary("run")["run"]["notes"])
    unbroken = compute(BOOK)
    assert_is_the_mixed_books_result("run", unbroken)
    assert computed_units("run") == computed_units(unbroken) - len(CONVERTED) * 98


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("exotics", "--paths 200000 --antithetic --control"),
        ("sobol", "--paths 16384 --sampler sobol --greeks"),
    ],
)
def test_a_stopped_run_with_a_method_is_set_aside_whole_and_ends_as_a_new_one(name, method):
    before = stored(name, "format-1")
    del before["expected.csv"]
    log = run("resume run").log
    assert "computed again" in log and "last digits" not in log
    assert files_in("run/furrow-previous") == before
    assert answer("run") == answer(compute("price --book book.csv", method))
    assert_europeans_meet_the_formula("run")


def test_a_run_with_a_target_goes_on_in_todays_stages():
    stored("target", "format-1")
    run("resume run")
    unbroken = compute("price --book book.csv --paths 1e7 --target-error 0.02")
    new = rows_of(unbroken / "results.csv")
    for name, row in rows_of("run/results.csv").items():
        assert float(row["std_error"]) <= 0.02 and not row["flags"]
        if name in CONVERTED:
            assert_same_but_for_rounding(row, new[name])
        else:
            assert row == new[name]
    assert_europeans_meet_the_formula("run")
    assert computed_units("run") == computed_units(unbroken) - len(CONVERTED) * 4096 // 1024


def test_a_row_that_was_finished_keeps_its_figures_and_one_in_mid_stage_ends_in_one_of_todays():
    stored("target", PRICES)
    old = rows_of("run/results.partial.csv")
    run("resume run")
    rows = rows_of("run/results.csv")
    assert_same_but_for_rounding(rows["call"], old["call"])
    unbroken = compute("price --book book.csv --paths 1e7 --target-error 0.1")
    assert_same_but_for_rounding(rows["put"], rows_of(unbroken / "results.csv")["put"])
    assert not any(row["flags"] for row in rows.values())


@pytest.mark.parametrize(("folder", "name"), [("format-1", "exotics"), (PRICES, "stopped")])
def test_a_stopped_run_is_shown_and_drawn_as_it_is(folder, name):
    before = stored(name, folder)
    assert status("run")["status"] == "stopped"
    run("report run")
    assert rows_of("run/results.partial.csv")["call"]["price"][:5] in Path("run/report.html").read_text()
    assert {name: file for name, file in files_in("run").items() if name != "report.html"} == before


@pytest.mark.parametrize("steps", ["", "--steps-per-year 32"])
def test_the_same_command_line_finds_the_run_whether_or_not_it_named_the_default(steps):
    stored("stopped", PRICES)
    assert "last digits" in run(BOOK, steps, "--out run").log
    assert_is_the_mixed_books_result("run", compute(BOOK, steps))
    assert "the result is stored" in run(BOOK, steps, "--out run").log


@pytest.mark.parametrize("name", ["stopped", "finished"])
def test_other_options_are_refused_by_their_name_and_change_nothing(name):
    before = stored(name, PRICES)
    message = refusal(BOOK, "--steps-per-year 64 --out run")
    assert "--steps-per-year is 32 there and 64 here" in message and "version" not in message
    assert "job: --seed is 1 there and 2 here." in refusal(BOOK, "--seed 2 --out run")
    assert files_in("run") == before


# The directories are those that furrow 1.0 chose for these command lines.
@pytest.mark.parametrize(
    ("folder", "name", "options", "directory"),
    [
        (PRICES, "stopped", "--paths 100001", "price-2683bc5d1fd9"),
        ("format-1", "exotics", "--paths 200000 --antithetic --control", "price-d22bfaa11334"),
        ("format-1", "sobol", "--paths 16384 --sampler sobol --greeks", "price-fbb410f9cafa"),
    ],
)
def test_a_command_line_with_no_out_finds_the_directory_of_the_release(folder, name, options, directory):
    stored(name, folder, to=f"runs/{directory}")
    line = f"price --book book.csv {options} --resume-file again"
    assert "computed again" in run(line).log
    assert "the result is stored" in run(line).log
    assert [path.name for path in Path("runs").iterdir()] == [directory]
    assert "the result is stored" in run(Path("again").read_text().split("\0")[:-1]).log
    # Today, naming the former default makes another job.
    run(line, "--steps-per-year 32")
    assert len(list(Path("runs").iterdir())) == 2


def test_a_users_results_file_stops_a_migration_before_it_changes_anything():
    stored("stopped", PRICES)
    Path("run/results.csv").write_text("mine")
    before = files_in("run")
    assert "results.csv that is not furrow's" in refusal("resume run")
    assert files_in("run") == before


def test_a_run_that_was_killed_before_its_last_summary_keeps_its_old_results_aside():
    before = stored("finished", PRICES)
    Path("run/summary.json").write_text(
        Path("run/summary.json").read_text().replace('"complete"', '"running"')
    )
    run("resume run")
    assert files_in("run/furrow-previous")["results.csv"] == before["results.csv"]
    assert_is_the_mixed_books_result("run", compute(BOOK))


@pytest.mark.parametrize(
    ("folder", "name"), [(PRICES, "stopped"), ("format-1", "price"), ("release-1.0", "misread-stopped")]
)
def test_a_kill_at_each_write_of_a_migration_loses_nothing(folder, name):
    stored(name, folder, to="unbroken")
    run("resume unbroken")
    directory = Path("run").absolute()
    calls = set()
    for step in itertools.count(1):
        shutil.rmtree(directory, ignore_errors=True)
        before = stored(name, folder)
        env = {"LD_PRELOAD": FAULTS, "FAULT": "crash", "FAULT_AT": step, "FAULT_DIRECTORY": directory}
        ended = run("resume", directory, env=env, expect=None)
        assert ended.code != 0
        calls.add(ended.log.split("fault in ")[1].split()[0])
        is_migrated = status("run")["job"]["version"] == 2
        assert "edited" not in run("resume run").log
        assert answer("run") == answer("unbroken")
        assert computed_units("run") == computed_units("unbroken")
        assert files_in("run/furrow-previous") == ({} if name == "price" else before)
        assert not list(directory.glob("furrow-previous-*")) and not list(directory.glob(".furrow-tmp*"))
        if is_migrated:
            break
    assert calls == {"write", "fsync", "rename"}


def test_finished_shards_of_europeans_merge_to_the_figures_of_the_release_and_stay_as_they_are():
    before = stored("european-shards", PRICES)
    run("merge run --out merged")
    for row, expected in zip(read_csv("merged/results.csv"), read_csv("run/whole.csv"), strict=True):
        assert_same_but_for_rounding(row, expected)
    assert "last digits" in summary("merged")["run"]["notes"]["converted"]
    assert files_in("run") == before


def test_a_merge_of_old_shards_leaves_what_it_cannot_convert_to_resume():
    before = stored("shards", PRICES)
    log = run("merge run --out merged", expect=75).log
    assert "computed again" in log and "resume merged" in log and "unfinished: shard-0" not in log
    assert files_in("run") == before
    run("resume merged")
    unbroken = compute(BOOK)
    assert_is_the_mixed_books_result("merged", unbroken)
    assert computed_units("merged") == computed_units(unbroken) - len(CONVERTED) * 98


@pytest.mark.parametrize("steps", ["", "--steps-per-year 32"])
def test_a_finished_old_shard_and_a_migrated_one_are_one_job(steps):
    stored("shards", PRICES)
    finished, stopped = files_in("run/shard-0-of-2"), files_in("run/shard-1-of-2")
    for shard in ("0/2", "1/2"):
        run(BOOK, steps, "--out run --shard", shard)
    assert files_in("run/shard-0-of-2") == finished
    assert files_in("run/shard-1-of-2/furrow-previous") == stopped
    assert "earlier job" not in run("status run").out
    run("merge run --out run", expect=75)
    run("resume run")
    assert_is_the_mixed_books_result("run", compute(BOOK, steps))
    assert "the result is stored" in run("merge run --out run").log


def test_a_merge_shows_the_finished_old_run_in_its_out_and_migrates_a_stopped_one():
    stored("shards", PRICES)
    finished = stored("finished", PRICES, to="finished")
    assert "corrects" in run("merge run --out finished").log
    assert files_in("finished") == finished

    stopped = stored("stopped", PRICES, to="stopped")
    run("merge run --out stopped", expect=75)
    assert files_in("stopped/furrow-previous") == stopped
    run("resume stopped")
    assert_is_the_mixed_books_result("stopped", compute(BOOK))
