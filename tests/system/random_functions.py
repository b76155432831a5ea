"""Writes random functions in the subset of Python that furrow compiles."""

import random

# Each integer operation stands between these marks. They are plain brackets for furrow, and a call that wraps
# to 64 bits for the Python that it is checked against.
OPEN, CLOSE = "«", "»"

MODULE = """
import math
from math import floor, sqrt

import numpy

SCALE = 2.5
PRIMES = (2, 3, 5, 7, 11)
PAIRS = [(1, 0.5), (-2, 1.5), (3, -2.5)]
LONG = list(range(-10, 30, 2))


def mixed(a, b=3):
    return a * 0.5 - b


def larger(a, b):
    if a > b:
        return a
    return b


def split(a, b):
    return «a // b», a % b


def bump(counts, place):
    counts[place % len(counts)] += 1
    return counts[0]


def twice(random):
    return random.uniform() - random.normal()
"""
PARAMETERS = "n, x, flag, ints, grid"
INTEGERS = [
    0,
    1,
    -1,
    2,
    3,
    -7,
    10,
    24,
    64,
    255,
    2**31,
    -(2**32) - 5,
    2**53 + 1,
    6364136223846793005,
    2**63 - 1,
]
FLOATS = [
    "0.0",
    "-0.0",
    "0.5",
    "-1.5",
    "3.0",
    "0.1",
    "1e-3",
    "7e10",
    "9007199254740992.0",
    "SCALE",
    "math.pi",
]
CONNECTIVES = ["and", "or", "&", "|", "^"]
TOTAL = ["atan", "tanh", "erf", "erfc", "asinh", "fabs", "degrees"]
PARTIAL = [
    "sin",
    "cos",
    "tan",
    "exp",
    "expm1",
    "log",
    "log2",
    "log10",
    "log1p",
    "sqrt",
    "acos",
    "lgamma",
    "cosh",
]


def arguments():
    import numpy

    ints = numpy.array([5, -3, 0, 2**31 - 1, -(2**31), 17], dtype="int32")
    return {
        "n": -12345,
        "x": 0.75,
        "flag": True,
        "ints": ints,
        "grid": numpy.arange(-5, 7, dtype="float32").reshape(3, 4) / 3,
    }


class Writer:
    """Variables i, j and k are integers, u and v floats, and p a boolean. m and `sums` start as integers and
    are given floats."""

    def __init__(self, seed, draws):
        self.random = random.Random(seed)
        self.draws = draws
        self.loops = 0

    def pick(self, *choices):
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def risky(self, safe, unsafe):
        """A sample that fails shows only its fault, so most must not."""
        return unsafe if self.random.random() < 0.04 else safe

    def index(self, length, depth):
        value = self.integer(depth)
        return self.risky(f"{value} % {2 * length} - {length}", f"{value} % {2 * length + 2} - {length + 1}")

    def integer(self, depth):
        if depth <= 0:
            drawn = ["random.integers(-9, 9)", "random.integers(-2**62, 2**62)", "random.poisson(2.5)"]
            constant = f"({self.random.choice(INTEGERS)})"
            return self.pick(
                "i", "j", "k", "i", "j", "n", constant, constant, "(-2**63)", *drawn * self.draws
            )

        def a():
            return self.integer(depth - self.pick(1, 1, 2))

        def divisor():
            value = a()
            return self.pick(
                self.risky(f"({value} or -1)", value), self.pick("3", "8", "-5", "-1", "1000003", "1")
            )

        def count():
            return self.pick(f"({a()} % 70{self.risky('', ' - 9')})", self.pick("1", "17", "63", "64"))

        return self.pick(
            lambda: f"«{a()} {self.pick('+', '-', '*')} {a()}»",
            lambda: f"«{a()} {self.pick('+', '-', '*')} {a()}»",
            lambda: f"«{a()} // {divisor()}»",
            lambda: f"({a()} % {divisor()})",
            lambda: f"«{a()} {self.pick('<<', '>>')} {count()}»",
            lambda: f"({a()} {self.pick('&', '|', '^', 'and', 'or')} {a()})",
            lambda: f"«{a()} ** ({a()} % 45)»",
            lambda: f"«{self.pick('-', '~+', '+')}{a()}»",
            lambda: f"«abs({a()})»",
            lambda: f"{self.pick('min', 'max', 'larger')}({a()}, {a()})",
            lambda: f"({a()} if {self.boolean(depth - 1)} else {a()})",
            lambda: f"({self.boolean(depth - 1)} + {self.boolean(depth - 1)})",
            lambda: f"{self.pick('int', 'floor', 'math.ceil', 'round')}({self.real(depth - 1)} % 1e6 - 5e5)",
            lambda: f"ints[{self.index(6, depth - 1)}]",
            lambda: f"PRIMES[{self.index(5, depth - 1)}]",
            lambda: f"LONG[{self.index(20, depth - 1)}]",
            lambda: f"counts[{self.index(3, depth - 1)}]",
            lambda: f"bump(counts, {a()})",
            lambda: f"split({a()}, {divisor()})[{self.pick(0, 1, -1)}]",
            lambda: f"«math.gcd({a()}, {a()})»",
            lambda: f"math.isqrt({a()} & 0x7fffffffffffffff)",
        )

    def real(self, depth):
        if depth <= 0:
            drawn = ["random.uniform()", "random.normal()", "random.exponential()", "twice(random)"]
            return self.pick(
                "u", "v", "u", "v", "x", "(m + 0.25)", f"({self.random.choice(FLOATS)})", *drawn * self.draws
            )

        def a():
            return self.real(depth - self.pick(1, 1, 2))

        def either():
            return self.pick(a, a, lambda: self.integer(depth - 1))

        def divisor(value, other):
            return self.risky(f"({value} or {other})", value)

        return self.pick(
            lambda: f"({a()} {self.pick('+', '-', '*')} {either()})",
            lambda: f"({either()} {self.pick('+', '-', '*')} {a()})",
            lambda: f"({either()} {self.pick('/', '//', '%')} {divisor(a(), 0.3)})",
            lambda: f"({self.integer(depth - 1)} / {divisor(self.integer(depth - 1), 7)})",
            lambda: f"({a()} ** 2)",
            lambda: f"math.pow({self.risky('abs', '')}({a()} % 9 - 3), {a()} % 5)",
            lambda: f"(-{a()})",
            lambda: f"{self.pick('abs', 'float', 'mixed')}({a()})",
            lambda: f"mixed(b={a()}, a={either()})",
            lambda: f"{self.pick('min', 'max', 'larger')}({a()}, {a()})",
            lambda: f"(max({a()}, {self.integer(depth - 1)} % 5) + 0.5)",
            lambda: f"({a()} if {self.boolean(depth - 1)} else {a()})",
            lambda: f"math.{self.pick(*TOTAL)}({either()})",
            lambda: f"math.{self.pick(*PARTIAL)}({a()} % {self.risky('0.9 + 0.05', '4 - 2')})",
            lambda: f"math.{self.pick('atan2', 'hypot', 'copysign')}({a()}, {a()})",
            lambda: f"sqrt(abs({a()}))",
            lambda: f"grid[{self.index(3, depth - 1)}, {self.index(4, depth - 1)}]",
            lambda: f"(sums[{self.index(4, depth - 1)}] + 0.5)",
            lambda: f"PAIRS[{self.index(3, depth - 1)}][1]",
        )

    def boolean(self, depth):
        def number():
            return self.pick(self.integer(depth - 1), self.real(depth - 1))

        def relation():
            return self.pick("<", "<=", ">", ">=", "==", "!=")

        if depth <= 0:
            return self.pick("p", "flag", f"({number()} {relation()} {number()})", "(m > 1)")
        return self.pick(
            lambda: f"({number()} {relation()} {number()})",
            lambda: f"({number()} {relation()} {number()} {relation()} {number()})",
            lambda: f"(i {relation()} float(i))",
            lambda: f"({self.boolean(depth - 1)} {self.pick(*CONNECTIVES)} {self.boolean(depth - 1)})",
            lambda: f"(not {number()})",
            lambda: f"({self.integer(depth - 1)} % 12 {self.pick('in', 'not in')} PRIMES)",
        )

    def result(self):
        items = ["'u': u", "'v': v", "'m': m + 0.0", "'p': p", "'sums': sums[0] + sums[1] * 3.0 - sums[-1]"]
        items += [f"'{name}{part}': {name} {part}" for name in "ijk" for part in (">> 32", "& 0xffffffff")]
        self.random.shuffle(items)
        if self.draws:
            items += ["'counts': counts[0] + 100 * counts[1]", "'next': random.uniform()"]
            return f"return {{{', '.join(items)}}}"
        return "return «i * 31 + j * 7 + k + p + counts[1] + int((u + v + m + sums[0]) % 1000 * 2**40)»"

    def statement(self, depth, in_loop):
        whole, real = self.pick("i", "j", "k"), self.pick("u", "v")
        simple = [
            lambda: [f"{whole} = {self.integer(3)}"],
            lambda: [f"{real} = {self.real(3)}"],
            lambda: [f"p = {self.boolean(2)}"],
            lambda: [
                f"{whole} {self.pick('+', '-', '*', '^', '|')}= {self.integer(2)}",
                f"{whole} = «{whole}»",
            ],
            lambda: [f"{self.pick(real, 'm')} {self.pick('+', '-', '*')}= {self.real(2)} % 5 + 0.5"],
            lambda: [f"m = {self.integer(1)} % 7"],
            lambda: [f"i, j, u = j, {self.integer(2)}, v"],
            lambda: [f"k, {whole} = split({self.integer(1)}, -3)"],
            lambda: [f"sums[{self.index(4, 1)}] {self.pick('=', '+=')} {self.real(2)}"],
        ]
        if depth <= 0 or self.random.random() < 0.65:
            return self.pick(*simple)
        leave = self.pick("break", "continue") if in_loop else self.result()
        return self.pick(
            lambda: [f"if {self.boolean(2)}:", *self.block(depth - 1, in_loop)],
            lambda: [
                *[f"if {self.boolean(1)}:", *self.block(depth - 1, in_loop)],
                *[f"elif {self.integer(1)} % 3:", *self.block(depth - 1, in_loop)],
                *["else:", *self.block(depth - 1, in_loop)],
            ],
            lambda: [f"if {self.integer(1)} % 4 == 1:", f"    {leave}"],
            lambda: self.loop(depth - 1),
        )

    def loop(self, depth):
        self.loops += 1
        turns = f"turns{self.loops}"
        step = self.pick("-1", "-3", "2", "n % 2 - 3")
        head = self.pick(
            [f"for k in range({self.integer(1)} % 5):"],
            [f"for j in range({self.integer(0)} % 9, {self.integer(0)} % 7 - 3, {step}):"],
            ["for k in ints:"],
            [f"for v in grid[{self.index(3, 0)}]:"],
            ["for j, u in PAIRS:"],
            [
                f"{turns} = 0",
                f"while {turns} < 6 and ({turns} < 2 or {self.boolean(1)}):",
                f"    {turns} += 1",
            ],
            [f"{turns} = i % 4", f"while {turns}:", f"    {turns} -= 1"],
            [f"{turns} = 0", "while True:", f"    {turns} += 1", f"    if {turns} > j % 5:", "        break"],
        )
        body = self.block(depth, in_loop=True)
        if self.random.random() < 0.6:
            body += [
                f"    if {self.boolean(1)}:",
                f"        {self.pick('break', 'continue', self.result())}",
                *self.block(0, True),
            ]
        return head + body + (["else:", *self.block(0, False)] if self.random.random() < 0.25 else [])

    def block(self, depth, in_loop, most=2):
        return [
            f"    {line}"
            for _ in range(self.random.randint(1, most))
            for line in self.statement(depth, in_loop)
        ]

    def function(self, name):
        first, start = ("random", "random.integers(-50, 50)") if self.draws else ("index", "index")
        lines = [
            f"i, m, p = {start}, 0, False",
            "j, k = «i * 0x5DEECE66D5DEECE6 + 11», 7 - i % 13",
            "u, v, counts, sums = i / 7, x - k, [0, 1, 2], [0] * 4",
            *self.statement(0, False),
            *self.loop(1),
            *(line for _ in range(2) for line in self.statement(self.pick(0, 2), False)),
            self.result(),
        ]
        return f"\n\ndef {name}({first}, {PARAMETERS}):\n" + "".join(f"    {line}\n" for line in lines)


def for_furrow(text):
    return text.replace(OPEN, "(").replace(CLOSE, ")")


def for_python(text):
    return text.replace(OPEN, "wrapped(").replace(CLOSE, ")")
