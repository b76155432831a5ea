"""A compiled function, its f.sample and plain Python give the same numbers."""

import collections
import itertools
import math
import os
import random
import types

import pytest
import random_functions
from python_package import furrow
from translated import bits, compiled_samples, module_of

from furrow import _core  # isort: skip
from furrow.translation import Fault  # isort: skip

FUNCTIONS = int(os.environ.get("FURROW_RANDOM_FUNCTIONS", "36"))
FIRST_SEED = int(os.environ.get("FURROW_RANDOM_SEED", "0"))
INDICES = [*range(9), 2**32 + 1, 2**63 - 1, 0x3C6EF372FE94F82A]
FAULTS = (IndexError, ZeroDivisionError, ValueError, OverflowError)


def wrapped(value):
    return (value + 2**63) % 2**64 - 2**63


def outcome(function, *arguments, **keywords):
    try:
        return function(*arguments, **keywords)
    except FAULTS as error:
        if isinstance(error, furrow.InputError):
            raise
        return error


def sampler(kernel, arguments):
    """f.sample, without its translation for each sample."""
    translation = kernel.translate(arguments)
    draws = kernel.form == "monte_carlo"
    return lambda index: translation.interpret(_core.Random(5, index) if draws else index, _core.math)


def assert_same(compiled, sampled, names, where):
    if isinstance(compiled, Fault):
        assert (type(sampled), str(sampled)) == (compiled.kind, str(compiled)), where
        return
    assert not isinstance(sampled, Exception), where
    values = (
        [float(sampled[name]) for name in names]
        if isinstance(sampled, dict)
        else [type(compiled[0])(sampled)]
    )
    assert list(map(bits, compiled)) == list(map(bits, values)), where


def generated(count, draws):
    """The module for furrow, and its text with the marks."""
    seeds = range(FIRST_SEED, FIRST_SEED + count)
    texts = [random_functions.Writer(seed, draws(seed)).function(f"f{seed}") for seed in seeds]
    text = random_functions.MODULE + "".join(texts)
    module = module_of(random_functions.for_furrow(text))
    forms = [furrow.monte_carlo if draws(seed) else furrow.best for seed in seeds]
    return [form(getattr(module, f"f{seed}")) for form, seed in zip(forms, seeds, strict=True)], text


def test_random_functions_compile_to_the_bits_of_their_samples():
    kernels, _ = generated(FUNCTIONS, draws=lambda seed: seed % 4 != 0)
    arguments = random_functions.arguments()
    translations = [kernel.translate(arguments) for kernel in kernels]
    seen = collections.Counter()
    for kernel, translation, results in zip(
        kernels, translations, compiled_samples(translations, 5, INDICES), strict=True
    ):
        seed = {"seed": 5} if kernel.form == "monte_carlo" else {}
        first = outcome(kernel.sample, INDICES[0], **seed, **arguments)
        assert_same(results[0], first, translation.names, kernel)
        sample = sampler(kernel, arguments)
        for index, compiled in zip(INDICES, results, strict=True):
            assert_same(compiled, outcome(sample, index), translation.names, (kernel, index))
            seen[
                "fault" if isinstance(compiled, Fault) else "stepwise" if translation.stepwise else "plain"
            ] += 1
    assert any(each.spare_words for each in translations)
    assert seen["fault"] > 0 and min(seen["stepwise"], seen["plain"]) > seen.total() / 5, seen


@pytest.mark.parametrize("draws", [False, True], ids=["best", "monte_carlo"])
def test_the_run_of_a_random_function_gives_its_samples(draws, device):
    """The test above leaves out the runner, the optimiser and the GPU."""
    arguments, count = random_functions.arguments(), 40
    options = {"in_memory": True} | ({"cpu": True, "cpu_threads": 1} if device == "--cpu" else {"gpu_ids": 0})
    for kernel in generated(16, draws=lambda seed: draws)[0]:
        sample = sampler(kernel, arguments)
        samples = [outcome(sample, index) for index in range(count)]
        if not any(isinstance(each, Exception) for each in samples):
            break
    if draws:
        for row in kernel.run(**arguments, **options, seed=5, samples=count).results.itertuples():
            values = [each[row.name] for each in samples]
            assert abs(row.mean - math.fsum(values) / count) <= 1e-15 * max(map(abs, values)), row.name
    else:
        scores = kernel.run(**arguments, **options, count=count, keep=count).results
        assert scores.sort_values("index")["score"].tolist() == samples


def with_furrows_digits(name):
    def function(*arguments):
        getattr(math, name)(*arguments)  # For its exceptions.
        return getattr(_core.math, name)(*map(float, arguments))

    return function


def test_samples_of_random_functions_are_what_python_gives():
    kernels, text = generated(FUNCTIONS, draws=lambda seed: seed % 4 != 0)
    plain = module_of(random_functions.for_python(text))
    names = [*random_functions.TOTAL, *random_functions.PARTIAL, "pow", "atan2", "hypot"]
    plain.math = types.SimpleNamespace(**vars(math) | {name: with_furrows_digits(name) for name in names})
    plain.wrapped = wrapped
    arguments = random_functions.arguments()

    class Grid(list):
        def __getitem__(self, index):
            return self[index[0]][index[1]] if isinstance(index, tuple) else super().__getitem__(index)

    lists = arguments | {"ints": arguments["ints"].tolist(), "grid": Grid(arguments["grid"].tolist())}
    values = 0
    for kernel in kernels:
        sample = sampler(kernel, arguments)
        for index in INDICES:
            first = _core.Random(5, index) if kernel.form == "monte_carlo" else index
            expected, found = outcome(getattr(plain, kernel.__name__), first, **lists), outcome(sample, index)
            if isinstance(expected, Exception):
                assert type(found) is type(expected), (kernel, index, expected, found)
                continue
            values += 1
            if isinstance(expected, dict):
                expected, found = (
                    {key: bits(value) for key, value in each.items()} for each in (expected, found)
                )
            assert found == expected, (kernel, index)
    assert values > len(kernels) * len(INDICES) / 2


EDGE_INTEGERS = [
    0,
    1,
    -1,
    2,
    -3,
    7,
    63,
    64,
    65,
    2**32 - 1,
    2**32,
    2**53 + 1,
    -(2**53) - 1,
    3**39,
    2**63 - 1,
    -(2**63),
]
EDGE_FLOATS = [
    0.0,
    -0.0,
    0.5,
    -2.5,
    3.0,
    0.1,
    2.0**53,
    2.0**63,
    -(2.0**63),
    1e308,
    5e-324,
    math.inf,
    -math.inf,
    math.nan,
]
ARITHMETIC = [
    "a + b",
    "a - b",
    "a * b",
    "a / b",
    "a // b",
    "a % b",
    "a < b",
    "a <= b",
    "a == b",
    "a != b",
    "a > b",
]
EDGES = [
    *[
        (each, EDGE_INTEGERS, EDGE_INTEGERS)
        for each in [*ARITHMETIC, "a >> b", "a << min(b, 200)", "a ** (b % 70)"]
    ],
    *[
        (each, EDGE_INTEGERS, EDGE_INTEGERS)
        for each in ["a // 7", "a % 7", "a // 8", "a % 8", "-a", "abs(a)"]
    ],
    *[(each, EDGE_INTEGERS, EDGE_INTEGERS) for each in ["math.gcd(a, b)", "math.isqrt(a)"]],
    *[(each, EDGE_INTEGERS, EDGE_FLOATS) for each in [*ARITHMETIC, "b >= a"]],
    *[
        (each, EDGE_FLOATS, EDGE_FLOATS)
        for each in [*ARITHMETIC, "min(a, b)", "max(a, b)", "a or b", "a and b"]
    ],
    *[(f"{name}(a)", EDGE_FLOATS, EDGE_FLOATS) for name in ["int", "round", "math.floor", "math.ceil"]],
]


def test_operators_give_what_python_does_at_the_edges_of_their_ranges():
    definition = (
        "def f{}(index, x, y):\n    a, b = x[index // 16 % len(x)], y[index % 16 % len(y)]\n    return {}\n"
    )
    module = module_of(
        "import math\n" + "".join(definition.format(n, edge[0]) for n, edge in enumerate(EDGES))
    )
    kernels = [furrow.best(getattr(module, f"f{number}")) for number in range(len(EDGES))]
    given = [{"x": x, "y": y} for _, x, y in EDGES]
    translations = [kernel.translate(arguments) for kernel, arguments in zip(kernels, given, strict=True)]
    for kernel, arguments, results in zip(
        kernels, given, compiled_samples(translations, 5, range(256)), strict=True
    ):
        for index, compiled in enumerate(results):
            expected = outcome(kernel.__wrapped__, index, **arguments)
            where = EDGES[int(kernel.__name__[1:])][0], index
            if isinstance(expected, int) and wrapped(expected) != expected and arguments["x"] is EDGE_FLOATS:
                expected = OverflowError()
            if isinstance(expected, Exception):
                assert compiled.kind is type(expected), where
            else:
                assert bits(compiled[0]) == bits(
                    wrapped(expected) if isinstance(expected, int) else expected
                ), where


OF_ONE = "exp exp2 expm1 log log2 log10 log1p sqrt cbrt sin cos tan asin acos atan sinh cosh tanh"
OF_ONE += " asinh acosh atanh erf erfc gamma lgamma degrees radians fabs"


@pytest.mark.parametrize(
    "call",
    [
        *(f"{name}(x)" for name in OF_ONE.split()),
        *(f"{name}(x, y)" for name in ["pow", "log", "hypot", "atan2", "fmod"]),
    ],
)
def test_math_is_as_accurate_as_pythons_and_fails_where_it_does(call):
    name = call.partition("(")[0]
    if not hasattr(math, name):
        pytest.skip("not in this Python")
    module = module_of(f"from math import {name}\ndef f(index, xs):\n    x, y = xs[index]\n    return {call}")
    draw = random.Random(1)
    edges = [
        0.0,
        -0.0,
        1.0,
        -1.0,
        2.0,
        -3.0,
        0.5,
        709.0,
        711.0,
        -746.0,
        1e-310,
        1e300,
        math.inf,
        -math.inf,
        math.nan,
    ]
    usual = [
        draw.choice([1, 1, -1]) * 10 ** draw.uniform(draw.choice([-12, -1, -1]), 1.7) for _ in range(600)
    ]
    pairs = [*itertools.product(edges, edges if "y" in call else [0.0]), *itertools.pairwise(usual)]
    sample = sampler(furrow.best(module.f), {"xs": pairs})
    for index, (x, y) in enumerate(pairs):
        expected, found = outcome(module.f, index, pairs), outcome(sample, index)
        if isinstance(expected, Exception) or (name in ("sin", "cos", "tan") and abs(x) > 1e12):
            assert isinstance(found, Exception), (x, y, found)
        elif not math.isfinite(expected):
            assert bits(found) == bits(expected), (x, y)
        else:
            # Both have errors. Those of furrow's log, and of lgamma near its zeros, are absolute.
            scale = max(abs(expected), 1) if call in ("log(x)", "lgamma(x)") else expected
            assert abs(found - expected) <= 10 * math.ulp(scale), (x, y)


def test_powers_and_logarithms_that_have_exact_values_give_them():
    for base, power in itertools.product([2, 3, 10, -7], range(-1, 16)):
        assert _core.math.pow(float(base), float(power)) == float(base) ** power
    assert [_core.math.log10(10.0**power) for power in range(23)] == list(range(23))
    assert [_core.math.log2(2.0**power) for power in range(-1074, 1024)] == list(range(-1074, 1024))
    assert [_core.math.gamma(float(n + 1)) for n in range(19)] == [math.factorial(n) for n in range(19)]
    assert (_core.math.cbrt(-27.0), _core.math.pow(16.0, 0.25), _core.math.hypot(3.0, 4.0)) == (-3, 2, 5)


@pytest.mark.gpu
def test_math_has_the_bits_of_the_interpreter_on_a_gpu():
    calls = [f"{name}(x + 1)" if name == "acosh" else f"{name}(x)" for name in OF_ONE.split()]
    calls += [f"{name}(x, y)" for name in ["pow", "log", "hypot", "atan2", "fmod"]]
    calls += [f"{name}(y)" for name in ["sin", "erfc", "gamma"]]
    calls = [f"math.{call}" for call in calls if hasattr(math, call.partition("(")[0])]
    calls += [
        "y // x",
        "-y % x",
        "n / 7",
        "n // int(y) % 1000",
        "n % -int(y)",
        "math.isqrt(n >> 1 & 2**62 - 1)",
    ]
    text = "import math\ndef f(index):\n    n = (index + 1) * 0x9E3779B97F4A7C15\n"
    text += "    x, y = (n % 2**52 + 0.5) / 2**52, 2 + n % 9001 / 1000\n"
    text += "".join(f"    if index // 10 == {n}:\n        return {call}\n" for n, call in enumerate(calls))
    kernel, count = furrow.best(module_of(text + "    return 0").f), 10 * len(calls)
    scores = kernel.run(count=count, keep=count, gpu_ids=0, in_memory=True).results
    assert scores.sort_values("index")["score"].tolist() == list(map(sampler(kernel, {}), range(count)))
