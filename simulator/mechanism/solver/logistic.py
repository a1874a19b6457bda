"""One softmax regression on soft targets (docs/explanation/mechanism.md, "Train").

With x a task's column of the design, the weights W minimise

    Σ over tasks of share · logsumexp(Wx)  −  ⟨W, cross moment⟩  +  Σ penalty · (W − its mean over classes)²

The first two terms are the usual cross-entropy, in which the targets τ appear only through their cross moment with
the features, the mean of τ·xᵀ. The loss is convex even where a corrected target lies outside [0, 1].

Adding the same weights to every class changes no chance. So class 0 keeps weights of 0, and arrays hold only the other
K − 1 *free* classes. Two classes then give logistic regression with the penalty ½ Σ penalty · w².
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import Floats

# With more weights than this, and more than two classes, a Hessian costs more than the steps that it saves.
_MOST_WEIGHTS_FOR_NEWTON = 128

# These limits only guard against a loop that never ends.
_MOST_STEPS = 1000
_MOST_SHORTENINGS = 60

# These tune Newton's steps. They are judgements that change how soon the minimum is reached, but not where it is.
_MOST_STRETCH = 3.0  # The first step is stretched by no more than this factor.
_ALLOWED_OVERSHOOT = 0.01  # A step may end uphill, by this share of the slope with which it began downhill.
_LEAST_KEPT_OF_STEP = 0.1  # One shortening keeps at least this share of a step.

_LARGE_WEIGHT = 1000  # Beyond this size, the tolerance grows in proportion to the weights, as rounding error does.
_STEP_PER_GRADIENT = 50  # L-BFGS stops on the gradient. Under the default l2 of 0.01, a step is up to this much longer.

# A Hessian is summed over blocks of about this many entries, which stay in cache, and of at least this many tasks.
_ENTRIES_IN_BLOCK = 30_000
_LEAST_TASKS_IN_BLOCK = 1024

_LARGEST_EXPONENT = 700  # exp overflows a little beyond this.
_LEAST_CURVATURE = 1e-12  # This keeps a Hessian invertible where the intercept has no curvature of its own.
_TINY = 1e-300  # This keeps a loss without examples from dividing by 0.


def chances_of(logits: Floats) -> Floats:
    """The softmax chances of the free classes [K − 1, T], from their logits. Class 0 has a logit of 0."""
    if len(logits) == 1:
        return np.asarray(1 / (1 + np.exp(np.minimum(-logits, _LARGEST_EXPONENT))))
    largest = np.maximum(logits.max(axis=0), 0)  # Subtracting this keeps exp from overflowing.
    odds = np.exp(logits - largest)
    odds_of_class_0 = np.exp(-largest)
    return np.asarray(odds / (odds.sum(axis=0) + odds_of_class_0))


@dataclass(frozen=True)
class Loss:
    """The loss at the top of this file. Its gradient and Hessian are over the (K − 1)·D weights laid flat."""

    design: Floats  # [D, T]; the last row is all ones
    task_shares: Floats  # [T]: how much each task counts
    cross_moment: Floats  # [K − 1, D]
    penalty: Floats  # [D]

    @cached_property
    def penalty_hessian(self) -> Floats:
        """The Kronecker product of 2(I − 1/K) and diag(penalty). Times the weights, it is the penalty's gradient."""
        free_classes = len(self.cross_moment)
        between_classes = 2 * np.eye(free_classes) - 2 / (free_classes + 1)
        between_features = np.diag(self.penalty + _LEAST_CURVATURE)
        product = between_classes[:, None, :, None] * between_features[:, None, :]
        return product.reshape(self.cross_moment.size, -1)

    def chances(self, weights: Floats) -> Floats:
        return chances_of(weights @ self.design)

    def gradient(self, weights: Floats, chances: Floats) -> Floats:
        """Σ share · q·xᵀ − the cross moment, plus the penalty's gradient, where q are the chances at these weights."""
        of_cross_entropy = (self.task_shares * chances) @ self.design.T - self.cross_moment
        return of_cross_entropy.ravel() + self.penalty_hessian @ weights.ravel()

    def hessian(self, chances: Floats) -> Floats:
        """The Hessian at the weights that give the chances q [K − 1, T].

        Besides the penalty's, its part for the classes j and k is Σ share · q[j] · (1[j = k] − q[k]) · xxᵀ.
        """
        free_classes, features = self.cross_moment.shape
        size = free_classes * features
        hessian = np.zeros((size, size))
        within_class = np.zeros((free_classes, features, features))
        variances = self.task_shares * chances * (1 - chances)
        tasks_in_block = max(_LEAST_TASKS_IN_BLOCK, _ENTRIES_IN_BLOCK // size)
        for start in range(0, len(self.task_shares), tasks_in_block):
            block = slice(start, start + tasks_in_block)
            columns = self.design[:, block]
            within_class += (variances[:, None, block] * columns) @ columns.T
            if free_classes > 1:
                scaled_chances = chances[:, block] * np.sqrt(self.task_shares[block])
                rows = (scaled_chances[:, None] * columns).reshape(size, -1)
                hessian -= rows @ rows.T
        by_class = hessian.reshape(free_classes, features, free_classes, features)  # This view writes to `hessian`.
        for free_class in range(free_classes):
            by_class[free_class, :, free_class] = within_class[free_class]
        return hessian + self.penalty_hessian


def fit(loss: Loss, start: Floats, tolerance: float, small_gradient: float = 0.0) -> Floats:
    """Find the weights [K − 1, D] with the least loss, to within `tolerance`.

    A caller who needs only rough weights may let it stop sooner, at a gradient shorter than `small_gradient`.
    """
    if len(start) == 1 or start.size <= _MOST_WEIGHTS_FOR_NEWTON:
        return _newton(loss, start, tolerance, small_gradient)
    return _quasi_newton(loss, start, tolerance)


def _newton(loss: Loss, start: Floats, tolerance: float, small_gradient: float) -> Floats:
    """Newton's method: subtract Hessian⁻¹ · gradient from the weights, until that step is within the tolerance."""
    weights = start
    chances = loss.chances(weights)
    gradient = loss.gradient(weights, chances)
    for steps_taken in range(_MOST_STEPS):
        if gradient @ gradient < small_gradient**2:
            break
        flat_step = np.linalg.solve(loss.hessian(chances), gradient)
        step = np.asarray(flat_step.reshape(weights.shape))
        if np.abs(step).max() < tolerance * max(1.0, np.abs(weights).max() / _LARGE_WEIGHT):
            return weights - step
        descent = float(np.vdot(gradient, step))  # how steeply the loss falls along the step
        if descent <= 0:
            break  # A convex loss must fall along Newton's step, so only rounding error is left.
        if steps_taken == 0 and not weights[:, :-1].any():
            weights = (weights - step) / _shortfall_of_first_step(loss, descent)
            chances = loss.chances(weights)
            gradient = loss.gradient(weights, chances)
        else:
            weights, chances, gradient = _damped_step(loss, weights, step, descent)
    return weights


def _shortfall_of_first_step(loss: Loss, descent: float) -> float:
    """The factor by which the logits are still too small after a first step from no weight on any feature.

    Such a step is a least-squares fit. On normal features its logits fall short by about √(1 − πR²/2), where R² is
    the share of the variance that it explains. Making up for that at once saves steps.
    """
    free_classes = len(loss.cross_moment)
    explained = descent / max(loss.task_shares.sum() * free_classes, _TINY)
    return float(max(1 - np.pi / 2 * explained, _MOST_STRETCH**-2) ** 0.5)


def _damped_step(loss: Loss, weights: Floats, step: Floats, descent: float) -> tuple[Floats, Floats, Floats]:
    """Take as much of the step as does not overshoot, and return the new weights with their chances and gradient.

    Corrected targets can lie outside [0, 1], and there full Newton steps can diverge.
    """
    for _ in range(_MOST_SHORTENINGS):
        moved = weights - step
        chances = loss.chances(moved)
        gradient = loss.gradient(moved, chances)
        overshoot = -float(np.vdot(gradient, step))  # how steeply the loss is rising where the step ends
        if overshoot <= _ALLOWED_OVERSHOOT * descent:
            break
        # Go back to where the slope along the step would be 0 if it changed linearly.
        kept = max(descent / (descent + overshoot), _LEAST_KEPT_OF_STEP)
        step = step * kept
        descent = descent * kept
    return weights - step, chances, gradient


def _quasi_newton(loss: Loss, start: Floats, tolerance: float) -> Floats:
    """Minimise by SciPy's L-BFGS, which needs no Hessian.

    Class 0 gets weights of its own here. Holding them at 0 would make one direction much flatter than the rest, which
    slows this method.
    """
    from scipy.optimize import minimize

    design = loss.design
    # An example's targets sum to 1, so class 0 has whatever the free classes leave.
    moment_of_class_0 = design @ loss.task_shares - loss.cross_moment.sum(axis=0)
    cross_moment = np.vstack([moment_of_class_0, loss.cross_moment])  # [K, D]

    def value_and_gradient(flat_weights: Floats) -> tuple[float, Floats]:
        weights = flat_weights.reshape(cross_moment.shape)
        logits = weights @ design
        largest = logits.max(axis=0)
        odds = np.exp(logits - largest)
        total_odds = odds.sum(axis=0)
        logsumexp = np.log(total_odds) + largest
        value = loss.task_shares @ logsumexp + np.vdot(weights, loss.penalty * weights - cross_moment)
        weighted_chances = odds * (loss.task_shares / total_odds)
        gradient = weighted_chances @ design.T - cross_moment + 2 * loss.penalty * weights
        return value, gradient.ravel()

    full_start = np.vstack([np.zeros(len(design)), start])
    centred_start = full_start - full_start.mean(axis=0)
    options = {"gtol": tolerance / _STEP_PER_GRADIENT, "ftol": 0, "maxiter": _MOST_STEPS}
    result = minimize(value_and_gradient, centred_start.ravel(), jac=True, method="L-BFGS-B", options=options)
    weights = result.x.reshape(cross_moment.shape)
    return np.asarray(weights[1:] - weights[0])
