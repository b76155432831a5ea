"""slime over all seeds: against published counts, Java's rule and the scan."""

import random
from pathlib import Path

import java
import pytest
from harness import DATA, answer, compute, read_csv, refusal, results, summary


def matches(*arguments, **how):
    directory = compute("slime", *arguments, **how)
    rows = [(int(row["seed"]), int(row["x"]), int(row["z"])) for row in read_csv(directory / "results.csv")]
    return int(summary(directory)["result"]["matches"]), rows


@pytest.mark.parametrize(
    "case", read_csv(DATA / "slime_counts.csv"), ids=lambda case: f"{case['x']},{case['z']}"
)
def test_the_known_counts_over_all_seeds_hold(case, device):
    count, rows = matches(f"--x {case['x']} --z {case['z']} --pattern {case['pattern']}", device)
    seeds = [seed for seed, _, _ in rows]
    assert count == len(set(seeds)) == int(case["matches"])
    assert sum(seeds) == int(case["sum_of_seeds"])
    assert str(seeds[0] if seeds else "") == case["smallest_seed"]

    # An area has larger units than a lone position, and sieves them.
    x, z = int(case["x"]), int(case["z"])
    _, in_area = matches(f"--area {x} {z} {x + 1} {z} --pattern {case['pattern']}", device)
    assert [row for row in in_area if row[1] == x] == rows


@pytest.mark.parametrize(
    "case", read_csv(DATA / "slime_cases.csv"), ids=lambda case: f"{case['seed']},{case['x']}"
)
def test_the_cases_checked_with_java_hold(case, device):
    question = f"--x {case['x']} --z {case['z']} --pattern {case['pattern']} {device}"
    seed, wanted = int(case["seed"]), int(case["matches"])
    assert matches(question, f"--start {seed} --count 1")[0] == wanted
    assert matches(question, f"--world-seed {seed}") == (
        wanted,
        [(seed, int(case["x"]), int(case["z"]))] * wanted,
    )
    if case["pattern"].count("#") >= 8:
        _, rows = matches(question, f"--start {seed - 2**39} --count 2^40")
        assert (seed & java.MASK in [row[0] for row in rows]) == wanted


def redraw_seed(chance, x, z):
    """A seed for which Java draws again in this chunk."""
    state = 2**48 - chance.randint(1, 2**20)
    before = (state - 11) * pow(0x5DEECE66D, -1, 2**48) & java.MASK
    return ((before ^ 0x5DEECE66D ^ 987234911) - java.chunk_term(x, z)) & java.MASK


@pytest.mark.parametrize("trial", range(36))
def test_solve_equals_scan_around_a_seed_that_draws_again(trial, device):
    chance = random.Random(trial)
    long_window = trial % 6 == 1  # These go through the filter of middles.
    width, height = (chance.randint(10, 12) if long_window else chance.randint(2, 7) for _ in "xz")
    x, z = (
        chance.choice([-1875000, 1875001 - size, chance.randint(-99, 99), chance.randint(-1875000, 1874000)])
        for size in (width, height)
    )
    dx, dz = chance.randrange(width), chance.randrange(height)
    seed = redraw_seed(chance, x + dx, z + dz)
    while trial % 2 and not java.is_slime(seed, x + dx, z + dz):
        seed = redraw_seed(chance, x + dx, z + dz)
    cells = [
        ["S" if java.is_slime(seed, x + i, z + j) else chance.choice("..._") for i in range(width)]
        for j in range(height)
    ]
    cells[dz][dx] = "S"
    cells[dz - 1][dx - 1] = cells[dz - 1][dx - 1].replace("_", ".")
    pattern = "/".join("".join(row) for row in cells)
    tolerance = int(trial % 3 == 0)
    count = chance.randint(2**28, 2**28 + 2**26) if long_window else chance.randint(1, 2 * 10**6)
    question = f"--x {x} --z {z} --pattern {pattern} --tolerate {tolerance}"
    question += f" --start {seed - chance.randrange(count)} --count {count}"
    solved = compute("slime --max-results 2000", question, device)
    assert answer(solved) == answer(compute("slime --max-results 2000 --method scan", question, device))


def test_solve_equals_scan_on_a_window_of_2_to_the_33(device):
    question = f"--x 11 --z -10 --pattern SS./SS_/_S_ --start -3e9 --count {2**33 + 12345} {device}"
    assert matches(question) == matches(question, "--method scan")


def test_an_area_equals_its_positions_one_by_one(device):
    each = [matches(f"-n 4 --x {x} --z {z}", device) for x in (3400, 3401, 3402) for z in (6058, 6059)]
    assert matches("-n 4 --area 3402 6058 3400 6059", device) == (
        sum(n for n, _ in each),
        sorted(row for _, rows in each for row in rows),
    )


def test_solve_equals_scan_over_an_area_at_the_worlds_edge(device):
    question = "--pattern S.S/_S. --area 1874995 -1875000 1875000 -1874997 --start -5e5 --count 1e6"
    count, rows = matches(question, device)
    assert (count, rows) == matches(question, "--method scan", device)
    assert {x for _, x, _ in rows} == set(range(1874995, 1874999))


def test_tolerating_a_wrong_cell_finds_the_seeds_of_every_pattern_with_one_cell_left_out(device):
    where, pattern = "--x 27 --z 4 --count 2^42", "SSSS/SS.S/SSSS"
    loosened = [pattern[:i] + "_" + pattern[i + 1 :] for i, cell in enumerate(pattern) if cell != "/"]
    wanted = {row for other in loosened for row in matches(where, "--pattern", other, device)[1]}
    assert len(wanted) > 20
    assert matches(where, "--tolerate 1 --pattern", pattern, device) == (len(wanted), sorted(wanted))


def test_windows_that_split_all_seeds_add_up(device):
    question = "-n 3 --x 27 --z 4 --max-results 1e7"
    count, rows = matches(question, device)
    start, length = 2**48 - 98765432109876, 123456789012345
    first, second = (
        matches(question, f"--start {start} --count {length}", device),
        matches(question, f"--start {start + length} --count {2**48 - length}", device),
    )
    assert first[1] == [row for row in rows if (row[0] - start) % 2**48 < length]
    assert (first[0], second[0]) == (len(first[1]), count - len(first[1]))
    assert all(java.shows(seed, 27, 4, "SSS/SSS/SSS") for seed, _, _ in rows[::100])


def test_billions_of_matches_are_counted_and_the_list_is_the_same_on_any_ranks(device):
    directory = compute("slime -n 2 --x 11 --z -10 --max-results 1000", device, ranks=3)
    result = summary(directory)["result"]
    scanned = compute("slime -n 2 --x 11 --z -10 --max-results 1000 --method scan --count 2^30")
    assert int(result["matches"]) == pytest.approx(
        int(summary(scanned)["result"]["matches"]) * 2**18, rel=0.02
    )
    assert result["list_cut"] and int(result["matches"]) > 2**32
    assert (directory / "results.csv").read_bytes() == (scanned / "results.csv").read_bytes()
    assert sum(path.stat().st_size for path in directory.iterdir()) < 10**6


def test_block_coordinates_round_down():
    assert (
        summary(compute("slime --blocks --x -1 --z 31"))["job"]
        == summary(compute("slime --x -1 --z 1"))["job"]
    )


@pytest.mark.parametrize(
    "text",
    [
        "S.S\n_SS\nSSS\n",
        "\ufeffs.s\r\n?##\r\n\r\n### \r\n",
        "My base\n\nS . S\n_ S S\nS S S",
        "S;.;S\n_;S;S\nS;S;S\n;;\n",
    ],
)
def test_a_pattern_file_in_any_form_is_the_same_job(text):
    Path("pattern.txt").write_bytes(text.encode())
    job = summary(compute("slime --count 10 --pattern-file pattern.txt"))["job"]
    assert job == summary(compute("slime --count 10 --pattern S.S/_SS/SSS"))["job"]


def test_the_largest_pattern_finds_the_seed_that_it_was_drawn_from(device):
    seed = 181920212223242
    rows = ["".join(".S"[java.is_slime(seed, x, z)] for x in range(-16, 16)) for z in range(100, 132)]
    found = [row[0] for row in matches("--x -16 --z 100 --pattern", "/".join(rows), device)[1]]
    assert seed in found and all(java.shows(other, -16, 100, "/".join(rows)) for other in found)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--pattern SSS/SS", "ragged: row 2 has 2 cells"),
        ("--pattern __/??", "no fixed cell"),
        ("--pattern SxS", "row 1, column 2 is no cell"),
        ("--pattern " + "S" * 33, "larger than 32 x 32"),
        ("--pattern S -n 2", "not both"),
        ("--x 1874999", "outside the world"),
        ("--area 0 0 30000000 5", "add --blocks"),
        ("--area 0 0 5", "four numbers"),
        ("--min-count 40", "--world-seed"),
        ("--world-seed 1 --x 3", "both --x and --z"),
        ("-n 1 --tolerate 1", "--tolerate"),
        ("-n 2 --area -1875000 -1875000 1875000 1875000", "too large"),
    ],
)
def test_a_bad_question_gets_its_cause(line, cause):
    assert cause in refusal("slime", line)


def test_full_seeds_are_those_that_nextlong_can_give():
    chance = random.Random(2)
    for _ in range(5):
        world = java.Random(chance.getrandbits(48)).next_long()
        pattern = "".join(".S"[java.is_slime(world, x, 0)] for x in range(20))
        directory = compute(f"slime --x 0 --z 0 --pattern {pattern} --start {world} --count 1 --full-seeds")
        listed = [int(row["world_seed"]) for row in read_csv(directory / "results.csv")]
        assert world in listed and {seed & java.MASK for seed in listed} == {world & java.MASK}
        assert (directory / "seeds.txt").read_text().split() == [str(seed) for seed in listed]


def test_a_seed_that_nextlong_cannot_give_keeps_its_row():
    rows = results("slime -n 4 --x 3401 --z 6058 --full-seeds")
    assert len({row["seed"] for row in rows}) == 2986
    assert 0.08 < sum(row["world_seed"] == row["seed"] for row in rows) / 2986 < 0.16
