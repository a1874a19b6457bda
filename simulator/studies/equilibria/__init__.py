"""What else could this crowd settle on, and at what bonus does that go away?"""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

import numpy as np

from simulator import limits
from simulator.equilibrium import normal_form
from simulator.equilibrium.lead_curve import measure_curve
from simulator.equilibrium.search import Equilibria, find_equilibria
from simulator.equilibrium.space import Space
from simulator.equilibrium.table import PayoffTable
from simulator.equilibrium.tipping import free_workers
from simulator.equilibrium.verdict import fires_rarely, stays_at_a_loss
from simulator.errors import require
from simulator.market.game import Game
from simulator.runner import Progress, Runner
from simulator.scenario.private_costs import has_private_costs, require_known_costs
from simulator.scenario.scenario import Scenario, ScenarioSource, load
from simulator.spelling import option
from simulator.store.folder import check_writable
from simulator.store.result import Result
from simulator.studies.common import result_of
from simulator.studies.equilibria.notice import notice_of_long_search
from simulator.studies.equilibria.tables import mixed_table, pure_table, strategy_names
from simulator.studies.equilibria.thresholds import lead_rows, thresholds_table
from simulator.studies.payoffs import profile_summary
from simulator.studies.private_costs import private_cost_summary, private_cost_warnings, require_measurable
from simulator.summaries.equilibria import EquilibriaSummary, ThresholdsSummary

# Many readers of JSON hold numbers as doubles, which cannot hold every whole number from here on.
_FIRST_INEXACT_NUMBER = 2**53
# A crowd too large to export is advised to shrink to this, which is few enough to export quickly.
_ADVISED_PLAYERS = 4


def equilibria(
    scenario: ScenarioSource = "baseline",
    *,
    exhaustive: bool = False,
    export: str | PathLike[str] | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    notify: Callable[[str], None] | None = None,
) -> Result:
    """Find the pure and the symmetric mixed equilibria. `export` names a .nfg file to write for Gambit.

    Where workers' costs are private, it finds the threshold equilibria at many bonuses instead. Before a search that
    will take minutes, `notify` is called with a few sentences that say so.
    """
    scenario = load(scenario)
    game = scenario.game
    runner = Runner(jobs, progress)
    if exhaustive or export is not None:
        require_known_costs(game, option("exhaustive" if exhaustive else "export"))
    if has_private_costs(game):
        return _with_private_costs(scenario, runner)

    table = runner.table(scenario)
    if exhaustive:
        _require_few_profiles(game)
    if export is not None:
        _require_exportable(Path(export), game)
    if notify and (notice := notice_of_long_search(scenario, exhaustive or export is not None, runner.jobs)):
        notify(notice)
    if export is not None:
        _export(Path(export), table, scenario.name)
    search = find_equilibria(table, exhaustive)

    tables = {"equilibria": pure_table(game, search.pure), "mixed": mixed_table(game, search.mixed)}
    warnings = scenario.warnings + _warnings(search)
    return result_of("equilibria", scenario, _summary(search), tables, warnings, {"exhaustive": bool(exhaustive)})


def _with_private_costs(scenario: Scenario, runner: Runner) -> Result:
    require_measurable(scenario)
    game = scenario.game
    curve = measure_curve(game, runner.run)
    summary: ThresholdsSummary = {"private_costs": private_cost_summary(curve, game)}
    tables = {"thresholds": thresholds_table(curve, game), "lead": lead_rows(curve, game)}
    return result_of("equilibria", scenario, summary, tables, scenario.warnings + private_cost_warnings(game))


def _require_few_profiles(game: Game) -> None:
    require(
        Space.of(game).size <= limits.REPEATS,
        f"{option('exhaustive')}: this game has more than the limit of {limits.REPEATS:,} profiles. "
        "Use fewer workers, or leave the flag out.",
    )


def _require_exportable(path: Path, game: Game) -> None:
    """An export measures every profile, so whatever can be refused is refused first."""
    is_nfg_file = path.suffix.lower() == ".nfg" and not path.is_dir()
    require(is_nfg_file, f"{option('export')}: name a file that ends in .nfg, not {path}.")

    most_players = normal_form.most_players(game)
    smaller_crowd = option("overrides", [f"workers.count={min(most_players, _ADVISED_PLAYERS)}"])
    require(
        free_workers(game) <= most_players,
        f"{option('export')}: with {len(game.deviations)} strategies, "
        f"a game for Gambit may have {most_players} free workers at most. Try {smaller_crowd}.",
    )
    check_writable(path.parent, f"Choose another place for {option('export')}.")


def _export(path: Path, table: PayoffTable, title: str) -> None:
    text = normal_form.nfg(table, title)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="ascii")


def _summary(search: Equilibria) -> EquilibriaSummary:
    game = search.effort.game
    open_at_first = Space.of(game).open  # [group, strategy]
    open_to_someone = np.asarray(open_at_first.any(axis=0))
    ruled_out = open_at_first & ~search.space.open
    return {
        "only_effort": search.only_effort,
        "unique_bonus": search.unique_bonus,
        "unique_bonus_to": search.unique_bonus_to,
        "coverage": search.coverage,
        "profiles_total": search.profiles if search.profiles < _FIRST_INEXACT_NUMBER else None,
        "profiles_covered": search.covered,
        "ruled_out": {
            group.name: strategy_names(game, strategies)
            for group, strategies in zip(game.groups, ruled_out, strict=True)
            if strategies.any()
        },
        "effort": profile_summary(search.effort),
        "strategies": strategy_names(game, open_to_someone),
        "groups": {group.name: group.count for group in game.groups},
        "fixed": {group.name: group.plays for group in game.groups if group.plays},
    }


def _warnings(search: Equilibria) -> list[str]:
    if search.profiles <= limits.REPEATS:
        advice = f"{option('exhaustive', True)} confirms them all."
    else:
        advice = "Try a smaller crowd."

    warnings = []
    unconfirmed = sum(not equilibrium.confirmed for equilibrium in search.pure)
    if unconfirmed:
        replications = search.effort.game.precision.replications
        warnings.append(
            f"{unconfirmed:,} of the profiles listed did not fail on fewer than {replications:,} batches, "
            f"and were taken no further. They count as inconclusive. {advice}"
        )
    if search.unconfirmed_mixes:
        warnings.append(
            f"Possible mixed equilibria that were not confirmed or listed: {search.unconfirmed_mixes:,}. {advice}"
        )
    rare = sum(fires_rarely(equilibrium.check.measurement.fallback_rate) for equilibrium in search.pure)
    if rare:
        warnings.append(
            f"The fallback fired rarely in {rare:,} of these profiles, so their intervals may be too narrow."
        )
    at_a_loss = sum(stays_at_a_loss(equilibrium.check) for equilibrium in search.pure)
    if at_a_loss:
        warnings.append(
            f"In {at_a_loss:,} of these profiles some workers have a negative utility, and the verdict assumes that "
            "they stay. Set workers.outside_option to 0 to let them leave."
        )
    return warnings
