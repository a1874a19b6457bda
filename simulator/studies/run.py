"""Is effort an equilibrium in this scenario, and does the crowd get there?"""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, TypedDict, cast

import numpy as np

from simulator.arrays import Floats
from simulator.equilibrium.choices import searched_by_share
from simulator.equilibrium.closed_form import limit_critical_cost
from simulator.equilibrium.dynamics import History, end_state, play
from simulator.equilibrium.lead_curve import measure_curve
from simulator.equilibrium.prices import cost_limits_by_group, effort_price
from simulator.equilibrium.verdict import Check, interval_warnings
from simulator.errors import require
from simulator.market.game import Game
from simulator.mechanism.learners import from_estimator
from simulator.runner import Progress, Runner
from simulator.scenario.private_costs import has_private_costs
from simulator.scenario.scenario import Scenario, ScenarioSource, load
from simulator.store.frames import frame
from simulator.store.result import Result
from simulator.studies.common import Row, prefixed, result_of
from simulator.studies.payoffs import payoff_rows, profile_summary, searched_summary
from simulator.studies.private_costs import private_cost_summary, private_cost_warnings, require_measurable
from simulator.summaries.run import DynamicsSummary, GroupCosts, RunSummary

if TYPE_CHECKING:
    import pandas as pd


def run(
    scenario: ScenarioSource = "baseline",
    *,
    learner: Any = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Check each profile, price effort and run the dynamics. `learner` may be any scikit-learn regressor.

    Where workers have private costs, it also finds the shares of effort that are equilibria at the scenario's bonus.
    """
    scenario = load(scenario)
    if learner is not None:
        scenario = _with_regressor(scenario, learner)
    game = scenario.game
    if has_private_costs(game):
        require_measurable(scenario)

    runner = Runner(jobs, progress)
    effort, checks, history = _simulate(scenario, runner)
    summary = _summary(effort, checks, history)
    # Effort's verdict is given even where the scenario does not list it.
    judged = {check.profile.name: check for check in (effort, *checks)}
    warnings = scenario.warnings + interval_warnings(list(judged.values()))
    if has_private_costs(game):
        summary["private_costs"] = private_cost_summary(measure_curve(game, runner.run), game)
        warnings += private_cost_warnings(game)
    return result_of("run", scenario, summary, _tables(effort, checks, history), warnings)


def _with_regressor(scenario: Scenario, learner: Any) -> Scenario:
    from sklearn.base import is_regressor

    is_estimator = hasattr(learner, "get_params") and not isinstance(learner, type)
    require(
        is_estimator and is_regressor(learner),
        "learner must be a scikit-learn regressor, such as Ridge(): it is fitted to soft targets.",
    )
    return scenario.with_learner(from_estimator(learner, scenario.settings.seed))


def _simulate(scenario: Scenario, runner: Runner) -> tuple[Check, list[Check], History | None]:
    """The check of all-effort, the checks of the scenario's own profiles, and the dynamics if they have any rounds."""
    game = scenario.game
    wanted = [(scenario, profile) for profile in (game.profile("effort"), *scenario.profiles)]
    # The dynamics cannot be split among cores, so they run on one while the others check profiles.
    dynamics = [(play, game, game.dynamics.start)] if game.dynamics.rounds else []
    checks, histories = runner.checks("Simulating", wanted, alongside=dynamics)
    history = histories[0] if histories else None
    return checks[0], checks[1:], history


def _summary(effort: Check, checks: list[Check], history: History | None) -> RunSummary:
    game = effort.game
    price = effort_price(effort)
    return {
        "profiles": {check.profile.name: profile_summary(check) for check in checks},
        "critical_cost": price.critical_cost,
        "critical_cost_low": price.critical_cost_low,
        "critical_cost_high": price.critical_cost_high,
        "min_bonus": price.min_bonus,
        "min_bonus_low": price.min_bonus_low,
        "min_bonus_high": price.min_bonus_high,
        "min_pay": price.min_pay,
        "min_pay_low": price.min_pay_low,
        "min_pay_high": price.min_pay_high,
        "pay_spread": price.pay_spread,
        "leak_bits": price.leak_bits,
        "effort": profile_summary(effort),
        "groups": {group: cast(GroupCosts, asdict(costs)) for group, costs in cost_limits_by_group(effort).items()},
        "limit_critical_cost": limit_critical_cost(game),
        "verdict_if_free": _at_no_cost(effort).verdict,
        "labels_per_task": game.labels_per_task,
        "dynamics": dynamics_summary(game, history),
    }


def _at_no_cost(check: Check) -> Check:
    """The same scores, priced as if effort cost nobody anything."""
    groups = tuple(replace(group, cost=0.0) for group in check.game.groups)
    return replace(check, game=replace(check.game, groups=groups))


def dynamics_summary(game: Game, history: History | None) -> DynamicsSummary:
    """Where the crowd ended. With no history the dynamics were skipped, so it is still where it started."""
    if history is None:
        start = {strategy: game.dynamics.start.get(strategy, 0.0) for strategy in game.playable}
        return {"outcome": "skipped", "final": start, "end": None, "rounds_to_end": None}

    final = history.shares[-1]
    rounds_elsewhere = np.flatnonzero((history.shares != final).any(axis=1))
    return {
        "outcome": history.outcome,
        "final": _by_strategy(game, final),
        "hover": _by_strategy(game, history.hover(history.shares)),
        "end": end_state(history.free_shares[-1], game.names),
        "rounds_to_end": int(rounds_elsewhere[-1]) + 1 if len(rounds_elsewhere) else 0,
    }


def _by_strategy(game: Game, shares: Floats) -> dict[str, float]:
    return {strategy: shares[game.names.index(strategy)] for strategy in game.playable}


def _tables(effort: Check, checks: list[Check], history: History | None) -> dict[str, "Sequence[Row] | pd.DataFrame"]:
    world = effort.game.world
    tables = {
        "payoffs": [row for check in checks for row in payoff_rows(check)],
        "history": _history_table(effort.game, history),
        "rates": [row for check in checks for row in _rate_rows(check)],
    }
    if effort.game.searched:
        tables["searched"] = [searched_summary(choice) for choice in searched_by_share(effort)]
    # With two classes, the error rates already give the whole confusion matrix.
    if world.classes > 2 and world.has_truth:
        tables["confusion"] = [row for check in _with_confusion(effort, checks) for row in _confusion_rows(check)]
    return tables


def _history_table(game: Game, history: History | None) -> "pd.DataFrame":
    share_columns = [f"share_{strategy}" for strategy in game.playable]
    columns = ["round", *share_columns, "pay", "machine_accuracy", "label_accuracy"]
    if history is None:
        return frame([], columns).astype(float)

    rows = []
    for number, shares in enumerate(history.shares):
        rows.append(
            {
                "round": number,
                **prefixed("share", _by_strategy(game, shares)),
                "pay": history.pay[number],
                "machine_accuracy": history.machine_accuracy[number],
                "label_accuracy": history.label_accuracy[number],
            }
        )
    return frame(rows, columns)


class _AgainstTruth(TypedDict):
    """A rate as it really was, and the median and the 5th and 95th percentiles of the principal's estimates of it."""

    true: float
    estimated: float
    estimated_low: float
    estimated_high: float


class _RateRow(_AgainstTruth):
    profile: str
    rate: str


class _ConfusionRow(_AgainstTruth):
    profile: str
    truth: str
    label: str


def _against_truth(true: float, percentiles: Floats) -> _AgainstTruth:
    low, median, high = percentiles
    return {"true": true, "estimated": median, "estimated_low": low, "estimated_high": high}


def _rate_rows(check: Check) -> list[_RateRow]:
    """For each true class, how often its tasks get a wrong label."""
    classes = check.game.world.source.names
    if len(classes) == 2:
        truth_by_rate = {"p_plus": 1, "p_minus": 0}
    else:
        truth_by_rate = {f"error_{name}": truth for truth, name in enumerate(classes)}

    rows: list[_RateRow] = []
    for rate, truth in truth_by_rate.items():
        true_error = 1 - check.measurement.true_confusion[truth, truth]
        # The highest percentile of accuracy is the lowest of error, so their order is reversed.
        estimated_errors = 1 - check.measurement.estimated_confusion[::-1, truth, truth]
        rows.append({"profile": check.profile.name, "rate": rate, **_against_truth(true_error, estimated_errors)})
    return rows


def _with_confusion(effort: Check, checks: list[Check]) -> list[Check]:
    """All-effort and every profile under which the principal estimated a confusion matrix, each only once."""
    by_profile = {effort.profile: effort}
    for check in checks:
        if not np.isnan(check.measurement.estimated_confusion).all():
            by_profile[check.profile] = check
    return list(by_profile.values())


def _confusion_rows(check: Check) -> list[_ConfusionRow]:
    classes = check.game.world.source.names
    measurement = check.measurement
    return [
        {
            "profile": check.profile.name,
            "truth": classes[truth],
            "label": classes[label],
            **_against_truth(true_share, measurement.estimated_confusion[:, truth, label]),
        }
        for (truth, label), true_share in np.ndenumerate(measurement.true_confusion)
    ]
