"""European prices, against published values and the Black-Scholes formula."""

import math
from pathlib import Path

import pytest
from harness import DATA, compute, read_csv, results, summary, write_csv
from pricing import PLAIN, black_scholes, price


@pytest.mark.parametrize("precision", ["f64", "f32"])
def test_published_prices_are_within_their_error_bars(device, precision):
    book = DATA / "book_european.csv"
    rows = results("price --paths 4e6 --book", book, device, "--precision", precision)
    for option, row in zip(read_csv(book), rows, strict=True):
        assert row["id"] == option["id"]
        assert abs(float(row["price"]) - float(option["expected"])) < 4.5 * float(row["std_error"]), row
        assert float(row["reference"]) == pytest.approx(float(option["expected"]), rel=1e-9)


def test_the_error_bar_covers_the_truth_95_times_in_100():
    # A row's id picks its random numbers, as the seed does.
    rows = [row for seed in range(10) for row in price([PLAIN] * 100, "--cpu --paths 1e4 --seed", seed)]
    assert len({row["price"] for row in rows}) == 1000
    covered = sum(abs(float(r["price"]) - black_scholes(PLAIN)) < 1.96 * float(r["std_error"]) for r in rows)
    print(f"covered {covered} of 1000")
    assert 920 <= covered <= 980


EDGES = [
    {"vol": 0},
    {"vol": 0, "type": "put", "strike": 120},
    {"vol": 0, "strike": 120},
    {"maturity": 0, "strike": 90},
    {"maturity": 0},
    {"rate": -0.02},
    {"rate": -0.02, "type": "put", "dividend": -0.01},
    {"spot": 0.001, "strike": 0.0011},
    {"spot": 0.006, "strike": 100, "type": "put"},
    {"spot": 1e6, "strike": 1e6},
    {"spot": 1e6, "strike": 1e6, "vol": 1e-4},
    {"spot": 1e6, "strike": 1e6, "vol": 1e-4, "rate": 0},
    {"spot": 1e6, "strike": 0.001},
    {"strike": 0},
    {"strike": 0, "type": "put"},
    {"vol": 1.5, "maturity": 10},
]


@pytest.mark.parametrize(("precision", "rounding"), [("f64", 1e-12), ("f32", 1e-6)])
def test_edges_give_the_right_price_without_a_flag(device, precision, rounding):
    options = [PLAIN | edge for edge in EDGES]
    for option, row in zip(
        options, price(options, "--paths 1e6 --precision", precision, device), strict=True
    ):
        truth = black_scholes(option)
        assert abs(float(row["price"]) - truth) <= 4.5 * float(row["std_error"]) + rounding * truth, option
        assert float(row["reference"]) == pytest.approx(truth, rel=1e-9)
        assert row["flags"] == "", option


def test_a_narrow_option_on_a_large_spot_keeps_its_error_bar():
    """At the money, the payoff is the positive part of a normal whose deviation is spot × vol."""
    [row] = price([PLAIN | {"spot": 1e6, "strike": 1e6, "rate": 0, "vol": 1e-4}], "--paths 1e6")
    deviation = 1e6 * 1e-4 * math.sqrt(1 / 2 - 1 / (2 * math.pi))
    assert float(row["std_error"]) == pytest.approx(deviation / 1000, rel=0.01)


def test_a_run_too_short_for_many_paths_to_pay_is_flagged():
    book = [PLAIN | {"strike": 140}, PLAIN | {"vol": 0}]
    assert [row["flags"] for row in price(book, "--paths 50")] == ["few-paid", ""]
    assert [row["flags"] for row in price(book, "--paths 1e4")] == ["", ""]


def test_a_price_keeps_its_random_numbers_when_the_book_is_edited():
    kept = PLAIN | {"id": "kept"}
    [alone] = price([kept], "--paths 1e4")
    assert price([PLAIN | {"id": "new", "vol": 0.3}, kept], "--paths 1e4")[1] == alone
    [doubled] = price([kept | {"spot": 200, "strike": 200}], "--paths 1e4")
    assert float(doubled["price"]) == 2 * float(alone["price"])


@pytest.mark.parametrize("paths", [2, 3, 1023, 1025, 4097])
def test_exactly_the_paths_asked_for_are_drawn(device, paths):
    assert price([PLAIN], "--paths", paths, device)[0]["paths"] == str(paths)


def test_the_generated_book_takes_its_paths_as_a_product():
    directory = compute("price --n-samples-per-thread 100 --n-threads-per-option 1000")
    rows = read_csv(directory / "results.csv")
    assert [row["paths"] for row in rows] == ["100000"] * 1000
    errors = [float(row["price"]) - float(row["reference"]) for row in rows]
    rms = math.sqrt(sum(error**2 for error in errors) / 1000)
    assert summary(directory)["result"]["rms_error"] == pytest.approx(rms)
    assert rms == pytest.approx(math.sqrt(sum(float(row["std_error"]) ** 2 for row in rows) / 1000), rel=0.3)


def test_the_generated_book_has_no_flag_and_its_errors_cover(device):
    """Its strikes run from a thirtieth of the spot to twenty times it."""
    rows = results("price --paths 1e5", device)
    assert {row["flags"] for row in rows} == {""}
    assert all(0 < float(row["std_error"]) < 0.05 * float(row["price"]) for row in rows)
    distances = [abs(float(r["price"]) - float(r["reference"])) / float(r["std_error"]) for r in rows]
    assert max(distances) < 4.5
    assert 920 <= sum(distance < 1.96 for distance in distances) <= 980


def test_an_id_stays_text_in_the_results():
    ids = ["=1+1", "@cmd", 'a,"b"', "two\nlines", "007", "Zürich"]
    rows = price([PLAIN | {"id": text} for text in ids], "--paths 100")
    assert [row["id"] for row in rows] == ["'=1+1", "'@cmd", *ids[2:]]


def test_an_id_stays_text_in_the_report():
    book = write_csv("book.csv", [PLAIN | {"id": "<script>alert(1)</script>", "<b>": 1}])
    page = (compute("price --paths 1000 --book", book) / "report.html").read_text()
    assert "&lt;script&gt;alert(1)" in page and "<script" not in page and "<b>" not in page


def test_the_summary_names_ignored_and_defaulted_columns():
    Path("book.csv").write_text("type,spot,strike,maturity,rate,vol,Trader\ncall,1,1,1,0,0.2,x\n")
    notes = summary(compute("price --paths 100 --book book.csv"))["run"]["notes"]
    assert notes["ignored_columns"] == ["Trader"]
    assert {"id", "dividend"} <= set(notes["defaulted_columns"])
