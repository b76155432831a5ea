"""Barriers, lookbacks and arithmetic Asians on the grid. The last two scale with the price, so their state
is one ratio: of the price to its extreme, or to what is left of the strike."""

# mypy: disable-error-code="import-not-found, import-untyped"
import math

import numpy as np
from scipy import sparse
from scipy.interpolate import make_interp_spline

from .grid import Array, Grid, Stepper, price_nodes, stencil, variance_nodes
from .terms import Option, Surface


def grid_of(option: Option, unbumped: Option, spot: float, kink: float, level: int) -> Grid:
    return Grid(option, price_nodes(unbumped, spot, kink, level), variance_nodes(unbumped, level))


def steps_between_fixings(option: Option, level: int) -> int:
    in_all = {"heston": 24, "merton": 48, "black-scholes": 192}[option.model]
    return max(3, in_all // len(option.intervals)) << level


def legs(option: Option, level: int) -> list[tuple[float, int]]:
    """The time before each fixing, from the last, and its steps. Today's takes more, since gamma shows any
    ripple that is left of the first fixing's jump."""
    steps = steps_between_fixings(option, level)
    first, *rest = option.intervals
    return [(time, steps) for time in reversed(rest)] + [(first, 4 * steps)]


def barrier(option: Option, unbumped: Option, level: int) -> Surface:
    """A knock-in is stacked on the European that it becomes: parity would lose a rare one's digits."""
    unit = option.barrier
    grid = grid_of(option, unbumped, option.spot / unit, option.strike / unit, level)
    past = (grid.prices - 1) * (1 if option.barrier_type.startswith("up") else -1)
    payoff = np.maximum(option.sign * (grid.prices * unit - option.strike), 0)
    rebate = np.full_like(payoff, option.rebate)
    knocks_in = option.barrier_type.endswith("in")
    values = grid.spread(np.stack([rebate, payoff] if knocks_in else [payoff]))
    if option.fixings:
        stepper, hit = Stepper(grid), grid.spread(np.heaviside(past, 0.5))
        for time, steps in legs(option, level):
            values[0] += hit * ((values[1] if knocks_in else option.rebate) - values[0])
            values = np.stack([stepper.back(each, time, steps) for each in values])
    else:
        ended = sparse.diags(1.0 * (past >= 0))
        tied = sparse.bmat([[ended, -ended], [None, 0 * ended]])
        stepper = Stepper(grid, tied) if knocks_in else Stepper(grid, ended, rebate)
        values = stepper.back(values, option.life, steps_between_fixings(option, level))
    value = grid.interpolant(values[0], (past <= 0) | bool(option.fixings))
    return lambda spot, v0: value(spot / unit, v0)


def reflection(prices: Array, side: int) -> tuple[sparse.spmatrix, Array]:
    """The conditions on a lookback's gain g: at the extreme g' = g + 1, and past it g + 1 scales."""
    at_one = int(np.searchsorted(prices, 1))
    conditions = sparse.lil_matrix((len(prices),) * 2)
    passed = np.flatnonzero(side * (prices - 1) > 0)
    conditions[passed, passed] = 1
    conditions[passed, at_one] = -prices[passed, None]
    inside = at_one - side * np.arange(5)
    conditions[at_one, inside] = stencil(prices[inside] - 1, 1) - (inside == at_one)
    return conditions, np.where(prices == 1, 1, prices - 1)


def lookback(option: Option, unbumped: Option, level: int) -> Surface:
    """The grid holds the mean gain of the extreme, as a share of it. A fixed strike that the extreme has
    not passed stands in for it."""
    side = option.sign if option.strike else -option.sign
    extreme = option.extreme or option.spot
    if option.strike:
        extreme = side * max(side * extreme, side * option.strike)
    grid = grid_of(option, unbumped, option.spot / extreme, 1, level)
    passed = side * (grid.prices - 1) > 0
    gain = grid.spread(0 * grid.prices)
    # The gain is not discounted, so that its conditions do not depend on the time.
    grid.generator += option.rate * sparse.identity(gain.size)
    if option.fixings:
        stepper = Stepper(grid)
        for time, steps in legs(option, level):
            gain[passed] = grid.prices[passed, None] * (1 + gain[grid.prices == 1]) - 1
            gain = stepper.back(gain, time, steps)
    else:
        gain = Stepper(grid, *reflection(grid.prices, side)).back(
            gain, option.life, steps_between_fixings(option, level)
        )
    mean_gain = grid.interpolant(gain, ~passed | bool(option.fixings))
    growth = math.exp((option.rate - option.dividend) * option.life)

    def price(spot: float, v0: float) -> float:
        paid = extreme * mean_gain(spot / extreme, v0) + (extreme - (option.strike or spot * growth))
        return side * paid * math.exp(-option.rate * option.life)

    return price


def asian(option: Option, unbumped: Option, level: int) -> Surface:
    """The grid's price is the spot times the weight of the fixings to come, over what is left of the strike,
    and its values are in units of the latter. A continuous average is the limit of the midpoint rule."""
    intervals, steps, wait = option.intervals, steps_between_fixings(option, level), 0.0
    if not option.fixings:
        count, steps = (24 if option.model == "heston" else 48) << level, 2
        wait = option.life / count / 2
        intervals = [wait] + [2 * wait] * (count - 1)
    today = 1 / option.fixings if option.first_fixing == 0 else 0

    def left_of_strike(spot: float) -> float:
        return option.strike - today * spot

    grid = grid_of(option, unbumped, (1 - today) * option.spot / left_of_strike(option.spot), 1, level)
    stepper, prices = Stepper(grid), grid.prices
    values = grid.spread(0 * prices)
    cash, asset = math.exp(-option.rate * wait), 0.0  # The values of 1, and of the average to come.
    for to_come, time in enumerate(reversed(intervals), 1):
        asset += (cash - asset) / to_come
        left = 1 - prices / to_come
        after = prices * (1 - 1 / to_come) / np.maximum(left, 1e-300)
        # Off the grid, it is certain whether the option will pay.
        open_ = (prices[0] < after) & (after < prices[-1])
        later = make_interp_spline(prices, values, k=5)(after[open_])
        values = grid.spread(np.maximum(option.sign * (prices * asset - cash), 0))
        values[open_] = left[open_, None] * later
        values = stepper.back(values, time, 1 if time == wait else steps)
        cash, asset = cash * math.exp(-option.rate * time), asset * math.exp(-option.dividend * time)
    value = grid.interpolant(values, prices > 0)
    return lambda spot, v0: left_of_strike(spot) * value((1 - today) * spot / left_of_strike(spot), v0)


def surface(option: Option, unbumped: Option, level: int) -> Surface:
    return {"barrier": barrier, "lookback": lookback, "asian": asian}[option.product](option, unbumped, level)
