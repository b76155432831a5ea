"""Users' jobs, built outside the checkout against the installed package."""

import functools
import json
import math
import re
import shutil
import signal
import socket
from pathlib import Path
from statistics import NormalDist

import pytest
from any_order import Job, assert_any_order_ends_alike
from building import shell
from forgery import Forged
from harness import (
    DATA,
    answer,
    await_progress,
    compute,
    computed_units,
    files_in,
    has_cuda,
    read_csv,
    refusal,
    results,
    run,
    start,
    status,
    summary,
)
from workspace import SUPPORT, Workspace

EXAMPLES = {"slab": "--samples 2e7", "collatz": "--count 2e6 --steps 500"}


@pytest.fixture(scope="module")
def workspace(prefix, tmp_path_factory):
    @functools.cache
    def configured(cuda):
        return Workspace(tmp_path_factory.mktemp("projects"), prefix, cuda)

    return lambda cuda=None: configured(has_cuda() if cuda is None else cuda)


@pytest.fixture(scope="module")
def program(workspace):
    return lambda name, cuda=None: workspace(cuda).program(name)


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


def test_the_prime_pairs_are_a_sieves_after_an_overlapping_merge_and_growing(program, device):
    job = {"program": program("primes")}
    for shard in ("0/2", "1/3", "2/3"):
        run("--below 3000 --gaps 5 --out shards --shard", shard, device, **job)
    run("merge shards --out whole", **job)
    run("resume whole --below 20000", device, **job)

    primes = set(range(2, 20010)) - {n for d in range(2, 142) for n in range(d * d, 20010, d)}
    gaps = (2, 4, 6, 8, 10)
    pairs = sorted((p, p + gap) for p in primes for gap in gaps if p < 20000 and p + gap in primes)
    assert read_csv(Path("whole/results.csv")) == [
        {"gap": str(gap), "tested": "20000", "pairs": str(sum(q - p == gap for p, q in pairs))}
        for gap in gaps
    ]
    assert [(int(row["p"]), int(row["q"])) for row in read_csv(Path("whole/lowest.csv"))] == pairs[:1000]


@pytest.mark.parametrize("ranks", [2, 4])
def test_an_mpi_program_runs_two_jobs_on_half_of_its_ranks(program, ranks):
    """Square line picking, whose mean and distribution are known in closed form."""
    ended = run(ranks=ranks, program=program("in_process"))
    found = {name: float(value) for name, value in (line.rsplit(" ", 1) for line in ended.out.splitlines())}
    mean = (2 + math.sqrt(2) + 5 * math.asinh(1)) / 15
    assert found["integrated mean"] == pytest.approx(mean, abs=2e-6)
    limit = found["sampled mean"]
    assert limit == pytest.approx(mean, abs=4.5 * 0.248 / 2000)
    above = 1 - (math.pi * limit**2 - 8 * limit**3 / 3 + limit**4 / 2)
    assert found["share above it"] == pytest.approx(above, abs=4.5 * 0.5 / 2000)
    assert "100% done" in ended.log
    assert [summary(directory)["run"]["attempts"][0]["ranks"] for directory in Path("runs").iterdir()] == [
        ranks // 2
    ] * 2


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


@pytest.mark.parametrize(
    ("name", "options", "sizes"),
    [
        ("slab", "--albedo 0.8", ["--samples 200001", "--samples 262144", "--samples 500003"]),
        ("collatz", "--steps 200 --max-results 3000", ["--count 30001", "--count 65536", "--count 90003"]),
    ],
)
def test_an_example_ends_alike_however_it_is_grown_split_and_merged(program, name, options, sizes):
    assert_any_order_ends_alike(Job(options, sizes, program=program(name)))


def test_a_part_of_a_search_with_a_false_match_is_refused_by_name(program):
    collatz = {"program": program("collatz")}
    for shard in range(2):
        run(f"--count 1e6 --steps 508 --shard {shard}/2 --out run", **collatz)
    with Forged("run/shard-1-of-2") as part:
        assert part.records() == [[626331, 0, 0, 0], [837799, 0, 0, 0]]
        part.add_record([837801, 0, 0, 0])
    assert "run/shard-1-of-2 lists a false match (index 837801)" in refusal(
        "merge run --out whole", **collatz
    )
    assert not Path("whole").exists()


@pytest.mark.parametrize(
    ("name", "options"), [("slab", "--samples 10500001"), ("collatz", "--count 1100001 --steps 400")]
)
def test_the_first_releases_examples_split_merge_and_grow(program, name, options):
    own = {"program": program(name)}
    shutil.copytree(next((DATA / "release-1.0").glob(f"{name}-*")), "run")
    run("split run 2 --out parts", **own)
    run("resume parts/part-1-of-2", **own)
    run("merge run parts --out whole", expect=75, **own)
    run("resume whole", options.split()[:2], **own)
    run(options, "--out run", **own)
    unbroken = compute(options, **own)
    for directory in ("whole", "run"):
        assert answer(directory) == answer(unbroken)
        assert computed_units(directory) < computed_units(unbroken)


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


def test_an_error_too_small_to_square_is_empty_and_not_zero(program):
    Path("parts.csv").write_text("mean,deviation\n0,1e-170\n")
    result = summary(compute("mixture --cpu --samples 1e4 --parts parts.csv", program=program("own_job")))[
        "result"
    ]
    assert 0 < abs(result["sum"]) < 4.5e-172 and result["sum_std_error"] is None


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


def test_the_standard_librarys_min_max_clamp_and_array_work(program, device):
    result = summary(compute("library --samples 1e6", device, program=program("own_job")))["result"]
    call = 100 * (math.exp(0.02) * NormalDist().cdf(0.2) - 0.5)
    truths = {"min": 0.34375, "max": call, "clamp": 0.59375, "array": 1.25, "list": 0.8125}
    for name, truth in truths.items():
        assert abs(result[name] - truth) < 4.5 * result[f"{name}_std_error"] < 0.01 * truth, name


def test_a_function_at_the_end_of_its_range_gives_libms_value_or_a_fault(program, device):
    def evaluate(function, x, expect):
        number = ("exp", "exp_ratio", "log", "sin").index(function)
        line = f"evaluate --samples 2 --json --function {number} --at={x}"
        return run(line, device, expect=expect, program=program("own_job"))

    truths = [
        ("exp", -800, 0),
        ("exp_ratio", -719, math.exp(-719) / math.exp(-709)),
        ("log", 1e-310, math.log(1e-310)),
    ]
    for function, x, truth in truths:
        value = json.loads(evaluate(function, x, 0).out)["result"]["value"]
        assert value == pytest.approx(truth, rel=1e-10, abs=0)
    for function, x in (("exp_ratio", -800), ("exp", 800), ("sin", 1e22)):
        assert "NaN" in evaluate(function, x, 1).error


@pytest.mark.gpu
def test_a_gpu_gives_a_cpus_bits_over_all_doubles(program):
    cpu, gpu = (
        compute("bits --samples 1e7", on, program=program("own_job")) for on in ("--cpu", "--gpu-ids=0")
    )
    assert answer(cpu) == answer(gpu)


@pytest.mark.gpu
def test_an_interval_narrower_than_a_words_step_has_its_chance(program):
    directory = compute("rare --width 1e-10 --samples 1e12 --gpu-ids=0", program=program("own_job"))
    for name in ("low", "high", "middle"):
        assert summary(directory)["result"][name] == pytest.approx(1e-10, abs=4.5e-11)


def test_an_array_of_the_programs_own_reaches_the_device(program, device):
    result = summary(compute("pick --samples 1e6", device, program=program("own_job")))["result"]
    assert result["value"] == pytest.approx(2.5, abs=4.5 * math.sqrt(1.25 / 1e6))


@pytest.mark.gpu
def test_a_pointer_to_host_memory_is_told_how_to_upload_it(program):
    ended = start("pick --host-pointer --gpu-ids=0", program=program("own_job")).wait()
    assert ended.code in (1, 2) and "options.array" in ended.error


@pytest.mark.cuda
@pytest.mark.parametrize("source", ["unwarned.cu", "warned.cu", "plain_target.cu"])
def test_code_that_a_gpu_would_lose_is_a_build_error_at_its_line(workspace, source):
    lines = (SUPPORT / "lost_code" / source).read_text().splitlines()
    marked = {number for number, line in enumerate(lines, 1) if line.endswith("// refused")}
    log = workspace().failure(Path(source).stem)
    assert {int(number) for number in re.findall(rf"{source}\((\d+)\): error", log)} == marked, log
    # An operator() with no mark is called from furrow's header.
    assert bool(re.search(r"searcher.hpp\(\d+\): error: .*FURROW_INLINE", log)) == (source == "unwarned.cu")


def test_an_edited_kernel_gets_nothing_from_the_old_one(workspace):
    projects = workspace(cuda=False)
    job = "--cpu --samples"
    run(job, 1000, program=projects.program("slab"))
    run(job, "1e9 --time-limit 1ms --out stopped", expect=75, program=projects.program("slab"))

    header = projects.source / "slab" / "slab.hpp"
    header.write_text("// A remark.\n" + header.read_text())
    assert "the result is stored" in run(job, 1000, program=projects.make("slab")).log
    run("resume stopped --time-limit 1ms", expect=75, program=projects.make("slab"))
    header.write_text(header.read_text().replace("depth = 0", "depth = 0.5"))
    edited = projects.make("slab")
    assert "the result is stored" not in run(job, 1000, program=edited).log
    assert "edited, in slab.hpp." in refusal("resume stopped", program=edited)


@pytest.mark.parametrize(("above", "cause"), [(0, "first sample"), (0.9, "other tallies")])
def test_a_file_that_the_job_reads_for_itself_cannot_change_under_a_run(program, above, cause):
    job = {"program": program("own_job")}
    run("draws --cpu --samples 1e6 --out finished", **job)
    run("draws --cpu --samples 1e12 --time-limit 1ms --out stopped", expect=75, **job)
    before = files_in(".")
    Path("above.txt").write_text(str(above))
    for line in ("draws --cpu --samples 1e6 --out finished", "resume stopped --cpu"):
        message = refusal(line, **job)
        assert cause in message and "a file or a library that the job reads" in message
    assert json.loads(run("resume finished --json", **job).out)["result"]["value"] == pytest.approx(
        1 / 6, abs=1e-3
    )
    assert before.items() <= files_in(".").items()


@pytest.mark.gpu
def test_two_draws_in_one_statement_are_never_summed_across_devices(program):
    job = {"program": program("own_job")}
    assert "two random draws" in refusal("draws --gpu-ids 0 --cpu-threads 1 --out both", **job)
    run("draws --gpu-ids 0 --samples 1e13 --time-limit 1ms --out run", expect=75, **job)
    assert "two random draws" in refusal("resume run --cpu", **job)


@pytest.mark.parametrize(
    ("name", "options"), [("slab", "--samples 1e7"), ("collatz", "--count 1e6 --steps 400")]
)
def test_the_first_releases_examples_finish_their_stopped_runs(program, name, options, device):
    (stored,) = (DATA / "release-1.0").glob(f"{name}-*")
    directory = shutil.copytree(stored, Path("runs", stored.name))
    log = run(options, device, program=program(name)).log
    assert "resuming" in log and "last digits may differ" in log
    assert (directory / "results.csv").read_bytes() == (stored / "expected.csv").read_bytes()


def test_a_first_release_run_whose_sums_are_about_another_sample_is_refused(program):
    shutil.copytree(next((DATA / "release-1.0").glob("slab-*")), "run")
    shifted = summary("run")
    shifted["result"]["transmitted"] += 0.2
    Path("run/summary.json").write_text(json.dumps(shifted))
    assert "first sample" in refusal("resume run", program=program("slab"))


def test_the_version_follows_all_that_the_build_gives_the_compiler(workspace, prefix):
    project = Path(shutil.copytree(SUPPORT / "versioned", "project")).absolute()
    shell(
        "cmake",
        "-S",
        project,
        "-B",
        "build",
        "-G",
        "Ninja",
        f"-DCMAKE_PREFIX_PATH={prefix}",
        "-DFURROW_CUDA=OFF",
    )

    def version():
        shell("cmake", "--build", "build", "--target", "versioned_source_hash")
        return Path("build", "versioned_source_hash.cpp").read_text()

    versions = [version()]
    workspace().make("versioned_source_hash")
    assert (workspace().binary / "versioned" / "versioned_source_hash.cpp").read_text() == versions[0]
    edits = [("CMakeLists.txt", f"{macro}=") for macro in ("OWN", "SPACED", "RELEASE")]
    for name, start_of_value in [*edits, ("device.hpp", "= "), ("later.cpp", "= ")]:
        path = project / name
        path.write_text(path.read_text().replace(f"{start_of_value}1", f"{start_of_value}2"))
        latest = version()
        for definition in ("source_hash =", "source_list[] ="):
            assert len({text.split(definition)[1].split(";")[0] for text in [*versions, latest]}) > len(
                versions
            )
        versions.append(latest)
