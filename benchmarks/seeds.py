"""The slime job."""

import csv
import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import (
    BIN,
    ONE_CORE,
    ONE_GPU,
    Figure,
    Figures,
    baseline,
    output_of,
    rate,
    run,
    seconds_of,
    whole_cost,
)


def cpu_slime() -> Figures:
    yield Figure("solve one 5×5 position, one core", seconds_of(run(f"slime {ONE_CORE}")), "s", at_most=1)
    shutil.copy(Path(__file__).with_name("notes.csv"), ".")
    notes = run(f"slime --observations notes.csv --tolerate 1 {ONE_CORE}")
    yield Figure("a seed from 36 notes, one wrong, one core", seconds_of(notes), "s", at_most=10)
    yield Figure("scan, one core", rate(f"slime --method scan --count {{}} {ONE_CORE}", 10**8), "seeds/s")
    for side, rows in ((5, 128), (4, 8)):
        area = run(f"slime -n {side} --area 50900 419000 51411 {418999 + rows} {ONE_CORE}")
        yield Figure(
            f"solve {side}×{side}, 512×{rows} positions, one core", area["run"]["rate"], "positions/s"
        )
    yield Figure(
        "farms, one core",
        rate(f"slime --world-seed 1 --min-count 45 --area 0 0 99999 {{}} {ONE_CORE}", 1000),
        "centres/s",
    )


def gpu_slime() -> Figures:
    scan = rate(f"slime --method scan --count {{}} {ONE_GPU}", 10**10)
    yield Figure("scan", scan, "seeds/s", "plain kernel", baseline("gpu-scan"), 1.25)
    yield Figure("solve one 5×5 position", seconds_of(run(f"slime {ONE_GPU}")), "s", at_most=1e-3)
    for side, target in ((5, 3e6), (4, 1e5)):
        area = run(f"slime -n {side} --area 50900 419000 51411 421047 {ONE_GPU}")
        yield Figure(
            f"solve {side}×{side}, 512×2048 positions", area["run"]["rate"], "positions/s", at_least=target
        )
    world = run(f"slime --world-seed 1 --min-count 50 --area -1875000 -1875000 1875000 1875000 {ONE_GPU}")
    yield Figure("farms", world["run"]["rate"], "centres/s", "plain kernel", baseline("gpu-farms"))
    yield Figure("farms, a whole world", seconds_of(world), "s", at_most=120)


def gpu_farms() -> Figures:
    def starting(area: str) -> float:
        return float(run(f"slime --min-count 192 {area} {ONE_GPU}")["run"]["phases"]["starting"])

    # With one centre, that phase is the start of the GPU alone.
    yield Figure(
        "rank all pairs within ±625", starting("") - starting("--x 0 --z 0 --effort 1"), "s", at_most=2
    )
    pairs = run(f"slime --min-count 64 --effort 1e7 {ONE_GPU}")["run"]["rate"]
    yield Figure("search the 1e7 richest pairs for 64 chunks", pairs, "pairs/s", at_least=2.7e5)
    seconds, megabytes = whole_cost(f"slime --min-count 60 {ONE_GPU}")
    yield Figure("slime --min-count 60, start to exit", seconds, "s", at_most=10)
    yield Figure("its peak memory", megabytes, "MB", at_most=2000)
    chance = random.Random(1)
    Path("seeds.txt").write_text(
        "".join(f"{chance.getrandbits(64) - 2**63}\n" for _ in range(500_000)), encoding="utf-8"
    )
    listed = run(f"slime --min-count 50 --seeds seeds.txt {ONE_GPU}")["run"]["rate"]
    yield Figure(
        "a list of seeds within ±625", listed, "seeds/s", "plain kernel", baseline("gpu-farms") / 1251**2, 100
    )
    yield Figure("the same", listed, "seeds/s", "SlimeFarmLocator's published rate", 45_000)


def cpu_farms() -> Figures:
    summary = run(f"slime --min-count 64 --area 300 -150 599 149 --effort 1e4 {ONE_CORE}")["run"]
    yield Figure("rank pairs, one core", 300**2 * 2**18 / summary["phases"]["starting"], "pairs/s")
    yield Figure("search pairs for 64 chunks, one core", summary["rate"], "pairs/s")


def farm_filter() -> Figures:
    """What the search of pairs loses, beside a plain count of all their seeds."""
    centres = [(459, 49), (193, 436), (-560, -533), (1410350, 436)]
    counts, effort = (52, 55, 58), 8

    def search(least: int, x: int, z: int) -> set[tuple[int, ...]]:
        out = f"run-{least}-{x}"
        question = (
            f"slime --min-count {least} --effort {effort} --x {x} --z {z} --max-results 1e7 --out {out}"
        )
        output_of([str(BIN / "furrow"), *question.split()])
        with open(f"{out}/results.csv", encoding="utf-8") as file:
            return {
                tuple(int(row[name]) for name in ("seed", "x", "z", "count")) for row in csv.DictReader(file)
            }

    def count_plainly(pair: tuple[int, ...]) -> set[tuple[int, ...]]:
        lines = output_of([str(BIN / "plain-pair"), *map(str, pair), str(counts[0])]).splitlines()
        return {(int(seed), *pair[1:], int(count)) for seed, count in map(str.split, lines)}

    pairs = [(place, *centre) for centre in centres for place in range(effort)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        plain = set().union(*pool.map(count_plainly, pairs))
    for least in counts:
        listed = set().union(*(search(least, *centre) for centre in centres))
        if not listed <= plain:
            raise RuntimeError(f"the search lists a false farm: {min(listed - plain)}")
        wanted = {farm for farm in plain if farm[3] >= least}
        lost = wanted - listed
        yield Figure(
            f"lost of {len(wanted)} farms of {least} or more", 100 * len(lost) / len(wanted), "%", at_most=1
        )
        yield Figure(
            f"of those, with {least + 3} or more",
            sum(farm[3] >= least + 3 for farm in lost),
            "farms",
            at_most=0,
        )
