"""The claims of Liu and Chen's talk, as experiments. docs/explanation/claims.md states what supports each."""

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

from simulator.equilibrium.verdict import fires_rarely, interval_warnings
from simulator.errors import InputError
from simulator.runner import Progress, Runner
from simulator.scenario.private_costs import require_known_costs
from simulator.scenario.scenario import Scenario, ScenarioSource, load
from simulator.store.frames import frame
from simulator.store.result import Result
from simulator.studies.claims import equilibria, learning, privacy, redundancy, uninformative
from simulator.studies.claims.finding import Experiment, Finding, Point
from simulator.studies.common import Row, rare_fallback_warning, result_of
from simulator.studies.payoffs import bonus_bounds
from simulator.studies.presets import Names, Variants, joined, named_by_preset, under_presets, warnings_of
from simulator.summaries.claims import ClaimsSummary
from simulator.summaries.common import BonusBounds

if TYPE_CHECKING:
    import pandas as pd

EXPERIMENTS: dict[str, Experiment] = {
    "unbiased_classifier": learning.unbiased_classifier,
    "effort_is_equilibrium": equilibria.effort_is_equilibrium,
    "less_redundancy": redundancy.less_redundancy,
    "uninformative_is_not_equilibrium": uninformative.uninformative_is_not_equilibrium,
    "permutation_is_not_equilibrium": equilibria.permutation_is_not_equilibrium,
    "no_distribution_knowledge": learning.no_distribution_knowledge,
    "privacy": privacy.privacy,
}
_ABOUT_EQUILIBRIA = ("effort_is_equilibrium", "uninformative_is_not_equilibrium", "permutation_is_not_equilibrium")


def claims(
    scenario: ScenarioSource = "baseline",
    *,
    mechanisms: Names = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Test each claim on this scenario, and look for a setting that repairs each one that fails."""
    scenario = load(scenario)
    require_known_costs(scenario.game, "claims")
    runner = Runner(jobs, progress)
    if scenario.game.world.classes > 2 or scenario.settings.tasks.joint:
        problem = "the talk's claims are about two classes with a truth. Use run or compare for these tasks."
        raise scenario.refuse("tasks.classes", problem, "tasks.joint", "tasks.source")
    variants = under_presets(scenario, mechanisms)
    trials = [_try_claim(runner, preset, variants[preset], claim) for preset in variants for claim in EXPERIMENTS]

    warnings = warnings_of(variants) + _warnings_about_effort(runner, variants) + _fallback_warnings(runner)
    options = {"mechanisms": joined(mechanisms)}
    return result_of("claims", scenario, _summary(trials), _tables(trials), warnings, options)


@dataclass(frozen=True)
class _Trial:
    """One claim, tested under one preset."""

    preset: str
    claim: str
    finding: Finding
    repair: str | None  # the settings under which a refuted claim is supported, if any were found

    @property
    def evidence(self) -> str:
        if self.finding.verdict != "refuted":
            return self.finding.evidence
        if self.repair is None:
            return f"{self.finding.evidence} No setting that was tried repairs it."
        return f"{self.finding.evidence} Repaired by {self.repair}."

    @property
    def bonuses(self) -> BonusBounds:
        bounds = bonus_bounds(self.finding.bonuses)
        if self.finding.bonuses is not None:
            # In claims.csv two empty bounds mean that no bonus will do, so a range from zero says 0.
            bounds["bonus_from"] = self.finding.bonuses.low
        return bounds


def _try_claim(runner: Runner, preset: str, variant: Scenario, claim: str) -> _Trial:
    experiment = EXPERIMENTS[claim]
    finding = experiment(runner, variant)
    repair = _repair(runner, variant, experiment, finding) if finding.verdict == "refuted" else None
    return _Trial(preset, claim, finding, repair)


def _repair(runner: Runner, scenario: Scenario, experiment: Experiment, finding: Finding) -> str | None:
    """The first of the finding's suggestions under which the same experiment supports the claim."""
    for changes in finding.repairs:
        try:
            repaired = scenario.changed(changes)
        except InputError:
            continue  # this suggestion clashes with the user's own settings
        if experiment(runner, repaired).verdict == "supported":
            return ", ".join(f"{key}={value}" for key, value in changes.items())
    return None


def _warnings_about_effort(runner: Runner, variants: Variants) -> list[str]:
    """The experiments have measured these checks already."""
    checks = runner.check_all("Checking effort", list(variants.values()), "effort")
    by_preset = {preset: interval_warnings([check]) for preset, check in zip(variants, checks, strict=True)}
    return named_by_preset(by_preset)


def _fallback_warnings(runner: Runner) -> list[str]:
    measurements = [measurement for table in runner.measured.values() for measurement in table.values()]
    rare = sum(fires_rarely(measurement.fallback_rate) for measurement in measurements)
    if not rare:
        return []
    return [rare_fallback_warning(f"{rare} of {len(measurements)} simulations")]


def _summary(trials: list[_Trial]) -> ClaimsSummary:
    verdicts: dict[str, dict[str, str]] = defaultdict(dict)
    bonuses: dict[str, dict[str, BonusBounds]] = defaultdict(dict)
    for trial in trials:
        verdicts[trial.preset][trial.claim] = trial.finding.verdict
        if trial.claim in _ABOUT_EQUILIBRIA:
            bonuses[trial.preset][trial.claim] = trial.bonuses
    return {"claims": verdicts, "bonuses": bonuses}


def _tables(trials: list[_Trial]) -> dict[str, "pd.DataFrame"]:
    evidence = [_evidence_row(trial, point) for trial in trials for point in trial.finding.points]
    return {"claims": frame(map(_claim_row, trials)), "evidence": frame(evidence)}


def _claim_row(trial: _Trial) -> Row:
    return {
        "preset": trial.preset,
        "claim": trial.claim,
        "verdict": trial.finding.verdict,
        "evidence": trial.evidence,
        "repair": trial.repair,
        "bonus_from": trial.bonuses.get("bonus_from"),
        "bonus_to": trial.bonuses.get("bonus_to"),
    }


def _evidence_row(trial: _Trial, point: Point) -> Row:
    is_named_case = isinstance(point.place, str)
    return {
        "preset": trial.preset,
        "claim": trial.claim,
        "series": point.series,
        "case": point.place if is_named_case else None,
        "x": None if is_named_case else point.place,
        "value": point.value,
        "low": point.low,
        "high": point.high,
    }
