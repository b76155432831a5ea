"""Whole books with the options that the manual recommends, from start to exit."""

import csv
import functools
import json
import os
import random
import shutil
from pathlib import Path

from contracts import HESTON
from measure import (
    BIN,
    MPIRUN,
    ONE_CORE,
    ONE_GPU,
    Figure,
    Figures,
    Missing,
    middle_pair,
    output_of,
    rate,
    run,
    seconds_of,
    timed,
    whole_cost,
)

MIXED: list[dict[str, object]] = [
    {"vol": 0.25},
    {"vol": 0.25, "product": "asian", "fixings": 12, "average": "arithmetic"},
    {"vol": 0.25, "product": "barrier", "barrier": 70, "barrier_type": "down-out"},
    {"model": "heston", **HESTON},
]
EUROPEAN = MIXED[:1]


def book_of(rows: int, kinds: list[dict[str, object]]) -> str:
    draw = random.Random(1).uniform
    common = ["id", "type", "spot", "strike", "maturity", "rate"]
    with open("book.csv", "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(common + [name for kind in kinds for name in kind])))
        writer.writeheader()
        for row in range(rows):
            terms = [f"trade-{row}", "call", f"{draw(80, 120):.3f}", 100, f"{draw(0.25, 2):.3f}", 0.03]
            writer.writerow(dict(zip(common, terms, strict=True)) | kinds[row % len(kinds)])
    return "price --book book.csv"


def seconds_on(ranks: int, job: str) -> float:
    seconds, summary = timed(job, f"{MPIRUN} -np {ranks}")
    shutil.rmtree(summary["run"]["directory"])
    return seconds


def beside_one_rank(ranks: int, job: str) -> tuple[float, float]:
    return middle_pair(
        functools.partial(seconds_on, ranks, job), functools.partial(seconds_on, 1, job), turns=3
    )


def gpu_target_error() -> Figures:
    method = f"--sampler sobol --control {ONE_GPU}"
    for paths in ("2^16", "2^20"):
        # No row meets this error, so each goes through all the stages up to --paths.
        job = f"{book_of(2000, MIXED)} {method} --paths {paths}"
        (staged, _), (single, _) = timed(f"{job} --target-error 1e-12"), timed(job)
        yield Figure(
            f"2,000 mixed rows in stages to {paths} paths", staged, "s", "one stage", single, at_most=2
        )

    # Costly rows need the most paths, so each kind is timed at the mean of its own.
    for error in ("1e-2", "1e-3"):
        _, staged_run = timed(f"{book_of(2000, MIXED)} {method} --target-error {error}")
        with open(Path(staged_run["run"]["directory"], "results.csv"), encoding="utf-8") as file:
            counts = [int(row["paths"]) for row in csv.DictReader(file)]
        means = [sum(counts[place :: len(MIXED)]) // 500 for place in range(len(MIXED))]
        jobs = (
            f"{book_of(500, [kind])} {method} --paths {mean}" for kind, mean in zip(MIXED, means, strict=True)
        )
        single = sum(seconds_of(run(job)) for job in jobs)
        work = f"2,000 mixed rows to an error of {error}, computing alone"
        yield Figure(work, seconds_of(staged_run), "s", "as many paths of each kind in one stage", single)


def cpu_book_ranks() -> Figures:
    for paths in (1024, 32_768):
        job = f"{book_of(50_000, EUROPEAN)} --greeks --paths {paths} {ONE_CORE}"
        for ranks in range(2, min(3, len(os.sched_getaffinity(0))) + 1):
            several, one = beside_one_rank(ranks, job)
            work = f"50,000 rows with Greeks, {paths} paths, on {ranks} CPU ranks"
            yield Figure(work, 50_000 / several, "rows/s", "one rank", 50_000 / one, 1.6)


def gpu_book_ranks() -> Figures:
    for ranks, paths in ((2, 16_384), (3, 16_384), (2, 500_000)):
        job = f"{book_of(200_000, MIXED[:3])} --greeks --paths {paths} {ONE_GPU}"
        several, one = beside_one_rank(ranks, job)
        work = f"200,000 mixed rows with Greeks, {paths} paths, {ranks} ranks on one GPU"
        yield Figure(work, several, "s", "one rank", one, at_most=1.2 if ranks == 2 else None)


def cpu_large_book() -> Figures:
    (small, _), (large, megabytes) = (
        whole_cost(f"{book_of(rows, [MIXED[1], *9 * EUROPEAN])} --paths 1e4 --cpu") for rows in (10**5, 10**6)
    )
    yield Figure("1e6 rows at 1e4 paths", large, "s", "1e5 rows", small, at_most=11)
    yield Figure("1e6 rows, memory", megabytes, "MB", at_most=1000)


def gpu_large_book() -> Figures:
    asian: dict[str, object] = {"vol": 0.25, "product": "asian", "fixings": 52, "average": "arithmetic"}
    job = f"{book_of(10**6, [asian, *EUROPEAN, *EUROPEAN])} --paths 1e4 {ONE_GPU}"
    for more, most_seconds, most_megabytes in (("", 3, 1000), (" --greeks", None, None)):
        seconds, megabytes = whole_cost(job + more)
        (saved,) = Path().glob("*/summary.json")
        phases = json.loads(saved.read_text(encoding="utf-8"))["run"]["phases"]
        shutil.rmtree(saved.parent)
        yield Figure(f"1e6 rows at 1e4 paths{more}, start to exit", seconds, "s", at_most=most_seconds)
        yield Figure("the same run, peak memory", megabytes, "MB", at_most=most_megabytes)
        for phase, spent in (phases | {"exiting": seconds - sum(phases.values())}).items():
            yield Figure(f"the same run, {phase}", spent, "s")


def gpu_reduction() -> Figures:
    """With one GPU, each rank is told that it is a host of its own, and NCCL then talks through sockets."""
    if "without NCCL" in output_of([str(BIN / "furrow"), "--version"]):
        raise Missing("this furrow has no NCCL")
    Path("host").write_text('NCCL_HOSTID=$OMPI_COMM_WORLD_RANK exec "$@"\n', encoding="utf-8")
    # Few paths, and a tally of 6,904 bytes for each row.
    for rows in (150, 15_000, 150_000, 600_000):
        job = f"price --n-options {rows} --sampler sobol --paths 4096 --control --reduce"
        nccl, mpi = (timed(f"{job} {way}", f"{MPIRUN} -np 2 sh host") for way in ("nccl", "mpi"))
        yield Figure(f"NCCL, {rows * 6904 / 1e6:.0f} MB of tallies", nccl[0], "s", "MPI", mpi[0])
        for _, summary in (nccl, mpi):
            shutil.rmtree(summary["run"]["directory"])


def slow_disk() -> Figures:
    job = f"price --paths {int(rate('price --paths {}', 10**5) * 20 / 1000)}"
    slow = f"env LD_PRELOAD={BIN / 'libfaults.so'} FAULT=slow-sync FAULT_AT=2000 FAULT_DIRECTORY={Path.cwd()}"
    seconds, summary = timed(job, slow)
    workers = summary["run"]["workers"]
    busy = sum(worker["busy_seconds"] for worker in workers) / len(workers)
    yield Figure(
        "workers busy while each fsync takes 2 s", 100 * busy / seconds_of(summary), "%", at_least=95
    )
    yield Figure("the same run, outside its computing", seconds - seconds_of(summary), "s")


def prompt_stop() -> Figures:
    Path("stopping").write_text('"$@"; test $? = 75\n', encoding="utf-8")
    seconds, _ = timed(f"{book_of(100_000, MIXED[3:])} --time-limit 0.1s", "sh stopping")
    yield Figure("100,000 Heston rows with --time-limit 0.1s, start to exit", seconds, "s")
