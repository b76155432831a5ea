"""--target-error and --paths say where a row stops, and nothing of the way there."""

import itertools

import pytest
from pricing import ASIAN, HESTON, PLAIN, price

BOOK = [PLAIN, PLAIN | ASIAN, PLAIN | HESTON | {"maturity": 0.1}, PLAIN | ASIAN | {"strike": 150}]
METHODS = ["", "--antithetic --control", "--sampler sobol"]
methods = pytest.mark.parametrize("method", METHODS)


@methods
@pytest.mark.parametrize("option", BOOK[:3], ids=["european", "asian", "heston"])
def test_a_tighter_target_passes_through_the_same_stages(option, method):
    def stop(target):
        return price([option], f"--cpu --paths 2^24 --target-error {target!r}", method)[0]

    # A target just below a stage's error leads to the next stage that improves on it.
    stages = [stop(1e6)]
    for _ in range(3):
        stages.append(stop(float(stages[-1]["std_error"]) * (1 - 1e-9)))
    for earlier, later in itertools.pairwise(stages):
        assert int(later["paths"]) >= 1.1 * int(earlier["paths"]) and later["flags"] == ""
        assert stop(float(later["std_error"])) == later
    assert price([option], "--cpu --paths", stages[-1]["paths"], method) == stages[-1:]


@pytest.mark.parametrize("method", [*METHODS, "--steps-per-year 64"])
def test_a_higher_cap_passes_through_the_same_stages(method):
    # A path of many steps makes for the smallest units.
    book = [*BOOK, PLAIN | HESTON | ASIAN | {"fixings": 300, "spot": 10, "strike": 10}]
    first, *others = (
        price(book, "--cpu --target-error 0.02 --paths", cap, method) for cap in ("1000001", "2^30", "2^38")
    )
    assert {row["flags"] for row in first} == {""}
    assert others == [first, first]


@methods
def test_a_row_that_reaches_the_cap_has_the_price_of_so_many_paths(method):
    capped = price(BOOK, "--cpu --target-error 1e-12 --paths 70001", method)
    assert capped == [row | {"flags": "target-missed"} for row in price(BOOK, "--cpu --paths 70001", method)]
