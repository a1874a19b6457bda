"""The straight lines that workers can fit to the features of their own tasks."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats, Ints


@dataclass(frozen=True)
class _Stack:
    """The tasks of some workers, padded with zeros to one length n, so that one NumPy call fits all their lines."""

    inputs: Floats  # [worker, D, n]
    label: Ints  # [worker, n]: the label that each place holds; the padding has the number L


class OwnLines:
    """Fits a line for each worker, to that worker's tasks alone. `features` [D, L] are in order of `worker` [L]."""

    def __init__(self, features: Floats, worker: Ints) -> None:
        inputs = np.vstack([features, np.ones(len(worker))])
        # A penalty of D is the prior belief that D standardised features together explain a variance of about 1.
        self._penalty = len(inputs)
        _, starts, loads = np.unique(worker, return_index=True, return_counts=True)
        # Only loads within a factor of 2 share a stack, so that padding at most doubles the memory.
        size_class = np.ceil(np.log2(loads / loads.max(initial=1)))
        self._stacks = [
            _stack(inputs, starts[size_class == size], loads[size_class == size]) for size in np.unique(size_class)
        ]

    def predictions(self, targets: Floats, weights: Floats) -> Floats:
        """Predict each label's target [L, K] from its worker's other labels, by weighted ridge regression.

        The targets t come already multiplied by their weights ρ [L]. With A = Σ ρ·xxᵀ + penalty·I, the fit at x is
        f = xᵀA⁻¹ Σ x·t. Leaving that label out gives (f − h·t) / (1 − h·ρ), where h = xᵀA⁻¹x (Sherman and Morrison).
        """
        labels, classes = targets.shape
        predictions = np.empty((classes, labels + 1))  # The last column takes the padding.
        for stack in self._stacks:
            inputs = stack.inputs
            own_targets = _by_worker(targets.T, stack.label)  # [worker, K, n]
            own_weights = _by_worker(weights[None], stack.label)  # [worker, 1, n]
            precision = (own_weights * inputs) @ inputs.mT + self._penalty * np.eye(inputs.shape[1])
            solved = np.linalg.inv(precision) @ inputs
            fitted = (own_targets @ inputs.mT) @ solved
            leverage = np.einsum("wdn,wdn->wn", solved, inputs)[:, None]
            left_out = (fitted - leverage * own_targets) / (1 - leverage * own_weights)
            for answer in range(classes):
                predictions[answer].put(stack.label, left_out[:, answer])
        return predictions[:, :labels].T


def _stack(inputs: Floats, starts: Ints, loads: Ints) -> _Stack:
    place = np.arange(loads.max())
    is_used = place < loads[:, None]
    label = np.where(is_used, starts[:, None] + place, inputs.shape[1])
    stacked = _by_worker(inputs, label) * is_used[:, None]
    if len(inputs) > len(place):
        # A worker's n tasks span at most n directions, and turning the axes onto those changes no prediction.
        stacked = np.asarray(np.linalg.qr(stacked, mode="r"))
    return _Stack(np.ascontiguousarray(stacked), label)


def _by_worker(rows: Floats, label: Ints) -> Floats:
    """Arrange rows [N, L] as [worker, N, n]. The padding repeats the last label, which its zero inputs then cancel."""
    return rows.take(label, axis=1, mode="clip").swapaxes(0, 1)
