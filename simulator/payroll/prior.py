"""Each class's share of a real job's tasks, estimated from the labels and from gold.

Three labels of one task (a triple) reveal the shares, and gold is a sample of them. The two are weighed by their
precision, which is counted as *worth*: the number of random gold tasks that would be as precise.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from simulator.arrays import Floats, bounded, ratio, shares_of, totals
from simulator.equilibrium.intervals import wilson
from simulator.errors import require
from simulator.mechanism.estimate import Beliefs, estimate, estimate_from_all
from simulator.mechanism.folds import Folds
from simulator.mechanism.orientation import Orientation
from simulator.payroll.few_triples import corrected_shares, has_few_triples
from simulator.spelling import option
from simulator.summaries.pay_scores import PriorSource
from simulator.world.labels import Gold, Labels

# These values are judgements.
_MOST_WORTH_OF_TRIPLES = 100  # the method takes errors to be independent, and real workers err together
_MOST_WORTH_OF_CONTROLS = 3  # a share picked by hand is about as far off as one drawn evenly from 0 to 1
_CONTROL_SIZE = 2  # a gold task is taken for a control if it has over this many times the usual number of labels
_WIDE_INTERVAL = 0.3  # a narrower interval is common on small jobs, and not worth a warning
_LARGE_GAP = 0.1  # a smaller gap between gold and the labels is not worth a warning, however sure it is
_FALSE_ALARM = 0.02  # how often luck in the draw of gold may look like such a gap, over all classes


@dataclass(frozen=True)
class Prior:
    """The prior that prices answers, and what the user is told about it."""

    source: PriorSource
    # The shares that the mechanism is given: [K], or [F, K] where each fold's are found without its own labels.
    # None leaves the mechanism to estimate them.
    for_mechanism: Floats | None
    overall: Beliefs  # its fold 0 has what all the labels together show
    interval: tuple[Floats, Floats] | None = None  # the low ends [K] and the high ends [K]
    parts: dict[str, Floats] = field(default_factory=dict)  # the shares [K] by "gold" alone and by "labels" alone
    warnings: list[str] = field(default_factory=list)
    misfit: bool = False  # whether the triples made no sense, so that the labels' plain shares took their place

    @property
    def shares(self) -> Floats:
        return np.asarray(self.overall.prior[0])

    @property
    def confusion(self) -> Floats:
        """The whole crowd's error rates [truth, label]. They mean something only if the labels are informative."""
        return np.asarray(self.overall.confusion[0])

    @property
    def labels_are_informative(self) -> bool:
        return bool(self.overall.informative[0])

    @property
    def labels_are_permuted(self) -> bool:
        return bool(self.overall.permuted[0])


class _GoldEvidence(NamedTuple):
    shares: Floats  # [K]
    worth: float


class _LabelEvidence(NamedTuple):
    """What the labels outside each fold say."""

    shares: Floats  # [F, K]
    worth: Floats  # [F]
    misfit: bool = False


@dataclass(frozen=True)
class _Estimate:
    source: PriorSource
    for_mechanism: Floats | None
    overall: Beliefs
    worth: float
    by_labels_alone: Floats | None  # the shares [K], where the labels can show them
    misfit: bool = False


def estimated_prior(
    folds: Folds, names: Sequence[str], labels: Labels, gold: Gold, orientation: Orientation, confidence: float
) -> Prior:
    """The prior of a job for which none was given, with Wilson's interval for a sample of its worth."""
    chosen = _best_estimate(labels, folds, orientation, gold)
    shares = chosen.overall.prior[0]
    low, high = wilson(shares, np.maximum(chosen.worth, 1e-9), confidence)

    parts = {}
    if len(gold.task):
        parts["gold"] = shares_of(totals(gold.truth, None, labels.classes))
    if chosen.by_labels_alone is not None:
        parts["labels"] = chosen.by_labels_alone

    # Where tasks have no true classes, more gold would not narrow the interval of their shares.
    warnings = [] if chosen.misfit else _warn_if_wide(names, low, high)
    if "gold" in parts and "labels" in parts:
        warnings += _warn_if_apart(names, parts["labels"], parts["gold"], len(gold.task), shares)
    if chosen.source == "estimated" and has_few_triples(labels):
        warnings.append(_few_triples_warning(labels))
    return Prior(chosen.source, chosen.for_mechanism, chosen.overall, (low, high), parts, warnings, chosen.misfit)


def _best_estimate(labels: Labels, folds: Folds, orientation: Orientation, gold: Gold) -> _Estimate:
    # An orientation by triples compares them with the prior, so the prior cannot also come from them.
    labels_show_shares = not orientation.needs_triples and (labels.classes > 2 or labels.per_task.max() > 2)
    if not labels_show_shares:
        return _from_gold_alone(labels, orientation, gold)
    if not len(gold.task) and not has_few_triples(labels):
        return _from_triples_alone(labels, orientation, gold)
    return _from_labels_and_gold(labels, folds, orientation, gold)


def _from_gold_alone(labels: Labels, orientation: Orientation, gold: Gold) -> _Estimate:
    require(
        len(set(gold.truth)) > 1,
        "The prior cannot be estimated: that takes tasks with three labels (and no orientation: triples), or gold of "
        f"more than one class. Give {option('prior')}, the share of tasks that are positive, or in each class.",
    )
    by_gold = _gold_evidence(labels, gold, weights=None)
    shares = shares_of(bounded(by_gold.shares))
    overall = estimate_from_all(labels, shares, orientation, gold)
    return _Estimate("gold", shares, overall, by_gold.worth, by_labels_alone=None)


def _from_triples_alone(labels: Labels, orientation: Orientation, gold: Gold) -> _Estimate:
    """The mechanism makes this same estimate for each fold, so it is given no shares."""
    overall = estimate_from_all(labels, None, orientation, gold)
    worth = _worth_of_triples(labels, overall)[0]
    return _Estimate("estimated", None, overall, worth, by_labels_alone=overall.prior[0], misfit=_is_misfit(overall))


def _from_labels_and_gold(labels: Labels, folds: Folds, orientation: Orientation, gold: Gold) -> _Estimate:
    by_gold = _gold_evidence(labels, gold, _gold_weights(labels, gold))
    nothing_left_out = Folds.leaving_nothing_out(labels.task, labels.tasks)
    by_labels = _label_evidence(labels, nothing_left_out, orientation, gold)

    source: PriorSource
    if len(gold.task) == labels.tasks:
        source = "gold"
        shares = shares_of(bounded(by_gold.shares))
        for_mechanism = shares
    else:
        source = "estimated"
        shares = _weighed_together(by_labels, by_gold)[0]
        # A worker's own labels must not move the prior that prices them, so each fold has its own.
        for_mechanism = _weighed_together(_label_evidence(labels, folds, orientation, gold), by_gold)

    overall = estimate_from_all(labels, shares, orientation, gold)
    worth = by_gold.worth + by_labels.worth[0]
    return _Estimate(
        source, for_mechanism, overall, worth, by_labels_alone=by_labels.shares[0], misfit=by_labels.misfit
    )


def _weighed_together(by_labels: _LabelEvidence, by_gold: _GoldEvidence) -> Floats:
    """The mean [F, K] of the two estimates, each weighted by its worth."""
    weight_of_labels = ratio(by_labels.worth, by_labels.worth + by_gold.worth)
    shares = by_gold.shares + (by_labels.shares - by_gold.shares) * weight_of_labels[:, None]
    return shares_of(bounded(shares))


def _gold_evidence(labels: Labels, gold: Gold, weights: Floats | None) -> _GoldEvidence:
    """A sample of n of the T tasks is worth n / (1 − n/T), since gold for every task leaves nothing to estimate."""
    counts = totals(gold.truth, weights, labels.classes)
    share_without_gold = max(1 - counts.sum() / labels.tasks, 1e-12)
    return _GoldEvidence(shares_of(counts), counts.sum() / share_without_gold)


def _gold_weights(labels: Labels, gold: Gold) -> Floats:
    """How far each gold task can stand for the job, from 0 to 1.

    A control task, which goes to far more workers than the rest, is picked by hand and often to balance the classes.
    """
    gold_sizes = labels.per_task[gold.task]
    other_sizes = np.delete(labels.per_task, gold.task)
    if len(other_sizes) and has_few_triples(labels):
        # In such a job every gold task with three labels may be a control.
        return np.asarray(gold_sizes <= 2, dtype=float)

    triple_sizes = other_sizes[other_sizes > 2]
    usual_size = np.median(triple_sizes) if len(triple_sizes) else np.inf
    is_control = gold_sizes > _CONTROL_SIZE * usual_size
    weight_of_control = _MOST_WORTH_OF_CONTROLS / (_MOST_WORTH_OF_CONTROLS + is_control.sum())
    return np.where(is_control, weight_of_control, 1.0)


def _label_evidence(labels: Labels, folds: Folds, orientation: Orientation, gold: Gold) -> _LabelEvidence:
    if not has_few_triples(labels):
        beliefs = estimate(labels, folds, None, orientation, gold)
        return _LabelEvidence(beliefs.prior, _worth_of_triples(labels, beliefs), _is_misfit(beliefs))

    shares, variance = corrected_shares(labels, folds, orientation, gold)
    variance_of_one_task = shares * (1 - shares)
    relative_variance = variance.sum(axis=1) / variance_of_one_task.sum(axis=1)
    return _LabelEvidence(shares, 1 / (relative_variance + 1 / _MOST_WORTH_OF_TRIPLES))


def _is_misfit(beliefs: Beliefs) -> bool:
    return bool(np.any(beliefs.misfit))


def _worth_of_triples(labels: Labels, beliefs: Beliefs) -> Floats:
    """The worth [F] of the prior that comes from the skew of triples (see mechanism/prior.py).

    Take each class against the rest. One gold task has the variance v = p(1 − p). Let r be a label's ratio of noise
    to signal. By the delta method, the estimate from n tasks has the variance

        v / n + (vr)² × (9 / pairs + 4vr / triples)

    A floor is added for workers who err together, and the worth is v over that variance, both summed over classes.
    """
    # Beyond two classes, the mechanism falls back on the labels' plain shares, which are worth a little.
    least_worth = float(labels.classes) if labels.classes > 2 else 0.0
    sizes = labels.per_task[labels.per_task > 2]
    if not len(sizes):
        return np.full(len(beliefs.prior), least_worth)

    # As in the estimate itself, a task with very many labels counts for no more than a usual one.
    sizes = np.minimum(sizes, np.median(sizes))
    pairs = np.sum(sizes * (sizes - 1) / 2)
    triples = np.sum(sizes * (sizes - 1) * (sizes - 2) / 6)

    label_shares = (beliefs.prior[:, None] @ beliefs.confusion)[:, 0]
    signal = np.maximum(np.diagonal(beliefs.pairs.covariance, axis1=1, axis2=2), 1e-9)
    noise_ratio = np.maximum(label_shares * (1 - label_shares) / signal - 1, 0)

    variance_of_one_task = beliefs.prior * (1 - beliefs.prior)
    from_tasks = variance_of_one_task * (1 / len(sizes) + 1 / _MOST_WORTH_OF_TRIPLES)
    noise = variance_of_one_task * noise_ratio
    from_labels = noise**2 * (9 / pairs + 4 * noise / triples)
    worth = ratio(variance_of_one_task.sum(axis=1), (from_tasks + from_labels).sum(axis=1))
    return np.asarray(np.maximum(worth * beliefs.informative, least_worth))


def _warn_if_wide(names: Sequence[str], low: Floats, high: Floats) -> list[str]:
    width = high - low
    worst = _class_to_mention(width)
    if width[worst] > _WIDE_INTERVAL:
        return [
            f"The share of '{names[worst]}' tasks has a wide interval, from {low[worst]:.2f} to {high[worst]:.2f}. "
            f"Give {option('prior')} if you know it, or {option('gold')} for more tasks."
        ]
    return []


def _warn_if_apart(
    names: Sequence[str], by_labels: Floats, by_gold: Floats, gold_tasks: int, used: Floats
) -> list[str]:
    low, high = wilson(by_gold, gold_tasks, 1 - _FALSE_ALARM / len(names))
    beyond_luck = (by_labels < low) | (by_labels > high)
    gap = np.where(beyond_luck, np.abs(by_labels - by_gold), 0.0)
    worst = _class_to_mention(gap)
    if gap[worst] <= _LARGE_GAP:
        return []
    return [
        f"Gold and the labels disagree on the share of '{names[worst]}' tasks ({by_gold[worst]:.2f}, and "
        f"{by_labels[worst]:.2f} once workers' errors are allowed for), so {used[worst]:.2f} is used. Check that the "
        f"gold is a random sample, or give {option('prior')} if you know the share."
    ]


def _few_triples_warning(labels: Labels) -> str:
    return (
        f"Each class's share is estimated with the errors seen on only {np.sum(labels.per_task > 2):,} of the "
        f"{labels.tasks:,} tasks, which may be easier than the rest. Give {option('prior')} if you know it."
    )


def _class_to_mention(trouble: Floats) -> int:
    """The class with the most trouble [K]. Of two classes, messages always speak of the positive one."""
    if len(trouble) == 2:
        return 1
    return int(trouble.argmax())
