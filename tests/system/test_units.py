"""A unit that a book states is honoured, and a number whose unit is in doubt is refused."""

import pytest
from books import HEADER, computed, priced, refused
from harness import read_csv

ROW = {"type": "call", "spot": 100, "strike": 100, "maturity": 1, "rate": "4%", "dividend": 0, "vol": "25%"}


def book(column, header, cell):
    row = {name: value for name, value in ROW.items() if name != column} | {header: cell}
    return f"{','.join(row)}\n{','.join(map(str, row.values()))}\n"


@pytest.mark.parametrize(
    ("column", "header", "cell", "meaning"),
    [
        ("maturity", "Maturity (days)", 73, 0.2),
        ("maturity", "DTE", 73, 0.2),
        ("maturity", "Days to Expiry", 146, 0.4),
        ("maturity", "time_to_expiry_weeks", 73, 1.4),
        ("maturity", "Maturity [months]", 18, 1.5),
        ("maturity", "maturity_years", 2, 2),
        ("maturity", "maturity", "6M", 0.5),
        ("maturity", "maturity", "73 days", 0.2),
        ("maturity", "DTE", "1Y", 1),
        ("rate", "Rate (%)", 0.5, "0.5%"),
        ("rate", "Rate (%)", "4.1%", "4.1%"),
        ("rate", "ratebps", -35, "-0.35%"),
        ("dividend", "Div Yield (%)", 0.4, "0.4%"),
        ("vol", "Vol (%)", 4.5, "4.5%"),
        ("vol", "implied_vol_pct", 7, "7%"),
    ],
)
def test_a_stated_unit_is_honoured(column, header, cell, meaning):
    assert priced(book(column, header, cell)) == priced(book(column, column, meaning))


@pytest.mark.parametrize(
    ("column", "header", "cell", "price"),
    [("maturity", "Days left", 30, 3.02), ("rate", "3 month SOFR %", 0.5, 10.17)],
)
def test_a_unit_is_honoured_in_a_desks_own_header(column, header, cell, price):
    run = computed(book(column, header, cell), ["--column", f"{column}={header}"])
    assert float(read_csv(run / "results.csv")[0]["reference"]) == pytest.approx(price, abs=5e-3)


@pytest.mark.parametrize(
    ("column", "header", "cell", "cause"),
    [
        ("maturity", "Business Days", 21, "cannot convert"),
        ("maturity", "Days (trading)", 21, "cannot convert"),
        ("maturity", "maturity", "21bd", "a tenor such as 30d"),
        ("dividend", "Dividend (USD)", 0.05, "or cash_dividends"),
        ("dividend", "Div ($)", 0.05, "or cash_dividends"),
        ("strike", "Strike (%)", 105, "is a percentage"),
        ("vol", "Daily Vol", 0.015, "is not yearly"),
        ("vol", "Vol (%)", 0.25, "looks like fractions"),
        ("dividend", "dividend", 0.04, "has no %"),
        ("rate", "rate", 0.75, "write 75% or 0.75%"),
        ("vol", "vol", 4.5, "write 450% or 4.5%"),
    ],
)
def test_a_unit_that_is_in_doubt_or_cannot_be_converted_is_refused(column, header, cell, cause):
    assert cause in refused(book(column, header, cell), ["--column", f"{column}={header}"])


def test_a_later_rows_percentage_puts_a_bare_number_in_doubt():
    rows = HEADER + "a,call,100,100,1,0.75,0.25\nb,call,100,100,1,4%,0.25\n"
    assert 'line 2, rate: "0.75" has no %' in refused(rows)
    assert priced(rows.replace("4%", "0.04")) == priced(rows.replace("0.75", "75%"))
