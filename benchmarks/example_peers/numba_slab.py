"""The slab in Numba. Prints its samples a second, and the share transmitted.

numba_slab.py THICKNESS ALBEDO BINS SECONDS
"""

import importlib
import math
import sys
import time
from typing import Any

import numpy

BATCH = 10**6


def send(random: Any, samples: int, thickness: float, albedo: float, depths: Any) -> tuple[int, int]:
    transmitted = reflected = 0
    for _ in range(samples):
        depth, cosine = 0.0, 1.0
        while True:
            depth -= cosine * math.log(random.random())
            if depth > thickness or depth < 0:
                transmitted += depth > 0
                reflected += depth < 0
                break
            if random.random() > albedo:
                if depths is not None and depth < 2:
                    depths[int(depth / 2 * len(depths))] += 1
                break
            cosine = 2 * random.random() - 1
    return transmitted, reflected


def main(thickness: float, albedo: float, bins: float, seconds: float) -> None:
    compiled = importlib.import_module("numba").njit(fastmath=True)(send)
    random = numpy.random.Generator(numpy.random.SFC64(1))  # The fastest of NumPy's.
    depths = numpy.zeros(int(bins), "int64") if bins else None
    compiled(random, 1, thickness, albedo, depths)
    started, samples, transmitted = time.perf_counter(), 0, 0
    while (taken := time.perf_counter() - started) < seconds:
        transmitted += compiled(random, BATCH, thickness, albedo, depths)[0]
        samples += BATCH
    print(samples / taken, transmitted / samples)


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
