"""The facts behind a verdict: what was checked, what the searches chose, and who would leave."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from simulator.equilibrium.intervals import LOWER, UPPER
from simulator.equilibrium.moves import LEAVE
from simulator.equilibrium.verdict import Check
from simulator.world.strategies import ADAPTIVE
from simulator.world.tactics import map_in_words

_SAME_ACCURACY = 0.005  # Accuracies that are closer than half a percentage point would mostly be printed alike.


@dataclass(frozen=True)
class Checked:
    """The deviations that a verdict covers."""

    strategies: int  # how many a worker may play
    uses_features: bool  # whether a built-in one of them answers from the features
    partial_effort: bool  # whether every share of effort was searched
    may_leave: bool
    tolerance: float  # the gain that counts as none, as a share of the cost of effort


@dataclass(frozen=True)
class SearchedChoice:
    """One tactic of the searched strategy, for a lone worker of one group."""

    strategy: str  # `adaptive` or `partial_effort`
    group: str
    share: float  # of the tasks that are looked at
    description: str  # it completes "A worker who …"
    gain: float
    gain_low: float
    gain_high: float
    label_accuracy: float  # NaN in a world without a truth
    effort_accuracy: float  # that of the same workers' labels under plain effort

    @property
    def effect_on_labels(self) -> Literal["better", "worse", "same", "unknown"]:
        """A deviation that makes the labels no worse than effort does is no harm to the requester."""
        change = self.label_accuracy - self.effort_accuracy
        if math.isnan(change):
            return "unknown"
        if abs(change) < _SAME_ACCURACY:
            return "same"
        return "better" if change > 0 else "worse"


@dataclass(frozen=True)
class RelabelledChoice:
    """The map that `relabelled` stands for in one group."""

    group: str
    reports: dict[str, str]  # from each class that the map changes to the class that is reported for it
    description: str  # it completes "A worker who …"


@dataclass(frozen=True)
class Leaving:
    """What a worker of one role would gain by taking the outside option."""

    role: int
    group: str
    outside_option: float
    utility: float  # of staying
    gain: float
    gain_low: float
    gain_high: float


def what_was_checked(check: Check) -> Checked:
    game = check.game
    reads_features = ADAPTIVE in game.strategies or "self_trained" in game.strategies
    return Checked(
        strategies=len(game.deviations),
        uses_features=reads_features and game.world.features_are_usable,
        partial_effort=game.searched is not None,
        may_leave=bool(leaving(check)),
        tolerance=game.precision.tolerance,
    )


def searched_choice(check: Check) -> SearchedChoice | None:
    """The tactic that the check's searched column stands for, in the free role that it tempts most."""
    name = check.game.searched
    if name is None or check.measurement.searched is None:
        return None
    column = check.game.strategy_indices[name]
    role = _most_tempted(check, column)
    gain_low, gain_high = (float(check.gain_bound(side)[role, column]) for side in (LOWER, UPPER))
    return _searched_choice(check, role, check.move_of_strategy[role, column], gain_low, gain_high)


def searched_by_share(check: Check) -> list[SearchedChoice]:
    """Every option of the searched strategy, for each free role in turn."""
    if check.game.searched is None:
        return []
    moves = check.moves
    low = moves.gain - moves.margin
    high = moves.gain + moves.margin
    options = np.argwhere(moves.is_open & moves.named(check.game.searched))
    # Where looking at all tasks or at none adds nothing to the ordinary strategies, a neighbouring option is repeated.
    by_tactic = {}
    for role, move in options:
        choice = _searched_choice(check, role, move, low[role, move], high[role, move])
        by_tactic[role, choice.description] = choice
    return list(by_tactic.values())


def _searched_choice(check: Check, role: int, move: int, gain_low: float, gain_high: float) -> SearchedChoice:
    searched = check.measurement.searched
    assert searched is not None
    return SearchedChoice(
        strategy=check.moves.names[move],
        group=_group_name(check, role),
        share=float(searched.effort[role, move]),
        description=str(searched.descriptions[role, move]),
        gain=float(check.moves.gain[role, move]),
        gain_low=float(gain_low),
        gain_high=float(gain_high),
        label_accuracy=float(searched.label_accuracy[role, move]),
        effort_accuracy=float(searched.label_accuracy[role, check.game.strategy_indices["effort"]]),
    )


def relabelled_choice(check: Check) -> RelabelledChoice | None:
    """The map of the free role that `relabelled` tempts most, or None if the game has no such strategy."""
    maps = check.measurement.maps
    if maps is None:
        return None
    role = _most_tempted(check, check.game.strategy_indices["relabelled"])
    reports = maps[check.group[role]].tolist()
    names = check.game.world.source.names
    changed = {names[seen]: names[report] for seen, report in enumerate(reports) if report != seen}
    return RelabelledChoice(_group_name(check, role), changed, map_in_words(reports, names))


def leaving(check: Check) -> list[Leaving]:
    """An entry for each free role that has an outside option."""
    moves = check.moves
    entries = []
    for role, move in np.argwhere(moves.is_open & moves.named(LEAVE)).tolist():
        group = check.game.groups[check.group[role]]
        if group.outside_option is None:
            continue
        utility = float(check.utility[role, check.measurement.own[role]])
        gain = float(moves.gain[role, move])
        margin = float(moves.margin[role, move])
        entries.append(Leaving(role, group.name, group.outside_option, utility, gain, gain - margin, gain + margin))
    return entries


def _most_tempted(check: Check, strategy: int) -> int:
    """The free role whose gain by this strategy goes furthest beyond its tolerance."""
    excess = check.gain[:, strategy] - check.tolerance[:, 0]
    return int(np.where(check.game.free[check.group], excess, -np.inf).argmax())


def _group_name(check: Check, role: int) -> str:
    return check.game.groups[int(check.group[role])].name
