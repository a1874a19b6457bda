"""A ledger's money by run and by worker. A voided run is listed, but counts toward no total."""

import numpy as np
import pandas as pd

from simulator.payroll.ledger.rows import PAID, TOP_UP, VOID, as_numbers, cents_of, standing
from simulator.payroll.money import fee_in_cents


def by_run(rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each run. The earliest ledgers did not record a run's date, bonus or fee, so those may be missing."""
    recorded = _with_amounts(rows[rows["kind"] != VOID])
    runs = recorded.groupby("run")
    fee = as_numbers(runs["fee"].first())
    cents = recorded.groupby(["run", "worker"])["cents"].sum()
    fee_of_payment = fee[cents.index.get_level_values("run")]
    fee_cents = pd.Series(fee_in_cents(cents.to_numpy(), fee_of_payment.to_numpy()), cents.index)

    status = pd.Series(PAID, fee.index, dtype=object)
    status[recorded["run"][recorded["kind"] == TOP_UP].unique()] = TOP_UP
    status[fee.index.isin(rows["run"][rows["kind"] == VOID])] = VOID
    columns = {
        "date": runs["date"].first(),
        "status": status,
        "workers": runs["worker"].nunique(),
        "labels": runs["labels"].sum(),
        "bonus": as_numbers(runs["bonus"].first()),
        "pay": runs["cents"].sum() / 100,
        "fees": np.where(fee.isna(), np.nan, fee_cents.groupby("run").sum() / 100),
        "folder": runs["folder"].first(),
    }
    table = pd.DataFrame(columns).reset_index()
    table.attrs["money"] = ["pay", "fees"]
    return table


def by_worker(rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each worker, with the best paid first."""
    workers = _with_amounts(standing(rows)).groupby("worker")
    columns = {"runs": workers["run"].nunique(), "labels": workers["labels"].sum(), "pay": workers["cents"].sum() / 100}
    table = pd.DataFrame(columns).sort_values("pay", ascending=False, kind="stable").reset_index()
    table.attrs["money"] = ["pay"]
    return table


def _with_amounts(rows: pd.DataFrame) -> pd.DataFrame:
    """A top-up is for a label that an earlier row has counted."""
    return rows.assign(cents=cents_of(rows), labels=(rows["kind"] != TOP_UP).astype(int))
