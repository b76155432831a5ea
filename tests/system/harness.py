"""Starts furrow as users do, alone or under mpirun, and reads what it leaves."""

import csv
import functools
import json
import os
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
BIN = Path(os.environ.get("FURROW_BIN", ROOT / "build" / "bin"))
FURROW = BIN / "furrow"
PROBE = BIN / "probe"
FAULTS = BIN / "libfaults.so"
TIMEOUT = 300
# An environment without gnuplot, which takes longer than a small job.
NO_PLOTS = {"PATH": "/nonexistent"}

os.environ.update(
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    # These keep mpirun on this machine, and spare it the search for fast networks.
    OMPI_MCA_plm_rsh_agent="false",
    OMPI_MCA_pml="ob1",
    OMPI_MCA_btl="self,vader",
    OMPI_MCA_btl_vader_single_copy_mechanism="none",
    NCCL_SOCKET_IFNAME="lo",
    NCCL_IB_DISABLE="1",
)
MPIRUN = ["mpirun", "--oversubscribe", "--bind-to", "none"]


def words(arguments):
    """Strings are split at spaces; a Path is one word, and so is each item of a list."""
    result = []
    for item in arguments:
        if isinstance(item, str):
            result += item.split()
        else:
            result += [str(word) for word in (item if isinstance(item, list) else [item])]
    return result


def command(*arguments, ranks=None, program=FURROW):
    """`ranks` is a count, or a list with each rank's extra environment."""
    line = [str(program), *words(arguments)]
    if ranks is None:
        return line
    if isinstance(ranks, int):
        return [*MPIRUN, "-np", str(ranks), *line]
    parts = [[":", "-np", "1", "env", *(f"{k}={v}" for k, v in env.items()), *line] for env in ranks]
    return MPIRUN + sum(parts, [])[1:]


@dataclass
class Ended:
    code: int
    out: str
    log: str

    @property
    def error(self):
        """The one error message."""
        assert self.log.count("furrow: error:") == 1, self.log
        return self.log.split("furrow: error: ")[1].split("\n----")[0]


class Started:
    def __init__(self, line, env=None):
        extra = {name: str(value) for name, value in (env or {}).items()}
        self.process = subprocess.Popen(
            line,
            env=os.environ | extra,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
        )
        started.append(self)

    def ranks(self):
        """The process ids of the ranks under this mpirun, in their order."""
        found = {}
        for children in Path(f"/proc/{self.process.pid}/task").glob("*/children"):
            for pid in contents_of(children).split():
                for variable in contents_of(Path(f"/proc/{int(pid)}/environ")).split(b"\0"):
                    if variable.startswith(b"OMPI_COMM_WORLD_RANK="):
                        found[int(variable.split(b"=")[1])] = int(pid)
        return [found[rank] for rank in sorted(found)]

    def wait(self, expect=None, timeout=TIMEOUT):
        out, log = self.process.communicate(timeout=timeout)
        assert expect is None or self.process.returncode == expect, log
        return Ended(self.process.returncode, out, log)

    def end(self):
        if self.process.poll() is None:
            kill([*self.ranks(), self.process.pid])
            self.process.wait()


started = []


def contents_of(process_file):
    """Nothing if the process has ended."""
    try:
        return process_file.read_bytes()
    except (FileNotFoundError, ProcessLookupError):
        return b""


def kill(pids, number=signal.SIGKILL):
    for pid in pids:
        try:
            os.kill(pid, number)
        except ProcessLookupError:
            continue


def start(*arguments, env=None, **how):
    return Started(command(*arguments, **how), env)


def run(*arguments, expect=0, **how):
    return start(*arguments, **how).wait(expect)


def refusal(*arguments, **how):
    """The message of a run that must end as bad input."""
    return run(*arguments, expect=2, **how).error


def summary(directory):
    return json.loads((Path(directory) / "summary.json").read_text())


def status(directory, **how):
    return json.loads(run("status", Path(directory), "--json", **how).out)


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_csv(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return Path(path)


def answer(directory):
    """All that must be the same bytes, however the job was run."""
    further = [Path(directory) / f"{name}.csv" for name in ("risk", "scenarios", "histograms", "quantiles")]
    tables = [Path(directory) / "results.csv", *filter(Path.exists, further)]
    return b"".join(table.read_bytes() for table in tables), json.dumps(summary(directory)["result"])


def files_in(directory):
    """The bytes and the time of every file below, by its name."""
    files = (path for path in Path(directory).rglob("*") if path.is_file())
    return {str(path.relative_to(directory)): (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def compute(*arguments, **how):
    """Runs a job in a new directory, and returns that."""
    directory = Path(f"run-{len(list(Path().glob('run-*')))}")
    run(*arguments, "--out", directory, **how)
    return directory


def results(*arguments, **how):
    return read_csv(compute(*arguments, **how) / "results.csv")


def units_done(directory):
    return int(summary(directory)["run"]["units_done"]) if (Path(directory) / "summary.json").exists() else 0


def wait_until(condition, timeout=120):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)


def await_progress(directory):
    before = units_done(directory)
    wait_until(lambda: units_done(directory) > before)


def stop_midway(*arguments, out, **how):
    """Leaves a run that is saved after its first round."""
    run(*arguments, "--time-limit 1ms --out", Path(out), expect=75, **how)
    assert units_done(out) > 0


def computed_units(directory):
    """In the last attempt."""
    return int(summary(directory)["run"]["attempts"][-1]["units"])


def fault_at(step, directory, fault="crash"):
    """The environment in which that write, sync or rename below the directory goes wrong."""
    where = {"FAULT_AT": step, "FAULT_DIRECTORY": Path(directory).absolute()}
    return NO_PLOTS | {"LD_PRELOAD": FAULTS, "FAULT": fault} | where


def probe_results(units, groups=3):
    """What the probe job must give, from the formulas for sums of powers."""
    row = f"{units},{units * (units - 1) // 2},{(units - 1) * units * (2 * units - 1) // 6}\n"
    return ("units,sum,squares\n" + row * groups).encode()


@functools.cache
def has_cuda():
    return "without CUDA" not in run("--version").out


@functools.cache
def has_gpu():
    return bool(json.loads(run("devices --json").out)[0]["gpus"])
