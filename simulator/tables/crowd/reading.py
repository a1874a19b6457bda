"""One or more exports to a Crowd: clean labels, with an account of what was dropped."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from simulator import limits
from simulator.arrays import Floats
from simulator.errors import require, suggest
from simulator.spelling import option
from simulator.tables.canonical import canonical, commonest_spellings, is_among
from simulator.tables.classes import Classes, find_classes
from simulator.tables.crowd.account import FileAccount
from simulator.tables.crowd.cleaning import KeptAnswers
from simulator.tables.crowd.export import Export, read_export
from simulator.tables.crowd.mturk_ids import MTurkAssignmentIds, assignment_ids_by_worker
from simulator.tables.crowd.side_tables import ModelAnswers, gather_gold, read_features, read_model_answers
from simulator.tables.crowd.work_time import seconds_per_label
from simulator.tables.options import CrowdOptions, File, Files, is_path, listed, result_name, sources_of
from simulator.tables.table import Table, folded, joined
from simulator.world.labels import Gold, Labels


@dataclass(frozen=True)
class Crowd:
    """A real job's labels, in the form that the mechanism takes, with all else that the files said about them.

    Tasks and workers are numbered in order of id, and labels are sorted by task and then worker. So the order of the
    rows in the files changes nothing.
    """

    name: str
    labels: Labels
    task_ids: pd.Index
    worker_ids: pd.Index
    classes: Classes
    features: Floats | None  # [feature, task]
    gold: Gold
    assignments: dict[str, MTurkAssignmentIds]  # by worker id; empty unless the export has assignment ids
    dropped: dict[str, int]  # how many answers were dropped for each reason
    notes: list[str]
    warnings: list[str]
    model: ModelAnswers | None = None
    seconds: Floats | None = None  # the time worked on each label; NaN where it is unknown
    platform: str | None = None  # such as "mturk" or "label_studio"; None for plain or mixed files
    assignment_of: NDArray[np.object_] | None = None  # each label's MTurk assignment id; "" where it has none
    skipped_gold: dict[str, str] = field(default_factory=dict)  # by task id, what an expert said in place of a class
    accounts: list[FileAccount] = field(default_factory=list)  # how each file was understood
    answers_as_written: list[str] = field(default_factory=list)  # the commonest come first
    # The task, worker and reason ("rejected" or "excluded") of each answer that was turned down, and stands nowhere.
    turned_down: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["task", "worker", "reason"]))

    @property
    def class_counts(self) -> dict[str, int]:
        counts = np.bincount(self.labels.value, minlength=self.labels.classes)
        return dict(zip(self.classes.names, counts.tolist(), strict=True))

    @property
    def digest(self) -> str:
        """A fingerprint of who labelled what, which tells one batch from another. Saved results depend on its form."""
        digest = hashlib.sha256(joined(self.task_ids.append(self.worker_ids), "\0").encode())
        digest.update(self.labels.task.data)
        digest.update(self.labels.worker.data)
        return digest.hexdigest()

    def counts(self) -> dict[str, int]:
        return {
            "labels": len(self.labels.task),
            "tasks": self.labels.tasks,
            "workers": self.labels.workers,
            "features": 0 if self.features is None else len(self.features),
            "gold": len(self.gold.task),
        }


def read_crowd(files: Files, options: CrowdOptions) -> Crowd:
    """Read the labels in one or more files or DataFrames, and the other tables that the options name."""
    crowd = _crowd_from(result_name(files), _read_exports(sources_of(files), options), options)
    pa.default_memory_pool().release_unused()  # Arrow would keep the text's memory from the work that follows.
    return crowd


def _read_exports(sources: list[File], options: CrowdOptions) -> list[Export]:
    workers = _worker_of_each_file(sources) if options.worker_per_file else None
    exports = []
    for position, source in enumerate(sources):
        frame_name = f"labels DataFrame {position + 1}" if len(sources) > 1 else "the labels DataFrame"
        worker = workers[position] if workers else None
        exports.append(read_export(source, frame_name, options, worker))
    return exports


def _worker_of_each_file(sources: list[File]) -> list[str]:
    """A worker is named for their file or, if all the files have one name, for the folder that it is in."""
    require(all(map(is_path, sources)), "worker_per_file needs files. Give each DataFrame a worker column.")
    names = [result_name(source) for source in sources]
    if len(sources) > 1 and len(set(names)) == 1:
        return [Path(source).absolute().parent.name for source in sources]
    return names


def _crowd_from(name: str, exports: list[Export], options: CrowdOptions) -> Crowd:
    skip = listed(options.skip)

    # Keep one answer for each task and worker.
    kept = KeptAnswers(exports)
    answers_as_given = kept.table.frame["label"]
    kept.drop_rejected_elsewhere(exports)
    kept.drop_unanswered(skip)
    assignment_ids = assignment_ids_by_worker(kept.table, [export.rejected for export in exports])
    kept.drop_repeats(options.conflicts)

    # Find the classes. Gold comes first, because it may know a class that no worker reported.
    marked_as_truth = Table.stacked([export.marked_as_truth for export in exports])
    gold = gather_gold(kept.table, marked_as_truth, kept.task_ids, options)
    classes = find_classes(kept.table, "label", listed(options.positive), option("positive"), gold.answers())

    # Tasks that lack features may be dropped, so the labels are final only after this step.
    features, feature_warnings = read_features(kept.table, kept.task_ids, options)
    if features is not None:
        features = kept.settle_missing_features(features, options)
    _require_workers_within_limits(kept, options)
    labels = kept.as_labels(classes)
    model, model_warnings = read_model_answers(kept.task_ids, options, classes)

    skipped_elsewhere = list(gold.skipped.values())
    if model:
        skipped_elsewhere += model.skipped
    warnings = [
        *kept.warnings,
        *feature_warnings,
        *_similar_id_warnings(kept.worker_ids, "workers"),
        *_similar_id_warnings(kept.task_ids, "tasks"),
        *gold.warnings,
        *model_warnings,
        *gold.unfamiliar_answer_warnings(classes),
        *_unused_skip_warnings(skip, answers_as_given, skipped_elsewhere),
        *_class_warnings(classes, labels, kept.dropped["blank"]),
    ]

    seconds = seconds_per_label(kept.table)
    platforms = {export.platform for export in exports}
    return Crowd(
        name=name,
        labels=labels,
        task_ids=kept.task_ids,
        worker_ids=kept.worker_ids,
        classes=classes,
        features=features,
        gold=gold.as_gold(kept.task_ids, classes),
        assignments=assignment_ids,
        dropped=kept.dropped,
        notes=[*kept.notes, *classes.notes],
        warnings=warnings,
        model=model,
        seconds=None if seconds is None else seconds[kept.row_of_label],
        platform=platforms.pop() if len(platforms) == 1 else None,
        assignment_of=kept.cells_by_label("assignment") if assignment_ids else None,
        skipped_gold=gold.skipped,
        accounts=[export.account for export in exports],
        answers_as_written=kept.table.frame["label"].value_counts().index[: limits.CLASSES].tolist(),
        turned_down=kept.turned_down(),
    )


def _require_workers_within_limits(kept: KeptAnswers, options: CrowdOptions) -> None:
    count = len(kept.worker_ids)
    fix = "Give every worker's file." if options.worker_per_file else f"Check {option('worker')}."
    require(
        2 <= count <= limits.WORKERS,
        f"{kept.table.file} has {count:,} workers; the limit is at least 2 and at most {limits.WORKERS:,}. {fix}",
    )


def _similar_id_warnings(ids: pd.Index, kind: str) -> list[str]:
    """Warn of the first two ids that differ only in letter case, in width or by a final full stop."""
    # There may be a million ids, so they are folded as one text, in which each id ends with a null character.
    as_written = joined(ids, "\0") + "\0"
    simplified = folded(as_written).replace(".\0", "\0")
    if simplified == as_written:
        return []
    simple_ids = simplified.split("\0")[:-1]
    if len(set(simple_ids)) == len(simple_ids):
        return []
    second = int(pd.Index(simple_ids).duplicated().argmax())
    first = simple_ids.index(simple_ids[second])
    return [
        f"Ids are text, so '{ids[first]}' and '{ids[second]}' count as different {kind}. Respell one if they are not."
    ]


def _unused_skip_warnings(skip: list[str], answers: pd.Series, skipped_elsewhere: list[str]) -> list[str]:
    """Warn of each answer to skip that no worker, expert or model gave, since it may be misspelled."""
    used_elsewhere = set(map(canonical, skipped_elsewhere))
    warnings = []
    for value in skip:
        if canonical(value) in used_elsewhere or is_among(answers, [value]).any():
            continue
        choices = [answer for answer in commonest_spellings(answers).values() if answer]
        warnings.append(f"No answer is '{value}' ({option('skip')}). {suggest(value, choices)}")
    return warnings


def _class_warnings(classes: Classes, labels: Labels, blank_count: int) -> list[str]:
    def fix_for(name: str) -> str:
        return f"If it is no real answer, correct it or pass {option('skip', name)}."

    counts = np.bincount(labels.value, minlength=labels.classes).tolist()
    warnings = classes.doubtful_class_warnings(counts, fix_for)
    if classes.has_lists and blank_count:
        warnings.append(
            "Blank answers are dropped unpaid. If a blank means that no option applies, write 'none' there."
        )
    return warnings
