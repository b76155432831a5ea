"""What the run loop costs."""

import json
import os
import resource
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from measure import (
    BIN,
    MPIRUN,
    ONE_CORE,
    ONE_GPU,
    SECONDS,
    Figure,
    Figures,
    baseline,
    command,
    middle_pair,
    output_of,
    rate,
    run,
    seconds_of,
    whole_cost,
)


def beside_bare(kind: str, device: str, seconds: float, turns: int) -> Figures:
    paths = int(rate(f"price --paths {{}} {device}", 10**5) * seconds / 1000)
    own, bare = middle_pair(
        lambda: run(f"price --paths {paths} {device}")["run"]["rate"],
        lambda: float(output_of([str(BIN / "bare-price"), kind, str(paths)])),
        turns,
    )
    yield Figure(
        f"a {seconds:g} s run with checkpoints, {kind.upper()}", own, "paths/s", "one bare launch", bare, 0.97
    )
    for name, arguments, items, answer in (
        ("slab", "--samples", "samples", 0.85904),
        ("collatz", "--start 2^40 --count", "indices", None),
    ):
        own, bare = middle_pair(
            partial(rate, f"{arguments} {{}} {device}", 10**6, name),
            partial(baseline, f"{kind}-{name}", answer),
            turns,
        )
        yield Figure(f"the {name} example, {kind.upper()}", own, f"{items}/s", "bare kernel", bare, 0.95)


def cpu_bare() -> Figures:
    yield from beside_bare("cpu", ONE_CORE, 3 * SECONDS, turns=5)


def gpu_bare() -> Figures:
    yield from beside_bare("gpu", ONE_GPU, 15 * SECONDS, turns=1)


def cpu_ranks() -> Figures:
    ranks = min(16, len(os.sched_getaffinity(0)))
    paths = int(rate(f"price --paths {{}} {ONE_CORE}", 10**5) * ranks * 2 * SECONDS / 1000)
    job = f"price --paths {paths} {ONE_CORE}"

    def separately() -> float:
        lines = [command(f"{job} --shard {part}/{ranks}") for part in range(ranks)]
        with ThreadPoolExecutor(ranks) as pool:
            return 1000 * paths / max(seconds_of(json.loads(text)) for text in pool.map(output_of, lines))

    together, apart = middle_pair(
        lambda: run(job, launcher=f"{MPIRUN} -np {ranks}")["run"]["rate"], separately, turns=5
    )
    yield Figure(f"{ranks} CPU ranks", together, "paths/s", f"{ranks} separate processes", apart, 0.95)


def cpu_slow_worker() -> Figures:
    """The probe job sleeps for each unit, so any machine has room for its four workers."""
    job = f"probe --groups 1 {ONE_CORE} --units"
    fast = rate(f"{job} {{}}", 1000, "probe")
    for name, setting in (("slow", "0"), ("slowing", str(2 * SECONDS))):
        line = command(f"{job} {int(fast * 3.1 * 5 * SECONDS)}", "probe")
        slowed = f": -np 1 env PROBE_SLOWDOWN=10 PROBE_SLOW_AFTER={setting}".split()
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        summary = json.loads(output_of([*MPIRUN.split(), "-np", "3", *line, *slowed, *line]))
        after, seconds = resource.getrusage(resource.RUSAGE_CHILDREN), seconds_of(summary)
        summed = fast * (3.1 + 0.9 * float(setting) / seconds)
        yield Figure(
            f"4 ranks, one {name} tenfold",
            summary["run"]["rate"],
            "units/s",
            "their summed speed",
            summed,
            0.95,
        )
    busy = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    yield Figure("a waiting rank, start-up included", 100 * busy / 4 / seconds, "% of a core")


def cpu_small_job() -> Figures:
    yield Figure("a small job, start to exit", whole_cost("price --paths 1000 --cpu")[0], "s", at_most=0.3)
    yield Figure(
        "a CPU rank on the generated book", whole_cost("price --paths 1e6 --cpu")[1], "MB", at_most=100
    )
