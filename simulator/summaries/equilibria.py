"""What the summary of `equilibria` holds."""

from simulator.summaries.common import ProfileSummary, ScenarioSummary
from simulator.summaries.private_costs import PrivateCostSummary


class ThresholdsSummary(ScenarioSummary):
    """The summary where workers' costs are private."""

    private_costs: PrivateCostSummary


class EquilibriaSummary(ScenarioSummary):
    """Here `strategies` also lists those that only a group without a choice plays."""

    only_effort: str  # the verdict on whether effort is the only equilibrium: holds, fails or inconclusive
    unique_bonus: float | None  # the least bonus at which it is, or None where no bonus is shown to make it so
    unique_bonus_to: float | None  # the greatest such bonus, or None where there is no bound
    coverage: str  # exhaustive, dominant or searched
    profiles_total: int | None  # None where there are too many to write exactly
    profiles_covered: int
    ruled_out: dict[str, list[str]]  # for each group, the strategies that were dominated wherever they were tried
    effort: ProfileSummary
    groups: dict[str, int]  # the number of workers in each
    fixed: dict[str, str]  # the groups that have no choice, each with its strategy
