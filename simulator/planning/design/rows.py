"""Plans as the rows of designs.csv and rejected.csv. A plan that fell early has only the first few columns."""

from simulator.planning.design.costs import applicants, effort_cost, pay_per_test_label
from simulator.planning.design.coverage import Coverage, Coverages
from simulator.planning.design.plan import Plan
from simulator.planning.design.setups import Setup
from simulator.summaries.design import CoverageRow, PlanRow, SetupRow

COLUMNS = [
    "preset", "overlap", "copies", "gold", "bonus", "fixed_pay", "pay_per_label", "pay_spread",
    "labels_per_task", "accuracy", "cost_per_task", "cost",
    "fixed_total", "bonus_total", "fee_total", "gold_total", "workers", "left_out",
    "lead", "threshold", "cap", "labels_per_worker", "guessing",
    "test_length", "pass_mark", "applicants", "test_pay", "test_total", "effort_cost",
]  # fmt: skip


def coverage_row(coverages: Coverages, coverage: Coverage) -> CoverageRow:
    workforce = coverages.workforce
    test = workforce.test
    accuracy = coverages.accuracies.get(coverage)
    return {
        "overlap": coverage.overlap,
        "copies": coverage.copies,
        "lead": coverage.lead,
        "labels_per_task": coverages.labels_per_task(coverage),
        "accuracy": None if accuracy is None else accuracy.value,
        "test_length": 0 if test is None else test.length,
        "pass_mark": None if test is None else test.pass_mark,
        "left_out": ", ".join(workforce.names(workforce.left_out)) or None,
    }


def setup_row(setup: Setup) -> SetupRow:
    workforce = setup.workforce
    return {
        **coverage_row(setup.coverages, setup.coverage),
        "labels_per_task": setup.label_count / setup.tasks,  # which also counts the labels on shared gold
        "preset": setup.preset,
        "gold": setup.gold,
        "workers": setup.workers,
        "labels_per_worker": setup.label_count / setup.workers,
        "applicants": applicants(setup),
        "guessing": ", ".join(workforce.names(workforce.guessing & (setup.counts > 0))) or None,
    }


def plan_row(plan: Plan) -> PlanRow:
    setup = plan.setup
    return {
        **setup_row(setup),
        "bonus": plan.bonus,
        "threshold": plan.threshold,
        "cap": plan.cap,
        "fixed_pay": plan.fixed_pay,
        "test_pay": None if setup.workforce.test is None else pay_per_test_label(setup.workforce, plan.terms),
        "pay_per_label": plan.pay_per_label,
        "pay_spread": plan.bonus * plan.effort.measurement.spread,
        "cost_per_task": plan.cost / setup.tasks,
        "cost": plan.cost,
        "fixed_total": plan.costs.fixed,
        "bonus_total": plan.costs.bonus,
        "fee_total": plan.costs.fees,
        "gold_total": plan.costs.gold,
        "test_total": plan.costs.test,
        "effort_cost": effort_cost(setup),
    }
