"""The tables thresholds.csv and lead.csv, which `equilibria` writes where workers' costs are private."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from simulator.equilibrium import thresholds
from simulator.equilibrium.lead_curve import SHARES, LeadCurve, without_searched
from simulator.market.game import Game
from simulator.store.frames import frame
from simulator.studies.common import Row
from simulator.studies.private_costs import threshold_summary

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = (
    "bonus",
    "share_effort",
    "share_low",
    "share_high",
    "cost_threshold",
    "stable",
    "label_accuracy",
    "pay",
    "lead",
    "without_effort",
)
_GROUP_COLUMNS = ("share_effort", "cost_threshold")


def thresholds_table(curve: LeadCurve, game: Game) -> "pd.DataFrame":
    """A row for each equilibrium at each charted bonus."""
    free_groups = [group.name for group in game.groups if not group.plays]
    columns = list(_COLUMNS)
    if len(free_groups) > 1:
        columns += [f"{column}_{group}" for group in free_groups for column in _GROUP_COLUMNS]

    rows = []
    for bonus in thresholds.charted_bonuses(curve, game):
        for equilibrium in thresholds.equilibria_at(curve, game.at_bonus(bonus)):
            summary = threshold_summary(game, equilibrium)
            row = {**summary, "without_effort": _mix_as_text(equilibrium.idle_mix)}
            for group, figures in summary["groups"].items():
                row |= {f"{column}_{group}": value for column, value in figures.items()}
            rows.append(row)
    return frame(rows, columns)


def lead_rows(curve: LeadCurve, game: Game) -> list[Row]:
    """A row for each free group at each measured share of effort."""
    strategies = without_searched(game).names
    rows: list[Row] = []
    for group in np.flatnonzero(game.free):
        for point, share in enumerate(SHARES):
            lead = curve.lead[point, group]
            margin = curve.lead_margin[point, group]
            rows.append(
                {
                    "group": game.groups[group].name,
                    "share_effort": round(share, 6),
                    "lead": lead,
                    "lead_low": lead - margin,
                    "lead_high": lead + margin,
                    "without_effort": _mix_as_text(dict(zip(strategies, curve.idle_mix[point], strict=True))),
                    "label_accuracy": curve.label_accuracy[point],
                }
            )
    return rows


def _mix_as_text(mix: Mapping[str, float]) -> str:
    """Such as "shirk", or "94% shirk + 6% uninformative_negative"."""
    in_use = {strategy: share for strategy, share in mix.items() if share}
    if len(in_use) == 1:
        return next(iter(in_use))
    return " + ".join(f"{share:.0%} {strategy}" for strategy, share in in_use.items())
