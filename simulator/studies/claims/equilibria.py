"""The claims that effort is an equilibrium, and that everyone flipping their answers is not."""

from simulator.equilibrium.bonuses import BonusRange, bonus_range
from simulator.equilibrium.choices import leaving, searched_choice
from simulator.equilibrium.intervals import LOWER
from simulator.equilibrium.moves import LEAVE
from simulator.equilibrium.prices import effort_price
from simulator.equilibrium.uniqueness import left_of
from simulator.equilibrium.verdict import Check
from simulator.runner import Runner
from simulator.scenario.scenario import Scenario
from simulator.studies.claims.finding import NEGLIGIBLE, Changes, Finding, Point, other_presets, verdict_of
from simulator.studies.payoffs import ample_bonus

# The gold tasks offered as a repair for flipping. It is as many as the preset `anchored` has.
_GOLD_TO_ORIENT = 40


def effort_is_equilibrium(runner: Runner, scenario: Scenario) -> Finding:
    effort = _check_effort(runner, scenario)
    gains = _gains(effort)
    return Finding(
        verdict_of(supported=effort.verdict == "holds", refuted=effort.verdict == "fails"),
        evidence=_evidence("When all make an effort", effort, gains),
        points=gains,
        repairs=_ways_to_buy_effort(effort),
        bonuses=bonus_range(effort),
    )


def _ways_to_buy_effort(effort: Check) -> list[Changes]:
    """The smallest changes come first: a larger bonus, then another score, and then another mechanism."""
    repairs: list[Changes] = []
    least_bonus = effort_price(effort).min_bonus
    if least_bonus:
        to_two_digits = float(f"{ample_bonus(least_bonus):.2g}")
        repairs.append({"mechanism.bonus": to_two_digits})
    repairs += [
        {"mechanism.score": "prior_scaled"},
        {"mechanism.preset": "blend"},
        {"mechanism.preset": "blend", "assignment.overlap": 1.0},
        {"mechanism.preset": "spot_check"},
    ]
    return repairs


def permutation_is_not_equilibrium(runner: Runner, scenario: Scenario) -> Finding:
    (permuted,) = runner.check_all("Checking flipping", [scenario], "permuted")
    gains = _gains(permuted)
    # Labels alone cannot tell a crowd that flips from an honest one, so every repair brings in gold.
    gold = max(_GOLD_TO_ORIENT, scenario.settings.mechanism.gold)
    orient_by_gold = {"mechanism.orientation": "gold", "mechanism.gold": min(gold, scenario.settings.tasks.count)}
    may_hold = bonus_range(permuted, LOWER)
    return Finding(
        verdict_of(supported=permuted.verdict == "fails", refuted=permuted.verdict == "holds"),
        evidence=_evidence("When all flip their answers", permuted, gains),
        points=gains,
        repairs=[orient_by_gold, *other_presets("anchored", "spot_check")],
        bonuses=bonuses_buying_effort(runner, scenario, outside=[may_hold]),
    )


def bonuses_buying_effort(runner: Runner, scenario: Scenario, outside: list[BonusRange | None]) -> BonusRange | None:
    """The bonuses at which effort holds, less those in any of the ranges `outside`."""
    effort = _check_effort(runner, scenario)
    return left_of(bonus_range(effort), outside, scenario.game.contract.bonus)


def _check_effort(runner: Runner, scenario: Scenario) -> Check:
    (effort,) = runner.check_all("Checking effort", [scenario], "effort")
    return effort


def _gains(check: Check) -> list[Point]:
    """What a worker gains by each deviation from a profile in which everyone plays alike."""
    deviations = [strategy for strategy in check.game.deviations if strategy != check.profile.name]
    gains = [Point("gain", strategy, *check.gain_to(strategy)) for strategy in deviations]
    if options := leaving(check):
        keenest = max(options, key=lambda option: option.gain)
        gains.append(Point("gain", LEAVE, keenest.gain, keenest.gain_low, keenest.gain_high))
    return gains


def _evidence(opening: str, check: Check, gains: list[Point]) -> str:
    best = max(gains, key=lambda gain: gain.value)
    sentences = [
        f"{opening}, the best deviation, {best.place}, gains {best.value:.3f} ({best.low:.3f} to {best.high:.3f})."
    ]
    if check.verdict == "holds" and best.value > NEGLIGIBLE:
        sentences.append("That is within the tolerance.")
    searched = searched_choice(check)
    if searched is not None and best.place == searched.strategy:
        sentences.append(
            f"Such a worker {searched.description}. Their labels are {searched.label_accuracy:.0%} right, "
            f"against {searched.effort_accuracy:.0%} with effort."
        )
    return " ".join(sentences)
