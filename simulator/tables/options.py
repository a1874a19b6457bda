"""The options that say how to read a crowd's files.

They are declared here alone: `pay` and `fit` take them as keywords, and the command line makes its flags from them.
It does so at once, so this module imports nothing heavy.
"""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, Union

from simulator.errors import InputError, require, suggest
from simulator.spelling import option
from simulator.tables.text import UNPACKERS, unpacked_name

if TYPE_CHECKING:
    from pandas import DataFrame

File: TypeAlias = Union[str, PathLike[str], "DataFrame"]
Files: TypeAlias = File | Sequence[File]
Answers: TypeAlias = str | float | Iterable[str | float] | None  # one answer, or several
Names: TypeAlias = str | int | Iterable[str | int] | None  # one name or pattern, or several

_TABLES = ("features", "texts", "gold", "model_answers")
_TABLES_OR_COLUMNS = ("texts", "gold")
_CHOICES = {"conflicts": ("error", "first", "last", "drop"), "missing_features": ("error", "drop", "mean")}


class Condition(NamedTuple):
    column: str
    must_equal: bool
    value: str


def _option(placeholder: str, meaning: str, *, default: str | None = None, repeats: bool = False) -> Any:
    """An option that takes a value. The placeholder stands for that value in the help."""
    return field(default=default, metadata={"meaning": meaning, "placeholder": placeholder, "repeats": repeats})


def _switch(meaning: str) -> Any:
    return field(default=False, metadata={"meaning": meaning, "placeholder": None, "repeats": False})


@dataclass(frozen=True, eq=False)
class CrowdOptions:
    features: File | None = _option("FILE", "A table of each task's features.")
    texts: File | None = _option("FILE|COLUMN", "Each task's text, to make features from.")
    embed: str | None = _option("MODEL", "A sentence-transformers model to read the texts.")
    gold: File | None = _option("FILE|COLUMN", "Known answers.")
    model_answers: File | None = _option("FILE", "A model's answers: task, label and, if known, confidence.")
    task: Names = _option("COLUMN", "The column of task ids, or each column that is part of one.", repeats=True)
    worker: str | None = _option("COLUMN", "The column of worker ids, or a dotted path to them in JSON.")
    label: str | None = _option("COLUMN", "The column of answers, a dotted path to them, or a question's name.")
    where: Names = _option("COLUMN=VALUE", "Read only the rows with this value, or with != the others.", repeats=True)
    ignore: Names = _option("COLUMN", "A column to leave out, where * stands for any text.", repeats=True)
    exclude: Files | None = _option("FILE", "A list of workers who are neither paid nor used.", repeats=True)
    positive: Answers = _option("ANSWER", "A positive answer; all others count as negative.", repeats=True)
    skip: Answers = _option("VALUE", "An answer to drop unpaid.", repeats=True)
    wide: bool = _switch("There is a column for each worker, or for each task.")
    rows: str | None = _option("worker|task", "What the rows of a wide table, or the outer keys of JSON, are.")
    no_header: bool = _switch("The labels have no header row; columns are 1, 2, 3 and so on.")
    worker_per_file: bool = _switch("Each file holds one worker's labels, and has their name.")
    session_only: bool = _switch("Name Prodigy's workers by their session, without the dataset before it.")
    encoding: str | None = _option("NAME", "Needed unless files are UTF-8, UTF-16 or Windows-1252.")
    conflicts: str = _option(
        "RULE", "For a worker's two different answers: error, first, last or drop.", default="error"
    )
    missing_features: str = _option("RULE", "For a task that lacks features: error, drop or mean.", default="error")

    def __post_init__(self) -> None:
        for role in ("worker", "label"):
            column = getattr(self, role)
            if column is not None:
                # A Python caller may name a column by its number.
                object.__setattr__(self, role, str(column))
        for name in ("task", "where", "ignore"):
            object.__setattr__(self, name, tuple(dict.fromkeys(listed(getattr(self, name)))) or None)
        self._check_values()
        self._check_combinations()

    @property
    def task_columns(self) -> list[str]:
        return listed(self.task)

    @property
    def named_columns(self) -> list[str]:
        """Every column of the labels that an option gives a role."""
        side_columns = [str(given) for given in (self.gold, self.texts) if is_column(given)]
        return [name for name in (*self.task_columns, self.worker, self.label, *side_columns) if name]

    @property
    def conditions(self) -> list[Condition]:
        return [_as_condition(text) for text in listed(self.where)]

    @property
    def is_wide(self) -> bool:
        """Only a wide table has rows of one kind, so to say which is to say that it is wide."""
        return self.wide or self.rows is not None

    @property
    def row_kind(self) -> Literal["task", "worker"] | None:
        if self.rows is None:
            return None
        return "worker" if self.rows == "worker" else "task"

    @property
    def exclusion_lists(self) -> list[File]:
        if self.exclude is None:
            return []
        return list(self.exclude) if isinstance(self.exclude, list | tuple) else [self.exclude]

    @property
    def side_tables(self) -> list[File]:
        tables = [getattr(self, name) for name in _TABLES]
        return [table for table in tables if table is not None] + self.exclusion_lists

    def _check_values(self) -> None:
        for name in _TABLES:
            given = getattr(self, name)
            require(given is None or is_path(given) or _is_frame(given), f"{name}: give a file's path or a DataFrame.")
        for given in self.exclusion_lists:
            require(is_path(given) or _is_frame(given), "exclude: give a file's path or a DataFrame.")
        for text in listed(self.where):
            _as_condition(text)
        kinds = ("worker", "task")
        require(
            self.rows in (None, *kinds), f"{option('rows')}: '{self.rows}' is not known. {suggest(self.rows, kinds)}"
        )
        for name, choices in _CHOICES.items():
            value = getattr(self, name)
            require(value in choices, f"{option(name)}: '{value}' is not known. {suggest(value, choices)}")

    def _check_combinations(self) -> None:
        require(
            self.features is None or self.texts is None, f"Give {option('features')} or {option('texts')}, not both."
        )
        require(
            not self.embed or self.texts is not None,
            f"{option('embed')} reads the tasks' texts. Name them with {option('texts')}.",
        )
        require(
            not (self.worker_per_file and (self.is_wide or self.worker)),
            f"{option('worker_per_file')} takes each worker from a file's name, "
            f"so leave out {option('wide')} and {option('worker')}.",
        )
        for kind, other_kind in (("task", "worker"), ("worker", "task")):
            require(
                not (self.rows == kind and getattr(self, other_kind)),
                f"With {option('rows', kind)}, each {other_kind} is named by a column's heading. "
                f"Leave out {option(other_kind)}.",
            )
        roles = [("task", column) for column in self.task_columns]
        roles += [(role, column) for role, column in (("worker", self.worker), ("label", self.label)) if column]
        for (role, column), (other_role, other_column) in combinations(roles, 2):
            require(
                column.casefold() != other_column.casefold(),
                f"'{column}' cannot be both the {role} and the {other_role}. "
                f"Leave out {option(role)}, or name another column.",
            )

    def rerunnable(self, labels: Files) -> bool:
        """Whether a command could read the same input, which it cannot where a DataFrame was given."""
        return not any(map(_is_frame, [*sources_of(labels), *self.side_tables]))

    def for_rerun(self, labels: Files) -> tuple[list[str], dict[str, object]]:
        """The arguments and options of a command that reads the same input, from any folder."""
        changed: dict[str, object] = {}
        for declared in fields(self):
            value = getattr(self, declared.name)
            if value is None:
                continue
            if declared.name == "exclude":
                changed[declared.name] = [_from_any_folder(source) for source in self.exclusion_lists]
            elif declared.metadata["repeats"]:
                changed[declared.name] = listed(value)
            elif _names_a_file(declared.name, value):
                changed[declared.name] = _from_any_folder(value)
            elif value != declared.default:
                changed[declared.name] = value
        return [_from_any_folder(source) for source in sources_of(labels)], changed


def _as_condition(text: str) -> Condition:
    parts = re.fullmatch(r"(.+?)(!=|==?)(.*)", text, re.DOTALL)
    if not parts or not parts[1].strip():
        raise InputError(f"{option('where')}: '{text}' is no condition. Write COLUMN=VALUE or COLUMN!=VALUE.")
    return Condition(parts[1].strip(), parts[2] != "!=", parts[3].strip())


def result_name(labels: Files) -> str:
    """What to call the results: the first file's name without its extensions."""
    first = sources_of(labels)[0]
    if not is_path(first):
        return "labels"
    # A folder may be given as "." or "..", which are no names.
    return unpacked_name(Path(os.path.abspath(first))).stem or "labels"


def listed(answers: Answers) -> list[str]:
    """The values of an option that repeats, which a Python caller may give singly or as numbers."""
    if answers is None:
        return []
    if isinstance(answers, str) or not isinstance(answers, Iterable):
        return [str(answers)]
    return [str(answer) for answer in answers]


def is_path(given: object) -> bool:
    return isinstance(given, str | PathLike)


def is_column(given: File | None) -> bool:
    """Gold and texts name a file if there is one or the name looks like one. Otherwise they name a column."""
    if not isinstance(given, str | PathLike) or os.path.isfile(given):
        return False
    name = os.fspath(given).lower()
    looks_like_a_table = re.search(r"/|\.(csv|tsv|txt|xlsx?|jsonl?|ndjson|parquet)$", name)
    looks_packed = name.endswith(tuple(UNPACKERS))
    return not (looks_like_a_table or looks_packed)


def sources_of(files: Files) -> list[File]:
    given = list(files) if isinstance(files, list | tuple) else [files]
    require(
        given and all(is_path(file) or _is_frame(file) for file in given),
        "labels: give a file's path or a DataFrame, or a list of them.",
    )
    return given


def _is_frame(given: object) -> bool:
    """Whether it is a DataFrame, told without loading pandas."""
    return hasattr(given, "columns") and hasattr(given, "iloc")


def _names_a_file(name: str, value: File) -> bool:
    """Whether this option's value is a table or a folder, and so depends on where the command is run."""
    if name == "embed":
        return os.path.isdir(value)
    if name in _TABLES_OR_COLUMNS:
        return not is_column(value)
    return name in _TABLES


def _from_any_folder(source: File) -> str:
    return os.path.abspath(source) if is_path(source) else "DATAFRAME"
