"""One batch of tasks, dealt to the workers but not yet labelled."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import pairwise

import numpy as np

from simulator.arrays import Floats, Ints, ratio, totals
from simulator.market.game import Game
from simulator.mechanism.folds import Folds
from simulator.mechanism.view import Knowledge
from simulator.world.assignment import Assignment
from simulator.world.desk import Desk, OwnTasks
from simulator.world.labels import Gold, Labels
from simulator.world.randomness import Purpose, stream
from simulator.world.strategies import Strategy
from simulator.world.tasks import Tasks


@dataclass(eq=False)
class DealtTasks:
    """The tasks of one batch, and what each side can see of them.

    Nothing here depends on what the workers play. Many profiles can therefore be played on the same dealt tasks, and
    luck does not blur the differences between them. Arrays [L] have an entry for each label to come, in order of
    worker, and the workers are in order of group.
    """

    game: Game
    key: tuple[int, ...]  # with the game's seed, it fixes every random number of the batch
    tasks: Tasks
    assignment: Assignment
    group: Ints  # [W]: each worker's group
    _folds: Folds | None = field(default=None, init=False)

    # What the workers see

    @cached_property
    def own_tasks(self) -> list[OwnTasks]:
        """Each worker's tasks, as a stretch of their group's desk."""
        stretches = pairwise(self.assignment.bounds)
        own_tasks = []
        for group, (start, stop) in zip(self.group.tolist(), stretches, strict=True):
            desk_start = self.spans[group].start
            own_tasks.append(OwnTasks(self.desks[group], start - desk_start, stop - desk_start))
        return own_tasks

    @cached_property
    def desks(self) -> list[Desk]:
        """The tasks in front of each group."""
        assignment = self.assignment
        looks_like = self.truth
        if self.tasks.looks is not None:
            which_look = assignment.is_extra
            if self.game.world.ambiguous:
                which_look = stream(self.game.seed, Purpose.AMBIGUITY, *self.key).integers(2, size=len(which_look))
            looks_like = self.tasks.looks[which_look, assignment.task]
        is_gold = assignment.task < _gold_count(self.game)
        noise = _uniform(self.game.seed, Purpose.NOISE, self.key, len(looks_like))
        # Few strategies need this second set of numbers, so it is drawn when one of them first asks.
        draw_luck = cache(partial(_uniform, self.game.seed, Purpose.LUCK, self.key, len(looks_like)))

        def desk_of(group: int, span: slice) -> Desk:
            return Desk(
                world=self.game.world,
                group=self.game.groups[group],
                tasks=self.tasks,
                task=assignment.task[span],
                worker=assignment.worker[span],
                looks_like=looks_like[span],
                is_gold=is_gold[span],
                noise=noise[span],
                draw_luck=lambda: draw_luck()[span],
            )

        return [desk_of(group, span) for group, span in enumerate(self.spans)]

    @cached_property
    def spans(self) -> list[slice]:
        """The stretch of the L labels that belongs to each group."""
        first_workers = self.group.searchsorted(np.arange(len(self.game.groups) + 1))
        first_labels = [self.assignment.bounds[worker] for worker in first_workers.tolist()]
        return [slice(start, stop) for start, stop in pairwise(first_labels)]

    def forget_work(self) -> None:
        """Free the memory of what strategies have worked out on the desks."""
        for desk in self.desks:
            desk.forget()

    # What the principal sees

    def labelled(self, reports: Ints) -> Labels:
        """Pair each report [L] with its task and its worker."""
        world = self.game.world
        return Labels(
            self.assignment.task, self.assignment.worker, reports, world.tasks, len(self.group), world.classes
        )

    @cached_property
    def known(self) -> Knowledge:
        """What the principal knows about the tasks, besides the labels."""
        game = self.game
        # Tasks come in random order, so the first few are a random sample.
        gold_tasks = np.arange(_gold_count(game))
        model_answer = None
        model_confidence = None
        shortcut = game.world.shortcut
        if shortcut is not None:
            rng = stream(game.seed, Purpose.SIMILAR_MODEL, *self.key)
            model_answer = shortcut.principals_answers(self.tasks, game.world.classes, rng)
            if shortcut.confidence_known:
                model_confidence = self.tasks.confidence
        return Knowledge(
            features=self.tasks.features,
            gold=Gold(gold_tasks, self.tasks.truth[gold_tasks]),
            model_answer=model_answer,
            model_confidence=model_confidence,
            audit=partial(_audit, game.seed, self.key, self.tasks),
        )

    def folds(self, labels: Labels) -> Folds:
        """Split the workers into folds. That depends on who labels what and not on the reports, so it is done once."""
        if self._folds is None:
            self._folds = Folds.by_worker(labels, self.game.mechanism.folds)
        return self._folds

    def principals_luck(self) -> np.random.Generator:
        """Start the random stream behind the mechanism's own choices."""
        return stream(self.game.seed, Purpose.MECHANISM, *self.key)

    # What only an observer sees

    @cached_property
    def truth(self) -> Ints:
        """The true class of each label's task [L]."""
        return self.tasks.truth[self.assignment.task]

    @cached_property
    def load(self) -> Ints:
        """How many labels each worker gives [W]."""
        return np.diff(self.assignment.bounds)

    def efforts(self, strategies: Sequence[Strategy]) -> Floats:
        """The share of the cost of effort that each worker would pay per label by each strategy [W, S]."""
        workers = len(self.group)
        efforts = np.empty((workers, len(strategies)))
        for group, desk in enumerate(self.desks):
            members = self.group == group
            for column, strategy in enumerate(strategies):
                effort = desk.work_by(strategy.work).effort
                if isinstance(effort, np.ndarray):
                    mean_by_worker = ratio(totals(desk.worker, effort, workers), self.load)
                    effort = mean_by_worker[members]
                efforts[:, column][members] = effort
        return efforts


def _gold_count(game: Game) -> int:
    """Count the tasks whose truth is known beforehand. An audit buys its gold only once the labels are in."""
    return 0 if game.mechanism.reference.audits else game.mechanism.gold


def _audit(seed: int, key: tuple[int, ...], tasks: Tasks, chances: Floats) -> Gold:
    """Choose each task with its own chance [T], and reveal the truth of those chosen."""
    chosen = np.flatnonzero(_uniform(seed, Purpose.AUDIT, key, len(chances)) < chances)
    return Gold(chosen, tasks.truth[chosen])


def _uniform(seed: int, purpose: Purpose, key: tuple[int, ...], count: int) -> Floats:
    return stream(seed, purpose, *key).random(count)
