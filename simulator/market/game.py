"""Everything that a simulation depends on, with no trace of the file that it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from simulator.arrays import Bools, Floats
from simulator.learning.rules import LearningRule
from simulator.market.profile import Profile, whole_workers
from simulator.mechanism.assess import Mechanism
from simulator.mechanism.contract import Contract
from simulator.registry import Part
from simulator.world.setting import Group, World
from simulator.world.strategies import Strategy
from simulator.world.tactics import Following, Tactic

Mix = Mapping[str, float]  # the share of workers who play each strategy, by the strategy's name
Tactics = tuple[Tactic, ...]  # what the searched strategy stands for, in each group

_LEAST_BONUS = 1e-12  # Dividing by a bonus below this could overflow.


@dataclass(frozen=True)
class Dynamics:
    """How workers revise their strategies, round by round."""

    rule: LearningRule
    start: Mix
    rounds: int
    revise: float  # the share of the free workers who may switch in each round
    samples: int  # the batches in each round
    rate: float | None  # how strongly `hedge` and `imitation` respond to utility; None follows the bonus


@dataclass(frozen=True)
class Precision:
    """How carefully an equilibrium is checked."""

    replications: int  # the independent batches behind a verdict
    confidence: float
    tolerance: float  # the gain that is too small to count, as a share of each group's cost of effort


@dataclass(frozen=True, eq=False)
class Game:
    """The tasks, the players, what they may do, and how they are paid."""

    world: World
    groups: tuple[Group, ...]
    strategies: Mapping[str, Strategy]  # in the order of every array [S]
    mechanism: Mechanism
    contract: Contract
    dynamics: Dynamics
    precision: Precision
    seed: int
    is_for_repricing: bool = False  # whether its scores will be put under other contracts later

    # Strategies

    @property
    def names(self) -> list[str]:
        """The names of the S strategies."""
        return list(self.strategies)

    @cached_property
    def strategy_indices(self) -> Mapping[str, int]:
        return {name: index for index, name in enumerate(self.strategies)}

    @property
    def deviations(self) -> list[str]:
        """The strategies that a worker may move to."""
        return [name for name, strategy in self.strategies.items() if not strategy.is_mix]

    @property
    def choices(self) -> Bools:
        """Whether a worker may move to each strategy [S]."""
        return np.array([not strategy.is_mix for strategy in self.strategies.values()])

    @property
    def default_gold_cost(self) -> float:
        """An expert's answer to one task is guessed to cost ten times the dearest worker's effort."""
        return 10 * max(group.cost for group in self.groups)

    @property
    def playable(self) -> list[str]:
        """The strategies that the dynamics can contain."""
        fixed = [group.plays for group in self.groups]
        reachable = {*self.deviations, *self.dynamics.start, *fixed}
        return [name for name in self.strategies if name in reachable]

    @property
    def offers_relabelling(self) -> bool:
        return "relabelled" in self.strategies

    @cached_property
    def searched(self) -> str | None:
        """The name of the strategy whose tactics are searched for, if the game has one."""
        return next((name for name, strategy in self.strategies.items() if strategy.is_searched), None)

    def following(self, tactics: Tactics) -> Strategy:
        """The searched strategy, standing for these tactics."""
        assert self.searched is not None
        by_name = {group.name: tactic for group, tactic in zip(self.groups, tactics, strict=True)}
        return replace(self.strategies[self.searched], work=Following(by_name))

    @property
    def model_fee(self) -> float:
        """What the model's answer to one task costs a worker."""
        return self.world.shortcut.cost if self.world.shortcut else 0.0

    @property
    def other_costs(self) -> Floats:
        """What each strategy [S] costs per label besides effort, such as the price of a model's answer."""
        costs = np.array([strategy.cost for strategy in self.strategies.values()])
        uses_model = [strategy.uses_model for strategy in self.strategies.values()]
        return np.where(uses_model, costs + self.model_fee, costs)

    # Workers

    @property
    def worker_count(self) -> int:
        return sum(group.count for group in self.groups)

    @property
    def fewest_workers(self) -> int:
        """A batch needs a worker for each copy of a task, and at least one other worker to judge each by."""
        return max(self.world.redundancy.copies, 2)

    @property
    def free(self) -> Bools:
        """Whether the workers of each group [G] may choose their strategy."""
        return np.array([group.plays is None for group in self.groups])

    @property
    def tolerances(self) -> Floats:
        """The gain in utility that counts as none, for each group [G]."""
        return np.array([self.precision.tolerance * group.cost for group in self.groups])

    @property
    def minds_risk(self) -> bool:
        return any(group.risk_aversion for group in self.groups)

    @property
    def keeps_draws(self) -> bool:
        """Whether single workers' scores are needed with their luck left in, and not only the means."""
        return self.minds_risk or self.is_for_repricing

    @property
    def learning_rate(self) -> float:
        """The dynamics' rate. By default it is 1 / bonus, so that learning does not depend on the unit of money."""
        if self.dynamics.rate is not None:
            return self.dynamics.rate
        if self.contract.bonus == 0:
            return 1.0
        return 1 / max(self.contract.bonus, _LEAST_BONUS)

    # The size of a batch

    @property
    def label_count(self) -> int:
        return self.world.redundancy.label_count(self.world.tasks, self.worker_count)

    @property
    def labels_per_task(self) -> float:
        return self.label_count / self.world.tasks

    # Profiles

    def shares(self, mix: Mix) -> Floats:
        """Write a mix as an array [S]."""
        return np.array([mix.get(name, 0.0) for name in self.strategies])

    def profile(self, play: str | Mix | Mapping[str, str | Mix], name: str = "") -> Profile:
        """Make the profile in which the free workers play `play`, and the fixed groups keep to their strategies.

        `play` is a strategy's name, a mix, or a mapping from each free group's name to one of those two.
        """
        counts = []
        for group in self.groups:
            mix = _mix_of(group, play)
            counts.append(whole_workers(self.shares(mix), group.count))
        if not name and isinstance(play, str):
            name = play
        return Profile.of(counts, name)

    def plays_searched(self, profile: Profile) -> bool:
        """Whether anyone plays the searched strategy. What they do then depends on the bonus and on their cost."""
        return self.searched is not None and self.strategy_indices[self.searched] in profile.roles.strategy

    # The game as a whole

    @property
    def own_parts(self) -> list[Part]:
        """The strategies, reference, score, learner and rule of this game that a user supplied."""
        mechanism = self.mechanism
        parts = [*self.strategies.values(), mechanism.reference, mechanism.score, mechanism.learner, self.dynamics.rule]
        return [part for part in parts if part.own_code is not None]

    def at_bonus(self, bonus: float) -> "Game":
        return replace(self, contract=replace(self.contract, bonus=bonus))

    def reseeded(self, step: int = 1) -> "Game":
        """Return the same game on random numbers that it has never seen."""
        return replace(self, seed=(self.seed + step) % 2**63)


def _mix_of(group: Group, play: str | Mix | Mapping[str, str | Mix]) -> Mix:
    """Find one group's mix in any of the forms that `Game.profile` takes."""
    if group.plays is not None:
        return {group.plays: 1.0}
    if isinstance(play, str):
        return {play: 1.0}
    is_by_group = all(isinstance(value, str | Mapping) for value in play.values())
    if is_by_group:
        return _mix_of(group, cast(str | Mix, play[group.name]))
    return cast(Mix, play)
