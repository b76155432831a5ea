"""slime's farms: among all seeds, in a player's seeds, and where to stand."""

import functools
import random
import re
import signal
import subprocess
from pathlib import Path
from shutil import copytree, which

import pytest
from farming import (
    LOWS,
    best_first,
    best_stand,
    blocks_around,
    chunks_around,
    farms_in,
    farms_of_pair,
    richest_pairs,
)
from forgery import Forged
from harness import (
    NO_PLOTS,
    ROOT,
    answer,
    compute,
    computed_units,
    kill,
    read_csv,
    refusal,
    results,
    run,
    start,
    summary,
    units_done,
    wait_until,
)

WHOLE_ROW = "seed x z count stand_x stand_z blocks"
PAIRS = "slime --min-count 60 --area 457 47 461 51"
SEEDS = [-(2**63), -2152535657050944081, -5, 0, 7, 1122174198025, 2**63 - 1]
IN_LIST = "slime --min-count 24 --area -20 -20 20 20 --seeds"


@functools.cache
def plain_farms(least, effort, x, z):
    return set().union(*(farms_of_pair(place, x, z, least) for place in range(effort)))


@pytest.mark.parametrize(("least", "effort", "x", "z"), [(54, 2, 459, 49), (45, 1, -1874990, 1234567)])
def test_the_search_of_a_pair_agrees_with_a_count_of_all_its_seeds(least, effort, x, z, device):
    plain = plain_farms(least, effort, x, z)
    found = farms_in(results(f"slime --min-count {least} --effort {effort} --x {x} --z {z}", device))
    assert len(plain) > 300 and found == best_first(plain & set(found))
    lost = plain - set(found)
    assert len(lost) < len(plain) / 100 and all(count < least + 3 for *_, count in lost)
    assert all(chunks_around(seed, x, z) == count for seed, x, z, count in found[:: len(found) // 50])


def test_equal_pairs_go_by_low_bits_x_and_z(device):
    area = (10000, 20000, 10001, 20001)
    pairs = richest_pairs(8, *area)
    assert len({pair[0] for pair in pairs[4:]}) == 1
    for effort in (5, 6, 7):
        rows = results("slime --min-count 45 --effort", effort, "--area", list(area), device, env=NO_PLOTS)
        # The richest has no such farm.
        assert {(seed % LOWS, x, z) for seed, x, z, _ in farms_in(rows)} == {
            pair[1:] for pair in pairs[1:effort]
        }


@pytest.mark.parametrize("area", [(459, -80, 459, 55), (-1875000, 1874998, -1874998, 1875000)])
def test_the_richest_pairs_are_searched_and_their_share_is_told(area, device):
    ended = run("slime --min-count 192 --effort 300 --out run --area", list(area), device, env=NO_PLOTS)
    result = summary("run")["result"]
    share = 300 / LOWS / (area[2] - area[0] + 1) / (area[3] - area[1] + 1)
    assert result["mean_even_chunks"] == sum(pair[0] for pair in richest_pairs(300, *area)) / 300
    assert (result["pairs"], result["share_covered"]) == ("300", pytest.approx(share))
    assert "no exhaustive search" in ended.out and f"{100 * share:.3g}% of all seeds" in ended.out


def test_the_search_finds_a_known_farm_of_69_chunks(device):
    place = [pair[1] for pair in richest_pairs(1000, 483, 50, 483, 50)].index(1122174198025 % LOWS)
    rows = results("slime --min-count 66 --x 483 --z 50 --effort", place + 1, device)
    assert (1122174198025, 483, 50, 69, 7739, 807, 17209) in farms_in(rows, WHOLE_ROW)


def test_the_published_farms_are_found_in_a_list(device):
    Path("seeds.txt").write_text("27015409091\n23400670355\n1122174198025\n")
    farms = farms_in(results("slime --min-count 60 --seeds seeds.txt", device), WHOLE_ROW)
    assert farms[0] == (1122174198025, 483, 50, 69, 7739, 807, 17209)
    assert max(farm[3] for farm in farms if farm[0] == 27015409091) == 64
    assert max(farm[:3:-1] for farm in farms if farm[0] == 23400670355) == (16032, -8470, 7739)
    assert blocks_around(1122174198025, 7739, 807) == 17209
    assert blocks_around(23400670355, 7739, -8470) == 16032


def test_the_stand_is_the_best_block_and_the_first_of_equals():
    chance = random.Random(1)
    for x, z in [
        (0, 0),
        (-1, -1),
        (1874000, -1874000),
        *((chance.randint(-999, 999), chance.randint(-999, 999)) for _ in range(5)),
    ]:
        seed = chance.getrandbits(64) - 2**63
        rows = results(f"slime --cpu --world-seed {seed} --min-count 0 --x {x} --z {z}", env=NO_PLOTS)
        assert farms_in(rows, "stand_x stand_z blocks") == [best_stand(seed, x, z)]


def plain_counts(seeds, x0, z0, x1, z1):
    return [
        (seed, x, z, chunks_around(seed, x, z))
        for seed in seeds
        for x in range(x0, x1 + 1)
        for z in range(z0, z1 + 1)
    ]


def test_each_seed_of_a_list_or_a_range_is_counted_at_every_centre(device):
    Path("seeds.txt").write_text("\n".join(map(str, SEEDS[::-1])))
    directory = compute("slime --min-count 17 --area -2 7 1 9 --seeds seeds.txt", device)
    wanted = best_first(farm for farm in plain_counts(SEEDS, -2, 7, 1, 9) if farm[3] >= 17)
    assert farms_in(read_csv(directory / "results.csv")) == wanted
    assert (directory / "seeds.txt").read_text().split() == list(
        dict.fromkeys(str(farm[0]) for farm in wanted)
    )
    rows = results("slime --min-count 0 --area -2 7 1 9 --start -2 --count 4", device)
    assert farms_in(rows) == best_first(plain_counts(range(-2, 2), -2, 7, 1, 9))


def test_a_range_of_seeds_has_the_farms_of_each_of_its_worlds(device):
    question = f"slime --min-count 33 --area -60 -700 60 400 {device}"
    apart = [
        farm for seed in (8, 9, 10) for farm in farms_in(results(question, "--world-seed", seed), WHOLE_ROW)
    ]
    assert len(apart) > 100
    assert farms_in(results(question, "--start 8 --count 3"), WHOLE_ROW) == best_first(apart)


def test_the_places_with_the_fewest_come_lowest_first(device):
    wanted = sorted(
        (farm for farm in plain_counts([-7], -30, -4, 29, 4) if farm[3] <= 16),
        key=lambda farm: (farm[3], farm),
    )
    question = f"slime --world-seed -7 --max-count 16 --area -30 -4 29 4 {device}"
    directory = compute(question)
    assert len(wanted) > 20 and farms_in(read_csv(directory / "results.csv")) == wanted
    assert summary(directory)["result"]["matches"] == str(len(wanted))
    wide = f"slime --world-seed -7 --max-count 8 --area 0 0 999 999 {device}"
    assert results(wide, "--max-results 20", ranks=2) == results(wide)[:20]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff+7\r\n\r\n  -5 \r\n7\r\n{}\r\n",
        "Seeds\n{}\n7\n-5",
        "#Version:  4.1.2\n#MC:       1.21\n#Cond: 0a00\n{}\n-5\n7  # mine\n",
        'Sep=;\n"seed";"top 16";"lower 48"\n"7";"0";"7"\n"-5";"ffff";"1"\n"{}";"0";"0"\n',
        "x,seed\n1,7\n2,18446744073709551611\n3,{}\n",
        "Seed: [7]\rSeed: [\u22125]\rSeed: [{}]\r",
    ],
)
def test_a_list_as_people_save_it_is_the_same_job_as_a_clean_one(text):
    Path("clean.txt").write_text(f"-5\n7\n{SEEDS[1]}\n")
    Path("saved.txt").write_bytes(text.format(SEEDS[1]).encode())
    clean, saved = (compute(IN_LIST, name, "--cpu", env=NO_PLOTS) for name in ("clean.txt", "saved.txt"))
    assert answer(saved) == answer(clean) and len((clean / "seeds.txt").read_text().split()) == 3
    assert summary(saved)["job"]["inputs"] == summary(clean)["job"]["inputs"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1\r\n\r\n2x\r\n", 'line 3: "2x" is no seed'),
        ("Glacier\n5\n", 'line 1: "Glacier" is no seed'),
        ("5\nmy seed\n6\n", 'line 2: "my seed" is no seed'),
        ("1\n1.12217E+12\n", "spreadsheet rounds"),
        ("My seeds 2024\n5\n", 'line 1: "My seeds 2024" is no seed'),
        ("1,234\n", 'line 1: "1,234"'),
        ("-9223372036854775809\n", "line 1"),
        ("seed,x\n1,2\n3.5,4\n", "line 3, seed"),
        ("# none\n\n", "has no seed"),
    ],
)
def test_a_bad_list_gets_its_line(text, cause):
    Path("seeds.txt").write_bytes(text.encode())
    assert cause in refusal(IN_LIST, "seeds.txt")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--min-count 44", "needs 45 or more"),
        ("--max-count 3", "--world-seed"),
        ("--effort 5", "add --min-count"),
        ("--min-count 60 --start 5", "needs --count"),
        ("--min-count 60 --count 5 --effort 5", "either it or --count"),
        ("--min-count 60 --effort 2e9", "--effort"),
        ("--min-count 60 --area 0 0 70000 70000", "too many to rank"),
        ("--min-count 60 --count 2^48", "pass 2^63"),
        ("--world-seed 1 --min-count 9 --max-count 20", "not both"),
    ],
)
def test_a_bad_question_about_farms_gets_its_cause(line, cause):
    assert cause in refusal("slime", line)


def test_the_report_draws_the_stand_and_says_how_to_get_there():
    page = (
        compute("slime --world-seed 1122174198025 --min-count 69 --x 483 --z 50") / "report.html"
    ).read_text()
    assert "Type the seed 1122174198025" in page and "/tp @s 7739 ~ 807" in page and "17209 blocks" in page
    [(row, cells)] = [(row, row.split("<td")[1:]) for row in page.split("<tr>") if 'class="ring"' in row]
    assert row.startswith("<th>50 (800)</th>") and len(cells) == 25
    # A chunk is 17 pixels, and the block is 11 and 7 into the middle one.
    assert re.findall(r"left: (\S+)px; top: (\S+)px; width: (\S+)px", cells[12]) == [
        ("12.2", "8.0", width) for width in ("0.0", "51.0", "272.0")
    ]


def drawn_farms(question):
    page = (compute("slime", question) / "report.html").read_text()
    return [
        tuple(map(int, farm)) for farm in re.findall(r"Type the seed (-?\d+),.*?@s (\S+) ~ (-?\d+)", page)
    ]


def test_the_report_draws_each_site_once_and_of_equal_counts_the_one_with_most_blocks():
    question = "--world-seed 12345 --min-count 36 --area -600 -600 600 600"
    farms = farms_in(results("slime", question), "count blocks seed stand_x stand_z")
    drawn = drawn_farms(question)
    assert len(set(drawn)) == 5 and drawn[0] == max(farms)[2:]
    assert all(abs(a[1] - b[1]) + abs(a[2] - b[2]) > 64 for a in drawn for b in drawn if a != b)
    seeds = [farm[0] for farm in drawn_farms("--min-count 25 --area 0 0 99 99 --start 1 --count 3")]
    assert sorted(seeds) == [1, 2, 3]


@functools.cache
def unbroken():
    return answer(compute(PAIRS, "--effort 1500 --cpu"))


def test_killed_on_other_ranks_and_grown_it_ends_in_the_same_bytes(device):
    run(PAIRS, "--effort 40 --out run", device)
    for ranks in (1, 3):
        before = units_done("run")
        running = start(
            "resume run --effort 1500 --cpu --cpu-threads 1 --checkpoint-every 20ms",
            ranks=ranks,
            env={"FURROW_CPU_ISA": "baseline"},
        )
        wait_until(lambda b=before, r=running: units_done("run") > b or r.process.poll() is not None)
        kill([*running.ranks(), running.process.pid])
        running.wait(-signal.SIGKILL)
    run("resume run", device, ranks=3)
    assert answer("run") == unbroken() and 0 < computed_units("run") < 1460
    assert "grows by --effort alone" in refusal("resume run --area 456 47 461 51")


def test_a_merge_refuses_a_farm_that_the_search_cannot_have_found():
    question = "slime --cpu --min-count 46 --area 10000 20000 10001 20001"
    for shard in (0, 1):
        run(question, f"--effort 4 --shard {shard}/2 --out shards", env=NO_PLOTS)
    run("merge shards --out whole", env=NO_PLOTS)
    assert answer("whole") == answer(compute(question, "--effort 4", env=NO_PLOTS))
    wider = set(farms_in(results(question, "--effort 6", env=NO_PLOTS)))
    seed, x, z, count = min(wider - set(farms_in(read_csv("whole/results.csv"))))
    of_a_poorer_pair = [255 - count, 2**63 + seed, x + 1_875_000, z + 1_875_000]
    with Forged(copytree("shards/shard-1-of-2", "true")) as shard:
        key, seed, x, z = shard.records()[0]
    for place, false in enumerate(
        [[key - 1, seed, x, z], [key, seed + 1, x, z], [key, seed + 2**48, x, z], of_a_poorer_pair]
    ):
        with Forged(copytree("true", f"false-{place}")) as shard:
            shard.add_record(false)
        assert f"false-{place} lists a false match (seed " in refusal(f"merge false-{place} --out other")


def farms_of_the_manual():
    """Each one's seed, x, z, stand_x, stand_z, chunks and blocks."""
    pattern = r"^\|[^|]*\| (\d+) \| (\S+), (\S+) \| (\S+), (\S+) \| (\d+) \| ([\d,]+) \|"
    rows = re.findall(pattern, (ROOT / "docs/farms.md").read_text(), re.M)
    assert len(rows) >= 3
    return [[int(cell.replace(",", "")) for cell in row] for row in rows]


def test_the_manuals_best_farms_are_true():
    for seed, x, z, stand_x, stand_z, chunks, blocks in farms_of_the_manual():
        assert (chunks_around(seed, x, z), blocks_around(seed, stand_x, stand_z)) == (chunks, blocks)
    named = re.findall(r"[Ss]eed (\d+) has (\d+) slime chunks", (ROOT / "README.md").read_text())
    assert named and {(int(seed), int(chunks)) for seed, chunks in named} <= {
        (farm[0], farm[5]) for farm in farms_of_the_manual()
    }


@pytest.mark.skipif(not which("javac"), reason="no JDK")
def test_javas_own_random_agrees_with_them():
    farms = farms_of_the_manual()
    line = [
        "java",
        ROOT / "tests/support/CheckFarm.java",
        *(str(word) for farm in farms for word in farm[:5]),
    ]
    assert subprocess.check_output(line, text=True).splitlines() == [f"{farm[5]} {farm[6]}" for farm in farms]
