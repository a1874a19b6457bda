"""One file of labels, of any shape, to a row per answer."""

from dataclasses import dataclass, replace
from pathlib import Path

from simulator.errors import require
from simulator.spelling import option
from simulator.tables.crowd.account import FileAccount
from simulator.tables.crowd.columns import ALONE
from simulator.tables.crowd.documents import read_document
from simulator.tables.crowd.question import find_question
from simulator.tables.crowd.roles import (
    Roles,
    all_roles,
    require_column_numbers,
    row_per_answer,
    task_columns,
    worker_columns,
)
from simulator.tables.crowd.wide import Unfolded, unfold
from simulator.tables.options import CrowdOptions, File, is_path
from simulator.tables.platforms import PLAIN, TASK_NAMES, WORKER_NAMES, platform_of
from simulator.tables.platforms.parallel_lists import ParallelLists, are_parallel_lists, row_per_listed_worker
from simulator.tables.platforms.plain import Platform
from simulator.tables.platforms.prolific import ProlificStudy
from simulator.tables.reading import read_table
from simulator.tables.records import is_json, read_json
from simulator.tables.table import Table, quoted, some


@dataclass(frozen=True)
class Export:
    """One file's answers, sorted by what its platform says of them. Each table has a column for each role."""

    answers: Table
    rejected: Table
    marked_as_truth: Table  # An expert's answers are gold, and are not paid.
    skipped_count: int
    platform: str | None
    account: FileAccount
    notes: list[str]
    warnings: list[str]


def read_export(source: File, name: str, options: CrowdOptions, worker: str | None = None) -> Export:
    """`name` is what messages call a DataFrame, and `worker` is who gave all the file's answers, if one worker did."""
    table = _read_source(source, name, options)
    if isinstance(table, Unfolded):
        return _from_unfolded(table, options)
    platform = platform_of(table)
    if options.wide and not platform.unfolds_itself:
        return _from_unfolded(unfold(table, options), options)
    table = platform.prepared(table, options)
    if worker is not None:
        return _from_one_worker(table, platform, options, worker)
    return _from_table(table, platform, options)


def _read_source(source: File, name: str, options: CrowdOptions) -> Table | Unfolded:
    """The source as a table. JSON that is keyed by task and then worker is unfolded as it is read."""
    if is_path(source):
        source = Path(source)
        if is_json(source):
            return read_document(str(source), read_json(source, options.encoding), options)
    expected = [*TASK_NAMES, *WORKER_NAMES, "label"]
    if not options.no_header:
        expected += [column for column in (options.task, options.worker, options.label) if column]
    return read_table(source, expect=expected, encoding=options.encoding, header=not options.no_header, name=name)


def _from_unfolded(unfolded: Unfolded, options: CrowdOptions) -> Export:
    """The user's options named the wide table's columns, so they are replaced by the names that unfolding gave."""
    platform = ProlificStudy() if unfolded.from_prolific else PLAIN
    options = replace(options, task="task", worker="worker", label=unfolded.label, no_header=False)
    export = _from_table(unfolded.table, platform, options)
    return replace(export, account=unfolded.account, notes=unfolded.notes, warnings=unfolded.warnings + export.warnings)


def _from_one_worker(table: Table, platform: Platform, options: CrowdOptions, worker: str) -> Export:
    table = table.with_columns({"_file": worker})
    task_column = options.task or table.find(*platform.task, "id")
    options = replace(options, task=task_column, worker="_file", worker_per_file=False)
    export = _from_table(table, platform, options)
    return replace(export, account=replace(export.account, worker_origin="the files' names"))


def _from_table(table: Table, platform: Platform, options: CrowdOptions) -> Export:
    """Find the columns that matter, make a row per answer, and set aside the answers that are not to be paid."""
    require(len(table.frame), f"{table.file} has no answers.")
    require_column_numbers(table, options)
    workers = worker_columns(table, platform, options)
    tasks = task_columns(table, platform, options)
    question = find_question(table, platform, options, tasks, workers)
    roles = all_roles(question.table, platform, options, tasks, workers, question.answers)
    table = _row_per_worker(question.table, platform, roles)
    answers = row_per_answer(table, roles)

    # What the platform says of a row holds for each of the row's answers.
    answers_per_row = len(question.answers)
    is_rejected = platform.rejected(table).repeat(answers_per_row)
    is_skipped = platform.skipped(table).repeat(answers_per_row) & ~is_rejected
    is_truth = platform.marked_as_truth(table).repeat(answers_per_row) & ~is_rejected & ~is_skipped
    return Export(
        answers=answers.where(~(is_rejected | is_skipped | is_truth)),
        rejected=answers.where(is_rejected),
        marked_as_truth=answers.where(is_truth),
        skipped_count=int(is_skipped.sum()),
        platform=platform.key,
        account=_account(table, platform, roles),
        notes=_notes_on_reading(answers, platform, roles) + question.notes,
        warnings=question.warnings,
    )


def _row_per_worker(table: Table, platform: Platform, roles: Roles) -> Table:
    """Where one cell lists a task's workers and another lists their labels, give each worker a row."""
    worker_column = roles["worker"].get(ALONE)
    label_column = roles["label"].get(ALONE)
    if worker_column is None or label_column is None:
        return table
    if isinstance(platform, ParallelLists) or are_parallel_lists(table, worker_column, label_column):
        return row_per_listed_worker(table, worker_column, label_column)
    return table


def _account(table: Table, platform: Platform, roles: Roles) -> FileAccount:
    task_origin = quoted(roles["task"].values())
    if ALONE in roles["task"] and ALONE in roles["worker"] and ALONE not in roles["label"]:
        task_origin += " and each item's number"
    return FileAccount(
        file=table.file,
        layout=f"an export from {platform.name}" if platform.key else platform.name,
        task_origin=task_origin,
        worker_origin=quoted(roles["worker"].values()),
        label_origin=quoted(roles["label"].values()),
    )


def _notes_on_reading(answers: Table, platform: Platform, roles: Roles) -> list[str]:
    """Say how the file was read, unless it is a plain table with one column of answers."""
    answer_columns = roles["label"]
    if platform is PLAIN and len(answer_columns) == 1:
        return []
    layout = f"an export from {platform.name}" if platform.key else platform.name
    note = f"Read {Path(answers.file).name} as {layout}, with answers in {some(answer_columns.values())}."
    task_names_were_made = ALONE in roles["task"] and ALONE in roles["worker"] and ALONE not in answer_columns
    if task_names_were_made:
        note += f" Its tasks have names like {answers.frame['task'].iloc[0]}; {option('task')} names others."
    return [note]
