"""A checked profile, as rows of payoffs.csv and as an entry of a summary."""

import math
from dataclasses import asdict
from typing import TypedDict, cast

import numpy as np

from simulator.equilibrium.bonuses import BonusRange, bonus_ranges
from simulator.equilibrium.choices import Leaving, SearchedChoice, leaving, relabelled_choice, searched_choice
from simulator.equilibrium.intervals import LOWER, UPPER
from simulator.equilibrium.moves import LEAVE
from simulator.equilibrium.verdict import Check
from simulator.scenario.values import LARGEST_AMOUNT
from simulator.summaries.common import BestDeviation, BonusBounds, ProfileSummary, RelabelledSummary, SearchedSummary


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
    lows = check.gain_bound(LOWER)
    highs = check.gain_bound(UPPER)
    for role, played in enumerate(check.measurement.own):
        for strategy in range(len(check.game.names)):
            if strategy == played or check.deviations[role, strategy]:
                rows.append(_payoff_row(check, role, strategy, lows[role, strategy], highs[role, strategy]))
    return rows + [_leaving_row(check, option) for option in leaving(check)]


def _payoff_row(check: Check, role: int, strategy: int, gain_low: float, gain_high: float) -> PayoffRow:
    game = check.game
    measurement = check.measurement
    return {
        "profile": check.profile.name,
        "group": game.groups[check.group[role]].name,
        "strategy": game.names[strategy],
        "score": measurement.score[role, strategy],
        "score_se": measurement.score_se[role, strategy],
        "utility": check.utility[role, strategy],
        "gain": check.gain[role, strategy],
        "gain_low": gain_low,
        "gain_high": gain_high,
        "plays": game.names[measurement.own[role]],
    }


def _leaving_row(check: Check, option: Leaving) -> PayoffRow:
    """A worker who leaves has no score."""
    return {
        "profile": check.profile.name,
        "group": option.group,
        "strategy": LEAVE,
        "score": math.nan,
        "score_se": math.nan,
        "utility": option.outside_option,
        "gain": option.gain,
        "gain_low": option.gain_low,
        "gain_high": option.gain_high,
        "plays": check.game.names[check.measurement.own[option.role]],
    }


def profile_summary(check: Check) -> ProfileSummary:
    machine_accuracy, _standard_error = check.measurement.machine_accuracy
    ranges = bonus_ranges(check)
    summary: ProfileSummary = {
        "verdict": check.verdict,
        "best_response": check.best_response,
        "best_gain": check.best_gain,
        "machine_accuracy": machine_accuracy,
        "label_accuracy": check.measurement.label_accuracy,
        "fallback_rate": check.measurement.fallback_rate,
        "replications_needed": check.replications_needed,
        "not_failing": bonus_bounds(ranges.not_failing),
        "best_deviation": _best_deviation(check),
    }
    if bounds := bonus_bounds(ranges.holds):
        summary["bonus_from"] = bounds["bonus_from"]
        summary["bonus_to"] = bounds["bonus_to"]
    if searched := searched_choice(check):
        summary["searched"] = searched_summary(searched)
    if relabelled := relabelled_choice(check):
        summary["relabelled"] = cast(RelabelledSummary, asdict(relabelled))
    return summary


def _best_deviation(check: Check) -> BestDeviation:
    moves = check.moves
    gains = np.where(moves.is_open, moves.gain, -np.inf)
    # Of moves that tie, this takes the one that `best_response` names.
    move = int(gains.max(axis=0).argmax())
    role = int(gains[:, move].argmax())
    gain = gains[role, move]
    margin = moves.margin[role, move]
    return {
        "strategy": moves.names[move],
        "group": check.game.groups[check.group[role]].name,
        "gain": gain,
        "gain_low": gain - margin,
        "gain_high": gain + margin,
        "own_utility": check.utility[role, check.measurement.own[role]],
        "tolerance": check.tolerance[role, 0],
    }


def searched_summary(choice: SearchedChoice) -> SearchedSummary:
    return cast(SearchedSummary, {**asdict(choice), "effect_on_labels": choice.effect_on_labels})


def effect_if_it_beats_effort(effort: Check) -> str | None:
    """What the searched strategy does to a worker's labels, or None unless it is the reason that effort fails."""
    searched = searched_choice(effort)
    if searched is None or effort.verdict != "fails" or effort.best_response != searched.strategy:
        return None
    return searched.effect_on_labels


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
