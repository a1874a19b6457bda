"""A crowd worker, who labels tasks by a strategy and may revise that strategy."""

from functools import cached_property

import numpy as np
from mesa.agent import Agent
from mesa.model import Model

from simulator.arrays import Floats, Ints
from simulator.errors import InputError, suggest
from simulator.learning.rules import WorkerView
from simulator.market.game import Game
from simulator.world.desk import OwnTasks
from simulator.world.randomness import Purpose, stream
from simulator.world.strategies import Strategy


class Worker(Agent):
    """Joins a group of `model`, by default the first. `group`, `strategy`, `cost` and `utility` are public."""

    def __init__(self, model: Model, group: str | None = None, strategy: str | None = None) -> None:
        self.model = model
        self.group_index = _group_index(self.game, group)
        settings = self.game.groups[self.group_index]
        self.group = settings.name
        self.is_free = settings.plays is None  # a worker who is not free never revises
        self.strategy = strategy or settings.plays or "effort"

        # Utility is pay less cost, per label.
        self.utility: float | None = None  # by the strategy played, in the last round
        self._last_utility: Floats | None = None  # [S]: by each strategy, in the last round
        self._total_utility: Floats = np.zeros(len(self.game.strategies))  # [S]: the same, summed over all rounds

        # Mesa adds the agent to the model here. This comes last, so that a refused worker never joins.
        super().__init__(model)

    def label(self, tasks: OwnTasks) -> Ints:
        """Apply this worker's strategy to their own tasks, and return the class reported for each."""
        strategy: Strategy = self.model.strategies[self.strategy_index]
        seen = strategy.perceive(tasks)
        return strategy.report(seen, self.model.relabelling[self.group_index])

    def learn(self, utility: Floats) -> None:
        """Take in the utility [S] that each strategy would have brought this worker in the round just played."""
        self.utility = float(utility[self.strategy_index])
        self._last_utility = utility
        self._total_utility = self._total_utility + utility

    def revise(self, crowd: Ints, crowd_utility: Floats, rng: np.random.Generator) -> None:
        """Choose the next strategy by the game's learning rule, which is one of those in `learning/rules.py`.

        `crowd` and `crowd_utility` [W] are what every worker played and got in the last round, for rules that imitate.
        """
        if self._last_utility is None:
            return  # A newcomer has nothing to go on yet.
        # A rule takes a row for each revising worker, so this worker is its only row.
        view = WorkerView(
            current=np.array([self.strategy_index]),
            utility=self._last_utility[np.newaxis],
            total=self._total_utility[np.newaxis],
            choices=self.game.choices,
            start=self.model.start_shares,
            tolerance=self.tolerance,
            rate=self.game.learning_rate,
            crowd=crowd,
            crowd_utility=crowd_utility,
        )
        chosen = self.game.dynamics.rule.choose(view, rng)[0]
        self.strategy = self.game.names[chosen]

    def unlearn(self, utility: Floats) -> None:
        """Take back what was learnt from a round, as when the live page plays it again under new settings."""
        self._total_utility = self._total_utility - utility

    @property
    def game(self) -> Game:
        game: Game = self.model.game
        return game

    @property
    def cost(self) -> float:
        """What effort on one label costs this worker."""
        group = self.game.groups[self.group_index]
        if group.private_cost is None:
            return group.cost
        return group.private_cost.quantile(self._cost_rank)

    @cached_property
    def _cost_rank(self) -> float:
        """Where this worker's private cost lies in their group's distribution, from 0 to 1. It is drawn once."""
        return stream(self.game.seed, Purpose.COSTS, self.model.episode, self.unique_id).random()

    @property
    def tolerance(self) -> float:
        """The gain in utility that is too small for this worker to switch for."""
        return self.game.precision.tolerance * self.cost

    @property
    def strategy(self) -> str:
        """The name of the strategy that this worker plays. Setting it also sets `strategy_index`."""
        return self._strategy

    @strategy.setter
    def strategy(self, name: str) -> None:
        indices = self.game.strategy_indices
        if name not in indices:
            raise InputError(f"'{name}' is no strategy here. {suggest(name, indices)}")
        self._strategy = name
        self.strategy_index = indices[name]

    plays = strategy  # A scenario's groups use this word for their strategy.


def _group_index(game: Game, name: str | None) -> int:
    if name is None:
        return 0
    names = [group.name for group in game.groups]
    if name not in names:
        raise InputError(f"There is no group '{name}'. {suggest(name, names)}")
    return names.index(name)
