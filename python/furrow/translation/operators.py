"""Python's operators on numbers."""

import ast

from .builder import Builder, converted, integer, op
from .ir import Const, Expr, Op
from .kinds import BOOL, FLOAT, INT, Number, described

_ARITHMETIC = {
    ast.Add: ("+", "add"),
    ast.Sub: ("-", "subtract"),
    ast.Mult: ("*", "multiply"),
    ast.Div: ("/", "divide"),
    ast.FloorDiv: ("//", "floor_divide"),
    ast.Mod: ("%", "modulo"),
    ast.Pow: ("**", "power"),
}
_BITS = {
    ast.BitAnd: ("&", "bit_and", "and"),
    ast.BitOr: ("|", "bit_or", "or"),
    ast.BitXor: ("^", "bit_xor", "unequal"),
}
_SHIFTS = {ast.LShift: ("<<", "shift_left"), ast.RShift: (">>", "shift_right")}
COMPARISONS: dict[type, str] = {
    ast.Eq: "equal",
    ast.NotEq: "unequal",
    ast.Lt: "less",
    ast.LtE: "at_most",
    ast.Gt: "greater",
    ast.GtE: "at_least",
}


def truth(builder: Builder, value: Expr) -> Expr:
    if not isinstance(value.kind, Number):
        builder.refuse(f"a condition must be a boolean or a number, and this is {described(value.kind)}")
    return value if value.kind == BOOL else op(BOOL, "to_bool", value)


def unary(builder: Builder, operator: ast.unaryop, value: Expr) -> Expr:
    if isinstance(operator, ast.Invert):
        if value.kind == BOOL:
            builder.refuse("~ of a boolean is its opposite in NumPy, but -1 or -2 in Python; write `not x`")
        return op(INT, "bit_invert", builder.integer(value, "the operand of ~"))
    kind = max(builder.number(value, "a sign"), INT)
    value = converted(value, kind)
    return value if isinstance(operator, ast.UAdd) else op(kind, f"{kind.name.lower()}_negate", value)


def binary(builder: Builder, operator: type, a: Expr, b: Expr) -> Expr:
    if operator in _ARITHMETIC:
        symbol, name = _ARITHMETIC[operator]
        kind = max(builder.number(a, symbol), builder.number(b, symbol), INT)
        return _arithmetic(builder, name, kind, converted(a, kind), converted(b, kind))
    if operator in _BITS:
        symbol, of_integers, of_booleans = _BITS[operator]
        if a.kind == b.kind == BOOL:
            return op(BOOL, of_booleans, a, b)
        user = f"each side of {symbol}"
        return op(INT, of_integers, builder.integer(a, user), builder.integer(b, user))
    if operator in _SHIFTS:
        symbol, name = _SHIFTS[operator]
        a, b = (builder.integer(each, f"each side of {symbol}") for each in (a, b))
        count = builder.once(b)
        if count not in builder.spans or builder.spans[count].start < 0:
            builder.check(op(BOOL, "less", count, integer(0)), ValueError, "negative shift count")
        return op(INT, name, a, count)
    builder.refuse("@ cannot be compiled; write the product as a loop")


def _arithmetic(builder: Builder, name: str, kind: Number, a: Expr, b: Expr) -> Expr:
    if name == "power":
        return _power(builder, kind, a, b)
    if name in ("divide", "floor_divide", "modulo"):
        b = builder.once(b)
        hint = " (integers wrap at 64 bits, so 2**64 is 0; write 2.0**64)" if b == integer(0) else ""
        builder.check(op(BOOL, "not", truth(builder, b)), ZeroDivisionError, f"division by zero{hint}")
        if name != "divide" and isinstance(b, Const) and isinstance(b.value, int) and b.value > 0:
            return _by_constant(name, a, b.value)
    return op(FLOAT if name == "divide" else kind, f"{kind.name.lower()}_{name}", a, b)


def _by_constant(name: str, a: Expr, divisor: int) -> Expr:
    if divisor.bit_count() > 1:
        return op(INT, f"{name}_by_constant", a, integer(divisor))
    if name == "modulo":
        return op(INT, "bit_and", a, integer(divisor - 1))
    return op(INT, "shift_right", a, integer(divisor.bit_length() - 1))


def _power(builder: Builder, kind: Number, a: Expr, b: Expr) -> Expr:
    # An integer to a negative power is a float, and a kind cannot depend on a value. So 2 ** -k is always a
    # float, and 2 ** k always an integer.
    if isinstance(b, Const):
        negative = isinstance(b.value, int) and b.value < 0
    else:
        negative = isinstance(b, Op) and b.name == "int_negate"
    if kind == INT and not negative:
        b = builder.once(b)
        message = "an integer to a negative power; write float(x) ** n"
        builder.check(op(BOOL, "less", b, integer(0)), ValueError, message)
        return op(INT, "int_power", a, b)
    a, b = (builder.once(converted(each, FLOAT)) for each in (a, b))
    result = builder.now(op(FLOAT, "pow", a, b))
    failed = builder.once(op(BOOL, "math_failed", result, a, b))
    if b != Const(FLOAT, 2.0):
        of_zero = op(BOOL, "and", failed, op(BOOL, "equal", a, Const(FLOAT, 0.0)))
        builder.check(of_zero, ZeroDivisionError, "0 to a negative power")
        is_complex = op(BOOL, "and", failed, op(BOOL, "isnan", result))
        builder.check(is_complex, ValueError, "a negative number to a fractional power")
    builder.check(failed, OverflowError, "the power is too large for a float")
    return result


def compared(builder: Builder, name: str, a: Expr, b: Expr) -> Expr:
    kinds = builder.number(a, "a comparison"), builder.number(b, "a comparison")
    if kinds == (INT, FLOAT) and not _is_exact_float(a):
        return op(BOOL, name, op(FLOAT, "order", a, b), Const(FLOAT, 0.0))
    if kinds == (FLOAT, INT) and not _is_exact_float(b):
        return op(BOOL, name, Const(FLOAT, 0.0), op(FLOAT, "order", b, a))
    return op(BOOL, name, converted(a, max(kinds)), converted(b, max(kinds)))


def _is_exact_float(value: Expr) -> bool:
    return isinstance(value, Const) and isinstance(value.value, int) and float(value.value) == value.value
