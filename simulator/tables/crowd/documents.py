"""Labels in JSON, brought into a flat table: in a platform's own way if it has one, and otherwise by `nested`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from simulator.errors import InputError, require
from simulator.spelling import option
from simulator.tables.crowd.account import ROW_NUMBERS
from simulator.tables.crowd.columns import find_family
from simulator.tables.crowd.json_cells import merge_wrapped_answers
from simulator.tables.crowd.nested import (
    Answer,
    Route,
    answers_along,
    find_routes,
    holds_label,
    questions_beside,
    rows_of,
)
from simulator.tables.crowd.paths import every_value
from simulator.tables.options import CrowdOptions
from simulator.tables.platforms import PLAIN, TASK_NAMES, WORKER_NAMES, platform_of
from simulator.tables.platforms.argilla import Argilla, argilla_rows, is_argilla, names_users
from simulator.tables.platforms.label_studio import LabelStudio, from_label_studio, is_label_studio, unpayable_controls
from simulator.tables.platforms.plain import Platform
from simulator.tables.records import Record, Row, fields, from_rows, is_list_of_objects, records_of
from simulator.tables.table import Table, name_key, quoted, some

_SAMPLE = 50  # So many answers show a file's shape, and a file may have millions.
_MOST_PATHS_SHOWN = 40  # A full export from Labelbox has some twenty paths before those of its answers.


@dataclass(frozen=True)
class Flattened:
    """A table of labels, with what was learnt in flattening it that its columns do not show."""

    table: Table
    platform: Platform | None = None  # None where the columns are to decide
    task_origin: str | None = None  # where the column called task came from, if it was made
    unpaid_questions: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def flatten_document(file: str, document: Any, options: CrowdOptions) -> Flattened:
    if is_label_studio(document):
        table = from_label_studio(file, document)
        return Flattened(table, LabelStudio(), unpaid_questions=unpayable_controls(document))
    if is_one_record(document):
        wraps_argilla = len(document) == 1 and is_argilla(records_of(file, document))
        if not wraps_argilla and find_routes([document], options) != [()]:
            return flatten_records(file, [document], options)
    return flatten_records(file, records_of(file, document), options)


def is_one_record(document: Any) -> bool:
    """Whether an object holds a list of records among other things, and is not keyed by task."""
    if not isinstance(document, dict):
        return False
    values = [value for value in document.values() if value is not None]
    all_are_lists = len(values) > 1 and all(isinstance(value, list) for value in values)
    return any(map(is_list_of_objects, values)) and not all_are_lists


def shows_worker(table: Table, options: CrowdOptions) -> bool:
    if options.worker:
        return bool(find_family(table, options.worker))
    return bool(table.find(*WORKER_NAMES) or find_family(table, "worker")) or platform_of(table) is not PLAIN


def _shows_task(table: Table, options: CrowdOptions) -> bool:
    if options.task or options.worker_per_file:
        return True
    return bool(platform_of(table).task_columns(table))


def flatten_records(
    file: str, records: Sequence[Record], options: CrowdOptions, task_origin: str | None = None
) -> Flattened:
    if is_argilla(records) and _names_argillas_users(options):
        return _from_argilla(file, records)
    require(records, f"{file} has no rows of data.")
    routes, other_lists = _routes_to_read(records, options)
    rows = []
    for route in routes:
        answers = answers_along(records, route)
        route_rows = rows_of(file, answers, options)
        if route and not options.task:
            task_origin = _name_tasks(answers, route_rows) or task_origin
        rows += route_rows
    table = merge_wrapped_answers(from_rows(file, rows))
    _require_paths_where_needed(table, answers, options)
    warnings = []
    if other_lists and not options.label:
        warnings.append(
            f"{file}: the answers in {quoted(route[-1] for route in routes)} are read, and not those in "
            f"{quoted(other_lists)}. To read others, give their path with {option('label')}."
        )
    unpaid = list(other_lists)
    if options.label:
        unpaid += questions_beside(options.label, answers[:_SAMPLE])
    return Flattened(table, task_origin=task_origin, unpaid_questions=unpaid, warnings=warnings)


def _routes_to_read(records: Sequence[Record], options: CrowdOptions) -> tuple[list[Route], list[str]]:
    """Where several lists name workers, those to read, and the paths of the others.

    The first that holds the label is read. So are lists of the same name under other keys, such as other projects'.
    """
    routes = find_routes(records, options)
    nested = [route for route in routes if route]
    if not nested or (not routes[0] and not _lists_workers_directly(nested[0])):
        return [()], []
    fitting = nested
    if options.label and len(nested) > 1:
        label = options.label
        samples = {route: answers_along(records, route)[:_SAMPLE] for route in nested}
        fitting = [route for route in nested if any(holds_label(one, label) for one in samples[route])] or nested

    def list_name(route: Route) -> str:
        return route[-1].rpartition(".")[2]

    chosen = [route for route in fitting if list_name(route) == list_name(fitting[0])]
    return chosen, [route[-1] for route in nested if route not in chosen]


def _lists_workers_directly(route: Route) -> bool:
    return len(route) == 1 and "." not in route[0]


def _name_tasks(answers: list[Answer], rows: list[Row]) -> str | None:
    """Give rows that name no task the id of what encloses them, or else their record's number. Says which it was."""
    enclosing = [fields(answer.parts[-2][1]) for answer in answers]
    names = list(dict.fromkeys(name for cells in enclosing for name in cells))
    record_count = len({answer.record_number for answer in answers})
    only_wraps_the_answers = record_count == 1 and len(answers[0].parts) == 2
    if "task" in rows[0] or ("id" not in names and (only_wraps_the_answers or _have_task_column(rows))):
        return None
    # An id one level down, such as data_row.id, serves if it tells the records apart.
    inner_ids = [name for name in names if name.endswith(".id") and _distinct(enclosing, name) >= record_count]
    id_name = "id" if "id" in names else next(iter(inner_ids), None)
    for answer, cells, row in zip(answers, enclosing, rows, strict=True):
        row["task"] = cells.get(id_name, "") if id_name else str(answer.record_number)
    return quoted([id_name]) if id_name else ROW_NUMBERS


def _have_task_column(rows: list[Row]) -> bool:
    """An id that no two answers share is the answer's own, and not its task's."""
    task_keys = set(map(name_key, TASK_NAMES))
    columns = [name for name in rows[0] if name_key(name) in task_keys]
    return any(name != "id" or _distinct(rows, name) < len(rows) for name in columns)


def _distinct(rows: list[Row], name: str) -> int:
    return len({row.get(name) for row in rows})


def _require_paths_where_needed(table: Table, answers: list[Answer], options: CrowdOptions) -> None:
    """Where a role lies inside a list, the columns do not show it, so the refusal lists the paths."""
    inner_paths: dict[str, None] = {}
    for answer in answers[:_SAMPLE]:
        inner_paths |= {path: None for path, cell in every_value(answer.parts[-1][1]).items() if cell}
    if options.is_wide or inner_paths.keys() <= set(table.names):
        return
    has_worker = options.worker_per_file or shows_worker(table, options)
    is_nested = len(answers[0].parts) > 1
    has_label = options.label or not is_nested or table.matching(r"label([ _.-]?\d+|\..+)?|answer|accept")
    if not has_worker:
        roles = ["worker", "label"]
    elif not has_label:
        roles = ["label"]
    elif not is_nested and not _shows_task(table, options):
        roles = ["task"]
    else:
        return
    ends = dict.fromkeys(".".join(path.split(".")[-3:]) for path in inner_paths)
    raise InputError(
        f"{table.file}: it is not clear where to find the {' and the '.join(roles)}. Give a dotted path with "
        f"{' and '.join(map(option, roles))}. Its paths end in: {some(ends, _MOST_PATHS_SHOWN)}."
    )


def _names_argillas_users(options: CrowdOptions) -> bool:
    return options.worker is None or names_users(options.worker)


def _from_argilla(file: str, records: Sequence[Record]) -> Flattened:
    rows_by_record = [argilla_rows(record) for record in records]
    numbers = [number for number, rows in enumerate(rows_by_record, 1) for _ in rows]
    table = from_rows(file, [row for rows in rows_by_record for row in rows], numbers)
    if table.find(*Argilla.task):
        return Flattened(table, Argilla())
    return Flattened(table.with_columns({"INPUT:id": list(map(str, numbers))}), Argilla(), task_origin=ROW_NUMBERS)
