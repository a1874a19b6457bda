"""A crowd worker: labels tasks by a strategy, and may revise it."""

from typing import TYPE_CHECKING

import mesa
import numpy as np

from simulator.arrays import Bools, Floats, Ints
from simulator.learning.rules import Outlook
from simulator.world.strategies import Strategy

if TYPE_CHECKING:
    from simulator.market.model import Market


class Worker(mesa.Agent):
    model: "Market"

    def __init__(self, model: "Market", seat: int, options: list[Strategy], tolerance: float) -> None:
        super().__init__(model)
        self.seat = seat
        self.options = options
        self.tolerance = tolerance
        self.plays = 0  # an index into options
        self.utility: Floats = np.zeros(len(options))
        self.total: Floats = np.zeros(len(options))

    def label(self, kind: Ints, noise: Floats) -> Bools:
        return self.options[self.plays].answer(kind, noise)

    def learn(self, utility: Floats) -> None:
        """Take in what each strategy would have earned in this round."""
        self.utility = utility
        self.total = self.total + utility

    def outlook(self) -> Outlook:
        market = self.model
        return Outlook(
            np.array([self.plays]), self.utility[None], self.total[None], market.choices, market.start,
            self.tolerance, market.rate, market.crowd, market.crowd_utility,
        )  # fmt: skip

    def revise(self, rng: np.random.Generator) -> None:
        self.plays = int(self.model.rule(self.outlook(), rng)[0])
