"""Which equilibrium does a crowd reach, and what tips it?"""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass

from simulator import limits
from simulator.arrays import TIE, Floats
from simulator.equilibrium import tipping
from simulator.equilibrium.dynamics import end_state
from simulator.equilibrium.simplex import Portrait, measure_field, portrait
from simulator.errors import require, suggest
from simulator.market.game import Game
from simulator.runner import Progress, Runner, fewer_replications
from simulator.scenario.private_costs import require_known_costs
from simulator.scenario.scenario import Scenario, ScenarioSource, load
from simulator.spelling import option
from simulator.store.result import Result
from simulator.studies.basins.starts import Run, end_rows, mixed_places, play_from_random_starts
from simulator.studies.common import Row, prefixed, result_of
from simulator.studies.presets import Names, joined, listed, under_presets, warnings_of
from simulator.summaries.basins import BasinsSummary, Coalition, PresetBasins, TippingPoint

# Curves and portraits measure dozens of profiles, so each profile gets only this fraction of the replications. A
# portrait needs the fewest, because it gives no verdict and no interval.
_TIPPING_DIVISOR = 5
_PORTRAIT_DIVISOR = 20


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
    scenario = load(scenario)
    runner = Runner(jobs, progress)
    require_known_costs(scenario.game, "basins")
    _require_something_to_play(scenario, starts)
    corners = _corners(simplex, scenario.game)
    variants = under_presets(scenario, mechanisms)
    landscapes = [_explore(runner, preset, variant, starts, corners) for preset, variant in variants.items()]

    summary: BasinsSummary = {
        "starts": starts,
        "simplex": corners,
        "free_workers": tipping.free_workers(scenario.game),
        "presets": {landscape.preset: _preset_summary(landscape) for landscape in landscapes},
    }
    options = {"starts": starts, "simplex": ",".join(corners), "mechanisms": joined(mechanisms)}
    return result_of("basins", scenario, summary, _tables(landscapes, corners), warnings_of(variants), options)


def _require_something_to_play(scenario: Scenario, starts: int) -> None:
    require(1 <= starts <= limits.REPEATS, f"{option('starts')} must be between 1 and the limit of {limits.REPEATS:,}.")
    if not scenario.settings.dynamics.rounds:
        raise scenario.refuse("dynamics.rounds", "with 0 rounds no crowd moves. Set it to 1 or more.")


def _corners(simplex: Names, game: Game) -> list[str]:
    """The three strategies at the corners of the triangle in which the flow is mapped."""
    corners = listed(simplex or ("effort", "shirk", "permuted"), "simplex")
    require(len(corners) == 3, f"{option('simplex')} takes three different strategies, such as effort,shirk,permuted.")
    for name in corners:
        require(name in game.names, f"{option('simplex')}: '{name}' is not open here. {suggest(name, game.names)}")
    return corners


@dataclass(frozen=True)
class _Landscape:
    """What was found under one preset."""

    preset: str
    game: Game
    runs: list[Run]
    curves: dict[str, list[tipping.Point]]  # for each deviation, as more and more workers play it
    portrait: Portrait

    @property
    def curve_points(self) -> list[tipping.Point]:
        return [point for curve in self.curves.values() for point in curve]


def _explore(runner: Runner, preset: str, variant: Scenario, starts: int, corners: list[str]) -> _Landscape:
    game = variant.game
    runs = play_from_random_starts(runner, game, starts)
    table = runner.table(variant)
    deviations = [strategy for strategy in game.deviations if strategy != "effort"]
    curves = tipping.curves(table, deviations, fewer_replications(variant, _TIPPING_DIVISOR))
    field = measure_field(table, corners, fewer_replications(variant, _PORTRAIT_DIVISOR))
    return _Landscape(preset, game, runs, curves, portrait(field))


def _preset_summary(landscape: _Landscape) -> PresetBasins:
    runs = landscape.runs
    mixed_ends = Counter(run.end_name for run in runs if run.end == "mixed")
    outcomes = Counter(run.outcome for run in runs)
    return {
        "ends": {row["end"]: row["share"] for row in end_rows(landscape.preset, landscape.game, runs)},
        "mixed_ends": dict(mixed_ends.most_common()),
        "outcomes": dict(outcomes.most_common()),
        "mixes": mixed_places(landscape.game, runs),
        "tipping": {strategy: _tipping_point(curve) for strategy, curve in landscape.curves.items()},
        "coalition": _smallest_coalition(landscape.curve_points),
    }


def _tipping_point(curve: list[tipping.Point]) -> TippingPoint:
    holding_out = [point.hardest_group for point in curve if point.pull <= TIE]
    # A stronger pull tips the crowd sooner, so the pull's upper bound gives the share's lower bound.
    return {
        "share": tipping.tipping_share(curve, "pull"),
        "share_low": tipping.tipping_share(curve, "pull_high"),
        "share_high": tipping.tipping_share(curve, "pull_low"),
        "hardest_group": holding_out[0] if holding_out else None,
    }


def _smallest_coalition(points: list[tipping.Point]) -> Coalition | None:
    point = tipping.smallest_coalition(points)
    if point is None:
        return None
    return {"size": point.deviators, "strategy": point.strategy, "gain": point.joint_gain, "members": point.members}


def _tables(landscapes: list[_Landscape], corners: list[str]) -> dict[str, list[Row]]:
    """Each table holds the rows of every preset, with the preset's name in its first column."""
    tables: dict[str, list[Row]] = defaultdict(list)
    for landscape in landscapes:
        preset = landscape.preset
        tables["basins"] += [{"preset": preset, **run.row()} for run in landscape.runs]
        tables["ends"] += end_rows(preset, landscape.game, landscape.runs)
        tables["tipping"] += [{"preset": preset, **asdict(point)} for point in landscape.curve_points]
        tables["simplex"] += _flow_rows(landscape, corners)
        tables["rest_points"] += _rest_point_rows(landscape, corners)
    return tables


def _flow_rows(landscape: _Landscape, corners: list[str]) -> list[Row]:
    flows = landscape.portrait
    return [
        {
            "preset": landscape.preset,
            **_by_corner("share", corners, mix),
            **_by_corner("flow", corners, flow),
            "end": end_state(end, corners),
        }
        for mix, flow, end in zip(flows.points, flows.flow, flows.ends, strict=True)
    ]


def _rest_point_rows(landscape: _Landscape, corners: list[str]) -> list[Row]:
    flows = landscape.portrait
    return [
        {"preset": landscape.preset, **_by_corner("share", corners, mix), "stable": stable}
        for mix, stable in zip(flows.rest_points, flows.stable, strict=True)
    ]


def _by_corner(prefix: str, corners: list[str], values: Floats) -> Row:
    return prefixed(prefix, dict(zip(corners, values, strict=True)))
