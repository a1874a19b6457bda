"""`crowdeq equilibria`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from simulator.cli.options import ScenarioName, with_flags
from simulator.cli.session import Session


@with_flags(session=Session)
def equilibria(
    scenario: ScenarioName,
    exhaustive: Annotated[bool, Option("--exhaustive", help="Cover every profile, however long it takes.")] = False,
    export: Annotated[Path | None, Option(metavar="FILE.nfg", help="Also write a small game for Gambit.")] = None,
    *,
    session: Session,
) -> None:
    """What else could the crowd settle on, and at what bonus does that go away?"""
    session.study("equilibria", session.load(scenario), exhaustive=exhaustive, export=export, notify=_notify)


def _notify(notice: str) -> None:
    # Standard error shows even where the answer goes to a pipe, and where no progress bar is drawn.
    print(notice, file=sys.stderr, flush=True)
