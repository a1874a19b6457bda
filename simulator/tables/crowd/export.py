"""One file of labels, of any shape, to a row per answer."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from simulator.arrays import Bools
from simulator.errors import require
from simulator.spelling import option
from simulator.tables.crowd.account import FileAccount
from simulator.tables.crowd.choosing import Choice
from simulator.tables.crowd.columns import ALONE, Family
from simulator.tables.crowd.documents import Flattened, flatten_document
from simulator.tables.crowd.keyed import is_keyed_twice, unfold_keyed
from simulator.tables.crowd.question import find_question
from simulator.tables.crowd.records_in_cells import flatten_cells
from simulator.tables.crowd.roles import (
    Roles,
    all_roles,
    require_column_numbers,
    row_per_answer,
    task_columns,
    worker_columns,
)
from simulator.tables.crowd.row_doubts import item_status_warnings, mixed_trial_warnings, other_questions
from simulator.tables.crowd.task_doubts import Described
from simulator.tables.crowd.task_ids import with_task_ids
from simulator.tables.crowd.wide import Unfolded, unfold
from simulator.tables.options import CrowdOptions, File, is_path
from simulator.tables.platforms import PLAIN, TASK_NAMES, WORKER_NAMES, platform_of
from simulator.tables.platforms.parallel_lists import ParallelLists, are_parallel_lists, row_per_listed_worker
from simulator.tables.platforms.plain import Platform
from simulator.tables.platforms.prolific import ProlificStudy
from simulator.tables.reading import read_table
from simulator.tables.records import is_json, read_json
from simulator.tables.table import Table, quoted


@dataclass(frozen=True)
class Export:
    """One file's answers, sorted by what its platform says of them. Each table has a column for each role."""

    answers: Table
    rejected: Table
    marked_as_truth: Table  # An expert's answers are gold, and are not paid.
    skipped_count: int
    platform: str | None
    account: FileAccount
    task_columns: list[str]  # those that identify a task together, as a table of gold may have them too
    described: Described | None  # None where a row holds several answers
    notes: list[str]
    warnings: list[str]
    filtered_count: int = 0  # how many rows did not meet the user's conditions
    misses: dict[str, str] = field(default_factory=dict)  # as in `Choice`


def read_export(source: File | Flattened, name: str, options: CrowdOptions, worker: str | None = None) -> Export:
    """`name` is what messages call a DataFrame, and `worker` is who gave all the file's answers, if one worker did."""
    choice = Choice(options)
    contents = source if isinstance(source, Flattened) else _read_source(source, name, options, choice)
    if isinstance(contents, Unfolded):
        export = _from_unfolded(contents, options, choice)
    else:
        export = _from_flattened(contents, options, choice, worker)
    return replace(export, filtered_count=choice.dropped_rows, misses=choice.misses)


def _read_source(source: File, name: str, options: CrowdOptions, choice: Choice) -> Flattened | Unfolded:
    if is_path(source):
        source = Path(source)
        if is_json(source):
            document = read_json(source, options.encoding)
            if options.is_wide and is_keyed_twice(document):
                return unfold_keyed(str(source), document, options, choice)
            return flatten_document(str(source), document, options)
    expected = [*TASK_NAMES, *WORKER_NAMES, "label"]
    if not options.no_header:
        expected += [column for column in (*options.task_columns, options.worker, options.label) if column]
    table = read_table(
        source, expect=expected, encoding=options.encoding, header=not options.no_header, name=name, repeats=True
    )
    return flatten_cells(table, options)


def _from_flattened(flattened: Flattened, options: CrowdOptions, choice: Choice, worker: str | None) -> Export:
    table = flattened.table
    platform = flattened.platform or platform_of(table)
    if options.is_wide and not platform.unfolds_itself:
        return _from_unfolded(unfold(table, options, choice), options, choice)
    table.require_distinct_names(
        f"Pass {option('wide', True)} if each is a task, or {option('no_header', True)} if this row is data. "
        "Otherwise rename them."
    )
    if flattened.platform:
        table = _with_paths_as_columns(table, platform, options)

    whole_table = table
    table = platform.prepared(choice.chosen_rows(table), options)
    table = choice.chosen_columns(choice.chosen_rows(table))
    choice.finish(table.file)
    if worker is None:
        export = _from_table(table, platform, options)
    else:
        export = _from_one_worker(table, platform, options, worker)

    unpaid = [*flattened.unpaid_questions, *platform.questions_left_out(whole_table, table)]
    account = replace(export.account, unpaid_questions=export.account.unpaid_questions + unpaid)
    if flattened.task_origin and not options.task:
        account = replace(account, task_origin=flattened.task_origin)
    return replace(export, account=account, warnings=flattened.warnings + export.warnings)


def _with_paths_as_columns(table: Table, platform: Platform, options: CrowdOptions) -> Table:
    """A platform's JSON is flattened in a way of its own, but the user may still give paths into the file."""
    paths = [*options.named_columns, *(condition.column for condition in options.conditions)]
    new_names = {}
    for path in paths:
        name = platform.column_for(path, table)
        column = table.find(name, f"INPUT:{name}")
        if column and not table.find(path, f"INPUT:{path}"):
            new_names[path] = column
    return table.with_columns({path: table.frame[column] for path, column in new_names.items()})


def _from_unfolded(unfolded: Unfolded, options: CrowdOptions, choice: Choice) -> Export:
    """The user's options named the wide table's columns, so they are replaced by the names that unfolding gave."""
    table = choice.chosen_rows(unfolded.table)
    choice.finish(table.file)
    platform = ProlificStudy() if unfolded.from_prolific else PLAIN
    unfolded_options = replace(options, task="task", worker="worker", label=unfolded.label, no_header=False, rows=None)
    export = _from_table(table, platform, unfolded_options)
    return replace(
        export,
        account=unfolded.account,
        task_columns=options.task_columns,
        described=None,
        notes=unfolded.notes,
        warnings=unfolded.warnings + export.warnings,
    )


def _from_one_worker(table: Table, platform: Platform, options: CrowdOptions, worker: str) -> Export:
    table = table.with_columns({"_file": worker})
    task = options.task or table.find(*platform.task, "id")
    options = replace(options, task=task, worker="_file", worker_per_file=False)
    export = _from_table(table, platform, options)
    return replace(export, account=replace(export.account, worker_origin="the files' names"))


def _from_table(table: Table, platform: Platform, options: CrowdOptions) -> Export:
    """Find the columns that matter, make a row per answer, and set aside the answers that are not to be paid."""
    require(len(table.frame), f"{table.file} has no answers.")
    require_column_numbers(table, options)
    workers = worker_columns(table, platform, options)
    task_parts = task_columns(table, platform, options)
    table, tasks = with_task_ids(table, task_parts)
    question = find_question(table, platform, options, tasks, workers)
    roles = all_roles(question.table, platform, options, tasks, workers, question.answers, task_parts)
    table = _row_per_worker(question.table, platform, roles)
    answers = row_per_answer(table, roles)

    # What the platform says of a row holds for each of the row's answers.
    answers_per_row = len(question.answers)
    is_rejected = platform.rejected(table).repeat(answers_per_row)
    is_skipped = platform.skipped(table).repeat(answers_per_row) & ~is_rejected
    is_truth = platform.marked_as_truth(table).repeat(answers_per_row) & ~is_rejected & ~is_skipped
    stands = ~(is_rejected | is_skipped | is_truth)

    part_columns = [column for part in task_parts for column in part.values()]
    described = _described(table, answers, stands, roles, part_columns)
    unpaid = other_questions(described, platform, question.others)
    return Export(
        answers=answers.where(stands),
        rejected=answers.where(is_rejected),
        marked_as_truth=answers.where(is_truth),
        skipped_count=int(is_skipped.sum()),
        platform=platform.key,
        account=_account(table, platform, roles, task_parts, unpaid),
        task_columns=part_columns if all(ALONE in part for part in task_parts) else options.task_columns,
        described=described,
        notes=[*question.notes, *platform.notes(table)],
        warnings=[
            *question.warnings,
            *item_status_warnings(table, platform, answers, is_rejected),
            *mixed_trial_warnings(described, options),
        ],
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


def _described(table: Table, answers: Table, stands: Bools, roles: Roles, part_columns: list[str]) -> Described | None:
    if len(roles["label"]) > 1:
        return None
    taken = {column for role, family in roles.items() if role != "text" for column in family.values()}
    others = [name for name in table.names if name not in taken and name not in part_columns]
    is_answered = stands & ~answers.blank("label")
    return Described(
        file=table.file,
        task_columns=part_columns,
        roles=answers.where(is_answered).frame[["task", "worker", "label"]],
        others=table.where(is_answered).frame[others],
    )


def _account(
    table: Table, platform: Platform, roles: Roles, task_parts: list[Family], unpaid: list[str]
) -> FileAccount:
    task_origin = ", ".join(quoted(part.values()) for part in task_parts)
    if platform.key != "toloka":
        task_origin = task_origin.replace("'INPUT:", "'")  # The others' files have no such prefix until they are read.
    if ALONE in roles["task"] and ALONE in roles["worker"] and ALONE not in roles["label"]:
        task_origin += " and each item's number"
    return FileAccount(
        file=table.file,
        layout=platform.layout,
        task_origin=task_origin,
        worker_origin=quoted(roles["worker"].values()),
        label_origin=quoted(roles["label"].values()),
        unpaid_questions=unpaid,
        columns=table.names,
    )
