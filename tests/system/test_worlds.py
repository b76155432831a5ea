"""slime for one world: finding its seed from notes, and finding places in it."""

import random
import re
from pathlib import Path

import java
import pytest
from farming import best_stand
from harness import answer, compute, read_csv, refusal, results, run, summary, write_csv

WORLD = -2152535657050944081


def take_notes(seed, chance, slime=18, others=18, reach=5000):
    wanted, notes = {True: slime, False: others}, []
    while any(wanted.values()):
        x, z = chance.randint(-reach, reach), chance.randint(-reach, reach)
        if wanted[is_slime := java.is_slime(seed, x, z)]:
            wanted[is_slime] -= 1
            notes.append({"x": x, "z": z, "slime": int(is_slime)})
    return notes


def wrong_notes(seed, notes):
    return sum(java.is_slime(seed, note["x"], note["z"]) != note["slime"] for note in notes)


@pytest.mark.parametrize("wrong", [0, -1], ids=["a false no", "a false yes"])
def test_the_seed_is_found_despite_a_wrong_note(wrong, device):
    notes = sorted(take_notes(WORLD, random.Random(1)), key=lambda note: -note["slime"])
    notes[wrong]["slime"] ^= 1
    file = write_csv("notes.csv", notes)
    seeds = [int(row["seed"]) for row in results("slime --tolerate 1 --observations", file, device)]
    assert WORLD & java.MASK in seeds and all(wrong_notes(seed, notes) <= 1 for seed in seeds[::7])
    assert str(WORLD & java.MASK) not in [
        row["seed"] for row in results("slime --observations", file, device)
    ]


def test_the_forecast_of_false_matches_is_about_right():
    chance = random.Random(2)
    found = 0
    for _ in range(40):
        file = write_csv("notes.csv", take_notes(chance.getrandbits(48), chance))
        outcome = summary(compute("slime --observations", file))
        found += int(outcome["result"]["matches"])
    forecast = int(re.search(r"and (\d+) close", outcome["run"]["notes"]["false_matches_expected"])[1])
    print(found / 40, forecast)
    assert 0.6 < found / 40 / forecast < 1.6


def test_checking_the_named_chunks_settles_the_seed():
    notes = take_notes(WORLD, random.Random(3))
    for _ in range(16):
        directory = compute("slime --observations", write_csv("notes.csv", notes))
        if "check_next" not in (result := summary(directory)["result"]):
            break
        x, z = map(int, re.match(r"chunk (\S+), (\S+) ", result["check_next"]).groups())
        notes.append({"x": x, "z": z, "slime": int(java.is_slime(WORLD, x, z))})
    assert (directory / "seeds.txt").read_text() == f"{WORLD & java.MASK}\n"


def test_too_few_notes_are_pointed_out_before_the_run():
    file = write_csv("notes.csv", take_notes(WORLD, random.Random(4), slime=10, others=0))
    log = run("slime --observations", file).log
    assert "about 2.8e+04 unrelated seeds" in log and "7 more slime chunks" in log


def test_notes_in_blocks_and_in_other_words_are_the_same_job():
    notes = take_notes(WORLD, random.Random(5))
    lines = [
        f"{n['z'] * 16 + 15},9;{'Yes' if n['slime'] else 'no'};{n['x'] * 16}".replace(
            ",9", ",9" * (n["z"] >= 0)
        )
        for n in notes
    ]
    Path("typed.csv").write_text("My world\r\nZ;Slime;X\r\n" + "\r\n".join(lines[::-1] + lines[:1]))
    assert answer(compute("slime --blocks --observations typed.csv")) == answer(
        compute("slime --observations", write_csv("notes.csv", notes))
    )


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,2,1\n3,4,0\n1,2,0", 'line 4, slime: "0" contradicts line 2'),
        ("2000000,2,1", "outside the world"),
        ("1.5,2,1", "add --blocks"),
        ("1,2,maybe", "line 2, slime"),
    ],
)
def test_bad_notes_get_their_cause(rows, cause):
    Path("notes.csv").write_text("x,z,slime\n" + rows)
    assert cause in refusal("slime --observations notes.csv")


# From the tests of the slimy search tool.
def test_the_known_farms_are_found(device):
    directory = compute(f"slime --world-seed {WORLD} --min-count 39 --area -1000 -1000 999 999", device)
    rows = read_csv(directory / "results.csv")
    assert summary(directory)["result"]["matches"] == "34" and len(rows) == 34
    assert rows[0] == {
        "seed": str(WORLD),
        "x": "949",
        "z": "-923",
        "block_x": "15184",
        "block_z": "-14768",
        "count": "43",
    } | dict(zip(("stand_x", "stand_z", "blocks"), map(str, best_stand(WORLD, 949, -923)), strict=True))
    assert summary(directory)["job"]["options"]["world-seed"] == str(WORLD)
    page = (directory / "report.html").read_text()
    assert f"Seed {WORLD} at chunk 949, -923 (block 15184, -14768): 43" in page
    assert page.split("Seed ")[1].count('"filled outlined"') == 43


# The last seed has Java draw again at 0, 0.
@pytest.mark.parametrize(
    ("seed", "x", "z", "width", "height"),
    [(7, 1874950, -1875000, 51, 20), (-3, -2, -300, 3, 530), (5131206450, -30, -9, 60, 19)],
)
def test_every_centres_count_is_javas(seed, x, z, width, height, device):
    slime = {
        (i, j): java.is_slime(seed, i, j)
        for i in range(x - 8, x + width + 8)
        for j in range(z - 8, z + height + 8)
    }
    farm = [(i, j) for i in range(-8, 9) for j in range(-8, 9) if 1 < i * i + j * j <= 64]
    wanted = sorted(
        (-sum(slime[a + i, b + j] for i, j in farm), a, b)
        for a in range(x, x + width)
        for b in range(z, z + height)
    )
    rows = results(
        f"slime --world-seed {seed} --min-count 0 --area {x} {z} {x + width - 1} {z + height - 1}", device
    )
    assert [(-int(row["count"]), int(row["x"]), int(row["z"])) for row in rows] == wanted


def test_a_cut_list_of_farms_is_the_start_of_the_whole_one(device):
    question = f"slime --world-seed 1 --min-count 25 --area 0 0 999 999 {device}"
    assert results(question, "--max-results 20", ranks=2) == results(question, "--max-results 1e6")[:20]


def test_a_pattern_is_found_everywhere_in_an_area(device):
    rows = results(f"slime --world-seed {WORLD} --pattern SS/._ --area -90 -70 60 50", device)
    wanted = [(x, z) for x in range(-90, 61) for z in range(-70, 51) if java.shows(WORLD, x, z, "SS/._")]
    assert [(int(row["x"]), int(row["z"])) for row in rows] == wanted


# The hashes are from Java's String.hashCode.
@pytest.mark.parametrize(
    ("typed", "seed"),
    [
        ("Glacier", 1772835215),
        ("1e6", 50274),
        ("+12", 12),
        (" -5 ", -5),
        ("9223372036854775808", -1773151197),
        ("é😀", 1996812),
    ],
)
def test_a_typed_seed_is_read_as_the_game_reads_it(typed, seed):
    assert summary(compute("slime --x 0 --z 0 --world-seed", [typed]))["job"]["options"]["world-seed"] == str(
        seed
    )
