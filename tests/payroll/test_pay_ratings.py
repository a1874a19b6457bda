"""Pay for ratings and opinions, which have no one true class."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simulator
from tests.by_value.plain import read
from tests.support import DATA, needs_data

CASES = Path(__file__).parent / "cases"


def ratings(shares, tasks=250, copies=8, noise=1.0, seed=0):
    """Forty honest raters, each with a bias of their own, who see a task's place on the scale through noise."""
    rng = np.random.default_rng(seed)
    task = np.repeat(np.arange(tasks), copies)
    worker = rng.random((tasks, 40)).argsort(axis=1)[:, :copies].ravel()
    seen = rng.normal(size=tasks)[task] + rng.normal(0, 0.3, 40)[worker] + rng.normal(0, noise, len(task))
    label = 1 + np.digitize(seen, np.quantile(seen, np.cumsum(shares)[:-1]))
    return pd.DataFrame({"task": task, "worker": worker, "label": label})


def payments(result):
    return result.tables["payments"].set_index("worker")


def warnings(result):
    return " ".join(result.summary["warnings"])


def assert_references_follow_the_others(result):
    rows = result.tables["references"].astype({"label": int, "reference": int})
    others = pd.get_dummies(rows["label"]).groupby(rows["task"], observed=True).transform("sum")
    others -= pd.get_dummies(rows["label"])
    peers = others.sum(axis=1)
    unanimous = (others.max(axis=1) == peers) & (peers >= 3)
    assert unanimous.any()
    assert (rows["reference"] == others.idxmax(axis=1))[unanimous].all()
    assert rows["reference"].corr(others @ others.columns.to_numpy() / peers) > 0.65
    assert result.summary["money"]["total_cents"] > 0


@pytest.mark.parametrize(
    ("shares", "copies", "noise"),
    [([0.55, 0.2, 0.12, 0.08, 0.05], 5, 0.4), ([0.05, 0.1, 0.25, 0.6], 8, 1.0), ([0.4, 0.2] + [0.08] * 5, 6, 0.6)],
)
def test_skewed_ratings_are_not_scored_backwards(shares, copies, noise):
    result = simulator.pay(ratings(shares, 400, copies, noise), bonus=0.1)
    assert_references_follow_the_others(result)
    assert result.summary["prior"] == pytest.approx(shares, abs=0.01)
    assert result.summary["prior_misfit"]


@pytest.mark.parametrize("with_gold", [False, True])
def test_ratings_are_not_scored_backwards_under_a_given_prior_or_with_gold(with_gold):
    labels = pd.read_csv(CASES / "ratings_skewed.csv")
    gold = labels.groupby("task")["label"].agg(lambda given: given.mode()[0]).head(20).reset_index()
    known = {"gold": gold} if with_gold else {"prior": [0.51, 0.17, 0.14, 0.1, 0.08]}
    assert_references_follow_the_others(simulator.pay(labels, bonus=0.1, **known))


@needs_data
def test_real_ratings_are_not_scored_backwards_and_their_scale_is_suggested():
    result = simulator.pay(DATA / "opinions/offensiveness/labels.csv", bonus=0.1)
    assert_references_follow_the_others(result)
    assert result.summary["prior"][0] == pytest.approx(0.58, abs=0.01)
    assert "order='1,2,3,4,5'" in warnings(result)


def test_three_stray_labels_change_little():
    with_strays = simulator.pay(CASES / "weak_pairs.csv", bonus=0.1)
    without = simulator.pay(CASES / "weak_pairs.csv", bonus=0.1, skip="5", positive="A")
    assert without.summary["prior"] == pytest.approx(337 / 597, abs=0.05)
    assert payments(with_strays)["pay"].sum() == pytest.approx(payments(without)["pay"].sum(), rel=0.03)


def test_a_scale_is_suggested_for_grades_in_numbers_or_words_and_not_for_plain_classes():
    graded = ratings([0.2] * 5, noise=0.7)
    assert "order='1,2,3,4,5'" in warnings(simulator.pay(graded))
    words = {1: "awful", 2: "poor", 3: "fair", 4: "good", 5: "superb"}
    assert "order='awful,poor,fair,good,superb'" in warnings(simulator.pay(graded.replace({"label": words})))
    assert "scale" not in warnings(simulator.pay(graded.replace({"label": {1: 3, 3: 1}})))
    sides = graded.replace({"label": {1: "right", 2: "right", 3: "tie", 4: "left", 5: "left"}})
    assert "order='left,tie,right'" in warnings(simulator.pay(sides))
    assert "seem to lie on a scale" not in warnings(simulator.pay(sides, order="left,tie,right"))


def test_an_order_of_words_pays_as_the_same_grades_in_numbers_do(crowdeq, monkeypatch):
    numbers = ratings([0.3, 0.3, 0.4], tasks=100)
    words = numbers.replace({"label": {1: "Yes, often", 2: "at times", 3: "never"}})
    words.to_csv("labels.csv", index=False)
    expected = payments(simulator.pay(numbers, order=[1, 2, 3], bonus=1))
    crowdeq("pay", "labels.csv", "--order", '"yes, often",At times,never', "--bonus", 1, "--out", "out", "--no-plots")
    result = read("out")
    assert result.summary["settings"]["mechanism"]["preset"] == "graded"
    assert result.summary["classes"] == ["Yes, often", "at times", "never"]
    assert result.payments["pay"].tolist() == expected["pay"].tolist()
    assert (expected["threshold"] == 0).all()
    assert expected[["always_1", "always_2", "always_3"]].to_numpy() == pytest.approx(0, abs=1e-12)

    monkeypatch.chdir("out")
    crowdeq(*shlex.split(result.summary["rerun"])[1:], "--out", "again", "--no-plots")
    assert Path("again/payments.csv").read_text() == Path("payments.csv").read_text()


def test_gold_follows_its_class_along_the_scale_and_an_unused_step_is_a_class():
    labels = ratings([0.3, 0.3, 0.4], tasks=60).replace({"label": {1: "low", 2: "mid", 3: "high"}})
    gold = pd.DataFrame({"task": [0, 1], "label": ["high", "low"]})
    result = simulator.pay(labels, gold=gold, order="none,low,mid,high", overrides=["mechanism.preset=blend"])
    assert result.summary["class_counts"] == {"none": 0, "low": 144, "mid": 144, "high": 192}
    references = result.tables["references"].groupby("task", observed=True)["reference"].agg(set)
    assert references[["0", "1"]].tolist() == [{"high"}, {"low"}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": "low,high"}, "not in order='low,high': mid"),
        ({"order": "low,mid,high,Low"}, "'low' more than once"),
        ({"order": "low,,high"}, "none blank"),
        ({"overrides": ["mechanism.preset=graded"]}, "from one end to the other with `order`"),
        ({"subjective": True, "overrides": ["mechanism.preset=ks16"]}, "Give it as `threshold`"),
    ],
)
def test_a_scale_or_a_rule_that_cannot_work_is_refused(options, message):
    labels = ratings([0.3, 0.3, 0.4], tasks=20).replace({"label": {1: "low", 2: "mid", 3: "high"}})
    with pytest.raises(simulator.InputError, match=message):
        simulator.pay(labels, **options)


def test_under_graded_clickers_earn_little_and_their_scores_may_be_negative():
    labels = ratings([0.55, 0.2, 0.12, 0.08, 0.05], tasks=600)
    clicks = labels["worker"] < 8
    labels.loc[clicks, "label"] = np.random.default_rng(0).integers(1, 6, clicks.sum())
    table = payments(simulator.pay(labels, order="1,2,3,4,5", bonus=10))
    is_clicker = table.index.astype(int) < 8
    rate = table["pay"] / table["labels"]
    clickers = table["score"][is_clicker].to_numpy()
    raters = table["score"][~is_clicker].to_numpy()
    assert clickers.min() < 0 < clickers.max()
    assert (raters[:, None] > clickers).mean() > 0.95
    assert rate[is_clicker].mean() < 0.25 * rate[~is_clicker].mean()


def test_an_honest_minority_earns_as_much_as_the_majority_and_clickers_do_not():
    rng, tasks = np.random.default_rng(0), 8000
    task = np.repeat(np.arange(tasks), 5)
    worker = rng.random((tasks, 44)).argsort(axis=1)[:, :5].ravel()
    kind = np.select([worker < 10, worker < 40], ["minority", "majority"], "clicker")
    view = (rng.random(tasks) < 0.5)[task] ^ ((rng.random(tasks) < 0.3)[task] & (kind == "minority"))
    label = view ^ (rng.random(len(task)) < np.where(kind == "clicker", 0.5, 0.08))
    labels = pd.DataFrame({"task": task, "worker": np.char.add(kind, worker.astype(str)), "label": label})

    result = simulator.pay(labels, subjective=True, bonus=1)
    table = payments(result)
    rate = (table["pay"] / table["labels"]).groupby(table.index.str.rstrip("0123456789")).mean()
    assert rate["minority"] > 0.95 * rate["majority"]
    assert rate["clicker"] < 0.15 * rate["majority"]
    cap = result.summary["cap"]
    assert cap == pytest.approx(0.5 + 0.6 * (table["score"].median() - 0.5), abs=1e-4)
    announced = simulator.pay(labels, subjective=True, cap=cap, bonus=1)
    assert payments(announced)["pay"].equals(table["pay"])
    assert result.summary["cap_from_median"]
    assert not announced.summary["cap_from_median"]
