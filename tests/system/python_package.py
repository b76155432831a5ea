"""The Python package of the build under test. A test file that imports this is skipped without it."""

import os
import sys
import textwrap
from pathlib import Path

import pytest
from harness import BIN, start

PACKAGES = BIN.parent / "python"
if not list(PACKAGES.glob(f"furrow/_core.{sys.implementation.cache_tag}*")):
    pytest.skip("the Python package was not built for this Python", allow_module_level=True)

sys.path.insert(0, str(PACKAGES))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(PACKAGES), os.environ.get("PYTHONPATH")]))
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["FURROW_CACHE"] = str(BIN.parent / "python-cache")

import furrow  # noqa: E402

__all__ = ["furrow", "script", "start_python", "run_python"]


def script(text, name="script.py"):
    Path(name).write_text(textwrap.dedent(text).lstrip("\n"))
    return Path(name)


def start_python(*arguments, **how):
    return start(*arguments, program=sys.executable, **how)


def run_python(*arguments, expect=0, **how):
    return start_python(*arguments, **how).wait(expect)
