import re

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeRegressor

import simulator
from simulator.learning.rules import RULES
from simulator.mechanism.estimate import CORRECTIONS
from simulator.mechanism.learners import LEARNERS
from simulator.mechanism.orientation import ORIENTATIONS
from simulator.mechanism.references import FALLBACKS, REFERENCES
from simulator.mechanism.scores import SCORES
from simulator.report.words import story_of
from tests.support import DATA, needs_data, small

QUICK = {"equilibrium.replications": 20, "equilibrium.profiles": ["effort"], "dynamics.rounds": 0}


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("baseline", "holds"),
        ("costly_effort", "fails"),
        ("lopsided_prior", "fails"),
        ("weak_features", "fails"),
        ("mixed_crowd", "holds"),
    ],
)
def test_bundled_scenarios_answer_their_questions(name, verdict):
    result = simulator.run(simulator.load(name, QUICK), jobs=1)
    assert result.summary["profiles"]["effort"]["verdict"] == verdict
    assert story_of(result).answer[0].startswith("Effort is an" if verdict == "holds" else "Effort is not an")


@pytest.mark.parametrize(
    ("source", "least"),
    [
        ("breast_cancer", 0.9),
        ("digits", 0.85),
        pytest.param(str(DATA / "benchmarks/image.csv"), 0.78, marks=needs_data),
    ],
)
def test_machines_learn_real_tasks(source, least):
    found = simulator.run(simulator.load("baseline", QUICK | {"tasks.source": source}), jobs=1).summary
    assert found["profiles"]["effort"]["machine_accuracy"] >= least


def test_any_regressor_can_be_the_learner_and_is_seeded():
    scenario, tree = small(QUICK), DecisionTreeRegressor(max_depth=2, splitter="random")
    first, second = (simulator.run(scenario, learner=tree, jobs=1).summary for _ in range(2))
    assert first == second
    assert first["rerunnable"] is False
    assert (
        0.55
        < first["effort"]["machine_accuracy"]
        < simulator.run(scenario, jobs=1).summary["effort"]["machine_accuracy"] - 0.1
    )
    with pytest.raises(simulator.InputError, match="regressor"):
        simulator.run(scenario, learner=LogisticRegression())


def test_fixed_bots_are_not_asked_to_deviate():
    groups = [{"name": "people", "count": 8}, {"name": "bots", "count": 1, "plays": "shirk"}]
    result = simulator.run(small({"workers": groups, "assignment.overlap": 1}), jobs=1)
    assert result.summary["profiles"]["effort"]["verdict"] == "holds"
    assert set(result.tables["payoffs"].query("group == 'bots'")["strategy"]) == {"shirk"}
    assert result.tables["history"]["share_shirk"].min() >= 1 / 9


def one_of(*values):
    return st.sampled_from(values)


EDGES = st.fixed_dictionaries(
    {
        "seed": st.integers(0, 99),
        "tasks.count": one_of(1, 2, 5, 60),
        "tasks.prior": one_of(1e-6, 0.05, 0.5, 0.9),
        "tasks.features": one_of(1, 3, 70),
        "tasks.predictability": one_of(0, 1),
        "workers.count": one_of(2, 3, 9),
        "workers.p_plus": one_of(0, 0.2, 1),
        "workers.p_minus": one_of(0, 0.2, 1),
        "workers.cost": one_of(0, 0.1),
        "workers.shirk_error": one_of(0, 0.5),
        "assignment.overlap": one_of(0, 0.5, 1),
        "assignment.copies": one_of(2, 3, 1),
        "mechanism.reference": one_of(*REFERENCES),
        "mechanism.score": one_of(*SCORES),
        "mechanism.if_uninformative": one_of(*FALLBACKS),
        "mechanism.correction": one_of(*CORRECTIONS),
        "mechanism.learner": one_of(*LEARNERS),
        "mechanism.l2": one_of(1e-300, 1e-4, 0.01, 1e6),
        "mechanism.bonus": one_of(0, 1),
        "mechanism.folds": one_of(2, 100),
        "mechanism.gold": one_of(1, 2),
        "dynamics.rule": one_of(*RULES),
    },
    optional={
        "mechanism.orientation": one_of(*ORIENTATIONS),
        "mechanism.prior": one_of("estimate", 0.01),
        "shortcut.visible": st.booleans(),
        "tasks.source": st.just("constant.csv"),
        "workers.risk_aversion": one_of(0.1, 1e6),
        "assignment.load_spread": one_of(1, 5),
        "tasks.misleading": one_of(0.3, 1),
        "mechanism.few_labels": one_of("mean", "lowest"),
        "opponents": st.just({"self_trained": 0.2, "spot_gold": 1}),
        "tasks.classes": one_of(3, 7),
    },
)


@settings(max_examples=60)
@given(EDGES)
def test_any_valid_scenario_gives_finite_numbers_and_no_numpy_warning(changes):
    with open("constant.csv", "w") as table:
        table.write("same,x,label\n" + "".join(f"0.1,{row % 7},{row % 2}\n" for row in range(60)))
    if "tasks.classes" in changes:
        changes["workers.error"] = changes.pop("workers.p_plus")
        changes = {key: value for key, value in changes.items() if key not in ("tasks.prior", "workers.p_minus")}
    try:
        scenario = simulator.load(
            "baseline", changes | {"equilibrium.replications": 2, "dynamics.rounds": 1, "dynamics.samples": 1}
        )
    except simulator.InputError:
        assume(False)
    result = simulator.run(scenario, jobs=1)
    assert np.isfinite(result.tables["payoffs"].select_dtypes("number")).all(axis=None)
    assert np.isfinite([result.summary["critical_cost"], *result.tables["history"]["pay"]]).all()
    story = story_of(result)
    paragraphs = [paragraph for section in story.sections for paragraph in section.paragraphs]
    assert not re.search(r"\b(nan|None(?! of))\b", " ".join([*story.answer, *paragraphs]))
