"""What the requester asks for, and the prices that they face whatever the plan."""

import math
from dataclasses import dataclass
from numbers import Integral

from simulator import limits
from simulator.errors import require
from simulator.scenario.scenario import Scenario
from simulator.spelling import option

DEFAULT_MAX_LABELS = 1000  # a judgement: at a few seconds a label, this is an hour or two of work

# These lie beyond any real terms, so that only slips such as infinity are refused.
_LARGEST_GOLD_COST = 1e12
_LARGEST_WAGE = 1e9
_MOST_SECONDS = 1e9
_LONGEST_CURRENCY = 20

_SECONDS_PER_HOUR = 3600
_ANNOUNCED_DIGITS = 3  # the significant digits of an amount that workers are told


@dataclass(frozen=True)
class Goal:
    """What the requester asks of a plan."""

    accuracy: float  # the share of the best answers that must be right
    unique: bool = False  # whether effort must be the only equilibrium
    waves: bool = False  # whether a task may get more labels only where its workers disagree

    def __post_init__(self) -> None:
        require(
            0 < self.accuracy <= 1,
            f"{option('accuracy')} is a share of tasks: write 0.95 for 95%, not {self.accuracy:g}.",
        )


@dataclass(frozen=True)
class Terms:
    """The prices that the requester faces, whatever the plan."""

    gold_cost: float  # of learning one task's truth
    fee: float = 0.0  # the platform's, as a share of all pay
    wage: float | None = None  # the least pay for an hour
    seconds: float | None = None  # the time that one label takes
    max_labels: int = DEFAULT_MAX_LABELS  # the most that one worker can do, not counting a test
    currency: str | None = None  # its symbol or name, for the words that people read

    def __post_init__(self) -> None:
        require(
            0 <= self.gold_cost <= _LARGEST_GOLD_COST,
            f"{option('gold_cost')} must be 0 or more, not {self.gold_cost}.",
        )
        require(
            0 <= self.fee <= 1,
            f"{option('fee')} is a share of each payment: write 0.2 for 20%, not {self.fee:g}.",
        )
        require(
            (self.wage is None) == (self.seconds is None),
            f"Give {option('wage')} and {option('seconds')} together: "
            "the least pay for an hour, and how long a label takes.",
        )
        require(
            self.wage is None or 0 <= self.wage <= _LARGEST_WAGE,
            f"{option('wage')} is pay for an hour: 0 or more, not {self.wage}.",
        )
        require(
            self.seconds is None or 0 < self.seconds <= _MOST_SECONDS,
            f"{option('seconds')} is how long a label takes: more than 0, not {self.seconds}.",
        )
        require(
            isinstance(self.max_labels, Integral) and self.max_labels >= 1,
            f"{option('max_labels')} is the most labels that one worker can give: "
            f"a whole number from 1 up, not {self.max_labels}.",
        )
        require(
            self.currency is None or _is_short_text(self.currency),
            f"{option('currency')} is a symbol or a short name, such as £ or USD, not {self.currency!r}.",
        )

    def require_enough_workers(self, scenario: Scenario) -> None:
        tasks = scenario.game.world.tasks
        require(
            tasks <= self.max_labels * limits.WORKERS,
            f"At {option('max_labels', self.max_labels)}, {tasks:,} tasks would need more workers than the limit of "
            f"{limits.WORKERS:,}. Raise it, or plan a smaller batch.",
        )

    @property
    def wage_per_label(self) -> float:
        if self.wage is None or self.seconds is None:
            return 0.0
        return self.wage * self.seconds / _SECONDS_PER_HOUR


def rounded_up(amount: float) -> float:
    """Round up to an amount that a worker can be told, and that is never below 0."""
    if amount <= 1e-12:
        return 0.0
    leading_power = math.floor(math.log10(amount))
    unit = 10.0 ** (leading_power - _ANNOUNCED_DIGITS + 1)
    units = math.ceil(amount / unit - 1e-9)  # floating-point error must not push a round amount up
    return float(f"{units * unit:.{_ANNOUNCED_DIGITS}g}")


def _is_short_text(text: object) -> bool:
    return isinstance(text, str) and text.isprintable() and 0 < len(text.strip()) <= _LONGEST_CURRENCY
