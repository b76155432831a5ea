"""A functor's text, compiled for each kind of device as it is needed."""

from __future__ import annotations

import contextlib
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

# By their source and level. A library stays loaded, since a worker that is stuck may be in it for good.
loaded: dict[tuple[str, str], _core.HostKernel] = {}
gpu_codes: dict[tuple[str, int], bytes] = {}


class Kernels:
    """The runner calls `on_host` and `on_gpu`, on any of its threads."""

    def __init__(self, form: str, functor: str, reword: Callable[[str], str]) -> None:
        """`reword` puts a compiler's complaint in the user's terms."""
        header, body = BODIES[form]
        self.source = functor + ENTRIES.format(header=header, body=body)
        self.reword = reword
        self.host_lock, self.gpu_lock = threading.Lock(), threading.Lock()
        self.least_level = host_compiler.FAST_TO_RUN

    def prepare(self, for_gpus: bool) -> None:
        """NVRTC works while the host's compiler does. Where GPUs do all the work, the host computes only
        first samples, from a kernel that builds in a third of the time."""
        architecture = _core.first_gpu_architecture() if for_gpus else 0
        if not architecture:
            self.on_host(False)
            return

        def for_first_gpu() -> None:
            # The run meets the error again, if it does use that GPU.
            with contextlib.suppress(CompileError):
                self.on_gpu(architecture)

        self.least_level = host_compiler.FAST_TO_BUILD
        beside = threading.Thread(target=for_first_gpu)
        beside.start()
        self.on_host(False)
        beside.join()

    def on_host(self, for_workers: bool) -> _core.HostKernel:
        level = host_compiler.FAST_TO_RUN if for_workers else self.least_level
        with self.host_lock:
            if (self.source, level) not in loaded:
                content = self.compiled(lambda source: host_compiler.shared_object(source, level))
                loaded[self.source, level] = host_compiler.load(content)
            return loaded[self.source, level]

    def on_gpu(self, architecture: int) -> bytes:
        from furrow.nvrtc import gpu_code

        with self.gpu_lock:
            if (self.source, architecture) not in gpu_codes:
                code = self.compiled(lambda source: gpu_code(source, architecture))
                gpu_codes[self.source, architecture] = code
            return gpu_codes[self.source, architecture]

    def compiled(self, build: Callable[[str], bytes]) -> bytes:
        try:
            return build(self.source)
        except CompileError as error:
            raise CompileError(self.reword(str(error))) from None
