"""The Mesa model. The equilibrium check, the dynamics and the live page all drive it."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from mesa.agent import Agent
from mesa.model import Model

from simulator.arrays import Floats, Ints
from simulator.errors import require
from simulator.learning.rules import WorkerView
from simulator.market import deviations, relabelling
from simulator.market.batch import Batch, true_confusion
from simulator.market.game import Game, Mix
from simulator.market.job import Job
from simulator.market.principal import Principal
from simulator.market.profile import Profile, whole_workers
from simulator.market.risk import risk_premiums
from simulator.market.worker import Worker
from simulator.world.labels import Labels
from simulator.world.randomness import Purpose, stream


@dataclass(frozen=True)
class Round:
    """What the crowd played and earned, before anyone revised."""

    plays: Ints  # [W]
    utility: Floats  # [W, S]: per label, had each worker alone played each strategy
    pay: float
    machine_accuracy: float
    label_accuracy: float
    settled: bool  # no free worker would gain more than the tolerance by switching


class Market(Model):
    """Workers and a principal. Each `episode` of the dynamics has random numbers of its own."""

    def __init__(self, game: Game, episode: int = 0) -> None:
        super().__init__(rng=game.seed)
        self.game, self.episode = game, episode
        self.principal = Principal(self)
        for group in game.groups:
            for _ in range(group.count):
                Worker(self, group.name)
        self.relabelling: Ints = np.tile(relabelling.candidates(game)[0], (len(game.groups), 1))
        self.history: list[Round] = []
        self._start: Floats = np.zeros(len(game.strategies))

    def register_agent(self, agent: Agent) -> None:
        super().register_agent(agent)
        self._seated: list[Worker] | None = None

    def deregister_agent(self, agent: Agent) -> None:
        super().deregister_agent(agent)
        self._seated = None

    @property
    def seated(self) -> list[Worker]:
        """The workers who are here now, in order of group."""
        if self._seated is None:
            self._seated = sorted((a for a in self.agents if isinstance(a, Worker)), key=lambda w: w.group_index)
        return self._seated

    def seat(self, profile: Profile | str) -> None:
        """Have the workers play this profile, role by role."""
        _, strategy, size = (self.game.profile(profile) if isinstance(profile, str) else profile).roles
        names = self.game.names
        for worker, index in zip(self.seated, strategy.repeat(size).tolist(), strict=True):
            worker.strategy = names[index]

    def deal(self, *key: int) -> Job:
        """Fresh tasks, dealt to the workers."""
        game, group = self.game, np.array([worker.group_index for worker in self.seated])
        least = max(game.world.redundancy.copies, 2)
        require(len(group) >= least, f"Only {len(group)} workers are left, and a batch needs {least}. Add some.")
        dealt = self.principal.assign(game.world.tasks, len(group), stream(game.seed, Purpose.ASSIGNMENT, *key))
        return Job(game, key, game.world.draw(game.seed, *key), dealt, group)

    def collect_labels(self, job: Job) -> Labels:
        reports = np.concatenate([w.label(job, seat, self.relabelling) for seat, w in enumerate(self.seated)])
        world = self.game.world
        return Labels(job.dealt.task, job.dealt.worker, reports, world.tasks, len(job.group), world.classes)

    def play(self, job: Job, labels: Labels | None = None) -> Batch:
        """The workers label the job, and the principal settles it."""
        labels, mechanism = labels or self.collect_labels(job), self.game.mechanism
        plays, folds = np.array([w.strategy_index for w in self.seated]), job.folds(labels)
        oracle = true_confusion(job, plays, self.relabelling, folds) if mechanism.correction == "oracle" else None
        luck = partial(stream, self.game.seed, Purpose.MECHANISM, *job.key)
        return Batch(
            job, plays, self.relabelling, labels, *self.principal.settle(labels, folds, job.known, luck, oracle)
        )

    def batch(self, *key: int) -> Batch:
        return self.play(self.deal(*key))

    def price(self, batch: Batch) -> deviations.Deviations:
        return deviations.price(
            batch, lambda reports: self.play(batch.job, replace(batch.labels, value=reports)).earned
        )

    def begin(self, start: Mix) -> None:
        """Deal these shares of strategies to the free workers at random, and play round 0."""
        names, free = self.game.names, [worker for worker in self.seated if worker.is_free]
        self._start = np.array([start.get(name, 0.0) for name in names])
        order = stream(self.game.seed, Purpose.SEATING, self.episode).permutation(len(free))
        for position, index in zip(
            order, np.repeat(range(len(names)), whole_workers(self._start, len(free))), strict=True
        ):
            free[position].strategy = names[index]
        self._play_round()

    def step(self) -> None:
        """A random share of the free workers revises, and the next round is played."""
        free = [worker for worker in self.seated if worker.is_free]
        rng = stream(self.game.seed, Purpose.REVISION, self.episode, len(self.history) - 1)
        # Rounding at random keeps the share right on average, however small the crowd.
        revising = int(self.game.dynamics.revise * len(free) + rng.random())
        for position in rng.permutation(len(free))[:revising]:
            free[position].revise(rng)
        self._play_round()

    def _play_round(self) -> None:
        """Judge every strategy on fresh batches, and tell each worker what they would have earned."""
        game, samples = self.game, self.game.dynamics.samples
        scores, efforts, seen, worth, drawn = (np.zeros(()),) * 4 + ([],)
        for sample in range(samples):
            batch = self.batch(self.episode, len(self.history), sample)
            priced, pay = self.price(batch), np.average(self.principal.pay(batch.earned), weights=batch.job.load)
            scores, efforts = scores + priced.mean, efforts + batch.job.efforts
            seen = seen + np.array([pay, batch.machine_accuracy, batch.label_accuracy])
            drawn += [] if priced.drawn is None else [self.principal.pay(priced.drawn)]
            if "relabelled" in game.strategies:
                worth = worth + relabelling.worth(batch)
        group, plays = batch.job.group, batch.plays
        costs = efforts / samples * np.array([[g.cost] for g in game.groups])[group] + game.other_costs
        utility = self.principal.pay(scores / samples) - costs
        for index in np.unique(group) if drawn else ():
            aversion = np.array(game.groups[index].risk_aversion * batch.job.load.mean())
            utility[group == index] -= risk_premiums(np.array(drawn)[:, group == index].mT, aversion).mean(axis=0)
        if worth.ndim:
            self.relabelling = relabelling.best_maps(game, worth)
        crowd = self._crowd_view(plays, utility, game.tolerances[group])
        for worker, own in zip(self.seated, utility, strict=True):
            worker.learn(own, crowd)
        settled = not (crowd.tempted() & game.free[group]).any()
        pay, machine_accuracy, label_accuracy = seen / samples
        self.history.append(Round(plays, utility, pay, machine_accuracy, label_accuracy, settled))

    def _crowd_view(self, plays: Ints, utility: Floats, tolerance: Floats) -> WorkerView:
        game, bonus, rate = self.game, self.game.contract.bonus, self.game.dynamics.rate
        if rate is None:
            rate = 1 / max(bonus, 1e-12) if bonus else 1.0
        choices, own = np.isin(game.names, game.deviations), utility[np.arange(len(plays)), plays]
        return WorkerView(plays, utility, utility, choices, self._start, tolerance, rate, plays, own)
