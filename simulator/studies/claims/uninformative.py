"""The claim that no way of guessing is an equilibrium.

A crowd of guessers is described by its *rate*, the share of the time that it says positive. Only some rates can be
simulated, and an equilibrium may hide between two of them. If always saying positive is the better constant answer at
one rate, and always saying negative at the next, then the two tie somewhere between. No guess beats another there, so
that crowd is an equilibrium unless effort gains.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from simulator.bisection import halfway
from simulator.equilibrium.bonuses import BonusRange, bonus_range
from simulator.equilibrium.intervals import LOWER, UPPER
from simulator.equilibrium.verdict import Check
from simulator.runner import Runner, for_scanning
from simulator.scenario.scenario import Scenario
from simulator.studies.claims.equilibria import bonuses_buying_effort
from simulator.studies.claims.finding import NEGLIGIBLE, Finding, Point, other_presets, verdict_of

_FIRST_RATES = [step / 10 for step in range(11)]
# Each halving costs more simulations. Four narrow the first step of 10% to under 1%.
_HALVINGS = 4
_MOST_RATES_NAMED = 4

_Checks = dict[float, Check]  # of a crowd of guessers at each rate, in order of rate


class _Crossing(NamedTuple):
    """Two rates at which opposite constant answers are significantly the better one."""

    lower_rate: float
    higher_rate: float


def uninformative_is_not_equilibrium(runner: Runner, scenario: Scenario) -> Finding:
    checks = _scan_rates(runner, for_scanning(scenario))
    crossings = _crossings(checks)
    beside_crossings = [checks[rate] for crossing in crossings for rate in crossing]

    holding = [rate for rate, check in checks.items() if check.verdict == "holds"]
    traps = [crossing for crossing in crossings if all(_effort_cannot_gain(checks[rate]) for rate in crossing)]
    every_rate_fails = all(check.verdict == "fails" for check in checks.values())
    supported = every_rate_fails and all(_effort_gains(check) for check in beside_crossings)

    doubtful_bonuses = [bonus_range(check, LOWER) for check in checks.values()]
    doubtful_bonuses += [_bonuses_at_which_effort_may_not_gain(check) for check in beside_crossings]
    return Finding(
        verdict_of(supported=supported, refuted=bool(holding or traps)),
        evidence=_evidence(len(checks), holding, traps, supported),
        points=_points(checks),
        repairs=other_presets("anchored", "spot_check"),
        bonuses=bonuses_buying_effort(runner, scenario, outside=doubtful_bonuses),
    )


def _scan_rates(runner: Runner, scenario: Scenario) -> _Checks:
    """Check evenly spaced rates, and then close in on every crossing.

    This is no plain bisection. Very near a crossing neither constant answer is significantly better, so a midpoint
    may belong to neither side. The gap just inside each end of the crossing is therefore halved by itself.
    """
    checks = _check_rates(runner, scenario, _FIRST_RATES)
    for _ in range(_HALVINGS):
        crossings = _crossings(checks)
        lower_ends = {crossing.lower_rate for crossing in crossings}
        higher_ends = {crossing.higher_rate for crossing in crossings}
        gaps = [(lower, higher) for lower, higher in pairwise(checks) if lower in lower_ends or higher in higher_ends]
        checks |= _check_rates(runner, scenario, [halfway(lower, higher) for lower, higher in gaps])
        checks = {rate: checks[rate] for rate in sorted(checks)}
    return checks


def _check_rates(runner: Runner, scenario: Scenario, rates: list[float]) -> _Checks:
    variants = [scenario.changed({"workers.guess_positive": rate}) for rate in rates]
    checks = runner.check_all("Checking uninformative mixes", variants, "uninformative")
    return dict(zip(rates, checks, strict=True))


def _crossings(checks: _Checks) -> list[_Crossing]:
    positive_is_better = {}  # only for the rates at which one constant answer is significantly better
    for rate, check in checks.items():
        # With no bonus every answer pays the same, but the scores still show which constant is better.
        bonus = check.game.contract.bonus or 1.0
        _lead, low, high = _lead_of_positive(check.at_bonus(bonus))
        if low > 0 or high < 0:
            positive_is_better[rate] = low > 0
    return [
        _Crossing(lower, higher)
        for lower, higher in pairwise(positive_is_better)
        if positive_is_better[lower] != positive_is_better[higher]
    ]


def _lead_of_positive(check: Check) -> tuple[float, float, float]:
    """The utility of always saying positive less that of always saying negative, with its lower and upper bounds."""
    positive, _, positive_high = check.gain_to("uninformative_positive")
    negative, _, negative_high = check.gain_to("uninformative_negative")
    lead = positive - negative
    # A batch that is lucky for one constant answer is unlucky for the other, so their margins add.
    margin = (positive_high - positive) + (negative_high - negative) + NEGLIGIBLE
    return lead, lead - margin, lead + margin


def _effort_gains(check: Check) -> bool:
    return check.excess(LOWER, to="effort") > 0


def _effort_cannot_gain(check: Check) -> bool:
    return check.excess(UPPER, to="effort") <= 0


def _bonuses_at_which_effort_may_not_gain(check: Check) -> BonusRange | None:
    is_effort = np.equal(check.game.names, "effort")
    return bonus_range(check, LOWER, among=check.deviations & is_effort)


def _evidence(rates_checked: int, holding: list[float], traps: list[_Crossing], supported: bool) -> str:
    if holding:
        rates = [f"{rate:.1%}".replace(".0%", "%") for rate in holding[:_MOST_RATES_NAMED]]
        if len(holding) > _MOST_RATES_NAMED:
            rates.append("…")
        return f"Nobody gains by deviating when all guess positive {', '.join(rates)} of the time."
    if traps:
        trap = traps[0]
        return (
            f"The better constant answer changes between {trap.lower_rate:.1%} and {trap.higher_rate:.1%} positive "
            "and effort gains at neither, so a mix between them is an equilibrium."
        )
    if supported:
        return f"Some deviation gains at each of {rates_checked} mixes, and effort gains where the constants tie."
    return f"Of {rates_checked} mixes none holds, but not all clearly fail. Add replications."


def _points(checks: _Checks) -> list[Point]:
    gains = [Point("effort's gain", rate, *check.gain_to("effort")) for rate, check in checks.items()]
    leads = [Point("always + less always −", rate, *_lead_of_positive(check)) for rate, check in checks.items()]
    return gains + leads
