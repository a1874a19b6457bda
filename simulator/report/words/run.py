"""The answer of `run`: whether effort is an equilibrium, what else is, and what effort costs to buy."""

from typing import cast

from simulator.report.story import ShownRow, Story
from simulator.report.words.phrases import (
    bonuses,
    cell,
    classes_of,
    counted,
    doing,
    first_few,
    mix_in_words,
    series,
    short,
)
from simulator.store.result import Result
from simulator.summaries.run import RunSummary

# With more groups than this, a sentence gives only the lowest of their critical costs.
_MOST_GROUPS_NAMED = 5


def story(result: Result) -> Story:
    summary = cast(RunSummary, result.summary)
    sentences = [_whether_effort_holds(summary), *_other_equilibria(summary)]
    if summary["dynamics"]["outcome"] != "skipped":
        sentences.append(_where_the_crowd_goes(summary))
    return Story([" ".join(sentences), _price_of_effort(summary)], _table(summary), _notes(summary))


def _whether_effort_holds(summary: RunSummary) -> str:
    verdict = summary["effort"]["verdict"]
    if verdict == "fails":
        return _why_effort_fails(summary)
    costs = _costs_that_suit_effort(summary, above="more than")
    if verdict == "inconclusive":
        return f"Whether effort is an equilibrium is too close to call: it breaks even near {costs}."
    if _bears_some_cost(summary):
        return f"Effort is an equilibrium while it costs less than {costs}."
    return "Effort is only just an equilibrium: it ties with the best deviation."


def _why_effort_fails(summary: RunSummary) -> str:
    effort = summary["effort"]
    deviation = doing(effort["best_response"], len(classes_of(summary)))
    reason = f"Effort is not an equilibrium: a worker gains {cell(effort['best_gain'], 2)} a label by {deviation}."

    no_cost_would_do = not _bears_some_cost(summary) or None in _least_costs(summary)
    # Flipping takes as much effort as honest work, so cheaper effort would not make it less tempting.
    if no_cost_would_do or effort["best_response"] == "permuted":
        return f"{reason} It would not be one even if it cost nothing."
    return f"{reason} It would be one at a cost below {_costs_that_suit_effort(summary, above='above')}."


def _bears_some_cost(summary: RunSummary) -> bool:
    """Whether effort would beat every cheaper strategy at some cost above zero."""
    critical_cost = summary["critical_cost"]
    return critical_cost is not None and critical_cost > 0


def _costs_that_suit_effort(summary: RunSummary, above: str) -> str:
    """The critical cost, such as "0.6 a label". Where there is also a least cost, `above` leads up to it."""
    groups = summary["groups"]
    if 1 < len(groups) <= _MOST_GROUPS_NAMED:
        critical = series(f"{cell(group['critical_cost'], 2)} a label for {name}" for name, group in groups.items())
    else:
        critical = f"{cell(summary['critical_cost'], 2)} a label"

    least_costs = [cost for cost in _least_costs(summary) if cost]
    if not least_costs:
        return critical
    return f"{critical} and {above} {cell(max(least_costs), 2)}"


def _least_costs(summary: RunSummary) -> list[float | None]:
    """Effort can be too cheap for a group, because a strategy that takes still more effort then pays better."""
    return [group.get("least_cost", 0) for group in summary["groups"].values()]


def _other_equilibria(summary: RunSummary) -> list[str]:
    """One sentence, or none where no other profile holds."""
    classes = len(classes_of(summary))
    holding = [name for name, profile in summary["profiles"].items() if profile["verdict"] == "holds"]
    others = [doing(name, classes) for name in holding if name != "effort"]
    if not others:
        return []
    ending = "is one too" if summary["effort"]["verdict"] == "holds" else "is an equilibrium"
    return [f"Everyone {series(first_few(others), 'or')} {ending}."]


def _where_the_crowd_goes(summary: RunSummary) -> str:
    settings = summary["settings"]["dynamics"]
    dynamics = summary["dynamics"]
    rule = settings["rule"].replace("_", " ")
    opening = f"From {settings['start'].get('effort', 0):.0%} effort, {rule}"

    if dynamics["outcome"] != "converged":
        state = "goes round in a cycle" if dynamics["outcome"] == "cycle" else "has not settled"
        near = mix_in_words(dynamics.get("hover") or dynamics["final"])
        return f"{opening} {state} after {counted(settings['rounds'], 'round')}, and hovers near {near}."
    if dynamics["rounds_to_end"]:
        return f"{opening} reaches {_resting_place(summary)} in {counted(dynamics['rounds_to_end'], 'round')}."
    return f"{opening} stays at {_resting_place(summary)}."


def _resting_place(summary: RunSummary) -> str:
    dynamics = summary["dynamics"]
    if dynamics["end"] == "effort" and dynamics["final"]["effort"] == 1:
        return "effort"
    classes = len(classes_of(summary))
    return series(f"{share:.0%} {doing(name, classes)}" for name, share in dynamics["final"].items() if share)


def _price_of_effort(summary: RunSummary) -> str:
    if summary["min_bonus"] is None:
        return "No bonus is shown to buy effort."
    price = (
        f"The least bonus that buys effort is {cell(summary['min_bonus'])}, "
        f"or {cell(summary['min_pay'])} a label in pay that is never negative."
    )
    greatest_bonus = summary["effort"].get("bonus_to")
    if greatest_bonus is not None:
        price += f" Above {cell(greatest_bonus)}, effort is no longer shown to hold."
    return price


def _table(summary: RunSummary) -> list[ShownRow]:
    # The oldest folders record neither classes nor bonus ranges. There, a missing range does not mean an empty one.
    has_bonus_ranges = "classes" in summary
    rows = []
    for name, profile in summary["profiles"].items():
        row: ShownRow = {
            "everyone plays": short(name),
            "verdict": profile["verdict"],
            "best reply": short(profile["best_response"]),
            "leaving gains": f"{profile['best_gain']:+.3f}",
        }
        if has_bonus_ranges:
            row["holds at bonus"] = bonuses(profile)
        rows.append(row)
    return rows


def _notes(summary: RunSummary) -> list[str]:
    notes = []
    if "permuted" in summary["profiles"]:
        change = "flips each answer" if len(classes_of(summary)) == 2 else "gives the next class"
        notes.append(f"To shirk is to answer without looking. A permuted worker looks, and then {change}.")
    for name, profile in summary["profiles"].items():
        if needed := profile["replications_needed"]:
            notes.append(
                f"{short(name)} is too close to call. About {needed:,} replications would settle it "
                "(equilibrium.replications)."
            )
    return notes
