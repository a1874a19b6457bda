"""The threshold and the cap in `pay`, its check on its own rule, and what statements say of them."""

import re

import numpy as np
import pandas as pd
import pytest

import simulator
from simulator.report.words.pay_scores import guessing_sentence, pay_account
from tests.by_value.plain import job, paid, write

LABELS = job(200)
SHOWN = ["score", "score_low", "score_high", "always_positive", "always_negative", "lowest"]


def statement(result, worker):
    return result.texts[f"statements/{worker}.txt"]


def rare_positives():
    rng = np.random.default_rng(0)
    truth = np.repeat(rng.random(400) < 0.15, 4)
    worker = rng.random((400, 8)).argsort(axis=1)[:, :4].ravel()
    label = truth ^ (rng.random(1600) < 0.15)
    return pd.DataFrame({"task": np.arange(1600) // 4, "worker": worker, "label": label.astype(int)})


def test_a_threshold_and_a_cap_cut_the_pay_and_leave_the_scores_as_they_are():
    plain = paid(LABELS, {}, bonus=1)
    cut = paid(LABELS, {}, bonus=1, threshold=0.68, cap=0.8)
    score = plain.payments["score"]
    assert score.min() < 0.68 < 0.8 < score.max()
    assert cut.payments[SHOWN].equals(plain.payments[SHOWN])
    assert (cut.payments["threshold"] == 0.68).all()
    assert plain.payments["threshold"].equals(plain.payments["lowest"])
    expected = plain.payments["labels"] * np.maximum(0, np.minimum(score, 0.8) - 0.68)
    assert cut.payments["pay"].tolist() == pytest.approx(expected.tolist(), abs=0.00501)
    assert cut.summary["rule_check"] == plain.summary["rule_check"]
    assert paid(LABELS, {"threshold": 0.68, "cap": 0.8}, bonus=1).payments.equals(cut.payments)


@pytest.mark.parametrize(("preset", "guess"), [("blend", 0.5), ("dg13", 0), ("ssr", 1), ("output_agreement", 0.7)])
def test_guess_stands_for_what_the_best_constant_answer_can_expect(preset, guess):
    assert (paid(LABELS, {"preset": preset}, threshold="guess").payments["threshold"] == guess).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": "half"}, "'half' is not a threshold"),
        ({"threshold": float("nan")}, "is not a threshold"),
        ({"threshold": 0.6, "cap": 0.6}, "`cap`.*Set it above that"),
        ({"threshold": "guess", "overrides": ["mechanism.preset=output_agreement"]}, "`threshold`.*Give a number"),
    ],
)
def test_terms_that_cannot_work_are_refused(options, message):
    with pytest.raises(simulator.InputError, match=message):
        simulator.pay(**write(LABELS), **options)


def test_the_share_that_guessing_earns_is_given_with_the_option_that_lowers_it():
    plain = paid(LABELS, {}, bonus=1)
    share = plain.summary["guessing_share"]
    assert share == pytest.approx(0.5 / plain.payments["score"].median(), abs=0.03)
    assert f"{share:.0%}" in guessing_sentence(plain.summary)
    assert "threshold='guess'" in guessing_sentence(plain.summary)
    cut = paid(LABELS, {}, bonus=1, threshold="guess").summary
    assert 0 < cut["guessing_share"] < 0.15
    assert "threshold" not in guessing_sentence(cut)


def test_a_threshold_that_most_miss_is_warned_of_and_is_no_doubt():
    found = paid(LABELS, {}, bonus=1, threshold=2).summary
    assert not found["withheld"]
    assert found["guessing_share"] is None
    assert "8 of 8 workers earn no bonus" in " ".join(found["warnings"])


@pytest.mark.parametrize("terms", [{}, {"threshold": 0.95}, {"cap": 0.3}])
def test_a_rule_that_pays_a_constant_answer_more_is_blamed_and_one_that_passes_is_named(terms):
    labels = rare_positives()
    found = simulator.pay(labels, bonus=1, overrides=["mechanism.preset=output_agreement"], **terms).summary
    check = found["rule_check"]
    assert found["withheld"]
    assert "rule is at fault, and not the workers: the constant answer '0'" in found["warnings"][0]
    assert check["constant_scores"]["1"] == pytest.approx(labels["label"].mean(), abs=0.01)
    assert check["random_score"] == pytest.approx(0.5)
    assert not simulator.pay(labels, bonus=1, overrides={"mechanism.preset": check["use_instead"]}).summary["withheld"]


def test_a_rule_that_ignores_agreement_is_blamed_although_no_guess_beats_the_crowd():
    simulator.register_score("flat", lowest=0.0)(lambda report, reference, facts: np.ones(len(facts.worker)))
    found = paid(LABELS, {"score": "flat"}, bonus=1).summary
    assert found["withheld"]
    assert "earns no more where the other workers gave it too. The rule blend passes" in found["warnings"][0]


def test_a_rule_that_pays_for_noise_is_caught_by_clicking():
    def evenness(counts):
        reports = counts.sum(axis=(1, 3))
        return reports.min(axis=1) / reports.sum(axis=1)

    simulator.register_score("evenness", lowest=0.0, per_worker=True)(evenness)
    assert "random clicking" in paid(LABELS, {"score": "evenness"}).summary["rule_check"]["failure"]


def test_the_rule_is_not_blamed_for_noise_or_for_a_crowd_that_gold_shows_to_be_wrong():
    noise = paid(job(200, [(0.8, 0.2)] * 6, seed=1), {"preset": "output_agreement"}, bonus=1).summary
    flipped = paid(LABELS.assign(label=1 - LABELS["label"]), {"preset": "spot_check"}, gold=100, bonus=1).summary
    for found in (noise, flipped):
        assert found["withheld"]
        assert not found["rule_check"]["passed"]
        assert not found["rule_check"]["rule_at_fault"]
        assert found["rule_check"]["use_instead"] is None


@pytest.mark.parametrize("preset", ["blend", "dg13"])
def test_no_statement_lists_an_answer_that_matches_gold(preset):
    result = simulator.pay(**write(LABELS, gold=200), bonus=1, overrides={"mechanism.preset": preset})
    right = LABELS[LABELS["label"] == LABELS["truth"]]
    assert not [row for row in right.itertuples() if f"task {row.task}:" in statement(result, row.worker)]
    assert ("and so are right" in statement(result, "w00")) == (preset == "dg13")
    if preset == "blend":
        references = LABELS.merge(result.tables["references"], on=["task", "worker"])
        assert (references["reference"] == references["truth"]).all()


@pytest.mark.parametrize(("gold", "features"), [(0, False), (20, False), (0, True)])
def test_a_statement_mentions_a_model_or_gold_only_if_there_was_one(gold, features):
    text = statement(simulator.pay(**write(LABELS, gold, features), bonus=1), "w00")
    assert ("model" in text) == features
    assert ("known answer" in text) == bool(gold)


def test_a_statement_and_the_report_explain_the_threshold_and_the_cap():
    result = simulator.pay(**write(LABELS), bonus=0.5, threshold=0.68, cap=0.8)
    table = result.tables["payments"].sort_values("score")
    worst, best = table.iloc[0], table.iloc[-1]
    amount = f"{best['labels'] * 0.06:.2f}"
    assert f"Score: {best['score']:.4f}" in statement(result, best["worker"])
    assert f"× 0.12 (the cap less the threshold, 0.68) = {amount}" in statement(result, best["worker"])
    assert "× 0 (the score is below the threshold) = 0.00" in statement(result, worst["worker"])
    assert f"{best['labels']} labels × a bonus of 0.5 × 0.12 = {amount}." in pay_account(result.summary, best)
    assert "not above the threshold, 0.68" in pay_account(result.summary, worst)


def test_a_worker_with_few_labels_gets_the_mean_bonus_under_a_threshold():
    labels = pd.concat([LABELS, LABELS.drop_duplicates("task").head(2).assign(worker="brief")])
    table = paid(labels, {}, bonus=100, threshold=0.68, cap=0.8).payments
    mean_points = (table["score"].drop("brief").clip(0.68, 0.8) - 0.68).mean()
    assert table.loc["brief", "score"] == pytest.approx(0.68 + mean_points)
    assert table.loc["brief", "pay"] == pytest.approx(200 * mean_points, abs=0.00501)


def test_a_worker_can_work_out_a_balanced_score_from_their_statement():
    result = simulator.pay(LABELS, bonus=1)
    own = result.tables["references"].query("worker == 'w00'")
    counts = re.findall(r"Where the reference was \S+, you matched (\d+) of (\d+)\.", statement(result, "w00"))
    assert sorted(int(met) for _, met in counts) == sorted(own["reference"].value_counts())
    by_hand = sum(int(matched) / int(met) for matched, met in counts) / 2
    assert by_hand == pytest.approx(result.tables["payments"].set_index("worker")["score"]["w00"])


def test_pay_says_when_a_ledger_is_new(crowdeq):
    LABELS[:-40].to_csv("week1.csv", index=False)
    LABELS.to_csv("week2.csv", index=False)
    assert "The ledger paid.csv is new" in crowdeq("pay", "week1.csv", "--bonus", 1, "--ledger", "paid.csv").out
    second_week = ("pay", "week2.csv", "--bonus", 1, "--dry-run", "--ledger")
    assert " is new" not in crowdeq(*second_week, "paid.csv").out
    assert "The ledger piad.csv is new" in crowdeq(*second_week, "piad.csv").out
