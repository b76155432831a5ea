"""The job of a function with given parameters. Its numbers and histograms are options of that job, so that a
run's directory and the command line have them as they have any other."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from furrow import _core
from furrow.errors import InputError, RunError
from furrow.functor import Functor, Member
from furrow.kernels import Kernels
from furrow.parameters import Histogram, Quantiles, Sweep
from furrow.program import Program
from furrow.progress import printable
from furrow.run import Run

SOURCE_OPTION = "python-source"


def text_of(number: float, kind: str) -> str:
    if kind == "bool":
        return "true" if number else "false"
    return repr(float(number)) if kind == "float" else str(int(number))


def defaults_of(members: list[Member]) -> dict[str, list[str]]:
    defaults = {}
    for member in members:
        value = member.value
        if isinstance(value, Histogram):
            defaults[member.name] = [repr(value.low), repr(value.high), str(value.bins)]
        elif isinstance(value, int | float):
            defaults[member.name] = [text_of(value, member.kind)]
    return defaults


def axes_of(members: list[Member], order: list[str]) -> dict[str, str]:
    swept = {member.name: member for member in members if isinstance(member.value, Sweep)}
    return {
        name: f"{name}={','.join(text_of(value, swept[name].kind) for value in swept[name].value.values)}"
        for name in dict.fromkeys([*order, *swept])
        if name in swept
    }


def index_array(indices: Any) -> Any:
    """Their 64 bits each, signed or not."""
    import numpy

    if not hasattr(indices, "dtype"):
        indices = list(indices)
        if not all(isinstance(one, int | numpy.integer) and -(2**63) <= int(one) < 2**64 for one in indices):
            raise InputError("`indices` takes whole numbers of 64 bits")
        return numpy.array([int(index) % 2**64 for index in indices], numpy.uint64)
    array = numpy.asarray(indices)
    if array.ndim != 1 or (array.dtype.kind not in "iu" and array.size > 0):
        raise InputError(
            f"`indices` takes one row of 64-bit integers, not {array.dtype} in the shape {array.shape}"
        )
    return numpy.ascontiguousarray(array.astype(numpy.uint64, copy=False))


def stored_parameters(run: Run) -> dict[str, Any]:
    """Values of the types that the run's had, but for its arrays, which it does not keep."""
    job = run.summary["job"]
    found: dict[str, Any] = {}
    for name, value in job["options"].items():
        if isinstance(value, int | float):
            found[name] = value
        elif value in ("inf", "-inf", "nan"):
            found[name] = float(value)
        elif isinstance(value, list) and len(value) == 3 and name != "sweep":
            found[name] = Histogram(float(value[0]), float(value[1]), int(value[2]))
    for name, dtype in run._axes.items():
        found[name] = Sweep(({"bool": False, "float64": 0.0}.get(dtype, 0),))
    for name in job["inputs"]:
        if name.startswith("options.quantiles "):
            found[name.removeprefix("options.quantiles ")] = Quantiles()
    return found


class FunctionProgram(Program):
    def __init__(
        self,
        name: str,
        description: str,
        functor: Functor,
        keywords: dict[str, Any],
        order: list[str],
        shown_defaults: Mapping[str, list[str]] | None = None,
    ) -> None:
        """It takes an array of `indices` out of `keywords`. Sweeps go in the `order` of their names."""
        self.functor = functor
        self.kernels = Kernels(functor.form, functor.text, functor.reword)
        members = list(functor.members)
        self.axes = axes_of(members, order)
        if self.axes and functor.form != "monte_carlo":
            raise InputError(f"only a Monte Carlo function takes a sweep; run {name} once for each value")
        is_array = not isinstance(keywords.get("indices"), str | os.PathLike | None)
        indices = index_array(keywords.pop("indices")) if is_array and functor.form != "monte_carlo" else None
        defaults = {**(shown_defaults or {}), **defaults_of(members)}
        job = _core.function_job(name, description, functor, self.kernels, indices, defaults)
        source = {SOURCE_OPTION: ("source", functor.source.encode(errors="replace"))}
        super().__init__([job], name, {"sweep": list(self.axes.values())} if self.axes else {}, source)

    def prepare(self, for_gpus: bool) -> None:
        self.kernels.prepare(for_gpus)

    def explain(self, error: InputError | RunError) -> Exception:
        """A fault in the function is the exception that Python would have raised there."""
        message = str(error)
        for fault in sorted(self.functor.faults, key=len, reverse=True):
            if fault in message:
                return self.functor.fault_types[fault](printable(message[message.index(fault) :]))
        return super().explain(error)

    def keep_sweeps_but(self, typed: list[str]) -> None:
        """A parameter on the command line takes the place of the script's sweep of it."""
        names = {word[2:].partition("=")[0].replace("-", "_") for word in typed if word.startswith("--")}
        axes = [axis for name, axis in self.axes.items() if name not in names]
        self.presets = {"sweep": axes} if axes else {}
