"""What the translator takes and refuses, and what makes a function another job."""

import io
import pdb
import sys
import textwrap
import traceback

import numpy
import pytest
from python_package import furrow
from translated import compiled_samples, module_of

from furrow.translation import Collector, Swept, TranslationError, translate  # isort: skip

HEAD = """
import collections, functools, math, random as stock
import numpy as np
SETTINGS = {"scale": 2, "name": "x"}
Point = collections.namedtuple("Point", "x y")
ORIGIN = Point(1, 2.5)
TABLE = np.arange(40) ** 2
CUBE = np.zeros((2, 2, 2))
HUGE = 10**30
def ping(n): return pong(n)
def pong(n): return ping(n - 1)  # recursion
def clear(a):
    a = [0, 0]  # rebinding
def sometimes(n):
    if n: return 1  # falling
def fill(a, value):
    for i in range(len(a)): a[i] = value
def ramp(n):
    a = [0] * n
    for i in range(n): a[i] = i
    return a
def apply(function, x): return function(x)
@functools.lru_cache
def cube(x): return x * x * x
"""
GIVEN = {
    "n": 3,
    "x": 1.5,
    "a": numpy.array([4.0, 5.0, 6.0]),
    "m": numpy.arange(6, dtype="uint8").reshape(2, 3),
}


def function_of(body, first="random"):
    text = f"{HEAD}def f({first}, n, x, a, m):\n{textwrap.indent(textwrap.dedent(body), '    ')}\n"
    return module_of(text).f, text.splitlines()


# The line at fault ends in the marker. The text is what the message must say.
REFUSED = [
    ("try:  # !\n    y = 1\nexcept ValueError:\n    y = 2", "try cannot"),
    ("with a:  # !\n    pass", "with cannot"),
    ("assert n > 0  # !", "assert cannot"),
    ("if n:\n    raise ValueError  # !", "raise cannot"),
    ("del n  # !", "del cannot"),
    ("y = ~(n > 1)  # !", "write `not x`"),
    ("global HUGE  # !", "global cannot"),
    ("import os  # !", "move it to the top"),
    ("from os import sep  # !", "move it to the top"),
    ("def g(): pass  # !", "move it outside"),
    ("class C: pass  # !", "a class cannot"),
    ("match n:  # !\n    case 1: pass", "write if and elif"),
    ("g = lambda: 1  # !", "a lambda cannot"),
    ("if (y := n) > 1: pass  # !", ":= cannot"),
    ("y = [i for i in range(3)]  # !", "fill it in a for loop"),
    ("y = {i: i for i in range(3)}  # !", "a comprehension cannot"),
    ("y = max(i for i in range(3))  # !", "write a for loop"),
    ("y = {1, 2}  # !", "a set cannot"),
    ("return 1\nyield 1  # !", "yield cannot"),
    ("y = (1 +\n     'one')  # !", "a string cannot"),
    ("y = f'{n}'  # !", "an f-string cannot"),
    ("y = 1j  # !", "real and imaginary"),
    ("y = b'a'  # !", "a bytes literal"),
    ("y = None  # !", "None cannot"),
    ("y = n is x  # !", "compare with =="),
    ("y = a[1:]  # !", "a slice cannot"),
    ("y, *z = a  # !", "name each value"),
    ("y = max(*a)  # !", "name each value"),
    ("y = cube(**SETTINGS)  # !", "name each argument"),
    ("y = a @ a  # !", "as a loop"),
    ("y = a * 2  # !", "one at a time"),
    ("y = a.sum()  # !", ".sum of an array"),
    ("y = sum(a)  # !", "write a for loop"),
    ("for i, y in enumerate(a): pass  # !", "range(len(a))"),
    ("for i in n: pass  # !", "needs an array or a tuple"),
    ("for i in range(x): pass  # !", "write int(x)"),
    ("y = np.exp(x)  # !", "write math.exp"),
    ("y = stock.random()  # !", "first parameter"),
    ("y = stock.gauss(0, 1)  # !", "first parameter"),
    ("y = np.random.normal()  # !", "first parameter"),
    ("y = random.gauss()  # !", "it has uniform, normal"),
    ("y = random.normal(0, 2)  # !", "mean + deviation * random.normal()"),
    ("y = random.integers(6)  # !", "random.integers(low, high)"),
    ("y = random.uniform + 1  # !", "not called"),
    ("y = round(x, 2)  # !", "round(x)"),
    ("y = math.factorial(n)  # !", "math.lgamma"),
    ("y = math.sine(x)  # !", "no attribute sine"),
    ("y = open(n)  # !", "open cannot"),
    ("y = cube(1, 2)  # !", "too many"),
    ("y = unheard_of  # !", "unheard_of is not defined"),
    ("y = HUGE  # !", "write it as a float"),
    ("y = 18446744073709551616  # !", "64 bits"),
    ("y = x / 10**20  # !", "write 1e20"),
    ("y = CUBE[0]  # !", "3 dimensions"),
    ("y = SETTINGS['size']  # !", "no item 'size'"),
    ("y = x & 1  # !", "must be an integer"),
    ("y = a[n / 2]  # !", "divide with //"),
    ("y = a[0, 1]  # !", "one index for each dimension"),
    ("a[0] = 1  # !", "can only be read"),
    ("TABLE[0] += 1  # !", "can only be read"),
    ("SETTINGS['scale'] = 1  # !", "can only be read"),
    ("ORIGIN.x = 1  # !", "an attribute cannot"),
    ("y = []  # !", "[0.0] * 8"),
    ("y = [1]\ny.append(2)  # !", "fixed length"),
    ("y = [0] * 2000  # !", "1 to 1024"),
    ("y = [0] * random.poisson(2)  # !", "same in every sample"),
    ("y = [[0] * 2] * 2  # !", "numpy.zeros((m, n))"),
    ("y = [0, 1]\nz = y  # !", ".copy()"),
    ("y = z = [0, 1]  # !", "two names"),
    ("y = [0, 1]\nu, v = y, y  # !", ".copy()"),
    ("y = [0, 1]\nfor z in y:\n    y = [2, 3]  # !", "in use elsewhere"),
    ("y = np.zeros(2, dtype=int)\ny[0] = x  # !", "dtype is int"),
    ("y, z = a  # !", "3 values"),
    ("if a: pass  # !", "a condition must"),
    ("if n:\n    y = 1\nz = y  # !", "y may be read before it is set"),
    ("for i in range(n):\n    y = i\nz = y  # !", "y may be read before it is set"),
    ("for i in range(3):\n    if x: continue\n    y = i\nz = y  # !", "y may be read before it is set"),
    ("while n:\n    y += 1  # !", "y may be read before it is set"),
    ("y = 1\nif n:\n    y = 1, 2\nz = y  # !", "on one path"),
    ("print(random.uniform())  # !", "must not draw"),
    ("y = [1, 2]\nprint(fill(y, 0))  # !", "must not draw or change"),
    ("if n:\n    return {'a': 1}\nreturn {'b': 1}  # !", "return the same"),
    ("return {'a': 1, 'a': 2}  # !", "a different string"),
    ("return {1: 2}  # !", "a different string"),
    ("return x, n  # !", "a dict of them"),
    ("y = {'a': 1}\ny['a'] = 2  # !", "a dict cannot be changed"),
    ("y = ping(n)", "recursion cannot", "# recursion"),
    ("y = [1, 2]\nclear(y)", "in use elsewhere", "# rebinding"),
    ("y = sometimes(n)", "without a value", "# falling"),
    ("while True:\n    n += 1", "never returns", "a, m):"),
]


@pytest.mark.parametrize("case", REFUSED, ids=lambda case: case[0].replace("\n", "|")[:40])
def test_a_construct_outside_the_subset_is_an_error_with_its_line(case):
    body, words, marker = (*case, "# !")[:3]
    function, lines = function_of(body + "\nreturn 0")
    with pytest.raises(furrow.InputError) as caught:
        furrow.monte_carlo(function).sample(0, **GIVEN)
    (line,) = (number for number, text in enumerate(lines, 1) if text.endswith(marker))
    assert str(caught.value).startswith(f"{function.__code__.co_filename} line {line}: ")
    assert words in str(caught.value).splitlines()[0]


# Each is checked against what Python itself returns for it.
ACCEPTED = [
    "total = 0\nfor y in a:\n    total += y / 4\nreturn total",
    "y = 1\nz = a[y]\ny = y / 2\nreturn y + z",
    "y = False\nfor i in range(n):\n    y += i % 2 == 0\nreturn y",
    "best = -math.inf\nfor row in m:\n    for y in row:\n        best = max(best, int(y))\nreturn best",
    "for i in range(4):\n    last = i * x\nreturn last + i",
    "for i in range(2, 9):\n    if 35 % i == 0:\n        break\nelse:\n    i = 0.5\nreturn i",
    "y = [0] * n\nfill(y, x)\ny[-1] += 1\nreturn y[0] * y[2] + len(y)",
    "y = ramp(4)\nz = ramp(len(a))\nz[1] = 0.5\nreturn a[y[2]] + z[1] + max(y) + min(a)",
    "old, new = [1.0, 2.0], [0, 0]\nfor i in range(n):\n    new[0] = old[1]\n    new[1] = old[0] + old[1]\n"
    "    old, new = new, old\nreturn old[1] * 100 + new[1]",
    "y = list(a)\nz = y.copy()\ny[0] = 9\nreturn y[0] * z[0]",
    "y = np.zeros((2, n))\ny[1, -1] = x\ny[0][0] += 2\nreturn y[1][2] + y[0, 0] + y.shape[1] + y.size",
    "y = [[1, 2], [3, x]]\ny[0][1] *= 2\nreturn y[0][1] + y[1][1] + y[index][0]",
    "y = [0, 0, 0]\ni = 0\ni, y[i] = 2, 7\nreturn y[0] - y[2]",
    "rows, columns = m.shape\nreturn int(m[rows - 1, -columns]) + len(m[0]) + TABLE[-n]",
    "return SETTINGS['scale'] * ORIGIN.y + np.pi + cube(n) + apply(math.sqrt, 4) + apply(cube, x)",
    "(p, q), r = (n, x), divmod(-7, n)\np, q = q, p\nreturn p * q + r[0] * r[1] + ((n, x) == (3, 1.5))",
    "y = {'b': n, 'a': x} if index else {'a': 1, 'b': 2}\nreturn y['a'] - y['b']",
    "return 2**-n + 10**-1 + (-2) ** n + x**n + 4**0.5 + min(float('inf'), 1) + pow(n, 2)",
    "return (0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225, 256, 289)[-n]",
    "y = 0\nfor i in range(2**63 - 3, 2**63 - 1, 5):\n    y += 1\n"
    "for i in range(n, -n, -2):\n    y += i\nreturn y",
    "y = math.sqrt(x + 2.5) / n\nif index > 5:\n"
    "    y += math.log(-x) + 1 // (n - 3) + 2 ** (n - 4) / 2\nreturn y",
    "y = 0\nfor i in range(3):\n    y = y * 10 + a[i]\n    i -= 3\n    y += a[i]\n"
    "for i in range(-2, 1):\n    y = y * 10 + a[i]\nreturn y",
    "y: float = n\nif n > 5 and a[n] > 0 or n < 0 < 1 / 0:\n    y = 0\nreturn y",
]


def test_the_ways_that_people_write_give_what_python_gives():
    functions = [function_of(body, "index")[0] for body in ACCEPTED]
    compiled = compiled_samples([translate(function, "best", GIVEN) for function in functions], 1, [0, 1])
    for body, function, results in zip(ACCEPTED, functions, compiled, strict=True):
        expected = [function(index, **GIVEN) for index in (0, 1)]
        assert [furrow.best(function).sample(index, **GIVEN) for index in (0, 1)] == expected, body
        assert results == [[each] for each in expected], body


def test_arrays_of_each_dtype_and_layout_are_read_as_numpy_reads_them():
    function = module_of("def f(index, a):\n    return a[index // 2 - 2, index % 2]").f
    base = numpy.array([[1, -2, 0], [-128, 127, 5], [3, 4, 5]])
    dtypes = [
        "bool",
        "int8",
        "uint8",
        "int16",
        "uint16",
        "int32",
        "uint32",
        ">i8",
        "float16",
        "float32",
        ">f8",
    ]
    arrays = [*(base.astype(dtype) for dtype in dtypes), base.T, base[::-1, ::2]]
    compiled = compiled_samples([translate(function, "best", {"a": array}) for array in arrays], 1, range(8))
    for array, results in zip(arrays, compiled, strict=True):
        assert results == [[function(index, array)] for index in range(8)], array.dtype
    assert furrow.best(function).sample(0, a=base[1:].astype("uint64")) == -128


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("3", "a str"),
        (2**64, "64 bits"),
        ([[1], [2, 3]], "differ in length"),
        (numpy.zeros(2, complex), "complex128"),
        (numpy.ma.array([1]), "mask"),
    ],
)
def test_a_value_that_no_kernel_can_take_is_refused_by_name(value, words):
    with pytest.raises(furrow.InputError, match=f"parameter x .*{words}"):
        translate(function_of("return x")[0], "monte_carlo", GIVEN | {"x": value})


def test_a_series_is_an_array_only_if_its_labels_are_its_positions():
    pandas = pytest.importorskip("pandas")
    kernel = furrow.best(function_of("return a[1]", "index")[0])
    plain = pandas.Series([30.0, 10.0, 20.0])
    assert kernel.sample(0, **GIVEN | {"a": plain}) == 10
    for labelled in (plain.sort_values(), plain.set_axis(list("abc")), plain.to_frame()):
        with pytest.raises(furrow.InputError, match="to_numpy"):
            kernel.sample(0, **GIVEN | {"a": labelled})


def test_only_a_parameter_that_sizes_a_local_array_is_compiled_in():
    function = module_of("def f(random, n, k):\n    a = [1] * n\n    return a[k]").f

    def text(n, k):
        return translate(function, "monte_carlo", {"n": n, "k": k}).text

    assert text(3, 0) == text(3, 1) == text(3, Swept([0, 1])) != text(4, 0)
    with pytest.raises(TranslationError, match="line 2: .* not swept"):
        text(Swept([3, 4]), 0)


ORIGINAL = """
LIMIT = 4
def scaled(y):
    return y / LIMIT
def f(random, a, hits):
    total, count = 0, 0
    while count < a[0]:
        total += scaled(random.uniform()) / a[count]
        count += 1
    hits.add(total)
    return {"total": total}
"""


def translation_of(text):
    return translate(module_of(text).f, "monte_carlo", {"a": [1, 2], "hits": Collector("histogram")})


def test_the_code_is_the_same_after_an_edit_that_changes_no_number():
    original = translation_of(ORIGINAL)
    edits = [
        ("LIMIT = 4", "# A comment.\n\n\nLIMIT = 2 + 2"),
        ("    total, count", '    """A docstring."""\n    total, count'),
        (" / a[count]", " \\\n            / a[\n count]"),
        ("count", "a_count"),
        ("count", "zähler"),
        ("scaled", "namespace"),
        ("    hits.add", "    print(f'{total:.3f}', count)\n    hits.add"),
    ]
    for old, new in edits:
        assert translation_of(ORIGINAL.replace(old, new)).text == original.text, new
    for old, new in [("LIMIT = 4", "LIMIT = 5"), ("y / LIMIT", "y * LIMIT"), ("add(total)", "add(total, 2)")]:
        assert translation_of(ORIGINAL.replace(old, new)).text != original.text, new


def test_names_and_keys_never_become_code():
    keys = ['a"); //', "{0}\n#error", "größe", "*/"]
    text = "def f(random, double, état):\n    int_negate = template = double * état\n    return {%s}"
    function = module_of(text % ", ".join(f"{key!r}: template + {n}" for n, key in enumerate(keys))).f
    translation = translate(function, "monte_carlo", {"double": 2, "état": 3})
    assert translation.names == tuple(keys)
    assert translation.text.isascii()
    assert not any(word in translation.text for word in [*keys, "template", "int_negate", "kernels_"])
    assert compiled_samples([translation], 1, [0]) == [[[6, 7, 8, 9]]]


def test_a_closure_gives_the_values_that_it_has_at_the_call():
    module = module_of("def make(k):\n    def f(index):\n        return index * k\n    return f")
    assert [furrow.best(module.make(k)).sample(2) for k in (3, 0.25)] == [6, 0.5]


def test_a_function_whose_source_is_missing_or_has_changed_is_refused(tmp_path):
    space = {}
    exec("def f(index): return index", space)
    with pytest.raises(TranslationError, match="no source for f.*in a file"):
        furrow.best(space["f"]).sample(1)
    with pytest.raises(TranslationError, match="write it with def"):
        translate(lambda index: index, "best", {})
    module = module_of("def early(index):\n    return index + 1\ndef late(index):\n    return index + 1\n")
    early = furrow.best(module.early)
    with open(module.__file__, "w") as file:
        file.write("def early(index):\n    return index - 1\ndef late(index):\n    return index - 1\n\n")
    sys.modules["linecache"].checkcache()
    assert early.sample(1) == 2
    with pytest.raises(TranslationError, match="line 3: the file has changed"):
        furrow.best(module.late).sample(1)


def test_a_sample_prints_stops_in_pdb_and_fails_on_its_own_lines(capsys, monkeypatch):
    text = "def f(index, a):\n    big = index << 62\n    print(f'{big=}')\n"
    text += "    breakpoint()\n    y = 2.5\n    return a[index]"
    kernel = furrow.best(module_of(text).f)
    seen = io.StringIO()
    debugger = pdb.Pdb(
        stdin=io.StringIO("next\nnext\np y, index\ncontinue\n"), stdout=seen, nosigint=True, readrc=False
    )
    monkeypatch.setattr(sys, "breakpointhook", lambda: debugger.set_trace(sys._getframe(1)))
    with pytest.raises(IndexError, match="line 6: index out of range: a has a length of 2") as caught:
        kernel.sample(2, a=[1, 2])
    assert capsys.readouterr().out == f"big={-(2**63)}\n"
    assert "-> y = 2.5" in seen.getvalue() and "(2.5, 2)" in seen.getvalue()
    last = traceback.extract_tb(caught.tb)[-1]
    assert (last.name, last.lineno, last.line) == ("f", 6, "return a[index]")


def test_a_loop_of_uneven_length_is_compiled_a_step_at_a_time():
    def is_stepwise(body):
        return translate(function_of(body)[0], "monte_carlo", GIVEN).stepwise

    assert is_stepwise("while random.uniform() < 0.9:\n    x += 1\nreturn x")
    assert is_stepwise("for i in range(n):\n    if random.uniform() < 0.1:\n        return i\nreturn -1")
    assert not is_stepwise("for i in range(n):\n    x += random.normal()\nreturn x")


def test_a_loops_variable_is_checked_unless_all_its_values_are_in_range():
    bodies = [
        "for i in range(4):\n    x += a[i]",
        "for i in range(-4, 0):\n    x += a[i]",
        "for i in range(3):\n    i += 1\n    x += a[i]",
        "for i in range(3):\n    pass\ni = n\nx += a[i]",
        "for i in range(-1, 3):\n    n <<= i",
        "for i in range(len(a)):\n    x += a[i] * (n >> i)",
    ]
    translations = [translate(function_of(f"{body}\nreturn x", "index")[0], "best", GIVEN) for body in bodies]
    *failed, [right] = compiled_samples(translations, 1, [0])
    assert [fault.kind for [fault] in failed] == [IndexError] * 4 + [ValueError]
    assert right == [1.5 + 4 * 3 + 5 * 1] and not translations[-1].faults


def test_costly_work_on_the_parameters_alone_leaves_the_sample():
    def sampled_part(body):
        return translate(function_of(body)[0], "monte_carlo", GIVEN).text.partition("operator()")[2]

    assert "exp" not in sampled_part("y = x / n\nreturn random.normal() * math.exp(-y)")
    assert "exp" in sampled_part("y = x / n\ny += random.normal()\nreturn math.exp(-y)")


def test_a_changed_constant_helper_or_array_is_another_run_and_a_comment_is_not():
    text = "STEP = 3\nWANTED = list(range(20))\ndef g(i):\n    return i * STEP\n"
    text += "def f(index):\n    return g(index) == WANTED[12]\n"

    def run_after(old, new):
        run = furrow.search(module_of(text.replace(old, new)).f).run(count=50, cpu=True, cpu_threads=1)
        return run.directory, run.results["index"].tolist()

    edits = [("", ""), ("STEP = 3", "STEP = 4"), ("i * STEP", "i + STEP"), ("range(20)", "range(6, 26)")]
    runs = [run_after(*edit) for edit in edits]
    assert [found for _, found in runs] == [[4], [3], [9], [6]]
    assert len({directory for directory, _ in runs}) == 4
    assert run_after("def g(i):", "# A comment.\ndef g(i):") == runs[0]
