"""95% intervals cover outside values. This is the quick part of benchmarks/coverage.py."""

import random
import sys

import pytest
from harness import ROOT, compute

sys.path.append(str(ROOT / "benchmarks"))
from intervals import METHODS, Cell, cell_of, measure, pooled, table

PATHS = 2**11
RUNS = pytest.mark.parametrize(
    ("method", "greeks"),
    [pytest.param(m, greeks, id=m + "+greeks" * greeks) for m in METHODS for greeks in (False, True)],
)


def assert_covered(rows, method, greeks, seeds, device):
    cells = measure(lambda arguments: compute(arguments, device), rows, method, greeks, seeds, PATHS)
    failed = [str(cell) for cell in cells if cell.faults]
    assert not failed, "\n".join(["", Cell.HEADER, *failed])
    for figure in {cell.figure for cell in cells}:
        assert not pooled([cell for cell in cells if cell.figure == figure]).fails, figure


@RUNS
def test_the_intervals_of_europeans_and_digitals_cover(method, greeks, device):
    assert_covered(table("^(bs|merton-[a-z]+)-(european|cash|asset)"), method, greeks, 200, device)


@RUNS
def test_the_intervals_of_rows_with_many_steps_cover(method, greeks, device):
    """The methods share the rows out, so that each row is priced once with Greeks and once without."""
    rows = table("heston|asian|geometric|barrier|lookback")
    turn = (list(METHODS).index(method) + 3 * greeks) % len(METHODS)
    assert_covered(rows[turn :: len(METHODS)], method, greeks, 20, device)


@pytest.mark.parametrize(
    ("bias", "error", "faults", "excuse"),
    [
        (0, 1, (), ""),
        (0, 0.7, ("covers too seldom",), ""),
        (1, 1, ("covers too seldom",), ""),
        (0, 1.35, ("covers too often",), ""),
        (1, 2, (), "allowance"),
        (5, 2, ("covers too seldom",), "allowance"),
        (0, 20, ("error too large",), "allowance"),
    ],
)
def test_the_judge_tells_true_errors_from_false_ones(bias, error, faults, excuse):
    draws = random.Random(1)
    results = [
        {"price": str(draws.gauss(100 + bias, 1)), "std_error": str(error), "flags": ""} for _ in range(4000)
    ]
    cell = cell_of({"id": "normal", "expected": "100", "tolerance": "0"}, "plain", "price", results, 2**14)
    assert (cell.faults, cell.excuse) == (faults, excuse)
