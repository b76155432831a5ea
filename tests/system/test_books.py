"""Books as people save them."""

import csv
import gzip
import io
import json
import random
from pathlib import Path

import pytest
from books import CLEAN, HEADER, computed, priced, refused, save
from harness import answer, compute, read_csv, refusal, run, stop_midway, summary
from pricing import black_scholes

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
    "an accountant's negative": CLEAN.replace("-0.01", "(1%)"),
    "thousands": HEADER + 'a,call,"1,234.50","1,200",.5,4.5e-2,0.20\nb,put,$99,100,2,-0.01,0.07\n',
    "a comma after each row": HEADER + CLEAN.removeprefix(HEADER).replace("\n", ",\n"),
    "the header again": CLEAN.replace("\nb", "\n" + HEADER + "b"),
    "synonyms": CLEAN.replace("type,spot,strike", "Option Type,UnderlyingPrice,strike_price").replace(
        "vol", "Implied Volatility"
    ),
    "another order": "vol,rate,maturity,strike,spot,type,id,note\n"
    "0.2,0.045,0.5,1200,1234.5,call,a,x\n0.07,-0.01,2,100,99,put,b,y\n",
}


@pytest.mark.parametrize("form", SAME)
def test_another_form_gives_the_same_bytes(form):
    assert priced(SAME[form]) == priced(CLEAN)


@pytest.mark.parametrize("seed", range(12))
def test_a_book_saved_in_a_random_way_reads_alike(seed):
    draw = random.Random(seed)
    ids = ["Société", 'the "big" one', "a,b;c", "two\nlines"]
    rows = [
        [name, draw.choice(["call", "put"]), round(draw.uniform(900, 5000), 2), 1050, 0.75, 0.04, 0.2]
        for name in ids
    ]

    def saved(order, separator, spell, case=str, **dialect):
        text = io.StringIO()
        writer = csv.writer(text, delimiter=separator, **dialect)
        writer.writerow(case(HEADER.strip().split(",")[place]) for place in order)
        for name, kind, *numbers in rows:
            cells = [name, case(kind), *map(spell, numbers)]
            writer.writerow(cells[place] for place in order)
        return text.getvalue()

    marks = str.maketrans(draw.choice([{}, {",": ".", ".": ","}, {",": "\u202f", ".": ","}, {",": "'"}]))
    encoding = draw.choice(["utf-8-sig", "utf-16", "gb18030"])
    text = saved(
        draw.sample(range(7), 7),
        draw.choice(",;\t|"),
        lambda number: f"{number:,}".translate(marks),
        draw.choice([str.upper, str.title]),
        quoting=draw.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
        lineterminator=draw.choice(["\n", "\r\n"]),
    )
    options = "" if encoding == "utf-8-sig" else f"--encoding {encoding}"
    assert priced(text.encode(encoding), options) == priced(saved(range(7), ",", str))


def test_a_desks_own_headers_can_be_named():
    own = CLEAN.replace("type", "Sort").replace("spot", "Px Last")
    assert priced(own, "--column type=Sort --column", ["spot=Px Last"]) == priced(CLEAN)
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


@pytest.mark.parametrize("separator", ";\t|")
def test_a_decimal_mark_that_the_file_does_not_show_must_be_given(separator):
    book = (HEADER + "a,call,18.500,19.000,1,3%,20%\n").replace(",", separator)
    message = refused(book)
    assert "line 2, spot" in message and "--decimal-mark" in message
    assert priced(book, "--decimal-mark comma") == priced(HEADER + "a,call,18500,19000,1,3%,20%\n")
    small = priced(HEADER + "a,call,18.5,19,1,3%,20%\n")
    assert priced(book, "--decimal-mark point") == priced(book.replace("3%", "0.03")) == small
    assert priced(book.replace(separator, ",")) == small
    assert priced(book.replace("vol", f"vol{separator}bid").replace("20%", f"20%{separator}1.25")) == small
    assert "with --decimal-mark comma" in refused(book.replace("3%", "0.03"), "--decimal-mark comma")


WIDE = HEADER[:-1] + ",dividend\n"
WHOLE = "b,call,990,950,0.5,0.04,0.25,0.01\n"


@pytest.mark.parametrize(
    ("book", "cause"),
    [
        (WIDE + "a,call,990,1,050,0.5,0.04,0.25,\n" + WHOLE, "line 2: 9 cells under 8 headers"),
        (WIDE + "a,call,990,1,100,0.5,0.04,0.25,\n", "line 2: 9 cells under 8 headers"),
        (WIDE + "a,call,990,1,050,0.5,0.04,0.25\n", "line 2: 1,050 is two cells"),
        (WIDE + "a,call,99,99,1,5,0.04,0.25,\n" + WHOLE, "line 2: 9 cells under 8 headers"),
        (WIDE + WHOLE + "c,call,99.5,100,2,0.035,0.", 'line 3: the row stops at "0.", under vol'),
        (WIDE + WHOLE + "c,call,99.5,100,2,0.035,0.\n", "cut short"),
        (WIDE + WHOLE + "c,call,99.5,100,2,0.035,0.3", "cut short"),
        (WIDE + WHOLE + "c,call,99.5,100,2,0.035,0.3,0.", "cut short"),
        (CLEAN + WIDE + WHOLE, "line 4 is a second header, unlike the one on line 1"),
        (WIDE + WHOLE + CLEAN, "line 3 is a second header, unlike the one on line 1"),
        (CLEAN.replace(",", ";") + WIDE + WHOLE, "line 4 is a second header"),
        (WHOLE + WIDE + WHOLE.replace("b", "c"), "line 1 looks like a row, but is above the header"),
        (CLEAN + "\nSource: Bloomberg\n", "line 5 looks like a note or a footer"),
        (WIDE + WHOLE.replace("0.01", "#N/A N/A"), "a missing value"),
        (CLEAN + "Total,,1333.5,1300,,,\n", "line 4 looks like a total"),
        (CLEAN + ",Grand total,1333.5,1300,,,\n", "line 4 looks like a total"),
    ],
)
def test_a_damaged_table_is_refused_with_the_cause(book, cause):
    assert cause in refused(book)


def test_a_row_may_leave_out_its_last_empty_cells():
    assert priced(WIDE + CLEAN.removeprefix(HEADER)) == priced(CLEAN)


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
        "2027-03-19T00:00:00Z",
        "3/19/2027 12:00 AM",
        "Fri Mar 19 2027",
        '"Friday, 19 March 2027"',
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
        ("03/04/27", "--date-order"),
        ("2027-03-19 25:00", "is not a date"),
        ("2027-03-19 16:00", "has a time of day, and --valuation-date has none"),
        ("46465", "a spreadsheet's number for 2027-03-19"),
        ("2027-03-19 4:00 PM EST", "names its time zone"),
        ("2027-02-30", "is not a date"),
        ("2026-12-31", "before the valuation date"),
    ],
)
def test_a_doubtful_expiry_is_refused(date, cause):
    message = refused(DATED.format(date), "--valuation-date 2027-01-05")
    assert "line 2, expiry" in message and cause in message


def dated(*dates):
    return DATED.split("\n")[0] + "".join(
        f"\n{row},call,100,100,{date},0.05,0.2" for row, date in enumerate(dates)
    )


def test_the_order_of_day_and_month_comes_from_the_file_or_from_the_option():
    today = "--valuation-date 2026-12-01"
    both = priced(dated("2027-06-04", "2027-03-19"), today)
    assert priced(dated("04/06/2027", "19/03/2027"), today) == both
    assert priced(dated("06/04/2027", "03/19/2027"), today) == both
    assert priced(dated("4/6/27", "19/3/27"), "--date-order dmy --valuation-date 01/12/2026") == both
    assert "line 2, expiry" in refused(dated("04/06/2027", "19/03/2027", "03/19/2027"), today)
    assert "with --date-order mdy" in refused(dated("19/03/2027"), today, "--date-order mdy")


@pytest.mark.parametrize(
    ("expiry", "today", "options"),
    [
        ("2022-02-07 16:00:00", "2022-02-07 09:30:00", ""),
        ("Mon Feb 07 2022 4:00 PM", "2022-02-07T09:30", ""),
        ("2022-02-07T21:00:00Z", "2022-02-07 09:30-05:00", ""),
        ("2022-02-08 01:00", "2022-02-07 18:30", ""),
        ("2022-02-07", "2022-02-07 09:30", "--set expiry_time=4pm"),
    ],
)
def test_times_of_day_count(expiry, today, options):
    book = f"type,spot,strike,expiry,rate,dividend,vol\ncall,4500.53,4500,{expiry},0.2%,1.3%,20%\n"
    [row] = read_csv(computed(book, options, ["--valuation-date", today]) / "results.csv")
    option = {"type": "call", "spot": 4500.53, "strike": 4500, "rate": 0.002, "dividend": 0.013, "vol": 0.2}
    assert float(row["reference"]) == pytest.approx(black_scholes(option | {"maturity": 6.5 / 24 / 365}))


@pytest.mark.parametrize(
    ("expiry", "cause"),
    [
        ("2022-02-07", "--set expiry_time=16:00"),
        ("2022-02-07 16:00Z", "time zone"),
        ("2022-02-07 09:00", "before the valuation date"),
    ],
)
def test_times_that_cannot_be_compared_are_refused(expiry, cause):
    assert cause in refused(dated(expiry), "--valuation-date 2022-02-07T09:30")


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


@pytest.mark.parametrize("header", ["Exercise Style", "style", "A/E"])
def test_american_exercise_is_read_under_its_usual_headers(header):
    book = HEADER[:-1] + ",{}\na,put,1,1,1,0.05,0.2,{}\n"
    american = priced(book.format("exercise", "american"))
    assert priced(book.format(header, "American")) == american != priced(book.format(header, "European"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (HEADER, "no rows"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.encode("utf-16-le"), "not UTF-8"),
        (b"PK\x03\x04\xff", "save a workbook as CSV"),
        (gzip.compress(CLEAN.encode(), mtime=0), "Unpack"),
    ],
)
def test_a_file_that_is_no_book_is_refused(content, cause):
    assert cause in refused(content)


def test_a_file_past_the_limit_is_refused_unread():
    with open("book.csv", "wb") as file:
        file.truncate(2**30 + 1)
    assert "larger than 1024 MiB" in refusal("price --book book.csv")


def test_a_book_of_too_many_rows_is_refused_before_any_is_read():
    assert refused("type,spot,rate\n" + "x\n" * (10**7 + 1)) == (
        "book.csv has more than 10000000 rows, the limit; split it\n"
    )


def test_another_encoding_reads_once_it_is_named():
    book = CLEAN.replace("\nb", "\nSociété €")
    message = refused(book.encode("cp1252"))
    assert "line 3 is not UTF-8" in message and "--encoding" in message
    assert priced(book.encode("cp1252"), "--encoding windows-1252") == priced(book)
    assert "line 3 is not ascii text" in refused(book, "--encoding ascii")
    for name in ("klingon", "ascii//IGNORE"):
        assert "iconv --list" in refused(book, "--encoding", name)


def test_how_a_book_is_read_is_kept_for_resume_and_is_no_part_of_the_job():
    job = "price --cpu --paths 2e7 --book book.csv --valuation-date 2026-12-01T09:30"
    save("id,type,spot,strike,expiry,rate,vol\né,call,18500,19000,2027-06-04 16:00,3%,20%\n")
    clean = compute(job)
    save("id;type;spot;K;expiry;vol;fx_rate\né;call;18.500;19.000;04/06/2027 16:00;20%;2\n".encode("cp1252"))
    reading = "--encoding cp1252 --decimal-mark comma --date-order dmy --column strike=K --set rate=3%"
    stop_midway(job, reading, "--ignore-column fx_rate", out="saved")
    Path("book.csv").unlink()
    assert json.loads(Path("saved/job.json").read_text())["set"] == ["rate=3%"]
    run("resume saved --cpu")
    assert answer("saved") == answer(clean) and summary("saved")["job"] == summary(clean)["job"]
