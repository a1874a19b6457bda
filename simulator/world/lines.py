"""The straight lines that workers can fit to the features of their own tasks."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class _Stack:
    """The tasks of some workers, padded with zeros to one length n, so that one NumPy call fits all their lines."""

    label: Ints  # [worker, n]: the label that each place holds
    is_used: Bools  # [worker, n]: False for the padding
    inputs: Floats  # [worker, n, D]


class OwnLines:
    """Fits a line for each worker, to that worker's tasks alone. `features` [L, D] are in order of `worker` [L]."""

    def __init__(self, features: Floats, worker: Ints) -> None:
        inputs = np.column_stack([features, np.ones(len(worker))])
        # A penalty of D is the prior belief that D standardised features together explain a variance of about 1.
        self._penalty = inputs.shape[1]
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
        predictions = np.empty(targets.shape[::-1]).T  # It is stored class by class, as arrays.py explains.
        for stack in self._stacks:
            inputs = stack.inputs
            own_targets = targets[stack.label]  # [worker, n, K]
            own_weights = weights[stack.label][..., None]  # [worker, n, 1]
            precision = inputs.mT @ (own_weights * inputs) + self._penalty * np.eye(inputs.shape[2])
            solved = inputs @ np.linalg.inv(precision)
            fitted = solved @ (inputs.mT @ own_targets)
            leverage = np.einsum("wnd,wnd->wn", solved, inputs)[..., None]
            left_out = (fitted - leverage * own_targets) / (1 - leverage * own_weights)
            predictions[stack.label[stack.is_used]] = left_out[stack.is_used]
        return predictions


def _stack(inputs: Floats, starts: Ints, loads: Ints) -> _Stack:
    place = np.arange(loads.max())
    is_used = place < loads[:, None]
    label = np.where(is_used, starts[:, None] + place, 0)
    stacked = inputs[label] * is_used[..., None]
    if inputs.shape[1] > len(place):
        # A worker's n tasks span at most n directions, and turning the axes onto those changes no prediction.
        stacked = np.asarray(np.linalg.qr(stacked.mT, mode="r")).mT
    return _Stack(label, is_used, stacked)
