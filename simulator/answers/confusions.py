"""Every worker's confusion matrix: the chance of each answer (a column), given each truth (a row).

Writing them all out takes W × K² numbers, which is too many for a large job with 100 classes. But inference needs only
the columns of the answers that a worker really gave, and there are never more of those than labels.
"""

from dataclasses import dataclass

import numpy as np

from simulator.answers.by_class import totals_by_row
from simulator.arrays import Floats, Ints, shares_of
from simulator.world.labels import Labels


class UsedColumns:
    """The C columns that are in use. Column c stands for all the labels in which `worker[c]` gave `answer[c]`."""

    def __init__(self, labels: Labels) -> None:
        from scipy.sparse import csr_array

        # A code numbers every possible pair of a worker and an answer.
        code_of_label = labels.worker.astype(np.intp) * labels.classes + labels.value
        code_is_used = np.bincount(code_of_label) > 0
        column_of_code = np.cumsum(code_is_used, dtype=np.int32) - 1

        self.workers = labels.workers
        self.worker, self.answer = np.divmod(np.flatnonzero(code_is_used), labels.classes)
        self.of_label = column_of_code[code_of_label]  # [L]

        ones = np.ones(len(code_of_label))
        places = (labels.task.astype(np.int32), self.of_label)
        self._task_has_column = csr_array((ones, places), shape=(labels.tasks, len(self.answer)))
        self._column_has_task = self._task_has_column.T

    def sum_over_tasks(self, by_task: Floats) -> Floats:
        """For each column, add up the values [K, T] of the tasks on which its labels were given, giving [K, C]."""
        return np.stack([self._column_has_task @ row for row in by_task])

    def sum_over_labels(self, by_column: Floats) -> Floats:
        """For each task, add up the values [K, C] of the columns of its labels, giving [K, T]."""
        return np.stack([self._task_has_column @ row for row in by_column])


@dataclass(frozen=True)
class Confusions:
    """A worker's row for one truth is (their own counts + s × the expected row) / (their total + s).

    The expected row is the crowd's, with the odds of every error multiplied by the worker's `error_odds`.
    """

    columns: UsedColumns
    crowd: Floats  # [K, K]
    error_odds: Floats  # [W]: a worker's odds of an error, as a multiple of the crowd's
    counts: Floats  # [K, C]: how many of each column's labels were on tasks with each truth
    prior_strength: float  # s, the number of labels that the expected row counts for

    def likelihoods(self) -> Floats:
        """The chance [K, C] of each column's answer from its worker, under each truth."""
        worker = self.columns.worker
        row_totals = totals_by_row(worker, self.counts, self.columns.workers)
        expected = expected_columns(self.crowd, self.error_odds[worker], self.columns.answer)
        smoothed_counts = self.counts + self.prior_strength * expected
        return np.asarray(smoothed_counts / (row_totals + self.prior_strength)[:, worker])

    def given(self, truth: int) -> Floats:
        """Every worker's row [W, K] for one truth."""
        is_error = np.arange(len(self.crowd)) != truth
        expected = shares_of(self.crowd[truth] * np.where(is_error, self.error_odds[:, None], 1))
        counts = self.prior_strength * expected
        counts[self.columns.worker, self.columns.answer] += self.counts[truth]
        return shares_of(counts)

    def matrices(self) -> Floats:
        """All the matrices [W, K, K], written out."""
        return np.stack([self.given(truth) for truth in range(len(self.crowd))], axis=1)

    def mean(self, weights: Floats) -> Floats:
        """The mean matrix [K, K], with a weight [W] for each worker."""
        return shares_of(np.array([weights @ self.given(truth) for truth in range(len(self.crowd))]))

    def accuracy(self) -> Floats:
        """Each worker's chance [W] of a right answer, with all classes counting alike."""
        right_by_truth = [self.given(truth)[:, truth] for truth in range(len(self.crowd))]
        return np.asarray(np.mean(right_by_truth, axis=0))


def expected_columns(crowd: Floats, error_odds: Floats, answer: Ints) -> Floats:
    """The crowd's chance [K, C] of each `answer` [C] under each truth, with errors scaled by `error_odds` [C]."""
    right = np.diag(crowd)[:, None]
    truth = np.arange(len(crowd))[:, None]
    scaled = crowd[:, answer] * np.where(truth == answer, 1, error_odds)
    row_total = right + (1 - right) * error_odds
    return np.asarray(scaled / row_total)
