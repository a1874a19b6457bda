"""Pay per hour, where the export has times."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from simulator.arrays import Floats, ratio, totals
from simulator.payroll.cautions import named
from simulator.payroll.weeks import Dues


@dataclass(frozen=True)
class Hourly:
    columns: dict[str, Floats] = field(default_factory=dict)  # for payments.csv
    summary: dict[str, float | None] | None = None
    warnings: list[str] = field(default_factory=list)


def hourly(workers: pd.DataFrame, dues: Dues, fixed: Floats, wage: float | None) -> Hourly:
    """Of this run's labels, with their `fixed` pay [W] for each. One with no time takes its worker's mean."""
    labels, seconds = dues.crowd.labels, dues.crowd.seconds
    if seconds is None:
        return Hourly(warnings=["--wage was not checked: the labels have no times, such as seconds."] * bool(wage))
    timed = dues.unpaid & (seconds > 0)
    spent, count = (totals(labels.worker[timed], values, labels.workers) for values in (seconds[timed], None))
    hours = dues.per_worker * ratio(spent, count, np.nan) / 3600
    if workers["pay"].isna().all() and not fixed.any():
        return Hourly({"hours": hours}, warnings=["--wage was not checked, since no money was written."] * bool(wage))
    rate = (workers["pay"].fillna(0).to_numpy() + fixed * dues.per_worker) / hours
    known = np.isfinite(rate)
    below = workers.iloc[np.argsort(rate)[: np.count_nonzero(rate < (wage or 0) - 0.005)]]
    warnings = []
    if len(below):
        counting = "fixed pay included" if fixed.any() else "from the bonus alone (--fixed-pay adds the rest)"
        warnings.append(
            f"{len(below):,} of {known.sum():,} workers get below the wage of {wage:,.2f} an hour, {counting}. "
            f"The least is {rate[known].min():,.2f}: {named(below)}."
        )
    if wage and (untimed := (dues.per_worker > 0) & np.isnan(hours)).any():
        warnings.append(f"--wage was not checked for workers with no times: {named(workers[untimed])}.")
    summary = None
    if known.any():
        summary = {"median": float(np.median(rate[known])), "least": float(rate[known].min()), "wage": wage}
        summary |= {"below_wage": len(below), "fixed_pay": float(fixed.mean())}
    return Hourly({"hours": hours, "pay_per_hour": rate}, summary, warnings)
