"""The single options that the benchmarks price."""

import csv

CALL = {"type": "call", "spot": 100, "strike": 100, "maturity": 1, "rate": 0.05}
HESTON = {"heston_v0": 0.04, "heston_kappa": 1.5, "heston_theta": 0.06, "heston_xi": 0.9, "heston_rho": -0.7}
MERTON = {"model": "merton", "vol": 0.2, "jump_rate": 1, "jump_mean": -0.1, "jump_vol": 0.15}
ASIAN = {"product": "asian", "fixings": 52, "average": "arithmetic"}
BARRIER = {"product": "barrier", "barrier": 85, "barrier_type": "down-out"}
TERMS: dict[str, dict[str, object]] = {
    "European": {"vol": 0.2},
    "Asian": {**ASIAN, "vol": 0.2},
    "barrier": {**BARRIER, "vol": 0.2},
    "52-date barrier": {**BARRIER, "fixings": 52, "vol": 0.2},
    "Heston": {"model": "heston", **HESTON},
    "Heston barrier": {**BARRIER, "model": "heston", **HESTON},
    "Merton": {**MERTON},
    "Merton barrier": {**BARRIER, **MERTON},
}


def job_of(name: str, steps: str = "--steps-per-year 32", copies: int = 1) -> str:
    """Named steps make every path cost the same."""
    with open("option.csv", "w", encoding="utf-8", newline="") as file:
        terms = CALL | TERMS[name]
        csv.writer(file).writerows([terms.keys(), *copies * [terms.values()]])
    return f"price --book option.csv {steps}"
