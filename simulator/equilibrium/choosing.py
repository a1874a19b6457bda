"""Choosing what `relabelled` and the searched strategy stand for in one profile.

Both are chosen on batches of their own. If the batches that price them had chosen them too, luck would flatter them.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from simulator.arrays import Ints
from simulator.market import open_market, relabelling, searching
from simulator.market.game import Game, Tactics
from simulator.market.profile import Profile
from simulator.world.strategies import Strategy
from simulator.world.tactics import PartialEffort

if TYPE_CHECKING:
    from simulator.market.model import Market

# Choosing takes a share of the replications, since it needs less precision than pricing.
_REPLICATIONS_PER_CHOOSING_BATCH = 4
_FEWEST_CHOOSING_BATCHES = 10
_MOST_SEARCHED_BATCHES = 24  # a judgement, since a search scores hundreds of tactics on each batch
_ATTEMPTS = 3  # Best replies may cycle for ever, so the search for a choice that is its own best reply must stop.


@dataclass(frozen=True)
class Chosen:
    """What was chosen for one profile."""

    maps: Ints  # [G, K]: the report of `relabelled` for each class seen
    maps_are_settled: bool  # whether the maps were still the best once those who relabel were using them
    played: Tactics | None  # what those who play the searched strategy do; None in a game without one
    options: list[Tactics]  # what a worker who deviates to it may do, at each share of effort

    def adopted_by(self, market: "Market") -> list[Strategy]:
        """Have the market's workers play by these choices, and return the options as strategies to be priced."""
        market.relabelling = self.maps
        if self.played is not None:
            market.follow(self.played)
        return [market.game.following(tactics) for tactics in self.options]


def has_choices(game: Game) -> bool:
    return game.offers_relabelling or game.searched is not None


def choosing_batches(replications: int) -> int:
    fewest_batches = min(replications, _FEWEST_CHOOSING_BATCHES)
    return max(replications // _REPLICATIONS_PER_CHOOSING_BATCH, fewest_batches)


def choose(game: Game, profile: Profile, replications: int) -> Chosen | None:
    """Choose the maps and then the tactics, or return None if the game has neither."""
    if not has_choices(game):
        return None
    batches = choosing_batches(replications)
    with open_market(game) as market:
        market.seat(profile)
        maps_are_settled = _choose_maps(market, profile, batches) if game.offers_relabelling else True
        options = _choose_tactics(market, profile, batches) if game.searched else []
        return Chosen(market.relabelling, maps_are_settled, market.tactics, options)


def _choose_maps(market: "Market", profile: Profile, batches: int) -> bool:
    """Leave the best maps in the market, and say whether they are their own best reply."""
    game = market.game
    roles = profile.roles
    groups_that_relabel = roles.group[roles.strategy == game.strategy_indices["relabelled"]]
    # Workers who relabel change which map is best, so it is chosen again until it stays the same.
    for attempt in range(_ATTEMPTS):
        scores = (relabelling.map_scores(market.play_batch(attempt, number)) for number in range(batches))
        best = relabelling.best_maps(game, scores)
        is_settled = np.array_equal(best[groups_that_relabel], market.relabelling[groups_that_relabel])
        market.relabelling = best
        if is_settled:
            return True
    return False


def _choose_tactics(market: "Market", profile: Profile, batches: int) -> list[Tactics]:
    """Leave in the market the tactics that are played, and return the best replies to them at each share.

    Those who play the searched strategy start from full effort, and move to their best-paid reply a few times.
    """
    game = market.game
    numbers = range(searching.batches_to_search(game, min(batches, _MOST_SEARCHED_BATCHES)))

    def replies(attempt: int) -> searching.Options:
        return searching.search([market.play_batch(attempt, number) for number in numbers])

    market.follow(tuple(PartialEffort(share=1.0) for _ in game.groups))
    options = replies(0)
    if game.plays_searched(profile):
        for attempt in range(1, _ATTEMPTS):
            market.follow(options.best_paid(game))
            options = replies(attempt)
    return options.tactics
