"""The workers, as `pay` shows them: a few in the terminal, and all of them in the report."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from simulator.report.story import Section, ShownRow
from simulator.report.words.amounts import amount
from simulator.report.words.pay_scores import pay_account
from simulator.summaries.pay import PaySummary

Worker = Mapping[Any, Any]  # a row of `workers_table`

_SHOWN_IN_TERMINAL = 5
_FLAGS = {"copies_model": "may copy the model", "copies_worker": "may copy a worker"}


def workers_table(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """payments.csv with the best paid first, or else the best scores, and whether each worker is block-listed."""
    payments = tables["payments"]
    listed = tables["blocklist"]["worker"] if "blocklist" in tables else []
    flags = payments["flags"].astype(object).fillna("") if "flags" in payments else ""
    workers = payments.assign(block_listed=payments["worker"].isin(listed), flags=flags)
    return workers.sort_values(["pay", "score"], ascending=False, kind="stable")


def leading_workers(workers: pd.DataFrame) -> list[ShownRow]:
    if workers["pay"].isna().all():
        heading = "highest scores"
        leaders = workers.sort_values("few_labels", kind="stable").head(_SHOWN_IN_TERMINAL)
    else:
        heading = "best paid"
        leaders = workers[workers["pay"] > 0].head(_SHOWN_IN_TERMINAL)
    rows = [{heading: worker["worker"], **_figures(worker)} for worker in leaders.to_dict("records")]
    return _without_blank_notes(rows)


def workers_section(summary: PaySummary, workers: pd.DataFrame) -> Section:
    rows = []
    for worker in workers.to_dict("records"):
        rows.append({"worker": worker["worker"], **_figures(worker), "how it came about": _account(summary, worker)})
    order = "highest score" if summary["money"] is None else "best paid"
    introduction = f"Every worker is here, with the {order} first. Look one up by their id to read their account."
    return Section("Each worker's pay", [introduction], _without_blank_notes(rows))


def _figures(worker: Worker) -> ShownRow:
    shown: ShownRow = {}
    if not pd.isna(worker["pay"]):
        shown["pay"] = amount(worker["pay"])
    if "new_labels" in worker and "owed" not in worker:
        shown["new labels"] = f"{worker['new_labels']:,}"
    else:
        shown["labels"] = f"{worker['labels']:,}"
    shown["score"] = f"{worker['score']:z.3f}"
    shown["note"] = ", ".join(_notes(worker))
    return shown


def _notes(worker: Worker) -> list[str]:
    notes = []
    if worker["block_listed"]:
        notes.append("block-listed")
    if worker["flags"]:
        notes.append(_FLAGS.get(worker["flags"]) or worker["flags"])
    if worker["few_labels"]:
        notes.append("few labels")
    return notes


def _without_blank_notes(rows: list[ShownRow]) -> list[ShownRow]:
    if any(row["note"] for row in rows):
        return rows
    return [{heading: value for heading, value in row.items() if heading != "note"} for row in rows]


def _account(summary: PaySummary, worker: Worker) -> str:
    if "owed" in worker:
        for_all_labels = {**worker, "new_labels": worker["labels"], "pay": worker["owed"]}
        return (
            f"{pay_account(summary, for_all_labels)} They have had {amount(worker['paid_for_these'])} for these "
            f"labels, none of which is taken back, and this run adds {amount(worker['pay'])}."
        )
    sentences = ["They have no new labels." if worker.get("new_labels") == 0 else pay_account(summary, worker)]
    if worker.get("paid_before"):
        sentences.append(f"Earlier runs paid them {amount(worker['paid_before'])}.")
    if not pd.isna(worker.get("pay_per_hour")):
        sentences.append(f"They earn {amount(worker['pay_per_hour'])} an hour.")
    return " ".join(sentences)
