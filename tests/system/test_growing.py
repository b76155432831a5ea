"""A run takes a larger size and keeps its work. test_any_order.py mixes that with splitting and merging."""

import shutil
from pathlib import Path

import pytest
from any_order import BRIEFLY, all_bytes
from desk import AMERICAN, BERMUDAN, SHORT, STOCHASTIC, THREE
from harness import (
    NO_PLOTS,
    PROBE,
    answer,
    compute,
    computed_units,
    files_in,
    probe_results,
    read_csv,
    refusal,
    run,
    stop_midway,
    summary,
    units_done,
    write_csv,
)
from pricing import ASIAN, HESTON

QUIET = {"env": NO_PLOTS}
SCAN = "slime --method scan -n 2 --max-results 500"
FARMS = "slime --world-seed 5 --min-count 35"
TARGET = "price --book book.csv --paths 1e6 --target-error"
# A job, two sizes, and how many of its units are short at the first.
GROWTHS = {
    "pi": ("pi", "--samples 5000001", "--samples 9000001", 1),
    "whole units": ("pi", "--samples 4096000", "--samples 9000001", 0),
    "paths": ("price --book book.csv", "--paths 20001", "--paths 50001", 3),
    "target": (
        "price --book desk.csv --paths 1e6 --lower-bound",
        "--target-error 0.03",
        "--target-error 0.01",
        0,
    ),
    "scan": (SCAN, "--count 30000001", "--count 50000001", 1),
    "area": ("slime -n 4", "--area 3401 6056 3401 6057", "--area 3401 6056 3401 6059", 0),
}


@pytest.fixture(autouse=True)
def books(scratch_directory):
    paths = [SHORT, SHORT | ASIAN, SHORT | HESTON]
    write_csv("book.csv", paths)
    others = [AMERICAN, AMERICAN | STOCHASTIC, THREE | BERMUDAN | {"product": "best-of"}]
    write_csv("desk.csv", paths + [SHORT | terms for terms in others])


@pytest.mark.parametrize("name", GROWTHS)
@pytest.mark.parametrize("is_finished", [True, False], ids=["finished", "stopped"])
def test_growth_computes_only_what_is_new(name, is_finished):
    job, smaller, larger, short_units = GROWTHS[name]
    limit = "" if is_finished else f"--cpu --cpu-threads 1 {BRIEFLY}"
    run(job, smaller, limit, "--out run", expect=None, **QUIET)
    before = computed_units("run")
    # The same command does what resume does.
    log = run(*([job] if is_finished else ["resume run"]), larger, "--out run" * is_finished, **QUIET).log
    assert "the run grows" in log
    unbroken = compute(job, larger, **QUIET)
    assert all_bytes("run") == all_bytes(unbroken)
    assert 0 <= before + computed_units("run") - computed_units(unbroken) <= short_units
    assert "the result is stored" in run(job, larger, "--out run").log
    assert Path("run/job.json").read_text() == (unbroken / "job.json").read_text()


@pytest.mark.parametrize(
    ("job", "stored", "asked"),
    [
        ("pi", "--samples 10000", "--samples 9999"),
        ("price --book book.csv", "--paths 2000", "--paths 1999"),
        ("price --book book.csv --paths 2000", "--target-error 0.1", "--target-error 0.2"),
        ("price --book book.csv", "--paths 2000 --target-error 0.1", "--paths 1000 --target-error 0.05"),
        (SCAN, "--count 10000", "--count 9999"),
        (FARMS, "--area 0 0 9 9", "--area 1 0 99 99"),
    ],
)
def test_a_size_that_does_not_contain_the_stored_one_is_refused_and_changes_nothing(job, stored, asked):
    run(job, stored, "--out run", **QUIET)
    before = files_in("run")
    for line in (f"resume run {asked}", f"{job} {asked} --out run"):
        message = refusal(line)
        assert "can grow, but not shrink" in message and "another --out" in message and "--fresh" in message
    assert files_in("run") == before


def test_a_size_of_another_job_is_refused_with_the_right_one():
    run("pi --samples 10 --out run", **QUIET)
    assert "--paths is not an option of pi, which grows by --samples" in refusal("resume run --paths 100")


def test_a_size_that_the_stored_options_exclude_is_refused_even_with_fresh():
    run("slime --world-seed 5 -n 2 --area 0 0 50 50 --out run", **QUIET)
    for fresh in ("", "--fresh"):
        assert "has --world-seed, so it takes no --count" in refusal("resume run --count 100", fresh)


def test_a_target_cannot_be_taken_away():
    run(TARGET, "0.1 --out run", **QUIET)
    assert "not shrink" in refusal("price --book book.csv --paths 2e6 --out run")


def test_a_first_target_needs_more_paths_and_keeps_the_old_run_aside():
    """A row that took all its paths cannot tell where the target would have stopped it."""
    run("price --book book.csv --paths 20001 --out run", **QUIET)
    before, old = files_in("run"), answer("run")
    assert "without --target-error, and none of its work" in refusal("resume run --target-error 0.03")
    assert files_in("run") == before
    assert "3 rows is of no use" in run("resume run --paths 1e6 --target-error 0.03", **QUIET).log
    assert answer("run") == answer(compute(TARGET, "0.03", **QUIET))
    assert answer("run/furrow-previous") == old


def test_a_first_target_takes_a_grid_further():
    write_csv("grids.csv", [SHORT | AMERICAN, SHORT | AMERICAN | {"strike": 105}])
    run("price --book grids.csv --out run", **QUIET)
    before = computed_units("run")
    assert "no use" not in run("resume run --target-error 1e-6", **QUIET).log
    unbroken = compute("price --book grids.csv --target-error 1e-6", **QUIET)
    assert answer("run") == answer(unbroken) != answer("run/furrow-previous")
    assert before + computed_units("run") == computed_units(unbroken)


def test_a_finished_runs_edited_results_are_kept_each_time_it_grows():
    run("pi --samples 10000 --out run", **QUIET)
    for samples in (20000, 30000):
        Path("run/results.csv").write_text(f"my notes before {samples}")
        assert "as it was is in run/furrow-previous" in run("resume run --samples", samples, **QUIET).log
    assert Path("run/furrow-previous-1/results.csv").read_text() == "my notes before 20000"
    assert Path("run/furrow-previous/results.csv").read_text() == "my notes before 30000"
    assert answer("run") == answer(compute("pi --samples 30000", **QUIET))


@pytest.mark.parametrize("has_summary", [True, False])
def test_a_default_directory_that_has_grown_does_not_block_its_old_command(has_summary):
    run("pi --samples 10000", **QUIET)
    (first,) = Path("runs").iterdir()
    old = answer(first)
    run("resume", first, "--samples 20000", **QUIET)
    if not has_summary:
        (first / "summary.json").unlink()
    grown = files_in(first)
    run("pi --samples 10000", **QUIET)
    assert answer(f"{first}-1") == old and files_in(first) == grown
    assert "the result is stored" in run("pi --samples 10000").log


def test_a_general_job_with_a_size_grows_with_no_code_for_it():
    job = "probe --cpu --unit-microseconds 0 --out run --units"
    run(job, 1000, program=PROBE, **QUIET)
    run(job, 1500, program=PROBE, ranks=2)
    assert Path("run/results.csv").read_bytes() == probe_results(1500)
    assert computed_units("run") == 3 * 501


@pytest.mark.parametrize("units", [1, 100])
def test_the_records_of_a_short_unit_go_with_it(units):
    job = "probe --cpu --unit-microseconds 0 --listed --out run --units"
    run(job, units, program=PROBE, **QUIET)
    run(job, 150, program=PROBE, **QUIET)
    assert summary("run")["result"] == {"units": "450", "listed": "450"}


def test_a_staged_general_job_goes_on_only_where_its_size_had_stopped_it():
    job = "probe --cpu --unit-microseconds 0 --staged --groups 9 --out run --units"
    run(job, 100, program=PROBE, **QUIET)
    run(job, 1000, program=PROBE, **QUIET)
    assert [int(row["units"]) for row in read_csv("run/results.csv")] == [64] * 2 + [128] * 6 + [256]
    assert computed_units("run") == 6 * (128 - 99) + 256 - 99


def test_a_general_job_whose_units_depend_on_its_size_is_refused():
    how = {"program": PROBE, "env": {"PROBE_SKEW_BY_SIZE": 1}}
    stop_midway("probe --cpu", out="run", **how)
    before = files_in("run")
    assert "probe cannot grow" in refusal("resume run --units 20000", **how)
    assert files_in("run") == before


def test_shards_that_grow_alike_share_the_new_work_and_merge():
    job = "price --book book.csv --paths"
    for shard in ("0/2", "1/2"):
        run(job, "20001 --out run --shard", shard, **QUIET)
        run(job, "50001 --out run --shard", shard, **QUIET)
    assert "again" not in run("merge run --out whole", **QUIET).log
    assert answer("whole") == answer(compute(job, 50001, **QUIET))


def test_parts_that_grow_alike_merge_with_their_smaller_source_to_a_finished_run():
    job = "price --n-options 80 --paths"
    stop_midway(job, "200001 --cpu --cpu-threads 1 --checkpoint-every 20ms", out="run", **QUIET)
    run("split run 3 --out parts")
    for part in Path("parts").iterdir():
        run("resume", part, "--paths 300001", **QUIET)
    assert "missing:" not in run("merge run parts --out whole", **QUIET).log
    assert answer("whole") == answer(compute(job, 300001, **QUIET))


def test_a_merge_keeps_a_copy_of_its_target_if_that_grew_by_other_steps():
    wide = "--area -4000 -4000 4000 4000"
    run(FARMS, "--area -500 -500 500 500 --out run", **QUIET)
    run("resume run --cpu --cpu-threads 1", wide, BRIEFLY, expect=75, **QUIET)
    shutil.rmtree("run/furrow-previous")
    done = units_done("run")
    unbroken = compute(FARMS, wide, **QUIET)
    assert "some work of run does not fit" in run("merge", unbroken, "--out run", **QUIET).log
    assert all_bytes("run") == all_bytes(unbroken) and units_done("run/furrow-previous") == done


@pytest.mark.gpu
@pytest.mark.parametrize("name", GROWTHS)
@pytest.mark.parametrize(("first", "second"), [("--cpu", "--gpu-ids 0"), ("--gpu-ids 0", "--cpu")])
def test_one_kind_of_device_grows_what_another_began(name, first, second):
    job, smaller, larger, _ = GROWTHS[name]
    run(job, smaller, first, "--out run")
    run("resume run", larger, second)
    assert len(summary("run")["run"]["device_kinds"]) == 2
    assert all_bytes("run") == all_bytes(compute(job, larger, "--cpu"))
