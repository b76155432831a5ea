"""Users' jobs, built outside the checkout against the installed package."""

import functools
import json
import math
import re
import signal
import socket
from pathlib import Path

import pytest
from building import build, build_job, shell
from harness import (
    ROOT,
    answer,
    await_progress,
    compute,
    has_cuda,
    read_csv,
    refusal,
    results,
    run,
    start,
    status,
    summary,
)

OWN_JOB = ROOT / "tests" / "support" / "own_job"
EXAMPLES = {"slab": "--samples 6e7", "collatz": "--count 5e6 --steps 500"}


@pytest.fixture(scope="module")
def program(prefix, tmp_path_factory):
    place = tmp_path_factory.mktemp("projects")

    @functools.cache
    def built(name, cuda):
        return build_job(
            OWN_JOB if name == "own_job" else prefix / "share/furrow/examples" / name, place, prefix, cuda
        )

    return lambda name, cuda=None: built(name, has_cuda() if cuda is None else cuda)


def test_the_slab_gives_the_published_answer(program, device):
    """Van de Hulst, Multiple Light Scattering (1980), for isotropic scattering, albedo 0.9, thickness 1."""
    result = summary(compute(device, program=program("slab")))["result"]
    for name, truth in {"reflected": 0.26741, "transmitted": 0.59163}.items():
        assert abs(result[name] - truth) < 4.5 * result[f"{name}_std_error"] + 1e-5
        assert result[f"{name}_std_error"] == pytest.approx(math.sqrt(truth * (1 - truth) / 1e7), rel=1e-3)


def test_collatz_finds_the_published_records(program, device):
    """OEIS A006877 and A006878."""
    rows = results("--count 1e6 --steps 508", device, program=program("collatz"))
    assert [row["index"] for row in rows] == ["626331", "837799"]
    rows = results(
        "--start 9780657000 --count 1000 --steps 1132 --max-results 1", device, program=program("collatz")
    )
    assert rows == [{"index": "9780657630"}]


def test_a_search_reaches_the_last_index_and_no_further(program):
    directory = compute(
        "--steps 0 --start", 2**64 - 3000, "--count 3000 --max-results 2", program=program("collatz")
    )
    assert summary(directory)["result"] == {"tested": "3000", "matches": "3000", "list_cut": True}
    assert [int(row["index"]) for row in read_csv(directory / "results.csv")] == [2**64 - 3000, 2**64 - 2999]
    assert "past 2^64" in refusal("--start", 2**64 - 3000, "--count 3001", program=program("collatz"))


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_gives_the_same_bytes_however_it_is_built_run_or_killed(program, name, device):
    job, plain, own = EXAMPLES[name], program(name, cuda=False), program(name)
    assert "without CUDA" in run("--version", program=plain).out
    expected = answer(compute(job, "--cpu", program=plain))
    assert answer(compute(job, device, ranks=3, program=own)) == expected

    started = start(job, "--cpu --cpu-threads 1 --checkpoint-every 20ms --out run", program=plain)
    await_progress("run")
    started.end()
    assert 0 < status("run", program=own)["run"]["share_done"] < 1
    run("resume run", device, program=own)
    assert answer("run") == expected

    for shard in range(2):
        run(job, device, f"--shard {shard}/2 --out parts", program=own)
    run("merge parts --out merged", program=own)
    assert answer("merged") == expected


def test_a_table_reaches_the_device_and_tallies_keep_their_digits(program, device):
    Path("clean.csv").write_text("mean,deviation\n1e9,0.003\n0.5,0.004\n")
    Path("saved.csv").write_bytes(
        b"\xef\xbb\xbfParts\r\n\r\nDeviation;Note;MEAN\r\n0,003;a;1e9\r\n0,004;b;0,5\r\n"
    )
    job = {"program": program("own_job")}
    directory = compute("mixture --samples 1e6 --parts clean.csv", device, ranks=2, **job)
    result = summary(directory)["result"]
    sine_deviation = math.sqrt(0.5 - math.sin(20) / 40 - ((1 - math.cos(10)) / 10) ** 2)
    truths = {
        "sum": (1e9 + 0.5, 0.005),
        "tiny": (1e-12, 2e-12 / 12**0.5),
        "huge": (-1e138, 2e138 / 12**0.5),
        "sine": ((1 - math.cos(10)) / 10, sine_deviation),
    }
    for name, (mean, deviation) in truths.items():
        assert abs(result[name] - mean) < 4.5e-3 * deviation
        assert result[f"{name}_std_error"] == pytest.approx(1e-3 * deviation, rel=0.01, abs=0)
    assert result["tiny"] == pytest.approx(result["huge"] * -1e-150, rel=1e-14, abs=0)

    assert (
        "the result is stored" in run("mixture --samples 1e6 --parts saved.csv --out", directory, **job).log
    )
    Path("clean.csv").write_text("mean,deviation\n1e9,0.003\n0.6,0.004\n")
    assert "hash of --parts" in refusal("mixture --samples 1e6 --parts clean.csv --out", directory, **job)
    Path("clean.csv").write_text("mean,deviation\n1,x\n")
    assert "clean.csv line 2, deviation" in refusal("mixture --parts clean.csv", **job)


FAULTS = {name: number for number, name in enumerate(("logarithm", "null", "exception", "text", "endless"))}


@pytest.mark.parametrize(
    ("fault", "causes"),
    [("logarithm", "NaN"), ("exception", r"told to fail|cuda\w+ failed: .*illegal")],
)
def test_a_fault_ends_the_run_with_its_units(program, fault, causes, device):
    line = f"faulty --out run --fault {FAULTS[fault]}"
    error = run(line, device, ranks=2, expect=1, program=program("own_job")).error
    assert re.match(rf"{socket.gethostname()}, rank [01]: .*units \d+ to \d+: .*({causes})", error), error
    assert summary("run")["status"] == "failed"


@pytest.mark.parametrize(("chance", "units"), [("1e-5", r"\d+ to \d+"), ("1", "0 to 0")])
@pytest.mark.parametrize(
    ("fault", "code", "cause"), [("null", -signal.SIGSEGV, "crashed"), ("text", 1, "no std::exception")]
)
def test_a_crash_on_the_cpu_names_its_units(program, fault, code, cause, chance, units):
    line = f"faulty --cpu --cpu-threads 1 --fault {FAULTS[fault]} --chance {chance}"
    assert re.search(rf"units {units}: .*{cause}", run(line, expect=code, program=program("own_job")).error)


def test_a_function_that_never_returns_ends_the_run(program):
    line = f"faulty --cpu --fault {FAULTS['endless']} --chance 1"
    assert "the first sample gave no answer" in run(line, expect=1, program=program("own_job")).error


def test_an_option_counts_however_the_job_reads_it(program):
    def value(options):
        ended = run("constant --cpu --samples 10 --json", options, program=program("own_job"))
        stored = json.loads(ended.out)
        resumed = run("resume --json", stored["run"]["directory"], program=program("own_job"))
        assert json.loads(resumed.out)["result"] == stored["result"]
        return stored["result"]["value"], stored["run"]["reused"]

    assert value("") == (2, False)
    assert value("--plus-ten") == (12, False)
    assert value("--plus-ten=false --times-words a b") == (2, True)
    assert value("--time 0.0000001s") == (2e-7, False)
    assert value("--time 0.0000003s") == (6e-7, False)
    for size in (3, 4):
        Path("bytes").write_text("x" * size)
        assert value("--plus-bytes bytes") == (2 + size, False)


def test_a_program_with_one_job_leaves_its_name_out_of_the_usage(program):
    assert re.search(r"(?m)^(Usage: )?slab \[OPTIONS", run("--help", program=program("slab")).out)
    assert "see slab --help" in refusal("--thick 1", program=program("slab"))


def test_an_edited_kernel_gets_nothing_from_the_old_one(prefix):
    own = build_job(OWN_JOB, Path.cwd(), prefix, cuda=False)
    Path("parts.csv").write_text("mean,deviation\n0,1\n")
    job = "mixture --cpu --parts parts.csv --samples"
    run(job, 1000, program=own)
    run(job, "1e9 --time-limit 1ms --out stopped", expect=75, program=own)

    header = own.parents[1] / "scale.hpp"
    header.touch()
    build(header.parent)
    assert "the result is stored" in run(job, 1000, program=own).log
    header.write_text(header.read_text().replace("2e-12", "3e-12"))
    build(header.parent)
    assert "the result is stored" not in run(job, 1000, program=own).log
    assert "the job's version is" in refusal("resume stopped", program=own)


def test_the_version_follows_all_that_the_build_gives_the_compiler(prefix):
    project = Path("project").absolute()
    project.mkdir()
    files = {
        "CMakeLists.txt": """cmake_minimum_required(VERSION 3.25)
            project(job LANGUAGES CXX)
            find_package(furrow REQUIRED)
            furrow_add_job(job main.cpp)
            target_sources(job PRIVATE later.cpp)
            set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS OWN=1)
            set(CMAKE_BUILD_TYPE Release)
            set(CMAKE_CXX_FLAGS "-D SPACED=1")
            set(CMAKE_CXX_FLAGS_RELEASE -DRELEASE=1)\n""",
        "main.cpp": '#ifdef __CUDA_ARCH__\n#include "device.hpp"\n#endif\n',
        "device.hpp": "int device = 1;\n",
        "later.cpp": "int later = 1;\n",
    }
    for name, text in files.items():
        (project / name).write_text(text)

    def version(folder="build", cuda=None):
        settings = (f"-DCMAKE_PREFIX_PATH={prefix}", f"-DFURROW_CUDA={has_cuda() if cuda is None else cuda}")
        shell("cmake", "-S", project, "-B", folder, "-G", "Ninja", *settings)
        shell("cmake", "--build", folder, "--target", "job_source_hash")
        return Path(folder, "job_source_hash.cpp").read_text()

    versions = [version()]
    assert version("elsewhere", cuda=False) == versions[0]
    edits = [("CMakeLists.txt", f"{macro}=") for macro in ("OWN", "SPACED", "RELEASE")]
    for name, start_of_value in [*edits, ("device.hpp", "= "), ("later.cpp", "= ")]:
        path = project / name
        path.write_text(path.read_text().replace(f"{start_of_value}1", f"{start_of_value}2"))
        assert version() not in versions, start_of_value
        versions.append(version())
