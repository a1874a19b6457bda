"""Commands that study a scenario."""

from typing import Annotated

from typer import Exit, Option

from simulator.cli.options import Mechanisms, ScenarioName, with_flags
from simulator.cli.session import Session
from simulator.errors import require as demand
from simulator.errors import suggest


@with_flags(session=Session)
def run(
    scenario: ScenarioName,
    require: Annotated[list[str] | None, Option(metavar="PROFILE", help="Exit 1 unless this profile holds.")] = None,
    *,
    session: Session,
) -> None:
    """Is effort an equilibrium, and does the crowd get there?"""
    loaded = session.load(scenario)
    profiles = [profile.name for profile in loaded.profiles]
    for name in require or []:
        demand(name in profiles, f"--require: '{name}' is not in equilibrium.profiles. {suggest(name, profiles)}")
    checked = session.study("run", loaded).summary["profiles"]
    if any(checked[name]["verdict"] != "holds" for name in require or []):
        raise Exit(1)


@with_flags(session=Session)
def compare(
    scenario: ScenarioName,
    mechanisms: Mechanisms = None,
    gold_cost: Annotated[
        float | None,
        Option(metavar="C", help="The price of one gold task's answer. By default, ten times the cost of effort."),
    ] = None,
    *,
    session: Session,
) -> None:
    """Which mechanism buys effort most cheaply? All presets, on the same random worlds."""
    session.study("compare", session.load(scenario), mechanisms=mechanisms, gold_cost=gold_cost)


@with_flags(session=Session)
def claims(
    scenario: ScenarioName = "baseline",
    mechanisms: Mechanisms = None,
    *,
    session: Session,
) -> None:
    """Are Liu and Chen's claims true in this scenario?"""
    session.study("claims", session.load(scenario), mechanisms=mechanisms)


@with_flags(session=Session)
def sweep(
    scenario: ScenarioName,
    vary: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUES", help="A key and its values: a,b,c or linspace(0,1,11). Repeatable."),
    ] = None,
    dynamics: Annotated[bool, Option("--dynamics", help="Also run the dynamics in every cell.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Check and count the cells, and estimate the time.")] = False,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    *,
    session: Session,
) -> None:
    """Where does effort stop being an equilibrium? The same command resumes a stopped sweep."""
    loaded = session.load(scenario)
    result = session.study("sweep", loaded, vary=vary, dynamics=dynamics, dry_run=dry_run, scheduler=scheduler)
    if result.summary.get("failed"):
        raise Exit(1)


@with_flags(session=Session)
def basins(
    scenario: ScenarioName,
    starts: Annotated[int, Option(metavar="N", help="Random starting mixes.")] = 100,
    simplex: Annotated[str, Option(metavar="A,B,C", help="The three strategies to draw.")] = "effort,shirk,permuted",
    mechanisms: Mechanisms = None,
    *,
    session: Session,
) -> None:
    """Which equilibrium does a crowd reach, and what tips it?"""
    session.study("basins", session.load(scenario), starts=starts, simplex=simplex, mechanisms=mechanisms)
