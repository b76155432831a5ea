"""The scripts in examples/python give their known answers, in the same bytes however they are run."""

import math
import sys

import java
import pytest
from harness import ROOT, await_progress, summary
from python_package import furrow, run_python, script, start_python

EXAMPLES = ROOT / "examples" / "python"
sys.path.append(str(EXAMPLES))

import bit_errors  # noqa: E402
import credit_loss  # noqa: E402
import pyramids  # noqa: E402
import slab  # noqa: E402

SEED = 69696969696969
ONE_CORE = {"cpu": True, "cpu_threads": 1}


@pytest.fixture
def where(device):
    return ONE_CORE if device == "--cpu" else {"gpu_ids": 0}


def test_the_slab_gives_van_de_hulsts_shares(where):
    run = slab.run(10**6, **where)
    rows = run.results.query("thickness == 1").set_index("name")
    for name, share in {"transmitted": 0.59163, "reflected": 0.26741}.items():
        assert rows["mean"][name] == pytest.approx(share, abs=4 * rows["std_error"][name])
    absorbed = run.histogram("depths").query("thickness == 1")
    assert absorbed["mean"].sum() == pytest.approx(1 - rows["mean"].sum())
    assert absorbed.query("mean > 0")["high"].max() == pytest.approx(1)


def test_the_bit_error_curve_is_the_formulas_and_each_point_is_a_run_of_its_own(where):
    curve = bit_errors.run(10**5, **where).results
    for point in curve.itertuples():
        rate = math.erfc(math.sqrt(10 ** (point.snr_db / 10))) / 2
        assert point.mean == pytest.approx(rate, abs=4 * point.std_error)
        assert point.std_error == pytest.approx(math.sqrt(rate * (1 - rate) / 32e5), rel=0.1)
        alone = bit_errors.bit_errors.run(snr_db=point.snr_db, samples=10**5, in_memory=True, **where).results
        assert (alone["mean"][0], alone["std_error"][0]) == (point.mean, point.std_error)


def test_the_loss_quantiles_are_those_of_the_exact_distribution(where):
    samples = 200_000
    run, exact = credit_loss.run(samples, **where), credit_loss.exact_distribution()
    expected = sum(credit_loss.EXPOSURES * (0.005 + 0.0003 * credit_loss.LOANS))
    assert sum(1 - exact) == pytest.approx(expected)
    assert run.results["mean"][0] == pytest.approx(expected, abs=4 * run.results["std_error"][0])
    for level in 0.5, 0.9, 0.99, 0.999:
        luck = 4 * math.sqrt(level * (1 - level) / samples)
        least, most = exact.searchsorted([level - luck, level + luck])
        assert least <= run.quantile("losses", level) <= most


def test_the_pyramids_give_their_worlds_seed_and_only_seeds_that_java_agrees_with(where):
    found = pyramids.seeds(**where)
    assert SEED in found
    for seed in found:
        for x, z in pyramids.PYRAMIDS:
            draws = java.Random(seed + x // 32 * 341873128712 + z // 32 * 132897987541 + 14357617)
            assert (draws.next_int(24), draws.next_int(24)) == (x % 32, z % 32)


# The call, its size's name, a small size, and those that take a core and a GPU most of a second.
CALLS = {
    "slab": ("run(", "samples", 10**5 + 1, 10**7, 10**10),
    "bit_errors": ("run(", "samples", 10**4 + 1, 4 * 10**5, 2 * 10**9),
    "credit_loss": ("run(", "samples", 10**4 + 1, 6 * 10**5, 3 * 10**9),
    "pyramids": (f"high_bits.run(low={SEED % 2**20}, ", "count", 10**8 + 1, 2**29, 2**39),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_run_that_grows_is_killed_and_ends_on_three_ranks_has_the_bytes_of_a_plain_one(name, where):
    opening, size, small, on_cpu, on_gpu = CALLS[name]
    large = on_cpu if where is ONE_CORE else on_gpu

    def call(count, out, options=where):
        return f"{name}.{opening}**{options | {size: count, 'out': out, 'checkpoint_every': 0.02}})"

    assert eval(call(small, "run")).files == eval(call(small, "small", ONE_CORE | {"cpu_threads": 2})).files
    path = script(f"import sys\nsys.path.append({str(EXAMPLES)!r})\nimport {name}\n{call(large, 'run')}")
    killed = start_python(path)
    await_progress("run")
    killed.end()
    assert summary("run")["status"] == "running"
    run_python(path, ranks=3)
    assert summary("run")["run"]["ranks"] == 3
    assert furrow.open("run").files == eval(call(large, "plain")).files


def test_an_example_runs_as_a_script():
    assert run_python(EXAMPLES / "pyramids.py").out.endswith(f"Is {SEED} among them? True\n")
