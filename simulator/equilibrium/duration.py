"""Roughly how long a search for equilibria will take, from timing a few batches of it."""

import time

from simulator.equilibrium.choosing import choose, choosing_batches
from simulator.equilibrium.measurement import observe
from simulator.equilibrium.screen import look_sizes
from simulator.equilibrium.search import FEW_PROFILES
from simulator.equilibrium.space import Space
from simulator.market.game import Game
from simulator.market.profile import Profile
from simulator.world.randomness import Purpose, stream

# A search of `baseline` covers about 700 profiles, and one of four groups about 2,300. Their closer looks come to so
# many checks at the full replications.
_PROFILES_IN_A_SEARCH = 1500
_MOST_FULL_CHECKS = 60
_PROFILES_PER_FULL_CHECK = 5  # a judgement, for a game that has too few profiles to spend all of those

# A batch is far quicker where the labels are too poor to train a machine, so several kinds of crowd are timed.
_RANDOM_PROFILES_TIMED = 3
_PAIRS_TIMED = 6
_LONG_ENOUGH_TO_TRUST = 1.0  # seconds; a shorter timing may be mostly imports and caches, so it is taken again


def seconds_to_search(game: Game, exhaustive: bool) -> float:
    """The time on one core. It can be wrong by a factor of two or three, since a search goes where it is led."""
    space = Space.of(game)
    covers_all = exhaustive or space.size <= FEW_PROFILES
    profiles = space.size if covers_all else min(space.size, _PROFILES_IN_A_SEARCH)
    full_checks = min(profiles / _PROFILES_PER_FULL_CHECK, _MOST_FULL_CHECKS)
    typical = _typical_profiles(game, space)
    seconds_to_choose, seconds_to_price = _seconds_per_batch(game, typical)
    if len(typical) * (seconds_to_choose + seconds_to_price) < _LONG_ENOUGH_TO_TRUST:
        seconds_to_choose, seconds_to_price = _seconds_per_batch(game, typical)

    def seconds_to_check(replications: int) -> float:
        return choosing_batches(replications) * seconds_to_choose + replications * seconds_to_price

    replications = game.precision.replications
    first_look = look_sizes(space.size, replications)[0]
    return profiles * seconds_to_check(first_look) + full_checks * seconds_to_check(replications)


def _typical_profiles(game: Game, space: Space) -> list[Profile]:
    rng = stream(game.seed, Purpose.STARTS)
    scattered = [space.random(rng) for _ in range(_RANDOM_PROFILES_TIMED)]
    return [game.profile("effort"), *scattered, *space.pairs(_PAIRS_TIMED, rng)]


def _seconds_per_batch(game: Game, profiles: list[Profile]) -> tuple[float, float]:
    """The mean time of a batch that chooses maps and tactics, and of one that prices the strategies."""
    # The first batch pays for imports and caches, so it is played before the clock starts.
    observe(game, [(profiles[0], None)], range(1))
    start = time.perf_counter()
    played = [(profile, choose(game, profile, replications=1)) for profile in profiles]
    chosen = time.perf_counter()
    observe(game, played, range(1))
    priced = time.perf_counter()
    return (chosen - start) / len(profiles), (priced - chosen) / len(profiles)
