"""The equilibria that a report lists, each with who plays what. The table and the figures share this numbering."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from simulator.report.words.phrases import CONSTANT, first_few, short
from simulator.store.result import Result
from simulator.summaries.equilibria import EquilibriaSummary

if TYPE_CHECKING:
    import pandas as pd

# The list must fit a figure, and inconclusive candidates must not crowd out the equilibria that hold.
_MOST_LISTED = 14
_MOST_INCONCLUSIVE = 3
_MOST_CLAUSES = 2  # where the groups play in more ways than this, only the whole crowd is described

# A row of equilibria.csv or mixed.csv, whose columns depend on the game's groups and strategies.
_FileRow = Mapping[str, Any]
# How to write the numbers in the columns that begin with "count" and with "share".
_AMOUNT_FORMATS = {"count": ".0f", "share": ".0%"}


@dataclass(frozen=True)
class Listed:
    """A mixed equilibrium, or the first of several pure ones that are alike."""

    row: _FileRow
    shares: dict[str, float]  # each strategy's share of the whole crowd
    who: str  # who plays what, such as "6 effort + 2 shirk"
    kind: str  # such as "pure, stable"
    is_unstable_mix: bool = False

    @property
    def holds(self) -> bool:
        return bool(self.row["verdict"] == "holds")


def listed(result: Result) -> list[Listed]:
    """The equilibria worth showing. Those at which a crowd could stay come first."""
    summary = cast(EquilibriaSummary, result.summary)
    equilibria = [_pure(summary, rows[0], len(rows)) for rows in _alike(summary, result.tables["equilibria"])]
    equilibria += [_mixed(summary, row) for row in result.tables["mixed"].to_dict("records")]

    holding = [equilibrium for equilibrium in equilibria if equilibrium.holds]
    inconclusive = [equilibrium for equilibrium in equilibria if not equilibrium.holds]
    chosen = holding + inconclusive[:_MOST_INCONCLUSIVE]
    chosen.sort(key=lambda equilibrium: equilibrium.is_unstable_mix)
    return chosen[:_MOST_LISTED]


def _alike(summary: EquilibriaSummary, pure: "pd.DataFrame") -> list[list[_FileRow]]:
    """The pure equilibria in sets, each of one verdict, that a reader would take for the same.

    A set is a family, with any others whose first member has as many workers on each strategy, in whatever groups.
    """
    sets: dict[tuple[object, ...], list[_FileRow]] = {}
    for _, family in pure.groupby("family", sort=False):
        first, *others = family.to_dict("records")
        key = (first["verdict"], *_amounts(summary, first, "count_").items())
        sets.setdefault(key, []).extend(row for row in (first, *others) if row["verdict"] == first["verdict"])
    return list(sets.values())


def _pure(summary: EquilibriaSummary, row: _FileRow, number_alike: int) -> Listed:
    workers = sum(summary["groups"].values())
    shares = {strategy: count / workers for strategy, count in _amounts(summary, row, "count_").items()}
    kind = f"pure, {_stability(row, otherwise='with ties')}"
    if number_alike > 1:
        kind += f", one of {number_alike:,} alike"
    return Listed(row, shares, _who_plays_what(summary, row, "count"), kind)


def _mixed(summary: EquilibriaSummary, row: _FileRow) -> Listed:
    kind = f"mixed, {_stability(row, otherwise='unstable')}"
    if row["continuum"]:
        kind += ", in a continuum"
    shares = _amounts(summary, row, "share_")
    return Listed(row, shares, _who_plays_what(summary, row, "share"), kind, is_unstable_mix=not row["stable"])


def _stability(row: _FileRow, otherwise: str) -> str:
    """What is not shown to be an equilibrium is not shown to be a stable one either."""
    if not row["stable"]:
        return otherwise
    return "stable" if row["verdict"] == "holds" else "perhaps stable"


def _who_plays_what(summary: EquilibriaSummary, row: _FileRow, unit: str) -> str:
    """`unit` is "count" for a pure equilibrium and "share" for a mixed one. Groups are named only if they differ."""
    if len(summary["groups"]) == 1:
        return _play_in_words(_amounts(summary, row, f"{unit}_"), unit)

    groups_by_play: dict[str, list[str]] = {}
    for group in summary["groups"]:
        if group not in summary["fixed"]:
            play = _play_in_words(_amounts(summary, row, f"{unit}_{group}."), unit)
            groups_by_play.setdefault(play, []).append(group)
    (first_play, first_groups), *others = groups_by_play.items()
    if not others and (len(first_groups) == 1 or first_play.startswith("all ")):
        return first_play
    if len(groups_by_play) > _MOST_CLAUSES:
        return _play_in_words(_amounts(summary, row, f"{unit}_"), unit)
    return "; ".join(f"{', '.join(groups)}: {play.removeprefix('all ')}" for play, groups in groups_by_play.items())


def _amounts(summary: EquilibriaSummary, row: _FileRow, prefix: str) -> dict[str, float]:
    """The count or share of each strategy that is in use, from the columns that begin with this prefix."""
    strategies = dict.fromkeys([*summary["strategies"], *summary["fixed"].values()])
    return {strategy: row[prefix + strategy] for strategy in strategies if row.get(prefix + strategy)}


def _play_in_words(amounts: dict[str, float], unit: str) -> str:
    if len(amounts) == 1:
        (strategy,) = amounts
        return f"all {short(strategy.replace(CONSTANT, 'say '))}"
    parts = [f"{amount:{_AMOUNT_FORMATS[unit]}} {short(strategy)}" for strategy, amount in amounts.items()]
    return " + ".join(first_few(parts))
