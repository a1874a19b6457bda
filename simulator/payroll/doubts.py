"""Reasons to write no money: `pay` acts on them, and `design` foresees them."""

from simulator.arrays import TIE
from simulator.mechanism.assess import Mechanism
from simulator.mechanism.contract import Settlement
from simulator.payroll.self_check import RuleCheck
from simulator.spelling import option


def doubts(
    mechanism: Mechanism, settlement: Settlement, informative: bool, *, mean_score: float, constant_score: float
) -> list[str]:
    """The doubts that a simulated batch can raise.

    `mean_score` is the mean over the typical workers, and `constant_score` is what that mean would have been had
    they all given the best constant answer. Both come before any threshold or cap.
    """
    reasons = doubts_about_labels(mechanism, settlement, informative)
    if constant_score > mean_score + TIE:
        reasons.append("A constant answer would have scored above the crowd's mean.")
    return reasons


def doubts_about_labels(mechanism: Mechanism, settlement: Settlement, informative: bool) -> list[str]:
    reasons = []
    if not informative and not mechanism.reference.needs_gold:
        reasons.append("The labels look uninformative: workers on the same task are not seen to agree beyond chance.")
    if settlement.few.all():
        reasons.append(
            f"No worker has enough labels that can be scored. Lower {option('min_labels')}, or add overlap or features."
        )
    return reasons


def doubts_about_rule(check: RuleCheck, mechanism: Mechanism) -> list[str]:
    if check.failure is None:
        return []
    if not check.rule_is_at_fault:
        advice = " Check the gold." if mechanism.needs_gold else ""
        return [f"The scores are in doubt: {check.failure}.{advice}"]
    if check.use_instead is None:
        advice = f"No other rule that was tried passes, so check some tasks yourself and give them as {option('gold')}."
    else:
        change = option("overrides", [f"mechanism.preset={check.use_instead}"])
        advice = f"The rule {check.use_instead} passes: use {change}."
    return [f"The pay rule is at fault, and not the workers: {check.failure}. {advice}"]
