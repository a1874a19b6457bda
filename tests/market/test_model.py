import gc
import weakref

import numpy as np
import pytest

from simulator.market import open_market
from simulator.mechanism.presets import PRESETS
from tests.support import small

OPPONENTS = {"shortcut": {}, "opponents": {"check_unsure": 0.3, "self_trained": 0.3, "spot_gold": 0.5}}
THREE = {"tasks.classes": 3, "tasks.prior": [0.5, 0.3, 0.2]}
CASES = [{"mechanism.preset": name, "assignment.copies": 3} for name in PRESETS if name != "audited"]
CASES += [{"mechanism.preset": "beyond_model"} | OPPONENTS, {"mechanism.preset": "blend"} | THREE]
CASES += [
    {"mechanism.preset": "spot_check", "mechanism.gold": 20, "mechanism.min_labels": 4, "mechanism.few_labels": "mean"}
]


@pytest.mark.parametrize("changes", CASES, ids=lambda changes: changes["mechanism.preset"])
def test_a_priced_deviation_equals_what_an_agent_earns_by_playing_it(changes):
    with open_market(small({"tasks.count": 160, "workers.shirk_error": 0.4} | changes).game) as market:
        deals = [market.deal(number) for number in range(9)]
        priced = np.array([market.score_deviations(market.play(dealt)).mean[3] for dealt in deals])
        for index, name in enumerate(market.game.names):
            market.seated[3].strategy = name
            gap = np.array([market.play(dealt).scores[3] for dealt in deals]) - priced[:, index]
            assert abs(gap.mean()) <= 5 * gap.std(ddof=1) / 3 + 1e-12, name


@pytest.mark.parametrize("reference", ["machine", "peer"])
def test_a_score_that_compares_workers_is_priced_as_a_lone_deviator_really_fares(reference):
    changes = {
        "workers.count": 2 if reference == "peer" else 6,
        "mechanism": {"reference": reference, "score": "rank_order"},
    }
    with open_market(small(changes).game) as market:
        deals = [market.deal(number) for number in range(30)]
        priced = np.mean([market.score_deviations(market.play(dealt)).mean.mean(axis=0) for dealt in deals], axis=0)
    # Two peers agree with each other equally often, whatever either does.
    assert priced[:3] == pytest.approx([0.5, 0.5, 0.5] if reference == "peer" else [0.5, 0, 0], abs=0.04)


def test_seating_follows_the_shares_and_leaves_fixed_groups_alone():
    groups = [{"name": "free", "count": 10}, {"name": "bots", "count": 3, "plays": "uninformative"}]
    with open_market(small({"workers": groups}).game) as market:
        market.begin({"effort": 0.68, "shirk": 0.32})
        assert sorted(worker.strategy for worker in market.seated[:10]) == ["effort"] * 7 + ["shirk"] * 3
        for _ in range(12):
            market.step()
        assert [worker.strategy for worker in market.seated[10:]] == ["uninformative"] * 3


def test_every_mechanism_sees_the_same_world():
    batches = []
    for preset in ("dmi", "anchored"):
        with open_market(small({"mechanism.preset": preset}).game) as market:
            batches.append(market.play_batch(7))
    assert np.array_equal(batches[0].labels.value, batches[1].labels.value)
    assert np.array_equal(batches[0].tasks.features, batches[1].tasks.features)


def test_a_finished_model_is_freed():
    with open_market(small().game) as market:
        watcher = weakref.ref(market)
    del market
    gc.collect()
    assert watcher() is None


def test_a_profile_earns_the_same_whatever_was_played_on_its_tasks_before():
    game = small({"mechanism.learner": "kernel", "mechanism.score": "determinant"}).game
    earned = []
    for profiles in (["effort"], ["shirk", "permuted", "effort"]):
        with open_market(game) as market:
            dealt = market.deal(0)
            for profile in profiles:
                market.seat(profile)
                batch = market.play(dealt)
            earned.append(batch.scores.tolist())
            assert (
                market.play_batch(1).assessment.scorer.facts.view.design
                is not batch.assessment.scorer.facts.view.design
            )
    assert earned[0] == earned[1]
    assert np.ptp(earned[0]) > 0


def test_each_worker_labels_their_own_tasks_by_their_own_strategy():
    groups = [{"name": "sharp", "count": 3, "error": 0.0}, {"name": "dull", "count": 2, "error": 0.4}]
    with open_market(small({"workers": groups}).game) as market:
        strategies = ["effort", "permuted", "uninformative_positive", "uninformative_negative", "effort"]
        for worker, strategy in zip(market.seated, strategies, strict=True):
            worker.strategy = strategy
        batch = market.play_batch(0)
    reports = [batch.labels.value[batch.labels.worker == seat] for seat in range(5)]
    truths = [batch.dealt.truth[batch.labels.worker == seat] for seat in range(5)]
    assert np.array_equal(reports[0], truths[0])
    assert np.array_equal(reports[1], 1 - truths[1])
    assert set(reports[2]) == {1}
    assert set(reports[3]) == {0}
    assert np.mean(reports[4] == truths[4]) == pytest.approx(0.6, abs=0.12)


def test_each_worker_weighs_effort_against_their_own_cost():
    # Effort leads by 0.7 under spot checks, so it pays at the first cost and not at the second.
    changes = {"workers.private_cost": [0.2, 1.2], "mechanism.preset": "spot_check", "dynamics.revise": 1.0}
    with open_market(small(changes).game) as market:
        market.begin({"shirk": 1.0})
        market.step()
        assert {(worker.cost, worker.strategy == "effort") for worker in market.seated} == {(0.2, True), (1.2, False)}
