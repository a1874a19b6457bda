"""One softmax regression on soft targets.

It minimises  Σ_t share_t·logsumexp(W x_t) − ⟨W, pull⟩ + Σ penalty·(W − its mean over classes)²,  where pull is the
mean of τ·x. Class 0 keeps weights of 0, so arrays hold the other K − 1, and two classes give logistic regression
with the penalty ½ Σ penalty·w².
"""

import numpy as np

from simulator.arrays import Floats

_MOST_FOR_NEWTON = 128  # weights; beyond that a Hessian costs more than the steps that it saves
_MOST_STRETCH = 3.0
_BLOCK = 30_000  # entries held at once for a Hessian: they stay in cache


def chances_of(logits: Floats) -> Floats:
    """[K − 1, T], from the logits of those classes."""
    if len(logits) == 1:
        return np.asarray(1 / (1 + np.exp(np.minimum(-logits, 700))))
    top = np.maximum(logits.max(axis=0), 0)
    odds = np.exp(logits - top)
    return np.asarray(odds / (odds.sum(axis=0) + np.exp(-top)))


def shrinkage(others: int, penalty: Floats) -> Floats:
    """The penalty's Hessian, whose product with flattened weights is its gradient. It is never quite singular."""
    coupling = 2 * np.eye(others) - 2 / (others + 1)
    return (coupling[:, None, :, None] * np.diag(penalty + 1e-12)[:, None, :]).reshape(others * len(penalty), -1)


def hessian_at(design: Floats, share: Floats, chances: Floats) -> Floats:
    """Without the penalty's."""
    others, size = len(chances), len(design)
    hessian, alone = np.zeros((others * size,) * 2), np.zeros((others, size, size))
    spread, width = share * chances * (1 - chances), max(1024, _BLOCK // (others * size))
    for start in range(0, len(share), width):
        part = slice(start, start + width)
        alone += (spread[:, None, part] * design[:, part]) @ design[:, part].T
        if others > 1:
            rows = ((chances[:, part] * np.sqrt(share[part]))[:, None] * design[:, part]).reshape(others * size, -1)
            hessian -= rows @ rows.T
    for k in range(others):
        hessian.reshape(others, size, others, size)[k, :, k] = alone[k]
    return hessian


def fit(
    design: Floats, share: Floats, pull: Floats, penalty: Floats, start: Floats, tolerance: float, slope: float = 0.0
) -> Floats:
    """Weights [K − 1, D], to within `tolerance`. It may stop sooner, at a gradient shorter than `slope`."""
    if len(start) == 1 or start.size <= _MOST_FOR_NEWTON:
        return _newton(design, share, pull, penalty, start, tolerance, slope)
    return _quasi_newton(design, share, pull, penalty, start, tolerance)


def _newton(
    design: Floats, share: Floats, pull: Floats, penalty: Floats, weights: Floats, tolerance: float, slope: float
) -> Floats:
    """Damped: soft targets leave [0, 1], so full steps can diverge."""
    shrinking = shrinkage(len(weights), penalty)

    def evaluate(at: Floats) -> tuple[Floats, Floats]:
        chances = chances_of(at @ design)
        return ((share * chances) @ design.T - pull).ravel() + shrinking @ at.ravel(), chances

    gradient, chances = evaluate(weights)
    for number in range(1000):
        if gradient @ gradient < slope**2:
            break
        step = np.linalg.solve(hessian_at(design, share, chances) + shrinking, gradient).reshape(weights.shape)
        if np.abs(step).max() < tolerance * max(1.0, 1e-3 * np.abs(weights).max()):
            return weights - step
        descent = np.vdot(gradient, step)
        if descent <= 0:  # only rounding is left
            break
        if not number and not weights[:, :-1].any():
            # From a flat start this is a least-squares fit. On normal features its logits fall short by √(1 − πR²/2).
            explained = descent / max(share.sum() * len(weights), 1e-300)
            weights = (weights - step) / max(1 - np.pi / 2 * explained, _MOST_STRETCH**-2) ** 0.5
            gradient, chances = evaluate(weights)
            continue
        for _ in range(60):
            gradient, chances = evaluate(weights - step)
            overshoot = -np.vdot(gradient, step)
            if overshoot <= 0.01 * descent:
                break
            # Back off to where the slope along the step would vanish if it were linear.
            shrink = max(descent / (descent + overshoot), 0.1)
            step, descent = step * shrink, descent * shrink
        weights = weights - step
    return weights


def _quasi_newton(
    design: Floats, share: Floats, pull: Floats, penalty: Floats, start: Floats, tolerance: float
) -> Floats:
    from scipy.optimize import minimize

    def objective(flat: Floats) -> tuple[float, Floats]:
        # With all K classes free, no direction is much flatter than the rest.
        weights = flat.reshape(len(start) + 1, -1)
        logits = weights @ design
        top = logits.max(axis=0)
        odds = np.exp(logits - top)
        total = odds.sum(axis=0)
        loss = share @ (np.log(total) + top) + np.vdot(weights, penalty * weights - whole_pull)
        return loss, ((odds * (share / total)) @ design.T - whole_pull + 2 * penalty * weights).ravel()

    whole_pull = np.vstack([design @ share - pull.sum(axis=0), pull])
    first = np.vstack([0 * start[0], start])
    options = {"gtol": tolerance / 50, "ftol": 0, "maxiter": 1000}
    found = minimize(objective, (first - first.mean(axis=0)).ravel(), jac=True, method="L-BFGS-B", options=options)
    weights = found.x.reshape(first.shape)
    return np.asarray(weights[1:] - weights[0])
