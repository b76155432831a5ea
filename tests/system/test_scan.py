"""slime --method scan, against Java's rule."""

import random
import re

import java
import pytest
from harness import DATA, compute, read_csv, results, run, summary


def scan(*arguments):
    return [int(row["seed"]) for row in results("slime --method scan", *arguments)]


def square(side):
    return "/".join(["#" * side] * side)


def test_the_cases_checked_with_java_hold(device):
    cases = [case for case in read_csv(DATA / "slime_cases.csv") if set(case["pattern"]) <= set("#/")]
    assert len(cases) == 8
    for case in cases:
        seed, side = int(case["seed"]), case["pattern"].count("/") + 1
        assert java.shows(seed, int(case["x"]), int(case["z"]), case["pattern"]) == (case["matches"] == "1")
        found = scan(f"--x {case['x']} --z {case['z']} -n {side} --start {seed - 5000} --count 9999", device)
        assert (seed & java.MASK in found) == (case["matches"] == "1"), case


def test_random_windows_list_what_java_finds(device):
    chance = random.Random(1)
    for trial in range(12):
        x, z = (chance.randint(-1875000, 1874999) for _ in "xz")
        side, count = chance.choice([1, 2]), chance.randint(1, 40000)
        # Across the wrap of the seeds, across a carry out of 32 bits in the first cell, and anywhere.
        start = [-count // 2, 2**40 - java.chunk_term(x, z) - count // 2, chance.getrandbits(48)][trial % 3]
        wanted = sorted(
            s & java.MASK for s in range(start, start + count) if java.shows(s, x, z, square(side))
        )
        assert scan(f"--x {x} --z {z} -n {side} --start {start} --count {count}", device) == wanted


def test_a_cut_list_keeps_the_lowest_seeds_and_the_exact_count(device):
    directory = compute(
        "slime --method scan --x 1 --z -2 -n 1 --start -100000 --count 200000 --max-results 50", device
    )
    wanted = sorted(seed & java.MASK for seed in range(-100000, 100000) if java.is_slime(seed, 1, -2))
    rows = read_csv(directory / "results.csv")
    assert [int(row["seed"]) for row in rows] == wanted[:50]
    assert (rows[0]["block_x"], rows[0]["block_z"]) == ("16", "-32")
    assert summary(directory)["result"] == {"matches": str(len(wanted)), "listed": "50", "list_cut": True}


@pytest.mark.parametrize("shape", ["", "--threads 128 --blocks-per-sm 16"])
def test_the_default_square_is_found_with_the_rate_and_the_time_for_all_seeds(device, shape):
    shown = run("slime --method scan --start 10358701000000 --count 1e7", device, shape).out
    assert (
        "10358701894766" in shown and "seeds/s" in shown and re.search(r"projected .* for 2\^48 seeds", shown)
    )
