"""Early exercise, curves, lists and positions read alike in any form, or are refused by term."""

import re

import pytest
from books import refused
from harness import answer, compute, refusal, summary, write_csv
from pricing import HESTON, MERTON, PLAIN, price

TODAY = "--valuation-date 2027-01-01"
TWO = {"product": "best-of", "spot": "100 105", "correlation": 0.5}
THREE = TWO | {"spot": "100 105 95"}
BASKET = TWO | {"product": "basket"}
ASIAN = {"product": "asian", "average": "arithmetic"}
BARRIER = {"product": "barrier", "barrier_type": "up-out", "barrier": 130}
QUANTO = {"foreign_rate": 0.01, "fx_vol": 0.1, "fx_correlation": 0.3, "fx_fixed": 1.5}
NOTE = {
    "product": "autocall",
    "type": "",
    "strike": "",
    "notional": 100,
    "observation_times": "0.2 1",
    "autocall_level": 1,
    "coupon": 0.04,
    "coupon_barrier": 0.7,
}


def computed(changes):
    book = write_csv("book.csv", [PLAIN | change for change in changes])
    return compute("price --cpu --paths 1000", TODAY, "--book", book)


def job(change):
    return summary(computed([change]))["job"]


# A row, the column that its refusal names, and the cause.
FAULTS = [
    ({"exercise": "asian"}, "exercise", "not one of: european, american, bermudan"),
    ({"exercise": "bermudan"}, "exercise", "needs exercises"),
    ({"exercise": "bermudan", "exercises": 2.5}, "exercises", "whole number from 1 to 10000"),
    ({"exercise": "american", "exercises": 4}, "exercises", "is for the exercise bermudan"),
    (BARRIER | {"exercise": "american"}, "exercise", "not covered for the product barrier"),
    (BARRIER | TWO | {"exercise": "american", "fixings": 4}, "exercise", "not covered for a barrier"),
    (NOTE | {"exercise": "american"}, "exercise", "not covered for the product autocall"),
    (MERTON | {"exercise": "american"}, "exercise", "not covered under merton"),
    (MERTON | TWO, "model", "not covered on several assets"),
    (MERTON | NOTE, "model", "not covered for an autocall"),
    ({"model": "local-vol", "vol": ""}, "model", "needs a surface"),
    ({"cash_dividends": 2}, "cash_dividends", "time:value pairs"),
    ({"cash_dividends": "0.5:-1"}, "cash_dividends", "is not between 0"),
    ({"cash_dividends": "0.5:2%"}, "cash_dividends", "is a percentage"),
    ({"cash_dividends": "180:2"}, "cash_dividends", "is not between -100 and 100"),
    ({"cash_dividends": "0.5:1 0.5:2"}, "cash_dividends", "twice; add the dividends"),
    ({"cash_dividends": "0:100"}, "cash_dividends", "all of the spot"),
    ({"rate_curve": "1:0.03 2:0.04"}, "rate_curve", "both filled"),
    ({"rate": "", "rate_curve": "0.25:0.03 0.5:0.04"}, "rate_curve", "ends at 0.5 years"),
    ({"rate": "", "rate_curve": "1:3 2:4"}, "rate_curve", "is 300%"),
    ({"vol": "", "vol_curve": "0.5:0.4 1:0.2"}, "vol_curve", "total variance falls"),
    (HESTON | {"vol": "", "vol_curve": "1:0.2"}, "vol_curve", "is for the model black-scholes or merton"),
    (HESTON | TWO | {"heston_v0": "0.04 0.09"}, "vol", "is for the model"),
    ({"fixing_times": "0.5 0.7"}, "fixing_times", "is for the product asian"),
    (ASIAN | {"fixing_times": "0.5 0.2"}, "fixing_times", "has 0.2 after 0.5"),
    (ASIAN | {"fixing_times": "0.5 1.5"}, "fixing_times", "after the maturity"),
    (ASIAN | {"fixing_times": "0.5 1", "fixings": 12}, "fixings", "contradicts fixing_times"),
    (
        ASIAN | {"fixing_times": " ".join(str(n / 2e4) for n in range(10001))},
        "fixing_times",
        "limit is 10000",
    ),
    (ASIAN | {"fixings": 4, "past_fixings": 2}, "past_fixings", "need their past_average"),
    (ASIAN | {"fixings": 4, "past_average": 99}, "past_average", "needs past_fixings"),
    (ASIAN | {"fixing_dates": "2026-12-01 2027-06-01"}, "fixing_dates", "need their past_average"),
    (ASIAN | {"fixing_times": "-1 1", "past_fixings": 5, "past_average": 9}, "past_fixings", "contradicts"),
    (BARRIER | {"fixing_dates": "2026-12-01 2027-06-01"}, "fixing_dates", "needs barrier_hit"),
    (BARRIER | {"barrier_hit": "maybe"}, "barrier_hit", "neither yes nor no"),
    ({"barrier_hit": "yes"}, "barrier_hit", "is for the product barrier"),
    ({"spot": "100 95"}, "spot", "the row has one asset"),
    ({"correlation": 0.5}, "correlation", "is for the product best-of"),
    (TWO | {"spot": "100,105"}, "correlation", "needs several assets"),
    (TWO | {"correlation": ""}, "spot", "needs their correlation"),
    (TWO | {"correlation": 1.2}, "correlation", "between -1 and 1"),
    (THREE | {"correlation": "0.9 0.9 -0.9"}, "correlation", "not positive semi-definite"),
    (THREE | {"correlation": -0.501}, "correlation", "not positive semi-definite"),
    (THREE | {"correlation": "0.1 0.2"}, "correlation", "the 3 of the upper triangle"),
    (THREE | {"vol": "0.1 0.2"}, "vol", "lists 2 figures for 3 assets"),
    (THREE | {"cash_dividends": "0.5:1 | 0.5:2"}, "cash_dividends", "2 lists for 3 assets"),
    (THREE | {"underlying": "A B"}, "underlying", "names 2 for 3 spots"),
    ({"product": "best-of", "underlying": "A; B"}, "spot", "several underlyings"),
    (THREE | {"product": "spread"}, "product", "needs weights"),
    (TWO | {"rate": "0.01 0.02"}, "rate", "is one figure"),
    (TWO | {"spot": "100 " * 33}, "spot", "the limit is 32"),
    (TWO | {"weights": "1 2"}, "weights", "is for the product basket or spread"),
    (BASKET | {"fixings": 12}, "fixings", "is for a barrier"),
    (BASKET | {"average": "geometric", "weights": "60 40"}, "weights", "powers of a geometric basket"),
    (BARRIER | TWO, "barrier", "on dates only"),
    (QUANTO | {"fx_vol": ""}, "foreign_rate", "has no fx_vol"),
    ({"fx_fixed": 1.5}, "fx_fixed", "has no foreign_rate"),
    (NOTE | {"strike": 100}, "strike", "no term of an autocall"),
    (NOTE | {"observation_times": ""}, "observation_times", "needs the autocall's observations"),
    (NOTE | {"observation_times": "-0.5 1"}, "observation_times", "needs its initial prices"),
    (NOTE | {"autocall_level": "1 1 1"}, "autocall_level", "3 levels for 2 observations"),
    (NOTE | {"knock_in": 60}, "knock_in", "is 6000% of the initial price"),
    (NOTE | {"spot": 8, "autocall_level": 8}, "autocall_level", "is 800% of the initial price"),
    (NOTE | {"spot": 1.25, "autocall_level": 1.25}, "autocall_level", "is the initial price"),
    (NOTE | {"autocall_level": "0 1"}, "autocall_level", "write none"),
    (NOTE | {"autocall_level": "-"}, "autocall_level", "number"),
    (NOTE | {"coupon_barrier": 5.6}, "coupon_barrier", "not a price"),
    (NOTE | {"coupon_barrier": 1.4}, "coupon_barrier", "is 140% of the initial price"),
    (NOTE | {"knock_in": "480%"}, "knock_in", "the limit is 200%"),
    (NOTE | {"knock_in": 0.6, "put_strike": 8}, "put_strike", "is 800% of the initial price"),
    (NOTE | {"coupon": 0.75}, "coupon", "write 0.75%"),
    (NOTE | {"issue_date": "2026-06-01"}, "issue_date", "give the row's initial"),
    (NOTE | {"Inception": "2026-06-01"}, "Inception", "give the row's initial"),
    (NOTE | {"trade_date": "2026-06-01"}, "trade_date", "give the row's initial"),
    (NOTE | {"Initial Fixing Date": "2026-06-01"}, "Initial Fixing Date", "give the row's initial"),
    (BARRIER | {"issue_date": "2026-06-01"}, "issue_date", "give the row's barrier_hit"),
    (
        NOTE | {"initial": 100, "memory": "yes", "observation_times": "-0.5 1"},
        "observation_times",
        "needs its missed_coupons",
    ),
    (NOTE | {"barrier_type": "down-in"}, "barrier_type", "at maturity only"),
    (TWO | {"initial": "90 95"}, "initial", "divide each asset's spot and cash dividends"),
    ({"strike": "90%"}, "strike", "strikes are prices"),
    ({"maturity": "", "expiry": "1Y"}, "expiry", "is a tenor"),
    (NOTE | {"coupon_barrier": ""}, "coupon", "needs a coupon_barrier"),
    (NOTE | {"missed_coupons": 2}, "missed_coupons", "only with memory"),
    (NOTE | {"put_strike": 0.8}, "put_strike", "needs a knock_in"),
    ({"coupon": 0.05}, "coupon", "is for the product autocall"),
    ({"notional": 1e6}, "notional", "is for the product autocall"),
    ({"side": "flat"}, "side", "neither long nor short"),
    ({"side": "long", "quantity": -5}, "quantity", "the side is long"),
    ({"multiplier": 0}, "multiplier", "is not between"),
]


def test_each_row_that_cannot_be_priced_is_refused_by_its_term():
    book = write_csv("book.csv", [PLAIN | change for change, _, _ in FAULTS])
    lines = refusal("price --cpu", TODAY, "--book", book).splitlines()
    for number, (change, column, cause) in enumerate(FAULTS, 2):
        said = [line for line in lines if line.startswith(f"book.csv line {number}, {column}: ")]
        assert said and cause in said[0], (change, lines[number - 2])


def test_dates_in_a_list_need_a_valuation_date():
    book = "type,spot,strike,maturity,rate,vol,cash_dividends\ncall,1,1,1,0,0.2,2027-03-19:0.1\n"
    assert "needs --valuation-date" in refused(book)


def test_a_column_for_a_second_asset_is_told_about_lists():
    book = "type,spot,strike,maturity,rate,vol,spot2,Vol_2\ncall,1,1,1,0,0.2,1,0.3\n"
    assert re.findall(r"list them all in the column (\w+)", refused(book)) == ["spot", "vol"]


@pytest.mark.parametrize(
    "header", ["Coupon p.a.", "Coupon (% p.a.)", "Cpn P/A", "Coupon per year", "COUPONPA", "Coupon Rate"]
)
def test_a_coupon_that_may_be_yearly_is_refused(header):
    book = write_csv(
        "book.csv", [PLAIN | {header if key == "coupon" else key: cell for key, cell in NOTE.items()}]
    )
    assert "the coupon of one observation" in refusal("price --book", book, "--column", [f"coupon={header}"])


@pytest.mark.parametrize(
    ("column", "advice"),
    [
        ({"ki_type": "continuous"}, "observed at maturity only"),
        ({"KI Style": "American"}, "observed at maturity only"),
        ({"Initial Observation Date": "2026-06-01"}, '--column "start_date='),
    ],
)
def test_an_autocalls_unknown_column_gets_advice_that_fits(column, advice):
    assert advice in refusal("price --book", write_csv("book.csv", [PLAIN | NOTE | column]))


def test_a_blank_quantity_is_refused_unless_all_are():
    book = write_csv("book.csv", [PLAIN | {"quantity": quantity} for quantity in (-5, "", -2)])
    assert "line 3, quantity: the cell is empty" in refusal("price --book", book)
    assert answer(computed([{"quantity": ""}])) == answer(computed([{}]))


def test_a_note_is_not_called_on_a_date_with_no_level():
    terms = NOTE | {"spot": 200, "initial": 100, "vol": 0.01, "rate": 0}
    called, kept = price(
        [PLAIN | terms | {"autocall_level": level} for level in (1, "none 1")], "--paths 1000"
    )
    assert (float(called["price"]), float(kept["price"])) == pytest.approx((104, 108))


# Two ways to write one row.
ALIKE = [
    ({"exercise": "american"}, {"exercise": "A"}),
    ({"cash_dividends": "0.2:2 1:3"}, {"cash_dividends": "2028-01-01:3; 15 Mar 2027: 2"}),
    ({}, {"cash_dividends": "-0.1:2 1.01:3"}),
    ({"rate": "", "rate_curve": "0.5:0.03 2:0.04"}, {"rate": "", "rate_curve": "6m:3% 2y:4 %"}),
    (ASIAN | {"fixing_times": "0.2 1"}, ASIAN | {"fixing_dates": "20270315 20280101", "fixings": 2}),
    (BARRIER, BARRIER | {"barrier_hit": "No"}),
    (TWO, TWO | {"spot": "[100, 105]", "vol": "0.2|0.2", "product": "Best Of"}),
    (THREE, THREE | {"correlation": "0.5 0.5; 0.5"}),
    (BASKET, BASKET | {"weights": "50%", "average": "arithmetic"}),
    (TWO | {"product": "spread"}, TWO | {"product": "spread", "weights": "1 -1"}),
    (NOTE, NOTE | {"initial": 100, "observation_times": "-0.3 0.2 1", "autocall_level": "1.1 1 1"}),
    (NOTE, NOTE | {"maturity": "", "observation_times": "", "observation_dates": "2027-03-15 2028-01-01"}),
    (NOTE | {"autocall_level": "none 1"}, NOTE | {"autocall_level": "-; 100%"}),
    (NOTE, NOTE | {"trade_date": "2027-01-01", "issue_date": "2027-01-08"}),
    (NOTE, NOTE | {"start_date": "2027-01-01", "trade_date": "2026-12-20"}),
    (BARRIER, BARRIER | {"trade_date": "2026-06-01"}),
    ({"quantity": -300}, {"quantity": 3, "multiplier": 100, "side": "short"}),
]


def test_another_way_to_write_a_row_is_the_same_job():
    one, other = (
        computed({"quantity": 1} | change for change in changes) for changes in zip(*ALIKE, strict=True)
    )
    assert answer(one) == answer(other) and summary(one)["job"] == summary(other)["job"]


def test_lists_read_alike_with_decimal_commas():
    rows = [THREE | {"vol": "0.2 0.25 0.3", "correlation": "0.6 0.4 0.5", "cash_dividends": "0.5:1.25"}]
    with_points = computed(rows)
    with open("book.csv", "r+") as file:
        text = file.read().replace(",", ";").replace(".", ",")
        file.seek(0)
        file.write(text)
        file.truncate()
    assert answer(compute("price --cpu --paths 1000 --book book.csv")) == answer(with_points)


SEASONED = ASIAN | {"fixing_times": "0.2 0.5 1", "past_fixings": 2, "past_average": 99}
MEMORY = NOTE | {"initial": 100, "memory": "yes", "knock_in": 0.6}
VARIED = [
    ({}, [{"exercise": "american"}, {"exercise": "bermudan", "exercises": 4}, {"quantity": 2}]),
    ({"underlying": "A"}, [{"underlying": "B"}]),
    ({"cash_dividends": "0.5:1"}, [{"cash_dividends": "0.6:1"}]),
    (QUANTO, [{"foreign_rate": 0.02}, {"fx_correlation": 0.4}, {"fx_fixed": 2}]),
    (BARRIER, [{"barrier_hit": "yes"}]),
    (ASIAN | {"fixings": 2, "strike": 0}, [{"strike": ""}]),
    (SEASONED, [{"fixing_times": "0.2 0.6 1"}, {"past_fixings": 3}, {"past_average": 98}]),
    (BASKET, [{"spot": "100 106"}, {"vol": "0.2 0.3"}, {"weights": "0.5 1"}, {"average": "geometric"}]),
    (MEMORY, [{"memory": "no"}, {"missed_coupons": 1}, {"put_strike": 0.9}, {"autocall_level": "1 0.9"}]),
]


@pytest.mark.parametrize(("row", "changes"), VARIED)
def test_each_term_makes_another_job(row, changes):
    jobs = {str(job(row | change)) for change in [{}, *changes]}
    assert len(jobs) == 1 + len(changes)
