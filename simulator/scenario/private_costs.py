"""The key `workers.private_cost`, from what was typed to a distribution."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator

from simulator.errors import require
from simulator.market.game import Game
from simulator.scenario.values import LARGEST_AMOUNT, unquoted
from simulator.world.costs import CostDistribution, ListedCosts, LognormalCosts, UniformCosts

_CALL = re.compile(r"\s*(uniform|lognormal)\s*\(([^,]*),([^,]*)\)\s*", re.IGNORECASE)
_FORMS = "Write uniform(low, high), lognormal(median, sigma), or a list of equally likely costs."
_LARGEST_SIGMA = 5  # At this sigma, costs already differ by a factor of a million between ordinary workers.


def distribution_from(written: Any) -> CostDistribution:
    """Raises a `ValueError` that is worded for the user."""
    if isinstance(written, list) and written:
        return ListedCosts(tuple(sorted(_amount(cost) for cost in written)))
    call = _CALL.fullmatch(written) if isinstance(written, str) else None
    if call is None:
        advice = " Inside { }, put it in quotes, because a comma ends a value there." if _is_cut_off(written) else ""
        raise ValueError(f"{written!r} is not a distribution. {_FORMS}{advice}")
    name, first, second = call.groups()
    if name.lower() == "uniform":
        return _uniform(_amount(first), _amount(second))
    return _lognormal(_amount(first), _amount(second))


def _is_cut_off(written: Any) -> bool:
    return isinstance(written, str) and "(" in written and ")" not in written


def _amount(written: Any) -> float:
    number = unquoted(written)
    if type(number) not in (int, float) or not 0 <= number <= LARGEST_AMOUNT:
        raise ValueError(f"'{str(written).strip()}' is not a number from 0 to {LARGEST_AMOUNT:g}. {_FORMS}")
    return float(number)


def _uniform(low: float, high: float) -> CostDistribution:
    if low > high:
        raise ValueError(f"the lowest cost, {low:g}, is above the highest, {high:g}. Write uniform(low, high).")
    return UniformCosts(low, high) if low < high else ListedCosts((low,))


def _lognormal(median: float, sigma: float) -> CostDistribution:
    if median == 0 or sigma > _LARGEST_SIGMA:
        raise ValueError(f"lognormal(median, sigma) needs a median above 0 and a sigma of at most {_LARGEST_SIGMA}.")
    return LognormalCosts(median, sigma) if sigma > 0 else ListedCosts((median,))


def _checked(written: Any) -> Any:
    if written is None:
        return None
    distribution_from(written)
    return [_amount(cost) for cost in written] if isinstance(written, list) else written


PrivateCost = Annotated[str | list[float] | None, BeforeValidator(_checked)]


def has_private_costs(game: Game) -> bool:
    """Whether any worker who may choose a strategy has a cost that only they know."""
    return any(group.private_cost is not None and group.plays is None for group in game.groups)


def require_known_costs(game: Game, command: str) -> None:
    """Refuse private costs for a command that would otherwise price every worker at the mean cost."""
    require(
        not has_private_costs(game),
        f"{command} needs one known cost of effort for each group, and this scenario has workers.private_cost. "
        "Replace that key with workers.cost, or use run, sweep or equilibria, which work with private costs.",
    )
