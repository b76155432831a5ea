"""SIGKILL at seeded random moments. KILLS=200 gives the long version."""

import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness import answer, compute, kill, run, start, summary, units_done, wait_until, write_csv
from pricing import METHODS, every_kind

KILLS = int(os.environ.get("KILLS", 8))
# At a size of 1, about a quarter of a second of two cores' work: what passes between two kills.
JOBS = {
    "book": lambda size: f"price --n-options 300 --paths {size * 500_001}",
    "scan": lambda size: f"slime --method scan -n 2 --start {-size * 10**8} --count {size * 3 * 10**9}",
}
GPU_SIZES = {"book": 320, "scan": 160}


@pytest.mark.parametrize("name", JOBS)
def test_killed_runs_end_in_the_bytes_of_an_unbroken_one(name, device):
    job = JOBS[name](KILLS if device == "--cpu" else GPU_SIZES[name]) + " --max-results 20000" * (
        name == "scan"
    )
    # One warp for each multiprocessor makes a GPU slow enough to kill in a job that a CPU can finish.
    device += " --threads 32 --blocks-per-sm 1"
    whole = answer(compute(job, device))
    chance = random.Random(f"{name} {KILLS}")
    kills = 0
    while kills < KILLS:
        directory = Path(f"killed-{len(list(Path().glob('killed-*')))}")
        while kills < KILLS and not (directory / "results.csv").exists():
            before = units_done(directory)
            attempts = (
                summary(directory)["run"]["attempt_count"] if (directory / "summary.json").exists() else 0
            )
            running = start(
                job, device, "--checkpoint-every 20ms --out", directory, ranks=chance.randint(1, 4)
            )

            def has_begun(running=running, directory=directory, attempts=attempts):
                if running.process.poll() is not None:
                    return True
                return (directory / "summary.json").exists() and summary(directory)["run"][
                    "attempt_count"
                ] > attempts

            # One kill in five falls in the start-up, and the others in the work.
            if chance.random() < 0.8:
                wait_until(has_begun)
            time.sleep(chance.uniform(0, 0.4))
            ranks = running.ranks()
            if running.process.poll() is None:
                mpirun = [running.process.pid]
                kill(chance.choice([ranks[-1:], ranks[:1], mpirun, mpirun + ranks]) or mpirun)
                kills += 1
            try:
                assert running.wait(timeout=30).code != 2
            except subprocess.TimeoutExpired:
                # Open MPI can hang on a rank that dies while they start. No run may, once it has begun.
                assert not running.ranks() or not has_begun()
                running.end()
            assert units_done(directory) >= before
        run(job, "--cpu --out", directory)
        assert answer(directory) == whole


@pytest.mark.parametrize("method", METHODS)
def test_every_kind_of_row_survives_kills_with_each_method(method):
    write_csv("book.csv", every_kind())
    job = f"price --cpu --book book.csv --paths 10001 {METHODS[method]}"
    # Without vector instructions the job far outlasts the kills.
    slow = {"FURROW_CPU_ISA": "baseline"}
    for ranks in (1, 3):
        before = units_done("run")
        running = start(job, "--cpu-threads 1 --checkpoint-every 20ms --out run", ranks=ranks, env=slow)
        wait_until(lambda b=before, r=running: units_done("run") > b or r.process.poll() is not None)
        kill([*running.ranks(), running.process.pid])
        running.wait(-signal.SIGKILL)
        assert not Path("run/results.csv").exists()
    run(job, "--out run")
    assert answer("run") == answer(compute(job))
