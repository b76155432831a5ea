"""An option's price and Greeks, extrapolated from three levels, with their accuracy."""

# mypy: disable-error-code="import-not-found, import-untyped"
import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from . import fourier, paths
from .grid import Array
from .terms import Option, Surface

NAMES = ("price", "delta", "gamma", "vega", "theta", "rho")


def needs_grid(option: Option) -> bool:
    return option.product in ("barrier", "lookback") or option.average == "arithmetic"


def figures_at(option: Option, level: int) -> Array:
    """A bumped option keeps the unbumped one's grid or contour, so the price is smooth in each term."""
    surface: Callable[[Option, Option, int], Surface] = (
        paths.surface if needs_grid(option) else fourier.surface
    )
    spot, v0, value = option.spot, option.heston_v0, surface(option, option, level)
    price, share = value(spot, v0), 0.004 / (1 << level)

    def slope(term: str, scale: float) -> float:
        def bumped(bump: float) -> float:
            moved = replace(option, **{term: getattr(option, term) + bump})
            return surface(moved, option, level)(spot, v0)

        if needs_grid(option):  # One tiny bump saves a solve, and errs by less than the grid.
            return (bumped(1e-6 * scale) - price) / (1e-6 * scale)
        return (bumped(share * scale) - bumped(-share * scale)) / (2 * share * scale)

    move = share * option.deviation * spot
    up, down = value(spot + move, v0), value(spot - move, v0)
    if option.model == "heston":
        higher, lower = (value(spot, v0 * (1 + bump) ** 2) for bump in (share, -share))
        vega = (higher - lower) / (2 * share * math.sqrt(v0))
    else:
        vega = slope("vol", option.vol)
    theta, rho = -slope("delay", option.intervals[0]), slope("rate", option.deviation / option.maturity)
    return np.array([price, (up - down) / (2 * move), (up - 2 * price + down) / move**2, vega, theta, rho])


def figures_of(option: Option) -> tuple[Array, Array]:
    """The figures and their tolerances. A tolerance is the gap between the two extrapolations, which holds
    even at first order. In case they agree by chance, it is at least a twentieth of the last correction."""
    coarse, middle, fine = (figures_at(option, level) for level in range(3))
    rough, best = middle + (middle - coarse) / 3, fine + (fine - middle) / 3
    floor = abs(best) * (1e-5 if needs_grid(option) else 1e-8)
    return best, np.maximum(abs(best - rough), abs(best - fine) / 20) + floor
