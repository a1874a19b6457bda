"""One batch of tasks, dealt but not yet answered. Every profile can be played on the same one."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise

import numpy as np

from simulator.arrays import Floats, Ints, draw_classes, ratio, totals
from simulator.market.game import Game
from simulator.mechanism.folds import Folds
from simulator.mechanism.view import Knowledge
from simulator.world.assignment import Assignment
from simulator.world.desk import Desk
from simulator.world.labels import Gold, Labels
from simulator.world.randomness import Purpose, stream
from simulator.world.strategies import Strategy, Work
from simulator.world.tasks import Tasks


class Job:
    """The key fixes every random number, whatever is played. `group` [W] is each worker's, in order."""

    def __init__(self, game: Game, key: tuple[int, ...], tasks: Tasks, dealt: Assignment, group: Ints) -> None:
        self.game, self.key, self.tasks, self.dealt, self.group = game, key, tasks, dealt, group
        bounds = np.array(dealt.bounds)
        self.load = np.diff(bounds)
        self._busy = self.load.nonzero()[0]
        self._first = bounds[self._busy]
        self.known = _knowledge(game, key, tasks)
        self.truth = tasks.truth[dealt.task]
        looks = self.truth if tasks.looks is None else tasks.looks[dealt.is_extra, dealt.task]
        noise = stream(game.seed, Purpose.NOISE, *key).random(len(looks))
        luck = cache(lambda: stream(game.seed, Purpose.LUCK, *key).random(len(looks)))
        edges = bounds[group.searchsorted(np.arange(len(game.groups) + 1))].tolist()
        self.spans = [slice(a, b) for a, b in pairwise(edges)]

        def desk(index: int, span: slice) -> Desk:
            task, worker = dealt.task[span], dealt.worker[span]
            is_gold = task < len(self.known.gold.task)
            return Desk(
                game.world,
                game.groups[index],
                tasks,
                task,
                worker,
                looks[span],
                is_gold,
                noise[span],
                lambda: luck()[span],
            )

        self.desks = [desk(index, span) for index, span in enumerate(self.spans)]
        # Strategies that differ only in what they report share their work.
        self._work: dict[Callable[[Desk], Work], list[Work]] = {}
        self._seen: dict[Callable[[Desk], Work], Ints] = {}
        self._efforts: Floats | None = None
        self._folds: Folds | None = None

    def folds(self, labels: Labels) -> Folds:
        """They depend on who labels what, not on the answers, so every profile shares them."""
        self._folds = self._folds or Folds.by_worker(labels, self.game.mechanism.folds)
        return self._folds

    def work(self, strategy: Strategy) -> list[Work]:
        """Each group's, were all its workers to play this."""
        if strategy.work not in self._work:
            self._work[strategy.work] = [strategy.work(desk) for desk in self.desks]
        return self._work[strategy.work]

    def seen(self, strategy: Strategy) -> Ints:
        """[L]: the class that the strategy arrives at."""
        if strategy.work not in self._seen:
            drawn = [
                draw_classes(w.chances, desk.noise) for w, desk in zip(self.work(strategy), self.desks, strict=True)
            ]
            self._seen[strategy.work] = np.concatenate(drawn)
        return self._seen[strategy.work]

    def reports(self, strategy: Strategy, relabelling: Ints) -> Ints:
        """[L]: what it reports, given each group's best relabelling [G, K]."""
        seen, relabel = self.seen(strategy), strategy.relabel
        if relabel is None:
            return seen
        return np.concatenate([relabel(best)[seen[span]] for best, span in zip(relabelling, self.spans, strict=True)])

    def expected(self, strategy: Strategy, relabelling: Ints, prices: Floats) -> Floats:
        """[L]: the mean price of its report, from prices [L, K]."""
        parts = []
        for group, work in enumerate(self.work(strategy)):
            own = prices[self.spans[group]].T
            if strategy.relabel is not None:
                own = own.take(strategy.relabel(relabelling[group]), axis=0)
            parts.append(work.chances @ own if work.chances.ndim == 1 else np.einsum("kl,kl->l", work.chances.T, own))
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def by_worker(self, values: Floats) -> Floats:
        """Sums [W, n] from values [n, L]."""
        sums = np.zeros((len(self.load), len(values)))
        sums[self._busy] = np.add.reduceat(values, self._first, axis=1).T
        return sums

    @property
    def efforts(self) -> Floats:
        """[W, S]: the share of the cost of effort that each strategy takes, per label."""
        if self._efforts is None:
            self._efforts = np.empty((len(self.group), len(self.game.strategies)))
            for column, strategy in zip(self._efforts.T, self.game.strategies.values(), strict=True):
                for index, (work, desk) in enumerate(zip(self.work(strategy), self.desks, strict=True)):
                    members, effort = self.group == index, work.effort
                    if isinstance(effort, np.ndarray):
                        effort = ratio(totals(desk.worker, effort, len(column)), self.load)[members]
                    column[members] = effort
        return self._efforts


def _knowledge(game: Game, key: tuple[int, ...], tasks: Tasks) -> Knowledge:
    def audit(chances: Floats) -> Gold:
        chosen = np.flatnonzero(stream(game.seed, Purpose.AUDIT, *key).random(len(chances)) < chances)
        return Gold(chosen, tasks.truth[chosen])

    # Tasks come in random order, so the first few are a random sample.
    gold = np.arange(0 if game.mechanism.reference.audits else game.mechanism.gold)
    answers, confidence, shortcut = None, None, game.world.shortcut
    if shortcut:
        answers = shortcut.principals_answers(tasks, game.world.classes, stream(game.seed, Purpose.SIMILAR_MODEL, *key))
        confidence = tasks.confidence if shortcut.confidence_known else None
    return Knowledge(tasks.features, Gold(gold, tasks.truth[gold]), answers, confidence, audit)
