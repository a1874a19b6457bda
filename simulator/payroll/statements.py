"""A short account for each worker of how their labels became money, to answer an appeal with."""

import hashlib
import re
from collections import Counter

import numpy as np

from simulator.arrays import Bools, Floats, Ints, ratio, tally, totals
from simulator.mechanism.contract import FEW_LABELS
from simulator.mechanism.scores import SCORES
from simulator.payroll.cautions import fallback_words
from simulator.payroll.money import BONUS_DIGITS, Bonuses
from simulator.payroll.new_labels import NewLabels
from simulator.payroll.scoring import Scoring, compared_with
from simulator.world.labels import Labels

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
        self.compared_with = compared_with(scoring)
        differs = scoring.is_scored & (scoring.reference >= 0) & (scoring.reference != crowd.labels.value)
        matches_gold = crowd.gold.by_task(crowd.labels.tasks)[crowd.labels.task] == crowd.labels.value
        self.differences = _by_worker(differs & ~matches_gold, crowd.labels)
        self.right_but_different = totals(crowd.labels.worker, differs & matches_gold, crowd.labels.workers)
        is_earlier_and_scored = scoring.is_scored & ~new_labels.is_new
        self.earlier_scored = totals(crowd.labels.worker, is_earlier_and_scored, crowd.labels.workers)
        self.matches = _matches_by_reference(scoring) if scoring.rule.mechanism.score is SCORES["balanced"] else None

    def statement(self, worker: int) -> str:
        lines = [
            f"Bonus statement for {_printable(self.worker_ids[worker])}",
            "",
            *self._figures(worker),
            "",
            *self._how_scored(worker),
            *self._terms(),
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
        lines.append(f"Score: {self.scoring.own_scores[worker]:z.4f}")
        lines.append(f"Bonus: {self.pay[worker]:,.2f}")
        return lines

    def _how_scored(self, worker: int) -> list[str]:
        contract = self.scoring.rule.contract
        if self.scoring.settlement.few[worker]:
            instead = FEW_LABELS[contract.few_labels]
            if not contract.is_linear:
                instead += ", as counted for the bonus"
            return [f"With fewer than {contract.min_labels} scored labels, your score is {instead}."]

        mechanism = self.scoring.rule.mechanism
        description = mechanism.score.description
        if mechanism.score.uses_model and self.scoring.crowd.model is None:
            description = "how much better you match than any one answer would: 1 for matching every time"
        lines = [
            f"Your answers were compared with {self.compared_with}. We call that the reference.",
            f"Your score is {description}.",
            *self._match_rates(worker),
        ]
        if self.scoring.of_counted_labels.fell_back[worker]:
            lines.append(f"The other workers' answers looked like noise, so {fallback_words(mechanism)}.")
        raw_score = self.scoring.raw_scores[worker]
        if round(raw_score, 4) < round(self.scoring.own_scores[worker], 4):
            lines.append(f"It came to {raw_score:.4f}, and a score below 0 counts as 0.")
        return lines

    def _match_rates(self, worker: int) -> list[str]:
        """The counts from which a worker can work out a balanced score by hand."""
        if self.matches is None:
            return []
        missed, matched = self.matches[worker].T  # each [K]
        met = missed + matched
        rates = ratio(matched, met, otherwise=1.0)
        if not np.isclose(rates.mean(), self.scoring.raw_scores[worker]):
            return []  # Some label's references disagreed with each other, so whole counts cannot tell the story.
        lines = [
            f"  Where the reference was {self.class_names[kind]}, you matched {matched[kind]:,.0f} of {met[kind]:,.0f}."
            for kind in np.flatnonzero(met)
        ]
        if not met.all():
            lines.append("  A kind of answer that was never your reference counts as fully matched.")
        return lines

    def _terms(self) -> list[str]:
        """The threshold and the cap, which are the same for everyone."""
        rule = self.scoring.rule
        lines = []
        if rule.contract.threshold is not None:
            meaning = ", which is what guessing would score" if rule.contract.threshold == rule.guess else ""
            lines.append(
                f"The bonus is for the score above the threshold of {_plain(rule.contract.threshold)}{meaning}."
            )
        if rule.contract.cap is not None:
            lines.append(f"A score above the cap of {_plain(rule.contract.cap)} earns the same as the cap.")
        return lines

    def _arithmetic(self, worker: int) -> str:
        return (
            f"{self.new_labels.per_worker[worker]:,.0f} labels × {_plain(self.bonus, BONUS_DIGITS)} a label × "
            f"{self._points(worker)} = {self.pay[worker]:,.2f}, to the nearest cent."
        )

    def _points(self, worker: int) -> str:
        """The part of the score that earns the bonus, and how it came about."""
        contract = self.scoring.rule.contract
        own_score = float(self.scoring.own_scores[worker])
        threshold = float(self.scoring.settlement.threshold[worker])
        points = _plain(float(self.scoring.settlement.points[worker]))
        is_capped = contract.cap is not None and own_score > contract.cap
        if own_score < threshold:
            return f"{points} (the score is below the threshold)"
        if not threshold:
            return f"{points} (the cap)" if is_capped else f"a score of {points}"
        start = "the lowest possible" if contract.threshold is None else "the threshold"
        return f"{points} (the {'cap' if is_capped else 'score'} less {start}, {_plain(threshold)})"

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
        if len(differences) and not self.scoring.rule.mechanism.reference.needs_gold:
            lines.append(
                "A reference never counts your own answer, so it may differ from the answer that we settle on."
            )
        if len(differences) and (self.scoring.rule.ordered or self.scoring.rule.subjective):
            lines.append("Honest workers can differ on these tasks, so a difference need not be a mistake.")
        if self.right_but_different[worker]:
            lines.append(
                "Answers that match a known answer, and so are right, although the score counted them as differing: "
                f"{self.right_but_different[worker]:,.0f}"
            )
        return lines


def _matches_by_reference(scoring: Scoring) -> Floats:
    """Count each worker's scored labels by their reference, and by whether they missed or matched it: [W, K, 2]."""
    labels = scoring.crowd.labels
    is_counted = scoring.is_scored & (scoring.reference >= 0)
    reference = scoring.reference[is_counted]
    is_match = labels.value[is_counted] == reference
    return tally((labels.workers, labels.classes, 2), labels.worker[is_counted], reference, is_match.astype(int))


def _by_worker(is_chosen: Bools, labels: Labels) -> list[Ints]:
    """For each worker, the places of their chosen labels."""
    chosen = np.flatnonzero(is_chosen)
    # NumPy's stable sort is much quicker on narrow integers.
    worker = labels.worker[chosen].astype(np.min_scalar_type(labels.workers))
    by_worker = chosen[np.argsort(worker, kind="stable")]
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
