"""Between CSV and DataFrames. pandas takes half a second to import, so that waits until a table is read."""

from __future__ import annotations

import csv
import io
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas

# CSV has no types: the id 007 looks like a number, and the price 5 like an integer. These are the columns of
# furrow's own jobs whose cells can mislead.
TEXTS = "id flags method underlying greek name host contradicts"
FLOATS = """price reference value delta gamma vega theta rho maturity strike mean low high weight pi p_value
    seconds speedup share_of_peak"""
INTEGERS = "paths samples index seed world_seed x z block_x block_z count"
KNOWN_TYPES = {
    **dict.fromkeys(TEXTS.split(), "text"),
    **dict.fromkeys(FLOATS.split(), "float64"),
    **dict.fromkeys(INTEGERS.split(), "int64"),
}


def read_table(data: bytes, leading_types: list[str]) -> pandas.DataFrame:
    """The first columns have `leading_types`, whatever their names."""
    import pandas

    if not data:
        return pandas.DataFrame()
    names = next(csv.reader([data.partition(b"\n")[0].decode(errors="replace")]))
    types = [KNOWN_TYPES.get(name, "float64" if name.endswith("std_error") else "") for name in names]
    types[: len(leading_types)] = leading_types[: len(names)]
    texts = [place for place, kind in enumerate(types) if kind == "text"]

    def read(as_text: list[int], **how: Any) -> pandas.DataFrame:
        empty: Any = {place: ["", "nan"] for place in range(len(names)) if place not in as_text}
        frame: pandas.DataFrame = pandas.read_csv(
            io.BytesIO(data),
            header=0,
            names=range(len(names)),
            dtype=dict.fromkeys(as_text, str),
            keep_default_na=False,
            na_values=empty,
            skip_blank_lines=False,
            float_precision="round_trip",
            encoding_errors="replace",
            low_memory=False,
            **how,
        )
        return frame

    table = read(texts)
    for place, kind in enumerate(types):
        column = table[place]
        if kind == "text":
            table[place] = without_guards(column)
        elif len(table) > 0 and column.dtype.kind == "O":
            table[place] = integers_or(column.fillna("").astype(str), without_guards(column))
        elif kind == "float64" or (kind and len(table) == 0):
            table[place] = column.astype(pandas.api.types.pandas_dtype(kind))
        elif column.dtype.kind == "f" and column.isna().any():
            table[place] = integers_or(read([place], usecols=[place])[place], column)
    table.columns = pandas.Index(names)
    return table


def without_guards(cells: pandas.Series[Any]) -> pandas.Series[Any]:
    """results.csv puts an apostrophe before text that a spreadsheet would take for a formula."""
    if not all(isinstance(cell, str) for cell in cells.dropna().head(1)):
        return cells
    return cells.str.replace(r"^'(?=[-=+@\t\r])", "", regex=True)


def integers_or(cells: pandas.Series[Any], otherwise: pandas.Series[Any]) -> pandas.Series[Any]:
    """An empty cell must not turn its column's 64-bit integers into floats, or into text."""
    import pandas

    filled = cells[cells != ""]
    if filled.empty or not filled.str.fullmatch(r"-?\d+").all():
        return otherwise
    dtype = "Int64" if max(map(int, filled)) < 2**63 else "UInt64"
    return pandas.Series([int(cell) if cell else None for cell in cells], dtype=dtype)


def as_csv(frame: pandas.DataFrame) -> bytes:
    """A named index is a column. A cell may hold a list, or pairs in a dict or in a list of tuples."""
    frame = frame.reset_index(drop=not any(frame.index.names) or frame.index.name in frame.columns)
    for place, dtype in enumerate(frame.dtypes):
        if dtype == "object":
            frame.isetitem(place, frame.iloc[:, place].map(cell_of).to_numpy())
    return frame.to_csv(index=False, lineterminator="\n").encode()


def cell_of(value: Any) -> Any:
    if isinstance(value, Mapping):
        value = list(value.items())
    if not isinstance(value, list | tuple) and getattr(value, "ndim", 0) == 0:
        return value
    return ";".join(":".join(map(item_of, item)) if is_pair(item) else item_of(item) for item in value)


def is_pair(item: Any) -> bool:
    return isinstance(item, tuple) and len(item) == 2


def item_of(value: Any) -> str:
    if isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0:
        return ";".join(map(item_of, value))  # A matrix goes row after row.
    return str(value).removesuffix(" 00:00:00")
