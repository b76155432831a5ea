"""A part may be a stranger's. One that is damaged or wrong is refused by name, and nothing changes.

FORGERIES=N tries N malformed checkpoints of each kind.
"""

import os
import random
import shutil
from pathlib import Path

import pytest
from desk import AMERICAN, BERMUDAN, SHORT, STOCHASTIC, THREE
from forgery import Forged, cbor, content_of, packed, unpacked, write_checkpoint
from harness import NO_PLOTS, files_in, read_csv, refusal, run, start, stop_midway, write_csv

FORGERIES = int(os.environ.get("FORGERIES", 40))
SCAN = "slime --method scan -n 2 --x 3 --z -4 --count 1e8"
SEARCHES = {
    "scan": SCAN,
    "solve": "slime -n 2 --count 2^23 --area 0 0 0 1",
    "places": "slime --world-seed 5 -n 2 --area -1500 -1500 1500 1500",
    "farms": "slime --world-seed 5 --min-count 37 --area -3000 -3000 3000 3000",
}
PART = "parts/part-1-of-2"
WORLD_EDGE = 1_875_000


def stop(*line):
    run(*line, "--cpu --cpu-threads 1 --time-limit 1ms --checkpoint-every 10ms", expect=75, env=NO_PLOTS)


def split(job):
    stop(job, "--out run")
    run("split run 2 --out parts")
    run("resume", PART, env=NO_PLOTS)


def refused_merge(*more):
    """Whether the merge is to be new, or to go into the run that was split."""
    before = files_in(".")
    message = refusal("merge run parts", *more, "--out whole")
    assert refusal("merge parts", *more, "--out run")
    assert files_in(".") == before and not Path("whole").exists()
    return message


@pytest.mark.parametrize("name", ["furrow.checkpoint", "furrow.records.1"])
def test_a_part_with_a_failed_checksum(name):
    split(SCAN)
    damaged = bytearray(Path(PART, name).read_bytes())
    damaged[-20] ^= 1
    Path(PART, name).write_bytes(damaged)
    assert f"{PART}: {name} is damaged: its checksum is wrong" in refused_merge()


@pytest.mark.parametrize("name", SEARCHES)
def test_a_part_with_a_false_match(name):
    split(SEARCHES[name])
    with Forged(PART) as part:
        key, x, z, _ = part.records()[0]
        # Another seed, a farm with one chunk more, or the next place where the pattern does not fit.
        false = [key - 1, x, z, 0]
        if name == "places":
            false = next(
                [0, x, z + more, 0] for more in range(1, 9) if [0, x, z + more, 0] not in part.records()
            )
        part.add_record(false)
    seed = 5 if name in ("places", "farms") else false[0]
    place = f"seed {seed}, x {x - WORLD_EDGE}, z {false[2] - WORLD_EDGE},"
    assert f"{PART} lists a false match ({place}" in refused_merge()


def test_a_true_match_of_another_job_cannot_come_in_by_a_forged_segment():
    split(SCAN)
    run("slime --method scan -n 1 --x 3 --z -4 --count 100 --out other", env=NO_PLOTS)
    with Forged(PART) as part:
        part.content["segments"] = [{"count": "100000000", "x": 3, "z": -4, "pattern": "S"}]
        part.set_records([[int(read_csv("other/results.csv")[0]["seed"]), *part.records()[0][1:]]])
    assert f"{PART} lists a false match" in refusal("merge", PART, "--out whole")


@pytest.mark.parametrize("name", SEARCHES)
def test_a_part_that_has_missed_a_match_which_another_has(name):
    split(SEARCHES[name])
    run(SEARCHES[name], "--shard 3/4 --out shards", env=NO_PLOTS)
    with Forged("shards/shard-3-of-4") as shard:
        shard.set_records(shard.records()[1:])
    message = refused_merge("shards")
    assert f"{PART} lists a true match (seed " in message and "Leave shards/shard-3-of-4 out" in message


def test_parts_with_other_tallies_for_the_same_units():
    split("pi --samples 2e7")
    with Forged(shutil.copytree(PART, "copy")) as part:
        group, first, *rest = unpacked(part.content["open_groups"])
        part.content["open_groups"] = packed([group, first + 1, *rest])
    assert f"{PART} and copy disagree" in refused_merge("copy")


def test_parts_with_other_tallies_for_a_finished_row():
    split("price --n-options 30 --paths 5e5")
    run("price --n-options 30 --paths 5e5 --shard 29/30 --out last", env=NO_PLOTS)
    with Forged("last/shard-29-of-30") as shard:
        assert shard.journal[:2] == [1, 29]
        shard.journal[4] += 1
    assert "disagree: they have other tallies for the same units of row 30" in refused_merge("last")


@pytest.mark.parametrize(
    ("other", "difference"),
    [(f"{SCAN} --start 1", "--start is 1 there and 0 here"), ("pi --samples 10", "the job is pi there")],
)
def test_a_part_of_another_job(other, difference):
    split(SCAN)
    run(other, "--out other", env=NO_PLOTS)
    message = refused_merge("other")
    assert message.startswith("other holds a different job") and difference in message


def test_parts_of_which_neither_contains_the_other():
    split(SEARCHES["farms"])
    stop("resume parts/part-0-of-2 --area -3000 -3000 3000 9000")
    stop("resume", PART, "--area -3000 -3000 9000 3000")
    message = refused_merge()
    assert PART in message and "parts/part-0-of-2" in message and "neither contains the other" in message


@pytest.mark.parametrize(
    "setting",
    [
        {"out": "elsewhere"},
        {"resume-file": "elsewhere"},
        {"config": "book.csv"},
        {"book": "../../book.csv"},
        {"book": "furrow-inputs/../../../book.csv"},
        {"book": None, "BOOK": "../../book.csv"},
        {"book": None, "--book": "../../book.csv"},
        {},
    ],
    ids=lambda setting: " ".join(setting) or "link",
)
def test_a_part_whose_options_reach_outside_it(setting):
    write_csv("book.csv", [SHORT])
    split("price --book book.csv --paths 2e7")
    with Forged(PART) as part:
        part.content["config"] = {
            key: value for key, value in (part.content["config"] | setting).items() if value
        }
    if not setting:
        Path(PART, "furrow-inputs/book.csv").unlink()
        Path(PART, "furrow-inputs/book.csv").symlink_to(Path("book.csv").absolute())
    before = files_in(".")
    for line in (f"merge {PART} --out whole", f"resume {PART} --paths 3e7", f"split {PART} 2 --out more"):
        message = refusal(line)
        assert PART in message and ("not an option" in message or "not a file in furrow-inputs" in message)
    assert files_in(".") == before


@pytest.mark.parametrize(
    "body",
    [b"\x81" * 10**6 + b"\0", b"\x7f" * 10**6, b"\x9b" + b"\x7f" * 8, b""],
    ids=["deep", "open strings", "endless", "empty"],
)
def test_a_checkpoint_that_is_no_sound_cbor(body):
    split(SCAN)
    write_checkpoint(PART, body)
    assert f"{PART}: furrow.checkpoint is damaged" in refused_merge()


def places_in(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places_in(value[key], (*path, key))


def spoil_words(words, chance):
    place = chance.randrange(len(words) + 1)
    edge = chance.choice([0, 1, 2, 1000, 2**32, 2**63, 2**64 - 1])
    return chance.choice([words[:place], words + words, [*words[:place], edge, *words[place + 1 :]]])


def spoil(directory, chance):
    """Changes one value, and says which."""
    if chance.random() < 0.15:
        with Forged(directory) as part:
            part.journal = spoil_words(part.journal, chance)
        return "the journal"
    content = content_of(directory)
    # The timeline and the workers have most of the places, and matter least.
    key = chance.choice([*content, "done", "scope", "open_groups", "history", "job", "config", "segments"])
    *path, last = chance.choice([place for place in places_in(content.get(key), (key,)) if len(place) < 5])
    holder = content
    for step in path:
        holder = holder[step]
    odd = [
        None,
        -1,
        0,
        2**64 - 1,
        1e300,
        "",
        "9",
        "../x",
        [],
        [[]],
        [{}],
        {},
        {"a": 1},
        b"",
        [packed([0, 1])],
    ]
    if isinstance(holder, dict) and isinstance(holder.get(last), bytes) and chance.random() < 0.9:
        holder[last] = packed(spoil_words(unpacked(holder[last]), chance))
    else:
        holder[last] = chance.choice(odd)
    write_checkpoint(directory, cbor().dumps(content))
    return f"{path} {last} = {holder[last]!r:.200}"


@pytest.mark.parametrize("kind", ["segments", "stages"])
def test_malformed_content_under_a_valid_checksum_is_refused_by_name_or_is_harmless(kind):
    if kind == "segments":
        run("slime --world-seed 5 -n 2 --area -99 -99 99 99 --out run", env=NO_PLOTS)
        stop("resume run --area -9000 -9000 9000 9000")
    else:
        kinds = [{}, AMERICAN, AMERICAN | STOCHASTIC, THREE | BERMUDAN | {"product": "best-of"}, {}]
        write_csv("book.csv", [SHORT | terms for terms in kinds])
        stop_midway(
            "price --book book.csv --paths 1e7 --lower-bound --cpu --checkpoint-every 10ms",
            out="run",
            env=NO_PLOTS,
        )
    run("split run 1 --out sound")
    for _ in range(2):
        stop("resume sound/part-0-of-1")
    chance, codes = random.Random(kind), set()
    for _ in range(FORGERIES):
        shutil.copytree("sound/part-0-of-1", "box/part")
        what = spoil("box/part", chance)
        before = files_in(".")
        line = chance.choice(["merge box/part run --out box/whole", "merge run box/part --out box/whole"])
        ended = start(line, env=NO_PLOTS).wait(timeout=60)
        codes.add(ended.code)
        assert ended.code in (0, 2, 75), f"{what}\n{ended.log}"
        if ended.code == 2:
            assert "box/part" in ended.error and files_in(".") == before, f"{what}\n{ended.log}"
        ended = start("resume box/part --cpu --time-limit 1ms --checkpoint-every 10ms", env=NO_PLOTS).wait(
            timeout=60
        )
        assert ended.code in (0, 1, 2, 75), f"{what}\n{ended.log}"
        shutil.rmtree("box")
        assert files_in(".") == {name: file for name, file in before.items() if not name.startswith("box/")}
    assert codes >= {2, 75}
