"""The answer of `design`: the cheapest plan and how to set it up, or why there is none."""

from pathlib import Path
from typing import cast

from simulator.currency import in_currency
from simulator.report.story import NextStep, Section, Story
from simulator.report.words import design_reasons
from simulator.report.words.design_plan import reference_of, setup_table, total
from simulator.report.words.phrases import doing, money, series
from simulator.spelling import option
from simulator.store.result import Result
from simulator.summaries.design import DesignSummary, WinnerRow

# A judgement: where this share of the starts ended in effort, they are not what explains a fragile plan.
_NEARLY_ALL_STARTS = 0.9


def story(result: Result) -> Story:
    summary = cast(DesignSummary, result.summary)
    winner = summary["winner"]
    if winner is None:
        return Story(_no_plan(summary), sections=[design_reasons.what_was_asked(summary)])

    sections = [
        design_reasons.what_was_asked(summary),
        design_reasons.why_effort_pays(summary, winner),
        design_reasons.the_cost(summary, winner),
        *design_reasons.the_alternatives(summary, winner),
        _for_workers(result.texts["rule.txt"]),
    ]
    answer = [_headline(summary, winner), *_guessers(winner), *_what_waves_would_save(summary, winner)]
    if summary.get("fragile"):
        answer += _advice_on_adaptive_workers(summary)
    return Story(answer, setup_table(summary, winner), sections=sections, next_step=_how_to_pay(summary, winner))


def _no_plan(summary: DesignSummary) -> list[str]:
    target = design_reasons.target(summary)
    best = f"The most accurate plan tried reaches {summary['best_accuracy']:.1%}."
    if summary["accuracy"] > summary.get("ceiling", 1):
        return [
            f"No plan reaches {target} accuracy. Some tasks mislead everyone, so this crowd's ceiling is "
            f"{summary['ceiling']:.1%}, however many labels are bought.",
            f"{best} Ask for less, or have an expert check the least sure answers.",
        ]

    equilibrium = "the only equilibrium" if summary["unique"] else "an equilibrium"
    none_with_effort = f"No plan reaches {target} accuracy with effort as {equilibrium}. {best}"
    if "commonest_fault" not in summary:  # older folders give the reasons only in their table
        return [none_with_effort, "rejected.csv says why each plan fell."]
    if summary["commonest_fault"] is None:
        return [f"No plan reaches {target} accuracy. {best}"]
    cause = f"Of the plans that are accurate enough, most fall because {summary['commonest_fault']}."
    return [none_with_effort, cause, *_advice_on_adaptive_workers(summary)]


def _advice_on_adaptive_workers(summary: DesignSummary) -> list[str]:
    opponents = summary["settings"].get("opponents") or {}
    if not opponents.get("adaptive") or not opponents.get("sees_features", True):
        return []
    hidden = option("overrides", ["opponents.sees_features=false"])
    return [f"Adaptive workers are taken to see the tasks' features. If yours cannot, give {hidden}."]


def _headline(summary: DesignSummary, winner: WinnerRow) -> str:
    cost_per_task = in_currency(money(winner["cost_per_task"]), summary.get("currency"))
    headline = (
        f"The cheapest plan that reaches {design_reasons.target(summary)} costs {total(summary, winner['cost'])}, "
        f"or {cost_per_task} a task, and pays by the rule {winner['preset']}. "
        f"Careful work pays best under it, and {design_reasons.confirmed_accuracy(summary)}."
    )
    if summary.get("fragile"):
        return f"This plan is fragile, as was every plan tried: {_cause_of_fragility(summary)}. {headline}"
    return headline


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


def _guessers(winner: WinnerRow) -> list[str]:
    if not winner.get("guessing"):
        return []
    return [f"The bonus is not meant for the few hired from '{winner['guessing']}', who are counted as guessing."]


def _what_waves_would_save(summary: DesignSummary, winner: WinnerRow) -> list[str]:
    if summary.get("waves", True):  # older folders did not weigh them
        return []
    in_waves = summary["in_waves"]
    with_waves = f"Buying more labels only where workers disagree ({option('waves', True)})"
    if in_waves is None:
        return [f"{with_waves} would save nothing here."]
    return [f"{with_waves} would save about {total(summary, winner['cost'] - in_waves['cost'])}."]


def _for_workers(rule: str) -> Section:
    introduction = "A bonus that nobody knows of buys no effort. Show the workers this text, rule.txt, beforehand."
    return Section("What to tell the workers", [introduction, *filter(None, rule.splitlines())])


def _how_to_pay(summary: DesignSummary, winner: WinnerRow) -> NextStep:
    options: dict[str, object] = {"scenario": Path("winner.yaml")}
    for keyword in summary.get("pay_needs") or []:
        is_bought_later = keyword == "gold" and reference_of(winner) == "audited"
        if not is_bought_later:
            options[keyword] = f"{keyword.upper()}.csv"
    options["fee"] = summary.get("fee") or None
    if winner.get("lead"):
        return NextStep("see after each wave which tasks need more labels", "pay", ["LABELS.csv"], options)
    options["bonus"] = f"{winner['bonus']:g}"
    return NextStep("pay the workers, who must have seen rule.txt before they start", "pay", ["LABELS.csv"], options)
