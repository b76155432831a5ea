"""Two hosts, as network namespaces joined by one link. Only the first sees the run directory."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import DATA, PROBE, Started, answer, await_progress, command, compute, probe_results

FIRST, SECOND = (f"furrow-{os.getpid()}-{name}" for name in ("first", "second"))

# mpirun's stand-in for ssh. An empty file system hides the folder with the book and the run.
AGENT = f"""#!/bin/sh
shift
exec ip netns exec {SECOND} unshare --uts --mount sh -c "hostname second; mount -t tmpfs none private; $*"
"""


def ip(line):
    subprocess.run(["ip", *line.split()], check=True, capture_output=True)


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
    ip(f"netns delete {FIRST}")
    ip(f"netns delete {SECOND}")


def across_hosts(*arguments, env=None, **how):
    line = command(*arguments, "--cpu --cpu-threads 1 --out private/run", ranks=3, **how)
    line[1:1] = ["--host", "192.0.2.1:1,192.0.2.2:2", *(word for name in env or {} for word in ("-x", name))]
    transport = {"OMPI_MCA_plm_rsh_agent": Path("agent").absolute(), "OMPI_MCA_btl": "self,tcp"}
    return Started(["ip", "netns", "exec", FIRST, *line], transport | (env or {}))


def test_a_run_completes_when_only_rank_0_sees_its_files():
    shutil.copy(DATA / "book_european.csv", "private/book.csv")
    job = "price --paths 1e6 --book private/book.csv"
    assert '"second"' in across_hosts(job, "--json").wait(0).out
    assert answer("private/run") == answer(compute(job))


def test_a_cut_link_ends_the_run_and_it_resumes():
    job = "probe --watchdog 2s --checkpoint-every 0.1s"
    running = across_hosts(job, program=PROBE, env={"PROBE_SLOWDOWN": 100})
    await_progress("private/run")
    ip(f"-n {SECOND} link set wire down")
    ended = running.wait(timeout=60)
    assert ended.code != 0 and "second, rank 1: no answer for 2 s" in ended.log.replace("rank 2", "rank 1")
    ip(f"-n {SECOND} link set wire up")
    across_hosts(job, program=PROBE, env={"PROBE_SLOWDOWN": 0}).wait(0)
    assert Path("private/run/results.csv").read_bytes() == probe_results(10000)
