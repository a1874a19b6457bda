"""What the summary of `sweep` holds."""

from typing import Any, NotRequired

from simulator.summaries.common import ScenarioSummary


class SweepSummary(ScenarioSummary):
    axes: dict[str, list[Any]]  # each varied key with its values, which may be anything that YAML can hold
    cells: int
    runs_dynamics: bool

    # Only a real sweep has this key.
    failed: NotRequired[int]  # how many cells ended in an error

    # Only a dry run has these keys.
    simulations: NotRequired[int]  # how many the grid needs
    to_run: NotRequired[int]  # how many of them the folder lacks
    seconds: NotRequired[float]  # an estimate of the time that those would take
    dry_run: NotRequired[bool]
