"""The built-in jobs, and the calls that take a run's directory. Keywords are the command line's options, with
`_` for `-`."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from furrow import _core
from furrow.program import Program
from furrow.run import Place, Run, path_of

if TYPE_CHECKING:
    import pandas


@functools.cache
def built_in(name: str | None = None) -> Program:
    """That job, or all of them."""
    return Program([job for job in _core.built_in_jobs() if name in (None, job.name)], name or "furrow")


def price(book: str | os.PathLike[str] | pandas.DataFrame | None = None, **options: Any) -> Run:
    """Prices a book of options, or without one, generated calls. `market` is a path or a DataFrame too."""
    return built_in("price").run({"book": book, **options})


def slime(**options: Any) -> Run:
    """Finds Minecraft seeds by their slime chunks, and the farms of a world."""
    return built_in("slime").run(options)


def pi(**options: Any) -> Run:
    """Estimates pi."""
    return built_in("pi").run(options)


def rngtest(**options: Any) -> Run:
    """Tests random number generators. `Run.passed` is the verdict."""
    return built_in("rngtest").run(options)


def stream(**options: Any) -> Run:
    """Measures the memory bandwidth of each device."""
    return built_in("stream").run(options)


def open(directory: Place) -> Run:
    """Reads the run of any job, even while it goes on. It changes nothing, and needs no other rank."""
    run = Run(_core.read_run(path_of(directory)), None, None)
    run.directory = Path(path_of(directory)).absolute()
    run._program = built_in_of(run)
    return run


def built_in_of(run: Run) -> Program | None:
    job = run.summary["job"]
    is_own = "options.code" in job.get("inputs", {}) or "sources" in job
    return built_in(job["name"]) if not is_own and built_in(job["name"]).jobs else None


def program_of(place: Place) -> Program:
    return place._job() if isinstance(place, Run) else built_in()


def resume(run: Place, **options: Any) -> Run:
    """Goes on with a Run, or with the directory of a built-in job. A larger size grows it."""
    return program_of(run).resume(run, options)


def split(run: Place, count: int, *, out: str | os.PathLike[str], **options: Any) -> list[Path]:
    """Shares what a run has left among `count` run directories in `out`, each of which anyone can resume."""
    return program_of(run).split(run, count, options | {"out": out})


def places_in(runs: Iterable[Place | Iterable[Place]]) -> list[Place]:
    return [one for item in runs for one in ([item] if isinstance(item, Run | str | os.PathLike) else item)]


def merge(*runs: Place | Iterable[Place], out: str | os.PathLike[str], **options: Any) -> Run:
    """Joins runs, and the parts and shards that directories hold, in `out`."""
    places = places_in(runs)
    known = [place._program for place in places if isinstance(place, Run) and place._program]
    return (known[0] if known else built_in()).merge(places, options | {"out": out})


def rank() -> int:
    """This process's rank under mpirun or srun, and otherwise 0."""
    return _core.rank()
