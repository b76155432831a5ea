"""From keywords to the runner's options, which are text, and from its messages back to keywords."""

from __future__ import annotations

import datetime
import numbers
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from furrow import _core
from furrow.tables import as_csv


def keyword_of(name: str) -> str:
    return name.replace("-", "_")


def text_of(value: Any) -> str:
    if getattr(value, "ndim", None) == 0 and value.dtype.kind in "biuf":
        value = value.item()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer() and 0 < abs(value) < 2**64:
        return str(int(value))
    if isinstance(value, os.PathLike | bytes):
        return os.fsdecode(value)
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime.date) else str(value)


def is_list(value: Any) -> bool:
    return (
        isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0
    )


def texts_of(option: _core.Option, value: Any) -> list[str]:
    if option.placeholder == "T" and isinstance(value, datetime.timedelta):
        value = value.total_seconds()
    if option.placeholder == "T" and isinstance(value, numbers.Real):
        return [f"{float(value):.9f}s"]
    if option.name == "progress" and isinstance(value, bool):
        return ["bar" if value else "none"]
    if isinstance(value, Mapping):
        return [
            f"{name}={','.join(map(text_of, items if is_list(items) else [items]))}"
            for name, items in value.items()
        ]
    return [text_of(item) for item in (value if is_list(value) else [value])]


class Options:
    """Those of some jobs, and the ones that say how to run."""

    def __init__(self, own: list[_core.Option]) -> None:
        declared = own + _core.run_options()
        self.by_keyword = {
            keyword_of(name): option for option in declared for name in (option.name, option.alias) if name
        }

    def find(self, keyword: str, caller: str, parameters: Iterable[str] = ()) -> _core.Option:
        # `lambda` is Python's own word.
        if option := self.by_keyword.get(keyword) or self.by_keyword.get(keyword.removesuffix("_")):
            return option
        import difflib

        known = [*parameters, *self.by_keyword]
        near = difflib.get_close_matches(keyword, known, 1)
        advice = f"did you mean {near[0]!r}?" if near else f"it takes {', '.join(known)}"
        raise TypeError(f"{caller} takes no {keyword!r}; {advice}")

    def read(
        self, keywords: Mapping[str, Any], caller: str
    ) -> tuple[dict[str, list[str]], dict[str, tuple[str, bytes]]]:
        """The options, and the inputs that are in memory, each with its name. None stands for the default."""
        given: dict[str, list[str]] = {}
        files: dict[str, tuple[str, bytes]] = {}
        frames = paths = 0
        for keyword, value in keywords.items():
            option = self.find(keyword, caller)
            if value is None:
                continue
            if option.is_file and hasattr(value, "to_csv"):
                frame = value.to_frame() if value.ndim == 1 else value
                files[option.name] = (f"{option.name}-dataframe.csv", as_csv(frame))
                frames += 1
            elif option.is_file and not isinstance(value, str | bytes | os.PathLike):
                raise TypeError(f"{keyword} takes a path or a DataFrame, not {type(value).__name__}")
            else:
                given[option.name] = texts_of(option, value)
                paths += option.is_file
        if frames and not paths and "decimal_mark" in self.by_keyword:
            given.setdefault("decimal-mark", ["point"])
        return given, files

    def respell(self, message: str) -> str:
        """Names options as Python's keywords."""

        def keyword(flag: re.Match[str]) -> str:
            option = self.by_keyword.get(keyword_of(flag[1]))
            if option is None:
                return flag[0]
            return f"`{keyword_of(option.name)}{'=True' if option.is_flag else ''}`"

        return re.sub(r"""(?<![\w"'/-])--(\w[\w-]*)""", keyword, message)
