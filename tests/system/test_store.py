"""Faults of the disk, damaged files, and what --fresh touches."""

import itertools
import json
import os
import random
import shutil
import subprocess
import zlib
from pathlib import Path

import pytest
from harness import (
    DATA,
    FAULTS,
    PROBE,
    answer,
    compute,
    probe_results,
    refusal,
    run,
    stop_midway,
    summary,
    units_done,
)

SCAN = "slime --cpu --cpu-threads 1 --method scan -n 2 --start -2e8 --count 4e8 --max-results 1000"


def committed_units(directory):
    """From the checkpoint, which is all that a merge reads."""
    shutil.rmtree("copy", ignore_errors=True)
    return int(
        json.loads(run("merge", Path(directory), "--out copy --json", expect=None).out)["run"]["units_done"]
    )


@pytest.mark.parametrize("fault", ["crash", "error"])
def test_a_fault_at_each_step_of_a_commit_loses_nothing_committed(fault):
    whole = answer(compute(SCAN))
    stop_midway(SCAN, "--checkpoint-every 10ms", out="begun")
    directory = Path("run").absolute()
    calls = set()
    for step in itertools.count(1):
        shutil.rmtree(directory, ignore_errors=True)
        shutil.copytree("begun", directory)
        env = {"LD_PRELOAD": FAULTS, "FAULT": fault, "FAULT_AT": step, "FAULT_DIRECTORY": directory}
        ended = run(SCAN, "--checkpoint-every 40ms --out", directory, env=env, expect=None)
        if "fault in" not in ended.log:
            break
        calls.add(ended.log.split("fault in ")[1].split()[0])
        assert ended.code != 0
        assert fault == "crash" or "Input/output error" in ended.error
        assert committed_units(directory) >= max(units_done(directory), units_done("begun"))
        run(SCAN, "--out", directory)
        assert answer(directory) == whole
        assert not list(directory.glob(".furrow-tmp*"))
    assert calls == {"write", "fsync", "rename"} and step > 30


@pytest.fixture
def small_disk():
    os.mkdir("disk")
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=2m", "none", "disk"], capture_output=True
    ).returncode:
        pytest.skip("cannot mount a tmpfs")
    yield Path("disk")
    subprocess.run(["umount", "disk"], check=True)


def test_a_full_disk_loses_nothing(small_disk):
    whole = answer(compute(SCAN))
    failures = 0
    for free in range(0, 150_000, 8192):
        shutil.rmtree(small_disk / "run", ignore_errors=True)
        stop_midway(SCAN, out="disk/run")
        before = units_done("disk/run")
        (small_disk / "filler").write_bytes(bytes(shutil.disk_usage(small_disk).free - free))
        ended = run(SCAN, "--out disk/run --checkpoint-every 20ms", expect=None)
        failures += ended.code != 0
        assert ended.code == 0 or "No space left on device" in ended.error
        os.remove(small_disk / "filler")
        assert committed_units("disk/run") >= before
        run(SCAN, "--out disk/run")
        assert answer("disk/run") == whole
    assert failures >= 3


def test_a_run_resumes_in_the_room_that_it_needs_and_failed_tries_take_none(small_disk):
    job = "probe --cpu --cpu-threads 1 --groups 20000 --units 1 --unit-microseconds 20 --out disk/run"
    journal_bytes = 20000 * 4 * 8
    stop_midway(job.removesuffix("--out disk/run"), out="disk/run", program=PROBE)
    filler = small_disk / "filler"
    filler.write_bytes(bytes(shutil.disk_usage(small_disk).free))
    for freed in itertools.count(65536, 65536):
        os.truncate(filler, filler.stat().st_size - 65536)
        ended = run(job, "--checkpoint-every 40ms", program=PROBE, expect=None)
        assert len(list(small_disk.glob("run/furrow.records.*"))) == 1
        if ended.code == 0:
            break
        assert "No space left on device" in ended.error and freed < 1.5 * journal_bytes
    assert freed > journal_bytes / 2
    assert Path("disk/run/results.csv").read_bytes() == probe_results(1, groups=20000)


def test_damage_is_noticed_and_never_gives_a_wrong_answer():
    whole = answer(compute(SCAN))
    for _ in range(2):
        stop_midway(SCAN, "--checkpoint-every 10ms", out="begun")
    newest_journal = max(Path("begun").glob("furrow.records.*"), key=lambda path: int(path.suffix[1:])).name
    chance = random.Random(1)
    outcomes = set()
    for name, flip in list(itertools.product(["furrow.checkpoint", newest_journal], [True, False])) * 10:
        shutil.rmtree("run", ignore_errors=True)
        shutil.copytree("begun", "run")
        content = bytearray(Path("run", name).read_bytes())
        place = chance.randrange(len(content))
        content[place] ^= 1 << chance.randrange(8)
        Path("run", name).write_bytes(content if flip else content[:place])
        ended = run(SCAN, "--out run", expect=None)
        assert name in ended.log
        outcomes.add(ended.code)
        if ended.code == 0:
            assert "falling back" in ended.log and answer("run") == whole
    assert outcomes <= {0, 2} and 0 in outcomes


def test_two_damaged_checkpoints_are_refused_until_fresh():
    stop_midway(SCAN, out="run")
    for name in ("furrow.checkpoint", "furrow.checkpoint.prev"):
        Path("run", name).write_bytes(b"")
    assert "is damaged" in refusal(SCAN, "--out run")
    run(SCAN, "--out run --fresh")
    assert summary("run")["status"] == "complete"


def test_the_checkpoint_ends_in_the_documented_checksum_and_a_later_format_is_refused():
    checkpoint = compute("pi --samples 10") / "furrow.checkpoint"
    body, checksum = checkpoint.read_bytes()[:-4], checkpoint.read_bytes()[-4:]
    assert checksum == zlib.crc32(body).to_bytes(4, "little")
    later = body.replace(b"format\x02", b"format\x03")
    checkpoint.write_bytes(later + zlib.crc32(later).to_bytes(4, "little"))
    assert "use a newer furrow" in refusal("resume", checkpoint.parent)


def test_fresh_sets_the_run_aside_and_touches_only_furrows_files():
    run("price --paths 100 --out run --book", DATA / "book_european.csv")
    old = answer("run")
    own = ["notes.txt", "furrow.records.txt", "book.csv", "results.csv.bak"]
    for name in own:
        Path("run", name).write_text(name)
    run("pi --samples 10 --out run --fresh")
    assert [Path("run", name).read_text() for name in own] == own
    assert answer("run/furrow-previous") == old
    assert "the result is stored" in run("resume run/furrow-previous").log


def test_a_users_own_results_file_is_never_overwritten():
    Path("results.csv").write_text("mine")
    assert "results.csv that is not furrow's" in refusal("pi --samples 10 --out . --fresh")
    assert Path("results.csv").read_text() == "mine"


def test_the_disk_does_not_grow_with_the_matches():
    run(
        "slime --method scan --cpu -n 1 --start -2e8 --count 4e8 --max-results 100",
        "--checkpoint-every 10ms --out run",
    )
    assert int(summary("run")["result"]["matches"]) > 3.9e7
    assert sum(path.stat().st_size for path in Path("run").glob("furrow.*")) < 30_000


def test_a_job_that_has_changed_under_its_version_gets_nothing_from_the_old_one():
    job, changed = "probe --cpu --groups 1 --units 10 --out run", {"PROBE_MORE_UNITS": 5}
    run(job, "--shard 0/2", program=PROBE)
    cause = "the number of units is 10 there and 15 here"
    assert cause in refusal(job, "--shard 0/2", program=PROBE, env=changed)
    run(job, "--shard 1/2", program=PROBE, env=changed)
    assert "the number of units is" in refusal("merge run --out merged", program=PROBE)
