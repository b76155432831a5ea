"""A functor's text, compiled for each kind of device as it is needed."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable

from furrow import _core, host_compiler
from furrow.errors import CompileError, RunError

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
        self.host_lock, self.gpu_lock = threading.Lock(), threading.Lock()
        self.gpu_codes: dict[int, bytes] = {}

    def prepare(self, for_gpus: bool) -> None:
        """CUDA starts and NVRTC works while the host's compiler does."""

        def for_first_gpu() -> None:
            # The run meets any of these again, if it does use that GPU.
            with contextlib.suppress(CompileError, RunError):
                if architecture := _core.first_gpu_architecture():
                    self.on_gpu(architecture)

        if not for_gpus or self.source in loaded:
            self.on_host()
            return
        beside = threading.Thread(target=for_first_gpu)
        beside.start()
        self.on_host()
        beside.join()

    def on_host(self) -> _core.HostKernel:
        with self.host_lock:
            if self.source not in loaded:
                loaded[self.source] = host_compiler.load(self.compiled(host_compiler.shared_object))
            return loaded[self.source]

    def on_gpu(self, architecture: int) -> bytes:
        from furrow.nvrtc import gpu_code

        with self.gpu_lock:
            if architecture not in self.gpu_codes:
                self.gpu_codes[architecture] = self.compiled(lambda source: gpu_code(source, architecture))
            return self.gpu_codes[architecture]

    def compiled(self, build: Callable[[str], bytes]) -> bytes:
        try:
            return build(self.source)
        except CompileError as error:
            raise CompileError(self.reword(str(error))) from None
