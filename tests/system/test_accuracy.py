"""Variance reduction, Greeks and --target-error: the error bars must be honest."""

import math
import statistics

import pytest
from harness import DATA, read_csv
from pricing import ASIAN, DOWN_OUT, FLOATING, GREEKS, HESTON, MERTON, PLAIN, black_scholes, is_within, price

# An id, like a seed, picks the random numbers: a thousand rows are a thousand independent runs.
TRIALS = [{"id": f"trial {number}"} for number in range(1000)]
LEVY = next(row for row in read_csv(DATA / "book_exotic.csv") if row["id"] == "asian-9")


@pytest.mark.parametrize("sampler", ["pseudo", "sobol"])
@pytest.mark.parametrize("reduction", ["", "--antithetic", "--control", "--antithetic --control"])
def test_the_error_bar_covers_the_truth(sampler, reduction):
    rows = price([PLAIN | trial for trial in TRIALS], "--paths 2^14 --sampler", sampler, reduction)
    covered = sum(
        abs(float(row["price"]) - black_scholes(PLAIN)) < 1.96 * float(row["std_error"]) for row in rows
    )
    print(f"{sampler} {reduction}: covered {covered} of 1000")
    assert (890 if sampler == "sobol" else 920) <= covered <= 980


@pytest.mark.parametrize(
    ("method", "gain"),
    [("--antithetic", 1.2), ("--control", 20), ("--sampler sobol", 8), ("--sampler sobol --control", 50)],
)
def test_a_reduction_shrinks_an_asians_error_by_as_much_as_it_says(method, gain):
    rows = price([LEVY | trial for trial in TRIALS[:400]], "--paths 2^14", method)
    prices = [float(row["price"]) for row in rows]
    reported = math.sqrt(statistics.mean(float(row["std_error"]) ** 2 for row in rows))
    assert reported == pytest.approx(statistics.stdev(prices), rel=0.15)
    assert statistics.mean(prices) == pytest.approx(float(LEVY["expected"]), abs=3e-4 + 4.5 * reported / 20)
    assert float(price([LEVY], "--paths 2^14")[0]["std_error"]) > gain * reported


@pytest.mark.parametrize(
    "method", ["--paths 1e6", "--paths 2^20 --sampler sobol", "--paths 1e6 --antithetic --control"]
)
def test_published_greeks_are_within_their_error_bars(method, device):
    book = read_csv(DATA / "greeks.csv")
    for option, row in zip(book, price(book, "--greeks", method, device), strict=True):
        assert is_within(row, float(option["expected"]), 1e-9 * float(option["spot"]), option["greek"]), row
        assert float(row[option["greek"] + "_std_error"]) < 0.01 * abs(float(option["expected"]))


@pytest.mark.parametrize(
    "change",
    [
        {"product": "cash-digital", "cash": 10},
        {"product": "asset-digital", "type": "put"} | MERTON,
        DOWN_OUT | {"rebate": 2},
        DOWN_OUT | {"barrier": 99.5},
        DOWN_OUT | {"barrier": 100.5, "barrier_type": "down-in"},
        FLOATING | {"extreme": 99.9},
        ASIAN | {"average": "geometric", "first_fixing": 0.1},
        HESTON | {"heston_xi": 0.3},
        {"vol": 1.5, "maturity": 4},
    ],
    ids=["digital", "jumps", "rebate", "near barrier", "breached", "lookback", "asian", "heston", "parity"],
)
def test_greeks_are_the_slopes_of_the_closed_forms(change, device):
    option = PLAIN | change

    def moved(step, *names):
        ends = [
            option | {name: option[name] + side * step for name in names if name in option}
            for side in (-1, 0, 1)
        ]
        if "heston_v0" in option:
            ends = [end | {"heston_v0": end["vol"] ** 2} for end in ends]
        return [float(row["reference"]) for row in price(ends, "--paths 2")]

    down, middle, up = moved(0.02, "spot")
    truths = {"delta": (up - down) / 0.04, "gamma": (up - 2 * middle + down) / 0.02**2}
    for greek, sign, names in [
        ("vega", 1, ["vol"]),
        ("theta", -1, ["maturity", "first_fixing"]),
        ("rho", 1, ["rate"]),
    ]:
        down, _, up = moved(1e-4, *names)
        truths[greek] = sign * (up - down) / 2e-4
    [row] = price([option], "--greeks --paths 2^19 --sampler sobol", device)
    for greek, truth in truths.items():
        assert is_within(row, truth, 1e-5 * abs(truth), greek), (
            greek,
            truth,
            row,
        )
    assert float(row["delta_std_error"]) < 0.02 * abs(truths["delta"])


def test_greeks_at_expiry_and_without_vol_are_finite():
    expiring, flat = price(
        [PLAIN | {"maturity": 0, "strike": 90}, PLAIN | {"vol": 0}], "--greeks --paths 1000"
    )
    assert [float(expiring[greek]) for greek in ("delta", "gamma", "vega", "rho")] == pytest.approx(
        [1, 0, 0, 0], abs=1e-5
    )
    assert is_within(flat, 1, name="delta") and is_within(flat, 100 * math.exp(-0.05), name="rho")


@pytest.mark.parametrize(
    ("change", "missing"),
    [
        ({"maturity": 0}, {"delta", "gamma", "theta"}),
        ({"maturity": 0, "product": "cash-digital", "cash": 1}, {"delta", "gamma", "theta"}),
        ({"maturity": 0, "strike": 90}, {"theta"}),
        ({"maturity": 1e-6}, set()),
        (DOWN_OUT | {"vol": 0, "rebate": 1}, set()),
    ],
    ids=[
        "at the kink",
        "at the jump",
        "expired in the money",
        "about to expire",
        "no vol, far from a rebate",
    ],
)
def test_a_greek_that_does_not_exist_is_empty(change, missing, device):
    [row] = price([PLAIN | change], "--greeks --paths 1e4", device)
    assert {greek for greek in GREEKS if row[greek] == ""} == missing
    assert {greek for greek in GREEKS if row[f"{greek}_std_error"] == ""} == missing


@pytest.mark.parametrize("method", ["", "--sampler sobol --control"])
def test_a_one_day_option_with_jumps_has_sharp_greeks(method, device):
    """One path in 175 jumps. The values are from Merton's series."""
    option = PLAIN | {"strike": 99.6272742217822, "maturity": 1 / 365, "vol": 0.02, "model": "merton"}
    option |= {"rate": -0.0031555175494746082, "dividend": 0.04499695779750106}
    option |= {
        "jump_rate": 2.094120975507595,
        "jump_mean": -0.13899978055872797,
        "jump_vol": 0.25563794078569063,
    }
    [row] = price([option], "--greeks --paths 2^19", method, device)
    for greek, truth, rounding in [
        ("delta", 0.99672, 5e-6),
        ("gamma", 0.00138, 5e-6),
        ("theta", -26.96, 5e-3),
    ]:
        assert is_within(row, truth, rounding, greek), (greek, row)
        assert float(row[f"{greek}_std_error"]) < 0.1 * abs(truth), (greek, row)


@pytest.mark.parametrize(("strike", "gamma"), [(100, -0.0252), (110, 0.0370)])
def test_a_digitals_gamma_is_sharp(strike, gamma, device):
    digital = {"product": "cash-digital", "cash": 100, "maturity": 0.5, "rate": 0.04, "vol": 0.25}
    [row] = price([PLAIN | digital | {"strike": strike}], "--greeks --paths 1e5", device)
    assert is_within(row, gamma, 5e-5, "gamma") and float(row["gamma_std_error"]) < 0.004 * abs(gamma)


@pytest.mark.parametrize("method", ["", "--control", "--sampler sobol"])
def test_each_option_gets_the_paths_that_it_needs(method, device):
    changes = [{}, {"strike": 150}, {"vol": 0}, {"spot": 1e6, "strike": 1e6}, {"strike": 1000}]
    rows = price([PLAIN | change for change in changes], "--target-error 0.01 --paths 2^22", method, device)
    assert [row["flags"] for row in rows] == ["", "", "", "target-missed", ""]
    paths = [int(row["paths"]) for row in rows]
    assert max(paths[2], paths[4]) <= paths[1] <= paths[0] < paths[3] == 2**22
    assert float(rows[0]["std_error"]) <= 0.01 and is_within(rows[0], black_scholes(PLAIN))
    assert method == "--sampler sobol" or float(rows[0]["std_error"]) > 0.01 / math.sqrt(2)
    assert price([PLAIN], "--paths", paths[0], method)[0] == rows[0]


@pytest.mark.parametrize("sampler", ["pseudo", "sobol"])
@pytest.mark.parametrize("method", ["--paths 2^16", "--control --target-error 1e-4 --paths 2^17"])
def test_a_jump_that_few_paths_meet_is_within_the_error_bar(sampler, method):
    market = PLAIN | {"spot": 100, "strike": 100, "maturity": 1, "rate": 0.04, "vol": 0.2}
    levels = [40 + step / 2 for step in range(40)]
    digitals = [market | {"product": "cash-digital", "cash": 1, "strike": level} for level in levels]
    for level, row in zip(levels, price(digitals, method, "--sampler", sampler), strict=True):
        d2 = (math.log(100 / level) + 0.02) / 0.2
        assert is_within(row, math.exp(-0.04) * statistics.NormalDist().cdf(d2), 1e-9), row

    for kind in ("down-out", "down-in"):
        put = market | {"product": "barrier", "type": "put", "barrier_type": kind, "rebate": 1}
        for row in price([put | {"barrier": level} for level in levels], method, "--sampler", sampler):
            assert is_within(row, float(row["reference"])), row


def test_a_jump_out_of_reach_adds_no_error():
    far = PLAIN | {"product": "barrier", "barrier_type": "up-out", "barrier": 1e6}
    [row] = price([far], "--paths 2^16 --sampler sobol")
    assert float(row["std_error"]) < 0.01 and is_within(row, black_scholes(PLAIN))


def test_gamma_holds_where_hestons_variance_stays_at_zero(device):
    """The values are QuantLib's analytic engine's, bumped."""
    rough = PLAIN | HESTON | {"rate": 0.04, "dividend": 0.01}
    book = [
        rough | {"strike": 110, "heston_kappa": 0.1, "heston_theta": 0.04, "heston_xi": 1},
        rough | {"heston_kappa": 0, "heston_theta": 0.05, "heston_xi": 0.5, "heston_rho": -0.5},
    ]
    for row, gamma in zip(price(book, "--greeks --paths 2^15", device), (0.046438, 0.023798), strict=True):
        assert is_within(row, gamma, name="gamma"), row


def test_theta_holds_where_few_paths_come_near_the_strike(device):
    """The value is the closed form's, with all fixings moved."""
    option = PLAIN | ASIAN | {"average": "geometric", "strike": 96.15, "maturity": 1 / 365, "vol": 0.25}
    for row in price(20 * [option | {"rate": 0.04, "dividend": 0.01}], "--greeks --paths 2e4", device):
        assert is_within(row, -2.846607, name="theta"), row
