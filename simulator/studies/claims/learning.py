"""Claims about what the principal can learn without knowing the crowd."""

import math
from typing import Any

from simulator.equilibrium.verdict import Check
from simulator.runner import Runner, for_scanning
from simulator.scenario.scenario import Scenario
from simulator.studies.claims.finding import Finding, point, verdict_of

_BY_RATES = {"workers.error": None, "workers.confusion": None}  # these experiments set p_plus and p_minus
_UNEVEN: dict[str, Any] = {"workers.p_plus": 0.4, "workers.p_minus": 0.1}
_CLOSE_ENOUGH = 0.05
_CROWDS = [(0.05, 0.05), (0.2, 0.1), (0.1, 0.3), (0.4, 0.1), (0.25, 0.25)]
# Every estimator fails as labels near pure noise, so these are reported but not judged.
_HARD_CROWDS = [(0.3, 0.3), (0.35, 0.35)]
_BELIEFS = [step / 10 for step in range(1, 10)]
_MORE_OVERLAP: list[dict[str, Any]] = [{"assignment.overlap": 0.5}, {"assignment.overlap": 1.0}]


def unbiased_classifier(runner: Runner, scenario: Scenario) -> Finding:
    if not scenario.game.mechanism.reference.needs_estimate:
        return Finding("inconclusive", "This mechanism trains no classifier on workers' labels.")
    scan = for_scanning(scenario).changed(_BY_RATES)
    cases: dict[str, dict[str, Any]] = {
        "no correction": _UNEVEN | {"mechanism.correction": "none"},
        "estimated rates": _UNEVEN | {"mechanism.correction": "estimated"},
        "true rates": _UNEVEN | {"mechanism.correction": "oracle"},
        "clean labels": {"workers.p_plus": 0.0, "workers.p_minus": 0.0, "mechanism.correction": "oracle"},
    }
    checks = runner.check_all("Training under noise", [scan.changed(changes) for changes in cases.values()], "effort")
    critical = checks[0].critical
    accuracy = {case: c.measurement.machine_accuracy for case, c in zip(cases, checks, strict=True)}
    bias = {case: c.measurement.machine_bias for case, c in zip(cases, checks, strict=True)}
    ours, clean = "estimated rates", "clean labels"
    shortfalls = [
        (accuracy[clean][0] - accuracy[ours][0], math.hypot(accuracy[clean][1], accuracy[ours][1])),
        (abs(bias[clean][0] - bias[ours][0]), math.hypot(bias[clean][1], bias[ours][1])),
    ]
    verdict = verdict_of(
        all(gap + critical * error <= _CLOSE_ENOUGH for gap, error in shortfalls),
        any(gap - critical * error > _CLOSE_ENOUGH for gap, error in shortfalls),
    )
    figures = "; ".join(f"{case} {accuracy[case][0]:.3f} ({bias[case][0]:+.3f})" for case in cases)
    points = [
        point(series, case, value, value - critical * error, value + critical * error)
        for case in cases
        for series, (value, error) in (("error rate", (1 - accuracy[case][0], accuracy[case][1])), ("bias", bias[case]))
    ]
    return Finding(verdict, f"Accuracy (and bias) at flip rates 0.4 and 0.1: {figures}.", points, _MORE_OVERLAP)


def no_distribution_knowledge(runner: Runner, scenario: Scenario) -> Finding:
    scan, crowds = for_scanning(scenario).changed(_BY_RATES), _CROWDS + _HARD_CROWDS
    if scenario.game.mechanism.correction == "oracle":
        scan = scan.changed({"mechanism.correction": "estimated"})
    variants = [scan.changed({"workers.p_plus": p_plus, "workers.p_minus": p_minus}) for p_plus, p_minus in crowds]
    unknown = runner.check_all("Trying other crowds", variants, "effort")
    known = runner.check_all(
        "Trying the true rates", [v.changed({"mechanism.correction": "oracle"}) for v in variants], "effort"
    )
    beliefs = sorted({*_BELIEFS, min(max(round(float(scenario.game.world.source.prior[1]), 2), 0.01), 0.99)})
    believed = runner.check_all(
        "Trying wrong priors", [scan.changed({"mechanism.prior": p}) for p in beliefs], "effort"
    )
    names = [f"{p_plus:g}/{p_minus:g}" for p_plus, p_minus in crowds]
    possible = {
        name: ours.verdict for name, ours, told in zip(names, unknown, known, strict=True) if told.verdict == "holds"
    }
    judged = [verdict for name, verdict in possible.items() if name in names[: len(_CROWDS)]]
    evidence = (
        f"With one configuration, effort holds in {judged.count('holds')} of the {len(judged)} crowds "
        f"(of {len(_CROWDS)} judged) in which it holds with the true rates."
    )
    if lost := [name for name, verdict in possible.items() if verdict == "fails"]:
        evidence += f" It fails for want of them at p₊/p₋ = {', '.join(lost)}."
    holding = [prior for prior, check in zip(beliefs, believed, strict=True) if check.verdict == "holds"]
    evidence += f" The true prior is {scenario.game.world.source.prior[1]:.2g}; effort holds for "
    evidence += (
        f"a believed prior of {', '.join(f'{p:g}' for p in holding)}." if holding else "no believed prior tried."
    )
    points = [_excess("rates estimated", name, check) for name, check in zip(names, unknown, strict=True)]
    points += [_excess("rates known", name, check) for name, check in zip(names, known, strict=True)]
    points += [_excess("believed prior", prior, check) for prior, check in zip(beliefs, believed, strict=True)]
    return Finding(verdict_of(set(judged) == {"holds"}, "fails" in judged), evidence, points, _MORE_OVERLAP)


def _excess(series: str, at: str | float, check: Check) -> dict[str, Any]:
    return point(series, at, check.excess(), check.excess(-1), check.excess(1))
