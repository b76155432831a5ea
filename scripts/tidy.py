"""Runs clang-tidy on C++ sources, with the flags of the last build.

    python3 scripts/tidy.py FILE...

Most of clang-tidy's time goes on the library headers that a source includes. So the sources that the build
compiles as a batch are checked as one file, and so are the unit tests. They are pasted into it, not included,
since several checks look at the main file alone.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
# Projects of their own, which the build does not know, and which get nothing but furrow's headers.
OWN_PROJECT_FLAGS = ["-std=c++20", f"-I{ROOT / 'include'}"]
# readability-duplicate-include forgets a file's includes at each change of a macro.
SEPARATOR = "#undef FURROW_NEXT_SOURCE\n"


@dataclass
class Batch:
    name: str
    flags: list[str]
    texts: dict[Path, str] = field(default_factory=dict)

    def size(self) -> int:
        return sum(map(len, self.texts.values()))


def built_sources() -> dict[Path, list[str]]:
    """Each source's flags, without the compiler before them and the `-o OBJECT -c SOURCE` after them."""
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    return {Path(entry["file"]).resolve(): shlex.split(entry["command"])[1:-4] for entry in entries}


def batch_names(built: dict[Path, list[str]]) -> dict[Path, str]:
    """The batch of each source that cmake/batch.cmake has put in one."""
    names: dict[Path, str] = {}
    for batch in built:
        if batch.is_relative_to(BUILD.resolve()) and batch.parent.name == "batches":
            folder = ROOT / batch.parents[1].relative_to(BUILD.resolve())
            names |= {folder / path: batch.stem for path in re.findall('"(.+)"', batch.read_text())}
    return names


def is_own_project(source: Path) -> bool:
    lists = source.with_name("CMakeLists.txt")
    return lists.exists() and "find_package(furrow" in lists.read_text()


def set_apart(text: str, name: str) -> str | None:
    """Puts a text that is one anonymous namespace in a named one, out of other tests' sight."""
    whole = re.fullmatch(r"(?s)((?:(?:#[^\n]*|//[^\n]*|)\n)*)(namespace \{\n.*\n\})  // namespace\n", text)
    return f"{whole[1]}namespace {name} {{ {whole[2]} }}\n" if whole else None


def make_batches(sources: list[Path]) -> list[Batch]:
    built = built_sources()
    names = batch_names(built)
    batches: dict[tuple[str, ...], Batch] = {}
    for source in sources:
        flags = OWN_PROJECT_FLAGS if is_own_project(source) else built.get(source)
        if flags is None:
            print(f"lint: not built: {source.relative_to(ROOT)}", file=sys.stderr)
            continue
        name, text = names.get(source, str(source)), source.read_text()
        if source.parent == ROOT / "tests" / "unit" and (apart := set_apart(text, source.stem)):
            name, text = "unit", apart
        batches.setdefault((name, *flags), Batch(name, flags)).texts[source] = text
    return sorted(batches.values(), key=Batch.size, reverse=True)


def tidy(file: Path, flags: list[str]) -> tuple[bool, str]:
    line = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(file), "--", *flags]
    line += ["-Wno-unknown-warning-option"]
    ended = subprocess.run(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    return ended.returncode == 0, re.sub(r"(?m)^\d+ warnings? generated\.\n", "", ended.stdout)


def check(number: int, batch: Batch) -> bool:
    if len(batch.texts) == 1:
        is_clean, findings = tidy(next(iter(batch.texts)), batch.flags)
    else:
        pasted = BUILD / "lint" / f"{number}-{batch.name}.cpp"
        pasted.parent.mkdir(exist_ok=True)
        pasted.write_text("".join(text + SEPARATOR for text in batch.texts.values()))
        places = [
            f"{source}:{line + 1}"
            for source, text in batch.texts.items()
            for line in range(text.count("\n") + 1)
        ]
        folders = sorted({f"-iquote{source.parent}" for source in batch.texts if batch.name == "unit"})
        is_clean, findings = tidy(pasted, batch.flags + folders)
        findings = re.sub(rf"{re.escape(str(pasted))}:(\d+)", lambda at: places[int(at[1]) - 1], findings)
    print(findings, end="", flush=True)
    return is_clean


def main() -> int:
    batches = make_batches([Path(name).resolve() for name in sys.argv[1:]])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(check, range(len(batches)), batches))) else 1


if __name__ == "__main__":
    sys.exit(main())
