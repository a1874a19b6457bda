"""What the summary of `run` holds. Costs and pay are per label."""

from typing import NotRequired, TypedDict

from simulator.summaries.common import ProfileSummary, ScenarioSummary
from simulator.summaries.private_costs import PrivateCostSummary


class GroupCosts(TypedDict):
    """A group makes an effort while its cost lies between `least_cost` and `critical_cost`."""

    cost: float
    critical_cost: float
    critical_cost_low: float
    critical_cost_high: float
    least_cost: NotRequired[float | None]  # None where no cost would do


class DynamicsSummary(TypedDict):
    """Where the crowd went as its workers revised their strategies."""

    outcome: str  # converged, cycle, unsettled or skipped
    final: dict[str, float]  # each strategy's share in the last round
    hover: NotRequired[dict[str, float]]  # the shares near which the crowd stays, even if it never rests
    end: str | None  # the strategy that nearly everyone ends on, or "mixed"
    rounds_to_end: int | None  # the round in which the shares last changed


class RunSummary(ScenarioSummary):
    profiles: dict[str, ProfileSummary]  # those that the scenario asks to have checked
    critical_cost: float | None  # the highest cost of effort at which effort is an equilibrium
    critical_cost_low: float | None
    critical_cost_high: float | None
    min_bonus: float | None  # the least bonus that buys effort, or None where no bonus is shown to
    min_bonus_low: float | None
    min_bonus_high: float | None
    min_pay: float | None  # the mean pay at that bonus, if pay may never be negative
    min_pay_low: float | None
    min_pay_high: float | None
    pay_spread: float | None  # the standard deviation of one worker's pay at that bonus
    leak_bits: float | None  # how much a reference reveals of a colleague's answer
    effort: ProfileSummary  # the all-effort profile, which is always checked
    groups: dict[str, GroupCosts]  # only those whose workers are free to choose
    limit_critical_cost: float | None  # what theory gives for very many tasks, where it has a formula
    verdict_if_free: NotRequired[str]  # on effort, if it cost nothing; absent from older folders
    private_costs: NotRequired[PrivateCostSummary]  # with these, the other keys are for a worker of the mean cost
    labels_per_task: float
    dynamics: DynamicsSummary
