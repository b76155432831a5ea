"""Users' projects as the folders of one, so that CMake examines the compilers once for all of them."""

import shutil
import subprocess

from building import shell
from harness import ROOT, has_gpu

SUPPORT = ROOT / "tests" / "support"


class Workspace:
    def __init__(self, place, prefix, cuda):
        self.source, self.binary, self.kept = place / "my projects", place / "build", place / "kept"
        self.kept.mkdir()
        examples = ("slab", "collatz", "primes", "in_process")
        projects = [prefix / "share/furrow/examples" / name for name in examples]
        projects += [SUPPORT / name for name in ("own_job", "versioned", *(["lost_code"] if cuda else []))]
        lines = ["cmake_minimum_required(VERSION 3.25)", "project(all CXX)", "find_package(furrow REQUIRED)"]
        for project in projects:
            shutil.copytree(project, self.source / project.name)
            lines.append(f"add_subdirectory({project.name})")
        (self.source / "CMakeLists.txt").write_text("\n".join(lines))
        settings = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DFURROW_CUDA={cuda}"]
        if cuda and not has_gpu():
            settings.append("-DCMAKE_CUDA_ARCHITECTURES=90-real")
        shell("cmake", "-S", self.source, "-B", self.binary, "-G", "Ninja", *settings)

    def make(self, target):
        """Builds it from its sources as they are now."""
        shell("cmake", "--build", self.binary, "--target", target)
        return self.binary / target / target

    def program(self, name):
        """Its first build, whatever a test has edited since."""
        if not (self.kept / name).exists():
            shutil.copy(self.make(name), self.kept)
        return self.kept / name

    def failure(self, target):
        line = ["cmake", "--build", self.binary, "--target", target]
        ended = subprocess.run(line, capture_output=True, text=True, check=False)
        assert ended.returncode != 0, ended.stdout
        return ended.stdout
