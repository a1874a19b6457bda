"""Prolific's task builder, and studies run elsewhere that record each participant's Prolific id."""

import re

import numpy as np
import pandas as pd

from simulator.arrays import Bools
from simulator.errors import require, suggest
from simulator.spelling import option
from simulator.tables.options import CrowdOptions
from simulator.tables.platforms.plain import Platform, column_says
from simulator.tables.table import Table, folded

_QUESTION = ("Task_Question", "Question")  # Beside the first, the second is a column of the requester's own data.
_SEAT_COLUMN = r"Annotator[ _]?(\d+)[ _]?(.+)"  # The groups are the seat's number and the field.


class ProlificStudy(Platform):
    key = "prolific"
    name = "Prolific"
    worker = ("PROLIFIC_PID", "Prolific ID", "Participant id")
    rejected_statuses = ("rejected", "returned", "timed-out")


class ProlificTasks(Platform):
    """A row for each data point and question, with numbered seats for its annotators.

    A seat is a group of columns, such as Annotator2_ID and Annotator2_Response. Who sits there differs from row to row.
    """

    key = "prolific"
    name = "Prolific"
    task = ("DataPoint_ID",)
    worker = ("Annotator_ID",)
    answer_pattern = r"Response(\..+)?"
    unfolds_itself = True

    def wrote(self, table: Table) -> bool:
        return bool(table.find("Annotator1_ID") and table.find("Annotator1_Response"))

    def prepared(self, table: Table, options: CrowdOptions) -> Table:
        """The rows of the question to pay for, with a row for each seat that was taken."""
        if options.worker and table.find(options.worker):
            return table
        task_column = table.find(*self.task)
        question_column = table.find(*_QUESTION)
        if not task_column or not question_column:
            return _row_per_seat(table)
        table = _row_per_seat(_one_question(table, task_column, question_column, options.label))
        words = _question_words(options.label)
        if not words:
            return table
        # Later steps take the label option for the name of a column, so the responses go by that name too.
        return table.with_columns({words: table.frame["Response"]})

    def questions_left_out(self, whole: Table, prepared: Table) -> list[str]:
        column = prepared.find(*_QUESTION)
        if not column or column not in whole.names:
            return []
        paid = set(prepared.frame[column].unique())
        return [question for question in whole.frame[column].unique() if question not in paid]


def _question_words(label: str | None) -> str | None:
    """The label option gives the words of a question, unless it only names the column of responses."""
    if label and folded(label) != "response":
        return label
    return None


def _one_question(table: Table, task_column: str, question_column: str, label: str | None) -> Table:
    words = _question_words(label)
    wanted = _rows_asking(table.frame[question_column], words) if words else _rows_with_choices(table)
    kept = table.where(wanted)
    questions_put = kept.frame.drop_duplicates([task_column, question_column])
    require(
        wanted.any() and questions_put[task_column].is_unique,
        f"{table.file}: it is not clear which question to pay for. Give its words with {option('label')}. "
        + suggest(label or "", table.frame[question_column].unique()),
    )
    return kept


def _rows_asking(questions: pd.Series, words: str) -> Bools:
    """The rows whose question is exactly these words or, if there are none, those whose question holds them."""
    wanted = folded(words)
    texts = [folded(text) for text in questions.tolist()]
    if wanted in texts:
        return np.array([text == wanted for text in texts])
    return np.array([wanted in text for text in texts])


def _rows_with_choices(table: Table) -> Bools:
    """The rows whose question is not free text, or all the rows if every question is."""
    is_free_text = column_says(table, ("Task_Type",), ("free_text",))
    if is_free_text.all():
        return np.ones(len(table.frame), dtype=bool)
    return ~is_free_text


def _row_per_seat(table: Table) -> Table:
    seat_columns = table.matching(_SEAT_COLUMN)
    new_names_by_seat: dict[str, dict[str, str]] = {}
    for column in seat_columns:
        seat, field = re.findall(_SEAT_COLUMN, column, re.IGNORECASE)[0]
        new_name = "Annotator_ID" if field.upper() == "ID" else field.capitalize()
        new_names_by_seat.setdefault(seat, {})[column] = new_name

    task_data = table.frame.drop(columns=seat_columns)
    seats = []
    for new_names in new_names_by_seat.values():
        # The task's own data may have a column called Response too, which must give way to the annotator's.
        inputs = task_data.rename(columns={name: f"INPUT:{name}" for name in new_names.values()})
        answers = table.frame[list(new_names)].rename(columns=new_names)
        seats.append(pd.concat([inputs, answers], axis=1))
    every_seat = Table(table.file, pd.concat(seats).fillna("").sort_index(kind="stable"))
    is_empty = every_seat.blank("Annotator_ID") & every_seat.blank("Response")
    return every_seat.where(~is_empty)


def write_prolific(answers: pd.DataFrame, question: str) -> pd.DataFrame:
    seated = answers[["task", "worker", "label"]].assign(seat=answers.groupby("task").cumcount() + 1)
    by_seat = seated.pivot(index="task", columns="seat").fillna("")
    columns = {"DataPoint_ID": by_seat.index, "Task_Type": "multiple_choice", "Question": question}
    for seat in by_seat["worker"]:
        columns[f"Annotator{seat}_ID"] = by_seat["worker"][seat]
        columns[f"Annotator{seat}_Response"] = by_seat["label"][seat]
    return pd.DataFrame(columns).reset_index(drop=True)
