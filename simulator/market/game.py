"""Everything that a simulation depends on, with no trace of the file that it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from simulator.arrays import Bools, Floats
from simulator.learning.rules import LearningRule
from simulator.market.profile import Profile, whole_workers
from simulator.mechanism.assess import Mechanism
from simulator.mechanism.contract import Contract
from simulator.registry import Part
from simulator.world.setting import Group, World
from simulator.world.strategies import Strategy

Mix = Mapping[str, float]  # shares, by strategy


@dataclass(frozen=True)
class Dynamics:
    rule: LearningRule
    start: Mix
    rounds: int
    revise: float
    samples: int
    rate: float | None


@dataclass(frozen=True)
class Precision:
    replications: int
    confidence: float
    tolerance: float  # a share of each group's cost of effort


@dataclass(frozen=True, eq=False)
class Game:
    world: World
    groups: tuple[Group, ...]
    strategies: Mapping[str, Strategy]
    mechanism: Mechanism
    contract: Contract
    dynamics: Dynamics
    precision: Precision
    seed: int

    @property
    def names(self) -> list[str]:
        """Of the S strategies."""
        return list(self.strategies)

    @property
    def deviations(self) -> list[str]:
        """The strategies that a worker may move to."""
        return [name for name, strategy in self.strategies.items() if not strategy.is_mix]

    @property
    def playable(self) -> list[str]:
        """The strategies that the dynamics can contain."""
        used = {*self.deviations, *self.dynamics.start, *(group.plays for group in self.groups)}
        return [name for name in self.strategies if name in used]

    @property
    def free(self) -> Bools:
        """[G]: the groups whose workers may choose."""
        return np.array([group.plays is None for group in self.groups])

    @property
    def tolerances(self) -> Floats:
        """[G]: a gain below this counts as none."""
        return np.asarray(self.precision.tolerance * np.array([group.cost for group in self.groups]))

    @property
    def other_costs(self) -> Floats:
        """[S]: per label, besides effort."""
        model = self.world.shortcut.cost if self.world.shortcut else 0.0
        return np.array([strategy.cost + model * strategy.uses_model for strategy in self.strategies.values()])

    @property
    def minds_risk(self) -> bool:
        return any(group.risk_aversion for group in self.groups)

    @property
    def worker_count(self) -> int:
        return sum(group.count for group in self.groups)

    @property
    def label_count(self) -> int:
        return self.world.redundancy.label_count(self.world.tasks, self.worker_count)

    @property
    def labels_per_task(self) -> float:
        return self.label_count / self.world.tasks

    @property
    def own_parts(self) -> list[Part]:
        """Those that a user supplied."""
        mechanism = self.mechanism
        parts = [*self.strategies.values(), mechanism.reference, mechanism.score, mechanism.learner, self.dynamics.rule]
        return [part for part in parts if part.own_code is not None]

    def profile(self, play: str | Mix | Mapping[str, str | Mix], name: str = "") -> Profile:
        """All free groups play one strategy or one mix, or each plays its own, by its name."""
        by_group = not isinstance(play, str) and all(isinstance(part, str | Mapping) for part in play.values())
        counts = []
        for group in self.groups:
            own = group.plays or (play[group.name] if by_group and not isinstance(play, str) else play)
            mix = own if isinstance(own, Mapping) else {own: 1.0}
            counts.append(whole_workers(np.array([mix.get(strategy, 0.0) for strategy in self.names]), group.count))
        return Profile.of(counts, name or (play if isinstance(play, str) else ""))

    def at_bonus(self, bonus: float) -> "Game":
        return replace(self, contract=replace(self.contract, bonus=bonus))

    def reseeded(self, step: int = 1) -> "Game":
        """The same game on random numbers that it has never seen."""
        return replace(self, seed=(self.seed + step) % 2**63)
