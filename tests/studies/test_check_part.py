from dataclasses import replace

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor

import simulator
from simulator import InputError, check_part
from simulator.learning.rules import RULES, LearningRule
from simulator.mechanism.references import REFERENCES, ReferenceRule, by_task
from simulator.mechanism.scores import SCORES, Score
from simulator.scenario.values import PLUGGABLE
from simulator.world.strategies import STRATEGIES, Strategy, Work

UNSEEDED = np.random.default_rng(0)  # as a part sees it: no two runs draw the same


@pytest.mark.parametrize("name", [name for registry in PLUGGABLE for name in sorted(registry.built_in)])
def test_every_built_in_part_keeps_its_promises(name):
    assert "the same seed gives the same result" in check_part(name)


def everyones_votes(view):
    return by_task(view, view.labels.counts)


def audit_with_own_votes(view):
    found = REFERENCES["audited"].build(view)
    return replace(found, votes=(found.votes + view.labels.one_hot) / 2)


@pytest.mark.parametrize(
    ("registry", "part", "promise"),
    [
        (REFERENCES, ReferenceRule("", everyones_votes), "never move that worker's references"),
        (REFERENCES, replace(REFERENCES["audited"], build=audit_with_own_votes), "expected prices"),
        (SCORES, Score("", lambda facts: facts.matching - 0.5), "below the lowest"),
        (SCORES, Score("", lambda facts: facts.matching * np.nan), "finite"),
        (STRATEGIES, Strategy("", lambda desk: Work(desk.look() / 2)), "sum to 1"),
        (RULES, LearningRule("", lambda view, rng: view.utility.argmax(axis=1)), "that are open"),
    ],
)
def test_a_faulty_part_is_caught(registry, part, promise):
    registry["faulty"] = part
    with pytest.raises(InputError, match=promise):
        check_part("faulty")


@pytest.mark.parametrize(
    ("kind", "part", "message"),
    [
        ("score", lambda r, z, facts: (r == z) * facts.share(z).mean(), "never move that worker's prices"),
        ("score", lambda r, z, facts: [[1, 0], [0, 1]][r][z], "score 'mine' failed: IndexError"),
        ("score", lambda r, z, facts: -1, "below lowest=0"),
        ("reference", lambda others: UNSEEDED.integers(2, size=len(others.counts)), "same seed"),
        ("reference", lambda others: 7, "gave class 7"),
        ("strategy", lambda desk: UNSEEDED.integers(2, size=len(desk.worker)), "same seed"),
        ("strategy", lambda desk: desk.look() * 2, "do not sum to 1"),
        ("rule", lambda view, rng: UNSEEDED.integers(2), "same seed"),
        ("rule", lambda view, rng: view.utility.argmax(axis=1), "not open"),
    ],
)
def test_an_authors_mistake_is_named(kind, part, message):
    getattr(simulator, f"register_{kind}")("mine")(part)
    with pytest.raises(InputError, match=message):
        check_part("mine")


def test_a_learner_must_learn_and_a_part_may_be_for_two_classes_only():
    simulator.register_learner("dull", DummyRegressor())
    with pytest.raises(InputError, match="it learns"):
        check_part("dull")
    simulator.register_score("table")(lambda r, z, facts: [[1, 0], [0, 1]][r][z])
    assert "scores are finite" in check_part("table", classes=[2])
    with pytest.raises(InputError, match="Did you mean 'table'"):
        check_part("tabel")
