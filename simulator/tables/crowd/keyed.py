"""JSON that is keyed twice, as in {"t1": {"ann": "yes", "bob": "no"}}. Its outer keys are a wide table's rows."""

from typing import Any

from simulator.errors import require
from simulator.spelling import option
from simulator.tables.crowd.account import FileAccount, other_kind
from simulator.tables.crowd.choosing import Choice
from simulator.tables.crowd.orientation import kind_by_names, orientation_warning
from simulator.tables.crowd.wide import Unfolded
from simulator.tables.crowd.wide_doubts import is_beside_answers
from simulator.tables.options import CrowdOptions
from simulator.tables.platforms.parallel_lists import LABEL_LISTS, ParallelLists
from simulator.tables.records import Record, as_cell, fields, from_rows, is_list_of_objects


def is_keyed_twice(document: Any) -> bool:
    """Whether a wide document is an object whose entries do not list their workers in some other way."""
    if not isinstance(document, dict) or not document:
        return False
    first_entry = next(iter(document.values()))
    if not isinstance(first_entry, dict):
        return not is_list_of_objects(first_entry)
    has_parallel_lists = ParallelLists().wrote(from_rows("", [{"task": ""} | fields(first_entry)]))
    return not has_parallel_lists and not any(map(is_list_of_objects, first_entry.values()))


def unfold_keyed(file: str, document: dict[str, Any], options: CrowdOptions, choice: Choice) -> Unfolded:
    """A row for each inner key. Where an answer is an object, the label option names its field."""
    require(
        all(isinstance(entry, dict) for entry in document.values()),
        f"{file}: {option('wide')} expects JSON keyed by task and then worker, as in "
        '{"t1": {"w1": "yes", "w2": "no"}}.',
    )
    outer_keys = list(document)
    inner_keys = list(dict.fromkeys(key for entry in document.values() for key in _answers_in(entry)))
    ignored = choice.ignored_among(inner_keys, file)
    inner_keys = [key for key in inner_keys if key not in ignored and not is_beside_answers(key)]
    named_kind = options.row_kind or kind_by_names(outer_keys, inner_keys)
    outer_kind = named_kind or "task"
    inner_kind = other_kind(outer_kind)

    rows = []
    row_numbers = []
    answer_keys = set(inner_keys)
    for number, (outer_key, entry) in enumerate(document.items(), 1):
        beside = fields({name: value for name, value in entry.items() if name in ignored or is_beside_answers(name)})
        for inner_key, answer in _answers_in(entry).items():
            if answer is None or inner_key not in answer_keys:
                continue
            answer_fields = fields(answer) if isinstance(answer, dict) else {"label": as_cell(answer)}
            rows.append(beside | answer_fields | {outer_kind: as_cell(outer_key), inner_kind: as_cell(inner_key)})
            row_numbers.append(number)
    table = choice.chosen_rows(from_rows(file, rows, row_numbers))

    origins = {outer_kind: "the outer keys", inner_kind: "the inner keys"}
    layout = f"JSON keyed by {outer_kind} and then {inner_kind}"
    return Unfolded(
        table.with_columns({}, without=ignored),
        FileAccount(file, layout, origins["task"], origins["worker"], "the values"),
        warnings=[] if named_kind else [orientation_warning(file, outer_keys, inner_keys)],
        label=options.label,
    )


def _answers_in(entry: Record) -> Record:
    """The answers are the entry's own fields, unless it keeps them under one such as "labels"."""
    for name in LABEL_LISTS:
        answers = entry.get(name)
        if isinstance(answers, dict):
            return answers
    return entry
