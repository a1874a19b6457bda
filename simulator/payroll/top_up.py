"""Paying what is now owed beyond what was paid, after gold is corrected or an appeal is upheld.

All the labels in the files are scored afresh, as if none had been paid for. Each worker then gets

    the pay for their new labels + max(0, what their earlier labels now earn − what was paid for those)

So a worker whom the correction leaves overpaid keeps that money, and is still paid in full for any new labels.
"""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats
from simulator.payroll.money import Bonuses, MoneyOptions, as_written, at_bonus
from simulator.payroll.new_labels import NewLabels
from simulator.spelling import option
from simulator.summaries.pay_money import TopUpTotals


@dataclass(frozen=True)
class TopUp:
    """The arrays are [W], in cents."""

    owed: Bonuses  # for all the labels in the files
    paid: Floats  # for those labels, by earlier runs
    for_new_labels: Floats

    @property
    def shortfall(self) -> Floats:
        """What the earlier labels now earn beyond what was paid for them. It is negative for the overpaid."""
        return self.owed.cents - self.for_new_labels - self.paid

    @property
    def for_earlier_labels(self) -> Floats:
        return np.maximum(self.shortfall, 0)


def top_up_for(new_labels: NewLabels, points_per_label: Floats, owed: Bonuses) -> TopUp:
    for_new_labels = at_bonus(owed.per_point, new_labels.per_worker * points_per_label, fee=0).cents
    return TopUp(owed, new_labels.cents_for_these, for_new_labels)


def top_up_totals(top_up: TopUp) -> TopUpTotals:
    return {
        "owed_cents": int(top_up.owed.cents.sum()),
        "paid_cents": int(top_up.paid.sum()),
        "overpaid_cents": int(np.maximum(-top_up.shortfall, 0).sum()),
    }


def top_up_warnings(top_up: TopUp, new_labels: NewLabels, options: MoneyOptions) -> list[str]:
    if options.budget is not None and top_up.paid.any():
        return [
            f"The budget set the bonus as if nothing had been paid. No money is taken back, so all the runs together "
            f"can cost more than {options.budget:,.2f}. Give {option('bonus')} to keep the earlier bonus."
        ]
    bonus = as_written(top_up.owed.per_point)
    others = [earlier for earlier in map(as_written, new_labels.earlier_bonuses) if earlier != bonus]
    if not others:
        return []
    return [f"Some of these labels were paid at a bonus of {others[0]}, and all are now worked out at {bonus}."]


def with_top_up(statements: dict[str, str], top_up: TopUp) -> dict[str, str]:
    """From a statement of all their labels for every worker, make one for each worker who gets a top-up."""
    this_payment = top_up.for_new_labels + top_up.for_earlier_labels
    texts = {}
    for (name, statement), paid, cents in zip(statements.items(), top_up.paid, this_payment, strict=True):
        if not cents:
            continue
        title, _, account = statement.partition("\n")
        texts[name] = (
            f"{title}\n\nThis payment is a top-up of {cents / 100:,.2f}. Your bonus has been worked out afresh below. "
            f"You have had {paid / 100:,.2f} for these labels already, and none of that is taken back.\n{account}"
        )
    return texts
