"""What `pay` says of the best answers, the block list and copiers."""

import pandas as pd

from simulator.report.story import Section, ShownRow
from simulator.report.words.phrases import counted
from simulator.spelling import option
from simulator.summaries.pay import PaySummary
from simulator.summaries.pay_answers import Calibration, More, Queue

_COPYING = {"copies_model": "the model", "copies_worker": "another worker"}  # by the flag in payments.csv


def answers_sentence(summary: PaySummary, tables: dict[str, pd.DataFrame]) -> str:
    """The one line that the terminal gives to the answers."""
    where = f"Each task's answer is in the column {_column_to_use(tables)} of answers.csv."
    if "more" not in summary:
        return where
    open_tasks = summary["more"]["tasks"]
    if open_tasks == 0:
        return f"{where} No task needs another label."
    return f"{where} more.csv has the {counted(open_tasks, 'task')} to label again."


def answers_sections(summary: PaySummary, tables: dict[str, pd.DataFrame]) -> list[Section]:
    return [_best_answers(summary, tables), *_block_list(summary, tables), *_copiers(tables["payments"])]


def _column_to_use(tables: dict[str, pd.DataFrame]) -> str:
    return "final" if "final" in tables["answers"] else "label"  # older folders have no final


def _best_answers(summary: PaySummary, tables: dict[str, pd.DataFrame]) -> Section:
    answers = tables["answers"]
    paragraphs = [_how_answers_were_found(summary, answers)]
    if "final" in answers:
        paragraphs.append(_about_final(answers))
    if _has_shares(answers):
        paragraphs.append(
            "Honest workers may disagree in this job, so no one answer tells all. The columns that start with share_ "
            "give each answer's share of a task's votes."
        )

    if summary["calibration"] is not None:
        paragraphs.append(_accuracy_on_gold(summary["calibration"], summary))
    elif "mean_confidence" in summary and "mean" not in answers:
        paragraphs.append(
            f"On average the answers are {summary['mean_confidence']:.1%} sure. That is too sure wherever workers make "
            f"the same mistakes. Give {option('gold')}, the true answers to some tasks, to correct it."
        )
    if "more" in summary:
        paragraphs.append(_about_more(summary["more"]))
    if "queue" in summary:
        paragraphs.append(_about_queue(summary["queue"]))
    return Section("The best answers", paragraphs)


def _has_shares(answers: pd.DataFrame) -> bool:
    return any(column.startswith("share_") for column in answers.columns)


def _how_answers_were_found(summary: PaySummary, answers: pd.DataFrame) -> str:
    if "mean" in answers:
        return (
            "In answers.csv, a task's label is the median of its ratings. The column mean is their average, with the "
            "steps of the scale counted from 1."
        )
    method = "In answers.csv, a task's label comes from a vote in which more reliable workers count for more."
    if summary["machine_skill"] is None:
        return method
    return f"{method} A model trained on the tasks' features also has a say, as far as it has proved itself."


def _about_final(answers: pd.DataFrame) -> str:
    advice = (
        "Use the column final. It has the gold (the known true answer) where there is one, and otherwise the label."
    )
    overruled = int((answers["final"] != answers["label"]).sum())
    if overruled == 0:
        return advice
    return f"{advice} The gold overrules the crowd on {counted(overruled, 'task')}."


def _accuracy_on_gold(calibration: Calibration, summary: PaySummary) -> str:
    return (
        f"The crowd's label is right on {calibration['accuracy']:.1%} of the "
        f"{counted(summary['counts']['gold'], 'gold task')}. If those are typical, expect about the same on the rest. "
        f"On them, the column probability is off by {100 * calibration['error']:.0f} percentage points on average."
    )


def _about_more(more: More) -> str:
    rule = (
        f"A task is labelled until one answer is {counted(more['lead'], 'vote')} ahead, or until it has "
        f"{counted(more['copies'], 'label')}."
    )
    if more["tasks"] == 0:
        return f"{rule} Every task is settled, so more.csv is empty."
    return (
        f"{rule} more.csv has the {counted(more['tasks'], 'task')} still open, and the next wave needs "
        f"{counted(more['labels'], 'label')}. Give each task to workers who have not labelled it."
    )


def _about_queue(queue: Queue) -> str:
    return (
        f"queue.csv has the {counted(queue['tasks'], 'least sure task')}, to send for more labels or to an expert. By "
        f"the answers' own probabilities, {queue['share_of_errors']:.0%} of the wrong answers are there."
    )


def _block_list(summary: PaySummary, tables: dict[str, pd.DataFrame]) -> list[Section]:
    blocklist = tables.get("blocklist")  # the oldest folders have none
    if blocklist is None or blocklist.empty:
        return []
    share = blocklist["labels"].sum() / summary["counts"]["labels"]
    paragraphs = [
        f"blocklist.csv has {counted(len(blocklist), 'worker')}, who gave {share:.0%} of the labels. Give their share "
        "of the next batch to others. Their pay for this one is not touched.",
        "Skill is how closely a worker's answers follow what everyone else says of the same tasks: 0 for answering "
        f"without looking, and 1 for never erring. The median worker has {blocklist['median_skill'].iloc[0]:.2f}. A "
        "worker is listed only if they have under half of that, even allowing for bad luck.",
    ]
    if _has_shares(tables["answers"]):
        paragraphs.append("Honest workers may disagree in this job, so nobody who is shown to beat chance is listed.")
    rows: list[ShownRow] = [
        {
            "worker": worker["worker"],
            "labels": worker["labels"],
            "skill": _skill(worker["skill"]),
            "at most": _skill(worker["skill_high"]),
        }
        for worker in blocklist.to_dict("records")
    ]
    return [Section("The block list", paragraphs, rows)]


def _skill(value: float) -> str:
    return f"{round(value, 2) + 0.0:.2f}"  # adding zero turns -0 into 0


def _copiers(payments: pd.DataFrame) -> list[Section]:
    if "flags" not in payments:  # the oldest folders have none
        return []
    flagged = payments[payments["flags"].isin(list(_COPYING))]
    if flagged.empty:
        return []
    explanation = (
        "Good workers agree, so agreement alone shows nothing. These workers also share mistakes with their source, "
        "far more often than working alone would explain. That is a reason to look, and no proof: experts who see what "
        "the crowd misses can be flagged too. No money is withheld for it."
    )
    rows: list[ShownRow] = [
        {"worker": worker["worker"], "labels": worker["labels"], "seems to copy": _COPYING[worker["flags"]]}
        for worker in flagged.to_dict("records")
    ]
    return [Section("Workers who seem to copy", [explanation], rows)]
