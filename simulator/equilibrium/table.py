"""The payoff table that every question about equilibria reads. It is filled on demand."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from simulator.equilibrium.measurement import Measurement, choose_relabelling, observe, summarise
from simulator.equilibrium.verdict import Check
from simulator.market.game import Game
from simulator.market.profile import Profile
from simulator.parallel import Call

Runner = Callable[[str, Sequence[Call]], Iterator[Any]]  # given what is being done, yields the calls' results in order

# The sizes of a piece of work are fixed, so that results do not depend on how many jobs share them.
_REPLICATIONS, _PROFILES = 25, 12


def in_turn(doing: str, calls: Sequence[Call]) -> Iterator[Any]:
    return (function(*arguments) for function, *arguments in calls)


def chunks(count: int, size: int = _REPLICATIONS) -> list[range]:
    return [range(start, min(start + size, count)) for start in range(0, count, size)]


@dataclass(frozen=True, eq=False)
class PayoffTable:
    """All profiles are played on the same jobs. Games that differ only in prices may share `measured`."""

    game: Game
    run: Runner = in_turn
    measured: dict[tuple[Profile, int], Measurement] = field(default_factory=dict)  # by profile and replications

    def checks(
        self, profiles: Sequence[Profile], replications: int | None = None, doing: str = "Simulating"
    ) -> list[Check]:
        replications = replications or self.game.precision.replications
        return fill(doing, [(self, profile, replications) for profile in profiles], self.run)[0]

    def check(self, profile: Profile | str) -> Check:
        return self.checks([self.game.profile(profile) if isinstance(profile, str) else profile])[0]

    def fresh(self, step: int = 1) -> "PayoffTable":
        """An empty table, on random numbers that this one never saw."""
        return PayoffTable(self.game.reseeded(step), self.run)


def fill(
    doing: str, wanted: Sequence[tuple[PayoffTable, Profile, int]], run: Runner, alongside: Sequence[Call] = ()
) -> tuple[list[Check], list[Any]]:
    """Check each profile of each table at its replications, and run any other calls on the same cores."""
    missing: dict[tuple[int, int], tuple[PayoffTable, dict[Profile, None]]] = {}
    for table, profile, count in wanted:
        if (profile, count) not in table.measured:
            missing.setdefault((id(table.measured), count), (table, {}))[1][profile] = None
    pieces = [
        (table, count, list(profiles)[part.start : part.stop])
        for (_, count), (table, profiles) in missing.items()
        for part in chunks(len(profiles), _PROFILES)
    ]
    pilots = [(t.game, p, count) for t, count, some in pieces for p in some if "relabelled" in t.game.strategies]
    maps = iter(list(run(f"{doing}: choosing relabellings", [(choose_relabelling, *pilot) for pilot in pilots])))
    calls = list(alongside)
    for table, count, some in pieces:
        played = [(profile, next(maps) if "relabelled" in table.game.strategies else None) for profile in some]
        calls += [(observe, table.game, played, numbers) for numbers in chunks(count)]
    results = run(doing, calls)
    others = list(islice(results, len(alongside)))
    for table, count, some in pieces:
        for profile, *parts in zip(some, *islice(results, len(chunks(count))), strict=True):
            table.measured[profile, count] = summarise(table.game, profile, parts)
    next(results, None)  # lets a pool close
    return [Check(table.game, profile, table.measured[profile, count]) for table, profile, count in wanted], others
