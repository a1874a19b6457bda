"""From points to whole cents. A worker's points are their new labels × (their score − the threshold)."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from simulator.arrays import TIE, Floats
from simulator.bisection import bisect, halfway
from simulator.errors import require
from simulator.spelling import option

_LARGEST_AMOUNT = 1e9  # far beyond any real job, and small enough that floats hold its cents exactly
BONUS_DIGITS = 8  # the significant digits with which the summary and the statements give the bonus
_HALVINGS = 40  # these narrow a range by 10¹², which is more than the bonus's digits can show
_DUST = 1e-9  # of a cent: the error in floats must not push an exact amount across a rounding boundary
_BUDGET_DUST = 1e-6  # the same for a budget, whose larger amounts have larger errors


@dataclass(frozen=True)
class MoneyOptions:
    """What the user said about money."""

    bonus: float | None  # for each point
    budget: float | None  # for bonuses and fees together; it sets the bonus
    fee: float  # the platform's, as a share of each payment
    force: bool  # pay even if the scores are in doubt
    wage: float | None  # the least that a worker should get in an hour
    fixed_pay: float | None  # what the platform pays for each label anyway
    top_up: bool = False  # work out afresh what the ledger has paid for, and pay any shortfall
    really_new: bool = False  # pay for labels that the ledger suspects it has paid for

    def __post_init__(self) -> None:
        require(isinstance(self.fee, Real), "fee must be a number.")
        for keyword, amount in self._amounts().items():
            require(isinstance(amount, Real | None), f"{keyword} must be a number.")
        require(0 <= self.fee <= 1, f"{option('fee')} is a share of each payment: write 0.2 for 20%, not {self.fee:g}.")
        require(
            self.bonus is None or self.budget is None,
            f"Give {option('bonus')} or {option('budget')}, not both: a budget sets the bonus.",
        )
        for keyword, amount in self._amounts().items():
            require(
                amount is None or 0 <= amount <= _LARGEST_AMOUNT,
                f"{option(keyword)} must be between 0 and {_LARGEST_AMOUNT:,.0f}, not {amount}.",
            )
        require(
            self.asks_for_money or not self.top_up,
            f"{option('top_up', True)} needs the {option('bonus')} to pay at. The ledger has each earlier run's.",
        )

    def _amounts(self) -> dict[str, float | None]:
        """The numbers that were given, by keyword. The rest are None."""
        return {
            "bonus": self.bonus,
            "budget": self.budget,
            "fee": None if self.fee == 0 else self.fee,
            "wage": self.wage,
            "fixed_pay": self.fixed_pay,
        }

    def for_rerun(self) -> dict[str, object]:
        return {
            **self._amounts(),
            "force": bool(self.force),
            "top_up": bool(self.top_up),
            "really_new": bool(self.really_new),
        }

    @property
    def asks_for_money(self) -> bool:
        return self.bonus is not None or self.budget is not None


@dataclass(frozen=True)
class Bonuses:
    """What each worker [W] gets, and what the platform charges for it."""

    per_point: float
    cents: Floats
    fee_cents: Floats

    @property
    def pay(self) -> Floats:
        return self.cents / 100

    @property
    def cost_in_cents(self) -> float:
        return float(self.cents.sum() + self.fee_cents.sum())


def bonuses_for(points: Floats, options: MoneyOptions) -> Bonuses:
    """Pay for each worker's points [W]. The options must ask for money."""
    if options.bonus is not None:
        return at_bonus(options.bonus, points, options.fee)
    assert options.budget is not None
    return at_bonus(_largest_bonus(options.budget, points, options.fee), points, options.fee)


def at_bonus(bonus: float, points: Floats, fee: float) -> Bonuses:
    """Pay goes to the nearest cent, with halves up."""
    cents = np.floor(100 * bonus * points + 0.5 + _DUST)
    return Bonuses(bonus, cents, fee_in_cents(cents, fee))


def fee_in_cents(cents: Floats, fee: float | Floats) -> Floats:
    """Platforms charge each payment apart, so each fee is rounded up."""
    return np.ceil(cents * fee - _DUST)


def as_written(rate: float) -> str:
    """A bonus or a fee, in full and without an exponent."""
    return np.format_float_positional(rate, BONUS_DIGITS, fractional=False, trim="-")


def _largest_bonus(budget: float, points: Floats, fee: float) -> float:
    """Rounding makes the cost rise in steps, so the largest bonus that fits must be searched for."""
    if points.max() <= TIE:
        return 0.0
    budget_in_cents = math.floor(100 * budget + _BUDGET_DUST)

    def fits(bonus: float) -> bool:
        return at_bonus(bonus, points, fee).cost_in_cents <= budget_in_cents

    # At this bonus, the best-paid worker alone would get a cent more than the budget.
    too_large = (budget_in_cents + 1) / (100 * points.max())
    return bisect(fits, passing=0.0, failing=too_large, halvings=_HALVINGS, midpoint=_halfway_as_written).passing


def _halfway_as_written(one: float, other: float) -> float:
    """The search tries only bonuses that can be written exactly, so that a worker can check their pay by hand."""
    return float(f"{halfway(one, other):.{BONUS_DIGITS}g}")
