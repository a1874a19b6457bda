"""What else could this crowd settle on, and at what bonus does that go away?"""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from simulator import limits
from simulator.arrays import Floats, Ints
from simulator.equilibrium import normal_form
from simulator.equilibrium.bonuses import bonus_range
from simulator.equilibrium.mixed import MixedEquilibrium
from simulator.equilibrium.pure import PureEquilibrium
from simulator.equilibrium.search import Equilibria, find_equilibria
from simulator.equilibrium.space import Space
from simulator.equilibrium.table import PayoffTable
from simulator.equilibrium.verdict import Check, fires_rarely
from simulator.errors import require
from simulator.market.game import Game
from simulator.runner import Progress, Runner
from simulator.scenario.scenario import ScenarioSource, load
from simulator.store.folder import check_writable
from simulator.store.frames import frame
from simulator.store.result import Result
from simulator.studies.common import result_of
from simulator.studies.payoffs import bonus_bounds, profile_summary

_OUTCOME = ["label_accuracy", "pay", "utility"]
_PURE = ["verdict", "max_gain", *_OUTCOME, "stable", "ties", "family", "bonus_from", "bonus_to", "replications"]
_MIXED = ["verdict", "max_gain", *_OUTCOME, "stable", "ties", "continuum", "share_margin"]


def equilibria(
    scenario: ScenarioSource = "baseline",
    *,
    exhaustive: bool = False,
    export: str | PathLike[str] | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Find the pure and the symmetric mixed equilibria. `export` names a .nfg file to write for Gambit."""
    scenario = load(scenario)
    game, table = scenario.game, Runner(jobs, progress).table(scenario)
    require(
        not exhaustive or Space.of(game).size <= limits.REPEATS,
        f"--exhaustive: this game has more than the limit of {limits.REPEATS:,} profiles. "
        "Use fewer workers, or leave the flag out.",
    )
    if export is not None:
        _export(Path(export), table, scenario.name)
    found = find_equilibria(table, exhaustive)
    tables = {
        "equilibria": frame(map(_pure_row, found.pure), [*_columns(game, "count"), *_PURE]),
        "mixed": frame(map(_mixed_row, found.mixed), [*_columns(game, "share"), *_MIXED]),
    }
    warnings = scenario.warnings + _warnings(found)
    return result_of("equilibria", scenario, _summary(found), tables, warnings, ["--exhaustive"] * exhaustive)


def _export(path: Path, table: PayoffTable, title: str) -> None:
    game, most = table.game, normal_form.most_players(table.game)
    require(
        path.suffix.lower() == ".nfg" and not path.is_dir(), f"--export: name a file that ends in .nfg, not {path}."
    )
    require(
        sum(group.count for group in game.groups if not group.plays) <= most,
        f"--export: with {len(game.deviations)} strategies, a game for Gambit may have {most} free workers at most. "
        f"Try --set workers.count={min(most, 4)}.",
    )
    check_writable(path.parent, "Choose another place for --export.")
    text = normal_form.nfg(table, title)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="ascii")


def _summary(found: Equilibria) -> dict[str, Any]:
    game = found.effort.game
    whole = Space.of(game).open
    return {
        "only_effort": found.only_effort,
        "unique_bonus": found.unique_bonus,
        "unique_bonus_to": found.unique_bonus_to,
        "coverage": found.coverage,
        # JSON readers cannot hold every whole number.
        "profiles_total": found.profiles if found.profiles < 2**53 else None,
        "profiles_covered": found.covered,
        "ruled_out": {
            group.name: _named(game, out)
            for group, out in zip(game.groups, whole & ~found.space.open, strict=True)
            if out.any()
        },
        "effort": profile_summary(found.effort),
        "strategies": _named(game, whole.any(axis=0)),
        "groups": {group.name: group.count for group in game.groups},
        "fixed": {group.name: group.plays for group in game.groups if group.plays},
    }


def _warnings(found: Equilibria) -> list[str]:
    full, warnings = found.effort.game.precision.replications, []
    advice = "--exhaustive confirms them all." if found.profiles <= limits.REPEATS else "Try a smaller crowd."
    if early := sum(not one.confirmed for one in found.pure):
        warnings.append(
            f"{early:,} of the profiles listed did not fail on fewer than {full:,} batches, and were taken no further. "
            f"They count as inconclusive. {advice}"
        )
    if found.unconfirmed_mixes:
        warnings.append(
            f"Possible mixed equilibria that were not confirmed or listed: {found.unconfirmed_mixes:,}. {advice}"
        )
    if rare := sum(fires_rarely(one.check.measurement.fallback_rate) for one in found.pure):
        warnings.append(
            f"The fallback fired rarely in {rare:,} of these profiles, so their intervals may be too narrow."
        )
    return warnings


def _named(game: Game, chosen: Any) -> list[str]:
    return [name for name, is_chosen in zip(game.names, chosen, strict=True) if is_chosen]


def _columns(game: Game, prefix: str) -> dict[str, tuple[int | None, int]]:
    """Each with its group and strategy. The whole crowd's come first, and then each group's if there are several."""
    is_open = Space.of(game).open
    crowd = {f"{prefix}_{game.names[s]}": (None, s) for s in np.flatnonzero(is_open.any(axis=0)).tolist()}
    groups = {f"{prefix}_{game.groups[g].name}.{game.names[s]}": (g, s) for g, s in np.argwhere(is_open).tolist()}
    return {**crowd, **(groups if len(game.groups) > 1 else {})}


def _who_plays(game: Game, prefix: str, crowd: Floats | Ints, groups: Floats | Ints) -> dict[str, Any]:
    return {name: crowd[s] if g is None else groups[g, s] for name, (g, s) in _columns(game, prefix).items()}


def _outcome(check: Check) -> Floats:
    """The labels' accuracy, the pay per label, and what is left of it to a free worker after costs."""
    (group, own, size), seen = check.profile.roles, check.measurement
    utility = np.average(check.utility[np.arange(len(own)), own], weights=size * check.game.free[group])
    return np.array([seen.label_accuracy, check.game.contract.pay(np.array(seen.score_per_label)), utility])


def _pure_row(one: PureEquilibrium) -> dict[str, Any]:
    check, counts = one.check, np.array(one.check.profile.counts)
    return {
        **_who_plays(check.game, "count", counts.sum(axis=0), counts),
        **dict(zip(_OUTCOME, _outcome(check), strict=True)),
        **bonus_bounds(bonus_range(check, 1 if one.verdict == "holds" else -1)),
        "verdict": one.verdict,
        "max_gain": check.best_gain,
        "stable": one.stable,
        "ties": " + ".join(_named(check.game, one.ties)) or None,
        "family": one.family,
        "replications": check.measurement.replications,
    }


def _mixed_row(one: MixedEquilibrium) -> dict[str, Any]:
    game = one.checks[0].game
    space = Space.of(game)
    return {
        **_who_plays(game, "share", space.sizes @ one.shares / game.worker_count, one.shares),
        **dict(zip(_OUTCOME, one.weights @ np.array([_outcome(check) for check in one.checks]), strict=True)),
        "verdict": one.verdict,
        "max_gain": round(one.max_gain, 6),
        "stable": one.stable,
        "ties": " + ".join(_named(game, (one.best & space.open & (one.shares == 0)).any(axis=0))) or None,
        "continuum": one.continuum,
        "share_margin": one.share_margin,
    }
