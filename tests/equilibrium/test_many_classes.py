"""More than two classes, against large-batch theory."""

import numpy as np
import pandas as pd
import pytest

import simulator
from simulator.equilibrium.closed_form import limit_scores
from tests.support import checked, scores_of

PRIOR = np.array([0.3, 0.3, 0.4])
ALIKE = np.array([[0.55, 0.4, 0.05], [0.4, 0.55, 0.05], [0.05, 0.05, 0.9]])  # classes 0 and 1 look alike
JOINT = ALIKE.T @ np.diag(PRIOR) @ ALIKE
COVARIANCE = JOINT - np.outer(PRIOR @ ALIKE, PRIOR @ ALIKE)
WORLD = {
    "tasks": {"classes": 3, "prior": PRIOR, "count": 20_000},
    "workers": {"count": 5, "confusion": ALIKE, "cost": 0.01},
    "assignment.overlap": 1,
}


@pytest.mark.parametrize(
    ("mechanism", "expected"),
    [
        ({"preset": "spot_check", "gold": 20_000}, np.trace(ALIKE)),
        ({"preset": "output_agreement"}, np.trace(JOINT)),
        ({"preset": "dg13"}, np.trace(COVARIANCE)),
        ({"preset": "safp16"}, COVARIANCE.clip(0).sum()),
        ({"preset": "ks16"}, np.abs(COVARIANCE).sum() / 2),
    ],
)
def test_effort_scores_what_theory_gives(mechanism, expected):
    check = checked(WORLD | {"mechanism": mechanism}, rounds=4)
    assert scores_of(check)["effort"] == pytest.approx(expected, abs=0.012)
    assert limit_scores(check.game)[0] == pytest.approx(expected)


@pytest.mark.parametrize("preset", ["liu_chen", "ssr", "liu_chen_surrogate"])
def test_corrected_references_pay_the_trace_as_the_truth_would(preset):
    knowing = 0.6 * np.eye(3) + 0.4 * np.array([0.6, 0.1, 0.3])
    check = checked(WORLD | {"workers.confusion": knowing, "mechanism": {"preset": preset, "l2": 1e-4}}, rounds=4)
    assert scores_of(check)["effort"] == pytest.approx(np.trace(knowing), abs=0.04)
    assert scores_of(check)["uninformative_1"] == pytest.approx(1, abs=0.04)


def test_dg13_rewards_merging_two_classes_and_safp16_does_not():
    uneven = np.array([[0.3, 0.65, 0.05], [0.15, 0.8, 0.05], [0.05, 0.05, 0.9]])
    shares = PRIOR @ uneven
    covariance = uneven.T @ np.diag(PRIOR) @ uneven - np.outer(shares, shares)
    merging, correlated = (
        checked(WORLD | {"workers.confusion": uneven, "mechanism.preset": preset}, rounds=12)
        for preset in ("dg13", "safp16")
    )
    assert (merging.verdict, merging.best_response) == ("fails", "relabelled")
    assert merging.gain_to("relabelled")[0] == pytest.approx(covariance[0, 1] - covariance[0, 0], abs=0.003)
    assert correlated.verdict == "holds"


@pytest.mark.parametrize("score", ["prior_scaled", "mutual_information"])
def test_the_relabelling_is_the_best_map_that_is_no_other_strategy(score):
    check = checked(WORLD | {"mechanism": {"reference": "gold", "score": score, "gold": 20_000}}, rounds=4)
    # Under prior_scaled, that reports one of the two alike as the other. Information survives any swap.
    expected = -0.15 if score == "prior_scaled" else 0
    assert check.gain_to("relabelled")[0] == pytest.approx(expected, abs=0.015)


def test_choosing_a_relabelling_does_not_flatter_it():
    # These workers see nothing, so every map scores 1, however good one looked while it was being chosen.
    world = {
        "tasks": {"classes": 20, "count": 80},
        "workers": {"count": 2, "error": 0.95},
        "mechanism.preset": "spot_check",
    }
    scores = [scores_of(checked(world | {"seed": seed}, rounds=3))["relabelled"] for seed in range(20)]
    assert np.mean(scores) == pytest.approx(1, abs=3 * np.std(scores) / np.sqrt(20))


def test_a_crowd_finds_the_merge_and_two_classes_have_none():
    merged = [[0.2, 0.75, 0.05], [0.1, 0.85, 0.05], [0.05, 0.05, 0.9]]
    changes = {"workers.confusion": merged, "mechanism.preset": "output_agreement", "tasks.count": 1000}
    changes |= {
        "equilibrium": {"replications": 5, "profiles": ["effort"]},
        "dynamics": {"start": {"effort": 1}, "samples": 5, "rounds": 1, "revise": 1},
    }
    assert simulator.run(simulator.load({}, WORLD | changes), jobs=1).summary["dynamics"]["end"] == "relabelled"
    assert "relabelled" not in simulator.load("baseline").game.names


def test_a_table_of_named_classes_runs_and_writes_its_confusion():
    x = np.random.default_rng(0).standard_normal((600, 3))
    pd.DataFrame(x).add_prefix("f").assign(label=np.array(["fox", "cat", "dog"])[x.argmax(axis=1)]).to_csv(
        "t.csv", index=False
    )
    keys = {"tasks.source": "t.csv", "workers.confusion": ALIKE, "assignment": {"overlap": 1, "copies": 3}}
    result = simulator.run(simulator.load({}, keys | {"equilibrium.replications": 10, "dynamics.rounds": 0}), jobs=1)
    assert list(result.summary["profiles"])[3:] == ["uninformative_cat", "uninformative_dog", "uninformative_fox"]
    folder = simulator.save(result, "out", plots=False)
    table = pd.read_csv(folder / "confusion.csv").query("profile == 'effort'")
    for column, allowed in (("true", 0.02), ("estimated", 0.08)):
        assert table.pivot(index="truth", columns="label", values=column).to_numpy() == pytest.approx(
            ALIKE, abs=allowed
        )
    assert [label.get_text() for label in simulator.plots.confusion(result).get_xticklabels()] == ["cat", "dog", "fox"]
    with pytest.raises(simulator.InputError, match="two classes"):
        simulator.claims(simulator.load({}, keys))
