"""Which mechanism buys effort most cheaply? Every preset is tried on the same random worlds."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from simulator.equilibrium.bonuses import bonus_range
from simulator.equilibrium.measures import sensitivity, spot_check_equivalent, with_slacking
from simulator.equilibrium.prices import effort_price
from simulator.equilibrium.verdict import Check, interval_warnings
from simulator.runner import Progress, Runner
from simulator.scenario.scenario import Scenario, ScenarioSource, load
from simulator.store.frames import frame
from simulator.store.result import Result
from simulator.studies.common import Row, prefixed, result_of
from simulator.studies.payoffs import ample_bonus, bonus_bounds, payoff_rows
from simulator.studies.presets import (
    Names,
    Variants,
    joined,
    keys_of_preset,
    parts_of,
    skipped_warnings,
    under_all_presets,
    warnings_of,
)
from simulator.summaries.common import BonusBounds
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
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Price effort under each preset, and judge each profile at twice the least bonus that buys it."""
    scenario = load(scenario)
    variants, skipped = under_all_presets(scenario, mechanisms)
    trials, yardstick = _simulate(scenario, variants, Runner(jobs, progress))

    warnings = skipped_warnings(skipped) + warnings_of(variants)
    for trial in trials:
        warnings += [f"{trial.preset}: {warning}" for warning in interval_warnings(trial.judged)]
    summary = _summary(trials, skipped)
    tables = _tables(trials, yardstick)
    options = {"mechanisms": joined(mechanisms)}
    return result_of("compare", scenario, summary, tables, warnings, options, parts=parts_of(variants))


@dataclass(frozen=True)
class _Trial:
    """What was simulated under one preset."""

    preset: str
    variant: Scenario
    effort: Check
    checks: list[Check]  # of the scenario's profiles, at its own bonus

    @cached_property
    def bonus(self) -> float:
        """Scores differ in scale from one preset to the next, so each is judged at a bonus of its own."""
        least_bonus = effort_price(self.effort).min_bonus
        if least_bonus:
            return ample_bonus(least_bonus)
        return self.variant.settings.mechanism.bonus

    @cached_property
    def judged(self) -> list[Check]:
        return [check.at_bonus(self.bonus) for check in self.checks]

    @cached_property
    def holding_bonuses(self) -> dict[str, BonusBounds]:
        """For each profile, the bonuses at which it holds."""
        return {check.profile.name: bonus_bounds(bonus_range(check)) for check in self.checks}


def _simulate(scenario: Scenario, variants: Variants, runner: Runner) -> tuple[list[_Trial], _Yardstick]:
    measurable = _with_slacking(scenario)
    effort = measurable.game.profile("effort")
    profiles = [effort, *measurable.profiles]
    spot_checks = _spot_checks(scenario)

    # Everything is asked for at once, so that no core waits between one preset and the next.
    wanted = [(variant, profile) for variant in map(_with_slacking, variants.values()) for profile in profiles]
    wanted += [(_with_slacking(spot_check), effort) for spot_check in spot_checks.values()]
    checks, _ = runner.checks("Comparing", wanted)

    # The checks come back in the order in which they were asked for.
    remaining = iter(checks)
    trials = []
    for preset, variant in variants.items():
        of_effort, *of_profiles = islice(remaining, len(profiles))
        trials.append(_Trial(preset, variant, of_effort, of_profiles))
    yardstick = {share: sensitivity(check) for share, check in zip(spot_checks, remaining, strict=True)}
    return trials, yardstick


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


def _summary(trials: list[_Trial], skipped: dict[str, str]) -> CompareSummary:
    presets = {}
    for trial in trials:
        settings = trial.variant.settings.mechanism.model_dump()
        presets[trial.preset] = {**settings, "profiles": trial.holding_bonuses}
    return {"presets": presets, "skipped": skipped}


def _tables(trials: list[_Trial], yardstick: _Yardstick) -> dict[str, "pd.DataFrame"]:
    payoffs: list[Row] = []
    bonuses: list[Row] = []
    for trial in trials:
        for check in trial.judged:
            payoffs += [{"preset": trial.preset, **row} for row in payoff_rows(check)]
        for profile, bounds in trial.holding_bonuses.items():
            if bounds:
                bonuses.append({"preset": trial.preset, "profile": profile, **bounds})
    return {
        "comparison": frame(_comparison_row(trial, yardstick) for trial in trials),
        "payoffs": frame(payoffs),
        "bonuses": frame(bonuses, ["preset", "profile", "bonus_from", "bonus_to"]),
    }


def _comparison_row(trial: _Trial, yardstick: _Yardstick) -> Row:
    game = trial.variant.game
    price = effort_price(trial.effort)
    preset_sensitivity = sensitivity(trial.effort)
    figures: PresetFigures = {
        "min_bonus": price.min_bonus,
        "min_pay": price.min_pay,
        "pay_spread": price.pay_spread,
        "leak_bits": price.leak_bits,
        "labels_per_task": game.labels_per_task,
        "gold": trial.variant.settings.mechanism.gold if game.mechanism.needs_gold else 0,
        "min_pay_low": price.min_pay_low,
        "min_pay_high": price.min_pay_high,
        "sensitivity": preset_sensitivity,
        "integrity": trial.effort.measurement.integrity,
        "spot_check_equivalent": spot_check_equivalent(preset_sensitivity, yardstick),
    }
    verdicts = {check.profile.name: check.verdict for check in trial.judged}
    return {"preset": trial.preset, "bonus_used": trial.bonus, **prefixed("verdict", verdicts), **figures}
