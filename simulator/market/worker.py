"""A crowd worker: labels tasks by a strategy, and may revise it."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from mesa.agent import Agent
from mesa.model import Model

from simulator.arrays import Floats, Ints
from simulator.errors import InputError, suggest
from simulator.learning.rules import WorkerView
from simulator.market.game import Game
from simulator.market.job import Job


@lru_cache(maxsize=1)  # a check gives every worker a strategy for every batch
def _numbers(game: Game) -> dict[str, int]:
    return {name: number for number, name in enumerate(game.strategies)}


class Worker(Agent):
    """Joins `model` in one of its groups, by default the first. `group`, `strategy` and `utility` are public."""

    def __init__(self, model: Model, group: str | None = None, strategy: str | None = None) -> None:
        game: Game = model.game
        names = [known.name for known in game.groups]
        if group not in (None, *names):
            raise InputError(f"There is no group '{group}'. {suggest(group, names)}")
        self.model, self.group_index = model, names.index(group or names[0])
        self.group, fixed = names[self.group_index], game.groups[self.group_index].plays
        self.strategy, self.is_free = strategy or fixed or "effort", fixed is None
        self.utility: float | None = None  # per label, in the last round
        self._total: Floats = np.zeros(len(game.strategies))
        self._view: WorkerView | None = None
        super().__init__(model)

    @property
    def strategy(self) -> str:
        return self._name

    @strategy.setter
    def strategy(self, name: str) -> None:
        numbers = _numbers(self.model.game)
        if name not in numbers:
            raise InputError(f"'{name}' is no strategy here. {suggest(name, numbers)}")
        self._name, self.strategy_index = name, numbers[name]

    plays = strategy  # as a scenario's groups call it

    def label(self, job: Job, seat: int, relabelling: Ints) -> Ints:
        strategy, bounds = job.game.strategies[self._name], job.dealt.bounds
        seen = job.seen(strategy)[bounds[seat] : bounds[seat + 1]]
        return seen if strategy.relabel is None else strategy.relabel(relabelling[self.group_index])[seen]

    def learn(self, utility: Floats, crowd: WorkerView) -> None:
        """Take in what each strategy would have earned in this round, and what the crowd plays and earns."""
        self.utility, self._total = float(utility[self.strategy_index]), self._total + utility
        tolerance = self.model.game.precision.tolerance * self.model.game.groups[self.group_index].cost
        self._view = replace(crowd, utility=utility[None], total=self._total[None], tolerance=tolerance)

    def unlearn(self, utility: Floats) -> None:
        """Take back a round that is played again."""
        self._total -= utility  # in place, since the worker's view holds it too

    def revise(self, rng: np.random.Generator) -> None:
        """A newcomer has nothing to go on yet, and stays."""
        if self._view is not None:
            game, view = self.model.game, replace(self._view, current=np.array([self.strategy_index]))
            self.strategy = game.names[game.dynamics.rule.choose(view, rng)[0]]
