"""What scripts/run and scripts/build choose to build, for the GPUs that a stand-in nvidia-smi lists."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import ROOT

CUDA_12_4 = "50 52 53 60 61 62 70 72 75 80 86 87 89 90"
CUDA_13_0 = "75 80 86 87 88 89 90 100 110 103 120 121"


@pytest.fixture(autouse=True)
def machine(scratch_directory, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path('bin').absolute()}:{os.environ['PATH']}")
    monkeypatch.delenv("CUDAARCHS", raising=False)
    give_gpus()


def write_program(path, commands):
    path = Path(path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{commands}\n")
    path.chmod(0o755)


def give_gpus(*capabilities):
    listing = f"printf '%s\\n' {' '.join(capabilities)}"
    write_program("bin/nvidia-smi", listing if capabilities else "echo No devices were found; exit 6")


def toolkit(release, architectures):
    """The CUDA_HOME of an nvcc that only answers questions."""
    write_program(
        f"cuda-{release}/bin/nvcc",
        f"""[ "$1" = --version ] && echo 'Cuda compilation tools, release {release}, V{release}.1' && exit
        printf 'sm_%s\\n' {architectures}""",
    )
    return str(Path(f"cuda-{release}").absolute())


def attempt(*line, **env):
    """Its exit code, and its output with CMake's wrapping undone."""
    ended = subprocess.run(line, env=os.environ | env, capture_output=True, text=True, check=False)
    return ended.returncode, " ".join((ended.stdout + ended.stderr).split())


def choose(home, **env):
    Path("choose.cmake").write_text(f"""cmake_minimum_required(VERSION 3.25)
        include("{ROOT}/cmake/architectures.cmake")
        furrow_local_architectures(gpus)
        furrow_choose_architectures("{home}/bin/nvcc" "${{gpus}}")
        message("chosen: ${{CMAKE_CUDA_ARCHITECTURES}}")""")
    return attempt("cmake", "-P", "choose.cmake", **env)


@pytest.mark.parametrize(
    ("known", "gpus", "chosen"),
    [
        (CUDA_12_4, "", "50-real;60-real;70-real;80-real;90"),
        (CUDA_13_0, "", "75-real;80-real;90-real;100-real;110-real;120"),
        (CUDA_13_0, "9.0 9.0 8.6", "90;86"),
        (CUDA_13_0, "10.3", "103"),
        (CUDA_13_0, "10.1", "100"),
        (CUDA_12_4, "12.0 10.0", "90"),
    ],
    ids=["no gpu, 12", "no gpu, 13", "two kinds", "listed out of order", "unknown minor", "newer than nvcc"],
)
def test_each_gpu_gets_the_nearest_code_that_it_can_run(known, gpus, chosen):
    give_gpus(*gpus.split())
    code, said = choose(toolkit("12.4", known))
    assert code == 0 and said.endswith(f"chosen: {chosen}"), said


@pytest.mark.parametrize(
    ("release", "gpus", "wanted", "cause"),
    [
        ("13.0", "9.0 7.0", "", r"GPU of compute capability 7\.0, and \S+/nvcc supports none below 7\.5"),
        ("13.0", "", "70-real;90", r"nvcc supports the architectures 75, 80, .* 121, and not 70\."),
        ("11.8", "9.0", "", r"nvcc is of CUDA 11\.8\. Install the CUDA Toolkit, 12 or later"),
    ],
)
def test_an_nvcc_that_cannot_serve_is_refused_with_the_cause(release, gpus, wanted, cause):
    give_gpus(*gpus.split())
    code, said = choose(toolkit(release, CUDA_13_0), CUDAARCHS=wanted)
    assert code != 0 and re.search(cause, said) and "-DFURROW_CUDA=OFF" in said, said


@pytest.fixture
def clone():
    """A checkout that CMake really configures. Its builds only list their commands, and nothing is run."""
    for name in ("cmake", "include", "jobs", "packaging", "scripts", "src"):
        shutil.copytree(ROOT / name, Path("clone", name))
    shutil.copy(ROOT / "CMakeLists.txt", "clone")
    write_program(
        "bin/cmake",
        f"""[ "$1" = --build ] && exec ninja -C "$2" -t commands $4 >../commands
        exec '{shutil.which("cmake")}' "$@" """,
    )
    write_program("bin/mpirun", "")
    write_program("clone/build/bin/furrow", "")
    write_program("clone/scripts/install-packages", "")


def commands_of(script, **env):
    code, said = attempt(f"clone/scripts/{script}", **env)
    assert code == 0, said
    return Path("commands").read_text()


def architectures_in(commands):
    return {int(number) for number in re.findall(r"arch=compute_(\d+)", commands)}


@pytest.mark.cuda
def test_scripts_run_follows_the_machine_until_scripts_build_takes_every_architecture(clone):
    commands = commands_of("run")
    assert "-o bin/furrow" in commands and "nvcc" not in commands and "FURROW_WITH_CUDA" not in commands
    code, said = attempt("cmake", "--install", "clone/build", "--prefix", "prefix")
    assert code != 0 and "Run scripts/build first" in said and not Path("prefix").exists()

    give_gpus("8.6")
    commands = commands_of("run", CUDAARCHS="80;90")
    assert architectures_in(commands) == {86} and "libfurrow_cpu.a" not in commands

    commands = commands_of("build")
    assert architectures_in(commands) >= {80, 90} and "libfurrow_cpu.a" in commands
    give_gpus()
    assert set(commands_of("run").splitlines()) <= set(commands.splitlines())


@pytest.mark.cuda
def test_a_refused_nvcc_is_forgotten_and_the_next_one_builds(clone):
    give_gpus("8.0")
    for script in ("run", "build"):
        code, said = attempt(f"clone/scripts/{script}", CUDA_HOME=toolkit("14.0", "90 100"))
        assert code != 0 and "GPU of compute capability 8.0" in said and "run this again" in said, said
        assert "cuda-14.0" not in Path("clone/build/CMakeCache.txt").read_text()
    assert architectures_in(commands_of("run")) == {80}
