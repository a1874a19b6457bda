"""What `fit` found, in words."""

from typing import cast

from simulator.report.story import Story
from simulator.report.words.phrases import cell, counted, intake, series
from simulator.store.result import Result
from simulator.summaries.fit import AccuracyRow, FitSummary, GroupRow

_QUOTED_COPIES = (1, 3, 5, 9)  # the points of the accuracy curve that a sentence has room for


def story(result: Result) -> Story:
    summary = cast(FitSummary, result.summary)
    rows = {name: table.to_dict("records") for name, table in result.tables.items()}

    answer = [_tasks(summary)]
    if "accuracy" in rows:  # the oldest folders have no accuracy curve
        answer.append(_accuracy(summary, rows["accuracy"]))
    answer.append(_workers(rows["groups"]))

    notes = []
    if summary.get("class_counts"):
        classes = [f"{name} ({count:,})" for name, count in summary["class_counts"].items()]
        notes.append(f"Labels by class: {series(classes)}.")
    notes += intake(result.summary)
    notes.append(
        "The fit aims at the shares of the classes and of agreeing pairs. Unanimity and the spread are checks on it."
    )
    return Story(answer, rows["agreement"], notes)


def _tasks(summary: FitSummary) -> str:
    tasks = summary["settings"]["tasks"]
    assignment = summary["settings"]["assignment"]
    predictability = f"predictability {cell(tasks['predictability'], 2)}"
    if isinstance(tasks["prior"], list):
        kind = f"in {len(tasks['prior'])} classes, of {predictability}"
    else:
        kind = f"of prior {cell(tasks['prior'], 2)} and {predictability}"
    return (
        f"fitted.yaml imitates this crowd with {counted(tasks['count'], 'task')} {kind}, "
        f"{assignment['overlap']:.0%} of them labelled {assignment['copies']} times."
    )


def _accuracy(summary: FitSummary, curve: list[AccuracyRow]) -> str:
    points = series(f"{row['accuracy']:.0%} with {row['copies']}" for row in curve if row["copies"] in _QUOTED_COPIES)
    fitted_on_gold = summary["settings"]["tasks"]["fitted_on_gold"]
    if fitted_on_gold == 0:
        points = f"at most {points}"
    sentences = [f"The best answers' accuracy would be {points} labels a task."]

    if fitted_on_gold:
        sentences.append(
            f"The ceiling, however many labels are bought, is {summary['ceiling']:.0%} "
            f"({summary['ceiling_low']:.0%} to {summary['ceiling_high']:.0%})."
        )
    gold_tasks = summary["counts"]["gold"]
    if gold_tasks:
        sentences.append(
            f"This job's own answers match {summary['right_on_gold']:,} of {counted(gold_tasks, 'gold task')}."
        )
    if summary["caveat"]:
        sentences.append(summary["caveat"])
    return " ".join(sentences)


def _workers(groups: list[GroupRow]) -> str:
    described = [f"{group['count']} {group['name']} ({_errors(group)})" for group in groups]
    return f"Workers: {series(described)}. Give the file to crowdeq run, compare, sweep or design."


def _errors(group: GroupRow) -> str:
    if "p_plus" in group:
        return f"p₊ {group['p_plus']:.2f}, p₋ {group['p_minus']:.2f}"
    return f"{group['accuracy']:.0%} right"
