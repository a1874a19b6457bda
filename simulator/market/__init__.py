"""The agent-based model: workers label, the principal estimates, trains and scores, and workers revise.

Read it in this order.

1. `model.py` is the story: how a batch is played, and how batches make a round in which workers revise.
2. `worker.py` labels tasks by a strategy, and revises that strategy.
3. `principal.py` deals the tasks and scores the labels. Its procedure is `mechanism/assess.py`.
4. `mean_utility` in `rounds.py` turns those scores into money, by `mechanism/contract.py`, and subtracts the costs.

Look these up when you meet them.

- `game.py` holds the settings, and `profile.py` says who plays which strategy.
- `dealt.py` is a batch before it is labelled, and `batch.py` is the same batch once it has been scored.
- `deviations.py` works out what each worker would have scored by every other strategy.

A first reading can skip `relabelling.py` (more than two classes), `searching.py` (workers who search for their best
tactic), `risk.py` (workers who mind risk) and `oracle.py` (a principal who is told the error rates).

Array shapes use these letters: T tasks, L labels, K classes, W workers, G groups, S strategies and F folds.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from simulator.market.game import Game

if TYPE_CHECKING:
    from simulator.market.model import Market


@contextmanager
def open_market(game: Game, episode: int = 0) -> Iterator["Market"]:
    """Make the game's model, and free it when the block ends."""
    # Mesa is slow to import, so only a process that simulates loads it.
    from mesa.agent import Agent

    from simulator.market.model import Market

    market = Market(game, episode)
    try:
        yield market
    finally:
        # Mesa 3.3 keeps every model alive in this class attribute.
        getattr(Agent, "_ids", {}).pop(market, None)
