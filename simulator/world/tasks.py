"""Where a batch's tasks come from: a Gaussian model, a user's table, or a joint distribution of workers' signals."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simulator.arrays import Floats, Ints, draw_classes, totals
from simulator.world.boundaries import Boundaries, margins, winners

TWO_NAMES = ("negative", "positive")


@dataclass(frozen=True)
class Tasks:
    """T tasks, each with D features and a true class."""

    features: Floats  # [D, T]
    truth: Ints  # [T]
    shortcut: Ints  # [T]: the answer of a model that workers share; the truth where there is no such model
    confidence: Floats | None = None  # [T]: how sure that model is, on any scale
    # [2, T]: two classes that a task may look like; None means the truth. Where the tasks have a truth, each worker
    # sees one at random. Otherwise a task's first worker sees the first, and its other workers see the second.
    looks: Ints | None = None


def numbered(classes: int) -> tuple[str, ...]:
    """Name classes that have no names of their own."""
    if classes == 2:
        return TWO_NAMES
    return tuple(str(number) for number in range(classes))


class Axes(NamedTuple):
    """Unit directions among the features. Each array is [the boundaries' dimensions, D]."""

    true: Floats  # the directions that the truth depends on, at right angles to each other
    unrelated: Floats  # one at right angles to each of those, toward which a visible shortcut is tilted


@dataclass(frozen=True, eq=False)
class GaussianTasks:
    """Tasks with standard normal features x, which explain the truth only in part.

    With r the predictability and A the true axes, the truth is the class that the boundaries give to

        u = r·Ax + √(1 − r²)·noise.

    The noise is standard normal, so u is too, whatever r is (docs/explanation/model.md).
    """

    prior: Floats  # [K]
    features: int  # D
    predictability: float
    boundaries: Boundaries
    shortcut_tilt: float | None = None  # the angle between a visible shortcut's boundaries and the true ones

    @property
    def names(self) -> tuple[str, ...]:
        return numbered(len(self.prior))

    @cached_property
    def axes(self) -> Axes:
        # The waves of the discrete cosine transform are at right angles to each other, and spread over the features.
        dimensions = self.boundaries.directions.shape[1]
        frequencies = np.arange(min(2 * dimensions, self.features))
        positions = np.arange(self.features) + 0.5
        waves = np.cos(np.pi * frequencies[:, None] * positions / self.features)
        waves /= np.linalg.norm(waves, axis=1, keepdims=True)
        # Each true axis is paired with a later wave. Where spare waves run short, another true axis has to serve.
        shift = max(len(waves) - dimensions, 1)
        later_waves = np.roll(waves, -shift, axis=0)
        return Axes(true=waves[:dimensions], unrelated=later_waves[:dimensions])

    def draw(self, count: int, rng: np.random.Generator) -> Tasks:
        noise = rng.standard_normal((len(self.axes.true), count))
        features = rng.standard_normal((self.features, count))
        along = self.axes.true @ features
        hidden_point = self.predictability * along + np.sqrt(1 - self.predictability**2) * noise
        truth = winners(self.boundaries.scores(hidden_point))
        if self.shortcut_tilt is None:
            return Tasks(features, truth, shortcut=truth)

        across = self.axes.unrelated @ features
        tilted_point = np.cos(self.shortcut_tilt) * along + np.sin(self.shortcut_tilt) * across
        model_scores = self.boundaries.scores(tilted_point)
        return Tasks(features, truth, shortcut=winners(model_scores), confidence=margins(model_scores))


@dataclass(frozen=True, eq=False)
class TableTasks:
    """The rows of a user's table. A batch draws from them without replacement."""

    rows: Tasks
    warnings: tuple[str, ...] = ()  # what was noticed while the table was read
    names: tuple[str, ...] = TWO_NAMES  # of the classes

    @property
    def prior(self) -> Floats:
        return totals(self.rows.truth, None, len(self.names)) / len(self.rows.truth)

    @property
    def features(self) -> int:
        return len(self.rows.features)

    @cached_property
    def digest(self) -> str:
        """A hash of the rows, by which stored results can tell that the table has changed."""
        rows = self.rows
        content = hashlib.sha256(repr(rows.features.shape).encode())
        for array in (rows.features, rows.truth.astype(np.uint8), rows.shortcut.astype(np.uint8)):
            content.update(np.ascontiguousarray(array).data)
        return content.hexdigest()

    def draw(self, count: int, rng: np.random.Generator) -> Tasks:
        rows = self.rows
        chosen = rng.choice(len(rows.truth), count, replace=False)
        return Tasks(
            features=rows.features.take(chosen, axis=1),
            truth=rows.truth[chosen],
            shortcut=rows.shortcut[chosen],
            confidence=None if rows.confidence is None else rows.confidence[chosen],
        )


@dataclass(frozen=True, eq=False)
class JointTasks:
    """Tasks with no truth and no features. All that is given is how the signals of two workers fall together."""

    joint: Floats  # [K, K]: the chance that a task's first worker sees the row's class and its second the column's
    features = 0

    @property
    def prior(self) -> Floats:
        """The chance that one of the two workers, taken at random, sees each class [K]."""
        first_sees = self.joint.sum(axis=1)
        second_sees = self.joint.sum(axis=0)
        return np.asarray((first_sees + second_sees) / 2)

    @property
    def names(self) -> tuple[str, ...]:
        return numbered(len(self.joint))

    def draw(self, count: int, rng: np.random.Generator) -> Tasks:
        cell = draw_classes(self.joint.ravel(), rng.random(count))
        first_signal, second_signal = np.divmod(cell, len(self.joint))
        # The first signal only fills the place of the truth. `World.has_truth` keeps it out of every figure.
        return Tasks(
            features=np.empty((0, count)),
            truth=first_signal,
            shortcut=first_signal,
            looks=np.array([first_signal, second_signal]),
        )


TaskSource = GaussianTasks | TableTasks | JointTasks


def standardise(features: Floats) -> Floats:
    """Give each row of features [D, T] the mean 0 and the variance 1. A constant feature becomes 0."""
    # Subtracting one task's value first makes a constant feature exactly 0, with no rounding left to magnify.
    centred = features - features[:, :1]
    centred -= centred.mean(axis=1, keepdims=True)
    sum_of_squares = np.einsum("ij,ij->i", centred, centred)
    spread = np.sqrt(sum_of_squares / centred.shape[1])
    centred /= np.where(spread > 0, spread, 1.0)[:, None]
    return centred
