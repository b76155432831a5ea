"""Loads Python from text, and runs many translated functions from one compile, without the runner."""

import importlib.util
import itertools
import os
import struct
import subprocess
import textwrap
from pathlib import Path

from harness import ROOT

_modules = itertools.count()

DRIVER = """
#include <cstdio>
#include "furrow/kernels/sampler.hpp"
using namespace furrow;

template <class Function>
void show(Function function, u64 seed, u64 index) {
  if constexpr (requires { function.fill_invariants(); }) function.fill_invariants();
  typename Function::Result result{};
  Random random(stream_key(seed, ""), index);
  if constexpr (requires { function.start(random); }) {
    auto state = function.start(random);
    while (!function.step(state, random, result)) {}
  } else if constexpr (requires { function(random); }) {
    result = function(random);
  } else {
    result = function(index);
  }
  std::printf("%u ", function.fault.take());
  for (unsigned char byte : bits_as<Array<unsigned char, sizeof result>>(result).items) printf("%02x", byte);
  std::puts("");
}
"""


def module_of(text, directory=Path()):
    path = (directory / f"kernels_{next(_modules)}.py").resolve()
    path.write_text(textwrap.dedent(text), encoding="utf-8")
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def bits(value):
    """Equal only for the same number of the same sign. Devices differ in their NaNs."""
    return value.hex() if isinstance(value, float) else value


def _initialiser(member, name, arrays):
    if member.kind != "array":
        return member.value.hex() if member.kind == "float" else f"static_cast<i64>({member.value % 2**64}U)"
    arrays.append(
        f"alignas(8) const unsigned char {name}[] = {{{', '.join(map(str, member.value.tobytes()))}}};"
    )
    return (
        f"{{reinterpret_cast<decltype(F::{name}.first)>({name}), {', '.join(map(str, member.value.shape))}}}"
    )


def compiled_samples(translations, seed, indices):
    """For each translation and index, its Fault or its values. Any undefined behaviour fails the test."""
    lines, calls = [DRIVER], []
    for number, translation in enumerate(translations):
        space, arrays = f"furrow::python::f{number}", []
        members = [
            _initialiser(member, f"m{place}", arrays) for place, member in enumerate(translation.members)
        ]
        lines += [
            translation.text.replace("namespace furrow::python", f"namespace {space}"),
            f"namespace {space} {{",
        ]
        lines += [
            "using F = Function;",
            *arrays,
            f"void run(u64 index) {{ show(F{{{', '.join(members)}}}, {seed}U, index); }}",
            "}",
        ]
        calls.append(f"  for (u64 index : indices) {space}::run(index);")
    listed = ", ".join(f"{index % 2**64}U" for index in indices)
    Path("driver.cpp").write_text(
        "\n".join([*lines, f"const u64 indices[] = {{{listed}}};", "int main() {", *calls, "}"])
    )
    flags = "-std=c++20 -O0 -ffp-contract=off"
    flags += " -fsanitize=undefined,float-cast-overflow -fsanitize-undefined-trap-on-error"
    # Forced inlining would take most of the time.
    flags += " -Dalways_inline=unused"
    subprocess.run(
        [
            os.environ.get("CXX", "c++"),
            *flags.split(),
            f"-I{ROOT}/include",
            "driver.cpp",
            "-o",
            "driver",
        ],
        check=True,
    )
    output = iter(
        subprocess.run(
            ["./driver"], check=True, capture_output=True, text=True, timeout=60
        ).stdout.splitlines()
    )
    return [[_outcome(translation, *next(output).split()) for _ in indices] for translation in translations]


def _outcome(translation, code, result):
    if code != "0":
        return translation.faults[int(code) - 1]
    layout = "?" if len(result) == 2 else "q" if translation.integer_scores else "d"
    return [value for (value,) in struct.iter_unpack(layout, bytes.fromhex(result))]
