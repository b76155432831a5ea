"""What split gives to a part, and what merge says of those that it still needs."""

import random
import shutil
from pathlib import Path

from harness import (
    NO_PLOTS,
    PROBE,
    answer,
    compute,
    files_in,
    probe_results,
    refusal,
    run,
    stop_midway,
    summary,
)

JOB = "probe --cpu --cpu-threads 1 --units 300 --unit-microseconds 50 --checkpoint-every 10ms"
HOW = {"program": PROBE, "env": NO_PLOTS}
SOURCE = "missing: the run that was split"


def split(count, source="run", out="parts"):
    if not Path(source).exists():
        stop_midway(JOB, out=source, **HOW)
    run("split", source, count, "--out", out, **HOW)
    return [Path(out, f"part-{index}-of-{count}") for index in range(count)]


def finish(*parts):
    for part in parts:
        run("resume", part, **HOW)


def still_needed(*line):
    log = run("merge", *line, expect=75, **HOW).log
    lines = [line.split("warning: ")[-1].split(", which")[0] for line in log.splitlines()]
    return [line for line in lines if line.startswith(("missing", "unfinished"))]


def assert_merges_to_the_end(*line):
    assert "again" not in run("merge", *line, "--out whole", **HOW).log
    assert Path("whole/results.csv").read_bytes() == probe_results(300)


def test_missing_and_unfinished_parts_are_named():
    parts = split(4)
    finish(parts[0])
    shutil.rmtree(parts[1])
    (parts[3] / "furrow.checkpoint").unlink()
    needed = ["missing: part-1-of-4, part-3-of-4", "unfinished: part-2-of-4"]
    assert still_needed("run parts --out whole") == needed
    assert still_needed("parts --out other") == [SOURCE, *needed]


def test_parts_that_come_one_at_a_time_are_remembered():
    parts = split(3)
    finish(parts[0], parts[2])
    assert still_needed(parts[2], "--out whole") == [SOURCE, "missing: part-0-of-3, part-1-of-3"]
    assert still_needed(parts[1], "--out whole") == [
        SOURCE,
        "missing: part-0-of-3",
        "unfinished: part-1-of-3",
    ]
    assert still_needed("run --out whole") == ["missing: part-0-of-3", "unfinished: part-1-of-3"]
    assert still_needed(parts[0], "--out whole") == ["unfinished: part-1-of-3"]
    finish(parts[1])
    assert_merges_to_the_end(parts[1])


def test_the_parts_of_a_second_split_are_not_taken_for_those_of_the_first():
    finish(split(2)[0])
    assert still_needed("run parts --out whole") == ["unfinished: part-1-of-2"]
    rest = split(2, "whole", "rest")
    finish(*rest)
    assert still_needed(rest[1], "--out whole") == ["missing: part-0-of-2"]
    assert_merges_to_the_end(rest[0])


def test_a_part_that_was_split_again_is_finished_by_its_own_parts():
    parts = split(3)
    finish(parts[0], *split(2, parts[1], "smaller"))
    assert still_needed("run parts smaller --out whole") == ["unfinished: part-2-of-3"]
    finish(parts[2])
    assert_merges_to_the_end(parts[2])


def test_a_split_only_reads_its_run_and_a_second_keeps_what_the_parts_have_done():
    stop_midway(JOB, out="run", **HOW)
    source = files_in("run")
    finish(split(2)[0])
    parts = files_in("parts")
    split(2)
    assert files_in("run") == source and files_in("parts") == parts
    stop_midway(JOB, out="run", **HOW)
    assert "part of another split" in refusal("split run 2 --out parts", **HOW)
    assert files_in("parts") == parts


def test_a_part_that_goes_on_with_a_staged_group_has_its_records():
    job = "probe --cpu --staged --listed --groups 3"
    stop_midway(job, out="run", **HOW)
    finish(*split(2))
    run("merge parts --out whole", **HOW)
    assert answer("whole") == answer(compute(job, **HOW))
    assert summary("whole")["result"] == {"units": "256", "listed": "256"}


def test_an_input_that_a_run_only_names_is_copied_for_its_parts_and_their_merge():
    Path("words.bin").write_bytes(random.Random(1).randbytes(400_000))
    job = "rngtest --cpu --dis uniform-float normal-float uniform-uchar --input words.bin"
    run(job, "--shard 0/1 --time-limit 1ms --checkpoint-every 10ms --cpu-threads 1 --out run", expect=75)
    expected = answer(compute(job))
    run("split run/shard-0-of-1 2 --out parts")
    Path("words.bin").rename("gone.bin")
    run("resume parts/part-0-of-2 --fresh")
    Path("parts").rename("moved")
    run("resume moved/part-0-of-2")
    run("merge moved --out whole", expect=75)
    shutil.rmtree("moved")
    run("resume whole")
    assert answer("whole") == expected


def test_parts_that_come_back_renamed_or_nested_are_found():
    parts = split(3)
    shutil.copytree(parts[0], "returned")
    finish("returned", parts[1], parts[2])
    shutil.move("returned", parts[0] / parts[0].name)
    parts[1].rename("parts/bob")
    Path("parts/from carol").mkdir()
    parts[2].rename("parts/from carol/done")
    run("resume parts/bob --fresh", **HOW)
    assert run("status parts", **HOW).out.count("complete") == 3
    assert_merges_to_the_end("run parts")


def test_a_late_part_joins_a_merged_run_that_has_grown():
    stop_midway("pi --samples 3e7 --cpu --cpu-threads 1", out="run")
    run("split run 2 --out parts")
    for part in Path("parts").iterdir():
        run("resume", part, env=NO_PLOTS)
    run("merge run parts/part-0-of-2 --out whole", expect=75, env=NO_PLOTS)
    run("resume whole --samples 9e7 --cpu --cpu-threads 1 --time-limit 1ms", expect=75, env=NO_PLOTS)
    log = run("merge parts/part-1-of-2 --out whole", expect=75, env=NO_PLOTS).log
    assert "not grown to --samples 90000000: parts/part-1-of-2" in log
    run("resume whole", env=NO_PLOTS)
    assert answer("whole") == answer(compute("pi --samples 9e7", env=NO_PLOTS))


def test_resuming_mends_a_finished_part_that_is_damaged():
    parts = split(2)
    finish(*parts)
    (parts[1] / "furrow.checkpoint").write_text("cut")
    assert "resume it to mend it" in refusal("merge run parts --out whole", **HOW)
    assert "falling back" in run("resume", parts[1], **HOW).log
    assert_merges_to_the_end("run parts")
    Path("whole/furrow.checkpoint.prev").write_bytes(Path("run/furrow.checkpoint").read_bytes())
    Path("whole/furrow.checkpoint").write_text("cut")
    before = files_in("whole")
    assert "is damaged" in run("resume whole", **HOW).log
    assert files_in("whole") == before
