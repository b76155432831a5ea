"""Runs furrow and the baselines, and reads their rates."""

import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BIN = Path(__file__).resolve().parents[1] / "build" / "bin"
SECONDS = float(os.environ.get("BENCH_SECONDS", "2"))
ONE_CORE = "--cpu --cpu-threads 1"
ONE_GPU = "--gpu-ids 0"
MPIRUN = "mpirun --allow-run-as-root --oversubscribe --bind-to none"

Summary = dict[str, Any]


@dataclass
class Figure:
    """A measurement, with the baseline from the same run where it has one."""

    work: str
    value: float
    unit: str
    beside: str = ""
    baseline: float | None = None
    at_least: float | None = None  # These bound the ratio if there is a baseline, and else the value.
    at_most: float | None = None


Figures = Iterator[Figure]


class Missing(Exception):
    """Something that a benchmark needs is not here."""


def output_of(line: list[str]) -> str:
    ended = subprocess.run(line, capture_output=True, text=True, check=False)
    if ended.returncode != 0:
        raise RuntimeError(f"{' '.join(line)} ended with {ended.returncode}:\n{ended.stderr}")
    return ended.stdout


def command(arguments: str, program: str = "furrow") -> list[str]:
    return [str(BIN / program), *arguments.split(), "--json", "--out", tempfile.mkdtemp(dir=".")]


def run(arguments: str, program: str = "furrow", launcher: str = "") -> Summary:
    summary: Summary = json.loads(output_of(launcher.split() + command(arguments, program)))
    return summary


def seconds_of(summary: Summary) -> float:
    return float(summary["run"]["compute_seconds"])


def timed(arguments: str, launcher: str = "") -> tuple[float, Summary]:
    """The seconds from start to exit."""
    started = time.perf_counter()
    summary = run(arguments, launcher=launcher)
    return time.perf_counter() - started, summary


def whole_cost(arguments: str) -> tuple[float, float]:
    """The seconds from start to exit, and the peak memory in MB."""
    started = time.perf_counter()
    process = subprocess.Popen(command(arguments), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    kilobytes = 0
    while process.poll() is None:
        # getrusage would count this interpreter's memory, which the child had until its exec.
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text(encoding="utf-8"))
        kilobytes = int(peak[1]) if peak else kilobytes
        time.sleep(0.002)
    if process.returncode != 0:
        raise RuntimeError(f"furrow {arguments} failed")
    return time.perf_counter() - started, kilobytes / 1e3


def middle_pair(own: Callable[[], float], other: Callable[[], float], turns: int) -> tuple[float, float]:
    """Measures the two in turns, and keeps the pair with the median ratio. A ratio near 1 needs that."""
    return sorted(((own(), other()) for _ in range(turns)), key=lambda pair: pair[0] / pair[1])[turns // 2]


def scaled(attempt: Callable[[int], float], size: int, seconds: float = SECONDS) -> tuple[int, float]:
    """Grows the size until `attempt`, which returns the seconds that it took, takes long enough."""
    while (taken := attempt(size)) < seconds:
        size = int(size * min(100.0, 1.15 * seconds / taken)) + 1
    return size, taken


def rate(arguments: str, size: int, program: str = "furrow") -> float:
    """Items a second. The size takes the place of {} in the arguments."""
    summaries: list[Summary] = []

    def attempt(size: int) -> float:
        summaries.append(run(arguments.format(size), program))
        return seconds_of(summaries[-1])

    scaled(attempt, size)
    return float(summaries[-1]["run"]["rate"])


def baseline(name: str, answer: float | None = None) -> float:
    """Items a second. A baseline that misses a known answer by 2% is broken, and its speed means nothing."""
    speed, found = map(float, output_of([str(BIN / "baseline"), name, str(SECONDS)]).split())
    if answer is not None and abs(found / answer - 1) > 0.02:
        raise RuntimeError(f"the baseline {name} gives {found}, not {answer}")
    return speed


def has_gpu() -> bool:
    return bool(json.loads(output_of([str(BIN / "furrow"), "devices", "--json"]))[0]["gpus"])


def python() -> list[str]:
    """The command for the Python that the package was built for."""
    named = re.search(r"(?m)^Python_EXECUTABLE:\w+=(.+)", (BIN.parent / "CMakeCache.txt").read_text("utf-8"))
    if not named or not list(BIN.parent.glob("python/furrow/_core*.so")):
        raise Missing("the Python package is not built")
    # As after pip, its modules have their bytecode.
    return ["env", "--unset=PYTHONDONTWRITEBYTECODE", f"PYTHONPATH={BIN.parent / 'python'}", named[1]]


def peer(variable: str) -> str:
    if variable not in os.environ:
        raise Missing(f"{variable} is not set")
    return os.environ[variable]
