"""The answer of `ledger`."""

from typing import cast

import pandas as pd

from simulator.report.story import Section, ShownRow, Story
from simulator.report.words.amounts import amount, in_cents, rate
from simulator.report.words.phrases import counted, series
from simulator.store.result import Result
from simulator.summaries.ledger import LedgerSummary, Voided


def story(result: Result) -> Story:
    summary = cast(LedgerSummary, result.summary)
    answer = [_totals_sentence(summary, result.tables["runs"])]
    sections = []
    if "voided" in summary:
        answer.insert(0, _voided_sentence(summary["voided"]))
    elif summary["workers"]:
        workers = [_worker_row(worker) for worker in result.tables["workers"].itertuples()]
        sections.append(Section("By worker, with the best paid first", [], workers, in_terminal=True))
    runs = [_run_row(run) for run in result.tables["runs"].itertuples()]
    return Story(answer, runs, sections=sections)


def _totals_sentence(summary: LedgerSummary, runs: pd.DataFrame) -> str:
    if not summary["runs"]:
        return "The ledger has no payment that stands."
    sentence = (
        f"In {counted(summary['runs'], 'run')}, the ledger records {in_cents(summary['total_cents'])} for "
        f"{counted(summary['labels'], 'label')} by {counted(summary['workers'], 'worker')}"
    )
    if not summary["fee_cents"]:
        return f"{sentence}."
    fees = "the fees that were recorded" if runs["fees"].isna().any() else "fees"
    return f"{sentence}, or {in_cents(summary['total_cents'] + summary['fee_cents'])} with {fees}."


def _voided_sentence(voided: Voided) -> str:
    sentence = f"Run {voided['run']} is void, so pay can work its labels out again."
    if not voided["files"]:
        return sentence
    return f"{sentence} Its upload files are marked: {series(voided['files'])}."


def _run_row(run: pd.Series) -> ShownRow:
    return {
        "run": run.run,
        "date": run.date or None,
        "status": run.status,
        "workers": f"{run.workers:,}",
        "labels": f"{run.labels:,}",
        "bonus": rate(run.bonus),
        "pay": amount(run.pay),
        "fees": amount(run.fees),
    }


def _worker_row(worker: pd.Series) -> ShownRow:
    return {"worker": worker.worker, "runs": worker.runs, "labels": f"{worker.labels:,}", "pay": amount(worker.pay)}
