"""What the tests of prices share."""

import math

from harness import results, write_csv

PLAIN = {"type": "call", "spot": 100, "strike": 100, "maturity": 1, "rate": 0.05, "dividend": 0, "vol": 0.2}
HESTON = {
    "model": "heston",
    "heston_v0": 0.04,
    "heston_kappa": 1.5,
    "heston_theta": 0.06,
    "heston_xi": 0.9,
    "heston_rho": -0.7,
}
MERTON = {"model": "merton", "jump_rate": 2, "jump_mean": -0.1, "jump_vol": 0.15}
ASIAN = {"product": "asian", "average": "arithmetic", "fixings": 12}
DOWN_OUT = {"product": "barrier", "barrier_type": "down-out", "barrier": 90}
FLOATING = {"product": "lookback", "strike": ""}
MODELS = {"black-scholes": {}, "heston": HESTON, "merton": MERTON}
METHODS = {
    "plain": "",
    "antithetic": "--antithetic",
    "control": "--control",
    "sobol": "--sampler sobol",
    "greeks": "--greeks",
    "together": "--sampler sobol --antithetic --control --greeks",
    "named-steps": "--steps-per-year 12",
    "target": "--target-error 0.04",
}
GREEKS = ("delta", "gamma", "vega", "theta", "rho")


def every_kind():
    """Every product under every model, near the money and so far from it that the paths are tilted."""
    products = [{}, {"product": "cash-digital", "cash": 10}, {"product": "asset-digital"}]
    for fixings in ("", 3):
        watched = [
            ASIAN,
            ASIAN | {"average": "geometric"},
            DOWN_OUT | {"rebate": 1},
            DOWN_OUT | {"barrier_type": "up-in", "barrier": 110},
            {"product": "lookback"},
        ]
        products += [product | {"fixings": fixings} for product in watched]
    terms = [product | {"strike": strike} for product in products for strike in (100, 140)]
    terms += [FLOATING, {"type": "put", "strike": 70}]
    return [PLAIN | {"maturity": 0.1} | model | change for model in MODELS.values() for change in terms]


def black_scholes(option):
    sign = 1 if option["type"] == "call" else -1
    asset = option["spot"] * math.exp(-option["dividend"] * option["maturity"])
    cash = option["strike"] * math.exp(-option["rate"] * option["maturity"])
    deviation = option["vol"] * math.sqrt(option["maturity"])
    if deviation == 0 or cash == 0:
        return max(0, sign * (asset - cash))
    d1 = math.log(asset / cash) / deviation + deviation / 2
    cdf = [math.erfc(-sign * d / math.sqrt(2)) / 2 for d in (d1, d1 - deviation)]
    return sign * (asset * cdf[0] - cash * cdf[1])


def price(options, *arguments):
    return results("price --book", write_csv("book.csv", options), *arguments)


def is_within(row, truth, allowance=0, name="price"):
    error = float(row["std_error" if name == "price" else f"{name}_std_error"])
    return abs(float(row[name]) - truth) <= 4.5 * error + allowance
