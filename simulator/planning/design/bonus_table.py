"""The table in which a worker can look up their bonus, from the checks that they pass."""

import math
from typing import NamedTuple

import numpy as np

from simulator.market.game import Game
from simulator.mechanism.scores import SCORES
from simulator.planning.design.plan import Plan

ANSWERS = 100  # The table is for this round number, so that a worker can scale it in their head.
_PAYING_ROWS = 5
_PERCENT = 100


class Step(NamedTuple):
    achievement: str  # such as "16 of 20"
    bonus: float  # for so many ANSWERS


class BonusTable(NamedTuple):
    goes_by_checks: bool  # as opposed to going by the score
    steps: list[Step]  # from the least bonus to the greatest


class _Line(NamedTuple):
    """score = slope × the share of checks passed − offset, for a worker who does equally well on every class."""

    slope: float
    offset: float = 0.0

    def score(self, share_passed: float) -> float:
        return self.slope * share_passed - self.offset

    def share_passed(self, score: float) -> float:
        return (score + self.offset) / self.slope


def bonus_table(plan: Plan) -> BonusTable:
    """Where a score is no function of the checks passed, the table goes by the score itself."""
    line = _line_of(plan.scenario.game)
    if line is None:
        return _by_score(plan)
    checks = plan.setup.gold if plan.setup.shares_gold else _PERCENT

    def in_words(passed: int) -> str:
        return f"{passed} of {checks}" if plan.setup.shares_gold else f"{passed}%"

    # Floating-point error must not move a count that lies exactly at the threshold or the cap.
    most_unpaid = math.floor(round(checks * line.share_passed(plan.paid_from), 6))
    best_paid = checks
    if plan.cap is not None:
        best_paid = min(math.ceil(round(checks * line.share_passed(plan.cap), 6)), checks)
    first = int(np.clip(most_unpaid, 0, checks))

    steps = []
    for passed in np.unique(np.linspace(first, best_paid, _PAYING_ROWS + 1).round().astype(int)):
        achievement = in_words(passed)
        if 0 < passed == most_unpaid:
            achievement += " or fewer"
        elif passed == best_paid < checks:
            achievement += " or more"
        steps.append(Step(achievement, _bonus_at(plan, line.score(passed / checks))))
    return BonusTable(goes_by_checks=True, steps=steps)


def bonus_for_careful_work(plan: Plan) -> float:
    """The mean bonus for so many ANSWERS, over the workers who make an effort."""
    return ANSWERS * plan.bonus * (_careful_score(plan) - plan.paid_from)


def _line_of(game: Game) -> _Line | None:
    score = game.mechanism.score
    if score is SCORES["agreement"] or score is SCORES["balanced"]:
        return _Line(1.0)
    if score is SCORES["prior_scaled"] or score is SCORES["peer_truth"]:
        return _Line(game.world.classes)
    if score is SCORES["dasgupta_ghosh"]:
        return _Line(1.0, offset=float(np.sum(game.world.source.prior**2)))
    return None


def _by_score(plan: Plan) -> BonusTable:
    careful = _careful_score(plan)
    steps = [Step(f"{plan.paid_from:g} or less", 0.0)]
    for part_of_the_way in (0.5, 1.0, 1.25):
        score = float(f"{plan.paid_from + part_of_the_way * (careful - plan.paid_from):.3g}")
        steps.append(Step(f"{score:g}", _bonus_at(plan, score)))
    return BonusTable(goes_by_checks=False, steps=steps)


def _careful_score(plan: Plan) -> float:
    """The mean score of those who make an effort, as the contract counts it."""
    game = plan.effort.game
    by_group = plan.effort.measurement.score[:, game.names.index("effort")]
    sizes = [group.count for group in game.groups]
    return float(np.average(by_group, weights=game.free * sizes))


def _bonus_at(plan: Plan, score: float) -> float:
    counted = score if plan.cap is None else min(score, plan.cap)
    return ANSWERS * plan.bonus * max(counted - plan.paid_from, 0.0)
