"""Seeded random sequences of a user's commands in one directory. SEQUENCES=200 gives the long version."""

import contextlib
import json
import os
import random
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from harness import files_in, run, start

JOBS = [
    "pi --samples 6e7",
    "pi --samples 6e7 --seed 2",
    "price --n-options 7 --paths 3e6",
    "slime --method scan -n 2 --count 2e8 --max-results 20",
]
CHECK = "rngtest --engine furrow --dis uniform-double --size 1e4"
DEVICE = "--cpu --cpu-threads 1 --checkpoint-every 10ms"
USERS_NAMES = ["notes.txt", "results.csv", "seeds.txt", "furrow.records.old", "furrow-previous/notes.txt"]


@pytest.fixture(scope="session")
def right_results(tmp_path_factory):
    """By each job's identity."""
    results = {}
    for job in JOBS:
        directory = tmp_path_factory.mktemp("whole")
        identity = json.loads(run(job, "--json --out", directory).out)["job"]
        results[json.dumps(identity)] = (directory / "results.csv").read_bytes()
    return results


def stored_runs():
    for path in Path("run").rglob("summary.json"):
        summary = json.loads(path.read_text())
        if ".furrow-tmp" not in str(path) and summary["job"]["name"] != "rngtest":
            yield path.parent, summary


def saved_work():
    """For each job and shard, the units that each of its runs has saved, the most first."""
    work = {}
    for directory, summary in stored_runs():
        assert list(directory.glob("furrow.checkpoint*"))
        key = json.dumps(summary["job"]), summary["run"].get("shard")
        work.setdefault(key, []).append(int(summary["run"]["units_done"]))
    return {key: sorted(units, reverse=True) for key, units in work.items()}


def finished_files():
    """Setting a run aside keeps its files' times, and writing them again does not."""
    return {
        file
        for directory, summary in stored_runs()
        for name, file in files_in(directory).items()
        if summary["status"] == "complete"
        and name.startswith(("results", "seeds"))
        and b"mine" not in file[0]
    }


def users_files():
    return Counter(content for content, _ in files_in("run").values() if content.startswith(b"mine"))


def random_command(chance):
    job, shard = chance.choice([*JOBS[:2], *JOBS, CHECK]), f"{chance.randrange(2)}/2"
    fresh = chance.choice(["", "--fresh"])
    stop = chance.choice(["", "--time-limit 1ms"])
    directory = chance.choice([Path("run")] * 3 + sorted(path for path in Path("run").glob("*/")))
    return chance.choice(
        [
            f"{job} {DEVICE} {stop} {fresh} --out run",
            f"{job} {DEVICE} {stop} --fresh --out run",
            f"{job} {DEVICE} {stop} {fresh} --shard {shard} --out run",
            f"{JOBS[0]} {DEVICE} {stop} {fresh} --shard {shard} --out run",
            f"resume {directory} {DEVICE} {stop}",
            f"resume run {DEVICE} {fresh}",
            f"merge run --out run {fresh}",
            f"report {directory}",
            f"status {directory}",
        ]
    )


def act(chance):
    if chance.random() < 0.1:
        path = Path("run", chance.choice(USERS_NAMES))
        path.parent.mkdir(exist_ok=True)
        if not path.exists():
            path.write_text(f"mine {chance.random()}")
        return
    line = random_command(chance)
    running = start(line)
    ending = chance.choice([None, None, None, signal.SIGKILL, signal.SIGTERM])
    if ending:
        with contextlib.suppress(subprocess.TimeoutExpired):
            running.process.wait(chance.uniform(0, 0.15))
        running.process.send_signal(ending)
    ended = running.wait()
    print(line, ending, ended.code, ended.log, sep="\n  ")
    assert ended.code in (0, 2, 75, ending and -ending)
    if ended.code == 2 and "--fresh" in line and "--out" in line and "merge" not in line:
        assert "is not furrow's" in ended.error


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEQUENCES", 4))))
def test_no_sequence_of_commands_loses_work_or_a_file_or_rewrites_a_result(seed, right_results):
    chance = random.Random(seed)
    Path("run").mkdir()
    for _ in range(30):
        work, finished, users = saved_work(), finished_files(), users_files()
        act(chance)
        now = saved_work()
        for key, units in work.items():
            assert len(now.get(key, [])) >= len(units)
            assert all(later >= earlier for later, earlier in zip(now[key], units, strict=False))
        assert finished <= finished_files() and users <= users_files()

    # All that was kept can be finished, and to the right bytes.
    for directory, summary in list(stored_runs()):
        for path in directory.iterdir():
            if path.is_file() and path.read_bytes().startswith(b"mine"):
                path.unlink()
        run("resume", directory, "--cpu")
        if "shard" not in summary["run"]:
            assert (directory / "results.csv").read_bytes() == right_results[json.dumps(summary["job"])]
