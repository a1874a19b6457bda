"""What a summary holds under `private_costs`, for a scenario in which each worker knows only their own cost."""

from typing import TypedDict


class ThresholdSummary(TypedDict):
    """One threshold equilibrium. Shares are of the workers who are free to choose."""

    bonus: float
    share_effort: float
    share_low: float
    share_high: float
    cost_threshold: float  # workers whose cost is below this make the effort; the mean, if there are several groups
    stable: bool
    label_accuracy: float | None  # None where tasks have no truth
    pay: float  # per label
    lead: float  # effort's lead in score
    without_effort: dict[str, float]  # the mix of strategies that the other workers play
    groups: dict[str, "GroupThreshold"]  # for each group that is free to choose


class GroupThreshold(TypedDict):
    share_effort: float
    cost_threshold: float


class BrokenSolution(TypedDict):
    """A share of effort that solves the equation but is no equilibrium, since some workers prefer a third choice."""

    share_effort: float
    broken_by: str  # a strategy, or "leave"


class PrivateCostSummary(TypedDict):
    bonus: float
    share_effort: float | None  # in the stable equilibrium with the most effort; None if there is no stable one
    equilibria: list[ThresholdSummary]  # at this bonus, from the most effort to the least
    broken: list[BrokenSolution]
    collapse_bonus: float | None  # the least at which 5% of workers keep up effort; None if no bonus tried is enough
    share_at_collapse: float | None
    highest_bonus_tried: float
    strategies: list[str]  # those that were checked
    classes: int
