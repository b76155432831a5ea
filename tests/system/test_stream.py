import csv
import re
import signal
import struct
from pathlib import Path

import pytest
from harness import compute, kill, read_csv, refusal, results, run, start, summary, wait_until

ARRAYS_MOVED = {"Copy": 2, "Mul": 2, "Add": 3, "Triad": 3, "Dot": 2, "Nstream": 4}


@pytest.mark.parametrize(
    ("arguments", "functions"),
    [
        ("", list(ARRAYS_MOVED)[:5]),
        ("--float --mibibytes", list(ARRAYS_MOVED)[:5]),
        ("--triad_only", ["Triad"]),
        ("--triad-only", ["Triad"]),
        ("--nstream-only --float", ["Nstream"]),
    ],
)
def test_csv_has_babelstreams_columns_and_arithmetic(arguments, functions, device):
    rows = list(csv.DictReader(run("stream --csv -n 3 -s 100003", arguments, device).out.splitlines()))
    rate, mega = ("max_mibytes_per_sec", 2**20) if "mibi" in arguments else ("max_mbytes_per_sec", 1e6)
    assert list(rows[0]) == [
        "function",
        "num_times",
        "n_elements",
        "sizeof",
        rate,
        "min_runtime",
        "max_runtime",
        "avg_runtime",
    ]
    assert [row["function"] for row in rows] == functions
    for row in rows:
        size = 4 if "float" in arguments else 8
        least, most, mean = (float(row[f"{which}_runtime"]) for which in ("min", "max", "avg"))
        assert int(row["sizeof"]) == size
        assert float(row[rate]) == pytest.approx(ARRAYS_MOVED[row["function"]] * 100003 * size / mega / least)
        # Of three repetitions, the first is dropped.
        assert mean == pytest.approx((least + most) / 2)


@pytest.mark.parametrize("arguments", ["--float", "--float -s 1001 -n 3000", "-s 1 -n 2"])
def test_sound_memory_passes(arguments, device):
    assert summary(compute("stream", arguments, device))["result"]["valid"] is True


def test_one_corrupted_element_fails_the_run():
    """Flips a bit in the memory of the furrow that it started. nstream never writes b, which holds 0.2."""
    started = start("stream --cpu --cpu-threads 1 --nstream-only -s 1e7 -n 150 --out run")
    pid, pattern = started.process.pid, struct.pack("d", 0.2) * 512

    def corrupt():
        kill([pid], signal.SIGSTOP)
        with open(f"/proc/{pid}/mem", "r+b", buffering=0) as memory:
            for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
                first, end = (int(address, 16) for address in line.split()[0].split("-"))
                for address in range(first, end, 2**24) if "rw-p" in line and end - first > 8e7 else []:
                    memory.seek(address)
                    if memory.read(len(pattern)) == pattern:
                        memory.seek(address)
                        memory.write(bytes([pattern[0] ^ 1]))
                        return True
        return False

    def try_once():
        try:
            return corrupt()
        finally:
            kill([pid], signal.SIGCONT)

    wait_until(try_once)
    ended = started.wait(expect=1)
    assert "Validation failed" in ended.out and "the check has failed" in ended.log
    assert summary("run")["result"]["valid"] is False
    assert read_csv("run/results.csv")[0]["flags"] == "invalid"


def test_every_device_of_every_rank_is_measured_or_the_listed_one():
    listed = [line.split()[:2] for line in run("stream --list --cpu", ranks=3).out.splitlines()[1:]]
    assert listed == [["1", "0"], ["2", "1"], ["3", "2"]]
    job = "stream --cpu --triad-only -n 2 -s 1000"
    assert [[row["device"], row["rank"]] for row in results(job, ranks=3)] == listed
    assert [[row["device"], row["rank"]] for row in results(job, "-d 2", ranks=3)] == [listed[1]]
    assert "there is no device 4; --list shows 1 to 3" in refusal(job, "-d 4", ranks=3)


@pytest.mark.gpu
def test_a_gpu_reports_its_share_of_the_peak():
    assert all(0 < float(row["share_of_peak"]) < 1 for row in results("stream -s 2^27 -n 3"))


def test_a_finished_measurement_runs_again():
    first, second = (run("stream -s 1000 -n 5 --csv --out run").out for _ in range(2))
    assert first != second and not summary("run")["run"]["reused"]


def test_a_stopped_measurement_does_not_claim_to_be_saved():
    log = run("stream --cpu -s 1e6 -n 1e5 --time-limit 1ms", expect=75).log
    assert "to start over" in log and "saved" not in log


def test_arrays_that_do_not_fit_are_refused_with_the_sizes(device):
    assert "three arrays of 8000000.0 MB need 24000000.0 MB, and" in refusal("stream -s 1e12", device)


def test_the_ranks_of_a_host_share_its_memory():
    def available():
        return int(re.search(r"MemAvailable:\s*(\d+)", Path("/proc/meminfo").read_text())[1]) * 1024

    # Other tests take and free memory meanwhile.
    before, message, after = available(), refusal("stream --cpu -s 1e12", ranks=4), available()
    share = float(re.search(r"([\d.]+) MB are free", message)[1])
    assert any(share == pytest.approx(free / 4e6, rel=0.3) for free in (before, after))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("-n 1", "--numtimes"), ("-d 0", "--device"), ("--triad_only --nstream_only", "not both")],
)
def test_bad_input_is_named(arguments, message):
    assert message in refusal("stream", arguments)
