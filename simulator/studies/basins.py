"""Which equilibrium does a crowd reach, and what tips it?"""

from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np

from simulator import limits
from simulator.arrays import TIE, Floats
from simulator.equilibrium import simplex as triangle
from simulator.equilibrium import tipping
from simulator.equilibrium.dynamics import end_state, mix_name, places, play
from simulator.equilibrium.intervals import wilson
from simulator.equilibrium.table import PayoffTable
from simulator.errors import require, suggest
from simulator.market.game import Game
from simulator.runner import Progress, Runner, fewer_replications
from simulator.scenario.scenario import Scenario, ScenarioSource, load
from simulator.store.result import Result
from simulator.studies.common import Names, Rows, listed, mechanisms_option, result_of, under_presets, warnings_of
from simulator.world.randomness import Purpose, stream
from simulator.world.strategies import CONSTANT


def basins(
    scenario: ScenarioSource = "baseline",
    *,
    starts: int = 100,
    mechanisms: Names = None,
    simplex: Names = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Run the dynamics from random mixes, find the tipping points, and map the flow among three strategies."""
    scenario, runner = load(scenario), Runner(jobs, progress)
    require(1 <= starts <= limits.REPEATS, f"--starts must be between 1 and the limit of {limits.REPEATS:,}.")
    if not scenario.settings.dynamics.rounds:
        raise scenario.draft.refuse("dynamics.rounds", "with 0 rounds no crowd moves. Set it to 1 or more.")
    three = listed(simplex or ("effort", "shirk", "permuted"), "--simplex")
    require(len(three) == 3, "--simplex takes three different strategies, such as effort,shirk,permuted.")
    for name in three:
        require(
            name in scenario.game.names, f"--simplex: '{name}' is not open here. {suggest(name, scenario.game.names)}"
        )
    variants = under_presets(scenario, mechanisms)
    tables: dict[str, Rows] = {}
    presets = {}
    for preset, variant in variants.items():
        runs, table = _random_starts(runner, variant, starts), runner.table(variant)
        others = [name for name in variant.game.deviations if name != "effort"]
        curves = tipping.curves(table, others, fewer_replications(variant, 5))
        points = [point for curve in curves.values() for point in curve]
        found = {"basins": runs, "ends": _ends(variant.game, runs), "tipping": list(map(asdict, points))}
        presets[preset] = {
            "ends": {row["end"]: row["share"] for row in found["ends"]},
            "mixed_ends": dict(Counter(row["end_name"] for row in runs if row["end"] == "mixed").most_common()),
            "outcomes": dict(Counter(row["outcome"] for row in runs).most_common()),
            "mixes": _mixes(variant.game, runs),
            "tipping": {name: _tipping_point(curve) for name, curve in curves.items()},
            "coalition": _coalition(tipping.smallest_coalition(points)),
        }
        for stem, rows in (found | _portrait(table, three, fewer_replications(variant, 20))).items():
            tables.setdefault(stem, []).extend({"preset": preset} | row for row in rows)
    summary = {
        "starts": starts,
        "simplex": three,
        "free_workers": tipping.free_workers(scenario.game),
        "presets": presets,
    }
    options = ["--starts", str(starts), "--simplex", ",".join(three), *mechanisms_option(mechanisms)]
    return result_of("basins", scenario, summary, tables, warnings_of(variants), options)


def _one_start(game: Game, number: int) -> dict[str, Any]:
    names, open_to_all = game.names, game.deviations
    mix = stream(game.seed, Purpose.STARTS, number).dirichlet(np.ones(len(open_to_all)))
    history = play(game, dict(zip(open_to_all, mix, strict=True)), episode=number + 1, stop_early=True)
    first, last = history.free_shares[[0, -1]]

    def named(prefix: str, shares: Floats) -> dict[str, Any]:
        return {f"{prefix}_{name}": shares[names.index(name)] for name in open_to_all}

    return (
        named("start", first)
        | named("share", last)
        | {"end": end_state(last, names), "end_name": mix_name(last, names), "outcome": history.outcome}
        | {"label_accuracy": history.label_accuracy[-1]}
        | named("hover", history.hover(history.free_shares))
    )


def _random_starts(runner: Runner, scenario: Scenario, starts: int) -> Rows:
    calls = ((_one_start, scenario.game, number) for number in range(starts))
    return list(runner.stream("Playing from random starts", calls, starts))


def _share_of_starts(game: Game, count: int, starts: int) -> dict[str, Any]:
    low, high = wilson(np.array(count / starts), starts, game.precision.confidence)
    return {"starts": count, "share": count / starts, "share_low": float(low), "share_high": float(high)}


def _ends(game: Game, runs: Rows) -> Rows:
    counts = Counter(row["end"] for row in runs)
    return [{"end": name} | _share_of_starts(game, counts[name], len(runs)) for name in (*game.deviations, "mixed")]


def _mixes(game: Game, runs: Rows) -> Rows:
    """Where the runs lie that end in a mix or do not converge, the commonest place first."""
    # Of many classes, which ones the constant answers favour is mostly chance.
    kinds = ["constant answers" if n.startswith(CONSTANT) and game.world.classes > 2 else n for n in game.deviations]
    names, rows = list(dict.fromkeys(kinds)), []
    shares = np.array([[run[f"hover_{name}"] for name in game.deviations] for run in runs]) @ np.equal.outer(
        kinds, names
    )
    converged, mixed = np.array([(run["outcome"] == "converged", run["end"] == "mixed") for run in runs]).T
    for settled, chosen in ((True, converged & mixed), (False, ~converged)):
        for place in places(shares[chosen]):
            near = {name: share for name, share in zip(names, place.mean(axis=0), strict=True) if share}
            rows.append({"converged": settled, "near": near} | _share_of_starts(game, len(place), len(runs)))
    return sorted(rows, key=lambda row: -row["starts"])


def _tipping_point(curve: list[tipping.Point]) -> dict[str, Any]:
    pulls = {"share": "pull", "share_low": "pull_high", "share_high": "pull_low"}
    shares = {name: tipping.tipping_share(curve, pull) for name, pull in pulls.items()}
    return shares | {"hardest_group": next((point.hardest_group for point in curve if point.pull <= TIE), None)}


def _coalition(best: tipping.Point | None) -> dict[str, Any] | None:
    if best is None:
        return None
    return {"size": best.deviators, "strategy": best.strategy, "gain": best.joint_gain, "members": best.members}


def _portrait(table: PayoffTable, three: list[str], replications: int) -> dict[str, Rows]:
    found = triangle.portrait(triangle.measure_field(table, three, replications))

    def named(prefix: str, values: Any) -> dict[str, Any]:
        return {f"{prefix}_{name}": value for name, value in zip(three, values, strict=True)}

    return {
        "simplex": [
            named("share", mix) | named("flow", flow) | {"end": end_state(end, three)}
            for mix, flow, end in zip(found.points, found.flow, found.ends, strict=True)
        ],
        "rest_points": [
            named("share", mix) | {"stable": s} for mix, s in zip(found.rest_points, found.stable, strict=True)
        ],
    }
