"""The requester: deals the tasks, then estimates, trains, scores and pays."""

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
    """Sees labels, features and gold: never a strategy, or any other truth."""

    # Blank, so that these can be asked of all of a model's agents at once.
    group = strategy = plays = utility = None

    @property
    def _game(self) -> Game:
        game: Game = self.model.game
        return game

    def assign(self, tasks: int, workers: int, rng: np.random.Generator) -> Assignment:
        return self._game.world.redundancy.deal(tasks, workers, rng)

    def settle(
        self, labels: Labels, folds: Folds, known: Knowledge, luck: Luck, oracle: Floats | None
    ) -> tuple[Assessment, Settlement]:
        assessment = assess(self._game.mechanism, labels, folds, known, luck, oracle)
        return assessment, self._game.contract.settle(assessment, assessment.scorer.scores(labels.value))

    def pay(self, scores: Floats) -> Floats:
        """Per label."""
        return self._game.contract.pay(scores)
