"""furrow as a library, in the program of tests/support/caller."""

import csv
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from building import BUILD, shell
from harness import BIN, ROOT, answer, compute, run, start, summary

CALLER = BIN / "caller"
STAND_IN = BIN / "caller-stand-in"
WAYS = pytest.mark.parametrize(("mpi", "ranks"), [("none", None), ("single", 2), ("multiple", 3)])


def play(mpi, scenarios, ranks=None):
    """Every rank must come to its end, and nothing may be printed."""
    ended = run(mpi, scenarios, ranks=ranks, program=CALLER)
    assert (ended.out, ended.log) == ("", "")
    assert len(list(Path().glob("ended-*"))) == (ranks or 1)


def read_outcome(path):
    """Its result and its rows, with the types that they have in C++."""
    kinds = [lambda: None, bool, int, str, float, str]  # summary.json holds a u64 as text.
    lines = [json.loads(line) for line in Path(path).read_text().splitlines()]
    typed = [(line[0], [kinds[kind](*value) for kind, *value in line[1:]]) for line in lines]
    result = dict(cells for kind, cells in typed if kind == "result")
    return result, [cells for kind, cells in typed if kind == "row"]


def is_written_as(value, cell):
    if isinstance(value, float):
        return value == float(cell)
    return cell == ("" if value is None else json.dumps(value) if isinstance(value, bool) else str(value))


def check_values(mpi, ranks):
    Path("given.csv").write_text(
        "id,product,type,spot,strike,maturity,rate,vol,fixings,average,quantity\n"
        '"a, b",european,call,100,105,0.5,4%,25%,,,3\nc,asian,put,100,100,1,4%,25%,12,arithmetic,-2\n'
    )
    jobs = {
        "price": "--paths 3000 --greeks --book given.csv",
        "pi": "--samples 100001",
        "slime": "--world-seed -5 --min-count 28 --area 0 0 99 99",
    }
    play(mpi, "values", ranks)
    for job, options in jobs.items():
        expected = compute(job, options, "--cpu")
        assert answer(job) == answer(expected)
        table = list(csv.reader((expected / "results.csv").read_text().splitlines()))
        assert len(table) > 1
        outcomes = list(Path().glob(f"{job}-*-[0-9]"))
        assert len(outcomes) == 4 * (ranks or 1)
        assert len({outcome.read_text() for outcome in outcomes}) == 1
        result, rows = read_outcome(outcomes[0])
        assert result == summary(expected)["result"]
        for row, line in zip(rows, table, strict=True):
            assert all(is_written_as(value, cell) for value, cell in zip(row, line, strict=True)), row
    for rank in range(ranks or 1):
        assert Path(f"price-memory-{rank}-risk.csv").read_bytes() == Path("price/risk.csv").read_bytes()
    assert not Path("runs").exists()


@WAYS
def test_every_rank_gets_the_values_that_the_command_line_writes(mpi, ranks):
    check_values(mpi, ranks)


@pytest.mark.skipif(not Path("/usr/share/i18n/locales/de_DE").exists(), reason="no locales")
def test_a_program_whose_locale_has_a_decimal_comma_gets_the_same_values(monkeypatch):
    shell("localedef", "-i", "de_DE", "-f", "ISO-8859-1", Path.cwd() / "de_DE")
    monkeypatch.setenv("LOCPATH", str(Path.cwd()))
    monkeypatch.setenv("LC_ALL", "de_DE")
    check_values("none", None)


@WAYS
def test_a_run_stops_goes_on_grows_splits_and_merges(mpi, ranks):
    play(mpi, "stops grow-split-merge", ranks)


@WAYS
def test_a_failed_run_leaves_the_next_unharmed(mpi, ranks):
    play(mpi, "failures full-disk", ranks)


@pytest.mark.parametrize("mpi", ["single", "multiple"])
def test_two_halves_run_at_once_and_their_own_messages_are_left_alone(mpi):
    play(mpi, "halves", 4)


@pytest.mark.parametrize(("mpi", "ranks"), [("none", None), ("multiple", 2)])
def test_two_threads_each_run_jobs(mpi, ranks):
    play(mpi, "threads", ranks)


def test_a_silent_rank_is_an_exception_on_the_others():
    ended = start("multiple silent-rank", ranks=3, program=CALLER).wait()
    assert sorted(path.name for path in Path().glob("ended-*")) == ["ended-0", "ended-2"], ended.log
    assert [attempt["outcome"] for attempt in summary("silent")["run"]["attempts"]][1:] == ["complete"]


@pytest.mark.parametrize(("mpi", "ranks"), [("none", None), ("multiple", 2)])
def test_a_hundred_runs_leak_nothing(mpi, ranks, monkeypatch):
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0")  # It counts as memory in use.
    play(mpi, "leaks", ranks)


@pytest.fixture(
    params=[pytest.param(CALLER, marks=pytest.mark.gpu(alone=True)), STAND_IN], ids=["gpu", "stand-in"]
)
def on_gpu(request):
    if not request.param.exists():
        pytest.skip("the stand-in needs the CUDA Toolkit and GCC")
    return request.param


def test_a_hundred_runs_on_a_gpu_leak_nothing(on_gpu):
    run("none gpu-leaks", program=on_gpu)
    assert Path("ended-0").exists()
    assert "CPU" not in summary("run-115")["run"]["devices"]


def test_a_failed_run_gives_back_what_nccl_held(on_gpu):
    if "without NCCL" in run("--version").out:
        pytest.skip("built without NCCL")
    run("none nccl-failures", program=on_gpu)
    assert Path("ended-0").exists()


def test_only_the_command_line_can_exit_print_or_change_the_process():
    """The command line is the batch `front`, and every other object of the runner lies below it."""
    forbidden = re.compile(
        r"_?_?exit|_Exit|quick_exit|abort|raise|(__sysv_)?signal|sigaction|sigprocmask|pthread_sigmask|"
        r"stdout|stderr|(__)?v?printf(_chk)?|puts|putchar|perror|std::w?(cout|cerr|clog)|spdlog::.*|"
        r"setenv|unsetenv|putenv|chdir|umask|setlocale|MPI_(Init|Init_thread|Finalize|Abort)"
    )
    used = {}
    for archive in BUILD.glob("src/libfurrow_*.a"):
        for line in shell("nm", "--undefined-only", "--demangle", "--print-file-name", archive).splitlines():
            place, _, symbol = line.partition(" U ")
            if forbidden.fullmatch(symbol):
                used.setdefault(place.split(":")[-2], set()).add(symbol)
    assert used.pop("front.cpp.o") >= {"_Exit", "sigaction", "stdout", "setenv", "MPI_Finalize"}
    assert not used


def test_an_include_that_goes_upwards_fails_the_build():
    for folder in ("cmake", "include", "src"):
        shutil.copytree(ROOT / folder, Path("copy") / folder)
    lists = (ROOT / "CMakeLists.txt").read_text()
    Path("copy/CMakeLists.txt").write_text(lists[: lists.index("add_subdirectory(jobs)")])
    shell("cmake", "-S", "copy", "-B", "build", "-G", "Ninja", "-DFURROW_CUDA=OFF")
    shell("cmake", "--build", "build", "--target", "furrow_layers")
    for name, line in [("work/ledger.hpp", '"store/file.hpp"'), ("run/loop.cpp", '"../cli/signals.hpp"')]:
        file = Path("copy/src") / name
        text = file.read_text()
        file.write_text(f"#include {line}\n{text}")
        ended = subprocess.run(
            ["ninja", "-C", "build", "furrow_runner"], capture_output=True, text=True, check=False
        )
        assert ended.returncode != 0
        assert f"{name} includes" in " ".join(ended.stdout.split())
        file.write_text(text)
