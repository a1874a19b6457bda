"""What each worker would score for any reports that they might make.

Nothing that a worker is judged by depends on their own reports. So one scorer, built once for a batch, scores the
reports that were made, and also those that each worker could have made instead.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simulator import limits
from simulator.arrays import Bools, Floats, Ints, one_hot, ratio, row_totals, totals
from simulator.errors import require
from simulator.mechanism.facts import Facts
from simulator.mechanism.scores import Score
from simulator.world.labels import Labels


class LabelScorer:
    """Applies a per-label score, by a table of what each report would earn on each label.

    If a worker's two labels have the rows (0, 2) and (3, 0), the reports 1 and 0 score (2 + 3) / 2.
    """

    def __init__(self, formula: Callable[[Facts], Floats], facts: Facts, paid: Bools) -> None:
        self.facts = facts
        self.paid = paid  # [W]; a worker who is not paid scores 0
        self.worker = facts.view.labels.worker  # [L]
        self.by_report = facts.on_all_labels(formula(facts))  # [L, K]
        self.weight = ratio(paid, facts.per_worker)  # [W]: how much one label counts in a worker's score

    def scores(self, reports: Ints) -> Floats:
        """Each worker's score [W] for the reports [L]."""
        return self.mean_by_worker(self.earned(reports))

    def earned(self, reports: Ints) -> Floats:
        """What each of the reports [L] earns, which is by_report[label, report]."""
        # The table is stored class by class, and one flat index into it is faster than a pair of indices.
        label_count = len(reports)
        return self.by_report.T.take(reports * label_count + np.arange(label_count))

    def mean_by_worker(self, earned: Floats) -> Floats:
        """Average what the labels earn [L] over each worker's scorable labels, giving [W]."""
        return totals(self.worker, earned, len(self.paid)) * self.weight


@dataclass(frozen=True)
class _Comparisons:
    """The n comparisons of a label with a reference that a per-worker score counts, grouped into U units."""

    label: Ints  # [n]: the label's number among all L
    reference: Floats  # [n, K]: the share of each class in what the label is compared with
    unit: Ints  # [n]
    owner: Ints  # [U]: the worker whose labels a unit holds


class WorkerScorer:
    """Applies a per-worker score, which is a function of how reports and references fall together.

    The formula is worked out for each of U *units*, and a worker's score is the mean over their units. A unit is
    usually all of a worker's scorable labels. Under a score by pairs, it is those that they share with one peer.
    """

    def __init__(self, formula: Callable[[Floats], Floats], facts: Facts, paid: Bools, by_pair: int) -> None:
        labels = facts.view.labels
        if by_pair > 0:
            comparisons = _with_each_peer(labels, least_shared=by_pair * labels.classes)
        else:
            comparisons = _Comparisons(facts.scorable, facts.matching, unit=facts.worker, owner=np.arange(len(paid)))
        self.facts = facts
        self.paid = paid & (facts.per_worker > 0)  # [W]; a worker who is not paid scores 0
        self.owner = comparisons.owner
        self._formula = formula
        self._comparisons = comparisons
        # The random numbers belong to the tasks, so renaming the workers cannot change anyone's halves.
        task_noise = facts.view.luck().random(labels.tasks)
        half = _random_halves(comparisons.unit, task_noise[labels.task[comparisons.label]])
        self._unit_and_half = 2 * comparisons.unit + half

    def scores(self, reports: Ints) -> Floats:
        """Each worker's score [W] for the reports [L]."""
        return self.scores_of(self.counts(reports))

    def counts(self, reports: Ints) -> Floats:
        """Count how the reports [L] fall with their references, as [U, half, report, reference]."""
        classes = self.facts.classes
        row = self._unit_and_half * classes + reports[self._comparisons.label]
        counts = row_totals(row, self._comparisons.reference, 2 * len(self.owner) * classes)
        return counts.reshape(-1, 2, classes, classes)

    def scores_of(self, counts: Floats) -> Floats:
        """Each worker's score [W] for the counts [U, half, report, reference]."""
        workers = len(self.paid)
        is_paid = self.paid[self.owner]
        if not is_paid.any():
            return np.zeros(workers)
        total_score = totals(self.owner[is_paid], self._formula(counts[is_paid]), workers)
        unit_count = totals(self.owner, None, workers)
        return ratio(total_score, unit_count)


def _random_halves(unit: Ints, noise: Floats) -> Ints:
    """Deal each unit's comparisons into the halves 0 and 1 by turns, in the order of their uniform `noise`."""
    order = np.argsort(unit + 0.5 * noise)  # The fraction shuffles each unit without mixing it with the next.
    sorted_units = unit[order]
    place_in_unit = np.arange(len(order)) - np.searchsorted(sorted_units, sorted_units)
    half = np.empty(len(order), dtype=int)
    half[order] = place_in_unit % 2
    return half


def _with_each_peer(labels: Labels, least_shared: int) -> _Comparisons:
    """Make a unit of each ordered pair of workers who share at least `least_shared` tasks."""
    label, peer_label = _label_pairs(labels)
    worker_pair = labels.worker[label] * labels.workers + labels.worker[peer_label]
    _, pair_number, shared_tasks = np.unique(worker_pair, return_inverse=True, return_counts=True)
    kept = (shared_tasks[pair_number] >= least_shared) & (label != peer_label)
    kept_worker_pairs, unit = np.unique(worker_pair[kept], return_inverse=True)
    return _Comparisons(
        label=label[kept],
        reference=one_hot(labels.value[peer_label[kept]], labels.classes),
        unit=unit,
        owner=kept_worker_pairs // labels.workers,
    )


def _label_pairs(labels: Labels) -> tuple[Ints, Ints]:
    """List every ordered pair of labels on one task, including each label with itself, as their two numbers."""
    pairs_per_label = labels.per_task[labels.task].astype(int)
    require(
        pairs_per_label.sum() * labels.classes <= limits.LABEL_CELLS,
        "Scoring each pair of workers apart takes too much memory here. Choose a score that pools them.",
    )
    first_label = np.repeat(np.arange(len(labels.task)), pairs_per_label)
    # A label's pairs run through its task's labels, which are consecutive once all labels are sorted by task.
    labels_by_task = np.argsort(labels.task, kind="stable")
    start_of_task = np.searchsorted(labels.task[labels_by_task], labels.task)
    start_of_pairs = np.cumsum(pairs_per_label) - pairs_per_label
    place_on_task = np.arange(len(first_label)) - start_of_pairs[first_label]
    second_label = labels_by_task[start_of_task[first_label] + place_on_task]
    return first_label, second_label


Scorer = LabelScorer | WorkerScorer


def scorer_for(score: Score, facts: Facts, paid: Bools) -> Scorer:
    """Build the scorer of the score's kind. Workers for whom `paid` [W] is False score 0, whatever they report."""
    if score.per_label is not None:
        return LabelScorer(score.per_label, facts, paid)
    assert score.per_worker is not None
    return WorkerScorer(score.per_worker, facts, paid, score.by_pair)


def lowest_scores(score: Score, facts: Facts) -> Floats:
    """The floor under each worker's score [W]. It is at most 0, which is what a worker who cannot be scored gets."""
    if callable(score.lowest):
        return facts.mean_by_worker(score.lowest(facts))
    return np.full(len(facts.per_worker), min(score.lowest, 0.0))
