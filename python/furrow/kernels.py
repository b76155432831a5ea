"""A functor's text, compiled for each kind of device as it is needed."""

from __future__ import annotations

import threading
from collections.abc import Callable

from furrow import _core, host_compiler
from furrow.errors import CompileError

BODIES = {
    "monte_carlo": ("sampler", "Sampler"),
    "search": ("searcher", "Searcher"),
    "best": ("searcher", "Ranker"),
}

ENTRIES = """
#line 1 "entries"
#include <furrow/kernels/{header}.hpp>
using Body = furrow::{body}<furrow::python::Function>;
#ifdef __CUDACC_RTC__
#if __CUDA_ARCH__ >= 700
extern "C" __global__ void furrow_entry(const __grid_constant__ furrow::FormLaunch launch) {{
#else
extern "C" __global__ void furrow_entry(const furrow::FormLaunch launch) {{
#endif
  Body::on_gpu(launch);
}}
#else
extern "C" __attribute__((flatten, visibility("default")))
void furrow_entry(const furrow::FormLaunch* launch) {{
  Body::on_cpu(*launch);
}}
#endif
"""

# By their source. A library stays loaded, since a worker that is stuck may be in it for good.
loaded: dict[str, _core.HostKernel] = {}


class Kernels:
    """The runner calls `on_host` and `on_gpu`, on any of its threads."""

    def __init__(self, form: str, functor: str, reword: Callable[[str], str]) -> None:
        """`reword` puts a compiler's complaint in the user's terms."""
        header, body = BODIES[form]
        self.source = functor + ENTRIES.format(header=header, body=body)
        self.reword = reword
        self.lock = threading.Lock()
        self.gpu_codes: dict[int, bytes] = {}

    def on_host(self) -> _core.HostKernel:
        with self.lock:
            if self.source not in loaded:
                loaded[self.source] = host_compiler.load(self.compiled(host_compiler.shared_object))
            return loaded[self.source]

    def on_gpu(self, architecture: int) -> bytes:
        from furrow.nvrtc import gpu_code

        with self.lock:
            if architecture not in self.gpu_codes:
                self.gpu_codes[architecture] = self.compiled(lambda source: gpu_code(source, architecture))
            return self.gpu_codes[architecture]

    def compiled(self, build: Callable[[str], bytes]) -> bytes:
        try:
            return build(self.source)
        except CompileError as error:
            raise CompileError(self.reword(str(error))) from None
