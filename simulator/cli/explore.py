"""The command that serves the live page."""

from typing import Annotated

from typer import Option, echo

from simulator.cli.options import Plugin, ScenarioName, Set
from simulator.cli.session import Session


def explore(
    scenario: ScenarioName = "baseline",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="Serve on this port; 0 takes a free one.")] = 8765,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the page's address.")] = False,
    sets: Set = None,
    plugin: Plugin = None,
) -> None:
    """Watch a crowd on a live page, and change its pay as it plays."""
    from simulator.live.serving import serve

    loaded = Session(sets=sets, plugin=plugin).load(scenario)
    serve(loaded, port, not no_browser, lambda address: echo(f"The page is at {address}. Ctrl+C stops it."))
