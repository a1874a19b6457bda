"""The claims about what the principal can learn without knowing the crowd's error rates.

The rate p₊ is how often a positive task is labelled negative, and p₋ is the reverse.
"""

import math
from typing import NamedTuple

from simulator.equilibrium.intervals import LOWER, UPPER
from simulator.equilibrium.verdict import Check
from simulator.runner import Runner, for_scanning
from simulator.scenario.scenario import Scenario
from simulator.studies.claims.finding import Changes, Finding, Point, verdict_of


class _Rates(NamedTuple):
    """A crowd's two error rates."""

    p_plus: float
    p_minus: float

    @property
    def name(self) -> str:
        return f"{self.p_plus:g}/{self.p_minus:g}"

    @property
    def changes(self) -> Changes:
        return {"workers.p_plus": self.p_plus, "workers.p_minus": self.p_minus}


class _Estimate(NamedTuple):
    mean: float
    standard_error: float


# Even noise hardly moves a classifier's boundary, so only uneven rates put the correction to the test.
_UNEVEN = _Rates(0.4, 0.1)
_CLEAN = _Rates(0.0, 0.0)
# How near to the clean machine, in accuracy and in bias, counts as unbiased. The talk gives no figure, so this is a
# judgement, which docs/explanation/claims.md states.
_CLOSE_ENOUGH = 0.05

# The crowds that are judged run from careful to careless and from even to uneven, all with p₊ + p₋ at most 0.5.
_JUDGED_CROWDS = [_Rates(0.05, 0.05), _Rates(0.2, 0.1), _Rates(0.1, 0.3), _Rates(0.4, 0.1), _Rates(0.25, 0.25)]
# Every estimator fails as labels near pure noise, so these crowds are reported but not judged.
_HARD_CROWDS = [_Rates(0.3, 0.3), _Rates(0.35, 0.35)]
_BELIEVED_PRIORS = [step / 10 for step in range(1, 10)]

# The rates are estimated from tasks that workers share, so sharing more is the repair for both claims.
_MORE_OVERLAP: list[Changes] = [{"assignment.overlap": 0.5}, {"assignment.overlap": 1.0}]


def _ready_for_rates(scenario: Scenario) -> Scenario:
    """The scenario for a scan, cleared of the other ways to state workers' errors, which would clash with p₊ and p₋."""
    return for_scanning(scenario).changed({"workers.error": None, "workers.confusion": None})


def unbiased_classifier(runner: Runner, scenario: Scenario) -> Finding:
    """Is a machine trained on noisy labels, corrected by estimated rates, as good as one trained on clean labels?"""
    if not scenario.game.mechanism.reference.needs_estimate:
        return Finding("inconclusive", "This mechanism trains no classifier on workers' labels.")
    checks = _train_in_four_ways(runner, scenario)
    critical = checks["clean labels"].critical
    accuracy = {case: _Estimate(*check.measurement.machine_accuracy) for case, check in checks.items()}
    bias = {case: _Estimate(*check.measurement.machine_bias) for case, check in checks.items()}

    lost_accuracy = _difference(accuracy["clean labels"], accuracy["estimated rates"])
    bias_shift = _difference(bias["clean labels"], bias["estimated rates"])
    # More accuracy than the clean machine has is no fault, but a bias in either direction is.
    shortfalls = [lost_accuracy, _Estimate(abs(bias_shift.mean), bias_shift.standard_error)]
    verdict = verdict_of(
        supported=all(gap + critical * standard_error <= _CLOSE_ENOUGH for gap, standard_error in shortfalls),
        refuted=any(gap - critical * standard_error > _CLOSE_ENOUGH for gap, standard_error in shortfalls),
    )

    points = []
    for case in checks:
        error_rate = _Estimate(1 - accuracy[case].mean, accuracy[case].standard_error)
        points.append(_with_interval("error rate", case, error_rate, critical))
        points.append(_with_interval("bias", case, bias[case], critical))
    figures = "; ".join(f"{case} {accuracy[case].mean:.3f} ({bias[case].mean:+.3f})" for case in checks)
    evidence = f"Accuracy (and bias) at flip rates {_UNEVEN.p_plus} and {_UNEVEN.p_minus}: {figures}."
    return Finding(verdict, evidence, points, _MORE_OVERLAP)


def _train_in_four_ways(runner: Runner, scenario: Scenario) -> dict[str, Check]:
    cases = {
        "no correction": {**_UNEVEN.changes, "mechanism.correction": "none"},
        "estimated rates": {**_UNEVEN.changes, "mechanism.correction": "estimated"},
        "true rates": {**_UNEVEN.changes, "mechanism.correction": "oracle"},
        "clean labels": {**_CLEAN.changes, "mechanism.correction": "oracle"},
    }
    scan = _ready_for_rates(scenario)
    checks = runner.check_all("Training under noise", [scan.changed(changes) for changes in cases.values()], "effort")
    return dict(zip(cases, checks, strict=True))


def _difference(first: _Estimate, second: _Estimate) -> _Estimate:
    """The first less the second, with the standard error √(s₁² + s₂²) that it has if they are independent."""
    return _Estimate(first.mean - second.mean, math.hypot(first.standard_error, second.standard_error))


def _with_interval(series: str, case: str, estimate: _Estimate, critical: float) -> Point:
    margin = critical * estimate.standard_error
    return Point(series, case, estimate.mean, estimate.mean - margin, estimate.mean + margin)


def no_distribution_knowledge(runner: Runner, scenario: Scenario) -> Finding:
    """Does one configuration buy effort from every crowd that it could if it were told the crowd's rates?"""
    scan = _ready_for_rates(scenario)
    if scenario.game.mechanism.correction == "oracle":
        scan = scan.changed({"mechanism.correction": "estimated"})
    true_prior = float(scenario.game.world.source.prior[1])
    estimated = _check_crowds(runner, "Trying other crowds", scan, {})
    known = _check_crowds(runner, "Trying the true rates", scan, {"mechanism.correction": "oracle"})
    believed = _check_believed_priors(runner, scan, true_prior)

    # Where effort does not hold even with the true rates, ignorance of them is not to blame.
    verdicts = {crowd: estimated[crowd].verdict for crowd in known if known[crowd].verdict == "holds"}
    judged = [verdict for crowd, verdict in verdicts.items() if crowd in _JUDGED_CROWDS]

    sentences = [
        f"With one configuration, effort holds in {judged.count('holds')} of the {len(judged)} crowds "
        f"(of {len(_JUDGED_CROWDS)} judged) in which it holds with the true rates."
    ]
    failing = [crowd.name for crowd, verdict in verdicts.items() if verdict == "fails"]
    if failing:
        sentences.append(f"It fails for want of them at p₊/p₋ = {', '.join(failing)}.")
    sentences.append(_about_priors(true_prior, believed))

    points = [_excess_gain("rates estimated", crowd.name, check) for crowd, check in estimated.items()]
    points += [_excess_gain("rates known", crowd.name, check) for crowd, check in known.items()]
    points += [_excess_gain("believed prior", prior, check) for prior, check in believed.items()]
    verdict = verdict_of(supported=set(judged) == {"holds"}, refuted="fails" in judged)
    return Finding(verdict, " ".join(sentences), points, _MORE_OVERLAP)


def _check_crowds(runner: Runner, doing: str, scan: Scenario, changes: Changes) -> dict[_Rates, Check]:
    crowds = _JUDGED_CROWDS + _HARD_CROWDS
    variants = [scan.changed({**crowd.changes, **changes}) for crowd in crowds]
    return dict(zip(crowds, runner.check_all(doing, variants, "effort"), strict=True))


def _check_believed_priors(runner: Runner, scan: Scenario, true_prior: float) -> dict[float, Check]:
    """Check effort as the principal believes each of several priors, one of which is nearly the true one."""
    nearly_true = min(max(round(true_prior, 2), 0.01), 0.99)  # a prior of 0 or 1 is not allowed
    priors = sorted({*_BELIEVED_PRIORS, nearly_true})
    variants = [scan.changed({"mechanism.prior": prior}) for prior in priors]
    return dict(zip(priors, runner.check_all("Trying wrong priors", variants, "effort"), strict=True))


def _about_priors(true_prior: float, believed: dict[float, Check]) -> str:
    holding = [f"{prior:g}" for prior, check in believed.items() if check.verdict == "holds"]
    opening = f"The true prior is {true_prior:.2g}; effort holds for"
    if holding:
        return f"{opening} a believed prior of {', '.join(holding)}."
    return f"{opening} no believed prior tried."


def _excess_gain(series: str, place: str | float, check: Check) -> Point:
    return Point(series, place, check.excess(), check.excess(LOWER), check.excess(UPPER))
