"""A crowd whose settings may change while it plays."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator.arrays import Bools, Floats
from simulator.errors import InputError
from simulator.live.controls import after_moving, scenario_from
from simulator.market.game import Game
from simulator.market.model import Round
from simulator.scenario.scenario import Scenario
from simulator.studies.crowd_model import CrowdModel

_SHOWN_ROUNDS = 100  # before the latest; a fixed window keeps drawing quick however long the crowd plays
_EARNINGS_DIGITS = 12  # drops the error of floating point, so that zero pay shows as 0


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
    def averages_groups(self) -> bool:
        """Whether `earnings` is a mean over unlike groups of workers."""
        return bool(self.game.free.sum() > 1)

    @property
    def earnings(self) -> dict[str, float]:
        """A free worker's mean utility by each open strategy, if the others kept to theirs."""
        mean_utility = self.latest.utility[self.free].mean(axis=0).round(_EARNINGS_DIGITS)
        by_strategy = dict(zip(self.game.names, mean_utility.tolist(), strict=True))
        return {strategy: by_strategy[strategy] for strategy in self.game.deviations}


class LiveCrowd(CrowdModel):
    """A CrowdModel that plays for as long as it is watched, whatever number of rounds its scenario gives."""

    def step(self) -> None:
        super().step()
        self.running = True

    def replay(self, game: Game) -> None:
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
        free = np.array([worker.is_free for worker in self.seated])
        shown_rounds = self.history[-_SHOWN_ROUNDS - 1 :]
        return Moment(self.game, len(self.history) - 1, shown_rounds, free)


class Visit:
    """One browser tab's crowd, and what its user can do to it. Whatever fails changes only `problem`."""

    def __init__(self, opened: Scenario) -> None:
        self.opened = opened  # as the page was opened
        self.scenario = opened  # under the last settings that worked
        self.moved: dict[str, Any] = {}  # the value of each control that the user has moved
        self.problem: str | None = None  # why the newest settings, or the latest round, failed
        self.crowd = LiveCrowd(opened)

    def step(self) -> None:
        try:
            self.crowd.step()
        except InputError as error:
            self.problem = str(error)

    def reset(self) -> None:
        """Go back to round 0, and keep the settings."""
        try:
            self.crowd = LiveCrowd(self.scenario)
        except InputError as error:
            self.problem = str(error)

    def move(self, key: str, value: Any) -> None:
        """Give the crowd a control's new value. A new starting mix begins again from round 0."""
        self.moved = after_moving(self.moved, key, value)
        try:
            scenario = scenario_from(self.opened, self.moved)
            if scenario.game.dynamics.start == self.scenario.game.dynamics.start:
                self.crowd.replay(scenario.game)
            else:
                self.crowd = LiveCrowd(scenario)
        except InputError as error:
            self.problem = str(error)
        else:
            self.scenario = scenario
            self.problem = None

    def settings_file(self) -> str:
        """The scenario that the crowd is playing, as YAML."""
        if self.problem is None:
            return self.scenario.to_yaml()
        return "# The page showed an error, so these are the last settings that worked.\n" + self.scenario.to_yaml()
