"""The sections of `design`'s report that say why its plan works, what it costs, and what lost to it."""

from simulator.report.story import Section, ShownRow
from simulator.report.words.design_plan import labelling, per_label, total
from simulator.report.words.mechanisms import describe_preset
from simulator.report.words.phrases import counted, money, series
from simulator.report.words.setup import the_crowd, what_was_checked
from simulator.spelling import option
from simulator.summaries.design import DesignSummary, GroupPay, LeavingOut, ReachSummary, WinnerRow


def target(summary: DesignSummary) -> str:
    return f"{summary['accuracy'] * 100:g}%"


def confirmed_accuracy(summary: DesignSummary) -> str:
    confirmation = summary["confirmation"]
    assert confirmation is not None
    accuracy = f"{confirmation['accuracy']:.1%} of answers are right"
    if summary["settings"]["tasks"].get("fitted_on_gold") == 0:
        return f"at most {accuracy}"
    if summary.get("accuracy_caveat"):
        return f"{accuracy} (likely {confirmation['accuracy_low']:.0%} to {confirmation['accuracy_high']:.0%})"
    return accuracy


def what_was_asked(summary: DesignSummary) -> Section:
    settings = summary["settings"]
    job = (
        f"The job has {counted(settings['tasks']['count'], 'task')}, and {target(summary)} of the final answers must "
        "be right. Gold is a task whose true answer the requester has paid an expert for, and each is counted at "
        f"{per_label(summary, summary['gold_cost'])}."
    )
    if summary.get("wage") is not None:
        job += (
            f" The fixed reward must come to {total(summary, summary['wage'] or 0.0)} an hour, "
            f"at {summary['seconds']:g} seconds a label."
        )
    if summary.get("fee"):
        job += f" The platform adds a fee of {100 * summary['fee']:g}% to all pay."
    paragraphs = [job, f"Those who apply are taken to be like this crowd. {the_crowd(settings)}"]
    if caveat := summary.get("accuracy_caveat"):
        paragraphs.append(caveat)
    return Section("The set-up", paragraphs)


def why_effort_pays(summary: DesignSummary, winner: WinnerRow) -> Section:
    confirmation = summary["confirmation"]
    assert confirmation is not None
    paragraphs = [
        f"The pay rule is {winner['preset']}. {describe_preset(winner['preset'])} "
        "How well a worker does at this is their score.",
        "Effort holds if, when the others work carefully, no worker earns more by doing anything else, once the cost "
        "of their effort is counted. The plan was simulated again on random numbers that the search never saw. "
        f"Effort held, and {confirmed_accuracy(summary)}. {_what_was_checked(summary, winner)}",
    ]
    reach = summary.get("reach")
    if reach is not None:
        paragraphs.append(f"{_starts(reach)} {_other_equilibria(summary, reach)}".strip())
    groups = confirmation.get("groups", [])
    if groups:
        paragraphs.append(
            "The table gives the mean bonus for a label. For each group that tries, the bonus with effort exceeds the "
            "best without it by more than the effort costs."
        )
    return Section("The reason", paragraphs, [_group_row(group) for group in groups])


def _what_was_checked(summary: DesignSummary, winner: WinnerRow) -> str:
    settings = summary["settings"]
    return what_was_checked({**settings, "mechanism": {**settings["mechanism"], "cap": winner.get("cap")}})


def _starts(reach: ReachSummary) -> str:
    if reach["dominant"]:
        return "Effort pays best whatever the other workers do, so it does not matter how a crowd starts."
    return (
        "Simulated crowds were also started at random, and their workers left to switch to whatever paid best. "
        f"Of {reach['starts']} such crowds, {reach['to_effort']} ended in effort."
    )


def _other_equilibria(summary: DesignSummary, reach: ReachSummary) -> str:
    if summary["unique"]:
        return "A search found no other way of working in which a crowd could get stuck."
    if reach["dominant"]:
        return ""
    return f"A crowd may still get stuck in another way of working; {option('unique', True)} rules that out."


def _group_row(group: GroupPay) -> ShownRow:
    tries = group["plays"] == "effort"
    return {
        "group": group["name"],
        "hired": group["workers"],
        "bonus with effort": money(group["bonus"]) if tries else "counted as not trying",
        "best without": money(group["bonus_without_effort"]),
        "cost of effort": money(group["cost"]),
        "chance of no bonus in a batch": f"{group['no_bonus']:.0%}",
    }


def the_cost(summary: DesignSummary, winner: WinnerRow) -> Section:
    parts = {
        "fixed pay": winner.get("fixed_total"),
        "bonuses": winner.get("bonus_total"),
        "fees": winner.get("fee_total"),
        "gold": winner.get("gold_total"),
    }
    amounts = [f"{total(summary, money)} in {name}" for name, money in parts.items() if money]
    cost = f"The plan costs {total(summary, winner['cost'])}"
    sentences = [f"{cost}: {series(amounts)}." if len(amounts) > 1 else f"{cost}."]
    if winner.get("test_total"):
        sentences.append(f"The test accounts for {total(summary, winner['test_total'])} of that.")
    confirmation = summary["confirmation"]
    if confirmation is not None and "cost_low" in confirmation:
        low = total(summary, confirmation["cost_low"])
        high = total(summary, confirmation["cost_high"])
        sentences.append(f"Bonuses have luck in them, and nine simulated batches in ten cost between {low} and {high}.")
    return Section("The cost", [" ".join(sentences), *_yardsticks(summary, winner)])


def _yardsticks(summary: DesignSummary, winner: WinnerRow) -> list[str]:
    paragraphs = []
    if "effort_cost" in winner:
        paragraphs.append(
            f"The floor is {total(summary, winner['effort_cost'])}. That is what the effort on the plan's labels costs "
            "the workers, without gold and tests."
        )
    flat_cost = winner.get("flat_cost")
    if flat_cost is not None:
        flat_pay = (
            f"The same accuracy would cost {total(summary, flat_cost)} on flat pay, with no bonus, if workers went on "
            "trying as they did in the pilot. Nothing would then reward them for it."
        )
        if flat_cost < winner["cost"]:
            flat_pay += (
                f" The difference of {total(summary, winner['cost'] - flat_cost)} is the price of insuring against "
                "their ceasing to try."
            )
        paragraphs.append(flat_pay)
    return paragraphs


def the_alternatives(summary: DesignSummary, winner: WinnerRow) -> list[Section]:
    """A section on the plans that a reader would ask about, if there are any."""
    paragraphs = []
    if leaving_out := summary.get("leaving_out"):
        paragraphs.append(_whom_to_hire(summary, leaving_out, winner))
    if in_waves := summary.get("in_waves"):
        paragraphs.append(
            f"With {option('waves', True)}, a plan would cost about {total(summary, in_waves['cost'])}. "
            f"The labels on each task would be {labelling(in_waves)}."
        )
    cheaper = summary.get("cheaper_but_fragile")
    if cheaper is not None and not summary.get("fragile"):
        paragraphs.append(
            "A plan is fragile if effort holds under it, but a crowd may well do something else. "
            f"The search passed over {counted(cheaper['count'], 'cheaper, fragile plan')}. "
            f"The cheapest is {cheaper['preset']} at {total(summary, cheaper['cost'])}, but {cheaper['reason']}."
        )
    return [Section("The alternatives", paragraphs)] if paragraphs else []


def _whom_to_hire(summary: DesignSummary, choice: LeavingOut, winner: WinnerRow) -> str:
    groups = series(repr(name) for name in choice["groups"])
    other_outcome = f"gave no plan under {winner['preset']}"
    if choice["other_cost"] is not None:
        other_outcome = f"would cost about {total(summary, choice['other_cost'])} or more under {winner['preset']}"

    has_tests = "test_length" in winner  # older plans left groups out by a block list, at no cost
    selecting = f"a test that keeps out many of {groups}" if has_tests else f"a block list that keeps out {groups}"
    if not choice["left_out"]:
        return f"The plan hires anyone. Using {selecting} {other_outcome}."
    return (
        f"The plan has {selecting}. Hiring anyone {other_outcome}. With the same labels a task, the answers would "
        f"then be at best {choice['accuracy_with_everyone']:.1%} right."
    )
