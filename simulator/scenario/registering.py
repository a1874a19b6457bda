"""Parts that users register themselves. Each is wrapped so that a fault in it is named, not passed on.

Arrays that the simulation still needs are handed over as copies, since a part may well write to them.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeVar

import numpy as np

from simulator.arrays import Floats, Ints, one_hot, pick, row_totals, shares_of
from simulator.errors import InputError, require
from simulator.learning.rules import RULES, LearningRule, WorkerView
from simulator.mechanism.facts import Facts
from simulator.mechanism.learners import LEARNERS, from_estimator
from simulator.mechanism.references import REFERENCES, ReferenceRule, References
from simulator.mechanism.scores import SCORES, Score
from simulator.mechanism.view import PrincipalView
from simulator.world.desk import Desk
from simulator.world.strategies import CONSTANT, STRATEGIES, Strategy, Work

Function = TypeVar("Function", bound=Callable[..., Any])
Decorator = Callable[[Function], Function]


@contextmanager
def _blamed_on(part: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{part} failed: {type(error).__name__}: {error}") from error


def _numbers(values: Any, shape: tuple[int, ...], part: str, lowest: float = 0.0) -> Floats:
    found = np.broadcast_to(np.asarray(values, dtype=float), shape)
    require(np.isfinite(found).all(), f"{part} gave NaN or infinity. Guard its divisions.")
    if (found < lowest - 1e-9).any():
        raise InputError(f"{part} gave {found.min():g}, below lowest={lowest:g}.")
    return found


def _rows(given: Any, count: int, classes: int, part: str) -> Floats:
    """[count, K], from such rows or from a class for each."""
    given = np.asarray(given)
    if given.ndim < 2 and given.dtype.kind in "biu":
        require((given < classes).all(), f"{part} gave class {given.max(initial=0)}, but the last is {classes - 1}.")
        return one_hot(np.broadcast_to(given.astype(int), count), classes)
    return _numbers(given, (count, classes), part)


def _described(function: Callable[..., Any], name: str) -> str:
    return (function.__doc__ or f"given by the rule '{name}'").strip().splitlines()[0].rstrip(".")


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
            with _blamed_on(part):
                return _numbers(function(*arguments), (length,), part, lowest)

        def prices(facts: Facts) -> Floats:
            labels, classes = len(facts.worker), range(facts.classes)
            return np.array([sum(facts.matching[:, z] * call(labels, r, z, facts) for z in classes) for r in classes]).T

        def scores(counts: Floats) -> Floats:
            return call(len(counts), counts.copy())

        score = Score(_described(function, name), lowest=lowest, own_code=function, settings=(lowest, per_worker))
        if per_worker:
            SCORES[name] = replace(score, per_worker=scores, compares=_Compares(scores))
        else:
            SCORES[name] = replace(score, per_label=prices, linear=True)
        return function

    return register


@dataclass(frozen=True)
class _Compares:
    """Finds out whether a worker's score depends on the others' counts, by changing those."""

    scores: Callable[[Floats], Floats]

    @cache  # noqa: B019  (a registered score lives as long as the process)
    def __call__(self, classes: int, workers: int) -> bool:
        rng, shape = np.random.default_rng(0), (min(workers, 1000), 2, classes, classes)
        for _ in range(8):
            counts, others = 1.0 + rng.poisson(
                20 * np.eye(classes) * rng.random((2, shape[0], 1, 1, 1)) + 3, (2, *shape)
            )
            kept = rng.random(shape[0]) < 0.5
            others[kept] = counts[kept]
            if not np.allclose(self.scores(counts)[kept], self.scores(others)[kept]):
                return True
        return False


@dataclass(frozen=True)
class Others:
    """What a user's own reference sees: everything but the labels of the workers whom it scores."""

    classes: int
    counts: Floats  # [T, K]: how often the others gave each class on each task
    prior: Floats  # [K]
    confusion: Floats  # [K, K]: the others', as estimated
    features: Floats | None  # [T, D]
    gold: Ints  # [T]: the truth, or −1


def register_reference(name: str, *, needs_gold: bool = False, needs_features: bool = False) -> Decorator[Function]:
    """A decorator that makes a function available as `reference: <name>`.

    The function takes `others` and returns each task's reference: a class (−1 for none), or votes [task, class].
    `others` has `counts` [task, class], `classes`, `prior`, `confusion`, `features` and `gold`.
    """
    REFERENCES.check_name(name)
    part = f"reference '{name}'"

    def register(function: Function) -> Function:
        def build(view: PrincipalView) -> References:
            labels, folds, beliefs, features = view.labels, view.folds, view.beliefs, view.known.features
            gold, votes = view.known.gold.by_task(labels.tasks), np.empty_like(labels.one_hot)
            for fold, own in enumerate(folds.members):
                tasks = labels.task[own]
                counts = labels.counts - row_totals(tasks, labels.one_hot[own], labels.tasks)
                others = Others(
                    labels.classes, counts @ beliefs.meaning[fold], beliefs.prior[fold], beliefs.confusion[fold],
                    None if features is None else features.T, gold,
                )  # fmt: skip
                with _blamed_on(part):
                    votes[own] = _rows(function(deepcopy(others)), labels.tasks, labels.classes, part)[tasks]
            share = pick(shares_of(row_totals(labels.worker, votes, labels.workers)), labels.worker)
            return References(votes, votes.sum(axis=1), lambda: share)

        REFERENCES[name] = ReferenceRule(
            _described(function, name), build, needs_gold=needs_gold, needs_features=needs_features, own_code=function
        )
        return function

    return register


def register_strategy(name: str, *, effort: float = 0.0, cost: float = 0.0) -> Decorator[Function]:
    """A decorator that offers a function to every worker as the strategy `name`.

    The function takes a `desk` and returns each label's report: a class, or chances [label, class]. A label costs
    `effort` times the group's cost of effort, plus `cost`. The desk has `look(errors)`, `glance()`, `classes`,
    `features`, `model_answer` and `worker`.
    """
    STRATEGIES.check_name(name)
    part = f"strategy '{name}'"
    require(not name.startswith(CONSTANT) and name != "mixed", f"{part}: that name is taken. Choose another.")
    require(0 <= effort < math.inf and 0 <= cost < math.inf, f"{part}: effort and cost must be 0 or more.")

    def register(function: Function) -> Function:
        def work(desk: Desk) -> Work:
            with _blamed_on(part):
                chances = _rows(function(desk), len(desk.task), desk.classes, part)
            require(np.allclose(chances.sum(axis=1), 1), f"{part} gave chances that do not sum to 1 for some label.")
            return Work(chances, effort)

        STRATEGIES[name] = Strategy(_described(function, name), work, cost=cost, own_code=function, settings=(effort,))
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

    def fit(data: Any) -> Any:
        with _blamed_on(f"learner '{name}'"):
            return learner.fit(data)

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
            with _blamed_on(part):
                chosen = np.broadcast_to(function(deepcopy(view), rng), len(view.current))
                allowed = (chosen >= 0) & (view.choices[chosen] | (chosen == view.current))
            require(allowed.all(), f"{part} chose a strategy that is not open. See view.choices.")
            return chosen

        RULES[name] = LearningRule(_described(function, name), choose, own_code=function)
        return function

    return register
