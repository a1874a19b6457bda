"""The Game, and the Mesa model that plays it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from simulator.market.game import Game

if TYPE_CHECKING:
    from simulator.market.model import Market


@contextmanager
def open_market(game: Game, episode: int = 0) -> Iterator["Market"]:
    """A model that is freed afterwards. Mesa is slow to import, so only a process that simulates loads it."""
    from mesa.agent import Agent

    from simulator.market.model import Market

    market = Market(game, episode)
    try:
        yield market
    finally:
        # Mesa 3.3 keeps every model alive in this class attribute.
        getattr(Agent, "_ids", {}).pop(market, None)
