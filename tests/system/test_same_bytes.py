"""The result depends on the job alone."""

from pathlib import Path

import pytest
from harness import DATA, PROBE, answer, compute, read_csv, run, stop_midway, summary, write_csv

JOBS = {
    "price": ["price --paths 3000001 --book", DATA / "book_european.csv"],
    "exotics": ["price --paths 50001 --antithetic --control --book", DATA / "book_exotic.csv"],
    "models": ["price --paths 300 --greeks --sampler sobol --control --book models.csv"],
    "target": ["price --paths 2e5 --target-error 0.04 --book", DATA / "book_exotic.csv"],
    "pi": ["pi --samples 200000001"],
    "solve": ["slime -n 4 --area 3400 6000 3401 6099 --max-results 1000"],
    "farms": ["slime --world-seed 5 --min-count 33 --area -7000 -7000 7000 7000 --max-results 5000"],
    "scan": ["slime --method scan --x -7 --z 3 -n 2 --start -100000000 --count 1.5e9 --max-results 5000"],
}
jobs = pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in JOBS]
)
answers = {}


@pytest.fixture(autouse=True)
def models(scratch_directory):
    """Heston's rows cost by their years, so this keeps few of the long ones."""
    rows = read_csv(DATA / "book_models.csv")
    kept = {f"heston-{number}" for number in (1, 2, 11, 17, 18, 19)}
    write_csv("models.csv", [row for row in rows if row["model"] != "heston" or row["id"] in kept])


def expected(name):
    if name not in answers:
        answers[name] = answer(compute(*JOBS[name], "--cpu --cpu-threads 1"))
    return answers[name]


@jobs
@pytest.mark.parametrize(("ranks", "threads"), [(None, 7), (1, 2), (2, 1), (3, 2), (5, 1)])
def test_on_any_ranks_and_threads(name, ranks, threads):
    directory = compute(*JOBS[name], "--cpu --cpu-threads", threads, ranks=ranks)
    assert answer(directory) == expected(name)
    assert len(summary(directory)["run"]["workers"]) == (ranks or 1) * threads


@jobs
@pytest.mark.parametrize("instructions", ["baseline", "avx2"])
def test_on_any_instruction_set(name, instructions):
    assert answer(compute(*JOBS[name], "--cpu", env={"FURROW_CPU_ISA": instructions})) == expected(name)


@jobs
def test_when_stopped_and_resumed_on_other_ranks(name):
    stop_midway(*JOBS[name], "--cpu --cpu-threads 1", out="run")
    assert not Path("run/results.csv").exists() and Path("run/results.partial.csv").exists()
    run("resume run --cpu", ranks=3)
    assert answer("run") == expected(name)
    assert not Path("run/results.partial.csv").exists()


@pytest.mark.parametrize(
    "job", ["price --n-options 1 --paths 2000", "pi --samples 10", "slime --method scan -n 1 --count 99"]
)
def test_with_more_workers_than_units(job, device):
    assert answer(compute(job, device, "--cpu-threads 3", ranks=5)) == answer(
        compute(job, "--cpu --cpu-threads 1")
    )


def test_stages_end_where_the_tally_says_on_any_ranks_and_after_a_stop():
    job = "probe --cpu --staged --groups 40 --unit-microseconds 50"
    stop_midway(job, out="run", program=PROBE)
    run("resume run --cpu", ranks=3, program=PROBE)
    wanted = [next(2**k for k in range(2, 20) if 2**k * (2**k - 1) // 2 >= 1000 * (g + 1)) for g in range(40)]
    assert [int(row["units"]) for row in read_csv("run/results.csv")] == wanted


@pytest.mark.gpu
@jobs
@pytest.mark.parametrize(
    ("ranks", "options"),
    [
        (None, "--gpu-ids 0"),
        (None, "--gpus 0 0 --threads 96 --blocks-per-sm 2"),
        (None, "--gpu-ids 0 --threads 1000 --cpu-threads 2"),
        (3, "--gpu-ids 0 --reduce mpi"),
    ],
)
def test_on_a_gpu(name, ranks, options):
    directory = compute(*JOBS[name], options, ranks=ranks)
    assert answer(directory) == expected(name)
    assert any(w["device"] == "GPU 0" and w["units"] != "0" for w in summary(directory)["run"]["workers"])


@pytest.mark.gpu
@jobs
def test_with_nccl_between_two_ranks(name):
    if "without NCCL" in run("--version").out:
        pytest.skip("built without NCCL")
    directory = compute(
        *JOBS[name], "--gpu-ids 0 --reduce nccl", ranks=[{"NCCL_HOSTID": f"host{r}"} for r in (0, 1)]
    )
    assert summary(directory)["run"]["reduction"] == "nccl"
    assert answer(directory) == expected(name)


@pytest.mark.gpu
@jobs
def test_when_begun_on_the_cpu_and_finished_on_a_gpu(name):
    stop_midway(*JOBS[name], "--cpu --cpu-threads 1", out="run")
    run("resume run --gpu-ids 0")
    assert answer("run") == expected(name)


@pytest.mark.gpu
def test_f32_on_two_kinds_of_device_is_pointed_out():
    assert "mixed kinds of device" in run("price --precision f32 --paths 1e5 --gpu-ids 0 --cpu-threads 1").log
