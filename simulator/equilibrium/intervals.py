"""Standard errors and confidence intervals."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from simulator.arrays import Floats

# A `side` picks a figure or one end of its interval, as in: figure + side × margin.
LOWER = -1
MEASURED = 0
UPPER = 1
SIDES = {"": MEASURED, "_low": LOWER, "_high": UPPER}  # by the ending that the figure's name has in files


def standard_error(samples: Floats) -> Floats:
    """The standard error of the mean of independent samples, which run along the first axis."""
    return np.asarray(samples.std(axis=0, ddof=1) / np.sqrt(len(samples)))


def jackknife_error(estimates: Sequence[Floats]) -> Floats:
    """The standard error of a figure, from n estimates that each left out one block of data: √((n − 1) × variance)."""
    return np.asarray(np.sqrt((len(estimates) - 1) * np.var(estimates, axis=0)))


def critical_value(confidence: float, samples: int, together: int = 1) -> float:
    """How many standard errors an interval reaches to each side of a mean, by Student's t.

    By Bonferroni's bound, `together` intervals all hold at this confidence if they share the chance of a miss equally.
    """
    from scipy.special import stdtrit

    tails = 2 * max(together, 1)
    chance_in_each_tail = (1 - confidence) / tails
    return float(-stdtrit(samples - 1, chance_in_each_tail))


def wilson(share: Floats, trials: Floats | int, confidence: float) -> tuple[Floats, Floats]:
    """The lower and upper ends of Wilson's interval for a share p that was observed in n trials.

    With z the normal quantile and k = z² / n, they are (p + k/2 ± √(k·p·(1 − p) + k²/4)) / (1 + k).
    """
    z = NormalDist().inv_cdf(0.5 + confidence / 2)
    k = z**2 / np.asarray(trials)
    middle = share + k / 2
    half_width = np.sqrt(k * share * (1 - share) + k**2 / 4)
    low = (middle - half_width) / (1 + k)
    high = (middle + half_width) / (1 + k)
    # Rounding must not leave the share outside its own interval.
    return np.clip(low, 0, share), np.clip(high, share, 1)
