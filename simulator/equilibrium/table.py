"""The payoff table that every question about equilibria reads. It is filled on demand."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from simulator.equilibrium.choosing import Chosen, choose, has_choices
from simulator.equilibrium.measurement import Measurement, observe, summarise
from simulator.equilibrium.verdict import Check
from simulator.market.game import Game
from simulator.market.profile import Profile
from simulator.parallel import Call

# Given words for a progress bar and some calls, this yields the calls' results in order, perhaps from several cores.
RunCalls = Callable[[str, Sequence[Call]], Iterator[Any]]

# One call plays up to so many profiles for so many replications. The sizes are fixed, so that results do not depend on
# how many cores share the calls. They are a judgement: larger calls have less overhead, and smaller ones share better.
_PROFILES_PER_CALL = 12
_REPLICATIONS_PER_CALL = 25


def in_turn(doing: str, calls: Sequence[Call]) -> Iterator[Any]:
    """Run the calls one after another, in this process and with no progress bar."""
    return (function(*arguments) for function, *arguments in calls)


def chunks(count: int, size: int = _REPLICATIONS_PER_CALL) -> list[range]:
    """The numbers below `count`, in ranges of at most this size."""
    return [range(start, min(start + size, count)) for start in range(0, count, size)]


@dataclass(frozen=True, eq=False)
class PayoffTable:
    """What has been measured of one game.

    All profiles are played on the same tasks, so that differences between them are not luck. A measurement holds
    scores alone, so games that differ only in their bonus or costs may share `measured`.
    """

    game: Game
    run: RunCalls = in_turn
    measured: dict[tuple[Profile, int], Measurement] = field(default_factory=dict)  # by profile and replications

    def checks(
        self, profiles: Sequence[Profile], replications: int | None = None, doing: str = "Simulating"
    ) -> list[Check]:
        """Check each profile, by default at the game's own replications. `doing` labels the progress bar."""
        if not replications:
            replications = self.game.precision.replications
        checks, _ = fill(doing, [(self, profile, replications) for profile in profiles], self.run)
        return checks

    def check(self, profile: Profile | str) -> Check:
        """Check one profile. A strategy's name stands for the profile in which all free workers play it."""
        if isinstance(profile, str):
            profile = self.game.profile(profile)
        (check,) = self.checks([profile])
        return check

    def fresh(self, step: int = 1) -> "PayoffTable":
        """An empty table, on random numbers that this one never saw."""
        return PayoffTable(self.game.reseeded(step), self.run)


Entry = tuple[PayoffTable, Profile, int]  # a profile of a table, at so many replications


@dataclass(frozen=True)
class _Bundle:
    """A few profiles of one table that are played side by side, so that each batch of tasks is drawn only once."""

    table: PayoffTable
    replications: int
    profiles: list[Profile]

    def calls(self, choices: Sequence[Chosen | None]) -> list[Call]:
        """Each call observes all the profiles, with what was chosen for them, over some of the replications."""
        played = list(zip(self.profiles, choices, strict=True))
        return [(observe, self.table.game, played, numbers) for numbers in chunks(self.replications)]

    def record(self, results: Iterator[Any]) -> None:
        """Take the results of this bundle's calls from the stream, and put each profile's measurement in the table."""
        by_call = list(islice(results, len(chunks(self.replications))))
        for index, profile in enumerate(self.profiles):
            parts = [observations[index] for observations in by_call]
            self.table.measured[profile, self.replications] = summarise(self.table.game, profile, parts)


def fill(
    doing: str, wanted: Sequence[Entry], run: RunCalls, alongside: Sequence[Call] = ()
) -> tuple[list[Check], list[Any]]:
    """Check the wanted entries of any tables, simulating only those that are missing.

    The calls `alongside` run on the same cores meanwhile, and their results are returned after the checks.
    """
    bundles = _missing_bundles(wanted)
    choices_by_bundle = _choose_for_all(doing, bundles, run)
    calls = list(alongside)
    for bundle, choices in zip(bundles, choices_by_bundle, strict=True):
        calls += bundle.calls(choices)

    results = run(doing, calls)
    alongside_results = list(islice(results, len(alongside)))
    for bundle in bundles:
        bundle.record(results)
    next(results, None)  # a pool of processes closes only once its stream has been read to the end

    checks = [
        Check(table.game, profile, table.measured[profile, replications]) for table, profile, replications in wanted
    ]
    return checks, alongside_results


def _missing_bundles(wanted: Sequence[Entry]) -> list[_Bundle]:
    """The wanted entries that have not been measured, each once, in bundles of a size for one call."""
    missing: dict[tuple[int, int], _Bundle] = {}
    for table, profile, replications in wanted:
        if (profile, replications) not in table.measured:
            # Tables that share their measurements count as one.
            key = (id(table.measured), replications)
            missing.setdefault(key, _Bundle(table, replications, [])).profiles.append(profile)

    bundles = []
    for whole in missing.values():
        profiles = list(dict.fromkeys(whole.profiles))
        for part in chunks(len(profiles), _PROFILES_PER_CALL):
            bundles.append(_Bundle(whole.table, whole.replications, profiles[part.start : part.stop]))
    return bundles


def _choose_for_all(doing: str, bundles: Sequence[_Bundle], run: RunCalls) -> list[list[Chosen | None]]:
    """For each profile of each bundle, the maps and tactics that were chosen, or None if the game has neither."""
    calls: list[Call] = []
    for bundle in bundles:
        game = bundle.table.game
        if has_choices(game):
            calls += [(choose, game, profile, bundle.replications) for profile in bundle.profiles]
    chosen = iter(list(run(f"{doing}: searching for best replies", calls)))

    choices_by_bundle: list[list[Chosen | None]] = []
    for bundle in bundles:
        if has_choices(bundle.table.game):
            choices_by_bundle.append([next(chosen) for _ in bundle.profiles])
        else:
            choices_by_bundle.append([None for _ in bundle.profiles])
    return choices_by_bundle
