"""What surrounds every study on the command line: plugins, the result folder, progress, saving and showing."""

import hashlib
import re
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import simulator
from simulator.cli.options import Format, Jobs, NoPlots, Out, Plugin, Set
from simulator.cli.progress import progress_bar
from simulator.cli.start_up import no_collection
from simulator.store.result import Result

_LONGEST_FOLDER_STEM = 60  # characters, which leaves room under the 260 that Windows allows a whole path


@dataclass(frozen=True)
class Session:
    """Its fields are the flags of every command that computes."""

    sets: Set = None
    out: Out = None
    jobs: Jobs = None
    no_plots: NoPlots = False
    format: Format = "png"
    plugin: Plugin = None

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

        folder = self.folder(command, scenario.name)
        writes_as_it_goes = False
        if command == "sweep":
            # A sweep stores each piece in its folder, so that it can resume.
            options["folder"] = folder
            writes_as_it_goes = not options["dry_run"]
        with holding(folder) if writes_as_it_goes else nullcontext():
            result = self._with_progress(command, scenario, options, announce=writes_as_it_goes)
            return self.deliver(result, folder)

    def _with_progress(
        self, command: str, scenario: "simulator.Scenario", options: dict[str, Any], announce: bool
    ) -> Result:
        study = getattr(simulator, command)
        prepare_once = cache(self._prepare_to_deliver)
        with progress_bar(announce, animated=False) as show:

            def progress(doing: str, done: int, total: int) -> None:
                show(doing, done, total)
                # The jobs have just been given their work, so this process has time to spare.
                if done == 0:
                    prepare_once()

            result: Result = study(scenario, jobs=self.jobs, progress=progress, **options)
        return result

    def folder(self, command: str, name: str) -> Path:
        """Where the results will go, checked before any work is done."""
        from simulator.report.saving import check_format
        from simulator.store.folder import check_folder

        check_format(self.format)
        folder = self.out or self._default_folder(command, name)
        check_folder(folder, command)
        return folder

    def _default_folder(self, command: str, name: str) -> Path:
        """results/NAME-COMMAND, with a digest of any overrides so that different runs do not replace each other."""
        safe_name = re.sub(r"[^\w.-]+", "_", name).lstrip(".")
        parts = [safe_name[:_LONGEST_FOLDER_STEM] or "scenario", command]
        if self.sets:
            parts.append(hashlib.sha256(repr(self.sets).encode()).hexdigest()[:6])
        return Path("results") / "-".join(parts)

    @no_collection()
    def _prepare_to_deliver(self) -> None:
        """Load what saving and showing will need. Doing so while the jobs run spares a core from idling afterwards."""
        for module in ("pandas", "scipy.special", "simulator.report.terminal"):
            import_module(module)
        import_module("simulator.report.page").template("page.html")
        if not self.no_plots:
            import_module("simulator.report.figures.rendering").warm_up()

    def deliver(self, result: Result, folder: Path) -> Result:
        """Save the result, unless it is of a dry run, and show it in the terminal."""
        from simulator.report.saving import save
        from simulator.report.terminal import show
        from simulator.store.folder import protect_payments
        from simulator.store.lock import holding

        if result.summary.get("dry_run"):
            show(result, None)
            return result
        with holding(folder):
            if self.out is None:
                protect_payments(folder, result)
            save(result, folder, plots=not self.no_plots, format=self.format, jobs=self.jobs)
        show(result, folder)
        return result
