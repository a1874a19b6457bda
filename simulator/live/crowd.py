"""A crowd whose settings may change while it plays."""

from collections.abc import Mapping
from dataclasses import dataclass
from threading import RLock
from typing import Any, Self

import numpy as np

from simulator.arrays import Bools, Floats
from simulator.errors import InputError
from simulator.live.controls import scenario_from
from simulator.market.game import Game
from simulator.market.model import Round
from simulator.scenario.scenario import Scenario
from simulator.studies.crowd_model import CrowdModel

_SHOWN_ROUNDS = 100  # before the latest; a fixed window keeps drawing quick however long the crowd plays


class Visit:
    """What one browser tab has set. It outlasts a reset."""

    def __init__(self, opened: Scenario) -> None:
        self.opened = opened  # as the page was opened
        self.scenario = opened  # under the last settings that worked
        self.problem: str | None = None  # why the newest settings, or the latest round, failed
        self.lock = RLock()  # playing and adjusting each have a thread


@dataclass(frozen=True)
class Moment:
    """The crowd as the page shows it."""

    game: Game
    number: int  # of the latest round
    rounds: list[Round]  # the latest and those shortly before it
    free: Bools  # [worker]: who may switch strategy

    @property
    def latest(self) -> Round:
        return self.rounds[-1]

    @property
    def shares(self) -> Floats:
        """The share of workers who played each strategy in each round, as [round, strategy]."""
        strategies = len(self.game.names)
        counts = np.array([np.bincount(played.plays, minlength=strategies) for played in self.rounds])
        return counts / len(self.free)

    @property
    def earnings(self) -> dict[str, float]:
        """A free worker's mean utility by each open strategy, if the others kept to theirs."""
        mean_utility = self.latest.utility[self.free].mean(axis=0)
        by_strategy = dict(zip(self.game.names, mean_utility.tolist(), strict=True))
        return {strategy: by_strategy[strategy] for strategy in self.game.deviations}


class LiveCrowd(CrowdModel):
    """A CrowdModel that plays for as long as it is watched, whatever number of rounds its scenario gives."""

    def __init__(self, visit: Visit) -> None:
        self.visit = visit
        super().__init__(visit.scenario)
        self.running = True

    def step(self) -> None:
        with self.visit.lock:
            try:
                super().step()
            except InputError as error:
                self.visit.problem = str(error)
            self.running = True

    def adjusted(self, moved: Mapping[str, Any]) -> Self:
        """This crowd under new settings, or a new one if the start has changed. Bad settings change only `problem`."""
        visit = self.visit
        with visit.lock:
            last_that_worked = visit.scenario
            try:
                visit.scenario = scenario_from(visit.opened, moved)
                visit.problem = None
                if visit.scenario.game.dynamics.start != self.game.dynamics.start:
                    return type(self)(visit)
                self._replay(visit.scenario.game)
            except InputError as error:
                visit.scenario = last_that_worked
                visit.problem = str(error)
        return self

    def _replay(self, game: Game) -> None:
        """Play the current round again, so that workers see the new terms before they next revise."""
        old_game = self.game
        old_round = self.history.pop()
        self.game = game
        try:
            self._play_round()
        except InputError:
            self.game = old_game
            self.history.append(old_round)
            raise
        # Workers have now learnt from this round twice, so they forget the first time.
        for worker, utility in zip(self.seated, old_round.utility, strict=True):
            worker.unlearn(utility)

    def moment(self) -> Moment:
        with self.visit.lock:
            free = np.array([worker.is_free for worker in self.seated])
            shown_rounds = self.history[-_SHOWN_ROUNDS - 1 :]
            return Moment(self.game, len(self.history) - 1, shown_rounds, free)
