"""From complete settings to a Game. Each name becomes its part, and each list an array."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from simulator.arrays import Floats, even_errors, shares_of
from simulator.learning.rules import RULES
from simulator.market.game import Dynamics, Game, Precision
from simulator.mechanism.assess import Mechanism
from simulator.mechanism.contract import Contract, score_of_guessing
from simulator.mechanism.learners import LEARNERS
from simulator.mechanism.orientation import ORIENTATIONS
from simulator.mechanism.references import FALLBACKS, REFERENCES
from simulator.mechanism.scores import SCORES
from simulator.scenario.errors import SettingError
from simulator.scenario.private_costs import distribution_from
from simulator.scenario.schema import (
    DynamicsSettings,
    GroupSettings,
    MechanismSettings,
    OpponentSettings,
    Settings,
    ShortcutSettings,
)
from simulator.scenario.sources import shares_from
from simulator.scenario.values import is_mix
from simulator.world.assignment import Redundancy
from simulator.world.setting import Group, World
from simulator.world.shortcut import Shortcut
from simulator.world.strategies import strategies_in, with_partial_effort
from simulator.world.tasks import TaskSource

_DEFAULT_CONTRACT = Contract()


def game_from(settings: Settings, source: TaskSource) -> Game:
    chosen = settings.mechanism
    mechanism = mechanism_from(chosen, _believed_prior(chosen, source))
    shared_gold = chosen.gold if mechanism.reference.shares_gold else 0
    world = _world(settings, source, shared_gold)
    if chosen.cap is not None:
        world = with_partial_effort(world)
    groups = tuple(_group(group, world.classes) for group in settings.workers)
    equilibrium = settings.equilibrium
    return Game(
        world=world,
        groups=groups,
        strategies=strategies_in(world, groups),
        mechanism=mechanism,
        contract=contract_from(chosen, mechanism, world.classes),
        dynamics=_dynamics(settings.dynamics),
        precision=Precision(equilibrium.replications, equilibrium.confidence, equilibrium.tolerance),
        seed=settings.seed,
    )


def mechanism_from(chosen: MechanismSettings, prior: Floats | None) -> Mechanism:
    return Mechanism(
        reference=REFERENCES[chosen.reference],
        score=SCORES[chosen.score],
        fallback=FALLBACKS[chosen.if_uninformative],
        orientation=ORIENTATIONS[chosen.orientation],
        learner=LEARNERS[chosen.learner],
        l2=chosen.l2,
        prior=prior,
        correction=chosen.correction,
        folds=chosen.folds,
        gold=chosen.gold,
    )


def contract_from(
    chosen: MechanismSettings, mechanism: Mechanism, classes: int, unless_set: Contract = _DEFAULT_CONTRACT
) -> Contract:
    """Where the scenario does not say how to treat a worker with few labels, `unless_set` does."""
    threshold = _threshold(chosen, mechanism, classes)
    _check_cap(chosen.cap, threshold)
    return Contract(
        base=chosen.base,
        bonus=chosen.bonus,
        threshold=threshold,
        cap=chosen.cap,
        min_labels=unless_set.min_labels if chosen.min_labels is None else chosen.min_labels,
        few_labels=unless_set.few_labels if chosen.few_labels is None else chosen.few_labels,
    )


def _threshold(chosen: MechanismSettings, mechanism: Mechanism, classes: int) -> float | None:
    if chosen.threshold is None:
        return mechanism.default_threshold
    if chosen.threshold != "guess":
        return chosen.threshold
    guess = score_of_guessing(mechanism, classes)
    if guess is None:
        problem = f"what guessing earns under the score '{chosen.score}' cannot be announced beforehand here."
        raise SettingError("mechanism.threshold", f"{problem} Give a number.", related=["mechanism.score"])
    return guess


def _check_cap(cap: float | None, threshold: float | None) -> None:
    least = threshold or 0.0
    if cap is not None and cap <= least:
        problem = f"at a cap of {cap:g}, a good score would earn nothing more than a score of {least:g}."
        raise SettingError("mechanism.cap", f"{problem} Set it above that.", related=["mechanism.threshold"])


def profile_name(play: Any) -> str:
    """A name such as `effort`, `effort 75% + shirk 25%` or `experts: shirk; novices: effort`."""
    if not isinstance(play, Mapping):
        return str(play)
    if is_mix(play):
        return " + ".join(f"{strategy} {100 * share:g}%" for strategy, share in play.items())
    return "; ".join(f"{group}: {profile_name(play_of_group)}" for group, play_of_group in play.items())


def two_class_confusion(p_plus: float, p_minus: float) -> Floats:
    """The confusion matrix [truth, seen], in which class 0 is negative and class 1 is positive."""
    when_negative = [1 - p_minus, p_minus]
    when_positive = [p_plus, 1 - p_plus]
    return np.array([when_negative, when_positive])


def _believed_prior(chosen: MechanismSettings, source: TaskSource) -> Floats | None:
    """The prior that the principal works with, or None if it is to be estimated from each batch."""
    if chosen.prior == "estimate":
        return None
    if chosen.prior is None:
        return source.prior
    return shares_from(chosen.prior)


def _world(settings: Settings, source: TaskSource, shared_gold: int) -> World:
    """`shared_gold` is the number of gold tasks that every worker labels."""
    tasks = settings.tasks
    assignment = settings.assignment
    opponents = settings.opponents or OpponentSettings()
    return World(
        source=source,
        tasks=tasks.count,
        redundancy=Redundancy(assignment.overlap, assignment.copies, shared_gold, assignment.load_spread),
        misleading=_confusion(tasks.misleading, tasks.classes) if tasks.misleading else None,
        ambiguous=tasks.ambiguous if tasks.misleading else 0.0,
        shortcut=_shortcut(settings.shortcut) if settings.shortcut else None,
        opponents=_offered_opponents(opponents),
        sees_features=opponents.sees_features,
    )


def _offered_opponents(opponents: OpponentSettings) -> dict[str, float]:
    offered = opponents.model_dump(exclude_none=True, exclude={"sees_features"})
    if not opponents.adaptive:
        del offered["adaptive"]
    return offered


def _shortcut(shortcut: ShortcutSettings) -> Shortcut:
    # The answers of a visible model, or of a table's column, come with the tasks. A hidden model's are drawn later.
    is_hidden = not shortcut.visible and not shortcut.column
    hidden_accuracy = shortcut.accuracy if is_hidden else None
    return Shortcut(shortcut.cost, hidden_accuracy, shortcut.known, shortcut.confidence)


def _group(group: GroupSettings, classes: int) -> Group:
    if group.p_plus is not None and group.p_minus is not None:  # these are set exactly when there are two classes
        confusion = two_class_confusion(group.p_plus, group.p_minus)
        guess = shares_from(group.guess_positive)
    else:
        confusion = _confusion(group.confusion or group.error or 0.0, classes)
        guess = np.full(classes, 1 / classes)
    # A rate that the user rounded up may be slightly worse than a guess.
    shirk_error = min(group.shirk_error, 1 - 1 / classes)
    glance = even_errors(shirk_error, classes)
    private_cost = None if group.private_cost is None else distribution_from(group.private_cost)
    return Group(
        name=group.name,
        count=group.count,
        confusion=confusion,
        glance=glance,
        guess=guess,
        cost=group.cost if private_cost is None else private_cost.mean,
        risk_aversion=group.risk_aversion,
        plays=group.plays,
        private_cost=private_cost,
        outside_option=group.outside_option,
    )


def _confusion(errors: float | list[list[float]], classes: int) -> Floats:
    """A confusion matrix [truth, seen], from its rows or from one error rate that the wrong classes share evenly."""
    if isinstance(errors, list):
        return shares_of(np.array(errors))  # the rows may have been rounded
    return even_errors(errors, classes)


def _dynamics(dynamics: DynamicsSettings) -> Dynamics:
    return Dynamics(
        rule=RULES[dynamics.rule],
        start=dynamics.start,
        rounds=dynamics.rounds,
        revise=dynamics.revise,
        samples=dynamics.samples,
        rate=dynamics.rate,
    )
