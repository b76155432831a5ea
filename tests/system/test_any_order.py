"""However a job is stopped, killed, grown, split and merged, it ends in the bytes of one unbroken run.

any_order.py has the long version. test_own_jobs.py does the same to the examples.
"""

import shutil
from pathlib import Path

import pytest
from any_order import Job, assert_any_order_ends_alike
from desk import AMERICAN, BERMUDAN, CASH, NOTE, ON_SURFACE, SHORT, STOCHASTIC, THREE
from harness import DATA, write_csv
from pricing import ASIAN, DOWN_OUT, HESTON, MERTON

BOOKS = {
    "plain": [{"strike": strike} for strike in (90, 100, 105, 140)],
    "paths": [{}, ASIAN, DOWN_OUT | MERTON, ASIAN | CASH, THREE | NOTE, {"strike": 130}],
    "levels": [HESTON, HESTON | DOWN_OUT, ASIAN | {"fixings": ""}, {}],
    "grids": [AMERICAN, AMERICAN | CASH, AMERICAN | STOCHASTIC, AMERICAN | ON_SURFACE, {}],
    "regression": [THREE | BERMUDAN | {"product": "best-of", "exercises": 2}, ASIAN, {}],
}


def price(book, options, *sizes, keeps_all=True):
    return Job(f"price --book inputs/{book}.csv {options}", [f"--paths {size}" for size in sizes], keeps_all)


def slime(options, *sizes):
    return Job(f"slime {options}", list(sizes), keeps_all=False)


JOBS = {
    "europeans": price("plain", "", 200_001, 204_800, 500_003, 900_001),
    "sobol": price("plain", "--sampler sobol --antithetic", 150_001, 2**18, 300_001, 600_001),
    "paths": price("paths", "--antithetic --control", 3001, 9001, 16384, 30_001),
    "risk": price("paths", "--greeks --shock spot=-2%,0", 501, 2500, 4097),
    "sobol paths": price("paths", "--sampler sobol", 1001, 2**15, 50_001, keeps_all=False),
    "levels": price("levels", "", 5001, 30_001, 70_001),
    "target": price(
        "levels",
        "",
        "5001 --target-error 0.04",
        "30001 --target-error 0.04",
        "30001 --target-error 0.02",
        "70001 --target-error 0.012",
    ),
    "sobol target": price(
        "paths",
        "--sampler sobol",
        "3001 --target-error 0.01",
        "9001 --target-error 0.004",
        "40001 --target-error 0.002",
        keeps_all=False,
    ),
    "grids": price(
        "grids",
        "--market inputs/market.csv",
        "9001 --target-error 0.02",
        "50001 --target-error 2e-3",
        "90001 --target-error 3e-4",
    ),
    "grids and paths": price("grids", "--market inputs/market.csv", 9001, 300_001, 700_001),
    "regression": price("regression", "", 3001, 20_001, 40_001),
    "regression target": price(
        "regression",
        "--lower-bound",
        "3001 --target-error 0.05",
        "20001 --target-error 0.03",
        "60001 --target-error 0.015",
    ),
    "pi": Job("pi", [f"--samples {samples}" for samples in (3_000_001, 4096 * 1000, 8_000_003)]),
    "curand": Job(
        "pi --engine mrg32k3a", [f"--samples {samples}" for samples in (500_001, 900_001, 2_000_003)]
    ),
    "scan": Job(
        "slime --method scan -n 2 --start -9000000 --x 3 --z -4 --max-results 3000",
        [f"--count {count}" for count in (20_000_001, 4096 * 6000, 50_000_003)],
    ),
    "scan of an area": slime(
        "--method scan -n 2 --start -100000 --max-results 2500",
        "--count 3000001 --area 3 4 3 4",
        "--count 5000001 --area 3 4 3 4",
        "--count 5000001 --area 2 4 3 5",
        "--count 6000003 --area 2 3 4 5",
    ),
    "solve": slime(
        "-n 4 --start -1e13",
        "--count 2^46 --area 3401 6057 3401 6057",
        "--count 2^48 --area 3401 6057 3401 6057",
        "--count 2^48 --area 3401 6057 3401 6058",
    ),
    "solve with a full list": slime(
        "-n 2 --max-results 150",
        "--count 2000001 --area 0 0 0 1",
        "--count 3000001 --area 0 0 0 1",
        "--count 4000001 --area -1 0 0 1",
    ),
    "places": slime(
        "--world-seed 5 -n 2 --max-results 200",
        "--area -800 -800 800 800",
        "--area -1100 -800 900 800",
        "--area -1200 -1000 1000 900",
    ),
    "farms": slime(
        "--world-seed 5 --min-count 35 --max-results 500",
        "--area -1500 -1500 1500 1500",
        "--area -1500 -2000 1500 1800",
        "--area -2100 -2200 2000 2000",
    ),
    "farms of a range of seeds": slime(
        "--min-count 35 --start -30 --max-results 500",
        "--count 20 --area -300 -300 300 300",
        "--count 45 --area -300 -300 300 300",
        "--count 50 --area -300 -350 320 300",
    ),
    "farms of all seeds": Job(
        "slime --min-count 59 --area 458 48 460 50 --max-results 300",
        [f"--effort {effort}" for effort in (41, 70, 123)],
    ),
}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.cuda] * (name == "curand")) for name in JOBS]
)
def test_any_order_ends_in_the_bytes_of_an_unbroken_run(name):
    Path("inputs").mkdir()
    shutil.copy(DATA / "market.csv", "inputs")
    for book, kinds in BOOKS.items():
        write_csv(f"inputs/{book}.csv", [SHORT | kind | {"quantity": 2} for kind in kinds])
    assert_any_order_ends_alike(JOBS[name])
