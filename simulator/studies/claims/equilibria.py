"""Claims about which profiles are equilibria."""

from itertools import pairwise
from typing import Any

import numpy as np

from simulator.equilibrium.bonuses import BonusRange, bonus_range
from simulator.equilibrium.prices import price_of_effort
from simulator.equilibrium.uniqueness import left_of
from simulator.equilibrium.verdict import Check
from simulator.runner import Runner, for_scanning
from simulator.scenario.scenario import Scenario
from simulator.studies.claims.finding import Finding, point, verdict_of
from simulator.studies.common import Rows

_MIXES = [step / 10 for step in range(11)]
_HALVINGS = 4


def effort_is_equilibrium(runner: Runner, scenario: Scenario) -> Finding:
    (effort,) = runner.check_all("Checking effort", [scenario], "effort")
    least = price_of_effort(effort)["min_bonus"]
    repairs: list[dict[str, Any]] = [{"mechanism.bonus": min(float(f"{2 * least:.2g}"), 1e12)}] if least else []
    repairs += [{"mechanism.score": "prior_scaled"}, {"mechanism.preset": "blend"}]
    repairs += [{"mechanism.preset": "blend", "assignment.overlap": 1.0}, {"mechanism.preset": "spot_check"}]
    verdict = verdict_of(effort.verdict == "holds", effort.verdict == "fails")
    return Finding(
        verdict, f"When all make an effort, {_best_move(effort)}.", _gains(effort), repairs, bonus_range(effort)
    )


def permutation_is_not_equilibrium(runner: Runner, scenario: Scenario) -> Finding:
    (permuted,) = runner.check_all("Checking flipping", [scenario], "permuted")
    gold = min(max(40, scenario.settings.mechanism.gold), scenario.settings.tasks.count)
    repairs: list[dict[str, Any]] = [
        {"mechanism.orientation": "gold", "mechanism.gold": gold},
        {"mechanism.preset": "anchored"},
        {"mechanism.preset": "spot_check"},
    ]
    verdict = verdict_of(permuted.verdict == "fails", permuted.verdict == "holds")
    bonuses = _buying_effort_except(runner, scenario, [bonus_range(permuted, -1)])
    return Finding(verdict, f"When all flip their answers, {_best_move(permuted)}.", _gains(permuted), repairs, bonuses)


def uninformative_is_not_equilibrium(runner: Runner, scenario: Scenario) -> Finding:
    scan = for_scanning(scenario)

    def measure(mixes: list[float]) -> dict[float, Check]:
        variants = [scan.changed({"workers.guess_positive": mix}) for mix in mixes]
        return dict(
            zip(mixes, runner.check_all("Checking uninformative mixes", variants, "uninformative"), strict=True)
        )

    at = measure(_MIXES)
    for _ in range(_HALVINGS):
        # Close in on each change from both ends: near it, the lead is not significant.
        ends = _sign_changes(at)
        gaps = [(a, b) for a, b in pairwise(sorted(at)) if any(a == low or b == high for low, high in ends)]
        at |= measure([(a + b) / 2 for a, b in gaps])
    holding = [mix for mix in sorted(at) if at[mix].verdict == "holds"]
    changes = _sign_changes(at)
    trapped = [(a, b) for a, b in changes if at[a].excess(1, to="effort") <= 0 and at[b].excess(1, to="effort") <= 0]
    escapes = all(at[mix].excess(-1, to="effort") > 0 for pair in changes for mix in pair)
    supported = escapes and all(check.verdict == "fails" for check in at.values())
    if holding:
        shares = ", ".join(f"{mix:.1%}".replace(".0%", "%") for mix in holding[:4]) + ", …" * (len(holding) > 4)
        evidence = f"Nobody gains by deviating when all guess positive {shares} of the time."
    elif trapped:
        evidence = (
            f"The better constant answer changes between {trapped[0][0]:.1%} and {trapped[0][1]:.1%} positive "
            "and effort gains at neither, so a mix between them is an equilibrium."
        )
    elif supported:
        evidence = f"Some deviation gains at each of {len(at)} mixes, and effort gains where the constants tie."
    else:
        evidence = f"Of {len(at)} mixes none holds, but not all clearly fail. Add replications."
    points = [point("effort's gain", mix, *at[mix].gain_to("effort")) for mix in sorted(at)]
    points += [point("always + less always −", mix, *_lead_of_positive(at[mix])) for mix in sorted(at)]
    repairs: list[dict[str, Any]] = [{"mechanism.preset": "anchored"}, {"mechanism.preset": "spot_check"}]
    to_effort = np.equal(scenario.game.names, "effort")
    doubts = [bonus_range(check, -1) for check in at.values()]
    doubts += [bonus_range(at[mix], -1, among=at[mix].deviations & to_effort) for pair in changes for mix in pair]
    bonuses = _buying_effort_except(runner, scenario, doubts)
    return Finding(verdict_of(supported, bool(holding or trapped)), evidence, points, repairs, bonuses)


def _buying_effort_except(runner: Runner, scenario: Scenario, doubts: list[BonusRange | None]) -> BonusRange | None:
    (effort,) = runner.check_all("Checking effort", [scenario], "effort")
    return left_of(bonus_range(effort), doubts, scenario.game.contract.bonus)


def _lead_of_positive(check: Check) -> tuple[float, float, float]:
    """Always-positive's utility less always-negative's. Their errors add: they move against each other."""
    positive, _, positive_high = check.gain_to("uninformative_positive")
    negative, _, negative_high = check.gain_to("uninformative_negative")
    margin = positive_high - positive + negative_high - negative + 1e-9
    return positive - negative, positive - negative - margin, positive - negative + margin


def _sign_changes(at: dict[float, Check]) -> list[tuple[float, float]]:
    """Neighbours, among the mixes with a significant lead, at which it has opposite signs."""
    leads = {mix: _lead_of_positive(at[mix].at_bonus(at[mix].game.contract.bonus or 1.0)) for mix in sorted(at)}
    clear = [mix for mix, (_, low, high) in leads.items() if low > 0 or high < 0]
    return [(a, b) for a, b in pairwise(clear) if leads[a][0] * leads[b][0] < 0]


def _gains(check: Check) -> Rows:
    others = [name for name in check.game.deviations if name != check.profile.name]
    return [point("gain", name, *check.gain_to(name)) for name in others]


def _best_move(check: Check) -> str:
    best = max(_gains(check), key=lambda row: row["value"])
    return f"the best deviation, {best['case']}, gains {best['value']:.3f} ({best['low']:.3f} to {best['high']:.3f})"
