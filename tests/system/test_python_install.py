"""pip installs the package in a fresh virtual environment, outside the checkout."""

import os
import site
import sys
from pathlib import Path

import pytest
from building import BUILD, shell
from harness import ROOT, answer, compute
from manual import blocks
from python_package import script

# It stands in for the sources, so that the wheel gets what this build has compiled already.
BUILT_ALREADY = f"""
    cmake_minimum_required(VERSION 3.25)
    project(furrow NONE)
    add_custom_target(furrow_python)
    install(SCRIPT "{BUILD}/src/python/cmake_install.cmake" ALL_COMPONENTS)
    """


def fresh_python(name, *options):
    shell(sys.executable, "-m", "venv", *options, name)
    return Path(name, "bin", "python").absolute()


def check_installed(python):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    example = next(text for language, _, text in blocks(ROOT / "README.md") if language == "python")
    source = f"{example}\nprint(furrow.__file__, furrow.price(paths=1e4, cpu=True, out='priced').status)\n"
    printed = shell(python, script(source), env=env)
    assert "transmitted" in printed and f"{python.parents[1]}/lib/" in printed
    assert answer("priced") == answer(compute("price --paths 1e4 --cpu"))
    assert "price: complete" in shell(python.with_name("furrow"), "status", "priced", env=env)
    [package] = python.parents[1].glob("lib/*/site-packages/furrow")
    assert (package / "py.typed").exists() and os.access(package / "slurm/furrow-array", os.X_OK)
    assert str(BUILD) not in shell("ldd", *package.glob("_core*.so"))


def test_a_wheel_runs_the_readmes_example_and_prices_a_book():
    pytest.importorskip("scikit_build_core")
    Path("built").mkdir()
    script(BUILT_ALREADY, "built/CMakeLists.txt")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    setting = f"--config-settings=cmake.source-dir={Path('built').absolute()}"
    shell(*pip, "wheel", "--no-index", "--no-deps", "--no-build-isolation", setting, ROOT)
    python = fresh_python("fresh", "--without-pip")
    shell(*pip, "--python", python, "install", "--no-index", "--no-deps", *Path().glob("furrow-*.whl"))
    # What furrow depends on comes from this Python, with no download.
    [packages] = Path("fresh").glob("lib/*/site-packages")
    (packages / "others.pth").write_text("\n".join([*site.getsitepackages(), site.getusersitepackages()]))
    check_installed(python)


@pytest.mark.skipif(not os.environ.get("SLOW"), reason="builds furrow again, and downloads; set SLOW=1")
@pytest.mark.parametrize("source", ["git", "wheel"])
def test_pip_builds_it_from_nothing(source):
    python = fresh_python("fresh")
    wanted = f"git+file://{ROOT}"
    if source == "wheel":
        shell(python, "-m", "pip", "wheel", "--no-deps", ROOT)
        [wanted] = Path().glob("furrow-*.whl")
    shell(python, "-m", "pip", "install", wanted)
    check_installed(python)
