"""furrow.sbatch and furrow-array see a run through to its end, under a real Slurm on this machine."""

import shutil
import sys
from pathlib import Path

import pytest
from harness import (
    DATA,
    FURROW,
    PROBE,
    answer,
    compute,
    probe_results,
    run,
    summary,
    units_done,
    wait_until,
)
from private_slurm import ARRAY, SCRIPT, private_slurm

pytestmark = pytest.mark.xdist_group("slurm")

PROBE_JOB = ["probe", "--cpu", "--cpu-threads=1", "--checkpoint-every=0.3s", "--out=run"]
QUICK_JOB = [*PROBE_JOB, "--units=100"]
# Stops after one round, and keeps that limit from the attempts that follow.
STOP_EARLY = """
file=.furrow-$SLURM_JOB_ID.resume
"$real" "$@" --time-limit=1ms
[ "$SLURM_PROCID" != 0 ] || sed --null-data --in-place /^--time-limit/d $file
"""


@pytest.fixture(scope="module")
def slurm():
    """Two nodes for the tests, and two that only the long job has."""
    with private_slurm(4, "PartitionName=long Nodes=node[3-4]") as slurm:
        for partition in ("normal", "urgent"):
            slurm.shell("scontrol", "update", f"PartitionName={partition}", "Nodes=node[1-2]")
        yield slurm


@pytest.fixture(scope="module", autouse=True)
def long_job(slurm, tmp_path_factory):
    """Slurm's shortest limit is a minute, of which furrow uses 45 s, and two ranks sleep 46 s for this job.
    It runs beside all the other tests, and the last one looks at it."""
    directory = tmp_path_factory.mktemp("long")
    options = ["--partition=long", "--nodes=2", "--time=1"]
    return directory, slurm.submit(*PROBE_JOB, "--unit-microseconds=3100", options=options, cwd=directory)


def with_first_attempt(commands, real=PROBE):
    """A program that acts as the real one, but runs `commands` for each rank of a job's first attempt."""
    program = Path("program").absolute()
    program.write_text(
        f'#!/bin/sh\nreal="{real}"\nif [ -n "$SLURM_STEP_ID" ] && [ -z "$SLURM_RESTART_COUNT" ]; then\n'
        f'{commands}\nfi\nexec "$real" "$@"\n'
    )
    program.chmod(0o755)
    return program


def test_a_preempted_run_goes_on_without_repeating_fresh_or_rereading_its_book(slurm):
    book = Path(shutil.copy(DATA / "book_european.csv", "book.csv"))
    arguments = [
        "price",
        "--cpu",
        "--cpu-threads=1",
        "--book=book.csv",
        "--paths=2e6",
        "--checkpoint-every=0.01s",
    ]
    whole = answer(compute(arguments))
    # The first attempt stops after a round and waits, so that it is pre-empted on a machine of any speed.
    program = with_first_attempt(STOP_EARLY + "touch stopped-$SLURM_PROCID; exec sleep 300", FURROW)
    options = ["--nodes=2", "--ntasks=4"]
    job = slurm.submit(*arguments, "--out=run", "--fresh", options=options, program=program)
    wait_until(Path("stopped-0").exists)
    book.write_text("edited")
    slurm.shell(
        "sbatch", "--partition=urgent", "--nodes=2", "--exclusive", "--output=/dev/null", "--wrap=true"
    )
    assert slurm.await_end(job) == ("COMPLETED", 1)
    assert answer("run") == whole
    assert summary("run")["run"]["attempt_count"] == 2 and summary("run")["run"]["ranks"] == 4


def test_an_array_merges(slurm):
    arguments = ["slime", "--cpu", "--cpu-threads=1", "--method=scan", "-n2", "--count=1e8"]
    line = [ARRAY, 3, "my run", "-p", "normal", "--nodes=2", "--", *arguments]
    assert slurm.await_end(slurm.shell(*line, FURROW=FURROW)) == ("COMPLETED", 0)
    assert answer("my run") == answer(compute(arguments))


def test_the_merge_waits_for_shards_that_requeue(slurm):
    program = with_first_attempt(STOP_EARLY + "exit 75")
    line = [ARRAY, 2, "run", "--", *PROBE_JOB, "--unit-microseconds=30"]
    assert slurm.await_end(slurm.shell(*line, FURROW=program)) == ("COMPLETED", 0)
    assert Path("run/results.csv").read_bytes() == probe_results(10000)
    assert summary("run")["run"]["attempt_count"] >= 4


def test_bad_input_is_not_requeued(slurm):
    assert slurm.await_end(slurm.submit("probe", "--units=none")) == ("FAILED", 0)
    assert Path("log").read_text().count("furrow: error: --units") == 1


def test_a_repeated_failure_is_given_up(slurm):
    job = slurm.submit(*QUICK_JOB, PROBE_THROW_AT=90, FURROW_MAX_FAILURES=2)
    assert slurm.await_end(job) == ("FAILED", 1)
    assert "giving up after 2 failed attempts" in Path("log").read_text()
    # It lets `scontrol requeue` go on from there, and not from the job's first arguments.
    assert Path(f".furrow-{job}.resume").exists()


def test_a_failure_before_the_run_began_is_requeued_with_its_fresh(slurm):
    run(QUICK_JOB, "--groups=1", program=PROBE)
    job = slurm.submit(*QUICK_JOB, "--fresh", options=[], program=with_first_attempt("exit 1"))
    assert slurm.await_end(job) == ("COMPLETED", 1)
    assert Path("run/results.csv").read_bytes() == probe_results(100)


def test_fresh_is_not_repeated_when_the_resume_file_cannot_be_read(slurm):
    # A link to itself fails `test -e`, as a stale file does.
    program = with_first_attempt(STOP_EARLY + "rm $file; ln -s $file $file; exit 75")
    job = slurm.submit(*PROBE_JOB, "--fresh", options=[], program=program, FURROW_MAX_FAILURES=2)
    assert slurm.await_end(job) == ("FAILED", 1)
    assert Path("log").read_text().count("starting probe") == 1
    assert summary("run")["status"] == "stopped" and units_done("run") > 0


def test_a_job_from_a_shell_under_srun_has_its_own_tasks_and_is_not_requeued(slurm):
    sbatch = ["sbatch", "--parsable", "--output=log", SCRIPT, *QUICK_JOB]
    step = ["srun", "--quiet", "--ntasks=4", "--mpi=pmix", "--cpu-bind=cores"]
    job = slurm.shell(*step, "sh", "-c", '[ "$SLURM_PROCID" != 0 ] || "$@"', "sh", *sbatch, FURROW=PROBE)
    assert slurm.await_end(job) == ("COMPLETED", 0)
    assert Path("run/results.csv").read_bytes() == probe_results(100)
    assert summary("run")["run"]["ranks"] == 1


def test_a_users_own_batch_script_runs_furrow_alone_whatever_step_it_came_from(slurm):
    sbatch = ["sbatch", "--parsable", "--output=log", f"--wrap={PROBE} {' '.join(QUICK_JOB)}"]
    assert slurm.await_end(slurm.shell(*sbatch, SLURM_STEP_NUM_TASKS=4)) == ("COMPLETED", 0)
    assert Path("run/results.csv").read_bytes() == probe_results(100)


def test_scancel_saves_and_is_final(slurm):
    job = slurm.submit(*PROBE_JOB, PROBE_SLOWDOWN=1000)
    wait_until(lambda: units_done("run") > 0)
    slurm.shell("scancel", job)
    assert slurm.await_end(job) == ("CANCELLED", 0)
    assert summary("run")["status"] == "stopped"


# The first attempt gets the signal of `sbatch --signal`, as soon as its run has begun.
SIGNALLED_SCRIPT = """
    import logging, os, signal, furrow

    @furrow.search
    def multiple(index, of):
        return index % of == 0

    def signal_once(record):
        if "starting multiple" in record.getMessage():
            os.kill(os.getpid(), signal.SIGUSR1)

    logging.getLogger("furrow").setLevel(logging.INFO)
    logging.getLogger("furrow").addFilter(signal_once)
    furrow.pi(samples=1000, cpu=True, out="first")
    multiple.run(of=10**6, count=10**7, cpu=True, cpu_threads=1, out="run")
    """


def test_a_python_script_requeues_from_its_top_and_completes(slurm):
    from python_package import script

    job = slurm.submit(script(SIGNALLED_SCRIPT), PYTHON=sys.executable, FURROW_MAX_FAILURES=1)
    assert slurm.await_end(job) == ("COMPLETED", 1)
    assert Path("run/results.csv").read_text().split() == ["index", *map(str, range(0, 10**7, 10**6))]
    assert [summary(name)["run"]["attempt_count"] for name in ("first", "run")] == [1, 2]
    assert summary("run")["run"]["ranks"] == 2 and not list(Path().glob(".furrow-*"))


def test_a_python_script_with_the_command_line_requeues_without_repeating_fresh(slurm):
    from python_package import script

    source = (
        SIGNALLED_SCRIPT.split("    def signal_once")[0] + "    multiple.main(of=10**6, fresh=True, cpu=True)"
    )
    python = with_first_attempt(STOP_EARLY + "exit 75", sys.executable)
    job = slurm.submit(script(source), "--count=1e7", "--cpu-threads=1", "--out=run", PYTHON=python)
    assert slurm.await_end(job) == ("COMPLETED", 1)
    assert summary("run")["result"]["matches"] == "10" and summary("run")["run"]["attempt_count"] == 2


def test_a_run_outlives_its_time_limit(slurm, long_job):
    directory, job = long_job
    state, requeues = slurm.await_end(job)
    assert state == "COMPLETED" and requeues >= 1
    assert "stopping for Slurm's time limit" in (directory / "log").read_text()
    assert (directory / "run/results.csv").read_bytes() == probe_results(10000)
    assert sorted(path.name for path in directory.iterdir()) == ["log", "run"]
