"""The principal, who deals the tasks and scores the labels. A real job would call them the requester."""

import numpy as np
from mesa.agent import Agent

from simulator.arrays import Floats
from simulator.market.game import Game
from simulator.mechanism.assess import Assessment, assess
from simulator.mechanism.contract import Settlement
from simulator.mechanism.folds import Folds
from simulator.mechanism.view import Knowledge
from simulator.world.assignment import Assignment
from simulator.world.labels import Labels
from simulator.world.randomness import Luck


class Principal(Agent):
    """Sees labels, features and gold, but never a worker's strategy or any other truth."""

    # A worker's public attributes are blank here, so that a Mesa user can ask all of a model's agents for them.
    group = strategy = plays = utility = None

    def assign(self, workers: int, rng: np.random.Generator) -> Assignment:
        """Decide who labels which task. Some tasks go to several workers, whose agreement reveals the error rates."""
        world = self._game.world
        return world.redundancy.deal(world.tasks, workers, rng)

    def assess(
        self, labels: Labels, folds: Folds, known: Knowledge, luck: Luck, true_confusion: Floats | None
    ) -> Assessment:
        """Work out from the other workers' labels how each worker's reports will be scored."""
        return assess(self._game.mechanism, labels, folds, known, luck, true_confusion)

    def settle(self, labels: Labels, assessment: Assessment) -> Settlement:
        """Score the reports that were really made, and apply the contract's terms to those scores."""
        scores = assessment.scorer.scores(labels.value)
        return self._game.contract.settle(assessment, scores)

    @property
    def _game(self) -> Game:
        game: Game = self.model.game
        return game
