"""Dotted paths into nested JSON, such as answers.content.label.

A path passes through lists as if they were not there. It need not be whole: it may start anywhere, and may leave out
keys on the way, which is how it passes a key that differs from file to file, such as a project's id.
"""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from typing import Any

from simulator.tables.records import DEEPEST, NAME_FIELDS, Record, Row, as_cell, is_list_of_objects, parse_json
from simulator.tables.table import name_key


def join(*paths: str) -> str:
    return ".".join(path for path in paths if path)


@lru_cache(maxsize=4096)  # Every record of a file has the same few paths.
def keys_of(path: str) -> tuple[str, ...]:
    """The path's keys as they are compared. Marks for "every member", as in `answers[*].label`, say nothing more."""
    unmarked = re.sub(r"\[[*\d]*\]", "", path)
    return tuple(name_key(key) for key in unmarked.split(".") if key not in ("", "*", "$"))


def is_along(path: str, whole_path: str) -> bool:
    """Whether the user's path has only keys of the whole path, in their order."""
    remaining = iter(keys_of(whole_path))
    return all(key in remaining for key in keys_of(path))


def leads_to(path: str, whole_path: str) -> bool:
    return keys_of(path)[-1:] == keys_of(whole_path)[-1:] and is_along(path, whole_path)


def best_matches(path: str, whole_paths: Collection[str]) -> list[str]:
    """The whole paths that the user's path fits best: exactly, or else as their ending, or else with gaps."""
    keys = keys_of(path)
    fitting = [whole for whole in whole_paths if leads_to(path, whole)]
    exact = [whole for whole in fitting if keys_of(whole) == keys]
    endings = [whole for whole in fitting if keys_of(whole)[-len(keys) :] == keys]
    return exact or endings or fitting


def every_value(value: Any, path: str = "", depth: int = 0) -> Row:
    """The cell at the end of every path into a value, through its lists and any JSON that its texts hold."""
    if isinstance(value, str) and value.startswith('{"'):
        with suppress(json.JSONDecodeError, RecursionError):
            value = parse_json(value)
    if depth <= DEEPEST and is_list_of_objects(value):
        return _values_in_list(value, path, depth)
    if depth > DEEPEST or not isinstance(value, dict):
        return {path: "" if value == [] else as_cell(value)}
    row: Row = {}
    for key, inner_value in value.items():
        row |= every_value(inner_value, join(path, as_cell(key)), depth + 1)
    return row


def name_field_of(members: list[Record]) -> str | None:
    """The field by which every member of a list names itself, if there is one."""
    return next((field for field in NAME_FIELDS if all(field in member for member in members)), None)


def _values_in_list(members: list[Record], path: str, depth: int) -> Row:
    """Members may be the options that were ticked, or the answers to different questions, so there are paths for both.

    [{"name": "boat"}, {"name": "bird"}]          name     gives ["boat", "bird"]
    [{"name": "q1", "choice": {"text": "yes"}}]   q1.choice.text gives yes
    """
    name_field = name_field_of(members)
    row: Row = {}
    gathered: dict[str, list[str]] = {}
    for member in members:
        if name_field:
            contents = {key: value for key, value in member.items() if key != name_field}
            row |= every_value(contents, join(path, as_cell(member[name_field])), depth + 1)
            # What is nested in a named member answers that member's question, and is not mixed with the others'.
            member = {key: value for key, value in member.items() if not isinstance(value, dict | list)}
        for inner_path, cell in every_value(member, path, depth + 1).items():
            gathered.setdefault(inner_path, []).append(cell)
    return row | {inner_path: as_cell(cells) for inner_path, cells in gathered.items()}
