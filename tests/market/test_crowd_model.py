import gc
import pickle
import weakref

import mesa
import numpy as np
import pandas as pd
import pytest

import simulator
from simulator import CrowdModel, InputError, Principal, Worker
from tests.support import SMALL, small

GROUPS = [{"name": "people", "count": 7}, {"name": "bots", "count": 2, "plays": "uninformative"}]


def table(model):
    return model.datacollector.get_model_vars_dataframe()


def finished(model):
    while model.running:
        model.step()
    return table(model)


@pytest.mark.parametrize("changes", [{"workers": GROUPS}, {"tasks.classes": 3, "dynamics.rule": "hedge"}])
def test_it_collects_the_history_that_run_writes(changes):
    changes |= {"dynamics.start": {"effort": 0.5, "permuted": 0.5}, "equilibrium.profiles": ["effort"]}
    folder = simulator.save(simulator.run(small(changes | {"seed": 3}), jobs=1), "out", plots=False)
    written = pd.read_csv(folder / "history.csv").drop(columns="round")
    pd.testing.assert_frame_equal(finished(CrowdModel(small(changes), seed=3)), written, check_dtype=False, atol=1e-6)
    assert not np.allclose(finished(CrowdModel(small(changes), seed=4))["pay"], written["pay"])


def test_the_agent_table_has_each_worker_and_agrees_with_the_models():
    model = CrowdModel(small(), cost=0.25)
    shares, agents = finished(model), model.datacollector.get_agent_vars_dataframe()
    assert len(agents) == 5 * 8
    assert (agents["strategy"] == "effort").groupby("Step").mean().tolist() == shares["share_effort"].tolist()
    pay = (agents["utility"] + 0.25 * (agents["strategy"] == "effort")).groupby("Step").mean()
    assert pay.tolist() == pytest.approx(shares["pay"].tolist(), abs=0.06)
    assert model.agents.get("plays") == [None, *agents.loc[4, "strategy"]]
    assert len(model.agents_by_type[Principal]) == 1


@pytest.mark.parametrize(
    "keywords",
    [{"workers.cost": 0.3}, {"workers__cost": 0.3}, {"workers": {"cost": 0.3}}, {"cost": np.float64(0.3)}],
)
def test_each_way_to_write_a_key_changes_that_key_alone(keywords):
    group = CrowdModel(small(), **keywords).game.groups[0]
    assert (group.cost, group.count) == (0.3, 8)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"count": 5}, "tasks__count or workers__count"),
        ({"bonsu": 2}, "bonsu: unknown key"),
        ({"bonus": -1}, "mechanism.bonus: must be at least 0"),
        ({"seed": 1, "rng": 2}, "Give one of them"),
    ],
)
def test_a_bad_keyword_is_named(keywords, message):
    with pytest.raises(InputError, match=message):
        CrowdModel(**keywords)


def test_rng_is_the_seed_and_none_leaves_the_scenarios():
    seeds = [CrowdModel(small({"seed": 9}), rng=rng).game.seed for rng in (None, 0, np.int64(5))]
    assert seeds == [9, 0, 5]
    first, same, other = (CrowdModel(small(), rng=np.random.default_rng(n)).game.seed for n in (1, 1, 2))
    assert first == same != other


def test_workers_come_and_go_between_steps():
    model = CrowdModel(small(), revise=0, start={"shirk": 1.0})
    for worker in list(model.agents_by_type[Worker])[:6]:
        worker.remove()
    newcomers = Worker.create_agents(model, 6, strategy="permuted")
    model.step()
    assert table(model).loc[1, ["share_shirk", "share_permuted"]].tolist() == [0.25, 0.75]
    assert table(model)["label_accuracy"].tolist() == pytest.approx([0.5, 0.25 * 0.5 + 0.75 * 0.16], abs=0.05)
    assert None not in newcomers.get("utility")
    with pytest.raises(InputError, match="Did you mean 'shirk'"):
        Worker(model, strategy="shirck")
    assert len(model.agents) == 9


def test_a_step_with_too_few_workers_is_refused_and_can_be_tried_again():
    model = CrowdModel(small())
    model.agents.select(agent_type=Worker).do("remove")
    with pytest.raises(InputError, match="Add some"):
        model.step()
    Worker.create_agents(model, 3)
    model.step()
    assert (model.steps, len(table(model))) == (1, 2)


def test_a_pickled_model_goes_on_as_the_original_does():
    model = CrowdModel(small(), rule="hedge")
    model.step()
    copy = pickle.loads(pickle.dumps(model))
    assert Worker(copy).unique_id == Worker(model).unique_id == 10
    pd.testing.assert_frame_equal(finished(copy), finished(model))


@pytest.mark.parametrize("processes", [1, 2])
def test_batch_run_varies_keys_and_seeds(processes):
    parameters = SMALL | {"scenario": "baseline", "cost": [0.1, 2.0], "seed": [1, 2]}
    rows = pd.DataFrame(mesa.batch_run(CrowdModel, parameters, processes, display_progress=False))
    assert len(rows) == 4 * 8
    for (cost, seed), found in rows.groupby(["cost", "seed"]):
        alone = finished(CrowdModel(small(), cost=cost, seed=seed)).loc[int(found["Step"].iloc[0])]
        assert set(found["pay"]) == {alone["pay"]}
    assert rows["utility"].nunique() > 3 * 8


def test_a_finished_model_is_freed():
    model = CrowdModel(small())
    finished(model)
    watcher = weakref.ref(model)
    del model
    gc.collect()
    assert watcher() is None
