"""Calls the runner for a set of jobs, with Python's habits: keywords, exceptions, logging and Ctrl-C."""

from __future__ import annotations

import atexit
import contextlib
import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NoReturn

from furrow import _core, batch
from furrow.errors import InputError, RunError, Stopped
from furrow.options import Options
from furrow.progress import Listener, is_in_notebook, log, printable
from furrow.run import Place, Run, path_of

# Keywords of every call that the command line does not have.
OWN_KEYWORDS = ("communicator", "in_memory")


def is_interactive() -> bool:
    return hasattr(sys, "ps1") or is_in_notebook()


def catching() -> _core.Catching:
    if threading.current_thread() is not threading.main_thread():
        return _core.Catching.nothing
    return _core.Catching.interactively if is_interactive() else _core.Catching.in_script


@atexit.register
def leave_world(process: int = os.getpid()) -> None:
    if os.getpid() == process:
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(AttributeError, OSError, ValueError):
                stream.flush()
        # Python sets last_value when it prints an exception that nobody caught.
        _core.leave_world(hasattr(sys, "last_value") and not is_interactive())


def pass_on(number: int) -> None:
    """Gives a signal to the script's own handler, now that the run is saved."""
    handler = signal.getsignal(number)
    if callable(handler) and threading.current_thread() is threading.main_thread():
        handler(number, None)
    if number == signal.SIGINT:
        raise KeyboardInterrupt


class Program:
    """`run` starts the first of its jobs. The other calls take a run of any."""

    def __init__(
        self,
        jobs: list[_core.JobType],
        title: str,
        presets: Mapping[str, list[str]] | None = None,
        files: Mapping[str, tuple[str, bytes]] | None = None,
    ) -> None:
        """`presets` and `files` are options and inputs of a run that starts."""
        self.jobs = jobs
        self.title = title
        self.presets = dict(presets or {})
        self.files = dict(files or {})
        self.options = Options([option for job in jobs for option in job.options])

    def prepare(self, for_gpus: bool) -> None:
        """What is best done before the runner takes the signals, and wraps the errors."""

    def explain(self, error: InputError | RunError) -> Exception:
        message = re.sub(
            r"holds the job (\w+), which this program does not have",
            r"holds the job \1, which is not built in; if that is your function, call its method: \1.resume",
            str(error),
        )
        return type(error)(printable(self.options.respell(message)))

    def run(self, keywords: Mapping[str, Any]) -> Run:
        return self.computed(self.call(keywords, lambda call: call.run(), starts=True, computes=True))

    def resume(self, place: Place, keywords: Mapping[str, Any]) -> Run:
        return self.computed(self.call(keywords, lambda call: call.resume(path_of(place)), computes=True))

    def split(self, place: Place, count: int, keywords: Mapping[str, Any]) -> list[Path]:
        if not 0 < count < 2**63:
            raise InputError(f"a run cannot split into {count} parts")
        answer = self.call(keywords, lambda call: call.split(path_of(place), count))
        return [Path(path).absolute() for path in self.heeded(answer).paths]

    def merge(self, places: Iterable[Place], keywords: Mapping[str, Any]) -> Run:
        answer = self.heeded(self.call(keywords, lambda call: call.merge([path_of(one) for one in places])))
        return Run(answer.run, self, answer.has_passed)

    def report(self, place: Place, keywords: Mapping[str, Any]) -> Path:
        answer = self.heeded(self.call(keywords, lambda call: call.report(path_of(place))))
        return Path(answer.paths[0]).absolute()

    def main(self, arguments: list[str], keywords: Mapping[str, Any]) -> NoReturn:
        given, files = self.options.read(keywords, self.title)
        sys.stdout.flush()
        sys.exit(_core.run_program(arguments, self.jobs, self.presets | given, self.files | files))

    def call(
        self,
        keywords: Mapping[str, Any],
        make: Callable[[_core.Call], _core.Answer],
        starts: bool = False,
        computes: bool = False,
    ) -> _core.Answer:
        given, files = self.options.read(
            {name: value for name, value in keywords.items() if name not in OWN_KEYWORDS}, self.title
        )
        if starts:
            given, files = self.presets | given, self.files | files
        in_memory = bool(keywords.get("in_memory"))
        batch.check_repeatable(given, in_memory)
        communicator = keywords.get("communicator")
        if communicator is not None and not hasattr(communicator, "py2f"):
            raise TypeError(f"communicator takes one of mpi4py's, not {type(communicator).__name__}")
        handle = None if communicator is None else communicator.py2f()
        self.prepare(for_gpus=computes and given.get("cpu") != ["true"])
        with contextlib.closing(Listener(self.title, self.options.respell)) as listener:
            try:
                return make(_core.Call(self.jobs, given, files, in_memory, handle, catching(), listener))
            except (InputError, RunError) as error:
                failure = self.explain(error)
        raise failure

    def heeded(self, answer: _core.Answer) -> _core.Answer:
        if answer.signal:
            pass_on(answer.signal)
            sys.exit(Stopped.EXIT_CODE)
        return answer

    def computed(self, answer: _core.Answer) -> Run:
        """Only a stop that the caller asked for returns the results so far."""
        run = Run(answer.run, self, answer.has_passed)
        if not answer.signal and (run.status == "complete" or answer.is_at_time_limit):
            return run
        batch.note_stop(run)
        if run.directory and _core.rank() == 0:
            log.warning("saved in %s; the same call goes on from there", printable(str(run.directory)))
        if answer.signal:
            pass_on(answer.signal)
        raise Stopped(run)
