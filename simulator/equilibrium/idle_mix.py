"""What workers play when they make no effort, in a crowd where each of the others makes it with some chance.

That is the *idle mix*. It must be a best reply to itself among the strategies that take no effort. Under output
agreement it may be to give the commonest answer, and under a rule that rewards rare answers it may be a true mix.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from simulator.arrays import TIE, Bools, Floats, draw_classes
from simulator.equilibrium.intervals import critical_value, standard_error
from simulator.equilibrium.table import RunCalls, chunks
from simulator.market import open_market, relabelling
from simulator.market.dealt import DealtTasks
from simulator.market.game import Game
from simulator.world.randomness import Purpose, stream

if TYPE_CHECKING:
    from simulator.market.model import Market

# These are judgements that keep a curve under a minute on two cores.
POINTS = 21  # so many chances of effort make up a curve
_REPLICATIONS_DIVISOR = 5  # each trial gets this fraction of the game's replications
_FEWEST_REPLICATIONS = 20
_REPLICATIONS_PER_CALL = 10
_MOST_REPLIES = 3  # so many best replies may join the idle mix before the search for one gives up
_MOST_STEPS = 7  # so many shares of the idle mix are tried for each reply
_FIRST_PART = 1 / 16  # the first is this small, since a few workers who always give one answer are often enough
_GROWTH = 4  # and each is so many times the last, until one is too large
_MAP_BATCHES = 3  # on so many batches the map of `relabelled` is chosen, for each call


def replications_of(game: Game) -> int:
    """The batches in one trial."""
    replications = game.precision.replications
    return max(replications // _REPLICATIONS_DIVISOR, min(replications, _FEWEST_REPLICATIONS))


def group_weights(game: Game) -> Floats:
    """Each group's share [G] of the workers who are free to choose."""
    free_workers = np.array([group.count for group in game.groups]) * game.free
    return np.asarray(free_workers / free_workers.sum())


@dataclass(frozen=True)
class Figures:
    """What is kept of one batch."""

    scores: Floats  # [G, S]: a worker's mean score, were they alone to play each strategy
    effort: Floats  # [G, S]: the share of the cost of effort that each strategy takes
    score_per_label: float
    label_accuracy: float


@dataclass(frozen=True)
class Trial:
    """The batches of one crowd with one idle mix."""

    game: Game
    idle_mix: Floats  # [S]
    batches: list[Figures]

    @cached_property
    def scores(self) -> Floats:
        """[replication, G, S]"""
        return np.array([batch.scores for batch in self.batches])

    @cached_property
    def effort(self) -> Floats:
        """[G, S]"""
        return np.asarray(np.mean([batch.effort for batch in self.batches], axis=0))

    @property
    def idle_scores(self) -> Floats:
        """[replication, G]"""
        return np.asarray(self.scores @ self.idle_mix)

    @property
    def leads(self) -> Floats:
        """Effort's score less the idle mix's [replication, G]."""
        return np.asarray(self.scores[..., self.game.strategy_indices["effort"]] - self.idle_scores)

    @property
    def shows_a_lead(self) -> bool:
        return bool((self.least(self.leads)[self.game.free] > TIE).any())

    def margin(self, samples: Floats, together: int = 1) -> Floats:
        return critical_value(self.game.precision.confidence, len(samples), together) * standard_error(samples)

    def least(self, samples: Floats) -> Floats:
        """A lower bound on the mean, which holds for all the strategies at all the points of a curve at once."""
        return np.asarray(samples.mean(axis=0) - self.margin(samples, POINTS * len(self.game.deviations)))

    def gains_over(self, mix: Floats) -> Floats:
        """What each strategy gains over this mix [replication, S] for a typical free worker, in score net of fees."""
        fees = self.game.other_costs / max(self.game.contract.bonus, TIE)
        worth = group_weights(self.game) @ self.scores - fees
        return np.asarray(worth - (worth @ mix)[:, None])

    @property
    def better_replies(self) -> Bools:
        """The strategies [S] that take no effort, and that surely beat the idle mix."""
        takes_no_effort = (self.effort[self.game.free] < TIE).all(axis=0) & self.game.choices
        return np.asarray(takes_no_effort & (self.least(self.gains_over(self.idle_mix)) > TIE))


# The search

# A search yields each idle mix that it wants to try, is sent the trial of that mix, and returns the trial it chose.
_Search = Generator[Floats, Trial, Trial]


class _Move(NamedTuple):
    part: float  # of the idle workers, who have moved to a reply
    gain: float  # what that reply then gains over the mix that they left


def find_idle_mixes(game: Game, chances: Sequence[Floats], suggested: Floats | None, run: RunCalls) -> list[Trial]:
    """The chosen trial for each crowd, given its groups' chances of effort [G].

    The searches go in step, because dealing a batch takes longer than playing it and they can share the deal.
    """
    searches = [_search(game, suggested) for _ in chances]
    wanted = {crowd: next(search) for crowd, search in enumerate(searches)}
    chosen = {}
    while wanted:
        trials = _trials(game, [chances[crowd] for crowd in wanted], list(wanted.values()), run)
        for crowd, trial in zip(list(wanted), trials, strict=True):
            try:
                wanted[crowd] = searches[crowd].send(trial)
            except StopIteration as finished:
                chosen[crowd] = finished.value
                del wanted[crowd]
    return [chosen[crowd] for crowd in range(len(chances))]


def _search(game: Game, suggested: Floats | None) -> _Search:
    """Find an idle mix that is a best reply to itself. It is shirking, unless something is shown to beat that."""
    shirking = game.shares({"shirk": 1})
    # Idle workers who agree on one answer may make that answer pay, even where few others try. So the suggested mix is
    # kept wherever it is its own best reply and shirking does worse against it.
    if suggested is not None and not suggested @ shirking:
        trial = yield suggested
        beats_shirking = trial.least(trial.gains_over(shirking) @ suggested) > TIE
        if beats_shirking and not trial.better_replies.any():
            return trial

    trial = yield shirking
    for _ in range(_MOST_REPLIES):
        if not trial.better_replies.any():
            break
        gains = trial.gains_over(trial.idle_mix).mean(axis=0)
        best_reply = int(np.where(trial.better_replies, gains, -np.inf).argmax())
        trial = yield from _move_toward(trial, best_reply)
    return trial


def _move_toward(trial: Trial, reply: int) -> _Search:
    """Move a part of the idle workers to a better reply, until it ties with their mix or all of them have moved.

    The part grows until it is too large. The method of false position then narrows it.
    """
    start = trial.idle_mix
    all_replying = np.eye(len(start))[reply]
    too_few = _Move(part=0.0, gain=trial.gains_over(start)[:, reply].mean())
    too_many = None
    part = _FIRST_PART
    for _ in range(_MOST_STEPS):
        trial = yield (1 - part) * start + part * all_replying
        gains = trial.gains_over(start)[:, reply]
        move = _Move(part, gains.mean())
        if abs(move.gain) <= standard_error(gains) + TIE or (part == 1 and move.gain > 0):
            break
        if move.gain > 0:
            too_few = move
        else:
            too_many = move
        if too_many is None:
            part = min(_GROWTH * part, 1.0)
        else:
            part = too_few.part + (too_many.part - too_few.part) * too_few.gain / (too_few.gain - too_many.gain)
    return trial


# Playing the crowds


def _trials(game: Game, chances: list[Floats], idle_mixes: list[Floats], run: RunCalls) -> list[Trial]:
    crowds = [_mixes_by_group(game, *crowd) for crowd in zip(chances, idle_mixes, strict=True)]
    calls = [(_play, game, crowds, numbers) for numbers in chunks(replications_of(game), _REPLICATIONS_PER_CALL)]
    parts = list(run("Measuring effort's lead", calls))
    return [
        Trial(game, idle_mix, [batch for part in parts for batch in part[crowd]])
        for crowd, idle_mix in enumerate(idle_mixes)
    ]


def _mixes_by_group(game: Game, chances: Floats, idle_mix: Floats) -> Floats:
    """The chance [G, S] that a worker of each group plays each strategy."""
    mixes = np.outer(chances, game.shares({"effort": 1})) + np.outer(1 - chances, idle_mix)
    for index, group in enumerate(game.groups):
        if group.plays:
            mixes[index] = game.shares({group.plays: 1})
    return mixes


def _play(game: Game, crowds: list[Floats], numbers: range) -> list[list[Figures]]:
    """For each crowd, play the batches with these numbers. Workers draw their strategies afresh for each batch."""
    luck = _even_luck(game)
    by_crowd: list[list[Figures]] = [[] for _ in crowds]
    with open_market(game) as market:
        choosing = [market.deal(numbers.start, extra) for extra in range(_MAP_BATCHES) if game.offers_relabelling]
        maps = []
        for mixes in crowds:
            _draw_strategies(market, mixes, luck[numbers.start])
            scores = [relabelling.map_scores(market.play(dealt)) for dealt in choosing]
            maps.append(relabelling.best_maps(game, scores) if scores else market.relabelling)

        for number in numbers:
            dealt = market.deal(number)
            for mixes, best_maps, batches in zip(crowds, maps, by_crowd, strict=True):
                _draw_strategies(market, mixes, luck[number])
                market.relabelling = best_maps
                batches.append(_figures(market, dealt))
    return by_crowd


def _even_luck(game: Game) -> Floats:
    """Uniform draws [replication, W] in a Latin hypercube: each worker's draws cover the range from 0 to 1 evenly.

    Workers stay independent within a batch, but each makes the effort in almost exactly their share of the batches.
    """
    rng = stream(game.seed, Purpose.COSTS)
    replications = replications_of(game)
    strata = rng.permuted(np.tile(np.arange(replications)[:, None], game.worker_count), axis=0)
    return np.asarray((strata + rng.random(strata.shape)) / replications)


def _draw_strategies(market: "Market", mixes: Floats, luck: Floats) -> None:
    names = market.game.names
    groups = [worker.group_index for worker in market.seated]
    for worker, strategy in zip(market.seated, draw_classes(mixes[groups], luck), strict=True):
        worker.strategy = names[strategy]


def _figures(market: "Market", dealt: DealtTasks) -> Figures:
    """A worker's scores do not depend on what they themselves play, so every worker of a group measures the same."""
    batch = market.play(dealt)
    deviations = market.score_deviations(batch)
    members = np.equal.outer(np.arange(len(market.game.groups)), dealt.group)  # [G, W]
    group_means = members / members.sum(axis=1, keepdims=True)
    own_scores = deviations.mean[np.arange(len(batch.plays)), batch.plays]
    return Figures(
        scores=group_means @ deviations.mean,
        effort=group_means @ deviations.efforts,
        score_per_label=float(np.average(own_scores, weights=dealt.load)),
        label_accuracy=batch.label_accuracy,
    )
