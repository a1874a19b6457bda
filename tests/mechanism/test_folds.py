import numpy as np
import pytest

from simulator.mechanism.folds import Folds
from simulator.mechanism.solver.training_set import TrainingSet

SIZES = {
    "even": [12, 11, 12, 13],
    "one busy fold": [3, 200, 1, 7],
    "empty folds": [0, 9, 0, 30, 0],
    "full tiles": [10, 0, 5, 1, 1, 3],
    "one example": [0, 1],
    "no examples": [0, 0],
}


def shuffled(sizes, tasks=15):
    rng = np.random.default_rng(0)
    fold = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return Folds(rng.integers(tasks, size=len(fold)), fold, tasks, len(sizes)), rng


@pytest.mark.parametrize("case", SIZES)
def test_each_example_meets_its_own_folds_matrix(case):
    folds, rng = shuffled(SIZES[case])
    rows, matrices = rng.random((len(folds.fold), 3)), rng.random((folds.count, 3, 3))
    assert folds.times(rows, matrices) == pytest.approx(np.einsum("nj,njk->nk", rows, matrices[folds.fold]))
    assert [own.tolist() for own in folds.members] == [
        np.flatnonzero(folds.fold == fold).tolist() for fold in range(folds.count)
    ]


@pytest.mark.parametrize("case", list(SIZES)[:4])
def test_means_over_a_folds_others_count_no_padding(case):
    folds, rng = shuffled(SIZES[case])
    terms, wanted = rng.random((len(folds.fold), 2)), np.arange(1, folds.count)
    for design in rng.random((2, 4, folds.tasks)):
        found = TrainingSet(design, folds, terms, wanted, None, 0.01).mean_times_features(lambda span: terms[span])
        for row, fold in enumerate(wanted):
            others = folds.fold != fold
            assert found[row] == pytest.approx(terms[others].T @ design.T[folds.task[others]] / others.sum())


def test_padding_stays_in_proportion_however_uneven_the_folds():
    assert shuffled([10_000] + [1] * 99)[0].tiles.filled.mean() > 1 / 2.25
    assert shuffled([100, 98, 102])[0].tiles.filled.shape == (3, 102)


@pytest.mark.parametrize("tasks", [15, 100_000])
def test_a_pair_of_task_and_fold_has_the_share_of_the_task_that_other_folds_hold(tasks):
    folds, _ = shuffled([20, 30, 10], tasks)
    pairs = sorted(set(zip(folds.task, folds.fold, strict=True)))
    assert list(zip(folds.task_fold_pairs.task, folds.task_fold_pairs.fold, strict=True)) == pairs
    assert folds.task_fold_pairs.share_outside == pytest.approx(
        [np.mean(folds.fold[folds.task == t] != f) for t, f in pairs]
    )
