"""Path-dependent products, and the Heston and Merton models."""

import math

import pytest
from harness import DATA, compute, read_csv, results, summary, write_csv
from pricing import ASIAN, DOWN_OUT, FLOATING, HESTON, MERTON, PLAIN, black_scholes, is_within, price

REDUCED = "--paths 2^17 --sampler sobol --control --antithetic"


# The reduced runs are the sharp ones. A plain one only has to show that the plain sampler is right too.
@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("book_exotic.csv", "--paths 1e6"),
        ("book_exotic.csv", REDUCED),
        ("book_models.csv", "--paths 1e5"),
        ("book_models.csv", REDUCED),
    ],
)
def test_published_prices_are_within_their_error_bars(name, method, device):
    for option, row in zip(
        read_csv(DATA / name), results("price --book", DATA / name, method, device), strict=True
    ):
        truth = float(option["expected"])
        allowance = 1e-9 * float(option["spot"]) + 3e-4 * ("Levy" in option["source"])
        assert is_within(row, truth, allowance), row
        assert row["flags"] == "", row
        if option.get("average") == "arithmetic" or "discrete" in option["id"]:
            assert row["reference"] == ""
        else:
            assert float(row["reference"]) == pytest.approx(truth, rel=1e-8), row


def test_a_model_without_its_own_features_gives_the_published_black_scholes_prices(device):
    book = read_csv(DATA / "book_exotic.csv")[::5]
    for model in (
        lambda vol: MERTON | {"jump_mean": 0, "jump_vol": 0},
        lambda vol: HESTON | {"heston_v0": vol**2, "heston_theta": vol**2, "heston_xi": 1e-4},
    ):
        rows = price([option | model(float(option["vol"])) for option in book], "--paths 1e5", device)
        assert all(
            is_within(row, float(option["expected"]), 1e-3) for option, row in zip(book, rows, strict=True)
        )


@pytest.mark.parametrize("model", [{}, HESTON, MERTON], ids=["black-scholes", "heston", "merton"])
def test_every_product_keeps_the_identities_that_hold_in_any_model(model, device):
    def priced(*changes):
        rows = price(
            [PLAIN | {"dividend": 0.02} | model | change for change in changes], "--paths 2e5", device
        )
        return (
            [float(row["price"]) for row in rows],
            4.5 * math.hypot(*(float(row["std_error"]) for row in rows)),
            rows,
        )

    for fixings in ("", 10):
        (out, in_, whole), error, _ = priced(
            DOWN_OUT | {"fixings": fixings}, DOWN_OUT | {"fixings": fixings, "barrier_type": "down-in"}, {}
        )
        assert abs(out + in_ - whole) < error and 0.05 * whole < in_ < out
        (floating, fixed), error, _ = priced(
            FLOATING | {"fixings": fixings}, {"product": "lookback", "type": "put", "fixings": fixings}
        )
        assert abs(floating - fixed - 100 * (math.exp(-0.02) - math.exp(-0.05))) < error

    (call, put), error, _ = priced(ASIAN, ASIAN | {"type": "put"})
    mean = sum(100 * math.exp(0.03 * month / 12) for month in range(1, 13)) / 12
    assert abs(call - put - math.exp(-0.05) * (mean - 100)) < error

    for kind in ("call", "put"):
        digitals = (
            {"product": "asset-digital", "type": kind},
            {"product": "cash-digital", "cash": 100, "type": kind},
        )
        _, _, rows = priced(*digitals, {"type": kind})
        assert all(is_within(row, float(row["reference"])) for row in rows)


GROWN = 100 * math.exp(0.05)
EDGES = [
    # Expiry today.
    (ASIAN | {"maturity": 0, "strike": 90}, 10),
    (FLOATING | {"maturity": 0, "extreme": 80}, 20),
    (DOWN_OUT | {"maturity": 0, "strike": 95}, 5),
    (DOWN_OUT | {"maturity": 0, "barrier_type": "down-in", "rebate": 2}, 2),
    (HESTON | {"maturity": 0, "strike": 70}, 30),
    ({"product": "cash-digital", "cash": 5, "maturity": 0, "strike": 99}, 5),
    ({"product": "cash-digital", "cash": 5, "maturity": 0}, 0),
    # Breached, or touched.
    (DOWN_OUT | {"barrier": 100, "rebate": 3, "fixings": 4, "first_fixing": 0}, 3),
    (DOWN_OUT | HESTON | {"barrier": 120, "rebate": 3}, 3),
    (DOWN_OUT | {"barrier_type": "up-in", "barrier": 100, "rebate": 3}, black_scholes(PLAIN)),
    # Past the barrier, but today is no fixing.
    (DOWN_OUT | {"barrier": 102, "rebate": 3, "fixings": 1, "vol": 0}, 100 - 100 * math.exp(-0.05)),
    (DOWN_OUT | {"barrier": 100, "rebate": 3, "fixings": 1, "vol": 0, "rate": 0}, 3),
    (DOWN_OUT | {"barrier": 102, "rebate": 3, "fixings": 4, "vol": 0}, 3 * math.exp(-0.05 / 4)),
    (DOWN_OUT | {"barrier": 100, "fixings": 1}, black_scholes(PLAIN)),
    # No vol, or next to none: the price grows at the rate.
    *(
        edge
        for vol in (0, 1e-9)
        for edge in [
            (DOWN_OUT | {"vol": vol}, 100 - 100 * math.exp(-0.05)),
            (DOWN_OUT | {"vol": vol, "barrier_type": "up-out", "barrier": 102, "rebate": 3}, 3 / 1.02),
            (FLOATING | {"vol": vol}, 100 - 100 * math.exp(-0.05)),
            (ASIAN | {"vol": vol, "fixings": 2, "first_fixing": 0}, (GROWN - 100) / 2 * math.exp(-0.05)),
            (
                HESTON | {"vol": vol, "heston_v0": vol**2, "heston_theta": 0, "heston_xi": 0},
                100 - 100 * math.exp(-0.05),
            ),
        ]
    ),
    # Half of this average is known today.
    (ASIAN | {"fixings": 2, "first_fixing": 0}, black_scholes(PLAIN) / 2),
    (ASIAN | {"fixings": 1}, black_scholes(PLAIN)),
    (MERTON | {"jump_rate": 0}, black_scholes(PLAIN)),
    # With no carry, the expected maximum has a short formula.
    (
        FLOATING | {"type": "put", "rate": 0},
        100 * (2.02 * (1 + math.erf(0.1 / 2**0.5)) / 2 + 0.2 * math.exp(-0.005) / (2 * math.pi) ** 0.5 - 1),
    ),
]


@pytest.mark.parametrize("method", ["", "--control --antithetic", "--sampler sobol --control"])
def test_edges_give_the_right_price(method, device):
    rows = price([PLAIN | change for change, _ in EDGES], "--paths 2e5", method, device)
    for (change, truth), row in zip(EDGES, rows, strict=True):
        assert is_within(row, truth, 1e-7), (change, row)
        assert row["reference"] == "" or float(row["reference"]) == pytest.approx(truth, abs=1e-7), (
            change,
            row,
        )


AT_EXPIRY = PLAIN | {
    "maturity": 0.5,
    "rate": 0.04,
    "vol": 0.25,
    "product": "barrier",
    "barrier": 120,
    "fixings": 1,
}


def test_a_spot_past_a_barrier_has_not_hit_it_between_fixings(device):
    def up_out(spot):
        """A call spread, less the digital at the barrier, which is the slope of a call in its strike."""
        low, below, above = (
            black_scholes(AT_EXPIRY | {"spot": spot, "strike": k}) for k in (100, 119.999, 120.001)
        )
        return low - (below + above) / 2 - 20 * (below - above) / 0.002

    assert up_out(121) == pytest.approx(3.5156, abs=1e-4)
    spots = (119.99, 120, 121, 140)
    book = [
        AT_EXPIRY | {"spot": spot, "barrier_type": kind} for spot in spots for kind in ("up-out", "up-in")
    ]
    rows = price(book, "--paths 2^16 --sampler sobol --greeks", device)
    for spot, out, in_ in zip(spots, rows[::2], rows[1::2], strict=True):
        assert is_within(out, up_out(spot)) and out["reference"] == in_["reference"] == ""
        assert is_within(in_, black_scholes(AT_EXPIRY | {"spot": spot}) - up_out(spot))
        assert is_within(out, (up_out(spot + 0.1) - up_out(spot - 0.1)) / 0.2, 1e-4, "delta")


def test_only_a_book_whose_barrier_was_once_taken_for_hit_has_a_new_hash():
    """The hashes are those that the first release stored."""

    def book_hash(change):
        book = write_csv("book.csv", [AT_EXPIRY | {"barrier_type": "up-out"} | change])
        return summary(compute("price --cpu --paths 100 --book", book))["job"]["inputs"]["book"]

    assert book_hash({"spot": 119}) == "18181c7602518f72"
    assert book_hash({"spot": 121, "fixings": 2, "first_fixing": 0}) == "bebdd3184e5cad72"
    assert book_hash({"spot": 121}) != "8f1b909c70079991"


def test_closed_forms_and_paths_agree_at_zero_and_negative_rates(device):
    products = [
        DOWN_OUT | {"rebate": 4},
        DOWN_OUT | {"barrier_type": "up-in", "barrier": 130, "rebate": 4},
        FLOATING,
        {"product": "lookback", "extreme": 110},
        ASIAN | {"average": "geometric"},
        HESTON | {"heston_rho": 0.3},
        MERTON,
    ]
    book = [
        PLAIN | product | {"rate": rate, "type": kind}
        for product in products
        for rate in (0, -0.004, 0.3)
        for kind in ("call", "put")
    ]
    for option, row in zip(book, price(book, "--paths 4e5", device), strict=True):
        assert is_within(row, float(row["reference"])), (option, row)


def test_a_payoff_with_infinite_variance_is_flagged_where_parity_cannot_help():
    wild = PLAIN | HESTON | {"heston_kappa": 0.3, "heston_theta": 0.04, "heston_rho": -0.5, "maturity": 15}
    rows = price([wild, wild | ASIAN, wild | ASIAN | {"type": "put"}], "--paths 1e4")
    assert ["heavy-tail" in row["flags"] for row in rows] == [False, True, False]


@pytest.mark.parametrize("method", ["", "--sampler sobol --control --greeks", "--target-error 0.1"])
def test_a_price_does_not_depend_on_the_other_rows(method):
    book = [
        PLAIN | change | {"id": f"row {i}"}
        for i, change in enumerate([{}, HESTON | ASIAN, MERTON | DOWN_OUT, FLOATING])
    ]
    assert price(book, "--paths 2e4", method) == [
        price([option], "--paths 2e4", method)[0] for option in book
    ]
