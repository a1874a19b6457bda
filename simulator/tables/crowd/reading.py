"""One or more exports to a Crowd: clean labels, with an account of what was dropped."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from simulator import limits
from simulator.arrays import Floats
from simulator.errors import InputError, require, suggest
from simulator.spelling import option
from simulator.tables.canonical import canonical, commonest_spellings, is_among
from simulator.tables.classes import Classes, classes_on_scale, find_classes
from simulator.tables.crowd.account import FileAccount
from simulator.tables.crowd.choosing import NoRowsLeft
from simulator.tables.crowd.cleaning import KeptAnswers
from simulator.tables.crowd.excluded import read_excluded
from simulator.tables.crowd.export import Export, read_export
from simulator.tables.crowd.file_per_task import flatten_file_per_task
from simulator.tables.crowd.files import label_sources, worker_of_each_file
from simulator.tables.crowd.mturk_ids import MTurkAssignmentIds, assignment_ids_by_worker
from simulator.tables.crowd.side_tables import ModelAnswers, gather_gold, read_features, read_model_answers
from simulator.tables.crowd.work_time import seconds_per_label
from simulator.tables.options import CrowdOptions, File, Files, listed, result_name
from simulator.tables.platforms.prodigy import session_warnings, sessions_of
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


def read_crowd(
    files: Files, options: CrowdOptions, scale: Sequence[str] | None = None, ledger: Path | None = None
) -> Crowd:
    """Read the labels in files, folders or DataFrames, and the other tables that the options name.

    Where the user has declared a `scale`, its steps are the classes, and none is doubted for being rare. A `ledger`
    has the columns of labels, so it is named here to be passed over in any folder.
    """
    sources = label_sources(files, options, ledger)
    crowd = _crowd_from(result_name(files), *_read_exports(sources, options), options, scale)
    pa.default_memory_pool().release_unused()  # Arrow would keep the text's memory from the work that follows.
    return crowd


def _read_exports(sources: list[File], options: CrowdOptions) -> tuple[list[Export], int]:
    """The exports that have any rows to read, and how many rows the user's conditions left out."""
    if file_per_task := flatten_file_per_task(sources, options):
        sources = [file_per_task]
    workers = worker_of_each_file(sources) if options.worker_per_file else None
    exports = []
    emptied = []
    for position, source in enumerate(sources):
        frame_name = f"labels DataFrame {position + 1}" if len(sources) > 1 else "the labels DataFrame"
        worker = workers[position] if workers else None
        try:
            exports.append(read_export(source, frame_name, options, worker))
        except NoRowsLeft as refusal:
            emptied.append(refusal)
    if not exports:
        raise InputError(str(emptied[0]))
    # A value or a pattern is doubted only if it caught nothing in any file.
    first, *others = exports
    missed = [key for key in first.misses if not emptied and all(key in export.misses for export in others)]
    exports[0] = replace(first, warnings=[first.misses[key] for key in missed] + first.warnings)
    filtered_count = sum(export.filtered_count for export in exports) + sum(file.row_count for file in emptied)
    return _named_by_session(exports) if options.session_only else exports, filtered_count


def _named_by_session(exports: list[Export]) -> list[Export]:
    sessions = sessions_of({worker for export in exports for worker in export.answers.frame["worker"].unique()})

    def renamed(table: Table) -> Table:
        return table.with_columns({"worker": table.frame["worker"].replace(sessions)})

    return [
        replace(
            export,
            answers=renamed(export.answers),
            rejected=renamed(export.rejected),
            account=replace(export.account, worker_origin=f"the session in {export.account.worker_origin}"),
        )
        for export in exports
    ]


def _crowd_from(
    name: str, exports: list[Export], filtered_count: int, options: CrowdOptions, scale: Sequence[str] | None
) -> Crowd:
    skip = listed(options.skip)
    excluded = read_excluded(options)
    if len(exports[0].task_columns) > 1:
        options = replace(options, task=exports[0].task_columns)  # The side tables are matched by the same columns.

    # Keep one answer for each task and worker.
    kept = KeptAnswers(exports, filtered_count)
    answers_as_given = kept.table.frame["label"]
    kept.drop_rejected_elsewhere(exports)
    kept.drop_workers(excluded)
    kept.drop_unanswered(skip)
    assignment_ids = assignment_ids_by_worker(kept.table, [export.rejected for export in exports])
    kept.drop_repeats(options.conflicts)
    kept.check_tasks_across_files(has_gold=options.gold is not None or "gold" in kept.table.frame)

    # Find the classes. Gold comes first, because it may know a class that no worker reported.
    marked_as_truth = Table.stacked([export.marked_as_truth for export in exports])
    marked_as_truth = marked_as_truth.where(~marked_as_truth.frame["worker"].isin(excluded).to_numpy())
    gold = gather_gold(kept.table, marked_as_truth, kept.task_ids, options)
    declared = classes_on_scale(kept.table.frame["label"], scale) if scale and not listed(options.positive) else None
    classes = declared or find_classes(
        kept.table, "label", listed(options.positive), option("positive"), gold.answers()
    )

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
    platforms = {export.platform for export in exports}
    answers_as_written = kept.table.frame["label"].value_counts().index[: limits.CLASSES].tolist()
    warnings = [
        *kept.warnings,
        *(session_warnings(kept.worker_ids.tolist()) if "prodigy" in platforms and not options.session_only else ()),
        *_thousands_warnings(answers_as_written),
        *feature_warnings,
        *_similar_id_warnings(kept.worker_ids, "workers"),
        *_similar_id_warnings(kept.task_ids, "tasks"),
        *gold.warnings,
        *model_warnings,
        *gold.unfamiliar_answer_warnings(classes),
        *_unused_skip_warnings(skip, answers_as_given, skipped_elsewhere),
        *(() if declared else _class_warnings(classes, labels, kept.dropped["blank"])),
    ]

    seconds = seconds_per_label(kept.table)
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
        answers_as_written=answers_as_written,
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


def _thousands_warnings(answers: list[str]) -> list[str]:
    """A point before three zeros is read as a decimal point, but in much of Europe it marks thousands."""
    for answer in answers:
        if re.fullmatch(r"[1-9]\d{0,2}\.000", answer) and canonical(answer) in answers:
            return [
                f"'{answer}' and '{canonical(answer)}' count as one answer. If the point marks thousands, remove it."
            ]
    return []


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
