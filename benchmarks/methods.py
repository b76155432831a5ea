"""What each of the price job's methods costs, and what it gains."""

import csv
import functools
import importlib
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from contracts import TERMS, job_of
from measure import ONE_CORE, ONE_GPU, Figure, Figures, Missing, has_gpu, rate, run, scaled, seconds_of

SOBOL = "--sampler sobol"
# The most that a path may cost, beside a plain one.
GPU_COSTS = {
    "European": {"--antithetic": 1.5, "--control": 1.5, SOBOL: 2, "--greeks": 3},
    "Asian": {SOBOL: 2, "--greeks": 2},
    **{name: {"--greeks": 3} for name in TERMS if name not in ("European", "Asian")},
}
CPU_COSTS = {"European": {"--control": 2, SOBOL: 2.5, "--greeks": 4}, "Asian": {SOBOL: 2, "--greeks": 2.5}}


def path_rate(name: str, options: str) -> float:
    # One row has too few Sobol points to keep a GPU busy for seconds, so Europeans are the generated book's.
    job = "price" if name == "European" else job_of(name)
    return rate(f"{job} --paths {{}} {options}", 10**6 if ONE_GPU in options else 10**4)


def costs(limits: dict[str, Any], device: str, where: str) -> Figures:
    for name, methods in limits.items():
        plain = 1e9 / path_rate(name, device)
        for method, most in methods.items():
            own = 1e9 / path_rate(name, f"{method} {device}")
            yield Figure(f"{name}, `{method}`{where}", own, "ns a path", "plain", plain, at_most=most)


def gpu_methods() -> Figures:
    yield from costs(GPU_COSTS, ONE_GPU, "")


def cpu_methods() -> Figures:
    yield from costs(CPU_COSTS, ONE_CORE, ", one core")


def gpu_jax() -> Figures:
    """JAX gets the faster of two forms. Its gradient is by the spot, vol, maturity and rate."""
    try:
        jax = importlib.import_module("jax")
    except ImportError as error:
        raise Missing("JAX is not installed") from error
    jax.config.update("jax_enable_x64", True)
    numpy, paths, dates = jax.numpy, 2**22, 52

    def at_once(drift: Any, deviation: Any, key: Any) -> Any:
        growths = numpy.cumsum(drift + deviation * jax.random.normal(key, (dates, paths)), axis=0)
        return numpy.exp(growths).sum(axis=0)

    def by_date(drift: Any, deviation: Any, key: Any) -> Any:
        def step(state: Any, own: Any) -> Any:
            growth = state[0] + drift + deviation * jax.random.normal(own, (paths,))
            return (growth, state[1] + numpy.exp(growth)), None

        # Unrolled whole, it takes minutes to compile.
        return jax.lax.scan(step, (numpy.zeros(paths),) * 2, jax.random.split(key, dates), unroll=2)[0][1]

    def price(form: Callable[..., Any], terms: Any, key: Any) -> Any:
        spot, vol, maturity, interest = terms
        total = form((interest - vol * vol / 2) * maturity / dates, vol * numpy.sqrt(maturity / dates), key)
        return numpy.exp(-interest * maturity) * numpy.maximum(spot * total / dates - 100, 0).mean()

    def steps_a_second(function: Callable[..., Any]) -> float:
        terms, key, compiled = numpy.array([100, 0.2, 1, 0.05]), jax.random.key(1), jax.jit(function)
        if abs((value := float(jax.tree.leaves(compiled(terms, key))[0])) - 5.853) > 0.02:
            raise RuntimeError(f"JAX prices another Asian: {value}")

        def attempt(calls: int) -> float:
            started = time.perf_counter()
            jax.block_until_ready([compiled(terms, key) for _ in range(calls)])
            return time.perf_counter() - started

        calls, seconds = scaled(attempt, 4)
        return calls * paths * dates / seconds

    own = [dates * path_rate("Asian", f"{greeks} {ONE_GPU}") for greeks in ("", "--greeks")]
    prices = [functools.partial(price, form) for form in (at_once, by_date)]
    yield Figure("Asian", own[0], "steps/s", "JAX", max(map(steps_a_second, prices)))
    gradient = max(steps_a_second(jax.value_and_grad(one)) for one in prices)
    yield Figure("Asian with Greeks", own[1], "steps/s", "JAX's value and gradient", gradient)


def time_to_error() -> Figures:
    """The seconds for one row to an error of 1e-3, as the square of its error at 2^18 paths projects them."""
    methods = ("--antithetic", "--control", SOBOL, f"{SOBOL} --control", f"{SOBOL} --control --antithetic")
    copies = 1000 if has_gpu() else 4

    def seconds(name: str, method: str) -> float:
        summary = run(f"{job_of(name, '', copies)} {method} --paths 2^18")
        with open(Path(summary["run"]["directory"], "results.csv"), encoding="utf-8") as file:
            variance = statistics.fmean(float(row["std_error"]) ** 2 for row in csv.DictReader(file))
        return seconds_of(summary) / copies * variance / 1e-3**2

    for name in ("European", "Asian", "52-date barrier", "Heston", "Merton barrier"):
        plain = seconds(name, "")
        for method in methods:
            yield Figure(f"{name}, `{method}`", seconds(name, method), "s", "plain", plain)
