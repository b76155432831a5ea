import math

import pytest
from harness import compute, refusal, results, summary


@pytest.mark.parametrize("samples", [1001, 10**8 + 1])
def test_the_estimate_is_within_its_error_bar(device, samples):
    result = summary(compute("pi --samples", samples, device))["result"]
    assert result["samples"] == str(samples)
    assert result["pi"] == 4 * int(result["hits"]) / samples
    assert result["std_error"] == pytest.approx(math.sqrt(math.pi * (4 - math.pi) / samples), rel=0.1)
    assert abs(result["pi"] - math.pi) < 4.5 * result["std_error"]


def test_a_smaller_run_is_a_prefix_of_a_larger_one():
    hits = [int(summary(compute("pi --samples", samples))["result"]["hits"]) for samples in range(4090, 4102)]
    assert {after - before for before, after in zip(hits, hits[1:], strict=False)} <= {0, 1}


def test_batches_are_another_way_to_give_the_samples():
    assert (
        summary(compute("pi --batches 3 --batch-size 1000"))["job"]
        == summary(compute("pi --samples 3e3"))["job"]
    )


@pytest.mark.cuda
@pytest.mark.parametrize("engine", ["philox", "xorwow", "mrg32k3a"])
def test_an_engine_gives_one_stream_however_it_is_split(engine, device):
    job = ["pi --samples 20000003 --engine", engine]
    whole = summary(compute(*job, "--method compact --cpu --cpu-threads 1"))["result"]
    assert summary(compute(*job, "--method two-stage", device, ranks=3))["result"] == whole
    assert whole["samples"] == "20000003" and abs(whole["pi"] - math.pi) < 4.5 * whole["std_error"]


@pytest.mark.cuda
def test_the_comparison_times_each_method_against_the_cpu(device):
    rows = results("pi --compare --samples 1000001", device, ranks=2)
    cpu = {row["engine"]: row for row in rows if row["method"] == "cpu"}
    assert len(rows) == 10 and len({row["pi"] for row in cpu.values()}) == 3
    for row in rows:
        assert abs(float(row["pi"]) - math.pi) < 4.5 * float(row["std_error"])
        assert row["method"] == "fused" or row["pi"] == cpu[row["engine"]]["pi"]
        assert float(row["speedup"]) == pytest.approx(
            float(cpu[row["engine"]]["seconds"]) / float(row["seconds"])
        )


def test_only_philox_is_fused():
    assert "is for philox alone" in refusal("pi --engine xorwow --method fused")
