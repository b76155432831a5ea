"""How often the 95% intervals of prices and Greeks cover outside values. Other options go to furrow."""

import argparse
import contextlib
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from intervals import METHODS, Cell, Row, measure, table
from measure import BIN, ONE_GPU, Figure, Figures, has_gpu, output_of

# Seeds and paths.
GPU_SIZE, CPU_SIZE = (500, 2**14), (20, 2**11)
EXCUSES = {
    "exact": "the figure is exact",
    "allowance": "the error is mostly an allowance",
    "tolerance": "the outside value is too rough",
}


def cells_of(
    program: list[str], rows: list[Row], runs: Iterable[tuple[str, bool]], seeds: int, paths: int
) -> Iterator[Cell]:
    """A run is a method, and whether it has Greeks. `program` is furrow, followed by options for each run."""

    def furrow(arguments: str) -> Path:
        directory = tempfile.mkdtemp(dir=".")
        output_of([program[0], *arguments.split(), *program[1:], "--out", directory])
        return Path(directory)

    for method, greeks in runs:
        yield from measure(furrow, rows, method, greeks, seeds, paths)


def totals(cells: list[Cell], seeds: int, paths: int) -> Figures:
    yield Figure(f"coverage over {seeds} seeds of {paths} paths: figures by row and method", len(cells), "")
    yield Figure("of those, failed", sum(bool(cell.faults) for cell in cells), "", at_most=0)
    outside = [cell.count for cell in cells if cell.count.is_outside]
    yield Figure("under 92% (Sobol: 89%), by luck or not", sum(c.share < c.least for c in outside), "")
    yield Figure("over 98%, by luck or not", sum(c.share > c.most for c in outside), "")
    for excuse, reason in EXCUSES.items():
        yield Figure(f"with no upper limit, since {reason}", sum(c.excuse == excuse for c in cells), "")
    if bound := [cell.count.share for cell in cells if not cell.excuse]:
        yield Figure("mean coverage of the rest", 100 * sum(bound) / len(bound), "%")


def coverage() -> Figures:
    device, size = (ONE_GPU, GPU_SIZE) if has_gpu() else ("--cpu", CPU_SIZE)
    runs = [(method, greeks) for method in METHODS for greeks in (False, True)]
    cells = list(cells_of([str(BIN / "furrow"), *device.split()], table(), runs, *size))
    if failed := [cell for cell in cells if cell.faults]:
        print(Cell.HEADER, *failed, sep="\n", file=sys.stderr)
    yield from totals(cells, *size)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--ids", default="", help="a regular expression that chooses rows")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--greeks", action=argparse.BooleanOptionalAction, help="default: with and without")
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--paths", type=int, default=2**12)
    parser.add_argument("--failed", action="store_true", help="print only the figures that fail")
    parser.add_argument("--furrow", type=Path, default=BIN / "furrow")
    asked, options = parser.parse_known_args()
    if not (rows := table(asked.ids)):
        parser.error(f"no id in tests/data/coverage.csv matches {asked.ids}")
    runs = [
        (method, greeks)
        for method in asked.methods
        for greeks in (False, True)
        if asked.greeks in (None, greeks)
    ]
    program, cells = [str(asked.furrow.absolute()), *options], []
    print(Cell.HEADER)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for cell in cells_of(program, rows, runs, asked.seeds, asked.paths):
            cells.append(cell)
            if cell.faults or not asked.failed:
                print(cell, flush=True)
    for figure in totals(cells, asked.seeds, asked.paths):
        print(f"{figure.work}: {figure.value:.4g}{figure.unit}")
    return int(any(cell.faults for cell in cells))


if __name__ == "__main__":
    sys.exit(main())
