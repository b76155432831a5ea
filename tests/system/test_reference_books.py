"""Early exercise, dividends, curves, several assets, autocalls and local vol, against outside values."""

import math

import pytest
from harness import DATA, read_csv, results, write_csv
from pricing import is_within

NO_TERMS = {"expected", "tolerance", "std_error", "european_price", "published_low", "published_high"}
NO_TERMS |= {"note", "source", "delta", "gamma", "vega", "rho"}
MARKET = ["--market", DATA / "market.csv"]
BOOKS = ("early_exercise", "cash_dividends", "curves", "seasoned", "multi_asset", "autocall", "local_vol")


def priced(name, *arguments):
    """Each row of a reference book beside its result."""
    rows = read_csv(DATA / f"{name}.csv")
    terms = [{column: cell for column, cell in row.items() if column not in NO_TERMS} for row in rows]
    market = MARKET if name == "local_vol" else []
    found = results("price --book", write_csv("book.csv", terms), *market, "--paths 2e5", *arguments)
    return zip(rows, found, strict=True)


@pytest.mark.parametrize("name", BOOKS)
def test_every_price_is_right_with_no_method_named(name):
    most_error = 0.02 if name == "local_vol" else 0.01
    for row, result in priced(name):
        assert is_within(result, float(row["expected"]), float(row["tolerance"])), (row, result)
        assert float(result["std_error"]) < most_error * max(float(row["expected"]), 1), result
        assert result["flags"] == ""


@pytest.mark.parametrize("name", ["early_exercise", "cash_dividends", "multi_asset", "autocall"])
def test_every_greek_is_right(name):
    rows = [row for row, _ in priced(name, "--greeks --lower-bound")]
    risk = read_csv("run-0/risk.csv")
    checked = 0
    for row in rows:
        for greek in ("delta", "gamma", "vega", "rho"):
            if not row.get(greek):
                continue
            found = [line for line in risk if (line["id"], line["greek"]) == (row["id"], greek)]
            for text, line in zip(row[greek].split(), found, strict=True):
                last_digit = 10.0 ** -len(text.partition(".")[2])
                allowed = 4.5 * float(line["std_error"]) + max(1e-3 * abs(float(text)), last_digit)
                assert abs(float(line["value"]) - float(text)) <= allowed, (text, line)
                checked += 1
    assert checked >= 9


def test_a_regressions_price_and_error_cover_the_published_bounds():
    for row, result in priced("multi_asset"):
        assert result["method"] == ("regression" if row["exercise"] == "bermudan" else "paths")
        if row["published_low"]:
            reach = 3 * float(result["std_error"])
            assert (
                float(row["published_low"]) - reach
                < float(result["price"])
                < float(row["published_high"]) + reach
            )


def test_local_vol_reprices_every_quote():
    def black_scholes(quote, sign):
        years, strike, vol = (float(quote[column]) for column in ("maturity", "strike", "value"))
        forward, deviation = 100 * math.exp(0.02 * years), vol * math.sqrt(years)
        upper = math.log(forward / strike) / deviation + deviation / 2
        chances = [math.erfc(-sign * d / math.sqrt(2)) / 2 for d in (upper, upper - deviation)]
        return sign * math.exp(-0.03 * years) * (forward * chances[0] - strike * chances[1])

    quotes = [quote for quote in read_csv(DATA / "market.csv") if quote["quote"] == "vol"]
    signs = [1 if float(quote["strike"]) > 100 else -1 for quote in quotes]
    book = [
        {"underlying": "ACME", "model": "local-vol", "type": "call" if sign > 0 else "put"}
        | {column: quote[column] for column in ("maturity", "strike")}
        for quote, sign in zip(quotes, signs, strict=True)
    ]
    found = results("price --book", write_csv("book.csv", book), *MARKET, "--paths 3e4")
    assert len(found) > 100
    for quote, sign, result in zip(quotes, signs, found, strict=True):
        assert is_within(result, black_scholes(quote, sign), 0.002), (quote, result)


def test_americans_at_the_edges_and_an_average_strike():
    """The first three are QuantLib's. The last is NumPy's, on 1e6 paths with fixings from 1/12 to 1."""
    american = {"exercise": "american", "type": "put", "maturity": 1, "dividend": 0}
    book = [
        american | {"spot": 36, "strike": 40, "rate": "-1.2%", "vol": "20%"},
        american
        | {"spot": 80, "strike": 100, "maturity": 0.5, "rate": "5%", "dividend": "2%", "vol": "0.1%"},
        american | {"type": "call", "spot": 100, "strike": 100, "rate": "4%", "vol": "25%"},
        {
            "product": "asian",
            "type": "call",
            "spot": 100,
            "maturity": 1,
            "rate": "3%",
            "dividend": "1%",
            "vol": "25%",
        }
        | {"average": "arithmetic", "fixings": 12},
    ]
    found = results("price --book", write_csv("book.csv", book), "--paths 1e6")
    for row, wanted, allowance in zip(found, (5.7951, 20, 11.837, 5.765), (5e-5, 0, 5e-4, 0.02), strict=True):
        assert is_within(row, wanted, allowance), row
