"""Standard errors and intervals."""

from statistics import NormalDist

import numpy as np

from simulator.arrays import Floats

SIDES = {"": 0, "_low": -1, "_high": 1}  # a figure and its bounds, by the ending of their names


def standard_error(samples: Floats) -> Floats:
    """Of the mean along the first axis."""
    return np.asarray(samples.std(axis=0, ddof=1) / np.sqrt(len(samples)))


def critical_value(confidence: float, samples: int, together: int = 1) -> float:
    """Standard errors to each side so that `together` intervals hold jointly (Student, Bonferroni)."""
    from scipy.special import stdtrit

    return float(-stdtrit(samples - 1, (1 - confidence) / (2 * max(together, 1))))


def wilson(share: Floats, trials: Floats | int, confidence: float) -> tuple[Floats, Floats]:
    """Wilson's interval for an observed share."""
    room = NormalDist().inv_cdf(0.5 + confidence / 2) ** 2 / np.asarray(trials)
    middle, half = share + room / 2, np.sqrt(room * share * (1 - share) + room**2 / 4)
    return np.clip((middle - half) / (1 + room), 0, share), np.clip((middle + half) / (1 + room), share, 1)
