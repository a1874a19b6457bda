"""Best-response flow among three strategies, from utilities measured on a grid of mixes.

Here a mix is the whole crowd's three shares, and so a point in a triangle, the simplex. At each point every group moves
toward its own best strategy, and the flow is the sum of those moves. Only free groups count.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from simulator.arrays import TIE, Bools, Floats, Ints, ratio
from simulator.equilibrium.mixing import group_utilities
from simulator.equilibrium.table import PayoffTable
from simulator.market.profile import Profile, whole_workers

# These are judgements that trade time against the detail of a picture.
MEASURED_STEPS = 10  # the grid that is simulated has so many steps along a side, which makes 66 mixes
DRAWN_STEPS = 40  # the grid that is drawn is finer, since it is only interpolated
_TIME_STEP = 0.02  # the share of discontented workers who move in one step of following the flow
_TIME_STEPS = 400  # after so many, all but 0.03% of those who want to move have moved
_NUDGE = 0.05  # how far a rest point is pushed toward a corner, to test whether it is stable
_SAME_POINT = 0.03  # rest points that differ by no more than this in every share count as one

# These allow for rounding.
_INSET = 1e-12  # a mix is moved this far into the triangle, since outside it nothing can be interpolated
_PARALLEL = 1e-12  # two lines do not cross if their determinant is below this
_UTILITY_SLACK = 1e-7  # at a rest point, utilities this close count as equal
_SHARE_SLACK = 1e-6  # and so do shares this close

_CORNERS = np.array([[0, 0], [1, 0], [0.5, np.sqrt(0.75)]])  # a mix times these is its place in the plane
_SETS_OF_STRATEGIES = np.array(list(product([False, True], repeat=3)))


@dataclass(frozen=True)
class Portrait:
    """A picture of the flow. Each array has a row for each point, and a column for each of the three strategies."""

    points: Floats
    flow: Floats  # how fast each share changes at each point
    ends: Floats  # where the flow from each point leads
    rest_points: Floats
    stable: list[bool]  # for each rest point


def lattice(steps: int) -> Floats:
    """All the mixes [mix, 3] whose shares are multiples of 1 / steps."""
    counts = []
    for first in range(steps + 1):
        for second in range(steps + 1 - first):
            counts.append((first, second, steps - first - second))
    return np.asarray(np.divide(counts, steps))


class Field:
    """Each group's utilities at any mix, and the flow that follows from them.

    `measured` [mix, group, 3] has the utilities on lattice(MEASURED_STEPS). That grid cuts the simplex into small
    triangles, the *cells*, and within a cell the utilities are taken to be linear.
    """

    def __init__(self, measured: Floats, group_sizes: Ints) -> None:
        from scipy.interpolate import LinearNDInterpolator

        self.measured = measured
        self.group_shares = group_sizes / group_sizes.sum()
        self._interpolate = LinearNDInterpolator(lattice(MEASURED_STEPS) @ _CORNERS, measured)

    def utility(self, mixes: Floats) -> Floats:
        """Each group's utilities [mix, group, 3] at these mixes [mix, 3]."""
        just_inside = mixes * (1 - 3 * _INSET) + _INSET
        return np.asarray(self._interpolate(just_inside @ _CORNERS))

    def flow(self, mixes: Floats) -> Floats:
        """The change [mix, 3] if all workers who are not on a best strategy move to one, and the others stay."""
        utility = self.utility(mixes)
        is_best = utility >= utility.max(axis=2, keepdims=True) - TIE
        leaving = mixes[:, None] * ~is_best
        arriving = leaving.sum(axis=2, keepdims=True) * is_best / is_best.sum(axis=2, keepdims=True)
        return np.asarray(self.group_shares @ (arriving - leaving))

    def follow(self, mixes: Floats) -> Floats:
        """Where the flow carries each of these mixes."""
        for _ in range(_TIME_STEPS):
            mixes = mixes + _TIME_STEP * self.flow(mixes)
        return mixes

    def rests_at(self, mix: Floats) -> bool:
        """Whether the crowd can make up this mix with every worker on a best strategy.

        It can if every set of strategies has a share large enough for all the groups that want nothing outside the set.
        """
        (utility,) = self.utility(mix[None])
        is_best = utility >= utility.max(axis=1, keepdims=True) - _UTILITY_SLACK
        wants_only_set = (is_best <= _SETS_OF_STRATEGIES[:, None]).all(axis=2)  # [set, group]
        share_wanted = wants_only_set @ self.group_shares
        share_played = _SETS_OF_STRATEGIES @ mix
        return bool((share_played >= share_wanted - _SHARE_SLACK).all())

    def rest_points(self) -> Floats:
        """The mixes [point, 3] at which nobody wants to move.

        Apart from the corners, such a mix lies where two lines cross. Along each, either a group is indifferent between
        two strategies, or a strategy's players are exactly some whole groups.
        """
        grid = lattice(MEASURED_STEPS)
        candidates = list(np.eye(3))
        for cell in self._interpolate.tri.simplices:
            corner_mixes = grid[cell]
            corner_utilities = self.measured[cell]
            lines = _indifference_lines(corner_utilities) + self._whole_group_lines(corner_mixes, corner_utilities)
            candidates += _crossings(lines, corner_mixes)

        rest_points: list[Floats] = []
        for mix in candidates:
            is_new = all(np.abs(mix - known).max() > _SAME_POINT for known in rest_points)
            if is_new and self.rests_at(mix):
                rest_points.append(mix)
        return np.array(rest_points).reshape(-1, 3)

    def _whole_group_lines(self, corner_mixes: Floats, corner_utilities: Floats) -> list[Floats]:
        """The lines along which a strategy's share is that of some whole groups who may prefer it in this cell."""
        lead = corner_utilities[..., :, None] - corner_utilities[..., None, :]  # [corner, group, winner, loser]
        always_beats = lead.min(axis=0) > TIE
        always_best = always_beats.sum(axis=2) == 2  # [group, strategy]
        never_best = always_beats.any(axis=1)
        lines = []
        for strategy in range(3):
            may_be_best = ~always_best[:, strategy] & ~never_best[:, strategy]
            for share in self._possible_shares(always_best[:, strategy], may_be_best):
                lines.append(corner_mixes[:, strategy] - share)
        return lines

    def _possible_shares(self, certain: Bools, possible: Bools) -> list[float]:
        """Every share of the crowd that is made of all the certain groups and any of the possible ones."""
        shares = {float(self.group_shares @ certain)}
        for group_share in self.group_shares[possible]:
            # Rounding lets equal sums merge, which keeps the set small.
            shares |= {round(share + group_share, 12) for share in shares}
        return sorted(shares)


def _indifference_lines(corner_utilities: Floats) -> list[Floats]:
    """For each group and pair of strategies, the line in this cell along which the two pay the same."""
    lead_over_previous = corner_utilities - np.roll(corner_utilities, 1, axis=2)
    return list(lead_over_previous.reshape(3, -1).T)


def _crossings(lines: list[Floats], corner_mixes: Floats) -> list[Floats]:
    """The mixes in one cell at which two of these lines cross.

    A line is where a linear function is 0, and it is given by that function's values at the cell's three corners. A
    crossing is a weighted mean of the corners, with weights that sum to 1 and make both functions 0.
    """
    touching_cell = [line for line in lines if line.min() <= TIE and line.max() >= -TIE]
    crossings = []
    for line, other_line in combinations(touching_cell, 2):
        equations = np.array([line, other_line, np.ones(3)])
        if abs(np.linalg.det(equations)) <= _PARALLEL:
            continue
        corner_weights = np.linalg.solve(equations, [0, 0, 1])
        is_in_cell = corner_weights.min() > -TIE
        if is_in_cell:
            crossings.append(np.maximum(corner_weights @ corner_mixes, 0))
    return crossings


def measure_field(table: PayoffTable, three: Sequence[str], replications: int) -> Field:
    """Simulate the grid of mixes among three strategies.

    With several groups, a mix does not say who plays what. So the grid is measured twice: first with every group at the
    crowd's mix, and then with the strategies given to the groups that they were found to suit.
    """
    game = table.game
    mixes = lattice(MEASURED_STEPS)
    group_sizes = np.array([group.count for group in game.groups])[game.free]
    columns = np.array([game.names.index(name) for name in three])
    in_play = np.ix_(np.flatnonzero(game.free), columns)  # picks the free groups and three strategies from [G, S]

    def measure(profiles: list[Profile]) -> Floats:
        checks = table.checks(profiles, replications, "Mapping the simplex")
        return np.array([group_utilities(check).mean(axis=0)[in_play] for check in checks])

    def suited_profile(mix: Floats, utility: Floats) -> Profile:
        counts = np.array(game.profile("effort").counts)
        counts[game.free] = 0
        player_counts = whole_workers(mix, group_sizes.sum())
        counts[in_play] = _best_allocation(group_sizes, player_counts, utility)
        return Profile.of(counts)

    utilities = measure([game.profile(dict(zip(three, mix, strict=True))) for mix in mixes])
    if len(group_sizes) > 1:
        utilities = measure([suited_profile(mix, utility) for mix, utility in zip(mixes, utilities, strict=True)])
    return Field(utilities, group_sizes)


def _best_allocation(group_sizes: Ints, player_counts: Ints, utility: Floats) -> Ints:
    """Who plays what [group, 3], given each strategy's number of players, so that the total utility is greatest.

    Then no two workers would gain in sum by swapping strategies, which is also true at any rest point.
    """
    from scipy.optimize import linprog

    # The unknowns are the counts [group, 3] in one row. These matrices add them up by group and by strategy.
    sum_by_group = np.kron(np.eye(len(group_sizes)), np.ones(3))
    sum_by_strategy = np.kron(np.ones(len(group_sizes)), np.eye(3))
    # The solver's tolerances are absolute, so utilities are scaled to lie between 0 and 1.
    scaled_utility = ratio(utility - utility.min(), np.ptp(utility))
    solution = linprog(
        -scaled_utility.ravel(),
        A_eq=np.vstack([sum_by_group, sum_by_strategy]),
        b_eq=[*group_sizes, *player_counts],
        integrality=1,
    )
    return np.asarray(solution.x.round().astype(int).reshape(-1, 3))


def portrait(field: Field) -> Portrait:
    points = lattice(DRAWN_STEPS)
    rest_points = field.rest_points()
    return Portrait(
        points=points,
        flow=field.flow(points),
        ends=field.follow(points),
        rest_points=rest_points,
        stable=_are_stable(field, rest_points),
    )


def _are_stable(field: Field, rest_points: Floats) -> list[bool]:
    """A rest point is stable if the flow brings the crowd back after a nudge toward each corner."""
    nudged = (1 - _NUDGE) * rest_points[:, None] + _NUDGE * np.eye(3)  # [point, corner, 3]
    ends = field.follow(nudged.reshape(-1, 3)).reshape(nudged.shape)
    furthest_end = np.abs(ends - rest_points[:, None]).max(axis=(1, 2))
    return [bool(distance < _NUDGE) for distance in furthest_end]
