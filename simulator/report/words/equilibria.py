"""The answer of `equilibria`: whether effort is the only equilibrium, what the others are, and how sure that is."""

import math
from typing import cast

from simulator import limits
from simulator.report.story import NextStep, Section, ShownRow, Story
from simulator.report.words import private_costs
from simulator.report.words.equilibria_listing import Listed, listed
from simulator.report.words.next_steps import on_same_scenario
from simulator.report.words.phrases import counted, money, series, short
from simulator.report.words.setup import WHAT_IS_AN_EQUILIBRIUM, setup_section, what_verdicts_cover
from simulator.report.words.strategies import effect_on_requester, strategies_section, who_gains
from simulator.spelling import option
from simulator.store.result import Result
from simulator.summaries.equilibria import EquilibriaSummary, ThresholdsSummary

_MOST_IN_THE_TERMINAL = 6  # rows, so that the whole answer fits a small window

_PURE_AND_MIXED = (
    "In a pure equilibrium, each worker keeps to one strategy, though workers may differ. It is stable if whoever "
    "strays loses by it, and it has ties if some worker could switch at no loss. In a mixed equilibrium, each worker "
    "draws a strategy at random, with the chances shown. A mix is stable if a crowd that strays a little comes back. "
    "An unstable mix is only a tipping point between other equilibria, so it does not count as a rival to effort."
)
_INCONCLUSIVE = (
    "A candidate is inconclusive if the simulation could show neither that it is an equilibrium nor that it is not."
)


def story(result: Result) -> Story:
    if "private_costs" in result.summary:
        return _story_of_thresholds(cast(ThresholdsSummary, result.summary))
    summary = cast(EquilibriaSummary, result.summary)
    equilibria = listed(result)
    answer = [
        f"{_whether_effort_is_alone(result)} {_bonuses_that_leave_only_effort(summary)}",
        f"{_tally(result)} {_coverage(summary)}",
        _what_was_checked(summary),
    ]
    resting_places = [equilibrium for equilibrium in equilibria if not equilibrium.is_unstable_mix]
    sections = [
        setup_section(summary),
        _reason(result, equilibria),
        _search_section(summary),
        strategies_section(summary["strategies"]),
    ]
    table = _rows(resting_places[:_MOST_IN_THE_TERMINAL])
    return Story(answer, table, sections=sections, next_step=_next_step(summary))


def _story_of_thresholds(summary: ThresholdsSummary) -> Story:
    found = summary["private_costs"]
    return Story(
        answer=[*private_costs.answer(found), private_costs.what_was_checked(summary)],
        table=private_costs.table(found),
        sections=[setup_section(summary), private_costs.section(found), strategies_section(found["strategies"])],
        next_step=on_same_scenario(summary, "watch a crowd with these costs learn", "run"),
    )


# The answer


def _whether_effort_is_alone(result: Result) -> str:
    summary = cast(EquilibriaSummary, result.summary)
    opening = f"At a bonus of {money(summary['settings']['mechanism']['bonus'])}"
    effort = summary["effort"]
    if effort["verdict"] == "fails":
        return f"{opening}, effort is not an equilibrium: {_why_effort_fails(summary)}"
    if effort["verdict"] == "inconclusive":
        return f"{opening}, whether effort is an equilibrium is too close to call."
    if summary["only_effort"] == "fails":
        return f"{opening}, effort is an equilibrium, but not the only one."
    if summary["only_effort"] == "inconclusive":
        return f"{opening}, effort is an equilibrium, and others are too close to call."
    exception = "" if result.tables["mixed"].empty else ", apart from mixes at which no crowd would stay"
    return f"{opening}, effort is {_the_only_equilibrium(summary)}{exception}."


def _why_effort_fails(summary: EquilibriaSummary) -> str:
    effort = summary["effort"]
    reason = f"{who_gains(effort, len(summary['classes']), name_group=len(summary['groups']) > 1)}."
    searched = effort.get("searched")
    if searched and effort["best_response"] == searched["strategy"]:
        return f"{reason} {effect_on_requester(searched)}"
    return reason


def _the_only_equilibrium(summary: EquilibriaSummary) -> str:
    """A search may have missed an equilibrium, so it can speak only of those that it found."""
    if summary["coverage"] == "exhaustive":
        return "the only equilibrium"
    return "the only equilibrium found"


def _bonuses_that_leave_only_effort(summary: EquilibriaSummary) -> str:
    low = summary["unique_bonus"]
    high = summary["unique_bonus_to"]
    if low is None:
        return "No bonus is shown to make effort the only equilibrium."
    opening = f"Effort is {_the_only_equilibrium(summary)} at bonuses"
    if high is None:
        return f"{opening} above {money(low)}."
    return f"{opening} between {money(low)} and {money(high)}."


def _tally(result: Result) -> str:
    """Only a candidate that holds is called an equilibrium, or called stable."""
    pure = result.tables["equilibria"]
    mixed = result.tables["mixed"]
    holding_pure = int((pure["verdict"] == "holds").sum())
    holding_mixes = mixed[mixed["verdict"] == "holds"]
    stable_mixes = int(holding_mixes["stable"].sum())
    counts = {"pure": holding_pure, "stable mixed": stable_mixes, "unstable mixed": len(holding_mixes) - stable_mixes}

    holding = sum(counts.values())
    kinds = series(f"{count:,} {kind}" for kind, count in counts.items() if count)
    if holding == 0:
        sentence = "No equilibrium is shown to hold"
    else:
        sentence = f"{kinds} {'equilibrium holds' if holding == 1 else 'equilibria hold'}"
    inconclusive = len(pure) + len(mixed) - holding
    if inconclusive:
        verb = "is" if inconclusive == 1 else "are"
        sentence += f", and {counted(inconclusive, 'candidate')} {verb} inconclusive"
    return f"{sentence}."


def _coverage(summary: EquilibriaSummary) -> str:
    total = summary["profiles_total"]
    ways = "ways to divide the workers among the strategies"
    if summary["coverage"] == "exhaustive":
        return f"All {total:,} {ways} were tried."
    whole = f"the {total:,}" if total else "the countless"
    tried = f"{summary['profiles_covered']:,} of {whole} {ways}"
    if summary["coverage"] == "dominant":
        return f"Effort paid best wherever it was tried, which was in {tried}. That it does in the rest is inferred."
    return f"The search tried {tried}, so it may have missed some."


def _what_was_checked(summary: EquilibriaSummary) -> str:
    # Only a group that has no choice can play `uninformative`, so no verdict is checked against it.
    choices = [strategy for strategy in summary["strategies"] if strategy != "uninformative"]
    return what_verdicts_cover({**summary, "strategies": choices})


def _rows(equilibria: list[Listed]) -> list[ShownRow]:
    rows: list[ShownRow] = []
    for number, equilibrium in enumerate(equilibria, 1):
        accuracy = equilibrium.row["label_accuracy"]
        rows.append(
            {
                "#": number,
                "the crowd": equilibrium.who,
                "kind": equilibrium.kind,
                "verdict": equilibrium.row["verdict"],
                "pay": money(equilibrium.row["pay"]),
                "labels right": None if math.isnan(accuracy) else f"{accuracy:.0%}",
            }
        )
    return rows


def _next_step(summary: EquilibriaSummary) -> NextStep | None:
    if summary["effort"]["verdict"] == "fails":
        return on_same_scenario(summary, "see what it would take to buy effort", "run")
    if summary["effort"]["verdict"] == "inconclusive" and (needed := summary["effort"]["replications_needed"]):
        return on_same_scenario(summary, "settle whether effort holds", "run", [f"equilibrium.replications={needed}"])
    if summary["only_effort"] == "holds":
        return on_same_scenario(summary, "see which mechanism buys effort most cheaply", "compare")
    return on_same_scenario(summary, "see which equilibrium a crowd reaches", "basins")


# The report


def _reason(result: Result, equilibria: list[Listed]) -> Section:
    paragraphs = [WHAT_IS_AN_EQUILIBRIUM, *_effort_against_its_rivals(equilibria), _PURE_AND_MIXED]
    if not all(equilibrium.holds for equilibrium in equilibria):
        paragraphs.append(_INCONCLUSIVE)
    if len(equilibria) < len(result.tables["equilibria"]) + len(result.tables["mixed"]):
        paragraphs.append("This table is a selection. The tables equilibria.csv and mixed.csv below have every row.")
    rows = [
        {**row, "pay less costs": money(equilibrium.row["utility"])}
        for row, equilibrium in zip(_rows(equilibria), equilibria, strict=True)
    ]
    return Section("The equilibria", paragraphs, rows)


def _effort_against_its_rivals(equilibria: list[Listed]) -> list[str]:
    """A paragraph on whether workers would prefer another equilibrium, if effort is one of several."""
    holding = [equilibrium for equilibrium in equilibria if equilibrium.holds and not equilibrium.is_unstable_mix]
    effort = next((equilibrium for equilibrium in holding if equilibrium.who == "all effort"), None)
    rivals = [equilibrium for equilibrium in holding if equilibrium is not effort]
    if effort is None or not rivals:
        return []
    best = max(rivals, key=lambda equilibrium: equilibrium.row["utility"])
    comparison = (
        f"When everyone makes an effort, a worker earns {money(effort.row['utility'])} a label after costs. "
        f"Of the other equilibria below at which a crowd could stay, the best for workers is “{best.who}”, "
        f"in which they earn {money(best.row['utility'])}."
    )
    if best.row["utility"] > effort.row["utility"]:
        return [f"{comparison} Workers who could agree on what to do would therefore have reason to choose that."]
    return [comparison]


def _search_section(summary: EquilibriaSummary) -> Section:
    precision = summary["settings"]["equilibrium"]
    paragraphs = [
        f"{_coverage(summary)} Each way got a few simulated batches, and more for as long as it had not failed. "
        f"A pure equilibrium holds only if it passes on {precision['replications']:,} fresh batches, "
        f"at {precision['confidence']:.0%} confidence."
    ]
    total = summary["profiles_total"]
    if summary["coverage"] != "exhaustive" and total and total <= limits.REPEATS:
        paragraphs.append(f"{option('exhaustive', True)} tries them all.")
    if summary["ruled_out"]:
        paragraphs.append(
            f"Some strategies were ruled out, because another paid better wherever it was tried: {_ruled_out(summary)}."
        )
    return Section("How far the search went", paragraphs)


def _ruled_out(summary: EquilibriaSummary) -> str:
    parts = []
    for group, strategies in summary["ruled_out"].items():
        part = series(short(strategy) for strategy in strategies)
        if len(summary["groups"]) > 1:
            part += f" for {group}"
        parts.append(part)
    return "; ".join(parts)
