"""Estimating each worker's confusion matrix, from labels whose truth is only probable.

Most workers give too few labels to fill a matrix. So three estimates are each drawn toward the one before:

1. the crowd's matrix, toward that of workers who either know the truth or guess;
2. a worker's accuracy, toward the crowd's;
3. a worker's rows, toward the crowd's rows at that accuracy.

The data decide how strongly (empirical Bayes). A uniform crowd therefore comes close to majority vote, and a varied one
to the plain estimates of Dawid and Skene.
"""

from dataclasses import dataclass, replace

import numpy as np

from simulator.answers.by_class import totals_by_row
from simulator.answers.confusions import Confusions, UsedColumns, expected_columns
from simulator.arrays import Floats, Ints, totals
from simulator.world.labels import Labels

# The constants in this file are judgements. They were checked against majority vote and Dawid-Skene, on simulated
# crowds and on the public crowds of docs/findings/answers.md.

# Until pairs of labels show otherwise, a worker is taken to know the truth this often. It is above a half, so that a
# lone label outweighs any prior. The assumption counts for as much as the number of labels below.
_ASSUMED_KNOWING = 0.6
_WEIGHT_OF_ASSUMED_KNOWING = 10
_KAPPA_LIMITS = (0.04, 0.98)  # so that labels are never taken to be worthless, or flawless

# Where the counts are too few to show how much workers differ, two labels of one worker are taken to have this
# correlation. The assumption counts for as much as the number of labels below.
_ASSUMED_CORRELATION = 0.1
_WEIGHT_OF_ASSUMED_CORRELATION = 2
_STRENGTH_LIMITS = (4, 1000)  # the fewest and the most labels that a prior may count for
_SHORT_ROW = 5  # labels; a row much longer than this has its pairs discounted, since they repeat one another

_TRACE = 1e-6  # of a label, which gives a worker who has none the crowd's accuracy


@dataclass(frozen=True)
class _Counts:
    """Sums [K, C] over each column's labels. A label's task has the weight w, and the chance p of each truth."""

    plain: Floats  # Σ wp
    squared: Floats  # Σ (wp)², which is what pairing each label with itself adds to the square of the sum


def know_or_guess(labels: Labels, shares: Floats) -> Floats:
    """The confusion [K, K] of workers who know the truth with chance q, and otherwise guess by the `shares` [K].

    Two such workers agree beyond chance only if both know, so q² is Fleiss's kappa:

        κ = (agreement − chance agreement) / (1 − chance agreement)
    """
    shared = labels.per_task > 1
    counts = labels.counts[shared]
    copies = labels.per_task[shared]
    label_count = copies.sum()

    agreeing_pairs = np.einsum("tk,tk->t", counts, counts) - copies
    agreement = (agreeing_pairs / (copies - 1)).sum()  # each label adds the share of its peers who agree with it
    chance = shares @ shares
    beyond_chance = (agreement - chance * label_count) / (1 - chance)

    assumed = _WEIGHT_OF_ASSUMED_KNOWING * _ASSUMED_KNOWING**2
    kappa = (beyond_chance + assumed) / (label_count + _WEIGHT_OF_ASSUMED_KNOWING)
    knows = np.sqrt(np.clip(kappa, *_KAPPA_LIMITS))
    return np.asarray(knows * np.eye(labels.classes) + (1 - knows) * shares)


def estimate_confusions(columns: UsedColumns, probability: Floats, weight: Floats, start: Floats) -> Confusions:
    """Estimate from each task's `probability` [K, T] and `weight` [T]. `start` [K, K] is from `know_or_guess`."""
    weighted = probability * weight
    counts = _Counts(plain=columns.sum_over_tasks(weighted), squared=columns.sum_over_tasks(weighted**2))
    crowd = _crowd_confusion(columns, counts, start, tasks_by_truth=weighted.sum(axis=1, keepdims=True))
    error_odds = _error_odds(columns, counts, columns.sum_over_tasks(weighted * weight), crowd)
    strength = _strength_of_worker_rows(columns, counts, crowd, error_odds)
    return Confusions(columns, crowd, error_odds, counts.plain, strength)


def recounted(workers: Confusions, probability: Floats, weight: Floats) -> Confusions:
    """Count afresh, but draw toward the same crowd as strongly as before. That takes a third of the time."""
    return replace(workers, counts=workers.columns.sum_over_tasks(probability * weight))


def _crowd_confusion(columns: UsedColumns, counts: _Counts, start: Floats, tasks_by_truth: Floats) -> Floats:
    """Pool all the workers' counts into one matrix [K, K], and draw that toward the start."""
    classes = len(start)
    pooled = _Counts(
        plain=totals_by_row(columns.answer, counts.plain, classes),
        squared=totals_by_row(columns.answer, counts.squared, classes),
    )
    one_owner = np.zeros(classes, dtype=int)
    strength = _strength_of_rows(pooled, one_owner, start, chance_of_match=(start**2).sum(axis=1, keepdims=True))
    # The start also counts for one label on each task. Otherwise thin labels drift along a nearly flat likelihood.
    smoothed = pooled.plain + (strength + tasks_by_truth) * start
    return np.asarray(smoothed / smoothed.sum(axis=1, keepdims=True))


def _error_odds(columns: UsedColumns, counts: _Counts, doubly_weighted: Floats, crowd: Floats) -> Floats:
    """Each worker's odds of an error [W], over the crowd's on the same tasks. `doubly_weighted` [K, C] is Σ w²p.

    A label that is right with chance r departs from the crowd's accuracy u by d = w(r − u). Over a worker's pairs of
    labels, the products of departures sum to (Σd)² − Σd², which shows how much workers differ.
    """

    def by_worker(by_column: Floats) -> Floats:
        return totals(columns.worker, by_column, columns.workers)

    where_right = (columns.answer, np.arange(len(columns.answer)))
    seen = by_worker(counts.plain.sum(axis=0))  # Σ w
    right = by_worker(counts.plain[where_right])  # Σ wr
    crowd_right = by_worker(np.diag(crowd) @ counts.plain)
    usual = (crowd_right + _TRACE * np.diag(crowd).mean()) / (seen + _TRACE)  # u

    squared_weights = by_worker(doubly_weighted.sum(axis=0))
    squared_departures = (
        by_worker(counts.squared[where_right])
        - 2 * usual * by_worker(doubly_weighted[where_right])
        + usual**2 * squared_weights
    )
    products = (right - seen * usual) ** 2 - squared_departures
    pairs = seen**2 - squared_weights
    strength = _prior_strength(products, usual * (1 - usual) * pairs, seen)

    accuracy = (right + strength * usual) / (seen + strength)
    return np.asarray((1 - accuracy) / accuracy * usual / (1 - usual))


def _strength_of_worker_rows(columns: UsedColumns, counts: _Counts, crowd: Floats, error_odds: Floats) -> float:
    right = np.diag(crowd)[:, None]
    both_make_same_error = (crowd**2).sum(axis=1, keepdims=True) - right**2
    row_total = right + (1 - right) * error_odds
    chance_of_match = (right**2 + both_make_same_error * error_odds**2) / row_total**2
    expected = expected_columns(crowd, error_odds[columns.worker], columns.answer)
    return _strength_of_rows(counts, columns.worker, expected, chance_of_match)


def _strength_of_rows(counts: _Counts, owner: Ints, expected: Floats, chance_of_match: Floats) -> float:
    """How many labels the `expected` columns [K, C] should count for, in matrices that each have an `owner` [C].

    `chance_of_match` [K, owners] is e·e, the chance that two draws from an expected row e are the same. Two labels
    with the answers a and b have departures from e whose product is

        [a = b] − e[a] − e[b] + e·e.
    """
    owners = chance_of_match.shape[1]
    seen = totals_by_row(owner, counts.plain, owners)
    pairs = seen**2 - totals_by_row(owner, counts.squared, owners)

    matching_pairs = counts.plain**2 - counts.squared
    pairs_with_column = seen[:, owner] * counts.plain - counts.squared
    products = totals_by_row(owner, matching_pairs - 2 * expected * pairs_with_column, owners)
    products += chance_of_match * pairs
    return _prior_strength(products, (1 - chance_of_match) * pairs, seen)


def _prior_strength(products: Floats, variances: Floats, seen: Floats) -> float:
    """The strength s of a Dirichlet prior, by the method of moments: two labels of a row have correlation 1 / (1 + s).

    Each array has an entry for each row, which holds `seen` labels. Over the row's pairs of labels, `products` sums
    the products of their departures from what was expected, and `variances` sums the variance of one departure.
    """
    weight = 1 / (seen + _SHORT_ROW)
    covariance = np.sum(weight * products) + _WEIGHT_OF_ASSUMED_CORRELATION * _ASSUMED_CORRELATION
    variance = np.sum(weight * variances) + _WEIGHT_OF_ASSUMED_CORRELATION
    correlation = max(covariance / variance, _TRACE)
    return float(np.clip(1 / correlation - 1, *_STRENGTH_LIMITS))
