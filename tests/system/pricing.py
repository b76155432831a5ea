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
GREEKS = ("delta", "gamma", "vega", "theta", "rho")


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
