"""Options on several assets and autocalls, drawn at random, against formulas and what must hold."""

import math
import random

import numpy as np
import pytest
from harness import DATA, compute, read_csv, refusal, write_csv
from pricing import HESTON, METHODS, PLAIN, black_scholes, is_within, price
from scipy.stats import norm

NOTE = {"product": "autocall", "notional": 100, "autocall_level": 1, "put_strike": 1}


def listed(figures):
    return " ".join(map(str, figures))


def risk_of(options, *arguments):
    """Each row's lines of risk.csv, by Greek and underlying."""
    directory = compute("price --book", write_csv("book.csv", options), "--greeks", *arguments)
    rows = [{} for _ in options]
    for line in read_csv(directory / "risk.csv"):
        rows[int(line["id"]) - 1].setdefault((line["greek"], line["underlying"]), []).append(line)
    return rows


def agree(first, second, name="price"):
    error = "std_error" if name in ("price", "value") else f"{name}_std_error"
    allowed = 4.5 * math.hypot(float(first[error]), float(second[error])) + 1e-9
    return abs(float(first[name]) - float(second[name])) <= allowed


class Geometric:
    """A geometric basket, which is lognormal."""

    def __init__(self, draw, assets):
        loadings = np.array([[draw.gauss(0.3, 1) for _ in range(assets + 2)] for _ in range(assets)])
        loadings /= np.linalg.norm(loadings, axis=1)[:, None]
        self.pairs = np.triu_indices(assets, 1)
        self.figures = {
            "spot": np.array([draw.uniform(80, 120) for _ in range(assets)]),
            "vol": np.array([draw.uniform(0.1, 0.5) for _ in range(assets)]),
            "dividend": np.array([draw.uniform(0, 0.05) for _ in range(assets)]),
            "correlation": (loadings @ loadings.T)[self.pairs],
            "rate": np.array([draw.choice([-0.01, 0.0, 0.05])]),
            "maturity": np.array([draw.choice([1 / 365, 0.5, 3.0])]),
        }
        self.weights = np.array([draw.uniform(0.5, 1.5) for _ in range(assets)])
        self.weights /= self.weights.sum()
        self.type = draw.choice(["call", "put"])
        self.strike = float(np.prod(self.figures["spot"] ** self.weights))

    def row(self):
        terms = {"product": "basket", "average": "geometric", "type": self.type, "strike": self.strike}
        return terms | {name: listed(own) for name, own in (self.figures | {"weights": self.weights}).items()}

    def as_one_asset(self, figures=None):
        figures = figures or self.figures
        correlations = np.eye(len(self.weights))
        correlations[self.pairs] = correlations[self.pairs[::-1]] = figures["correlation"]
        variance = (self.weights * figures["vol"]) @ correlations @ (self.weights * figures["vol"])
        return {
            "type": self.type,
            "spot": float(np.prod(figures["spot"] ** self.weights)),
            "strike": self.strike,
            "maturity": figures["maturity"][0],
            "rate": figures["rate"][0],
            "dividend": self.weights @ (figures["dividend"] + figures["vol"] ** 2 / 2) - variance / 2,
            "vol": math.sqrt(variance),
        }

    def value(self, name="spot", place=0, move=0):
        moved = self.figures[name].copy()
        moved[place] += move
        return black_scholes(self.as_one_asset(self.figures | {name: moved}))

    def risk(self):
        def slope(name, place=0):
            return (self.value(name, place, 1e-6) - self.value(name, place, -1e-6)) / 2e-6

        found = {("theta", ""): -slope("maturity"), ("rho", ""): slope("rate")}
        for asset in range(len(self.weights)):
            for greek, name in (("delta", "spot"), ("vega", "vol"), ("dividend", "dividend")):
                found[greek, str(asset + 1)] = slope(name, asset)
            ends = self.value("spot", asset, 0.01) + self.value("spot", asset, -0.01)
            found["gamma", str(asset + 1)] = (ends - 2 * self.value()) / 1e-4
        for place, (first, second) in enumerate(zip(*self.pairs, strict=True)):
            found["correlation", f"{first + 1} {second + 1}"] = slope("correlation", place)
        return found


@pytest.mark.parametrize("method", ["plain", "antithetic", "sobol", "together", "target"])
def test_geometric_baskets_of_up_to_32_assets_have_their_formulas_price(method):
    draw = random.Random(method)
    baskets = [Geometric(draw, assets) for assets in (2, 3, 4, 5, 6, 11, 32)]
    for basket, row in zip(
        baskets, price([one.row() for one in baskets], "--paths 2^14", METHODS[method]), strict=True
    ):
        assert is_within(row, basket.value()), row


@pytest.mark.parametrize("method", ["plain", "together"])
def test_a_geometric_baskets_risk_is_its_formulas(method):
    draw = random.Random(method)
    baskets = [Geometric(draw, assets) for assets in (2, 3, 4, 5, 5, 7)]
    for basket, found in zip(
        baskets, risk_of([one.row() for one in baskets], "--paths 2^17", METHODS[method]), strict=True
    ):
        wanted = basket.risk()
        assert found.keys() == wanted.keys()
        for name, [line] in found.items():
            assert abs(float(line["value"]) - wanted[name]) <= 4.5 * float(line["std_error"]), (
                line,
                wanted[name],
            )


def test_a_bermudan_or_american_geometric_basket_is_its_one_asset_on_a_grid():
    draw = random.Random(3)
    baskets = [Geometric(draw, assets) for assets in (2, 2, 3, 4, 2)]
    styles = [{"exercise": "bermudan", "exercises": dates} for dates in (1, 4, 9, 30)] + [
        {"exercise": "american"}
    ]
    rows = [one.row() | style for one, style in zip(baskets, styles, strict=True)]
    alone = [one.as_one_asset() | style for one, style in zip(baskets, styles, strict=True)]
    for row in alone:
        row["dividend"] = f"{100 * row['dividend']}%"
    for found, wanted in zip(price(rows, "--paths 5e4"), price(alone), strict=True):
        assert (found["method"], wanted["method"]) == ("regression", "grid")
        assert agree(found, wanted) and float(found["std_error"]) < 0.01 * float(wanted["price"]), found


def test_the_best_and_the_worst_of_two_are_the_two_options():
    draw = random.Random(4)
    for model in ({"vol": "0.2 0.35"}, HESTON | {"vol": "", "heston_v0": "0.04 0.09"}):
        kind, strike = draw.choice(["call", "put"]), draw.uniform(90, 110)
        pair = PLAIN | model | {"type": kind, "strike": strike, "spot": "100 95", "correlation": -0.4}
        pair |= {"rate": "", "rate_curve": "0.5:0.01 2:0.04"}
        alone = [
            pair
            | {"correlation": ""}
            | {
                name: str(pair[name]).split()[asset]
                for name in ("spot", "vol", "heston_v0")
                if pair.get(name)
            }
            for asset in (0, 1)
        ]
        best, worst, *singles = price(
            [pair | {"product": "best-of"}, pair | {"product": "worst-of"}, *alone], "--paths 1e5"
        )
        both = sum(float(row["reference"]) for row in singles)
        assert is_within(best, both - float(worst["price"]), 4.5 * float(worst["std_error"]))


@pytest.mark.parametrize(
    "terms",
    [
        {},
        HESTON | {"vol": ""},
        {"cash_dividends": "0:1 0.4:3 1:2"},
        {"vol": "", "vol_curve": "0.3:0.3 2:0.22", "dividend": "", "dividend_curve": "0.5:0.03 1:0.01"},
        {"foreign_rate": 0.01, "fx_vol": 0.2, "fx_correlation": -0.5, "fx_fixed": 1.3},
        {"barrier_type": "up-out", "barrier": 125, "fixings": 6, "rebate": 2},
        {"barrier_type": "down-in", "barrier": 90, "fixing_times": "0.1 0.5 0.6", "rebate": 1},
        {
            "underlying": "ACME",
            "model": "local-vol",
            "spot": "",
            "rate": "",
            "dividend": "",
            "vol": "",
            "maturity": 0.2,
        },
        {"type": "put", "exercise": "bermudan", "exercises": 6, "cash_dividends": "0.4:2"},
    ],
    ids=lambda terms: " ".join(terms),
)
def test_a_basket_of_one_is_the_plain_option_with_its_greeks(terms):
    alone = PLAIN | terms | ({"product": "barrier"} if "barrier" in terms else {})
    basket = alone | {"product": "basket", "average": "arithmetic", "weights": 1}
    market = ["--market", DATA / "market.csv"] if "underlying" in terms else []
    found, wanted = risk_of([basket, alone], "--paths 5e4", *market)
    assert agree(*read_csv("run-0/results.csv"))
    assert found.keys() == wanted.keys()
    for name, lines in found.items():
        others = {(line["maturity"], line["strike"]): line for line in wanted[name]}
        for line in lines:
            other = others.pop((line["maturity"], line["strike"]), {"value": 0, "std_error": 0})
            assert agree(line, other, "value"), (line, other)
        assert not others


def heston_worst_of_put(correlation):
    """Each path's payoff by Euler's steps, on the same numbers for any correlation."""
    draw, steps, paths = np.random.default_rng(8), 100, 50_000
    logs, variances = np.zeros((2, paths)), np.array([[0.04], [0.09]]) * np.ones(paths)
    for _ in range(steps):
        own, rest = draw.standard_normal((2, 2, paths))
        own[1] = correlation * own[0] + math.sqrt(1 - correlation**2) * own[1]
        deviations = np.sqrt(np.maximum(variances, 0) / steps)
        logs += 0.05 / steps - deviations**2 / 2 + deviations * own
        variances += 1.5 * (0.06 / steps - deviations**2) + 0.4 * deviations * (
            -0.7 * own + math.sqrt(0.51) * rest
        )
    return math.exp(-0.05) * np.maximum(100 - 100 * np.exp(logs.min(axis=0)), 0)


def test_heston_assets_are_correlated_through_their_prices():
    terms = HESTON | {"product": "worst-of", "type": "put", "spot": "100 100", "vol": "", "correlation": 0.6}
    [risk] = risk_of([PLAIN | terms | {"heston_v0": "0.04 0.09", "heston_xi": 0.4}], "--paths 1e5")
    up, down = heston_worst_of_put(0.65), heston_worst_of_put(0.55)
    [row] = read_csv("run-0/results.csv")
    for found, name, samples in (
        (row, "price", (up + down) / 2),
        (risk["correlation", "1 2"][0], "value", (up - down) / 0.1),
    ):
        assert agree(
            found, {name: samples.mean(), "std_error": samples.std() / math.sqrt(samples.size)}, name
        )


def test_a_bermudan_on_several_assets_has_a_limit_on_its_dates():
    terms = {
        "product": "best-of",
        "spot": "100 90",
        "correlation": 0,
        "exercise": "bermudan",
        "exercises": 1001,
    }
    assert "above 1000" in refusal("price --book", write_csv("book.csv", [PLAIN | terms]))


def test_in_and_out_on_the_worst_sum_to_the_plain_option():
    plain = PLAIN | {"product": "worst-of", "type": "put", "spot": "100 105 98", "correlation": 0.4}
    barriers = [
        plain | {"barrier_type": f"down-{way}", "barrier": 75, "fixings": 12} for way in ("in", "out")
    ]
    whole, *parts = price([plain, *barriers], "--paths 1e5")
    errors = sum(float(part["std_error"]) for part in parts)
    assert is_within(whole, sum(float(part["price"]) for part in parts), 4.5 * errors)


def one_date_note(spot, years):
    """A coupon of 5 from 80, and a knock-in below 60, at a rate of 3% and a vol of 25%."""
    deviation, forward = 0.25 * math.sqrt(years), spot * math.exp(0.03 * years)
    coupon, safe = (math.log(forward / level) / deviation - deviation / 2 for level in (80, 60))
    paid = 5 * norm.cdf(coupon) + 100 * norm.cdf(safe) + forward * norm.cdf(-safe - deviation)
    return math.exp(-0.03 * years) * paid


@pytest.mark.parametrize("years", [1 / 365, 0.25])
def test_an_autocalls_greeks_are_stable_at_its_barriers(years):
    terms = NOTE | {"initial": 100, "maturity": years, "observation_times": years, "rate": 0.03, "vol": 0.25}
    terms |= {"coupon": 0.05, "coupon_barrier": 0.8, "knock_in": 0.6}
    spots = [59.9, 60, 60.5, 79.5, 80]
    for spot, row in zip(
        spots, price([terms | {"spot": spot} for spot in spots], "--paths 2e5 --greeks"), strict=True
    ):
        values = [one_date_note(spot + move, years) for move in (-1e-3, 0, 1e-3)]
        delta = (values[2] - values[0]) / 2e-3
        assert is_within(row, values[1]) and is_within(row, delta, name="delta"), row
        assert is_within(row, (values[2] - 2 * values[1] + values[0]) / 1e-6, name="gamma"), row
        assert float(row["delta_std_error"]) < 0.02 * delta


def test_an_autocall_that_is_observed_today_at_its_level_is_called():
    terms = NOTE | {
        "spot": "49 110",
        "initial": "49 100",
        "maturity": 1,
        "observation_times": "0 1",
        "rate": 0.03,
    }
    terms |= {
        "vol": 0.3,
        "correlation": 0.5,
        "coupon": 0.04,
        "coupon_barrier": 0.7,
        "memory": "yes",
        "missed_coupons": 2,
    }
    [row] = price([terms | {"knock_in": 0.6}], "--paths 1000")
    assert float(row["price"]) == pytest.approx(112, abs=1e-9)


def test_an_american_deep_in_the_money_is_worth_its_exercise():
    terms = {
        "product": "worst-of",
        "type": "put",
        "exercise": "american",
        "spot": "20 90",
        "correlation": 0.3,
    }
    [row] = price([PLAIN | terms | {"rate": 0.08}], "--paths 2e4 --lower-bound")
    assert (float(row["price"]), row["flags"]) == (80, "lower-bound")
