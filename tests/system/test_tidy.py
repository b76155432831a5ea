"""scripts/tidy.py finds in a batch what clang-tidy finds in each of its sources."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import ROOT

SOURCES = {
    "src/a.cpp": '#include "h.hpp"\n\nint* a() { return 0; }\n',
    "src/b.cpp": '#include "h.hpp"\n#include "h.hpp"\n\nusing h::value;\n',
    "tests/unit/c_test.cpp": "// C.\n\nnamespace {\nstruct Same {};\n}  // namespace\n",
    "tests/unit/d_test.cpp": "namespace {\nstruct Same {\n  int* p = 0;\n};\n}  // namespace\n",
}


@pytest.mark.skipif(not shutil.which("clang-tidy"), reason="no clang-tidy")
def test_a_finding_in_a_batch_names_its_own_file_and_line():
    here, batch = Path.cwd(), "build/src/batches/both.cpp"
    files = SOURCES | {
        "src/h.hpp": "#pragma once\nnamespace h {\nextern int value;\n}\n",
        batch: '#include "a.cpp"\n#include "b.cpp"\n',
        "build/compile_commands.json": json.dumps(
            [
                {"file": f"{here}/{name}", "command": f"c++ -I{here}/src -o x.o -c {here}/{name}"}
                for name in [*SOURCES, batch]
            ]
        ),
        **{name: (ROOT / name).read_text() for name in ("scripts/tidy.py", ".clang-tidy")},
    }
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)

    ended = subprocess.run([sys.executable, "scripts/tidy.py", *SOURCES], capture_output=True, text=True)
    assert ended.returncode == 1 and len(list(Path("build/lint").iterdir())) == 2
    assert sorted(re.findall(r"(\w+\.cpp:\d+):\d+: error: .* \[([\w-]+)", ended.stdout)) == [
        ("a.cpp:3", "modernize-use-nullptr"),
        ("b.cpp:2", "readability-duplicate-include"),
        ("b.cpp:4", "misc-unused-using-decls"),
        ("d_test.cpp:3", "modernize-use-nullptr"),
    ]
