"""Choosing the tactics of the searched strategy, which is `adaptive` or, under a cap, `partial_effort`.

For each share of the tasks that a worker might look at, the search finds the tactic that scores best against the
crowd as it plays. That needs no prices. Which share is worth its cost is a second step, which any bonus can repeat.
The batches that choose a tactic are never those that price it, so a lucky choice cannot flatter its price.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from simulator.arrays import TIE, Floats, Ints, likeliest
from simulator.market.batch import Batch
from simulator.market.game import Game, Tactics
from simulator.market.relabelling import who_tries
from simulator.world.strategies import ADAPTIVE, next_class
from simulator.world.tactics import PartialEffort, Tactic, Weighing, Where

# The shares of the tasks that a worker may look at. A step of a tenth costs a tenth of the cost of effort, so a share
# in between gains little more. The ends are finer, because a line learns fastest from its first few tasks, and because
# a cap first rewards a little slack. Above 0.95, slack saves less than the default tolerance.
SHARES = (1.0, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.0)

# The values that each setting of `Weighing` may take. A signal that is right 85% of the time weighs 1.7, so the
# weights run from breaking a tie to overruling nearly any signal.
_LINE_WEIGHTS = (0.0, 1.0, 2.0, 3.0, 5.0, 8.0, 16.0)
_MODEL_WEIGHTS = (0.5, 1.5, 4.0)
_LEANS = (-2.0, -1.0, 0.0, 1.0, 2.0)

_CLEAR_LEAD = 2  # standard errors, by the usual convention

# A search keeps its batches in memory with all that their workers have worked out, so large batches must be fewer.
# They are also less noisy. This is a judgement, in labels times classes.
_MOST_CELLS = 1_000_000

AnyTactic = TypeVar("AnyTactic", bound=Tactic)


@dataclass(frozen=True)
class Options:
    """The best tactics that a search found. There is an *option* for each share.

    Where workers have a model, each share has two: one that may ask the model, and one that spares its fee.
    """

    tactics: list[Tactics]  # for each option, the tactic of each group
    scores: Floats  # [G, option], on the batches that chose them

    def best_paid(self, game: Game) -> Tactics:
        """Each group's tactic that leaves it most, at this game's bonus and costs."""
        chosen = []
        for index, group in enumerate(game.groups):
            own_options = [tactics[index] for tactics in self.tactics]
            costs = [tactic.share * group.cost + game.model_fee * tactic.uses_model for tactic in own_options]
            utility = game.contract.bonus * self.scores[index] - costs
            chosen.append(own_options[likeliest(utility)])
        return tuple(chosen)


def batches_to_search(game: Game, wanted: int) -> int:
    affordable = _MOST_CELLS // (game.label_count * game.world.classes)
    return max(min(wanted, affordable), 1)


def search(batches: Sequence[Batch]) -> Options:
    """Find each group's best tactic at each share, for a lone worker who deviates in these batches."""
    game = batches[0].dealt.game
    by_group = [_GroupSearch(batches, group).options() for group in range(len(game.groups))]
    tactics = [tuple(tactic for tactic, _ in option) for option in zip(*by_group, strict=True)]
    scores = np.array([[score for _, score in options] for options in by_group])
    return Options(tactics, scores)


class _Trial:
    """One batch, in which the workers of one group try tactics against the reports that the others really made."""

    def __init__(self, batch: Batch, group: int) -> None:
        self.batch = batch
        self.desk = batch.dealt.desks[group]
        self._span = batch.dealt.spans[group]
        self._tries = who_tries(batch.dealt) & (batch.dealt.group == group)  # [W]
        self._label_is_tried = self._tries[self.desk.worker]

    def scores(self, tactic: Tactic) -> Floats:
        """The counted score of each worker who tries the tactic. Those with too few labels count as 0 throughout."""
        batch = self.batch
        reports: Ints = batch.labels.value.copy()
        np.copyto(reports[self._span], tactic.answers(self.desk).reports, where=self._label_is_tried)
        scores = batch.dealt.game.contract.counted(batch.assessment.scorer.scores(reports))
        return np.asarray(np.where(batch.settlement.few, 0.0, scores)[self._tries])


class _GroupSearch:
    def __init__(self, batches: Sequence[Batch], group: int) -> None:
        self.game = batches[0].dealt.game
        self.group = group
        self.trials = [_Trial(batch, group) for batch in batches]
        self._known_scores: dict[Tactic, Floats] = {}

    def options(self) -> list[tuple[Tactic, float]]:
        tactics = self._best_by_share(with_model=False)
        if self.game.world.shortcut is not None:
            tactics += self._best_by_share(with_model=True)
        return [(tactic, self._score(tactic)) for tactic in tactics]

    def _best_by_share(self, with_model: bool) -> list[Tactic]:
        if self.game.groups[self.group].plays not in (None, self.game.searched):
            return [PartialEffort(share) for share in SHARES]  # The group will never use these.
        settings = self._settings(with_model)
        weighing = Weighing(share=1.0, model=settings["model"][0])
        best: list[Tactic] = []
        for share in SHARES:
            tactics = self._plain_tactics(share, with_model)
            if self.game.searched == ADAPTIVE:
                # Neighbouring shares have much the same best settings, so each climb starts where the last ended.
                weighing = self._climb(replace(weighing, share=share), settings)
                tactics.append(weighing)
            best.append(self._best(tactics))
            for trial in self.trials:
                trial.desk.forget()

        # A copy of effort or of shirking would tie with it, and a crowd that plays the one would seem to play both.
        for end, neighbour in ((0, 1), (-1, -2)):
            if not self._beats_ordinary_strategies(best[end], with_model):
                best[end] = best[neighbour]
        return best

    def _plain_tactics(self, share: float, with_model: bool) -> list[Tactic]:
        if with_model:
            return [PartialEffort(share, uses_model=True)]
        return [PartialEffort(share, constant) for constant in (None, *range(self.game.world.classes))]

    def _settings(self, with_model: bool) -> dict[str, Sequence[Any]]:
        """The values that each setting of `Weighing` may take in this world."""
        world = self.game.world
        places = [Where.AT_RANDOM]
        if world.features_are_usable:
            places.append(Where.LINE_IS_UNSURE)
        if with_model and self.trials[0].desk.tasks.confidence is not None:
            places.append(Where.MODEL_IS_UNSURE)
        return {
            "relabel": [None, *self._maps],
            "line": _LINE_WEIGHTS if world.features_are_usable else [0.0],
            "lean": _LEANS,
            "model": _MODEL_WEIGHTS if with_model else [0.0],
            "where": places,
        }

    @property
    def _maps(self) -> list[tuple[int, ...]]:
        """The maps of `permuted` and, where it is offered, of `relabelled`."""
        best_map = self.trials[0].batch.relabelling[self.group]
        maps = [next_class(best_map), best_map] if self.game.offers_relabelling else [next_class(best_map)]
        return [tuple(reports.tolist()) for reports in maps]

    def _climb(self, tactic: Weighing, settings: dict[str, Sequence[Any]]) -> Weighing:
        """Change one setting at a time, for as long as that raises the score."""
        while True:
            before = tactic
            for name, values in settings.items():
                tactic = self._best([tactic, *(replace(tactic, **{name: value}) for value in values)])
            if tactic == before:
                return tactic

    def _beats_ordinary_strategies(self, tactic: Tactic, with_model: bool) -> bool:
        """Whether a tactic that looks at all tasks, or at none, clearly beats the strategies that do the same."""
        relabelling = [Weighing(tactic.share, relabel=reports) for reports in self._maps]
        ordinary = self._best([*self._plain_tactics(tactic.share, with_model), *relabelling])
        lead = self._scores(tactic) - self._scores(ordinary)
        return bool(lead.mean() > _CLEAR_LEAD * lead.std() / np.sqrt(len(lead)) + TIE)

    def _best(self, tactics: Sequence[AnyTactic]) -> AnyTactic:
        """Of tactics that tie, the first wins, so a plain one is kept unless another really scores more."""
        scores = np.array([self._score(tactic) for tactic in tactics])
        return tactics[int(likeliest(scores))]

    def _score(self, tactic: Tactic) -> float:
        return float(self._scores(tactic).mean())

    def _scores(self, tactic: Tactic) -> Floats:
        if tactic not in self._known_scores:
            self._known_scores[tactic] = np.concatenate([trial.scores(tactic) for trial in self.trials])
        return self._known_scores[tactic]
