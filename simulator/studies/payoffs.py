"""A checked profile, as rows of payoffs.csv and as an entry of a summary."""

import math
from typing import TypedDict

from simulator.equilibrium.bonuses import BonusRange, bonus_range
from simulator.equilibrium.verdict import Check
from simulator.scenario.values import LARGEST_AMOUNT
from simulator.summaries.common import BonusBounds, ProfileSummary


class PayoffRow(TypedDict):
    """What one worker would get per label by playing `strategy`, while everyone else keeps to the profile."""

    profile: str
    group: str
    strategy: str
    score: float
    score_se: float
    utility: float
    gain: float  # over the strategy that the worker plays
    gain_low: float
    gain_high: float
    plays: str  # the worker's strategy in the profile


def payoff_rows(check: Check) -> list[PayoffRow]:
    """For each role, a row for the strategy that it plays and one for each deviation that is open to it."""
    rows = []
    for role, played in enumerate(check.measurement.own):
        for strategy in range(len(check.game.names)):
            if strategy == played or check.deviations[role, strategy]:
                rows.append(_payoff_row(check, role, strategy))
    return rows


def _payoff_row(check: Check, role: int, strategy: int) -> PayoffRow:
    game = check.game
    measurement = check.measurement
    gain = check.gain[role, strategy]
    margin = check.margin[role, strategy]
    return {
        "profile": check.profile.name,
        "group": game.groups[check.group[role]].name,
        "strategy": game.names[strategy],
        "score": measurement.score[role, strategy],
        "score_se": measurement.score_se[role, strategy],
        "utility": check.utility[role, strategy],
        "gain": gain,
        "gain_low": gain - margin,
        "gain_high": gain + margin,
        "plays": game.names[measurement.own[role]],
    }


def profile_summary(check: Check) -> ProfileSummary:
    machine_accuracy, _standard_error = check.measurement.machine_accuracy
    return {
        "verdict": check.verdict,
        "best_response": check.best_response,
        "best_gain": check.best_gain,
        "machine_accuracy": machine_accuracy,
        "label_accuracy": check.measurement.label_accuracy,
        "fallback_rate": check.measurement.fallback_rate,
        "replications_needed": check.replications_needed,
        **bonus_bounds(bonus_range(check)),
    }


def bonus_bounds(bonuses: BonusRange | None) -> BonusBounds:
    """A range of bonuses as files give it. A range from zero has no lower bound, and one to infinity no upper."""
    if bonuses is None:
        return {}
    return {
        "bonus_from": bonuses.low if bonuses.low else None,
        "bonus_to": bonuses.high if bonuses.high < math.inf else None,
    }


def ample_bonus(least_bonus: float) -> float:
    """Twice the least bonus that buys effort. At the least bonus itself, effort only ties with shirking."""
    return min(2 * least_bonus, LARGEST_AMOUNT)
