"""The batch scripts, under a real Slurm with two nodes on this machine."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from harness import (
    DATA,
    FURROW,
    PROBE,
    ROOT,
    answer,
    await_progress,
    compute,
    probe_results,
    summary,
    units_done,
    wait_until,
)

SCRIPT = ROOT / "slurm" / "furrow.sbatch"
PROBE_JOB = ["probe", "--cpu", "--cpu-threads=1", "--checkpoint-every=0.3s", "--out=run"]


def shell(*line, env=None):
    return subprocess.run(
        [str(word) for word in line],
        env=os.environ | (env or {}),
        check=True,
        text=True,
        stdout=subprocess.PIPE,
    ).stdout.strip()


@pytest.fixture(scope="module", autouse=True)
def cluster():
    if os.geteuid() != 0 or not shutil.which("slurmctld"):
        pytest.skip("a private Slurm needs root and Slurm's packages")
    with tempfile.TemporaryDirectory() as directory, pytest.MonkeyPatch.context() as patch:
        exports = shell(ROOT / "slurm" / "private-cluster", "start", directory, 2, env={"PORT": "26917"})
        for setting in exports.split()[1:]:
            patch.setenv(*setting.split("="))
        yield
        shell(ROOT / "slurm" / "private-cluster", "stop", directory)


def submit(*arguments, options=(), program=PROBE, **env):
    line = ["sbatch", "--parsable", "--nodes=2", "--ntasks=4", "--output=log", *options, SCRIPT, *arguments]
    return shell(*line, env={"FURROW": str(program)} | env)


def field(job, name):
    return shell("scontrol", "--oneliner", "show", "job", job).split(f" {name}=")[1].split()[0]


def await_end(job):
    """Returns its state and its number of restarts."""
    deadline = time.monotonic() + 300
    while (state := field(job, "JobState")) in (
        "PENDING",
        "RUNNING",
        "COMPLETING",
        "REQUEUED",
        "CONFIGURING",
    ):
        assert time.monotonic() < deadline, Path("log").read_text()
        time.sleep(0.3)
    return state, int(field(job, "Restarts"))


def test_a_run_outlives_its_time_limit():
    """Slurm's shortest limit is a minute, of which furrow uses 45 s. Four ranks need 55 for this job."""
    job = submit(*PROBE_JOB, "--unit-microseconds=7400", options=["--time=1"])
    assert await_end(job) == ("COMPLETED", 1)
    assert "stopping for Slurm's time limit" in Path("log").read_text()
    assert Path("run/results.csv").read_bytes() == probe_results(10000)
    assert sorted(path.name for path in Path().iterdir()) == ["log", "run"]


def test_a_preempted_run_goes_on_without_repeating_fresh_or_rereading_its_book():
    book = Path(shutil.copy(DATA / "book_european.csv", "book.csv"))
    arguments = [
        "price",
        "--cpu",
        "--cpu-threads=1",
        "--book=book.csv",
        "--paths=1e8",
        "--checkpoint-every=0.2s",
    ]
    whole = answer(compute(arguments))
    job = submit(*arguments, "--out=run", "--fresh", program=FURROW)
    await_progress("run")
    book.write_text("edited")
    shell("sbatch", "--partition=urgent", "--nodes=2", "--exclusive", "--output=/dev/null", "--wrap=true")
    assert await_end(job) == ("COMPLETED", 1)
    assert answer("run") == whole
    assert summary("run")["run"]["attempt_count"] == 2 and summary("run")["run"]["ranks"] == 4


def test_an_array_merges():
    arguments = ["slime", "--cpu", "--method=scan", "-n2", "--count=1e9"]
    line = [ROOT / "slurm" / "furrow-array", 3, "my run", "-p", "normal", "--nodes=2", "--", *arguments]
    assert await_end(shell(*line, env={"FURROW": str(FURROW)})) == ("COMPLETED", 0)
    assert answer("my run") == answer(compute(arguments))


def test_the_merge_waits_for_shards_that_requeue():
    line = [ROOT / "slurm" / "furrow-array", 2, "run", "--", *PROBE_JOB, "--time-limit=1.2s"]
    assert await_end(shell(*line, env={"FURROW": str(PROBE)})) == ("COMPLETED", 0)
    assert Path("run/results.csv").read_bytes() == probe_results(10000)
    assert summary("run")["run"]["attempt_count"] >= 4


def test_bad_input_is_not_requeued():
    assert await_end(submit("probe", "--units=none")) == ("FAILED", 0)
    assert Path("log").read_text().count("furrow: error: --units") == 1


def test_a_repeated_failure_is_given_up():
    job = submit(*PROBE_JOB, PROBE_THROW_AT="9000", FURROW_MAX_FAILURES="2")
    assert await_end(job) == ("FAILED", 1)
    assert "giving up after 2 failed attempts" in Path("log").read_text()


def test_scancel_saves_and_is_final():
    job = submit(*PROBE_JOB, PROBE_SLOWDOWN="1000")
    wait_until(lambda: units_done("run") > 0)
    shell("scancel", job)
    assert await_end(job) == ("CANCELLED", 0)
    assert summary("run")["status"] == "stopped"
