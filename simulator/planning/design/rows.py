"""Plans as the rows of designs.csv and rejected.csv. A plan that fell early has only the first few columns."""

from simulator.planning.design.plan import Plan
from simulator.planning.design.setups import Setup
from simulator.planning.design.workforces import Coverage, Workforce
from simulator.summaries.design import CoverageRow, PlanRow, SetupRow

COLUMNS = [
    "preset", "overlap", "copies", "gold", "bonus", "fixed_pay", "pay_per_label", "pay_spread",
    "labels_per_task", "accuracy", "cost_per_task", "cost",
    "fixed_total", "bonus_total", "fee_total", "gold_total", "workers", "left_out",
]  # fmt: skip


def coverage_row(workforce: Workforce, coverage: Coverage) -> CoverageRow:
    accuracy = workforce.accuracies.get(coverage)
    return {
        "overlap": coverage.overlap,
        "copies": coverage.copies,
        "labels_per_task": 1 + coverage.extra_labels_per_task,
        "accuracy": None if accuracy is None else accuracy.value,
        "workers": workforce.scenario.game.worker_count,
        "left_out": ", ".join(workforce.left_out) if workforce.left_out else None,
    }


def setup_row(setup: Setup) -> SetupRow:
    tasks = setup.workforce.scenario.game.world.tasks
    return {
        **coverage_row(setup.workforce, setup.coverage),
        "labels_per_task": setup.label_count / tasks,  # which also counts the labels on shared gold
        "preset": setup.preset,
        "gold": setup.gold,
    }


def plan_row(plan: Plan) -> PlanRow:
    labels = plan.setup.label_count
    return {
        **setup_row(plan.setup),
        "bonus": plan.bonus,
        "fixed_pay": plan.fixed_pay,
        "pay_per_label": plan.pay_per_label,
        "pay_spread": plan.bonus * plan.effort.measurement.spread,
        "cost_per_task": plan.cost / plan.effort.game.world.tasks,
        "cost": plan.cost,
        "fixed_total": plan.fixed_pay * labels,
        "bonus_total": plan.bonus_total,
        "fee_total": plan.terms.fee * plan.pay_per_label * labels,
        "gold_total": plan.terms.gold_cost * plan.setup.gold,
    }
