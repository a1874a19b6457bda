"""What `design` writes: its summary, and the rows of its tables."""

from typing import NotRequired, TypedDict

from simulator.summaries.common import ScenarioSummary


class CoverageRow(TypedDict):
    """Who is hired, and how many labels the tasks get."""

    overlap: float
    copies: int
    labels_per_task: float
    accuracy: float | None  # None where the search had no need to measure it
    workers: NotRequired[int]
    left_out: NotRequired[str | None]  # the names of the groups that are not hired


class SetupRow(CoverageRow):
    preset: str
    gold: int


class PlanRow(SetupRow):
    """A plan with its pay. `cost` is for a whole batch, and is the sum of the four totals."""

    bonus: float
    fixed_pay: float
    pay_per_label: float
    pay_spread: float  # the standard deviation of one worker's pay per label
    cost_per_task: float
    cost: float
    fixed_total: NotRequired[float]
    bonus_total: NotRequired[float]
    fee_total: NotRequired[float]
    gold_total: NotRequired[float]


class ConfirmationSummary(TypedDict):
    """The winner as measured again, on a seed that the search never saw."""

    seed: int
    accuracy: float
    accuracy_low: NotRequired[float]
    accuracy_high: NotRequired[float]
    least_utility: float  # for a label, of the worst-off group that is free to choose
    bonus_total: NotRequired[float]


class ReachSummary(TypedDict):
    """Where best response took crowds under the winner, from random starts."""

    starts: int
    to_effort: int
    other_ends: dict[str, int]  # the commonest first; a mix is named by its strategies, joined by " + "
    dominant: bool  # whether effort is the best reply to every crowd that was tried
    fault: str | None  # why a fragile winner missed the stronger demands


class LeavingOut(TypedDict):
    """The choice between hiring the least skilled groups and leaving them out."""

    groups: list[str]
    workers: int  # in those groups
    left_out: bool  # whether the winner leaves them out
    other_cost: float | None  # a rough lower bound on the cost of the other choice, or None if that gave no plan
    accuracy_with_everyone: float


class CheaperButFragile(TypedDict):
    """How many fragile plans cost less than the winner, and which of them is the cheapest."""

    count: int
    preset: str
    cost: float
    reason: str


class DesignSummary(ScenarioSummary):
    # These keys repeat what was asked for.
    accuracy: float
    gold_cost: float
    fee: NotRequired[float]
    wage: NotRequired[float | None]
    seconds: NotRequired[float | None]
    unique: bool

    # These are all None if no plan was found.
    winner: PlanRow | None
    confirmation: ConfirmationSummary | None
    fragile: NotRequired[bool | None]  # whether effort merely holds, so that a crowd may well not reach it
    reach: NotRequired[ReachSummary | None]
    leaving_out: NotRequired[LeavingOut | None]
    pay_needs: NotRequired[list[str] | None]  # the keywords for the files that `pay` needs besides the labels
    cheaper_but_fragile: NotRequired[CheaperButFragile | None]

    commonest_fault: NotRequired[str | None]  # why most plans fell, of those that did not fall for their accuracy
    best_accuracy: float
    ceiling: NotRequired[float]  # the accuracy that endless labels would reach
    accuracy_caveat: NotRequired[str | None]
