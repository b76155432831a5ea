"""Translates a kernel for the values that it is given."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from types import FunctionType
from typing import Any

from furrow.errors import InputError

from . import ir
from .builder import Builder, NeedsConstant, Program, Widened, integer, op
from .functor import functor_of
from .interpreter import Interpreter
from .invariants import invariants_of
from .kinds import BOOL, FLOAT, INT, Kind, Number, Random, Sink, Tuple, described
from .members import Member, Swept, member_of
from .primitives import wrapped
from .source import TranslationError, source_of
from .statements import Body, specialise
from .stepwise import steps_of

MOST_FAULTS = 60_000


@dataclass(frozen=True)
class Translation:
    text: str
    """Defines furrow::python::Function. It changes only if what the function computes does."""
    members: tuple[Member, ...]
    """In the functor's order. Its Fault, 8 bytes of zeros, comes after them."""
    spare_words: int
    """Of 8 bytes each, after the Fault, for the functor's own use."""
    names: tuple[str, ...]
    """Of a sample's results."""
    faults: tuple[ir.Fault, ...]
    """Code c is faults[c - 1]."""
    source: str
    stepwise: bool
    integer_scores: bool
    _function: ir.Function

    def interpret(self, first: Any, math: Any, collectors: Mapping[str, Any] | None = None) -> Any:
        """Runs one sample. `first` is its index or its Random, and `math` has furrow/python_math.hpp."""
        for member in self.members:
            if isinstance(member.value, Swept):
                raise TypeError(f"one sample needs one value of {member.name}, not a sweep")
        if self._function.parameters[0].kind == INT:
            first = wrapped(int(first))
        return Interpreter(self.members, first, math, collectors or {}).run(self._function)


def translate(function: object, form: str, arguments: Mapping[str, Any]) -> Translation:
    """`form` is "monte_carlo", "search" or "best". `arguments` are for the parameters after the first."""
    if not isinstance(function, FunctionType):
        raise InputError(
            f"a kernel is a plain function, written with def, and this is a {type(function).__name__}"
        )
    given = [
        member_of(name, value, place)
        for place, (name, value) in enumerate(_bound(function, form, arguments).items())
    ]
    for member, kind in given:
        if isinstance(kind, Sink) and form != "monte_carlo":
            raise InputError(
                f"the parameter {member.name} is a collector, which only furrow.monte_carlo takes"
            )
    source = source_of(function)
    try:
        program, typed = _typed_with_sizes(function, form, given)
        names = _result_names(typed, form)
        members = [
            replace(each, kind=f"weighted_{each.kind}") if place in program.weighted else each
            for place, each in enumerate(program.members)
        ]
        steps = steps_of(typed) if form == "monte_carlo" else None
        fixed = invariants_of(typed)
        text, faults = functor_of(typed, form, members, steps, fixed)
    except RecursionError:
        problem = "the function nests too deeply; split its longest expression or chain of elifs"
        raise TranslationError(source.file, source.tree.lineno, problem) from None
    if len(faults) > MOST_FAULTS:
        problem = f"more than {MOST_FAULTS} of its operations can fail; write the repeated ones as a loop"
        raise TranslationError(source.file, source.tree.lineno, problem)
    sources = dict.fromkeys(each.source.text for each in [typed, *program.functions.values()])
    return Translation(
        text=text,
        members=tuple(members),
        spare_words=len(fixed),
        names=names,
        faults=tuple(faults),
        source="\n\n".join(sources),
        stepwise=bool(steps),
        integer_scores=form == "best" and typed.result != FLOAT,
        _function=typed,
    )


def _bound(function: FunctionType, form: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    source = source_of(function)
    parameters = list(inspect.signature(function, follow_wrapped=False).parameters.values())
    if not parameters or any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in parameters):
        first = "random" if form == "monte_carlo" else "index"
        problem = f"a kernel names each of its parameters, and the first is furrow's; write f({first}, a, b)"
        raise TranslationError(source.file, source.tree.lineno, problem, source.lines[source.tree.lineno - 1])
    values = {each.name: arguments.get(each.name, each.default) for each in parameters[1:]}
    if unknown := [name for name in arguments if name not in values]:
        raise TypeError(
            f"{function.__name__} has no parameter {unknown[0]}; it has {', '.join(values) or 'none'}"
        )
    if missing := [name for name, value in values.items() if value is inspect.Parameter.empty]:
        raise TypeError(f"{function.__name__} needs a value for {', '.join(missing)}")
    return values


def _typed_with_sizes(
    function: FunctionType, form: str, given: list[tuple[Member, Kind]]
) -> tuple[Program, ir.Function]:
    """Parameters stay out of the code, so that one compile serves any values, unless one sizes a local
    array."""
    with suppress(NeedsConstant):
        return _typed(function, form, given, None)
    fixed = [
        place for place, (member, kind) in enumerate(given) if kind == INT and isinstance(member.value, int)
    ]
    result = _typed(function, form, given, fixed)
    for place in list(fixed):
        with suppress(NeedsConstant):
            result = _typed(function, form, given, [each for each in fixed if each != place])
            fixed.remove(place)
    return result


def _typed(
    function: FunctionType, form: str, given: list[tuple[Member, Kind]], fixed: list[int] | None
) -> tuple[Program, ir.Function]:
    """`fixed` lists the parameters that are compiled as constants."""
    kinds = [Random() if form == "monte_carlo" else INT, *(kind for _, kind in given)]
    elements: dict[object, Number] = {}
    while True:
        program = Program([member for member, _ in given], specialise, elements, fixed is not None)
        builder = Builder(program, function, source_of(function), signature=None)
        known: list[ir.Expr] = [ir.Given(kind, place) for place, (_, kind) in enumerate(given)]
        for place in fixed or []:
            member = given[place][0]
            message = (
                f"{member.name} sizes a local array, so it must stay {member.value}; change it in the script"
            )
            builder.check(op(BOOL, "unequal", known[place], integer(member.value)), ValueError, message)
            known[place] = integer(member.value)
        try:
            return program, Body(builder).function(kinds, [None, *known])
        except Widened as widened:
            elements.update(dict.fromkeys(widened.sites, widened.element))


def _result_names(function: ir.Function, form: str) -> tuple[str, ...]:
    result = function.result
    if isinstance(result, Number):
        return ("value",)
    if (
        form == "monte_carlo"
        and isinstance(result, Tuple)
        and result.keys
        and all(isinstance(each, Number) for each in result.items)
    ):
        return result.keys
    wanted = {
        "monte_carlo": 'a number, a boolean, or a dict of them, as {"name": value}',
        "search": "whether the index matches",
        "best": "a number, its score",
    }[form]
    line = min(each.line for each in ir.within(function.body) if isinstance(each, ir.Return))
    problem = f"the function returns {described(result)}; return {wanted}"
    raise TranslationError(function.source.file, line, problem, function.source.lines[line - 1])
