"""scripts/tidy.py finds in a batch what clang-tidy finds in each of its sources."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import ROOT

pytestmark = pytest.mark.skipif(not shutil.which("clang-tidy"), reason="no clang-tidy")


def lint(sources):
    """Returns the findings, and the script's own remarks."""
    here = Path.cwd()
    commands = [{"file": f"{here}/{name}", "command": f"c++ -o x.o -c {here}/{name}"} for name in sources]
    files = sources | {
        "src/h.hpp": "#pragma once\nnamespace h {\nextern int value;\n}\n",
        "build/compile_commands.json": json.dumps(commands),
        **{name: (ROOT / name).read_text() for name in ("scripts/tidy.py", ".clang-tidy")},
    }
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    ended = subprocess.run([sys.executable, "scripts/tidy.py", *sources], capture_output=True, text=True)
    findings = sorted(re.findall(r"(\w+\.cpp:\d+):\d+: error: .* \[([\w-]+)", ended.stdout))
    assert ended.returncode == bool(findings), ended.stdout + ended.stderr
    return findings, ended.stderr


def test_a_finding_in_a_batch_names_its_own_file_and_line():
    findings, remarks = lint(
        {
            "src/a.cpp": '#include "h.hpp"\n\nint* a() { return 0; }\n',
            "src/b.cpp": '#include "h.hpp"\n#include "h.hpp"\n\nusing h::value;\n',
            "src/c.cpp": "// C.\n\nnamespace {\nstruct Same {};\n}  // namespace\n",
            "src/d.cpp": "namespace {\nstruct Same {\n  int* p = 0;\n};\n}  // namespace\n",
        }
    )
    assert not remarks and findings == [
        ("a.cpp:3", "modernize-use-nullptr"),
        ("b.cpp:2", "readability-duplicate-include"),
        ("b.cpp:4", "misc-unused-using-decls"),
        ("d.cpp:3", "modernize-use-nullptr"),
    ]


def test_sources_that_cannot_share_a_file_are_checked_apart():
    findings, remarks = lint({"src/a.cpp": "int same = 1;\n", "src/b.cpp": "int* same = 0;\n"})
    assert findings == [("b.cpp:1", "modernize-use-nullptr")] and "a batch of 2 is split" in remarks
