"""The errors that workers share, as far as gold shows them.

A task's look is the class that a flawless worker would take it for. The task misleads if its look is not its truth.

If every task had a single look, workers would agree as firmly on a wrong answer as on a right one. Real crowds are more
divided where they are wrong, and an imitation that missed this would make single labels too poor. So some tasks are
ambiguous: they have two looks, and each worker sees one of them.
"""

from dataclasses import dataclass

import numpy as np

from simulator.answers.dawid_skene import Answers
from simulator.arrays import Floats, shares_of, tally
from simulator.world.labels import Gold, Labels

# At most this share of the tasks with one look may mislead. It is a judgement, which keeps every prior above zero.
_MOST_MISLEADING = 0.9
# A judgement: the answers' own doubts count for as much as this many wrong answers on gold, so that one cannot decide.
_WEIGHT_OF_DOUBTS = 3


@dataclass(frozen=True)
class Looks:
    """How the tasks look to workers."""

    prior: Floats  # [K]: the share of each truth
    given_truth: Floats  # [truth, look]
    ambiguous: float  # the share of tasks that draw two looks

    @property
    def shares(self) -> Floats:
        """The share [K] of each look."""
        return np.asarray(self.prior @ self.given_truth)

    def blur(self) -> Floats:
        """The confusion B [K, K] that would make two workers differ as often as ambiguity does.

        Two workers see the same draw unless the task is ambiguous and they pick different ones, which has the chance
        a / 2. With M = `given_truth` and D = diag(shares), their looks therefore have the joint shares

            J = (1 − a / 2) D + (a / 2) Mᵀ diag(prior) M.

        BᵀDB = J is solved by B = D^−½ (D^−½ J D^−½)^½ D^½.
        """
        separate_draws = self.given_truth.T @ (self.prior[:, None] * self.given_truth)
        joint = (1 - self.ambiguous / 2) * np.diag(self.shares) + self.ambiguous / 2 * separate_draws
        root_shares = np.sqrt(self.shares)
        eigenvalues, eigenvectors = np.linalg.eigh(joint / np.outer(root_shares, root_shares))
        root = (eigenvectors * np.sqrt(eigenvalues)) @ eigenvectors.T
        return np.asarray(root * root_shares / root_shares[:, None])


def shared_error_kinds(answers: Answers, gold: Gold, look_shares: Floats) -> Floats:
    """The share of misleading tasks that has each truth and each look, as a matrix [K, K] that sums to 1.

    The evidence is the best answers' errors on gold. An error counts by how sure it was, since an unsure one may be
    mere noise. K more errors are spread evenly over the kinds, so that a few gold tasks make no pattern.
    """
    classes = len(look_shares)
    answered = answers.best[gold.task]
    sureness = answers.probability[gold.task, answered] - answers.probability[gold.task, gold.truth]
    seen_errors = tally((classes, classes), gold.truth, answered, weights=sureness)

    even = np.outer(look_shares, look_shares) * (1 - np.eye(classes))
    errors = seen_errors + classes * even / even.sum()
    return np.asarray(errors / errors.sum())


def label_accuracy(labels: Labels, answers: Answers, chance_right: Floats, gold: Gold) -> float:
    """Estimate how often a single label is right, given each best answer's `chance_right` [T].

    Counting the right labels on gold would be noisy. Where the best answer is right, its votes are the right labels.
    Where it is wrong, the truth has fewer votes by some margin, and only that margin needs gold:

        label accuracy = the best answers' share of the votes − the share of wrong answers × their mean margin.
    """
    vote_shares = shares_of(labels.counts)
    tasks = np.arange(labels.tasks)
    votes_for_best = vote_shares[tasks, answers.best]
    chance_wrong = 1 - chance_right

    others = answers.probability.copy()
    others[tasks, answers.best] = 0
    votes_for_truth_if_wrong = np.vecdot(shares_of(others), vote_shares)
    implied_margin = np.average(votes_for_best - votes_for_truth_if_wrong, weights=chance_wrong + 1e-12)

    margins_on_gold = votes_for_best[gold.task] - vote_shares[gold.task, gold.truth]  # 0 where the answer is right
    wrong_on_gold = np.sum(answers.best[gold.task] != gold.truth)
    margin = (margins_on_gold.sum() + _WEIGHT_OF_DOUBTS * implied_margin) / (wrong_on_gold + _WEIGHT_OF_DOUBTS)
    return float(votes_for_best.mean() - chance_wrong.mean() * margin)


def truth_and_looks(kinds: Floats, look_shares: Floats, misleading_share: float) -> tuple[Floats, Floats]:
    """The prior [K], and the chance of each look given each truth [K, K], if this share of the tasks mislead.

    The labels have already shown how common each look is, so `look_shares` is kept and the prior gives way.
    """
    misled = misleading_share * kinds  # [truth, look]
    misled_by_look = np.maximum(misled.sum(axis=0), 1e-12)
    misled *= np.minimum(1, _MOST_MISLEADING * look_shares / misled_by_look)

    not_misled = np.diag(look_shares - misled.sum(axis=0))
    joint = misled + not_misled
    prior = joint.sum(axis=1)
    return prior, shares_of(joint)
