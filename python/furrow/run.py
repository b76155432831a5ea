"""A run's results."""

from __future__ import annotations

import functools
import html
import json
import numbers
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

from furrow import _core
from furrow.errors import InputError
from furrow.progress import printable
from furrow.tables import read_table

if TYPE_CHECKING:
    import pandas

    from furrow.program import Program

Place = Union["Run", str, "os.PathLike[str]"]

SHOWN_ROWS = 20


def path_of(place: Place) -> str:
    if not isinstance(place, Run):
        return os.fspath(place)
    if place.directory is None:
        raise InputError("a run in memory has no directory")
    return str(place.directory)


class Run:
    """A run as it was when its call returned, or when it was opened."""

    def __init__(self, stored: _core.StoredRun, program: Program | None, passed: bool | None) -> None:
        self.summary: dict[str, Any] = json.loads(stored.summary)
        """As in summary.json."""
        self.status: str = self.summary["status"]
        """complete, stopped, or for one that was opened, running or failed."""
        named = self.summary.get("run", {}).get("directory")
        self.directory = Path(named).absolute() if named else None
        """None for a run in memory."""
        self.files = stored.files
        """The bytes of results.csv and of the job's own files, by their names."""
        self.passed = passed
        """False where the job is a check, and has failed. None for a run that was opened."""
        self._program = program

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_program": None}

    @property
    def result(self) -> dict[str, Any]:
        """The summary's figures. Counts, which its JSON holds as text, are integers here."""
        return {
            name: int(value) if isinstance(value, str) and re.fullmatch(r"-?\d{1,20}", value) else value
            for name, value in (self.summary.get("result") or {}).items()
        }

    @functools.cached_property
    def results(self) -> pandas.DataFrame:
        """The rows of results.csv, or those so far."""
        return self.table("results")

    @property
    def risk(self) -> pandas.DataFrame:
        """Of `price` with `greeks=True`."""
        return self.table("risk")

    @property
    def scenarios(self) -> pandas.DataFrame:
        """Of `price` with `shock`."""
        return self.table("scenarios")

    def table(self, name: str) -> pandas.DataFrame:
        """The run's file NAME.csv."""
        data = self.files.get(f"{name}.csv", b"")
        if not data and name != "results":
            tables = [file.removesuffix(".csv") for file in self.files if file.endswith(".csv")]
            raise InputError(f"this run has no table {name!r}; it has {', '.join(tables) or 'none yet'}")
        return read_table(data, list(self._axes.values()))

    @property
    def _axes(self) -> dict[str, str]:
        """The dtype of each swept parameter, by its name."""
        job = self.summary["job"]
        sweep = job.get("options", {}).get("sweep")
        axes = {}
        for name, _, values in (axis.partition("=") for axis in (sweep if isinstance(sweep, list) else [])):
            if f"options.float {name}" in job["inputs"]:
                axes[name] = "float64"
            elif re.fullmatch(r"(true|false|,)+", values):
                axes[name] = "bool"
            else:
                axes[name] = ""  # Its cells show it.
        return axes

    def _collected(self, table: str, name: str) -> pandas.DataFrame:
        rows = self.table(table)
        return rows[rows["name"] == name].drop(columns="name").reset_index(drop=True)

    def _check_collector(self, name: str, kind: str, is_found: bool) -> None:
        if not is_found:
            raise InputError(f"this run has no {kind} named {name!r}")

    def histogram(self, name: str) -> pandas.DataFrame:
        """A row for each bin of the parameter `name`, at each point of a sweep: low, high, and the mean
        weight that a sample adds, with its std_error."""
        bins = self._collected("histograms", name)
        self._check_collector(name, "histogram", len(bins) > 0)
        return bins

    def quantile(self, name: str, p: float) -> float | pandas.Series[float]:
        """The least value given to the parameter `name` with a share `p` of the weight at or below it. Over a
        sweep it is a Series. It is NaN where nothing was given."""
        import pandas

        if not (isinstance(p, numbers.Real) and 0 <= float(p) <= 1):
            raise InputError(f"p is a share from 0 to 1, not {p}")
        bins = self._collected("quantiles", name)
        declared = f"options.quantiles {name}" in self.summary["job"]["inputs"]
        self._check_collector(name, "Quantiles", declared or len(bins) > 0)
        axes = len(self._axes)
        if axes == 0:
            return quantile_of(bins, p)
        points = self.results.iloc[:, :axes].drop_duplicates()

        def keys_of(table: pandas.DataFrame) -> list[str]:
            """As text, in which a NaN equals itself."""
            return [repr(row) for row in table.iloc[:, :axes].itertuples(index=False, name=None)]

        found = {
            key: quantile_of(rows, p) for key, rows in bins.groupby(pandas.Series(keys_of(bins), dtype=str))
        }
        index = pandas.MultiIndex.from_frame(points, names=list(self._axes))
        values = [found.get(key, float("nan")) for key in keys_of(points)]
        return pandas.Series(values, index if axes > 1 else index.get_level_values(0), name=name)

    def resume(self, **options: Any) -> Run:
        """Goes on with it. A larger size grows it."""
        return self._job().resume(self, options)

    def split(self, count: int, *, out: str | os.PathLike[str], **options: Any) -> list[Path]:
        """Shares what it has left among `count` run directories in `out`."""
        return self._job().split(self, count, options | {"out": out})

    def report(self, **options: Any) -> Path:
        """Draws report.html, and returns its path."""
        return self._job().report(self, options)

    def _job(self) -> Program:
        if self._program is None:
            name = self.summary["job"]["name"]
            raise InputError(
                f"furrow runs no code from a directory, so this needs the function: call {name}.resume, "
                f"{name}.split or {name}.report with this run"
            )
        return self._program

    def _heading(self) -> str:
        share = self.summary.get("run", {}).get("share_done")
        done = f" at {share:.1%}" if self.status != "complete" and share is not None else ""
        verdict = ", and the check has failed" if self.passed is False else ""
        if self.status == "complete" and self.result.get("target_met") is False:
            verdict = ", but `samples` ran out before the target error"
        return f"{self.summary['job']['name']}: {self.status}{done}{verdict}, in {self.directory or 'memory'}"

    def __repr__(self) -> str:
        rows = self.results.to_string(max_rows=SHOWN_ROWS, index=False) if len(self.results) else "no rows"
        return printable(f"{self._heading()}\n{rows}")

    def _repr_html_(self) -> str:
        figures = ", ".join(f"{name} = {value}" for name, value in self.result.items())
        # MathJax would take a user's dollars for its markup.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><b>{html.escape(printable(self._heading()))}</b></p>"
            f"<p>{html.escape(printable(figures))}</p>"
            f"{self.results.to_html(max_rows=SHOWN_ROWS, index=False, escape=True)}</div>"
        )


def quantile_of(bins: pandas.DataFrame, p: float) -> float:
    if bins.empty:
        return float("nan")
    bins = bins.sort_values("value")  # A sweep may have a point twice.
    below = bins["weight"].to_numpy().cumsum()
    place = min(int(below.searchsorted(p * below[-1])), len(bins) - 1)
    if not bins["exact"].iloc[place]:
        raise InputError(
            f"the {p:g} quantile lies among values too far below the largest, or the weights are below "
            "1e-24; run with a larger `quantile_octaves`, up to 4096, or with larger weights"
        )
    return float(bins["value"].iloc[place])
