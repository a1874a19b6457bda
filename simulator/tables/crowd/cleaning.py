"""Dropping the answers that cannot be paid, and numbering the tasks and workers of those that are left."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simulator import limits
from simulator.arrays import Bools, Floats, Ints, ratio, sorted_with_places
from simulator.errors import require
from simulator.spelling import option
from simulator.tables.canonical import canonical, is_among
from simulator.tables.classes import Classes
from simulator.tables.crowd.columns import unprefixed
from simulator.tables.crowd.excluded import unmatched_id_warnings
from simulator.tables.crowd.export import Export
from simulator.tables.crowd.repeats import find_repeats
from simulator.tables.crowd.task_doubts import mismatch_of_ids_and_texts, resolving_columns
from simulator.tables.options import CrowdOptions, is_path
from simulator.tables.table import Table, some
from simulator.world.labels import Labels


class KeptAnswers:
    """The answers of all the exports that have not been dropped so far, and a count of those that have.

    Call `drop_unanswered` first, since only then does every row have a task and a worker to number.
    """

    task_ids: pd.Index  # sorted, so that a task's number is its position here
    worker_ids: pd.Index
    row_of_label: Ints  # Labels are sorted by task and then worker, and this gives each one's row in the table.

    def __init__(self, exports: list[Export], filtered_count: int) -> None:
        self._described = [export.described for export in exports if export.described]
        self.table = Table.stacked([export.answers for export in exports])
        self._turned_down = {"rejected": Table.stacked([export.rejected for export in exports])}
        self.dropped = {
            "rejected": len(self._turned_down["rejected"].frame),
            "blank": 0,
            "skipped": sum(export.skipped_count for export in exports),
            "repeated": 0,
        }
        if filtered_count:
            self.dropped["filtered"] = filtered_count
        self.notes = list(dict.fromkeys(note for export in exports for note in export.notes))
        self.warnings = _once_each(exports)
        truth_count = sum(len(export.marked_as_truth.frame) for export in exports)
        if truth_count:
            self.notes.append(f"{truth_count:,} answers are marked as the truth, so they are gold and are not paid.")

    def drop_rejected_elsewhere(self, exports: list[Export]) -> None:
        """Drop an answer that one file lets stand and another rejects, as a later download of the same work may."""
        if len(exports) == 1 or not self.dropped["rejected"]:
            return
        # Where a rejected answer stands in its own file too, the worker did the task again.
        rejections = [export.rejected.where(~_is_in(export.rejected, export.answers)) for export in exports]
        rejected = Table.stacked(rejections)
        without_ids = rejected.where(~_has_assignment_id(rejected))
        # Where both rows have an assignment id, the ids show whether they are the same work.
        is_rejected = np.where(
            _has_assignment_id(self.table), _is_in(self.table, without_ids), _is_in(self.table, rejected)
        )
        if is_rejected.any():
            self.warnings.append(
                f"{is_rejected.sum():,} answers stand in one file but are rejected in another, so they are not paid. "
                "If the rejections were withdrawn, give only the latest download."
            )
            self._drop(is_rejected, "repeated")  # The rows that reject them have been counted as rejected.

    def drop_workers(self, excluded: set[str]) -> None:
        if not excluded:
            return
        self.warnings += unmatched_id_warnings(excluded, self.table.frame["worker"])
        is_excluded = self.table.frame["worker"].isin(excluded).to_numpy()
        require(not is_excluded.all(), f"{option('exclude')} lists every worker. List only those to leave out.")
        self._turned_down["excluded"] = self.table.where(is_excluded)
        self._drop(is_excluded, "excluded")

    def drop_unanswered(self, skip: list[str]) -> None:
        """Drop blank answers, and those that the user asked to skip."""
        self._drop(self.table.blank("label"), "blank")
        if skip:
            self._drop(is_among(self.table.frame["label"], skip), "skipped")
        require(
            len(self.table.frame) <= limits.LABELS,
            f"{self.table.file}: over the limit of {limits.LABELS:,} labels. Split the batch.",
        )
        for column in ("task", "worker"):
            self.table.require_filled(column, "Fill it in, or delete the row.")
        self._renumber()

    def drop_repeats(self, conflicts: str) -> None:
        """Leave at most one answer for each task and worker. `conflicts` is the rule for answers that differ."""
        if np.diff(self._sorted_pairs).all():
            return
        repeats = find_repeats(self.table, self._pair_of_row(), conflicts, self._task_advice)
        self.warnings += repeats.warnings
        self._drop(repeats.says_the_same, "repeated")
        self._drop(repeats.loses_conflict[~repeats.says_the_same], "conflicting")
        self._renumber()

    def check_tasks_across_files(self, has_gold: bool) -> None:
        """Ids that do not match from file to file are refused if they leave nothing to compare an answer with."""
        if mismatch := mismatch_of_ids_and_texts(self._described):
            some_task_is_shared = len(self.table.frame) > len(self.task_ids)
            require(some_task_is_shared or has_gold, mismatch)
            self.warnings.append(mismatch)

    def settle_missing_features(self, features: Floats, options: CrowdOptions) -> Floats:
        """The features [feature, task] without gaps. A task that lacks some is refused, dropped or filled in."""
        is_lacking = np.isnan(features.sum(axis=0))
        if not is_lacking.any():
            return features
        if options.missing_features == "error":
            self._refuse_for_lacking_features(is_lacking[self._task_of_row], options)
        if options.missing_features == "drop":
            self._drop(is_lacking[self._task_of_row], "without_features")
            self._renumber()
            return features[:, ~is_lacking]
        self.notes.append(f"Missing features of {is_lacking.sum():,} tasks were filled with average values.")
        means = ratio(np.nansum(features, axis=1), np.isfinite(features).sum(axis=1))
        return np.where(np.isnan(features), means[:, np.newaxis], features)

    def as_labels(self, classes: Classes) -> Labels:
        worker_count = len(self.worker_ids)
        task = self._sorted_pairs // worker_count
        worker = self._sorted_pairs - task * worker_count
        value = classes.read(self.table, "label")[self.row_of_label]
        return Labels(task, worker, value, len(self.task_ids), worker_count, len(classes.names))

    def turned_down(self) -> pd.DataFrame:
        """The task, worker and reason of each answer that was turned down, unless another answer took its place."""
        pair = ["task", "worker"]
        frames = [table.frame[pair].assign(reason=reason) for reason, table in self._turned_down.items()]
        frame = pd.concat(frames).drop_duplicates(pair, ignore_index=True)
        if not len(frame):
            return frame
        stands = pd.MultiIndex.from_frame(frame[pair]).isin(pd.MultiIndex.from_frame(self.table.frame[pair]))
        return frame[~stands].reset_index(drop=True)

    def cells_by_label(self, column: str) -> NDArray[np.object_]:
        return np.asarray(self.table.frame[column].to_numpy(object)[self.row_of_label])

    def _task_advice(self) -> str | None:
        if mismatch := mismatch_of_ids_and_texts(self._described):
            return mismatch
        columns = [unprefixed(column) for column in resolving_columns(self._described)]
        return f"These columns together tell the rows apart: pass {option('task', columns)}." if columns else None

    def _refuse_for_lacking_features(self, faulty_rows: Bools, options: CrowdOptions) -> None:
        source = options.texts if options.features is None else options.features
        source_name = source if is_path(source) else "the DataFrame"
        self.table.require_none(
            faulty_rows,
            f"task {{}} has no row in {source_name}, or a blank or missing value there",
            f"Add them, or pass {option('missing_features', 'drop')} (leave those tasks out) or mean (use average "
            "values).",
            "task",
        )

    def _drop(self, unwanted: Bools, reason: str) -> None:
        self.dropped[reason] = self.dropped.get(reason, 0) + int(unwanted.sum())
        account = ", ".join(f"{count:,} {why}" for why, count in self.dropped.items() if count) or "none"
        require(
            not unwanted.all(),
            f"{self.table.file}: no answers are left (dropped: {account}). Check {option('label')} and the file.",
        )
        self.table = self.table.where(~unwanted)

    def _renumber(self) -> None:
        self._task_of_row, self.task_ids = _numbered_in_order(self.table.frame["task"])
        self._worker_of_row, self.worker_ids = _numbered_in_order(self.table.frame["worker"])
        self._sorted_pairs, self.row_of_label = sorted_with_places(self._pair_of_row())

    def _pair_of_row(self) -> Ints:
        """One number for each row's task and worker together, which sorts by task and then by worker."""
        return self._task_of_row * len(self.worker_ids) + self._worker_of_row


def _once_each(exports: list[Export]) -> list[str]:
    """The exports' warnings, with one for all the files that a warning is true of, since a folder may hold many."""
    files_by_warning: dict[str, list[str]] = {}
    for export in exports:
        for warning in export.warnings:
            start = f"{export.account.file}: "
            files = files_by_warning.setdefault(warning.removeprefix(start), [])
            if warning.startswith(start):
                files.append(export.account.file)
    return [f"{some(files, 3)}: {warning}" if files else warning for warning, files in files_by_warning.items()]


def _is_in(answers: Table, others: Table) -> Bools:
    """Which rows have the task, the worker and the answer of some row of the others."""

    def keys(table: Table) -> pd.MultiIndex:
        labels = table.frame["label"]
        spellings = {answer: canonical(answer) for answer in labels.unique()}
        return pd.MultiIndex.from_arrays([table.frame["task"], table.frame["worker"], labels.map(spellings)])

    return np.asarray(keys(answers).isin(keys(others)))


def _has_assignment_id(table: Table) -> Bools:
    return ~table.blank("assignment") if "assignment" in table.frame else np.zeros(len(table.frame), dtype=bool)


def _numbered_in_order(ids: pd.Series) -> tuple[Ints, pd.Index]:
    """Each id's position among the sorted distinct ids, and those ids."""
    numbers, distinct = pd.factorize(ids, sort=True)
    return numbers.astype(np.int64, copy=False), distinct
