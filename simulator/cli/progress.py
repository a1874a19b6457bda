"""Showing how far a command has got."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from simulator.report.printable import printable

if TYPE_CHECKING:
    from simulator.runner import Progress

_REDRAWS = 200  # in one stage, which is more than a terminal has columns


@contextmanager
def progress_bar(announce: bool = False, animated: bool = True) -> Iterator["Progress"]:
    """A bar on a terminal's standard error. With `announce`, each stage is also printed, for logs.

    Animation takes a thread, which would keep jobs from being forked.
    """
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True, highlight=False)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(
        *columns, console=console, auto_refresh=animated, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Starting", total=None)

        def show(doing: str, done: int, total: int) -> None:
            stage = printable(doing)
            if stage != bar.tasks[0].description:
                bar.reset(task, description=stage)
                if announce:
                    console.print(stage, markup=False)
            steps_between_redraws = max(total // _REDRAWS, 1)
            bar.update(task, completed=done, total=total, refresh=done % steps_between_redraws == 0)

        yield show
