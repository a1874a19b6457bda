"""The error rates that the principal is told under `correction: oracle`.

That experiment shows how much a mechanism loses by having to estimate them.
"""

from collections.abc import Sequence

import numpy as np

from simulator.arrays import Floats, Ints, row_totals, shares_of
from simulator.market.dealt import DealtTasks
from simulator.market.deviations import expected_prices
from simulator.mechanism.folds import Folds, outside
from simulator.world.strategies import Strategy

_NO_LABELS = 1e-6  # A count of labels that is this small is only the rounding left by a subtraction.


def told_to_principal(
    dealt: DealtTasks, strategies: Sequence[Strategy], plays: Ints, relabelling: Ints, folds: Folds
) -> Floats | None:
    """Return the true confusion [F, truth, report] of the workers outside each fold, or None without an oracle.

    It follows from their strategies and not from the reports that they happened to make. If those workers never met
    some truth, its row is even.
    """
    if dealt.game.mechanism.correction != "oracle":
        return None
    classes = dealt.game.world.classes
    chances = _chances_of_reports(dealt, strategies, plays, relabelling)
    fold_and_truth = folds.fold * classes + dealt.truth
    inside_folds = row_totals(fold_and_truth, chances, folds.count * classes).reshape(-1, classes, classes)
    counts = outside(inside_folds)
    was_met = counts.sum(axis=2, keepdims=True) > _NO_LABELS
    return shares_of(np.where(was_met, np.maximum(counts, 0), 1))


def _chances_of_reports(dealt: DealtTasks, strategies: Sequence[Strategy], plays: Ints, relabelling: Ints) -> Floats:
    """Return the chance [L, K] that each label's worker reports each class."""
    classes = dealt.game.world.classes
    chances = np.empty((len(dealt.truth), classes))
    for index in np.unique(plays):
        played = plays[dealt.assignment.worker] == index
        for report, indicator in enumerate(np.eye(classes)):
            # If one report has the price 1 and the others 0, the expected price is the chance of that report.
            prices = np.broadcast_to(indicator, chances.shape)
            chances[played, report] = expected_prices(dealt, strategies[index], relabelling, prices)[played]
    return chances
