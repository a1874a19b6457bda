"""The cheapest plan under which a crowd comes to make an effort and the answers are accurate enough."""

from typing import Any

from simulator.equilibrium.verdict import interval_warnings
from simulator.errors import require
from simulator.market.game import Game
from simulator.planning.accuracy import caveat, ceiling
from simulator.planning.design.announcement import announcement
from simulator.planning.design.crowds import Hired, crowds
from simulator.planning.design.options import has_features
from simulator.planning.design.plan import COLUMNS, Terms
from simulator.planning.design.search import Search, Winner
from simulator.planning.design.starts import Reach, reach
from simulator.planning.design.trials import Demand, Trials
from simulator.runner import Progress, Runner
from simulator.scenario.scenario import Scenario, ScenarioSource, load
from simulator.store.frames import frame
from simulator.store.result import Result
from simulator.studies.common import Names, mechanisms_option, parts_of, result_of, skipped_warnings, under_all_presets


def design(
    scenario: ScenarioSource = "baseline",
    *,
    accuracy: float,
    gold_cost: float | None = None,
    fee: float = 0.0,
    wage: float | None = None,
    seconds: float | None = None,
    unique: bool = False,
    mechanisms: Names = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Search workers, mechanism, overlap, copies, gold and bonus. With `unique`, effort must be the only equilibrium.

    Fixed pay never falls below `wage` an hour at `seconds` a label, and `fee` is a share added to all pay.
    """
    scenario, runner = load(scenario), Runner(jobs, progress)
    require(0 < accuracy <= 1, f"--accuracy is a share of tasks: write 0.95 for 95%, not {accuracy:g}.")
    if scenario.settings.tasks.joint:
        raise scenario.draft.refuse("tasks.joint", "such tasks have no truth, so no accuracy. Remove this key.")
    counted_at = 10 * max(group.cost for group in scenario.settings.workers) if gold_cost is None else gold_cost
    terms, payable = Terms(counted_at, fee, wage, seconds), _spelled_out(scenario)
    presets, warnings = _presets(payable, mechanisms)
    hired = crowds(payable)
    search = Search(hired, presets.values(), Trials(runner, accuracy, unique), terms)
    winner = search.winner()
    if gold_cost is None and any(preset.game.mechanism.needs_gold for preset in presets.values()):
        warnings.append(
            f"A gold task is counted at {counted_at:g}, ten times the cost of effort. Set it with --gold-cost."
        )
    plans = [winner.plan, *([] if unique else search.untried(winner))] if winner else []
    tables = {
        "designs": frame((plan.row() | {"tested": plan is plans[0]} for plan in plans), [*COLUMNS, "tested"]),
        "rejected": frame(search.rejected(winner), [*COLUMNS, "reason"]),
    }
    measured = [found for crowd in hired for found in crowd.accuracies.values()]
    summary = {
        "accuracy": accuracy,
        "gold_cost": counted_at,
        "fee": fee,
        "wage": wage,
        "seconds": seconds,
        "unique": unique,
        "winner": winner and winner.plan.row(),
        "confirmation": winner and _confirmation(winner),
        "fragile": winner and winner.demand is Demand.HOLDS,
        "reach": winner and _reach(search, winner),
        "leaving_out": winner and _leaving_out(search, winner, hired),
        "pay_needs": winner and _pay_needs(winner.plan.scenario.game),
        "best_accuracy": max(found.value for found in measured),
        "ceiling": ceiling(scenario, measured).value,
        "accuracy_caveat": caveat(scenario),
    }
    texts = {}
    if winner:
        warnings = [*_cautions(winner), *warnings]
        texts = {"winner.yaml": _winner_file(winner), "rule.txt": announcement(winner.plan)}
    flags = {
        "--accuracy": accuracy,
        "--gold-cost": counted_at,
        "--fee": fee or None,
        "--wage": wage,
        "--seconds": seconds,
    }
    options = [word for flag, value in flags.items() if value is not None for word in (flag, str(value))]
    options += ["--unique"] * unique + mechanisms_option(mechanisms)
    return result_of("design", scenario, summary, tables, warnings, options, texts, parts_of(presets))


def _spelled_out(scenario: Scenario) -> Scenario:
    """With every key on whose default the simulator and `pay` differ, so that what is priced is what is paid."""
    chosen = scenario.settings.mechanism
    keys = {"prior": scenario.to_dict()["tasks"]["prior"], "min_labels": 1, "few_labels": "lowest"}
    return scenario.changed({f"mechanism.{key}": value for key, value in keys.items() if getattr(chosen, key) is None})


def _presets(scenario: Scenario, names: Names) -> tuple[dict[str, Scenario], list[str]]:
    """Those to try, and warnings about the rest. The copies are still to be chosen, so they rule none out."""
    copies = max(scenario.settings.assignment.copies, min(3, scenario.game.worker_count))
    presets, skipped = under_all_presets(scenario.changed({"assignment.copies": copies}), names)
    if names is None:
        skipped |= {name: reason for name, preset in presets.items() if (reason := _unusable(preset.game))}
    return {name: preset for name, preset in presets.items() if name not in skipped}, skipped_warnings(skipped)


def _unusable(game: Game) -> str | None:
    """Why a real job would lack what `pay` needs for it."""
    if not has_features(game) and any(reference.needs_features for reference in game.mechanism.references):
        return "no machine can be trained on tasks without features that predict them."
    if game.mechanism.score.uses_model and not game.world.shortcut:
        return "there is no model to score against, without a shortcut block."
    return None


def _confirmation(winner: Winner) -> dict[str, Any]:
    found = winner.confirmation
    return {
        "seed": found.plan.effort.game.seed,
        "accuracy": found.accuracy.value,
        "accuracy_low": found.accuracy.low,
        "accuracy_high": found.accuracy.high,
        "least_utility": found.least_utility,
        "bonus_total": found.plan.row()["bonus_total"],
    }


def _reach(search: Search, winner: Winner) -> dict[str, Any]:
    trials, plan = search.trials, winner.plan
    fault = search.faults.get(plan.option) if winner.demand is Demand.HOLDS else None
    match winner.demand:
        case Demand.REACHED:
            found = trials.reach(plan)
        case Demand.DOMINANT:
            found = Reach([], 0, dominant=True)
        case Demand.HOLDS:
            found = reach(trials.runner.table(plan.scenario), stop_early=False)
    return {
        "starts": len(found.endings),
        "to_effort": len(found.endings) - found.lost.total(),
        "other_ends": dict(found.lost.most_common()),
        "dominant": found.dominant,
        "fault": fault and fault.reason,
    }


def _leaving_out(search: Search, winner: Winner, hired: list[Hired]) -> dict[str, Any] | None:
    """The winner against the other choice: hiring everyone or, if it does that, leaving the least skilled out."""
    if len(hired) == 1:
        return None
    option, everyone = winner.plan.option, hired[0]
    other = search.least_cost(option.preset, [everyone] if option.crowd.left_out else hired[1:])
    names = option.crowd.left_out or (other[0].crowd if other else hired[1]).left_out
    return {
        "groups": list(names),
        "workers": sum(group.count for group in everyone.scenario.game.groups if group.name in names),
        "left_out": bool(option.crowd.left_out),
        "other_cost": other and max(other[1], winner.plan.cost),
        "accuracy_with_everyone": everyone.measure(search.trials.runner, (option.overlap, option.copies))[0].value,
    }


def _pay_needs(game: Game) -> list[str]:
    """What `pay` must be given besides the labels, to score them as they were scored here."""
    mechanism = game.mechanism
    trains = any(r.needs_features or (r.needs_estimate and has_features(game)) for r in mechanism.references)
    model = mechanism.score.uses_model and game.world.shortcut and game.world.shortcut.known != "none"
    needs = {"gold": mechanism.needs_gold, "features": trains, "model_answers": model}
    return [name for name, needed in needs.items() if needed]


def _cautions(winner: Winner) -> list[str]:
    plan = winner.plan
    found = plan.scenario.warnings + interval_warnings([winner.confirmation.plan.effort])
    if winner.demand is Demand.DOMINANT:
        found.append(
            "So few of each worker's labels are checked that luck weighs heavily: effort pays best on average, but "
            "many workers would not learn that from their pay. Try shared_gold, or fewer workers."
        )
    if plan.scenario.game.mechanism.correction == "oracle":
        found.append(
            "This plan rests on the workers' true error rates (correction: oracle), so pay cannot carry it out."
        )
    return found


def _winner_file(winner: Winner) -> str:
    names = " ".join(", ".join(winner.plan.option.crowd.left_out).split())
    note = f"# Left out: {names}. Keep such workers from the batch, by the blocklist.csv of crowdeq pay.\n"
    return note * bool(names) + winner.plan.scenario.to_yaml()
