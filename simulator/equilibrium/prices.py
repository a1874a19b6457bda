"""What effort may cost the worker, and what buying it costs the requester.

Every figure comes from the check of the profile in which all make an effort, and is per label. They are defined in
docs/explanation/contract.md.
"""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import TIE, Floats, ratio
from simulator.equilibrium.bonuses import range_against
from simulator.equilibrium.intervals import LOWER, MEASURED, UPPER
from simulator.equilibrium.moves import Moves
from simulator.equilibrium.verdict import Check


@dataclass(frozen=True)
class EffortPrice:
    """The fields have the names that they have in files. A figure is None where it cannot be known."""

    critical_cost: float | None  # the highest cost at which effort beats every move that takes less of it
    critical_cost_low: float | None
    critical_cost_high: float | None
    min_bonus: float | None  # the least bonus at which nobody gains by deviating
    min_bonus_low: float | None
    min_bonus_high: float | None
    min_pay: float | None  # the mean pay at that bonus, with no fixed pay
    min_pay_low: float | None
    min_pay_high: float | None
    pay_spread: float | None  # the standard deviation of one worker's pay between batches, at that bonus
    leak_bits: float | None  # what a worker's reference tells of a peer's label, beyond the truth


@dataclass(frozen=True)
class CostLimits:
    """One group makes an effort if its `cost` lies between `least_cost` and `critical_cost`."""

    cost: float
    critical_cost: float
    critical_cost_low: float
    critical_cost_high: float
    least_cost: float | None  # None where no cost would do


def effort_price(effort: Check) -> EffortPrice:
    """The price of effort for the whole crowd, which is set by the group that is hardest to persuade."""
    measurement = effort.measurement
    bonus, bonus_low, bonus_high = _min_bonus(effort.moves)

    # Pay is the bonus times the headroom, which is how far the score lies above the threshold.
    headroom, headroom_error = measurement.headroom
    headroom_margin = effort.critical * headroom_error
    leak_bits, _ = measurement.leak_bits
    return EffortPrice(
        critical_cost=_none_if_nan(_critical_costs(effort.moves, MEASURED).min()),
        critical_cost_low=_none_if_nan(_critical_costs(effort.moves, LOWER).min()),
        critical_cost_high=_none_if_nan(_critical_costs(effort.moves, UPPER).min()),
        min_bonus=_none_if_nan(bonus),
        min_bonus_low=_none_if_nan(bonus_low),
        min_bonus_high=_none_if_nan(bonus_high),
        min_pay=_none_if_nan(bonus * max(headroom, 0)),
        min_pay_low=_none_if_nan(bonus_low * max(headroom - headroom_margin, 0)),
        min_pay_high=_none_if_nan(bonus_high * max(headroom + headroom_margin, 0)),
        pay_spread=_none_if_nan(bonus * measurement.spread),
        leak_bits=_none_if_nan(leak_bits),
    )


def cost_limits_by_group(effort: Check) -> dict[str, CostLimits]:
    """The costs at which each free group makes an effort, by the group's name."""
    critical = _critical_costs(effort.moves, MEASURED)
    critical_low = _critical_costs(effort.moves, LOWER)
    critical_high = _critical_costs(effort.moves, UPPER)
    least = _least_costs(effort.moves)

    limits = {}
    # Under all-effort each group is one role, so the roles are numbered as the groups are.
    for role, group in enumerate(effort.game.groups):
        if group.plays:
            continue
        limits[group.name] = CostLimits(
            cost=group.cost,
            critical_cost=float(critical[role]),
            critical_cost_low=float(critical_low[role]),
            critical_cost_high=float(critical_high[role]),
            least_cost=float(least[role]) if least[role] <= critical[role] else None,
        )
    return limits


def _lead_if_free(moves: Moves) -> Floats:
    """Effort's lead in utility over each move [role, M], if effort itself cost nothing.

    The other move would still bear its other costs, such as a fee for a language model.
    """
    lead_in_pay = moves.saving - moves.gain
    return lead_in_pay + moves.other_costs


def _critical_costs(moves: Moves, side: int) -> Floats:
    """The highest cost of effort [role] at which no strategy that takes less effort gains, or a bound on that cost.

    A strategy that takes the share e of the effort spares (1 − e) × cost. So it gains once the cost passes
    lead / (1 − e), where the lead is the one that effort would have if it were free.
    """
    effort_spared = 1 - moves.measured.effort
    lead = _lead_if_free(moves) + side * moves.margin
    break_even_costs = ratio(lead, effort_spared)
    lazier = moves.is_open & (effort_spared > TIE)
    return np.asarray(np.where(lazier, break_even_costs, np.inf).min(axis=1))


def _least_costs(moves: Moves) -> Floats:
    """The cost of effort [role] below which a strategy that takes extra effort gains.

    It is infinite where a strategy that takes the same effort gains, because then the cost makes no difference.
    """
    extra_effort = moves.measured.effort - 1
    lead = _lead_if_free(moves)
    beats_effort = lead + moves.tolerance < -TIE
    limit_at_same_effort = np.where(beats_effort, np.inf, 0)
    limits = np.where(extra_effort > TIE, ratio(-lead, extra_effort), limit_at_same_effort)
    no_lazier = moves.is_open & (extra_effort >= -TIE)
    return np.asarray(np.where(no_lazier, limits, 0).max(axis=1, initial=0))


def _min_bonus(moves: Moves) -> tuple[float, float, float]:
    """The least bonus that buys effort, with its lower and upper bounds. All are NaN where none is known to buy it."""
    unknown = (np.nan, np.nan, np.nan)
    cheaper = moves.is_open & (moves.saving > 0)
    measured = range_against(moves, cheaper, MEASURED, tolerant=False)
    hopeful = range_against(moves, cheaper, LOWER, tolerant=False)
    cautious = range_against(moves, cheaper, UPPER, tolerant=False)
    if measured is None or hopeful is None or cautious is None:
        return unknown

    # A deviation that saves nothing sets no least bonus, but it may gain at that bonus and at every higher one.
    surely_gains = moves.at_bonus(measured.low).bound(LOWER) > TIE
    if surely_gains[moves.is_open].any():
        return unknown
    return measured.low, hopeful.low, cautious.low


def _none_if_nan(figure: float) -> float | None:
    return None if np.isnan(figure) else float(figure)
