"""Does best response lead a crowd to effort, and keep it there?

A start is a random mix of strategies, drawn as `basins` draws it. A start that does not end in effort is a loss. A
search tries many plans, so a crowd is followed only until its end is plain, and no more starts are played
once the losses settle the matter.
"""

import math
from collections import Counter
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from simulator.arrays import TIE, Floats, Ints
from simulator.equilibrium.dynamics import MAJORITY, mix_name
from simulator.equilibrium.table import PayoffTable
from simulator.learning.rules import RULES
from simulator.market import open_market
from simulator.market.game import Game
from simulator.world.randomness import Purpose, stream

if TYPE_CHECKING:
    from simulator.market.model import Market

# A plan may lose one start in forty. One that is reached from only 90% of starts loses more, eleven times in twelve.
_MOST_STARTS = 40
_STARTS_PER_ALLOWED_LOSS = 40

# The other values are judgements. Each balances the chance of misjudging a plan against the time that a search takes.
_REPLICATIONS_PER_START = 10  # a scenario that asks for a rough answer gets fewer starts
_FEWEST_STARTS = 20
_HARDEST_STARTS = 4  # a quick test plays only these, which have the least effort and so are the likeliest losses
_LABELS_PER_CHOICE = 1000  # a worker who has given this many labels needs no further batches to choose by
# The starts are played in sets of these sizes. Small sets come first, since a bad plan shows itself at once.
# The sizes do not depend on the number of jobs, so that results do not either.
_STARTS_PER_SET = (2, 2, 4, 8, 8, 16)

_FEWEST_ROUNDS = 30  # by then, a worker who revises in a quarter of the rounds has almost surely done so
_DEFAULT_REVISE = 0.25  # the share of workers who revise in a round, if the scenario has nobody revise

# A crowd's heading is the mean of its best replies over the latest rounds, since one round's replies are noisy.
_FEWEST_TREND_ROUNDS = 3
_MOST_TREND_ROUNDS = 6
# A start is lost once the crowd heads for clearly too little effort, and has nearly arrived at that heading.
_LOST_BELOW = 0.8  # the share of effort; this leaves room for noise below the 90% that a crowd must keep
_SETTLED_WITHIN = 0.2  # the sum of the gaps between the crowd's shares and its heading

_SAFETY_DEVIATIONS = 2.5  # a normal share dips further below its mean in under one round in a hundred
_LUCK_SAMPLES = (4, 12, 32)  # the rounds at effort that have been sampled in all, at each chance to reject a plan


@dataclass(frozen=True)
class Reach:
    """Where the starts that were played ended."""

    endings: list[str]  # each is the name of a strategy, or of a mix of them
    allowed_losses: int = 0
    dominant: bool = False  # whether effort was shown to be dominant, so that no starts were needed

    @property
    def losses(self) -> Counter[str]:
        return Counter(ending for ending in self.endings if ending != "effort")

    @property
    def fragile(self) -> bool:
        return self.losses.total() > self.allowed_losses


def play_starts(table: PayoffTable, only_hardest: bool = False, stop_if_fragile: bool = True) -> Reach:
    """Play the starts, beginning with those that have the least effort."""
    game = _under_best_response(table.game)
    start_count = int(np.clip(game.precision.replications // _REPLICATIONS_PER_START, _FEWEST_STARTS, _MOST_STARTS))
    waiting = sorted(range(start_count), key=lambda number: random_start(game, number)["effort"])
    if only_hardest:
        waiting = waiting[:_HARDEST_STARTS]

    reach = Reach([], allowed_losses=start_count // _STARTS_PER_ALLOWED_LOSS)
    for set_size in _STARTS_PER_SET:
        calls = [(ending, game, number) for number in waiting[:set_size]]
        waiting = waiting[set_size:]
        endings = [*reach.endings, *table.run("Playing from random starts", calls)]
        reach = replace(reach, endings=endings)
        if not waiting or (stop_if_fragile and reach.fragile):
            break
    return reach


def random_start(game: Game, number: int) -> dict[str, float]:
    """The share of workers on each strategy, drawn so that every mix is equally likely."""
    rng = stream(game.seed, Purpose.STARTS, number)
    shares = rng.dirichlet(np.ones(len(game.deviations)))
    return dict(zip(game.deviations, shares, strict=True))


def ending(game: Game, number: int) -> str:
    """Follow a crowd from one start, until its best replies make plain where it will end."""
    effort = game.names.index("effort")
    replies_by_round = []
    with open_market(game, number + 1) as market:
        market.begin(random_start(game, number))
        while True:
            shares = _shares_of_free_workers(market, market.history[-1].plays)
            replies_by_round.append(_shares_of_free_workers(market, _best_replies(market)))
            rounds = len(replies_by_round)
            heading = np.mean(replies_by_round[-_MOST_TREND_ROUNDS:], axis=0)
            is_early = rounds <= _MOST_TREND_ROUNDS

            most_make_an_effort = shares[effort] > 0.5
            if rounds >= _FEWEST_TREND_ROUNDS and most_make_an_effort and _stays_at_effort(game, heading[effort]):
                return "effort"
            has_settled = np.abs(heading - shares).sum() < _SETTLED_WITHIN
            if not is_early and has_settled and heading[effort] < _LOST_BELOW:
                return mix_name(heading, game.names)
            if rounds > game.dynamics.rounds:
                return mix_name(shares, game.names)
            market.step()


def share_tempted_by_luck(table: PayoffTable, quick: bool = False) -> float | None:
    """The share of a crowd at effort whom luck in their scores tempts away, or None if that is too few to matter.

    A start is not followed once it reaches effort, so it falls to this test to show that the crowd stays there.
    """
    game = _under_best_response(table.game)
    revise = game.dynamics.revise
    sample_counts = _LUCK_SAMPLES[:1] if quick else _LUCK_SAMPLES
    staying: list[float] = []  # for each sampled round, the share of workers whose best reply is still effort
    for sample_count in sample_counts:
        calls = [(_share_staying, game, episode) for episode in range(len(staying), sample_count)]
        staying += table.run("Playing from effort", calls)
        mean_staying = float(np.mean(staying))

        # Luck that workers share, as under shared gold, moves many at once. With a share r revising in each round,
        # the crowd follows a moving average of that luck, which keeps r / (2 − r) of its variance.
        # The mean of n samples is itself uncertain, by 1 / n of that variance.
        shared_variance = float(np.var(staying)) * (revise / (2 - revise) + 1 / sample_count)
        if not _stays_at_effort(game, mean_staying, shared_variance):
            return 1 - mean_staying
    return None


def _share_staying(game: Game, episode: int) -> float:
    """Play one round with everyone at effort, and give the share of workers whose best reply is still effort."""
    with open_market(game, episode) as market:
        market.begin({"effort": 1.0})
        replies = _shares_of_free_workers(market, _best_replies(market))
    return float(replies[game.names.index("effort")])


def _stays_at_effort(game: Game, chance: float, shared_variance: float = 0.0) -> bool:
    """Whether the crowd nearly always keeps its majority for effort, if each worker makes an effort by this chance.

    The share of W free workers at effort has the variance chance × (1 − chance) / W, plus that of any shared luck.
    """
    free_workers = sum(group.count for group in game.groups if group.plays is None)
    variance = max(chance * (1 - chance), 0) / free_workers + shared_variance
    return bool(chance - _SAFETY_DEVIATIONS * np.sqrt(variance) >= MAJORITY)


def _best_replies(market: "Market") -> Ints:
    """The strategy that each worker would choose if they revised after the last round."""
    game = market.game
    last_round = market.history[-1]
    is_open = np.isin(game.names, game.deviations)
    utility = np.where(is_open, last_round.utility, -np.inf)  # [W, S]
    current_utility = last_round.utility[np.arange(len(utility)), last_round.plays]
    tolerance = game.tolerances[[worker.group_index for worker in market.seated]]
    is_tempted = utility.max(axis=1) - current_utility > tolerance + TIE
    return np.where(is_tempted, utility.argmax(axis=1), last_round.plays)


def _shares_of_free_workers(market: "Market", strategy_of_worker: Ints) -> Floats:
    """The share of the free workers who have each of the S strategies."""
    is_free = [worker.is_free for worker in market.seated]
    counts = np.bincount(strategy_of_worker[is_free], minlength=len(market.game.names))
    return counts / sum(is_free)


def _under_best_response(game: Game) -> Game:
    """The game with workers who revise by best response, for long enough to settle, whatever the scenario says."""
    labels_per_worker = game.label_count / game.worker_count
    dynamics = replace(
        game.dynamics,
        rule=RULES["best_response"],
        rounds=max(game.dynamics.rounds, _FEWEST_ROUNDS),
        revise=game.dynamics.revise or _DEFAULT_REVISE,
        samples=min(game.dynamics.samples, math.ceil(_LABELS_PER_CHOICE / labels_per_worker)),
    )
    return replace(game, dynamics=dynamics)
