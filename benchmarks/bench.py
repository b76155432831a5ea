"""Measures furrow beside its baselines. Names choose the benchmarks that start with them, such as gpu."""

import contextlib
import sys
import tempfile
from collections.abc import Callable

import americans
import books
import checks
import coverage
import desks
import first_calls
import forms
import library
import methods
import prices
import python_examples
import runner
import seeds
from measure import Figure, Figures, Missing, has_gpu

BENCHMARKS: list[Callable[[], Figures]] = [
    prices.gpu_european,
    prices.gpu_cupy,
    prices.gpu_paths,
    americans.gpu_americans,
    methods.gpu_methods,
    methods.gpu_jax,
    desks.gpu_worst_of,
    desks.gpu_regression,
    desks.gpu_desk,
    seeds.gpu_slime,
    seeds.gpu_farms,
    checks.gpu_pi,
    checks.gpu_stream,
    checks.gpu_rngtest,
    runner.gpu_bare,
    python_examples.gpu_python_examples,
    first_calls.gpu_first_calls,
    forms.gpu_forms,
    library.gpu_library,
    library.gpu_growing,
    library.gpu_splitting,
    books.gpu_target_error,
    books.gpu_book_ranks,
    books.gpu_large_book,
    books.gpu_reduction,
    prices.cpu_european,
    prices.cpu_quantlib,
    americans.cpu_americans,
    methods.cpu_methods,
    seeds.cpu_slime,
    seeds.cpu_farms,
    seeds.farm_filter,
    runner.cpu_bare,
    python_examples.cpu_python_examples,
    python_examples.cpu_python_numba,
    forms.cpu_forms,
    runner.cpu_ranks,
    runner.cpu_slow_worker,
    runner.cpu_small_job,
    first_calls.cpu_first_calls,
    library.cpu_library,
    library.cpu_growing,
    library.cpu_splitting,
    coverage.coverage,
    prices.sobol_error,
    methods.time_to_error,
    books.cpu_large_book,
    books.cpu_book_ranks,
    books.slow_disk,
    books.prompt_stop,
]


def row_of(figure: Figure) -> str:
    judged = figure.value / (figure.baseline or 1)
    target = ""
    if figure.at_least is not None:
        target = f"≥ {figure.at_least:g}: {'met' if judged >= figure.at_least else 'MISSED'}"
    if figure.at_most is not None:
        target = f"≤ {figure.at_most:g}: {'met' if judged <= figure.at_most else 'MISSED'}"
    beside = f"{figure.beside}, {figure.baseline:.3g} | {judged:.3g}" if figure.baseline else " | "
    return f"| {figure.work} | {figure.value:.3g} {figure.unit} | {beside} | {target} |"


def main(names: list[str]) -> int:
    chosen = [benchmark for benchmark in BENCHMARKS if benchmark.__name__.startswith(tuple(names or [""]))]
    if not chosen:
        print(__doc__, *(benchmark.__name__ for benchmark in BENCHMARKS), sep="\n  ", file=sys.stderr)
        return 2
    gpu, failed = has_gpu(), False
    print("| Work | furrow | Beside | Ratio | Target |\n|---|---|---|---|---|")
    for benchmark in chosen:
        try:
            if benchmark.__name__.startswith("gpu") and not gpu:
                raise Missing("no GPU")
            with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
                for figure in benchmark():
                    print(row_of(figure), flush=True)
        except Missing as missing:
            print(f"{benchmark.__name__} is skipped: {missing}", file=sys.stderr)
        except RuntimeError as error:
            print(f"{benchmark.__name__} failed: {error}", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
