"""Running simulations on all cores, each only once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from typing import Any

from simulator.equilibrium.measurement import Measurement
from simulator.equilibrium.table import PayoffTable, fill
from simulator.equilibrium.verdict import Check
from simulator.errors import InputError
from simulator.market.profile import Profile
from simulator.parallel import Call, all_cores, can_fork, in_parallel
from simulator.scenario.plugins import code_digest
from simulator.scenario.scenario import Scenario
from simulator.spelling import option
from simulator.store.cells import measurement_key

Progress = Callable[[str, int, int], None]  # what is being done, how much is done, and out of how much

# These are judgements that trade the width of a scan's intervals against its time. A quarter of the replications
# doubles the width, and below 20 an interval says too little to be worth having.
_SCAN_DIVISOR = 4
_FEWEST_SCAN_REPLICATIONS = 20


def fewer_replications(scenario: Scenario, divisor: int) -> int:
    """A share of the scenario's replications, for experiments that scan many settings."""
    replications = scenario.settings.equilibrium.replications
    fewest = min(replications, _FEWEST_SCAN_REPLICATIONS)
    return max(replications // divisor, fewest)


def for_scanning(scenario: Scenario, divisor: int = _SCAN_DIVISOR) -> Scenario:
    """The same scenario with `fewer_replications`."""
    return scenario.changed({"equilibrium.replications": fewer_replications(scenario, divisor)})


def _no_progress(doing: str, done: int, total: int) -> None:
    pass


class Runner:
    """Runs the simulations of one study, reports their progress, and remembers what has been measured.

    A call is a tuple of a function and its arguments. `doing` is what the progress report says meanwhile.
    """

    def __init__(self, jobs: int | None = None, progress: Progress | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise InputError(f"{option('jobs')} must be 1 or more, not {jobs}. Leave it out to use all cores.")
        code_digest.cache_clear()  # a user's part may have changed since the last study
        self.jobs: int = all_cores() if jobs is None else jobs
        self.progress: Progress = progress or _no_progress
        # For each scenario's measurement key, what was measured at each profile and number of replications.
        self.measured: dict[str, dict[tuple[Profile, int], Measurement]] = {}

    def stream(self, doing: str, calls: Iterable[Call], total: int, ordered: bool = True) -> Iterator[Any]:
        """The results of `total` calls. The calls are taken only as they are needed, so they need not fit in memory."""
        if not total:
            return
        if can_fork():
            # Mesa is slow to load, and forked jobs inherit what is loaded here.
            import_module("simulator.market.model")
        results = in_parallel(calls, self.jobs, ordered, started=lambda: self.progress(doing, 0, total))
        for done, result in enumerate(results, 1):
            self.progress(doing, done, total)
            yield result

    def run(self, doing: str, calls: Sequence[Call]) -> Iterator[Any]:
        """The results of the calls in order, each as soon as it is ready."""
        return self.stream(doing, calls, len(calls))

    def each(self, doing: str, calls: Sequence[Call]) -> list[Any]:
        """The results of the calls in order, once all are ready."""
        return list(self.run(doing, calls))

    def table(self, scenario: Scenario) -> PayoffTable:
        """The scenario's payoff table. Scenarios that differ only in prices share what has been measured."""
        measured = self.measured.setdefault(measurement_key(scenario), {})
        return PayoffTable(scenario.game, self.run, measured)

    def checks(
        self, doing: str, wanted: Sequence[tuple[Scenario, Profile | str]], alongside: Sequence[Call] = ()
    ) -> tuple[list[Check], list[Any]]:
        """Check each scenario at its profile, and run any other calls `alongside` on the same cores.

        A strategy's name stands for the profile in which everyone plays it. Returns the checks, and the results of
        the other calls.
        """
        requests = []
        for scenario, play in wanted:
            game = scenario.game
            profile = game.profile(play) if isinstance(play, str) else play
            requests.append((self.table(scenario), profile, game.precision.replications))
        return fill(doing, requests, self.run, alongside)

    def check_all(self, doing: str, scenarios: Sequence[Scenario], profile: str) -> list[Check]:
        """Check the same profile in each scenario."""
        checks, _ = self.checks(doing, [(scenario, profile) for scenario in scenarios])
        return checks
