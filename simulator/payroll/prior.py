"""Each class's share of a real job's tasks: as given, or from triples and gold, weighed by their precision.

Precision is counted as *worth*: the number of random gold tasks that would be as precise.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from simulator.arrays import Floats, bounded, ratio, shares_of, totals
from simulator.equilibrium.intervals import wilson
from simulator.errors import require
from simulator.mechanism.estimate import Beliefs, estimate, estimate_from_all
from simulator.mechanism.folds import Folds
from simulator.mechanism.orientation import Orientation
from simulator.payroll.few_triples import corrected_shares, has_few_triples
from simulator.world.labels import Gold, Labels

_MOST_WORTH = 100  # of any number of triples: they take errors to be independent, and real workers err together
_CONTROLS_WORTH = 3  # of any number of control tasks: a share picked by hand is as far off as one drawn from 0 to 1
_WIDE, _APART = 0.3, 0.1


@dataclass(frozen=True)
class Prior:
    source: str  # given, estimated or gold
    priced: Floats | None  # [K], or [F, K] without each fold's own labels; None leaves it to the mechanism
    overall: Beliefs  # fold 0 has what all the labels show
    interval: tuple[Floats, Floats] | None = None
    parts: dict[str, Floats] = field(default_factory=dict)  # what the labels and gold say, each alone
    warnings: list[str] = field(default_factory=list)


def estimated_prior(
    folds: Folds, names: Sequence[str], labels: Labels, gold: Gold, orientation: Orientation, confidence: float
) -> Prior:
    from_labels = not orientation.needs_triples and (labels.classes > 2 or labels.per_task.max() > 2)
    require(
        from_labels or len(set(gold.truth)) > 1,
        "The prior cannot be estimated: that takes tasks with three labels (and no orientation: triples), or gold of "
        "more than one class. Give --prior, the share of tasks that are positive, or in each class.",
    )
    sample = totals(gold.truth, _weights(labels, gold) if from_labels else None, labels.classes)
    # Gold for every task leaves nothing to estimate, and gold for most leaves little.
    in_sample, gold_worth = shares_of(sample), sample.sum() / max(1 - sample.sum() / labels.tasks, 1e-12)

    few = from_labels and has_few_triples(labels)

    def with_gold(prior: Floats, worth: Floats) -> Floats:
        return shares_of(bounded(in_sample + (prior - in_sample) * ratio(worth, worth + gold_worth)[:, None]))

    parts = {"gold": shares_of(totals(gold.truth, None, labels.classes))} if len(gold.task) else {}
    priced: Floats | None = shares_of(bounded(in_sample))
    source, shares, worth = "gold", priced, gold_worth
    if from_labels:
        overall = estimate_from_all(labels, None, orientation, gold)
        whole = Folds.leaving_nothing_out(labels.task, labels.tasks)
        found, own = _corrected(labels, whole, orientation, gold) if few else (overall.prior, _worth(labels, overall))
        parts["labels"], worth = found[0], worth + own[0]
    if from_labels and not len(gold.task) and not few:
        source, priced = "estimated", None
    else:
        if from_labels and len(gold.task) < labels.tasks:
            source, shares = "estimated", with_gold(found, own)[0]
            priced = with_gold(*(_corrected if few else _by_triples)(labels, folds, orientation, gold))
        overall = estimate_from_all(labels, shares, orientation, gold)
    low, high = wilson(overall.prior[0], np.maximum(worth, 1e-9), confidence)
    warnings = _if_wide(names, low, high) + _if_apart(names, parts, len(gold.task), overall.prior[0])
    warnings += [
        f"Three labels or more are found on only {np.sum(labels.per_task > 2):,} of the {labels.tasks:,} tasks, "
        "which may be controls. So the prior rests on every task's labels, corrected by the errors on those few "
        "and on any gold, and is off if they are easier than the rest. Give --prior if you know it."
    ] * bool(few and source == "estimated")
    return Prior(source, priced, overall, (low, high), parts, warnings)


def _by_triples(labels: Labels, folds: Folds, orientation: Orientation, gold: Gold) -> tuple[Floats, Floats]:
    """The shares [F, K], and their worth [F]."""
    beliefs = estimate(labels, folds, None, orientation, gold)
    return beliefs.prior, _worth(labels, beliefs)


def _corrected(labels: Labels, folds: Folds, orientation: Orientation, gold: Gold) -> tuple[Floats, Floats]:
    prior, variance = corrected_shares(labels, folds, orientation, gold)
    return prior, 1 / (variance.sum(axis=1) / (prior * (1 - prior)).sum(axis=1) + 1 / _MOST_WORTH)


def _weights(labels: Labels, gold: Gold) -> Floats:
    """How far each gold task can stand for the job.

    A control task, which goes to far more workers than the rest, is picked by hand and often to balance the classes.
    """
    others = np.delete(labels.per_task, gold.task)
    if len(others) and has_few_triples(labels):  # there the controls tell the errors, and the rest the shares
        return np.asarray(labels.per_task[gold.task] <= 2, dtype=float)
    usual = np.median(others[others > 2]) if (others > 2).any() else np.inf
    control = labels.per_task[gold.task] > 2 * usual
    return np.where(control, _CONTROLS_WORTH / (_CONTROLS_WORTH + control.sum()), 1.0)


def _worth(labels: Labels, beliefs: Beliefs) -> Floats:
    """[F], of the prior from triples: the delta method's variance of the skew, for each class against the rest."""
    least = np.full(
        len(beliefs.prior), float(labels.classes if labels.classes > 2 else 0)
    )  # of the labels' plain shares
    sizes = labels.per_task[labels.per_task > 2]
    if not len(sizes):
        return least
    sizes = np.minimum(sizes, np.median(sizes))
    pairs, triples = np.sum(sizes * (sizes - 1) / 2), np.sum(sizes * (sizes - 1) * (sizes - 2) / 6)
    said, spread = (beliefs.prior[:, None] @ beliefs.confusion)[:, 0], beliefs.prior * (1 - beliefs.prior)
    signal = np.maximum(np.diagonal(beliefs.pairs.covariance, axis1=1, axis2=2), 1e-9)
    noise = np.maximum(said * (1 - said) / signal - 1, 0)
    variance = spread * (1 / len(sizes) + 1 / _MOST_WORTH) + (spread * noise) ** 2 * (
        9 / pairs + 4 * spread * noise / triples
    )
    return np.asarray(np.maximum(ratio(spread.sum(axis=1), variance.sum(axis=1)) * beliefs.informative, least))


def _if_wide(names: Sequence[str], low: Floats, high: Floats) -> list[str]:
    worst = _largest(high - low)
    return [
        f"The prior is uncertain: its interval for '{names[worst]}' is wide, from {low[worst]:.2f} to "
        f"{high[worst]:.2f}. Give --prior if you know it, or --gold for more tasks, drawn at random."
    ] * bool(high[worst] - low[worst] > _WIDE)


def _if_apart(names: Sequence[str], parts: dict[str, Floats], gold_tasks: int, used: Floats) -> list[str]:
    if len(parts) < 2:
        return []
    labels, gold = parts["labels"], parts["gold"]
    low, high = wilson(gold, gold_tasks, 1 - 0.02 / len(names))
    gaps = np.abs(labels - gold) * ((labels < low) | (labels > high))
    worst = _largest(gaps)
    return [
        f"Gold and the labels disagree about the prior: the share of '{names[worst]}' is {gold[worst]:.2f} in gold, "
        f"and {labels[worst]:.2f} by the labels. {used[worst]:.2f} is used. Either the gold is no random sample of "
        "the tasks, or the workers err together. Give --prior if you know it."
    ] * bool(gaps[worst] > _APART)


def _largest(values: Floats) -> int:
    """Of two classes, messages speak of the positive one."""
    return 1 if len(values) == 2 else int(values.argmax())
