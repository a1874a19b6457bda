"""What `pay` and `fit` learn from a job whose truth and error rates are known."""

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.special import expit, logit

import simulator
from tests.by_value.plain import PRIOR, WORDS, job, paid, received, with_peers, write

RATES = [(0.1, 0.03)] * 3 + [(0.25, 0.1)] * 3 + [(0.45, 0.35)] * 3
LABELS = job(tasks=1500, rates=RATES, copies=(3, 3, 3, 1))
TRUTH = LABELS.groupby("task")["truth"].first()


def chance_by_the_true_rates():
    p_plus, p_minus = np.array(RATES)[LABELS["worker"].str[1:].astype(int)].T
    evidence = np.log(np.where(LABELS["label"], (1 - p_plus) / p_minus, p_plus / (1 - p_minus)))
    return expit(logit(PRIOR) + pd.Series(evidence).groupby(LABELS["task"]).sum())


def test_answers_come_close_to_those_of_someone_who_knows_every_workers_rates():
    out = received(simulator.pay(**write(LABELS.sample(frac=1, random_state=0), gold=200), prior=PRIOR))
    answers, best = out.answers.set_index("task").sort_index(), chance_by_the_true_rates()
    assert answers.index.tolist() == TRUTH.index.tolist()
    assert (answers["label"] == TRUTH.map(WORDS)).mean() > ((best > 0.5) == TRUTH).mean() - 0.015
    assert (answers["probability"] - best).abs().mean() < 0.05
    assert (answers["label"] == "yes").tolist() == (answers["probability"] > 0.5).tolist()
    gold = answers.dropna(subset="gold")
    assert gold["gold"].tolist() == TRUTH[gold.index].map(WORDS).tolist()
    assert len(gold) == out.calibration["tasks"].sum() == 200
    assert out.summary["calibration"]["accuracy"] == pytest.approx((gold["label"] == gold["gold"]).mean())
    assert out.summary["calibration"]["brier"] == pytest.approx(((gold["probability"] - TRUTH[gold.index]) ** 2).mean())


def test_final_is_the_gold_where_there_is_one_and_else_the_label():
    answers = received(simulator.pay(**write(LABELS, gold=200), prior=PRIOR)).answers
    assert answers["final"].tolist() == answers["gold"].fillna(answers["label"]).tolist()
    assert (answers["final"] != answers["label"]).sum() > 5


def test_features_improve_on_the_best_that_labels_alone_can_give():
    answers = paid(LABELS, {}, features=True).answers.set_index("task")
    assert ((answers["probability"] - TRUTH) ** 2).mean() < 0.9 * ((chance_by_the_true_rates() - TRUTH) ** 2).mean()


@pytest.mark.parametrize("positive", ["cat", "dog"])
def test_answers_keep_the_users_words_whichever_is_positive(positive):
    crowd = job(tasks=60, rates=[(0, 0)] * 5)
    named = crowd[["task", "worker"]].assign(label=crowd["label"].map({0: "cat", 1: "dog"}))
    named.to_csv("labels.csv", index=False)
    answers = received(simulator.pay("labels.csv", positive=positive, prior=0.5)).answers.set_index("task")
    assert answers["label"].to_dict() == named.groupby("task")["label"].first().to_dict()
    assert ((answers["probability"] > 0.5) == (answers["label"] == positive)).all()


def test_fit_recovers_the_world_that_made_the_labels(monkeypatch):
    monkeypatch.setattr("simulator.planning.fit.imitation._COPIES", [1])
    out = received(simulator.fit(**write(LABELS, features=True), cost=0.03))
    fitted = simulator.load(yaml.safe_load(out.yaml["fitted"])).to_dict()
    assert fitted["tasks"]["count"] == 1500
    assert fitted["tasks"]["prior"] == pytest.approx(TRUTH.mean(), abs=0.04)
    assert fitted["tasks"]["predictability"] == pytest.approx(0.8, abs=0.08)
    assert (fitted["assignment"]["overlap"], fitted["assignment"]["copies"]) == (0.75, 3)
    groups = out.groups.set_index("name").loc[["strongest", "middling", "weakest"]]
    assert groups[["p_plus", "p_minus"]].to_numpy() == pytest.approx(np.array(RATES[::3]), abs=0.07)
    assert groups[["count", "cost"]].to_numpy().tolist() == [[3, 0.03]] * 3
    shared = with_peers(LABELS).query("peers > 0")
    agree = shared["yes"].where(shared["label"] == 1, 2 - shared["yes"]) / 2
    share = shared["label"].mean()
    expected = {
        "positive labels": LABELS["label"].mean(),
        "pairs that agree": agree.mean(),
        "agreement beyond chance": agree.mean() - share**2 - (1 - share) ** 2,
        "unanimous shared tasks": (agree == 1).mean(),
        "labels per task": 2.5,
    }
    agreement = out.agreement.set_index("statistic").loc[list(expected)]
    assert agreement["real"].to_dict() == pytest.approx(expected, abs=1e-6)
    assert agreement["imitated"].to_dict() == pytest.approx(expected, abs=0.03)
