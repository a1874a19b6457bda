"""Label Studio's exports. Its JSON is flattened to the columns of its CSV, so that both are read alike."""

import json
import re
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from simulator.arrays import Bools
from simulator.errors import InputError, require
from simulator.tables.options import CrowdOptions
from simulator.tables.platforms.plain import TRUE, Platform, column_says
from simulator.tables.records import Record, Row, as_cell, fields, from_rows, parse_json
from simulator.tables.table import Table

_NOT_ANSWERS = (
    "_.*|INPUT:.*|id|annotator|annotation_id|created_at|updated_at|lead_time|agreement|was_cancelled|ground_truth"
)
_TAXONOMY_START = r'\[\s*\{\s*"taxonomy"'


class LabelStudio(Platform):
    key = "label_studio"
    name = "Label Studio"
    task = ("id",)
    worker = ("annotator",)
    answer_pattern = f"(?!({_NOT_ANSWERS})$).+"
    mixes_inputs_with_answers = True
    status = ("was_cancelled",)
    rejected_statuses = TRUE
    seconds = ("lead_time",)
    started = ()
    finished = ("created_at",)

    def wrote(self, table: Table) -> bool:
        """Plain tables have an annotator too, so the other columns must decide."""
        if not super().wrote(table):
            return False
        if table.find("annotation_id", "lead_time"):
            return True
        has_plain_task = table.find("task", "task_id")
        has_label_without_id = table.find("label") and not table.find("id")
        return not (has_plain_task or has_label_without_id)

    def prepared(self, table: Table, options: CrowdOptions) -> Table:
        """CSV and JSON-MIN hold a Taxonomy's paths as JSON, and they are spelled here as in the full export."""
        taxonomies = {}
        for name, cells in table.frame.items():
            if cells.str.match(_TAXONOMY_START).any():
                taxonomies[name] = cells.map({cell: _taxonomy_answer(cell) for cell in cells.unique()})
        return table.with_columns(taxonomies)

    def column_for(self, path: str, table: Table) -> str:
        if "completed_by" in path.split("."):
            return "annotator"
        controls = self.answer_columns(table)
        if re.search(r"value\.(choices|rating|taxonomy|selected)$", path):
            named = [control for control in controls if control in path.split(".")]
            fitting = named or controls
            return fitting[0] if len(fitting) == 1 else path
        return re.sub(r"^(data|annotations)\.", "", path)

    def answer_columns(self, table: Table) -> list[str]:
        """The Enterprise edition adds a column that lists each annotation's revisions."""
        columns = super().answer_columns(table)
        if "history" in columns and table.frame["history"].str.startswith("[{").any():
            columns.remove("history")
        return columns

    def notes(self, table: Table) -> list[str]:
        if table.find("_ground_truth", "ground_truth") or not table.find("annotation_id"):
            return []
        return [
            "Label Studio's CSV and JSON-MIN do not mark ground truth, so an expert's annotations would be paid and "
            "not used as gold. If the project has any, export it as JSON."
        ]

    def marked_as_truth(self, table: Table) -> Bools:
        marked_in_json = column_says(table, ("_ground_truth",), TRUE)
        task_column = table.find("id")
        if not task_column:
            return marked_in_json
        # A task's own data may have a column called ground_truth too, but that is the same in all the task's rows.
        marked = column_says(table, ("ground_truth",), TRUE)
        tasks = table.frame[task_column]
        varies_within_a_task = np.isin(tasks[marked], tasks[~marked]).any()
        if varies_within_a_task:
            return marked_in_json | marked
        return marked_in_json


def is_label_studio(document: Any) -> bool:
    """Whether a JSON document is a list of tasks, where the first annotation of any has a result."""
    if not isinstance(document, list):
        return False
    for task in document:
        annotations = task.get("annotations") if isinstance(task, dict) else None
        if isinstance(annotations, list) and annotations:
            return isinstance(annotations[0], dict) and "result" in annotations[0]
    return False


def from_label_studio(file: str, tasks: list[Any]) -> Table:
    """A table with a row for each annotation, numbered from 1."""
    rows = []
    try:
        for task in tasks:
            for annotation in task.get("annotations") or ():
                if row := _annotation_row(task, annotation):
                    rows.append(row)
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{file} is not a Label Studio export: a list of tasks with annotations.") from error
    require(rows, f"{file} has no annotations with a choice. Choices, Rating, Pairwise and Taxonomy can be paid.")
    return from_rows(file, rows)


def unpayable_controls(tasks: list[Record]) -> list[str]:
    """The controls whose results are no choice among options, such as boxes and text."""
    annotations = [annotation for task in tasks for annotation in task.get("annotations") or ()]
    results = [result for annotation in annotations for result in annotation["result"] or () if "value" in result]
    return list(
        dict.fromkeys(as_cell(one.get("from_name")) for one in results if _chosen_options(one["value"]) is None)
    )


def _taxonomy_answer(cell: str) -> str:
    with suppress(json.JSONDecodeError, TypeError, AttributeError):
        return as_cell(sorted({path for value in parse_json(cell) for path in _chosen_options(value) or ()}))
    return cell


def _annotation_row(task: Record, annotation: Record) -> Row | None:
    """The annotation's row, or None if all its results are of kinds that cannot be paid, such as boxes or text."""
    results = [result for result in annotation["result"] or () if "value" in result]
    chosen_by_control: dict[str, set[str]] = {}
    for result in results:
        options = _chosen_options(result["value"])
        if options is not None:
            chosen_by_control.setdefault(result["from_name"], set()).update(options)
    if results and not chosen_by_control:
        return None

    # The task's data is marked as input, so that it is never taken for the answer.
    inputs = {f"INPUT:{name}": cell for name, cell in fields(task.get("data") or {}).items()}
    answers = {control: as_cell(sorted(options)) for control, options in chosen_by_control.items()}
    details = {
        "was_cancelled": annotation.get("was_cancelled"),
        "created_at": annotation.get("created_at"),
        "lead_time": annotation.get("lead_time"),
        "id": task["id"],
        "annotator": _annotator(annotation["completed_by"]),
        "_ground_truth": annotation.get("ground_truth"),
    }
    return inputs | answers | fields(details)


def _annotator(completed_by: Any) -> Any:
    """An export gives either the annotator's id or an object that describes them."""
    if isinstance(completed_by, dict):
        return completed_by.get("email") or completed_by["id"]
    return completed_by


def _chosen_options(value: Record) -> list[str] | None:
    """What was chosen in a Rating, Pairwise, Choices or Taxonomy control. Any other control gives None."""
    if "rating" in value:
        return [as_cell(value["rating"])]
    if "selected" in value:
        return [value["selected"] if value["selected"] in ("left", "right") else ""]
    options = value.get("choices", value.get("taxonomy"))
    if options is None:
        return None
    if not isinstance(options, list):
        return [as_cell(options)]
    # An option of a taxonomy is a path from its root.
    return [" > ".join(option) if isinstance(option, list) else as_cell(option) for option in options]


def write_label_studio(answers: pd.DataFrame, question: str) -> list[Record]:
    annotations_by_task: dict[str, list[Record]] = {}
    for row in answers.to_dict("records"):
        result = {"from_name": question, "to_name": "item", "type": "choices", "value": {"choices": [row["label"]]}}
        annotation = {"completed_by": row["worker"], "was_cancelled": False, "ground_truth": False, "result": [result]}
        if "seconds" in row:
            annotation["lead_time"] = row["seconds"]
        annotations_by_task.setdefault(row["task"], []).append(annotation)
    return [
        {"id": task, "data": {"item": task}, "annotations": annotations}
        for task, annotations in annotations_by_task.items()
    ]
