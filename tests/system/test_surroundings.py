"""Terminals that close, disks that are slow or away, limits on memory, and what Slurm hands down."""

import errno
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness import (
    FAULTS,
    PROBE,
    Started,
    await_progress,
    command,
    probe_results,
    read_csv,
    run,
    start,
    stop_midway,
    summary,
    units_done,
)

ENDLESS = "probe --cpu --cpu-threads 1 --units 1e8 --checkpoint-every 0.1s --out run"


def test_nohup_keeps_a_run_going_through_a_hangup():
    running = Started(["nohup", *command(ENDLESS, program=PROBE)])
    await_progress("run")
    running.process.send_signal(signal.SIGHUP)
    for _ in range(3):
        await_progress("run")
    running.process.terminate()
    assert "stopping for SIGTERM" in running.wait(75).log


def test_a_log_that_is_closed_stops_the_run_cleanly():
    running = start(ENDLESS, "--progress bar", program=PROBE)
    await_progress("run")
    running.process.stderr.close()
    assert running.process.wait(60) == 75
    assert summary("run")["status"] == "stopped"


def test_a_run_is_complete_though_its_table_cannot_be_printed():
    reader, closed = os.pipe()
    os.close(reader)
    full = os.open("/dev/full", os.O_WRONLY)
    for out, name in ((closed, "a"), (full, "b")):
        ended = subprocess.run(
            command("pi --samples 10 --out", name), stdout=out, stderr=subprocess.PIPE, text=True
        )
        assert ended.returncode == 0 and f"the result is in {name}" in ended.stderr
        assert summary(name)["status"] == "complete"
    assert subprocess.run(command("status b"), stdout=full, stderr=subprocess.DEVNULL).returncode == 1
    os.close(closed)
    os.close(full)


def disk(fault, amount):
    return {
        "LD_PRELOAD": FAULTS,
        "FAULT": fault,
        "FAULT_AT": amount,
        "FAULT_DIRECTORY": Path("run").absolute(),
    }


def test_work_goes_on_while_the_first_save_hangs_and_the_log_says_so():
    running = start(ENDLESS, "--progress lines", program=PROBE, env=disk("slow-sync", 1_000_000))
    awaited = {r"saves are slow.*and two saves", r"units/s"}
    while awaited:
        line = running.process.stderr.readline()
        assert line
        awaited = {pattern for pattern in awaited if not re.search(pattern, line)}
    assert not Path("run/furrow.checkpoint").exists()


@pytest.mark.parametrize(("error", "code"), [(errno.ESTALE, 1), (errno.EIO, 1), (errno.EACCES, 2)])
def test_a_disk_that_is_away_is_a_failure_and_not_bad_input(error, code):
    Path("run").mkdir()
    Path("run/book.csv").write_text("type,spot,strike,maturity,rate,vol\ncall,1,1,1,0,0.2\n")
    for line in ("pi --out run/new", "price --book run/book.csv"):
        assert os.strerror(error) in run(line, env=disk("unreachable", error), expect=code).error
    stop_midway("pi --cpu --samples 1e12", out="run")
    for line in ("resume run", "status run", "merge run --out merged"):
        assert os.strerror(error) in run(line, env=disk("unreachable", error), expect=code).error


@pytest.mark.parametrize("task", [0, 2])
def test_commands_of_one_process_need_no_mpi(task):
    run("pi --samples 1e4 --shard 0/1 --out run")
    inherited = {"SLURM_STEP_NUM_TASKS": 4, "SLURM_PROCID": task, "SLURM_JOB_ID": 1, "SLURM_STEP_ID": 0}
    for line in ("--version", "pi --help", "merge run --out run", "status run", "report run"):
        assert run(line, env=inherited).out


def test_such_a_command_answers_once_under_mpirun():
    assert run("--version", ranks=3).out == run("--version").out


def slurm_that_says(end_in, *answers):
    """An squeue that gives these times left in turn, and then the last for ever."""
    Path("answers").write_text("".join(f"7 {left}\n" for left in answers))
    Path("squeue").write_text("#!/bin/sh\nhead -n 1 answers\nsed -i '$!{1d}' answers\necho >>asked\n")
    Path("squeue").chmod(0o755)
    path = f"{Path.cwd()}:{os.environ['PATH']}"
    return {"PATH": path, "SLURM_JOB_ID": 7, "SLURM_JOB_END_TIME": int(time.time()) + end_in}


@pytest.mark.parametrize(("end_in", "left"), [(-600, "1:00:00"), (-600, "UNLIMITED"), (1, "1:00:00")])
def test_a_time_limit_that_was_raised_is_learnt_from_slurm(end_in, left):
    run(
        "probe --cpu --cpu-threads 1 --units 4000 --out run", program=PROBE, env=slurm_that_says(end_in, left)
    )
    assert Path("run/results.csv").read_bytes() == probe_results(4000)
    assert Path("asked").read_text() == "\n"


def test_a_time_limit_that_stands_stops_the_run():
    log = run(ENDLESS, program=PROBE, env=slurm_that_says(2, "0:01"), expect=75).log
    assert "stopping for Slurm's time limit" in log


NEEDS = r"needs about (\d+) MB of memory .* can have (\d+) MB"


def test_a_book_that_is_too_large_for_the_memory_is_refused_with_the_sizes():
    line = command("price --cpu --n-options 1e5 --greeks --sampler sobol")
    ended = Started(["sh", "-c", 'ulimit -d 500000; exec "$@"', "-", *line]).wait(2)
    needed, available = map(int, re.search(NEEDS, ended.error).groups())
    assert needed > 512 > available > 300
    assert not Path("runs").exists()


CGROUP_FILES = {
    "memory": {
        "memory.limit_in_bytes": 3e8,
        "memory.usage_in_bytes": 2.5e8,
        "memory.stat": "total_inactive_file 150000000",
    },
    "": {"memory.max": 3e8, "memory.current": 2.5e8, "memory.stat": "anon 1\ninactive_file 150000000"},
}


@pytest.mark.parametrize("controller", CGROUP_FILES, ids=["v1", "v2"])
def test_what_a_cgroup_has_no_room_for_is_refused_with_the_sizes(controller):
    """A private mount shows a limit of 300 MB above the process, with 100 MB in use and 150 MB of cache."""
    if f":{controller}:" not in Path("/proc/self/cgroup").read_text():
        pytest.skip("this kernel has no such cgroups")
    Path("cgroup", controller).mkdir(parents=True)
    for name, content in CGROUP_FILES[controller].items():
        Path("cgroup", controller, name).write_text(content if isinstance(content, str) else f"{content:.0f}")
    limited = ["unshare", "--mount", "sh", "-c", 'mount --bind cgroup /sys/fs/cgroup && exec "$@"', "-"]
    if subprocess.run([*limited, "true"], capture_output=True).returncode != 0:
        pytest.skip("cannot make namespaces")
    assert "805.3 MB, and 200.0 MB are free" in Started(limited + command("stream --cpu")).wait(2).error
    book = Started(limited + command("price --cpu --n-options 2e5 --greeks", ranks=2)).wait(2)
    assert re.search(NEEDS, book.error)[2] == "100"


def test_a_stop_does_not_wait_for_rows_that_have_no_price_yet():
    terms = "heston,call,100,100,1,0.05,0.04,1.5,0.06,0.9,-0.7\n"
    header = "model,type,spot,strike,maturity,rate,heston_v0,heston_kappa,heston_theta,heston_xi,heston_rho\n"
    Path("book.csv").write_text(header + terms * 3000)
    stop_midway("price --cpu --paths 1e6 --book book.csv", out="run")
    assert all(bool(row["reference"]) == bool(row["price"]) for row in read_csv("run/results.partial.csv"))


def test_rows_that_take_long_to_write_are_left_to_report_when_a_run_stops():
    job, slow = "probe --cpu --groups 5000 --units 1000", {"PROBE_ROW_MICROSECONDS": 300}
    log = run(job, "--time-limit 1ms --out run", program=PROBE, env=slow, expect=75).log
    assert "`report` writes them" in log and units_done("run") > 0
    assert not list(Path("run").glob("results*"))
    run("report run", program=PROBE)
    assert sum(int(row["units"]) for row in read_csv("run/results.partial.csv")) == units_done("run")
