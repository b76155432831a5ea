"""An option's terms, as a row of a book gives them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

# The price as a smooth function of today's spot and of Heston's v0, which the other models ignore.
Surface = Callable[[float, float], float]


@dataclass(frozen=True)
class Option:
    """The fields are a book's columns, with 0 for an empty cell."""

    product: str = "european"
    model: str = "black-scholes"
    type: str = "call"
    spot: float = 0
    strike: float = 0
    maturity: float = 0
    rate: float = 0
    dividend: float = 0
    vol: float = 0
    fixings: float = 0
    first_fixing: float | None = None
    average: str = ""
    barrier_type: str = ""
    barrier: float = 0
    rebate: float = 0
    extreme: float = 0
    cash: float = 0
    heston_v0: float = 0
    heston_kappa: float = 0
    heston_theta: float = 0
    heston_xi: float = 0
    heston_rho: float = 0
    jump_rate: float = 0
    jump_mean: float = 0
    jump_vol: float = 0
    delay: float = 0  # No column: theta adds it to the maturity and to every future fixing.

    @staticmethod
    def of(row: dict[str, str]) -> "Option":
        cells: dict[str, Any] = {
            field.name: row[field.name] if field.type is str else float(row[field.name])
            for field in fields(Option)
            if row.get(field.name)
        }
        return Option(**cells)

    @property
    def sign(self) -> int:
        return 1 if self.type == "call" else -1

    @property
    def life(self) -> float:
        return self.maturity + self.delay

    @property
    def intervals(self) -> list[float]:
        """The time to each future fixing from the one before it. Without fixings, the whole life."""
        count = int(self.fixings)
        if count <= 1:
            return [self.life]
        first = self.maturity / count if self.first_fixing is None else self.first_fixing
        rest = [(self.maturity - first) / (count - 1)] * (count - 1)
        head, *tail = [first, *rest] if first else rest
        return [head + self.delay, *tail]

    @property
    def deviation(self) -> float:
        """Roughly that of the log price at maturity, without the jumps."""
        return math.sqrt((self.heston_v0 or self.vol**2) * self.maturity)

    @property
    def jump_growth(self) -> float:
        """The mean factor by which a jump multiplies the price."""
        return math.exp(self.jump_mean + self.jump_vol**2 / 2)
