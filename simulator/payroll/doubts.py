"""Reasons to write no money: `pay` acts on them, and `design` foresees them."""

from simulator.arrays import TIE
from simulator.mechanism.assess import Mechanism
from simulator.mechanism.contract import Settlement
from simulator.spelling import option


def doubts(
    mechanism: Mechanism, settlement: Settlement, informative: bool, *, mean_score: float, constant_score: float
) -> list[str]:
    """A sentence for each reason to distrust the scores.

    `mean_score` is the mean over the typical workers, and `constant_score` is what that mean would have been had
    they all given the best constant answer.
    """
    reasons = []
    if not informative and not mechanism.reference.needs_gold:
        reasons.append("The labels look uninformative: workers on the same task are not seen to agree beyond chance.")
    if constant_score > mean_score + TIE:
        reasons.append(
            f"A constant answer would have scored {constant_score:.3f}, above the crowd's mean of {mean_score:.3f}."
        )
    if settlement.few.all():
        reasons.append(
            f"No worker has enough labels that can be scored. Lower {option('min_labels')}, or add overlap or features."
        )
    return reasons
