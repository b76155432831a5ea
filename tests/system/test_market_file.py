"""The file of --market: rows take its quotes, however it is saved, and what is wrong with it is named."""

from pathlib import Path

import pytest
from books import computed, refused, save
from harness import ROOT, answer, read_csv, refusal, results, summary
from pricing import PLAIN, black_scholes, is_within

OPTIONS = "--market market.csv --valuation-date 2027-01-01"
HEADER = "underlying,quote,maturity,strike,value\n"
MARKET = HEADER + (
    ",rate,0.2,,0.03\n,rate,2,,0.04\n"
    "ACME,spot,,,100\nACME,dividend,,,0.01\n"
    "ACME,vol,0.2,90,0.26\nACME,vol,0.2,100,0.24\nACME,vol,0.2,110,0.23\n"
    "ACME,vol,1,90,0.26\nACME,vol,1,100,0.25\nACME,vol,1,110,0.24\n"
    "BOLT,spot,,,50.5\nBOLT,vol,,,0.3\nBOLT,cash_dividend,0.2,,1.25\n"
    "ACME BOLT,correlation,,,0.4\n"
)
COLUMNS = "underlying,product,model,type,strike,maturity\n"
BOOK = COLUMNS + "ACME,,,call,90,0.2\nBOLT,,,put,50,1\nACME BOLT,basket,black-scholes,call,75,1\n"


def priced_in(market, book=BOOK):
    Path("market.csv").write_text(market)
    return computed(book, OPTIONS)


def refused_in(market, book=BOOK):
    Path("market.csv").write_text(market)
    return refused(book, OPTIONS)


def test_a_vanilla_takes_the_implied_vol_at_its_strike_and_maturity():
    row = read_csv(priced_in(MARKET) / "results.csv")[0]
    terms = {"strike": 90, "maturity": 0.2, "rate": 0.03, "dividend": 0.01, "vol": 0.26}
    assert float(row["reference"]) == pytest.approx(black_scholes(PLAIN | terms))


def test_an_asset_with_no_surface_keeps_its_vol_beside_one_that_has():
    book = "underlying,product,type,strike,maturity,weights\nACME BOLT,basket,put,50,1,0 1\nBOLT,,put,50,1,\n"
    Path("market.csv").write_text(MARKET)
    save(book)
    basket, vanilla = results("price --cpu --paths 1e5 --market market.csv --book book.csv")
    assert is_within(basket, float(vanilla["price"])) and float(basket["std_error"]) < 0.05


def test_a_market_saved_another_way_is_the_same_job():
    lines = MARKET.splitlines(keepends=True)
    forms = [
        MARKET.replace(",", ";").replace(".", ","),
        MARKET.lower().replace("cash_dividend", "Cash Dividend"),
        "Close of business\n\n" + HEADER + ",,,,\n".join(reversed(lines[1:])),
        MARKET.replace("maturity", "expiry")
        .replace(",0.2,", ",2027-03-15,")
        .replace(",1,", ",1-Jan-28,")
        .replace(",2,", ",20281231,"),
        MARKET.replace("maturity", "expiry")
        .replace(",0.2,", ",2027-03-15,")
        .replace(",1,", ",1Y,")
        .replace(",2,", ",24M,"),
        MARKET.replace(",0.2,", ",73d,").replace(",0.03\n", ",3%\n").replace(",0.26\n", ",26%\n"),
        MARKET.replace("ACME BOLT", "BOLT/ACME") + '"ACME, BOLT",correlation,,,40%\n' + lines[3],
        MARKET.replace("ACME BOLT", "") + "CORE,spot,,,7\nBOLT,cash_dividend,-0.1,,1\n",
    ]
    clean = priced_in(MARKET)
    for form in forms:
        run = priced_in(form)
        assert answer(run) == answer(clean) and summary(run)["job"] == summary(clean)["job"], form


@pytest.mark.parametrize(
    ("quote", "other"), [(",0.4\n", ",0.41\n"), (",1.25", ",1.3"), ("110,0.24", "110,0.241")]
)
def test_another_quote_makes_another_job(quote, other):
    assert summary(priced_in(MARKET.replace(quote, other)))["job"] != summary(priced_in(MARKET))["job"]


def test_each_bad_line_is_named():
    faults = {
        "ACME,spot,,,101": "differs from the same quote on line 4",
        "BOLT-ACME,correlation,,,0.5": "differs from the same quote on line 15",
        "BOLT,vol,1,,0.3": "on line 13 it has no maturity",
        "ACME,borrow,,,0.01": "is not one of: spot, rate",
        "ACME,correlation,,,0.5": "needs two",
        "ACME,cash_dividend,,,1": "needs its ex-date",
        "BOLT,cash_dividend,0.2,,3": "add them together",
        "BOLT,cash_dividend,0.2,,1.25": "add them together",
        "CORE,vol,1,90%,0.2": "strikes are prices",
        "CORE,spot,1,,5": "is not for a spot",
        "CORE,vol,,100,0.2": "needs a maturity",
        "CORE,rate,1,100,0.02": "is for a vol",
        "CORE,vol,-1,,0.2": "is before today",
        "CORE,vol,,,20": "is 2000%",
        "CORE,dividend,0.5,,1.25": "looks like cash",
        "CORE,spot,,,": "needs a number",
        "DART,dividend,,,2%": "unlike the dividend on line 5",
    }
    lines = refused_in(MARKET + "\n".join(faults) + "\n").splitlines()
    assert len(lines) == len(faults)
    for number, (line, cause) in enumerate(zip(lines, faults.values(), strict=True), 16):
        assert line.startswith(f"market.csv line {number}, ") and cause in line


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("BOLT,spot,,,50.5\n", "needs the spot of BOLT, which market.csv lacks"),
        ("BOLT,vol,,,0.3\n", "needs the vol of BOLT"),
        ("ACME BOLT,correlation,,,0.4\n", "needs the correlation of ACME and BOLT"),
        (",rate,0.2,,0.03\n,rate,2,,0.04\n", "needs the rate of ACME"),
        (",rate,2,,0.04\n", "a rate curve of BOLT from market.csv that ends at 0.2 years"),
    ],
)
def test_a_missing_quote_is_named(line, cause):
    assert cause in refused_in(MARKET.replace(line, ""))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("ACME,,,call,100,1.5", "a vol surface of ACME from market.csv that ends at 1 years"),
        ("BOLT,,local-vol,call,50,1", "needs a surface"),
        ("ACME ACME,best-of,,call,100,1", "names ACME twice"),
    ],
)
def test_a_row_that_the_market_cannot_price_is_refused(row, cause):
    assert cause in refused_in(MARKET, f"{COLUMNS}{row}\n")


def test_arbitrage_refuses_only_the_rows_on_that_surface():
    market = MARKET.replace("ACME,vol,1,100,0.25", "ACME,vol,1,100,0.45")
    message = refused_in(market)
    assert "line 2" in message and "line 3" not in message and "line 4" in message and "arbitrage" in message
    priced_in(market, COLUMNS + "BOLT,,,put,50,1\n")


def test_a_name_that_the_market_lacks_is_noted():
    run = priced_in(MARKET, "underlying,type,spot,strike,maturity,vol\nBLOT,put,50,50,1,0.3\n")
    assert summary(run)["run"]["notes"]["unquoted_underlyings"] == ["BLOT"]


def surface(spot, strikes):
    return f"{HEADER},rate,,,0\nX,spot,,,{spot}\n" + "".join(f"X,vol,1,{strike},0.2\n" for strike in strikes)


ON_X = COLUMNS + "X,,,call,100,1\n"


@pytest.mark.parametrize(
    ("spot", "strikes"),
    [(spot, (80, 100, 120)) for spot in (4000, 250, 140, 70, 48)]
    + [(4000, (0.9, 1, 1.1)), (400, (25, 50, 75))],
)
def test_a_surface_in_moneyness_is_refused(spot, strikes):
    assert "strikes are prices" in refused_in(surface(spot, strikes), ON_X)


@pytest.mark.parametrize(
    ("spot", "strikes"), [(100, (110, 130)), (85, (100, 110, 120)), (112, (80, 90, 100))]
)
def test_a_surface_may_lie_to_one_side_near_the_money(spot, strikes):
    priced_in(surface(spot, strikes), ON_X)


@pytest.mark.parametrize("name", ["BOLTT", "BLOT", "BOLT US", "BOLT.N"])
def test_a_dividend_under_nearly_a_name_in_use_is_refused(name):
    message = refused_in(f"{MARKET}{name},cash_dividend,0.7,,1\n")
    assert f'line 16: "{name}" has no spot' in message and 'nearly "BOLT"' in message


def test_other_names_with_no_spot_and_no_row_are_noted():
    run = priced_in(MARKET + "DART,cash_dividend,0.7,,1\nBOLD,spot,,,5\nACME BLOT,correlation,,,0.1\n")
    assert summary(run)["run"]["notes"]["unused_underlyings"] == ["DART", "ACME BLOT"]


def test_a_list_of_dividends_may_have_names_that_are_alike():
    market = HEADER + "AMD,cash_dividend,0.5,,1\nAMT,cash_dividend,0.5,,2\n"
    run = priced_in(market, "underlying,type,spot,strike,maturity,rate,vol\nAMD,put,50,50,1,0,0.3\n")
    assert summary(run)["run"]["notes"]["unused_underlyings"] == ["AMT"]


@pytest.mark.parametrize("line", [",cash_dividend,0.7,,1", ",spot,,,7", ",vol,1,120,0.24"])
def test_a_quote_under_a_merged_name_is_refused(line):
    message = refused_in(f"{MARKET}{line}\n")
    assert "market.csv line 16" in message and "has no underlying" in message


def test_a_merged_name_is_refused_in_a_market_of_one_underlying():
    assert "has no underlying" in refused_in(surface(100, [90]) + ",vol,1,110,0.2\n", ON_X)


def test_a_market_needs_a_book():
    assert "needs a --book" in refusal("price --market", ROOT / "jobs/price/example-market.csv")
