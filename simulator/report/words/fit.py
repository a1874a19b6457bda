"""What `fit` found, in words."""

from math import floor
from pathlib import Path
from typing import cast

import pandas as pd

from simulator.report.story import NextStep, Section, ShownRow, Story
from simulator.report.words.phrases import counted, intake, money, series
from simulator.report.words.reading import reading_section
from simulator.store.result import Result
from simulator.summaries.fit import AccuracyRow, FitSummary, GroupRow

_SCENARIO = Path("fitted.yaml")
_SHOWN_COPIES = (1, 3, 5, 9)  # the points of the accuracy curve that the terminal shows
_SUGGESTED_COPIES = 3  # the next step aims at the accuracy of this many labels a task, which a plan can easily reach

_STATISTICS = {
    "positive labels": "the share of labels that are positive",
    "labels of the commonest class": "the share of labels in the commonest class",
    "pairs that agree": "how often two labels on one task are the same",
    "agreement beyond chance": "how much more often that is than blind labels would agree",
    "unanimous shared tasks": "of the tasks with several labels, the share on which all agree",
    "spread of workers' agreement": "how much workers differ in how often they agree with their peers",
    "labels per task": "the mean number of labels on a task",
    "labels by the busiest tenth": "the share of labels that the busiest tenth of the workers gave",
}


def story(result: Result) -> Story:
    summary = cast(FitSummary, result.summary)
    counts = summary["counts"]
    answer = [
        f"{_SCENARIO} imitates this crowd of {counted(counts['workers'], 'worker')}, who gave "
        f"{counted(counts['labels'], 'label')} on {counted(counts['tasks'], 'task')}."
    ]
    setup = _setup(summary, cast(list[GroupRow], result.tables["groups"].to_dict("records")))
    checks = [_likeness(result.tables["agreement"]), _reading(summary)]
    if "accuracy" not in result.tables:  # the oldest folders have no accuracy curve
        return Story(answer, sections=[setup, *checks])

    curve = cast(list[AccuracyRow], result.tables["accuracy"].to_dict("records"))
    return Story(
        answer=[*answer, _headline(summary)],
        table=[_forecast_row(row, summary) for row in curve if row["copies"] in _SHOWN_COPIES],
        sections=[setup, _forecast(summary, curve), *checks],
        next_step=_next_step(curve),
    )


def _had_gold(summary: FitSummary) -> bool:
    return bool(summary["settings"]["tasks"]["fitted_on_gold"] != 0)


def _headline(summary: FitSummary) -> str:
    if not _had_gold(summary):
        return "The table gives an upper bound on how often the final answers would be right."
    headline = "The table forecasts how often the final answers would be right."
    if round(100 * summary["ceiling"]) == 100:
        return headline
    return f"{headline} However many labels you buy, expect no more than about {summary['ceiling']:.0%}."


def _forecast_row(row: AccuracyRow, summary: FitSummary) -> ShownRow:
    if not _had_gold(summary):
        return {"labels a task": row["copies"], "answers right, at most": f"{row['accuracy']:.1%}"}
    return {
        "labels a task": row["copies"],
        "answers right": f"{row['accuracy']:.1%}",
        "likely range": f"{row['accuracy_low']:.0%} to {row['accuracy_high']:.0%}",
    }


def _next_step(curve: list[AccuracyRow]) -> NextStep:
    reachable = max(row["accuracy"] for row in curve if row["copies"] <= _SUGGESTED_COPIES)
    percent = min(floor(100 * reachable), 99)
    purpose = f"find the cheapest plan whose answers are {percent}% right"
    return NextStep(purpose, "design", [_SCENARIO], {"accuracy": percent / 100})


def _setup(summary: FitSummary, groups: list[GroupRow]) -> Section:
    costs = series(dict.fromkeys(money(group["cost"]) for group in groups), "or")
    sorting = "They are so alike that they form one group."
    if len(groups) > 1:
        sorting = "They are grouped by accuracy, and a group's size follows its share of the real labels."
    paragraphs = [
        f"A scenario is a file that describes a simulated crowd. {_SCENARIO} is one that behaves like the real crowd, "
        "so you can try a pay rule or a plan on it before you spend money. The commands run, compare, sweep and design "
        "all take it.",
        _about_tasks(summary),
        *_about_shared_errors(summary),
        f"The table describes the simulated workers. {sorting} Effort is taken to cost them {costs} a label, which is "
        "an assumption that labels cannot check.",
    ]
    return Section("The set-up", paragraphs, [_group_row(group) for group in groups])


def _about_tasks(summary: FitSummary) -> str:
    tasks = summary["settings"]["tasks"]
    assignment = summary["settings"]["assignment"]
    if isinstance(tasks["prior"], list):
        kind = f"each with {len(tasks['prior'])} possible answers"
    else:
        kind = f"of which {tasks['prior']:.0%} are positive"

    copies = counted(assignment["copies"], "label")
    if assignment["overlap"] == 1:
        dealing = f"Each task gets {copies}."
    else:
        dealing = f"Of the tasks, {assignment['overlap']:.0%} get {copies}, and the rest get one."

    if tasks["predictability"] == 0:
        features = "No model can predict the answers, because the real tasks came with no useful features or texts."
    else:
        features = (
            f"A model can learn from the tasks' features, whose predictability is {tasks['predictability']:.2f} on a "
            "scale from 0 (useless) to 1 (perfect)."
        )
    return f"The scenario has {counted(tasks['count'], 'task')}, {kind}. {dealing} {features}"


def _about_shared_errors(summary: FitSummary) -> list[str]:
    if not summary["settings"]["tasks"].get("misleading"):
        return []
    return [
        "The gold (the tasks whose true answer you gave) shows that workers often go wrong on the same tasks. So some "
        "simulated tasks mislead workers, and more labels cannot put those right."
    ]


def _group_row(group: GroupRow) -> ShownRow:
    row: ShownRow = {"group": group["name"], "workers": group["count"]}
    if "accuracy" in group:  # the oldest folders have only the two error rates
        row["labels right"] = f"{group['accuracy']:.0%}"
    if "p_plus" in group:
        row["wrong on positive tasks"] = f"{group['p_plus']:.0%}"
        row["wrong on negative tasks"] = f"{group['p_minus']:.0%}"
    return row


def _forecast(summary: FitSummary, curve: list[AccuracyRow]) -> Section:
    paragraphs = [
        "For each number of labels a task, the scenario was simulated with workers who try as hard as the real ones "
        "did. The final answers were then worked out as the command pay does it, and checked against the truth."
    ]
    if _had_gold(summary):
        paragraphs.append(
            f"The ceiling is the accuracy that endless labels would reach. It is about {summary['ceiling']:.0%}, and "
            f"probably between {summary['ceiling_low']:.0%} and {summary['ceiling_high']:.0%}."
        )
    gold_tasks = summary["counts"]["gold"]
    if gold_tasks:
        paragraphs.append(
            f"The real job's own answers match {summary['right_on_gold']:,} of {counted(gold_tasks, 'gold task')}."
        )
    if summary["caveat"]:
        paragraphs.append(summary["caveat"])
    return Section("What more labels would buy", paragraphs, [_forecast_row(row, summary) for row in curve])


def _likeness(agreement: pd.DataFrame) -> Section:
    explanation = (
        "The same statistics were measured on the real labels and on simulated ones. The fit aims at the shares of the "
        "classes and at how often pairs agree. It does not aim at unanimity or at the spread, so those are fair checks."
    )
    rows: list[ShownRow] = [
        {
            "statistic": row["statistic"],
            "real": f"{row['real']:.2f}",
            "imitated": f"{row['imitated']:.2f}",
            "what it is": _STATISTICS.get(row["statistic"], ""),
        }
        for row in agreement.to_dict("records")
    ]
    return Section("How like the real crowd is it?", [explanation], rows)


def _reading(summary: FitSummary) -> Section:
    if "reading" in summary:
        return reading_section(summary["reading"])
    return Section("How the files were read", intake(summary))
