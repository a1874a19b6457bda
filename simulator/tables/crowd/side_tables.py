"""The tables beside the labels, which hold features, texts, gold or a model's answers, each matched to the tasks."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from simulator import limits
from simulator.arrays import Floats, Ints
from simulator.errors import require
from simulator.spelling import option
from simulator.tables.canonical import is_among
from simulator.tables.classes import Classes
from simulator.tables.crowd.columns import unprefixed
from simulator.tables.crowd.task_ids import joined_ids
from simulator.tables.crowd.texts import text_features
from simulator.tables.features import feature_rows, number_column
from simulator.tables.options import CrowdOptions, File, is_column, is_path, listed
from simulator.tables.platforms import TASK_NAMES
from simulator.tables.reading import read_table
from simulator.tables.table import Table, some
from simulator.world.labels import Gold

_TRUTH_COLUMNS = ("label", "gold", "truth")
_MODEL_ANSWER_COLUMNS = ("label", "answer", "prediction")
_CONFIDENCE_COLUMNS = ("confidence", "probability", "score")


# Features


def read_features(answers: Table, tasks: pd.Index, options: CrowdOptions) -> tuple[Floats | None, list[str]]:
    """An array of [feature, task] with NaN where a value is missing, or None if there are no features; and warnings."""
    if options.features is not None:
        table, _ = _read_by_task(options.features, "features", tasks, options)
        table = _one_row_per_task(table, "features")
        features_by_row, warnings = _features_from_columns(table)
    elif options.texts is not None:
        table = _texts_by_task(options.texts, answers, tasks, options)
        features_by_row = text_features(table.file, table.frame["text"].tolist(), options.embed)
        warnings = []
    else:
        return None, []
    if not len(features_by_row):
        return None, warnings
    require(
        len(features_by_row) * len(tasks) <= limits.FEATURE_CELLS,
        f"{table.file} is over the limit of {limits.FEATURE_CELLS:,} task-feature cells.",
    )
    features = np.full((len(features_by_row), len(tasks)), np.nan)
    features[:, _task_numbers(table, tasks)] = features_by_row
    return features, warnings


def _features_from_columns(table: Table) -> tuple[Floats, list[str]]:
    answer_columns = [column for column in map(table.find, _TRUTH_COLUMNS) if column]
    feature_columns = [name for name in table.names if name != "task" and name not in answer_columns]
    features, warnings = feature_rows(table, feature_columns, allow_missing=True)
    for name in answer_columns:
        warnings.append(f"Column '{name}' of {table.file} looks like an answer, so it is no feature.")
    return features, warnings


def _texts_by_task(source: File, answers: Table, tasks: pd.Index, options: CrowdOptions) -> Table:
    """A table of task and text. It is sorted, so that the order of the file's rows cannot change the features."""
    if is_column(source):
        table = answers
    else:
        table, _ = _read_by_task(source, "texts", tasks, options, expect=("text",))
        table = _task_and_one_column(table, ("text",))
    table = _one_row_per_task(_filled_rows(table, "text"), "texts")
    return Table(table.file, table.frame.sort_values("task"))


# Gold


@dataclass(frozen=True)
class GoldTables:
    """Gold as it was written, before the classes are known. Each source has its own table, for messages to name."""

    tables: list[Table]  # Each has the columns task and gold.
    skipped: dict[str, str]  # by task id, an answer that the user asked to skip
    warnings: list[str]

    def answers(self) -> list[pd.Series]:
        return [table.frame["gold"] for table in self.tables]

    def unfamiliar_answer_warnings(self, classes: Classes) -> list[str]:
        return [warning for table in self.tables for warning in classes.unfamiliar_answer_warnings(table, "gold")]

    def as_gold(self, tasks: pd.Index, classes: Classes) -> Gold:
        """The true class of each labelled task that has gold. Where two rows are about one task, they must agree."""
        classified = []
        for table in self.tables:
            labelled = table.where(_task_numbers(table, tasks) >= 0)
            truth = _read_classes(labelled, "gold", classes)
            classified.append(labelled.with_columns({"gold": truth.astype(str)}))
        gold = _one_row_per_task(Table.stacked(classified), "gold")
        task = _task_numbers(gold, tasks)
        truth = gold.frame["gold"].to_numpy(dtype=np.int64)
        order = np.argsort(task)
        return Gold(task[order], truth[order])


def gather_gold(answers: Table, marked_as_truth: Table, tasks: pd.Index, options: CrowdOptions) -> GoldTables:
    """Gold from its three sources: a column of the export, a file of its own, and answers marked as the truth."""
    sources = []
    warnings: list[str] = []
    if "gold" in answers.frame:
        sources.append(_filled_rows(answers, "gold"))
    if options.gold is not None:
        if not is_column(options.gold):
            gold_file, warnings = _read_gold_file(options.gold, tasks, options)
            sources.append(gold_file)
        name = options.gold if is_path(options.gold) else "DataFrame"
        require(len(sources[-1].frame), f"{option('gold', str(name))}: every answer is blank. Fill some in.")
    expert_answers = marked_as_truth.with_columns({"gold": marked_as_truth.frame["label"]})
    sources.append(_filled_rows(expert_answers, "gold"))

    tables = []
    skipped: dict[str, str] = {}
    for table in sources:
        is_skipped = is_among(table.frame["gold"], listed(options.skip))
        tables.append(table.where(~is_skipped))
        skipped_rows = table.frame[is_skipped]
        skipped.update(zip(skipped_rows["task"], skipped_rows["gold"], strict=True))
    return GoldTables(tables, skipped, warnings)


def _read_gold_file(source: File, tasks: pd.Index, options: CrowdOptions) -> tuple[Table, list[str]]:
    names = ("gold", *_TRUTH_COLUMNS, *_names_from_option(options.label, options))
    table, unmatched_rows = _read_by_task(source, "gold", tasks, options, expect=names)
    warnings = []
    if unmatched_rows:
        warnings.append(f"Rows of {table.file} that match no labelled task are not used: {unmatched_rows:,}.")
    return _filled_rows(_task_and_one_column(table, names), "gold"), warnings


# A model's answers


@dataclass(frozen=True)
class ModelAnswers:
    answer: Ints  # the model's class for each task; -1 where the file has none
    confidence: Floats | None  # the model's confidence on each task; NaN where the file has none
    skipped: tuple[str, ...] = ()  # the model's answers that the user asked to skip


def read_model_answers(
    tasks: pd.Index, options: CrowdOptions, classes: Classes
) -> tuple[ModelAnswers | None, list[str]]:
    """The model's answers, if the options name any, and warnings about them."""
    if options.model_answers is None:
        return None, []
    table = _read_model_file(options.model_answers, tasks, options)
    skip = listed(options.skip)
    answers = table.frame["label"]
    skipped = tuple(answers[is_among(answers, skip)].unique())
    table = _one_row_per_task(table.where(~is_among(answers, ["", *skip])), "answers")
    require(len(table.frame), f"{table.file}: every answer is blank or skipped. Fill some in.")

    task_of_row = _task_numbers(table, tasks)
    answer = np.full(len(tasks), -1)
    answer[task_of_row] = _read_classes(table, "label", classes)
    confidence = np.full(len(tasks), np.nan)
    if "confidence" in table.frame:
        confidence[task_of_row] = number_column(table, "confidence")
    has_confidence = np.isfinite(confidence).any()

    warnings = []
    unanswered = int((answer < 0).sum())
    if unanswered:
        warnings.append(f"{table.file} has no answer for {unanswered:,} of the {len(tasks):,} tasks.")
    warnings += classes.unfamiliar_answer_warnings(table, "label")
    return ModelAnswers(answer, confidence if has_confidence else None, skipped), warnings


def _read_model_file(source: File, tasks: pd.Index, options: CrowdOptions) -> Table:
    """A table of task and label, and of confidence if the file has it."""
    names = (*_MODEL_ANSWER_COLUMNS, *_names_from_option(options.label, options))
    table, _ = _read_by_task(source, "model_answers", tasks, options, expect=names)
    confidence_column = table.find(*_CONFIDENCE_COLUMNS)
    if not confidence_column:
        return _task_and_one_column(table, names)
    # The confidence is set aside first, so that the answer may have any name if it is the only other column.
    answers = _task_and_one_column(table.with_columns({}, without=[confidence_column]), names)
    return answers.with_columns({"confidence": table.frame[confidence_column]})


# Matching any side table to the tasks


def _read_by_task(
    source: File, subject: str, tasks: pd.Index, options: CrowdOptions, expect: tuple[str, ...] = ()
) -> tuple[Table, int]:
    """The rows that are about labelled tasks, with their ids in a first column named task; and how many are not."""
    part_names = [_names_from_option(column, options) for column in options.task_columns]
    id_names = [*(part_names[0] if len(part_names) == 1 else ()), *TASK_NAMES]
    table = read_table(
        Path(source) if is_path(source) else source,
        expect=[*id_names, *expect, *(name for names in part_names for name in names)],
        encoding=options.encoding,
        header=None if options.no_header else True,  # Labels without a header may have side tables with or without.
        name=f"the {subject} DataFrame",
    )
    if options.no_header and is_path(source):
        id_names.append("1")
    if len(part_names) > 1:
        table = _with_joined_ids(table, part_names)
    table = _with_task_column_first(table, id_names)
    is_labelled = _task_numbers(table, tasks) >= 0
    require(
        is_labelled.any(),
        f"{table.file}: none of its tasks (such as '{table.frame['task'].iloc[0]}') is among the labels' (such as "
        f"'{tasks[0]}'). Ids are compared as text; {option('task')} chooses the labels' id column.",
    )
    return table.where(is_labelled), int((~is_labelled).sum())


def _names_from_option(column: str | None, options: CrowdOptions) -> list[str]:
    """What a side table may call a column that the user named in the labels. A column's number does not carry over."""
    if not column or options.no_header:
        return []
    return [column, unprefixed(column)]


def _with_joined_ids(table: Table, part_names: list[list[str]]) -> Table:
    """Where several columns identify a task, a side table may have those columns, or the ids that they make."""
    columns = [column for names in part_names if (column := table.find(*names))]
    if len(columns) == len(part_names):
        return table.with_columns({"task": joined_ids([table.frame[column] for column in columns])}, without=columns)
    require(
        table.find("task") or not all(part_names),
        f"{table.file} needs all the columns that identify a task ({some(names[0] for names in part_names if names)}), "
        "or a column called task that joins them with |.",
    )
    return table


def _with_task_column_first(table: Table, id_names: list[str]) -> Table:
    id_column = table.find(*id_names)
    if not id_column:
        # Row names can serve as ids, unless they are only the numbers that pandas and R give to any rows.
        if table.row_names is not None and not table.row_names.str.isdigit().all():
            table = table.with_columns({"task": table.row_names.loc[table.frame.index]})
        id_column = table.require("task", option("task"))
    others = [name for name in table.names if name not in (id_column, "task")]
    return Table(table.file, table.frame[[id_column, *others]].set_axis(["task", *others], axis=1))


def _task_and_one_column(table: Table, names: tuple[str, ...]) -> Table:
    """The tasks, and the only other column or else the one that has one of these names. It takes the first name."""
    column = table.names[1] if len(table.names) == 2 else table.find(*names)
    if not column:
        column = table.require(names[0])
    return Table(table.file, table.frame[["task", column]].set_axis(["task", names[0]], axis=1))


def _filled_rows(table: Table, column: str) -> Table:
    """The tasks and this column, in the rows where it is not blank."""
    return Table(table.file, table.frame[["task", column]]).where(~table.blank(column))


def _one_row_per_task(table: Table, subject: str) -> Table:
    """The table without exact repeats. Two different rows about one task are refused."""
    if table.frame["task"].is_unique:
        return table
    distinct = table.where(~table.frame.duplicated().to_numpy())
    is_second = distinct.frame["task"].duplicated().to_numpy()
    distinct.require_none(is_second, f"task {{}} appears again with other {subject}", "Keep one of the rows.", "task")
    return distinct


def _task_numbers(table: Table, tasks: pd.Index) -> Ints:
    """The position of each row's task among the labelled tasks, or -1 where it is not among them."""
    if not len(table.frame):
        return np.empty(0, dtype=np.int64)
    positions = pc.index_in(pa.array(table.frame["task"]), pa.array(tasks))
    return np.asarray(positions.fill_null(-1), dtype=np.int64)


def _read_classes(table: Table, column: str, classes: Classes) -> Ints:
    return classes.read(table, column, f"Spell it as one of those, or leave it out with {option('skip')}.")
