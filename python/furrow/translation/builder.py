"""The state of one function's translation: the statements so far, and what each name holds."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from types import FunctionType
from typing import NoReturn

from . import ir, primitives
from .ir import Const, Expr, Given, Item, Op, Pack, Var
from .kinds import BOOL, FLOAT, INT, Bodiless, Kind, Local, Number, Table, Tuple, counterpart, described
from .members import Member
from .source import Source, TranslationError


class Widened(Exception):
    """A local array holds a wider kind of number than it was made with, so translation must start again."""

    def __init__(self, sites: frozenset[object], element: Number) -> None:
        self.sites = sites
        self.element = element


class NeedsConstant(TranslationError):
    """A size is not known when the code is compiled, though it may be once parameters are made constants."""


@dataclass
class Program:
    """What a function and its helpers share."""

    members: list[Member]
    specialise: Callable[["Builder", ast.Call, FunctionType, list[Expr]], ir.Function]
    elements: dict[object, Number]
    """The narrowest element that the local array made at each site may have."""
    passes_constants: bool
    """Whether a helper is specialised for its constant integer arguments, besides their kinds."""
    functions: dict[object, ir.Function] = field(default_factory=dict)
    calling: list[FunctionType] = field(default_factory=list)
    tables: dict[object, tuple[object, Given]] = field(default_factory=dict)
    weighted: set[int] = field(default_factory=set)


@dataclass(frozen=True)
class Binding:
    kind: Kind | str
    """Or why the name has no one kind."""
    known: Expr | None = None
    """Its value, if that is the same in every sample."""
    sure: bool = True
    """Whether it is set on every path."""


Names = dict[str, Binding]


class Builder:
    def __init__(self, program: Program, function: FunctionType, source: Source, signature: object) -> None:
        self.program = program
        self.function = function
        self.source = source
        self.signature = signature
        """Tells this translation of the function from its others."""
        self.line = source.tree.lineno
        self.block: list[ir.Statement] = []
        self.names: Names = {}
        self.borrowed: set[str] = set()
        """Names of local arrays that must stay the arrays that they are: the caller's, or one being looped
        over."""
        self.uniforms: set[Expr] = set()
        """Temporaries that hold a uniform, whose logarithm and root need no check."""
        self.spans: dict[Expr, range] = {}
        """The values that the variables of the loops under way can take, where those are known."""
        self._temporaries = 0

    def refuse(self, message: str, error: type[TranslationError] = TranslationError) -> NoReturn:
        raise error(self.source.file, self.line, message, self.source.lines[self.line - 1])

    @contextmanager
    def at(self, line: int) -> Iterator[None]:
        outer, self.line = self.line, line
        yield
        self.line = outer

    @contextmanager
    def nested(self) -> Iterator[list[ir.Statement]]:
        """Gathers statements apart from the current block."""
        outer, self.block = self.block, []
        yield self.block
        self.block = outer

    def emit(self, statement: ir.Statement) -> None:
        self.block.append(statement)

    def new_variable(self, kind: Kind) -> Var:
        self._temporaries += 1
        return Var(kind, f".{self._temporaries}")

    def now(self, value: Expr) -> Var:
        """Evaluates it here, into a temporary."""
        variable = self.new_variable(value.kind)
        self.emit(ir.Assign(self.line, variable, value))
        return variable

    def once(self, value: Expr) -> Expr:
        """The value, in a form that costs nothing to use twice."""
        return value if isinstance(value, Var) or is_fixed(value) else self.now(value)

    def frozen(self, value: Expr) -> Expr:
        """The value, in a form that later assignments do not change."""
        return value if is_fixed(value) or (isinstance(value, Var) and value.temporary) else self.now(value)

    def check(self, failed: Expr, kind: type[Exception], message: str) -> None:
        if failed != Const(BOOL, False):
            self.emit(ir.Check(self.line, failed, ir.Fault(self.source.file, self.line, kind, message)))

    def number(self, value: Expr, user: str) -> Number:
        if not isinstance(value.kind, Number):
            advice = (
                "; to run at each value, give furrow.sweep(values)" if isinstance(value.kind, Table) else ""
            )
            self.refuse(f"{user} takes numbers, one at a time, and this is {described(value.kind)}{advice}")
        return value.kind

    def real(self, value: Expr, user: str) -> Expr:
        self.number(value, user)
        return converted(value, FLOAT)

    def integer(self, value: Expr, user: str) -> Expr:
        if value.kind not in (BOOL, INT):
            advice = "; write int(x), or divide with //" if value.kind == FLOAT else ""
            self.refuse(f"{user} must be an integer, and this is {described(value.kind)}{advice}")
        return converted(value, INT)

    def constant(self, value: Expr, user: str) -> int:
        value = self.integer(value, user)
        if not isinstance(value, Const):
            self.refuse(
                f"{user} must be the same in every sample; use a constant, len() of an array, or an integer "
                "parameter that is not swept",
                NeedsConstant,
            )
        assert isinstance(value.value, int)
        return value.value


def is_fixed(value: Expr) -> bool:
    """Whether it is made of constants and parameters alone, with no work to do."""
    if isinstance(value, Pack):
        return isinstance(value.kind, Tuple) and all(map(is_fixed, value.items))
    return isinstance(value, Const | Given)


def integer(value: int) -> Const:
    return Const(INT, value)


def op(kind: Kind, name: str, *arguments: Expr) -> Expr:
    """The operation, or its value if the arguments are constants."""
    values = [argument.value for argument in arguments if isinstance(argument, Const)]
    if len(values) == len(arguments) and name in primitives.OF_NUMBERS:
        # An operation that fails stays, behind its check: the line may never run.
        with suppress(ArithmeticError, ValueError):
            value = primitives.OF_NUMBERS[name](*values)
            return Const(kind, primitives.wrapped(value) if kind == INT else value)
    return Op(kind, name, arguments)


def item(whole: Expr, place: int) -> Expr:
    assert isinstance(whole.kind, Tuple)
    return whole.items[place] if isinstance(whole, Pack) else Item(whole.kind.items[place], whole, place)


def converted(value: Expr, kind: Kind) -> Expr:
    """The value as `kind`, which is its own kind joined with some other."""
    own = value.kind
    if own == kind or isinstance(own, Bodiless):
        return value
    if isinstance(own, Tuple) and isinstance(kind, Tuple):
        places = [counterpart(kind, place, own) for place in range(len(kind.items))]
        return Pack(kind, tuple(map(converted, [item(value, place) for place in places], kind.items)))
    if isinstance(own, Local) and isinstance(kind, Local):
        if own.element != kind.element:
            raise Widened(kind.sites or frozenset(), kind.element)
        return value
    return op(kind, "to_float" if kind == FLOAT else "to_int", value)
