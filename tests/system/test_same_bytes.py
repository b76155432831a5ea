"""The result depends on the job alone."""

from pathlib import Path

import pytest
from desk import MIXED_JOB, mixed_job
from harness import DATA, PROBE, answer, compute, read_csv, run, stop_midway, summary, write_csv
from pricing import ASIAN, DOWN_OUT, HESTON, METHODS, PLAIN, every_kind

JOBS = {
    "price": ["price --paths 1000001 --book", DATA / "book_european.csv"],
    "levels": ["price --paths 70001 --target-error 0.025 --book stepped.csv"],
    "mixed": MIXED_JOB,
    "pi": ["pi --samples 200000001"],
    "solve": ["slime -n 4 --area 3400 6000 3401 6099 --max-results 1000"],
    "farms": ["slime --world-seed 5 --min-count 33 --area -7000 -7000 7000 7000 --max-results 5000"],
    "pairs": ["slime --min-count 60 --area 457 47 461 51 --effort 300 --max-results 500"],
    "scan": ["slime --method scan --x -7 --z 3 -n 2 --start -100000000 --count 1.5e9 --max-results 5000"],
}
BY_METHOD = {
    name: ["price --book kinds.csv --paths", 4500 if name == "target" else 301, method]
    for name, method in METHODS.items()
}
ALL = JOBS | BY_METHOD
answers = {}


def each_of(names):
    return pytest.mark.parametrize(
        "name", [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in names]
    )


@pytest.fixture(autouse=True)
def books(scratch_directory):
    write_csv("kinds.csv", every_kind())
    mixed_job()
    # The later paths of these rows take shorter steps.
    stepped = [HESTON, HESTON | DOWN_OUT, ASIAN | {"fixings": ""}]
    write_csv(
        "stepped.csv", [PLAIN | {"maturity": 0.1, "spot": 200, "strike": 200} | terms for terms in stepped]
    )


def expected(name):
    if name not in answers:
        answers[name] = answer(compute(*ALL[name], "--cpu --cpu-threads 1"))
    return answers[name]


@each_of(JOBS)
@pytest.mark.parametrize(("ranks", "threads"), [(None, 7), (1, 2), (2, 1), (3, 2), (5, 1)])
def test_on_any_ranks_and_threads(name, ranks, threads):
    directory = compute(*ALL[name], "--cpu --cpu-threads", threads, ranks=ranks)
    assert answer(directory) == expected(name)
    assert len(summary(directory)["run"]["workers"]) == (ranks or 1) * threads


@each_of(BY_METHOD)
def test_with_each_method_on_3_ranks(name):
    assert answer(compute(*ALL[name], "--cpu --cpu-threads 2", ranks=3)) == expected(name)


@each_of(ALL)
@pytest.mark.parametrize("instructions", ["baseline", "avx2"])
def test_on_any_instruction_set(name, instructions):
    assert answer(compute(*ALL[name], "--cpu", env={"FURROW_CPU_ISA": instructions})) == expected(name)


@each_of(JOBS)
def test_when_stopped_and_resumed_on_other_ranks(name):
    stop_midway(*ALL[name], "--cpu --cpu-threads 1", out="run")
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
@each_of(ALL)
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
    directory = compute(*ALL[name], options, ranks=ranks)
    assert answer(directory) == expected(name)
    assert any(w["device"] == "GPU 0" and w["units"] != "0" for w in summary(directory)["run"]["workers"])


@pytest.mark.gpu
@each_of(JOBS)
def test_with_nccl_between_two_ranks(name):
    if "without NCCL" in run("--version").out:
        pytest.skip("built without NCCL")
    directory = compute(
        *ALL[name], "--gpu-ids 0 --reduce nccl", ranks=[{"NCCL_HOSTID": f"host{r}"} for r in (0, 1)]
    )
    assert summary(directory)["run"]["reduction"] == "nccl"
    assert answer(directory) == expected(name)


@pytest.mark.gpu
@each_of(JOBS)
def test_when_begun_on_the_cpu_and_finished_on_a_gpu(name):
    stop_midway(*ALL[name], "--cpu --cpu-threads 1", out="run")
    run("resume run --gpu-ids 0")
    assert answer("run") == expected(name)


@pytest.mark.gpu
def test_f32_on_two_kinds_of_device_is_pointed_out():
    assert "mixed kinds of device" in run("price --precision f32 --paths 1e5 --gpu-ids 0 --cpu-threads 1").log
