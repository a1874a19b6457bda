"""Argilla's records, which hold a list of responses for each question. The list has had these shapes:

    "responses": {"q": [{"user_id": "ann", "value": "yes"}]}                            records.json
    "q.responses": ["yes"], "q.responses.users": ["ann"], "q.responses.status": [...]   flattened, and on the Hub
    "q": [{"user_id": "ann", "value": "yes", "status": "submitted"}]                    Argilla 1, on the Hub
    "responses": [{"user_id": "ann", "values": {"q": {"value": "yes"}}, "status": ...}] Argilla 1, in Python

Each becomes a row for a record and a user, with a column for each question.
"""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from simulator.tables.platforms.plain import Platform
from simulator.tables.records import Record, Row, as_cell, fields, is_list_of_objects
from simulator.tables.table import Table

_SAMPLE_RECORDS = 1000  # Every JSON file is tested, and one may have millions of records.
_STATUSES = ("submitted", "draft", "discarded")
_USERS = ".responses.users"
_NOT_DATA = re.compile(r"responses|suggestions|vectors|status|.*[.-](responses|suggestion)([.-]\w+)?")


class Argilla(Platform):
    key = "argilla"
    name = "Argilla"
    task = ("INPUT:task", "INPUT:id", "INPUT:external_id", "INPUT:_server_id")
    worker = ("user_id",)
    answer_pattern = r"(?!INPUT:|(user_id|status)$).+"
    gold = "INPUT:gold"
    rejected_statuses = ("draft", "discarded")

    def column_for(self, path: str, table: Table) -> str:
        """The paths to users and values differ from shape to shape, but each ends as one of these."""
        if names_users(path):
            return "user_id"
        if re.search(r"\.status$", path):
            return "status"
        questions = self.answer_columns(table)
        if path == "value" and len(questions) == 1:
            return questions[0]
        return re.sub(r"^(fields|responses(\.values)?)\.|\.(value|responses)$", "", path)


def names_users(path: str) -> bool:
    return path.rpartition(".")[2] in ("user_id", "users")


def is_argilla(records: Sequence[Record]) -> bool:
    """Records that nobody has answered show nothing, but Argilla 2 marks even those by their fields."""
    sample = records[:_SAMPLE_RECORDS]
    return any(map(_responses_by_question, sample)) or any(map(_may_be_unanswered, sample[:1]))


def _may_be_unanswered(record: Record) -> bool:
    return {"fields", "responses", "suggestions"} <= record.keys() or any(name.endswith(_USERS) for name in record)


def argilla_rows(record: Record) -> list[Row]:
    responses_by_question = _responses_by_question(record)
    data = {
        name: value
        for name, value in record.items()
        if name not in responses_by_question and not _NOT_DATA.fullmatch(name)
    }
    if isinstance(data.get("fields"), dict):
        data = data.pop("fields") | data
    inputs = {f"INPUT:{name}": cell for name, cell in fields(data).items() if cell}

    row_by_user: dict[str, Row] = {}
    for question, responses in responses_by_question.items():
        for response in responses:
            user = as_cell(response.get("user_id"))
            row = row_by_user.setdefault(user, inputs | {"user_id": user, "status": ""})
            row["status"] = as_cell(response.get("status")) or row["status"]
            row[question] = as_cell(response.get("value"))
    return list(row_by_user.values())


def _responses_by_question(record: Record) -> dict[str, list[Record]]:
    """Each question's responses in one shape, as objects with a user_id, a value and perhaps a status."""
    responses = record.get("responses")
    by_question: dict[str, list[Record]] = {}
    if is_list_of_objects(responses) and all("values" in response and "user_id" in response for response in responses):
        for response in responses:
            for question, answer in (response["values"] or {}).items():
                by_question.setdefault(question, []).append(response | answer)
        return by_question

    for name, value in (responses if isinstance(responses, dict) else record).items():
        if name.endswith(_USERS):
            question = name.removesuffix(_USERS)
            values = record.get(f"{question}.responses")
            by_question[question] = _zipped(value, values, record.get(f"{question}.responses.status"))
        elif isinstance(value, dict) and value.keys() == {"user_id", "value", "status"}:
            by_question[name] = _zipped(value["user_id"], value["value"], value["status"])
        elif is_list_of_objects(value) and all(_is_response(one, isinstance(responses, dict)) for one in value):
            by_question[name] = value
    return by_question


def _is_response(member: Record, is_under_responses: bool) -> bool:
    """Other tools list users and values too, so it takes one of Argilla's statuses, or its place for them, to tell."""
    has_the_fields = {"user_id", "value"} <= member.keys() <= {"user_id", "value", "status"}
    return has_the_fields and (is_under_responses or member.get("status") in _STATUSES)


def _zipped(users: Any, values: Any, statuses: Any) -> list[Record]:
    lists = [part if isinstance(part, list) else [part] if part else [] for part in (users, values, statuses)]
    return [{"user_id": user, "value": value, "status": status} for user, value, status in zip_longest(*lists)]
