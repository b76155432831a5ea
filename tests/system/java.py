"""Slime chunks from the specification of java.util.Random, sharing nothing with furrow."""

MASK = 2**48 - 1


def int32(value):
    return (value + 2**31) % 2**32 - 2**31


class Random:
    def __init__(self, seed):
        self.state = (seed ^ 0x5DEECE66D) & MASK

    def next(self, bits):
        self.state = (self.state * 0x5DEECE66D + 11) & MASK
        return int32(self.state >> (48 - bits))

    def next_int(self, bound):
        while True:
            bits = self.next(31)
            if int32(bits - bits % bound + bound - 1) >= 0:
                return bits % bound

    def next_long(self):
        return ((self.next(32) << 32) + self.next(32) + 2**63) % 2**64 - 2**63


def chunk_term(x, z):
    return int32(x * x * 4987142) + int32(x * 5947611) + int32(z * z) * 4392871 + int32(z * 389711)


def is_slime(seed, x, z):
    return Random((seed + chunk_term(x, z)) ^ 987234911).next_int(10) == 0


def shows(seed, x, z, pattern):
    return all(
        cell in "_?" or is_slime(seed, x + dx, z + dz) == (cell in "S#")
        for dz, row in enumerate(pattern.split("/"))
        for dx, cell in enumerate(row)
    )


def hash_code(text):
    units = text.encode("utf-16-be")
    value = 0
    for high, low in zip(units[::2], units[1::2], strict=True):
        value = int32(31 * value + 256 * high + low)
    return value
