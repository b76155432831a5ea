"""A node with 8 GPUs of unequal speed, played by the stand-in of tests/gpu_stand_in."""

import functools
import re
import signal
import time
from pathlib import Path

import pytest
from harness import (
    BIN,
    DATA,
    answer,
    compute,
    kill,
    read_csv,
    refusal,
    run,
    start,
    stop_midway,
    summary,
    wait_until,
    write_csv,
)
from pricing import every_kind

STAND_IN = BIN / "furrow-stand-in"
MISUSE = BIN / "stand-in-misuse"
pytestmark = pytest.mark.skipif(not STAND_IN.exists(), reason="the stand-in needs the CUDA Toolkit and GCC")

JOBS = {
    "price": ["price --paths 3001 --target-error 0.3 --control --book", DATA / "book_exotic.csv"],
    "pi": ["pi --samples 5000001"],
    "slime": ["slime --world-seed 5 --min-count 28 --area -1000 -1000 1000 1000 --max-results 500"],
    "rngtest": [
        "rngtest --engine furrow --size 7300 --level1-tests 3 --level2-tests 3 --plots",
        "--dis uniform-float normal-double poisson",
    ],
}
PRICE_METHODS = {
    f"{sampler}{twins}{series}".replace(" --", "-"): f"--sampler {sampler}{twins}{series}"
    for sampler in ("pseudo", "sobol")
    for twins in ("", " --antithetic")
    for series in (" --control", " --greeks")
}
# With those above, these launch every kernel of the jobs that share their work out.
OTHER_KERNELS = {
    "european": ["price --paths 100001 --book", DATA / "book_european.csv"],
    "european-f32": ["price --paths 20001 --precision f32 --book", DATA / "book_european.csv"],
    **{name: ["price --paths 130 --book kinds.csv", method] for name, method in PRICE_METHODS.items()},
    "pi-compact": ["pi --samples 500001 --engine philox --method compact"],
    "pi-two-stage": ["pi --samples 500001 --engine philox --method two-stage"],
    "solve": ["slime -n 4 --area 3400 6000 3401 6009 --max-results 1000"],
    "scan": ["slime --method scan --x -7 --z 3 -n 2 --start -1000000 --count 5e7 --max-results 500"],
    "pairs": ["slime --min-count 60 --area 457 47 461 51 --effort 100"],
    "seeds": ["slime --min-count 30 --area -50 -50 50 50 --start -20 --count 40"],
    "place": ["slime --world-seed 5 --pattern SS/._ --area -500 -500 500 500"],
    "curand": ["rngtest --engine philox sobol64 --size 101 --level1-tests 3 --level2-tests 3"],
}
ALL = set(range(8))
# The ranks or their environments, the options, and the devices that each rank must use.
LAYOUTS = {
    "one rank": (None, "", [ALL]),
    "2 ranks, NCCL": (2, "--reduce nccl", [{0, 2, 4, 6}, {1, 3, 5, 7}]),
    "3 ranks, MPI": (3, "--reduce mpi", [{0, 3, 6}, {1, 4, 7}, {2, 5}]),
    "8 ranks, NCCL": (8, "--reduce nccl", [{device} for device in range(8)]),
    "some ids, CPU threads beside": (None, "--gpu-ids 6,1,3 --cpu-threads 2", [{1, 3, 6}]),
    "some ids on 2 ranks, NCCL": (2, "--gpu-ids 5,2,7 --reduce nccl", [{5, 7}, {2}]),
    "a GPU for each task, NCCL": ([{"CUDA_VISIBLE_DEVICES": n} for n in (4, 1)], "--reduce nccl", [{4}, {1}]),
}
answers = {}


@pytest.fixture(autouse=True)
def all_devices_are_visible(monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


@functools.cache
def has_nccl():
    return "without NCCL" not in run("--version").out


def require_nccl():
    if not has_nccl():
        pytest.skip("built without NCCL")


def on_a_cpu(name):
    if name not in answers:
        answers[name] = answer(compute(*(JOBS | OTHER_KERNELS)[name], "--cpu --cpu-threads 1"))
    return answers[name]


def contexts(log):
    """The devices on which each rank has opened one."""
    found = {}
    for rank, device in re.findall(r"stand-in: rank (\d+) opens a context on device (\d+)", log):
        found.setdefault(int(rank), set()).add(int(device))
    return [found[rank] for rank in sorted(found)]


def units_of_workers(directory):
    return [int(worker["units"]) for worker in summary(directory)["run"]["workers"]]


@pytest.mark.parametrize("name", JOBS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_job_gives_the_cpus_bytes_and_a_rank_opens_only_its_own_devices(name, layout):
    ranks, options, devices = LAYOUTS[layout]
    if "nccl" in options:
        require_nccl()
    log = run(*JOBS[name], options, "--out run", ranks=ranks, program=STAND_IN).log
    assert answer("run") == on_a_cpu(name)
    assert contexts(log) == devices
    assert summary("run")["run"]["reduction"] == ("nccl" if "nccl" in options else "mpi")
    assert sum(units > 0 for units in units_of_workers("run")) > 1


@pytest.mark.parametrize("name", OTHER_KERNELS)
def test_every_other_kernel_gives_the_cpus_bytes_on_8_devices(name):
    write_csv("kinds.csv", every_kind())
    assert answer(compute(*OTHER_KERNELS[name], program=STAND_IN)) == on_a_cpu(name)


@pytest.mark.parametrize("name", JOBS)
def test_a_run_stopped_on_some_devices_is_finished_on_others(name):
    stop_midway(*JOBS[name], "--gpu-ids 6,7", out="run", program=STAND_IN, env={"STAND_IN_SLOWDOWN": 10})
    assert contexts(run("resume run --gpu-ids 1,2,3", ranks=2, program=STAND_IN).log) == [{1, 3}, {2}]
    assert answer("run") == on_a_cpu(name)


@pytest.mark.parametrize("ranks", [None, 2])
def test_faster_devices_get_more_work(ranks):
    """Device 0 is 8 times as fast as device 7, and devices 0 to 3 together 3.3 times as fast as the rest."""
    directory = compute("pi --samples 2e7", ranks=ranks, program=STAND_IN, env={"STAND_IN_SLOWDOWN": 40})
    units = {w["device"]: int(w["units"]) for w in summary(directory)["run"]["workers"]}
    units = [units[f"GPU {device}"] for device in range(8)]
    assert units[0] > 2 * units[7] > 0
    assert sum(units[:4]) > 1.5 * sum(units[4:])


@pytest.mark.parametrize(("ranks", "options"), [(None, ""), (3, "--float"), (None, "--nstream-only")])
def test_stream_surveys_all_8_devices(ranks, options):
    directory = compute("stream -s 1001 -n 3", options, ranks=ranks, program=STAND_IN)
    assert {int(row["device"]) for row in read_csv(directory / "results.csv")} == set(range(1, 9))
    assert summary(directory)["result"]["valid"] is True


def test_a_survey_of_one_device_opens_no_other():
    assert contexts(run("stream -s 1001 -n 3 --device 6", program=STAND_IN).log) == [{5}]


def test_the_comparison_of_pis_methods_counts_alike_on_any_device():
    def estimates(*arguments, **how):
        rows = read_csv(compute("pi --compare --samples 100001", *arguments, **how) / "results.csv")
        return [(row["engine"], row["method"], row["pi"]) for row in rows]

    assert estimates("--gpu-ids 2", program=STAND_IN) == estimates("--cpu")


@pytest.mark.parametrize("arguments", ["devices", "stream --list", "pi --samples 1000 --cpu"])
def test_what_needs_no_gpu_opens_no_context(arguments):
    assert contexts(run(arguments, program=STAND_IN).log) == []


def test_ranks_that_see_the_same_gpu_under_other_ids_are_refused_nccl():
    require_nccl()
    ranks = [{"CUDA_VISIBLE_DEVICES": "3"}, {"CUDA_VISIBLE_DEVICES": "3,0"}]
    assert "ranks 0 and 1 share a GPU" in refusal("pi --reduce nccl", ranks=ranks, program=STAND_IN)


def start_with_a_stalled_sum(haste):
    """While the file `stall` exists, rank 0 waits for NCCL, by a clock that runs `haste` times as fast."""
    require_nccl()
    ranks = [{"STAND_IN_STALL": "stall", "STAND_IN_STALL_HASTE": haste}, {}]
    return start(*JOBS["pi"], "--gpu-ids 1,2 --reduce nccl --out run", ranks=ranks, program=STAND_IN)


def test_a_run_that_is_suspended_inside_an_nccl_sum_goes_on():
    started = start_with_a_stalled_sum(haste=1000)
    wait_until(Path("stall").exists)
    ranks = started.ranks()
    kill(ranks, signal.SIGSTOP)
    wait_until(lambda: "T (stopped)" in Path(f"/proc/{ranks[0]}/status").read_text())
    time.sleep(0.6)  # Ten minutes to rank 0, which is twice the time-out.
    Path("stall").unlink()
    kill(ranks, signal.SIGCONT)
    started.wait(expect=0)
    assert answer("run") == on_a_cpu("pi")


def test_an_nccl_sum_that_never_ends_fails_the_run_with_advice():
    message = start_with_a_stalled_sum(haste=100_000).wait(expect=1).error
    assert "GPU 1: ncclAllReduce took more than 300 s; try --reduce mpi" in message


def test_the_stand_in_lets_right_use_through():
    assert run("none", program=MISUSE).out == "42\n"


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("no-device-set", "this thread has not called cudaSetDevice"),
        ("null-stream", "the null stream"),
        ("kernel-on-other-stream", "a stream of device 0 is used on device 1"),
        ("kernel-with-other-memory", "memory of device 0 is used on device 1"),
        ("kernel-with-host-memory", "a pointer to the host's memory"),
        ("copy-of-other-memory", "cudaMemcpyAsync: memory of device 0 is used on device 1"),
        ("copy-past-the-end", "past the end of an allocation"),
        ("other-event", "an event of device 0 is used on device 1"),
        ("other-generator", "a generator of device 0 is used on device 1"),
        ("free-of-other-memory", "cudaFree: memory of device 0 is used on device 1"),
        ("free-of-other-stream", "cudaStreamDestroy: a stream of device 0 is used on device 1"),
        ("host-reads-device", "the host touches memory of device 1"),
        ("write-before-wait", "before it has waited for the stream"),
        ("read-before-wait", "before it has waited for the stream"),
        ("wait-for-too-little", "before it has waited for the stream"),
    ],
)
def test_the_stand_in_ends_a_program_that_misuses_a_device(mistake, message):
    assert message in run(mistake, program=MISUSE, expect=99).log


def test_the_stand_in_refuses_two_nccl_ranks_on_one_gpu_of_one_host():
    require_nccl()
    assert run("ranks-share-a-gpu", ranks=2, program=MISUSE).out.count("two ranks are on one GPU") == 2
    hosts = [{"NCCL_HOSTID": "a"}, {"NCCL_HOSTID": "b"}]
    assert run("ranks-share-a-gpu", ranks=hosts, program=MISUSE).out.split() == ["42", "42"]
