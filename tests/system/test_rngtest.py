"""The verdict must be trustworthy both ways."""

import math
import os
import subprocess
from pathlib import Path
from shutil import which

import numpy as np
import pytest
from harness import answer, compute, has_cuda, read_csv, refusal, results, run, stop_midway, summary
from scipy import stats

WORDS = 1_000_000  # The default size: 10 × 10 tests of 10,000.


def sound(count=WORDS, seed=5):
    return np.random.Generator(np.random.PCG64(seed)).integers(0, 2**32, count, dtype=np.uint32)


def saved(words):
    words.astype("<u4").tofile("words.bin")
    return Path("words.bin")


def randu():
    words = [1]
    while len(words) < WORDS:
        words.append(words[-1] * 65539 % 2**31)
    return np.array(words) * 2


def lagged_fibonacci():
    words = sound(55).tolist()
    while len(words) < WORDS:
        words.append((words[-24] + words[-55]) % 2**32)
    return np.array(words)


def shared_lanes(order, first=20, second=21, count=64):
    lanes = sound(2**20 // count * count).reshape(count, -1)
    lanes[second] = lanes[first]
    return lanes.ravel(order)


def held_back():
    """A low word is never followed by another within two places."""
    words = sound(2 * WORDS)
    low = words < 2**28
    return np.where(low & np.roll(low, 2), words + 2**31, words)


FLAWS = {
    "RANDU": (randu, "serial-triples"),
    "sorted": (lambda: np.sort(sound()), "serial-pairs"),
    "repeats after 2^16": (lambda: np.resize(sound(2**16), WORDS), "lanes"),
    "stuck bit": (lambda: sound() | 1 << 5, "bits"),
    "1% more variance": (
        lambda: stats.norm.cdf(math.sqrt(1.01) * stats.norm.ppf((sound(2 * WORDS) + 0.5) / 2**32)) * 2**32,
        "pooled-25",
    ),
    "interleaved lanes": (lambda: shared_lanes("F"), "lanes"),
    "lanes in a row": (lambda: shared_lanes("C"), "lanes"),
    "distant lanes in a row": (lambda: shared_lanes("C", 5, 40), "repeats"),
    "distant interleaved lanes": (lambda: shared_lanes("F", 0, 63), "repeats"),
    "two of 100 lanes": (lambda: shared_lanes("C", 20, 21, 100), "repeats"),
    "lagged Fibonacci": (lagged_fibonacci, "birthday-spacings"),
    "held back": (held_back, "gaps"),
    "too even": (lambda: np.arange(WORDS, dtype=np.uint64) * 2654435769 % 2**32, "chi-square-100"),
    "clipped tails": (lambda: np.clip(sound(), 2**18, 2**32 - 2**18), "tails"),
}


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flawed_stream_fails_a_named_test(flaw, device):
    make, test = FLAWS[flaw]
    ended = run("rngtest --dis normal-double --out run --input", saved(make()), device, expect=1)
    assert test in [row["test"] for row in read_csv("run/results.csv") if row["verdict"] == "fail"]
    assert test in ended.out
    assert (summary("run")["status"], summary("run")["result"]["verdict"]) == ("complete", "fail")


@pytest.mark.parametrize("engine", ["furrow", pytest.param("philox", marks=pytest.mark.cuda)])
def test_a_sound_engine_rarely_fails_and_its_p_values_are_uniform(engine):
    # The same 80 tests as at the default size, in a third of the time.
    size = "" if os.environ.get("SLOW") else "--size 2000"
    seeds = 100 if os.environ.get("SLOW") or engine == "furrow" else 30
    failures, p_values = 0, {}
    for seed in range(seeds):
        failures += run(
            f"rngtest --cpu --cpu-threads 1 {size} --out {seed} --engine",
            engine,
            "--seed",
            2 * seed,
            expect=None,
        ).code
        for row in read_csv(f"{seed}/results.csv"):
            p_values.setdefault((row["distribution"], row["test"]), []).append(float(row["p_value"]))
    print(f"{engine} failed {failures} of {seeds} seeds")
    assert failures <= 1 + seeds // 25
    for (distribution, test), values in p_values.items():
        # These take the least of several p-values, or judge a small count, which errs on the side of passing.
        side = "greater" if test in ("tails", "bits", "lanes", "repeats") else "two-sided"
        assert stats.kstest(values, "uniform", alternative=side).pvalue > 1e-5, (distribution, test)


@pytest.mark.parametrize("mean", [0.001, 0.01, 0.1, 0.5])
def test_a_sound_engine_passes_where_nearly_all_values_are_equal(mean):
    job = f"rngtest --cpu --engine furrow --dis poisson --lambda {mean} --size 1000 --level1-tests 100"
    assert sum(run(job, "--seed", 2 * seed, expect=None).code for seed in range(10)) <= 1


def test_the_statistics_agree_with_scipy():
    words = sound(400_000)
    rows = results(
        "rngtest --level1-tests 1 --level2-tests 4 --dis normal-double normal-half --input", saved(words)
    )
    found = {(row["distribution"], row["test"]): float(row["p_value"]) for row in rows}

    def two_sided(p):
        return 2 * min(p, 1 - p)

    def chi_square(normals):
        # With 100,000 normals or more, these are the cells of the 25 that expect 5 after merging.
        edges = np.linspace(-6, 6, 26)[5:-5] if len(normals) < 2e5 else np.linspace(-6, 6, 26)[4:-4]
        edges = np.concatenate([[-np.inf], edges, [np.inf]])
        return stats.chisquare(
            np.histogram(normals, edges)[0], len(normals) * np.diff(stats.norm.cdf(edges))
        ).pvalue

    normals = stats.norm.ppf((words + 0.5) / 2**32)
    assert found["normal-double", "pooled-25"] == pytest.approx(two_sided(chi_square(normals)), rel=1e-6)
    # Of a single value, Anderson-Darling's p-value is its two-sided one.
    sets = [two_sided(chi_square(part)) for part in normals.reshape(4, -1)]
    assert found["normal-double", "chi-square-25"] == pytest.approx(stats.combine_pvalues(sets)[1], rel=1e-6)
    pairs = np.bincount((words[::2] >> 26) * 64 + (words[1::2] >> 26))
    assert found["words", "serial-pairs"] == pytest.approx(two_sided(stats.chisquare(pairs).pvalue), rel=1e-6)
    triples = (words[: len(words) // 3 * 3] >> 28).reshape(-1, 3) @ [256, 16, 1]
    assert found["words", "serial-triples"] == pytest.approx(
        two_sided(stats.chisquare(np.bincount(triples)).pvalue), rel=1e-6
    )


def test_rounded_and_whole_values_pass_at_a_size_that_would_show_a_continuous_law(device):
    rows = results(
        "rngtest --engine furrow --size 3e5 --dis uniform-uchar uniform-half normal-half log-normal-half",
        "poisson --lambda 0.01 3.5 1e5",
        device,
    )
    assert {row["distribution"] for row in rows} >= {"poisson-0.01", "poisson-3.5", "poisson-100000"}


@pytest.mark.cuda
def test_every_engine_is_tested_and_quasi_random_ones_as_such(device):
    if device == "--cpu":
        # cuRAND's host takes seconds to seed mt19937, and does so for each distribution.
        others = "xorwow mrg32k3a mtgp32 philox sobol32 scrambled_sobol32 sobol64 scrambled_sobol64 furrow"
        rows = results("rngtest --cpu --size 1001 --engine", others)
        rows += results("rngtest --cpu --cpu-threads 1 --size 1001 --engine mt19937 --dis normal-double")
    else:
        rows = results("rngtest --engine all --size 1001", device)
    tests = {
        engine: {row["test"] for row in rows if row["engine"] == engine}
        for engine in {row["engine"] for row in rows}
    }
    assert len(tests) == 10 and len({row["distribution"] for row in rows}) == 13
    for engine, names in tests.items():
        assert "chi-square-1000" in names and ("serial-pairs" in names) == ("sobol" not in engine)
        assert ("options" in names) == (engine == "furrow")


@pytest.mark.cuda
@pytest.mark.parametrize("size", [101, 777, 4096])
def test_quasi_random_engines_pass_at_small_sizes(size):
    engines = "sobol32 scrambled_sobol32 sobol64 scrambled_sobol64"
    rows = results("rngtest --level1-tests 3 --level2-tests 3 --size", size, "--engine", engines)
    assert min(float(row["p_value"]) for row in rows) > 0.1


@pytest.mark.cuda
def test_curands_poisson_approximation_is_reported():
    run("rngtest --cpu --dis poisson --lambda 3000 --size 1e5 --out run", expect=1)
    assert {row["distribution"] for row in read_csv("run/results.csv") if row["verdict"] == "fail"} == {
        "poisson"
    }


@pytest.mark.parametrize(
    "engine",
    ["furrow", *(pytest.param(name, marks=pytest.mark.cuda) for name in ("xorwow", "mtgp32", "sobol64"))],
)
def test_counts_are_the_same_on_other_ranks_and_after_a_stop(engine, device):
    job = [
        "rngtest --dis uniform-ushort --size 3456789 --level1-tests 5 --level2-tests 2 --engine",
        engine,
        device,
    ]
    stop_midway(*job[:-1], "--cpu --cpu-threads 1", out="run")
    assert summary("run")["result"]["verdict"] is None
    assert "resuming" in run("resume run", device, ranks=2).log
    assert answer("run") == answer(compute(*job))


def test_a_finished_test_runs_again():
    for _ in range(2):
        run("rngtest --engine furrow --dis poisson --out run")
        assert not summary("run")["run"]["reused"]


def test_an_input_is_hashed_and_not_copied():
    directory = compute("rngtest --dis uniform-float --input", saved(sound(30_011)), ranks=2)
    assert summary(directory)["job"]["options"]["size"] == "300"
    assert not list(directory.rglob("*.bin"))
    saved(sound(30_011, seed=6))
    assert "the content hash of --input" in refusal("resume", directory)


@pytest.mark.skipif(not which("gnuplot"), reason="no gnuplot")
def test_plots_are_drawn_and_their_scripts_run():
    directory = compute("rngtest --engine furrow --dis normal-float poisson --plots")
    scripts = sorted(directory.glob("furrow-plots/*.gp"))
    assert [script.stem.split("-")[-1] for script in scripts] == ["histogram", "scatter"] * 2
    assert (directory / "report.html").read_text().count("<svg") >= 5
    for script in scripts:
        assert subprocess.run(
            ["gnuplot", "-e", "set terminal dumb", script], check=True, capture_output=True
        ).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--engine xorwov", "names xorwov, which is not one of: all, xorwow,"),
        ("--dis normal", "names normal, which is not one of"),
        ("--size 7", "--size"),
        ("--size 100 --level1-tests 50", "--size must be 500 or more"),
        ("--lambda 0", "--lambda"),
        ("--input missing.bin", "missing.bin"),
        ("--input words.bin", "words.bin is too short: it has 50 words"),
        ("--input odd.bin", "7 bytes, which are not whole 32-bit words"),
        ("--input words.bin --engine furrow", "not both"),
    ],
)
def test_bad_input_is_named(arguments, message):
    saved(sound(50))
    Path("odd.bin").write_bytes(b"1234567")
    assert message in refusal("rngtest", arguments)


def test_curand_is_refused_by_name_without_cuda():
    if has_cuda():
        pytest.skip("built with CUDA")
    assert "xorwow engine, and this furrow was built without CUDA" in refusal("rngtest --engine xorwow")
