"""What an experiment returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from simulator.equilibrium.bonuses import BonusRange
from simulator.runner import Runner
from simulator.scenario.scenario import Scenario
from simulator.studies.common import Rows


@dataclass(frozen=True)
class Finding:
    verdict: str
    evidence: str
    points: Rows = field(default_factory=list)  # what its figure shows
    repairs: list[dict[str, Any]] = field(default_factory=list)  # settings to try if it is refuted
    # Of a claim about equilibria: the bonuses that buy effort at which it is supported, if any.
    bonuses: BonusRange | None = None


Experiment = Callable[[Runner, Scenario], Finding]


def verdict_of(supported: bool, refuted: bool) -> str:
    return "refuted" if refuted else "supported" if supported else "inconclusive"


def point(series: str, at: str | float, value: float, low: float, high: float) -> dict[str, Any]:
    return {"series": series, "case" if isinstance(at, str) else "x": at, "value": value, "low": low, "high": high}
