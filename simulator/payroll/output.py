"""Turning a run into what the user receives: a summary, tables and text files.

The scores, the payment and the quality of the labels each say what they add. This file only puts that together.
"""

import hashlib
from dataclasses import replace

import numpy as np
import pandas as pd

from simulator.payroll.audit import audit_summary, audit_table, audit_warnings
from simulator.payroll.new_labels import ledger_part
from simulator.payroll.payment import MONEY_COLUMNS, payment_columns, payment_summary, payment_texts
from simulator.payroll.quality import quality_columns, quality_summary
from simulator.payroll.rerun import Rerun
from simulator.payroll.run import AwaitingAudit, PayRun, ScoredRun
from simulator.payroll.scores import prior_summary, prior_tables, scores_columns, scores_summary
from simulator.payroll.scoring import references_table
from simulator.payroll.uploads import platform_of
from simulator.store.result import Result, new_result
from simulator.summaries.pay import AuditDrawSummary, CrowdPart, PaySummary
from simulator.summaries.reading import reading_summary
from simulator.tables.crowd.reading import Crowd


def pay_result(run: PayRun, rerun: Rerun) -> Result:
    if isinstance(run, AwaitingAudit):
        return _audit_draw_result(run, rerun)
    return _scored_result(run, rerun)


def reading_result(crowd: Crowd) -> Result:
    """All that a dry run can show when it gets no further than reading the files."""
    return as_dry_run(new_result("pay", crowd.name, {**_crowd_summary(crowd), "warnings": crowd.warnings}, {}, {}))


def as_dry_run(result: Result) -> Result:
    return replace(result, summary=result.summary | {"dry_run": True})


def _audit_draw_result(run: AwaitingAudit, rerun: Rerun) -> Result:
    summary: AuditDrawSummary = {
        **_crowd_summary(run.crowd),
        **prior_summary(run.rule.prior),
        **rerun.summary,
        **ledger_part(run.ledger, run.new_labels, is_recorded=False),
        "money": None,
        "withheld": run.withheld,
        "audit": audit_summary(run.audit),
        "warnings": run.crowd.warnings + run.new_labels.warnings + run.rule.prior.warnings + audit_warnings(run.audit),
    }
    return new_result("pay", run.crowd.name, summary, {"audit": audit_table(run.audit)}, rerun.texts)


def _scored_result(run: ScoredRun, rerun: Rerun) -> Result:
    summary: PaySummary = {
        **_crowd_summary(run.crowd),
        **prior_summary(run.rule.prior),
        **quality_summary(run.quality),
        **scores_summary(run.scores),
        **payment_summary(run.payment, run.audit),
        **rerun.summary,
        "warnings": _warnings(run),
    }
    tables = {
        "payments": _payments_table(run),
        "references": references_table(run.scores.scoring),
        **run.quality.tables,
        **prior_tables(run.rule.prior, run.crowd.classes.names),
    }
    if run.audit is not None:
        tables["audit"] = audit_table(run.audit)

    texts = rerun.texts | payment_texts(run.payment, run.scores.scoring)
    return new_result("pay", run.crowd.name, summary, tables, texts)


def _crowd_summary(crowd: Crowd) -> CrowdPart:
    names = list(crowd.classes.names)
    return {
        "positive": names[1] if len(names) == 2 else None,
        "classes": names,
        "class_counts": crowd.class_counts,
        "counts": crowd.counts(),
        "platform": platform_of(crowd),
        "labels_digest": crowd.digest,
        "answers_digest": _answers_digest(crowd),
        "dropped": crowd.dropped,
        "notes": crowd.notes,
        "reading": reading_summary(crowd),
    }


def _answers_digest(crowd: Crowd) -> str:
    """The classes are numbered as they first appear, so that putting them on a scale leaves the digest as it was."""
    numbers, _ = pd.factorize(crowd.labels.value)
    return hashlib.sha256(numbers.astype("<i2").tobytes()).hexdigest()


def _warnings(run: ScoredRun) -> list[str]:
    """The doubts come first, because they are why money is withheld."""
    warnings = [
        *run.scores.doubts,
        *run.crowd.warnings,
        *run.new_labels.warnings,
        *run.quality.warnings,
        *run.scores.cautions,
        *run.payment.warnings,
        *run.rule.prior.warnings,
    ]
    if run.audit is not None:
        warnings += audit_warnings(run.audit)
    return warnings


def _payments_table(run: ScoredRun) -> pd.DataFrame:
    """payments.csv, which has a row for each worker."""
    bonuses = run.payment.bonuses
    columns = {
        "worker": run.crowd.worker_ids,
        "labels": run.crowd.labels.per_worker.astype(int),
        "score": run.scores.scoring.own_scores,
        "pay": np.nan if bonuses is None else bonuses.pay,
        **scores_columns(run.scores),
        **quality_columns(run.quality),
        **payment_columns(run.payment),
    }
    table = pd.DataFrame(columns)
    table.attrs["money"] = list(MONEY_COLUMNS)
    return table
