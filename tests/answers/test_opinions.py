"""Answers, the block list and warnings where answers lie on a scale, or where honest workers disagree."""

import numpy as np
import pandas as pd
import pytest

import simulator
from simulator.answers.blocs import find_bloc
from simulator.tables.crowd.reading import read_crowd
from simulator.tables.options import CrowdOptions
from simulator.world.labels import Labels
from tests.support import DATA, needs_data

MINORITY = set(range(10))
CLICKERS = {37, 38, 39}
HARSH = 0


def dealt(rng, tasks, workers):
    """Five workers for each task."""
    return np.repeat(np.arange(tasks), 5), rng.random((tasks, workers)).argsort(axis=1)[:, :5].ravel()


def two_views(other_view, one_sided=False, workers=40):
    """A quarter hold the other view on this share of the tasks. If `one_sided`, they alone find those positive."""
    rng = np.random.default_rng(0)
    task, worker = dealt(rng, 5000, workers)
    majority = rng.random(5000) < (0.15 if one_sided else 0.5)
    differs = rng.random(5000) < other_view
    minority = majority | differs if one_sided else majority ^ differs
    label = np.where(worker < workers // 4, minority[task], majority[task]) ^ (rng.random(len(task)) < 0.1)
    label = np.where(worker >= 37, rng.integers(2, size=len(task)), label)
    return pd.DataFrame({"task": task, "worker": worker, "label": label})


def ratings(harsh=(HARSH,)):
    rng = np.random.default_rng(0)
    task, worker = dealt(rng, 2500, 40)
    felt = rng.integers(1, 5, 2500)[task] + rng.normal(0, 0.4, len(task)) + np.isin(worker, harsh)
    label = np.where(worker >= 37, rng.integers(1, 6, len(task)), np.clip(felt.round(), 1, 5))
    return pd.DataFrame({"task": task, "worker": worker, "label": label.astype(int)})


def as_labels(frame):
    value = frame["label"].to_numpy() - frame["label"].min()
    task, worker = frame["task"].to_numpy(), frame["worker"].to_numpy()
    return Labels(task, worker, value, task.max() + 1, worker.max() + 1, int(value.max()) + 1)


def blocked(result):
    return set(result.tables["blocklist"]["worker"].astype(int))


def warns_of_a_bloc(result):
    return any("bloc of" in warning for warning in result.summary["warnings"])


def test_an_honest_minority_is_warned_of_and_then_spared():
    labels = two_views(0.35)
    plain = simulator.pay(labels)
    assert blocked(plain) > CLICKERS
    assert warns_of_a_bloc(plain)

    result = simulator.pay(labels, subjective=True)
    assert blocked(result) == CLICKERS
    assert not warns_of_a_bloc(result)
    answers = result.tables["answers"].astype({"task": int}).set_index("task").sort_index()
    assert answers["share_1"].tolist() == pytest.approx(labels.groupby("task")["label"].mean().tolist())
    assert (answers["share_0"] + answers["share_1"]).tolist() == pytest.approx([1] * 5000)


def test_a_shared_view_is_not_called_copying():
    labels = two_views(0.3, one_sided=True, workers=20)
    assert (simulator.pay(labels).tables["payments"]["flags"] == "copies_worker").any()
    assert (simulator.pay(labels, subjective=True).tables["payments"]["flags"] == "").all()


@pytest.mark.parametrize(
    "options", [{"order": "1,2,3,4,5"}, {"subjective": True}, {"order": "1,2,3,4,5", "subjective": True}], ids=str
)
def test_a_rater_who_is_always_one_point_harsher_is_not_block_listed(options):
    listed = blocked(simulator.pay(ratings(), **options))
    assert listed <= CLICKERS
    assert len(listed) >= 2  # a clicker seems to beat chance one time in twenty


def test_ratings_get_their_mean_and_median_in_steps_of_the_scale():
    votes = {"odd": "low low high", "even": "low high", "top": "high high", "usual": "mid mid mid mid", "one": "low"}
    rows = [(task, worker, label) for task, said in votes.items() for worker, label in enumerate(said.split())]
    result = simulator.pay(pd.DataFrame(rows, columns=["task", "worker", "label"]), order="low,mid,high")
    answers = result.tables["answers"].set_index("task").loc[list(votes)]
    assert answers["mean"].tolist() == pytest.approx([5 / 3, 2, 3, 2, 1])
    assert answers["label"].tolist() == ["low", "mid", "high", "mid", "low"]
    assert answers["probability"]["odd"] == pytest.approx((2 + 4 / 12) / 4)


@pytest.mark.parametrize("one_sided", [False, True])
def test_a_bloc_is_named_exactly(one_sided):
    assert set(find_bloc(as_labels(two_views(0.3, one_sided)))) == MINORITY


def test_guessers_constant_answers_and_harsh_raters_are_no_bloc():
    labels = two_views(0.0)
    labels.loc[labels["worker"] < 6, "label"] = 1
    assert len(find_bloc(as_labels(labels))) == 0
    harsh = as_labels(ratings(harsh=range(10)))
    assert len(find_bloc(harsh, ordered=True)) == 0
    assert set(find_bloc(harsh)) == MINORITY


@needs_data
@pytest.mark.parametrize("name", ["product_pairs", "music_genre", "medical_treat", "rte", "dog_breeds", "face_moods"])
def test_ordinary_real_crowds_have_no_bloc(name):
    assert len(find_bloc(read_crowd(DATA / "crowds" / name / "labels.csv", CrowdOptions()).labels)) == 0


@needs_data
def test_real_ratings_are_answered_as_near_to_held_out_raters_as_by_the_median():
    labels = pd.read_csv(DATA / "opinions" / "offensiveness" / "labels.csv").sample(frac=1, random_state=0)
    held_out = labels.drop_duplicates("task").set_index("task")["label"]
    rest = labels[labels.duplicated("task")]
    answers = simulator.pay(rest, order="1,2,3,4,5").tables["answers"]
    label = answers.astype({"task": held_out.index.dtype, "label": int}).set_index("task")["label"]
    assert (label - held_out).abs().mean() <= (rest.groupby("task")["label"].median() - held_out).abs().mean()
