"""What the experiment on a claim returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from simulator.equilibrium.bonuses import BonusRange
from simulator.runner import Runner
from simulator.scenario.scenario import Scenario

Verdict = Literal["supported", "refuted", "inconclusive"]
Changes = Mapping[str, object]  # to a scenario, from each dotted key to its new value

# Figures that differ by less than this differ only by rounding, even where their standard errors are zero.
NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class Point:
    """A figure with its interval, as the claim's plot shows it."""

    series: str
    place: str | float  # the name of a case, or a position along the axis
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    evidence: str  # a sentence or two for the reader
    points: Sequence[Point] = ()
    repairs: Sequence[Changes] = ()  # what to try, in order, if the claim is refuted
    # Only a claim about equilibria has these: the bonuses that both buy effort and support it, if there are any.
    bonuses: BonusRange | None = None


Experiment = Callable[[Runner, Scenario], Finding]


def verdict_of(*, supported: bool, refuted: bool) -> Verdict:
    """Evidence against a claim outweighs evidence for it."""
    if refuted:
        return "refuted"
    if supported:
        return "supported"
    return "inconclusive"


def other_presets(*presets: str) -> list[Changes]:
    """Repairs that each replace the mechanism with one of these."""
    return [{"mechanism.preset": preset} for preset in presets]
