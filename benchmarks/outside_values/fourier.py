"""Europeans, digitals and geometric Asians: one contour integral of the moment generating function."""

# mypy: disable-error-code="import-not-found, import-untyped"
import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .terms import Option, Surface

Complex: TypeAlias = NDArray[np.complex128]


def weighted_intervals(option: Option, level: int) -> list[tuple[float, float]]:
    """From the last to the first: its length, and the weight of its return in the log of what is paid on."""
    if option.product != "asian":
        return [(option.life, 1)]
    if option.fixings:
        return [(time, (k + 1) / option.fixings) for k, time in enumerate(reversed(option.intervals))]
    count = 32 << level
    return [(option.life / count, (k + 0.5) / count) for k in range(count)]


def exponents(option: Option, z: Complex, level: int) -> tuple[Complex, Complex]:
    """a and b, where E[(X / spot)^z] = exp(a + b v0) and X is what the option pays on."""
    a, b = np.zeros_like(z), np.zeros_like(z)
    for time, weight in weighted_intervals(option, level):
        w = weight * z
        a = a + (option.rate - option.dividend) * w * time
        if option.model == "heston":
            # b follows a Riccati equation with constant coefficients, whose roots are `low` and `high`.
            square = option.heston_xi**2
            pull = option.heston_kappa - option.heston_rho * option.heston_xi * w
            gap = np.sqrt(pull**2 - square * w * (w - 1))
            low, high = (pull - gap) / square, (pull + gap) / square
            start = (b - low) / (b - high)
            end = start * np.exp(-gap * time)
            b = (low - high * end) / (1 - end)
            integral = low * time - 2 / square * np.log((1 - end) / (1 - start))
            a = a + option.heston_kappa * option.heston_theta * integral
        else:
            jump = np.expm1(option.jump_mean * w + (option.jump_vol * w) ** 2 / 2)
            jumps = option.jump_rate * (jump - w * (option.jump_growth - 1))
            a = a + (option.vol**2 / 2 * w * (w - 1) + jumps) * time
    return a, b


def payoff_transform(option: Option, z: Complex) -> Complex:
    """The payoff's Mellin transform in X / strike."""
    if option.product == "cash-digital":
        return option.sign * option.cash / z
    if option.product == "asset-digital":
        return option.sign * option.strike / (z - 1)
    return option.strike / (z * (z - 1))


def log_size(option: Option, z: Complex) -> NDArray[np.float64]:
    with np.errstate(all="ignore"):
        a, b = exponents(option, z, 0)
    power = a + b * option.heston_v0 + z * math.log(option.spot / option.strike)
    return np.asarray(power.real + np.log(abs(payoff_transform(option, z))))


def contour(option: Option) -> tuple[float, float]:
    """Where it crosses the real axis, and how high it must go. Near the saddle point the integrand is no
    larger than the price, so a far strike loses no digits."""
    distances = np.geomspace(0.1, 1e4, 1200)
    crossings = (1 + distances if option.sign > 0 else -distances).astype(np.complex128)
    sizes = log_size(option, crossings)
    saddle = int(np.argmin(sizes[1:] < sizes[:-1]))
    # Heston's moments may explode just past the saddle.
    index = max(saddle - 10, 0)
    heights = np.geomspace(1, 1e6, 120)
    matters = log_size(option, crossings[index] + 1j * heights) > sizes[index] - 45
    return crossings[index].real, 1.2 * heights[matters].max()


def surface(option: Option, unbumped: Option, level: int) -> Surface:
    crossing, height = contour(unbumped)
    s, step = np.linspace(0, math.asinh(height), 4001 + (2000 << level), retstep=True)
    z = crossing + 1j * np.sinh(s)
    weights = np.cosh(s) * step / math.pi * payoff_transform(option, z) * math.exp(-option.rate * option.life)
    weights[0] /= 2
    a, b = exponents(option, z, level)
    return lambda spot, v0: float(
        np.sum(weights * np.exp(a + b * v0 + z * math.log(spot / option.strike))).real
    )
