"""How far effort leads in score, as more and more of the other workers make the effort.

Suppose that each other worker makes the effort with chance q, and otherwise draws a strategy that takes no effort from
the *idle mix*. Then lead(q) is a worker's mean score with effort, less their mean score by that mix. The curve is
measured in scores, so it serves every bonus. `thresholds.py` puts prices on it.
"""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from simulator.arrays import TIE, Floats
from simulator.bisection import bisect
from simulator.equilibrium.idle_mix import POINTS, Trial, find_idle_mixes, group_weights, replications_of
from simulator.equilibrium.table import RunCalls, in_turn
from simulator.market.game import Game
from simulator.world.costs import CostDistribution, ListedCosts

SHARES = np.linspace(0, 1, POINTS)  # the chances q at which the curve is measured; it is straight between them

_TRIALS_PER_POINT = 4  # about the mean under `liu_chen`, whose idle mix takes a long search
_SAME_CHANCE = 0.05  # a point is measured again only if some group's chance of effort was wrong by a step of `SHARES`

_LEAST_LEAD = 1e-9  # a group with no lead is treated as having this one, so that it is the last to try
_LOG_BONUS_REACH = 60.0  # between exp(−60) and exp(60) lies every bonus at which a worker could begin to try
_HALVINGS = 30


@dataclass(frozen=True)
class LeadCurve:
    """What was measured at each of the P chances in `SHARES`. A margin is half the width of an interval."""

    idle_mix: Floats  # [P, S]: what the workers who make no effort play
    idle_score: Floats  # [P, G]
    idle_margin: Floats  # [P, G]
    lead: Floats  # [P, G]
    lead_margin: Floats  # [P, G]
    effort: Floats  # [P, G, S]: the share e of the cost of effort that each strategy takes
    # [P, G, S]: a lower bound on how far each strategy outscores making the effort with chance e and idling otherwise
    sure_surplus: Floats
    score_per_label: Floats  # [P]: the whole crowd's
    label_accuracy: Floats  # [P]

    def to_json(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name).tolist() for field in fields(self)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "LeadCurve":
        return cls(**{name: np.array(values, dtype=float) for name, values in data.items()})


def measure_curve(game: Game, run: RunCalls = in_turn) -> LeadCurve:
    """All-effort is measured first. It shows which groups try first, and suggests an idle mix for the other points."""
    game = without_searched(game)
    (everyone,) = find_idle_mixes(game, [np.ones(len(game.groups))], None, run)
    shares = SHARES[:-1]
    chances = [who_tries(game, share, everyone.leads.mean(axis=0)) for share in shares]
    trials = find_idle_mixes(game, chances, everyone.idle_mix, run)

    # One group's lead may shrink faster than another's as effort falls, which changes who tries.
    points = [point for point, trial in enumerate(trials) if trial.shows_a_lead]
    corrected = {point: who_tries(game, shares[point], trials[point].leads.mean(axis=0)) for point in points}
    moved = [point for point in points if np.abs(corrected[point] - chances[point]).max() > _SAME_CHANCE]
    again = find_idle_mixes(game, [corrected[point] for point in moved], everyone.idle_mix, run)
    for point, trial in zip(moved, again, strict=True):
        trials[point] = trial
    return _curve([*trials, everyone])


def without_searched(game: Game) -> Game:
    """What a searched strategy does depends on each worker's own cost, so no one curve could price it."""
    return replace(game, strategies={name: one for name, one in game.strategies.items() if name != game.searched})


def prices_that_matter(game: Game) -> str:
    """The prices on which this game's curve depends, as text for a key. Most curves depend on none."""
    prices: list[object] = []
    if game.free.sum() > 1:
        prices += cost_distributions(game)
    if game.other_costs.any():
        prices += [game.contract.bonus, game.other_costs.tolist()]
    return " ".join(map(repr, prices))


def most_batches(game: Game) -> int:
    """Roughly how many batches a curve takes, at the most."""
    return len(SHARES) * _TRIALS_PER_POINT * replications_of(game)


# Who makes the effort


def cost_distributions(game: Game) -> list[CostDistribution]:
    """Each group's costs. A cost that everyone knows is a list of one."""
    return [group.private_cost or ListedCosts((group.cost,)) for group in game.groups]


def shares_below(game: Game, thresholds: Floats) -> Floats:
    """The share of each group [G] whose cost is at most that group's threshold."""
    pairs = zip(cost_distributions(game), thresholds.tolist(), strict=True)
    return np.array([costs.share_below(threshold) for costs, threshold in pairs])


def who_tries(game: Game, share: float, leads: Floats) -> Floats:
    """Each group's chance of effort [G], at the bonus that brings in this share of the crowd given these leads [G]."""
    weights = group_weights(game)
    leads = np.maximum(leads, _LEAST_LEAD)

    def chances_at(log_bonus: float) -> Floats:
        if log_bonus == -_LOG_BONUS_REACH:
            return np.zeros(len(leads))  # even those whose effort is free may be asked to stay out
        return shares_below(game, np.exp(log_bonus) * leads)

    enough, too_little = bisect(
        lambda log_bonus: float(weights @ chances_at(log_bonus)) >= share,
        passing=_LOG_BONUS_REACH,
        failing=-_LOG_BONUS_REACH,
        halvings=_HALVINGS,
    )
    return between(chances_at(too_little), chances_at(enough), weights, share)


def between(one: Floats, other: Floats, weights: Floats, share: float) -> Floats:
    """The groups' chances [G] on the line between these two, at which the crowd's chance is `share`.

    The two differ where many workers have the very same cost. Those workers are indifferent, so any part may try.
    """
    step = weights @ (other - one)
    if abs(step) < TIE:
        return other
    part = np.clip((share - weights @ one) / step, 0, 1)
    return np.asarray(one + part * (other - one))


# The curve


def _curve(trials: list[Trial]) -> LeadCurve:
    lead = np.array([trial.leads.mean(axis=0) for trial in trials])
    lead_margin = np.array([trial.margin(trial.leads) for trial in trials])
    # Where few try, the true lead is often exactly 0. Noise there would invent equilibria, or hide the one with no
    # effort, so a lead counts as 0 up to the first point at which it is clear of its margin.
    is_only_noise = np.logical_and.accumulate(np.abs(lead) <= lead_margin + TIE, axis=0)
    return LeadCurve(
        idle_mix=np.array([trial.idle_mix for trial in trials]),
        idle_score=np.array([trial.idle_scores.mean(axis=0) for trial in trials]),
        idle_margin=np.array([trial.margin(trial.idle_scores) for trial in trials]),
        lead=np.where(is_only_noise, 0, lead),
        lead_margin=np.where(is_only_noise, lead_margin + np.abs(lead), lead_margin),
        effort=np.array([trial.effort for trial in trials]),
        sure_surplus=np.array([_sure_surplus(trial) for trial in trials]),
        score_per_label=np.array([np.mean([batch.score_per_label for batch in trial.batches]) for trial in trials]),
        label_accuracy=np.array([np.mean([batch.label_accuracy for batch in trial.batches]) for trial in trials]),
    )


def _sure_surplus(trial: Trial) -> Floats:
    at_the_same_effort = trial.idle_scores[..., None] + trial.effort * trial.leads[..., None]
    return trial.least(trial.scores - at_the_same_effort)
