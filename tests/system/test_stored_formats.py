"""The runs that each format left resume, grow, split and merge. test_release_runs.py has the migrations."""

import shutil
from pathlib import Path

import pytest
from forgery import content_of
from harness import (
    DATA,
    NO_PLOTS,
    answer,
    compute,
    computed_units,
    files_in,
    read_csv,
    run,
    summary,
    units_done,
)
from pricing import is_within

PRICES = "release-1.0-prices"
# A larger size, and whether the run has work that today's job can keep.
GROWTHS = {
    "format-1/pi": ("--samples 100000001", True),
    "format-1/scan": ("--count 120000001", True),
    "format-1/solve": ("--area 3400 5990 3401 6099", True),
    "format-1/position": ("--area 324 -533 325 -533", True),
    "format-1/places": ("--area -2000 -2000 2100 2200", True),
    "format-1/farms": ("--area -5100 -5000 5000 5200", True),
    "format-1/price": ("--paths 21000001", True),
    "format-1/target": ("--target-error 0.018", True),
    "format-1/exotics": ("--paths 210000", False),
    "format-1/sobol": ("--paths 20000", False),
    "release-1.0/finished": ("--paths 15001", False),
    "release-1.0/misread-finished": ("--paths 21000001", False),
    "release-1.0/misread-stopped": ("--paths 21000001", False),
    f"{PRICES}/finished": ("--paths 120001", True),
    f"{PRICES}/stopped": ("--paths 120001", True),
    "format-2/stopped": ("--count 250000001", True),
    "format-2/staged": ("--target-error 0.004", True),
    "format-2/segments": ("--area -3000 -3000 3000 3100", True),
    "format-2/surplus": ("--samples 11000001", True),
}


def furrow(*line, expect=0):
    return run(*line, expect=expect, env=NO_PLOTS)


def name_of(path):
    return f"{path.parent.name}/{path.name}"


def assert_same_rows(directory, expected, rounded=()):
    """But for the last digits of the figures in `rounded`."""
    if not rounded:
        assert Path(directory, "results.csv").read_bytes() == expected.read_bytes()
    for row, right in zip(read_csv(Path(directory, "results.csv")), read_csv(expected), strict=True):
        for name, tolerance in dict(rounded).items():
            assert float(row.pop(name)) == pytest.approx(float(right.pop(name)), rel=tolerance)
        assert row == right


def rounded_in(directory):
    if summary(directory)["job"]["name"] == "rngtest":
        # The C library gives the last digits of a p-value.
        return {"p_value": 1e-9}
    is_converted = "converted" in summary(directory)["run"]["notes"]
    return {"price": 1e-9, "value": 1e-9, "std_error": 1e-4} if is_converted else {}


STOPPED = [path for path in sorted(DATA.glob("format-*/*/")) if path.name != "part"]


def is_migrated(stored):
    return stored.parent.name == "format-1" and summary(stored)["job"]["name"] == "price"


@pytest.mark.parametrize("stored", [path for path in STOPPED if not is_migrated(path)], ids=name_of)
def test_a_stored_run_resumes_to_the_right_bytes(stored):
    shutil.copytree(stored, "run")
    left = int(summary("run")["run"]["units_total"]) - units_done("run")
    assert units_done("run") > 0 and left > 0
    furrow("resume run")
    assert_same_rows("run", stored / "expected.csv", rounded_in("run"))
    assert computed_units("run") <= left


def test_the_fixtures_of_format_2_hold_what_they_are_named_for():
    stored = {path.name: content_of(path) for path in DATA.glob("format-2/*/")}
    assert {content["format"] for content in stored.values()} == {2}
    assert stored["staged"]["journal"]["has_stages"] and stored["staged"]["open_groups"]
    assert stored["segments"]["segments"] and stored["surplus"]["surplus"] and stored["part"]["scope"]


def test_a_stored_part_resumes_and_merges_with_its_source():
    shutil.copytree(DATA / "format-2/part", "part")
    furrow("resume part")
    log = furrow("merge part", DATA / "format-2/stopped", "--out whole", expect=75).log
    assert "missing: part-0-of-2" in log and "the run that was split" not in log
    furrow("resume whole")
    assert_same_rows("whole", DATA / "format-2/stopped/expected.csv")


@pytest.mark.parametrize("stored", STOPPED, ids=name_of)
def test_a_stored_run_splits_and_merges(stored):
    before = files_in(shutil.copytree(stored, "run"))
    furrow("split run 2 --out parts")
    for part in Path("parts").iterdir():
        furrow("resume", part)
    furrow("merge run parts --out whole")
    assert files_in("run") == before
    if is_migrated(stored):
        furrow("resume run")
    expected = Path("run/results.csv") if is_migrated(stored) else stored / "expected.csv"
    assert_same_rows("whole", expected, rounded_in("whole"))


@pytest.mark.parametrize("name", GROWTHS)
def test_a_stored_run_grows_to_the_result_of_a_new_one(name):
    size, keeps_work = GROWTHS[name]
    before = files_in(shutil.copytree(DATA / name, "run", ignore=shutil.ignore_patterns("expected.csv")))
    is_finished = summary("run")["status"] == "complete"
    log = furrow("resume run", size).log
    unbroken = compute(summary("run")["job"]["name"], "--config run/job.json", env=NO_PLOTS)
    assert size.split()[1:] == [str(word) for word in words_of(summary(unbroken), size.split()[0])]
    assert_same_rows("run", unbroken / "results.csv", rounded_in("run"))
    assert bool(rounded_in("run")) == ("last digits may differ" in log)
    assert rounded_in("run") or answer("run") == answer(unbroken)
    if summary("run")["job"]["name"] == "slime":
        assert Path("run/seeds.txt").read_bytes() == (unbroken / "seeds.txt").read_bytes()
    assert keeps_work == (computed_units("run") != computed_units(unbroken))
    assert files_in("run/furrow-previous") == (before if is_finished or "computed again" in log else {})


def words_of(summary, flag):
    value = summary["job"]["options"][flag.removeprefix("--")]
    return value if isinstance(value, list) else [value]


def test_rows_that_stopped_between_todays_stages_grow_to_a_tighter_target():
    shutil.copytree(DATA / PRICES / "target", "run")
    log = furrow("resume run --target-error 0.03").log
    assert "The work on 5 cannot be converted" in log and "so may the point at which that work stops" in log
    unbroken = compute("price --config run/job.json", env=NO_PLOTS)
    for row, new in zip(read_csv("run/results.csv"), read_csv(unbroken / "results.csv"), strict=True):
        assert float(row["std_error"]) <= 0.03 and not row["flags"]
        assert row == new or (row["id"] in ("call", "put") and is_within(row, float(row["reference"])))


def test_finished_shards_of_the_release_grow_and_merge():
    shutil.copytree(DATA / PRICES / "european-shards", "run")
    paths = 2 * int(summary("run/shard-0-of-2")["job"]["options"]["paths"])
    furrow("resume run/shard-0-of-2 --paths", paths)
    furrow("merge run --out whole", expect=75)
    furrow("resume whole")
    unbroken = compute("price --config whole/job.json", env=NO_PLOTS)
    assert {row["paths"] for row in read_csv("whole/results.csv")} == {str(paths)}
    assert_same_rows("whole", unbroken / "results.csv", rounded_in("whole"))
    assert computed_units("whole") < computed_units(unbroken) / 3


@pytest.mark.parametrize("name", ["refused-finished", "refused-stopped"])
def test_a_book_that_is_now_refused_cannot_grow_or_split(name):
    before = files_in(shutil.copytree(DATA / "release-1.0" / name, "run"))
    for line in ("resume run --paths 3e7", "split run 2 --out parts", "merge run --out whole"):
        assert "line 2, barrier" in furrow(line, expect=2).error
    assert files_in(".") == {f"run/{name}": file for name, file in before.items()}
