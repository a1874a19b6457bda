"""A shortcut: a model, such as a language model, that gives every worker who asks it the same answers.

It is made to a given accuracy, in one of two ways. A *hidden* shortcut errs at random, so no feature explains its
errors. A *visible* shortcut is a linear classifier whose boundaries are tilted away from the true ones, so a machine
trained on its answers can learn its errors too.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from simulator.arrays import Floats, Ints, one_hot
from simulator.bisection import bisect
from simulator.errors import InputError
from simulator.world.boundaries import SAMPLE, margins, offsets_for, winners
from simulator.world.tasks import GaussianTasks, TableTasks, Tasks, standardise

KNOWN = ("same", "similar", "none")  # the model that the principal has, compared with the workers' model

# The share of tasks that a similar model answers on its own. It is halfway between the same model and an unrelated one.
_OWN_ANSWERS = 0.5

_SLACK = 0.003  # An accuracy that is this near the possible range is within the error of the sample.
_HALVINGS = 14  # These fix the tilt to π / 2¹⁴, or 0.0002, which moves the accuracy by less than the sample's error.

# Gives the class scores [K, N] of some tasks, once the boundaries have been tilted by an angle.
ScoresAtTilt = Callable[[float], Floats]


@dataclass(frozen=True)
class Shortcut:
    cost: float  # of one answer
    hidden_accuracy: float | None  # None means that the source's tasks come with the model's answers.
    known: str = "same"  # one of KNOWN
    confidence_known: bool = False  # whether the principal sees how sure the model is

    def principals_answers(self, tasks: Tasks, classes: int, rng: np.random.Generator) -> Ints | None:
        """Return the answers [T] of the principal's model. A similar model is as accurate as the workers' model."""
        if self.known == "none":
            return None
        if self.known == "same":
            return tasks.shortcut
        accuracy = float(np.mean(tasks.shortcut == tasks.truth))
        own_answers = with_random_errors(tasks.truth, accuracy, classes, rng)
        answers_on_its_own = rng.random(len(own_answers)) < _OWN_ANSWERS
        return np.where(answers_on_its_own, own_answers, tasks.shortcut)


def with_random_errors(truth: Ints, accuracy: float, classes: int, rng: np.random.Generator) -> Ints:
    """Return answers that are each true with the chance `accuracy`, and are otherwise any other class."""
    is_wrong = rng.random(len(truth)) >= accuracy
    wrong_answer = (truth + rng.integers(1, classes, len(truth))) % classes
    return np.where(is_wrong, wrong_answer, truth)


def with_visible_shortcut(
    source: GaussianTasks | TableTasks, accuracy: float, rng: np.random.Generator
) -> GaussianTasks | TableTasks:
    """Give a source a shortcut whose boundaries are tilted until they are right `accuracy` of the time."""
    if source.features < 2:
        raise InputError("a visible shortcut needs 2 or more features to tilt in. Set visible: false.")
    if isinstance(source, GaussianTasks):
        scores_at, truth = _gaussian_sample(source, rng)
        return replace(source, shortcut_tilt=_tilt_for(accuracy, scores_at, truth))

    scores_at = _table_scores(source, rng)
    scores = scores_at(_tilt_for(accuracy, scores_at, source.rows.truth))
    rows = replace(source.rows, shortcut=winners(scores), confidence=margins(scores))
    return replace(source, rows=rows)


def _tilt_for(accuracy: float, scores_at: ScoresAtTilt, truth: Ints) -> float:
    """Find the largest tilt that keeps this accuracy. A tilt of 0 is the best boundary, and π is its opposite."""

    def accuracy_at(tilt: float) -> float:
        return float(np.mean(winners(scores_at(tilt)) == truth))

    best = accuracy_at(0.0)
    worst = accuracy_at(np.pi)
    if not worst - _SLACK <= accuracy <= best + _SLACK:
        raise InputError(
            f"a boundary on these features is right between {worst:.3f} and {best:.3f} of the time, "
            f"not {accuracy:g}. Choose an accuracy in that range, or set visible: false."
        )
    bracket = bisect(lambda tilt: accuracy_at(tilt) >= accuracy, passing=0.0, failing=np.pi, halvings=_HALVINGS)
    return bracket.passing


def _gaussian_sample(source: GaussianTasks, rng: np.random.Generator) -> tuple[ScoresAtTilt, Ints]:
    """Draw a large sample of tasks, and return their scores at any tilt and their truth."""
    # A tilt uses the true axes and as many others. Further features would change nothing, and would take memory.
    source = replace(source, features=min(source.features, 2 * len(source.axes.true)))
    sample = source.draw(2 * SAMPLE // len(source.prior), rng)
    along = source.axes.true @ sample.features
    across = source.axes.unrelated @ sample.features

    def scores_at(tilt: float) -> Floats:
        return source.boundaries.scores(np.cos(tilt) * along + np.sin(tilt) * across)

    return scores_at, sample.truth


def _table_scores(source: TableTasks, rng: np.random.Generator) -> ScoresAtTilt:
    """Tilt from a least-squares fit of the truth, since a table has no true boundary, toward random scores."""
    features = standardise(source.rows.features)
    prior = source.prior
    targets = one_hot(source.rows.truth, len(prior)) - prior
    weights = np.linalg.lstsq(features.T, targets, rcond=None)[0]
    fitted_scores = weights.T @ features
    random_scores = rng.standard_normal((len(prior), len(features))) @ features
    along = _with_unit_spread(fitted_scores)
    across = _with_unit_spread(_unrelated_part(random_scores, fitted_scores))

    def scores_at(tilt: float) -> Floats:
        scores = np.cos(tilt) * along + np.sin(tilt) * across
        # The offsets keep the model's answers in the prior's shares, whatever the tilt.
        return np.asarray(scores + offsets_for(scores, prior)[:, None])

    return scores_at


def _unrelated_part(scores: Floats, fitted_scores: Floats) -> Floats:
    """Centre the scores [K, N] over the classes, and take from each row what its row of fitted scores explains."""
    centred = scores - scores.mean(axis=0)
    # The tiny term keeps the divisor above 0 where the features explain nothing.
    slope = np.vecdot(centred, fitted_scores) / (np.vecdot(fitted_scores, fitted_scores) + 1e-300)
    return np.asarray(centred - fitted_scores * slope[:, None])


def _with_unit_spread(scores: Floats) -> Floats:
    spread = scores.std()
    return scores / spread if spread > 0 else scores
