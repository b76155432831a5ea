"""Options on several assets, and a desk's whole book."""

import csv
import importlib
import random
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from contracts import HESTON
from measure import ONE_GPU, Figure, Figures, Missing, Summary, rate, run, scaled, seconds_of, timed

ASSETS, DATES = 5, 52
VOLS = (0.2, 0.22, 0.25, 0.28, 0.3)
FIVE_ASSETS: dict[str, object] = {
    "spot": "100 100 100 100 100",
    "strike": 100,
    "maturity": 1,
    "rate": 0.03,
    "correlation": 0.5,
}
WORST_OF = FIVE_ASSETS | {
    "product": "worst-of",
    "type": "put",
    "vol": " ".join(map(str, VOLS)),
    "barrier_type": "down-in",
    "barrier": 70,
    "fixings": DATES,
}
LADDER = "--shock spot=-15%,-10%,-5%,0,5%,10%,15% vol=-0.05,0,0.05"


def write(path: str, rows: Iterable[dict[str, object]]) -> None:
    listed = list(rows)
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(column for row in listed for column in row)))
        writer.writeheader()
        writer.writerows(listed)


def first_result(summary: Summary) -> dict[str, str]:
    with open(Path(summary["run"]["directory"], "results.csv"), encoding="utf-8") as file:
        return next(csv.DictReader(file))


def jax_worst_of(answer: float) -> float:
    """Asset-steps a second, by the faster of two forms."""
    try:
        jax = importlib.import_module("jax")
    except ImportError as error:
        raise Missing("JAX is not installed") from error
    jax.config.update("jax_enable_x64", True)
    numpy, paths = jax.numpy, 2**20
    vols = numpy.array(VOLS)[:, None]
    factor = vols * numpy.linalg.cholesky(0.5 + 0.5 * numpy.eye(ASSETS)) / DATES**0.5
    drift = (0.03 - vols * vols / 2) / DATES

    def pay(last: Any, lowest: Any) -> Any:
        puts = numpy.maximum(100 - 100 * numpy.exp(last.min(axis=0)), 0)
        return numpy.exp(-0.03) * numpy.where(lowest <= numpy.log(0.7), puts, 0).mean()

    def at_once(key: Any) -> Any:
        growths = numpy.cumsum(drift + factor @ jax.random.normal(key, (DATES, ASSETS, paths)), axis=0)
        return pay(growths[-1], growths.min(axis=(0, 1)))

    def by_date(key: Any) -> Any:
        def step(state: Any, own: Any) -> Any:
            growths = state[0] + drift + factor @ jax.random.normal(own, (ASSETS, paths))
            return (growths, numpy.minimum(state[1], growths.min(axis=0))), None

        start = numpy.zeros((ASSETS, paths)), numpy.zeros(paths)
        return pay(*jax.lax.scan(step, start, jax.random.split(key, DATES), unroll=2)[0])

    def speed(form: Any) -> float:
        key, compiled = jax.random.key(1), jax.jit(form)
        if abs((value := float(compiled(key))) - answer) > 0.1:
            raise RuntimeError(f"JAX prices the worst-of at {value}, and furrow at {answer}")

        def attempt(calls: int) -> float:
            started = time.perf_counter()
            jax.block_until_ready([compiled(key) for _ in range(calls)])
            return time.perf_counter() - started

        calls, seconds = scaled(attempt, 4)
        return calls * paths * DATES * ASSETS / seconds

    return max(speed(at_once), speed(by_date))


def gpu_worst_of() -> Figures:
    write("option.csv", [WORST_OF])
    job = f"price --book option.csv {ONE_GPU}"
    alone, with_risk = (
        ASSETS * DATES * rate(f"{job} {greeks} --paths {{}}", 10**8) for greeks in ("", "--greeks")
    )
    name = "Worst-of, 5 assets, 52 dates"
    yield Figure(
        f"{name}, with all its risk",
        1e12 / with_risk,
        "ps an asset-step",
        "its price",
        1e12 / alone,
        at_most=3,
    )
    answer = float(first_result(run(f"{job} --paths 1e7"))["price"])
    yield Figure(name, alone, "asset-steps/s", "JAX", jax_worst_of(answer), 15)


def gpu_regression() -> Figures:
    """The seconds of computing leave out the start of the program and of the GPU."""
    terms = {"product": "best-of", "type": "call", "exercise": "bermudan", "exercises": 252, "dividend": 0.1}
    write("option.csv", [FIVE_ASSETS | terms | {"model": "heston"} | HESTON])
    job = f"price --book option.csv {ONE_GPU} --paths 25000 --greeks"
    lower, both = (
        sorted(seconds_of(run(f"{job} {bound}")) for _ in range(3))[1] for bound in ("--lower-bound", "")
    )
    name = "5 Heston assets, 252 exercise dates, 25,000 paths"
    yield Figure(f"{name}: the fit, the lower bound and its Greeks", 1e3 * lower, "ms", at_most=50)
    yield Figure("Its dual bound", 1e3 * (both - lower), "ms")


def write_desk(scale: int) -> None:
    """50 listed Americans for each underlying, which pays every quarter, and autocalls of two years."""
    draw = random.Random(1)
    names = [f"S{number}" for number in range(200 * scale)]
    spots = {name: round(draw.uniform(20, 400), 2) for name in names}
    quotes: list[dict[str, object]] = [
        {"quote": "rate", "maturity": years, "value": level}
        for years, level in ((0.5, 0.04), (1, 0.038), (3, 0.035))
    ]
    quotes.append({"quote": "correlation", "value": 0.5})
    rows: list[dict[str, object]] = []
    for name, spot in spots.items():
        first = draw.uniform(0.01, 0.24)
        quotes.append({"underlying": name, "quote": "spot", "value": spot})
        quotes.append({"underlying": name, "quote": "vol", "value": round(draw.uniform(0.15, 0.5), 3)})
        quotes += [
            {
                "underlying": name,
                "quote": "cash_dividend",
                "maturity": first + quarter / 4,
                "value": spot / 200,
            }
            for quarter in range(8)
        ]
        rows += [
            {"underlying": name, "type": kind, "exercise": "american", "strike": round(share * spot, 1)}
            | {"maturity": years, "quantity": draw.randint(1, 50), "multiplier": 100}
            for years in (1 / 12, 0.25, 0.5, 1, 2)
            for share in (0.8, 0.9, 1, 1.1, 1.2)
            for kind in ("call", "put")
        ]
    for _ in names:
        assets = draw.sample(names, 3)
        rows.append(
            {"underlying": " ".join(assets), "product": "autocall", "maturity": 2, "notional": 100}
            | {"initial": " ".join(f"{spots[name] * draw.uniform(0.9, 1.1):.2f}" for name in assets)}
            | {
                "observation_times": " ".join(str(quarter / 4) for quarter in range(1, 9)),
                "autocall_level": 1,
            }
            | {"coupon": 0.025, "coupon_barrier": 0.7, "memory": "yes", "knock_in": 0.6, "put_strike": 1}
            | {"quantity": -1000}
        )
    write("market.csv", quotes)
    write("desk.csv", rows)


def gpu_desk() -> Figures:
    seconds = []
    for scale in (1, 10):
        write_desk(scale)
        seconds.append(
            timed(f"price --book desk.csv --market market.csv --paths 1e5 --greeks {LADDER} {ONE_GPU}")[0]
        )
    name = "10,000 Americans and 200 autocalls, Greeks and 21 scenarios, start to exit"
    yield Figure(name, seconds[0], "s", at_most=10)
    yield Figure("Ten times that book", seconds[1], "s", "that book", seconds[0], at_most=11)
