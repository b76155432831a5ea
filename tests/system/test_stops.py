"""Signals, status, the claim, faults in ranks, and the watchdog."""

import os
import re
import shlex
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from harness import (
    FAULTS,
    PROBE,
    Started,
    await_progress,
    command,
    kill,
    probe_results,
    refusal,
    run,
    start,
    status,
    summary,
    units_done,
)

JOB = "probe --cpu --cpu-threads 1 --checkpoint-every 0.1s --out run"
# A first attempt that is this slow cannot end before the test has acted on it.
SLOW = {"PROBE_SLOWDOWN": 100}
HOST = socket.gethostname()


def begin(*arguments, ranks=None):
    running = start(JOB, *arguments, program=PROBE, ranks=ranks, env=SLOW)
    await_progress("run")
    return running


def assert_resumes():
    run(JOB, program=PROBE, env={"PROBE_SLOWDOWN": 0})
    assert Path("run/results.csv").read_bytes() == probe_results(10000)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGUSR1", "SIGUSR2", "SIGHUP"])
def test_a_signal_saves_and_prints_the_command_that_resumes(name):
    directory = Path("it's a run; $(true)")
    running = start(JOB, "--out", directory, program=PROBE, env=SLOW)
    await_progress(directory)
    running.process.send_signal(signal.Signals[name])
    log = running.wait(75).log
    assert f"stopping for {name}" in log
    stopped = summary(directory)
    assert stopped["status"] == "stopped" and stopped["result"]["units"] == stopped["run"]["units_done"]
    Started(shlex.split(log.split("to go on: ")[1]), {"PROBE_SLOWDOWN": 0}).wait(0)
    assert (directory / "results.csv").read_bytes() == probe_results(10000)


@pytest.mark.parametrize("target", ["mpirun", "rank 2"])
def test_usr1_stops_every_rank(target):
    running = begin(ranks=3)
    os.kill(running.process.pid if target == "mpirun" else running.ranks()[2], signal.SIGUSR1)
    running.wait(75)
    assert summary("run")["status"] == "stopped"
    assert_resumes()


def test_status_follows_a_run_from_live_to_killed_to_complete():
    running = begin()
    for _ in range(20):
        live = status("run")
        assert live["status"] == "running"
        assert live["writer"] == {"alive": True, "host": HOST, "pid": running.process.pid}
    assert live["run"]["rate"] > 0 and live["run"]["seconds_left"] > 0
    running.end()
    killed = status("run")
    assert (killed["status"], killed["writer"], killed["run"]["interrupted"]) == (
        "stopped",
        {"alive": False},
        True,
    )
    assert_resumes()
    assert status("run")["status"] == "complete"


def test_status_shows_the_matches_so_far():
    start("slime --method scan --cpu -n 1 --count 2^48 --checkpoint-every 0.1s --out run")
    await_progress("run")
    shown = run("status run").out
    for line in (r"matches +[1-9]\d*", r"done +\d", r"rate .* seeds/s", r"time left +\d", r"writer +alive"):
        assert re.search(line, shown), shown


def test_a_second_run_on_a_live_directory_is_refused():
    running = begin()
    assert f"in use by process {running.process.pid} on {HOST}" in refusal(JOB, "--fresh", program=PROBE)
    assert running.process.poll() is None
    running.end()
    assert_resumes()


def test_another_host_is_refused_while_the_run_lives_and_takes_over_when_it_is_dead():
    elsewhere = [
        "unshare",
        "--uts",
        "--pid",
        "--fork",
        "--mount-proc",
        "sh",
        "-c",
        'hostname other; exec "$@"',
        "-",
    ]
    if subprocess.run([*elsewhere, "true"], capture_output=True).returncode != 0:
        pytest.skip("cannot make namespaces")
    newcomer = elsewhere + command(JOB, program=PROBE)
    running = begin()
    assert f"on {HOST}" in Started(newcomer).wait(2).error
    running.end()
    Started(newcomer, {"PROBE_SLOWDOWN": 0}).wait(0)
    assert Path("run/results.csv").read_bytes() == probe_results(10000)


def test_a_writer_that_was_frozen_and_replaced_writes_no_more():
    frozen = begin()
    frozen.process.send_signal(signal.SIGSTOP)
    assert_resumes()
    frozen.process.send_signal(signal.SIGCONT)
    frozen.wait(1)
    assert summary("run")["status"] == "complete"
    assert "the result is stored" in run(JOB, program=PROBE).log


def test_an_error_in_a_kernel_names_host_rank_device_and_units():
    ended = run(JOB, program=PROBE, ranks=[{}, {}, {"PROBE_THROW_AT": 9000}], expect=1)
    assert re.match(rf"{HOST}, rank 2: CPU thread 0: units \d+ to \d+: the probe was told", ended.error)
    assert summary("run")["status"] == "failed"
    assert_resumes()


@pytest.mark.parametrize("rank", [0, 1])
def test_an_mpi_error_names_host_rank_and_call(rank):
    fault = {"LD_PRELOAD": FAULTS, "FAULT": "mpi", "FAULT_AT": 8}
    ended = run(JOB, program=PROBE, ranks=[fault if r == rank else {} for r in range(3)], expect=1)
    assert ended.error.startswith(f"{HOST}, rank {rank}: MPI_Igatherv failed")
    assert_resumes()


@pytest.mark.gpu
@pytest.mark.parametrize(("rank", "call"), [(0, "ncclGetUniqueId"), (1, "ncclCommInitRankConfig")])
def test_an_nccl_error_names_host_rank_and_call(rank, call):
    if "without NCCL" in run("--version").out:
        pytest.skip("built without NCCL")
    ranks = [{"NCCL_HOSTID": f"host{r}", "NCCL_SOCKET_IFNAME": "none" if r == rank else "lo"} for r in (0, 1)]
    ended = start("pi --gpu-ids 0 --reduce nccl", ranks=ranks).wait(expect=1, timeout=120)
    assert ended.error.startswith(f"{HOST}, rank {rank}: GPU 0: {call} failed")


@pytest.mark.skipif(not os.environ.get("SLOW"), reason="waits two minutes; set SLOW=1")
def test_ranks_whose_first_messages_are_lost_do_not_wait_for_ever():
    ended = run(JOB, program=PROBE, ranks=[{}, {"LD_PRELOAD": FAULTS, "FAULT": "silent"}, {}], expect=1)
    assert ended.error.startswith(f"{HOST}, rank 0: MPI's first messages did not arrive in 120 s")


def test_the_watchdog_names_a_device_that_hangs():
    ended = run(JOB, "--watchdog 2s", program=PROBE, ranks=[{}, {"PROBE_HANG_AT": 9000}], expect=1)
    assert ended.error.startswith(f"{HOST}, rank 1: CPU thread 0: no answer for 2 s")
    assert summary("run")["status"] == "failed"
    assert_resumes()


@pytest.mark.parametrize("rank", [0, 2])
def test_the_watchdog_names_a_rank_that_is_frozen(rank):
    running = begin("--watchdog 2s", ranks=3)
    kill([running.ranks()[rank]], signal.SIGSTOP)
    ended = running.wait(timeout=60)
    assert ended.code != 0 and f"{HOST}, rank {rank}: no answer for 2 s" in ended.log
    assert units_done("run") > 0
    assert_resumes()


def test_a_slow_disk_does_not_trip_the_watchdog():
    slow_disk = {
        "LD_PRELOAD": FAULTS,
        "FAULT": "slow",
        "FAULT_AT": 1,
        "FAULT_DIRECTORY": Path("run").absolute() / ".furrow-tmp",
    }
    run(JOB, "--watchdog 1s --units 100", program=PROBE, ranks=[slow_disk, {}])
    assert Path("run/results.csv").read_bytes() == probe_results(100)
