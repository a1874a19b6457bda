"""Signs that the columns taken for the task do not identify it, with the columns that would.

One sign is that many workers seem to answer one task in two ways. Another is that files agree on their tasks' texts
but not on their ids, or the other way round.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from simulator.arrays import Ints
from simulator.spelling import option
from simulator.tables.crowd.columns import INPUT_PREFIXES, unprefixed
from simulator.tables.table import quoted

# A column that describes tasks leaves workers sharing them, where a time or a row's id gives each answer its own.
_LEAST_SHARED = 0.3  # of the answers must still be on a task that another worker answered
_MOST_CONFLICTS_LEFT = 0.1  # Columns are advised only if they leave no more than this share of the conflicts.
_MOST_COLUMNS_ADDED = 6
_LEAST_DISTINCT_TEXTS = 0.9  # A column of texts has nearly as many values as there are tasks.
_LEAST_OVERLAP = 0.5  # of a file's texts must be in another file for the two to be about the same tasks
_LEAST_DIFFERING = 0.2  # of the shared ids must have other texts, since a few texts may have been corrected
_FEWEST_TASKS = 3  # With fewer tasks, any column may look like their texts.
_TEXT_NAME = re.compile(r"text|sentence|prompt|question|content|body|image|url", re.IGNORECASE)


@dataclass(frozen=True)
class Described:
    """One file's rows with a single answer each, beside the columns that were given no role."""

    file: str
    task_columns: list[str]
    roles: pd.DataFrame  # the columns task, worker and label
    others: pd.DataFrame


def resolving_columns(files: list[Described]) -> list[str]:
    """The task's columns and the fewest others that leave each worker one answer to a task. Empty if none do."""
    if not files:
        return []
    rows = pd.concat([file.roles for file in files], ignore_index=True)
    others = pd.concat([file.others for file in files], ignore_index=True, join="inner")
    task, worker, label = (_codes(rows[role]) for role in ("task", "worker", "label"))
    candidates = {name: _codes(cells) for name, cells in others.items()}
    lengths = {name: cells.str.len().mean() for name, cells in others.items()}

    def tasks_by(names: list[str]) -> Ints:
        refined = task
        for name in names:
            refined = _together(refined, candidates[name])
        return refined

    def conflicts_by(names: list[str]) -> int:
        return _conflict_count(tasks_by(names), worker, label)

    def merit(names: list[str]) -> tuple[int, float, float]:
        """A trial's number may part a worker's answers as well as its picture does, but workers agree on pictures."""
        return -conflicts_by(names), _agreement(tasks_by(names), label), -lengths[names[-1]]

    added: list[str] = []
    while conflicts_by(added) and len(added) < _MOST_COLUMNS_ADDED:
        trials = [[*added, name] for name in candidates if name not in added]
        trials = [names for names in trials if _share_with_peers(tasks_by(names), worker) >= _LEAST_SHARED]
        best = max(trials, key=merit, default=added)
        if conflicts_by(best) == conflicts_by(added):
            break
        added = best
    for name in list(added):
        fewer = [other for other in added if other != name]
        if conflicts_by(fewer) == conflicts_by(added):
            added = fewer
    if conflicts_by(added) > _MOST_CONFLICTS_LEFT * conflicts_by([]):
        return []
    return [*files[0].task_columns, *(name for name in candidates if name in added)]


def _codes(cells: pd.Series | Ints) -> Ints:
    return np.asarray(pd.factorize(cells)[0], dtype=np.int64)


def _together(first: Ints, second: Ints) -> Ints:
    """One code for each pair of codes."""
    return _codes(first * (second.max() + 1) + second)


def _conflict_count(task: Ints, worker: Ints, label: Ints) -> int:
    """How many different answers there are beyond one for each task and worker."""
    pair = _together(task, worker)
    return int(_together(pair, label).max() - pair.max())


def _share_with_peers(task: Ints, worker: Ints) -> float:
    _, first_rows = np.unique(_together(task, worker), return_index=True)
    workers_on_task = np.bincount(task[first_rows])
    return float((workers_on_task[task] > 1).mean())


def _agreement(task: Ints, label: Ints) -> float:
    """The share of the pairs of answers to one task that are the same."""

    def pair_count(group: Ints) -> int:
        sizes = np.bincount(group)
        return int((sizes * (sizes - 1)).sum())

    return pair_count(_together(task, label)) / max(pair_count(task), 1)


def mismatch_of_ids_and_texts(files: list[Described]) -> str | None:
    """A message if two files, one after the other, disagree on which of their tasks are the same."""
    for first, second in pairwise(files):
        shared_columns = [name for name in first.others if name in second.others]
        for column in sorted(shared_columns, key=lambda name: not _TEXT_NAME.search(name)):
            if problem := _mismatch(_text_by_task(first, column), _text_by_task(second, column), column):
                return (
                    f"{first.file} and {second.file} {problem} in {quoted([unprefixed(column)])}. If that is what "
                    f"makes a task, pass {option('task', unprefixed(column))}."
                )
    return None


def _text_by_task(file: Described, column: str) -> dict[str, str]:
    """Each task's text. It is empty unless the column has one value for each task, which is mostly the task's own."""
    pairs = pd.DataFrame({"task": file.roles["task"].array, "text": file.others[column].array}).drop_duplicates()
    is_own = pairs["text"].nunique() >= max(_LEAST_DISTINCT_TEXTS * len(pairs), _FEWEST_TASKS)
    if not is_own or not pairs["task"].is_unique or pairs["text"].str.fullmatch(r"[\d.,-]*").all():
        return {}
    return dict(zip(pairs["task"].tolist(), pairs["text"].tolist(), strict=True))


def _mismatch(first: dict[str, str], second: dict[str, str], column: str) -> str | None:
    if not first or not second:
        return None
    shared_ids = first.keys() & second.keys()
    shared_texts = set(first.values()) & set(second.values())
    share_texts = len(shared_texts) >= _LEAST_OVERLAP * min(len(first), len(second))
    if not shared_ids:
        return f"share no task ids, but do share {len(shared_texts):,} texts" if share_texts else None
    differing = sum(first[task] != second[task] for task in shared_ids)
    # A column that differs from file to file may be the workers' own comments, unless more shows that it is not.
    is_task_data = share_texts or column.startswith(INPUT_PREFIXES) or _TEXT_NAME.fullmatch(column)
    if is_task_data and differing >= _LEAST_DIFFERING * len(shared_ids):
        return f"share {differing:,} task ids whose texts differ"
    return None
