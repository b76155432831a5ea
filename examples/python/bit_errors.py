"""Communications: how often does noise flip a bit, as the signal grows stronger?

For binary phase-shift keying in white Gaussian noise, the rate is erfc(sqrt(Eb/N0)) / 2.
"""

import math

import furrow


@furrow.monte_carlo
def bit_errors(random, snr_db):
    """Sends a word of 32 random bits, each as +1 or -1, and gives the share that arrive wrong."""
    noise = math.sqrt(0.5 / 10 ** (snr_db / 10))
    word = random.integers(0, 2**32)
    errors = 0
    for place in range(32):
        bit = word >> place & 1
        received = (1.0 if bit else -1.0) + noise * random.normal()
        errors += (received > 0) != bit
    return errors / 32


def run(samples=10**6, **options):
    return bit_errors.run(snr_db=furrow.sweep([0, 2, 4, 6, 8]), samples=samples, **options)


if __name__ == "__main__":
    curve = run().results
    curve["theory"] = [math.erfc(math.sqrt(10 ** (snr_db / 10))) / 2 for snr_db in curve["snr_db"]]
    print(curve)
