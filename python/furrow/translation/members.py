"""Turns the values that a function is given into the members of its functor."""

import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from furrow.errors import InputError

from .kinds import BOOL, FLOAT, INT, Kind, Number, Sink, Table
from .primitives import wrapped

PYTHON_TYPE: dict[Number, type] = {BOOL: bool, INT: int, FLOAT: float}


@dataclass(frozen=True)
class Swept:
    """A parameter that takes each of these values in turn."""

    values: Sequence[Any]


@dataclass(frozen=True)
class Collector:
    kind: str
    """"histogram" or "quantiles"."""


@dataclass(frozen=True)
class Member:
    name: str
    kind: str
    """bool, int, float, array, or a collector's kind, with "weighted_" before it if it is given weights."""
    value: Any
    constant: bool = False
    """Whether it is an array of the module's, and no parameter."""


class Unusable(Exception):
    """Why a value cannot enter a kernel."""


def number_of(value: Any) -> tuple[Number, Any] | None:
    """The kind and the plain value of a number of Python's or NumPy's."""
    if getattr(value, "shape", None) == () and value.dtype.kind in "biuf":
        value = value.item()
    if isinstance(value, bool):
        return BOOL, value
    if isinstance(value, numbers.Integral):
        if not -(2**63) <= int(value) < 2**64:
            raise Unusable("it does not fit in 64 bits; write it as a float")
        return INT, wrapped(int(value))
    return (FLOAT, float(value)) if isinstance(value, numbers.Real) else None


def numbers_of(values: Sequence[Any]) -> tuple[Number, list[Any]]:
    """The values, all made of one kind."""
    found = []
    for value in values:
        if (number := number_of(value)) is None:
            raise Unusable(f"it holds a {type(value).__name__}, where only numbers can be")
        found.append(number)
    kind = max((each for each, _ in found), default=FLOAT)
    return kind, [PYTHON_TYPE[kind](value) for _, value in found]


def is_array(value: object) -> bool:
    return isinstance(value, list | tuple) or (hasattr(value, "__array__") and not isinstance(value, type))


def has_labels(value: Any) -> bool:
    """Whether it is a Series whose labels are not its positions."""
    return hasattr(value, "iloc") and any(label != place for place, label in enumerate(value.index))


def array_of(value: Any) -> tuple[Table, Any]:
    """The array as a kernel reads it: row after row, in this machine's byte order."""
    import numpy

    if isinstance(value, list | tuple):
        nested = bool(value) and all(is_array(row) and number_of(row) is None for row in value)
        if nested and len({len(row) for row in value}) > 1:
            raise Unusable("its rows differ in length")
        kind, items = numbers_of([item for row in value for item in row] if nested else value)
        array = numpy.array(items, dtype={BOOL: "bool", INT: "int64", FLOAT: "float64"}[kind])
        value = array.reshape(len(value), len(value[0])) if nested else array
    if type(value).__name__ == "MaskedArray":
        raise Unusable("a kernel would ignore its mask; give its .filled(...) or .compressed()")
    if hasattr(value, "columns") or has_labels(value):
        raise Unusable(
            "a kernel reads it by position, row first, and not by its labels; give its .to_numpy()"
        )
    array = numpy.asarray(value)
    if array.dtype.kind not in "biuf" or array.dtype.itemsize > 8:
        raise Unusable(f"its dtype is {array.dtype}; give booleans, or integers or floats of up to 64 bits")
    if array.ndim not in (1, 2):
        raise Unusable(f"it has {array.ndim} dimensions; reshape it to 1 or 2")
    dtype = {"float16": "float32", "uint64": "int64"}.get(array.dtype.name, array.dtype.name)
    return Table(dtype, array.shape), numpy.ascontiguousarray(array, dtype=dtype)


def member_of(name: str, value: Any, place: int) -> tuple[Member, Kind]:
    try:
        if isinstance(value, Collector):
            return Member(name, value.kind, value), Sink(place)
        if isinstance(value, Swept):
            kind, values = numbers_of(value.values)
            return Member(name, kind.name.lower(), Swept(tuple(values))), kind
        if number := number_of(value):
            return Member(name, number[0].name.lower(), number[1]), number[0]
        if is_array(value):
            table, array = array_of(value)
            return Member(name, "array", array), table
        raise Unusable(f"it is a {type(value).__name__}; give a number, an array, a sweep or a collector")
    except Unusable as reason:
        raise InputError(f"the parameter {name} cannot be used: {reason}") from None
