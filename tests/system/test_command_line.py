"""Flags, job files, the run directory, and what a person sees."""

import contextlib
import json
import os
import pty
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import (
    DATA,
    PROBE,
    ROOT,
    Started,
    answer,
    command,
    compute,
    has_gpu,
    refusal,
    run,
    stop_midway,
    summary,
)

BAD = {
    "price --pathz 10": "--pathz",
    "prise": "prise",
    "price --paths": "--paths",
    "price --paths 1.5": '--paths: "1.5" is not a whole number',
    "price --paths -5": '--paths: "-5"',
    "price --paths 2^64": "--paths",
    "price --paths 10 --n-samples-per-thread 5": "not both",
    "price --n-options 1e9": "--n-options",
    "price --precision f16": "not one of: f64, f32",
    "price --book nowhere.csv": "nowhere.csv: No such file",
    "price --book .": "Is a directory",
    "pi --samples 0": "--samples",
    "pi --gpu-ids 99": "has no GPU 99",
    "pi --gpu-ids x": "--gpu-ids",
    "pi --cpu --gpu-ids 0": "not both",
    "pi --cpu --reduce nccl": "--reduce nccl cannot work",
    "pi --threads 2000": "--threads",
    "pi --time-limit 30": "30s",
    "pi --shard 2/2": "--shard",
    "pi --out /proc/none/run": "cannot create /proc/none/run",
    "pi --out /proc": "/proc/furrow.claim",
    "slime --x 1875001": "1875000",
    "slime --count 2^49": "--count",
    "resume nowhere": "holds no run",
    "status nowhere": "holds no run",
}


@pytest.mark.parametrize("line", BAD)
@pytest.mark.parametrize("ranks", [None, 3])
def test_bad_input_ends_every_rank_with_one_message(line, ranks):
    assert BAD[line] in refusal(line, ranks=ranks)
    assert not Path("runs").exists()


def test_a_bad_book_line_is_reported_once_under_mpirun():
    Path("book.csv").write_text("type,spot,strike,maturity,rate,vol\ncall,1,1,1,0,20\n")
    assert "book.csv line 2, vol" in refusal("price --book book.csv", ranks=3)


def test_an_edited_book_is_refused_in_the_old_runs_directory():
    book = Path(shutil.copy(DATA / "book_european.csv", "book.csv"))
    run("price --paths 1000 --book book.csv --out run")
    before = answer("run")
    book.write_text(book.read_text().replace("60,65", "61,65"))
    assert "content hash of --book" in refusal("price --paths 1000 --book book.csv --out run", ranks=2)
    assert "content hash of --book" in refusal("price --paths 2000 --book book.csv --out run")
    assert "--seed is 1 there and 2 here" in refusal("price --paths 1000 --seed 2 --book book.csv --out run")
    assert answer("run") == before


def test_a_finished_job_is_not_computed_again_unless_fresh():
    first = json.loads(run("pi --samples 1e6 --json").out)
    again = run("pi --samples 1000000 --json --cpu-threads 1")
    assert "the result is stored" in again.log.splitlines()[0] and "--fresh" in again.log.splitlines()[0]
    assert (first["run"]["reused"], json.loads(again.out)["run"]["reused"]) == (False, True)
    assert json.loads(again.out)["result"] == first["result"]
    assert not json.loads(run("pi --samples 1e6 --json --fresh").out)["run"]["reused"]
    assert re.fullmatch(r"runs/pi-[0-9a-f]{12}", first["run"]["directory"])


def test_the_summary_has_the_promised_keys():
    printed = json.loads(run("pi --samples 1e6 --json --out run", ranks=2).out)
    assert printed == summary("run")
    assert (printed["schema"], printed["status"], printed["job"]["name"]) == (1, "complete", "pi")
    assert printed["run"]["units_done"] == printed["run"]["units_total"] == "245"
    assert printed["run"]["compute_seconds"] > 0


def test_a_moved_run_resumes_without_its_original_book():
    shutil.copy(DATA / "book_european.csv", "book.csv")
    job = "price --cpu --paths 3e6 --book book.csv"
    whole = answer(compute(job))
    stop_midway(job, out="run")
    os.remove("book.csv")
    os.rename("run", "moved")
    assert answer(compute("price --config moved/job.json")) == whole
    run("resume moved")
    assert answer("moved") == whole


def test_the_command_line_wins_over_a_job_file():
    Path("job.json").write_text('{\n// a comment\n"samples": "2^10", "seed": 5, "cpu": true}')
    options = summary(compute("pi --config job.json --seed 6"))["job"]["options"]
    assert (options["samples"], options["seed"]) == ("1024", "6")
    assert (
        summary(compute("pi --config job.json --batches 2 --batch-size 3"))["job"]["options"]["samples"]
        == "6"
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"sampels": 5}', '"sampels" is not an option'),
        ('{"fresh": true}', "command line only"),
        ('{"job": "price"}', "is for the job price"),
        ('{"samples": 5', "line 1"),
        ("[" * 100000, "nests too deeply"),
        ('{"samples": 5, "samples": 6}', '"samples" is given twice'),
        ('{"batch-size": 5, "Batch_Size": 6}', "is given twice"),
    ],
    ids=["unknown", "fresh", "other", "cut", "deep", "twice", "two spellings"],
)
def test_a_bad_job_file_is_refused(text, cause):
    Path("job.json").write_text(text)
    assert cause in refusal("pi --config job.json")


@pytest.mark.parametrize(
    "example", sorted(ROOT.glob("jobs/*/example.json")), ids=lambda path: path.parent.name
)
def test_each_example_job_file_runs(example):
    assert summary(compute(example.parent.name, "--config", example))["status"] == "complete"


@pytest.mark.parametrize("name", ["", "price", "pi", "slime", "resume", "status", "merge", "devices"])
def test_help_has_examples(name):
    assert f"Examples:\n  furrow {name}" in run(name, "--help").out


def test_devices_lists_every_rank():
    ranks = json.loads(run("devices --json --cpu --cpu-threads 3", ranks=2).out)
    assert [(rank["rank"], rank["cpu_threads"]) for rank in ranks] == [(0, 3), (1, 3)]


def test_a_run_without_a_gpu_says_so_and_an_allocated_gpu_must_work():
    hidden = {"CUDA_VISIBLE_DEVICES": "" if has_gpu() else "0"}
    assert "using the CPU" in run("pi --samples 10", env=hidden).log
    message = refusal("pi", env={"SLURM_GPUS_ON_NODE": 1, "CUDA_VISIBLE_DEVICES": 99})
    assert "has a GPU, but it cannot be used" in message


def test_lone_tasks_from_the_wrong_launcher_are_refused():
    lone = {"PMI_SIZE": 4, "PMI_RANK": 0, "OMPI_MCA_ess_singleton_isolated": 1}
    assert "started 4 tasks, but MPI joined 1" in refusal("pi", env=lone)


SLOW = "probe --cpu --cpu-threads 1 --groups 1 --units 50000"


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_terminal_gets_a_bar_with_the_rate_and_the_time_left(ranks):
    reader, terminal = pty.openpty()
    line = command(SLOW, "--unit-microseconds 20", ranks=ranks, program=PROBE)
    subprocess.run(
        line, stdout=subprocess.DEVNULL, stderr=terminal, env=os.environ | {"TERM": "xterm"}, check=True
    )
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(reader, 4096):
            shown += chunk
    os.close(reader)
    assert re.search(rb"\r\[#+ +\] \d+\.\d%  \S+ units/s  .* left", shown), shown


def test_a_log_gets_plain_lines():
    log = run(SLOW, "--unit-microseconds 40", program=PROBE).log
    assert re.search(r"info: \d+\.\d%  \S+ units/s  .* left\n", log) and "\033" not in log


@pytest.mark.parametrize("job", ["price --paths 1e9", "slime --method scan -n 1 --count 2^48"])
def test_a_cpu_rank_stays_under_100_mb(job):
    # A child starts with its parent's peak, so a small interpreter stands between it and this large one.
    measure = "import os, sys; print(*os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[1:])"
    ended = Started(
        [sys.executable, "-c", measure, *command(job, "--cpu --cpu-threads=2 --time-limit=1s")]
    ).wait(0)
    code, kilobytes = re.search(r"(\d+) resource.*ru_maxrss=(\d+)", ended.out).groups()
    assert os.waitstatus_to_exitcode(int(code)) == 75
    assert int(kilobytes) < 100_000


def test_an_option_that_a_command_does_not_take_is_named():
    assert "--seed" in refusal("resume run --seed 2")
