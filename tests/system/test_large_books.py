"""A book that is read and written in parts gives what it would in one piece, on one core or on several."""

import csv
import io
import os
import random
from pathlib import Path

import pytest
from books import save
from harness import Started, answer, command, read_csv, stop_midway, summary
from pricing import black_scholes

ROWS = 9000
COLUMNS = ["id", "type", "spot", "strike", "maturity", "rate", "vol", "remark"]
JOB = "price --cpu --paths 64 --book book.csv"
ONE_CORE = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]


def long_book(seed=1):
    """Parts often end inside a quoted id, whose lines would pass for rows."""
    draw = random.Random(seed)
    return [
        {
            "id": f"é€{row}" + draw.choice(["", '\n"x",call,1,1,1,0,0.2,\nx,put,1,1,1,0,0.2,\nx']),
            "type": draw.choice(["call", "put"]),
            "spot": round(draw.uniform(90, 110), 2),
            "strike": 100,
            "maturity": 1,
            "rate": 0.03,
            "vol": 0.25,
            "remark": "",
        }
        for row in range(ROWS)
    ]


def save_book(rows, **dialect):
    """Returns the line on which each row starts."""
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, **dialect)
    writer.writeheader()
    lines, line = [], 2
    for place, row in enumerate(rows):
        if place % 1000 == 999:
            text.write("\n# a comment\n")
            line += 2
        lines.append(line)
        writer.writerow(row)
        line += 1 + str(row["id"]).count("\n")
    save(text.getvalue())
    return lines


def on_one_core_and_on_all(*arguments, expect=0):
    return [
        Started(launcher + command(JOB, *arguments, "--out", name)).wait(expect)
        for name, launcher in (("one", ONE_CORE), ("all", []))
    ]


def refusal_of_book(*arguments):
    one, several = on_one_core_and_on_all(*arguments, expect=2)
    assert one.error == several.error
    return one.error.splitlines()


@pytest.mark.parametrize("method", ["", "--greeks", "--target-error 0.3 --paths 8192"])
def test_every_row_comes_back_in_its_place_with_the_same_bytes(method):
    rows = long_book()
    save_book(rows)
    one, _ = on_one_core_and_on_all(method)
    assert f"and {ROWS - 10} more" in one.out
    assert answer("one") == answer("all") and summary("one")["job"] == summary("all")["job"]
    results = read_csv("all/results.csv")
    assert [row["id"] for row in results] == [row["id"] for row in rows]
    expected = [black_scholes(row | {"dividend": 0}) for row in rows]
    assert [float(row["reference"]) for row in results] == pytest.approx(expected, rel=1e-9)


def test_the_book_is_the_same_job_wherever_its_parts_end():
    save_book(long_book())
    stop_midway(JOB, "--paths 1e6", out="run")
    hashed = summary("run")["job"]["inputs"]
    assert hashed == {"book": "9e961b32bc46a803"}, "as furrow 1.0 hashes it, in one piece"
    save_book(long_book(), lineterminator="\r", delimiter=";", quoting=csv.QUOTE_ALL)
    stop_midway(JOB, "--paths 1e6", out="run")
    assert summary("run")["job"]["inputs"] == hashed


def test_a_row_with_no_id_has_its_number():
    save_book([row | {"id": ""} for row in long_book()])
    on_one_core_and_on_all()
    assert [row["id"] for row in read_csv("all/results.csv")] == [str(row + 1) for row in range(ROWS)]


@pytest.mark.parametrize("seed", range(3))
def test_every_bad_row_is_named_in_order_by_its_line(seed):
    rows = long_book(seed)
    bad = sorted(random.Random(seed).sample(range(ROWS), 1 + 60 * seed))
    for place in bad:
        rows[place]["spot"] = "abc"
    lines = save_book(rows)
    expected = [f'book.csv line {lines[place]}, spot: "abc" is not a number' for place in bad]
    assert refusal_of_book() == expected[:100] + ["and 21 more bad rows"] * (len(bad) > 100)


def test_an_id_that_repeats_in_another_part_names_its_first_line():
    rows = long_book()
    for place in (3, 5000, ROWS - 1):
        rows[place]["id"] = "twin"
    lines = save_book(rows)
    assert refusal_of_book() == [
        f'book.csv line {lines[place]}, id: "twin" repeats the id twin of line {lines[3]}'
        for place in (5000, ROWS - 1)
    ]


@pytest.mark.parametrize(
    ("first", "last", "blamed", "words"),
    [
        ({"vol": 2}, {"vol": "25%"}, 0, "has no %"),
        ({}, {"remark": "down-and-out"}, -1, "may be a term"),
        ({"strike": "100.000"}, {"spot": "99,5"}, 0, "could be 100 or 100000"),
    ],
)
def test_a_fault_that_only_the_whole_book_shows_is_found(first, last, blamed, words):
    rows = long_book()
    rows[0] |= first
    rows[-1] |= last
    lines = save_book(rows)
    (message,) = refusal_of_book()
    assert f"line {lines[blamed]}," in message and words in message


def test_a_bad_byte_far_into_the_book_is_named_by_its_line():
    rows = long_book()
    rows[8000]["id"] = rows[8900]["id"] = "broken"
    lines = save_book(rows)
    save(Path("book.csv").read_bytes().replace(b"broken", b"\xe9t\xe9"))
    assert f"line {lines[8000]} is not UTF-8" in refusal_of_book()[0]
