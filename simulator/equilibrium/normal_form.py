"""A small game in Gambit's strategic form (.nfg, with outcomes). Each free worker is a player."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from simulator.equilibrium.space import Space
from simulator.equilibrium.table import PayoffTable
from simulator.market.game import Game

MOST_OUTCOMES = 100_000  # the file has a line for each outcome, so this keeps it to some megabytes
_DECIMALS = 12  # more would show only rounding


class _Role(NamedTuple):
    group: int
    strategy: int


_Crowd = tuple[_Role, ...]  # every player's role, sorted, since it makes no difference who in a group plays what


def most_players(game: Game) -> int:
    """The largest n for which strategiesⁿ is within the limit. The added half guards an exact power from rounding."""
    return int(np.log(MOST_OUTCOMES + 0.5) / np.log(len(game.deviations)))


def nfg(table: PayoffTable, title: str) -> str:
    """The text of the file. Payoffs are mean utilities per label, at the game's own replications."""
    game = table.game
    player_groups = []
    player_names = []
    for index, group in enumerate(game.groups):
        if not group.plays:
            player_groups += [index] * group.count
            player_names += [_quoted(group.name, str(number)) for number in range(1, group.count + 1)]

    strategies = _braced(_quoted(name) for name in game.deviations)
    outcomes = _outcomes(table, player_groups)
    outcome_numbers = " ".join(str(number) for number in range(1, len(outcomes) + 1))
    lines = [
        f"NFG 1 R {_quoted(title)} {_braced(player_names)}",
        _braced(strategies for _ in player_names),
        '""',  # the game's comment, which is empty
        "{",
        *outcomes,
        "}",
        outcome_numbers,
    ]
    return "\n".join(lines) + "\n"


def _outcomes(table: PayoffTable, player_groups: list[int]) -> list[str]:
    """A line of the players' payoffs for every way in which they can choose."""
    game = table.game
    choices = [game.names.index(name) for name in game.deviations]
    payoffs = _payoffs(table)
    outcomes = []
    for last_player_first in product(choices, repeat=len(player_groups)):
        # Gambit wants the first player's strategy to change fastest, and `product` changes its last place fastest.
        roles = list(map(_Role, player_groups, reversed(last_player_first)))
        payoff_by_role = payoffs[tuple(sorted(roles))]
        players_payoffs = ", ".join(payoff_by_role[role] for role in roles)
        outcomes.append(_braced(['""', players_payoffs]))
    return outcomes


def _payoffs(table: PayoffTable) -> dict[_Crowd, dict[_Role, str]]:
    """Each free role's utility, as text, in every profile."""
    game = table.game
    payoffs = {}
    for check in table.checks(list(Space.of(game).every()), doing="Measuring the game to export"):
        crowd: list[_Role] = []
        payoff_by_role = {}
        for row, (group, strategy, size) in enumerate(zip(*check.profile.roles, strict=True)):
            if game.free[group]:
                role = _Role(group, strategy)
                crowd += [role] * size
                payoff_by_role[role] = np.format_float_positional(check.utility[row, strategy], _DECIMALS, trim="-")
        payoffs[tuple(crowd)] = payoff_by_role
    return payoffs


def _braced(items: Iterable[str]) -> str:
    return "{ " + " ".join(items) + " }"


def _quoted(*words: str) -> str:
    """A name in quotes. Gambit takes only plain ASCII, so other characters are escaped as in a web address."""
    return '"' + " ".join(quote(word) for word in words) + '"'
