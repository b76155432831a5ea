"""Growing, splitting and merging, and a small job through the library."""

import json
import shutil
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import DEVNULL, call
from tempfile import mkdtemp

from measure import BIN, ONE_CORE, ONE_GPU, SECONDS, Figure, Figures, Summary, middle_pair, output_of, scaled

PARTS = 1000
STOPPED = 75
WORLD = 1_874_000  # Chunks from its centre, less room for a farm.


def run_in(directory: str, arguments: str) -> Summary:
    line = [str(BIN / "furrow"), *arguments.split(), "--json", "--out", directory]
    summary: Summary = json.loads(output_of(line))
    return summary


def growing(name: str, arguments: Callable[[int], str], size: int, seconds: float, turns: int) -> Figure:
    """The size rises until the run that will grow takes `seconds`."""

    def smaller(size: int) -> float:
        shutil.rmtree("smaller", ignore_errors=True)
        # An odd size leaves a short last unit.
        return float(run_in("smaller", arguments(size | 1))["run"]["phases"]["computing"])

    def larger(grows: bool) -> float:
        """A run that grows takes its short last units out while it starts."""
        directory = mkdtemp(dir=".")
        if grows:
            shutil.copytree("smaller", directory, dirs_exist_ok=True)
        summary = run_in(directory, arguments(2 * (size | 1)))
        results.append(summary["result"])
        phases = summary["run"]["phases"]
        return float(phases["starting"] + phases["computing"])

    results: list[object] = []
    size, _ = scaled(smaller, size, seconds)
    grown, whole = middle_pair(lambda: larger(True), lambda: larger(False), turns)
    if any(result != results[0] for result in results):
        raise RuntimeError(f"growing {name} gives another result than starting from nothing")
    return Figure(f"growing {name} to twice its size", grown, "s", "from nothing", whole, at_most=0.55)


def growing_each(kind: str, device: str, scale: int, seconds: float, turns: int) -> Figures:
    def farms(width: int) -> str:
        area = f"{-WORLD} {-WORLD} {width - WORLD} {WORLD if kind == 'GPU' else 10**5 - WORLD}"
        return f"slime --world-seed 1 --min-count 50 --area {area} {device}"

    for name, arguments, size in (
        ("the generated book", f"price {device} --paths {{}}".format, 10**4),
        ("pi", f"pi {device} --samples {{}}".format, 10**8),
        ("an area of farms", farms, 500),
    ):
        yield growing(f"{name} on a {kind}", arguments, size * scale, seconds, turns)


def cpu_growing() -> Figures:
    yield from growing_each("CPU", ONE_CORE, 1, SECONDS, turns=3)


def gpu_growing() -> Figures:
    """Both sides count CUDA's start, so these runs are longer."""
    yield from growing_each("GPU", ONE_GPU, 100, 2 * SECONDS, turns=1)


def work_a_little(arguments: str) -> None:
    line = [str(BIN / "furrow"), *arguments.split(), "--time-limit", "1ms"]
    if (code := call(line, stdout=DEVNULL, stderr=DEVNULL)) != STOPPED:
        raise RuntimeError(f"{' '.join(line)} ended with {code}")


def seconds_for(arguments: str) -> float:
    """A merge of parts that are not finished ends as a stopped run does."""
    started = time.perf_counter()
    if (code := call([str(BIN / "furrow"), *arguments.split()], stdout=DEVNULL, stderr=DEVNULL)) not in (
        0,
        STOPPED,
    ):
        raise RuntimeError(f"furrow {arguments} ended with {code}")
    return time.perf_counter() - started


def units_done(directory: Path) -> int:
    return int(json.loads((directory / "summary.json").read_text(encoding="utf-8"))["run"]["units_done"])


def splitting(kind: str, device: str) -> Figures:
    """The device begins the scan and two of its parts. CPUs begin the others, since they start far sooner."""
    work_a_little(f"slime --method scan --count 2^48 {device} --out scan")
    seconds = seconds_for(f"split scan {PARTS} --out parts")
    yield Figure(f"split of a 2^48 scan into {PARTS:,} parts, {kind}", seconds, "s", at_most=10)
    parts = sorted(Path("parts").iterdir())
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(
                work_a_little,
                [f"resume {part} {device if part in parts[:2] else ONE_CORE}" for part in parts],
            )
        )
    seconds = seconds_for("merge scan parts --out whole")
    if units_done(Path("whole")) != sum(map(units_done, [Path("scan"), *parts])):
        raise RuntimeError("the merged run does not have the work of its parts")
    yield Figure(f"their merge, each with some work done, {kind}", seconds, "s", at_most=10)


def cpu_splitting() -> Figures:
    yield from splitting("CPU", ONE_CORE)


def gpu_splitting() -> Figures:
    yield from splitting("GPU", ONE_GPU)


def small_jobs(kind: str, most_milliseconds: float) -> Figures:
    """The best of three processes, each of which gives the median of its runs."""
    for job, work in (("pi", "pi from 1e5 points"), ("option", "an option on 1e5 paths")):
        for way, where in (("stored", "stored"), ("memory", "in memory")):
            lines = ([str(BIN / "small-job"), job, kind.lower(), way, mkdtemp(dir=".")] for _ in range(3))
            seconds = min(float(output_of(line)) for line in lines)
            yield Figure(
                f"{work} through the library, warm, {where}, {kind}",
                1e3 * seconds,
                "ms",
                at_most=most_milliseconds,
            )


def cpu_library() -> Figures:
    yield from small_jobs("CPU", 10)


def gpu_library() -> Figures:
    yield from small_jobs("GPU", 20)
