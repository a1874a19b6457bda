"""Does best response lead a crowd to effort? The starts are those of `basins`."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from simulator.arrays import TIE, Floats
from simulator.equilibrium.dominance import effort_is_dominant
from simulator.equilibrium.dynamics import MAJORITY, mix_name
from simulator.equilibrium.table import PayoffTable
from simulator.learning.rules import RULES
from simulator.market import open_market
from simulator.market.game import Game
from simulator.world.randomness import Purpose, stream

if TYPE_CHECKING:
    from simulator.market.model import Market

# A plan that is reached from only 90% of starts loses more than one of forty, eleven times in twelve.
_STARTS, _FEWEST_STARTS, _ONE_LOSS_IN = 40, 20, 40
HARDEST = 4  # the starts that are played first
_GROUPS = (2, 2, 4, 8, 8, 16)  # of starts played together; fixed, so that results do not depend on the jobs
_ROUNDS, _REVISE = 30, 0.25
_SURE = 2.5  # standard deviations
_LOOKS = (4, 12, 32)  # rounds played in all by a crowd that is already at effort, before each decision
_TREND = (3, 6)  # the fewest and the most rounds that show where a crowd is heading


@dataclass(frozen=True)
class Ending:
    name: str  # a strategy, or those of a mix
    at_once: bool = False  # effort was nearly everyone's best reply from the first round


@dataclass(frozen=True)
class Reach:
    endings: list[Ending]
    allowed: int  # losses
    dominant: bool = False

    @property
    def lost(self) -> Counter[str]:
        return Counter(ending.name for ending in self.endings if ending.name != "effort")

    @property
    def fragile(self) -> bool:
        return self.lost.total() > self.allowed


def reach(table: PayoffTable, most: int | None = None, stop_early: bool = True) -> Reach:
    """Play the starts with the least effort first, up to `most` of them, and stop once the answer is known."""
    game = _by_best_response(table.game)
    count = int(np.clip(game.precision.replications // 10, _FEWEST_STARTS, _STARTS))
    waiting = sorted(range(count), key=lambda number: _start(game, number)["effort"])[:most]
    found = Reach([], count // _ONE_LOSS_IN)
    for size in _GROUPS:
        calls, waiting = [(ending, game, number) for number in waiting[:size]], waiting[size:]
        found = replace(found, endings=[*found.endings, *table.run("Playing from random starts", calls)])
        if not waiting or (stop_early and found.fragile):
            break
        if (
            len(found.endings) == 2 * HARDEST
            and all(one.at_once for one in found.endings)
            and effort_is_dominant(table)
        ):
            return replace(found, dominant=True)
    return found


def scattered(table: PayoffTable, quick: bool = False) -> float | None:
    """The share of a crowd at effort whom luck in their scores tempts away, if that is too many.

    Starts are cut short, so it falls to this test to show that a crowd which reaches effort stays there.
    """
    game, kept = _by_best_response(table.game), list[float]()
    for looks in _LOOKS[: 1 if quick else None]:
        kept += table.run("Playing from effort", [(_kept, game, episode) for episode in range(len(kept), looks)])
        # Luck that workers share moves many at once. Only some revise in each round, which smooths it.
        revise = game.dynamics.revise
        if not _stays(game, float(np.mean(kept)), float(np.var(kept)) * (revise / (2 - revise) + 1 / looks)):
            return float(1 - np.mean(kept))
    return None


def ending(game: Game, number: int) -> Ending:
    """Where a crowd ends. It is followed only until its best replies make that plain."""
    names, effort, replies = game.names, game.names.index("effort"), []
    with open_market(game, number + 1) as market:
        market.begin(_start(game, number))
        while True:
            shares, reply = _shares_and_replies(market)
            replies.append(reply)
            heading, early = np.mean(replies[-_TREND[1] :], axis=0), len(replies) <= _TREND[1]
            if len(replies) >= _TREND[0] and shares[effort] > 0.5 and _stays(game, heading[effort]):
                return Ending("effort", at_once=early)
            if not early and heading[effort] < 0.8 and np.abs(heading - shares).sum() < 0.2:
                return Ending(mix_name(heading, names))
            if len(replies) > game.dynamics.rounds:
                return Ending(mix_name(shares, names))
            market.step()


def _kept(game: Game, episode: int) -> float:
    with open_market(game, episode) as market:
        market.begin({"effort": 1.0})
        return float(_shares_and_replies(market)[1][game.names.index("effort")])


def _stays(game: Game, chance: float, shared_variance: float = 0.0) -> bool:
    """Whether enough of the crowd is nearly always at effort, if each worker is by this chance."""
    workers = sum(group.count for group in game.groups if not group.plays)
    return bool(chance - _SURE * np.sqrt(max(chance * (1 - chance), 0) / workers + shared_variance) >= MAJORITY)


def _shares_and_replies(market: "Market") -> tuple[Floats, Floats]:
    """[S]: what the free workers played in the last round, and what they would play if all revised."""
    game, last, free = market.game, market.history[-1], [worker.is_free for worker in market.seated]
    utility = np.where(np.isin(game.names, game.deviations), last.utility, -np.inf)
    gain = utility.max(axis=1) - last.utility[np.arange(len(free)), last.plays]
    tempted = gain > game.tolerances[[worker.group_index for worker in market.seated]] + TIE
    plays, replies = (
        np.bincount(chosen[free], minlength=len(game.names)) / sum(free)
        for chosen in (last.plays, np.where(tempted, utility.argmax(axis=1), last.plays))
    )
    return plays, replies


def _by_best_response(game: Game) -> Game:
    own = game.dynamics
    rounds, revise = max(own.rounds, _ROUNDS), own.revise or _REVISE
    return replace(game, dynamics=replace(own, rule=RULES["best_response"], rounds=rounds, revise=revise))


def _start(game: Game, number: int) -> dict[str, float]:
    mix = stream(game.seed, Purpose.STARTS, number).dirichlet(np.ones(len(game.deviations)))
    return dict(zip(game.deviations, mix, strict=True))
