"""Runs clang-tidy on C++ sources, with the flags of the last build.

    python3 scripts/tidy.py FILE...

Most of clang-tidy's time goes on the library headers that a source includes. So sources that have the same
flags are checked as one file. They are pasted into it, not included, since several checks look at the main
file alone. A batch that does not compile, because two sources share a name, is checked in halves.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
# Projects of their own, which the build does not know, and which get nothing but furrow's headers and MPI's.
OWN_PROJECT_FLAGS = ["-std=c++20", f"-I{ROOT / 'include'}"]
# readability-duplicate-include forgets a file's includes at each change of a macro.
SEPARATOR = "#undef FURROW_NEXT_SOURCE\n"


@dataclass
class Batch:
    flags: list[str]
    texts: dict[Path, str] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)

    def size(self) -> int:
        return sum(map(len, self.texts.values()))

    def halves(self) -> list["Batch"]:
        items = list(self.texts.items())
        middle = len(items) // 2
        return [Batch(self.flags, dict(part)) for part in (items[:middle], items[middle:])]


def built_sources() -> dict[Path, list[str]]:
    """Each source's flags, without the compiler before them and the `-o OBJECT -c SOURCE` after them."""
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    return {Path(entry["file"]).resolve(): shlex.split(entry["command"])[1:-4] for entry in entries}


def is_own_project(source: Path) -> bool:
    lists = source.with_name("CMakeLists.txt")
    return lists.exists() and "find_package(furrow" in lists.read_text()


def set_apart(text: str, name: str) -> str:
    """Puts a text that is one anonymous namespace, as a unit test is, in a named one, on the same lines."""
    whole = re.fullmatch(r"(?s)((?:(?:#[^\n]*|//[^\n]*|)\n)*)(namespace \{\n.*\n\})  // namespace\n", text)
    return f"{whole[1]}namespace {name} {{ {whole[2]} }}\n" if whole else text


def own_names(text: str) -> set[str]:
    """A guess, from the unindented lines, at the names that another source may have too."""
    names = set(re.findall(r"(?m)^int (main)\(", text))
    outer = "".join(re.findall(r"(?m)^namespace (\S+) \{", text)[:1])
    for block in re.findall(r"(?ms)^namespace \{$(.*?)^\}  // namespace$", text):
        declared = re.findall(
            r"(?m)^(?!template|static_assert|namespace)[\w\[].*?(\w+)(?: final)?(?:[(\[;]| [=:]| ?\{)", block
        )
        names |= {f"{outer}::{name}" for name in declared}
    return names


def make_batches(sources: list[Path]) -> list[Batch]:
    built = built_sources()
    mpi = sorted(
        {f"-isystem{flag}" for flags in built.values() for flag in flags if Path(flag, "mpi.h").exists()}
    )
    batches: list[Batch] = []
    for number, source in enumerate(sources):
        flags = built.get(source)
        # furrow_add_job gives its sources to nvcc, whose flags clang-tidy cannot read.
        if is_own_project(source) or "-fmad=false" in (flags or []):
            flags = OWN_PROJECT_FLAGS + mpi
        if flags is None:
            print(f"lint: not built: {source.relative_to(ROOT)}", file=sys.stderr)
            continue
        text = set_apart(source.read_text(), f"source_{number}")
        names = own_names(text)
        # performance-unnecessary-value-param walks the whole batch again for each one that CLI11 has.
        if "#include <CLI/" in text:
            flags = [*flags, "-DFURROW_LINT_APART"]
        batch = next((batch for batch in batches if batch.flags == flags and not batch.names & names), None)
        if batch is None:
            batches.append(batch := Batch(flags))
        batch.texts[source] = text
        batch.names |= names
    return sorted(batches, key=Batch.size, reverse=True)


def tidy(file: Path, flags: list[str]) -> tuple[bool, str]:
    line = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(file), "--", *flags]
    line += ["-Wno-unknown-warning-option"]
    ended = subprocess.run(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    return ended.returncode == 0, re.sub(r"(?m)^\d+ warnings? generated\.\n", "", ended.stdout)


def tidy_pasted(batch: Batch) -> tuple[bool, str]:
    places = [
        f"{source}:{line + 1}" for source, text in batch.texts.items() for line in range(text.count("\n") + 1)
    ]
    folders = sorted({f"-iquote{source.parent}" for source in batch.texts})
    with tempfile.NamedTemporaryFile("w", suffix=".cpp", dir=BUILD) as pasted:
        pasted.write("".join(text + SEPARATOR for text in batch.texts.values()))
        pasted.flush()
        is_clean, findings = tidy(Path(pasted.name), batch.flags + folders)
    return is_clean, re.sub(rf"{re.escape(pasted.name)}:(\d+)", lambda at: places[int(at[1]) - 1], findings)


def check(batch: Batch) -> bool:
    if len(batch.texts) == 1:
        is_clean, findings = tidy(next(iter(batch.texts)), batch.flags)
    else:
        is_clean, findings = tidy_pasted(batch)
        if clash := re.search(r".*\[clang-diagnostic-error\]", findings):
            print(f"lint: a batch of {len(batch.texts)} is split, which is slow: {clash[0]}", file=sys.stderr)
            return all([check(half) for half in batch.halves()])
    print(findings, end="", flush=True)
    return is_clean


def main() -> int:
    batches = make_batches([Path(name).resolve() for name in sys.argv[1:]])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(check, batches))) else 1


if __name__ == "__main__":
    sys.exit(main())
