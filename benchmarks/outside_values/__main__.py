"""Fills in the values of tests/data/coverage.csv from its terms: all rows, or those whose id matches.

cd benchmarks && python3 -m outside_values [PATTERN]
"""

import csv
import re
import sys
from pathlib import Path

from .figures import NAMES, figures_of, needs_grid
from .terms import Option

TABLE = Path(__file__).resolve().parents[2] / "tests" / "data" / "coverage.csv"


def values_of(option: Option) -> dict[str, str]:
    cells = {"source": "finite differences on three grids" if needs_grid(option) else "Fourier integral"}
    for name, value, tolerance in zip(NAMES, *figures_of(option), strict=True):
        suffix = "" if name == "price" else f"_{name}"
        cells[f"expected{suffix}"] = f"{value:.{7 if needs_grid(option) else 10}g}"
        cells[f"tolerance{suffix}"] = f"{tolerance:.2g}"
    return cells


def main(pattern: str = "") -> None:
    with TABLE.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        if re.search(pattern, row["id"]):
            row |= values_of(Option.of(row))
            print(row["id"], row["expected"], "±", row["tolerance"], flush=True)
            with TABLE.open("w", newline="", encoding="utf-8") as file:
                writer = csv.DictWriter(file, list(row), lineterminator="\n")
                writer.writeheader()
                writer.writerows(rows)


main(*sys.argv[1:])
