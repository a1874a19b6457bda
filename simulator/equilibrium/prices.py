"""What effort may cost, and what buying it costs, from the all-effort profile."""

import numpy as np

from simulator.arrays import Floats, ratio
from simulator.equilibrium.intervals import SIDES
from simulator.equilibrium.measurement import TIE
from simulator.equilibrium.verdict import Check
from simulator.world.strategies import STRATEGIES

Figures = dict[str, float | None]


def price_of_effort(effort: Check) -> Figures:
    measurement, bonuses = effort.measurement, _min_bonus(effort)
    headroom, headroom_se = measurement.headroom
    bonus = {end: bonuses[side] if bonuses else np.nan for end, side in SIDES.items()}
    figures = (
        {f"critical_cost{end}": _critical_costs(effort, side).min() for end, side in SIDES.items()}
        | {f"min_bonus{end}": bonus[end] for end in SIDES}
        | {
            f"min_pay{end}": bonus[end] * max(headroom + side * effort.critical * headroom_se, 0)
            for end, side in SIDES.items()
        }
        | {"pay_spread": bonus[""] * measurement.spread, "leak_bits": measurement.leak_bits[0]}
    )
    return {name: None if np.isnan(value) else float(value) for name, value in figures.items()}


def critical_costs_by_group(effort: Check) -> dict[str, Figures]:
    return {
        group.name: {"cost": group.cost}
        | {f"critical_cost{end}": _critical_costs(effort, side)[index] for end, side in SIDES.items()}
        for index, group in enumerate(effort.scenario.settings.workers)
        if not group.plays
    }


def _critical_costs(effort: Check, side: int) -> Floats:
    effortless = effort.deviations & [not STRATEGIES[name].takes_effort for name in effort.scenario.strategies]
    worth = side * effort.margin - effort.scenario.settings.mechanism.bonus * effort.measurement.lead
    return np.asarray(np.where(effortless, worth + effort.costs, np.inf).min(axis=1))


def _min_bonus(effort: Check) -> dict[int, float] | None:
    """The least bonus and its bounds, or None where no bonus is known to buy effort."""
    own_cost = effort.costs[:, [effort.scenario.strategies.index("effort")]]
    saving = (own_cost - effort.costs)[effort.deviations]
    lead = -effort.measurement.lead[effort.deviations]
    margin = effort.critical * effort.measurement.lead_se[effort.deviations]
    cheaper = saving > 0
    if (lead - margin <= TIE)[cheaper].any():
        return None
    least = {side: float(ratio(saving, lead - side * margin)[cheaper].max(initial=0)) for side in SIDES.values()}
    # A deviation that saves nothing but scores more gets better as the bonus grows.
    return least if (least[0] * lead - saving >= -TIE).all() else None
