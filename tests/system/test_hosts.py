"""Two hosts, as network namespaces joined by one link. Only the first sees the run directory."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import (
    DATA,
    PROBE,
    Started,
    answer,
    await_progress,
    command,
    compute,
    kill,
    probe_results,
    wait_until,
)

FIRST, SECOND = (f"furrow-{os.getpid()}-{name}" for name in ("first", "second"))

# mpirun's stand-in for ssh. An empty file system hides the folder with the book and the run.
AGENT = f"""#!/bin/sh
shift
exec ip netns exec {SECOND} unshare --uts --mount sh -c "hostname second; mount -t tmpfs none private; $*"
"""


def ip(line):
    return subprocess.run(["ip", *line.split()], check=True, capture_output=True).stdout


def processes_on(host):
    return [int(pid) for pid in ip(f"netns pids {host}").split()]


def name_of(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/comm").read_bytes()


@pytest.fixture(autouse=True)
def hosts(scratch_directory):
    if (
        not shutil.which("ip")
        or subprocess.run(["ip", "netns", "add", FIRST], capture_output=True).returncode
    ):
        pytest.skip("cannot make network namespaces")
    ip(f"netns add {SECOND}")
    ip(f"-n {FIRST} link add wire type veth peer name wire netns {SECOND}")
    for number, host in enumerate((FIRST, SECOND), 1):
        ip(f"-n {host} address add 192.0.2.{number}/24 dev wire")
        ip(f"-n {host} link set wire up")
        ip(f"-n {host} link set lo up")
    os.mkdir("private")
    Path("agent").write_text(AGENT)
    Path("agent").chmod(0o755)
    yield
    for host in (FIRST, SECOND):
        kill(processes_on(host))
        ip(f"netns delete {host}")


def across_hosts(*arguments, env=None, **how):
    line = command(*arguments, "--cpu --cpu-threads 1 --out private/run", ranks=3, **how)
    line[1:1] = ["--host", "192.0.2.1:1,192.0.2.2:2", *(word for name in env or {} for word in ("-x", name))]
    transport = {"OMPI_MCA_plm_rsh_agent": Path("agent").absolute(), "OMPI_MCA_btl": "self,tcp"}
    return Started(["ip", "netns", "exec", FIRST, *line], transport | (env or {}))


def test_a_run_completes_when_only_rank_0_sees_its_files():
    shutil.copy(DATA / "book_european.csv", "private/book.csv")
    job = "price --paths 1e5 --book private/book.csv"
    assert '"second"' in across_hosts(job, "--json").wait(0).out
    assert answer("private/run") == answer(compute(job))


def test_a_cut_link_ends_the_run_and_it_resumes():
    job = "probe --watchdog 2s --checkpoint-every 0.1s"
    running = across_hosts(job, program=PROBE, env={"PROBE_SLOWDOWN": 100})
    await_progress("private/run")
    ip(f"-n {SECOND} link set wire down")
    running.process.wait(timeout=30)
    wait_until(lambda: b"probe\n" not in (name_of(pid) for pid in processes_on(SECOND)))
    kill(processes_on(SECOND))  # Open MPI's daemon, which still holds the pipes.
    ended = running.wait(timeout=60)
    assert ended.code != 0 and "second, rank 1: no answer for 2 s" in ended.log.replace("rank 2", "rank 1")
    ip(f"-n {SECOND} link set wire up")
    across_hosts(job, program=PROBE, env={"PROBE_SLOWDOWN": 0}).wait(0)
    assert Path("private/run/results.csv").read_bytes() == probe_results(10000)
