"""Finds what a function works out from its parameters alone, such as a discount factor.

A C++ compiler cannot move a power or an exponential out of the loop over samples, since they branch. So the
functor has a `fill_invariants`, which each thread calls once.
"""

from collections import Counter

from . import ir
from .ir import Expr, Var
from .kinds import Number
from .library import MATH

_COSTLY = {*MATH, "int_divide", "float_divide", "float_floor_divide", "float_modulo"}
# These run even where their line does not, and before its checks, so they must take any arguments.
_HARMLESS = _COSTLY | {
    *("to_bool", "to_int", "to_float", "not", "and", "or", "select", "order", "isnan", "math_failed"),
    *("equal", "unequal", "less", "at_most", "greater", "at_least"),
    *("int_add", "int_subtract", "int_multiply", "int_negate", "int_abs"),
    *("float_add", "float_subtract", "float_multiply", "float_negate"),
}


def invariants_of(function: ir.Function) -> dict[Var, Expr]:
    """The variables that are set once, to a costly value that is the same in every sample, and those that
    they need. Each comes after those that it needs."""
    statements = list(ir.within(function.body))
    assignments = [each for each in statements if isinstance(each, ir.Assign)]
    counters = [each.counter for each in statements if isinstance(each, ir.For)]
    settings = Counter([*function.parameters, *counters, *(each.target for each in assignments)])
    single = {each.target: each.value for each in assignments if each.target and settings[each.target] == 1}
    fixed: dict[Var, Expr] = {}
    while found := {name: value for name, value in single.items() if _is_fixed(value, fixed)}:
        fixed |= found
        single = {name: value for name, value in single.items() if name not in found}
    needed: set[Expr] = set()
    for name, value in reversed(fixed.items()):
        parts = list(ir.parts(value))
        if name in needed or any(isinstance(part, ir.Op) and part.name in _COSTLY for part in parts):
            needed.update([name], (part for part in parts if isinstance(part, Var)))
    return {name: value for name, value in fixed.items() if name in needed}


def _is_fixed(value: Expr, fixed: dict[Var, Expr]) -> bool:
    match value:
        case ir.Const(kind) | ir.Given(kind):
            return isinstance(kind, Number)
        case ir.Op(_, name, arguments):
            return name in _HARMLESS and all(_is_fixed(each, fixed) for each in arguments)
    return isinstance(value, Var) and value in fixed
