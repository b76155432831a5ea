"""Contracts on one asset that no reference book has, against QuantLib and what must hold."""

import math
import random

import pytest
from pricing import HESTON, MERTON, is_within, price

MODELS = [{}, HESTON | {"vol": "", "heston_xi": 0.4}, MERTON]


def drawn(seed, count):
    """Each with its days to expiry, and its dividends as days and amounts."""
    draw = random.Random(seed)
    for _ in range(count):
        days = draw.choice([1, draw.randint(7, 90), draw.randint(91, 900)])
        paid = draw.choice([[], [0], [days], sorted(draw.sample(range(days + 1), 2))])
        cash = [(day, round(draw.uniform(0.2, 4), 2)) for day in paid]
        vol = round(draw.uniform(0.1, 0.6), 3)
        option = {
            "type": draw.choice(["call", "put"]),
            "spot": 100,
            "strike": round(100 * math.exp(draw.gauss(0, vol * math.sqrt(days / 365))), 2),
            "maturity": days / 365,
            "rate": draw.choice([-0.015, 0, 0.03, 0.08]),
            "dividend": draw.choice([0, 0, 0.04]),
            "vol": vol,
            "cash_dividends": " ".join(f"{day / 365}:{amount}" for day, amount in cash),
        }
        yield option, days, cash


def exercise_value(option, spot):
    return max((spot - option["strike"]) * (1 if option["type"] == "call" else -1), 0)


def quantlibs(option, days, cash, is_american):
    """Its grid takes no dividend on the first or last day, so those go into the spot and the strike."""
    ql = pytest.importorskip("QuantLib")
    today = ql.Settings.instance().evaluationDate = ql.Date(1, 1, 2025)
    count, amounts = ql.Actual365Fixed(), dict(cash)
    spot, last = option["spot"] - amounts.pop(0, 0), amounts.pop(days, 0)
    is_call = option["type"] == "call"
    process = ql.BlackScholesMertonProcess(
        ql.QuoteHandle(ql.SimpleQuote(spot)),
        *(
            ql.YieldTermStructureHandle(ql.FlatForward(today, option[name], count))
            for name in ("dividend", "rate")
        ),
        ql.BlackVolTermStructureHandle(ql.BlackConstantVol(today, ql.NullCalendar(), option["vol"], count)),
    )
    # An American call is exercised before a last drop.
    strike = option["strike"] + (0 if is_american and is_call else last)
    if is_american and last and not is_call:
        return None
    exercise = ql.AmericanExercise(today, today + days) if is_american else ql.EuropeanExercise(today + days)
    payoff = ql.PlainVanillaPayoff(ql.Option.Call if is_call else ql.Option.Put, strike)
    priced = ql.DividendVanillaOption(
        payoff, exercise, [today + day for day in amounts], list(amounts.values())
    )
    priced.setPricingEngine(ql.FdBlackScholesVanillaEngine(process, 1500, 600))
    return max(priced.NPV(), exercise_value(option, option["spot"]) if is_american else 0)


@pytest.mark.parametrize("exercise", ["european", "american"])
def test_calls_and_puts_with_dividends_have_quantlibs_prices(exercise):
    contracts = list(drawn(exercise, 40))
    rows = price([option | {"exercise": exercise} for option, _, _ in contracts], "--paths 1e6")
    checked = 0
    for contract, row in zip(contracts, rows, strict=True):
        if (wanted := quantlibs(*contract, exercise == "american")) is not None:
            assert is_within(row, wanted, 2e-3), (contract, row, wanted)
            checked += 1
    assert checked >= 30


@pytest.mark.parametrize("model", MODELS[:2], ids=["black-scholes", "heston"])
def test_an_american_is_worth_its_bermudan_its_european_and_its_exercise_at_least(model):
    options = [option | model for option, _, _ in drawn(5, 12 if model else 100)]
    styles = [{"exercise": "american"}, {"exercise": "bermudan", "exercises": 4}, {}]
    rows = price([option | style for option in options for style in styles], "--paths 1e5")
    for place, option in enumerate(options):
        own = rows[3 * place : 3 * place + 3]
        american, bermudan, european = (float(row["price"]) for row in own)
        allowed = 4.5 * sum(float(row["std_error"]) for row in own) + 1e-12
        assert american >= max(bermudan - allowed, exercise_value(option, 100) - 1e-12), option
        assert bermudan >= european - allowed, option
        assert float(own[0]["std_error"]) <= 1e-3


@pytest.mark.parametrize("model", MODELS, ids=["black-scholes", "heston", "merton"])
def test_in_and_out_sum_to_the_plain_option_with_dividends_and_curves(model):
    draw, book = random.Random(6), []
    for option, _, _ in drawn(7, 12):
        side, level = draw.choice([("down", 93), ("up", 107)])
        plain = option | model | {"rate": "", "rate_curve": f"0.1:{option['rate']} 3:0.02"}
        barrier = plain | {"product": "barrier", "barrier": level, "fixings": draw.choice(["", 5])}
        book += [plain, *(barrier | {"barrier_type": f"{side}-{way}"} for way in ("in", "out"))]
    rows = price(book, "--paths 3e4")
    for place in range(0, len(rows), 3):
        whole, *parts = rows[place : place + 3]
        errors = math.hypot(*(float(part["std_error"]) for part in parts))
        assert is_within(whole, sum(float(part["price"]) for part in parts), 4.5 * errors), book[place + 1]
