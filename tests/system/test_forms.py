"""Sweeps, collectors, targets, lists and rankings, on the jobs of tests/support/forms."""

import itertools
import json
import math
import random
import re
from pathlib import Path

import numpy as np
import pytest
import walks
from any_order import Job, assert_any_order_ends_alike
from forgery import Forged
from harness import (
    BIN,
    NO_PLOTS,
    answer,
    await_progress,
    compute,
    computed_units,
    read_csv,
    refusal,
    run,
    start,
    summary,
    units_done,
    write_csv,
)

FORMS = {"program": BIN / "forms"}
QUICK = FORMS | {"env": NO_PLOTS}
SHARES = [1e-9, 0.001, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 0.999, 1 - 1e-9]


def columns_of(path, name, *columns):
    rows = [row for row in read_csv(path) if row["name"] == name]
    return [np.array([float(row[column]) for row in rows]) for column in columns]


def options_of(settings):
    return [f"--{name}={value}" for name, value in settings.items()]


@pytest.mark.parametrize(
    ("samples", "bins", "settings"),
    [
        (70_001, 80, {}),
        (9001, 9000, {"seed": 7, "stop": 0.1, "scale": 1e-200, "weight": 1e9}),
        (9001, 1, {"seed": 2**63, "stop": 1, "scale": -1e100, "spread": 20, "weight": 1e-15}),
    ],
)
def test_means_histograms_and_quantiles_are_those_of_the_samples(samples, bins, settings, device):
    directory = compute(f"walk --samples {samples} --bins {bins}", options_of(settings), device, **QUICK)
    values, added = walks.walk(samples, **settings)
    for name, own in values.items():
        (mean,), (error,) = columns_of(directory / "results.csv", name, "mean", "std_error")
        assert (mean, error) == pytest.approx((own.mean(), own.std(ddof=1) / samples**0.5), rel=1e-10)
    for name in ("visits", "charges"):
        low, high, *found = columns_of(directory / "histograms.csv", name, "low", "high", "mean", "std_error")
        assert [*low, high[-1]] == pytest.approx(np.linspace(-2, 2, bins + 1), abs=1e-15)
        means, errors = walks.histogram(added[name], samples, -2, 2, bins)
        assert np.all(np.abs(np.array(found) - [means, errors]) <= 1e-9 * (np.abs(means) + errors))
    for name in ("ends", "places"):
        found = walks.quantiles(*columns_of(directory / "quantiles.csv", name, "value", "weight"), SHARES)
        assert found == pytest.approx(walks.quantiles(*added[name][1:], SHARES), rel=1e-3, abs=0)
    assert {row["exact"] for row in read_csv(directory / "quantiles.csv")} == {"true"}


def test_quantiles_say_where_they_cannot_keep_their_promise():
    def exactness(options, name):
        directory = compute("walk --cpu --samples 3000", options, **QUICK)
        return {row["exact"] for row in read_csv(directory / "quantiles.csv") if row["name"] == name}

    assert "false" in exactness("--spread 20 --quantile-octaves 32", "ends")
    assert exactness("--spread 20", "ends") == {"true"}
    assert exactness("--weight 1e-28", "places") == exactness("--weight 1e-200", "places") == {"false"}


def test_a_histograms_error_covers_weights_too_small_to_keep():
    directory = compute("walk --cpu --samples 3000 --weight 1e-60", **QUICK)
    means, errors = columns_of(directory / "histograms.csv", "charges", "mean", "std_error")
    assert np.all(np.abs(means) < errors) and max(errors) < 1e-40


def test_the_bytes_are_the_same_on_any_cpu_on_three_ranks_and_after_a_kill(device):
    job = "walk --samples 150001 --quantile-octaves 32 --sweep stop=0.3,0.9"
    expected = answer(compute(job, "--cpu", **QUICK))
    for isa in ("baseline", "avx2"):
        assert answer(compute(job, "--cpu", **FORMS, env=NO_PLOTS | {"FURROW_CPU_ISA": isa})) == expected
    assert answer(compute(job, device, ranks=3, **FORMS)) == expected

    job = "heavy --samples 200001 --turns 300"
    started = start(job, "--cpu --cpu-threads 1 --checkpoint-every 20ms --out run", **QUICK)
    await_progress("run")
    started.end()
    run("resume run", device, **QUICK)
    assert 0 < computed_units("run") < units_done("run")
    assert answer("run") == answer(compute(job, "--cpu", **QUICK))


@pytest.mark.gpu
@pytest.mark.parametrize(
    "job",
    [
        "walk --samples 40000001 --weight 4e9",
        "walk --samples 3000001 --bins 10000 --spread 60 --sweep stop=0.05,0.5,1",
        "walk --target-error 2e-3 --sweep stop=0.1,0.2,0.7 low=-2,0",
        "heavy --samples 300000001",
        "heavy --samples 1001 --sweep turns=" + ",".join(map(str, range(300))),
    ],
    ids=["long units", "many bins", "target", "one bin a sample", "many points"],
)
def test_a_gpu_gives_a_cpus_bytes(job):
    assert answer(compute(job, "--gpu-ids=0", **QUICK)) == answer(compute(job, "--cpu", **QUICK))


@pytest.mark.parametrize("size", ["--samples 3001", "--target-error 0.03"])
def test_each_point_of_a_sweep_is_a_run_of_its_own(size, device):
    swept = compute("walk --sweep stop=0.2,0.8 bins=3,5", size, device, **QUICK)
    points = [{"stop": stop, "bins": bins} for stop, bins in itertools.product(("0.2", "0.8"), ("3", "5"))]
    alone = [compute("walk --cpu", size, options_of(point), **QUICK) for point in points]
    for name in ("results.csv", "histograms.csv", "quantiles.csv"):
        assert read_csv(swept / name) == [
            point | row for point, own in zip(points, alone, strict=True) for row in read_csv(own / name)
        ]


def test_a_target_stops_each_point_soon_after_it_is_met(device):
    directory = compute("heavy --target-error 1e-3 --sweep below=0.5,0.01,0", device, **QUICK)
    assert summary(directory)["result"]["target_met"]
    errors, samples = columns_of(directory / "results.csv", "chance", "std_error", "samples")
    # With no event yet, the chance could be 3 in the samples.
    shares = samples / [0.25e6, 0.0099e6, 3e3]
    assert max(errors) <= 1e-3 and min(shares) > 0.8 and max(shares) < 1.5

    result = summary(compute("heavy --target-error 1e-3 --samples 5000", device, **QUICK))["result"]
    assert (result["samples"], result["target_met"]) == ("5000", False)


def test_a_thousand_samples_of_ten_milliseconds_use_every_worker_and_survive_a_stop():
    brief = "--cpu --cpu-threads 3 --watchdog 4s --time-limit 1s"
    run("heavy --samples 1000 --turns 2e6 --out run", brief, expect=75, **QUICK)
    first = summary("run")
    assert [int(worker["units"]) > 0 for worker in first["run"]["workers"]] == [True] * 3
    run("resume run", brief, expect=75, **QUICK)
    kept, now = (int(stored["result"]["samples"]) for stored in (first, summary("run")))
    assert kept > 0 and now == kept + computed_units("run")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--sweep most-steps=1000,20", r"the walk is too long, in sample (\d+), with most-steps = 20"),
        ("--weight 1e30 --low 1.9", "scale them down|not from 0 to 4e9"),
        ("--weight=-1", "a weight that was added to quantiles is not from 0 to 4e9, in sample"),
        ("--scale 0 --spread 1500", "a NaN was added to a collector, in sample"),
    ],
)
def test_a_fault_names_its_cause_and_its_sample(options, message, device):
    found = re.search(message, run("walk --samples 9001", options, device, expect=1, **QUICK).error)
    assert found and (not found.groups() or walks.walk(9001)[0]["steps"][int(found[1])] > 20)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("walk --sweep stop", "has no values"),
        ("walk --sweep stop=0.1,", "has an empty value"),
        ("walk --sweep seed=1,2", "those are stop, scale"),
        ("walk --sweep stop=0.1,7", '--stop: "7"'),
        ("walk --sweep stop=0.1,0.2 --stop 0.3", "stop is given twice"),
        (
            "walk --sweep " + " ".join(f"{name}=1{',1' * 40}" for name in ("stop", "scale", "low")),
            "65536 points",
        ),
        ("walk --sweep " + " ".join(f"{name}=1{',1' * 250}" for name in ("stop", "scale")), "memory"),
        ("walk --bins 0", "1 to 10000 bins"),
        ("walk --low 2", "the first is the lower"),
        ("walk --quantile-octaves 100", "power of two"),
        ("walk --target-error 0", "--target-error"),
        ("large --table table.csv --start 2^62 --count 2^63", "past 2^63"),
        ("large --table table.csv --indices indices.csv --start 1", "not both"),
        ("large --table table.csv --indices indices.csv --count 3", "the list's 2 distinct indices"),
        ("best-whole --table table.csv --keep 0", "--keep"),
    ],
    ids=lambda text: text[:40],
)
def test_bad_input_is_refused_with_its_cause(line, message):
    write_table(range(7))
    Path("indices.csv").write_text("index\n1\n2\n1\n")
    assert message in refusal(line, "--cpu", **QUICK)


def test_the_report_plots_a_sweep_with_its_errors_and_each_histogram():
    directory = compute("walk --cpu --samples 1000 --sweep low=-2,0 stop=0.9,0.3,0.6", **FORMS)
    page = (directory / "report.html").read_text()
    for text in ("Histogram of visits", "Histogram of charges", "Quantiles of ends", "low = -2"):
        assert text in page
    # gnuplot draws the label, so the plot has not failed.
    assert page.count(">mean, with one standard error<") == 2
    assert page.count(">mean weight in a bin, with one standard error<") == 2


def write_table(cells, path="table.csv"):
    write_csv(path, [{"cell": cell} for cell in cells])
    return lambda index: cells[index % 2**64 % (len(cells) // 7) * 7 + index % 2**64 // 8 % 7]


def some_indices(kind, chance):
    """They, and the options that give them."""
    if kind == "range":
        return range(-9000, 30_001), "--start=-9000 --count 39001"
    indices = [-(2**63), 2**63 - 1, *(chance.randint(-(2**63), 2**63 - 1) for _ in range(12_000))]
    write_csv("indices.csv", [{"index": index} for index in indices + indices[::3]])
    return indices, "--indices indices.csv"


@pytest.mark.parametrize("kind", ["range", "list"])
def test_a_search_and_a_ranking_give_what_sorting_gives(kind, device):
    chance = random.Random(kind)
    indices, options = some_indices(kind, chance)

    def rows(job):
        directory = compute(job, "--table table.csv", options, device, **QUICK)
        assert int(summary(directory)["result"]["tested"]) == len(indices)
        return [tuple(map(json.loads, row.values())) for row in read_csv(directory / "results.csv")]

    # Neighbours that a double would not tell apart, and both ends.
    entry = write_table([-(2**63), 2**63 - 1, *(2**60 + chance.randint(-200, 20) for _ in range(705))])
    assert rows("large") == [(index,) for index in sorted(indices) if entry(index) > 2**60]
    ranked = sorted(((index, entry(index)) for index in indices), key=lambda row: (-row[1], row[0]))
    assert rows("best-whole --keep 500") == ranked[:500]
    assert rows("best-whole --keep 1e6") == ranked

    entry = write_table([chance.randint(0, 20) for _ in range(707)])
    scores = ((index, math.sqrt(entry(index)) - 3) for index in indices)
    assert rows("best-root --keep 1e6") == sorted(scores, key=lambda row: (-row[1], row[0]))


def test_a_score_that_is_not_a_number_names_its_index(device):
    entry = write_table([1] * 69 + [-1])
    error = run("best-root --table table.csv --start=-999", device, expect=1, **QUICK).error
    assert entry(int(re.search(r"the score is NaN, at index (-?\d+)", error)[1])) == -1


def test_a_part_with_a_false_score_is_refused_by_name():
    write_table(range(70))
    for shard in range(2):
        run(f"best-whole --table table.csv --count 1e5 --cpu --shard {shard}/2 --out run", **QUICK)
    with Forged("run/shard-1-of-2") as part:
        verdict, index, *_ = part.records()[0]
        part.add_record([verdict - 1, index, 0, 0])
    assert "run/shard-1-of-2 lists a false match" in refusal("merge run --out whole", **QUICK)


def samples(*counts):
    return [f"--samples {count}" for count in counts]


JOBS = {
    "collectors": ("walk --quantile-octaves 32", samples(30_001, 66_001, 140_003)),
    "sweep": ("heavy --turns 20 --sweep below=0.1,0.5,0.9", samples(20_001, 65_536, 140_003)),
    "target": (
        "heavy --turns 20 --sweep below=0.02,0.1,0.5",
        [
            "--samples 30001 --target-error 2e-3",
            "--samples 90001 --target-error 2e-3",
            "--target-error 1e-3 --samples 1e6",
        ],
    ),
    "best": (
        "best-whole --table inputs/table.csv --keep 300",
        ["--count 30001", "--count 2e6", "--count 5000003"],
    ),
    "list": (
        "large --table inputs/table.csv --indices inputs/indices.csv --max-results 300",
        ["--count 3001", "--count 9001", "--count 20000"],
    ),
}


@pytest.mark.parametrize("name", JOBS)
def test_any_order_ends_in_the_bytes_of_an_unbroken_run(name):
    chance = random.Random(name)
    Path("inputs").mkdir()
    write_table([chance.randint(0, 2**61) for _ in range(7007)], "inputs/table.csv")
    write_csv("inputs/indices.csv", [{"index": chance.getrandbits(63)} for _ in range(20_000)])
    assert_any_order_ends_alike(Job(*JOBS[name], **FORMS))
