"""The answer of `pay`. The words on the scores, the money and the answers each have a file beside this one."""

from typing import cast

import pandas as pd

from simulator.report.story import Section, Story
from simulator.report.words.answers import answers_sections, answers_sentence
from simulator.report.words.pay_money import (
    audit_paragraphs,
    audit_to_come,
    bonus_paragraphs,
    money_answer,
    money_section,
)
from simulator.report.words.pay_next import next_step
from simulator.report.words.pay_scores import guessing_sentence, rule_paragraphs, scores_sections, scores_sentence
from simulator.report.words.pay_workers import leading_workers, workers_section, workers_table
from simulator.report.words.phrases import counted, intake, series
from simulator.report.words.reading import reading_section
from simulator.store.result import Result
from simulator.summaries.pay import AuditDrawSummary, CrowdPart, PaySummary


def story(result: Result) -> Story:
    reading = _reading_section(cast(CrowdPart, result.summary), in_terminal="dry_run" in result.summary)
    if "payments" in result.tables:
        return _scored_story(cast(PaySummary, result.summary), result.tables, reading)
    if "audit" in result.tables:
        summary = cast(AuditDrawSummary, result.summary)
        return Story(
            [_job_sentence(summary), *audit_to_come(summary)], sections=[reading], next_step=next_step(summary)
        )
    # A dry run was refused once it had read the files.
    return Story([], sections=[reading])


def _scored_story(summary: PaySummary, tables: dict[str, pd.DataFrame], reading: Section) -> Story:
    workers = workers_table(tables)
    answer = money_answer(summary, workers)
    if summary["money"] is None:
        answer.append(f"{_job_sentence(summary)} {scores_sentence(summary)}")
    if guessing := guessing_sentence(summary):
        answer.append(guessing)
    if not summary.get("dry_run"):
        answer.append(answers_sentence(summary, tables))

    setup = [_job_sentence(summary), *rule_paragraphs(summary), *bonus_paragraphs(summary), *audit_paragraphs(summary)]
    sections = [
        Section("The set-up", setup),
        money_section(summary, workers),
        workers_section(summary, workers),
        *scores_sections(summary, tables),
        *answers_sections(summary, tables),
        reading,
    ]
    return Story(answer, leading_workers(workers), sections=sections, next_step=next_step(summary))


def _job_sentence(summary: CrowdPart) -> str:
    counts = summary["counts"]
    return (
        f"{counted(counts['workers'], 'worker')} gave {counted(counts['labels'], 'label')} on "
        f"{counted(counts['tasks'], 'task')}."
    )


def _reading_section(summary: CrowdPart, in_terminal: bool) -> Section:
    if "reading" in summary:
        return reading_section(summary["reading"], in_terminal=in_terminal)
    # Older folders kept less of how their files were read.
    paragraphs = [_job_sentence(summary)]
    if summary.get("class_counts"):
        counts = [f"'{name}' {count:,}" for name, count in summary["class_counts"].items()]
        paragraphs.append(f"Answers in each class: {series(counts)}.")
    return Section("How the files were read", paragraphs + intake(summary))
