"""pip installs the package in a fresh virtual environment, outside the checkout."""

import os
import shutil
import site
import sys
from pathlib import Path

import pytest
from building import BUILD, shell
from harness import ROOT, answer, compute, has_cuda
from manual import blocks
from python_package import script

# In the compiler's place, it takes each object from the build under test. All else is pip's own build.
COMPILED_ALREADY = f"""
    #!/bin/sh
    for word; do [ "$previous" = -o ] && object=$word; previous=$word; done
    built="{BUILD}/$object"
    [ -f "$built" ] || built=$(find "{BUILD}/${{object%%.dir/*}}.dir" -name "${{object##*/}}")
    exec cp "$built" "$object"
    """
OUTSIDE = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


@pytest.fixture
def git_url():
    """Of the sources as they are now, committed or not."""
    for name in ("cmake", "include", "jobs", "packaging", "python", "slurm", "src", "docs", "examples"):
        shutil.copytree(ROOT / name, Path("repository", name))
    for name in (".gitignore", "CHANGELOG.md", "CMakeLists.txt", "README.md", "pyproject.toml"):
        shutil.copy(ROOT / name, "repository")
    git = ["git", "-C", "repository", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=All"]):
        shell(*git, *arguments)
    return f"git+{Path('repository').absolute().as_uri()}@{shell(*git, 'rev-parse', 'HEAD').strip()}"


def fresh_python(name, offline):
    """Offline, pip and what furrow depends on come from this Python."""
    shell(sys.executable, "-m", "venv", *["--without-pip"] * offline, name)
    if offline:
        [packages] = Path(name).glob("lib/*/site-packages")
        (packages / "others.pth").write_text("\n".join([*site.getsitepackages(), site.getusersitepackages()]))
    return Path(name, "bin", "python").absolute()


def check_installed(python):
    example = next(text for language, _, text in blocks(ROOT / "README.md") if language == "python")
    source = f"""{example}
print(furrow.__file__, furrow.price(paths=1e4, cpu=True, out="priced").status)
print("through", round(run.results.query("thickness == 1 and name == 'transmitted'")["mean"].item(), 2))
"""
    printed = shell(python, script(source), env=OUTSIDE)
    # The exact answer is 0.5916.
    assert "through 0.59\n" in printed and f"{python.parents[1]}/lib/" in printed
    assert answer("priced") == answer(compute("price --paths 1e4 --cpu"))
    assert '"complete"' in shell(python.with_name("furrow"), "status", "priced", "--json", env=OUTSIDE)
    [package] = python.parents[1].glob("lib/*/site-packages/furrow")
    assert (package / "py.typed").exists() and os.access(package / "slurm/furrow-array", os.X_OK)
    shutil.rmtree("runs")
    shutil.rmtree("priced")


@pytest.mark.parametrize("offline", [True, False], ids=["compiled already", "from nothing"])
def test_pip_installs_from_a_git_url_and_from_the_wheel_that_it_has_built(git_url, offline):
    options = ["--cache-dir", Path("cache").absolute()]
    env = dict(OUTSIDE)
    env.pop("PIP_NO_CACHE_DIR", None)
    if offline:
        pytest.importorskip("scikit_build_core")
        launcher = script(COMPILED_ALREADY, "compiled-already").absolute()
        launcher.chmod(0o755)
        launchers = " ".join(
            f"-DCMAKE_{language}_COMPILER_LAUNCHER={launcher}" for language in ("CXX", "CUDA")
        )
        env |= {"CMAKE_ARGS": f"{launchers} -DFURROW_CUDA={has_cuda()}", "CUDAARCHS": "90"}
        options += ["--no-index", "--no-deps", "--no-build-isolation"]
    elif not os.environ.get("SLOW"):
        pytest.skip("builds furrow again, and downloads; set SLOW=1")

    from_git = fresh_python("from-git", offline)
    shell(from_git, "-m", "pip", "install", *options, git_url, env=env)
    shutil.rmtree("repository")
    check_installed(from_git)

    [wheel] = Path("cache").rglob("furrow-*.whl")
    from_wheel = fresh_python("from-wheel", offline)
    shell(from_wheel, "-m", "pip", "install", *options, wheel, env=env)
    check_installed(from_wheel)
