"""What a worker can do with a task.

A strategy has two parts. Its way of working decides what the worker sees, and at what effort. Its relabelling decides
what the worker reports for each class seen. To add a strategy, write the first part as a function from a `Desk` to
`Work`, and give it an entry in `STRATEGIES`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from simulator.arrays import Bools, Floats, Ints, likeliest, one_hot
from simulator.registry import Part, Registry
from simulator.world.desk import Desk, Method, OwnTasks, Work
from simulator.world.setting import Group, World
from simulator.world.tasks import TWO_NAMES, standardise

__all__ = [
    "ADAPTIVE",
    "CONSTANT",
    "PARTIAL_EFFORT",
    "STRATEGIES",
    "Strategy",
    "Work",
    "next_class",
    "strategies_in",
    "with_partial_effort",
]

CONSTANT = "uninformative_"  # With a class's name after it, this names the strategy that always reports that class.
ADAPTIVE = "adaptive"
PARTIAL_EFFORT = "partial_effort"

_ALL_EVEN = 1e-6  # Chances that are all this close together differ only by rounding.

Condition = Callable[[World, Sequence[Group]], bool]


def _always(world: World, groups: Sequence[Group]) -> bool:
    return True


@dataclass(frozen=True)
class Strategy(Part):
    work: Method
    # Gives the report [K] for each class seen, from the group's best map [K]. None reports what is seen.
    relabel: Callable[[Ints], Ints] | None = None
    cost: float = 0.0  # per label, besides effort
    uses_model: bool = False  # whether it pays for the shortcut model's answers, in a world that has them
    is_mix: bool = False  # A mix of other strategies may be a profile or a start, but nobody deviates to it.
    is_searched: bool = False  # It stands for whichever tactic a search has found to pay best (see tactics.py).
    offered: Condition = _always  # whether a game with this world and these groups has the strategy
    needs: str = ""  # that condition in words, for a user who asks for a strategy that is not offered

    def perceive(self, tasks: OwnTasks) -> Ints:
        """Return the class that a worker sees in each of their tasks, by working in this strategy's way."""
        return tasks.desk.seen_by(self.work)[tasks.start : tasks.stop]

    def report(self, seen: Ints, best_map: Ints) -> Ints:
        """Turn the classes seen into reports. `best_map` [K] is the map that the strategy `relabelled` uses."""
        if self.relabel is None:
            return seen
        report_on_seeing = self.relabel(best_map)
        return report_on_seeing[seen]


# Ways of working


def _look(desk: Desk) -> Work:
    return Work(desk.look(), effort=1.0)


def _glance(desk: Desk) -> Work:
    return Work(desk.glance())


def _guess(desk: Desk) -> Work:
    return Work(desk.group.guess)


def _free_answer(desk: Desk) -> Work:
    """Take the model's answer or, where there is no model, a glance."""
    model_answer = desk.model_answer
    if model_answer is None:
        return _glance(desk)
    return Work(one_hot(model_answer, desk.classes))


def _look_where(chosen: Bools, desk: Desk, otherwise: Floats) -> Work:
    """Make the effort on the chosen labels [L], and answer the rest by the chances `otherwise` [L, K]."""
    chances = np.where(chosen[:, None], desk.look(), otherwise)
    return Work(chances, effort=chosen.astype(float))


def _check_unsure(desk: Desk) -> Work:
    """Look where the model is least sure, or at random tasks if it does not say how sure it is."""
    unsure = desk.lowest_share(desk.model_confidence, desk.world.opponents["check_unsure"])
    return _look_where(unsure, desk, otherwise=_free_answer(desk).chances)


def _self_trained(desk: Desk) -> Work:
    """Each worker looks at a random share of their tasks, fits a line to what they saw, and lets it answer the rest."""
    labels = len(desk.task)
    studied = desk.random_share(desk.world.opponents["self_trained"])
    seen = one_hot(desk.signal(), desk.classes)
    features = standardise(desk.tasks.features).T[desk.task]
    inputs = np.column_stack([features, np.ones(labels)])

    answers = np.zeros(labels, dtype=int)
    where_worker_changes = np.flatnonzero(np.diff(desk.worker)) + 1
    for own_labels in np.split(np.arange(labels), where_worker_changes):
        examples = own_labels[studied[own_labels]]
        weights = _ridge_weights(inputs[examples], seen[examples])
        answers[own_labels] = likeliest(inputs[own_labels] @ weights)
    return _look_where(studied, desk, otherwise=one_hot(answers, desk.classes))


def _ridge_weights(inputs: Floats, targets: Floats) -> Floats:
    """Return W = (XᵀX + I)⁻¹XᵀY, which minimises ‖XW − Y‖² + ‖W‖² for inputs X [N, D] and targets Y [N, K]."""
    penalty = np.eye(inputs.shape[1])
    return np.asarray(np.linalg.solve(inputs.T @ inputs + penalty, inputs.T @ targets), dtype=float)


def _spot_gold(desk: Desk) -> Work:
    """Recognise each gold task with some chance, and look only at those."""
    recognised = desk.is_gold & (desk.luck < desk.world.opponents["spot_gold"])
    return _look_where(recognised, desk, otherwise=_free_answer(desk).chances)


def _until_searched(desk: Desk) -> Work:
    """A searched strategy that has no tactic yet makes the effort."""
    return Work(one_hot(desk.signal(), desk.classes), effort=1.0)


# Relabellings


def next_class(best_map: Ints) -> Ints:
    """Report each class as the next, and the last as the first. Only the length of `best_map` matters."""
    classes = len(best_map)
    return np.arange(1, classes + 1) % classes


def _by_best_map(best_map: Ints) -> Ints:
    return best_map


# The strategies


def _a_glance_sees_something(world: World, groups: Sequence[Group]) -> bool:
    return any(np.ptp(group.glance) > _ALL_EVEN for group in groups)


def _opponent(name: str, description: str, work: Method, *, uses_model: bool) -> Strategy:
    """Make a strategy that is offered only where the scenario's `opponents` names it."""
    return Strategy(
        description,
        work,
        uses_model=uses_model,
        offered=lambda world, groups: name in world.opponents,
        needs=f"opponents.{name}",
    )


STRATEGIES = Registry(
    "strategy",
    {
        "effort": Strategy("pays the cost and reports what it sees", _look),
        "shirk": Strategy("pays nothing and reports what it sees at a glance", _glance),
        "permuted": Strategy("pays the cost and reports the next class after the one it sees", _look, next_class),
        "relabelled": Strategy(
            "pays the cost and reports by the best other map from what it sees",
            _look,
            _by_best_map,
            offered=lambda world, groups: world.classes > 2,
            needs="more than two classes",
        ),
        "shortcut": Strategy(
            "reports a model's answer, which all its users share",
            _free_answer,
            uses_model=True,
            offered=lambda world, groups: world.shortcut is not None,
            needs="a shortcut block",
        ),
        "shirk_permuted": Strategy(
            "pays nothing and reports the next class after a glance",
            _glance,
            next_class,
            offered=_a_glance_sees_something,
            needs="a shirk_error below that of a guess",
        ),
        "check_unsure": _opponent(
            "check_unsure", "looks only where the model is least sure", _check_unsure, uses_model=True
        ),
        "self_trained": _opponent(
            "self_trained",
            "looks at a few tasks, trains a classifier and stops looking",
            _self_trained,
            uses_model=False,
        ),
        "spot_gold": _opponent(
            "spot_gold", "looks only at tasks that it recognises as gold", _spot_gold, uses_model=True
        ),
        ADAPTIVE: Strategy(
            "looks at as many tasks as it pays to, and weighs its signals, the features and any model's answer",
            _until_searched,
            is_searched=True,
            offered=lambda world, groups: ADAPTIVE in world.opponents,
            needs="opponents.adaptive",
        ),
        PARTIAL_EFFORT: Strategy(
            "looks at as many tasks as it pays to, and answers the rest without looking",
            _until_searched,
            is_searched=True,
            offered=lambda world, groups: PARTIAL_EFFORT in world.opponents,
            needs="mechanism.cap without opponents.adaptive",
        ),
        "uninformative": Strategy("reports at random", _guess, is_mix=True),
    },
)


def strategies_in(world: World, groups: Sequence[Group]) -> dict[str, Strategy]:
    """List a game's strategies: effort, shirk and permuted, a constant answer for each class, and the rest on offer.

    Plugins and stored results know a strategy by its place, so this order must stay.
    """
    first = {name: STRATEGIES[name] for name in ("effort", "shirk", "permuted")}
    offered = {name: strategy for name, strategy in STRATEGIES.items() if strategy.offered(world, groups)}
    return first | _constant_answers(world) | offered


def with_partial_effort(world: World) -> World:
    """Offer partial effort, which a cap on pay rewards. The strategy `adaptive` includes it already."""
    if ADAPTIVE in world.opponents:
        return world
    return replace(world, opponents={**world.opponents, PARTIAL_EFFORT: True})


def _constant_answers(world: World) -> dict[str, Strategy]:
    names = dict(enumerate(world.source.names))
    if world.classes == 2:
        # Two classes are called positive and negative, in that order, whatever a table calls them.
        names = {1: TWO_NAMES[1], 0: TWO_NAMES[0]}
    return {CONSTANT + name: _always_reporting(answer, name) for answer, name in names.items()}


def _always_reporting(answer: int, name: str) -> Strategy:
    return Strategy(f"always reports {name}", lambda desk: Work(np.eye(desk.classes)[answer]))
