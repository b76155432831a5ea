"""Farms by plain loops over Java's rule, sharing nothing with furrow."""

import subprocess

import java
import numpy as np
from harness import BIN

FARM = [(dx, dz) for dx in range(-8, 9) for dz in range(-8, 9) if 1 < dx * dx + dz * dz <= 64]
LOWS = 2**18


def chunks_around(seed, x, z):
    return sum(java.is_slime(seed, x + dx, z + dz) for dx, dz in FARM)


def blocks_around(seed, x, z):
    near = range(-128, 129)
    slime = {
        (i, j)
        for i in range((x - 128) // 16, (x + 144) // 16)
        for j in range((z - 128) // 16, (z + 144) // 16)
        if java.is_slime(seed, i, j)
    }
    return sum(
        24**2 < i * i + j * j <= 128**2 and ((x + i) // 16, (z + j) // 16) in slime
        for i in near
        for j in near
    )


def best_stand(seed, x, z):
    """Its x, z and blocks."""
    chunks = np.array([[java.is_slime(seed, x + i, z + j) for j in range(-9, 10)] for i in range(-9, 10)])
    land = chunks.repeat(16, 0).repeat(16, 1)
    squares = np.add.outer(np.arange(-128, 129) ** 2, np.arange(-128, 129) ** 2)
    ring = (squares > 24**2) & (squares <= 128**2)
    less, i, j = min(
        (-np.count_nonzero(land[i : i + 257, j : j + 257] & ring), i, j) for i in range(48) for j in range(48)
    )
    return 16 * (x - 1) + i, 16 * (z - 1) + j, -less


def richest_pairs(count, x0, z0, x1, z1):
    """Each one's even chunks, low bits, x and z."""
    states = (np.arange(2 * LOWS) ^ 987234911 ^ 0x5DEECE66D) % LOWS * 0x5DEECE66D + 11
    is_even = (1 - (states >> 17) % 2).astype(np.uint8)
    pairs = []
    for x in range(x0, x1 + 1):
        for z in range(z0, z1 + 1):
            evens = np.zeros(LOWS, np.uint8)
            for dx, dz in FARM:
                evens += is_even[java.chunk_term(x + dx, z + dz) % LOWS :][:LOWS]
            pairs += [(-int(evens[low]), int(low), x, z) for low in np.argsort(~evens, kind="stable")[:count]]
    return [(-less, *rest) for less, *rest in sorted(pairs)[:count]]


def farms_of_pair(place, x, z, least):
    """The seed, x, z and count of each, from all 2^30 seeds of the centre's pair at that place."""
    lines = subprocess.check_output([BIN / "plain-pair", *map(str, (place, x, z, least))], text=True)
    return {(int(seed), x, z, int(count)) for seed, count in map(str.split, lines.splitlines())}


def farms_in(rows, columns="seed x z count"):
    return [tuple(int(row[name]) for name in columns.split()) for row in rows]


def best_first(farms):
    return sorted(farms, key=lambda farm: (-farm[3], farm))
