"""What the summary and the main table of `compare` hold."""

from typing import Any, NotRequired, TypedDict

from simulator.summaries.common import ScenarioSummary


class CompareSummary(ScenarioSummary):
    # A preset's entry is the `mechanism` section of its settings, with each profile's `BonusBounds` under "profiles".
    presets: dict[str, dict[str, Any]]
    skipped: NotRequired[dict[str, str]]  # the presets that cannot apply to the scenario, each with the reason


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
