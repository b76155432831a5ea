"""The job `walk` of tests/support/forms, in NumPy, with Philox from its paper."""

from collections import defaultdict

import numpy as np

LOW_32 = 2**32 - 1


def split_mix(state, word):
    z = ((state ^ word) + 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def philox(key, lanes, draws):
    a, b, c, d = draws, np.zeros_like(lanes), lanes, np.zeros_like(lanes)
    for turn in range(10):
        first, second = a * 0xD2511F53, c * 0xCD9E8D57
        a, b, c, d = (
            second >> 32 ^ b ^ (key + turn * 0x9E3779B9) & LOW_32,
            second & LOW_32,
            first >> 32 ^ d ^ ((key >> 32) + turn * 0xBB67AE85) & LOW_32,
            first & LOW_32,
        )
    return np.stack([a, b, c, d])


class Streams:
    """One for each sample."""

    def __init__(self, seed, samples):
        self.key = split_mix(split_mix(0, seed), 0)
        self.taken = np.zeros(samples, np.uint64)
        self.finer = (
            philox(self.key, np.arange(samples, dtype=np.uint64), self.taken)[3] * 0x6A09E667 & LOW_32
        )

    def uniform(self, samples):
        taken = self.taken[samples]
        words = np.choose((taken % 4).astype(int), philox(self.key, samples.astype(np.uint64), taken // 4))
        bits = words << 20 | self.finer[samples] >> 12
        self.taken[samples] += 1
        self.finer[samples] = words * 0x9E3779B9 & LOW_32
        return (bits + 0.5) / 2**52


def walk(samples, seed=1, stop=0.3, scale=1, spread=0, weight=1):
    """Each sample's values by name, and the samples, values and weights that each collector gets."""
    random, going = Streams(seed, samples), np.arange(samples)
    place, steps, added = random.uniform(going) - 0.5, np.zeros(samples), defaultdict(list)

    def add(name, which, values, weights=1.0):
        added[name].append((which, values, np.broadcast_to(weights, values.shape)))

    while going.size:
        steps[going] += 1
        place[going] += 2 * random.uniform(going) - 1
        share = random.uniform(going)
        detour = going[share < 0.25]
        place[detour] += random.uniform(detour)
        add("visits", detour, place[detour])
        place[detour] -= random.uniform(detour)
        add("visits", going, place[going])
        add("charges", going, place[going], weight * (share - 0.25))
        add("places", going, scale * place[going], weight * share)
        ends = random.uniform(going) < stop
        values = np.where(share < 0.1, 0, scale * place[going] * np.exp(spread * (share - 0.5)))
        add("ends", going[ends], values[ends])
        going = going[~ends]
    return {"place": place, "steps": steps}, {
        name: [np.concatenate(column) for column in zip(*calls, strict=True)] for name, calls in added.items()
    }


def histogram(added, samples, low, high, bins):
    """The mean of what a sample adds to each bin, and its standard error."""
    which, values, weights = (column[(added[1] >= low) & (added[1] < high)] for column in added)
    cells, cell_of = np.unique(
        which * bins + ((values - low) / (high - low) * bins).astype(int), return_inverse=True
    )
    totals = np.bincount(cell_of, weights)
    means, squares = (np.bincount(cells % bins, terms, bins) / samples for terms in (totals, totals**2))
    return means, np.sqrt((squares - means**2) / (samples - 1))


def quantiles(values, weights, shares):
    """The lowest values at which the weights reach those shares of their sum."""
    order = np.argsort(values)
    sums = np.cumsum(np.asarray(weights)[order])
    return np.asarray(values)[order][np.searchsorted(sums, np.asarray(shares) * sums[-1])]
