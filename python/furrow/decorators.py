"""The forms for a function in Python."""

from __future__ import annotations

import functools
import inspect
import operator
from collections.abc import Callable
from typing import Any

from furrow import _core, translation
from furrow.errors import InputError
from furrow.function import Function
from furrow.functor import Functor, Member
from furrow.options import text_of
from furrow.parameters import Histogram, Quantiles, Sweep


def for_translator(value: Any) -> Any:
    if isinstance(value, Sweep):
        return translation.Swept(value.values)
    if isinstance(value, Histogram | Quantiles):
        return translation.Collector("histogram" if isinstance(value, Histogram) else "quantiles")
    return value


class PythonFunction(Function):
    def __init__(self, form: str, function: Callable[..., Any]) -> None:
        if not inspect.isfunction(function):
            raise TypeError(f"furrow.{form} takes a function made by `def`; for C++, use furrow.{form}_cpp")
        self.function = function
        translation.remember(function)
        parameters = list(inspect.signature(function).parameters.values())[1:]
        self.defaults = {one.name: one.default for one in parameters if one.default is not one.empty}
        description = (inspect.getdoc(function) or "").partition("\n")[0]
        super().__init__(form, function.__name__, description, [one.name for one in parameters])
        functools.update_wrapper(self, function, updated=())

    def __reduce__(self) -> str:
        """By its name, as a plain function is."""
        return self.function.__qualname__

    def place(self) -> str:
        return f"{self.function.__code__.co_filename} line {self.function.__code__.co_firstlineno}"

    def translate(self, arguments: dict[str, Any]) -> translation.Translation:
        given = {name: for_translator(value) for name, value in (self.defaults | arguments).items()}
        return translation.translate(self.function, self.form, given)

    def functor(self, arguments: dict[str, Any]) -> Functor:
        translated = self.translate(arguments)
        given = self.defaults | arguments

        def value_of(member: translation.Member) -> Any:
            if isinstance(member.value, translation.Swept):
                return Sweep(tuple(member.value.values))
            return given[member.name] if isinstance(member.value, translation.Collector) else member.value

        return Functor(
            form=self.form,
            text=translated.text,
            tokens=translated.text,
            source=translated.source,
            members=[Member(member.name, member.kind, value_of(member)) for member in translated.members],
            names=translated.names,
            reword=lambda complaint: f"{self.place()}: {self.name} was not compiled: {complaint}",
            spare_words=translated.spare_words,
            integer_scores=translated.integer_scores,
            faults=[str(fault) for fault in translated.faults],
            fault_types={str(fault): fault.kind for fault in translated.faults},
        )

    def sample(self, index: int, /, **keywords: Any) -> Any:
        """Runs that sample or index in the interpreter, to the same bits, and returns what the function does.
        It takes the keywords of `run`, of whose options only `seed` matters."""
        arguments = {name: value for name, value in keywords.items() if name in self.parameters}
        for keyword in keywords.keys() - arguments.keys():
            self.options.find(keyword, self.name, self.parameters)
        index = operator.index(index)
        first: Any = (index + 2**63) % 2**64 - 2**63
        if self.form == "monte_carlo":
            if not 0 <= index < 2**64:
                raise InputError(f"samples count from 0 to 2**64 - 1, not {index}")
            seed = keywords.get("seed")
            first = _core.Random(_core.seed_of("1" if seed is None else text_of(seed)), index)
        return self.translate(arguments).interpret(first, _core.math)


def monte_carlo(function: Callable[..., Any]) -> PythonFunction:
    """Makes a job of the mean of `function(random, ...)`, which returns a number or a boolean, or a dict of
    them. `random` has uniform(), normal(), exponential(), integers(low, high) and poisson(mean)."""
    return PythonFunction("monte_carlo", function)


def search(function: Callable[..., Any]) -> PythonFunction:
    """Makes a job that lists the indices for which `function(index, ...)` is true: `count` from `start`, or
    an array of `indices`."""
    return PythonFunction("search", function)


def best(function: Callable[..., Any]) -> PythonFunction:
    """Makes a job that lists the `keep` indices for which `function(index, ...)` is highest."""
    return PythonFunction("best", function)
