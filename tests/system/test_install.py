"""The ways to get furrow."""

import os
import shutil
from pathlib import Path

import pytest
from building import BUILD, build, shell
from harness import ROOT, answer, compute, run

JOB = "price --paths 1e4 --cpu"


def test_the_installed_program_and_its_example_jobs_need_no_checkout(prefix):
    installed = prefix / "bin" / "furrow"
    assert answer(compute(JOB, ranks=2, program=installed)) == answer(compute(JOB))
    examples = sorted(prefix.glob("share/furrow/jobs/*/example.json"))
    assert len(examples) == 5
    for example in examples:
        run(example.parent.name, "--config", example, program=installed)
    assert os.access(prefix / "share/furrow/slurm/furrow-array", os.X_OK)
    for file in [*prefix.glob("lib*/cmake/furrow/*"), *prefix.glob("share/furrow/slurm/*")]:
        assert str(ROOT) not in file.read_text()
    assert str(ROOT) not in shell("ldd", installed)


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="no dpkg-dev")
def test_the_deb_names_its_needs_and_holds_a_working_program():
    shell("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd())
    [package] = Path().glob("furrow_*.deb")
    assert "libspdlog" in shell("dpkg-deb", "--field", package, "Depends")
    shell("dpkg-deb", "--extract", package, "root")
    assert answer(compute(JOB, ranks=2, program=Path("root/usr/bin/furrow").resolve())) == answer(
        compute(JOB)
    )


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("furrow r", "report resume rngtest"),
        ("furrow price --sa", "--sampler"),
        ("furrow price --sampler ''", "pseudo sobol"),
        ("furrow stream --ar", "--arraysize"),
    ],
)
def test_bash_completes_commands_options_and_choices(prefix, typed, offered):
    script = f"""source "$0"; COMP_WORDS=({typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _furrow "$1" "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}" """
    words = shell(
        "bash", "-c", script, prefix / "share/bash-completion/completions/furrow", prefix / "bin/furrow"
    )
    assert sorted(words.split()) == offered.split()


@pytest.mark.skipif(not os.environ.get("SLOW"), reason="builds furrow again; set SLOW=1")
def test_a_project_takes_furrow_with_fetchcontent():
    project = Path(shutil.copytree(ROOT / "examples" / "slab", Path.cwd() / "project"))
    lists = project / "CMakeLists.txt"
    fetch = f"""include(FetchContent)
        FetchContent_Declare(furrow GIT_REPOSITORY file://{ROOT} GIT_TAG HEAD)
        FetchContent_MakeAvailable(furrow)"""
    lists.write_text(lists.read_text().replace("find_package(furrow 1.0 REQUIRED)", fetch))
    built = build(project)
    assert answer(compute(JOB, program=built / "_deps/furrow-build/bin/furrow")) == answer(compute(JOB))
    assert "transmitted" in run("--samples 1e4", program=built / "slab").out
