"""What a pilot's labels and gold show about its tasks and its workers."""

from dataclasses import dataclass

import numpy as np

from simulator.answers.calibration import chance_right
from simulator.answers.dawid_skene import infer
from simulator.arrays import Floats, shares_of, totals
from simulator.mechanism import moments
from simulator.mechanism.confusion import confusion_from
from simulator.mechanism.folds import Folds
from simulator.mechanism.learners import LEARNERS
from simulator.mechanism.train import held_out
from simulator.planning.fit.predictability import machine_accuracy
from simulator.planning.fit.shared_errors import label_accuracy, shared_error_kinds
from simulator.planning.fit.workers import FittedGroup, fitted_groups, mean_confusion, with_mean_confusion
from simulator.tables.crowd.reading import Crowd
from simulator.world.labels import Labels
from simulator.world.randomness import Purpose, stream

# A scenario needs every class to occur, so a rarer one is raised to this share. The value is a judgement.
_LEAST_CLASS_SHARE = 0.002
# A judgement: the best answers' view of the crowd counts for this many pairs, so that very few pairs cannot decide.
_WEIGHT_OF_ANSWERS = 10


@dataclass(frozen=True)
class PilotEstimates:
    """Labels show how tasks look, and how workers report that. Only gold shows how often the looks mislead."""

    accuracy: float  # the best answers' mean chance of being right, which is steadier than their record on gold
    label_accuracy: float  # a single label's chance of being right
    right_on_gold: int  # the gold tasks whose best answer is right
    machine_accuracy: float | None  # None unless a machine predicts the answers beyond chance
    look_shares: Floats  # [K]: the share of tasks that look like each class
    error_kinds: Floats  # [K, K]: the share of misleading tasks with each truth and each look
    groups: list[FittedGroup]


def estimate_pilot(crowd: Crowd) -> PilotEstimates:
    """Infer the best answers as `pay` does, and read the estimates from them."""
    machine = None
    if crowd.features is not None:
        learner = LEARNERS["logistic"]
        machine = held_out(crowd.features, learner, learner.default_l2, stream(1, Purpose.MECHANISM))
    answers = infer(crowd.labels, machine)

    gold = crowd.gold
    chances = chance_right(answers.best, answers.probability, gold)
    look_shares = shares_of(np.maximum(answers.probability.mean(axis=0), _LEAST_CLASS_SHARE))
    return PilotEstimates(
        accuracy=float(chances.mean()),
        label_accuracy=label_accuracy(crowd.labels, answers, chances, gold),
        right_on_gold=int(np.sum(answers.best[gold.task] == gold.truth)),
        machine_accuracy=machine_accuracy(answers, chances, gold) if answers.machine_helps else None,
        look_shares=look_shares,
        error_kinds=shared_error_kinds(answers, gold, look_shares),
        groups=fitted_groups(crowd.labels, answers),
    )


def matched_to_pairs(groups: list[FittedGroup], labels: Labels, look_shares: Floats) -> list[FittedGroup]:
    """Adjust the groups so that they give each class as often as the real crowd, and agree in pairs as often.

    The mechanism's own estimator gives the confusion that does this. It works on folds, so here it gets a single one.
    """
    pairs = moments.pairs(labels, Folds.leaving_nothing_out(labels.task, labels.tasks))
    label_shares = shares_of(totals(labels.value, None, labels.classes))
    from_answers = mean_confusion(groups)
    guide = from_answers - label_shares  # chooses among the confusions that explain the pairs equally well
    (from_pairs,) = confusion_from(
        pairs.covariance[:1], label_shares[None], look_shares[None], pairs.count[:1], guide[None]
    )
    trust_in_pairs = pairs.count[0] / (pairs.count[0] + _WEIGHT_OF_ANSWERS)
    return with_mean_confusion(groups, from_answers + trust_in_pairs * (from_pairs - from_answers))
