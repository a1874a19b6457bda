"""Running simulations on all cores, each only once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from typing import Any

from simulator.equilibrium.measurement import Measurement
from simulator.equilibrium.table import PayoffTable, fill
from simulator.equilibrium.verdict import Check
from simulator.errors import require
from simulator.market.profile import Profile
from simulator.parallel import Call, all_cores, can_fork, in_parallel
from simulator.scenario.plugins import code_digest
from simulator.scenario.scenario import Scenario
from simulator.store.cells import measurement_key

Progress = Callable[[str, int, int], None]  # what is being done, how much is done, and out of how much


def fewer_replications(scenario: Scenario, divisor: int) -> int:
    """A share of the scenario's replications, for experiments that scan many settings."""
    replications = scenario.settings.equilibrium.replications
    return max(replications // divisor, min(replications, 20))


def for_scanning(scenario: Scenario, divisor: int = 4) -> Scenario:
    return scenario.changed({"equilibrium.replications": fewer_replications(scenario, divisor)})


class Runner:
    def __init__(self, jobs: int | None = None, progress: Progress | None = None) -> None:
        require(jobs is None or jobs >= 1, f"--jobs must be 1 or more, not {jobs}. Leave it out to use all cores.")
        code_digest.cache_clear()
        self.jobs: int = jobs or all_cores()
        self.progress: Progress = progress or (lambda doing, done, total: None)
        self.measured: dict[str, dict[tuple[Profile, int], Measurement]] = {}

    def stream(self, doing: str, calls: Iterable[Call], total: int, ordered: bool = True) -> Iterator[Any]:
        """The results of (function, *arguments) calls, which are taken only as they are needed."""
        if not total:
            return
        if can_fork():
            import_module("simulator.market.model")  # once for all jobs, since Mesa is slow to load
        results = in_parallel(calls, self.jobs, ordered, started=lambda: self.progress(doing, 0, total))
        for done, result in enumerate(results, 1):
            self.progress(doing, done, total)
            yield result

    def run(self, doing: str, calls: Sequence[Call]) -> Iterator[Any]:
        return self.stream(doing, calls, len(calls))

    def each(self, doing: str, calls: Sequence[Call]) -> list[Any]:
        return list(self.run(doing, calls))

    def table(self, scenario: Scenario) -> PayoffTable:
        """Scenarios that differ only in prices share what has been measured."""
        return PayoffTable(scenario.game, self.run, self.measured.setdefault(measurement_key(scenario), {}))

    def checks(
        self, doing: str, wanted: Sequence[tuple[Scenario, Profile | str]], alongside: Sequence[Call] = ()
    ) -> tuple[list[Check], list[Any]]:
        """Check each (scenario, profile), and run any other calls `alongside` on the same cores."""
        asked = [
            (self.table(s), s.game.profile(p) if isinstance(p, str) else p, s.game.precision.replications)
            for s, p in wanted
        ]
        return fill(doing, asked, self.run, alongside)

    def check_all(self, doing: str, scenarios: Sequence[Scenario], profile: str) -> list[Check]:
        return self.checks(doing, [(scenario, profile) for scenario in scenarios])[0]
