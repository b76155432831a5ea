"""The price job, beside plain kernels, CuPy and QuantLib."""

import functools
import importlib
import sys
import time

from contracts import job_of
from measure import (
    ONE_CORE,
    ONE_GPU,
    Figure,
    Figures,
    Missing,
    baseline,
    peer,
    rate,
    run,
    scaled,
)

# The steps and the values of the options that the baselines price.
PATH_OPTIONS = {"Asian": (52, 5.853), "Heston": (32, 10.184)}
EUROPEAN_VALUE = 10.4506


def step_rate(name: str, device: str) -> float:
    """The steps of the paths that check the bias do not count."""
    return PATH_OPTIONS[name][0] * rate(f"{job_of(name)} --paths {{}} {device}", 10**6)


def cpu_european() -> Figures:
    own = rate(f"price --paths {{}} {ONE_CORE}", 10**4)
    yield Figure(
        "European, one core",
        own,
        "paths/s",
        "std::mt19937_64 loop",
        baseline("cpu-european", EUROPEAN_VALUE),
        5,
    )


def gpu_european() -> Figures:
    for precision in ("f64", "f32"):
        own = rate(f"price --paths {{}} --precision {precision} {ONE_GPU}", 10**7)
        yield Figure(
            f"European, {precision}",
            own,
            "paths/s",
            "plain kernel",
            baseline(f"gpu-european-{precision}", EUROPEAN_VALUE),
        )


def gpu_cupy() -> Figures:
    sys.path.append(peer("CUPY_FINANCE"))
    cupy, pricer = importlib.import_module("cupy"), importlib.import_module("monte_carlo")
    book = [cupy.random.uniform(least, most, (1000, 1)) for least, most in ((5, 30), (1, 100), (0.25, 10))]
    prices = cupy.empty((1000, 10_000))

    def attempt(samples: int) -> float:
        started = time.perf_counter()
        pricer.monte_carlo_kernel(*book, 0.02, 0.3, samples, 0, prices)
        cupy.cuda.Stream.null.synchronize()
        return time.perf_counter() - started

    attempt(1)
    samples, seconds = scaled(attempt, 1000)
    own = rate(f"price --paths {{}} {ONE_GPU}", 10**7)
    yield Figure("European, f64", own, "paths/s", "CuPy's example", prices.size * samples / seconds, 2.46)


def gpu_paths() -> Figures:
    for name, (_, value) in PATH_OPTIONS.items():
        yield Figure(
            name,
            step_rate(name, ONE_GPU),
            "steps/s",
            "plain kernel",
            baseline(f"gpu-{name.lower()}", value),
            {"Asian": 2, "Heston": 3}[name],
        )


def quantlib_seconds(name: str, paths: int) -> float:
    try:
        ql = importlib.import_module("QuantLib")
    except ImportError as error:
        raise Missing("QuantLib is not installed") from error
    today = ql.Settings.instance().evaluationDate = ql.Date(1, 1, 2025)
    days = ql.Actual365Fixed()
    spot = ql.QuoteHandle(ql.SimpleQuote(100))
    rates, dividends = (
        ql.YieldTermStructureHandle(ql.FlatForward(today, level, days)) for level in (0.05, 0)
    )
    terms = ql.PlainVanillaPayoff(ql.Option.Call, 100), ql.EuropeanExercise(today + 364)
    if name == "Asian":
        vol = ql.BlackVolTermStructureHandle(ql.BlackConstantVol(today, ql.NullCalendar(), 0.2, days))
        process = ql.BlackScholesMertonProcess(spot, dividends, rates, vol)
        option = ql.DiscreteAveragingAsianOption(
            ql.Average.Arithmetic, 0, 0, [today + 7 * week for week in range(1, 53)], *terms
        )
        option.setPricingEngine(
            ql.MCDiscreteArithmeticAPEngine(process, "pseudorandom", requiredSamples=paths, seed=1)
        )
    else:
        process = ql.HestonProcess(rates, dividends, spot, 0.04, 1.5, 0.06, 0.9, -0.7)
        option = ql.VanillaOption(*terms)
        option.setPricingEngine(
            ql.MCEuropeanHestonEngine(process, "pseudorandom", timeSteps=32, requiredSamples=paths, seed=1)
        )
    started = time.perf_counter()
    if abs(option.NPV() - PATH_OPTIONS[name][1]) > 5 * option.errorEstimate() + 0.05:
        raise RuntimeError(f"QuantLib prices another {name}: {option.NPV()}")
    return time.perf_counter() - started


def cpu_quantlib() -> Figures:
    for name, (steps, _) in PATH_OPTIONS.items():
        paths, seconds = scaled(functools.partial(quantlib_seconds, name), 10**4)
        yield Figure(
            f"{name}, one core",
            step_rate(name, ONE_CORE),
            "steps/s",
            "QuantLib",
            steps * paths / seconds,
            10,
        )


def sobol_error() -> Figures:
    error = run("price --sampler sobol --paths 2^23")["result"]["rms_error"]
    yield Figure("Sobol, generated book, 2^23 paths", error, "RMS error", at_most=2e-4)
