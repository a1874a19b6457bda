"""The verdict of `run` on effort, and its price. Each sentence claims only what a figure of the summary shows."""

from simulator.report.words.phrases import bonuses, classes_of, money, series
from simulator.report.words.strategies import who_gains
from simulator.summaries.run import RunSummary

# With more groups than this, a sentence gives only the lowest of their critical costs.
_MOST_GROUPS_NAMED = 3
_NO_COST = 1e-10  # a critical cost below this is 0 but for rounding


def verdict(summary: RunSummary) -> str:
    effort = summary["effort"]
    if effort["verdict"] == "fails":
        return f"Effort is not an equilibrium: {_best_deviation(summary)}."
    if effort["verdict"] == "inconclusive":
        return _too_close_to_call(summary)
    if effort["best_response"] != "effort":
        return _holds_within_tolerance(summary)
    if not _bears_some_cost(summary):
        return "Effort is an equilibrium, but only just: it ties with not trying."
    # A gain that is hidden by the cost of effort may appear once effort is cheaper.
    if summary.get("verdict_if_free") != "holds":
        return f"Effort is an equilibrium at its present cost. It breaks even at a cost of {_critical_costs(summary)}."
    return f"Effort is an equilibrium while it costs less than {_critical_costs(summary)}.{_present_cost(summary)}"


def _best_deviation(summary: RunSummary) -> str:
    return who_gains(summary["effort"], len(classes_of(summary)), name_group=len(summary["groups"]) > 1)


def _too_close_to_call(summary: RunSummary) -> str:
    opening = "Whether effort is an equilibrium is too close to call."
    deviation = summary["effort"].get("best_deviation")
    if deviation is not None and deviation["gain_low"] > 0:
        opening += f" It is clear that {_best_deviation(summary)}, but not whether that exceeds the tolerance."
    needed = summary["effort"]["replications_needed"]
    if needed is None:
        return f"{opening} The warning says why."
    return f"{opening} About {needed:,} replications would settle it (equilibrium.replications)."


def _holds_within_tolerance(summary: RunSummary) -> str:
    opening = f"Effort is an equilibrium within the tolerance: {_best_deviation(summary)}"
    deviation = summary["effort"].get("best_deviation")
    if deviation is None:
        return f"{opening}."
    tolerance = f"the tolerance of {money(deviation['tolerance'])}"
    if deviation["gain_low"] > 0:
        return f"{opening}. That is significant, but below {tolerance}."
    return f"{opening}. That may be noise, and is below {tolerance}."


def _bears_some_cost(summary: RunSummary) -> bool:
    """Whether effort would beat every strategy that takes less of it, at some cost above zero."""
    critical_cost = summary["critical_cost"]
    return critical_cost is not None and critical_cost > _NO_COST


def _critical_costs(summary: RunSummary) -> str:
    groups = summary["groups"]
    if len(groups) == 1:
        return f"{money(summary['critical_cost'])} a label"
    if len(groups) > _MOST_GROUPS_NAMED:
        return f"{money(summary['critical_cost'])} a label, or more for some groups"
    return series(f"{money(group['critical_cost'])} a label for {name}" for name, group in groups.items())


def _present_cost(summary: RunSummary) -> str:
    groups = summary["groups"].values()
    if len(groups) > _MOST_GROUPS_NAMED:
        return ""
    return f" Here it costs {series(money(group['cost']) for group in groups)}."


def at_a_lower_cost(summary: RunSummary) -> str | None:
    """For effort that fails: whether it would hold if it were cheaper, or None where that was not shown."""
    if_free = summary.get("verdict_if_free")
    if if_free == "fails":
        return "It would not be one even if it cost nothing."
    if if_free != "holds":
        return None
    if not _bears_some_cost(summary):
        return "It would be one if it cost nothing."
    return f"It would be one at a cost below {_critical_costs(summary)}."


def price(summary: RunSummary) -> str:
    """The least bonus that buys effort or, where there is none, the bonuses at which effort holds."""
    effort = summary["effort"]
    least_bonus = summary["min_bonus"]
    has_ranges = "classes" in summary  # the oldest folders record neither
    if has_ranges and "bonus_to" not in effort:
        fails_everywhere = effort.get("not_failing") == {}
        return "No bonus buys effort." if fails_everywhere else "No bonus is shown to buy effort."
    if least_bonus is None and not has_ranges:
        return "No bonus is shown to buy effort."

    greatest_bonus = effort.get("bonus_to")
    if least_bonus is None or (greatest_bonus is not None and least_bonus > greatest_bonus):
        return f"The bonuses at which it is shown to hold, within the tolerance, are: {bonuses(effort)}."
    words = f"The least bonus that buys effort is {money(least_bonus)}"
    shown_from = effort.get("bonus_from") or 0
    if shown_from > least_bonus and money(shown_from) != money(least_bonus):
        words += f", though noise leaves that in doubt up to {money(shown_from)}"
    if greatest_bonus is None:
        return f"{words}."
    return f"{words}. Above {money(greatest_bonus)}, effort is not shown to hold."
