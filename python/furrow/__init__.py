"""Resumable, repeatable jobs on every GPU and rank. docs/python.md is the reference."""

try:
    from furrow import _core
except ImportError as error:
    raise ImportError(
        f"furrow's compiled module does not load: {error}. Install the library that it names, or build "
        "furrow on this machine with `pip install` of its source; docs/install.md has the steps"
    ) from error

from furrow.cpp import best_cpp, monte_carlo_cpp, search_cpp
from furrow.decorators import best, monte_carlo, search
from furrow.errors import ClusterError, CompileError, InputError, RunError, Stopped
from furrow.function import Function
from furrow.jobs import merge, open, pi, price, rank, resume, rngtest, slime, split, stream
from furrow.parameters import Histogram, Quantiles, sweep
from furrow.run import Run
from furrow.translation import TranslationError

__version__ = _core.version

__all__ = [
    "ClusterError", "CompileError", "Function", "Histogram", "InputError", "Quantiles", "Run", "RunError",
    "Stopped", "TranslationError", "best", "best_cpp", "merge", "monte_carlo", "monte_carlo_cpp", "open",
    "pi", "price", "rank", "resume", "rngtest", "search", "search_cpp", "slime", "split", "stream", "sweep",
]  # fmt: skip
