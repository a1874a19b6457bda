"""Finding and confirming pure equilibria, in which each worker keeps to one strategy."""

from dataclasses import dataclass, replace

import numpy as np

from simulator.arrays import Bools
from simulator.equilibrium.intervals import UPPER
from simulator.equilibrium.screen import Screen
from simulator.equilibrium.space import Space, moved
from simulator.equilibrium.verdict import ROUNDING, Check
from simulator.market.profile import Profile

# These limits are judgements that trade time against the chance of missing an equilibrium.
_MOST_MOVES = 40  # a walk of best responses is given up after so many, since it may be circling
_FIRST_STRIDE = 0.25  # at first a walk moves this share of the largest group at once, to cross a large crowd quickly
_NEIGHBOUR_ROUNDS = 12  # how often the search spreads out from what it has found
_NEIGHBOURS_PER_ROUND = 100


@dataclass(frozen=True)
class PureEquilibrium:
    """A profile that has not been shown to fail."""

    check: Check
    confirmed: bool  # whether it has had its final look
    family: int  # profiles that differ by one worker's move share this number, which counts from 1

    @property
    def verdict(self) -> str:
        """`holds` or `inconclusive`."""
        return self.check.verdict if self.confirmed else "inconclusive"

    @property
    def ties(self) -> Bools:
        """The strategies [S] that some worker is not shown to lose by."""
        may_not_lose = self.check.gain + self.check.margin >= -ROUNDING
        return np.asarray((self.check.deviations & may_not_lose).any(axis=0))

    @property
    def stable(self) -> bool:
        """Whether whoever strays loses by it, and so comes back."""
        return not self.ties.any()


@dataclass(frozen=True)
class _Walk:
    """A crowd on its way from a random start, in which the most tempted workers move at each step."""

    profile: Profile
    stride: int  # how many workers move at once
    joined: frozenset[tuple[int, int]] = frozenset()  # each group and strategy that workers have moved to so far

    def after_move(self, role: int, best_response: int) -> "_Walk":
        groups, strategies, sizes = self.profile.roles
        group = int(groups[role])
        leaving = int(strategies[role])
        stride = self.stride
        # If workers want to leave a strategy that this walk sent workers to, it sent too many. So it slows down.
        if (group, leaving) in self.joined:
            stride = max(stride // 2, 1)
        movers = min(stride, int(sizes[role]))
        profile = moved(self.profile, group, leaving, best_response, movers)
        return _Walk(profile, stride, self.joined | {(group, best_response)})


def follow_best_response(screen: Screen, space: Space, starts: list[Profile], bonus: float) -> None:
    """Walk from each start until nobody is tempted, or until the walk meets a path that has been taken before.

    Every profile on the way gets a look, so the screen holds whatever the walks found.
    """
    first_stride = max(int(_FIRST_STRIDE * space.sizes.max()), 1)
    walks = [_Walk(start, first_stride) for start in starts]
    visited: set[tuple[Profile, int]] = set()
    for _ in range(_MOST_MOVES):
        checks = screen.see([walk.profile for walk in walks], "Following best response")
        continuing = []
        for walk, check in zip(walks, checks, strict=True):
            move = _most_tempting_move(check.at_bonus(bonus), space)
            if move is None or (walk.profile, walk.stride) in visited:
                continue
            visited.add((walk.profile, walk.stride))
            role, best_response = move
            continuing.append(walk.after_move(role, best_response))
        walks = continuing


def _most_tempting_move(check: Check, space: Space) -> tuple[int, int] | None:
    """The role that gains most by a move within this space, and its new strategy. None if nobody gains."""
    moves = check.deviations & space.open[check.group]
    excess = np.where(moves, check.gain - check.tolerance, -np.inf)
    if excess.max() <= ROUNDING:
        return None
    role, strategy = np.unravel_index(excess.argmax(), excess.shape)
    return int(role), int(strategy)


def try_neighbours(screen: Screen, space: Space, batches: float) -> None:
    """Equilibria come in families, so try the neighbours of each profile that survives a second look."""
    for _ in range(_NEIGHBOUR_ROUNDS):
        seen_once = [profile for profile in _survivors(screen) if screen.look_count(profile) == 1]
        second_looks = screen.affordable(seen_once, batches / _NEIGHBOUR_ROUNDS)
        screen.look_closer(second_looks, "Looking closer")

        promising = [profile for profile in _survivors(screen) if screen.look_count(profile) > 1]
        neighbours = [neighbour for profile in promising for neighbour in space.neighbours(profile)]
        unseen = [profile for profile in dict.fromkeys(neighbours) if profile not in screen.looks]
        if not unseen and not second_looks:
            return
        screen.see(unseen[:_NEIGHBOURS_PER_ROUND], "Trying neighbours")


def confirm(screen: Screen, batches: float) -> None:
    """Take ever closer looks at whatever has not failed. Each size of look may spend so many batches."""
    looks_before_final = len(screen.look_sizes) - 1
    for looks_so_far in range(1, looks_before_final + 1):
        due = [profile for profile in _survivors(screen) if screen.look_count(profile) == looks_so_far]
        doing = "Confirming" if looks_so_far == looks_before_final else "Looking closer"
        screen.look_closer(screen.affordable(due, batches), doing)


def _survivors(screen: Screen) -> list[Profile]:
    """The profiles that have not been shown to fail, in the order in which they deserve a closer look.

    Those in which each group plays alike come first, and then the likeliest to hold.
    """

    def priority(check: Check) -> tuple[bool, float]:
        some_group_is_divided = len(check.group) > len(check.game.groups)
        return some_group_is_divided, check.excess(UPPER)

    surviving = [check for check in screen.latest_looks if not _is_refuted(screen, check)]
    return [check.profile for check in sorted(surviving, key=priority)]


def _is_refuted(screen: Screen, check: Check) -> bool:
    """Whether the check fails or, where it cannot tell, a witness shows that somebody surely gains."""
    verdict = check.verdict
    if verdict != "inconclusive":
        return verdict == "fails"
    for witness in screen.witnesses(check.profile):
        sure_excess = witness.check.gain - witness.check.margin - witness.check.tolerance
        if sure_excess[witness.moves].max() > ROUNDING:
            return True
    return False


def pure_equilibria(screen: Screen, effort: Check) -> list[PureEquilibrium]:
    """Every profile that has not failed, family by family, with those that hold first."""
    equilibria = _unrefuted(screen, effort)
    equilibria.sort(key=_listing_order)
    profiles = [equilibrium.check.profile for equilibrium in equilibria]
    family_of = _families(Space.of(effort.game), profiles)
    numbered = [replace(equilibrium, family=family_of[equilibrium.check.profile]) for equilibrium in equilibria]
    return sorted(numbered, key=lambda equilibrium: equilibrium.family)


def _unrefuted(screen: Screen, effort: Check) -> list[PureEquilibrium]:
    """The profiles that have not failed, each with the check that decides its verdict, but with no family yet."""
    equilibria = []
    # No search picked all-effort from among many, so its own check stands as it is.
    if effort.verdict != "fails":
        equilibria.append(PureEquilibrium(effort, confirmed=True, family=0))

    # Any finalist could hold by luck, so the intervals of all the final looks must hold together.
    finalists = sum(screen.is_final(profile) for profile in screen.looks)
    together = max(finalists, len(screen.look_sizes))
    for profile in _survivors(screen):
        if profile == effort.profile:
            continue
        check = screen.latest_look(profile)
        confirmed = screen.is_final(profile)
        if confirmed:
            check = replace(check, together=together)
        equilibria.append(PureEquilibrium(check, confirmed, family=0))
    return equilibria


def _listing_order(equilibrium: PureEquilibrium) -> tuple[bool, list[int]]:
    """Those that hold come first, and then those with the most workers on the earliest strategies, such as effort."""
    in_doubt = equilibrium.verdict != "holds"
    counts = np.ravel(equilibrium.check.profile.counts)
    return in_doubt, (-counts).tolist()


def _families(space: Space, profiles: list[Profile]) -> dict[Profile, int]:
    """Number the profiles from 1, so that those which a chain of single moves connects share a number."""
    listed = set(profiles)
    family_of: dict[Profile, int] = {}
    family = 0
    for founder in profiles:
        if founder in family_of:
            continue
        family += 1
        reached = [founder]
        while reached:
            profile = reached.pop()
            if profile in listed and profile not in family_of:
                family_of[profile] = family
                reached += space.neighbours(profile)
    return family_of
