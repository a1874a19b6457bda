"""The prior of a real job, from triples and gold."""

import numpy as np
import pandas as pd
import pytest

import simulator
from tests.by_value.plain import PRIOR, job, paid, wilson, write

EVEN = [(0.15, 0.15)] * 8


def estimated(labels, gold=0):
    return simulator.pay(**write(labels, gold)).summary


def warns(summary, words):
    return any(words in warning for warning in summary["warnings"])


def test_balanced_control_tasks_with_many_labels_do_not_drag_the_prior():
    rng = np.random.default_rng(0)
    tasks = [(f"t{n}", n % 10 > 0, 3, None) for n in range(1000)] + [(f"c{n}", n % 2, 30, n % 2) for n in range(60)]
    rows = [
        (task, f"w{worker}", int(truth ^ (rng.random() < 0.1)), gold)
        for task, truth, copies, gold in tasks
        for worker in rng.permutation(30)[:copies]
    ]
    found = simulator.pay(pd.DataFrame(rows, columns=["task", "worker", "label", "gold"])).summary
    assert found["prior"] == pytest.approx(930 / 1060, abs=0.04)
    assert warns(found, "disagree")


def test_gold_for_every_task_is_the_prior_and_gold_for_most_nearly_so():
    labels = job(200, [(0.3, 0.3)] * 8, copies=(3,), seed=3)
    share = labels["truth"].mean()
    assert abs(estimated(labels)["prior"] - share) > 0.08
    every = estimated(labels, 200)
    assert [every[key] for key in ("prior_low", "prior", "prior_high")] == pytest.approx([share] * 3, abs=1e-4)
    assert estimated(labels, 190)["prior"] == pytest.approx(share, abs=0.02)


def test_the_more_precise_of_triples_and_gold_counts_for_more():
    def weight_of_gold(error, gold):
        found = estimated(job(600, [(error, error)] * 8, copies=(3,)), gold)
        parts = found["prior_parts"]
        return (found["prior"] - parts["labels"]) / (parts["gold"] - parts["labels"])

    assert 0.05 < weight_of_gold(0.05, 10) < 0.15
    assert 0.5 < weight_of_gold(0.05, 100) < 0.65
    assert 0.85 < weight_of_gold(0.3, 100) < 1


def test_gold_alone_has_wilsons_interval_for_a_sample_of_the_job():
    labels = job(copies=(2,))
    found, share = estimated(labels, 100), labels["truth"][:200].mean()
    assert found["prior_source"] == "gold"
    assert [found["prior_low"], found["prior_high"]] == pytest.approx(wilson(share, 100 / 0.75))


def test_intervals_from_triples_cover_the_prior_and_wide_ones_are_warned_of():
    thin = [estimated(job(60, EVEN, copies=(3,), seed=seed)) for seed in range(20)]
    assert sum(found["prior_low"] < PRIOR < found["prior_high"] for found in thin) >= 17
    assert all(warns(found, "wide") == (found["prior_high"] - found["prior_low"] > 0.3) for found in thin)
    assert any(warns(found, "wide") for found in thin)
    assert not estimated(job(1000, EVEN, copies=(4,)), 50)["warnings"]


@pytest.mark.parametrize("gold", [0, 30])
def test_a_workers_own_answers_never_move_the_prior_that_prices_them(gold):
    labels = job(copies=(4,))
    lying = labels.assign(label=labels["label"].mask(labels["worker"] == "w00", 1))
    mechanism = {"reference": "peer", "score": "prior_scaled"}
    honest, moved = (paid(crowd, mechanism, gold, prior=None) for crowd in (labels, lying))
    assert honest.summary["prior"] != pytest.approx(moved.summary["prior"], abs=1e-3)
    prices = ["always_positive", "always_negative"]
    assert moved.payments.loc["w00", prices].tolist() == pytest.approx(honest.payments.loc["w00", prices].tolist())


def with_controls(copies, seed=0):
    """Of 600 ordinary tasks with two labels, 90% are positive; of 10 controls, half."""
    rng = np.random.default_rng(seed)
    tasks = [(f"t{n}", n % 10 > 0, 2, None) for n in range(600)] + [(f"c{n}", n % 2, copies, n % 2) for n in range(10)]
    rows = [
        (task, f"w{worker}", int(truth ^ (rng.random() < 0.12)), gold)
        for task, truth, size, gold in tasks
        for worker in rng.permutation(30)[:size]
    ]
    return pd.DataFrame(rows, columns=["task", "worker", "label", "gold"])


@pytest.mark.parametrize("unused", [[], ["gold"]])
def test_controls_that_hold_the_only_triples_show_errors_and_not_shares(unused):
    found = [simulator.pay(with_controls(30, seed).drop(columns=unused)).summary for seed in range(10)]
    assert np.mean([one["prior"] for one in found]) == pytest.approx(545 / 610, abs=0.03)
    assert all(one["prior_low"] < 545 / 610 < one["prior_high"] for one in found)
    assert np.median([one["prior_low"] for one in found]) > 0.55
    assert all(warns(one, "only 10 of the 610 tasks") for one in found)


def test_controls_with_just_three_labels_are_no_random_gold():
    found = simulator.pay(with_controls(3)).summary
    assert found["prior_low"] < 545 / 610 < found["prior_high"]


def test_a_workers_own_answers_never_move_the_corrected_prior_that_prices_them():
    labels, rule = with_controls(30), {"mechanism.reference": "peer", "mechanism.score": "prior_scaled"}
    lying = labels.assign(label=labels["label"].mask(labels["worker"] == "w0", 0))
    honest, moved = (simulator.pay(crowd.drop(columns="gold"), overrides=rule) for crowd in (labels, lying))
    assert honest.summary["prior"] != pytest.approx(moved.summary["prior"], abs=1e-3)
    prices = [one.tables["payments"].set_index("worker").loc["w0", "always_negative"] for one in (honest, moved)]
    assert prices[0] == pytest.approx(prices[1])
