"""The pricing equation of each model on a graded grid of prices and variances. Each level halves every
step, and the error is of second order in them."""

# mypy: disable-error-code="import-not-found, import-untyped"
import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.interpolate import make_interp_spline
from scipy.sparse.linalg import splu
from scipy.special import ndtr

from .terms import Option

Array: TypeAlias = NDArray[np.float64]


def price_nodes(option: Option, spot: float, kink: float, level: int) -> Array:
    """Prices in units of a level at which the value is not smooth. 1 and `kink` are nodes. The nodes crowd
    at 1 and at the spot, and are even between them, where a rare payoff's paths run."""
    at_spot, at_kink, deviation = math.log(spot), math.log(kink), option.deviation
    crowd = deviation * (0.05 if option.model == "heston" else 0.2)
    span = max(abs(at_spot), deviation)

    def stretched(x: Array) -> Array:
        even = 2 * span / deviation * np.arcsinh((x - at_spot / 2) / span)
        return np.asarray(np.arcsinh(x / crowd) + np.arcsinh((x - at_spot) / crowd) / 2 + even)

    jumps = (abs(option.jump_mean) + 6 * option.jump_vol) * math.sqrt(1 + option.jump_rate * option.maturity)
    reach = (24 if option.model == "heston" else 9) * deviation + jumps
    ends = min(0, at_spot, at_kink) - reach, max(0, at_spot, at_kink) + reach
    origin, first, last, pinned = stretched(np.array([0, *ends, at_kink]))
    step = {"heston": 0.3, "merton": 0.16, "black-scholes": 0.04}[option.model]
    if at_kink:
        step = abs(pinned - origin) / math.ceil(abs(pinned - origin) / step)
    below, above = (math.ceil(abs(end - origin) / step) << level for end in (first, last))
    targets = origin + np.arange(-below, above + 1) * step / 2**level
    x, stride = np.zeros_like(targets), 32.0
    while stride > 1e-16:
        x += np.where(stretched(x) < targets, stride, -stride)
        stride /= 2
    x[below] = 0
    return np.asarray(np.exp(x), np.float64)


def variance_nodes(option: Option, level: int) -> Array:
    """Even in the vol near 0, where a variance that breaks Feller's condition spends much of its time."""
    if option.model != "heston":
        return np.array([option.vol**2])
    usual = max(option.heston_v0, option.heston_theta)
    tail = -(option.heston_xi**2) * math.expm1(-option.heston_kappa * option.maturity) / option.heston_kappa
    top = math.sqrt(usual) + math.sqrt(7 * tail)
    crowd = math.sqrt(usual) / 2
    return np.asarray((crowd * np.sinh(np.linspace(0, math.asinh(top / crowd), (20 << level) + 1))) ** 2)


def stencil(offsets: Array, order: int) -> Array:
    """The weights of a derivative at 0, from values at these offsets."""
    scale = abs(offsets).max()
    powers = np.vander(offsets / scale, increasing=True).T
    return np.asarray(np.linalg.inv(powers)[:, order] * math.factorial(order) / scale**order)


def derivative(nodes: Array, order: int) -> sparse.csr_matrix:
    """From three nodes. At the two ends the slope is one-sided, and the curvature 0."""
    count = len(nodes)
    columns = np.clip(np.arange(count), 1, count - 2)[:, None] + np.arange(-1, 2)
    offsets = nodes[columns] - nodes[:, None]
    left, right = np.roll(offsets, 1, axis=1), np.roll(offsets, -1, axis=1)
    weights = (-(left + right) if order == 1 else 2) / ((offsets - left) * (offsets - right))
    if order == 2:
        weights[[0, -1]] = 0
    return sparse.csr_matrix((weights.ravel(), columns.ravel(), 3 * np.arange(count + 1)))


def jump_mean_matrix(option: Option, prices: Array) -> Array:
    """The mean after a jump of a value that is linear between nodes, and so a line and a sum of calls."""
    forward, strikes = prices[:, None] * option.jump_growth, prices[1:-1]
    d = np.log(forward / strikes) / option.jump_vol + option.jump_vol / 2
    calls = forward * ndtr(d) - strikes * ndtr(d - option.jump_vol)
    slopes = np.diff(np.hstack([forward - prices[0], calls, 0 * forward])) / np.diff(prices)
    return np.diff(slopes, prepend=-1, append=0)


class Grid:
    """Values are arrays of prices × variances."""

    def __init__(self, option: Option, prices: Array, variances: Array) -> None:
        self.prices, self.variances = prices, variances
        slope = sparse.diags(prices) @ derivative(prices, 1)
        curvature = sparse.diags(prices**2 / 2) @ derivative(prices, 2)
        same = sparse.identity(len(prices))
        drift = option.rate - option.dividend - option.jump_rate * (option.jump_growth - 1)
        carry = drift * slope - (option.rate + option.jump_rate) * same
        if option.jump_rate:
            carry += sparse.csr_matrix(option.jump_rate * jump_mean_matrix(option, prices))
        if option.model != "heston":
            self.generator = carry + option.vol**2 * curvature
            return
        v, v_slope = sparse.diags(variances), derivative(variances, 1)
        pull = sparse.diags(option.heston_kappa * (option.heston_theta - variances)) @ v_slope
        terms = [
            (carry, sparse.identity(len(variances))),
            (curvature, v),
            (slope, option.heston_rho * option.heston_xi * v @ v_slope),
            (same, pull + option.heston_xi**2 / 2 * v @ derivative(variances, 2)),
        ]
        self.generator = sum(sparse.kron(*term, format="csr") for term in terms)

    def spread(self, by_price: Array) -> Array:
        return np.repeat(by_price[..., None], len(self.variances), axis=-1)

    def interpolant(self, values: Array, smooth: NDArray[np.bool_]) -> Callable[[float, float], float]:
        """Through the prices at which the value is smooth. It continues smoothly past them."""
        by_price = make_interp_spline(self.prices[smooth], values[smooth], k=5)
        if len(self.variances) == 1:
            return lambda price, _: float(by_price(price)[0])
        return lambda price, v0: float(make_interp_spline(self.variances, by_price(price), k=5)(v0))


class Stepper:
    """Takes values back in time by an L-stable Runge-Kutta method, which damps a payoff's jumps.

    Where `conditions` has a row, that price obeys conditions @ values = `targets` and not the equation.
    Several value arrays may be stacked, so that a condition can tie them."""

    DIAGONAL = 1 - math.sqrt(0.5)

    def __init__(self, grid: Grid, conditions: sparse.spmatrix = None, targets: Array | None = None) -> None:
        if conditions is None:
            conditions = sparse.csr_matrix((len(grid.prices),) * 2)
        self.conditions = sparse.kron(conditions, sparse.identity(len(grid.variances)), format="csr")
        self.free = np.asarray(abs(self.conditions).sum(axis=1) == 0, dtype=float).ravel()
        self.targets = 0 if targets is None else grid.spread(targets).ravel() * (1 - self.free)
        self.generator = sparse.block_diag([grid.generator] * (conditions.shape[0] // len(grid.prices)))
        self.solvers: dict[float, Callable[[Array], Array]] = {}

    def back(self, values: Array, time: float, steps: int) -> Array:
        step = time / steps
        if step not in self.solvers:
            implicit = sparse.identity(len(self.free)) - self.DIAGONAL * step * self.generator
            matrix = (sparse.diags(self.free) @ implicit + self.conditions).tocsc()
            self.solvers[step] = splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0).solve
        solve, now = self.solvers[step], values.ravel()
        for _ in range(steps):
            stage = solve(self.free * now + self.targets)
            now = solve(self.free * (now + (1 / self.DIAGONAL - 1) * (stage - now)) + self.targets)
        return now.reshape(values.shape)
