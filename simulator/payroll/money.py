"""From scores to whole cents."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from simulator.arrays import Floats
from simulator.errors import require

_MOST = 1e9


@dataclass(frozen=True)
class Money:
    bonus: float
    budget: float | None
    fee: float
    total_cents: int
    fee_cents: int


@dataclass(frozen=True)
class Purse:
    """The options that are about money."""

    bonus: float | None
    budget: float | None
    fee: float
    force: bool
    wage: float | None
    fixed_pay: float | None

    def __post_init__(self) -> None:
        require(isinstance(self.fee, Real), "fee must be a number.")
        for flag, amount in self.flags().items():
            require(isinstance(amount, Real | None), f"{flag[2:].replace('-', '_')} must be a number.")
        require(0 <= self.fee <= 1, f"--fee is a share of each payment: write 0.2 for 20%, not {self.fee:g}.")
        require(
            self.bonus is None or self.budget is None, "Give --bonus or --budget, not both: a budget sets the bonus."
        )
        for flag, amount in self.flags().items():
            require(amount is None or 0 <= amount <= _MOST, f"{flag} must be between 0 and {_MOST:,.0f}, not {amount}.")

    def flags(self) -> dict[str, float | None]:
        amounts = {"--bonus": self.bonus, "--budget": self.budget, "--fee": self.fee or None}
        return amounts | {"--wage": self.wage, "--fixed-pay": self.fixed_pay}

    @property
    def wanted(self) -> bool:
        return self.bonus is not None or self.budget is not None

    def share_out(self, points: Floats) -> tuple[Floats, Money]:
        """Each worker's pay for their labels' points, and the totals."""
        bonus = self._largest_bonus(points) if self.bonus is None else self.bonus
        cents, fees = self._cents(points, bonus)
        return cents / 100, Money(bonus, self.budget, self.fee, int(cents.sum()), int(fees.sum()))

    def _cents(self, points: Floats, bonus: float) -> tuple[Floats, Floats]:
        cents = np.floor(100 * bonus * points + 0.5 + 1e-9)
        # Platforms charge each payment apart, so each fee is rounded up.
        return cents, np.ceil(cents * self.fee - 1e-9)

    def _largest_bonus(self, points: Floats) -> float:
        limit = math.floor(100 * (self.budget or 0) + 1e-6)
        if points.max() <= 1e-9:
            return 0.0
        low, high = 0.0, (limit + 1) / (100 * points.max())
        for _ in range(40):
            middle = float(f"{(low + high) / 2:.8g}")  # as it will be written, so that pay can be checked
            low, high = (middle, high) if np.sum(self._cents(points, middle)) <= limit else (low, middle)
        return low
