"""Rules that hold when workers share a model, and the opponents that try them."""

import numpy as np
import pytest

import simulator
from tests.support import checked, one_batch, scores_of


@pytest.mark.parametrize(
    ("preset", "others", "effort", "shortcut", "lead_over_spread"),
    [
        ("spot_check", "shortcut", 1.70, 1.37, 1.3),
        ("shared_gold", "effort", 1.70, 1.37, 2.5),
        ("shared_gold", "shortcut", 1.70, 1.37, None),
        ("audited", "effort", 1.70, 1.37, 2.8),
        ("beyond_model", "effort", 0.70, 0, 5.6),
        ("beyond_model", "shortcut", 0.70, 0, None),
    ],
)
def test_the_scores_of_an_independent_trial(preset, others, effort, shortcut, lead_over_spread):
    check = checked({"shortcut": {}, "mechanism.preset": preset}, others, rounds=60)
    scores, errors = scores_of(check), dict(zip(check.game.names, check.measurement.score_se[0], strict=True))
    for name, expected in (("effort", effort), ("shortcut", shortcut)):
        assert scores[name] == pytest.approx(expected, abs=0.01 + 3 * errors[name])
    if lead_over_spread and others == "effort":
        assert (effort - shortcut) / check.measurement.spread == pytest.approx(lead_over_spread, rel=0.2)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("confidence", [False, True])
def test_any_function_of_the_models_answer_scores_exactly_nothing(classes, confidence):
    world = {"tasks.classes": classes, "shortcut": {"confidence": confidence}, "mechanism.preset": "beyond_model"}
    batch = one_batch(simulator.load({}, world))
    scorer, model = batch.assessment.scorer, batch.tasks.shortcut[batch.labels.task]
    for mapping in np.random.default_rng(0).integers(classes, size=(5, classes)):
        assert scorer.scores(mapping[model]) == pytest.approx(0, abs=1e-12)
    assert scorer.scores(batch.dealt.truth) == pytest.approx(1)
    sure = (
        batch.tasks.confidence
        > np.array([np.median(batch.tasks.confidence[batch.tasks.shortcut == k]) for k in range(classes)])[
            batch.tasks.shortcut
        ]
    )
    assert (np.abs(scorer.scores((model + sure[batch.labels.task]) % classes)).max() < 1e-12) == confidence


def test_the_less_the_principal_knows_of_the_model_the_more_copying_it_earns():
    earned = [
        scores_of(checked({"shortcut.known": known, "mechanism.preset": "beyond_model"}, rounds=40))["shortcut"]
        for known in ("same", "similar", "none")
    ]
    assert earned[0] == pytest.approx(0, abs=1e-9)
    assert 0.1 < earned[1] < earned[2] == pytest.approx(0.375, abs=0.06)


def test_clipping_is_priced_and_leaves_no_floor_to_shift():
    check = checked({"shortcut": {}, "mechanism.preset": "beyond_model"}, rounds=60)
    # A guess scores 0 with a standard deviation of about ½/√(Σ|e|²/2), and keeps its positive half.
    assert scores_of(check)["shirk"] == pytest.approx(0.5 / np.sqrt(38 * 0.205) / np.sqrt(2 * np.pi), rel=0.15)
    assert scores_of(check)["permuted"] == pytest.approx(0, abs=0.015)
    assert check.measurement.headroom[0] == pytest.approx(scores_of(check)["effort"], abs=0.005)


def test_shared_gold_counts_its_extra_labels_and_five_gold_tasks_hold_few_errors():
    check = checked({"shortcut": {}, "mechanism": {"preset": "beyond_model", "gold": 5}}, rounds=200)
    assert (
        check.game.labels_per_task
        == (2400 + 5 * 19) / 2000
        == len(one_batch(simulator.load({"mechanism": {"preset": "shared_gold", "gold": 5}})).labels.task) / 2000
    )
    assert scores_of(check)["effort"] == pytest.approx(0.42, abs=0.05)


def test_a_gold_machine_pays_a_model_more_than_effort_where_features_fall_short():
    world = {
        "tasks.predictability": 0.8,
        "shortcut.accuracy": 0.8,
        "mechanism": {"reference": "gold_machine", "gold": 40},
    }
    scores = scores_of(checked(world, rounds=30))
    assert scores["shortcut"] > scores["effort"] + 0.05


def test_opponents_pay_for_the_tasks_that_they_look_at():
    opponents = {"check_unsure": 0.25, "self_trained": 0.5, "spot_gold": 0.6}
    world = {"opponents": opponents, "shortcut": {"cost": 0.01, "accuracy": 0.8}, "mechanism.preset": "spot_check"}
    check = checked(world, rounds=30)
    costs, scores = dict(zip(check.game.names, check.costs[0], strict=True)), scores_of(check)
    assert [costs[name] for name in opponents] == pytest.approx([0.035, 0.05, 0.016], abs=0.001)
    assert scores["spot_gold"] == pytest.approx(0.6 * scores["effort"] + 0.4 * scores["shortcut"], abs=0.015)
    # The model errs most where it is least sure, so looking there beats looking at random.
    assert scores["check_unsure"] > 0.25 * scores["effort"] + 0.75 * scores["shortcut"] + 0.04
    assert 1.5 < scores["self_trained"] < 1.75


def test_gold_that_is_drawn_afterwards_cannot_be_recognised():
    scores = scores_of(checked({"opponents.spot_gold": 1, "shortcut": {}, "mechanism.preset": "audited"}, rounds=3))
    assert scores["spot_gold"] == scores["shortcut"]
