"""Gold that is bought after the labels are in, and stretched over every task by a model.

Each task is audited with a known chance π. A model guesses its class, with the chances g. The task's reference is

    g + (the truth's one-hot row − g) / π    if it was audited, and
    g                                        if it was not.

The mean of that is the truth, however poor the model. A better model only makes it less noisy (Angelopoulos and
others; Zrnic and Candès; docs/reference/mechanisms.md, "References").

Example. A task is positive, the model gives that a chance of 0.7, and π = 0.1. Its vote for the positive class is 0.7
nine times in ten, and 0.7 + 0.3 / 0.1 = 3.7 the tenth time. The mean is 1.
"""

import numpy as np

from simulator.arrays import Floats, one_hot, softmax
from simulator.mechanism.estimate import estimate_from_all
from simulator.mechanism.learners import with_intercept
from simulator.mechanism.solver import logistic
from simulator.mechanism.train import train_on_all
from simulator.mechanism.view import PrincipalView
from simulator.world.boundaries import margins
from simulator.world.labels import Gold
from simulator.world.tasks import standardise

# The next five values are judgements. They change how noisy the references are, and never their mean.
_UNSURE_SHARE = 0.1  # This share of the tasks gets the second half of the budget.
_FOLDS = 10
_FIT_TOLERANCE = 0.01
# These penalties are on the summed loss. There is little gold, so the model leans on the crowd's machine, which has
# seen every label, and needs much more evidence to use a feature directly.
_FEATURE_PENALTY = 1.0
_MACHINE_PENALTY = 0.003

_SURENESS_DECIMALS = 6  # Tasks whose sureness differs by rounding error alone keep their order.
_TINY = 1e-12  # This avoids dividing by 0 when every task is among the unsure.


def audited_truth(view: PrincipalView) -> Floats:
    """Audit some tasks, and return every task's reference [T, K]."""
    assert view.known.audit is not None
    logits = _logits_of_crowd_machine(view)
    auditable = slice(None) if view.known.auditable is None else view.known.auditable
    chances = np.zeros(view.labels.tasks)
    chances[auditable] = _audit_chances(margins(logits.T)[auditable], view.gold_budget)
    gold = view.known.audit(chances)

    centred_logits = logits - logits.mean(axis=1, keepdims=True)
    machine_output = standardise(centred_logits.T[1:])  # Centred logits sum to 0, so the first adds nothing.
    references = _guesses(view.design[:-1], machine_output, gold)
    errors = one_hot(gold.truth, view.labels.classes) - references[gold.task]
    references[gold.task] += errors / chances[gold.task, None]
    return references


def _logits_of_crowd_machine(view: PrincipalView) -> Floats:
    """The logits [T, K] of one machine trained on everyone's labels. Nobody need be left out, as it adds no bias."""
    labels = view.labels
    beliefs = estimate_from_all(labels, view.beliefs.prior.mean(axis=0))
    return train_on_all(view.design, labels.task, labels.one_hot, view.learner, view.l2, beliefs.targets[0])


def _audit_chances(sureness: Floats, budget: int) -> Floats:
    """π [T]: half of the budget is spread evenly, and half over the tasks on which the machine is least sure."""
    tasks = len(sureness)
    if budget >= tasks:
        return np.ones(tasks)
    unsure_count = max(round(_UNSURE_SHARE * tasks), 1)
    unsure = np.argsort(sureness.round(_SURENESS_DECIMALS), kind="stable")[:unsure_count]

    # An unsure task's chance cannot pass 1. What a large budget cannot spend there is spread evenly too.
    extra_from_half_budget = budget / 2 / unsure_count
    extra_that_reaches_1 = (1 - budget / tasks) / (1 - unsure_count / tasks + _TINY)
    extra = min(extra_from_half_budget, extra_that_reaches_1)
    chances = np.full(tasks, (budget - extra * unsure_count) / tasks)
    chances[unsure] += extra
    return np.asarray(np.minimum(chances, 1))


def _guesses(features: Floats, machine_output: Floats, gold: Gold) -> Floats:
    """g [T, K], by a softmax regression of the gold on the features [D, T] and the machine's output [K − 1, T].

    The reference is unbiased only if a task's guess does not depend on whether that task was audited. So the tasks are
    dealt into folds, and each fold is guessed by a fit to the gold outside it.
    """
    classes = len(machine_output) + 1
    design = with_intercept(np.concatenate([features, machine_output]))
    penalty = np.full(len(design), _MACHINE_PENALTY)  # The intercept gets the machine's light penalty too.
    penalty[: len(features)] = _FEATURE_PENALTY
    gold_columns = design[:, gold.task]
    gold_rows = one_hot(gold.truth, classes).T[1:]

    def fit_to(used: Floats, start: Floats) -> Floats:
        """Fit to the gold tasks for which `used` is 1."""
        cross_moment = (gold_rows * used) @ gold_columns.T
        return logistic.fit(logistic.Loss(gold_columns, used, cross_moment, penalty), start, _FIT_TOLERANCE)

    shared_start = fit_to(np.ones(len(gold.task)), start=np.zeros((classes - 1, len(design))))
    logits = np.zeros((classes, design.shape[1]))
    for fold in range(_FOLDS):
        outside_fold = gold.task % _FOLDS != fold
        weights = fit_to(outside_fold.astype(float), shared_start)
        logits[1:, fold::_FOLDS] = weights @ design[:, fold::_FOLDS]
    return softmax(logits.T)
