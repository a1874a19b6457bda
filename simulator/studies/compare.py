"""Which mechanism buys effort most cheaply? Every preset is tried on the same random worlds."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from statistics import fmean
from typing import TYPE_CHECKING

from simulator.equilibrium.bonuses import BonusRanges, bonus_ranges
from simulator.equilibrium.measures import sensitivity, spot_check_equivalent, with_slacking
from simulator.equilibrium.prices import EffortPrice, effort_price
from simulator.equilibrium.verdict import Check, interval_warnings
from simulator.errors import InputError, require
from simulator.market.game import Game
from simulator.runner import Progress, Runner
from simulator.scenario.private_costs import require_known_costs
from simulator.scenario.scenario import Scenario, ScenarioSource, load
from simulator.scenario.values import LARGEST_AMOUNT
from simulator.spelling import option
from simulator.store.frames import frame
from simulator.store.result import Result
from simulator.studies.common import Row, prefixed, result_of
from simulator.studies.payoffs import ample_bonus, bonus_bounds, effect_if_it_beats_effort, payoff_rows
from simulator.studies.presets import (
    Names,
    Variants,
    joined,
    keys_of_preset,
    named_by_preset,
    parts_of,
    skipped_warnings,
    under_all_presets,
    warnings_of,
)
from simulator.summaries.compare import CompareSummary, PresetFigures

if TYPE_CHECKING:
    import pandas as pd

# Spot checks are measured at these shares of gold and interpolated between. Each share costs a simulation, and the
# small ones lie closer together because sensitivity changes fastest there.
_GOLD_SHARES = (0.01, 0.03, 0.1, 0.25, 0.5, 1.0)

_Yardstick = dict[float, float | None]  # the sensitivity of spot checks, by their share of gold


def compare(
    scenario: ScenarioSource = "baseline",
    *,
    mechanisms: Names = None,
    gold_cost: float | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Price effort under each preset, and judge each profile at twice the least bonus that buys it.

    `gold_cost` is the price of one gold task's answer. By default it is ten times the cost of effort.
    """
    scenario = load(scenario)
    require_known_costs(scenario.game, "compare")
    options = {"mechanisms": joined(mechanisms), "gold_cost": gold_cost}
    gold_cost = _checked_gold_cost(gold_cost, scenario.game)
    variants, skipped = under_all_presets(scenario, mechanisms)
    trials, yardstick = _simulate(scenario, variants, Runner(jobs, progress))

    doubts = named_by_preset({trial.preset: interval_warnings(trial.judged) for trial in trials})
    warnings = skipped_warnings(skipped) + warnings_of(variants) + doubts
    summary: CompareSummary = {
        "presets": {trial.preset: _preset_summary(trial) for trial in trials},
        "skipped": skipped,
        "effort_cost": _mean_cost_of_effort(scenario.game),
        "gold_cost": gold_cost,
    }
    tables = _tables(trials, yardstick, gold_cost)
    return result_of("compare", scenario, summary, tables, warnings, options, parts=parts_of(variants))


def _checked_gold_cost(gold_cost: float | None, game: Game) -> float:
    if gold_cost is None:
        return game.default_gold_cost
    require(
        isinstance(gold_cost, Real) and 0 <= gold_cost <= LARGEST_AMOUNT,
        f"{option('gold_cost')} must be a number from 0 to {LARGEST_AMOUNT:g}, not {gold_cost!r}. "
        "Give the price of one gold task's answer.",
    )
    return float(gold_cost)


def _mean_cost_of_effort(game: Game) -> float:
    free_groups = [group for group in game.groups if group.plays is None]
    return fmean([group.cost for group in free_groups], weights=[group.count for group in free_groups])


@dataclass(frozen=True)
class _Trial:
    """What was simulated under one preset."""

    preset: str
    variant: Scenario
    effort: Check
    checks: list[Check]  # of the scenario's profiles, at its own bonus
    effort_above_guessing: Check | None  # under the threshold `guess`, if the preset's score has one

    @cached_property
    def price(self) -> EffortPrice:
        return effort_price(self.effort)

    @cached_property
    def bonus(self) -> float:
        """Scores differ in scale from one preset to the next, so each is judged at a bonus of its own."""
        if self.price.min_bonus:
            return ample_bonus(self.price.min_bonus)
        return self.variant.settings.mechanism.bonus

    @cached_property
    def judged(self) -> list[Check]:
        return [check.at_bonus(self.bonus) for check in self.checks]

    @cached_property
    def ranges(self) -> dict[str, BonusRanges]:
        """For each profile, the bonuses at which it holds and those at which it does not fail."""
        return {check.profile.name: bonus_ranges(check) for check in self.checks}

    @property
    def gold(self) -> int:
        return self.variant.settings.mechanism.gold if self.variant.game.mechanism.needs_gold else 0

    def cost_per_task(self, pay: float | None, gold_cost: float) -> float | None:
        """What a task costs at this pay per label. The labels on gold tasks are among `labels_per_task`."""
        if pay is None:
            return None
        game = self.variant.game
        return pay * game.labels_per_task + gold_cost * self.gold / game.world.tasks


def _simulate(scenario: Scenario, variants: Variants, runner: Runner) -> tuple[list[_Trial], _Yardstick]:
    measurable = _with_slacking(scenario)
    effort = measurable.game.profile("effort")
    profiles = [effort, *measurable.profiles]
    above_guessing = _with_thresholds(variants)
    spot_checks = _spot_checks(scenario)

    # Everything is asked for at once, so that no core waits between one preset and the next.
    wanted = [(variant, profile) for variant in map(_with_slacking, variants.values()) for profile in profiles]
    wanted += [(_with_slacking(other), effort) for other in (*above_guessing.values(), *spot_checks.values())]
    checks, _ = runner.checks("Comparing", wanted)

    # The checks come back in the order in which they were asked for.
    remaining = iter(checks)
    of_profiles = {preset: [next(remaining) for _ in profiles] for preset in variants}
    of_thresholds = {preset: next(remaining) for preset in above_guessing}
    yardstick = {share: sensitivity(next(remaining)) for share in spot_checks}
    trials = [
        _Trial(preset, variants[preset], of_effort, others, of_thresholds.get(preset))
        for preset, (of_effort, *others) in of_profiles.items()
    ]
    return trials, yardstick


def _with_thresholds(variants: Variants) -> Variants:
    """Each variant with the threshold `guess`, unless it refuses that."""
    changed = {}
    for preset, variant in variants.items():
        with suppress(InputError):
            changed[preset] = variant.changed({"mechanism.threshold": "guess"})
    return changed


def _with_slacking(scenario: Scenario) -> Scenario:
    """Sensitivity is measured by pricing a strategy of slightly less effort, which the game must first be given."""
    return replace(scenario, game=with_slacking(scenario.game))


def _spot_checks(scenario: Scenario) -> dict[float, Scenario]:
    """The scenario under plain spot checks, by the share of its tasks that have gold."""
    if scenario.settings.tasks.joint:
        return {}  # such tasks have no truth, so there can be no gold
    tasks = scenario.game.world.tasks
    gold_counts = sorted({max(round(share * tasks), 1) for share in _GOLD_SHARES})
    spot_check = keys_of_preset("spot_check")
    return {gold / tasks: scenario.changed({**spot_check, "mechanism.gold": gold}) for gold in gold_counts}


def _preset_summary(trial: _Trial) -> dict[str, object]:
    return {
        **trial.variant.settings.mechanism.model_dump(),
        "profiles": {profile: bonus_bounds(ranges.holds) for profile, ranges in trial.ranges.items()},
        "not_failing": {profile: bonus_bounds(ranges.not_failing) for profile, ranges in trial.ranges.items()},
        "searched_effect": effect_if_it_beats_effort(trial.effort.at_bonus(trial.bonus)),
    }


def _tables(trials: list[_Trial], yardstick: _Yardstick, gold_cost: float) -> dict[str, "pd.DataFrame"]:
    payoffs: list[Row] = []
    bonuses: list[Row] = []
    for trial in trials:
        for check in trial.judged:
            payoffs += [{"preset": trial.preset, **row} for row in payoff_rows(check)]
        for profile, ranges in trial.ranges.items():
            if ranges.holds:
                bonuses.append({"preset": trial.preset, "profile": profile, **bonus_bounds(ranges.holds)})
    return {
        "comparison": frame(_comparison_row(trial, yardstick, gold_cost) for trial in trials),
        "payoffs": frame(payoffs),
        "bonuses": frame(bonuses, ["preset", "profile", "bonus_from", "bonus_to"]),
    }


def _comparison_row(trial: _Trial, yardstick: _Yardstick, gold_cost: float) -> Row:
    price = trial.price
    pay, pay_low, pay_high = _least_pay(trial.effort_above_guessing)
    preset_sensitivity = sensitivity(trial.effort)
    figures: PresetFigures = {
        "min_bonus": price.min_bonus,
        "min_pay": price.min_pay,
        "pay_spread": price.pay_spread,
        "leak_bits": price.leak_bits,
        "labels_per_task": trial.variant.game.labels_per_task,
        "gold": trial.gold,
        "min_pay_low": price.min_pay_low,
        "min_pay_high": price.min_pay_high,
        "sensitivity": preset_sensitivity,
        "integrity": trial.effort.measurement.integrity,
        "spot_check_equivalent": spot_check_equivalent(preset_sensitivity, yardstick),
        "min_pay_threshold": pay,
        "cost_per_task": trial.cost_per_task(price.min_pay, gold_cost),
        "cost_per_task_low": trial.cost_per_task(price.min_pay_low, gold_cost),
        "cost_per_task_high": trial.cost_per_task(price.min_pay_high, gold_cost),
        "cost_per_task_threshold": trial.cost_per_task(pay, gold_cost),
        "cost_per_task_threshold_low": trial.cost_per_task(pay_low, gold_cost),
        "cost_per_task_threshold_high": trial.cost_per_task(pay_high, gold_cost),
    }
    verdicts = {check.profile.name: check.verdict for check in trial.judged}
    return {"preset": trial.preset, "bonus_used": trial.bonus, **prefixed("verdict", verdicts), **figures}


def _least_pay(effort: Check | None) -> tuple[float | None, float | None, float | None]:
    """The least pay per label that buys effort, with its lower and upper bounds."""
    if effort is None:
        return None, None, None
    price = effort_price(effort)
    return price.min_pay, price.min_pay_low, price.min_pay_high
