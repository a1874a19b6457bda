"""A user's table of tasks for the simulator, which has a column of true classes and columns of features."""

from pathlib import Path

import numpy as np

from simulator.errors import require
from simulator.tables.classes import find_classes
from simulator.tables.features import feature_rows
from simulator.tables.options import Answers, listed
from simulator.tables.reading import read_table
from simulator.world.tasks import TableTasks, Tasks


def read_tasks(path: Path, label: str, positive: Answers, encoding: str | None, column: str | None) -> TableTasks:
    """Read the tasks, whose truth is in the column `label`.

    Where a scenario takes its shortcut from the table, `column` holds that model's answers.
    """
    table = read_table(path, expect=[label], encoding=encoding)
    truth_column = table.require(label, "tasks.label")
    shortcut_column = table.require(column, "shortcut.column") if column else truth_column
    for name in (truth_column, shortcut_column):
        table.require_filled(name, "Fill it in, or delete the row.")

    classes = find_classes(table, truth_column, listed(positive), "tasks.positive")
    truth = classes.read(table, truth_column)
    shortcut = classes.read(table, shortcut_column)
    counts = np.bincount(truth, minlength=len(classes.names))
    require(counts.all(), f"{path}: column '{truth_column}' has only one class. A table needs at least two.")

    not_features = (truth_column, shortcut_column, table.find("task"))
    feature_columns = [name for name in table.names if name not in not_features]
    features, warnings = feature_rows(table, feature_columns, allow_missing=False)
    if not len(features):
        features = np.zeros((1, len(truth)))
        warnings.append(f"{path} has no other features, so a machine can learn nothing from it.")

    warnings += classes.unfamiliar_answer_warnings(table, shortcut_column)
    warnings += classes.doubtful_class_warnings(counts.tolist(), lambda _: f"If it is a mistake, correct it in {path}.")
    return TableTasks(Tasks(features, truth, shortcut), tuple(warnings), classes.names)
