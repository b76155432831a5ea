import math

import pytest
from harness import compute, summary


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
