"""Which of a crowd's labels are new, what a ledger has paid for the rest, and the rows that this run adds to it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from simulator.arrays import Bools, Floats, totals
from simulator.errors import InputError
from simulator.payroll.ledger.book import Ledger
from simulator.payroll.ledger.matching import Matches, labels_as_rows, match, origin_of
from simulator.payroll.ledger.rows import TOP_UP, as_numbers, cents_of
from simulator.payroll.ledger.twice import reason_to_suspect, warn_of_repeats
from simulator.payroll.money import MoneyOptions
from simulator.payroll.naming import named
from simulator.spelling import option
from simulator.summaries.pay_money import LateRejections, LedgerPart, LedgerState
from simulator.tables.crowd.reading import Crowd


@dataclass(frozen=True)
class EarlierRun:
    number: int
    folder: str  # where its files went; empty for a run from Python, which records no folder
    paid_for: Bools  # [L]


@dataclass(frozen=True)
class NewLabels:
    crowd: Crowd
    is_new: Bools  # [L]
    labels_before: Floats  # [W]: how many labels the ledger has paid each worker for, in this run's files or not
    paid_before: Floats  # [W]: the money for those labels
    cents_for_these: Floats  # [W]: the part of that money, in cents, which was for labels in this run's files
    earlier_bonuses: list[float] = field(default_factory=list)  # at which that part was paid, as far as is recorded
    last_run: EarlierRun | None = None  # the latest run that paid for any of this crowd's labels
    late_rejections: LateRejections | None = None
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def per_worker(self) -> Floats:
        """How many new labels each worker [W] has."""
        labels = self.crowd.labels
        return totals(labels.worker, self.is_new, labels.workers)


def all_new(crowd: Crowd) -> NewLabels:
    nothing = np.zeros(crowd.labels.workers)
    return NewLabels(crowd, np.ones(len(crowd.labels.task), dtype=bool), nothing, nothing, nothing)


def find_new_labels(crowd: Crowd, ledger: Ledger | None, options: MoneyOptions) -> NewLabels:
    if ledger is None:
        return all_new(crowd)
    matches = match(crowd, ledger.standing, options.really_new)
    warnings = _refuse_paying_twice(ledger, matches, options)
    if not len(matches.rows):
        return replace(all_new(crowd), warnings=warnings)

    def by_worker(values: pd.Series, among: Bools) -> Floats:
        return totals(matches.worker[among], values.to_numpy(float)[among], crowd.labels.workers)

    rows = matches.rows
    in_crowd = matches.worker >= 0
    in_files = matches.label >= 0
    rejected_rows = _rows_rejected_since(crowd, rows)
    return NewLabels(
        crowd,
        matches.is_new,
        labels_before=by_worker(rows["kind"] != TOP_UP, in_crowd),
        paid_before=by_worker(cents_of(rows), in_crowd) / 100,
        cents_for_these=by_worker(cents_of(rows), in_files),
        earlier_bonuses=as_numbers(rows["bonus"][in_files]).dropna().unique().tolist(),
        last_run=_last_run(matches),
        late_rejections=_count_rejections(rejected_rows),
        warnings=warnings + _warn_of_changed_answers(matches) + _warn_of_rejections(rejected_rows),
    )


def _refuse_paying_twice(ledger: Ledger, matches: Matches, options: MoneyOptions) -> list[str]:
    """A run that could write no money goes ahead, with the reason as a warning."""
    if options.really_new:
        return []
    reason = reason_to_suspect(ledger, matches)
    if reason is None:
        return warn_of_repeats(matches)
    if options.asks_for_money and (matches.is_new.any() or options.top_up):
        raise InputError(
            f"{reason} If these labels really have never been paid for, pass {option('really_new', True)}."
        )
    return [reason]


def _last_run(matches: Matches) -> EarlierRun | None:
    in_files = matches.label >= 0
    if not in_files.any():
        return None
    number = int(matches.rows["run"][in_files].max())
    in_run = in_files & (matches.rows["run"] == number).to_numpy()
    paid_for = np.zeros_like(matches.is_new)
    paid_for[matches.label[in_run]] = True
    return EarlierRun(number, matches.rows["folder"][in_run].iloc[0], paid_for)


def _warn_of_changed_answers(matches: Matches) -> list[str]:
    crowd = matches.crowd
    earlier_answer = pd.Index(crowd.classes.names).get_indexer(matches.rows["label"])
    comparable = (matches.label >= 0) & (earlier_answer >= 0)
    places = matches.label[comparable]
    is_same = earlier_answer[comparable] == crowd.labels.value[places]
    # Batches that shared their ids have several rows for one label, and any one of them may be this batch's.
    changed = np.setdiff1d(places[~is_same], places[is_same])
    if not len(changed):
        return []
    return [
        f"{len(changed):,} labels that were paid before have another answer now, and are not paid again. If this is a "
        f"new batch under old ids, give it ids of its own, or pass {option('really_new', True)}."
    ]


def _rows_rejected_since(crowd: Crowd, rows: pd.DataFrame) -> pd.DataFrame:
    rejected = crowd.turned_down[crowd.turned_down["reason"] == "rejected"]
    if not len(rejected):
        return rows[:0]
    return rows.merge(rejected[["worker", "task"]].drop_duplicates())


def _count_rejections(rejected_rows: pd.DataFrame) -> LateRejections | None:
    if not len(rejected_rows):
        return None
    return {"labels": int((rejected_rows["kind"] != TOP_UP).sum()), "cents": int(cents_of(rejected_rows).sum())}


def _warn_of_rejections(rejected_rows: pd.DataFrame) -> list[str]:
    counts = _count_rejections(rejected_rows)
    if counts is None:
        return []
    workers = named(sorted(rejected_rows["worker"].unique()))
    return [
        f"{counts['labels']:,} labels were rejected after the ledger had paid {counts['cents'] / 100:,.2f} for them, "
        f"to {workers}. That money is not taken back."
    ]


def ledger_part(ledger: Ledger | None, new_labels: NewLabels, is_recorded: bool) -> LedgerPart:
    if ledger is None:
        return {}
    state: LedgerState = {
        "file": str(ledger.path),
        "run": ledger.next_run if is_recorded else None,
        "runs_before": ledger.next_run - 1,
        "new_labels": int(new_labels.is_new.sum()),
        "last": None,
    }
    if new_labels.last_run is not None:
        state["last"] = {"run": new_labels.last_run.number, "folder": new_labels.last_run.folder}
    if new_labels.late_rejections is not None:
        state["late_rejections"] = new_labels.late_rejections
    return {"ledger": state}


def ledger_rows(crowd: Crowd, chosen: Bools, cents: Floats, kind: str) -> pd.DataFrame:
    """A row for each chosen label [L], in order of worker, given what each worker [W] gets for them in cents."""
    labels = crowd.labels
    places = np.flatnonzero(chosen)
    places = places[np.argsort(labels.worker[places], kind="stable")]
    worker = labels.worker[places]

    # Pay is spread over a worker's labels in whole cents. Their first labels take the spare ones, so that it adds up.
    cents_each, spare_cents = np.divmod(cents[worker], totals(worker, None, labels.workers)[worker])
    place_within_worker = np.arange(len(places)) - np.searchsorted(worker, worker)
    gets_spare_cent = place_within_worker < spare_cents

    return labels_as_rows(crowd, places).assign(
        assignment="" if crowd.assignment_of is None else crowd.assignment_of[places],
        pay=(cents_each + gets_spare_cent) / 100,
        kind=kind,
        worker_from=origin_of(crowd, "worker"),
        task_from=origin_of(crowd, "task"),
    )
