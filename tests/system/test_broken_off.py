"""A kill or an error at any write of a grow, a split or a merge loses nothing."""

import itertools
import shutil
from pathlib import Path

import pytest
from any_order import BRIEFLY, all_bytes
from desk import AMERICAN, SHORT
from harness import NO_PLOTS, compute, computed_units, fault_at, files_in, run, write_csv
from pricing import ASIAN

# A job, and two sizes. The first has records and grows by segments; the second has stages and an input.
JOBS = {
    "places": (
        "slime --world-seed 5 -n 2 --max-results 50",
        "--area -900 -900 900 900",
        "--area -900 -900 900 950",
    ),
    "book": ("price --book book.csv", "--paths 150001", "--paths 160001"),
}
SHORT_UNITS = 3
each_job_and_fault = pytest.mark.parametrize(
    ("name", "fault"), [("places", "crash"), ("book", "crash"), ("book", "error")]
)


def furrow(*line, expect=0):
    return run(*line, env=NO_PLOTS, expect=expect)


@pytest.fixture(autouse=True)
def book(scratch_directory):
    write_csv("book.csv", [SHORT | AMERICAN, SHORT | ASIAN, SHORT | ASIAN | {"strike": 95}, SHORT])


def begin(name, limit=BRIEFLY):
    job, smaller, _ = JOBS[name]
    furrow(job, smaller, limit, "--cpu --cpu-threads 1 --out begun/run", expect=75 if limit else 0)


def each_fault(line, fault):
    """Copies begun/ to work/, breaks the command off there at its next write, and yields."""
    calls = set()
    for step in itertools.count(1):
        shutil.rmtree("work", ignore_errors=True)
        shutil.copytree("begun", "work")
        ended = run(line, env=fault_at(step, "work", fault), expect=None)
        if "fault in" not in ended.log:
            break
        calls.add(ended.log.split("fault in ")[1].split()[0])
        assert ended.code not in (0, 75)
        assert fault == "crash" or "Input/output error" in ended.error
        yield
        assert not list(Path("work").rglob(".furrow-tmp*"))
    assert calls == {"write", "fsync", "rename"}


def contents(directory):
    """A summary names its directory, and a kill leaves a claim."""
    files = files_in(directory).items()
    return {name: data for name, (data, _) in files if not name.endswith(("summary.json", ".claim"))}


@each_job_and_fault
@pytest.mark.parametrize("is_finished", [True, False], ids=["finished", "stopped"])
def test_a_grow(name, fault, is_finished):
    job, _, larger = JOBS[name]
    begin(name, "" if is_finished else BRIEFLY)
    if is_finished:
        Path("begun/run/results.csv").write_text("edited")
    before = contents("begun/run")
    expected = all_bytes(compute(job, larger, env=NO_PLOTS))
    line = f"resume work/run {larger} --cpu --cpu-threads 1"
    shutil.copytree("begun", "work")
    furrow(line)
    new_units = computed_units("work/run")
    for _ in each_fault(line, fault):
        furrow(line)
        assert all_bytes("work/run") == expected and computed_units("work/run") <= new_units
        assert [contents(path) for path in Path("work/run").glob("*previous*")] == [before] * is_finished


@each_job_and_fault
def test_a_split(name, fault):
    begin(name)
    expected = all_bytes(compute(*JOBS[name][:2], env=NO_PLOTS))
    line = "split work/run 2 --out work/parts"
    furrow("split begun/run 2 --out unbroken")
    for _ in each_fault(line, fault):
        furrow(line)
        assert files_in("work/run") == files_in("begun/run")
        assert contents("work/parts") == contents("unbroken")
    for part in Path("work/parts").iterdir():
        furrow("resume", part)
    furrow("merge work/run work/parts --out whole")
    assert all_bytes("whole") == expected


@each_job_and_fault
@pytest.mark.parametrize("out", ["whole", "run", "smaller run"])
def test_a_merge(name, fault, out):
    """The source has gone on since the split, so it overlaps the parts."""
    job, smaller, larger = JOBS[name]
    size = larger if out == "smaller run" else smaller
    begin(name)
    furrow("split begun/run 2 --out begun/parts")
    furrow("resume begun/run --cpu --cpu-threads 1", BRIEFLY, expect=75)
    overlap = computed_units("begun/run")
    for part in Path("begun/parts").iterdir():
        furrow("resume", part, size)
    expected = all_bytes(compute(job, size, env=NO_PLOTS))
    out = f"work/{out.split()[-1]}"
    line = f"merge work/run work/parts --out {out}"
    for _ in each_fault(line, fault):
        # A tally cannot be cut, so the source may have given up its work for that of the parts.
        if furrow(line, expect=None).code == 75:
            furrow("resume", out)
            assert out == "work/run" and computed_units(out) <= overlap + SHORT_UNITS
        assert all_bytes(out) == expected
        assert files_in("work/parts") == files_in("begun/parts")
