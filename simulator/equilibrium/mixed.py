"""Symmetric mixed equilibria: the workers of a group all draw from one mix."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import TypeVar

import numpy as np

from simulator.arrays import TIE, Bools, Floats
from simulator.equilibrium.dominance import beats
from simulator.equilibrium.intervals import critical_value, standard_error
from simulator.equilibrium.mixing import MixedPayoffs, directions_within, log_chances, log_orderings
from simulator.equilibrium.space import Space
from simulator.equilibrium.table import PayoffTable
from simulator.equilibrium.verdict import Check
from simulator.market.profile import Profile

_SUPPORTS, _UNIONS = 4000, 500  # beyond so many sets of strategies, only the seen ones and some unions are tried
_DRAWS, _STARTS, _SOLVED = 24, 3, 1000  # mixes drawn in each set, the best that are kept, and how many in all
_SAME = 0.05  # mixes that differ by less in every share are one
_PROFILES, _BLOCKS = 80, 8  # the most that stand for a mix, and blocks of replications for the jackknife
_REDRAWS = 3


@dataclass(frozen=True, eq=False)
class Candidate:
    shares: Floats  # [G, S]
    stable: bool  # replicator dynamics carry no nudge further away
    continuum: bool  # it is one of a stretch of mixes that all balance
    best: Bools  # [G, S]: the strategies that pay as well as the mix, whether in use or not


@dataclass(frozen=True, eq=False)
class MixedEquilibrium(Candidate):
    verdict: str  # `holds` or `inconclusive`
    share_margin: float  # half the width of the widest share's interval
    max_gain: float
    checks: Sequence[Check]  # the profiles that stand for it
    weights: Floats


Found = TypeVar("Found", bound=Candidate)


def candidates(checks: Sequence[Check], rng: np.random.Generator, doubt: float = 2.0) -> list[Candidate]:
    """The mixes that balance in these profiles, and from which no gain is `doubt` standard errors clear.

    The stable come first, and among them the simplest.
    """
    game, space, found = checks[0].game, Space.of(checks[0].game), []
    for payoffs, start in islice(_starts(checks, space, rng), _SOLVED):
        if (mix := payoffs.balance(start)) is None:
            continue
        utility = np.tensordot(payoffs.weights(mix), payoffs.samples, (0, 1))
        error = standard_error(utility - (utility * mix).sum(axis=2, keepdims=True))
        excess = payoffs.gains(mix) - doubt * error - game.tolerances[:, None]
        if excess[space.open].max() <= TIE:
            found.append(_described(payoffs, mix))
    return sorted(_distinct(found), key=lambda one: (not one.stable, np.count_nonzero(one.shares)))


def _starts(checks: Sequence[Check], space: Space, rng: np.random.Generator) -> Iterator[tuple[MixedPayoffs, Floats]]:
    """In each set of strategies, the smallest sets first, the few random mixes that are nearest to balance."""
    everywhere = MixedPayoffs.of(checks)
    seen = everywhere.counts > 0
    beaten = np.array([beats(check.game, [check]) for check in checks]) & space.open[..., None]
    for support in sorted(_supports(space, seen, rng), key=np.count_nonzero):
        drawable = np.asarray((seen <= support).all(axis=(1, 2)))
        # No mix can use a strategy that one other beats in all the profiles that it might draw.
        if not (beaten[drawable].all(axis=0) & support[:, None]).any():
            payoffs = everywhere.among(drawable)
            mixes = (rng.exponential(size=(_DRAWS, *support.shape)) + 0.05) * support
            mixes /= mixes.sum(axis=2, keepdims=True)
            regrets = payoffs.gains(mixes)[:, space.open].max(axis=1)
            yield from ((payoffs, mix) for mix in mixes[regrets.argsort()[:_STARTS]])


def _supports(space: Space, seen: Bools, rng: np.random.Generator) -> list[Bools]:
    """Sets of strategies [G, S] in which some group mixes."""
    if math.prod(2**choices - 1 for choices in space.open.sum(axis=1).tolist()) <= _SUPPORTS:
        subsets = [product(*([False, True][: 1 + bool(is_open)] for is_open in row)) for row in space.open]
        seen = np.array(list(product(*subsets)))
    else:
        seen = np.concatenate([seen, rng.choice(seen, _UNIONS) | rng.choice(seen, _UNIONS)])
    return [used for used in np.unique(seen, axis=0) if used.any(axis=1).all() and used.sum() > len(used)]


def _described(payoffs: MixedPayoffs, mix: Floats) -> Candidate:
    directions = directions_within(mix > 0)
    slopes, weighted = payoffs.slopes(mix, directions), np.einsum("igs,gs->ig", directions, mix)
    # The replicator equation turns a lead into a move by the covariance of a draw from the mix.
    covariance = np.einsum("igs,gs,jgs->ij", directions, mix, directions) - weighted @ weighted.T
    growth = np.linalg.eigvals(covariance @ slopes).real.max() / np.linalg.eigvalsh(covariance).max()
    continuum, best = np.linalg.svd(slopes)[1].min() <= payoffs.flat, payoffs.gains(mix) >= -payoffs.flat
    return Candidate(mix, bool(growth <= payoffs.flat), bool(continuum), best | (mix > 0))


def _distinct(found: Sequence[Found]) -> list[Found]:
    """In the same order. A continuum is listed once, by a mix that uses the most strategies."""

    def repeats(new: Found, old: Found) -> bool:
        used, wider = new.shares > 0, old.shares > 0
        if new.continuum and old.continuum:
            return bool(new.stable == old.stable and wider[used].all() and new.best[wider].all())
        return np.array_equal(used, wider) and bool(np.abs(new.shares - old.shares).max() < _SAME)

    kept: list[Found] = []
    for new in sorted(found, key=lambda one: -np.count_nonzero(one.shares)):
        kept += [] if any(repeats(new, old) for old in kept) else [new]
    return [one for one in found if one in kept]


def confirmed(
    table: PayoffTable, found: Sequence[Candidate], batches: int, rng: np.random.Generator
) -> list[MixedEquilibrium]:
    """Solve each again on this table, with so many batches. It holds if no share may be 0 and nothing may gain."""
    game, space, kept = table.game, Space.of(table.game), []
    for candidate in found:
        if (solved := _solved_again(table, candidate.shares, batches, rng)) is None:
            continue
        mix, payoffs, checks = solved
        critical = critical_value(game.precision.confidence, min(_BLOCKS, len(payoffs.samples)), len(found))
        share_margin, gain_margin = (critical * error for error in _jackknife(payoffs, mix))
        gains, moves = payoffs.gains(mix), space.open & game.free[:, None]
        excess = gains - game.tolerances[:, None]
        # With no error to go by, the measured gain decides.
        if (excess - np.nan_to_num(gain_margin))[moves].max() > TIE:
            continue
        holds = (excess + gain_margin)[moves].max() <= TIE and (mix > share_margin)[mix > 0].all()
        kept.append(
            MixedEquilibrium(
                **vars(_described(payoffs, mix)),
                verdict="holds" if holds else "inconclusive",
                share_margin=share_margin.max(),
                max_gain=gains[moves].max(),
                checks=checks,
                weights=payoffs.weights(mix),
            )
        )
    return _distinct(kept)


def _solved_again(
    table: PayoffTable, start: Floats, batches: int, rng: np.random.Generator
) -> tuple[Floats, MixedPayoffs, list[Check]] | None:
    """If the balance lies far from the start, the profiles no longer stand for it, so they are drawn anew."""
    space, replications, mix = Space.of(table.game), 0, start
    for _ in range(_REDRAWS):
        profiles, included = _standing_for(start, space, rng)
        replications = replications or min(max(batches // len(profiles), _BLOCKS), table.game.precision.replications)
        checks = table.checks(profiles, replications, "Confirming mixed equilibria")
        payoffs = MixedPayoffs.of(checks, included)
        if (balanced := payoffs.balance(start)) is None:
            return None
        # The divergence is about half the square of the move, in standard deviations of the crowd's counts.
        mix, used = balanced, start > 0
        if (space.sizes[:, None] * mix)[used] @ np.log(mix[used] / start[used]) < 0.1:
            break
        start = mix
    return mix, payoffs, checks


def _standing_for(mix: Floats, space: Space, rng: np.random.Generator) -> tuple[list[Profile], Floats]:
    """The distinct profiles of as many draws as can be afforded, and the chance that each had of turning up."""
    drawn = rng.multinomial(space.sizes, mix / mix.sum(axis=1, keepdims=True), size=(_PROFILES * 2**8, len(mix)))
    while len(counts := np.unique(drawn, axis=0)) > _PROFILES:
        drawn = drawn[: len(drawn) // 2]
    chances = np.exp(log_orderings(counts) + log_chances(counts, mix)).clip(1e-300, 1 - 1e-12)
    return [Profile.of(each) for each in counts], -np.expm1(len(drawn) * np.log1p(-chances))


def _jackknife(payoffs: MixedPayoffs, mix: Floats) -> tuple[Floats, Floats]:
    """Standard errors [G, S] of the shares, and of the gains at them. NaN if the balance is lost without a block."""
    block, solved = np.arange(len(payoffs.samples)) % _BLOCKS, []
    for number in np.unique(block):
        rest = payoffs.without(block == number)
        again = rest.balance(mix)
        solved.append(np.full((2, *mix.shape), np.nan) if again is None else np.array([again, rest.gains(again)]))
    shares, gains = np.sqrt((len(solved) - 1) * np.var(solved, axis=0))
    return shares, gains
