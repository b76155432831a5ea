"""Finance: what loss does a portfolio of loans exceed once in a thousand years?

This is Vasicek's model: a borrower defaults when a mix of the economy's luck and their own falls below a
threshold. Given the economy, defaults are independent, so `exact_distribution` can give the answer without
sampling.
"""

import math
from statistics import NormalDist

import numpy

import furrow

LOANS = numpy.arange(100)
EXPOSURES = 1.0 + LOANS * 7 % 10
THRESHOLDS = numpy.array([NormalDist().inv_cdf(chance) for chance in 0.005 + 0.0003 * LOANS])
CORRELATION = 0.2


@furrow.monte_carlo
def credit_loss(random, exposures, thresholds, correlation, losses):
    """One year's loss."""
    economy = math.sqrt(correlation) * random.normal()
    own_share = math.sqrt(1 - correlation)
    loss = 0
    for loan in range(len(exposures)):
        if economy + own_share * random.normal() < thresholds[loan]:
            loss += exposures[loan]
    losses.add(loss)
    return loss


def run(samples=10**6, **options):
    portfolio = {"exposures": EXPOSURES, "thresholds": THRESHOLDS, "correlation": CORRELATION}
    return credit_loss.run(**portfolio, losses=furrow.Quantiles(), samples=samples, **options)


def exact_distribution():
    """The chance that the loss is at most 0, 1, 2, ..., by adding a loan at a time for each state of the
    economy."""
    economies = numpy.linspace(-8, 8, 161)
    chances = numpy.zeros((int(EXPOSURES.sum()) + 1, len(economies)))
    chances[0] = numpy.exp(-(economies**2) / 2)
    for exposure, threshold in zip(EXPOSURES, THRESHOLDS, strict=True):
        luck_needed = (threshold - math.sqrt(CORRELATION) * economies) / math.sqrt(1 - CORRELATION)
        default = numpy.array([NormalDist().cdf(luck) for luck in luck_needed])
        chances = chances * (1 - default) + numpy.roll(chances, int(exposure), axis=0) * default
    return chances.sum(axis=1).cumsum() / chances.sum()


if __name__ == "__main__":
    result, exact = run(), exact_distribution()
    for level in 0.9, 0.99, 0.999:
        print(f"{level:.1%}: {result.quantile('losses', level):.0f}, and exactly {exact.searchsorted(level)}")
