"""Bayesian Nash equilibria where each worker knows only their own cost of effort.

A worker makes the effort if their cost is below a *threshold*, which is what effort adds to their pay. With F the
distribution of costs, the share q of workers who make the effort must therefore solve

    q = F(bonus × lead(q))

With several groups, the right side is the mean over the groups, each with its own F and its own lead. The source is
Liu and Chen, "Learning to Incentivize: Eliciting Effort via Output Agreement", IJCAI 2016.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from simulator.arrays import TIE, Floats
from simulator.bisection import Bracket, bisect
from simulator.equilibrium.idle_mix import group_weights
from simulator.equilibrium.intervals import LOWER, MEASURED, UPPER
from simulator.equilibrium.lead_curve import (
    SHARES,
    LeadCurve,
    between,
    cost_distributions,
    shares_below,
    without_searched,
)
from simulator.equilibrium.verdict import LEAVE
from simulator.market.game import Game

LEAST_EFFORT = 0.05  # a judgement: effort has collapsed where a smaller share of the workers make it

# Solutions are looked for between these shares, which lie closer together near 0, where F may bend sharply.
_NEARLY_NOBODY = 1e-6
_GRID = np.concatenate([np.geomspace(_NEARLY_NOBODY, 0.004, 20, endpoint=False), np.linspace(0.004, 1, 250)])
_HALVINGS = 30
_SHARE_DIGITS = 6  # the solver's rounding lies beyond these

# The bonuses of a chart run in equal ratios around the one that would bring in nearly everyone.
_CHARTED_BONUSES = 39
_NEARLY_EVERYONE = 0.95
_CHART_REACH = (1 / 30, 4)


@dataclass(frozen=True)
class Threshold:
    """A share of effort that reproduces itself at one bonus."""

    bonus: float
    share_effort: float  # of the workers who are free to choose
    share_low: float
    share_high: float
    stable: bool  # whether best replies carry a slightly different share back to this one
    group_shares: Floats  # [G]
    group_thresholds: Floats  # [G]: the cost below which a worker makes the effort
    cost_threshold: float  # the mean of those over the free workers
    lead: float  # in score, as a mean over the free workers
    idle_mix: dict[str, float]  # what those who make no effort play
    label_accuracy: float
    pay: float  # per label
    broken_by: str | None  # a third choice that some worker surely prefers, which makes this no equilibrium


@dataclass(frozen=True)
class Collapse:
    bonus: float  # the least at which a stable equilibrium has `LEAST_EFFORT`; 0 if effort needs no bonus
    share_effort: float  # in that equilibrium


def solutions(curve: LeadCurve, game: Game) -> list[Threshold]:
    """Every solution at the game's bonus, from the least effort to the most. Some may be `broken_by` a third choice."""
    equation = _Equation(curve, without_searched(game))
    found = [equation.describe(bracket, stable) for bracket, stable in equation.roots()]
    clusters: list[list[Threshold]] = []
    for solution in found:
        previous = clusters[-1][-1] if clusters else None
        if previous and solution.share_effort <= previous.share_high and solution.broken_by == previous.broken_by:
            clusters[-1].append(solution)
        else:
            clusters.append([solution])
    return [solution for cluster in clusters for solution in _without_ripples(cluster)]


def _without_ripples(within_noise: list[Threshold]) -> list[Threshold]:
    """Noise can add pairs of solutions that share one interval. Keep only what a smooth curve would give."""
    first = within_noise[0]
    last = within_noise[-1]
    if first.stable != last.stable:
        return [first, last]
    as_stable = [solution for solution in within_noise if solution.stable == first.stable]
    return [as_stable[(len(as_stable) - 1) // 2]]


def equilibria_at(curve: LeadCurve, game: Game) -> list[Threshold]:
    return [solution for solution in solutions(curve, game) if solution.broken_by is None]


def highest_stable_share(equilibria: list[Threshold]) -> float | None:
    return max((equilibrium.share_effort for equilibrium in equilibria if equilibrium.stable), default=None)


def charted_bonuses(curve: LeadCurve, game: Game) -> list[float]:
    """Round bonuses that run from too little for anyone to ample for all, with the game's own among them."""
    own_bonus = game.contract.bonus
    dear_costs = np.array([costs.quantile(_NEARLY_EVERYONE) for costs in cost_distributions(game)])
    best_leads = curve.lead.max(axis=0)
    can_be_bought = game.free & (best_leads > TIE) & (dear_costs > 0)
    ample = (dear_costs[can_be_bought] / best_leads[can_be_bought]).max() if can_be_bought.any() else own_bonus or 1.0
    least, most = ample * np.array(_CHART_REACH)
    bonuses = [float(f"{bonus:.3g}") for bonus in np.geomspace(least, most, _CHARTED_BONUSES)]
    return sorted({own_bonus, *bonuses})


def collapse(curve: LeadCurve, game: Game) -> Collapse | None:
    """Where effort ends as the bonus falls, or None if no charted bonus sustains it."""

    def share_at(bonus: float) -> float:
        return highest_stable_share(equilibria_at(curve, game.at_bonus(bonus))) or 0.0

    def sustains_effort(bonus: float) -> bool:
        return share_at(bonus) >= LEAST_EFFORT

    too_low = 0.0
    for bonus in [0.0, *charted_bonuses(curve, game)]:
        if sustains_effort(bonus):
            least = bisect(sustains_effort, passing=bonus, failing=too_low, halvings=_HALVINGS // 2).passing
            return Collapse(least, share_at(least))
        too_low = bonus
    return None


def _at(share: float, values: Floats) -> Any:
    """Read values [P, ...] off the curve at this share, along a straight line between its two nearest points."""
    position = share * (len(SHARES) - 1)
    below = min(int(position), len(SHARES) - 2)
    part = position - below
    return (1 - part) * values[below] + part * values[below + 1]


@dataclass(frozen=True)
class _Equation:
    """q = F(bonus × lead(q)) at one game's prices. `side` puts an end of the lead's interval in the lead's place."""

    curve: LeadCurve
    game: Game
    side: int = MEASURED

    @cached_property
    def _weights(self) -> Floats:
        return group_weights(self.game)

    @cached_property
    def _idle_fees(self) -> Floats:
        """What the idle mix costs at each point [P], as when it buys a model's answers."""
        return np.asarray(self.curve.idle_mix @ self.game.other_costs)

    @cached_property
    def _thresholds(self) -> Floats:
        """What effort adds to a worker's pay, and spares them in fees [P, G]."""
        lead = self.curve.lead + self.side * self.curve.lead_margin
        return np.asarray(self.game.contract.bonus * lead + self._idle_fees[:, None])

    def replies(self, share: float) -> Floats:
        """The share of each group [G] who would make the effort, if they expected this share of the crowd to."""
        return shares_below(self.game, _at(share, self._thresholds))

    def rises(self, share: float) -> bool:
        """Whether more workers would make the effort than are expected to."""
        return bool(self._weights @ self.replies(share) > share + TIE)

    def falls(self, share: float) -> bool:
        return bool(self._weights @ self.replies(share) < share - TIE)

    def roots(self) -> list[tuple[Bracket, bool]]:
        """A narrow bracket around each solution, and whether it is stable.

        A solution lies wherever effort stops or starts rising. That is so at a step of F too, since the workers whose
        cost is at the step are then indifferent.
        """
        rising = [self.rises(share) for share in _GRID]
        roots = []
        just_below_thresholds = np.nextafter(self._thresholds[0], -math.inf)
        nobody_gains_alone = not self._weights @ shares_below(self.game, just_below_thresholds)
        if nobody_gains_alone or not rising[0]:
            roots.append((Bracket(0.0, 0.0), not rising[0]))
        for index in np.flatnonzero(np.diff(rising)):
            lower, higher = _GRID[index : index + 2]
            stable = rising[index]
            passing, failing = (lower, higher) if stable else (higher, lower)
            roots.append((bisect(self.rises, passing=passing, failing=failing, halvings=_HALVINGS), stable))
        return roots

    def describe(self, bracket: Bracket, stable: bool) -> Threshold:
        share = round(float(bracket.failing), _SHARE_DIGITS)
        thresholds = _at(share, self._thresholds)
        group_shares = between(self.replies(bracket.passing), self.replies(bracket.failing), self._weights, share)
        nearest_mix = self.curve.idle_mix[np.abs(SHARES - share).argmin()]
        return Threshold(
            bonus=self.game.contract.bonus,
            share_effort=share,
            share_low=self._end_of_interval(share, _GRID[share > _GRID][::-1], limit=0.0),
            share_high=self._end_of_interval(share, _GRID[share < _GRID], limit=1.0),
            stable=stable,
            group_shares=group_shares.round(_SHARE_DIGITS) if share else np.zeros_like(group_shares),
            group_thresholds=thresholds,
            cost_threshold=float(self._weights @ thresholds),
            lead=float(self._weights @ _at(share, self.curve.lead)),
            idle_mix={name: float(part) for name, part in zip(self.game.names, nearest_mix, strict=True) if part},
            label_accuracy=float(_at(share, self.curve.label_accuracy)),
            pay=float(self.game.contract.pay(_at(share, self.curve.score_per_label))),
            broken_by=self._third_choice(share),
        )

    def _end_of_interval(self, share: float, outward: Floats, limit: float) -> float:
        """Go outward from a solution for as long as some lead within its interval would make a solution there too."""
        least = replace(self, side=LOWER)
        most = replace(self, side=UPPER)

        def could_solve(other: float) -> bool:
            return not least.rises(other) and not most.falls(other)

        inside = share
        for other in outward:
            if not could_solve(other):
                end = bisect(could_solve, passing=inside, failing=other, halvings=_HALVINGS).passing
                return round(float(end), _SHARE_DIGITS)
            inside = other
        return limit

    def _third_choice(self, share: float) -> str | None:
        """The choice that most surely beats both honest effort and the idle mix for some worker, if any does."""
        excess = dict.fromkeys([*self.game.names, LEAVE], 0.0)
        for group in np.flatnonzero(self.game.free).tolist():
            gains = [*self._sure_gains(share, group), self._sure_gain_by_leaving(share, group)]
            for choice, gain in zip(excess, gains, strict=True):
                excess[choice] = max(excess[choice], gain - self.game.tolerances[group])
        choice = max(excess, key=lambda name: excess[name])
        return choice if excess[choice] > TIE else None

    def _sure_gains(self, share: float, group: int) -> Floats:
        """What each strategy [S] surely gains for the worker of this group whom it tempts most.

        Take a strategy with a share e of the effort, a worker of cost c, and the threshold t. The worker gains

            bonus × surplus − extra fees − (1 − e) × max(t − c, 0) − e × max(c − t, 0)

        That is largest for the costs nearest to the threshold, on one side or the other.
        """
        threshold = _at(share, self._thresholds)[group]
        effort = _at(share, self.curve.effort)[group]
        extra_fees = self.game.other_costs - (1 - effort) * _at(share, self._idle_fees)
        at_threshold = self.game.contract.bonus * _at(share, self.curve.sure_surplus)[group] - extra_fees

        costs = cost_distributions(self.game)[group]
        ranks = costs.share_below(threshold) + np.array([-_NEARLY_NOBODY, _NEARLY_NOBODY])
        nearest_costs = [costs.quantile(rank) for rank in ranks.clip(_NEARLY_NOBODY, 1 - _NEARLY_NOBODY)]
        losses = [(1 - effort) * max(threshold - cost, 0) + effort * max(cost - threshold, 0) for cost in nearest_costs]
        return np.where(self.game.choices, at_threshold - np.min(losses, axis=0), -math.inf)

    def _sure_gain_by_leaving(self, share: float, group: int) -> float:
        """The worker with the dearest effort is the worst off, and so the first to leave."""
        outside_option = self.game.groups[group].outside_option
        if outside_option is None:
            return -math.inf
        most_idle_score = _at(share, self.curve.idle_score + self.curve.idle_margin)[group]
        idle_utility = self.game.contract.pay(most_idle_score) - _at(share, self._idle_fees)
        dearest = cost_distributions(self.game)[group].quantile(1.0)
        gain_by_effort = max(_at(share, self._thresholds)[group] - dearest, 0)
        return float(outside_option - idle_utility - gain_by_effort)
