"""Makes a shared object with the host's C++ compiler, and loads it."""

from __future__ import annotations

import os
import shlex
import shutil
import tempfile
from pathlib import Path

from furrow import _core, cache
from furrow.errors import CompileError

# The first line is cmake/flags.cmake's, without which a CPU's bits would differ from a GPU's.
FLAGS = [
    *("-std=c++20", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"),
    *("-shared", "-fPIC", "-fvisibility=hidden", "-pipe", "-Werror=return-type"),
    # GCC vectorises no loop in which more than four paths meet, and threading jumps would make more.
    # Clang ignores these, but refuses -fno-thread-jumps.
    *("--param=max-jump-thread-duplication-stmts=0", "--param=max-fsm-thread-path-insns=1"),
    # These passes add to the user's wait, and nothing to a kernel's speed.
    *("-fno-exceptions", "-fno-schedule-insns2", "-fno-gcse", "-fno-gcse-after-reload"),
]
FAST_TO_RUN, FAST_TO_BUILD = "-O3", "-O1"
# As furrow/launch.hpp compiles the kernels of C++ jobs.
AVX2 = ["-mavx2", "-mfma", "-mbmi2", "-mpopcnt"]
AVX512 = [*AVX2, "-mavx512f", "-mavx512dq", "-mavx512vl", "-mavx512bw", "-mprefer-vector-width=512"]
INSTRUCTION_SETS = [[], AVX2, AVX512]


def find_compiler() -> list[str] | None:
    named = shlex.split(os.environ.get("CXX", ""))
    for command in [named] if named else [["g++"], ["c++"], ["clang++"]]:
        if program := shutil.which(command[0]):
            return [program, *command[1:]]
    return None


def describe(compiler: list[str]) -> str:
    """Asking it for its version would take as long as the rest of a cached call."""
    programs = [Path(found).resolve() for word in compiler if (found := shutil.which(word))]
    return repr([compiler, [(path, path.stat().st_size, int(path.stat().st_mtime)) for path in programs]])


def run_compiler(command: list[str], source: str) -> bytes:
    import subprocess

    with tempfile.TemporaryDirectory(prefix="furrow-") as scratch:
        ended = subprocess.run(
            [*command, "-I", str(cache.HEADERS), "-x", "c++", "-", "-o", "kernel.so"],
            input=source.encode(errors="replace"),
            capture_output=True,
            cwd=scratch,
            check=False,
        )
        if ended.returncode != 0:
            said = ended.stderr.decode(errors="replace").strip()
            raise CompileError(said or f"{command[0]} has ended with code {ended.returncode}")
        return Path(scratch, "kernel.so").read_bytes()


def shared_object(source: str, level: str) -> bytes:
    flags = [*FLAGS, *INSTRUCTION_SETS[_core.instruction_set()]]
    key = [*flags, os.uname().machine, os.confstr("CS_GNU_LIBC_VERSION") or ""]
    if compiler := find_compiler():
        command = [*compiler, *flags, level]
        return cache.fetch(source, [*key, level], describe(compiler), lambda: run_compiler(command, source))
    if cached := cache.fetch_any(source, [*key, level]) or cache.fetch_any(source, [*key, FAST_TO_RUN]):
        return cached
    raise CompileError(
        f"a function needs a C++20 compiler, and {os.environ.get('CXX') or 'g++'} is not on the PATH. "
        "Install one (sudo apt install g++, or conda install cxx-compiler), or name it in CXX"
    )


def load(content: bytes) -> _core.HostKernel:
    """From memory: a mapped file on NFS faults when another host replaces it, and /tmp may forbid running.
    The link gives it a name of its own, since the loader takes a name that it knows for the same library."""
    with open(_core.memory_file(), "wb") as file, tempfile.TemporaryDirectory(prefix="furrow-") as scratch:
        file.write(content)
        file.flush()
        link = Path(scratch, "kernel.so")
        link.symlink_to(f"/proc/self/fd/{file.fileno()}")
        return _core.HostKernel(str(link))
