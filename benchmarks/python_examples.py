"""The examples of examples/python, beside CuPy, Numba, and the same functions as C++ jobs."""

import functools
import importlib
import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import BIN, ONE_CORE, ONE_GPU, Figure, Figures, Missing, middle_pair, run, scaled, seconds_of

HERE = Path(__file__).resolve().parent
OPTIONS = {ONE_CORE: {"cpu": True, "cpu_threads": 1}, ONE_GPU: {"gpu_ids": 0}}
THICKNESS, ALBEDO, TRANSMITTED = 1.0, 0.9, 0.59163
SNR_DB = 4
LOW_BITS = 69696969696969 % 2**20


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
        "slab": Example("The slab", module("slab").slab, slab, {"depths": furrow.Histogram(0, 2, 100)}),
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


def peer_rate(peer: str, mean_of: Callable[[int], float], size: int, answer: float) -> float:
    """Of what `size` counts, so many a second."""
    means = []

    def attempt(size: int) -> float:
        started = time.perf_counter()
        means.append(mean_of(size))
        return time.perf_counter() - started

    attempt(size)
    size, seconds = scaled(attempt, size)
    if abs(means[-1] / answer - 1) > 0.02:
        raise RuntimeError(f"{peer} gives {means[-1]}, not {answer}")
    return size / seconds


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
        self.launch("seed")

    def launch(self, name: str, *arguments: Any) -> None:
        self.kernels.get_function(name)((self.blocks,), (self.BLOCK,), (self.generators, *arguments))

    def rate(self, name: str, numbers: dict[str, Any]) -> float:
        cupy, int32 = self.cupy, module("numpy").int32
        arguments: list[Any] = [THICKNESS, ALBEDO]
        answer, weights = TRANSMITTED, cupy.asarray([1] + [0] * 1023)
        if name == "bit_errors":
            ratio = 10 ** (SNR_DB / 10)
            arguments, answer = [math.sqrt(0.5 / ratio)], math.erfc(math.sqrt(ratio)) / 2
        if name == "credit_loss":
            exposures, thresholds = cupy.asarray(numbers["exposures"]), cupy.asarray(numbers["thresholds"])
            arguments = [exposures, thresholds, int32(len(exposures)), numbers["correlation"]]
            answer, weights = float(sum(1 - module(name).exact_distribution())), cupy.arange(1024)

        def mean_of(pairs: int) -> float:
            totals = cupy.zeros(1024)
            self.launch(name, int32(2 * pairs), totals, *arguments)
            return float(totals.get() @ weights.get()) / (2 * pairs * self.threads)

        return 2 * self.threads * peer_rate(self.title, mean_of, 8, answer)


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
    numba, numpy = module("numba"), module("numpy")

    def send(random: Any, samples: int, thickness: float, albedo: float, depths: Any) -> tuple[int, int]:
        transmitted = reflected = 0
        for _ in range(samples):
            depth, cosine = 0.0, 1.0
            while True:
                depth -= cosine * math.log(random.random())
                if depth > thickness or depth < 0:
                    transmitted += depth > 0
                    reflected += depth < 0
                    break
                if random.random() > albedo:
                    if depths is not None and depth < 2:
                        depths[int(depth * 50)] += 1
                    break
                cosine = 2 * random.random() - 1
        return transmitted, reflected

    # SFC64 is the fastest of NumPy's generators.
    compiled, random = numba.njit(fastmath=True)(send), numpy.random.Generator(numpy.random.SFC64(1))

    def mean_of(depths: Any, samples: int) -> float:
        return float(compiled(random, samples, THICKNESS, ALBEDO, depths)[0] / samples)

    def rate(example: Example) -> float:
        size, summary = example.timed(ONE_CORE)
        return size / seconds_of(summary)

    chosen = examples()
    for example, depths in (chosen["bare_slab"], None), (chosen["slab"], numpy.zeros(100, "int64")):
        in_turn = functools.partial(
            peer_rate, "Numba", functools.partial(mean_of, depths), 10**5, TRANSMITTED
        )
        own, other = middle_pair(functools.partial(rate, example), in_turn, 3)
        yield Figure(f"{example.title}, from Python, one core", own, "a second", "Numba", other, 1.5)
