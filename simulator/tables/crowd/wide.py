"""Wide tables, which have a column for each worker or for each task, unfolded into a row per answer.

    task  ann  bob            task  worker  label
    t1    yes  no      ->     t1    ann     yes
    t2         no             t1    bob     no
                              t2    bob     no

Two things must be decided first: whether the rows are tasks or workers, and which columns hold answers. The options
decide them where they are given. Otherwise each is a guess, which a note or a warning reports.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from simulator.errors import require, suggest
from simulator.spelling import option
from simulator.tables.canonical import canonical, is_among
from simulator.tables.crowd.account import ROW_NUMBERS, FileAccount, Kind, other_kind
from simulator.tables.crowd.choosing import Choice
from simulator.tables.crowd.columns import ALONE, number_of, stem_of
from simulator.tables.crowd.orientation import kind_by_names, orientation_warning
from simulator.tables.crowd.task_ids import with_task_ids
from simulator.tables.crowd.wide_doubts import FilledRows, doubts_about_columns, is_beside_answers
from simulator.tables.options import CrowdOptions, is_column
from simulator.tables.platforms import PLAIN, TASK_NAMES, WORKER_NAMES
from simulator.tables.table import TEXT, Table, name_key, quoted, some

_GAPS = ("", "NA", "N/A", "#N/A", "NaN", "<NA>", "null")
_PEOPLE = ("participant", "respondent", "respondent_id", "user", "user_id", "email", "email address", "ResponseId")
_PROLIFIC_ID = r".*prolific.*id.*"
# A name such as gpt4_answer or y_true says whose answer a column holds, and that it is no worker's.
_WHOSE = (
    r"(model|machine|llm|(chat)?gpt\w*|auto|pred(s|icted|ictions?)?|gt|gold(en)?|(ground)?truth|true|expected|correct"
    r"|actual|target|reference|solution|key|final|adjudicated|aggregated?)"
)
_WHAT = r"(y|answers?|labels?|class|value|output|response|standard|[\d.])"
_TRUTH_OR_MODEL = re.compile(f"{_WHAT}?{_WHOSE}({_WHOSE}|{_WHAT}){{0,4}}")

_LEAST_DISTINCT_IDS = 0.9  # A column of ids has more than this share of distinct cells, which allows a few repeats.
_COLUMNS_COMPARED = 20  # A few columns show what answers look like, and a table may have thousands.
_FEW_VALUES = 20  # A short column repeats little, so one with no more values than this may always be answers.
_MANY_VALUES = 100  # A column with more values than this is free text or a measurement, however long it is.


@dataclass(frozen=True)
class Unfolded:
    """A row per answer, with the columns task and worker, and an account of how it was made."""

    table: Table
    account: FileAccount
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    from_prolific: bool = False
    label: str | None = "label"  # the column of answers, or None if it is still to be found


@dataclass(frozen=True)
class _Layout:
    """What the rows of a wide table are."""

    row_kind: Kind
    id_column: str | None  # None where no column names the rows
    is_guess: bool = False  # whether neither an option nor the name of that column says what the rows are

    @property
    def column_kind(self) -> Kind:
        return other_kind(self.row_kind)


def unfold(table: Table, options: CrowdOptions, choice: Choice) -> Unfolded:
    _require_wide(table, options)
    table = _below_survey_headings(table)
    is_kept = choice.rows_to_keep(table)
    table = choice.chosen_columns(table)
    table, layout = _named_layout(table, options) or (table, _guessed_layout(table, options.row_kind))

    # Rows get their ids before any are left out, so that a row's number is the same whichever conditions are given.
    row_ids = _row_ids(table, layout, options)[is_kept]
    row_origin = _row_origin(table, layout)
    table = table.where(is_kept)

    carried = _carried_columns(table, options)
    task_parts = [table.find(name) for name in options.task_columns]
    candidates = _filled_columns(table, without=[layout.id_column, *task_parts, *carried])
    answered = _answer_columns(table, candidates, layout, options)
    warnings: list[str] = []
    if layout.is_guess:
        layout, warnings = _settled_by_names(table, layout, row_ids.tolist(), list(answered))
    if layout.column_kind == "worker":
        table.require_distinct_names(
            f"Pass {option('rows', 'worker')} if each is a task, or {option('no_header', True)} if this row is data. "
            "Otherwise rename them."
        )

    unfolded = _row_per_answer(table, layout, row_ids, answered, carried)
    _require_names_in_header(table, list(answered), unfolded.frame["label"], options)
    if not options.label:
        warnings += doubts_about_columns(table, layout.column_kind, candidates, answered)
    account = _account(table, layout, row_origin, answered, candidates)
    unread = [name for name in candidates if name not in answered]
    notes = [f"These columns are not read as answers: {some(unread)}."] if unread else []
    return Unfolded(unfolded, account, notes, warnings, from_prolific=_has_prolific_ids(layout))


def _require_wide(table: Table, options: CrowdOptions) -> None:
    has_row_per_answer = table.find(*TASK_NAMES) and table.find(*WORKER_NAMES) and table.find(options.label or "label")
    require(not has_row_per_answer, f"{table.file} has a row for each answer already. Leave out {option('wide')}.")


def _below_survey_headings(table: Table) -> Table:
    """Qualtrics writes each question's words below the header, and may add a row of import ids below that."""
    top_cells = table.frame.iloc[:2, 0].tolist()
    if top_cells[-1].startswith('{"ImportId"'):
        heading_rows = 2
    elif name_key(top_cells[0]) == name_key(table.names[0]) == "startdate":
        heading_rows = 1
    else:
        return table
    return table.where(np.arange(len(table.frame)) >= heading_rows)


# What the rows are


def _named_layout(table: Table, options: CrowdOptions) -> tuple[Table, _Layout] | None:
    require(
        not (options.task and options.worker),
        f"With {option('wide', True)}, name the rows' ids with {option('task')} or {option('worker')}, not both.",
    )
    if options.worker:
        return table, _Layout("worker", table.require(options.worker, option("worker")))
    if options.task:
        parts = [{ALONE: table.require(name, option("task"))} for name in options.task_columns]
        table, tasks = with_task_ids(table, parts)
        return table, _Layout("task", tasks[ALONE])
    return None


def _guessed_layout(table: Table, row_kind: Kind | None) -> _Layout:
    prolific_columns = table.matching(_PROLIFIC_ID)
    worker_column = prolific_columns[0] if prolific_columns else table.find(*WORKER_NAMES, *_PEOPLE)
    task_column = table.find(*TASK_NAMES, "item", "item_id")
    first_column = table.names[0] if _first_column_holds_ids(table) else None
    if row_kind == "worker":
        is_time = first_column == table.find(*PLAIN.started, *PLAIN.finished)  # Forms start each row with its time.
        return _Layout("worker", worker_column or (None if is_time else first_column))
    if worker_column and row_kind is None:
        # Beside a column of tasks, a column of people names the rows only if it hardly repeats.
        hardly_repeats = table.frame[worker_column].nunique() > len(table.frame) / 2
        if hardly_repeats or not task_column:
            return _Layout("worker", worker_column)
    names_tasks = task_column and task_column == table.find(*TASK_NAMES) and name_key(task_column) != "id"
    return _Layout("task", task_column or first_column, is_guess=row_kind is None and not names_tasks)


def _settled_by_names(
    table: Table, layout: _Layout, row_ids: list[str], answer_columns: list[str]
) -> tuple[_Layout, list[str]]:
    """The layout that the ids on the two sides show. Where they show none, the rows are tasks, with a warning."""
    if row_kind := kind_by_names(row_ids, answer_columns):
        return _Layout(row_kind, layout.id_column), []
    # A job has more tasks than workers as a rule, so a guess that gives the reverse is too doubtful to pay on.
    if layout.id_column:
        require(
            len(row_ids) >= len(answer_columns),
            f"{table.file}: it is not clear what its rows are. Pass {option('rows', 'worker')} if "
            f"{quoted(row_ids[:3])} are workers, or {option('rows', 'task')} if they are tasks.",
        )
    return layout, [orientation_warning(table.file, row_ids, answer_columns)]


def _first_column_holds_ids(table: Table) -> bool:
    """Ids, unlike answers, do not repeat, and the other columns do not hold them all."""
    cells = table.frame.iloc[:, 0]
    if cells.nunique() <= _LEAST_DISTINCT_IDS * len(cells):
        return False
    seen_elsewhere = {""}
    for name in table.names[1:_COLUMNS_COMPARED]:
        seen_elsewhere.update(table.frame[name].unique().tolist())
    return not seen_elsewhere.issuperset(cells.tolist())


def _row_ids(table: Table, layout: _Layout, options: CrowdOptions) -> pd.Series:
    """Each row's id: from the id column, or else from the table's own row names, or else the row's number."""
    if layout.id_column:
        return table.frame[layout.id_column]
    if table.row_names is not None:
        return table.row_names.loc[table.frame.index]
    numbers = table.frame.index
    if not options.no_header:
        numbers = numbers - numbers[0] + 1  # The first row of data is 1, wherever the header stood.
    return pd.Series(numbers.astype(str), dtype=TEXT)


def _row_origin(table: Table, layout: _Layout) -> str:
    if layout.id_column:
        return quoted([layout.id_column])
    if table.row_names is None:
        return ROW_NUMBERS
    # pandas and R number any rows that have no names, from 0 or from 1.
    names = table.row_names.tolist()
    are_numbers = any(names == [str(number) for number in range(first, first + len(names))] for first in (0, 1))
    return ROW_NUMBERS if are_numbers else "the rows' names"


def _has_prolific_ids(layout: _Layout) -> bool:
    if layout.row_kind != "worker" or not layout.id_column:
        return False
    return bool(re.fullmatch(f"{_PROLIFIC_ID}|participantid", name_key(layout.id_column)))


# Which columns hold answers


def _carried_columns(table: Table, options: CrowdOptions) -> list[str]:
    """The columns that say something of a whole row, such as its gold or its time, and go with each of its answers."""
    carried = []
    if is_column(options.gold):
        carried.append(table.require(str(options.gold), option("gold")))
    if is_column(options.texts):
        carried.append(table.require(str(options.texts), option("texts")))
    for names in (("gold",), PLAIN.status, PLAIN.seconds, PLAIN.started, PLAIN.finished):
        if column := table.find(*names):
            carried.append(column)
    return list(dict.fromkeys(carried))


def _filled_columns(table: Table, without: Collection[str | None]) -> FilledRows:
    """The remaining columns that have anything in them."""
    filled = {name: ~is_among(table.frame[name], _GAPS) for name in table.names if name not in without}
    return {name: rows for name, rows in filled.items() if rows.any()}


def _answer_columns(table: Table, candidates: FilledRows, layout: _Layout, options: CrowdOptions) -> FilledRows:
    if options.label:
        columns = _starting_with(table, candidates, options.label)
    else:
        columns = _looking_like_answers(table, candidates)
        if layout.column_kind == "worker":
            columns = _without_truth_and_models(columns)
    require(
        len(columns) > 1,
        f"{table.file}: {option('wide')} needs a column of answers for each {layout.column_kind}, and finds too few.",
    )
    return {name: candidates[name] for name in columns}


def _starting_with(table: Table, candidates: Collection[str], start: str) -> list[str]:
    columns = [name for name in candidates if name_key(name).startswith(name_key(start))]
    require(columns, f"{table.file}: no column starts with '{start}' ({option('label')}). {suggest(start, candidates)}")
    return columns


def _looking_like_answers(table: Table, candidates: FilledRows) -> list[str]:
    """The columns whose answers other columns give too, and any that are numbered like those."""
    columns = [name for name in candidates if not is_beside_answers(name)]
    counts_by_column = {}
    for name in columns:
        counts = table.frame[name][candidates[name]].value_counts()
        if _has_few_values(counts):
            counts_by_column[name] = counts
    sharing = _sharing_answers(counts_by_column)
    stems = {stem_of(name) for name in sharing if number_of(name)}
    numbered_alike = {name for name in columns if number_of(name) and stem_of(name) in stems}
    return [name for name in columns if name in sharing or name in numbered_alike]


def _has_few_values(counts: pd.Series) -> bool:
    """Whether a column with these counts of its values repeats them as answers do."""
    if len(counts) <= _FEW_VALUES:
        return True
    return len(counts) <= _MANY_VALUES and bool(counts.mean() >= 2)


def _sharing_answers(counts_by_column: dict[str, pd.Series]) -> set[str]:
    """The columns in which most cells hold an answer that some other column holds too."""
    answers_by_column = {}
    columns_using: Counter[str] = Counter()
    for name, counts in counts_by_column.items():
        answers_by_column[name] = [canonical(answer) for answer in counts.index.tolist()]
        columns_using.update(set(answers_by_column[name]))
    sharing = set()
    for name, counts in counts_by_column.items():
        is_shared = [columns_using[answer] > 1 for answer in answers_by_column[name]]
        if counts[is_shared].sum() > counts.sum() / 2:
            sharing.add(name)
    return sharing


def _without_truth_and_models(columns: list[str]) -> list[str]:
    people = [name for name in columns if not _TRUTH_OR_MODEL.fullmatch(name_key(name))]
    return people if len(people) > 1 else columns  # Without two people, the models must be the workers.


# Unfolding


def _row_per_answer(
    table: Table, layout: _Layout, row_ids: pd.Series, answered: FilledRows, carried: list[str]
) -> Table:
    """A row for each filled cell of the answer columns, in the order in which one would read the wide table."""
    # The cells are first gathered column by column, which is fast, and then sorted by their rows.
    answers = pd.concat([table.frame[name][rows] for name, rows in answered.items()]).array
    answers_per_column = [rows.sum() for rows in answered.values()]
    column_ids = pd.array(list(answered), dtype=TEXT).repeat(answers_per_column)
    source_rows = np.concatenate([np.flatnonzero(rows) for rows in answered.values()])

    order = np.argsort(source_rows, kind="stable")
    source_rows = source_rows[order]
    return Table(table.file, table.frame[carried].iloc[source_rows]).with_columns(
        {
            layout.row_kind: row_ids.array[source_rows],
            layout.column_kind: column_ids[order],
            "label": answers[order],
        }
    )


def _require_names_in_header(table: Table, columns: list[str], answers: pd.Series, options: CrowdOptions) -> None:
    """Refuse a table whose column names are all answers, since its first row of data was taken for a header."""
    header_is_settled = options.no_header or options.task or options.worker or table.find(*TASK_NAMES, *WORKER_NAMES)
    if header_is_settled or all(name.isdigit() for name in columns):
        return
    names = [*table.repeated_names, *(name for name in columns if not name.startswith(table.repeated_names))]
    names_are_answers = is_among(pd.Series(names), answers.unique().tolist()).all()
    require(
        not names_are_answers,
        f"{table.file}: its first row holds answers, and not names. Pass {option('no_header', True)}.",
    )


def _account(
    table: Table, layout: _Layout, row_origin: str, answer_columns: Collection[str], candidates: Collection[str]
) -> FileAccount:
    origins = {layout.row_kind: row_origin, layout.column_kind: "the columns' names"}
    return FileAccount(
        file=table.file,
        layout=f"a row for each {layout.row_kind} and a column for each {layout.column_kind}",
        task_origin=origins["task"],
        worker_origin=origins["worker"],
        label_origin=quoted(answer_columns),
        unpaid_questions=[name for name in candidates if name not in answer_columns and not is_beside_answers(name)],
        columns=table.names,
    )
