"""A typed function, from which both the C++ and the interpreter's Python are written.

An expression has no effect and cannot fail, so C++ may evaluate its parts in any order. Whatever draws,
stores, reads a local array or can fail is a statement, and statements stand in Python's order of evaluation.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import FunctionType

from .kinds import Kind
from .source import Source


@dataclass(frozen=True)
class Fault:
    """Something that can go wrong in a sample, and the exception that Python would raise."""

    file: str
    line: int
    kind: type[Exception]
    message: str

    def __str__(self) -> str:
        return f"{self.file} line {self.line}: {self.message}"


@dataclass(frozen=True)
class Const:
    kind: Kind
    value: object = None


@dataclass(frozen=True)
class Var:
    """A name has one for each kind that it takes. A temporary's name starts with a dot."""

    kind: Kind
    name: str

    @property
    def temporary(self) -> bool:
        return self.name.startswith(".")


@dataclass(frozen=True)
class Given:
    """A member of the functor."""

    kind: Kind
    member: int


@dataclass(frozen=True)
class Op:
    """An operation of primitives.py, of `math`, or of Random."""

    kind: Kind
    name: str
    arguments: tuple[Expr, ...]


@dataclass(frozen=True)
class Pack:
    """A tuple, a dict or a local array, from its items."""

    kind: Kind
    items: tuple[Expr, ...]


@dataclass(frozen=True)
class Item:
    """One item of a tuple or a dict."""

    kind: Kind
    whole: Expr
    place: int


@dataclass(frozen=True)
class Call:
    kind: Kind
    function: Function
    arguments: tuple[Expr, ...]


Expr = Const | Var | Given | Op | Pack | Item | Call


@dataclass(eq=False)
class Statement:
    line: int


@dataclass(eq=False)
class Assign(Statement):
    target: Var | None
    """None if the value is computed for its effect."""
    value: Expr


@dataclass(eq=False)
class Check(Statement):
    failed: Expr
    fault: Fault


@dataclass(eq=False)
class Group(Statement):
    """Statements that are filled in later, when the kinds at the end of a jump are known."""

    body: list[Statement] = field(default_factory=list)


@dataclass(eq=False)
class If(Statement):
    condition: Expr
    body: list[Statement]
    otherwise: list[Statement]


@dataclass(eq=False)
class While(Statement):
    test: list[Statement]
    """What must run before each look at the condition."""
    condition: Expr
    body: list[Statement]


@dataclass(eq=False)
class For(Statement):
    """Counts by 1. The body changes neither the counter nor the bounds."""

    counter: Var
    start: Expr
    stop: Expr
    body: list[Statement]
    over_tuple: bool = False


class Break(Statement):
    pass


class Continue(Statement):
    pass


@dataclass(eq=False)
class Return(Statement):
    value: Expr


@dataclass(eq=False)
class Debug(Statement):
    """A print or a breakpoint, which only the interpreter runs."""

    node: ast.stmt


@dataclass(eq=False)
class Function:
    """One Python function, for one list of its arguments' kinds."""

    original: FunctionType
    source: Source
    parameters: list[Var]
    body: list[Statement]
    result: Kind


def parts(value: Expr) -> Iterator[Expr]:
    """The expression, and all those within it."""
    yield value
    match value:
        case Op(_, _, inner) | Pack(_, inner) | Call(_, _, inner):
            for each in inner:
                yield from parts(each)
        case Item(_, whole):
            yield from parts(whole)


def flattened(block: list[Statement]) -> Iterator[Statement]:
    """The block's own statements that the compiled code has, without their groups."""
    for statement in block:
        if isinstance(statement, Group):
            yield from flattened(statement.body)
        elif not isinstance(statement, Debug):
            yield statement


def within(block: list[Statement], *, loops: bool = True, calls: bool = False) -> Iterator[Statement]:
    """The statements at any depth, with or without those inside loops and those of the helpers called."""
    pending = [block]
    seen: set[Function] = set()
    while pending:
        for statement in flattened(pending.pop()):
            yield statement
            match statement:
                case If(_, _, body, otherwise):
                    pending += [body, otherwise]
                case While(_, test, _, body) if loops:
                    pending += [test, body]
                case For(body=body) if loops:
                    pending.append(body)
                case Assign(value=Call(function=function)) if calls and function not in seen:
                    seen.add(function)
                    pending.append(function.body)


def can_fail(block: list[Statement]) -> bool:
    return any(isinstance(statement, Check) for statement in within(block, calls=True))
