"""Stops, kills, grows, splits, resumes and merges one job in a seeded random order.

ORDERS=N tries N orders for each job, and FIRST_ORDER=K starts at the Kth. A failure prints its commands.
"""

import os
import random
import shutil
import signal
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import FURROW, NO_PLOTS, answer, fault_at, run, summary, words

FIRST_ORDER = int(os.environ.get("FIRST_ORDER", 0))
ORDERS = range(FIRST_ORDER, FIRST_ORDER + int(os.environ.get("ORDERS", 1)))
STEPS = 14
# One round of 3 ms, so that a small job stops in the middle.
BRIEFLY = "--time-limit 1ms --checkpoint-every 10ms"


@dataclass
class Job:
    line: str  # Its files are in inputs/.
    sizes: list  # Each contains the one before.
    # False where all the units of a row are short, or runs that grew by other steps cannot share their work.
    keeps_all: bool = True
    program: Path = FURROW


@dataclass
class Directory:
    path: Path
    size: int  # Its place in Job.sizes; after a kill, the largest that it may have.
    is_whole: bool


def all_bytes(directory):
    seeds = Path(directory) / "seeds.txt"
    return *answer(directory), seeds.read_bytes() if seeds.exists() else None


class Order:
    def __init__(self, job, unbroken, seed):
        self.job, self.unbroken, self.chance = job, unbroken, random.Random(f"{job.line} {seed}")
        self.home = Path(f"order-{seed}").absolute()
        self.home.mkdir()
        self.directories, self.names = [], 0

    def new_path(self):
        self.names += 1
        return self.home / str(self.names)

    def call(self, *line, codes=(0, 75), env=NO_PLOTS, ranks=None):
        print(f"{ranks} ranks:" if ranks else "", *words(line), env.get("FAULT_AT", ""))
        ended = run(*line, program=self.job.program, expect=None, env={} if ranks else env, ranks=ranks)
        assert ended.code in codes, ended.log
        assert not self.job.keeps_all or ("no use" not in ended.log and "not fit" not in ended.log), ended.log
        return ended

    def work(self, directory, *line):
        ranks = self.chance.randint(2, 3) if self.chance.random() < 0.04 else None
        limit = BRIEFLY if self.chance.random() < 0.7 else ""
        self.call(*line, limit, "--cpu --cpu-threads", self.chance.randint(1, 3), ranks=ranks)
        self.check(directory)

    def check(self, directory):
        """Whatever has results must have those of its size."""
        if (directory.path / "results.csv").exists():
            job = summary(directory.path)["job"]
            assert [all_bytes(directory.path)] == [bytes for own, bytes in self.unbroken if own == job]

    def killed(self, *line):
        env = fault_at(self.chance.randint(1, 30), self.home)
        return self.call(*line, env=env, codes=(0, 75, -signal.SIGKILL)).code < 0

    def any(self):
        return self.chance.choice(self.directories)

    def begin(self):
        directory = Directory(self.new_path(), 0, True)
        with inputs():
            self.call(
                self.job.line, self.job.sizes[0], BRIEFLY, "--cpu --cpu-threads 2 --out", directory.path
            )
        self.directories.append(directory)

    def shard(self):
        count, size = self.chance.randint(2, 4), self.any().size
        index, out = self.chance.randrange(count), self.new_path()
        directory = Directory(out / f"shard-{index}-of-{count}", size, False)
        with inputs():
            self.work(directory, self.job.line, self.job.sizes[size], f"--shard {index}/{count} --out", out)
        self.directories.append(directory)

    def resume(self):
        directory = self.any()
        self.work(directory, "resume", directory.path)

    def kill(self):
        directory = self.any()
        size = ""
        if self.chance.random() < 0.5:
            directory.size = min(directory.size + 1, len(self.job.sizes) - 1)
            size = self.job.sizes[directory.size]
        self.killed("resume", directory.path, size, "--cpu --cpu-threads 2 --checkpoint-every 10ms")

    def grow(self):
        directory = self.any()
        directory.size = min(directory.size + self.chance.choice([1, 1, 2]), len(self.job.sizes) - 1)
        size = self.job.sizes[directory.size]
        if directory.is_whole and self.chance.random() < 0.3:
            with inputs():
                self.work(directory, self.job.line, size, "--out", directory.path)
        else:
            self.work(directory, "resume", directory.path, size)

    def split(self):
        source, count, out = self.any(), self.chance.randint(1, 4), self.new_path()
        ended = self.call("split", source.path, count, "--out", out, codes=(0, 2))
        if ended.code == 2:
            assert "nothing left to share" in ended.error
            return
        for index in range(count):
            part = Directory((out / f"part-{index}-of-{count}").rename(self.new_path()), source.size, False)
            self.directories.append(part)
            if self.chance.random() < 0.6:
                self.work(part, "resume", part.path)

    def lose(self):
        if len(self.directories) > 1:
            shutil.rmtree(self.directories.pop(self.chance.randrange(len(self.directories))).path)

    def duplicate(self):
        source = self.any()
        copy = Directory(shutil.copytree(source.path, self.new_path()), source.size, source.is_whole)
        self.directories.append(copy)
        self.work(copy, "resume", copy.path)

    def merge(self, everything=False):
        count = len(self.directories)
        parts = self.chance.sample(self.directories, count if everything else self.chance.randint(1, count))
        wholes = [directory for directory in self.directories if directory.is_whole]
        if wholes and self.chance.random() < 0.5:
            out = self.chance.choice(wholes)
            parts.append(out)
        else:
            out = Directory(self.new_path(), 0, True)
            self.directories.append(out)
        out.size = max(part.size for part in parts)
        line = ["merge", [part.path for part in parts], "--out", out.path]
        if self.chance.random() < 0.2:
            self.killed(*line)
        self.call(*line)
        self.check(out)
        return out

    def live(self):
        self.begin()
        steps = [
            self.resume,
            self.kill,
            self.grow,
            self.split,
            self.merge,
            self.shard,
            self.lose,
            self.duplicate,
        ]
        first = self.chance.sample([self.split, self.grow], 2)
        for step in first + self.chance.choices(steps, [3, 2, 3, 3, 3, 1, 1, 1], k=STEPS - len(first)):
            step()
        whole = self.merge(everything=True)
        for directory in self.directories:
            if directory is not whole:
                shutil.rmtree(directory.path)
        self.call("resume", whole.path, self.job.sizes[-1], "--cpu", codes=(0,))
        assert all_bytes(whole.path) == self.unbroken[-1][1]
        shutil.rmtree(self.home)


@contextmanager
def inputs():
    """They are there only for the commands that name them."""
    Path("hidden").rename("inputs")
    try:
        yield
    finally:
        Path("inputs").rename("hidden")


def assert_any_order_ends_alike(job):
    Path("inputs").mkdir(exist_ok=True)
    unbroken = []
    for place, size in enumerate(job.sizes):
        out = f"unbroken-{place}"
        run(job.line, size, "--cpu --out", out, program=job.program, env=NO_PLOTS)
        unbroken.append((summary(out)["job"], all_bytes(out)))
    assert len({bytes for _, bytes in unbroken}) == len(job.sizes)
    Path("inputs").rename("hidden")
    for seed in ORDERS:
        print(f"FIRST_ORDER={seed}")
        Order(job, unbroken, seed).live()
