"""The Mesa model. The equilibrium check, the dynamics and the live page all drive it.

In a *batch*, the principal deals fresh tasks, the workers label them, and the principal scores the labels. In a
*round*, a few batches show each worker what every strategy would earn them. Between rounds, some workers revise.
"""

from dataclasses import replace

import numpy as np
from mesa.agent import Agent
from mesa.model import Model

from simulator.arrays import Floats, Ints
from simulator.errors import require
from simulator.market import relabelling
from simulator.market.batch import Batch
from simulator.market.dealt import DealtTasks
from simulator.market.deviations import Deviations, price_deviations
from simulator.market.game import Game, Mix
from simulator.market.oracle import told_to_principal
from simulator.market.principal import Principal
from simulator.market.profile import Profile, whole_workers
from simulator.market.rounds import Round, Sample, mean_utility, summarise_round
from simulator.market.worker import Worker
from simulator.world.labels import Labels
from simulator.world.randomness import Purpose, stream

__all__ = ["Market", "Round"]


class Market(Model):
    """One principal and a crowd of workers. Each `episode` of the dynamics has random numbers of its own."""

    def __init__(self, game: Game, episode: int = 0) -> None:
        super().__init__(rng=game.seed)
        self.game = game
        self.episode = episode
        self._seated: list[Worker] | None = None
        self.principal = Principal(self)
        for group in game.groups:
            for _ in range(group.count):
                Worker(self, group.name)
        self.history: list[Round] = []
        self.start_shares: Floats = np.zeros(len(game.strategies))  # [S]: the mix that the dynamics began from
        self.relabelling: Ints = relabelling.first_maps(game)  # [G, K]: the maps that `relabelled` reports by

    # The dynamics

    def step(self) -> None:
        """Let a random share of the workers revise their strategies, and play the next round."""
        rng = stream(self.game.seed, Purpose.REVISION, self.episode, len(self.history) - 1)
        last_round = self.history[-1]
        for worker in self._choose_revisers(rng):
            worker.revise(last_round.plays, last_round.own_utility, rng)
        self._play_round()

    def _play_round(self) -> None:
        """Play some fresh batches, and tell each worker what every strategy would have earned them."""
        samples = [self._play_sample(number) for number in range(self.game.dynamics.samples)]
        utility = mean_utility(self.game, self.seated, samples)  # [W, S]
        for worker, own_utility in zip(self.seated, utility, strict=True):
            worker.learn(own_utility)
        self.history.append(summarise_round(self.game, self.seated, samples, utility))
        if self.game.offers_relabelling:
            self.relabelling = relabelling.best_maps(self.game, [sample.map_scores for sample in samples])

    def _play_sample(self, number: int) -> Sample:
        batch = self.batch(self.episode, len(self.history), number)
        return Sample.of(batch, self.price(batch))

    def _choose_revisers(self, rng: np.random.Generator) -> list[Worker]:
        free_workers = self._free_workers()
        # Rounding at random keeps the share right on average, however small the crowd.
        count = int(self.game.dynamics.revise * len(free_workers) + rng.random())
        return [free_workers[position] for position in rng.permutation(len(free_workers))[:count]]

    # One batch

    def batch(self, *key: int) -> Batch:
        """Deal and play one batch. The same key always gives the same tasks and the same luck."""
        return self.play(self.deal(*key))

    def deal(self, *key: int) -> DealtTasks:
        """Draw fresh tasks, and have the principal deal them to the workers."""
        game = self.game
        workers = len(self.seated)
        require(
            workers >= game.fewest_workers,
            f"Only {workers} workers are left, and a batch needs {game.fewest_workers}. Add some.",
        )
        tasks = game.world.draw(game.seed, *key)
        assignment = self.principal.assign(workers, stream(game.seed, Purpose.ASSIGNMENT, *key))
        group = np.array([worker.group_index for worker in self.seated])
        return DealtTasks(game, key, tasks, assignment, group)

    def play(self, dealt: DealtTasks, labels: Labels | None = None) -> Batch:
        """Have the workers label their tasks, unless `labels` are given, and have the principal score them."""
        if labels is None:
            labels = self.collect_labels(dealt)
        plays = np.array([worker.strategy_index for worker in self.seated])
        folds = dealt.folds(labels)
        true_confusion = told_to_principal(dealt, plays, self.relabelling, folds)  # None, except in an experiment
        assessment = self.principal.assess(labels, folds, dealt.known, dealt.principals_luck, true_confusion)
        settlement = self.principal.settle(labels, assessment)
        return Batch(dealt, plays, self.relabelling, labels, assessment, settlement)

    def collect_labels(self, dealt: DealtTasks) -> Labels:
        reports = [worker.label(tasks) for worker, tasks in zip(self.seated, dealt.own_tasks, strict=True)]
        return dealt.labelled(np.concatenate(reports))

    def price(self, batch: Batch) -> Deviations:
        """Work out what each worker would have scored in this batch by each strategy."""

        def replay(reports: Ints) -> Floats:
            return self.play(batch.dealt, replace(batch.labels, value=reports)).earned

        return price_deviations(batch, replay)

    # Who is here, and what they play

    def begin(self, start: Mix) -> None:
        """Give these shares of strategies to the free workers at random, and play round 0."""
        names = self.game.names
        free_workers = self._free_workers()
        self.start_shares = self.game.shares(start)
        strategies = np.repeat(range(len(names)), whole_workers(self.start_shares, len(free_workers)))
        order = stream(self.game.seed, Purpose.SEATING, self.episode).permutation(len(free_workers))
        for position, strategy in zip(order, strategies, strict=True):
            free_workers[position].strategy = names[strategy]
        self._play_round()

    def seat(self, profile: Profile | str) -> None:
        """Have the workers play this profile, or the one in which every free worker plays the named strategy."""
        if isinstance(profile, str):
            profile = self.game.profile(profile)
        names = self.game.names
        strategies = profile.roles.strategy.repeat(profile.roles.size).tolist()
        for worker, strategy in zip(self.seated, strategies, strict=True):
            worker.strategy = names[strategy]

    @property
    def seated(self) -> list[Worker]:
        """The workers, in order of group. A worker's *seat* in this list is their index in every array [W]."""
        if self._seated is None:
            workers = [agent for agent in self.agents if isinstance(agent, Worker)]
            self._seated = sorted(workers, key=lambda worker: worker.group_index)
        return self._seated

    def _free_workers(self) -> list[Worker]:
        return [worker for worker in self.seated if worker.is_free]

    def register_agent(self, agent: Agent) -> None:
        """Mesa calls this when an agent joins, after which the seats must be numbered again."""
        super().register_agent(agent)
        self._seated = None

    def deregister_agent(self, agent: Agent) -> None:
        super().deregister_agent(agent)
        self._seated = None
