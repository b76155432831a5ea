"""Minecraft: which worlds have desert pyramids in these five chunks?

A world's 48-bit seed places one pyramid in each region of 32 by 32 chunks, by two draws from Java's
generator. The draws' low three bits depend on the seed's low 20 bits alone. So two searches, of 2^20 and
2^28, do the work of one of 2^48. The chunks are those of the seed 69696969696969.
"""

import furrow

PYRAMIDS = [(-787, -475), (-509, -209), (45, -986), (321, -1010), (1427, -1533)]
MULTIPLIER = 0x5DEECE66D


def advanced(state):
    return (state * MULTIPLIER + 11) & (2**48 - 1)


def fits(seed, modulus):
    """Whether each pyramid's place in its region is right, modulo a divisor of 24."""
    for x, z in PYRAMIDS:
        first = advanced((seed + x // 32 * 341873128712 + z // 32 * 132897987541 + 14357617) ^ MULTIPLIER)
        # This is nextInt(24), but for the one draw in 270 million that Java repeats.
        if (first >> 17) % modulus != x % 32 % modulus:
            return False
        if (advanced(first) >> 17) % modulus != z % 32 % modulus:
            return False
    return True


@furrow.search
def low_bits(low):
    return fits(low, 8)


@furrow.search
def high_bits(high, low):
    return fits(high << 20 | low, 24)


def seeds(**options):
    found = []
    for low in low_bits.run(count=2**20, **options).results["index"]:
        highs = high_bits.run(low=low, count=2**28, **options).results["index"]
        found += [high << 20 | low for high in highs]
    return found


if __name__ == "__main__":
    found = seeds()
    print(len(found), "seeds fit. Is 69696969696969 among them?", 69696969696969 in found)
