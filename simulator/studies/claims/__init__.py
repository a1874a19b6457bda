"""The talk's claims as experiments. docs/claims.md states what each counts as support."""

from typing import Any

from simulator.equilibrium.verdict import fires_rarely
from simulator.errors import InputError
from simulator.runner import Progress, Runner
from simulator.scenario.scenario import Scenario, ScenarioSource, load
from simulator.store.frames import frame
from simulator.store.result import Result
from simulator.studies.claims import equilibria, learning, overlap
from simulator.studies.claims.finding import Experiment, Finding
from simulator.studies.common import Names, Rows, mechanisms_option, result_of, under_presets, warnings_of
from simulator.studies.payoffs import bonus_bounds

EXPERIMENTS: dict[str, Experiment] = {
    "unbiased_classifier": learning.unbiased_classifier,
    "effort_is_equilibrium": equilibria.effort_is_equilibrium,
    "less_redundancy": overlap.less_redundancy,
    "uninformative_is_not_equilibrium": equilibria.uninformative_is_not_equilibrium,
    "permutation_is_not_equilibrium": equilibria.permutation_is_not_equilibrium,
    "no_distribution_knowledge": learning.no_distribution_knowledge,
    "privacy": overlap.privacy,
}
_ABOUT_EQUILIBRIA = ("effort_is_equilibrium", "uninformative_is_not_equilibrium", "permutation_is_not_equilibrium")
_COLUMNS = ("preset", "claim", "verdict", "evidence", "repair", "bonus_from", "bonus_to")


def claims(
    scenario: ScenarioSource = "baseline",
    *,
    mechanisms: Names = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Test each claim on this scenario, and look for a setting that repairs each one that fails."""
    scenario, runner = load(scenario), Runner(jobs, progress)
    if scenario.game.world.classes > 2 or scenario.settings.tasks.joint:
        problem = "the talk's claims are about two classes with a truth. Use run or compare for these tasks."
        raise scenario.draft.refuse("tasks.classes", problem, "tasks.joint", "tasks.source")
    variants = under_presets(scenario, mechanisms)
    rows: Rows = []
    points: Rows = []
    bonuses: dict[str, dict[str, Any]] = {preset: {} for preset in variants}
    for preset, variant in variants.items():
        for claim, experiment in EXPERIMENTS.items():
            finding = experiment(runner, variant)
            repair = _repair(runner, variant, experiment, finding) if finding.verdict == "refuted" else None
            evidence = finding.evidence
            if finding.verdict == "refuted":
                evidence += f" Repaired by {repair}." if repair else " No setting that was tried repairs it."
            about = {"preset": preset, "claim": claim}
            bounds = bonus_bounds(finding.bonuses) | ({"bonus_from": finding.bonuses.low} if finding.bonuses else {})
            if claim in _ABOUT_EQUILIBRIA:
                bonuses[preset][claim] = bounds
            rows.append(about | {"verdict": finding.verdict, "evidence": evidence, "repair": repair} | bounds)
            points += [about | point for point in finding.points]
    columns = ["preset", "claim", "series", "case", "x", "value", "low", "high"]
    verdicts = {p: {r["claim"]: r["verdict"] for r in rows if r["preset"] == p} for p in variants}
    summary = {"claims": verdicts, "bonuses": bonuses}
    tables = {"claims": frame(rows, _COLUMNS), "evidence": frame(points, columns)}
    warnings = warnings_of(variants)
    measured = [found for table in runner.measured.values() for found in table.values()]
    if rare := sum(fires_rarely(found.fallback_rate) for found in measured):
        warnings.append(
            f"The fallback fired rarely in {rare} of {len(measured)} simulations, so their intervals may be too narrow."
        )
    return result_of("claims", scenario, summary, tables, warnings, mechanisms_option(mechanisms))


def _repair(runner: Runner, scenario: Scenario, experiment: Experiment, finding: Finding) -> str | None:
    """The first of the finding's suggestions under which the same experiment supports the claim."""
    for changes in finding.repairs:
        try:
            repaired = scenario.changed(changes)
        except InputError:  # it clashes with the user's own settings
            continue
        if experiment(runner, repaired).verdict == "supported":
            return ", ".join(f"{key}={value}" for key, value in changes.items())
    return None
