"""Writes typed functions as C++. Every identifier is made up here, and no text of the user's is copied."""

import math
from collections.abc import Iterable

from . import ir
from .ir import Expr, Statement, Var
from .kinds import BOOL, FLOAT, INT, Bodiless, Kind, Local, Number, Sink, Table, Tuple
from .members import Member
from .primitives import DRAWS
from .unrolling import is_innermost, period_of

NUMBERS = {BOOL: "bool", INT: "i64", FLOAT: "double"}
DTYPES = {
    "bool": "unsigned char",
    "int8": "signed char",
    "uint8": "unsigned char",
    "int16": "short",
    "uint16": "unsigned short",
    "int32": "i32",
    "uint32": "u32",
    "int64": "i64",
    "float32": "float",
    "float64": "double",
}
_FORMS = {
    "to_bool": "({} != 0)",
    "to_int": "static_cast<i64>({})",
    "to_float": "static_cast<double>({})",
    "not": "(!{})",
    "and": "({} && {})",
    "or": "({} || {})",
    "select": "({} ? {} : {})",
    "equal": "({} == {})",
    "unequal": "({} != {})",
    "less": "({} < {})",
    "at_most": "({} <= {})",
    "greater": "({} > {})",
    "at_least": "({} >= {})",
    "bit_and": "({} & {})",
    "bit_or": "({} | {})",
    "bit_xor": "({} ^ {})",
    "bit_invert": "(~{})",
    "float_add": "({} + {})",
    "float_subtract": "({} - {})",
    "float_multiply": "({} * {})",
    "float_divide": "({} / {})",
    "float_negate": "(-{})",
    "log_of_uniform": "log_of_moderate({})",
    "table_item": "static_cast<{kind}>({}[{}])",
    "table_copy": "copied<{kind}>({})",
    "local_item": "{}.items[{}]",
    "local_copy": "{}",
    "local_store": "{}.items[{}] = {}",
    "filled": "filled<{kind}>({})",
}


def indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def braced(head: str, lines: Iterable[str], tail: str = "") -> list[str]:
    return [f"{head} {{", *indented(lines), f"}}{tail}"]


class Unit:
    """What the functions of one functor share. Each thing is numbered when it is first written."""

    def __init__(self, members: list[Member], draws: bool) -> None:
        self.members = members
        self.draws = draws
        self.structs: dict[tuple[str, ...], str] = {}
        self.faults: dict[ir.Check, int] = {}
        self.helpers: dict[ir.Function, str] = {}
        self.definitions: list[str] = []

    def type_of(self, kind: Kind) -> str:
        match kind:
            case Number():
                return NUMBERS[kind]
            case Table(dtype):
                return f"const {DTYPES[dtype]}*"
            case Local(element, shape):
                name = NUMBERS[element]
                for length in reversed(shape):
                    name = f"Array<{name}, {length}>"
                return name
            case Tuple(items):
                fields = tuple(map(self.type_of, items))
                return self.structs.setdefault(fields, f"Tuple{len(self.structs)}")
        return "void"

    def helper(self, function: ir.Function) -> str:
        if function not in self.helpers:
            self.helpers[function] = f"helper{len(self.helpers)}"
            result = self.type_of(function.result)
            writer = Writer(self, "return;" if result == "void" else "return {};")
            parameters = ["Random& random"] * self.draws + [
                f"{self.type_of(each.kind)}{'&' * isinstance(each.kind, Local)} {writer.provide(each)}"
                for each in function.parameters
                if not isinstance(each.kind, Bodiless)
            ]
            body = writer.block(function.body)
            head = f"FURROW_INLINE {result} {self.helpers[function]}({', '.join(parameters)}) const"
            self.definitions += braced(head, writer.declarations() + body)
        return self.helpers[function]


class Writer:
    """Writes the body of one C++ function."""

    def __init__(self, unit: Unit, on_fault: str) -> None:
        self.unit = unit
        self.on_fault = on_fault
        self._names: dict[tuple[str, str], str] = {}
        self._provided: dict[tuple[str, str], str] = {}

    def key_of(self, variable: Var) -> tuple[str, str]:
        return variable.name, self.unit.type_of(variable.kind)

    def provide(self, variable: Var, spelling: str = "") -> str:
        """Names a variable that the body does not declare."""
        return self._provided.setdefault(self.key_of(variable), spelling or f"a{len(self._provided)}")

    def name(self, variable: Var) -> str:
        key = self.key_of(variable)
        return self._provided.get(key) or self._names.setdefault(key, f"v{len(self._names)}")

    def declarations(self) -> list[str]:
        """GCC does not vectorise a bool that is set on several paths."""
        return [f"{'i64' if kind == 'bool' else kind} {name}{{}};" for (_, kind), name in self._names.items()]

    def value(self, value: Expr) -> str:
        match value:
            case ir.Const(kind, constant):
                return "" if isinstance(kind, Bodiless) else _literal(constant)
            case Var(kind):
                return f"({self.name(value)} != 0)" if kind == BOOL else self.name(value)
            case ir.Given(kind, member):
                return (
                    f"(m{member} != 0)" if kind == BOOL else f"m{member}{'.first' * isinstance(kind, Table)}"
                )
            case ir.Item(_, whole, place):
                return f"{self.value(whole)}.i{place}"
            case ir.Pack(kind, items):
                inner = ", ".join(map(self.value, items))
                return self.unit.type_of(kind) + (
                    f"{{{{{inner}}}}}" if isinstance(kind, Local) else f"{{{inner}}}"
                )
            case ir.Call(_, function, arguments):
                given = ["random"] * self.unit.draws + [text for text in map(self.value, arguments) if text]
                return f"{self.unit.helper(function)}({', '.join(given)})"
            case ir.Op():
                return self._operation(value)

    def _operation(self, value: ir.Op) -> str:
        name, arguments = value.name, list(map(self.value, value.arguments))
        if name in _FORMS:
            return _FORMS[name].format(*arguments, kind=self.unit.type_of(value.kind))
        if isinstance(value.kind, Table):
            return f"({arguments[0]} + {arguments[1]} * {value.kind.shape[0]})"
        if value.arguments and isinstance(sink := value.arguments[0].kind, Sink):
            weighted = self.unit.members[sink.member].kind.startswith("weighted")
            return f"m{sink.member}.add({', '.join(arguments[1 : 2 + weighted])})"
        return f"{'random.' if name in DRAWS else 'python::'}{name}({', '.join(arguments)})"

    def block(self, block: list[Statement]) -> list[str]:
        return [line for statement in ir.flattened(block) for line in self.statement(statement)]

    def statement(self, statement: Statement) -> list[str]:
        match statement:
            case ir.Assign(_, target, value):
                if target and isinstance(target.kind, Bodiless):
                    return []
                line = f"{self.name(target)} = {self.value(value)};" if target else f"{self.value(value)};"
                fallible = isinstance(value, ir.Call) and ir.can_fail(value.function.body)
                return [line, f"if (fault.raised()) {self.on_fault}"] if fallible else [line]
            case ir.Check(_, failed):
                code = self.unit.faults.setdefault(statement, len(self.unit.faults) + 1)
                return [
                    f"if (FURROW_RARELY({self.value(failed)})) {{ fault.raise({code}); {self.on_fault} }}"
                ]
            case ir.If(_, condition, body, otherwise):
                lines = braced(f"if ({self.value(condition)})", self.block(body))
                rest = self.block(otherwise)
                return lines[:-1] + braced("} else", rest) if rest else lines
            case ir.While(_, test, condition, body):
                lines = [*self.block(test), f"if (!{self.value(condition)}) break;", *self.loop_body(body)]
                return braced("while (true)", lines)
            case ir.For():
                return self._counting(statement)
            case ir.Return(_, value):
                return self.returning(value)
        return ["break;" if isinstance(statement, ir.Break) else "continue;"]

    def _counting(self, loop: ir.For) -> list[str]:
        bounds = [each.value if isinstance(each, ir.Const) else None for each in (loop.start, loop.stop)]
        width = "i32" if all(isinstance(each, int) and abs(each) < 2**31 for each in bounds) else "i64"
        start, stop = (f"{width}{{{self.value(each)}}}" for each in (loop.start, loop.stop))
        head = f"for ({width} turn = {start}; turn < {stop}; ++turn)"
        body = [f"{self.name(loop.counter)} = turn;", *self.loop_body(loop.body)]
        if loop.over_tuple and is_innermost(loop):
            # Then the tuple's items are constants, and not a chain of choices.
            return ["FURROW_UNROLL", *braced(head, body)]
        if period := period_of(loop):
            # Random starts with four words at hand, where a period would otherwise leave it none.
            refill = "if (on_gpu) detail::Streams::refill(random);"
            return [refill, f"FURROW_UNROLL_ON_GPU({period})", *braced(head, [*body, refill])]
        return braced(head, body)

    def loop_body(self, body: list[Statement]) -> list[str]:
        return self.block(body)

    def returning(self, value: Expr) -> list[str]:
        return [f"return {self.value(value)};"]


def _literal(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return f"i64{{{value}}}" if value > -(2**63) else "wrapped(u64{1} << 63)"
    assert isinstance(value, float)
    if math.isnan(value):
        return "not_a_number()"
    size = "infinity()" if math.isinf(value) else abs(value).hex()
    return f"(-{size})" if math.copysign(1, value) < 0 else size
