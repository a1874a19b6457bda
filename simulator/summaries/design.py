"""What `design` writes: its summary, and the rows of its tables."""

from typing import NotRequired, TypedDict

from simulator.summaries.common import ScenarioSummary


class CoverageRow(TypedDict):
    """Who is hired, and how many labels the tasks get."""

    overlap: float
    copies: int
    lead: NotRequired[int | None]  # a task gets labels until an answer leads by this; None without waves
    labels_per_task: float
    accuracy: float | None  # None where the search had no need to measure it
    test_length: NotRequired[int]  # the gold tasks in the qualification test; 0 without one
    pass_mark: NotRequired[int | None]
    left_out: NotRequired[str | None]  # the names of the groups that the test keeps down to 5% of those hired


class SetupRow(CoverageRow):
    preset: str
    gold: int
    workers: NotRequired[int]  # the number hired
    labels_per_worker: NotRequired[float]
    applicants: NotRequired[int]  # who take the test
    guessing: NotRequired[str | None]  # the names of the small groups whose effort the plan does not buy


class PlanRow(SetupRow):
    """A plan with its pay. `cost` is for a whole batch, and is the sum of the four totals."""

    bonus: float
    threshold: NotRequired[float | None]
    cap: NotRequired[float | None]
    fixed_pay: float
    test_pay: NotRequired[float | None]  # for a label of the test
    pay_per_label: float
    pay_spread: float  # the standard deviation of one worker's pay per label
    cost_per_task: float
    cost: float
    fixed_total: NotRequired[float]
    bonus_total: NotRequired[float]
    fee_total: NotRequired[float]
    gold_total: NotRequired[float]
    test_total: NotRequired[float]  # the part of those totals that the test accounts for
    effort_cost: NotRequired[float]  # of the plan's labels, without the extra ones for gold and tests


class WinnerRow(PlanRow):
    flat_cost: NotRequired[float | None]  # of the same accuracy on flat pay, if workers tried anyway
    reference: NotRequired[str]  # what answers are checked against


class GroupPay(TypedDict):
    """What the winner means for one group of those hired. Money is per label, and leaves out the fixed pay."""

    name: str
    workers: int
    cost: float  # of effort
    plays: str
    bonus: float  # by what the group plays
    bonus_without_effort: float  # by the best strategy that takes none
    no_bonus: float  # the chance that a worker of the group earns no bonus in a batch


class ConfirmationSummary(TypedDict):
    """The winner as measured again, on a seed that the search never saw."""

    seed: int
    accuracy: float
    accuracy_low: NotRequired[float]
    accuracy_high: NotRequired[float]
    least_utility: float  # for a label, of the worst-off group that is free to choose
    bonus_total: NotRequired[float]
    cost_low: NotRequired[float]  # Nine batches in ten cost between these two.
    cost_high: NotRequired[float]
    groups: NotRequired[list[GroupPay]]


class ReachSummary(TypedDict):
    """Where best response took crowds under the winner, from random starts."""

    starts: int
    to_effort: int
    other_ends: dict[str, int]  # the commonest first; a mix is named by its strategies, joined by " + "
    dominant: bool  # whether effort is the best reply to every crowd that was tried
    fault: str | None  # why a fragile winner missed the stronger demands


class LeavingOut(TypedDict):
    """The choice between hiring anyone, and testing applicants so as to hire fewer of the least skilled groups."""

    groups: list[str]
    workers: int  # in those groups of the scenario
    left_out: bool  # whether the winner has a test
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
    waves: NotRequired[bool]
    max_labels: NotRequired[int]
    currency: NotRequired[str | None]

    # These are all None if no plan was found.
    winner: WinnerRow | None
    confirmation: ConfirmationSummary | None
    fragile: NotRequired[bool | None]  # whether effort merely holds, so that a crowd may well not reach it
    reach: NotRequired[ReachSummary | None]
    leaving_out: NotRequired[LeavingOut | None]
    pay_needs: NotRequired[list[str] | None]  # the keywords for the files that `pay` needs besides the labels
    cheaper_but_fragile: NotRequired[CheaperButFragile | None]
    in_waves: NotRequired[PlanRow | None]  # an untried, cheaper plan with waves, where those were not asked for

    commonest_fault: NotRequired[str | None]  # why most plans fell, of those that did not fall for their accuracy
    best_accuracy: float
    ceiling: NotRequired[float]  # the accuracy that endless labels would reach
    accuracy_caveat: NotRequired[str | None]
