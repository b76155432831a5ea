"""What a function's parameter can be, besides a number or an array."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from typing import Any

from furrow.errors import InputError

MOST_POINTS = 65_536
MOST_BINS = 10_000


class Sweep:
    """What `sweep` returns."""

    def __init__(self, values: tuple[float, ...]) -> None:
        self.values = values

    def __repr__(self) -> str:
        return f"furrow.sweep({list(self.values)})"


def sweep(values: Iterable[Any]) -> Sweep:
    """A point for each value; several sweeps make a grid. All points use the same random numbers."""
    numbers: list[float] = []
    for value in values:
        number = value.item() if getattr(value, "ndim", None) == 0 else value
        if not isinstance(number, int | float):
            raise TypeError(f"a sweep takes numbers or booleans, not {type(value).__name__}")
        if len(numbers) == MOST_POINTS:
            raise InputError(f"a sweep has at most {MOST_POINTS} points")
        numbers.append(number)
    if not numbers:
        raise InputError("a sweep needs at least one value")
    return Sweep(tuple(numbers))


class Histogram:
    """Collects the `add(x, weight=1)` of a function in equal bins, for low <= x < high."""

    def __init__(self, low: float, high: float, bins: int) -> None:
        self.low, self.high, self.bins = float(low), float(high), operator.index(bins)
        if not (self.low < self.high and math.isfinite(self.high - self.low)):
            raise InputError(f"a histogram needs finite ends with low < high, not {low} and {high}")
        if not 1 <= self.bins <= MOST_BINS:
            raise InputError(f"a histogram has 1 to {MOST_BINS} bins, not {bins}")

    def __repr__(self) -> str:
        return f"furrow.Histogram({self.low}, {self.high}, {self.bins})"


class Quantiles:
    """Collects the `add(x, weight=1)` of a function, for any quantile to within 0.1%. It needs no range."""

    def __repr__(self) -> str:
        return "furrow.Quantiles()"
