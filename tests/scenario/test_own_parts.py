import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import simulator
from simulator.scenario.plugins import load_plugin
from simulator.scenario.values import PLUGGABLE
from tests.support import ROOT, SMALL, checked, one_batch, scores_of, small

EXAMPLES = {
    "score": "root_prior",
    "reference": "majority",
    "learner": "naive_bayes",
    "rule": "logit",
    "strategy": "skim",
}
FILES = {kind: ROOT / f"scenarios/own_{kind}.py" for kind in EXAMPLES}
PLUGINS = [word for path in FILES.values() for word in ("--plugin", path)]
# One preset trains the learner, and the other has the reference.
ALL_FIVE = """
tasks: {count: 240, classes: %d}
workers: {count: 6}
assignment: {overlap: 0.8, copies: 3}
presets: {trained: {score: root_prior}, voted: {reference: majority, score: root_prior}}
mechanism: {preset: trained, learner: naive_bayes, folds: 2}
equilibrium: {replications: 6, profiles: [effort, skim]}
dynamics: {rule: logit, rounds: 2, samples: 1, start: {skim: 1}}
sweep: {mechanism.preset: [trained, voted]}
"""
QUICK = {"equilibrium.profiles": ["effort"], "equilibrium.replications": 3, "dynamics.rounds": 1, "mechanism.folds": 2}
# Each kind, as a plugin's line with one number to edit, and the key that chooses it.
LINES = {
    "score": ("register_score('mine')(lambda r, z, facts: (r == z) * %d)", "mechanism.score"),
    "reference": ("register_reference('mine')(lambda others: others.counts + %d)", "mechanism.reference"),
    "learner": ("register_learner('mine', Ridge(1000 ** %d))", "mechanism.learner"),
    "strategy": ("register_strategy('mine')(lambda desk: desk.look(%d / 10))", "name"),
    "rule": ("register_rule('mine')(lambda view, rng: %d)", "dynamics.rule"),
}


def forget_own_parts():
    for registry in PLUGGABLE:
        for name in registry.own:
            del registry[name]


@pytest.mark.parametrize("kind", EXAMPLES)
def test_each_example_is_short_keeps_the_contracts_and_loads_as_its_docstring_says(kind):
    text = FILES[kind].read_text()
    assert len(text.splitlines()) < 20
    load_plugin(FILES[kind])
    assert simulator.check_part(EXAMPLES[kind])
    sets = [word for word in shlex.split(text.splitlines()[2]) if "=" in word]
    assert len(simulator.load("baseline", sets).game.own_parts) == 1


def test_all_five_work_by_name_in_other_processes_and_on_dask(crowdeq):
    from distributed import LocalCluster

    Path("own.yaml").write_text(ALL_FIVE % 3)
    command = ["sweep", "own.yaml", *PLUGINS, "--dynamics", "--no-plots"]
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", **local) as cluster:
        ways = {"one": ["--jobs", 1], "two": ["--jobs", 2], "dask": ["--scheduler", cluster.scheduler_address]}
        for folder, flags in ways.items():
            assert crowdeq(*command, *flags, "--out", folder).status == 0
    assert len({Path(folder, "sweep.csv").read_bytes() for folder in ways}) == 1
    assert pd.read_csv("one/sweep.csv")["critical_cost"].nunique() == 2


def test_a_result_with_many_strategies_plots_without_its_plugins(crowdeq):
    Path("own.yaml").write_text(ALL_FIVE % 4)
    assert crowdeq("run", "own.yaml", *PLUGINS, "--jobs", 1, "--no-plots", "--out", "out").status == 0
    summary = json.loads(Path("out/summary.json").read_text())
    assert len(summary["dynamics"]["final"]) > 8
    assert summary["rerunnable"]
    assert summary["rerun"].count("--plugin") == 5
    forget_own_parts()
    assert "--plugin" in crowdeq("run", "out/scenario.yaml").err
    assert crowdeq("plot", "out", "--format", "svg").status == 0
    assert "skim" in Path("out/gains.svg").read_text("utf-8")


@pytest.mark.parametrize("kind", LINES)
def test_editing_a_plugin_makes_its_cells_stale(kind):
    line, key = LINES[kind]
    cells, tables = [], []
    for number in (1, 1, 2):
        Path("mine.py").write_text(
            f"from simulator import register_{kind}\nfrom sklearn.linear_model import Ridge\n" + line % number
        )
        load_plugin(Path("mine.py"))
        scenario = small(QUICK | {key: "mine", "dynamics.revise": 1.0})
        tables.append(simulator.sweep(scenario, vary="seed=1", dynamics=True, folder="out", jobs=1).tables["sweep"])
        cells.append(len(list(Path("out/cells").iterdir())))
    assert cells == [2, 2, 4]
    assert tables[0].equals(tables[1])
    assert not tables[0].equals(tables[2])


@pytest.mark.parametrize("kind", LINES)
def test_a_part_from_python_marks_its_folder_as_not_rerunnable(kind):
    line, key = LINES[kind]
    exec("simulator." + line % 1, {"simulator": simulator, "Ridge": Ridge})
    folder = simulator.save(simulator.run(small(QUICK | {key: "mine"}), jobs=1), "out", plots=False)
    summary = json.loads((folder / "summary.json").read_text())
    assert (summary["rerunnable"], summary["rerun"]) == (False, None)
    assert (folder / "scenario.yaml").read_text().startswith("# Not rerunnable: 'mine' came from Python")


@pytest.mark.parametrize("classes", [2, 3])
def test_the_majority_is_that_of_the_others_on_the_task(classes):
    load_plugin(FILES["reference"])
    batch = one_batch(small({"mechanism.reference": "majority", "tasks.classes": classes, "assignment.copies": 4}))
    labels, votes = batch.labels, batch.assessment.references.votes
    for task, worker, found in zip(labels.task, labels.worker, votes, strict=True):
        said = labels.value[(labels.task == task) & (labels.worker != worker)].tolist()
        assert found.tolist() == [2 * said.count(answer) > len(said) for answer in range(classes)]


@pytest.mark.parametrize("classes", [2, 4])
def test_a_second_level_of_effort_has_its_own_errors_and_cost(classes):
    load_plugin(FILES["strategy"])
    gold = {"mechanism.reference": "gold", "mechanism.score": "agreement", "mechanism.gold": 400}
    check = checked(SMALL | gold | {"tasks.classes": classes, "workers.error": 0.1, "workers.cost": 0.5})
    assert scores_of(check)["skim"] == pytest.approx(0.75)
    assert check.gain_to("skim")[0] == pytest.approx(0.75 - 0.9 + 0.6 * 0.5)


def test_the_logit_rule_draws_by_its_weights():
    load_plugin(FILES["rule"])
    gold = {"reference": "gold", "score": "agreement", "gold": 2000, "bonus": 0.0}
    model = simulator.CrowdModel(mechanism=gold, cost=0.05, workers__count=500, rule="logit", revise=1.0, samples=1)
    model.step()
    assert model.agents.get("strategy").count("effort") / 500 == pytest.approx(1 / (2 + 3 * np.e), abs=0.04)


def test_a_part_that_writes_to_its_arguments_harms_nothing():
    def wipe(*arrays):
        for array in arrays:
            array[...] = 0

    def pays(careless):
        simulator.register_reference("mine")(lambda o: (o.counts + o.prior, careless and wipe(o.prior, o.gold))[0])
        simulator.register_rule("mine")(lambda v, rng: (v.total[:, :3].argmax(1), careless and wipe(v.choices))[0])
        model = simulator.CrowdModel(small(), reference="mine", rule="mine")
        model.step()
        return model.datacollector.model_vars

    assert pays(True)["pay"] == pays(False)["pay"]


def test_a_strategy_that_reads_its_signal_gets_the_one_that_effort_reports():
    simulator.register_strategy("as_seen", effort=1.0)(lambda desk: desk.signal())
    simulator.register_strategy("half_doubting", effort=1.0)(lambda desk: 0.5 * np.eye(2)[desk.signal()] + 0.25)
    scenario = small({"tasks.count": 4000, "mechanism.preset": "dg13"})
    honest, as_seen, doubting = (
        one_batch(scenario, name).labels.value for name in ("effort", "as_seen", "half_doubting")
    )
    assert np.array_equal(as_seen, honest)
    truth = one_batch(scenario).dealt.truth
    # The doubt must not depend on whether the signal was right.
    for was_right in (True, False):
        assert np.mean((doubting == honest)[(honest == truth) == was_right]) == pytest.approx(0.75, abs=0.04)


def test_hidden_features_are_hidden_from_a_users_strategy_too():
    simulator.register_strategy("by_features")(lambda desk: (desk.features[:, 0] > 0).astype(int))
    with pytest.raises(simulator.InputError, match="sees_features is false"):
        one_batch(small({"opponents.sees_features": False}), "by_features")
