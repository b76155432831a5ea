"""Groups of unlike widths, stages that need parameters from earlier ones, and a job's own files."""

import functools
import signal
from pathlib import Path

import harness
import pytest
from chain import CHAIN, CHAIN_ON_STAND_IN, Chain
from harness import files_in, kill, summary, units_done, wait_until

run = functools.partial(harness.run, program=CHAIN)
start = functools.partial(harness.start, program=CHAIN)
compute = functools.partial(harness.compute, program=CHAIN)
stand_in = pytest.mark.skipif(
    not CHAIN_ON_STAND_IN.exists(), reason="the stand-in needs the CUDA Toolkit and GCC"
)

MIXED = Chain(groups=40, units=3001)
# A launch has room for 2^19 words, and a round for 2^22.
SHAPES = {
    "mixed": MIXED,
    "one row": Chain(stages=20),
    "more words than a round takes": Chain(groups=100_000, units=2, stages=3, wide_every=61),
    "wider than a launch": Chain(groups=9, wide_words=600_000, wide_every=4),
    "wider than a round": Chain(groups=4, stages=2, wide_words=4_200_000, wide_every=3),
}


def stop_in_a_later_stage(chain, out):
    """The chain's first group is left with part of a stage that has a parameter."""
    slow = {"CHAIN_UNIT_MICROSECONDS": 100, "CHAIN_CRAWL_FROM": 2}
    running = start(chain.job, "--cpu --checkpoint-every 20ms --out", out, env=slow)
    wait_until(lambda: units_done(out) > 2 * chain.units)
    kill([running.process.pid], signal.SIGTERM)
    running.wait(75)


@pytest.mark.parametrize(
    ("shape", "ranks"),
    [
        *((shape, None) for shape in SHAPES),
        ("mixed", 3),
        ("one row", 3),
        ("more words than a round takes", 3),
    ],
)
def test_each_group_gets_its_own_words_and_parameters(shape, ranks, device):
    SHAPES[shape].check(compute(SHAPES[shape].job, device, ranks=ranks))


@stand_in
@pytest.mark.parametrize(
    ("shape", "ranks", "options"),
    [
        ("mixed", None, "--gpu-ids 0,1,2 --cpu-threads 1"),
        ("mixed", 3, ""),
        ("mixed", 2, "--reduce nccl"),
        ("more words than a round takes", None, "--gpu-ids 0,1"),
        ("wider than a launch", None, "--gpu-ids 0,1"),
    ],
)
def test_every_gpu_has_the_parameters_before_it_runs_a_stage(shape, ranks, options, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if "nccl" in options and "without NCCL" in run("--version", program=CHAIN_ON_STAND_IN).out:
        pytest.skip("built without NCCL")
    SHAPES[shape].check(compute(SHAPES[shape].job, options, ranks=ranks, program=CHAIN_ON_STAND_IN))


@stand_in
def test_gpus_get_the_parameters_of_a_stage_that_a_cpu_began(monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    chain = Chain(units=1000)
    stop_in_a_later_stage(chain, out="run")
    run("resume run", ranks=2, program=CHAIN_ON_STAND_IN)
    chain.check("run")


def test_the_stored_work_follows_the_sum_of_the_widths():
    directory = compute(Chain(groups=1000, wide_every=500).job, "--cpu")
    words = 2 * 3000 + 998 * 13
    assert summary(directory)["result"] == {"groups": "1000", "words": str(words)}
    # Each group also has its number and the end of its last stage.
    stored = sum(path.stat().st_size for path in directory.glob("furrow.records.*")) / 8
    assert words + 2000 < stored < words + 2100


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_run_that_is_killed_in_each_stage_ends_in_the_same_bytes(ranks):
    chain = Chain(units=600)
    for stage in range(chain.stages - 1):
        slow = {"CHAIN_UNIT_MICROSECONDS": 500, "CHAIN_CRAWL_FROM": stage + 1}
        running = start(
            chain.job, "--cpu --cpu-threads 1 --checkpoint-every 20ms --out run", ranks=ranks, env=slow
        )
        wait_until(lambda stage=stage: units_done("run") > stage * chain.units)
        kill([*running.ranks(), running.process.pid])
        running.wait(-signal.SIGKILL)
        assert not Path("run/results.csv").exists()
    run("resume run --cpu", ranks=4 - ranks)
    chain.check("run")


def test_shards_merge_and_an_unfinished_one_goes_on_in_its_stage():
    chain = Chain(groups=3, units=1000, wide_every=2)
    for shard in (1, 2):
        run(chain.job, f"--cpu --shard {shard}/3 --out run")
    slow = {"CHAIN_UNIT_MICROSECONDS": 100, "CHAIN_CRAWL_FROM": 2}
    running = start(chain.job, "--cpu --checkpoint-every 20ms --shard 0/3 --out run", env=slow)
    wait_until(lambda: units_done("run/shard-0-of-3") > 2 * chain.units)
    kill([running.process.pid])
    running.wait()

    run("merge run --out early", expect=75)
    assert Path("early/counts.partial.txt").exists() and not Path("early/counts.txt").exists()
    run("resume early --cpu", ranks=3)
    chain.check("early")
    run("resume run/shard-0-of-3 --cpu")
    run("merge run --out run")
    chain.check("run")


def test_groups_without_a_row_are_neither_shown_nor_counted():
    chain = Chain(groups=2000, units=2)
    for _ in ("computed", "stored"):
        shown = run(chain.job, "--cpu --out run").out.split("\n")
        assert [",".join(line.split()) for line in shown[3:13]] == chain.rows()[:10]
        assert shown[13].startswith(f"... and {len(chain.rows()) - 10} more")
    group, total = chain.rows()[199].split(",")
    assert f"<td>{group}</td><td>{total}</td>" in Path("run/report.html").read_text()


def test_a_slow_file_is_written_once_and_outlasts_the_watchdog():
    slow = {"CHAIN_FILE_SECONDS": 4, "CHAIN_UNIT_MICROSECONDS": 2}
    ended = run(MIXED.job, "--cpu --watchdog 3s --checkpoint-every 20ms --out run", ranks=2, env=slow)
    assert ended.log.count("writing counts") == 1
    MIXED.check("run")
    for command in ("report run", "resume run --cpu"):
        assert "writing counts" not in run(command, env=slow).log


def test_a_file_that_was_deleted_comes_back_alone():
    directory = compute(MIXED.job, "--cpu")
    (directory / "counts.txt").unlink()
    before = files_in(directory)
    assert "counts.txt was missing" in run("resume", directory, "--cpu").log
    MIXED.check(directory)
    assert {name: file for name, file in files_in(directory).items() if name != "counts.txt"} == before


def test_a_stopped_run_has_a_partial_file_until_it_is_whole():
    chain = Chain(units=1000)
    stop_in_a_later_stage(chain, out="run")
    Path("run/counts.partial.txt").unlink()
    run("report run")
    assert Path("run/counts.partial.txt").read_text() == f"{units_done('run')}\n"
    run("resume run --cpu")
    chain.check("run")
    assert not Path("run/counts.partial.txt").exists()
