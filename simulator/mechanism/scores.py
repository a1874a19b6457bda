"""The formulas that compare a report with its references (docs/reference/mechanisms.md, "Scores").

A *per-label* score says what each possible report would earn on each label [n, K], and a worker's score is the mean
of what their reports earn. A *per-worker* score is a function of how all of a worker's reports and references fall
together.

In the formulas, r is the report, z the reference and p the prior. f is how common each answer is among references,
and g is how common it is among the same references on other tasks. With several references, a formula in z is
averaged over them. A term that would divide by 0 is 0. A formula that names no source is plain agreement or this
project's own.

The examples follow one label with four peers, of whom one said 0 and three said 1, under the prior (0.4, 0.6).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simulator.arrays import TIE, Bools, Floats, Ints, pick, ratio, row_totals, shares_of
from simulator.mechanism.facts import Facts
from simulator.registry import Part, Registry

_ZERO_COVARIANCE = 1e-12  # Anything smaller is rounding error, and not a sign that two answers go together.

# `beyond_model` divides by no less than this, which is about the squared surprise of one task that the model gets
# wrong. Otherwise a worker on whose tasks the model hardly errs would have a score of almost 0 / 0.
_LEAST_TOTAL_SURPRISE = 2

# A class may be a stray if its prior is under this share of an even prior, which is 1.7% for three classes. It is a
# judgement: a handful of typing errors in a small job comes under it.
_STRAY_SHARE_OF_EVEN = 0.05


def _never(classes: int, workers: int) -> bool:
    return False


def _always(classes: int, workers: int) -> bool:
    return True


# What guessing can expect is worked out from the number of classes, and from the prior [K] if one is announced.
Guess = Callable[[int, Floats | None], float | None]


def _not_known_beforehand(classes: int, prior: Floats | None) -> None:
    return None


def _zero(classes: int, prior: Floats | None) -> float:
    return 0.0


def _one(classes: int, prior: Floats | None) -> float:
    return 1.0


def _one_in_k(classes: int, prior: Floats | None) -> float:
    return 1 / classes


def _largest_prior(classes: int, prior: Floats | None) -> float | None:
    return None if prior is None else float(prior.max())


@dataclass(frozen=True)
class Score(Part):
    """A formula, with what must be known to pay by it. Its description completes "Your score is …".

    It has either `per_label` or `per_worker`.
    """

    # This gives what each report would earn on each scorable label [n, K].
    per_label: Callable[[Facts], Floats] | None = None
    # This gives scores [W] from the counts [W, half, report, reference] on two random halves of each worker's tasks.
    per_worker: Callable[[Floats], Floats] | None = None
    # The bonus is paid on what a score has above this floor. A function gives the floor for each label [n].
    lowest: float | Callable[[Facts], Floats] = 0.0
    # What the best strategy without effort can expect. `threshold: guess` stands for it.
    guess: Guess = _not_known_beforehand
    # If this is above 0, `per_worker` is applied to each peer who shares this many times K tasks, and then averaged.
    by_pair: int = 0
    # Given the numbers of classes and workers, this says whether a worker's score depends on other workers' counts.
    compares: Callable[[int, int], bool] = _never
    undoes_errors: bool = False  # It needs an estimate of the references' own errors, and is 0 without one.
    clipped: bool = False  # Its threshold is 0, unless the contract gives another.
    linear: bool = False  # It is linear in the references, so it stays unbiased under an audit.
    uses_model: bool = False  # It reads the answers of the language model that workers may be copying.
    ordered: bool = False  # It takes the classes, in their order, to be the steps of a scale.


# Per-label scores


def _agreement(facts: Facts) -> Floats:
    """1[r = z]. In the example, reporting 0 earns 0.25 and reporting 1 earns 0.75.

    A worker who never looks can earn the largest prior, by always giving the commonest class.
    """
    return facts.matching


def _prior_scaled(facts: Facts) -> Floats:
    """1[r = z] / p(z). In the example, reporting 0 earns 0.25 / 0.4 = 0.625, and reporting 1 earns 0.75 / 0.6 = 1.25.

    Against a perfect reference, a worker who never looks earns 1 on average, whatever they report. One who is right
    on 80% of negative tasks and 90% of positive ones earns 0.8 + 0.9 = 1.7.
    """
    return facts.matching / facts.priors


def _balanced(facts: Facts) -> Floats:
    """The mean over the K classes of how often the worker matches references of that class.

    So a match earns 1 / (K · the share of that class among the worker's own references). A class that is absent from
    them counts as fully matched, so that matching every reference always earns 1. An absent *stray* class is left out
    of K altogether, or a few typing errors would hand every worker a share of the score.
    """
    reference_shares = facts.mean_by_worker(facts.matching)  # [W, K]
    is_absent = reference_shares == 0
    is_left_out = is_absent & _strays(facts)
    classes = facts.classes - is_left_out.sum(axis=1, keepdims=True)  # [W, 1]
    share_of_classes_absent = (is_absent & ~is_left_out).sum(axis=1, keepdims=True) / classes
    by_report = pick(ratio(1 / classes, reference_shares), facts.worker)
    by_report *= facts.matching
    by_report += share_of_classes_absent[facts.worker]
    return by_report


def _strays(facts: Facts) -> Bools:
    """Mark for each worker [W, K] the very rare classes on which no two of the others ever agreed.

    Two classes are always kept, since a score for one class alone could not show effort.
    """
    beliefs = facts.view.beliefs
    is_rare = beliefs.prior < _STRAY_SHARE_OF_EVEN / facts.classes
    workers = len(facts.per_worker)
    if not is_rare.any():
        return np.zeros((workers, facts.classes), dtype=bool)

    share_of_pairs_agreeing = np.diagonal(beliefs.pairs.joint, axis1=1, axis2=2)  # [F, K]
    is_stray = is_rare & (share_of_pairs_agreeing <= _ZERO_COVARIANCE)
    classes_kept = (~is_stray).sum(axis=1)  # [F]
    is_stray[classes_kept < 2] = False

    fold_of_worker = np.zeros(workers, dtype=int)
    fold_of_worker[facts.worker] = facts.fold
    return np.asarray(is_stray[fold_of_worker])


def _peer_truth(facts: Facts) -> Floats:
    """1[r = z] / f(z), the peer truth serum of Radanovic, Faltings and Jurca."""
    return ratio(facts.matching, facts.shares)


def _dasgupta_ghosh(facts: Facts) -> Floats:
    """1[r = z] − g(r), from Dasgupta and Ghosh. Agreement that would happen on any task earns nothing.

    If the example's peers say 1 on 60% of their other tasks, reporting 1 earns 0.75 − 0.6 = 0.15, and reporting 0
    earns 0.25 − 0.4 = −0.15.
    """
    return facts.matching - facts.by_chance


def _correlated_agreement(facts: Facts) -> Floats:
    """S[r, z] − Σ S[r, ·]g, from Shnayder and others. S is 1 where two answers go together more often than by chance.

    It is Dasgupta and Ghosh's score with "goes with" in place of "equals".
    """
    covariance = facts.view.beliefs.pairs.covariance
    has_evidence = covariance.any(axis=(1, 2), keepdims=True)
    # With no pairs to go by, each answer is taken to go with itself alone.
    goes_with = np.where(has_evidence, covariance > _ZERO_COVARIANCE, np.eye(facts.classes))
    return facts.times(facts.matching - facts.by_chance, goes_with)


def _log_peer_truth(facts: Facts) -> Floats:
    """log[(k + f(r)) / ((c + 1) · f(r))], where k of the label's c references equal r.

    This is our reading of Radanovic and Faltings (2015a). One imagined reference, spread as f, keeps it finite.
    """
    references = facts.count[:, None]
    matches = facts.matching * references
    return np.asarray(np.log((ratio(matches, facts.shares) + 1) / (references + 1)))


def _log_local_share(facts: Facts) -> Floats:
    """log[the share of r on this task / the share of r among the others], where both also count this report.

    This is a second reading of Radanovic and Faltings (2015a), which suits tasks with few peers.
    """
    peers = facts.count[:, None]
    others = facts.view.folds.size_of_others[facts.fold, None]
    share_on_task = (facts.matching * peers + 1) / (peers + 1)
    count_overall = facts.shares * others + 1
    return np.asarray(np.log(share_on_task * (others + 1) / count_overall))


def _lowest_logarithm(facts: Facts) -> Floats:
    """−log(c + 1), the floor under both logarithmic scores for a label with c references."""
    return -np.log(facts.count + 1)


def _quadratic(facts: Facts) -> Floats:
    """½ + P(z | r) − ½‖P(· | r)‖², our reading of Radanovic and Faltings (2015b).

    A report r is taken as the forecast P(· | r) of a peer's answer, which the others' pairs supply. The forecast is
    then judged by the quadratic scoring rule.
    """
    forecast = _forecasts(facts)
    squared_length = np.vecdot(forecast, forecast)
    table = 0.5 + forecast.mT - 0.5 * squared_length[:, None, :]  # [F, reference, report]
    return facts.times(facts.matching, table)


def _forecasts(facts: Facts) -> Floats:
    """P(z | r) [F, report, reference]: how the others' answers fall on a task where one of them said r."""
    pairs = facts.view.beliefs.pairs
    shares = pairs.shares
    # An answer that no other worker gave forecasts only how common each answer is.
    was_given = shares[:, :, None] > 0
    return shares_of(np.where(was_given, pairs.joint, shares[:, None, :]))


def _graded(facts: Facts) -> Floats:
    """−RPS(r, z), less the mean of −RPS(r, z′) over the references z′ of the worker's other tasks.

    The classes are the steps of a scale. A report r is taken as the forecast P(· | r) of a peer's answer, and Epstein's
    ranked probability score is that forecast's loss, which is smaller for a near miss than for a far one:

        RPS(r, z) = Σ over the steps k of (P(z ≤ k | r) − 1[z ≤ k])² / (K − 1)

    Say a report forecasts (0.5, 0.3, 0.2). It loses 0.145, 0.145 and 0.445 against the three steps. If its task's
    peer chose the first step, and the peers on the worker's other tasks chose the last, it earns 0.445 − 0.145 = 0.3.
    A constant answer earns exactly 0 over a worker's tasks, and so does any answer on a worker's only task.
    """
    classes = facts.classes
    forecast_at_most = _forecasts(facts).cumsum(axis=2).mT  # [F, step, report]
    is_at_most = np.triu(np.ones((classes, classes)))  # [reference, step]
    squared_errors = is_at_most @ (1 - forecast_at_most) ** 2 + (1 - is_at_most) @ forecast_at_most**2
    loss = squared_errors / (classes - 1)  # [F, reference, report]

    # A value's lead over the mean of n − 1 others is n / (n − 1) times its lead over the mean of all n.
    own_labels = facts.per_worker[facts.worker, None]
    lead = facts.matching - pick(facts.mean_by_worker(facts.matching), facts.worker)
    return facts.times(lead * ratio(own_labels, own_labels - 1), -loss)


def _surrogate(facts: Facts) -> Floats:
    """M⁻¹[z, r] / p(r), where M is the references' own confusion. This is our reading of Liu, Wang and Chen.

    M⁻¹ undoes the references' errors, so on average a report earns what `prior_scaled` would give against the truth.
    Let M be the example in confusion.py. Reporting 1 then earns 1.143 / 0.6 = 1.905 against a reference of 1, and
    −0.286 / 0.6 = −0.476 against a reference of 0. On a positive task, that averages 1 / 0.6.
    """
    return facts.times(facts.matching, _surrogate_table(facts))


def _surrogate_table(facts: Facts) -> Floats:
    """What each report earns against each reference, as [F, reference, report]."""
    assert facts.references.inverse is not None
    return facts.references.inverse / facts.view.beliefs.prior[:, None, :]


def _lowest_surrogate(facts: Facts) -> Floats:
    least_entry = _surrogate_table(facts).min(axis=(1, 2))
    return np.asarray(np.minimum(least_entry, 0)[facts.fold])


def _beyond_model(facts: Facts) -> Floats:
    """Σ e[r] / max(Σ‖e‖², 2) over a worker's labels, which pays only for what a language model does not know.

    A label's *surprise* e is its one-hot reference, less the mean of that over those of the worker's tasks that the
    model treats alike. Surprises sum to 0 over such a group, so any function of the model's answer earns exactly 0.
    The divisor makes matching every reference earn 1. This is the conditioned agreement of Zhang, Pang, Zhu and Liu,
    with gold in the peer's place.
    """
    groups_per_worker = 2 * (facts.classes + 1)
    worker_and_group = facts.worker * groups_per_worker + _model_groups(facts)
    groups, group_of_label = np.unique(worker_and_group, return_inverse=True)
    expected_by_group = shares_of(row_totals(group_of_label, facts.matching, len(groups)))
    surprise = facts.matching - pick(expected_by_group, group_of_label)
    if facts.references.unbiased_only:
        return surprise  # The divisor is not linear in the references, so under an audit it would add bias.
    mean_squared_surprise = facts.mean_by_worker((surprise**2).sum(axis=1))
    divisor = np.maximum(mean_squared_surprise, ratio(_LEAST_TOTAL_SURPRISE, facts.per_worker))
    return np.asarray(surprise / divisor[facts.worker, None])


def _model_groups(facts: Facts) -> Ints:
    """Give one number [n], below 2(K + 1), to the labels whose tasks the language model treats alike.

    Tasks are grouped by the model's answer, or its lack of one. If its confidence is known, each answer's tasks are
    then split at their median confidence.
    """
    answers = facts.view.known.model_answer
    confidence = facts.view.known.model_confidence
    if answers is None:
        return np.zeros(len(facts.task), dtype=int)
    is_confident = np.zeros(len(answers), dtype=bool)
    if confidence is not None:
        for answer in np.unique(answers[answers >= 0]):
            with_answer = answers == answer
            is_confident[with_answer] = confidence[with_answer] > np.median(confidence[with_answer])
    group_of_task = 2 * (answers + 1) + is_confident
    return np.asarray(group_of_task[facts.task])


# Per-worker scores take the counts [W, half, report, reference]. J is the joint share of a report and a reference.


def _joint_shares(counts: Floats) -> Floats:
    return ratio(counts, counts.sum(axis=(-1, -2), keepdims=True))


def _mutual_information(counts: Floats) -> Floats:
    """½ Σ |J(r, z) − J(r)J(z)| over both halves together, the total-variation form of Kong and Schoenebeck.

    For J = [[0.4, 0.1], [0.1, 0.4]], each entry is 0.15 from the 0.25 of independent answers, so the score is 0.3.
    """
    joint = _joint_shares(counts.sum(axis=1))
    if_independent = joint.sum(axis=2, keepdims=True) * joint.sum(axis=1, keepdims=True)
    return np.asarray(np.abs(joint - if_independent).sum(axis=(1, 2)) / 2)


def _determinant(counts: Floats) -> Floats:
    """det(K·J₁) · det(K·J₂) / 16 for the two halves, after Kong.

    Joint shares have a determinant of at most K^−K, so each is scaled to reach ¼, as that of two classes does. If both
    halves have J = [[0.4, 0.1], [0.1, 0.4]], each determinant is 0.15, and the score is 0.0225.
    """
    classes = counts.shape[-1]
    by_half = np.linalg.det(classes * _joint_shares(counts)) / 4
    return np.asarray(by_half.prod(axis=1))


def _pair_determinant(counts: Floats) -> Floats:
    """The determinant score, without the bias that it has on few tasks.

    A determinant sums over ordered sets of K different tasks. A half of t tasks holds t(t − 1)…(t − K + 1) of those,
    whereas taking shares divides by t^K.
    """
    classes = counts.shape[-1]
    tasks = counts.sum(axis=(-1, -2))[..., None]  # [W, half, 1]
    correction = (tasks / (tasks - np.arange(classes))).prod(axis=(1, 2))
    return np.asarray(_determinant(counts) * correction)


def _lowest_pair_determinant(facts: Facts) -> Floats:
    """−(K^K / 4K!)², which two halves of K tasks each reach if their determinants are extreme and opposite."""
    most_for_one_half = facts.classes**facts.classes / math.factorial(facts.classes) / 4
    return np.full(len(facts.worker), -(most_for_one_half**2))


def _rank_order(counts: Floats) -> Floats:
    """1 for the top half of workers by agreement, and 0 for the rest. Workers who tie share the places they span."""
    agreement = np.trace(_joint_shares(counts.sum(axis=1)), axis1=1, axis2=2)
    ranked = np.sort(agreement)
    worse = np.searchsorted(ranked, agreement - TIE)
    no_better = np.searchsorted(ranked, agreement + TIE)
    tied_places = no_better - worse
    places_in_top_half = no_better - len(ranked) / 2
    return np.asarray(np.clip(places_in_top_half / tied_places, 0, 1))


SCORES = Registry(
    "score",
    {
        "agreement": Score(
            "the share of your answers that match",
            per_label=_agreement,
            guess=_largest_prior,
            linear=True,
        ),
        "prior_scaled": Score(
            "the mean of your matches, each divided by how likely that answer is beforehand",
            per_label=_prior_scaled,
            guess=_one,
            linear=True,
        ),
        "balanced": Score(
            "the mean of your match rates on each kind of reference answer",
            per_label=_balanced,
            guess=_one_in_k,
        ),
        "peer_truth": Score(
            "the mean of your matches, each divided by how common that answer is",
            per_label=_peer_truth,
            guess=_one,
            linear=True,
        ),
        "dasgupta_ghosh": Score(
            "how often you match, less how often your answers would match on other tasks",
            per_label=_dasgupta_ghosh,
            guess=_zero,
            lowest=-1.0,
            linear=True,
        ),
        "correlated_agreement": Score(
            "how often your answer is one that tends to go with the reference, beyond chance",
            per_label=_correlated_agreement,
            guess=_zero,
            lowest=-1.0,
        ),
        "log_peer_truth": Score(
            "the mean logarithm of how much more common your answer is on its task than overall",
            per_label=_log_peer_truth,
            lowest=_lowest_logarithm,
        ),
        "log_local_share": Score(
            "the mean logarithm of how much more common your answer is on its task than overall, counting your own",
            per_label=_log_local_share,
            lowest=_lowest_logarithm,
        ),
        "quadratic": Score(
            "how well your answer predicts the reference, by the quadratic rule",
            per_label=_quadratic,
        ),
        "graded": Score(
            "how much better your answers foretell the others' on the same tasks than on your other tasks, where a "
            "near miss counts for more than a far one",
            per_label=_graded,
            guess=_zero,
            lowest=-1.0,
            clipped=True,
            ordered=True,
        ),
        "surrogate": Score(
            "an unbiased estimate of how often you are right, with rarer answers counting more",
            per_label=_surrogate,
            guess=_one,
            lowest=_lowest_surrogate,
            undoes_errors=True,
        ),
        "mutual_information": Score(
            "how much your answers reveal about the references",
            per_worker=_mutual_information,
        ),
        "determinant": Score(
            "the product of how your answers covary with the references on two random halves of your tasks",
            per_worker=_determinant,
            guess=_zero,
            lowest=-1 / 16,
        ),
        "pair_mutual_information": Score(
            "how much your answers reveal about each other worker's",
            per_worker=_mutual_information,
            by_pair=1,
        ),
        "pair_determinant": Score(
            "the product of how your answers covary with each other worker's on two random halves of your shared tasks",
            per_worker=_pair_determinant,
            guess=_zero,
            lowest=_lowest_pair_determinant,
            by_pair=2,
        ),
        "rank_order": Score(
            "1 if you are in the top half of workers by how often you match, and otherwise 0",
            per_worker=_rank_order,
            compares=_always,
        ),
        "beyond_model": Score(
            "how much of what a language model gets wrong you get right: 1 for all of it, and 0 for copying the model",
            per_label=_beyond_model,
            guess=_zero,
            lowest=-1.0,
            clipped=True,
            linear=True,
            uses_model=True,
        ),
    },
)
