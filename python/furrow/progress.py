"""A run's news: messages for `logging`, and a bar for a terminal or a notebook."""

from __future__ import annotations

import importlib.util
import logging
import os
import re
import sys
import time
from collections.abc import Callable
from typing import Any

from furrow import _core

log = logging.getLogger("furrow")

LEVELS = (logging.INFO, logging.WARNING, logging.ERROR)
# A run that ends sooner shows no bar, and does not wait for tqdm's import.
QUIET_SECONDS = 0.5


def printable(text: str) -> str:
    """Without what a terminal would obey, or could not encode."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", text)


def is_in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


def is_watched() -> bool:
    return is_in_notebook() or (_core.stderr_reaches_terminal() and os.environ.get("TERM") != "dumb")


def new_bar(title: str) -> Any:
    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
    if is_in_notebook() and importlib.util.find_spec("ipywidgets"):
        from tqdm.notebook import tqdm as widget

        return widget(desc=title, total=1, bar_format=layout, leave=False)
    from tqdm import tqdm

    return tqdm(desc=title, total=1, bar_format=layout, leave=False, dynamic_ncols=True)


class Listener:
    """Only rank 0's hears anything."""

    def __init__(self, title: str, respell: Callable[[str], str]) -> None:
        self.title = title
        self.respell = respell
        self.started = time.monotonic()
        self.next_seconds = 0.0
        self.bar: Any = None

    def message(self, level: int, text: str) -> None:
        if self.bar is not None and log.isEnabledFor(LEVELS[level]):
            self.bar.clear()
        log.log(LEVELS[level], "%s", printable(self.respell(text)))

    def progress(self, share: float, rate: float, seconds_left: float, items: str, style: str) -> None:
        seconds = time.monotonic() - self.started
        if style == "none" or seconds < max(self.next_seconds, QUIET_SECONDS if style == "auto" else 0):
            return
        left = int(min(seconds_left, 1e12))
        figures = f"{left // 3600}:{left // 60 % 60:02}:{left % 60:02} left, {rate:.3g} {items}/s"
        if style == "lines" or (style == "auto" and not is_watched()):
            log.info("%.1f%%, %s", 100 * share, figures)
            self.next_seconds = seconds + min(max(seconds / 10, 5), 300)
            return
        if self.bar is None:
            self.bar = new_bar(self.title)
        self.bar.n = share
        self.bar.set_postfix_str(figures)
        self.next_seconds = seconds + 0.1

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
