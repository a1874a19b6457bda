"""From a report and its references to a score. docs/theory.md gives each formula and its source."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simulator.arrays import TIE, Floats, Ints, pick, ratio, row_totals, shares_of
from simulator.mechanism.facts import Facts
from simulator.registry import Part, Registry


@dataclass(frozen=True)
class Score(Part):
    """Its description completes "Your score is …".

    Either `per_label` gives the price of each report [n, K], and a worker's score is the mean price, or
    `per_worker` gives scores [W] from joint counts [W, random half, report, reference].
    """

    per_label: Callable[[Facts], Floats] | None = None
    per_worker: Callable[[Floats], Floats] | None = None
    lowest: float | Callable[[Facts], Floats] = 0.0  # a function gives it for each label
    # Above 0, `per_worker` scores each peer apart who shares this many tasks per class, and the mean is taken.
    by_pair: int = 0
    # Given the numbers of classes and workers: whether a worker's score depends on the others' counts.
    compares: Callable[[int, int], bool] = lambda classes, workers: False
    undoes_errors: bool = False  # of the references: it needs an estimate of them, and is 0 without one
    clipped: bool = False  # the contract pays for what is above 0
    linear: bool = False  # in the references, so it stays unbiased under an audit
    uses_model: bool = False


def _balanced(facts: Facts) -> Floats:
    present = facts.mean_by_worker(facts.matching)
    absent = np.mean(present == 0, axis=1)
    prices = pick(ratio(1 / facts.classes, present), facts.worker)
    prices *= facts.matching
    prices += absent[facts.worker, None]
    return prices


def _correlated_agreement(facts: Facts) -> Floats:
    covariance = facts.view.beliefs.pairs.covariance
    # With no pairs to go by, like is taken to go with like.
    goes_with = np.where(covariance.any(axis=(1, 2), keepdims=True), covariance > 1e-12, np.eye(facts.classes))
    return facts.times(facts.matching - facts.by_chance, goes_with)


def _log_peer_truth(facts: Facts) -> Floats:
    count = facts.count[:, None]
    return np.asarray(np.log((ratio(facts.matching * count, facts.shares) + 1) / (count + 1)))


def _log_local_share(facts: Facts) -> Floats:
    peers, others = facts.count[:, None], facts.view.folds.size_of_others[facts.fold, None]
    return np.asarray(np.log((facts.matching * peers + 1) / (peers + 1) * (others + 1) / (facts.shares * others + 1)))


def _quadratic(facts: Facts) -> Floats:
    pairs = facts.view.beliefs.pairs
    # An answer that no other worker gave predicts what a peer says beforehand.
    predicts = shares_of(np.where(pairs.shares[:, :, None] > 0, pairs.joint, pairs.shares[:, None, :]))
    return facts.times(facts.matching, 0.5 + predicts.mT - 0.5 * np.vecdot(predicts, predicts)[:, None, :])


def _surrogate_prices(facts: Facts) -> Floats:
    """[F, reference, report]"""
    assert facts.references.inverse is not None
    return facts.references.inverse / facts.view.beliefs.prior[:, None, :]


def _model_cells(facts: Facts) -> Ints:
    """[n]: labels that the model treats alike share a number: by its answer, and by halves of its confidence."""
    answer, confidence = facts.view.known.model_answer, facts.view.known.model_confidence
    if answer is None:
        return np.zeros(len(facts.task), dtype=int)
    sure = np.zeros(len(answer), dtype=bool)
    for value in () if confidence is None else np.unique(answer[answer >= 0]):
        assert confidence is not None
        sure[answer == value] = confidence[answer == value] > np.median(confidence[answer == value])
    return np.asarray(2 * (answer + 1) + sure)[facts.task]


def _beyond_model(facts: Facts) -> Floats:
    kinds, cell = np.unique(facts.worker * (2 * facts.classes + 2) + _model_cells(facts), return_inverse=True)
    surprise = facts.matching - pick(shares_of(row_totals(cell, facts.matching, len(kinds))), cell)
    if facts.references.unbiased_only:
        return surprise
    most = np.maximum(facts.mean_by_worker((surprise**2).sum(axis=1)), ratio(2, facts.per_worker))
    return np.asarray(surprise / most[facts.worker, None])


def _joint(counts: Floats) -> Floats:
    return ratio(counts, counts.sum(axis=(-1, -2), keepdims=True))


def _mutual_information(counts: Floats) -> Floats:
    joint = _joint(counts.sum(axis=1))
    independent = joint.sum(axis=2, keepdims=True) * joint.sum(axis=1, keepdims=True)
    return np.asarray(np.abs(joint - independent).sum(axis=(1, 2)) / 2)


def _determinant(counts: Floats) -> Floats:
    # Shares have a determinant of at most K^−K, so each is scaled to reach ¼, as that of two classes does.
    return np.asarray((np.linalg.det(counts.shape[-1] * _joint(counts)) / 4).prod(axis=1))


def _pair_determinant(counts: Floats) -> Floats:
    """The same, but without bias: n tasks hold n(n − 1)… ordered sets of K, where shares would count n^K."""
    classes, tasks = counts.shape[-1], counts.sum(axis=(-1, -2))[..., None]
    return np.asarray(_determinant(counts) * (tasks / (tasks - np.arange(classes))).prod(axis=(1, 2)))


def _lowest_pair_determinant(facts: Facts) -> Floats:
    return np.full(len(facts.worker), -((facts.classes**facts.classes / math.factorial(facts.classes) / 4) ** 2))


def _rank_order(counts: Floats) -> Floats:
    """1 for the top half by agreement. Workers who tie share the places that they span."""
    agreement = np.trace(_joint(counts.sum(axis=1)), axis1=1, axis2=2)
    ranked = np.sort(agreement)
    below, up_to = np.searchsorted(ranked, agreement - TIE), np.searchsorted(ranked, agreement + TIE)
    return np.asarray(np.clip((up_to - len(ranked) / 2) / (up_to - below), 0, 1))


SCORES = Registry(
    "score",
    {
        "agreement": Score("the share of your answers that match", lambda facts: facts.matching, linear=True),
        "prior_scaled": Score(
            "the mean of your matches, each divided by how likely that answer is beforehand",
            lambda facts: facts.matching / facts.priors,
            linear=True,
        ),
        "balanced": Score("the mean of your match rates on each kind of reference answer", _balanced),
        "peer_truth": Score(
            "the mean of your matches, each divided by how common that answer is",
            lambda facts: ratio(facts.matching, facts.shares),
            linear=True,
        ),
        "dasgupta_ghosh": Score(
            "how often you match, less how often your answers would match on other tasks",
            lambda facts: facts.matching - facts.by_chance,
            lowest=-1.0,
            linear=True,
        ),
        "correlated_agreement": Score(
            "how often your answer is one that tends to go with the reference, beyond chance",
            _correlated_agreement,
            lowest=-1.0,
        ),
        "log_peer_truth": Score(
            "the mean logarithm of how much more common your answer is on its task than overall",
            _log_peer_truth,
            lowest=lambda facts: -np.log(facts.count + 1),
        ),
        "log_local_share": Score(
            "the mean logarithm of how much more common your answer is on its task than overall, counting your own",
            _log_local_share,
            lowest=lambda facts: -np.log(facts.count + 1),
        ),
        "quadratic": Score("how well your answer predicts the reference, by the quadratic rule", _quadratic),
        "surrogate": Score(
            "an unbiased estimate of how often you are right, with rarer answers counting more",
            lambda facts: facts.times(facts.matching, _surrogate_prices(facts)),
            lowest=lambda facts: np.minimum(_surrogate_prices(facts).min(axis=(1, 2)), 0)[facts.fold],
            undoes_errors=True,
        ),
        "mutual_information": Score("how much your answers reveal about the references", None, _mutual_information),
        "determinant": Score(
            "the product of how your answers covary with the references on two random halves of your tasks",
            per_worker=_determinant,
            lowest=-1 / 16,
        ),
        "pair_mutual_information": Score(
            "how much your answers reveal about each other worker's", per_worker=_mutual_information, by_pair=1
        ),
        "pair_determinant": Score(
            "the product of how your answers covary with each other worker's on two random halves of your shared tasks",
            per_worker=_pair_determinant,
            lowest=_lowest_pair_determinant,
            by_pair=2,
        ),
        "rank_order": Score(
            "1 if you are in the top half of workers by how often you match, and otherwise 0",
            per_worker=_rank_order,
            compares=lambda classes, workers: True,
        ),
        "beyond_model": Score(
            "how much of what a language model gets wrong you get right: 1 for all of it, and 0 for copying the model",
            _beyond_model,
            lowest=-1.0,
            clipped=True,
            linear=True,
            uses_model=True,
        ),
    },
)
