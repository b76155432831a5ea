"""A real Slurm on this machine's loopback, and the commands that the tests give it."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass

import pytest
from harness import PROBE, ROOT, TIMEOUT

SCRIPT = ROOT / "slurm" / "furrow.sbatch"
ARRAY = ROOT / "slurm" / "furrow-array"
PRIVATE_CLUSTER = ROOT / "slurm" / "private-cluster"
UNFINISHED = {"PENDING", "RUNNING", "COMPLETING", "REQUEUED", "CONFIGURING"}


@dataclass
class Slurm:
    env: dict

    def shell(self, *line, cwd=None, **env):
        return subprocess.run(
            [str(word) for word in line],
            env=os.environ | self.env | {name: str(value) for name, value in env.items()},
            cwd=cwd,
            check=True,
            text=True,
            stdout=subprocess.PIPE,
            timeout=TIMEOUT,
        ).stdout.strip()

    def submit(self, *arguments, options=("--nodes=2",), program=PROBE, cwd=None, **env):
        line = ["sbatch", "--parsable", "--output=log", *options, SCRIPT, *arguments]
        return self.shell(*line, cwd=cwd, FURROW=program, **env)

    def fields(self, job):
        words = self.shell("scontrol", "--oneliner", "show", "job", job).split()
        return dict(word.split("=", 1) for word in words if "=" in word)

    def await_end(self, job):
        """Returns its state and its number of restarts."""
        deadline = time.monotonic() + TIMEOUT
        while (fields := self.fields(job))["JobState"] in UNFINISHED:
            assert time.monotonic() < deadline, fields
            time.sleep(0.25)
        return fields["JobState"], int(fields["Restarts"])


@contextlib.contextmanager
def free_ports(count):
    """The first of `count` ports in a row. The one before them is held, to keep other tests away."""
    for held in range(27000, 32000, 20):
        with contextlib.ExitStack() as holding:
            try:
                holding.enter_context(socket.create_server(("127.0.0.1", held)))
                for port in range(held + 1, held + 1 + count):
                    socket.create_server(("127.0.0.1", port)).close()
            except OSError:
                continue
            yield held + 1
            return
    pytest.fail("no ports are free")


@contextlib.contextmanager
def private_slurm(nodes, *settings):
    if os.geteuid() != 0 or not shutil.which("slurmctld"):
        pytest.skip("a private Slurm needs root and Slurm's packages")
    with tempfile.TemporaryDirectory() as directory, free_ports(1 + nodes) as port:
        exports = Slurm({}).shell(PRIVATE_CLUSTER, "start", directory, nodes, *settings, PORT=port)
        slurm = Slurm(dict(setting.split("=") for setting in exports.split()[1:]))
        try:
            yield slurm
        finally:
            slurm.shell(PRIVATE_CLUSTER, "stop", directory)
