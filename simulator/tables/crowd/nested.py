"""JSON that lists answers inside each record, to a row per answer.

    {"id": "t1", "votes": [{"by": {"name": "ann"}, "label": "yes"},          task  by.name  label
                           {"by": {"name": "bob"}, "label": "no"}]}    ->    t1    ann      yes
                                                                             t1    bob      no

Lists are opened until both the worker and the task have been reached, however deep they lie. A row holds the fields
of its answer and of all that encloses it. An option that gives a dotted path gets a column under that very name.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from simulator.errors import require
from simulator.spelling import option
from simulator.tables.crowd.columns import stem_of
from simulator.tables.crowd.paths import best_matches, every_value, is_along, join, keys_of, leads_to, name_field_of
from simulator.tables.options import CrowdOptions, listed
from simulator.tables.platforms import WORKER_NAMES
from simulator.tables.records import DEEPEST, Record, Row, as_cell, fields
from simulator.tables.table import name_key, some

Route = tuple[str, ...]  # the whole path of each list that is opened on the way to an answer, outermost first


@dataclass(frozen=True)
class Answer:
    """One answer and what encloses it. Each part comes with its whole path, and the record itself is the first."""

    record_number: int
    parts: tuple[tuple[str, Record], ...]  # Each lacks the list that the next part came from.

    def cells(self) -> Row:
        """Each field by its path within its own part. Where two parts have one, the inner hides the outer."""
        return {name: cell for _, part in self.parts for name, cell in fields(part).items()}

    def cells_by_whole_path(self) -> Row:
        return {name: cell for path, part in self.parts for name, cell in every_value(part, path).items()}


def find_routes(records: Sequence[Record], options: CrowdOptions) -> list[Route]:
    """The ways into the records that reach a worker and a task, shortest first. A flat record has the empty route."""
    if not any(True for record in records for _ in _lists_in(record, "")):
        return [()]
    search = _Search(options)
    # A task that is nowhere to be found is refused later, where the columns can be listed.
    for tasks in (tuple(listed(options.task)), ()):
        routes = {route: None for record in records for route in search.routes(record, "", False, tasks)}
        if routes:
            return sorted(routes, key=len)
    return [()]


class _Search:
    def __init__(self, options: CrowdOptions) -> None:
        self._worker = options.worker
        self._needs_no_worker = options.worker_per_file
        is_path = options.worker is not None and "." in options.worker
        usual_names = () if is_path else WORKER_NAMES
        self._worker_keys = {name_key(name) for name in (*usual_names, options.worker or "worker")}

    def routes(self, part: Record, path: str, has_worker: bool, tasks: tuple[str, ...]) -> Iterator[Route]:
        """The routes from this part of a record, given which task columns and whether a worker are still to find."""
        paths = [join(path, name) for name in _field_names(part, "")]
        tasks = tuple(task for task in tasks if not any(leads_to(task, whole) for whole in paths))
        lists = list(_lists_in(part, path)) if path.count(".") < DEEPEST else []
        # A record that lists its workers may name one more person, such as a reviewer, beside the list.
        lists_workers = any(self._names_worker(members[0]) for _, members in lists if members in part.values())
        has_worker = has_worker or (self._holds_worker(part, paths) and not lists_workers)
        if has_worker and not tasks:
            yield ()
            return
        for list_path, members in lists:
            for member in members:
                for route in self.routes(member, list_path, has_worker, tasks):
                    yield (list_path, *route)

    def _names_worker(self, part: Record) -> bool:
        return not self._worker_keys.isdisjoint(map(name_key, part))

    def _holds_worker(self, part: Record, paths: list[str]) -> bool:
        if self._worker:
            return self._names_worker(part) or any(leads_to(self._worker, whole) for whole in paths)
        return self._needs_no_worker or self._names_worker(part)


def _field_names(part: Record, path: str) -> Iterator[str]:
    for key, value in part.items():
        if isinstance(value, dict) and path.count(".") < DEEPEST:
            yield from _field_names(value, join(path, key))
        else:
            yield join(path, key)


def _lists_in(part: Record, path: str) -> Iterator[tuple[str, list[Record]]]:
    """Each list of objects that can be reached without opening another, with its whole path."""
    for key, value in part.items():
        if isinstance(value, dict) and path.count(".") < DEEPEST:
            yield from _lists_in(value, join(path, key))
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield join(path, key), [member for member in value if isinstance(member, dict)]


def answers_along(records: Sequence[Record], route: Route) -> list[Answer]:
    answers = [Answer(number, (("", record),)) for number, record in enumerate(records, 1)]
    for list_path in route:
        opened = []
        for answer in answers:
            *outer_parts, (path, part) = answer.parts
            members = dict(_lists_in(part, path)).get(list_path, [])
            enclosing = (*outer_parts, (path, _without(part, path, list_path)))
            opened += [Answer(answer.record_number, (*enclosing, (list_path, member))) for member in members]
        answers = opened
    return answers


def _without(part: Record, path: str, unwanted_path: str) -> Record:
    rest = {}
    for key, value in part.items():
        inner_path = join(path, key)
        if isinstance(value, dict) and unwanted_path.startswith(inner_path + "."):
            rest[key] = _without(value, inner_path, unwanted_path)
        elif inner_path != unwanted_path:
            rest[key] = value
    return rest


def rows_of(file: str, answers: list[Answer], options: CrowdOptions) -> list[Row]:
    """A row for each answer, with a column for each path that the options give."""
    rows = [answer.cells() for answer in answers]
    paths = _names_that_are_paths(options, {name for row in rows for name in row}, is_nested=len(answers[0].parts) > 1)
    if paths:
        cells = [answer.cells_by_whole_path() for answer in answers]
        whole_paths = list(dict.fromkeys(name for row in cells for name in row))
        for path in paths:
            for column, whole_path in _columns_for(file, path, whole_paths, path == options.label).items():
                for row, row_cells in zip(rows, cells, strict=True):
                    row[column] = row_cells.get(whole_path, "")
    # An answer may have an id of its own, which must not hide the id of its task.
    for task in listed(options.task):
        for row, answer in zip(rows, answers, strict=True):
            holder = next((part for _, part in answer.parts if task in part), None)
            if holder and not isinstance(holder[task], dict):
                row[task] = as_cell(holder[task])
    return rows


def _names_that_are_paths(options: CrowdOptions, columns: set[str], *, is_nested: bool) -> list[str]:
    """The names in the options that no column answers to. A label may also be the stem or a part of columns' names."""
    names = [*options.named_columns, *(condition.column for condition in options.conditions)]
    known = {name_key(spelling) for column in columns for spelling in (column, stem_of(column))}
    if options.label and any(keys_of(options.label) == (key,) for column in columns for key in keys_of(column)):
        known.add(name_key(options.label))
    return [name for name in names if name_key(name) not in known and (is_nested or "." in name)]


def _columns_for(file: str, path: str, whole_paths: list[str], is_label: bool) -> dict[str, str]:
    """From the name of each new column to its whole path. A label may stop short, at an object with several fields."""
    matches = best_matches(path, whole_paths)
    if is_label and not matches:
        objects = dict.fromkeys(whole[:end] for whole in whole_paths for end, mark in enumerate(whole) if mark == ".")
        matches = best_matches(path, objects)
    require(
        len(matches) < 2,
        f"{file}: '{path}' could be any of {some(_from_where_they_differ(matches))}. "
        f"Name one of those{' with ' + option('label') if is_label else ''}.",
    )
    if not matches:
        return {}
    (match,) = matches
    if match in whole_paths:
        return {path: match}
    return {path + whole.removeprefix(match): whole for whole in whole_paths if whole.startswith(match + ".")}


def _from_where_they_differ(paths: list[str]) -> list[str]:
    """The paths without the keys that they all start with, which would only make a message long."""
    key_lists = [path.split(".") for path in paths]
    while len(key_lists) > 1 and all(len(keys) > 1 and keys[0] == key_lists[0][0] for keys in key_lists):
        key_lists = [keys[1:] for keys in key_lists]
    return [".".join(keys) for keys in key_lists]


def holds_label(answer: Answer, label: str) -> bool:
    """Whether the label's path leads to something in this answer, or passes through it."""
    path, part = answer.parts[-1]
    return any(is_along(label, whole_path) for whole_path in every_value(part, path))


def questions_beside(label: str, answers: list[Answer]) -> list[str]:
    """Where the label is one member of a list of named questions, the names of the other members."""
    others: dict[str, None] = {}
    for answer in answers:
        path, part = answer.parts[-1]
        for list_path, members in _lists_in(part, path):
            name_field = name_field_of(members)
            if name_field is None:
                continue
            is_read = {}
            for member in members:
                name = as_cell(member[name_field])
                inner_paths = every_value(member, join(list_path, name))
                is_read[name] = any(is_along(label, inner_path) for inner_path in inner_paths)
            if any(is_read.values()):
                others |= {name: None for name in is_read if not is_read[name]}
    return list(others)
