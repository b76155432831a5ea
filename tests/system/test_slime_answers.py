"""What slime tells a player: the question as it was understood, and what to make of the result."""

import random
import unicodedata
from pathlib import Path

import java
import pytest
from harness import read_csv, refusal, run, summary, write_csv

WORLD = 53969095187374


def slime_chunks(seed, count=30, reach=60):
    chunks = [(x, z) for x in range(-reach, reach) for z in range(-reach, reach)]
    random.Random(1).shuffle(chunks)
    found = (chunk for chunk in chunks if java.is_slime(seed, *chunk))
    return [next(found) for _ in range(count)]


def write_notes(chunks):
    return write_csv("notes.csv", [{"x": x, "z": z, "slime": 1} for x, z in chunks])


def ask(*arguments):
    """What stdout shows, and the rows of the result."""
    shown = run("slime --cpu --fresh --out run", *arguments).out
    return shown, read_csv("run/results.csv")


@pytest.mark.parametrize("seed", [86420, -5, 2**31 - 1, -(2**31), java.hash_code("Glacier")])
def test_a_typed_seed_is_kept_and_pointed_out(seed):
    shown, rows = ask("--full-seeds --observations", write_notes(slime_chunks(seed, 24)))
    own = [int(row["world_seed"]) for row in rows if int(row["seed"]) == seed & java.MASK]
    assert own[0] == seed and own.count(seed) == 1
    assert str(seed) in Path("run/seeds.txt").read_text().split()
    assert str(seed) in summary("run")["result"]["typed_seeds"].split(", ")
    assert f"try {summary('run')['result']['typed_seeds']}: a text seed" in shown


@pytest.mark.parametrize("seed", [2**31, -(2**31) - 1])
def test_a_seed_past_32_bits_is_not_called_typed(seed):
    _, rows = ask(f"--full-seeds --start {seed} --count 1 --observations", write_notes(slime_chunks(seed, 3)))
    assert rows and "typed_seeds" not in summary("run")["result"]


def test_a_cut_list_says_how_to_seek_only_typed_seeds():
    file = write_notes(slime_chunks(-77, 16))
    shown, _ = ask("--max-results 5 --observations", file)
    advised = "--start -2147483648 --count 2^32"
    assert advised in shown
    assert "-77" in [row["world_seed"] for row in ask(advised, "--full-seeds --observations", file)[1]]


def test_a_wrong_note_gets_the_advice_to_tolerate_and_is_then_named():
    chunks = slime_chunks(WORLD)
    assert not java.is_slime(WORLD, 25, 40)
    chunks.insert(22, (25, 40))
    shown, rows = ask("--observations", write_notes(chunks))
    assert not rows and "31 noted chunks" in shown and "--tolerate 1" in shown
    assert "--tolerate 1" in Path("run/report.html").read_text()

    shown, rows = ask("--tolerate 1 --observations notes.csv")
    assert {row["seed"]: row["contradicts"] for row in rows}[str(WORLD)] == "(25, 40)"
    assert "line 24, that chunk 25, 40 is slime" in shown and "No match" not in shown

    shown, rows = ask(f"--world-seed {WORLD} --observations notes.csv")
    assert not rows and "contradicts 1 of 31 notes" in shown and "line 24" in shown


def test_each_match_of_a_pattern_names_its_wrong_chunks():
    _, rows = ask("--world-seed 7 --pattern SS./_SS --tolerate 2 --area -30 -30 30 30")
    assert len(rows) > 50
    for row in rows:
        x, z = int(row["x"]), int(row["z"])
        cells = [
            (x, z, True),
            (x + 1, z, True),
            (x + 1, z + 1, True),
            (x + 2, z, False),
            (x + 2, z + 1, True),
        ]
        wrong = [str((i, j)) for i, j, slime in cells if java.is_slime(7, i, j) != slime]
        assert row["contradicts"] == " ".join(wrong)


def test_notes_in_the_other_unit_get_the_advice_on_blocks():
    chunks = slime_chunks(WORLD)
    shown, rows = ask("--observations", write_notes([(16 * x + 3, 16 * z + 9) for x, z in chunks]))
    assert not rows and "read as chunk coordinates" in shown and "add --blocks" in shown
    assert str(WORLD) in [row["seed"] for row in ask("--blocks --observations notes.csv")[1]]
    shown, rows = ask("--blocks --observations", write_notes(slime_chunks(WORLD, reach=250)))
    assert not rows and "read as block coordinates" in shown and "leave out --blocks" in shown


def test_a_map_with_no_position_is_told_where_it_was_sought():
    Path("map.txt").write_text(
        "\n".join("".join(".#"[java.is_slime(WORLD, x, z)] for x in range(16)) for z in range(16))
    )
    shown, rows = ask("--pattern-file map.txt")
    assert not rows and "16 x 16 pattern" in shown and "--x and --z" in shown
    assert "chunk 51069, 419124 (block 817104, 6705984), which is the default" in shown
    for half in ("--x 0", "--z 0"):
        assert "give both --x and --z" in refusal("slime --pattern-file map.txt", half)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("--pattern s.#/?S. --x -1 --z 31 --blocks --count 9", ["S.S/_S.", "chunk -1, 1 (block -16, 16)"]),
        ("--method scan --count 1000", ["1000 seeds from 0", "leave out --start, --count and --method"]),
        (
            "--world-seed 3 --min-count 90 --area 0 0 9 9",
            ["at least 90", "to chunk 9, 9", "Lower --min-count"],
        ),
        ("--world-seed 3 -n 4 --area 0 0 9 9", ["the seed 3", "--area", "expect 1e-14 matches"]),
    ],
)
def test_every_kind_of_search_prints_its_question_and_what_to_try(line, said):
    shown, _ = ask(line)
    assert [words for words in said if words not in shown] == []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("14888599545910982293", 14888599545910982293 - 2**64),
        ("\u2212123", -123),
        ("[123]", 123),
        ("123L", 123),
        ("Seed: [-1,234]", -1234),
        ("my world", None),
    ],
)
def test_a_seed_that_is_hashed_is_said_to_be(typed, meant):
    ended = run("slime --cpu --x 0 --z 0", [f"--world-seed={typed}"])
    for text in (ended.out, ended.log):
        assert f"the seed {java.hash_code(typed)}: " in text and "hashed as text" in text
        assert f"--world-seed {meant}\n" in text if meant else "If you meant" not in text


def test_the_digits_of_any_script_are_a_number_as_in_java():
    zeros = [code for code in range(2**16) if unicodedata.decimal(chr(code), None) == 0]
    for first in range(0, len(zeros), 18):
        typed = "".join(chr(zero + 9) for zero in zeros[first : first + 18])
        shown, _ = ask("--x 0 --z 0 --world-seed", [typed])
        assert f"the seed {int(typed)}\n" in shown
