"""What furrow raises."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from furrow.run import Run


class InputError(ValueError):
    """An option, a file or a function is at fault. The message says what was wrong, where, and what to do."""


class CompileError(InputError):
    """A kernel does not compile, or there is nothing to compile it with."""


class RunError(RuntimeError):
    """The run has failed. The same call goes on from its last save."""


class ClusterError(RunError):
    """The ranks have lost each other, and can make no more calls."""


class Stopped(SystemExit):
    """A signal or the end of a Slurm job has stopped the run, which is saved. Uncaught, it ends the script
    with the command line's exit code for that."""

    EXIT_CODE = 75

    def __init__(self, run: Run) -> None:
        super().__init__(self.EXIT_CODE)
        self.run = run

    def __str__(self) -> str:
        return "the run was stopped; the same call goes on from there"
