import json
import shutil

import pytest
from harness import DATA, PROBE, answer, compute, refusal, run, status, stop_midway, summary

BOOK = ["price --cpu --paths 4000001 --book", DATA / "book_european.csv"]
SCAN = ["slime --cpu --method scan -n 2 --start -1e8 --count 1.5e9 --max-results 5000"]


def shards(job, count, indices=None, out="run", **how):
    for index in range(count) if indices is None else indices:
        run(*job, f"--shard {index}/{count} --out {out}", **how)


@pytest.mark.parametrize("job", [BOOK, SCAN, ["pi --samples 5000"]], ids=["book", "scan", "empty shards"])
def test_merged_shards_are_the_whole_run(job):
    shards(job, 5)
    assert [shard["status"] for shard in status("run")["shards"]] == ["complete"] * 5
    for _ in range(2):
        run("merge run --out run")
        assert answer("run") == answer(compute(*job))


def test_a_staged_job_is_sharded_by_whole_groups():
    job = ["probe --cpu --staged --groups 7 --unit-microseconds 0"]
    shards(job, 3, program=PROBE)
    run("merge run --out run", program=PROBE)
    assert answer("run") == answer(compute(*job, program=PROBE))


@pytest.mark.parametrize("job", [BOOK, SCAN], ids=["book", "scan"])
def test_an_incomplete_merge_names_what_is_missing_and_resumes(job):
    shards(job, 3, [0])
    run(*job, "--cpu-threads 1 --shard 2/3 --out run --time-limit 1ms --checkpoint-every 10ms", expect=75)
    log = run("merge run --out merged", expect=75).log
    assert "missing: shard-1-of-3" in log and "unfinished: shard-2-of-3" in log
    assert summary("merged")["status"] == "stopped"
    shutil.rmtree("run")
    run("resume merged", ranks=2)
    assert answer("merged") == answer(compute(*job))


def test_a_part_that_another_contains_is_skipped():
    shards(BOOK, 2)
    shards(BOOK, 4, [1])
    assert "skipping run/shard-1-of-4" in run("merge run --out merged").log
    assert answer("merged") == answer(compute(*BOOK))


@pytest.mark.parametrize(("job", "has_cost"), [(BOOK, False), (SCAN, True)], ids=["book", "scan"])
def test_shards_that_overlap_in_part_merge_to_the_whole_run(job, has_cost):
    """Each row of the book lies whole in some shard, but the scan is one group."""
    shards(job, 2, [0])
    shards(job, 3, [1, 2])
    assert ("must be computed again" in run("merge run --out merged").log) == has_cost
    assert answer("merged") == answer(compute(*job))


def test_a_different_job_is_refused():
    shards(["pi --samples 1e6"], 2, [0])
    shards(["pi --samples 1e6 --seed 2"], 2, [1])
    assert "--seed is 2 there and 1 here" in refusal("merge run --out merged")


def test_a_merge_keeps_the_work_that_its_target_has_done_since():
    shards(SCAN, 2, [0])
    run("merge run --out run", expect=75)
    stop_midway(*SCAN, "--checkpoint-every 10ms", out="run")
    done = summary("run")["run"]["units_done"]
    assert json.loads(run("merge run --out run --json", expect=75).out)["run"]["units_done"] == done
