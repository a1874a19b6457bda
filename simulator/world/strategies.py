"""What a worker can do with a task."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from simulator.arrays import Bools, Floats, Ints, draw_classes, likeliest, one_hot
from simulator.registry import Part, Registry
from simulator.world.desk import Desk
from simulator.world.setting import Group, World
from simulator.world.tasks import TWO_NAMES, standardise

CONSTANT = "uninformative_"  # followed by a class's name


@dataclass(frozen=True)
class Work:
    chances: Floats  # [L, K] or [K]: of arriving at each class
    effort: Floats | float = 0.0  # [L] or one number: the share of the cost of effort that this takes


@dataclass(frozen=True)
class Strategy(Part):
    work: Callable[[Desk], Work]
    # From the group's best relabelling [K] to what is reported for each class arrived at; None reports it as it is.
    relabel: Callable[[Ints], Ints] | None = None
    cost: float = 0.0  # per label, besides effort
    uses_model: bool = False  # and so pays for it, where there is one
    is_mix: bool = False  # a mix of others: a profile or a start, never a deviation
    offered: Callable[[World, Sequence[Group]], object] = lambda world, groups: True
    needs: str = ""  # what makes it offered


def _look(desk: Desk) -> Work:
    return Work(desk.look(), 1.0)


def _glance(desk: Desk) -> Work:
    return Work(desk.glance())


def _for_free(desk: Desk) -> Work:
    """The model's answer or, where there is no model, a glance."""
    return _glance(desk) if desk.model_answer is None else Work(one_hot(desk.model_answer, desk.classes))


def _look_where(chosen: Bools, desk: Desk, otherwise: Floats) -> Work:
    return Work(np.where(chosen[:, None], desk.look(), otherwise), chosen.astype(float))


def _check_unsure(desk: Desk) -> Work:
    confidence = desk.luck if desk.tasks.confidence is None else desk.tasks.confidence[desk.task]
    return _look_where(desk.lowest(confidence, desk.world.opponents["check_unsure"]), desk, _for_free(desk).chances)


def _self_trained(desk: Desk) -> Work:
    studied = desk.lowest(desk.luck, desk.world.opponents["self_trained"])
    rows = np.column_stack([standardise(desk.tasks.features).T[desk.task], np.ones(len(desk.task))])
    seen, answers = one_hot(draw_classes(desk.look(), desk.noise), desk.classes), np.zeros(len(rows), dtype=int)
    for own in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(desk.worker)) + 1):
        x, y = rows[own[studied[own]]], seen[own[studied[own]]]
        answers[own] = likeliest(rows[own] @ np.linalg.solve(x.T @ x + np.eye(x.shape[1]), x.T @ y))
    return _look_where(studied, desk, one_hot(answers, desk.classes))


def _spot_gold(desk: Desk) -> Work:
    return _look_where(desk.is_gold & (desk.luck < desk.world.opponents["spot_gold"]), desk, _for_free(desk).chances)


def next_class(best: Ints) -> Ints:
    return np.arange(1, len(best) + 1) % len(best)


def _opponent(name: str, description: str, work: Callable[[Desk], Work], uses_model: bool) -> dict[str, Strategy]:
    def offered(world: World, groups: Sequence[Group]) -> bool:
        return name in world.opponents

    return {name: Strategy(description, work, uses_model=uses_model, offered=offered, needs=f"opponents.{name}")}


STRATEGIES = Registry(
    "strategy",
    {
        "effort": Strategy("pays the cost and reports what it sees", _look),
        "shirk": Strategy("pays nothing and reports what it sees at a glance", _glance),
        "permuted": Strategy("pays the cost and reports the next class after the one it sees", _look, next_class),
        "relabelled": Strategy(
            "pays the cost and reports by the best other map from what it sees",
            _look,
            lambda best: best,
            offered=lambda world, groups: world.classes > 2,
            needs="more than two classes",
        ),
        "shortcut": Strategy(
            "reports a model's answer, which all its users share",
            _for_free,
            uses_model=True,
            offered=lambda world, groups: world.shortcut,
            needs="a shortcut block",
        ),
        "shirk_permuted": Strategy(
            "pays nothing and reports the next class after a glance",
            _glance,
            next_class,
            offered=lambda world, groups: any(np.ptp(group.glance) > 1e-6 for group in groups),
            needs="a shirk_error below that of a guess",
        ),
        **_opponent("check_unsure", "looks only where the model is least sure", _check_unsure, True),
        **_opponent(
            "self_trained", "looks at a few tasks, trains a classifier and stops looking", _self_trained, False
        ),
        **_opponent("spot_gold", "looks only at tasks that it recognises as gold", _spot_gold, True),
        "uninformative": Strategy("reports at random", lambda desk: Work(desk.group.guess), is_mix=True),
    },
)


def _constant(answer: int, name: str) -> Strategy:
    return Strategy(f"always reports {name}", lambda desk: Work(np.eye(desk.classes)[answer]))


def strategies_in(world: World, groups: Sequence[Group]) -> dict[str, Strategy]:
    """Those on offer, with a constant answer for each class."""
    names = list(enumerate(world.source.names)) if world.classes > 2 else list(enumerate(TWO_NAMES))[::-1]
    offered = [(name, strategy) for name, strategy in STRATEGIES.items() if strategy.offered(world, groups)]
    return dict([*offered[:3], *((CONSTANT + name, _constant(k, name)) for k, name in names), *offered[3:]])
