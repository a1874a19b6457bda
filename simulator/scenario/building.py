"""From complete settings to a Game."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from simulator.arrays import Floats, even_errors, shares_of
from simulator.learning.rules import RULES
from simulator.market.game import Dynamics, Game, Precision
from simulator.mechanism.assess import Mechanism
from simulator.mechanism.contract import Contract
from simulator.mechanism.learners import LEARNERS
from simulator.mechanism.orientation import ORIENTATIONS
from simulator.mechanism.references import FALLBACKS, REFERENCES
from simulator.mechanism.scores import SCORES
from simulator.scenario.schema import GroupSettings, MechanismSettings, Settings
from simulator.scenario.sources import shares_from
from simulator.world.assignment import Redundancy
from simulator.world.setting import Group, World
from simulator.world.shortcut import Shortcut
from simulator.world.strategies import strategies_in
from simulator.world.tasks import TaskSource


def game_from(settings: Settings, source: TaskSource) -> Game:
    chosen, dynamics, precision = settings.mechanism, settings.dynamics, settings.equilibrium
    prior = None if chosen.prior == "estimate" else source.prior if chosen.prior is None else shares_from(chosen.prior)
    mechanism = mechanism_from(chosen, prior)
    world = _world(settings, source, chosen.gold * mechanism.reference.shares_gold)
    groups = tuple(_group(group, world.classes) for group in settings.workers)
    return Game(
        world,
        groups,
        strategies_in(world, groups),
        mechanism,
        contract_from(chosen, mechanism),
        Dynamics(
            RULES[dynamics.rule], dynamics.start, dynamics.rounds, dynamics.revise, dynamics.samples, dynamics.rate
        ),
        Precision(precision.replications, precision.confidence, precision.tolerance),
        settings.seed,
    )


def mechanism_from(chosen: MechanismSettings, prior: Floats | None) -> Mechanism:
    return Mechanism(
        REFERENCES[chosen.reference],
        SCORES[chosen.score],
        FALLBACKS[chosen.if_uninformative],
        ORIENTATIONS[chosen.orientation],
        LEARNERS[chosen.learner],
        chosen.l2,
        prior,
        chosen.correction,
        chosen.folds,
        chosen.gold,
    )


def contract_from(chosen: MechanismSettings, mechanism: Mechanism, unless_set: Contract = Contract()) -> Contract:  # noqa: B008
    """`unless_set` has the rule for few labels that applies where the scenario gives none."""
    min_labels, few_labels = chosen.min_labels or unless_set.min_labels, chosen.few_labels or unless_set.few_labels
    return Contract(chosen.base, chosen.bonus, mechanism.clipped, min_labels, few_labels)


def profile_name(play: Any) -> str:
    """Such as `effort`, `effort 75% + shirk 25%` or `experts: shirk; novices: effort`."""
    if not isinstance(play, Mapping):
        return str(play)
    if all(isinstance(share, float) for share in play.values()):
        return " + ".join(f"{name} {100 * share:g}%" for name, share in play.items())
    return "; ".join(f"{group}: {profile_name(own)}" for group, own in play.items())


def _world(settings: Settings, source: TaskSource, common: int) -> World:
    tasks, assignment, given, shortcut = settings.tasks, settings.assignment, settings.shortcut, None
    if given:
        hidden = given.accuracy if not given.visible and not given.column else None
        shortcut = Shortcut(given.cost, hidden, given.known, given.confidence)
    return World(
        source,
        tasks.count,
        Redundancy(assignment.overlap, assignment.copies, common, assignment.load_spread),
        _matrix(tasks.misleading, tasks.classes) if tasks.misleading else None,
        shortcut,
        settings.opponents.model_dump(exclude_none=True) if settings.opponents else {},
    )


def _group(group: GroupSettings, classes: int) -> Group:
    if group.p_plus is not None and group.p_minus is not None:
        confusion, guess = two_class_confusion(group.p_plus, group.p_minus), shares_from(group.guess_positive)
    else:
        confusion, guess = _matrix(group.confusion or group.error or 0.0, classes), np.full(classes, 1 / classes)
    glance = even_errors(min(group.shirk_error, 1 - 1 / classes), classes)
    return Group(group.name, group.count, confusion, glance, guess, group.cost, group.risk_aversion, group.plays)


def two_class_confusion(p_plus: float, p_minus: float) -> Floats:
    return np.array([[1 - p_minus, p_minus], [p_plus, 1 - p_plus]])


def _matrix(errors: float | list[list[float]], classes: int) -> Floats:
    return shares_of(np.array(errors)) if isinstance(errors, list) else even_errors(errors, classes)
