"""Rows that cannot be simulated exactly: their errors hold the bias of their steps."""

import pytest
from harness import DATA, read_csv
from pricing import ASIAN, DOWN_OUT, FLOATING, HESTON, MERTON, PLAIN, is_within, price

NEAR_BARRIERS = read_csv(DATA / "step_bias.csv")
OUTSIDE_VALUES = {row["id"]: row for row in read_csv(DATA / "coverage.csv")}


def covers(row, option):
    return is_within(row, float(option["expected"]), float(option["tolerance"])) and row["flags"] == ""


def test_barriers_near_the_spot_are_right_with_no_method_named():
    for option, row in zip(NEAR_BARRIERS, price(NEAR_BARRIERS, "--cpu --paths 1e5"), strict=True):
        assert covers(row, option) and float(row["std_error"]) < 0.03 * float(option["expected"]), row


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["step_bias", "book_european", "book_exotic", "book_models", "coverage"])
def test_every_book_is_right_at_a_million_paths_with_no_method_named(name):
    book = read_csv(DATA / f"{name}.csv")
    for option, row in zip(book, price(book, "--gpu-ids 0 --paths 1e6"), strict=True):
        published = 1e-9 * float(option["spot"]) + 3e-4 * ("Levy" in option["source"])
        assert covers(row, {"tolerance": published} | option), row
        assert name != "step_bias" or float(row["std_error"]) < 0.01 * float(option["expected"]), row


def test_a_heston_lookback_is_right_with_no_method_named(device):
    option = OUTSIDE_VALUES["heston-wild-lookback-floating"]
    [row] = price([option], "--paths", "1e5" if device == "--cpu" else "1e6", device)
    assert covers(row, option) and abs(float(row["price"]) - 6.11) < 0.07, row


@pytest.mark.parametrize("steps", [1, 4, 16])
@pytest.mark.parametrize("method", ["", "--sampler sobol --control"])
def test_the_error_holds_the_bias_of_coarse_named_steps(steps, method, device):
    book = [row for name, row in OUTSIDE_VALUES.items() if "heston" in name or "continuous" in name]
    rows = price(book, "--paths 2^15 --steps-per-year", steps, method, device)
    missed = [
        (option["expected"], row)
        for option, row in zip(book, rows, strict=True)
        if not is_within(row, float(option["expected"]), float(option["tolerance"]))
    ]
    assert not missed


def test_named_steps_are_obeyed():
    """With two steps, the trapezoids weigh the two halves' returns by 3/4 and 1/4. The variance of the
    average is then 5/16 of the final price's and not 1/3, as for a lower vol with the same drift."""
    option = PLAIN | ASIAN | {"average": "geometric", "fixings": ""}
    coarse, fine = (price([option], "--sampler sobol --paths 2^18 --steps-per-year", n)[0] for n in (2, 256))
    square = 0.2**2 * 15 / 16
    [twin] = price([option | {"vol": square**0.5, "dividend": (0.2**2 - square) / 2}], "--paths 2")
    assert float(coarse["price"]) == pytest.approx(float(twin["reference"]), abs=2e-3)
    assert all(is_within(row, float(row["reference"])) for row in (coarse, fine))
    assert float(fine["std_error"]) < 0.01 * float(coarse["std_error"])


def test_named_steps_change_only_the_rows_that_need_steps():
    exact = [{}, DOWN_OUT, FLOATING, ASIAN, MERTON, MERTON | ASIAN, MERTON | DOWN_OUT, MERTON | FLOATING]
    stepped = [HESTON, HESTON | ASIAN, ASIAN | {"fixings": ""}]
    book = [PLAIN | change for change in exact + stepped]
    own, named = price(book, "--paths 1e4"), price(book, "--paths 1e4 --steps-per-year 3")
    assert [a == b for a, b in zip(own, named, strict=True)] == [True] * len(exact) + [False] * len(stepped)
    assert {row["flags"] for row in own + named} == {""}
