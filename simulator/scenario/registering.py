"""Parts that users register themselves. Each function is fitted to the interface of the built-in parts of its kind.

Arrays that the simulation still needs are handed over as copies, since a part may well write to them.
"""

import math
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeVar

import numpy as np

from simulator.arrays import Floats, Ints, draw_classes, one_hot, pick, row_totals, shares_of
from simulator.errors import require
from simulator.learning.rules import RULES, LearningRule, WorkerView
from simulator.mechanism.facts import Facts
from simulator.mechanism.learners import LEARNERS, Predictor, from_estimator
from simulator.mechanism.references import REFERENCES, ReferenceRule, References
from simulator.mechanism.scores import SCORES, Score
from simulator.mechanism.solver.training_set import TrainingSet
from simulator.mechanism.view import PrincipalView
from simulator.scenario.guards import blamed_on, checked_numbers, checked_weights
from simulator.world.desk import Desk
from simulator.world.strategies import CONSTANT, STRATEGIES, Strategy, Work

Function = TypeVar("Function", bound=Callable[..., Any])
Decorator = Callable[[Function], Function]

# A score is tried on random counts to learn whether it compares workers. More trials and more workers make a miss
# less likely, and these few keep the check quick.
_TRIALS = 8
_MOST_TRIAL_WORKERS = 1000
# The mean counts of a trial: every pair of answers is common, and agreement is commoner, by a worker's skill.
_TRIAL_COUNT = 3
_MOST_EXTRA_AGREEMENTS = 20


def _description(function: Callable[..., Any], name: str) -> str:
    """The first line of the function's docstring, if it has one."""
    text = function.__doc__ or f"given by the rule '{name}'"
    first_line = text.strip().splitlines()[0]
    return first_line.rstrip(".")


def register_score(name: str, *, lowest: float = 0.0, per_worker: bool = False) -> Decorator[Function]:
    """A decorator that makes a function available as `score: <name>`.

    The function takes `(report, reference, facts)`, where the first two are classes' numbers, and returns the pay for
    that pair: a number, or an array with an entry per label. `facts.prior(answer)`, `facts.share(answer)`
    and `facts.error_rate(truth)` are such arrays. With `per_worker`, it takes joint counts indexed
    [worker, half, report, reference] and returns each worker's score. It may never go below `lowest`.
    """
    SCORES.check_name(name)
    part = f"score '{name}'"
    require(math.isfinite(lowest), f"{part}: lowest must be a finite number.")

    def register(function: Function) -> Function:
        def call(length: int, *arguments: Any) -> Floats:
            with blamed_on(part):
                return checked_numbers(function(*arguments), (length,), part, lowest)

        def price_of(report: int, facts: Facts) -> Floats:
            """Each label's pay for this report, summed over the references' answers with their weights."""
            labels = len(facts.worker)
            price = np.zeros(labels)
            for reference in range(facts.classes):
                price += facts.matching[:, reference] * call(labels, report, reference, facts)
            return price

        def prices(facts: Facts) -> Floats:
            by_report = [price_of(report, facts) for report in range(facts.classes)]
            return np.array(by_report).T  # [label, report]

        def worker_scores(counts: Floats) -> Floats:
            return call(len(counts), counts.copy())

        score = Score(_description(function, name), lowest=lowest, own_code=function, settings=(lowest, per_worker))
        if per_worker:
            SCORES[name] = replace(score, per_worker=worker_scores, compares=_ComparesWorkers(worker_scores))
        else:
            SCORES[name] = replace(score, per_label=prices, linear=True)
        return function

    return register


@dataclass(frozen=True)
class _ComparesWorkers:
    """Finds out whether a worker's score depends on the others' counts, by changing those and watching the score."""

    worker_scores: Callable[[Floats], Floats]

    @cache  # noqa: B019  (a registered score lives as long as the process)
    def __call__(self, classes: int, workers: int) -> bool:
        rng = np.random.default_rng(0)
        workers = min(workers, _MOST_TRIAL_WORKERS)
        for _ in range(_TRIALS):
            counts, changed_counts = _two_random_crowds(classes, workers, rng)
            is_unchanged = rng.random(workers) < 0.5
            changed_counts[is_unchanged] = counts[is_unchanged]
            before = self.worker_scores(counts)[is_unchanged]
            after = self.worker_scores(changed_counts)[is_unchanged]
            if not np.allclose(before, after):
                return True
        return False


def _two_random_crowds(classes: int, workers: int, rng: np.random.Generator) -> Floats:
    """Joint counts [crowd, worker, half, report, reference]. None is 0, so a score may divide by them."""
    skill = rng.random((2, workers, 1, 1, 1))
    mean_counts = _MOST_EXTRA_AGREEMENTS * np.eye(classes) * skill + _TRIAL_COUNT
    counts = 1 + rng.poisson(mean_counts, (2, workers, 2, classes, classes))
    return counts.astype(float)


@dataclass(frozen=True)
class Others:
    """What a user's own reference sees: everything but the labels of the workers whom it scores."""

    classes: int
    counts: Floats  # [task, class]: how often the others gave each class on each task
    prior: Floats  # [class]
    confusion: Floats  # [truth, report]: the others' confusion matrix, as estimated
    features: Floats | None  # [task, feature]
    gold: Ints  # [task]: the truth where it is known, and −1 elsewhere


def _others_of(fold: int, view: PrincipalView) -> Others:
    """The batch without this fold's labels. They are left out by subtracting them from the totals."""
    labels = view.labels
    beliefs = view.beliefs
    features = view.known.features
    in_fold = view.folds.members[fold]
    counts_of_fold = row_totals(labels.task[in_fold], labels.one_hot[in_fold], labels.tasks)
    counts_of_others = labels.counts - counts_of_fold
    return Others(
        classes=labels.classes,
        counts=counts_of_others @ beliefs.meaning[fold],  # labels that were found permuted are turned back
        prior=beliefs.prior[fold],
        confusion=beliefs.confusion[fold],
        features=None if features is None else features.T,
        gold=view.known.gold.by_task(labels.tasks),
    )


def register_reference(name: str, *, needs_gold: bool = False, needs_features: bool = False) -> Decorator[Function]:
    """A decorator that makes a function available as `reference: <name>`.

    The function takes `others` and returns each task's reference: a class (−1 for none), or votes [task, class].
    `others` has `counts` [task, class], `classes`, `prior`, `confusion`, `features` and `gold`.
    """
    REFERENCES.check_name(name)
    part = f"reference '{name}'"

    def register(function: Function) -> Function:
        def build(view: PrincipalView) -> References:
            labels = view.labels
            votes = np.empty_like(labels.one_hot)  # [label, class]
            for fold, in_fold in enumerate(view.folds.members):
                others = deepcopy(_others_of(fold, view))
                with blamed_on(part):
                    votes_by_task = checked_weights(function(others), labels.tasks, labels.classes, part)
                votes[in_fold] = votes_by_task[labels.task[in_fold]]
            # Some scores ask how common each class is among the references of a label's worker.
            shares_by_worker = shares_of(row_totals(labels.worker, votes, labels.workers))
            shares_by_label = pick(shares_by_worker, labels.worker)
            return References(votes, votes.sum(axis=1), lambda: shares_by_label)

        REFERENCES[name] = ReferenceRule(
            _description(function, name), build, needs_gold=needs_gold, needs_features=needs_features, own_code=function
        )
        return function

    return register


def register_strategy(name: str, *, effort: float = 0.0, cost: float = 0.0) -> Decorator[Function]:
    """A decorator that offers a function to every worker as the strategy `name`.

    The function takes a `desk` and returns each label's report: a class, or chances [label, class]. A label costs
    `effort` times the group's cost of effort, plus `cost`. The desk has `look(errors)`, `glance()`, `signal()`,
    `classes`, `features`, `model_answer` and `worker`.

    Nothing checks that `effort` is enough for the accuracy that `look(errors)` is asked for. The chances that `look`
    returns also give the truth away, so a strategy that decides by what it saw must use `signal()`, the classes that
    were really seen with effort.
    """
    STRATEGIES.check_name(name)
    part = f"strategy '{name}'"
    is_reserved = name.startswith(CONSTANT) or name == "mixed"
    require(not is_reserved, f"{part}: that name is taken. Choose another.")
    require(0 <= effort < math.inf and 0 <= cost < math.inf, f"{part}: effort and cost must be 0 or more.")

    def register(function: Function) -> Function:
        def work(desk: Desk) -> Work:
            own_desk = replace(desk)
            with blamed_on(part):
                chances = checked_weights(function(own_desk), len(desk.task), desk.classes, part)
            require(np.allclose(chances.sum(axis=1), 1), f"{part} gave chances that do not sum to 1 for some label.")
            if own_desk.signal_was_read:
                # The desk would draw from these chances with the luck that drew the signal, which would skew them.
                chances = one_hot(draw_classes(chances, desk.luck), desk.classes)
            return Work(chances, effort)

        STRATEGIES[name] = Strategy(
            _description(function, name), work, cost=cost, own_code=function, settings=(effort,)
        )
        return function

    return register


def register_learner(name: str, estimator: Any) -> None:
    """Make a scikit-learn regressor or classifier available as `learner: <name>`."""
    from sklearn.base import is_classifier, is_regressor

    LEARNERS.check_name(name)
    is_estimator = hasattr(estimator, "get_params") and not isinstance(estimator, type)
    require(
        is_estimator and (is_regressor(estimator) or is_classifier(estimator)),
        f"learner '{name}' must be a scikit-learn regressor or classifier, such as Ridge().",
    )
    learner = from_estimator(estimator)

    def fit(training_set: TrainingSet) -> Predictor:
        with blamed_on(f"learner '{name}'"):
            return learner.fit(training_set)

    LEARNERS[name] = replace(learner, fit=fit)


def register_rule(name: str) -> Decorator[Function]:
    """A decorator that makes a function available as `dynamics.rule: <name>`.

    The function takes `(view, rng)` and returns the number of each revising worker's next strategy. `view` has
    `current` [worker], `utility` and `total` [worker, strategy], and `choices` [strategy], the ones that are open.
    """
    RULES.check_name(name)
    part = f"rule '{name}'"

    def register(function: Function) -> Function:
        def choose(view: WorkerView, rng: np.random.Generator) -> Ints:
            with blamed_on(part):
                chosen = np.broadcast_to(function(deepcopy(view), rng), len(view.current))
                is_open = view.choices[chosen]
                stays = chosen == view.current
                allowed = (chosen >= 0) & (is_open | stays)
            require(allowed.all(), f"{part} chose a strategy that is not open. See view.choices.")
            return chosen

        RULES[name] = LearningRule(_description(function, name), choose, own_code=function)
        return function

    return register
