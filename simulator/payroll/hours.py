"""Pay per hour for a run's new labels, where the export has times."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Floats, ratio, totals
from simulator.payroll.money import Bonuses
from simulator.payroll.naming import named
from simulator.payroll.new_labels import NewLabels
from simulator.spelling import option
from simulator.summaries.pay_money import HourlyFigures

_HALF_A_CENT = 0.005  # a rate that rounds to the wage is not below it


@dataclass(frozen=True)
class HourlyPay:
    """The arrays are [W], with NaN for a worker who has no times."""

    fixed_pay: Floats  # for each label
    wage: float | None
    hours: Floats | None = None  # None if the labels have no times
    rate: Floats | None = None  # bonus and fixed pay for an hour; None too if there is no pay of either kind
    warnings: list[str] = field(default_factory=list)


def hourly_pay(new_labels: NewLabels, bonuses: Bonuses | None, fixed_pay: Floats, wage: float | None) -> HourlyPay:
    seconds = new_labels.crowd.seconds
    if seconds is None:
        return HourlyPay(fixed_pay, wage, warnings=_unchecked(wage, ": the labels have no times, such as seconds."))
    hours = _hours_worked(new_labels, seconds)
    if bonuses is None and not fixed_pay.any():
        return HourlyPay(fixed_pay, wage, hours, warnings=_unchecked(wage, ", since no money was written."))

    earned = fixed_pay * new_labels.per_worker
    if bonuses is not None:
        earned = earned + bonuses.pay
    rate = earned / hours

    warnings = []
    if wage:
        warnings += _warn_if_below(wage, rate, fixed_pay, new_labels)
    untimed = (new_labels.per_worker > 0) & np.isnan(hours)
    if untimed.any():
        warnings += _unchecked(wage, f" for workers with no times: {named(new_labels.crowd.worker_ids[untimed])}.")
    return HourlyPay(fixed_pay, wage, hours, rate, warnings)


def _hours_worked(new_labels: NewLabels, seconds: Floats) -> Floats:
    """Each worker's hours [W] on their new labels. A label with no time takes its worker's mean."""
    labels = new_labels.crowd.labels
    timed = new_labels.is_new & (seconds > 0)
    seconds_timed = totals(labels.worker[timed], seconds[timed], labels.workers)
    labels_timed = totals(labels.worker[timed], None, labels.workers)
    return new_labels.per_worker * ratio(seconds_timed, labels_timed, np.nan) / 3600


def _count_below(wage: float | None, rate: Floats) -> int:
    if not wage:
        return 0
    return int(np.count_nonzero(rate < wage - _HALF_A_CENT))


def _warn_if_below(wage: float, rate: Floats, fixed_pay: Floats, new_labels: NewLabels) -> list[str]:
    below = _count_below(wage, rate)
    if not below:
        return []
    known_rates = rate[np.isfinite(rate)]
    worst_paid = new_labels.crowd.worker_ids[np.argsort(rate)[:below]]
    if fixed_pay.any():
        counting = "fixed pay included"
    else:
        counting = f"from the bonus alone ({option('fixed_pay')} adds the rest)"
    return [
        f"{below:,} of {len(known_rates):,} workers get below the wage of {wage:,.2f} an hour, {counting}. "
        f"The least is {known_rates.min():,.2f}: {named(worst_paid)}."
    ]


def _unchecked(wage: float | None, rest_of_sentence: str) -> list[str]:
    """The warning that a wage was not checked, if one was given."""
    if not wage:
        return []
    return [f"{option('wage')} was not checked{rest_of_sentence}"]


def hourly_summary(hourly: HourlyPay) -> HourlyFigures | None:
    if hourly.rate is None:
        return None
    known_rates = hourly.rate[np.isfinite(hourly.rate)]
    if not len(known_rates):
        return None
    return {
        "median": float(np.median(known_rates)),
        "least": float(known_rates.min()),
        "wage": hourly.wage,
        "below_wage": _count_below(hourly.wage, hourly.rate),
        "fixed_pay": float(hourly.fixed_pay.mean()),
    }


def hourly_columns(hourly: HourlyPay) -> dict[str, ArrayLike]:
    """The columns of payments.csv about time, as far as they are known."""
    columns: dict[str, ArrayLike] = {}
    if hourly.hours is not None:
        columns["hours"] = hourly.hours
    if hourly.rate is not None:
        columns["pay_per_hour"] = hourly.rate
    return columns
