"""What `design` found, in words."""

from typing import cast

from simulator.report.story import Story
from simulator.report.words.phrases import cell, counted, doing, series
from simulator.spelling import command_line, option
from simulator.store.result import Result
from simulator.summaries.design import CheaperButFragile, DesignSummary, LeavingOut, PlanRow, ReachSummary

_SHOWN_PLANS = 6
_SHOWN_COLUMNS = ["preset", "overlap", "copies", "gold", "bonus", "accuracy", "cost_per_task"]
# A judgement: where this share of the starts ended in effort, they are not what explains a fragile plan.
_NEARLY_ALL_STARTS = 0.9


def story(result: Result) -> Story:
    summary = cast(DesignSummary, result.summary)
    notes = []
    caveat = summary.get("accuracy_caveat")
    if caveat:
        notes.append(caveat)

    winner = summary["winner"]
    if winner is None:
        return Story([_no_plan(summary)], notes=notes)

    answer = _recommendation(summary, winner)
    answer.append("Tell the workers beforehand, since an unannounced bonus buys no effort:")
    answer.append(" ".join(result.texts["rule.txt"].splitlines()))

    shown = result.tables["designs"].head(_SHOWN_PLANS)[_SHOWN_COLUMNS]
    table = shown.rename(columns={"cost_per_task": "cost a task"}).to_dict("records")
    if "reach" in summary:  # the oldest folders tried no starts, and do not record what `pay` needs
        if len(table) > 1:
            notes.append("Only the first plan was tried from random starts.")
        notes.append(_how_to_pay(summary, winner))
    if not summary["unique"]:
        notes.append(f"Other equilibria may remain; {option('unique', True)} rules them out.")
    return Story(answer, table, notes)


def _no_plan(summary: DesignSummary) -> str:
    target = _target(summary)
    best = f"The most accurate plan tried reaches {summary['best_accuracy']:.1%}."
    if summary["accuracy"] > summary.get("ceiling", 1):
        return (
            f"No plan reaches {target} accuracy. Some tasks mislead everyone, so this crowd's ceiling is "
            f"{summary['ceiling']:.1%}, however many labels are bought. {best} Ask for less, or have an expert check "
            "the least sure answers."
        )

    equilibrium = "the only equilibrium" if summary["unique"] else "an equilibrium"
    none_with_effort = f"No plan reaches {target} accuracy with effort as {equilibrium}. {best}"
    if "commonest_fault" not in summary:  # older folders give the reasons only in their table
        return f"{none_with_effort} rejected.csv says why each plan fell."
    if summary["commonest_fault"] is None:
        return f"No plan reaches {target} accuracy. {best}"
    return f"{none_with_effort} Of the plans that are accurate enough, most fall because {summary['commonest_fault']}."


def _recommendation(summary: DesignSummary, winner: PlanRow) -> list[str]:
    """The paragraphs on the winner, and on the alternatives that a reader would ask about."""
    opening = f"{_plan(summary, winner)} {_evidence(summary)}"
    is_fragile = summary.get("fragile")
    if is_fragile:
        opening = f"This plan is fragile, as was every plan tried: {_cause_of_fragility(summary)}. {opening}"
    paragraphs = [opening]

    leaving_out = summary.get("leaving_out")
    if leaving_out is not None:
        paragraphs.append(_leaving_out(leaving_out, winner["preset"]))
    cheaper = summary.get("cheaper_but_fragile")
    if cheaper is not None and not is_fragile:
        paragraphs.append(_cheaper_but_fragile(cheaper))
    return paragraphs


def _cause_of_fragility(summary: DesignSummary) -> str:
    reach = summary["reach"]
    assert reach is not None
    if reach["fault"] and reach["to_effort"] >= _NEARLY_ALL_STARTS * reach["starts"]:
        return reach["fault"]
    if not reach["other_ends"]:
        return "crowds may not settle on effort, and waver"
    commonest_end = next(iter(reach["other_ends"]))
    class_count = len(summary["classes"])
    activities = [doing(strategy, class_count) for strategy in commonest_end.split(" + ") if strategy != "others"]
    return f"crowds may not settle on effort, and end up {series(activities)}"


def _plan(summary: DesignSummary, winner: PlanRow) -> str:
    return (
        f"The cheapest plan that reaches {_target(summary)} is {winner['preset']}, with {_labelling(winner)}. "
        f"It costs {cell(winner['cost_per_task'])} a task, or {_batch_cost(winner)}."
    )


def _labelling(winner: PlanRow) -> str:
    if winner["overlap"] > 0 and winner["copies"] > 1:
        labelling = f"{winner['overlap']:.0%} of tasks labelled {winner['copies']} times"
    else:
        labelling = "each task labelled once"
    if winner["gold"] > 0:
        labelling += f" and {counted(winner['gold'], 'gold task')}"

    # Only gold that goes to every worker adds labels beyond those of the overlap.
    labels_from_overlap = 1 + winner["overlap"] * (winner["copies"] - 1)
    if winner["labels_per_task"] > labels_from_overlap + 1e-6:
        labelling += f" that each of {winner['workers']:,} workers labels"
    return labelling


def _batch_cost(winner: PlanRow) -> str:
    totals = {
        "fixed pay": winner.get("fixed_total"),
        "bonuses": winner.get("bonus_total"),
        "fees": winner.get("fee_total"),
        "gold": winner.get("gold_total"),
    }
    parts = [f"{total:,.2f} in {name}" for name, total in totals.items() if total]
    cost = f"{winner['cost']:,.2f} a batch"
    if len(parts) > 1:
        cost += f": {series(parts)}"
    return cost


def _evidence(summary: DesignSummary) -> str:
    sentences = [f"On fresh random numbers, effort holds and {_confirmed_accuracy(summary)}."]
    reach = summary.get("reach")
    if reach is not None:
        sentences.append(_starts(reach))
    if summary["unique"]:
        # The oldest folders, which have no starts, checked a list of profiles and did not search for equilibria.
        sentences.append("Every other profile fails." if reach is None else "No other equilibrium was found.")
    return " ".join(sentences)


def _confirmed_accuracy(summary: DesignSummary) -> str:
    confirmation = summary["confirmation"]
    assert confirmation is not None
    accuracy = f"{confirmation['accuracy']:.1%} of answers are right"
    if summary["settings"]["tasks"].get("fitted_on_gold") == 0:
        return f"at most {accuracy}"
    if summary.get("accuracy_caveat"):
        return f"{accuracy} ({confirmation['accuracy_low']:.0%} to {confirmation['accuracy_high']:.0%})"
    return accuracy


def _starts(reach: ReachSummary) -> str:
    if reach["dominant"]:
        return "Effort was the best reply to every crowd tried, so where a crowd starts does not matter."
    return f"Best response ended in effort from {reach['to_effort']} of {reach['starts']} random starts."


def _leaving_out(choice: LeavingOut, preset: str) -> str:
    names = series(repr(name) for name in choice["groups"])
    groups = f"{names} ({counted(choice['workers'], 'worker')})"
    if choice["other_cost"] is None:
        other_outcome = f"gave no plan under {preset}"
    else:
        other_outcome = f"would cost about {choice['other_cost']:,.2f} or more under {preset}"

    if not choice["left_out"]:
        return f"Keeping {groups} was cheaper than leaving them out, which {other_outcome}."
    return (
        f"Leaving out {groups} was cheaper than buying their effort, which {other_outcome}. Such workers can be found "
        "only after they have labelled, and this plan does not count that cost: run crowdeq pay on an earlier batch, "
        "and bar those in its blocklist.csv. If they stay, or others like them join, the answers are at best "
        f"{choice['accuracy_with_everyone']:.1%} right."
    )


def _cheaper_but_fragile(cheaper: CheaperButFragile) -> str:
    return (
        f"rejected.csv has {counted(cheaper['count'], 'cheaper, fragile plan')}. "
        f"The cheapest is {cheaper['preset']} at {cheaper['cost']:,.2f}, but {cheaper['reason']}."
    )


def _how_to_pay(summary: DesignSummary, winner: PlanRow) -> str:
    options = {"scenario": "winner.yaml", "bonus": f"{winner['bonus']:g}"}
    if summary["fee"] > 0:
        options["fee"] = f"{summary['fee']:g}"
    instruction = command_line("pay", [], options)
    if summary["pay_needs"]:
        instruction += f", with that batch's {series(option(keyword) for keyword in summary['pay_needs'])}"

    sentences = [f"When the labels come back, give {instruction}."]
    if winner["fixed_pay"] > 0:
        sentences.append("The fixed pay is the reward that you set on the platform.")
    return " ".join(sentences)


def _target(summary: DesignSummary) -> str:
    return f"{summary['accuracy'] * 100:g}%"
