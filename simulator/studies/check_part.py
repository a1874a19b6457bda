"""What every score, reference, learner, strategy and rule must meet, built in or not."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from simulator.arrays import Floats
from simulator.equilibrium.intervals import standard_error
from simulator.errors import InputError, require, suggest
from simulator.learning.rules import WorkerView
from simulator.market import open_market
from simulator.market.batch import Batch
from simulator.market.game import Game
from simulator.mechanism.references import REFERENCES
from simulator.mechanism.scores import SCORES
from simulator.scenario.scenario import load
from simulator.scenario.values import PLUGGABLE
from simulator.world.strategies import STRATEGIES

Findings = Iterator[tuple[str, object]]  # each promise, and whether it was kept

# Small, with all that a part may need: peers, features, gold, a model's answers and every strategy.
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
_AUDITS = 30  # batches behind a comparison of expected prices


def check_part(name: str, classes: Sequence[int] = (2, 3)) -> list[str]:
    """Try the part of this name on small worlds with these numbers of classes, and list the promises that it keeps.

    The first that it breaks raises `InputError`.
    """
    kinds = [registry.kind for registry in PLUGGABLE if name in registry]
    require(kinds, f"No part is named '{name}'. {suggest(name, [n for r in PLUGGABLE for n in (*r.own, *r)])}")
    kept = []
    for kind, count in product(kinds, classes):
        for promise, holds in _SUITES[kind](name, count):
            if not holds:
                raise InputError(f"With {count} classes, {kind} '{name}' breaks the promise that {promise}.")
            kept.append(promise)
    return list(dict.fromkeys(kept))


def _game(classes: int, **mechanism: str) -> Game:
    return load({}, _WORLD | {"tasks.classes": classes} | {f"mechanism.{k}": v for k, v in mechanism.items()}).game


def _score(name: str, classes: int) -> Findings:
    for reference in ["peer"] if SCORES[name].by_pair or SCORES[name].undoes_errors else ["peer", "machine"]:
        yield from _mechanism(_game(classes, score=name, reference=reference))


def _reference(name: str, classes: int) -> Findings:
    # The second score reads how common each reference is, which must not depend on the worker either.
    for score in ["prior_scaled"] if REFERENCES[name].audits else ["prior_scaled", "peer_truth"]:
        yield from _mechanism(_game(classes, score=score, reference=name))


def _learner(name: str, classes: int) -> Findings:
    game = _game(classes, learner=name)
    yield from _mechanism(game)
    with open_market(game) as market:
        accuracy, guess = market.batch(0).machine_accuracy, game.world.source.prior.max()
    yield "it learns: its errors are well below those of the best constant answer", 1 - accuracy < 0.75 * (1 - guess)


def _mechanism(game: Game) -> Findings:
    audits, constant = game.mechanism.reference.audits, game.names[3]
    for profile in ("effort", "shirk", constant):
        honest, lying = _honest_and_lying(game, profile)
        prices = _prices(honest)
        yield "scores are finite", np.isfinite(prices).all() and np.isfinite(honest.earned).all()
        yield "no score is below the lowest", all((b.settlement.points > -1e-9).all() for b in (honest, lying))
        yield (
            "the same seed gives the same result",
            np.array_equal(prices, _prices(_honest_and_lying(game, profile)[0])),
        )
        if not audits:
            votes = [batch.assessment.references.votes[honest.labels.worker == 0] for batch in (honest, lying)]
            yield "a worker's reports never move that worker's references", np.allclose(*votes)
        # A score that ranks workers moves with the others' scores, and one worker's reports do move those.
        if not audits and not game.mechanism.score.compares(game.world.classes, game.worker_count):
            yield "a worker's reports never move that worker's prices", np.allclose(prices, _prices(lying))
    if audits:
        pairs = (_honest_and_lying(game, "effort", number) for number in range(_AUDITS))
        gaps = np.array([_prices(lying) - _prices(honest) for honest, lying in pairs])
        unmoved = np.abs(gaps.mean(axis=0)) <= 4 * standard_error(gaps) + 1e-9
        yield "a worker's reports never move that worker's expected prices", unmoved.all()


def _honest_and_lying(game: Game, profile: str, number: int = 0) -> tuple[Batch, Batch]:
    """One batch, and the same with each report of the first worker changed."""
    with open_market(game) as market:
        market.seat(profile)
        honest = market.batch(number)
        labels = honest.labels
        lies = np.where(labels.worker == 0, (labels.value + 1) % labels.classes, labels.value)
        return honest, market.play(honest.job, replace(labels, value=lies))


def _prices(batch: Batch) -> Floats:
    """What the first worker would score by a few fixed sets of reports."""
    truth, classes = batch.job.truth, batch.labels.classes
    reports = [truth, (truth + 1) % classes, *(np.full_like(truth, answer) for answer in range(classes))]
    return np.array([batch.assessment.scorer.scores(each)[0] for each in reports])


def _strategy(name: str, classes: int) -> Findings:
    game = _game(classes)
    if name in game.strategies:
        with open_market(game) as market:
            (work,), (again,) = (market.deal(0).work(STRATEGIES[name]) for _ in range(2))
        yield "chances are 0 or more and sum to 1", (work.chances >= 0).all() and np.allclose(work.chances.sum(-1), 1)
        yield "effort is 0 or more", np.all(np.greater_equal(work.effort, 0))
        yield "the same seed gives the same result", np.array_equal(work.chances, again.chances)


def _rule(name: str, classes: int) -> Findings:
    game, rng = load({}, {"tasks.classes": classes, "dynamics.rule": name}).game, np.random.default_rng(0)
    choices = np.isin(game.names, game.deviations)
    crowd, start = rng.choice(np.flatnonzero(choices), 20), choices / choices.sum()
    for scale in (0, 1, 1e6):
        # What is not open pays best. Each worker revises alone, as in the model.
        utility = scale * (rng.standard_normal((len(crowd), 1, len(choices))) + 10 * ~choices)
        earned = utility[np.arange(len(crowd)), 0, crowd]
        views = [
            WorkerView(crowd[[seat]], own, 5 * own, choices, start, 0.0, 1.0, crowd, earned)
            for seat, own in enumerate(utility)
        ]
        first, again = (
            np.concatenate([game.dynamics.rule.choose(view, luck) for view in views])
            for luck in map(np.random.default_rng, (1, 1))
        )
        yield "it chooses only strategies that are open", choices[first].all()
        yield "the same seed gives the same result", np.array_equal(first, again)


_SUITES: dict[str, Callable[[str, int], Findings]] = {
    "score": _score,
    "reference": _reference,
    "learner": _learner,
    "strategy": _strategy,
    "rule": _rule,
}
