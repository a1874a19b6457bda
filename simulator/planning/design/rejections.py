"""The plans that fell, and why."""

from collections import Counter
from dataclasses import dataclass

from simulator.planning.design.rows import coverage_row, plan_row, setup_row
from simulator.planning.design.search import Search, Winner
from simulator.planning.design.trials import Fault
from simulator.summaries.design import CheaperButFragile, CoverageRow, PlanRow, SetupRow

_INACCURATE = Fault("the answers are not shown to be accurate enough")


@dataclass(frozen=True)
class Rejections:
    """What fell, by how far it got."""

    priced: list[tuple[PlanRow, Fault]]  # these failed a trial; the cheapest is first
    unpriced: list[tuple[SetupRow, Fault]]  # no bonus buys effort under these
    inaccurate: list[CoverageRow]

    def rows(self) -> list[dict[str, object]]:
        """The rows of rejected.csv."""
        inaccurate = [(row, _INACCURATE) for row in self.inaccurate]
        return [{**row, "reason": _reason(fault)} for row, fault in [*self.priced, *self.unpriced, *inaccurate]]

    def commonest_fault(self) -> str | None:
        """Why most of the accurate plans fell, or None if no plan fell for anything but its accuracy."""
        reasons = sorted(fault.reason for _, fault in [*self.priced, *self.unpriced])  # a tie goes by the alphabet
        if not reasons:
            return None
        ((commonest, _),) = Counter(reasons).most_common(1)
        return commonest

    def cheaper_but_fragile(self, cost: float) -> CheaperButFragile | None:
        """The plans below this cost in which effort holds, but which a crowd may well not follow."""
        cheaper = [(row, fault) for row, fault in self.priced if fault.fragile and row["cost"] < cost]
        if not cheaper:
            return None
        row, fault = cheaper[0]
        return CheaperButFragile(count=len(cheaper), preset=row["preset"], cost=row["cost"], reason=fault.reason)


def rejections_of(search: Search, winner: Winner | None) -> Rejections:
    """The winner's own setup is among them if it won only at a raised bonus, to show why the bonus was raised."""
    priced = []
    unpriced = []
    for setup, fault in search.faults.items():
        plan = search.priced.get(setup)
        if plan is None:
            unpriced.append((setup_row(setup), fault))
            continue
        # The winning plan itself has a fault if it missed a stronger demand than the one that it won under.
        is_winner = winner is not None and setup == winner.plan.setup and plan.bonus == winner.plan.bonus
        if not is_winner:
            priced.append((plan_row(plan), fault))
    priced.sort(key=lambda rejection: rejection[0]["cost"])
    inaccurate = [coverage_row(coverages, each) for coverages in search.choices for each in coverages.inaccurate()]
    return Rejections(priced, unpriced, inaccurate)


def _reason(fault: Fault) -> str:
    return f"fragile: {fault.reason}" if fault.fragile else fault.reason
