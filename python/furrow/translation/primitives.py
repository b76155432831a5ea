"""The operations of the typed form, in Python: for the interpreter, and for folding constants.

furrow/python.hpp has the same in C++. Here each is Python's own operation, wrapped to 64 bits.
"""

import math
import operator
from collections.abc import Callable
from typing import Any


def wrapped(value: int) -> int:
    return (value + 2**63) % 2**64 - 2**63


def _math_failed(result: float, x: float, y: float) -> bool:
    if math.isnan(result):
        return not math.isnan(x) and not math.isnan(y)
    return math.isinf(result) and math.isfinite(x) and math.isfinite(y)


def _order(a: int, b: float) -> float:
    return b if math.isnan(b) else float((a > b) - (a < b))


def _range_length(start: int, stop: int, step: int) -> int:
    return min(max(0, -((start - stop) // step)), 2**63 - 1)


OF_NUMBERS: dict[str, Callable[..., Any]] = {
    "to_bool": bool,
    "to_int": int,
    "to_float": float,
    "not": operator.not_,
    "and": operator.and_,
    "or": operator.or_,
    "select": lambda condition, a, b: a if condition else b,
    "equal": operator.eq,
    "unequal": operator.ne,
    "less": operator.lt,
    "at_most": operator.le,
    "greater": operator.gt,
    "at_least": operator.ge,
    "order": _order,
    "int_add": lambda a, b: wrapped(a + b),
    "int_subtract": lambda a, b: wrapped(a - b),
    "int_multiply": lambda a, b: wrapped(a * b),
    "int_divide": operator.truediv,
    "int_floor_divide": lambda a, b: wrapped(a // b),
    "int_modulo": operator.mod,
    "floor_divide_by_constant": operator.floordiv,
    "modulo_by_constant": operator.mod,
    "int_power": lambda a, b: wrapped(pow(a, b, 2**64)),
    "int_negate": lambda a: wrapped(-a),
    "int_abs": lambda a: wrapped(abs(a)),
    "bit_and": operator.and_,
    "bit_or": operator.or_,
    "bit_xor": operator.xor,
    "bit_invert": operator.invert,
    "shift_left": lambda a, count: wrapped(a << min(count, 64)),
    "shift_right": operator.rshift,
    "gcd": lambda a, b: wrapped(math.gcd(a, b)),
    "isqrt": math.isqrt,
    "range_length": _range_length,
    "float_add": operator.add,
    "float_subtract": operator.sub,
    "float_multiply": operator.mul,
    "float_divide": operator.truediv,
    "float_floor_divide": operator.floordiv,
    "float_modulo": operator.mod,
    "float_negate": operator.neg,
    "fits_int": lambda x: -(2.0**63) <= x < 2.0**63,
    "truncated": math.trunc,
    "floored": math.floor,
    "ceiled": math.ceil,
    "rounded": round,
    "isnan": math.isnan,
    "isinf": math.isinf,
    "isfinite": math.isfinite,
    "math_failed": _math_failed,
    "is_outside": lambda index, length: not -length <= index < length,
    "from_start": lambda index, length: index + length if index < 0 else index,
}


def _copied(items: Any) -> Any:
    return [_copied(item) for item in items] if isinstance(items, list) else items


OF_ARRAYS: dict[str, Callable[..., Any]] = {
    "table_item": lambda table, index: table.item(index),
    "table_row": operator.getitem,
    "table_copy": lambda table, convert: [convert(item) for item in table.tolist()],
    "local_item": operator.getitem,
    "local_copy": _copied,
    "local_store": operator.setitem,
    "filled": lambda item, length: [_copied(item) for _ in range(length)],
}

DRAWS = ("uniform", "normal", "exponential", "integers", "poisson")
