"""The bonuses at which a profile holds. Pay follows from scores, so this needs no new simulation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simulator.arrays import TIE, Bools, Floats
from simulator.bisection import bisect
from simulator.equilibrium.intervals import LOWER, UPPER
from simulator.equilibrium.moves import Moves
from simulator.equilibrium.verdict import ROUNDING, Check

# Where workers mind risk, these multiples of the largest cost are tried as bonuses. They are a judgement: wide enough
# for any bonus that someone would pay, and so close (19% apart) that a range seldom slips between two of them.
_MULTIPLES_OF_COST = 2.0 ** np.arange(-12, 16.1, 0.25)
_HALVINGS = 20  # these place an end of the range to a millionth of the gap between two tried bonuses
_LEAST_RISE = TIE / 1000  # a gain that grows more slowly than this with the bonus sets no upper limit


@dataclass(frozen=True)
class BonusRange:
    low: float
    high: float  # may be infinite

    def __and__(self, other: "BonusRange") -> "BonusRange | None":
        """The bonuses that lie in both ranges, or None if there are none."""
        low = max(self.low, other.low)
        high = min(self.high, other.high)
        return BonusRange(low, high) if low <= high else None


@dataclass(frozen=True)
class BonusRanges:
    """A profile holds inside `holds` and fails outside `not_failing`. In between, neither has been shown."""

    holds: BonusRange | None
    not_failing: BonusRange | None


def bonus_ranges(check: Check) -> BonusRanges:
    return BonusRanges(holds=bonus_range(check, UPPER), not_failing=bonus_range(check, LOWER))


def bonus_range(
    check: Check, side: int = UPPER, *, tolerant: bool = True, among: Bools | None = None
) -> BonusRange | None:
    """The bonuses at which no deviation gains, or None if one always does.

    `side` says how a gain is judged. Its UPPER bound gives the bonuses at which the verdict is `holds`, its LOWER bound
    those at which it is not `fails`, and MEASURED leaves doubt out. If `tolerant`, a gain within the tolerance counts
    as none. `among` [role, S] picks the strategies that count, and then leaving does not.
    """
    counted = check.moves.is_open if among is None else check.moves.among(among)
    return range_against(check.moves, counted, side, tolerant=tolerant)


def range_against(moves: Moves, counted: Bools, side: int, *, tolerant: bool) -> BonusRange | None:
    """The bonuses at which none of the `counted` moves [role, M] gains."""
    if moves.better_map and side == UPPER:
        return None
    if side == LOWER:
        counted = counted & ~moves.keeps_strategy
    tolerance = moves.tolerance if tolerant else np.zeros_like(moves.tolerance)
    # A verdict forgives ROUNDING. Using only half of that keeps the ends of the range inside it.
    allowed_gain = tolerance + ROUNDING / 2
    if moves.risky_scores is None:
        return _solved_range(moves, side, counted, allowed_gain)
    return _searched_range(moves, side, counted, allowed_gain)


def _solved_range(moves: Moves, side: int, counted: Bools, allowed_gain: Floats) -> BonusRange | None:
    """The exact range for workers who do not mind risk, whose gains are linear in the bonus.

    A deviation gains bonus × slope + saving, where the slope is its lead in score. So it is deterred where
    bonus × slope ≤ room, with room = allowed gain − saving. A deviation that scores worse sets a least bonus, and one
    that scores better sets a greatest.
    """
    measured = moves.measured
    slope = (measured.lead + side * moves.critical * measured.lead_se)[counted]
    room = (allowed_gain - moves.saving)[counted]
    scores_worse = slope < -TIE
    scores_better = slope > _LEAST_RISE

    # No bonus deters a deviation that saves money and scores no worse.
    if not (room[~scores_worse] >= 0).all():
        return None
    low = (room[scores_worse] / slope[scores_worse]).max(initial=0)
    high = (room[scores_better] / slope[scores_better]).min(initial=math.inf)
    if low > high:
        return None
    return BonusRange(float(low), float(high) if high > TIE else 0.0)


def _searched_range(moves: Moves, side: int, counted: Bools, allowed_gain: Floats) -> BonusRange | None:
    """The range for workers who mind risk, found by trying bonuses, since a larger bonus also brings more risk.

    The profile may hold in several stretches. This is the one around the game's own bonus, or else the lowest.
    """

    def holds(bonus: float) -> bool:
        deterred = moves.at_bonus(bonus).bound(side) <= allowed_gain
        return bool(deterred[counted].all())

    def edge(outward: Sequence[float], limit: float) -> float:
        """Where the profile stops holding along these bonuses, of which the first holds, or else the limit."""
        last_held = outward[0]
        for bonus in outward:
            if not held[bonus]:
                return bisect(holds, passing=last_held, failing=bonus, halvings=_HALVINGS).passing
            last_held = bonus
        return limit

    own_bonus = moves.game.contract.bonus
    largest_cost = float(np.abs(moves.costs).max())
    scale = largest_cost if largest_cost > 0 else 1.0
    tried: list[float] = np.unique([0, own_bonus, *(scale * _MULTIPLES_OF_COST)]).tolist()
    held = {bonus: holds(bonus) for bonus in tried}
    holding = [bonus for bonus in tried if held[bonus]]
    if not holding:
        return None
    inside = own_bonus if held[own_bonus] else holding[0]
    downward = [bonus for bonus in reversed(tried) if bonus <= inside]
    upward = [bonus for bonus in tried if bonus >= inside]
    return BonusRange(edge(downward, limit=0.0), edge(upward, limit=math.inf))
