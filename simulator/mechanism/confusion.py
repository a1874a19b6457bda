"""From how often labels agree to the crowd's confusion matrix T, and from T to the correction for its errors.

Two workers who label a task independently agree beyond chance only because both see its truth. Write T = 1mᵀ + A,
where m is the share of each class among labels, and the *signal* A is how far each truth moves a label from m. With
the prior p and D = diag(p), two labels of a task then have the covariance

    C = AᵀDA

The principal measures C and m, and solves for A. For two classes these are Liu and Chen's two moment equations.
The extension to more classes is this project's (docs/explanation/mechanism.md, "Estimate").

Example. The prior is p = (0.4, 0.6). Labels are positive 62% of the time, and both labels of a pair are positive
50.2% of the time. So their covariance is 0.502 − 0.62² = 0.1176, and δ = √(0.1176 / (0.4 · 0.6)) = 0.7. Then

    T = 1mᵀ + δ(I − 1pᵀ) = [[0.8, 0.2],
                            [0.1, 0.9]]

Workers get 20% of negative tasks wrong and 10% of positive ones, and no truth was needed to learn it.

Every array has a first axis for folds: p and m are [F, K], and C, A and T are [F, K, K].
"""

import numpy as np

from simulator.arrays import Floats, ratio, shares_of

# The inverse damps any direction that labels show more faintly than this share of the clearest one. It is a
# judgement: a lower value leaves less bias, and a higher one magnifies less noise.
_WEAKEST_DIRECTION = 0.1

_ZERO_EIGENVALUE = 1e-14  # Anything smaller is rounding error, which a square root would magnify.
_ZERO_STRENGTH = 1e-12  # Anything smaller is rounding error, and must not be divided by.
_TINY_SHARE = 1e-300  # This floor keeps a row from summing to 0.


def perfect_signal(prior: Floats) -> Floats:
    """A = I − 1pᵀ, the signal of workers who never err."""
    return np.asarray(np.eye(prior.shape[1]) - prior[:, None, :])


def chance_of_knowing(covariance: Floats, prior: Floats) -> Floats:
    """δ [F]: how often workers would have to know the truth, and otherwise guess, to agree as much as they do.

    Such workers have the signal A = δ(I − 1pᵀ), so δ = √(trace(C) / (1 − Σp²)). For two classes, δ is 1 less the
    two error rates.
    """
    agreement_beyond_chance = np.maximum(np.trace(covariance, axis1=1, axis2=2), 0)
    if_never_wrong = 1 - np.vecdot(prior, prior)
    return np.asarray(np.sqrt(agreement_beyond_chance / if_never_wrong))


def confusion_from(covariance: Floats, shares: Floats, prior: Floats, pairs: Floats, guide: Floats) -> Floats:
    """Estimate T [F, truth, label] from a covariance that was measured on N = `pairs` [F] pairs.

    Any crowd with two classes can be described as knowing or guessing, so δ settles T. With more classes, the full
    solution has about K² unknowns and is noisy. It gets the weight Nδ² / (Nδ² + K²), and knowing or guessing gets
    the rest. `guide` is a rough signal that chooses among the full solutions.
    """
    classes = prior.shape[1]
    knowing = chance_of_knowing(covariance, prior)
    signal = knowing[:, None, None] * perfect_signal(prior)
    if classes > 2:
        evidence = pairs * knowing**2
        weight = evidence / (evidence + classes**2)
        full_solution = _signal_nearest_to(guide, covariance, prior)
        signal += weight[:, None, None] * (full_solution - signal)
    return _without_negative_entries(shares[:, None, :] + signal, prior)


def knowing_or_guessing(covariance: Floats, shares: Floats, prior: Floats) -> Floats:
    """T [F, truth, label] for workers who know the truth or else guess. It has one unknown, so little can go wrong."""
    signal = chance_of_knowing(covariance, prior)[:, None, None] * perfect_signal(prior)
    return _without_negative_entries(shares[:, None, :] + signal, prior)


def _signal_nearest_to(guide: Floats, covariance: Floats, prior: Floats) -> Floats:
    """Of all the signals A with AᵀDA = C, find the one nearest to the guide G.

    With R = C^½, every solution is D^−½ Q R for some rotation Q. The nearest has Q = UVᵀ, where UΣVᵀ is the singular
    value decomposition of D^½ G R. Sampling noise can give C negative eigenvalues, and those count as 0.
    """
    eigenvalues, eigenvectors = np.linalg.eigh(covariance)
    root_eigenvalues = np.sqrt(np.where(eigenvalues > _ZERO_EIGENVALUE, eigenvalues, 0))
    root_covariance = (eigenvectors * root_eigenvalues[:, None, :]) @ eigenvectors.mT
    root_prior = np.sqrt(prior)[:, :, None]
    left, _, right = np.linalg.svd(root_prior * guide @ root_covariance)
    rotation = left @ right
    return np.asarray(rotation @ root_covariance / root_prior)


def _without_negative_entries(confusion: Floats, prior: Floats) -> Floats:
    """Raise to 0 any error rate that sampling noise has made negative.

    In the joint shares of truth and label, the entries [j, k] and [k, j] rise by the same amount, and the diagonal
    pays for it. That keeps the sums of the rows and of the columns, which are the prior and the label shares.
    """
    if confusion.min() >= 0:
        return confusion
    identity = np.eye(prior.shape[1])
    joint = prior[:, :, None] * confusion
    shortfall = np.maximum(-np.minimum(joint, joint.mT), 0)
    added = shortfall * (1 - identity)
    taken_from_diagonal = identity * added.sum(axis=2, keepdims=True)
    return shares_of(np.maximum(joint + added - taken_from_diagonal, _TINY_SHARE))


def inverse_of(confusion: Floats, prior: Floats) -> Floats:
    """T⁻¹ [F, label, truth], whose row for a label is an unbiased guess at the truth's one-hot row.

    Training on these rows in place of the labels is the noise correction of Natarajan and others, and of Patrini and
    others. For the example at the top of this file,

        T⁻¹ = [[ 1.286, −0.286],
               [−0.143,  1.143]]

    So a negative label counts as −0.286 of a positive one, and a positive label as 1.143. On a positive task that
    averages 0.1 · −0.286 + 0.9 · 1.143 = 1, and on a negative task 0.8 · −0.286 + 0.2 · 1.143 = 0.

    Where T is nearly singular, as when nobody reports some class, the guess leans on the prior instead. That is why
    the inverse is built as 1pᵀ + (I − 1mᵀ)A⁺, from a damped pseudo-inverse A⁺ of the signal.
    """
    prior_row = prior[:, None, :]
    shares = prior_row @ confusion  # m, as a row [F, 1, K]
    if prior.shape[1] == 2:
        # Two classes have a signal in one direction, of strength δ, so no decomposition is needed.
        strength = confusion[:, :1, :1] - confusion[:, 1:, :1]
        strength = np.where(np.abs(strength) > _ZERO_STRENGTH, strength, 0)
        return prior_row + ratio(np.eye(2) - shares, strength)
    inverse_signal = _damped_inverse(confusion - shares, prior)
    return np.asarray(prior_row + inverse_signal - shares @ inverse_signal)


def _damped_inverse(signal: Floats, prior: Floats) -> Floats:
    """A⁺, by the singular values s of D^½ A D^−½. Each becomes 1/s, or s/floor² if it is under the floor."""
    root_prior = np.sqrt(prior)
    left, strengths, right = np.linalg.svd(root_prior[:, :, None] * signal / root_prior[:, None, :])
    floor = _WEAKEST_DIRECTION * strengths[:, :1]
    reciprocals = ratio(strengths, np.maximum(strengths, floor) ** 2)
    reciprocals = np.where(strengths > _ZERO_STRENGTH, reciprocals, 0)
    scaled_inverse = (right.mT * reciprocals[:, None, :]) @ left.mT
    return np.asarray(scaled_inverse * root_prior[:, None, :] / root_prior[:, :, None])
