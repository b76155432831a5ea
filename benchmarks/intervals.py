"""Whether furrow's 95% intervals cover the outside values of tests/data/coverage.csv, over many seeds.
The benchmark and the tests both judge by this."""

import csv
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

TABLE = Path(__file__).resolve().parents[1] / "tests" / "data" / "coverage.csv"
GREEKS = ("delta", "gamma", "vega", "theta", "rho")
METHODS = {
    "plain": "",
    "antithetic": "--antithetic",
    "control": "--control",
    "sobol": "--sampler sobol",
    "sobol-control": "--sampler sobol --control",
    "sobol-control-antithetic": "--sampler sobol --control --antithetic",
}
NOMINAL, LEAST, LEAST_FOR_SOBOL, MOST = 0.95, 0.92, 0.89, 0.98
HALF_WIDTH = 1.96
# A count fails only if luck would seldom take it so far past the limit, and never so far from 95%: with
# some 3,000 cells, true intervals fail in under one run of 1,000.
SELDOM, NEVER = 0.01, 1e-7
# A price's error is of use if it is within this share of it, at this many paths.
USEFUL_SHARE, USEFUL_PATHS = 0.1, 2**14

Row = dict[str, str]
# Runs furrow with these arguments, and returns the run's directory.
Furrow = Callable[[str], Path]


def chance_of(counts: range, trials: int, chance: float) -> float:
    """That a binomial count is one of these."""

    def log_chance(count: int) -> float:
        ways = math.lgamma(trials + 1) - math.lgamma(count + 1) - math.lgamma(trials - count + 1)
        return ways + count * math.log(chance) + (trials - count) * math.log1p(-chance)

    return sum(math.exp(log_chance(count)) for count in counts)


@dataclass(frozen=True)
class Count:
    """How many intervals covered, and the shares between which that should be."""

    covered: int
    seeds: int
    least: float
    most: float

    @property
    def share(self) -> float:
        return self.covered / self.seeds

    @property
    def is_outside(self) -> bool:
        return not self.least <= self.share <= self.most

    @property
    def fails(self) -> bool:
        """It is outside by more than luck explains."""
        if not self.is_outside:
            return False
        low = self.share < self.least
        as_far = range(self.covered + 1) if low else range(self.covered, self.seeds + 1)
        return (
            chance_of(as_far, self.seeds, self.least if low else self.most) < SELDOM
            and chance_of(as_far, self.seeds, NOMINAL) < NEVER
        )


@dataclass(frozen=True)
class Cell:
    """One figure of one row by one method, over the seeds."""

    row: str
    method: str
    figure: str
    count: Count
    excuse: str  # Why the upper limit does not bind, if it does not.
    mean_z: float
    reported: float  # The RMS of the errors that furrow gave.
    actual: float  # The RMS distance from the outside value.
    expected: float
    faults: tuple[str, ...]

    HEADER = f"{'row':42} {'method':31} figure covered  mean z reported/actual error/value"

    def __str__(self) -> str:
        return (
            f"{self.row:42} {self.method:31} {self.figure:6} {self.count.share:7.1%} {self.mean_z:7.2f}"
            f" {ratio(self.reported, self.actual):15.3g} {ratio(self.reported, abs(self.expected)):11.2g}"
            f"  {'; '.join(self.faults).upper() or self.excuse}"
        )


def ratio(above: float, below: float) -> float:
    return above / below if below else math.nan


def rms(values: list[float]) -> float:
    return math.hypot(*values) / math.sqrt(len(values))


def excuse_of(reported: float, spread: float, expected: float, tolerance: float) -> str:
    if reported <= 1e-10 * abs(expected):
        return "exact"
    if reported > math.sqrt(2) * spread:
        return "allowance"
    # A tolerance of a tenth of the error widens a 95% interval to 96%.
    return "tolerance" if tolerance > reported / 10 else ""


def price_faults(results: list[Row], relative_error: float, paths: int) -> Iterator[str]:
    for flags, count in Counter(result["flags"] for result in results if result["flags"]).items():
        yield f"{count} flagged {flags}"
    if zeros := sum(float(row["price"] or "nan") == 0 == float(row["std_error"]) for row in results):
        yield f"{zeros} read 0 ± 0"
    if relative_error > USEFUL_SHARE * math.sqrt(USEFUL_PATHS / paths):
        yield "error too large"


def cell_of(row: Row, method: str, figure: str, results: list[Row], paths: int) -> Cell:
    suffix, prefix = ("", "") if figure == "price" else (f"_{figure}", f"{figure}_")
    expected, tolerance = float(row[f"expected{suffix}"]), float(row[f"tolerance{suffix}"])
    misses = [float(result[figure] or "nan") - expected for result in results]
    errors = [float(result[f"{prefix}std_error"] or "nan") for result in results]
    pairs, seeds = list(zip(misses, errors, strict=True)), len(results)
    bias, reported = sum(misses) / seeds, rms(errors)
    excuse = excuse_of(reported, rms([miss - bias for miss in misses]), expected, tolerance)
    covered = sum(abs(miss) <= HALF_WIDTH * error + tolerance for miss, error in pairs)
    count = Count(covered, seeds, LEAST_FOR_SOBOL if "sobol" in method else LEAST, 1 if excuse else MOST)
    faults = [f"covers too {'seldom' if count.share < NOMINAL else 'often'}"] if count.fails else []
    if not math.isfinite(bias + reported):
        faults.append("empty")
    if figure == "price":
        faults += price_faults(results, reported / expected, paths)
    z = [miss / error for miss, error in pairs if error]
    mean_z = ratio(sum(z), len(z))
    return Cell(row["id"], method, figure, count, excuse, mean_z, reported, rms(misses), expected, (*faults,))


def read_rows(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def table(pattern: str = "") -> list[Row]:
    return [row for row in read_rows(TABLE) if re.search(pattern, row["id"])]


def measure(furrow: Furrow, rows: list[Row], method: str, greeks: bool, seeds: int, paths: int) -> list[Cell]:
    """An id picks its random numbers, so a row under many ids is many seeds. Writes a book here."""
    terms = [name for name in rows[0] if not name.startswith(("id", "expected", "tolerance", "source"))]
    with open("seeds.csv", "w", newline="", encoding="utf-8") as file:
        book = csv.writer(file)
        book.writerow(["id", *terms])
        for row in rows:
            book.writerows([f"{row['id']}/{seed}", *map(row.get, terms)] for seed in range(seeds))
    directory = furrow(f"price --book seeds.csv --paths {paths} {METHODS[method]}" + " --greeks" * greeks)
    results = read_rows(directory / "results.csv")
    return [
        cell_of(row, method + "+greeks" * greeks, figure, results[at * seeds : (at + 1) * seeds], paths)
        for at, row in enumerate(rows)
        for figure in ("price", *GREEKS * greeks)
    ]


def pooled(cells: list[Cell]) -> Count:
    """Rows are independent, so one figure of several shows a fault that is too small to see in any one.
    The result has no upper limit, since some of them may be excused."""
    counts = [cell.count for cell in cells]
    covered, seeds = sum(count.covered for count in counts), sum(count.seeds for count in counts)
    return Count(covered, seeds, min(count.least for count in counts), 1)
