"""Playing the dynamics from random mixes of strategies, and counting where the crowds end."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats
from simulator.equilibrium.dynamics import end_state, mix_name, places, play
from simulator.equilibrium.intervals import wilson
from simulator.market.game import Game
from simulator.runner import Runner
from simulator.studies.common import Row, prefixed
from simulator.summaries.basins import EndRow, MixedPlace, ShareOfStarts
from simulator.world.randomness import Purpose, stream
from simulator.world.strategies import CONSTANT


@dataclass(frozen=True)
class Run:
    """The dynamics from one start. Each mix gives a strategy's share of the workers who are free to choose."""

    start: dict[str, float]
    final: dict[str, float]
    hover: dict[str, float]  # where the crowd rests or, if it never does, the mix that it stays near
    end: str  # the strategy that nearly everyone ends on, or "mixed"
    end_name: str  # the same, but a mixed end is named by its main strategies
    outcome: str  # converged, cycle or unsettled
    label_accuracy: float  # in the last round

    def row(self) -> Row:
        """The run as basins.csv gives it."""
        return {
            **prefixed("start", self.start),
            **prefixed("share", self.final),
            "end": self.end,
            "end_name": self.end_name,
            "outcome": self.outcome,
            "label_accuracy": self.label_accuracy,
            **prefixed("hover", self.hover),
        }


def play_from_random_starts(runner: Runner, game: Game, starts: int) -> list[Run]:
    calls = ((_play_from_random_start, game, number) for number in range(starts))
    return list(runner.stream("Playing from random starts", calls, starts))


def _play_from_random_start(game: Game, number: int) -> Run:
    # A Dirichlet distribution whose parameters are all 1 makes every mix equally likely.
    rng = stream(game.seed, Purpose.STARTS, number)
    shares = rng.dirichlet(np.ones(len(game.deviations)))
    start = dict(zip(game.deviations, shares, strict=True))
    # Each episode draws its own batches, and episode 0 is the one that `run` plays.
    history = play(game, start, episode=number + 1, stop_early=True)

    final = history.free_shares[-1]
    return Run(
        start=_by_strategy(game, history.free_shares[0]),
        final=_by_strategy(game, final),
        hover=_by_strategy(game, history.hover(history.free_shares)),
        end=end_state(final, game.names),
        end_name=mix_name(final, game.names),
        outcome=history.outcome,
        label_accuracy=history.label_accuracy[-1],
    )


def _by_strategy(game: Game, shares: Floats) -> dict[str, float]:
    return {strategy: shares[game.names.index(strategy)] for strategy in game.deviations}


def end_rows(preset: str, game: Game, runs: list[Run]) -> list[EndRow]:
    """How many runs ended on each strategy, and how many in a mix."""
    counts = Counter(run.end for run in runs)
    return [
        {"preset": preset, "end": end, **_share_of_starts(game, counts[end], len(runs))}
        for end in (*game.deviations, "mixed")
    ]


def mixed_places(game: Game, runs: list[Run]) -> list[MixedPlace]:
    """The mixes near which runs came to rest or hovered, the commonest first."""
    resting = [run for run in runs if run.outcome == "converged" and run.end == "mixed"]
    hovering = [run for run in runs if run.outcome != "converged"]
    resting_places = _places_of(game, resting, len(runs), converged=True)
    hovering_places = _places_of(game, hovering, len(runs), converged=False)
    return sorted(resting_places + hovering_places, key=lambda place: -place["starts"])


def _places_of(game: Game, runs: list[Run], starts: int, converged: bool) -> list[MixedPlace]:
    """Cluster these runs by the mix that each stays near, and describe a cluster by its mean."""
    kinds = list(dict.fromkeys(_kind_of(game, strategy) for strategy in game.deviations))
    mixes = np.zeros((len(runs), len(kinds)))
    for mix, run in zip(mixes, runs, strict=True):
        for strategy, share in run.hover.items():
            mix[kinds.index(_kind_of(game, strategy))] += share

    described: list[MixedPlace] = []
    for cluster in places(mixes):
        near = {kind: share for kind, share in zip(kinds, cluster.mean(axis=0), strict=True) if share}
        described.append({"converged": converged, "near": near, **_share_of_starts(game, len(cluster), starts)})
    return described


def _kind_of(game: Game, strategy: str) -> str:
    """With many classes, which constant answers a crowd favours is mostly chance, so they count as one kind."""
    if strategy.startswith(CONSTANT) and game.world.classes > 2:
        return "constant answers"
    return strategy


def _share_of_starts(game: Game, count: int, starts: int) -> ShareOfStarts:
    share = count / starts
    low, high = wilson(np.array(share), starts, game.precision.confidence)
    return {"starts": count, "share": share, "share_low": float(low), "share_high": float(high)}
