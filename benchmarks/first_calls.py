"""How long a Python user waits for the README's function: with nothing compiled, and in a later process."""

import re
import statistics
import time
from pathlib import Path
from tempfile import mkdtemp

from measure import Figure, Figures, output_of, python

README = Path(__file__).resolve().parents[1] / "README.md"
CALL = """
given = dict(thickness=furrow.sweep([0.5, 1, 2]), albedo=0.9, depths=furrow.Histogram(0, 2, 100))
run = slab.run(**given, samples=10**4, fresh=True, {})
assert run.status == "complete"
"""
TURNS = 3


def seconds_of_calls(device: str) -> list[float]:
    """Of the whole process, from its start to its exit."""
    [function] = re.findall(r"(?s)```python\n(.*?)\nrun = ", README.read_text(encoding="utf-8"))
    Path("slab.py").write_text(function + CALL.format(device), encoding="utf-8")

    def seconds_with(cache: str) -> float:
        started = time.perf_counter()
        output_of(["env", f"FURROW_CACHE={cache}", *python(), "slab.py"])
        return time.perf_counter() - started

    caches = [mkdtemp(dir=".") for _ in range(TURNS)]
    return [statistics.median(map(seconds_with, caches)) for _ in ("first", "cached")]


def cpu_first_calls() -> Figures:
    first, cached = seconds_of_calls("cpu=True")
    yield Figure("a first call from Python, compiling included, CPU", first, "s", at_most=3)
    yield Figure("a cached call in a new process, CPU", cached, "s", at_most=0.5)


def gpu_first_calls() -> Figures:
    first, cached = seconds_of_calls("gpu_ids=0")
    yield Figure("a first call from Python, compiling included, GPU", first, "s", at_most=3)
    yield Figure("a cached call in a new process, GPU", cached, "s")
