"""What surrounds every study: plugins, the folder, progress, saving and showing."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import simulator
from simulator.cli import options as o
from simulator.cli.start_up import no_collection, postpone
from simulator.report.printable import printable
from simulator.store.result import Result

if TYPE_CHECKING:
    from simulator.runner import Progress


@dataclass(frozen=True)
class Session:
    """Its fields are the flags of every command that computes."""

    sets: o.Set = None
    out: o.Out = None
    jobs: o.Jobs = None
    no_plots: o.NoPlots = False
    format: o.Format = "png"
    plugin: o.Plugin = None

    def load_plugins(self) -> None:
        from simulator.scenario.plugins import load_plugin

        for path in self.plugin or []:
            load_plugin(path)

    def load(self, scenario: str) -> "simulator.Scenario":
        self.load_plugins()
        return simulator.load(scenario, self.sets)

    def study(self, command: str, scenario: "simulator.Scenario", **options: Any) -> Result:
        """Run the study of that name, and deliver its result."""
        from simulator.store.lock import holding

        if not self.plugin:
            # Mesa loads its spaces, and SciPy loads NumPy's tools. They are slow, and no study uses them.
            postpone("mesa", "mesa.experimental", "numpy.f2py", "numpy.testing")
        folder, resumable = self.folder(command, scenario.name), command == "sweep"
        writes_as_it_goes = resumable and not options["dry_run"]
        with holding(folder) if writes_as_it_goes else nullcontext():
            with progress_bar(announce=writes_as_it_goes, animated=False) as show:
                prepare = cache(self.prepare)  # a study may have many stages

                def progress(doing: str, done: int, total: int) -> None:
                    show(doing, done, total)
                    if done == 0:
                        prepare()

                options |= {"folder": folder} if resumable else {}
                result = getattr(simulator, command)(scenario, jobs=self.jobs, progress=progress, **options)
            return self.deliver(result, folder)

    def folder(self, command: str, name: str) -> Path:
        """Where the results will go, checked before any work is done."""
        from simulator.report.saving import check_format
        from simulator.store.folder import check_folder

        check_format(self.format)
        stem = re.sub(r"[^\w.-]+", "_", name).lstrip(".")[:60] or "scenario"
        digest = "-" + hashlib.sha256(repr(self.sets).encode()).hexdigest()[:6] if self.sets else ""
        folder = self.out or Path("results") / f"{stem}-{command}{digest}"
        check_folder(folder, command)
        return folder

    @no_collection()
    def prepare(self) -> None:
        """Load what delivering needs. Done while the jobs run, this spares a core from idling afterwards."""
        for module in ("pandas", "scipy.special", "simulator.report.terminal"):
            import_module(module)
        import_module("simulator.report.page").template("page.html")
        if not self.no_plots:
            import_module("simulator.report.figures.rendering").warm_up()

    def deliver(self, result: Result, folder: Path) -> Result:
        from simulator.report.saving import save
        from simulator.report.terminal import show
        from simulator.store.folder import protect_payments
        from simulator.store.lock import holding

        if result.summary.get("dry_run"):
            show(result, None)
        else:
            with holding(folder):
                if self.out is None:
                    protect_payments(folder, result)
                save(result, folder, plots=not self.no_plots, format=self.format, jobs=self.jobs)
            show(result, folder)
        return result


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

        def report(doing: str, done: int, total: int) -> None:
            doing = printable(doing)
            if doing != bar.tasks[0].description:
                bar.reset(task, description=doing)
                if announce:
                    console.print(doing, markup=False)
            bar.update(task, completed=done, total=total, refresh=done % max(total // 200, 1) == 0)

        yield report
