"""A small book with a row for each solver and kernel."""

from harness import DATA, write_csv
from pricing import ASIAN, DOWN_OUT, HESTON, MERTON, PLAIN

SHORT = PLAIN | {"maturity": 0.1}
AMERICAN = {"type": "put", "exercise": "american"}
BERMUDAN = {"exercise": "bermudan", "exercises": 3, "dividend": "8%"}
THREE = {"spot": "100 96 103", "correlation": "0.5 0.2 -0.1"}
STOCHASTIC = HESTON | {"vol": "", "heston_xi": 0.5}
CASH = {"cash_dividends": "0.04:1.5"}
ON_SURFACE = {"underlying": "ACME", "model": "local-vol", "spot": "", "rate": "", "dividend": "", "vol": ""}
NOTE = {"product": "autocall", "type": "", "strike": "", "notional": 100, "initial": 100, "put_strike": 1}
NOTE |= {"observation_times": "0.03 0.06 0.1", "autocall_level": 1.01, "coupon": 0.01, "coupon_barrier": 0.95}
NOTE |= {"memory": "yes", "knock_in": 0.9}
KINDS = [
    {},
    ASIAN,
    AMERICAN,
    AMERICAN | CASH,
    AMERICAN | STOCHASTIC,
    AMERICAN | ON_SURFACE,
    ASIAN | CASH | {"rate": "", "rate_curve": "0.05:0.02 1:0.04"},
    DOWN_OUT | CASH | STOCHASTIC,
    ASIAN | CASH | MERTON | {"strike": ""},
    DOWN_OUT | ON_SURFACE,
    THREE | {"product": "basket", "average": "arithmetic"},
    THREE | STOCHASTIC | {"product": "worst-of", "type": "put"},
    THREE | NOTE,
    NOTE | CASH,
    NOTE | ON_SURFACE,
    THREE | BERMUDAN | {"product": "best-of"},
]


def mixed_job(kinds=KINDS):
    """Writes the book, and returns the job."""
    write_csv("mixed.csv", [SHORT | kind | {"quantity": 3 - place} for place, kind in enumerate(kinds)])
    return MIXED_JOB


MIXED_JOB = ["price --book mixed.csv --paths 1501 --greeks --shock spot=-2%,0 --market", DATA / "market.csv"]
