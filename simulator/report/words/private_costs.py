"""Threshold equilibria in plain words, for a scenario in which each worker knows only their own cost."""

from collections.abc import Mapping
from typing import Any

from simulator.report.story import Section, ShownRow
from simulator.report.words.phrases import doing, mix_in_words, money, series, short
from simulator.report.words.setup import what_verdicts_cover
from simulator.summaries.private_costs import BrokenSolution, PrivateCostSummary, ThresholdSummary

_CLIFF = 0.1  # a judgement: effort that ends from a smaller share than this has faded, and has not collapsed

_WHAT_IS_A_THRESHOLD = (
    "Each worker knows what effort costs them, but not what it costs the others. A worker makes the effort if it adds "
    "more to their pay than it costs, so those below some cost, the threshold, make it. What effort adds depends on "
    "how many others make it. A share of effort is an equilibrium (a Bayesian Nash equilibrium) if workers who expect "
    "that share bring about that very share."
)
_WHAT_IS_STABLE = (
    "An equilibrium is stable if a crowd that strays a little comes back to it. An unstable one is a tipping point: "
    "with a little more effort the crowd climbs away from it, and with a little less it slides down."
)


def answer(summary: PrivateCostSummary) -> list[str]:
    return [_at_own_bonus(summary), _as_the_bonus_falls(summary)]


def what_was_checked(summary: Mapping[str, Any]) -> str:
    """The sentence for a whole summary. A threshold is never checked against partial effort, even under a cap."""
    settings = summary["settings"]
    without_cap = {**settings, "mechanism": {**settings["mechanism"], "cap": None}}
    if "private_costs" not in summary:  # The cells of a sweep may each have their own strategies.
        return what_verdicts_cover({"settings": without_cap})
    return what_verdicts_cover({"settings": without_cap, "strategies": summary["private_costs"]["strategies"]})


def table(summary: PrivateCostSummary) -> list[ShownRow]:
    """A row for each equilibrium at the scenario's own bonus."""
    return [
        {
            "workers who try": _percent(equilibrium["share_effort"]),
            "interval": f"{_percent(equilibrium['share_low'])} to {_percent(equilibrium['share_high'])}",
            "cost below": money(max(equilibrium["cost_threshold"], 0)),
            "stable": "yes" if equilibrium["stable"] else "no",
            "labels right": _percent(equilibrium["label_accuracy"]),
            "pay": money(equilibrium["pay"]),
        }
        for equilibrium in summary["equilibria"]
    ]


def section(summary: PrivateCostSummary) -> Section:
    """What a threshold equilibrium is, and why each one here is one."""
    paragraphs = [_WHAT_IS_A_THRESHOLD, _WHAT_IS_STABLE]
    paragraphs += [_reason(equilibrium) for equilibrium in summary["equilibria"]]
    paragraphs += [_why_broken(summary, solution) for solution in summary["broken"]]
    paragraphs.append(
        f"The strategies checked are {series(short(strategy) for strategy in summary['strategies'])}. "
        "An equilibrium is listed unless one of them is shown to beat it for some worker."
    )
    return Section("Why these shares of workers make the effort", paragraphs, _table_of_groups(summary))


def _at_own_bonus(summary: PrivateCostSummary) -> str:
    opening = f"At a bonus of {money(summary['bonus'])}"
    stable = [equilibrium["share_effort"] for equilibrium in summary["equilibria"] if equilibrium["stable"]]
    if not stable:
        kind = "stable threshold equilibrium" if summary["equilibria"] else "threshold equilibrium"
        reason = _third_choice(summary, summary["broken"][0])
        return f"{opening}, there is no {kind}: some workers gain by {reason}."
    most, *others = stable
    if not others:
        return f"{opening}, {_workers(most)} the effort in the one stable equilibrium found."
    alternatives = series((_percent(share) for share in others), "or")
    return (
        f"{opening}, {_workers(most)} the effort in the best stable equilibrium, "
        f"but the crowd could also settle at {alternatives}."
    )


def _as_the_bonus_falls(summary: PrivateCostSummary) -> str:
    bonus = summary["collapse_bonus"]
    share = summary["share_at_collapse"]
    if bonus is None or share is None:
        return f"No bonus up to {money(summary['highest_bonus_tried'])} is shown to keep even 5% of workers at it."
    if bonus == 0:
        return f"Effort never collapses: {_workers(share)} it with no bonus at all."
    if share < _CLIFF:
        return f"Effort fades gradually as the bonus falls. Below a bonus of {money(bonus)}, under 5% make it."
    return f"Effort collapses below a bonus of {money(bonus)}. Just above that, {_workers(share)} it."


def _reason(equilibrium: ThresholdSummary) -> str:
    share = equilibrium["share_effort"]
    mix = equilibrium["without_effort"]
    idling = short(next(iter(mix))) if len(mix) == 1 else mix_in_words(mix)
    expectation = f"Suppose that {_workers(share)} the effort, and that any who do not play “{idling}”."
    kind = "stable" if equilibrium["stable"] else "unstable"
    if equilibrium["cost_threshold"] <= 0 and not share:
        return f"{expectation} Effort then adds nothing to a worker's pay, so nobody starts. This is {kind}."
    on_average = ", on average over the groups" if len(equilibrium["groups"]) > 1 else ""
    return (
        f"{expectation} Effort then adds {equilibrium['lead']:.3f} to a worker's score, and is worth "
        f"{money(equilibrium['cost_threshold'])} a label to them{on_average}. For {_percent(share)} of workers that "
        f"covers its cost, so the expectation comes true. This is {kind}."
    )


def _why_broken(summary: PrivateCostSummary, solution: BrokenSolution) -> str:
    return (
        f"A share of {_percent(solution['share_effort'])} would also bring itself about, but it is no equilibrium, "
        f"because some workers would gain by {_third_choice(summary, solution)}."
    )


def _third_choice(summary: PrivateCostSummary, solution: BrokenSolution) -> str:
    return doing(solution["broken_by"], summary["classes"])


def _table_of_groups(summary: PrivateCostSummary) -> list[ShownRow]:
    return [
        {
            "equilibrium": f"{_percent(equilibrium['share_effort'])} effort",
            "group": name,
            "workers who try": _percent(group["share_effort"]),
            "cost below": money(max(group["cost_threshold"], 0)),
        }
        for equilibrium in summary["equilibria"]
        for name, group in equilibrium["groups"].items()
        if len(equilibrium["groups"]) > 1
    ]


def _workers(share: float) -> str:
    """The subject and verb of a sentence about effort, such as "47% of workers make"."""
    return f"{_percent(share)} of workers make" if share else "nobody makes"


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"
