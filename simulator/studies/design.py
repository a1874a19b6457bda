"""The `design` command: the cheapest plan under which a crowd makes an effort and the answers are accurate enough."""

from simulator.planning.design.advice import advise
from simulator.planning.design.cautions import about_default_gold_cost, about_winner
from simulator.planning.design.outputs import design_summary, design_tables, design_texts, rerun_options
from simulator.planning.design.presets import (
    Presets,
    as_pay_would_run,
    usable_in_a_real_job,
    with_copies_for_any_preset,
)
from simulator.planning.design.terms import DEFAULT_MAX_LABELS, Goal, Terms
from simulator.runner import Progress, Runner
from simulator.scenario.private_costs import require_known_costs
from simulator.scenario.scenario import ScenarioSource, load
from simulator.store.result import Result
from simulator.studies.common import result_of
from simulator.studies.presets import Names, joined, parts_of, skipped_warnings, under_all_presets


def design(
    scenario: ScenarioSource = "baseline",
    *,
    accuracy: float,
    gold_cost: float | None = None,
    fee: float = 0.0,
    wage: float | None = None,
    seconds: float | None = None,
    max_labels: int = DEFAULT_MAX_LABELS,
    waves: bool = False,
    currency: str | None = None,
    unique: bool = False,
    mechanisms: Names = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Find the cheapest plan under which effort pays, and a share `accuracy` of the answers are right.

    A plan chooses a qualification test, the number of workers, the labels on each task, the mechanism, the gold, and
    the threshold, cap and size of the bonus.

    Fixed pay never falls below `wage` an hour at `seconds` a label, and `fee` is a share added to all pay. Each gold
    task costs `gold_cost`. No worker gives more than `max_labels` labels. With `waves`, a task may get more labels only
    where its workers disagree. With `unique`, effort must be the only equilibrium. `currency` is the symbol or name
    that goes with each amount in the rule for workers.
    """
    scenario = load(scenario)
    require_known_costs(scenario.game, "design")
    runner = Runner(jobs, progress)
    goal = Goal(accuracy, unique, waves)
    price_of_gold = scenario.game.default_gold_cost if gold_cost is None else gold_cost
    terms = Terms(price_of_gold, fee, wage, seconds, max_labels, currency)
    terms.require_enough_workers(scenario)

    payable = as_pay_would_run(scenario)
    presets = Presets(*under_all_presets(with_copies_for_any_preset(payable), mechanisms))
    if mechanisms is None:
        presets = usable_in_a_real_job(presets)
    advice = advise(payable, presets, goal, terms, runner)

    warnings = about_winner(advice) + skipped_warnings(presets.skipped)
    if gold_cost is None:
        warnings += about_default_gold_cost(terms, presets)
    return result_of(
        "design",
        scenario,
        summary=design_summary(advice, scenario),
        tables=design_tables(advice),
        warnings=warnings,
        options={**rerun_options(advice), "mechanisms": joined(mechanisms)},
        texts=design_texts(advice),
        parts=parts_of(presets.usable),
    )
