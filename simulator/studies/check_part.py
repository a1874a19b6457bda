"""The promises that every score, reference, learner, strategy and rule must keep, whether built in or a user's own."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from simulator.arrays import TIE, Floats, Ints
from simulator.equilibrium.intervals import standard_error
from simulator.errors import InputError, suggest
from simulator.learning.rules import LearningRule, WorkerView
from simulator.market import open_market
from simulator.market.batch import Batch
from simulator.market.game import Game
from simulator.market.searching import search
from simulator.mechanism.references import REFERENCES
from simulator.mechanism.scores import SCORES
from simulator.scenario.scenario import load
from simulator.scenario.values import PLUGGABLE
from simulator.world.desk import Work
from simulator.world.strategies import CONSTANT, STRATEGIES

# A small world with all that a part may need: peers, features, gold, a model's answers and every strategy.
_WORLD = {
    "tasks.count": 300,
    "tasks.features": 2,
    "workers.count": 6,
    "workers.error": 0.15,
    "workers.shirk_error": 0.45,
    "assignment.overlap": 0.6,
    "assignment.copies": 3,
    "mechanism.gold": 60,
    "shortcut": {},
    "opponents": {"check_unsure": 0.3, "self_trained": 0.3, "spot_gold": 0.5},
}

# Expected prices are compared over enough batches to show a plain bias, and few enough to keep the check quick. The
# margin is wide, so that chance almost never fails a sound part.
_AUDITED_BATCHES = 30
_STANDARD_ERRORS = 4

# A learner may make this share of the errors of the best constant answer. It need only learn, not learn well.
_SHARE_OF_CONSTANT_ERRORS = 0.75

# A rule is tried where all strategies tie, on ordinary utilities, and on ones that would overflow an exponential.
_UTILITY_SCALES = (0, 1, 1e6)
_CROWD_SIZE = 20
_ROUNDS_SO_FAR = 5
_LURE = 10  # standard deviations by which the strategies that are not open pay best

_SAME_SEED = "the same seed gives the same result"


class Finding(NamedTuple):
    promise: str  # It completes "… breaks the promise that …".
    kept: bool | np.bool_


def check_part(name: str, classes: Sequence[int] = (2, 3)) -> list[str]:
    """Try the part of this name on small worlds with these numbers of classes, and list the promises that it keeps.

    The first that it breaks raises `InputError`.
    """
    kinds = [registry.kind for registry in PLUGGABLE if name in registry]
    if not kinds:
        known_names = [known for registry in PLUGGABLE for known in (*registry.own, *registry)]
        raise InputError(f"No part is named '{name}'. {suggest(name, known_names)}")

    promises = []
    for kind, class_count in product(kinds, classes):
        for promise, kept in _CHECKS[kind](name, class_count):
            if not kept:
                raise InputError(f"With {class_count} classes, {kind} '{name}' breaks the promise that {promise}.")
            if promise not in promises:
                promises.append(promise)
    return promises


def _small_game(classes: int, **mechanism: str) -> Game:
    mechanism_keys = {f"mechanism.{key}": value for key, value in mechanism.items()}
    return load({}, _WORLD | {"tasks.classes": classes} | mechanism_keys).game


# Scores, references and learners


def _check_score(name: str, classes: int) -> Iterator[Finding]:
    yield from _check_mechanism(_small_game(classes, score=name, reference="peer"))
    score = SCORES[name]
    if not score.by_pair and not score.undoes_errors:
        yield from _check_mechanism(_small_game(classes, score=name, reference="machine"))


def _check_reference(name: str, classes: int) -> Iterator[Finding]:
    yield from _check_mechanism(_small_game(classes, score="prior_scaled", reference=name))
    if not REFERENCES[name].audits:
        # This score reads how common each reference is, which must not depend on the worker's reports either.
        yield from _check_mechanism(_small_game(classes, score="peer_truth", reference=name))


def _check_learner(name: str, classes: int) -> Iterator[Finding]:
    game = _small_game(classes, learner=name)
    yield from _check_mechanism(game)
    with open_market(game) as market:
        machine_errors = 1 - market.play_batch(0).machine_accuracy
    constant_errors = 1 - game.world.source.prior.max()
    learns = machine_errors < _SHARE_OF_CONSTANT_ERRORS * constant_errors
    yield Finding("it learns: its errors are well below those of the best constant answer", learns)


def _check_mechanism(game: Game) -> Iterator[Finding]:
    """Try the whole mechanism on a crowd that tries, a crowd that shirks, and a crowd that gives one answer."""
    constant_answer = next(name for name in game.names if name.startswith(CONSTANT))
    for profile in ("effort", "shirk", constant_answer):
        yield from _check_profile(game, profile)
    if game.mechanism.reference.audits:
        yield _check_expected_prices(game)


def _check_profile(game: Game, profile: str) -> Iterator[Finding]:
    played, altered = _played_and_altered(game, profile)
    prices = _first_workers_prices(played)
    yield Finding("scores are finite", np.isfinite(prices).all() and np.isfinite(played.scores).all())

    points = np.concatenate([played.settlement.points, altered.settlement.points])
    yield Finding("no score is below the lowest", (points > -TIE).all())

    played_again, _ = _played_and_altered(game, profile)
    yield Finding(_SAME_SEED, np.array_equal(prices, _first_workers_prices(played_again)))

    if game.mechanism.reference.audits:
        return  # The reports help to choose what is audited, so only the expected prices can stay the same.
    is_first_worker = played.labels.worker == 0
    votes = played.assessment.references.votes[is_first_worker]
    altered_votes = altered.assessment.references.votes[is_first_worker]
    yield Finding("a worker's reports never move that worker's references", np.allclose(votes, altered_votes))

    if game.mechanism.score.compares(game.world.classes, game.worker_count):
        return  # A score that ranks workers moves with the others' scores, and one worker's reports do move those.
    altered_prices = _first_workers_prices(altered)
    yield Finding("a worker's reports never move that worker's prices", np.allclose(prices, altered_prices))


def _check_expected_prices(game: Game) -> Finding:
    changes = []
    for number in range(_AUDITED_BATCHES):
        played, altered = _played_and_altered(game, "effort", number)
        changes.append(_first_workers_prices(altered) - _first_workers_prices(played))
    margin = _STANDARD_ERRORS * standard_error(np.array(changes)) + TIE
    unmoved = np.abs(np.mean(changes, axis=0)) <= margin
    return Finding("a worker's reports never move that worker's expected prices", unmoved.all())


def _played_and_altered(game: Game, profile: str, number: int = 0) -> tuple[Batch, Batch]:
    """Play one batch, and then score it again with every report of the first worker changed."""
    with open_market(game) as market:
        market.seat(profile)
        played = market.play_batch(number)
        labels = played.labels
        other_class = (labels.value + 1) % labels.classes
        altered_reports = np.where(labels.worker == 0, other_class, labels.value)
        altered = market.play(played.dealt, replace(labels, value=altered_reports))
    return played, altered


def _first_workers_prices(batch: Batch) -> Floats:
    """Return what the first worker would score by the truth, by a wrong class, and by each constant answer."""
    truth = batch.dealt.truth
    classes = batch.labels.classes
    constant_answers = [np.full_like(truth, answer) for answer in range(classes)]
    possible_reports = [truth, (truth + 1) % classes, *constant_answers]
    return np.array([batch.assessment.scorer.scores(reports)[0] for reports in possible_reports])


# Strategies


def _check_strategy(name: str, classes: int) -> Iterator[Finding]:
    game = _small_game(classes)
    if STRATEGIES[name].is_searched:
        game = replace(game, strategies={**game.strategies, name: STRATEGIES[name]})
    if name not in game.strategies:
        return  # Some strategies are offered only with more classes.
    work = _work_on_first_batch(game, name)
    are_chances = (work.chances >= 0).all() and np.allclose(work.chances.sum(axis=-1), 1)
    yield Finding("chances are 0 or more and sum to 1", are_chances)
    yield Finding("effort is 0 or more", np.all(np.greater_equal(work.effort, 0)))
    work_again = _work_on_first_batch(game, name)
    yield Finding(_SAME_SEED, np.array_equal(work.chances, work_again.chances))


def _work_on_first_batch(game: Game, strategy: str) -> Work:
    with open_market(game) as market:
        if game.searched:
            market.follow(search([market.play_batch(1)]).best_paid(game))
        (desk,) = market.deal(0).desks
        return market.strategies[game.strategy_indices[strategy]].work(desk)


# Learning rules


def _check_rule(name: str, classes: int) -> Iterator[Finding]:
    game = load({}, {"tasks.classes": classes, "dynamics.rule": name}).game
    rng = np.random.default_rng(0)
    crowd = rng.choice(np.flatnonzero(game.choices), _CROWD_SIZE)
    for scale in _UTILITY_SCALES:
        noise = rng.standard_normal((len(crowd), len(game.strategies)))
        utility = scale * np.where(game.choices, noise, noise + _LURE)
        views = _views(game, crowd, utility)
        chosen = _choose_for_each(game.dynamics.rule, views)
        yield Finding("it chooses only strategies that are open", game.choices[chosen].all())
        chosen_again = _choose_for_each(game.dynamics.rule, views)
        yield Finding(_SAME_SEED, np.array_equal(chosen, chosen_again))


def _views(game: Game, crowd: Ints, utility: Floats) -> list[WorkerView]:
    """Give each worker a view of their own, as the model does, from what they play [W] and their utility [W, S]."""
    return [
        WorkerView(
            current=crowd[[worker]],
            utility=utility[[worker]],
            total=_ROUNDS_SO_FAR * utility[[worker]],
            choices=game.choices,
            start=game.choices / game.choices.sum(),
            tolerance=0.0,
            rate=1.0,
            crowd=crowd,
            crowd_utility=utility[np.arange(len(crowd)), crowd],
        )
        for worker in range(len(crowd))
    ]


def _choose_for_each(rule: LearningRule, views: Sequence[WorkerView]) -> Ints:
    rng = np.random.default_rng(1)
    return np.concatenate([rule.choose(view, rng) for view in views])


_CHECKS: dict[str, Callable[[str, int], Iterator[Finding]]] = {
    "score": _check_score,
    "reference": _check_reference,
    "learner": _check_learner,
    "strategy": _check_strategy,
    "rule": _check_rule,
}
