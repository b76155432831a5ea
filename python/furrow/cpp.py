"""The forms for the text of a function in C++."""

from __future__ import annotations

import linecache
import operator
import re
import sys
from collections.abc import Sequence
from typing import Any

from furrow.cpp_source import Declared, SourceError, signature_of, tokens_of
from furrow.errors import CompileError, InputError
from furrow.function import Function
from furrow.functor import Functor, Member
from furrow.parameters import Histogram, Quantiles, Sweep

# NumPy's name for each of C++'s types.
DTYPES = {
    "bool": "bool",
    "double": "float64",
    "float": "float32",
    **dict.fromkeys(["i64", "long", "long long"], "int64"),
    **dict.fromkeys(["u64", "unsigned long", "unsigned long long"], "uint64"),
    **dict.fromkeys(["i32", "int"], "int32"),
    **dict.fromkeys(["u32", "unsigned", "unsigned int"], "uint32"),
    **{"short": "int16", "unsigned short": "uint16", "signed char": "int8", "unsigned char": "uint8"},
}
COLLECTORS = {
    "Histogram": "histogram",
    "WeightedHistogram": "weighted_histogram",
    "Quantiles": "quantiles",
    "WeightedQuantiles": "weighted_quantiles",
}
ARRAY = re.compile(r"(View|Matrix)<(.+)>")
# The compilers are given this name for the user's text, so that no path of the user's is in their input.
STAND_IN = "furrow-source"

FUNCTOR = """#include <furrow/function.hpp>
#include <furrow/python_math.hpp>
namespace furrow::python::user {{
#line 1 "{stand_in}"
{source}

#line {line} "{stand_in}"
}} namespace furrow::python {{ struct Function {{ {members} Fault fault; \
using Members = furrow::Members<{listed}>; \
FURROW_INLINE {result} operator()({first} first) const {{ return user::{name}({arguments}); }} }}; }}
"""


def origin_of(source: str) -> tuple[str, int]:
    """The file of the script that has called, and the lines in it before the text, if it is there."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("furrow."):
        frame = frame.f_back
    file = frame.f_code.co_filename
    script = "".join(linecache.getlines(file, frame.f_globals))
    place = script.find(source)
    return (file, script.count("\n", 0, place)) if place >= 0 else ("the C++ text", 0)


def number_for(parameter: Declared, value: Any) -> float:
    dtype = DTYPES[parameter.type]
    if dtype.startswith("float"):
        if isinstance(value, str | bytes):
            raise TypeError("it is text")
        return float(value)
    number = int(value) if isinstance(value, float) and value.is_integer() else operator.index(value)
    bits = 1 if dtype == "bool" else int(dtype.rpartition("int")[2])
    least = -(2 ** (bits - 1)) if dtype.startswith("int") else 0
    if not least <= number < least + 2**bits:
        raise ValueError(f"{number} is out of its range")
    return number


def array_for(shape: str, element: str, value: Any) -> Any:
    import numpy

    given = numpy.asarray(value)
    array = numpy.ascontiguousarray(given, DTYPES[element])
    if given.ndim != (1 if shape == "View" else 2):
        raise ValueError(f"it has {given.ndim} dimensions")
    if array.dtype.kind != "f" and not numpy.array_equal(array, given):
        raise ValueError("its values would change")
    return array


def member_for(parameter: Declared, value: Any) -> Member:
    if kind := COLLECTORS.get(parameter.type):
        wanted = Histogram if kind.endswith("histogram") else Quantiles
        if not isinstance(value, wanted):
            raise TypeError(f"it is no furrow.{wanted.__name__}")
        return Member(parameter.name, kind, value)
    if array := ARRAY.fullmatch(parameter.type):
        return Member(parameter.name, "array", array_for(array[1], array[2], value))
    kind = {"b": "bool", "f": "float"}.get(DTYPES[parameter.type][0], "int")
    if isinstance(value, Sweep):
        return Member(parameter.name, kind, Sweep(tuple(number_for(parameter, one) for one in value.values)))
    return Member(parameter.name, kind, number_for(parameter, value))


def member_type(parameter: Declared) -> str:
    """Each takes a multiple of 8 bytes."""
    array = ARRAY.fullmatch(parameter.type)
    if parameter.type in COLLECTORS and not parameter.is_reference:
        raise SourceError(parameter.line, f"write `const {parameter.type}& {parameter.name}`")
    if parameter.type in COLLECTORS or (array and array[2] in DTYPES):
        return parameter.type
    if parameter.type not in DTYPES:
        raise SourceError(
            parameter.line,
            f"{parameter.name} cannot be a {parameter.type}; a parameter is a number, a View<T> or a "
            "Matrix<T> of numbers, or a collector",
        )
    return "double" if DTYPES[parameter.type].startswith("float") else "i64"


class CppFunction(Function):
    def __init__(self, form: str, source: str, names: Sequence[str] | None = None) -> None:
        self.source = source
        self.file, self.lines_before = origin_of(source)
        try:
            self.tokens = tokens_of(source)
            self.signature = signature_of(self.tokens)
            self.names = self.checked_names(form, names)
            self.text = self.functor_text(form)
        except SourceError as error:
            raise CompileError(f"{self.at(error.line)}: {error}") from None
        parameters = [parameter.name for parameter in self.signature.parameters[1:]]
        super().__init__(form, self.signature.function.name, "", parameters)

    def at(self, line: int) -> str:
        return f"{self.file} line {self.lines_before + line}"

    def place(self) -> str:
        return self.at(self.signature.function.line)

    def checked_names(self, form: str, names: Sequence[str] | None) -> list[str]:
        function = self.signature.function
        array = re.fullmatch(r"Array<double,(\d+)>", function.type)
        if function.type not in DTYPES and not (array and form == "monte_carlo"):
            many = ", or an Array<double, N>" if form == "monte_carlo" else ""
            raise SourceError(function.line, f"{function.name} must return a number or a bool{many}")
        names = [names] if isinstance(names, str) else list(names or ["value"])
        if len(set(names)) != len(names) or len(names) != (int(array[1]) if array else 1):
            raise SourceError(
                function.line, f"pass `names`, a different one for each value of {function.name}"
            )
        return names

    @property
    def has_integer_result(self) -> bool:
        return "float" not in DTYPES.get(self.signature.function.type, "float")

    @property
    def is_signed(self) -> bool:
        return DTYPES.get(self.signature.parameters[0].type) == "int64"

    def functor_text(self, form: str) -> str:
        function = self.signature.function
        first, *others = self.signature.parameters or [Declared("", "", False, function.line)]
        if form == "monte_carlo" and not (first.type == "Random" and first.is_reference):
            raise SourceError(first.line, f"the first parameter of {function.name} must be `Random& random`")
        if form != "monte_carlo" and not DTYPES.get(first.type, "").endswith("int64"):
            raise SourceError(first.line, f"the first parameter of {function.name} must be a u64 or an i64")
        collectors = [place for place, other in enumerate(others) if other.type in COLLECTORS]
        if collectors and form != "monte_carlo":
            raise SourceError(others[collectors[0]].line, "only a Monte Carlo function takes a collector")
        if form == "best" and DTYPES[function.type] == "uint64":
            raise SourceError(function.line, "a score is a double or an i64")
        results = {
            "monte_carlo": "double" if function.type in DTYPES else function.type,
            "search": "bool",
            "best": "i64" if self.has_integer_result else "double",
        }
        return FUNCTOR.format(
            stand_in=STAND_IN,
            source=self.source,
            line=function.line,
            members=" ".join(f"{member_type(other)} m{place};" for place, other in enumerate(others)),
            listed=", ".join(f"&Function::m{place}" for place in collectors),
            result=results[form],
            first="Random&" if form == "monte_carlo" else "u64",
            name=function.name,
            arguments=", ".join(["first", *(f"m{place}" for place in range(len(others)))]),
        )

    def reword(self, complaint: str) -> str:
        # GCC and Clang write FILE:7:3, and NVRTC FILE(7).
        placed = re.sub(rf"{STAND_IN}(?::(\d+)(?::\d+)?|\((\d+)\))", self.at_match, complaint)
        return placed.replace(STAND_IN, self.file)

    def at_match(self, found: re.Match[str]) -> str:
        return self.at(int(found[1] or found[2]))

    def functor(self, arguments: dict[str, Any]) -> Functor:
        members = []
        for parameter in self.signature.parameters[1:]:
            if parameter.name not in arguments:
                raise TypeError(f"{self.name} needs a value for {parameter.name}")
            try:
                members.append(member_for(parameter, arguments[parameter.name]))
            except (TypeError, ValueError, OverflowError) as error:
                kind = TypeError if isinstance(error, TypeError) else InputError
                raise kind(
                    f"{self.at(parameter.line)}: {parameter.name} takes a {parameter.type}, but {error}"
                ) from None
        return Functor(
            form=self.form,
            text=self.text,
            tokens="\n".join(token.text.strip() for token in self.tokens),
            source=self.source,
            members=members,
            names=self.names,
            reword=self.reword,
            signed_indices=self.is_signed,
            integer_scores=self.form == "best" and self.has_integer_result,
        )


def monte_carlo_cpp(source: str, names: Sequence[str] | None = None) -> CppFunction:
    """As `monte_carlo`, for the last function in the text: `double f(Random& random, ...)`. One that returns
    an `Array<double, N>` needs the `names` of its values."""
    return CppFunction("monte_carlo", source, names)


def search_cpp(source: str) -> CppFunction:
    """As `search`, for the last function in the text: `bool f(u64 index, ...)`."""
    return CppFunction("search", source)


def best_cpp(source: str) -> CppFunction:
    """As `best`, for the last function in the text: `double f(u64 index, ...)`, or `i64 f(...)`."""
    return CppFunction("best", source)
