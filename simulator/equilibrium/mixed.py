"""Symmetric mixed equilibria, in which the workers of a group all draw their strategies from one mix.

A mix is an equilibrium if the strategies in use pay the same, and no other pays more. `candidates` looks for such mixes
in profiles that have been simulated already. `confirmed` then simulates afresh the profiles that each would draw.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import TypeVar

import numpy as np

from simulator.arrays import TIE, Bools, Floats
from simulator.equilibrium.dominance import beats
from simulator.equilibrium.intervals import critical_value, jackknife_error, standard_error
from simulator.equilibrium.mixing import (
    LEAST_CHANCE,
    MixedPayoffs,
    directions_within,
    log_chance_of_ordering,
    log_orderings,
)
from simulator.equilibrium.space import Space
from simulator.equilibrium.table import PayoffTable
from simulator.equilibrium.verdict import Check
from simulator.market.game import Game
from simulator.market.profile import Profile

# Finding candidates. The limits are judgements that trade time against the chance of missing a mix.
_MOST_SUPPORTS = 4000  # up to so many supports, all are tried
_UNIONS = 500  # beyond that, those of the profiles seen are tried, and so many unions of two of them
_DRAWS_PER_SUPPORT = 24  # so many random mixes are drawn in each support
_STARTS_PER_SUPPORT = 3  # and Newton's method starts from those nearest to balance
_MOST_STARTS = 1000  # over all the supports
_LEAST_START_WEIGHT = 0.05  # added to each random weight, so that no start lies at the very edge of its support
_DOUBT = 2.0  # a candidate is dropped only for a gain of so many standard errors, since it will be measured again
_SAME_MIX = 0.05  # mixes that differ by less than this in every share count as one

# Confirming them. The limits are judgements that trade time against precision.
_MOST_PROFILES = 80  # so many profiles at most stand for one mix
_MOST_DRAWS = _MOST_PROFILES * 2**8  # they come from so many draws, halved until few enough are distinct
_JACKKNIFE_BLOCKS = 8  # the replications are left out in so many blocks, each of which costs one more solution
_MOST_ATTEMPTS = 3  # to draw profiles that stand for the mix where it turns out to lie
_SMALL_DIVERGENCE = 0.1  # the profiles still stand for a mix that moved by under about half a standard deviation


@dataclass(frozen=True, eq=False)
class Candidate:
    """A mix at which the strategies in use pay the same."""

    shares: Floats  # [G, S]
    stable: bool  # whether replicator dynamics carry no nudge further away
    continuum: bool  # whether it is one of a stretch of mixes that all balance
    best: Bools  # [G, S]: the strategies that pay as well as the mix, whether in use or not


@dataclass(frozen=True, eq=False)
class MixedEquilibrium(Candidate):
    """A candidate that did not fail when it was measured again."""

    verdict: str  # `holds` or `inconclusive`
    share_margin: float  # half the width of the widest share's interval
    max_gain: float
    checks: Sequence[Check]  # the profiles that stand for the mix
    weights: Floats  # their chances under it


AnyCandidate = TypeVar("AnyCandidate", bound=Candidate)


def candidates(checks: Sequence[Check], rng: np.random.Generator, doubt: float = _DOUBT) -> list[Candidate]:
    """The mixes that balance in these profiles, and from which no deviation gains by `doubt` standard errors.

    The stable come first, and among them those with the fewest strategies.
    """
    game = checks[0].game
    space = Space.of(game)
    balanced = []
    for payoffs, start in islice(_starts(checks, space, rng), _MOST_STARTS):
        mix = payoffs.balance(start)
        if mix is None:
            continue
        sure_excess = payoffs.gains(mix) - doubt * _gain_errors(payoffs, mix) - game.tolerances[:, None]
        if sure_excess[space.open].max() <= TIE and _verdict_on_staying(game, payoffs, mix, doubt) != "fails":
            balanced.append(_describe(payoffs, mix))
    return sorted(_distinct(balanced), key=lambda candidate: (not candidate.stable, _support_size(candidate)))


def _starts(checks: Sequence[Check], space: Space, rng: np.random.Generator) -> Iterator[tuple[MixedPayoffs, Floats]]:
    """Mixes from which to start Newton's method, each with the payoffs of its support. Small supports come first."""
    all_payoffs = MixedPayoffs.of(checks)
    played = all_payoffs.counts > 0  # [profile, G, S]
    wins = np.array([beats(check.game, [check]) for check in checks])  # [profile, G, winner, loser]
    wins &= space.open[..., None]
    for support in sorted(_supports(space, played, rng), key=np.count_nonzero):
        drawable = np.asarray((played <= support).all(axis=(1, 2)))  # the profiles that play nothing outside it
        # No mix can use a strategy that one other beats in all the profiles that the mix might draw.
        always_wins = np.asarray(wins[drawable].all(axis=0))
        dominated = always_wins.any(axis=1)
        if (dominated & support).any():
            continue
        payoffs = all_payoffs.among(drawable)
        weights = (rng.exponential(size=(_DRAWS_PER_SUPPORT, *support.shape)) + _LEAST_START_WEIGHT) * support
        mixes = weights / weights.sum(axis=2, keepdims=True)
        best_gains = payoffs.gains(mixes)[:, space.open].max(axis=1)
        for index in best_gains.argsort()[:_STARTS_PER_SUPPORT]:
            yield payoffs, mixes[index]


def _supports(space: Space, played: Bools, rng: np.random.Generator) -> list[Bools]:
    """The supports [G, S] to try. In each of them every group plays something, and some group mixes."""
    support_count = math.prod(2**choices - 1 for choices in space.choice_counts)
    if support_count <= _MOST_SUPPORTS:
        supports = np.array(list(product(*map(_subsets, space.open))))
    else:
        unions = rng.choice(played, _UNIONS) | rng.choice(played, _UNIONS)
        supports = np.concatenate([played, unions])
    supports = np.unique(supports, axis=0)
    strategies_used = supports.sum(axis=2)  # [support, G]
    every_group_plays = (strategies_used > 0).all(axis=1)
    some_group_mixes = (strategies_used > 1).any(axis=1)
    return list(supports[every_group_plays & some_group_mixes])


def _subsets(is_open: Bools) -> list[tuple[bool, ...]]:
    """Every subset of one group's open strategies, as a mask over all the strategies."""
    ways = [(False, True) if may_play else (False,) for may_play in is_open]
    return list(product(*ways))


def _gain_errors(payoffs: MixedPayoffs, mix: Floats) -> Floats:
    """The standard error [G, S] of each strategy's lead over the mix, with the mix taken as exact."""
    utility = np.tensordot(payoffs.weights(mix), payoffs.samples, (0, 1))  # [replication, G, S]
    utility_of_mix = (utility * mix).sum(axis=2, keepdims=True)
    return standard_error(utility - utility_of_mix)


def _verdict_on_staying(game: Game, payoffs: MixedPayoffs, mix: Floats, critical: float) -> str:
    """Whether every free group prefers the mix to its outside option, by a margin of `critical` standard errors."""
    options = np.array([-math.inf if group.outside_option is None else group.outside_option for group in game.groups])
    utility = np.tensordot(payoffs.weights(mix), payoffs.samples, (0, 1))  # [replication, G, S]
    utility_of_mix = (utility * mix).sum(axis=2)
    excess = options - utility_of_mix.mean(axis=0) - game.tolerances
    margin = critical * standard_error(utility_of_mix)
    if (excess - margin)[game.free].max() > TIE:
        return "fails"
    return "holds" if (excess + margin)[game.free].max() <= TIE else "inconclusive"


def _describe(payoffs: MixedPayoffs, mix: Floats) -> Candidate:
    """Say of a balanced mix whether it is stable, and whether it lies in a continuum."""
    support = mix > 0
    directions = directions_within(support)
    slopes = payoffs.slopes(mix, directions)
    least_slope = np.linalg.svd(slopes, compute_uv=False).min()
    return Candidate(
        shares=mix,
        stable=bool(_growth_of_nudges(mix, directions, slopes) <= payoffs.negligible),
        continuum=bool(least_slope <= payoffs.negligible),
        best=support | (payoffs.gains(mix) >= -payoffs.negligible),
    )


def _growth_of_nudges(mix: Floats, directions: Floats, slopes: Floats) -> float:
    """How fast the worst small nudge to a balanced mix grows under replicator dynamics. It is negative if all fade.

    The replicator equation is dx/dt = Σ(x) u, where u holds the utilities and Σ(x) = diag(x) − xxᵀ is the covariance of
    a draw from the mix. Near a balance, a nudge therefore grows by the eigenvalues of Σ × slopes. The largest is
    divided by the scale of Σ, so that it can be compared with a utility.
    """
    mean = np.einsum("igs,gs->ig", directions, mix)
    second_moment = np.einsum("igs,gs,jgs->ij", directions, mix, directions)
    covariance = second_moment - mean @ mean.T
    fastest_growth = np.linalg.eigvals(covariance @ slopes).real.max()
    return float(fastest_growth / np.linalg.eigvalsh(covariance).max())


def _support_size(candidate: Candidate) -> int:
    return int(np.count_nonzero(candidate.shares))


def _distinct(mixes: Sequence[AnyCandidate]) -> list[AnyCandidate]:
    """These mixes in the same order, without repeats. A continuum is listed once, by a mix with the most strategies."""
    kept: list[AnyCandidate] = []
    for mix in sorted(mixes, key=_support_size, reverse=True):
        if not any(_repeats(mix, earlier) for earlier in kept):
            kept.append(mix)
    return [mix for mix in mixes if mix in kept]


def _repeats(mix: Candidate, earlier: Candidate) -> bool:
    """Whether a mix is the earlier one again, or lies in the same continuum."""
    support = mix.shares > 0
    earlier_support = earlier.shares > 0
    if mix.continuum and earlier.continuum:
        lies_within = earlier_support[support].all()
        ties_with_all = mix.best[earlier_support].all()
        return bool(mix.stable == earlier.stable and lies_within and ties_with_all)
    is_close = np.abs(mix.shares - earlier.shares).max() < _SAME_MIX
    return bool(np.array_equal(support, earlier_support) and is_close)


@dataclass(frozen=True, eq=False)
class _Solution:
    """A balanced mix, with the measurements on which it was solved."""

    mix: Floats
    payoffs: MixedPayoffs
    checks: list[Check]


def confirmed(
    table: PayoffTable, candidates: Sequence[Candidate], batches: int, rng: np.random.Generator
) -> list[MixedEquilibrium]:
    """Solve for each candidate again on this table, with about so many batches each, and drop those that fail."""
    equilibria = []
    for candidate in candidates:
        solution = _solve_again(table, candidate.shares, batches, rng)
        if solution is None:
            continue
        equilibrium = _judge(solution, together=len(candidates))
        if equilibrium is not None:
            equilibria.append(equilibrium)
    return _distinct(equilibria)


def _solve_again(table: PayoffTable, start: Floats, batches: int, rng: np.random.Generator) -> _Solution | None:
    """Simulate the profiles that this mix would draw, and balance it on them. None if it does not balance.

    If the balance lies far from the start, those profiles do not stand for it, so others are drawn from there.
    """
    space = Space.of(table.game)
    replications = None
    for _ in range(_MOST_ATTEMPTS):
        profiles, chance_included = _draw_profiles(start, space, rng)
        # Later attempts keep the replications of the first, so that the table can reuse what it has measured.
        if replications is None:
            affordable = max(batches // len(profiles), _JACKKNIFE_BLOCKS)
            replications = min(affordable, table.game.precision.replications)
        checks = table.checks(profiles, replications, "Confirming mixed equilibria")
        payoffs = MixedPayoffs.of(checks, chance_included)
        mix = payoffs.balance(start)
        if mix is None:
            return None
        solution = _Solution(mix, payoffs, checks)
        if _divergence(space, mix, start) < _SMALL_DIVERGENCE:
            break
        start = mix
    return solution


def _divergence(space: Space, mix: Floats, start: Floats) -> float:
    """The Kullback–Leibler divergence Σ n·x·log(x / start) between the profiles that two mixes draw.

    It is about half the square of the distance between them, in standard deviations of the crowd's counts.
    """
    support = start > 0
    expected_counts = space.sizes[:, None] * mix
    return float(expected_counts[support] @ np.log(mix[support] / start[support]))


def _draw_profiles(mix: Floats, space: Space, rng: np.random.Generator) -> tuple[list[Profile], Floats]:
    """The distinct profiles in as many draws from the mix as can be afforded, and each one's chance to appear."""
    shares = mix / mix.sum(axis=1, keepdims=True)
    draws = rng.multinomial(space.sizes, shares, size=(_MOST_DRAWS, len(mix)))
    counts = np.unique(draws, axis=0)
    while len(counts) > _MOST_PROFILES:
        draws = draws[: len(draws) // 2]
        counts = np.unique(draws, axis=0)

    chance_per_draw = np.exp(log_orderings(counts) + log_chance_of_ordering(counts, mix))
    chance_per_draw = chance_per_draw.clip(LEAST_CHANCE, 1 - 1e-12)  # keeps the logarithms finite
    # This is 1 − (1 − chance)^draws, in a form that stays exact for tiny chances.
    chance_included = -np.expm1(len(draws) * np.log1p(-chance_per_draw))
    return [Profile.of(profile_counts) for profile_counts in counts], chance_included


def _judge(solution: _Solution, together: int) -> MixedEquilibrium | None:
    """The mix with its verdict, or None if it fails. It holds if surely nothing gains, and surely no share is 0."""
    mix = solution.mix
    payoffs = solution.payoffs
    game = solution.checks[0].game
    blocks = min(_JACKKNIFE_BLOCKS, len(payoffs.samples))
    critical = critical_value(game.precision.confidence, blocks, together)
    share_error, gain_error = _jackknife(payoffs, mix)
    share_margin = critical * share_error
    gain_margin = critical * gain_error

    moves = Space.of(game).open & game.free[:, None]
    gains = payoffs.gains(mix)
    excess = gains - game.tolerances[:, None]
    # Where the jackknife gave no error, the measured gain decides whether the mix fails, and it cannot hold.
    sure_excess = excess - np.nan_to_num(gain_margin)
    staying = _verdict_on_staying(game, payoffs, mix, critical)
    if sure_excess[moves].max() > TIE or staying == "fails":
        return None
    nothing_gains = (excess + gain_margin)[moves].max() <= TIE and staying == "holds"
    all_in_use = (mix > share_margin)[mix > 0].all()

    candidate = _describe(payoffs, mix)
    return MixedEquilibrium(
        shares=mix,
        stable=candidate.stable,
        continuum=candidate.continuum,
        best=candidate.best,
        verdict="holds" if nothing_gains and all_in_use else "inconclusive",
        share_margin=share_margin.max(),
        max_gain=gains[moves].max(),
        checks=solution.checks,
        weights=payoffs.weights(mix),
    )


def _jackknife(payoffs: MixedPayoffs, mix: Floats) -> tuple[Floats, Floats]:
    """Standard errors [G, S] of the shares and of the gains, from balancing the mix without each block of replications.

    They are NaN if the mix fails to balance without some block.
    """
    block_of_replication = np.arange(len(payoffs.samples)) % _JACKKNIFE_BLOCKS
    mixes = []
    gains = []
    for block in np.unique(block_of_replication):
        other_blocks = payoffs.without(block_of_replication == block)
        balanced = other_blocks.balance(mix)
        if balanced is None:
            unknown = np.full(mix.shape, np.nan)
            return unknown, unknown
        mixes.append(balanced)
        gains.append(other_blocks.gains(balanced))
    return jackknife_error(mixes), jackknife_error(gains)
