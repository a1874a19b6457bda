"""From how labels covary to the crowd's confusion matrix, and its inverse (docs/theory.md derives this).

With prior p, label shares m and confusion T = 1mᵀ + A, two labels of a task have covariance C = AᵀDA, where
D = diag(p). Every array has a first axis for folds.
"""

import numpy as np

from simulator.arrays import Floats, ratio, shares_of

_WEAKEST = 0.1  # a direction that labels show more faintly than this, against the clearest, is damped


def honest(prior: Floats) -> Floats:
    """A, for workers who never err."""
    return np.asarray(np.eye(prior.shape[1]) - prior[:, None, :])


def knowledge(covariance: Floats, prior: Floats) -> Floats:
    """δ: how often workers would have to know the truth, guessing otherwise, to agree this much."""
    return np.asarray(np.sqrt(np.maximum(np.trace(covariance, axis1=1, axis2=2), 0) / (1 - np.vecdot(prior, prior))))


def nearest_root(covariance: Floats, prior: Floats, guide: Floats) -> Floats:
    """Of all A with AᵀDA = C, which differ by a rotation, the one nearest to `guide`."""
    values, vectors = np.linalg.eigh(covariance)
    root = (vectors * np.sqrt(np.where(values > 1e-14, values, 0))[:, None, :]) @ vectors.mT
    scale = np.sqrt(prior)[:, :, None]
    left, _, right = np.linalg.svd(scale * guide @ root)
    return np.asarray(left @ right @ root / scale)


def confusion_from(covariance: Floats, shares: Floats, prior: Floats, pairs: Floats, guide: Floats) -> Floats:
    """T. The fewer the pairs, the nearer it stays to workers who know or guess, which two classes always do."""
    classes, known = prior.shape[1], knowledge(covariance, prior)
    signal = known[:, None, None] * honest(prior)
    if classes > 2:
        trust = pairs * known**2 / (pairs * known**2 + classes**2)
        signal += trust[:, None, None] * (nearest_root(covariance, prior, guide) - signal)
    return _on_simplex(shares[:, None, :] + signal, prior)


def _on_simplex(confusion: Floats, prior: Floats) -> Floats:
    """Lift each negative entry at the cost of the diagonal, which keeps both the prior and the label shares."""
    if confusion.min() >= 0:
        return confusion
    diagonal, joint = np.eye(prior.shape[1]), prior[:, :, None] * confusion
    lift = np.maximum(-np.minimum(joint, joint.mT), 0) * (1 - diagonal)
    return shares_of(np.maximum(joint + lift - diagonal * lift.sum(axis=2, keepdims=True), 1e-300))


def inverse_of(confusion: Floats, prior: Floats) -> Floats:
    """T⁻¹, whose row for a label is an unbiased guess at the truth's one-hot row.

    Where T is nearly singular, as when nobody reports some class, the guess leans on the prior instead.
    """
    shares, scale = prior[:, None, :] @ confusion, np.sqrt(prior)
    if prior.shape[1] == 2:  # there is one direction, of size Δ
        size = confusion[:, :1, :1] - confusion[:, 1:, :1]
        return prior[:, None, :] + ratio(np.eye(2) - shares, size * (np.abs(size) > 1e-12))
    left, sizes, right = np.linalg.svd(scale[:, :, None] * (confusion - shares) / scale[:, None, :])
    damped = ratio(sizes, np.maximum(sizes, _WEAKEST * sizes[:, :1]) ** 2) * (sizes > 1e-12)
    undone = (right.mT * damped[:, None, :]) @ left.mT * scale[:, None, :] / scale[:, :, None]
    return np.asarray(prior[:, None, :] + undone - shares @ undone)
