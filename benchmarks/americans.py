"""American options on the grid, beside QuantLib at the same error."""

import csv
import functools
import importlib
import itertools
import random
import shutil
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import ONE_CORE, ONE_GPU, Figure, Figures, Missing, run, seconds_of, timed

SPOT = 100
DEFAULT_ERROR = 1e-5 * SPOT
DISTINCT_OPTIONS = 100_000
# QuantLib prices the book's first so many, with the cheapest setting that keeps this share within the error.
SAMPLE = 20
WITHIN_ERROR = 0.9


@dataclass
class Option:
    kind: str
    strike: float
    days: int
    rate: float
    dividend: float
    vol: float
    cash: list[tuple[int, float]]  # Days and amounts.


def options_of(count: int, dividends: int) -> list[Option]:
    """All may be exercised early. Those with dividends have one each quarter."""
    draw = random.Random(1)
    options = []
    for number in range(count):
        first, amount = draw.randint(1, 91), round(draw.uniform(0.2, 1.5), 2)
        cash = [(first + 91 * quarter, amount) for quarter in range(dividends)]
        options.append(
            Option(
                kind=("put", "call")[number % 2],
                strike=round(draw.uniform(80, 120), 2),
                days=cash[-1][0] + draw.randint(1, 90) if cash else draw.randint(7, 730),
                rate=round(draw.uniform(0.01, 0.06), 4),
                dividend=0 if cash else round(draw.uniform(0.005, 0.04), 4),
                vol=round(draw.uniform(0.15, 0.5), 3),
                cash=cash,
            )
        )
    return options


def job_of(rows: int, dividends: int) -> str:
    lines = [
        f"{one.kind},american,{SPOT},{one.strike},{one.days}d,{one.rate},{one.dividend},{one.vol},"
        + " ".join(f"{days / 365:.9f}:{amount}" for days, amount in one.cash)
        for one in options_of(min(rows, DISTINCT_OPTIONS), dividends)
    ]
    with open("book.csv", "w", encoding="utf-8") as file:
        file.write("id,type,exercise,spot,strike,maturity,rate,dividend,vol,cash_dividends\n")
        file.writelines(f"{row},{line}\n" for row, line in zip(range(rows), itertools.cycle(lines)))
    return "price --book book.csv"


def prices_of(dividends: int, options: str = "") -> list[float]:
    directory = run(f"{job_of(SAMPLE, dividends)} --cpu {options}")["run"]["directory"]
    with (Path(directory) / "results.csv").open(encoding="utf-8") as file:
        return [float(row["price"]) for row in csv.DictReader(file)]


@functools.cache
def quantlib() -> Any:
    try:
        ql = importlib.import_module("QuantLib")
    except ImportError as error:
        raise Missing("QuantLib is not installed") from error
    ql.Settings.instance().evaluationDate = ql.Date(1, 1, 2025)
    return ql


Engine = Callable[[Any], Any]  # From a process.


def quantlib_prices(options: list[Option], engine: Engine) -> tuple[list[float], float]:
    """With the seconds that the pricing alone takes."""
    ql = quantlib()
    today, days = ql.Settings.instance().evaluationDate, ql.Actual365Fixed()
    prices, seconds = [], 0.0
    for one in options:
        process = ql.BlackScholesMertonProcess(
            ql.QuoteHandle(ql.SimpleQuote(SPOT)),
            *(
                ql.YieldTermStructureHandle(ql.FlatForward(today, level, days))
                for level in (one.dividend, one.rate)
            ),
            ql.BlackVolTermStructureHandle(ql.BlackConstantVol(today, ql.NullCalendar(), one.vol, days)),
        )
        payoff = ql.PlainVanillaPayoff(ql.Option.Call if one.kind == "call" else ql.Option.Put, one.strike)
        terms = payoff, ql.AmericanExercise(today, today + one.days)
        if one.cash:
            dates, amounts = [today + day for day, _ in one.cash], [amount for _, amount in one.cash]
            option = ql.DividendVanillaOption(*terms, dates, amounts)
        else:
            option = ql.VanillaOption(*terms)
        option.setPricingEngine(engine(process))
        started = time.process_time()
        prices.append(option.NPV())
        seconds += time.process_time() - started
    return prices, seconds


def is_within_error(prices: list[float], expected: list[float]) -> bool:
    near = sum(abs(price - right) <= DEFAULT_ERROR for price, right in zip(prices, expected, strict=True))
    return near >= WITHIN_ERROR * len(expected)


def fixed_point(scheme: str) -> Engine:
    kind = quantlib().QdFpAmericanEngine
    return lambda process: kind(process, getattr(kind, scheme)())


def differences(steps: int, nodes: int) -> Engine:
    return lambda process: quantlib().FdBlackScholesVanillaEngine(process, steps, nodes)


def fixed_points() -> list[Engine]:
    return [fixed_point(scheme) for scheme in ("fastScheme", "accurateScheme", "highPrecisionScheme")]


def grids() -> list[Engine]:
    """From the cheapest. Its error is of the first order in time, so it needs more steps than nodes."""
    sizes = itertools.product((100, 200, 400, 800, 1600, 3200, 6400), (200, 400, 800))
    return [differences(*size) for size in sorted(sizes, key=lambda size: size[0] * size[1])]


@functools.cache
def expected_prices(dividends: int) -> list[float]:
    """QuantLib has no precise engine for cash dividends, so there the two check each other."""
    if dividends:
        return prices_of(dividends, f"--target-error {DEFAULT_ERROR / 50}")
    expected, _ = quantlib_prices(options_of(SAMPLE, 0), fixed_point("highPrecisionScheme"))
    if not is_within_error(prices_of(0), expected):
        raise RuntimeError("furrow's Americans are not QuantLib's")
    return expected


def peer_rate(engines: Callable[[], list[Engine]], dividends: int) -> float:
    quantlib()
    for engine in engines():
        prices, seconds = quantlib_prices(options_of(SAMPLE, dividends), engine)
        if is_within_error(prices, expected_prices(dividends)):
            return SAMPLE / seconds
    raise RuntimeError("no setting of QuantLib's comes within the error")


def whole_rate(rows: int, dividends: int, options: str) -> float:
    """From start to exit."""
    seconds, summary = timed(f"{job_of(rows, dividends)} {options}")
    shutil.rmtree(summary["run"]["directory"])
    return rows / seconds


def gpu_americans() -> Figures:
    for work, rows, dividends, options, target, peer, engines in (
        ("Americans", 4 * 10**6, 0, "", 1e6, "QuantLib's QdFp", fixed_points),
        ("Americans with four dividends, Greeks", 10**6, 4, "--greeks", 1e5, "QuantLib's grid", grids),
    ):
        own = whole_rate(rows, dividends, f"{options} {ONE_GPU}")
        yield Figure(f"{work}, start to exit", own, "options/s", at_least=target)
        try:
            yield Figure(work, own, "options/s", f"{peer}, one core", peer_rate(engines, dividends))
        except Missing as missing:
            print(f"{peer} is not run: {missing}", file=sys.stderr)


def cpu_americans() -> Figures:
    rows = 20_000
    own = rows / seconds_of(run(f"{job_of(rows, 0)} {ONE_CORE}"))
    yield Figure("Americans, one core", own, "options/s", "QuantLib's grid", peer_rate(grids, 0), 10)
    yield Figure("Americans, one core", own, "options/s", "QuantLib's QdFp", peer_rate(fixed_points, 0))
