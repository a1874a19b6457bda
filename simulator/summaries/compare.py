"""What the summary and the main table of `compare` hold."""

from typing import Any, NotRequired, TypedDict

from simulator.summaries.common import ScenarioSummary


class CompareSummary(ScenarioSummary):
    # A preset's entry is the `mechanism` section of its settings. It also has `BonusBounds` for each profile: under
    # "profiles" those at which it holds, and under "not_failing" those outside which it fails. Its "searched_effect"
    # says what the searched strategy does to the labels, if that strategy beats effort.
    presets: dict[str, dict[str, Any]]
    skipped: NotRequired[dict[str, str]]  # the presets that cannot apply to the scenario, each with the reason
    effort_cost: NotRequired[float]  # per label, as a mean over the workers who are free to choose
    gold_cost: NotRequired[float]  # of learning one gold task's answer


class PresetFigures(TypedDict):
    """The figures in a row of comparison.csv. They follow preset, bonus_used and a verdict for each profile."""

    min_bonus: float | None
    min_pay: float | None
    pay_spread: float | None
    leak_bits: float | None
    labels_per_task: float
    gold: int  # how many gold tasks the mechanism uses
    min_pay_low: float | None
    min_pay_high: float | None
    sensitivity: float | None
    integrity: float
    spot_check_equivalent: float | None
    min_pay_threshold: float | None  # the least pay under the threshold `guess`
    cost_per_task: float | None  # the least pay on all of a task's labels, and its share of the cost of gold
    cost_per_task_low: float | None
    cost_per_task_high: float | None
    cost_per_task_threshold: float | None  # the same under the threshold `guess`
    cost_per_task_threshold_low: float | None
    cost_per_task_threshold_high: float | None
