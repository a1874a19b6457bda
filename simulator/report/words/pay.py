"""The answer of `pay`. The words on the scores, the money and the answers each have a file beside this one."""

from dataclasses import replace
from typing import cast

import pandas as pd

from simulator.report.story import Story
from simulator.report.words.answers import answers_notes, answers_paragraph
from simulator.report.words.pay_money import audit_notes, audit_to_come, earlier_runs_notes, money_paragraph
from simulator.report.words.pay_scores import prior_paragraph, scores_notes, scores_sentence, statements_notes
from simulator.report.words.phrases import counted, intake, series
from simulator.report.words.reading import reading_section
from simulator.store.result import Result
from simulator.summaries.pay import AuditDrawSummary, CrowdPart, PaySummary

_SHOWN_AT_EACH_END = 5  # of the ranking of workers, so that the table fits a terminal


def story(result: Result) -> Story:
    if "payments" in result.tables:
        told = _scored_story(cast(PaySummary, result.summary), result.tables)
    elif not result.tables:
        told = Story([])
    else:
        told = _audit_draw_story(cast(AuditDrawSummary, result.summary))
    if "reading" not in result.summary:
        return told
    reading = reading_section(result.summary["reading"], in_terminal="dry_run" in result.summary)
    return replace(told, sections=[*told.sections, reading])


def _audit_draw_story(summary: AuditDrawSummary) -> Story:
    return Story([f"{_job_sentence(summary)} {audit_to_come(summary['audit'])}"], notes=_crowd_notes(summary))


def _scored_story(summary: PaySummary, tables: dict[str, pd.DataFrame]) -> Story:
    paragraphs = [
        f"{_job_sentence(summary)} {scores_sentence(summary)}",
        money_paragraph(summary),
        prior_paragraph(summary, tables),
        answers_paragraph(summary),
    ]
    notes = [
        *_crowd_notes(summary),
        *scores_notes(summary),
        *audit_notes(summary),
        *answers_notes(summary, tables),
        *statements_notes(summary),
        *earlier_runs_notes(summary),
    ]

    ranked = tables["payments"].sort_values("score", ascending=False, kind="stable")
    if len(ranked) > 2 * _SHOWN_AT_EACH_END:
        ranked = pd.concat([ranked.head(_SHOWN_AT_EACH_END), ranked.tail(_SHOWN_AT_EACH_END)])
        notes.append(f"The table shows the {_SHOWN_AT_EACH_END} highest and lowest scores.")
    with_money = summary["money"] is not None
    table = [_shown_row(worker, with_money) for _, worker in ranked.iterrows()]
    return Story([paragraph for paragraph in paragraphs if paragraph], table, notes)


def _job_sentence(summary: CrowdPart) -> str:
    counts = summary["counts"]
    return (
        f"{counted(counts['workers'], 'worker')} gave {counted(counts['labels'], 'label')} on "
        f"{counted(counts['tasks'], 'task')}."
    )


def _crowd_notes(summary: CrowdPart) -> list[str]:
    notes = []
    if summary.get("class_counts"):
        counts = [f"'{name}' {count:,}" for name, count in summary["class_counts"].items()]
        notes.append(f"Labels in each class: {series(counts)}.")
    return notes + intake(summary)


def _shown_row(worker: pd.Series, with_money: bool) -> dict[str, object]:
    """A worker's row of payments.csv as the report shows it, by each column's title."""
    shown: dict[str, object] = {"worker": worker["worker"], "labels": worker["labels"]}
    if "new_labels" in worker:
        shown["new"] = worker["new_labels"]
    shown["score"] = f"{worker['score']:.3f}"
    if worker["few_labels"]:
        shown["interval"] = "few labels"
    else:
        shown["interval"] = f"{worker['score_low']:.2f} to {worker['score_high']:.2f}"
    best_constant = worker.filter(regex="^always_").max()
    shown["constant"] = f"{best_constant:.3f}"
    if with_money:
        shown["pay"] = _amount(worker["pay"])
        if "pay_per_hour" in worker:
            shown["an hour"] = _amount(worker["pay_per_hour"])
    return shown


def _amount(amount: float) -> str:
    return "–" if pd.isna(amount) else f"{amount:,.2f}"
