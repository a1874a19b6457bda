"""A short account for each worker of how their labels became money, to answer an appeal with."""

import hashlib
import re
from collections import Counter

import numpy as np

from simulator.arrays import Ints, totals
from simulator.mechanism.contract import FEW_LABELS
from simulator.payroll.cautions import fallback_words
from simulator.payroll.money import BONUS_DIGITS, Bonuses
from simulator.payroll.new_labels import NewLabels
from simulator.payroll.scoring import Scoring

_MOST_LISTED = 20  # a judgement: enough differences to check by hand, while each one listed may give gold away

_SAFE_FILE_NAME = re.compile(r"\w[\w.@-]{0,63}", re.ASCII)
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)\b", re.ASCII | re.IGNORECASE)


def statements(scoring: Scoring, new_labels: NewLabels, bonuses: Bonuses) -> dict[str, str]:
    """The text of each statement by its file's name, for the workers who have labels in this payment."""
    writer = _StatementWriter(scoring, new_labels, bonuses)
    file_names = _file_names(scoring.crowd.worker_ids.tolist())
    texts = {}
    for worker, file_name in enumerate(file_names):
        if new_labels.per_worker[worker]:
            texts[f"statements/{file_name}.txt"] = writer.statement(worker)
    return texts


class _StatementWriter:
    """Holds what is worked out once for the whole crowd. Its methods take a worker's number."""

    def __init__(self, scoring: Scoring, new_labels: NewLabels, bonuses: Bonuses) -> None:
        crowd = scoring.crowd
        self.scoring = scoring
        self.new_labels = new_labels
        self.bonus = bonuses.per_point
        self.pay = bonuses.pay
        self.worker_ids = crowd.worker_ids.tolist()
        self.task_ids = np.asarray(crowd.task_ids)
        self.class_names = [_printable(name) for name in crowd.classes.names]
        self.differences = _differences_by_worker(scoring)
        is_earlier_and_scored = scoring.is_scored & ~new_labels.is_new
        self.earlier_scored = totals(crowd.labels.worker, is_earlier_and_scored, crowd.labels.workers)

    def statement(self, worker: int) -> str:
        lines = [
            f"Bonus statement for {_printable(self.worker_ids[worker])}",
            "",
            *self._figures(worker),
            "",
            *self._how_scored(worker),
            self._arithmetic(worker),
            "",
            *self._listed_differences(worker),
        ]
        return "\n".join(lines) + "\n"

    def _figures(self, worker: int) -> list[str]:
        lines = [f"Labels in this payment: {self.new_labels.per_worker[worker]:,.0f}"]
        labels_before = self.new_labels.labels_before[worker]
        if labels_before:
            lines.append(f"Paid before: {self.new_labels.paid_before[worker]:,.2f} for {labels_before:,.0f} labels")

        scorable = f"Labels that could be scored: {self.scoring.of_counted_labels.scorable[worker]:,.0f}"
        if self.earlier_scored[worker]:
            scorable += ", earlier ones included"
        lines.append(scorable)
        lines.append(f"Score: {self.scoring.settlement.score[worker]:z.4f}")
        lines.append(f"Bonus: {self.pay[worker]:,.2f}")
        return lines

    def _how_scored(self, worker: int) -> list[str]:
        contract = self.scoring.rule.contract
        if self.scoring.settlement.few[worker]:
            instead = FEW_LABELS[contract.few_labels]
            return [f"With fewer than {contract.min_labels} scored labels, your score is {instead}."]

        mechanism = self.scoring.rule.mechanism
        lines = [
            f"Your answers were compared with {mechanism.reference.description}.",
            f"Your score is {mechanism.score.description}.",
        ]
        if self.scoring.of_counted_labels.fell_back[worker]:
            lines.append(f"The other workers' answers looked like noise, so {fallback_words(mechanism)}.")
        raw_score = self.scoring.raw_scores[worker]
        if contract.threshold == 0 and round(raw_score, 4) < 0:
            lines.append(f"It came to {raw_score:.4f}, and a score below 0 counts as 0.")
        return lines

    def _arithmetic(self, worker: int) -> str:
        score = float(self.scoring.settlement.score[worker])
        lowest = float(self.scoring.settlement.lowest[worker])
        if lowest:
            points = f"{_plain(score - lowest)} (the score less the lowest possible, {_plain(lowest)})"
        else:
            points = f"a score of {_plain(score)}"
        return (
            f"{self.new_labels.per_worker[worker]:,.0f} labels × {_plain(self.bonus, BONUS_DIGITS)} a label × {points} "
            f"= {self.pay[worker]:,.2f}, to the nearest cent."
        )

    def _listed_differences(self, worker: int) -> list[str]:
        labels = self.scoring.crowd.labels
        differences = self.differences[worker]
        lines = [f"Scored answers that differed from the reference: {len(differences):,}"]
        for label in differences[:_MOST_LISTED]:
            task = _printable(self.task_ids[labels.task[label]])
            answer = self.class_names[labels.value[label]]
            reference = self.class_names[self.scoring.reference[label]]
            lines.append(f"  task {task}: you said {answer}, the reference {reference}")
        if len(differences) > _MOST_LISTED:
            lines.append(f"  and {len(differences) - _MOST_LISTED:,} more")
        return lines


def _differences_by_worker(scoring: Scoring) -> list[Ints]:
    """For each worker, the places of their scored labels that differ from the reference."""
    labels = scoring.crowd.labels
    has_reference = scoring.is_scored & (scoring.reference >= 0)
    differing = np.flatnonzero(has_reference & (scoring.reference != labels.value))
    # NumPy's stable sort is much quicker on narrow integers.
    worker = labels.worker[differing].astype(np.min_scalar_type(labels.workers))
    by_worker = differing[np.argsort(worker, kind="stable")]
    starts = np.searchsorted(labels.worker[by_worker], np.arange(1, labels.workers))
    return np.split(by_worker, starts)


def _plain(number: float, digits: int = 6) -> str:
    """Write a number without an exponent, and without the dust that arithmetic leaves in place of 0."""
    without_dust = round(number, 12) + 0.0  # adding 0.0 turns −0.0 into 0.0
    return np.format_float_positional(without_dust, digits, fractional=False, trim="-")


def _printable(text: str) -> str:
    """A line break in an id could pass for a line of the statement, so such text is shown escaped."""
    return text if text.isprintable() else repr(text)


def _file_names(worker_ids: list[str]) -> list[str]:
    """Each id itself where every system takes it as a file's name, and otherwise a name with a hash of the id."""
    # Some file systems take "Ann" and "ann" for one name.
    spellings = Counter(worker_id.lower() for worker_id in worker_ids)
    names = []
    for worker_id in worker_ids:
        is_safe = _SAFE_FILE_NAME.fullmatch(worker_id) and not _WINDOWS_DEVICE.match(worker_id)
        if is_safe and spellings[worker_id.lower()] == 1:
            names.append(worker_id)
        else:
            names.append(_hashed_name(worker_id))
    return names


def _hashed_name(worker_id: str) -> str:
    readable = re.sub(r"[^A-Za-z0-9]+", "_", worker_id)
    digest = hashlib.sha256(worker_id.encode(errors="replace")).hexdigest()
    return f"{readable[:40]}~{digest[:12]}"
