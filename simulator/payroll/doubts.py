"""Reasons to write no money: `pay` acts on them, and `design` foresees them."""

from simulator.arrays import TIE
from simulator.mechanism.assess import Mechanism
from simulator.mechanism.contract import Settlement


def doubts(
    mechanism: Mechanism, settled: Settlement, informative: bool, *, mean_score: float, constant_score: float
) -> list[str]:
    """The scores are means over the typical workers: as they answered, and under the best constant answer."""
    found = []
    if not informative and not mechanism.reference.needs_gold:
        found.append("The labels look uninformative: workers on the same task are not seen to agree beyond chance.")
    if constant_score > mean_score + TIE:
        found.append(
            f"A constant answer would have scored {constant_score:.3f}, above the crowd's mean of {mean_score:.3f}."
        )
    if settled.few.all():
        found.append("No worker has enough labels that can be scored. Lower --min-labels, or add overlap or features.")
    return found
