"""Labels in JSON, which may nest a task's answers inside the task."""

from typing import Any

from simulator.errors import require
from simulator.spelling import option
from simulator.tables.crowd.account import FileAccount
from simulator.tables.crowd.wide import Unfolded, is_beside_answers
from simulator.tables.options import CrowdOptions
from simulator.tables.platforms import WORKER_NAMES
from simulator.tables.platforms.label_studio import from_label_studio, is_label_studio
from simulator.tables.platforms.parallel_lists import LABEL_LISTS, ParallelLists
from simulator.tables.records import Record, Row, as_cell, fields, from_rows, records_of
from simulator.tables.table import Table, name_key


def read_document(file: str, document: Any, options: CrowdOptions) -> Table | Unfolded:
    """Flatten a JSON document in the first way that fits it."""
    if is_label_studio(document):
        return from_label_studio(file, document)
    records = records_of(file, document)

    if answers_field := _field_listing_answers(records, options):
        return from_rows(file, [row for record in records for row in _row_per_answer(record, answers_field)])
    if options.wide and isinstance(document, dict) and records and not _has_parallel_lists(file, records[0]):
        return _keyed_by_task(file, document, options.label)
    return from_rows(file, [fields(record) for record in records])


def _field_listing_answers(records: list[Record], options: CrowdOptions) -> str | None:
    """The first field that lists objects which name a worker, as in {"votes": [{"worker": "w1", "label": "yes"}]}."""
    worker_keys = {name_key(name) for name in (*WORKER_NAMES, options.worker or "worker")}
    for record in records:
        for name, value in record.items():
            lists_objects = isinstance(value, list) and len(value) > 0 and isinstance(value[0], dict)
            if lists_objects and not worker_keys.isdisjoint(map(name_key, value[0])):
                return name
    return None


def _row_per_answer(record: Record, answers_field: str) -> list[Row]:
    """A row for each answer that the record lists, with the record's other fields beside it."""
    task_fields = fields({name: value for name, value in record.items() if name != answers_field})
    if "id" in task_fields:
        # An answer may have an id of its own, which would hide the task's.
        task_fields = {"task": task_fields["id"]} | task_fields
    answers = record.get(answers_field)
    if not isinstance(answers, list):
        return []
    return [task_fields | fields(answer) for answer in answers]


def _has_parallel_lists(file: str, record: Record) -> bool:
    return ParallelLists().wrote(from_rows(file, [fields(record)]))


def _keyed_by_task(file: str, document: dict[str, Any], label: str | None) -> Unfolded:
    """Unfold an object that is keyed by task and then by worker. Where an answer is an object, `label` is its field."""
    rows = []
    row_numbers = []
    for number, (task, entry) in enumerate(document.items(), 1):
        require(
            isinstance(entry, dict),
            f"{file}: {option('wide')} expects JSON keyed by task and then worker, as in "
            '{"t1": {"w1": "yes", "w2": "no"}}.',
        )
        task_fields = fields({name: value for name, value in entry.items() if is_beside_answers(name)})
        for worker, answer in _answers_by_worker(entry).items():
            if answer is None or is_beside_answers(worker):
                continue
            answer_fields = fields(answer) if isinstance(answer, dict) else {"label": as_cell(answer)}
            ids = {"task": as_cell(task), "worker": as_cell(worker)}
            rows.append(task_fields | answer_fields | ids)
            row_numbers.append(number)
    note = f"Read {file} as keyed by task and then worker."
    account = FileAccount(file, "JSON keyed by task and then worker", "the outer keys", "the inner keys", "the values")
    return Unfolded(from_rows(file, rows, row_numbers), account, [note], label=label)


def _answers_by_worker(entry: Record) -> Record:
    """The workers are the keys of a task's entry, unless it keeps them under a field such as "labels"."""
    for name in LABEL_LISTS:
        answers = entry.get(name)
        if isinstance(answers, dict):
            return answers
    return entry
