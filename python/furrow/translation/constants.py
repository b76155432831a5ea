"""The values that a function takes from its closure, its module and the built-ins."""

import builtins
from typing import Any

from .builder import Builder
from .ir import Const, Expr, Given, Pack
from .kinds import Bodiless, Tuple, static
from .members import Member, Unusable, array_of, is_array, number_of

LONGEST_TUPLE = 16
"""A longer list of constants becomes an array in memory. Up to here it is written into the code."""


def outer_value(builder: Builder, name: str) -> Any:
    function = builder.function
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    try:
        if name in cells:
            return cells[name].cell_contents
        return function.__globals__[name] if name in function.__globals__ else vars(builtins)[name]
    except (KeyError, ValueError):
        builder.refuse(f"{name} is not defined; define or import it before the run, or make it a parameter")


def constant_of(builder: Builder, value: Any, name: str) -> Expr:
    try:
        return _constant_of(builder, value, depth=0)
    except Unusable as reason:
        builder.refuse(f"{name} cannot be used: {reason}")


def _constant_of(builder: Builder, value: Any, depth: int) -> Expr:
    if number := number_of(value):
        return Const(*number)
    if isinstance(value, list | tuple) and 0 < len(value) <= LONGEST_TUPLE:
        if depth > 4:
            raise Unusable("it is nested too deeply; use an array")
        items = tuple(_constant_of(builder, each, depth + 1) for each in value)
        # A namedtuple stays an object, so that its fields can be named.
        if not hasattr(value, "_fields") and not any(isinstance(each.kind, Bodiless) for each in items):
            return Pack(Tuple(tuple(each.kind for each in items)), items)
    elif is_array(value):
        return table_of(builder, value, key=id(value))
    return Const(static(value), value)


def table_of(builder: Builder, value: Any, key: object) -> Given:
    """A member that holds the array: one for each key."""
    program = builder.program
    if key not in program.tables:
        kind, array = array_of(value)
        # The value is kept so that no other object takes its id.
        program.tables[key] = value, Given(kind, len(program.members))
        program.members.append(Member(f"constant {len(program.tables)}", "array", array, constant=True))
    return program.tables[key][1]
