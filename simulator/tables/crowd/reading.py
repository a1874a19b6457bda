"""One or more exports to clean labels, with an account of what was dropped."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from simulator import limits
from simulator.arrays import Bools, Floats, Ints, ratio, sorted_with_places
from simulator.errors import require, suggest
from simulator.tables.classes import Classes, canonical, is_among, spellings
from simulator.tables.crowd.assignments import Assignments, assignments_by_worker
from simulator.tables.crowd.export import Export, read_export
from simulator.tables.crowd.repeats import repeats
from simulator.tables.crowd.side_tables import (
    ModelAnswers,
    gold_tables,
    read_features,
    read_gold,
    read_model_answers,
    without_skipped,
)
from simulator.tables.crowd.work_time import seconds_per_label
from simulator.tables.options import CrowdOptions, File, Files, is_path, listed, result_name, sources_of
from simulator.tables.table import Table, folded, joined
from simulator.world.labels import Gold, Labels

_MISSING_FIX = "Add them, or pass --missing-features drop (leave those tasks out) or mean (use average values)."


@dataclass(frozen=True)
class Crowd:
    """Tasks, workers and labels are in order of id, so the order of rows changes nothing."""

    name: str
    labels: Labels
    task_ids: pd.Index
    worker_ids: pd.Index
    classes: Classes
    features: Floats | None
    gold: Gold
    assignments: dict[str, Assignments]
    dropped: dict[str, int]
    notes: list[str]
    warnings: list[str]
    model: ModelAnswers | None = None
    seconds: Floats | None = None  # worked on each label; NaN where unknown
    platform: str | None = None  # such as "mturk" or "label_studio"; None for plain or mixed files
    assignment_of: NDArray[np.object_] | None = None  # each label's assignment id; "" where it has none
    skipped_gold: dict[str, str] = field(default_factory=dict)  # by task id: what an expert said in place of a class

    @property
    def class_counts(self) -> dict[str, int]:
        counts = np.bincount(self.labels.value, minlength=self.labels.classes)
        return dict(zip(self.classes.names, counts.tolist(), strict=True))

    @property
    def digest(self) -> str:
        """Tells one batch of labels from another."""
        digest = hashlib.sha256(joined(self.task_ids.append(self.worker_ids), "\0").encode())
        digest.update(self.labels.task.data)
        digest.update(self.labels.worker.data)
        return digest.hexdigest()

    def counts(self) -> dict[str, int]:
        features = 0 if self.features is None else len(self.features)
        sizes = (len(self.labels.task), self.labels.tasks, self.labels.workers, features, len(self.gold.task))
        return dict(zip(("labels", "tasks", "workers", "features", "gold"), sizes, strict=True))


def read_crowd(files: Files, options: CrowdOptions) -> Crowd:
    crowd = _crowd(result_name(files), _exports(sources_of(files), options), options)
    pa.default_memory_pool().release_unused()  # Arrow would keep the text's memory from the work that follows
    return crowd


def _crowd(name: str, exports: list[Export], options: CrowdOptions) -> Crowd:
    batch = _Batch(exports)
    said = batch.table.frame["label"]
    batch.drop_unanswered(listed(options.skip))
    assignments = assignments_by_worker(batch.table, [export.rejected.frame for export in exports])
    batch.drop_repeats(options.conflicts)
    known_right = Table.stacked([export.known_right for export in exports])
    golds, unmatched = gold_tables(batch.table, known_right, batch.task_ids, options)
    golds, skipped_gold = without_skipped(golds, listed(options.skip))
    truths = [gold.frame["gold"] for gold in golds]
    classes = Classes.among(batch.table, "label", listed(options.positive), "--positive", truths)
    features = batch.features(options)
    table, tasks, workers = batch.table, batch.task_ids, batch.worker_ids
    require(
        2 <= len(workers) <= limits.WORKERS,
        f"{table.file} has {len(workers):,} workers; the limit is at least 2 and at most {limits.WORKERS:,}. "
        + ("Give every worker's file." if options.worker_per_file else "Check --worker."),
    )
    order, task = batch.order, batch.sorted_pairs // len(workers)
    value = classes.read(table, "label")[order]
    counts = np.bincount(value, minlength=len(classes.names)).tolist()
    model, uncovered = read_model_answers(tasks, options, classes)
    seconds = seconds_per_label(table)
    warnings = [*batch.warnings, *_lookalikes(workers, "workers"), *_lookalikes(tasks, "tasks"), *unmatched, *uncovered]
    warnings += [warning for gold in golds for warning in classes.strangers(gold, "gold")]
    warnings += _idle_skips(listed(options.skip), said, [*skipped_gold.values(), *(model.skipped if model else ())])
    warnings += classes.doubts(counts, 'If it is no real answer, correct it or pass --skip "{}".')
    if classes.lists and batch.dropped["blank"]:
        warnings.append(
            "Blank answers are dropped unpaid. If a blank means that no option applies, write 'none' there."
        )
    platforms = {export.platform for export in exports}
    return Crowd(
        name=name,
        labels=Labels(task, batch.sorted_pairs - task * len(workers), value, len(tasks), len(workers), len(counts)),
        task_ids=tasks,
        worker_ids=workers,
        classes=classes,
        features=features,
        gold=read_gold(golds, tasks, classes),
        assignments=assignments,
        dropped=batch.dropped,
        notes=[*batch.notes, *classes.notes],
        warnings=warnings,
        model=model,
        seconds=None if seconds is None else seconds[order],
        platform=platforms.pop() if len(platforms) == 1 else None,
        assignment_of=table.frame["assignment"].to_numpy(object)[order] if assignments else None,
        skipped_gold=skipped_gold,
    )


def _exports(sources: list[File], options: CrowdOptions) -> list[Export]:
    names = [f"labels DataFrame {number}" for number in range(1, len(sources) + 1)]
    names = names if len(sources) > 1 else ["the labels DataFrame"]
    workers: list[str | None] = [None] * len(sources)
    if options.worker_per_file:
        require(all(map(is_path, sources)), "worker_per_file needs files. Give each DataFrame a worker column.")
        workers = [result_name(source) for source in sources]
        if len(set(workers)) == 1 < len(sources):  # the files have one name, each in its worker's folder
            workers = [Path(source).absolute().parent.name for source in sources]
    return [read_export(source, name, options, who) for source, name, who in zip(sources, names, workers, strict=True)]


class _Batch:
    """The answers that are left, with their tasks and workers numbered in order of id."""

    def __init__(self, exports: list[Export]) -> None:
        self.table = Table.stacked([export.answers for export in exports])
        self.dropped = {
            "rejected": sum(len(export.rejected.frame) for export in exports),
            "blank": 0,
            "skipped": sum(export.skipped for export in exports),
            "repeated": 0,
        }
        self.notes = [note for export in exports for note in export.notes]
        self.warnings = [warning for export in exports for warning in export.warnings]
        if known := sum(len(export.known_right.frame) for export in exports):
            self.notes.append(f"{known:,} answers are marked as the truth, so they are gold and are not paid.")

    def drop_unanswered(self, skip: list[str]) -> None:
        self._drop(self.table.blank("label"), "blank")
        if skip:
            self._drop(is_among(self.table.frame["label"], skip), "skipped")
        require(
            len(self.table.frame) <= limits.LABELS,
            f"{self.table.file}: over the limit of {limits.LABELS:,} labels. Split the batch.",
        )
        for column in ("task", "worker"):
            self.table.require_filled(column, "Fill it in, or delete the row.")
        self._number()

    def drop_repeats(self, conflicts: str) -> None:
        if not np.diff(self.sorted_pairs).all():
            again, losing, warnings = repeats(self.table, self.pairs(), conflicts)
            self.warnings += warnings
            self._drop(again, "repeated")
            self._drop(losing[~again], "conflicting")
            self._number()

    def features(self, options: CrowdOptions) -> Floats | None:
        """Tasks that lack them are refused, dropped or filled in."""
        features, warnings = read_features(self.table, self.task_ids, options)
        self.warnings += warnings
        if features is None or not (lacking := np.isnan(features.sum(axis=0))).any():
            return features
        if options.missing_features == "error":
            source = options.texts if options.features is None else options.features
            where = source if is_path(source) else "the DataFrame"
            problem = f"task {{}} has no row in {where}, or a blank or missing value there"
            self.table.require_none(lacking[self.task], problem, _MISSING_FIX, "task")
        if options.missing_features == "drop":
            self._drop(lacking[self.task], "without_features")
            self._number()
            return features[:, ~lacking]
        self.notes.append(f"Missing features of {lacking.sum():,} tasks were filled with average values.")
        means = ratio(np.nansum(features, axis=1), np.isfinite(features).sum(axis=1))
        return np.where(np.isnan(features), means[:, None], features)

    def pairs(self) -> Ints:
        return self.task * len(self.worker_ids) + self.worker

    def _number(self) -> None:
        self.task, self.task_ids = _in_order(self.table.frame["task"])
        self.worker, self.worker_ids = _in_order(self.table.frame["worker"])
        self.sorted_pairs, self.order = sorted_with_places(self.pairs())

    def _drop(self, unwanted: Bools, reason: str) -> None:
        self.dropped[reason] = self.dropped.get(reason, 0) + int(unwanted.sum())
        counts = ", ".join(f"{count:,} {why}" for why, count in self.dropped.items() if count) or "none"
        require(
            not unwanted.all(),
            f"{self.table.file}: no answers are left (dropped: {counts}). Check --label and the file.",
        )
        self.table = self.table.where(~unwanted)


def _idle_skips(skip: list[str], answers: pd.Series, elsewhere: list[str]) -> list[str]:
    used = set(map(canonical, elsewhere))
    return [
        f"No answer is '{value}' (--skip). {suggest(value, filter(None, spellings(answers).values()))}"
        for value in skip
        if canonical(value) not in used and not is_among(answers, [value]).any()
    ]


def _in_order(ids: pd.Series) -> tuple[Ints, pd.Index]:
    codes, distinct = pd.factorize(ids, sort=True)
    return codes.astype(np.int64, copy=False), distinct


def _lookalikes(ids: pd.Index, kind: str) -> list[str]:
    written = joined(ids, "\0") + "\0"
    alike = folded(written).replace(".\0", "\0")
    if alike == written or len(set(plain := alike.split("\0")[:-1])) == len(plain):
        return []
    second = int(pd.Index(plain).duplicated().argmax())
    pair = f"'{ids[plain.index(plain[second])]}' and '{ids[second]}'"
    return [f"Ids are text, so {pair} count as different {kind}. Respell one if they are not."]
