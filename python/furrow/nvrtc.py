"""Makes a GPU's code with NVRTC, from the CUDA Toolkit or from NVIDIA's wheel."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from furrow import _core, cache
from furrow.errors import CompileError

FLAGS = ["--std=c++20", "--fmad=false", "--device-as-default-execution-space"]
OLDEST_MAJOR = 12


def folders() -> Iterator[Path]:
    """Where NVRTC may lie: the wheels, conda's environment, and then the Toolkit."""
    for site in filter(None, sys.path[1:]):
        yield from sorted(Path(site, "nvidia").glob("cu*/lib"))
    yield Path(sys.prefix, "lib")
    nvcc = shutil.which("nvcc")
    beside_nvcc = nvcc and str(Path(nvcc).resolve().parents[1])
    for home in (os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), beside_nvcc, "/usr/local/cuda"):
        if home:
            yield from (Path(home, "lib64"), Path(home, "lib"))


def candidates() -> list[str]:
    """Of the major version that furrow was built with, which the driver is thus known to take."""
    name = f"libnvrtc.so.{_core.cuda_version().partition('.')[0] or '*'}"
    found = [str(path) for folder in folders() for path in sorted(folder.glob(name))]
    return [*found, name]


class Nvrtc:
    def __init__(self, path: str) -> None:
        self.path = Path(path)
        self.library = ctypes.CDLL(path)
        self.library.nvrtcGetErrorString.restype = ctypes.c_char_p
        major, minor = ctypes.c_int(), ctypes.c_int()
        self.call("nvrtcVersion", ctypes.byref(major), ctypes.byref(minor))
        self.version = (major.value, minor.value)
        count = ctypes.c_int()
        self.call("nvrtcGetNumSupportedArchs", ctypes.byref(count))
        architectures = (ctypes.c_int * count.value)()
        self.call("nvrtcGetSupportedArchs", architectures)
        self.architectures = list(architectures)

    def call(self, name: str, *arguments: object) -> None:
        if code := getattr(self.library, name)(*arguments):
            raise CompileError(f"{name} failed: {self.library.nvrtcGetErrorString(code).decode()}")

    def output(self, program: ctypes.c_void_p, what: str) -> bytes:
        size = ctypes.c_size_t()
        self.call(f"nvrtcGet{what}Size", program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value)
        self.call(f"nvrtcGet{what}", program, text)
        return text.raw

    def compile(self, source: str, flags: list[str], what: str) -> bytes:
        # NVRTC opens this by its name alone, which the loader would not find in a wheel.
        with contextlib.suppress(OSError):
            ctypes.CDLL(str(self.path.with_name("libnvrtc-builtins.so.{}.{}".format(*self.version))))
        program = ctypes.c_void_p()
        text = source.encode(errors="replace")
        self.call("nvrtcCreateProgram", ctypes.byref(program), text, b"kernel.cu", 0, None, None)
        try:
            words = [os.fsencode(flag) for flag in (*flags, f"--include-path={cache.HEADERS}")]
            try:
                self.call("nvrtcCompileProgram", program, len(words), (ctypes.c_char_p * len(words))(*words))
            except CompileError as error:
                said = self.output(program, "ProgramLog").rstrip(b"\0").decode(errors="replace").strip()
                raise CompileError(said or str(error)) from None
            return self.output(program, what)
        finally:
            self.call("nvrtcDestroyProgram", ctypes.byref(program))


@functools.cache
def find_nvrtc() -> Nvrtc | None:
    for path in candidates():
        with contextlib.suppress(OSError, AttributeError):
            if (nvrtc := Nvrtc(path)).version[0] >= OLDEST_MAJOR:
                return nvrtc
    return None


def gpu_code(source: str, architecture: int) -> bytes:
    """A cubin for that compute capability, such as 90. For a GPU that is newer than NVRTC it is PTX, which
    the driver compiles."""
    key = [*FLAGS, str(architecture)]
    nvrtc = find_nvrtc()
    if nvrtc is None:
        if cached := cache.fetch_any(source, key):
            return cached
        wheel = "nvidia-cuda-nvrtc-cu12" if _core.cuda_version().startswith("12.") else "nvidia-cuda-nvrtc"
        raise CompileError(
            f"a function needs NVRTC to run on a GPU: pip install {wheel}, or set CUDA_HOME to the CUDA "
            "Toolkit, or pass cpu=True"
        )
    older = [known for known in nvrtc.architectures if known <= architecture]
    if not older:
        raise CompileError(f"{nvrtc.path} is too new for a GPU of compute capability {architecture / 10}")
    target, what = ("sm", "CUBIN") if architecture in older else ("compute", "PTX")
    flags = [*FLAGS, f"--gpu-architecture={target}_{max(older)}"]
    return cache.fetch(source, key, f"NVRTC {nvrtc.version}", lambda: nvrtc.compile(source, flags, what))
