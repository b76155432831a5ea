"""The examples of examples/python, beside CuPy, Numba, and the same functions as C++ jobs."""

import functools
import importlib
import math
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import (
    BIN,
    ONE_CORE,
    ONE_GPU,
    SECONDS,
    Figure,
    Figures,
    Missing,
    middle_pair,
    output_of,
    run,
    scaled,
    seconds_of,
)

HERE = Path(__file__).resolve().parent
OPTIONS = {ONE_CORE: {"cpu": True, "cpu_threads": 1}, ONE_GPU: {"gpu_ids": 0}}
THICKNESS, ALBEDO, TRANSMITTED = 1.0, 0.9, 0.59163
BINS = 100
SNR_DB = 4
LOW_BITS = 69696969696969 % 2**20
TOTALS = 1024
"""The most sums that a CuPy kernel leaves."""


def module(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise Missing(f"{sys.executable} cannot import {name}: {error}") from error


def bare_slab(random: Any, thickness: float, albedo: float) -> dict[str, int]:
    """The example without its histogram."""
    depth, cosine = 0.0, 1.0
    while True:
        depth -= cosine * math.log(random.uniform())
        if depth > thickness or depth < 0 or random.uniform() > albedo:
            return {"transmitted": depth > thickness, "reflected": depth < 0}
        cosine = 2 * random.uniform() - 1


@dataclass
class Example:
    title: str
    function: Any
    numbers: dict[str, Any]
    collectors: dict[str, Any]
    size_name: str = "samples"

    def summary(self, size: int, device: str) -> Any:
        keywords = self.numbers | self.collectors | OPTIONS[device] | {self.size_name: size}
        return self.function.run(**keywords, fresh=True, progress=False).summary

    def timed(self, device: str) -> tuple[int, Any]:
        """A size that lasts long enough, and its run's summary."""
        summaries = []

        def attempt(size: int) -> float:
            summaries.append(self.summary(size, device))
            return seconds_of(summaries[-1])

        return scaled(attempt, 10**8 if device == ONE_GPU else 10**5)[0], summaries[-1]


def examples() -> dict[str, Example]:
    sys.path[1:1] = [str(BIN.parent / "python"), str(HERE.parent / "examples" / "python")]
    furrow, loans = module("furrow"), module("credit_loss")
    slab = {"thickness": THICKNESS, "albedo": ALBEDO}
    portfolio = {
        "exposures": loans.EXPOSURES.tolist(),
        "thresholds": loans.THRESHOLDS.tolist(),
        "correlation": loans.CORRELATION,
    }
    return {
        "bare_slab": Example("The slab with no histogram", furrow.monte_carlo(bare_slab), slab, {}),
        "slab": Example("The slab", module("slab").slab, slab, {"depths": furrow.Histogram(0, 2, BINS)}),
        "bit_errors": Example("Bit errors", module("bit_errors").bit_errors, {"snr_db": SNR_DB}, {}),
        "credit_loss": Example("Credit loss", loans.credit_loss, portfolio, {"losses": furrow.Quantiles()}),
        "pyramids": Example("Pyramids", module("pyramids").high_bits, {"low": LOW_BITS}, {}, "count"),
    }


def in_cpp(name: str, example: Example, size: int, device: str, answer: dict[str, Any]) -> float:
    """Samples a second. On the same random numbers it must give Python's answer."""
    words = [name, device, f"--{example.size_name} {size}"]
    for option, value in example.numbers.items():
        words += [f"--{option}", *map(str, value if isinstance(value, list) else [value])]
    summary = run(" ".join(words), "example-peers")
    if summary["result"] != answer:
        raise RuntimeError(f"{name} gives {summary['result']} in C++, and {answer} in Python")
    return size / seconds_of(summary)


def check_answer(peer: str, found: float, answer: float) -> None:
    if abs(found / answer - 1) > 0.02:
        raise RuntimeError(f"{peer} gives {found}, not {answer}")


class CuPyKernels:
    """Those of example_peers/cupy_kernels.cuh, on one of cuRAND's generators."""

    BLOCK = 256

    def __init__(self, generator: str) -> None:
        self.cupy = cupy = module("cupy")
        self.title = f"CuPy with {generator}"
        code = (HERE / "example_peers" / "cupy_kernels.cuh").read_text(encoding="utf-8")
        self.kernels = cupy.RawModule(code=code, backend="nvcc", options=(f"-D{generator.upper()}",))
        # These fill a multiprocessor in whole waves, whether it holds 3, 4, 6 or 8 at once.
        self.blocks = 24 * cupy.cuda.Device().attributes["MultiProcessorCount"]
        self.threads: int = self.blocks * self.BLOCK
        self.generators = cupy.empty(8 * self.threads, dtype="uint64")
        try:
            self.launch("seed")
        except cupy.cuda.compiler.CompileException as error:
            raise RuntimeError(f"CuPy cannot compile its kernels: {error}") from error

    def launch(self, name: str, *arguments: Any) -> None:
        self.kernels.get_function(name)((self.blocks,), (self.BLOCK,), (self.generators, *arguments))

    def rate(self, name: str, numbers: dict[str, Any]) -> float:
        cupy, numpy = self.cupy, module("numpy")
        arguments: list[Any] = [THICKNESS, ALBEDO]
        answer, weights = TRANSMITTED, numpy.arange(TOTALS) == 0
        if name == "bit_errors":
            ratio = 10 ** (SNR_DB / 10)
            arguments, answer = [math.sqrt(0.5 / ratio)], math.erfc(math.sqrt(ratio)) / 2
        if name == "credit_loss":
            exposures, thresholds = cupy.asarray(numbers["exposures"]), cupy.asarray(numbers["thresholds"])
            arguments = [exposures, thresholds, numpy.int32(len(exposures)), numbers["correlation"]]
            answer, weights = float(sum(1 - module(name).exact_distribution())), numpy.arange(TOTALS)

        def attempt(pairs: int) -> float:
            totals = cupy.asarray(numpy.zeros(TOTALS))
            started = time.perf_counter()
            self.launch(name, numpy.int32(2 * pairs), totals, *arguments)
            found = totals.get()
            seconds = time.perf_counter() - started
            check_answer(f"{name} in {self.title}", found @ weights / (2 * pairs * self.threads), answer)
            return seconds

        attempt(1)
        pairs, seconds = scaled(attempt, 8)
        return 2 * pairs * self.threads / seconds


def gpu_python_examples() -> Figures:
    chosen, rates = examples(), {}
    for name, example in chosen.items():
        size, summary = example.timed(ONE_GPU)
        rates[name] = size / seconds_of(summary)
        if name != "bare_slab":
            other = in_cpp(name, example, size, ONE_GPU, summary["result"])
            yield Figure(f"{example.title}, from Python", rates[name], "a second", "C++ job", other, 0.95)
    for kernels in map(CuPyKernels, ("Philox", "XORWOW")):
        for name, least in {"bare_slab": 5, "slab": 5, "bit_errors": 2, "credit_loss": 2}.items():
            other = kernels.rate(name, chosen[name].numbers)
            yield Figure(
                f"{chosen[name].title}, from Python", rates[name], "a second", kernels.title, other, least
            )


def cpu_python_examples() -> Figures:
    def rate(example: Example, size: int) -> float:
        return size / seconds_of(example.summary(size, ONE_CORE))

    for name, example in examples().items():
        if name != "bare_slab":
            size, summary = example.timed(ONE_CORE)
            in_turn = functools.partial(in_cpp, name, example, size, ONE_CORE, summary["result"])
            own, other = middle_pair(functools.partial(rate, example, size), in_turn, 5)
            yield Figure(f"{example.title}, from Python, one core", own, "a second", "C++ job", other, 0.95)


def cpu_python_numba() -> Figures:
    python = output_of([str(HERE.parent / "scripts" / "python"), "numba"]).strip()
    if subprocess.run([python, "-c", "import numba"], capture_output=True, check=False).returncode != 0:
        raise Missing("Numba is not installed")

    def own_rate(example: Example) -> float:
        size, summary = example.timed(ONE_CORE)
        return size / seconds_of(summary)

    def numba_rate(bins: int) -> float:
        words = [python, HERE / "example_peers" / "numba_slab.py", THICKNESS, ALBEDO, bins, SECONDS]
        rate, mean = map(float, output_of(list(map(str, words))).split())
        check_answer("Numba", mean, TRANSMITTED)
        return rate

    chosen = examples()
    for example, bins in (chosen["bare_slab"], 0), (chosen["slab"], BINS):
        own, other = middle_pair(functools.partial(own_rate, example), functools.partial(numba_rate, bins), 3)
        yield Figure(f"{example.title}, from Python, one core", own, "a second", "Numba", other, 1.5)
