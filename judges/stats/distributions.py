"""Student's t and the fair coin. Loading SciPy for these would take a sixth of the time of a comparison."""

import math
from functools import cache
from statistics import NormalDist

_PRECISION = 1e-15
_TINY = 1e-300
_LIKE_NORMAL = 1e7
"""With more degrees of freedom, t is the normal distribution to seven digits."""


def t_tail(statistic: float, degrees: float) -> float:
    """The chance of a t this far from zero or further, on one side."""
    if degrees > _LIKE_NORMAL:
        return NormalDist().cdf(-abs(statistic))
    return _beta_share(degrees / (degrees + statistic**2), degrees / 2, 0.5) / 2


@cache
def t_critical(degrees: float) -> float:
    """Student's t for a 95% interval."""
    low, high = 1.0, 2.0
    while t_tail(high, degrees) > 0.025:
        low, high = high, 2 * high
    while high - low > 1e-12 * high:
        middle = (low + high) / 2
        low, high = (middle, high) if t_tail(middle, degrees) > 0.025 else (low, middle)
    return high


def coin_tail(heads: int, throws: int) -> float:
    """The chance of at most so many heads from a fair coin."""
    return 1.0 if heads >= throws else _beta_share(0.5, throws - heads, heads + 1)


def _beta_share(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22) and Lentz's method."""
    if not 0 < x < 1:
        return float(x >= 1)
    if x > (a + 1) / (a + b + 2):  # The fraction converges quickly only below this.
        return 1 - _beta_share(1 - x, b, a)
    front = math.exp(math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b) + a * math.log(x) + b * math.log1p(-x)) / a
    fraction, upper, lower, step, change = 1.0, 1.0, 0.0, 0, 0.0
    while abs(change - 1) > _PRECISION:
        step += 1
        m = step // 2
        numerator = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        term = numerator * x / ((a + step - 1) * (a + step))
        lower = 1 / ((1 + term * lower) or _TINY)
        upper = (1 + term / upper) or _TINY
        change = upper * lower
        fraction *= change
    return front / fraction
