"""Books as people save them."""

from pathlib import Path

import pytest
from harness import answer, compute, refusal

HEADER = "id,type,spot,strike,maturity,rate,vol\n"
CLEAN = HEADER + "a,call,1234.5,1200,0.5,0.045,0.2\nb,put,99,100,2,-0.01,0.07\n"

SAME = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "upper case": CLEAN.upper().replace("\nA,", "\na,").replace("\nB,", "\nb,"),
    "title and blank rows": "Desk 4, close of business\n,,,\n\n"
    + CLEAN.replace("\nb", "\n,,,,,,\n\nb")
    + "\n\n",
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "spaces": CLEAN.replace(",", " , "),
    "no last newline": CLEAN.rstrip(),
    "percentages and letters": HEADER + "a,C,1234.5,1200,0.5,4.5%,20%\nb,P,99,100,2,-1%,7 %\n",
    "thousands": HEADER + 'a,call,"1,234.50","1,200",.5,4.5e-2,0.20\nb,put,$99,100,2,-0.01,0.07\n',
    "another order": "vol,rate,maturity,strike,spot,type,id,note\n"
    "0.2,0.045,0.5,1200,1234.5,call,a,x\n0.07,-0.01,2,100,99,put,b,y\n",
}


def priced(text, *arguments):
    Path("book.csv").write_bytes(text.encode())
    return answer(compute("price --cpu --paths 1000 --book book.csv", *arguments))


def refused(text, *arguments):
    Path("book.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    message = refusal("price --cpu --book book.csv", *arguments)
    assert not Path("runs").exists()
    return message


@pytest.mark.parametrize("form", SAME)
def test_another_form_gives_the_same_bytes(form):
    assert priced(SAME[form]) == priced(CLEAN)


def test_a_desks_own_headers_can_be_named():
    own = CLEAN.replace("type", "Call/Put").replace("spot", "Px Last")
    assert priced(own, "--column type=Call/Put --column", ["spot=Px Last"]) == priced(CLEAN)
    assert "missing column type, spot" in refused(own)
    assert 'no header is "Kind"' in refused(own, "--column type=Kind")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,call,100,100,1,0.05,20", 'line 2, vol: "20" is 2000%; write 0.2 or 20%'),
        ("a,call,100,100,1,4.5,0.2", 'line 2, rate: "4.5" is 450%'),
        ("a,call,-100,100,1,0.05,0.2", "line 2, spot:"),
        ("a,call,100,100,-1,0.05,0.2", "line 2, maturity:"),
        ("a,call,100,100,1,0.05,-0.2", "line 2, vol:"),
        ("a,call,nan,100,1,0.05,0.2", 'spot: "nan" is not a number'),
        ("a,call,100,,1,0.05,0.2", "line 2, strike: the empty cell"),
        ("a,straddle,100,100,1,0.05,0.2", "line 2, type:"),
        ("a,call,100,100,1,0,05,0,2", "line 2: 9 cells under 7 headers"),
        ("a,call,100,100,100,0.05,4", "line 2, vol:"),
        ("a,call,1,1,1,0,0.2\na,put,1,1,1,0,0.2", "line 3, id:"),
    ],
)
def test_a_bad_row_is_refused_with_its_line_and_column(row, cause):
    assert cause in refused(HEADER + row + "\n")


def test_all_bad_rows_are_named_at_once():
    message = refused(HEADER + "a,call,x,1,1,0,0.2\nb,call,1,1,1,0,0.2\n\nc,call,1,1,1,0,20\n")
    assert "line 2, spot" in message and "line 5, vol" in message and "line 3" not in message


def test_a_number_that_could_be_two_is_refused():
    assert "could be 1.234 or 1234" in refused(HEADER.replace(",", ";") + "a;call;1.234;100;1;5%;20%\n")


DATED = "id,type,spot,strike,expiry,rate,vol\na,call,100,100,{},0.05,0.2\n"


@pytest.mark.parametrize(
    "date",
    [
        "2027-03-19",
        "2027/3/19",
        "20270319",
        "19.03.2027",
        "19-Mar-27",
        '"March 19, 2027"',
        "3/19/2027",
        "19/03/2027",
        "2027-03-19 00:00:00",
    ],
)
def test_an_expiry_date_counts_days_over_365(date):
    assert priced(DATED.format(date), "--valuation-date 2027-01-05") == priced(
        HEADER + "a,call,100,100,0.2,0.05,0.2\n"
    )


@pytest.mark.parametrize(
    ("date", "cause"),
    [
        ("03/04/2027", "could be 2027-03-04 or 2027-04-03"),
        ("2027-02-30", "is not a date"),
        ("2026-12-31", "before the valuation date"),
    ],
)
def test_a_doubtful_expiry_is_refused(date, cause):
    message = refused(DATED.format(date), "--valuation-date 2027-01-05")
    assert "line 2, expiry" in message and cause in message


def test_dates_need_their_column_and_a_valuation_date():
    assert "needs --valuation-date" in refused(DATED.format("2027-03-19"))
    assert "--column expiry=maturity" in refused(HEADER + "a,call,100,100,2027-03-19,0.05,0.2\n")


@pytest.mark.parametrize(
    ("headers", "cells", "cause"),
    [
        ("product", "swap", 'product: "swap" is not one of'),
        ("product", "barrier", "missing column barrier_type"),
        ("product,barrier_type,barrier", "barrier,sideways,1", "line 2, barrier_type"),
        ("kind,barrier_type,barrier", "barrier,up-out,2", "names no product"),
        ("product,average,fixings", "asian,arithmetic,2.5", "line 2, fixings"),
        ("product,average,fixings,first_fixing", "asian,arithmetic,4,2", "line 2, first_fixing"),
        ("model", "heston", "missing column heston_v0"),
        ("model,jump_rate,jump_mean,jump_vol", "merton,-1,0,0", "line 2, jump_rate"),
    ],
)
def test_bad_terms_of_a_product_or_model_are_refused(headers, cells, cause):
    assert cause in refused(f"{HEADER[:-1]},{headers}\na,call,1,1,1,0,0.2,{cells}\n")


def test_products_may_be_spelt_as_desks_spell_them():
    book = HEADER[:-1] + ",product,barrier_type,barrier,model\na,call,1,1,1,0,0.2,{},{},0.9,{}\n"
    assert priced(book.format("Barrier", "Down and Out", "Black Scholes")) == priced(
        book.format("barrier", "down-out", "")
    )


@pytest.mark.parametrize("header", ["exercise", "Exercise Style", "style"])
def test_american_exercise_is_refused(header):
    message = refused(HEADER[:-1] + f",{header}\na,call,1,1,1,0,0.2,American\n")
    assert f"line 2, {header}" in message and "no early exercise" in message


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (HEADER, "no rows"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (b"PK\x03\x04\xff", "not UTF-8"),
    ],
)
def test_a_file_that_is_no_book_is_refused(content, cause):
    assert cause in refused(content)


def test_a_file_past_the_limit_is_refused_unread():
    with open("book.csv", "wb") as file:
        file.truncate(2**30 + 1)
    assert "larger than 1024 MiB" in refusal("price --book book.csv")
