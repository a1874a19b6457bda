"""Choosing the coverages that are worth trying, with as few simulations of accuracy as possible."""

from bisect import bisect_left
from typing import NamedTuple

from simulator.market.game import Game
from simulator.planning.design.workforces import Coverage, Workforce
from simulator.runner import Runner

# These are judgements, which balance how finely the search looks against how long it takes.
_MOST_COPIES = 9
_PARTIAL_OVERLAPS = {2: (0.05, 0.1, 0.2, 0.5), 3: (0.2, 0.5, 0.75)}  # by copies
# A few more labels than accuracy needs can make effort cheaper, since each worker is then checked more often.
_SPARE_COPIES = 2
_COPIES_ALWAYS_TRIED = 5


class Coverages(NamedTuple):
    """Both lists run from the fewest labels to the most."""

    promising: list[Coverage]  # these may be accurate enough, but most are still to be measured
    inaccurate: list[Coverage]


def coverages_of(workforce: Workforce, target: float, runner: Runner) -> Coverages:
    """Find the fewest labels on every task that reach the target accuracy, and rule out whatever has fewer."""
    game = workforce.scenario.game
    uniform = _uniform_coverages(game)
    candidates = _fewest_labels_first({*uniform, *_partial_coverages(game)})

    least_accurate_enough = _first_to_reach(target, uniform, workforce, runner)
    if least_accurate_enough is None:
        return Coverages(promising=[], inaccurate=candidates)

    copies_needed = least_accurate_enough.copies
    one_label_is_enough = least_accurate_enough.overlap == 0
    most_copies = max(_COPIES_ALWAYS_TRIED, copies_needed + _SPARE_COPIES)
    coverages = Coverages(promising=[], inaccurate=[])
    for coverage in candidates:
        # If some number of copies of every task falls short, so does that number of copies of only some tasks.
        has_too_few = coverage.overlap == 0 or coverage.copies < copies_needed
        if has_too_few and not one_label_is_enough:
            coverages.inaccurate.append(coverage)
        elif coverage.copies <= most_copies:
            coverages.promising.append(coverage)
    return coverages


def _uniform_coverages(game: Game) -> list[Coverage]:
    """One label on every task, then two, and so on. The scenario's own number is always among them."""
    scenario_copies = game.world.redundancy.copies
    most_copies = min(_MOST_COPIES, game.worker_count)
    one_label = Coverage(overlap=0.0, copies=min(scenario_copies, 2))  # without overlap, the copies have no effect
    coverages = [one_label]
    coverages += [Coverage(1.0, copies) for copies in range(2, most_copies + 1)]
    if scenario_copies > most_copies:
        coverages.append(Coverage(1.0, scenario_copies))
    return coverages


def _partial_coverages(game: Game) -> list[Coverage]:
    """Those that give extra labels to only some tasks, and the scenario's own."""
    coverages = []
    for copies, overlaps in _PARTIAL_OVERLAPS.items():
        if copies <= game.worker_count:
            coverages += [Coverage(overlap, copies) for overlap in overlaps]
    redundancy = game.world.redundancy
    if redundancy.overlap > 0:
        coverages.append(Coverage(redundancy.overlap, redundancy.copies))
    return coverages


def _fewest_labels_first(coverages: set[Coverage]) -> list[Coverage]:
    return sorted(coverages, key=lambda coverage: (coverage.extra_labels_per_task, coverage))


def _first_to_reach(target: float, uniform: list[Coverage], workforce: Workforce, runner: Runner) -> Coverage | None:
    """Two labels a task may do no better than one, but from there on each helps, so a binary search is enough."""

    def is_accurate(coverage: Coverage) -> bool:
        return workforce.reaches(target, coverage, runner)

    if is_accurate(uniform[0]):
        return uniform[0]
    position = bisect_left(uniform, True, lo=1, key=is_accurate)
    if position == len(uniform):
        return None
    return uniform[position]
