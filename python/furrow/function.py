"""What the decorators and the _cpp forms return."""

from __future__ import annotations

import abc
import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NoReturn

from furrow import _core, batch, jobs
from furrow.errors import InputError
from furrow.function_program import SOURCE_OPTION, FunctionProgram, stored_parameters
from furrow.functor import Functor
from furrow.options import Options, keyword_of
from furrow.program import OWN_KEYWORDS
from furrow.run import Place, Run

# The command line's own words, which no job can be called.
COMMANDS = ("resume", "status", "split", "merge", "report", "devices")


class Function(abc.ABC):
    """Each call takes the function's parameters, and any option of the command line with `_` for `-`."""

    def __init__(self, form: str, name: str, description: str, parameters: list[str]) -> None:
        self.form = form
        self.name = re.sub(r"\W", "", name) + ("_job" if name in COMMANDS else "")
        self.description = description
        self.parameters = parameters
        self.options = Options(_core.form_options(form))
        taken = {*self.options.by_keyword, *OWN_KEYWORDS, keyword_of(SOURCE_OPTION), "job", "help"}
        for parameter in parameters:
            if parameter in taken or parameter.lower() in ("fresh", "config"):
                raise InputError(
                    f"{self.place()}: furrow has an option {parameter!r} of its own; give that parameter of "
                    f"{name} another name"
                )

    @abc.abstractmethod
    def place(self) -> str:
        """The file and line of the function."""

    @abc.abstractmethod
    def functor(self, arguments: dict[str, Any]) -> Functor: ...

    def __repr__(self) -> str:
        return f"<furrow.{self.form} {self.name}({', '.join(self.parameters)})>"

    def __call__(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise TypeError(
            f"{self.name} is a job: call {self.name}.run(...), with its parameters by their names"
        )

    def run(self, /, **keywords: Any) -> Run:
        """Starts the job, or goes on with its run, or grows that."""
        return self._program(keywords).run(keywords)

    def main(self, /, **defaults: Any) -> NoReturn:
        """Makes the script a program with furrow's whole command line, and exits."""
        typed = sys.argv[1:]
        named = {name: value for name, value in defaults.items() if name not in {*self.parameters, "indices"}}
        program = self._program(defaults, self.options.read(named, self.name)[0])
        program.keep_sweeps_but(typed)
        if not typed or typed[0] not in COMMANDS[1:]:
            typed += batch.resume_arguments()
        program.main([sys.argv[0], *(typed or [self.name])], defaults)

    # The run's directory has its numbers and collectors. These take its arrays again, `indices` among them.

    def resume(self, run: Place, /, **keywords: Any) -> Run:
        """Goes on with a run of this function, or with a part. A larger size grows it."""
        return self._program_of(run, keywords).resume(run, keywords)

    def split(self, run: Place, count: int, /, *, out: str | os.PathLike[str], **keywords: Any) -> list[Path]:
        """Shares what a run has left among `count` run directories in `out`."""
        return self._program_of(run, keywords).split(run, count, keywords | {"out": out})

    def merge(self, /, *runs: Place | Iterable[Place], out: str | os.PathLike[str], **keywords: Any) -> Run:
        """Joins runs, and the parts and shards that directories hold, in `out`."""
        places = jobs.places_in(runs)
        if not places:
            raise InputError("merge needs the directories of the parts")
        return self._program_of(places[0], keywords).merge(places, keywords | {"out": out})

    def report(self, run: Place, /, **keywords: Any) -> Path:
        """Draws a run's report.html, and returns its path."""
        return self._program_of(run, keywords).report(run, keywords)

    def _program(
        self, keywords: dict[str, Any], shown_defaults: Mapping[str, list[str]] | None = None
    ) -> FunctionProgram:
        """It takes all but the options out of `keywords`."""
        arguments = {name: keywords.pop(name) for name in list(keywords) if name in self.parameters}
        for keyword in keywords.keys() - OWN_KEYWORDS:
            self.options.find(keyword, self.name, self.parameters)
        functor = self.functor(arguments)
        return FunctionProgram(
            self.name, self.description, functor, keywords, list(arguments), shown_defaults
        )

    def _program_of(self, place: Place, keywords: dict[str, Any]) -> FunctionProgram:
        run = place if isinstance(place, Run) else jobs.open(place)
        if run.summary["job"]["name"] != self.name:
            raise InputError(f"{run.directory} holds the job {run.summary['job']['name']}, not {self.name}")
        stored = {name: value for name, value in stored_parameters(run).items() if name in self.parameters}
        if again := sorted(stored.keys() & keywords.keys()):
            raise TypeError(f"the run in {run.directory} keeps its own {' and '.join(again)}")
        keywords.update(stored)
        return self._program(keywords)
