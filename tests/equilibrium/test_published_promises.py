"""The property that each preset's paper promises, and worlds given as a joint distribution."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import simulator
from simulator.equilibrium.closed_form import limit_scores
from simulator.equilibrium.prices import effort_price
from tests.support import checked, scores_of

FULL = {"assignment.overlap": 1, "tasks.count": 1000}


@pytest.mark.parametrize("preset", ["dg13", "safp16"])
def test_blind_agreement_between_fixed_partners_scores_nothing(preset):
    rng, rows = np.random.default_rng(0), []
    for pair, task in product(range(20), range(100)):
        truth = rng.integers(2)
        rows += [(f"{pair}.{task}", f"{pair}{w}", 1 if pair == 0 else truth ^ (rng.random() < 0.15)) for w in "ab"]
    pd.DataFrame(rows, columns=["task", "worker", "label"]).to_csv("labels.csv", index=False)
    paid = simulator.pay("labels.csv", prior=0.5, overrides={"mechanism.preset": preset}).tables["payments"]
    assert paid["score"][:2].tolist() == pytest.approx([0, 0], abs=1e-9)
    assert paid["score"][2:].mean() == pytest.approx(2 * 0.25 * 0.7**2, abs=0.02)


@pytest.mark.parametrize(("preset", "verdict"), [("ssr", "holds"), ("ssr_one_bit", "fails")])
def test_one_bit_about_the_prior_makes_truth_the_best_reply_to_flipping(preset, verdict):
    world = {"tasks.prior": 0.8, "assignment": {"copies": 3, "overlap": 1}, "mechanism.preset": preset}
    check = checked(world, "permuted", rounds=10)
    assert (check.verdict, check.best_response) == (verdict, "effort" if verdict == "fails" else "permuted")


@pytest.mark.parametrize(
    ("preset", "copies", "beats_constants"), [("rf15", 2, False), ("rf15", 15, True), ("rf15_inclusive", 2, True)]
)
def test_the_logarithmic_serum_pays_truth_more_than_a_constant_only_with_many_peers(preset, copies, beats_constants):
    world = FULL | {"workers.error": 0.25, "tasks.prior": 0.5, "assignment.copies": copies, "mechanism.preset": preset}
    constant = scores_of(checked(world, "uninformative_positive", rounds=2))["uninformative_positive"]
    assert constant == pytest.approx(0)
    assert (scores_of(checked(world, rounds=20))["effort"] > constant) == beats_constants


@pytest.mark.parametrize("preset", ["ks16", "dmi"])
def test_scored_in_pairs_an_honest_worker_loses_nothing_to_a_flipping_peer(preset):
    workers = [
        {"name": "me", "count": 1},
        {"name": "honest", "count": 1},
        {"name": "flips", "count": 1, "plays": "permuted"},
    ]
    world = FULL | {"workers": workers, "assignment.copies": 3}
    pooled, paired = (
        scores_of(checked(world | {"mechanism.preset": p}, rounds=20)) for p in (preset, f"{preset}_pairs")
    )
    v = 0.6 * 0.4 * 0.7**2
    expected = 2 * v if preset == "ks16" else v**2
    assert paired["effort"] == paired["permuted"] == pytest.approx(expected, rel=0.06)
    assert pooled["effort"] < 0.1 * expected


def test_the_pair_determinant_is_unbiased_on_four_shared_tasks():
    check = checked(
        {
            "tasks.count": 4,
            "workers.count": 8,
            "assignment": {"overlap": 1, "copies": 8},
            "workers.error": 0,
            "tasks.prior": 0.5,
            "mechanism.preset": "dmi_pairs",
        },
        rounds=300,
    )
    assert scores_of(check)["effort"] == pytest.approx(1 / 16, abs=3 * check.measurement.score_se[0, 0])


def test_a_surrogate_loss_pays_against_a_weak_machine_as_if_against_the_truth():
    world = {"tasks.predictability": 0.3, "tasks.count": 6000}
    assert checked(world, rounds=10).verdict == "fails"
    check = checked(world | {"mechanism.preset": "liu_chen_surrogate", "workers.count": 8}, rounds=40)
    scores = scores_of(check)
    assert check.verdict == "holds"
    assert [scores[name] for name in ("effort", "shirk", "uninformative_positive")] == pytest.approx(
        [1.7, 1, 1], abs=0.1
    )


def test_a_machine_that_only_memorised_its_labels_is_not_taken_for_informative():
    world = {"tasks": {"predictability": 0, "features": 60, "count": 300}, "assignment.overlap": 1, "workers.count": 4}
    assert checked(world | {"mechanism.preset": "liu_chen_surrogate"}, rounds=10).measurement.fallback_rate > 0.75


def exact_values(joint, preset):
    """[seen, reported]: the expected score's parts, when the peer is honest."""
    shares = joint.sum(axis=1)
    covariance, predicts = joint - np.outer(shares, shares), joint / shares[:, None]
    return {
        "output_agreement": joint,
        "dg13": covariance,
        "safp16": covariance @ (covariance > 0),
        "rf15_quadratic": joint @ (0.5 + predicts.T - (predicts**2).sum(axis=1) / 2),
    }[preset]


GRADES = np.array([[10, 6, 2, 1], [6, 8, 12, 3], [2, 12, 20, 14], [1, 3, 14, 36]]) / 150  # neighbours are confused
OPPOSED = np.array([[0.1, 0.35], [0.35, 0.2]])


@pytest.mark.parametrize("preset", ["output_agreement", "dg13", "safp16", "rf15_quadratic"])
@pytest.mark.parametrize("joint", [GRADES, OPPOSED], ids=["grades", "opposed"])
def test_a_joint_distribution_gives_the_exact_scores_and_verdict(joint, preset):
    world = {
        "tasks": {"joint": joint, "count": 8000},
        "workers": {"count": 4, "cost": 0.002},
        "mechanism.preset": preset,
    }
    check, values = checked(world, rounds=12), exact_values(joint, preset)
    assert check.game.labels_per_task == 2
    assert scores_of(check)["effort"] == pytest.approx(np.trace(values), abs=0.006)
    best = values.max(axis=1).sum() - np.trace(values)
    if best > 1e-9:
        assert check.verdict == "fails"
        assert check.best_gain == pytest.approx(best, abs=0.008)
    else:
        assert check.verdict != "fails"
        assert check.best_gain < 0.001


def test_presets_that_need_a_truth_are_skipped_for_a_joint_and_it_is_said():
    world = {"tasks": {"joint": OPPOSED, "count": 200}, "equilibrium": {"replications": 3, "profiles": ["effort"]}}
    result = simulator.compare(simulator.load(world), jobs=1)
    assert {"liu_chen", "spot_check", "audited"} <= set(result.summary["skipped"])
    assert result.tables["comparison"][["integrity", "spot_check_equivalent"]].isna().all(axis=None)
    assert "only peers can be the reference" in result.summary["warnings"][0]
    assert (
        simulator.save(simulator.run(simulator.load(world, {"dynamics.rounds": 1}), jobs=1), "out") / "gains.png"
    ).exists()


def test_relabelling_does_not_hold_where_the_map_played_has_a_better_reply():
    joint = [[0.09, 0.12, 0.15], [0.12, 0.21, 0.08], [0.15, 0.08, 0]]
    check = checked({"tasks.joint": joint, "workers.cost": 0.01, "mechanism.preset": "safp16"}, "relabelled", rounds=20)
    assert check.verdict != "holds"


def test_a_relabelling_that_ties_with_effort_does_not_hide_the_least_bonus():
    joint = [[0.3, 0.04, 0.04], [0.04, 0.135, 0.135], [0.04, 0.135, 0.135]]
    found = [effort_price(checked({"tasks.joint": joint, "seed": seed}, rounds=8)) for seed in range(6)]
    assert [prices.min_bonus for prices in found] == pytest.approx([0.1 / 0.2334] * 6, rel=0.08)
    assert found[0].leak_bits is None


def test_there_is_no_limit_to_cost_where_another_map_beats_honesty():
    swapped = [[0.3, 0.04, 0.04], [0.04, 0.11, 0.16], [0.04, 0.16, 0.11]]
    assert limit_scores(simulator.load({"tasks": {"joint": swapped}}).game) is None
