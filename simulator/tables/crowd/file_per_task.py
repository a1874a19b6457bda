"""Exports that have a JSON file for each task, as SageMaker Ground Truth's has, read as one table."""

import os
from pathlib import Path

from simulator.tables.crowd.documents import Flattened, flatten_document, flatten_records, is_one_record
from simulator.tables.crowd.files import task_of_each_file
from simulator.tables.crowd.nested import answers_along, find_routes, rows_of
from simulator.tables.options import CrowdOptions, File, is_path
from simulator.tables.platforms import TASK_NAMES, WORKER_NAMES
from simulator.tables.platforms.label_studio import is_label_studio
from simulator.tables.records import Record, as_cell, fields, from_rows, is_json, read_json
from simulator.tables.table import name_key


def flatten_file_per_task(sources: list[File], options: CrowdOptions) -> Flattened | None:
    """All the files as one table, if each is a JSON object that lists the answers to one task."""
    if len(sources) < 2 or options.worker_per_file or not all(is_path(one) and is_json(Path(one)) for one in sources):
        return None
    paths = [Path(source) for source in sources]
    documents: list[Record] = []
    for path in paths:
        document = read_json(path, options.encoding)
        if not isinstance(document, dict) or (not documents and not _is_about_one_task(document, options)):
            return None
        documents.append(document)

    name = os.path.commonpath(map(os.path.abspath, paths))
    if is_label_studio(documents):
        return flatten_document(name, documents, options)
    ids = {as_cell(document.get("id")) for document in documents}
    if len(ids) == len(documents) or options.task:
        return flatten_records(name, documents, options)
    tasks, origin = task_of_each_file(paths)
    records = [{"task": task} | document for task, document in zip(tasks, documents, strict=True)]
    return flatten_records(name, records, options, task_origin=None if "task" in documents[0] else origin)


def _is_about_one_task(document: Record, options: CrowdOptions) -> bool:
    """Whether its answers name no task of their own, and each comes from another worker."""
    if is_label_studio([document]):
        return True
    if not is_one_record(document):
        return False
    route = find_routes([document], options)[0]
    if len(route) != 1:
        return False
    answers = answers_along([document], route)
    own_fields = {name_key(name) for _, part in answers[0].parts[1:] for name in fields(part)}
    if not own_fields.isdisjoint(map(name_key, [*TASK_NAMES, *options.task_columns])):
        return False
    table = from_rows("", rows_of("", answers, options))
    worker_column = table.find(options.worker) if options.worker else table.find(*WORKER_NAMES)
    return bool(worker_column and table.frame[worker_column].is_unique)
