"""The functions that a kernel may call besides its own helpers: built-ins, `math`, draws and collectors."""

import ast
import builtins
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

from . import containers, ir, operators
from .builder import Builder, converted, integer, op
from .ir import Const, Expr, Op
from .kinds import BOOL, FLOAT, INT, NOTHING, Method, Number, Sink, Static, Tuple
from .primitives import DRAWS

LARGEST_POISSON_MEAN = 1e15

_ALWAYS_DEFINED = (
    "fabs",
    "atan",
    "asinh",
    "tanh",
    "erf",
    "erfc",
    "cbrt",
    "degrees",
    "radians",
    "atan2",
    "copysign",
)
_OVERFLOWING = ("exp", "exp2", "expm1", "sinh", "cosh", "hypot")
_ANGULAR = "a finite angle of at most 1e12"
_DOMAINS = {
    **dict.fromkeys(("log", "log2", "log10"), "a number above 0"),
    **dict.fromkeys(("sin", "cos", "tan"), _ANGULAR),
    **dict.fromkeys(("asin", "acos"), "a number from -1 to 1"),
    **dict.fromkeys(("gamma", "lgamma"), "a number that is neither too large nor 0, -1, -2, ..."),
    "sqrt": "a number that is not negative",
    "log1p": "a number above -1",
    "acosh": "a number of at least 1",
    "atanh": "a number between -1 and 1",
    "fmod": "a finite number and a divisor other than 0",
    "pow": "a power that is real and fits in a float",
    "log_to_base": "a number and a base above 0, the base other than 1",
}
_OF_TWO = ("pow", "hypot", "atan2", "fmod", "copysign", "log_to_base")
MATH = (*_ALWAYS_DEFINED, *_OVERFLOWING, *_DOMAINS)
"""The functions of furrow/python_math.hpp."""

_INSTEAD = {
    "range": "use it only as `for i in range(...)`",
    "enumerate": "write `for i in range(len(a))`",
    "zip": "write `for i in range(len(a))`",
    "reversed": "write `for i in range(n - 1, -1, -1)`",
    "print": "use it only as a statement of its own",
    **dict.fromkeys(("sum", "fsum", "prod", "any", "all", "sorted", "map", "filter"), "write a for loop"),
    **dict.fromkeys(
        ("factorial", "comb", "perm"), "write a loop, use math.lgamma, or look it up in an array"
    ),
    "dict": 'write {"name": value}',
}


@dataclass
class Call:
    """A call whose arguments have been evaluated."""

    builder: Builder
    node: ast.Call
    arguments: list[Expr]
    keywords: dict[str, Expr]

    @property
    def name(self) -> str:
        return ast.unparse(self.node.func)

    def taking(self, *names: str, advice: str = "", **defaults: Expr) -> list[Expr]:
        order = [*names, *defaults]
        given = dict(zip(order, self.arguments, strict=False))
        values = defaults | given | self.keywords
        if len(self.arguments) > len(order) or given.keys() & self.keywords or set(values) != set(order):
            self.builder.refuse(f"in a kernel this is called as {self.name}({', '.join(order)}){advice}")
        return [values[name] for name in order]

    def only(self, name: str) -> Expr:
        return self.taking(name)[0]


def call_method(call: Call, method: Method) -> Expr:
    return _add(call, method.owner) if isinstance(method.owner, Sink) else _draw(call, method.name)


def call_function(call: Call, function: object) -> Expr | None:
    """None if it is not one of the library's."""
    name = getattr(function, "__name__", "")
    for module, functions in (builtins, _BUILT_IN), (math, _OF_MATH), (sys.modules.get("numpy"), _OF_NUMPY):
        if name in functions and getattr(module, name, None) is function:
            return functions[name](call)
    return None


def advice_for(function: object) -> str:
    name = getattr(function, "__name__", "")
    home = getattr(function, "__module__", None) or type(getattr(function, "__self__", function)).__module__
    if "random" in home:
        return f"draw from the function's first parameter, which has {', '.join(DRAWS)}"
    if name in _INSTEAD:
        return _INSTEAD[name]
    if (plain := name.replace("arc", "a")) in _OF_MATH:
        return f"write math.{plain}"
    return "a kernel calls math's functions, min, max, abs, int, float, len, and your own plain functions"


def _add(call: Call, sink: Sink) -> Expr:
    builder = call.builder
    x, weight = (builder.real(each, call.name) for each in call.taking("x", weight=integer(1)))
    if weight != Const(FLOAT, 1.0):
        builder.program.weighted.add(sink.member)
    builder.emit(ir.Assign(builder.line, None, Op(NOTHING, "collect", (Const(sink), x, weight))))
    return Const(NOTHING)


def _draw(call: Call, name: str) -> Expr:
    builder = call.builder
    if name == "integers":
        low, high = (builder.once(builder.integer(each, "each bound")) for each in call.taking("low", "high"))
        builder.check(op(BOOL, "at_least", low, high), ValueError, "integers(low, high) needs low < high")
        return builder.now(Op(INT, name, (low, high)))
    if name == "poisson":
        mean = builder.once(builder.real(call.only("mean"), call.name))
        least = op(BOOL, "at_least", mean, Const(FLOAT, 0.0))
        fits = op(BOOL, "and", least, op(BOOL, "at_most", mean, Const(FLOAT, LARGEST_POISSON_MEAN)))
        builder.check(op(BOOL, "not", fits), ValueError, "poisson(mean) needs a mean from 0 to 1e15")
        return builder.now(Op(INT, name, (mean,)))
    scaled = {"uniform": "low + (high - low) *", "normal": "mean + deviation *", "exponential": "mean *"}[
        name
    ]
    call.taking(advice=f"; write {scaled} {call.name}()")
    value = builder.now(Op(FLOAT, name, ()))
    if name == "uniform":
        builder.uniforms.add(value)
    return value


def _math(name: str, call: Call) -> Expr:
    builder = call.builder
    if name == "log" and len(call.arguments) == 2:
        name = "log_to_base"
    if name == "hypot" and len(call.arguments) > 2 and not call.keywords:
        return reduce(lambda x, y: _math(name, Call(builder, call.node, [x, y], {})), call.arguments)
    given = call.taking("x", "y") if name in _OF_TWO else call.taking("x")
    arguments = [builder.once(builder.real(each, call.name)) for each in given]
    if name == "log" and arguments[0] in builder.uniforms:
        return builder.now(Op(FLOAT, "log_of_uniform", tuple(arguments)))
    result = builder.now(Op(FLOAT, name, tuple(arguments)))
    if name in _ALWAYS_DEFINED or (name == "sqrt" and arguments[0] in builder.uniforms):
        return result
    failed = op(BOOL, "math_failed", result, arguments[0], arguments[-1])
    if name in ("log", "sqrt"):
        failed = op(BOOL, "at_most" if name == "log" else "less", arguments[0], Const(FLOAT, 0.0))
    if name == "log_to_base":
        tests = [op(BOOL, "at_most", each, Const(FLOAT, 0.0)) for each in arguments]
        failed = reduce(partial(op, BOOL, "or"), tests, op(BOOL, "equal", arguments[1], Const(FLOAT, 1.0)))
    if name in _OVERFLOWING:
        builder.check(failed, OverflowError, f"math range error: {name} is too large for a float")
    else:
        builder.check(failed, ValueError, f"math domain error: {name.split('_')[0]} needs {_DOMAINS[name]}")
    return result


def _test(name: str, call: Call) -> Expr:
    return op(BOOL, name, call.builder.real(call.only("x"), call.name))


def _whole(name: str, call: Call) -> Expr:
    builder = call.builder
    value = call.only("x")
    if builder.number(value, call.name) != FLOAT:
        return converted(value, INT)
    value = builder.once(value)
    builder.check(op(BOOL, "isnan", value), ValueError, "cannot convert float NaN to integer")
    builder.check(
        op(BOOL, "not", op(BOOL, "fits_int", value)), OverflowError, "the float does not fit a 64-bit integer"
    )
    return op(INT, name, value)


def _gcd(call: Call) -> Expr:
    return op(INT, "gcd", *(call.builder.integer(each, "each argument") for each in call.taking("a", "b")))


def _isqrt(call: Call) -> Expr:
    value = call.builder.once(call.builder.integer(call.only("n"), "its argument"))
    call.builder.check(op(BOOL, "less", value, integer(0)), ValueError, "isqrt of a negative number")
    return op(INT, "isqrt", value)


def _abs(call: Call) -> Expr:
    value = call.only("x")
    if call.builder.number(value, "abs") == FLOAT:
        return Op(FLOAT, "fabs", (value,))
    return op(INT, "int_abs", converted(value, INT))


def _extreme(better: str, call: Call) -> Expr:
    """Like Python, it keeps the earlier of two values unless the later is better, which decides for NaN."""
    builder = call.builder
    if call.keywords or not call.arguments:
        call.taking("a", "b")

    def chosen(best: Expr, other: Expr) -> Expr:
        kind = max(builder.number(best, call.name), builder.number(other, call.name))
        best, other = builder.once(best), builder.once(other)
        wins = operators.compared(builder, better, other, best)
        return op(kind, "select", wins, converted(other, kind), converted(best, kind))

    if len(call.arguments) > 1:
        return reduce(chosen, call.arguments)
    (whole,) = call.arguments
    length = containers.length_of(builder, whole, f"{call.name} of one argument")
    if isinstance(whole.kind, Tuple):
        return reduce(chosen, containers.unpacked(builder, whole, length))
    if length == 0:
        builder.refuse(f"{call.name} of an empty array has no value; give the array an item")
    best, counter = builder.now(containers.element(builder, whole, integer(0))), builder.new_variable(INT)
    builder.number(best, call.name)
    with builder.nested() as body:
        builder.emit(ir.Assign(builder.line, best, chosen(best, containers.element(builder, whole, counter))))
    builder.emit(ir.For(builder.line, counter, integer(1), integer(length), body))
    return best


def _divmod(call: Call) -> Expr:
    a, b = map(call.builder.once, call.taking("a", "b"))
    return containers.packed(
        call.builder, [operators.binary(call.builder, each, a, b) for each in (ast.FloorDiv, ast.Mod)]
    )


def _numpy_array(value: int, call: Call) -> Expr:
    builder = call.builder
    shape, dtype = call.taking("shape", dtype=Const(Static(id(float), float)))
    sizes = (
        containers.unpacked(builder, shape, len(shape.kind.items))
        if isinstance(shape.kind, Tuple)
        else [shape]
    )
    elements: dict[str, Number] = {
        "float": FLOAT,
        "float64": FLOAT,
        "int": INT,
        "int64": INT,
        "bool": BOOL,
        "bool_": BOOL,
    }
    element = (
        elements.get(getattr(dtype.kind.value, "__name__", "")) if isinstance(dtype.kind, Static) else None
    )
    if element is None or len(sizes) > 2:
        builder.refuse("a local array has 1 or 2 dimensions, and a dtype of float, int or bool")
    lengths = tuple(builder.constant(size, "the size of a local array") for size in sizes)
    return containers.filled(
        builder, containers.local_kind(builder, None, element, lengths), Const(BOOL, bool(value))
    )


_Functions = dict[str, Callable[[Call], Expr]]

_BUILT_IN: _Functions = {
    "abs": _abs,
    "min": partial(_extreme, "less"),
    "max": partial(_extreme, "greater"),
    "int": partial(_whole, "truncated"),
    "round": partial(_whole, "rounded"),
    "float": lambda call: call.builder.real(call.only("x"), "float"),
    "bool": lambda call: operators.truth(call.builder, call.only("x")),
    "len": lambda call: integer(containers.length_of(call.builder, call.only("a"), "len")),
    "pow": lambda call: operators.binary(call.builder, ast.Pow, *call.taking("base", "exp")),
    "divmod": _divmod,
    "list": lambda call: containers.copied(call.builder, call.node, call.only("a")),
}
_OF_MATH: _Functions = {
    **{name: partial(_math, name) for name in MATH},
    **{name: partial(_test, name) for name in ("isnan", "isinf", "isfinite")},
    "trunc": partial(_whole, "truncated"),
    "floor": partial(_whole, "floored"),
    "ceil": partial(_whole, "ceiled"),
    "gcd": _gcd,
    "isqrt": _isqrt,
}
_OF_NUMPY: _Functions = {
    "zeros": partial(_numpy_array, 0),
    "empty": partial(_numpy_array, 0),
    "ones": partial(_numpy_array, 1),
}
