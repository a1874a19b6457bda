"""A plan as the table from which a requester can set up the job. Older folders lack the newer keys."""

from simulator.currency import in_currency
from simulator.mechanism.presets import PRESETS
from simulator.report.story import ShownRow
from simulator.report.words.amounts import amount, rate
from simulator.report.words.phrases import counted
from simulator.summaries.design import DesignSummary, PlanRow, WinnerRow

_USE_OF_GOLD = {
    "shared_gold": "of the tasks, given to every worker",
    "gold": "of the tasks, mixed in with the others",
    "audited": "tasks, which pay draws afterwards",
}


def total(summary: DesignSummary, money: float) -> str:
    return in_currency(amount(money), summary.get("currency"))


def per_label(summary: DesignSummary, money: float) -> str:
    return in_currency(rate(money), summary.get("currency"))


def reference_of(plan: WinnerRow) -> str | None:
    preset = PRESETS.get(plan["preset"])
    return plan.get("reference") or (None if preset is None else preset.reference)


def setup_table(summary: DesignSummary, plan: WinnerRow) -> list[ShownRow]:
    """The last two rows are the yardsticks."""
    effort_cost = plan.get("effort_cost")
    flat_cost = plan.get("flat_cost")
    rows = {
        "tasks": f"{summary['settings']['tasks']['count']:,}",
        "workers": _workers(plan),
        "test": _test(summary, plan),
        "labels a task": labelling(plan),
        "gold": _gold(plan),
        "fixed reward": f"{per_label(summary, plan['fixed_pay'])} a label" if plan["fixed_pay"] else "none",
        "bonus": _bonus(summary, plan),
        "total with fees" if summary.get("fee") else "total": total(summary, plan["cost"]),
        "floor": None if effort_cost is None else f"{total(summary, effort_cost)}, the cost of the effort alone",
        "on flat pay": None if flat_cost is None else f"{total(summary, flat_cost)}, if workers tried without a bonus",
    }
    return [{"what": part, "the plan": choice} for part, choice in rows.items() if choice is not None]


def labelling(plan: PlanRow) -> str:
    copies = plan["copies"]
    if lead := plan.get("lead"):
        return f"{lead}, then more until an answer leads by {lead}; at most {copies}"
    if plan["overlap"] == 0 or copies == 1:
        return "1"
    if plan["overlap"] == 1:
        return f"{copies}"
    return f"{copies} on {plan['overlap']:.0%} of the tasks, and 1 on the rest"


def _workers(plan: WinnerRow) -> str | None:
    if "labels_per_worker" not in plan:
        return f"{plan['workers']:,}" if "workers" in plan else None
    return f"{plan['workers']:,}, who give about {counted(round(plan['labels_per_worker']), 'label')} each"


def _test(summary: DesignSummary, plan: WinnerRow) -> str | None:
    if "test_length" not in plan:
        return None
    if not plan["test_length"]:
        return "none"
    pay = per_label(summary, plan["test_pay"] or 0.0)
    return (
        f"{plan['test_length']} gold tasks at {pay}; {plan['pass_mark']} right to pass; "
        f"about {plan['applicants']:,} apply"
    )


def _gold(plan: WinnerRow) -> str:
    if plan["gold"] == 0:
        return "none, apart from the test" if plan.get("test_length") else "none"
    return f"{plan['gold']:,} {_USE_OF_GOLD.get(reference_of(plan) or '', 'of the tasks')}"


def _bonus(summary: DesignSummary, plan: WinnerRow) -> str:
    threshold = plan.get("threshold")
    cap = plan.get("cap")
    paid_on = "the score above its lowest" if threshold is None else f"the score above {threshold:g}"
    if cap is not None:
        paid_on += f", up to {cap:g}"
    return f"{per_label(summary, plan['bonus'])} a label × {paid_on}"
