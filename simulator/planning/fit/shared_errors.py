"""Which tasks mislead everyone, as far as gold shows it.

A task's look is the class that a flawless worker would take it for. The task misleads if its look is not its truth.
"""

import numpy as np

from simulator.answers.dawid_skene import Answers
from simulator.arrays import Floats, shares_of, tally
from simulator.world.labels import Gold

# At most this share of the tasks with one look may mislead. It is a judgement, which keeps every prior above zero.
_MOST_MISLEADING = 0.9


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
