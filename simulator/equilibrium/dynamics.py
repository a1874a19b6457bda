"""Where workers go when they revise their strategies round by round. learning/rules.py has the rules."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import TIE, Floats, Ints
from simulator.market import open_market
from simulator.market.game import Game, Mix

# These shares of the crowd define the words in which a run is described. They are conventions, not measurements.
MAJORITY = 0.9  # a crowd counts as playing one strategy if this share of it does
_NOTABLE = 0.2  # a mix is named after the strategies that have this share
_NEAR = 0.1  # two mixes are near if at most this share must switch to turn one into the other
_FAR = 0.25  # and they are far apart if at least this share must

_QUIET_ROUNDS = 3  # a run may stop early after so many settled rounds, since noise can make one look settled
_CYCLE_VISITS = 3  # a cycle starts at a mix and comes back to it twice
_RECENT_ROUNDS = 200  # only these are searched for a cycle, since the search takes the square of the rounds
_MOST_CLUSTERED = 1000  # clustering likewise takes the square of the runs


@dataclass(frozen=True)
class History:
    """One run of the dynamics. Each array has a row for each round, from round 0."""

    shares: Floats  # [round, S]: the share of all workers who play each strategy
    free_shares: Floats  # the same among free workers
    pay: Floats
    machine_accuracy: Floats
    label_accuracy: Floats
    outcome: str  # `converged`, `cycle` or `unsettled`

    def hover(self, shares: Floats) -> Floats:
        """Where these shares rest or, if the run has not converged, their mean over its last third."""
        if self.outcome == "converged":
            return np.asarray(shares[-1])
        last_third = shares[2 * len(shares) // 3 :]
        return np.asarray(last_third.mean(axis=0))


def play(game: Game, start: Mix, episode: int = 0, stop_early: bool = False) -> History:
    """Let the workers revise from this start. Each episode has random numbers of its own."""
    may_stop = stop_early and game.dynamics.rule.rests
    with open_market(game, episode) as market:
        market.begin(start)
        is_free = [worker.is_free for worker in market.seated]
        while len(market.history) <= game.dynamics.rounds:
            settled_lately = sum(past.settled for past in market.history[-_QUIET_ROUNDS:])
            if may_stop and settled_lately == _QUIET_ROUNDS:
                break
            market.step()
        rounds = market.history

    free_shares = np.array([_shares(game, past.plays[is_free]) for past in rounds])
    return History(
        shares=np.array([_shares(game, past.plays) for past in rounds]),
        free_shares=free_shares,
        pay=np.array([past.pay for past in rounds]),
        machine_accuracy=np.array([past.machine_accuracy for past in rounds]),
        label_accuracy=np.array([past.label_accuracy for past in rounds]),
        outcome=_outcome(rounds[-1].settled, free_shares),
    )


def _shares(game: Game, plays: Ints) -> Floats:
    """From each worker's strategy to each strategy's share of those workers."""
    return np.bincount(plays, minlength=len(game.strategies)) / len(plays)


def _outcome(settled: bool, free_shares: Floats) -> str:
    if settled:
        return "converged"
    return "cycle" if cycles(free_shares) else "unsettled"


def cycles(shares: Floats) -> bool:
    """Whether the crowd twice went far from some recent mix, and came back near it. `shares` is [round, S]."""
    recent = shares[-_RECENT_ROUNDS:]
    later_half = recent[len(recent) // 2 :]
    return any(_visits(recent, mix) >= _CYCLE_VISITS for mix in later_half)


def _visits(shares: Floats, mix: Floats) -> int:
    """How many separate times the crowd was near this mix, having been far from it in between."""
    must_switch = np.abs(shares - mix).sum(axis=1) / 2
    near = must_switch <= _NEAR + TIE
    far = must_switch >= _FAR - TIE
    # Rounds that are neither near nor far are dropped, so that jitter at the edge of `near` makes no new visit.
    visiting = near[near | far]
    arrivals = np.count_nonzero(visiting[1:] & ~visiting[:-1])
    return int(visiting[0]) + int(arrivals)


def end_state(shares: Floats, names: list[str]) -> str:
    """The strategy that nearly the whole crowd plays, or else `mixed`."""
    if shares.max() >= MAJORITY - TIE:
        return names[int(shares.argmax())]
    return "mixed"


def mix_name(shares: Floats, names: list[str]) -> str:
    """The one strategy of an end state, or those that are notable in a mix, such as `effort + shirk`."""
    end = end_state(shares, names)
    if end != "mixed":
        return end
    least_named = min(_NOTABLE, shares.max())
    notable = [name for name, share in zip(names, shares, strict=True) if share >= least_named - TIE]
    if len(notable) == 1:
        notable.append("others")
    return " + ".join(notable)


def places(mixes: Floats) -> list[Floats]:
    """These mixes [run, S] in clusters, within which two are on average not far apart."""
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(mixes) == 0:
        return []
    if len(mixes) == 1:
        return [mixes]
    sample = mixes[:_MOST_CLUSTERED]
    # The city-block distance counts a worker who switches twice: in the strategy left and in the one joined.
    cluster_in_sample = fcluster(linkage(sample, "average", "cityblock"), 2 * _FAR, "distance")
    nearest_in_sample = [np.abs(sample - mix).sum(axis=1).argmin() for mix in mixes]
    cluster = cluster_in_sample[nearest_in_sample]
    return [mixes[cluster == number] for number in np.unique(cluster)]
