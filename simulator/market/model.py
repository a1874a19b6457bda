"""The Mesa model. The equilibrium check, the dynamics and the live page all drive it.

In a *batch*, the principal deals fresh tasks, the workers label them, and the principal scores the labels. In a
*round*, a few batches show each worker what every strategy would earn them. Between rounds, some workers revise.

Two strategies change as the crowd does, and a first reading can skip every line about them. `relabelled` renames the
classes by the best map, such as "call every wolf a dog". The *searched* strategy follows the best tactic, such as
"look at 40% of the tasks, and answer the rest from their features".
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from mesa.agent import Agent
from mesa.model import Model

from simulator.arrays import Floats, Ints
from simulator.errors import require
from simulator.market import relabelling, searching
from simulator.market.batch import Batch
from simulator.market.dealt import DealtTasks
from simulator.market.deviations import Deviations, score_deviations
from simulator.market.game import Game, Mix, Tactics
from simulator.market.oracle import told_to_principal
from simulator.market.principal import Principal
from simulator.market.profile import Profile, whole_workers
from simulator.market.rounds import Round, Sample, mean_utility, summarise_round
from simulator.market.worker import Worker
from simulator.world.labels import Labels
from simulator.world.randomness import Purpose, stream
from simulator.world.strategies import Strategy

__all__ = ["Market", "Round"]

# A round searches for tactics on so many batches of its own. It is a judgement: a round's choice may be rougher than a
# verdict's, since it is made again whenever the crowd changes.
_SEARCHED_BATCHES = 6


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
        self.tactics: Tactics | None = None  # what a searched strategy stands for; `follow` sets it
        self._searched_strategy: Strategy | None = None
        self._searched_for: tuple[Game, list[int]] | None = None  # the game and the plays that the tactics reply to

    # The dynamics

    def step(self) -> None:
        """Let a random share of the workers revise their strategies, and play the next round. Call `begin` first."""
        rng = stream(self.game.seed, Purpose.REVISION, self.episode, len(self.history) - 1)
        last_round = self.history[-1]
        for worker in self._choose_revisers(rng):
            worker.revise(last_round.plays, last_round.own_utility, rng)
        self._play_round()

    def _play_round(self) -> None:
        """Play some fresh batches, and tell each worker what every strategy would have earned them."""
        if self.game.searched:
            self._search_tactics()
        samples = [self._play_sample(number) for number in range(self.game.dynamics.samples)]
        utility = mean_utility(self.game, self.seated, samples, self.tactics)  # [W, S]
        for worker, own_utility in zip(self.seated, utility, strict=True):
            worker.learn(own_utility)
        self.history.append(summarise_round(self.game, self.seated, samples, utility))
        if self.game.offers_relabelling:
            self.relabelling = relabelling.best_maps(self.game, [sample.map_scores for sample in samples])

    def _play_sample(self, number: int) -> Sample:
        batch = self.play_batch(self.episode, len(self.history), number)
        return Sample.of(batch, self.score_deviations(batch))

    def _search_tactics(self) -> None:
        """Find the tactics that pay best against the crowd, unless nothing has changed since the last search."""
        situation = (self.game, [worker.strategy_index for worker in self.seated])
        if situation == self._searched_for:
            return
        self._searched_for = situation
        first = self.game.dynamics.samples  # The batches that price the tactics have the numbers below this.
        numbers = range(first, first + searching.batches_to_search(self.game, _SEARCHED_BATCHES))
        options = searching.search([self.play_batch(self.episode, len(self.history), number) for number in numbers])
        self.follow(options.best_paid(self.game))

    def _choose_revisers(self, rng: np.random.Generator) -> list[Worker]:
        free_workers = self._free_workers()
        # Rounding at random keeps the share right on average, however small the crowd.
        count = int(self.game.dynamics.revise * len(free_workers) + rng.random())
        return [free_workers[position] for position in rng.permutation(len(free_workers))[:count]]

    # One batch

    def play_batch(self, *key: int) -> Batch:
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
        strategies = self.strategies
        folds = dealt.folds(labels)
        true_confusion = told_to_principal(dealt, strategies, plays, self.relabelling, folds)  # usually None
        assessment = self.principal.assess(labels, folds, dealt.known, dealt.principals_luck, true_confusion)
        settlement = self.principal.settle(labels, assessment)
        return Batch(dealt, strategies, plays, self.relabelling, labels, assessment, settlement)

    def collect_labels(self, dealt: DealtTasks) -> Labels:
        reports = [worker.label(tasks) for worker, tasks in zip(self.seated, dealt.own_tasks, strict=True)]
        return dealt.labelled(np.concatenate(reports))

    def score_deviations(self, batch: Batch, further: Sequence[Strategy] = ()) -> Deviations:
        """Work out what each worker would have scored in this batch by each strategy, and by any further ones."""

        # Only a score that ranks the workers against each other needs this. Every other score comes from `batch` alone.
        def replay(reports: Ints) -> Floats:
            return self.play(batch.dealt, replace(batch.labels, value=reports)).scores

        return score_deviations(batch, [*batch.strategies, *further], replay)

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

    def follow(self, tactics: Tactics) -> None:
        """Let the searched strategy stand for these tactics."""
        self.tactics = tactics
        self._searched_strategy = self.game.following(tactics)

    @property
    def strategies(self) -> list[Strategy]:
        """The game's strategies [S], with the searched one standing for the tactics that it follows."""
        strategies = list(self.game.strategies.values())
        if self.game.searched and self._searched_strategy:
            strategies[self.game.strategy_indices[self.game.searched]] = self._searched_strategy
        return strategies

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
