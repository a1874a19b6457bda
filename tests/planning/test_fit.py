from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import simulator
from simulator.errors import InputError
from simulator.planning.accuracy import answer_accuracy
from simulator.planning.fit.shared_errors import Looks
from simulator.planning.fit.workers import load_spread
from simulator.world.assignment import Redundancy
from simulator.world.labels import Labels
from tests.payroll.jobs import simulated_job
from tests.support import DATA, needs_data

THREE = {
    "tasks": {"count": 3000, "classes": 3, "prior": [0.5, 0.3, 0.2], "predictability": 0.8},
    "workers": {"count": 12, "confusion": [[0.8, 0.15, 0.05], [0.25, 0.7, 0.05], [0.05, 0.05, 0.9]]},
    "assignment": {"overlap": 1, "copies": 4},
}
MISLED = {
    "tasks": {"count": 2500, "prior": 0.5, "predictability": 0, "misleading": [[0.96, 0.04], [0.26, 0.74]]},
    "workers": {"count": 10, "p_plus": 0.2, "p_minus": 0.1},
    "assignment": {"overlap": 1, "copies": 5},
}


@pytest.fixture
def short_curve(monkeypatch):
    monkeypatch.setattr("simulator.planning.fit.imitation._COPIES", [1])


def fitted(result):
    return simulator.load(simulator.save(result, "out", plots=False) / "fitted.yaml")


def test_two_classes_are_recovered(short_curve):
    world = {
        "tasks": {"count": 4000, "prior": 0.35, "predictability": 0.7},
        "assignment": {"overlap": 0.6, "copies": 3},
    }
    labels, features, _ = simulated_job(world)
    result = simulator.fit(labels, features=features, cost=0.03)
    settings = fitted(result).settings
    assert (settings.tasks.prior, settings.tasks.predictability) == pytest.approx((0.35, 0.7), abs=0.05)
    assert settings.assignment.model_dump() == pytest.approx(
        world["assignment"] | {"load_spread": 0, "lead": None}, abs=0.05
    )
    (group,) = settings.workers
    assert (group.count, group.cost, group.p_plus, group.p_minus) == pytest.approx((20, 0.03, 0.2, 0.1), abs=0.04)
    agreement = result.tables["agreement"]
    assert agreement["imitated"].tolist() == pytest.approx(agreement["real"].tolist(), abs=0.02)


def test_three_classes_are_recovered_and_drawn(crowdeq, short_curve):
    labels, features, _ = simulated_job(THREE)
    labels["label"] = labels["label"].map({0: "ant", 1: "bee", 2: "cow"})
    labels.to_csv("labels.csv", index=False)
    features.to_csv("features.csv", index=False)
    outcome = crowdeq("fit", "labels.csv", "--features", "features.csv", "--out", "out")
    assert "12 workers, who gave 12,000 labels on 3,000 tasks" in outcome.out
    assert f"bee&#39; {(labels['label'] == 'bee').sum():,}" in Path("out/report.html").read_text()
    tasks = simulator.load("out/fitted.yaml").settings.tasks
    assert [*tasks.prior, tasks.predictability] == pytest.approx([0.5, 0.3, 0.2, 0.8], abs=0.04)
    confusion = pd.read_csv("out/confusion.csv").pivot(index="truth", columns="label", values="share")
    assert confusion.to_numpy() == pytest.approx(np.array(THREE["workers"]["confusion"]), abs=0.04)


def test_gold_shows_shared_errors_and_the_real_rates():
    labels, _, gold = simulated_job(MISLED)
    result = simulator.fit(labels, gold=gold.head(1500))
    scenario, curve = fitted(result), result.tables["accuracy"].set_index("copies")
    assert scenario.settings.tasks.fitted_on_gold == 1500
    assert scenario.settings.tasks.ambiguous < 0.15
    assert scenario.settings.tasks.prior == pytest.approx(0.5, abs=0.03)
    assert scenario.game.world.misleading == pytest.approx(np.array(MISLED["tasks"]["misleading"]), abs=0.04)
    (group,) = result.tables["groups"].itertuples()
    assert (group.p_plus, group.p_minus) == pytest.approx((0.26 * 0.9 + 0.74 * 0.2, 0.96 * 0.1 + 0.04 * 0.8), abs=0.03)
    assert result.summary["ceiling"] == pytest.approx(0.85, abs=0.02)
    assert curve.index.tolist() == list(range(1, 10))
    assert curve["accuracy"][[1, 9]].tolist() == pytest.approx([0.745, 0.845], abs=0.02)
    found = answer_accuracy(scenario.changed({"assignment.copies": 3}))
    assert curve.loc[3].tolist() == [found.value, found.low, found.high]


def test_a_crowd_that_splits_on_its_hard_tasks_is_forecast_truly_at_every_size(monkeypatch):
    """The crowd is not of the fitted kind: each task has a difficulty on a continuous scale."""
    monkeypatch.setattr("simulator.planning.fit.imitation._COPIES", [1, 3, 9])
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=3000)
    chance_right = rng.beta(1.5, 0.5, size=3000)
    right = rng.random((3000, 9)) < chance_right[:, None]
    task, worker = np.indices(right.shape).reshape(2, -1)
    labels = pd.DataFrame({"task": task, "worker": worker, "label": truth[task] ^ ~right.ravel()})
    result = simulator.fit(labels, gold=pd.DataFrame({"task": range(3000), "label": truth}))
    by_majority = [binom.sf(copies // 2, copies, chance_right).mean() for copies in (1, 3, 9)]
    assert result.tables["accuracy"]["accuracy"].tolist() == pytest.approx(by_majority, abs=0.012)
    agreement = result.tables["agreement"].set_index("statistic").loc["pairs that agree"]
    assert agreement["imitated"] == pytest.approx(agreement["real"], abs=0.012)


def test_the_blur_gives_pairs_of_looks_the_shares_that_ambiguity_does():
    misleading = [[0.8, 0.15, 0.05], [0.1, 0.7, 0.2], [0.0, 0.4, 0.6]]
    world = {
        "tasks": {"count": 40_000, "classes": 3, "prior": [0.5, 0.3, 0.2], "misleading": misleading, "ambiguous": 0.6},
        "workers": {"error": 0},
        "assignment": {"overlap": 1, "copies": 2},
    }
    by_task = simulated_job(world)[0].groupby("task")["label"]
    seen = pd.crosstab(by_task.first(), by_task.last(), normalize=True).to_numpy()
    looks = Looks(np.array([0.5, 0.3, 0.2]), np.array(misleading), 0.6)
    blur = looks.blur()
    assert blur.sum(axis=1) == pytest.approx(1)
    assert blur.T @ np.diag(looks.shares) @ blur == pytest.approx(seen, abs=0.006)


def test_without_gold_the_accuracy_is_called_an_upper_bound(crowdeq):
    simulated_job(MISLED)[0].to_csv("labels.csv", index=False)
    outcome = crowdeq("fit", "labels.csv", "--out", "out", "--no-plots")
    assert "upper bound" in outcome.out
    assert "200 tasks" in outcome.err
    assert "crowdeq design out/fitted.yaml --accuracy 0.9" in outcome.out
    tasks, last = simulator.load("out/fitted.yaml").settings.tasks, pd.read_csv("out/accuracy.csv").iloc[-1]
    assert (tasks.fitted_on_gold, tasks.misleading) == (0, 0)
    assert last["accuracy_low"] < 0.85 < 0.98 < last["accuracy"]


def test_a_few_spammers_get_a_group_of_their_own(short_curve):
    workers = [{"name": "bad", "count": 3, "error": 0.5}, {"name": "good", "count": 17, "error": 0.1}]
    labels, _, _ = simulated_job(MISLED | {"workers": workers})
    result = simulator.fit(labels)
    weakest = result.tables["groups"].iloc[0]
    assert (weakest["name"], weakest["count"]) == ("weakest", 3)
    assert weakest["accuracy"] == pytest.approx(0.5, abs=0.04)
    assert sum("hardly better than chance" in warning for warning in result.summary["warnings"]) == 1


@pytest.mark.parametrize("spread", [0, 0.5, 1.2])
def test_the_spread_of_loads_is_recovered(spread):

    dealt = Redundancy(1, 3, load_spread=spread).deal(20_000, 1000, np.random.default_rng(0))
    labels = Labels(dealt.task, dealt.worker, 0 * dealt.task, 20_000, 1000)
    assert load_spread(labels) == pytest.approx(spread, abs=0.12)


def test_a_prior_has_a_share_for_each_class(short_curve):
    labels, _, _ = simulated_job(THREE, {"tasks.count": 500})
    assert fitted(simulator.fit(labels, prior=[0.45, 0.35, 0.2])).settings.tasks.prior == [0.45, 0.35, 0.2]
    for prior in (0.5, [0.5, 0.5], [0.5, 0.4, 0.3], [0.5, 0.5, 0]):
        with pytest.raises(InputError, match="prior"):
            simulator.fit(labels, prior=prior)


@needs_data
def test_a_crowd_that_errs_together_is_promised_no_more_than_it_gives(monkeypatch):
    monkeypatch.setattr("simulator.planning.fit.imitation._COPIES", [1, 9])
    monkeypatch.setattr("simulator.planning.accuracy._TASKS_PER_FORECAST", 4000)
    folder = DATA / "crowds" / "face_moods"
    gold = pd.read_csv(folder / "gold.csv").sample(200, random_state=0)
    curve = simulator.fit(folder / "labels.csv", gold=gold).tables["accuracy"].set_index("copies")
    for copies, real in ((1, 0.586), (9, 0.656)):
        assert curve["accuracy_low"][copies] < real < curve["accuracy_high"][copies] < real + 0.12
