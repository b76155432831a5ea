"""Options that next to no plain path pays."""

import math
import statistics

import pytest
from pricing import ASIAN, MODELS, PLAIN, is_within, price

models = pytest.mark.parametrize("model", MODELS)
# Under Black-Scholes these are six and seven deviations away.
FAR = [PLAIN | {"maturity": 0.25, "type": kind, "strike": k} for kind, k in (("call", 180), ("put", 50))]
WATCHING = {"always": "", "monthly": 3}


def barrier(option, towards_strike, knock, level):
    side = "up" if (option["type"] == "call") == towards_strike else "down"
    return {"product": "barrier", "barrier_type": f"{side}-{knock}", "barrier": level}


def far_book(options, model):
    """Every product, on each of these options."""
    book = []
    for option in options:
        strike, behind = option["strike"], 95 if option["type"] == "call" else 105
        watched = {
            "arithmetic": ASIAN,
            "geometric": ASIAN | {"average": "geometric"},
            "lookback": {"product": "lookback"},
            "in on the way": barrier(option, True, "in", math.sqrt(100 * strike)),
            "out behind": barrier(option, False, "out", behind),
            "out beyond": barrier(option, True, "out", strike * (strike / 100) ** 0.2),
            "in far away": barrier(option, True, "in", strike) | {"strike": 100},
        }
        products = {
            "european": {},
            "cash": {"product": "cash-digital", "cash": 1},
            "asset": {"product": "asset-digital"},
        }
        for how, fixings in WATCHING.items():
            products |= {f"{name} {how}": terms | {"fixings": fixings} for name, terms in watched.items()}
        book += [
            option | MODELS[model] | terms | {"id": f"{option['type']} {strike} {name}"}
            for name, terms in products.items()
        ]
    return book


def figures(row):
    return float(row["price"]), float(row["std_error"])


@models
@pytest.mark.parametrize("method", ["", "--sampler sobol --control --antithetic --greeks"])
def test_a_far_strike_gets_a_price_with_digits(model, method, device):
    book = far_book(FAR, model)
    for option in book:
        # At 180 this one is worth 3.5e-12, and under Heston too few tilted paths pay.
        if model == "heston" and option["id"] in (
            "call 180 arithmetic monthly",
            "call 180 geometric monthly",
        ):
            option["strike"] = 145
    rows = {row["id"]: row for row in price(book, "--paths 2^14", method, device)}
    for name, row in rows.items():
        value, error = figures(row)
        assert 0 < error < 0.3 * value and row["flags"] == "", (name, row)
        # No path reaches the strike without passing this barrier.
        twin = rows[name.split("in on the way")[0] + "european"] if "on the way" in name else row
        assert twin["reference"] == "" or is_within(row, float(twin["reference"])), row


@models
def test_a_strike_beyond_all_reach_keeps_an_error_that_holds_its_value(model, device):
    strikes = [("call", 500), ("call", 1e5), ("put", 15), ("put", 0.1)]
    options = [FAR[0] | {"type": kind, "strike": strike} for kind, strike in strikes]
    for row in price(far_book(options, model), "--paths 2^12", device):
        value, error = figures(row)
        assert 0 <= value < 1e-5 and 0 < error < 1e-5, row
        assert row["reference"] == "" or is_within(row, float(row["reference"])), row


@models
@pytest.mark.parametrize("watching", WATCHING)
@pytest.mark.parametrize("option", FAR, ids=["call", "put"])
def test_a_barrier_behind_the_spot_splits_a_far_option_in_two(model, watching, option, device):
    """The knock-in must first go the wrong way."""
    level = 95 if option["type"] == "call" else 105
    parts = [
        barrier(option, False, knock, level) | {"fixings": WATCHING[watching]} for knock in ("in", "out")
    ]
    *rows, whole = price([option | MODELS[model] | terms for terms in [*parts, {}]], "--paths 2^15", device)
    values, errors = zip(*map(figures, rows), strict=True)
    assert abs(sum(values) - float(whole["reference"])) < 4.5 * math.hypot(*errors), rows
    for row in rows:
        assert row["flags"] == "" and (row["reference"] == "" or is_within(row, float(row["reference"]))), row


@pytest.mark.parametrize("deviations", [3, 6, 12, -6])
def test_a_far_digital_is_the_normal_tail(deviations, device):
    kind = "call" if deviations > 0 else "put"
    digital = {
        "product": "cash-digital",
        "cash": 1,
        "type": kind,
        "strike": 100 * math.exp(0.03 + 0.2 * deviations),
    }
    [row] = price([PLAIN | digital], "--paths 2^14 --greeks", device)
    tail = math.exp(-0.05) * math.erfc(abs(deviations) / math.sqrt(2)) / 2
    density = math.exp(-0.05) * statistics.NormalDist().pdf(deviations)
    assert is_within(row, tail) and float(row["std_error"]) < 0.05 * tail
    assert is_within(row, math.copysign(density, deviations) / (100 * 0.2), name="delta")
