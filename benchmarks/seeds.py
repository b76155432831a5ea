"""The slime job."""

import shutil
from pathlib import Path

from measure import ONE_CORE, ONE_GPU, Figure, Figures, baseline, rate, run, seconds_of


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
