"""Is effort an equilibrium in this scenario, and does the crowd get there?"""

from typing import Any

import numpy as np

from simulator.equilibrium.closed_form import limit_critical_cost
from simulator.equilibrium.dynamics import History, end_state, play
from simulator.equilibrium.prices import critical_costs_by_group, price_of_effort
from simulator.equilibrium.verdict import Check, interval_warnings
from simulator.errors import require
from simulator.market.game import Game
from simulator.mechanism.learners import from_estimator
from simulator.runner import Progress, Runner
from simulator.scenario.scenario import ScenarioSource, load
from simulator.store.frames import frame
from simulator.store.result import Result
from simulator.studies.common import Rows, result_of
from simulator.studies.payoffs import payoff_rows, profile_summary


def run(
    scenario: ScenarioSource = "baseline",
    *,
    learner: Any = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Check each profile, price effort and run the dynamics. `learner` may be any scikit-learn regressor."""
    scenario = load(scenario)
    settings = scenario.settings
    if learner is not None:
        from sklearn.base import is_regressor

        usable = hasattr(learner, "get_params") and not isinstance(learner, type) and is_regressor(learner)
        require(usable, "learner must be a scikit-learn regressor, such as Ridge(): it is fitted to soft targets.")
        scenario = scenario.with_learner(from_estimator(learner, settings.seed))
    game = scenario.game
    loop = [(play, game, game.dynamics.start)] if game.dynamics.rounds else []
    wanted = [(scenario, profile) for profile in (game.profile("effort"), *scenario.profiles)]
    (effort, *checks), played = Runner(jobs, progress).checks("Simulating", wanted, loop)
    history = played[0] if played else None
    summary = {
        "profiles": {check.profile.name: profile_summary(check) for check in checks},
        **price_of_effort(effort),
        "effort": profile_summary(effort),
        "groups": critical_costs_by_group(effort),
        "limit_critical_cost": limit_critical_cost(game),
        "labels_per_task": game.labels_per_task,
        "dynamics": dynamics_summary(game, history),
    }
    tables = {
        "payoffs": [row for check in checks for row in payoff_rows(check)],
        "history": _history_table(game, history),
        "rates": [row for check in checks for row in _rate_rows(check)],
    }
    if game.world.classes > 2 and game.world.has_truth:
        estimated = [check for check in checks if not np.isnan(check.measurement.estimated_confusion).all()]
        tables["confusion"] = [
            row for check in {c.profile: c for c in [effort, *estimated]}.values() for row in _confusion_rows(check)
        ]
    return result_of("run", scenario, summary, tables, scenario.warnings + interval_warnings(checks))


def dynamics_summary(game: Game, history: History | None) -> dict[str, Any]:
    if history is None:
        start = {name: game.dynamics.start.get(name, 0.0) for name in game.playable}
        return {"outcome": "skipped", "final": start, "end": None, "rounds_to_end": None}
    moved = np.flatnonzero((history.shares != history.shares[-1]).any(axis=1))
    return {
        "outcome": history.outcome,
        "final": {name: history.shares[-1, game.names.index(name)] for name in game.playable},
        "hover": {name: history.hover(history.shares)[game.names.index(name)] for name in game.playable},
        "end": end_state(history.free_shares[-1], game.names),
        "rounds_to_end": int(moved[-1]) + 1 if len(moved) else 0,
    }


def _history_table(game: Game, history: History | None) -> Any:
    shown = game.playable
    columns = ["round", *(f"share_{name}" for name in shown), "pay", "machine_accuracy", "label_accuracy"]
    if history is None:
        return frame([], columns).astype(float)
    shares = history.shares[:, [game.names.index(name) for name in shown]]
    values = np.column_stack([shares, history.pay, history.machine_accuracy, history.label_accuracy])
    return frame(dict(zip(columns, (number, *row), strict=True)) for number, row in enumerate(values))


def _rate_rows(check: Check) -> Rows:
    """How often each truth is labelled wrong."""
    names, seen = check.game.world.source.names, check.measurement
    rates = {"p_plus": 1, "p_minus": 0} if len(names) == 2 else {f"error_{name}": k for k, name in enumerate(names)}
    return [
        {"profile": check.profile.name, "rate": rate}
        | _against_truth(1 - seen.true_confusion[k, k], 1 - seen.estimated_confusion[::-1, k, k])
        for rate, k in rates.items()
    ]


def _confusion_rows(check: Check) -> Rows:
    names, seen = check.game.world.source.names, check.measurement
    return [
        {"profile": check.profile.name, "truth": names[j], "label": names[k]}
        | _against_truth(true, seen.estimated_confusion[:, j, k])
        for (j, k), true in np.ndenumerate(seen.true_confusion)
    ]


def _against_truth(true: Any, percentiles: Any) -> dict[str, float]:
    low, middle, high = percentiles
    return {"true": true, "estimated": middle, "estimated_low": low, "estimated_high": high}
