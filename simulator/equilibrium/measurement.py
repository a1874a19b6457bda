"""What many replications of one profile show.

`observe` plays the batches and keeps a few figures from each, and `summarise` turns those into a `Measurement`. They
are two steps so that several processes can share the batches. Everything is kept in scores and not in money, so any
bonus and any cost can be put on it later without a new simulation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simulator.arrays import TIE, Floats, Ints, ratio, tally, totals
from simulator.equilibrium.choosing import Chosen, choose
from simulator.equilibrium.intervals import jackknife_error, standard_error
from simulator.equilibrium.scores import Scores, SearchedScores, arrays_from_json
from simulator.market import open_market
from simulator.market.batch import Batch
from simulator.market.deviations import Deviations, reports_by
from simulator.market.game import Game
from simulator.market.profile import Profile
from simulator.mechanism import leak
from simulator.world.strategies import Strategy

# These limits trade precision for memory.
_KEPT_WORKERS = 20  # of each role, whose own scores are kept where the game keeps its draws
_KEPT_ESTIMATES = 400  # replications whose estimated confusion is kept
_MOST_CELLS_KEPT = 100_000  # labels × classes up to which profiles share what their tactics have worked out
_LEAK_BLOCKS = 10  # sets of replications, which the leak's jackknife leaves out in turn
_LEAK_MOST_VOTES = 20  # references of one label that the leak tells apart

# Pure noise passes the test for informative labels now and then. An estimate is reported only if more than this share
# of the replications had one, which is ten times that test's level.
_LEAST_SHARE_ESTIMATED = 0.1
_PERCENTILES = [5, 50, 95]

_EFFORT_DIGITS = 12  # Rounding makes strategies with the same effort compare as equal after a mean over replications.


@dataclass(frozen=True)
class Measurement(Scores):
    """The scores in one profile, and what else it showed.

    A *role* is the workers of one group who play one strategy. A field that is marked [mean, error] holds a mean
    over the replications and its standard error.
    """

    lowest: Floats  # [role]: the score above which the bonus is paid: the threshold, or else the lowest possible
    headroom: Floats  # [mean, error]: how far the score is above that, per label
    score_per_label: float  # the crowd's mean score, with each worker weighted by their labels
    spread: float  # the standard deviation of one free worker's score in one batch
    machine_accuracy: Floats  # [mean, error]; NaN without a machine
    machine_bias: Floats  # [mean, error]: how much too often the machine says class 1
    label_accuracy: float
    fallback_rate: float  # the share of workers whose score the fallback decided
    better_map: bool  # whether those who relabel here may have a better map, which is not priced
    integrity: float  # under all-effort: the mean correlation, within a batch, of workers' scores and accuracies
    leak_bits: Floats  # [mean, error] under all-effort: what references tell of peers' errors; NaN without overlap
    true_confusion: Floats  # [truth, label] of the labels handed in
    estimated_confusion: Floats  # [5th, 50th or 95th percentile, K, K]; NaN where there was seldom an estimate
    maps: Ints | None = None  # [G, K]: what `relabelled` reports for each class seen, where it is offered
    searched: SearchedScores | None = None  # the scores at every share of effort, where a strategy is searched

    def showing(self, columns: Ints) -> "Measurement":
        """Let each strategy stand for one column [role, S] of the searched scores."""
        searched = self.searched
        assert searched is not None
        roles = np.arange(len(columns))[:, None]
        return replace(
            self,
            scores=searched.scores[:, roles, columns],
            drawn=None if searched.drawn is None else searched.drawn[:, roles, columns],
            effort=searched.effort[roles, columns],
        )

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Measurement":
        values = arrays_from_json(data)
        if values.get("searched") is not None:
            values["searched"] = SearchedScores(**arrays_from_json(values["searched"]))
        return cls(**values)


@dataclass(frozen=True, slots=True)
class Replication:
    """The figures that are kept of one batch. Each array is a mean over the workers of a role."""

    scores: Floats  # [role, M]: by the S strategies, and then by any options of the searched one
    effort: Floats  # [role, M]
    lowest: Floats  # [role]
    earned: Floats  # [role]: the score for the reports that were really made
    earned_squared: Floats  # [role]
    headroom: float
    score_per_label: float
    machine_accuracy: float
    machine_bias: float
    label_accuracy: float
    fallback_rate: float


class Observations:
    """What some replications of one profile showed. A figure that the profile does not call for stays empty."""

    def __init__(self, game: Game, profile: Profile, chosen: Chosen | None) -> None:
        classes = game.world.classes
        self.chosen = chosen
        self.replications: list[Replication] = []
        self.drawn: list[Floats] = []  # each is [role, M, worker]
        self.right_labels: Floats = np.zeros(())  # [role, M], counted only where a strategy is searched
        self.labels_given: Floats = np.zeros(())  # [role]
        self.label_counts: Floats = np.zeros((classes, classes))  # [truth, label]
        self.estimated_confusions: list[Floats] = []
        self.integrities: list[float] = []
        self.leak_counts: dict[int, Floats] = {}  # by block of replications

        # Workers are seated role by role, so each role is one stretch of any array [W].
        self._role_sizes = profile.roles.size
        self._role_starts = np.cumsum(self._role_sizes) - self._role_sizes
        self._measures_integrity = game.world.has_truth and profile == game.profile("effort")
        self._measures_leak = self._measures_integrity and game.labels_per_task > 1 and classes <= leak.MOST_CLASSES

    def add(self, number: int, batch: Batch, deviations: Deviations) -> None:
        """Take in the replication that has this number."""
        self.replications.append(self._replication(batch, deviations))
        if deviations.drawn is not None:
            self._add_drawn_scores(deviations.drawn)
        if batch.dealt.game.world.has_truth:
            self._add_confusions(number, batch)
        if self._measures_integrity:
            integrity = _integrity(batch)
            if integrity is not None:
                self.integrities.append(integrity)
        if self._measures_leak:
            self._add_leak(number, batch)

    def add_accuracies(self, batch: Batch, strategies: Sequence[Strategy]) -> None:
        """Count how many labels each role would have got right by each of these strategies."""
        dealt = batch.dealt
        roles = len(self._role_sizes)
        role_of_label = np.repeat(np.arange(roles), self._role_sizes)[batch.labels.worker]
        is_right = (reports_by(dealt, strategy, batch.relabelling) == dealt.truth for strategy in strategies)
        self.right_labels = self.right_labels + np.array([totals(role_of_label, right, roles) for right in is_right]).T
        self.labels_given = self.labels_given + totals(role_of_label, None, roles)

    def _replication(self, batch: Batch, deviations: Deviations) -> Replication:
        workers = batch.labels.workers
        lowest = batch.settlement.threshold
        own_score = deviations.mean[np.arange(workers), batch.plays]
        share_of_labels = batch.dealt.load / len(batch.labels.task)
        return Replication(
            scores=self._mean_by_role(deviations.mean),
            effort=self._mean_by_role(deviations.efforts),
            lowest=self._mean_by_role(lowest),
            earned=self._mean_by_role(batch.scores),
            earned_squared=self._mean_by_role(batch.scores**2),
            headroom=float((own_score - lowest) @ share_of_labels),
            score_per_label=float(own_score @ share_of_labels),
            machine_accuracy=batch.machine_accuracy,
            machine_bias=batch.machine_bias,
            label_accuracy=batch.label_accuracy,
            fallback_rate=np.count_nonzero(batch.assessment.fell_back) / workers,
        )

    def _mean_by_role(self, values: Floats) -> Floats:
        """Average values [W] or [W, S] over the workers of each role."""
        sums = np.add.reduceat(values, self._role_starts)
        sizes = self._role_sizes if values.ndim == 1 else self._role_sizes[:, None]
        return sums / sizes

    def _add_drawn_scores(self, drawn: Floats) -> None:
        # A small role repeats its workers, so that every role fills the same number of places.
        place_in_role = np.arange(_KEPT_WORKERS) % self._role_sizes[:, None]
        kept_workers = self._role_starts[:, None] + place_in_role
        self.drawn.append(drawn[kept_workers].mT)

    def _add_confusions(self, number: int, batch: Batch) -> None:
        self.label_counts += tally(self.label_counts.shape, batch.dealt.truth, batch.labels.value)
        # The folds' estimates share nearly all their labels, so the first fold stands for them all.
        beliefs = batch.assessment.estimated
        if number < _KEPT_ESTIMATES and beliefs.informative[0]:
            self.estimated_confusions.append(beliefs.confusion[0].copy())

    def _add_leak(self, number: int, batch: Batch) -> None:
        most_votes = min(batch.dealt.game.world.redundancy.copies, _LEAK_MOST_VOTES)
        counts = leak.leak_counts(batch.labels, batch.assessment.references, batch.tasks.truth, most_votes)
        block = number % _LEAK_BLOCKS
        self.leak_counts[block] = self.leak_counts.get(block, 0) + counts


def measure(game: Game, profile: Profile) -> Measurement:
    """Measure one profile from start to finish in this process."""
    replications = game.precision.replications
    observations = observe(game, [(profile, choose(game, profile, replications))], range(replications))
    return summarise(game, profile, observations)


def observe(game: Game, profiles: Sequence[tuple[Profile, Chosen | None]], numbers: range) -> list[Observations]:
    """Play the replications that have these numbers. Every profile, with its choices, meets the same dealt tasks."""
    by_profile = [Observations(game, profile, chosen) for profile, chosen in profiles]
    with open_market(game) as market:
        for number in numbers:
            dealt = market.deal(number)
            for (profile, chosen), observations in zip(profiles, by_profile, strict=True):
                market.seat(profile)
                options = [] if chosen is None else chosen.adopted_by(market)
                batch = market.play(dealt)
                observations.add(number, batch, market.score_deviations(batch, options))
                if options:
                    observations.add_accuracies(batch, [*batch.strategies, *options])
                if options and game.label_count * game.world.classes > _MOST_CELLS_KEPT:
                    dealt.forget_work()
    return by_profile


def summarise(game: Game, profile: Profile, parts: Sequence[Observations]) -> Measurement:
    """Join the observations of one profile, which may have been made in several processes."""
    rows = [replication for part in parts for replication in part.replications]
    drawn = [scores for part in parts for scores in part.drawn]
    integrities = [integrity for part in parts for integrity in part.integrities]
    label_counts = np.sum([part.label_counts for part in parts], axis=0)
    chosen = parts[0].chosen
    every_move = Scores(
        scores=np.array([row.scores for row in rows]),
        drawn=np.array(drawn) if game.keeps_draws else None,
        own=profile.roles.strategy,
        effort=np.mean([row.effort for row in rows], axis=0).round(_EFFORT_DIGITS),
    )
    strategies = slice(len(game.strategies))
    return Measurement(
        scores=every_move.scores[:, :, strategies],
        drawn=None if every_move.drawn is None else every_move.drawn[:, :, strategies],
        own=every_move.own,
        effort=every_move.effort[:, strategies],
        lowest=np.mean([row.lowest for row in rows], axis=0),
        headroom=_mean_and_error([row.headroom for row in rows]),
        score_per_label=float(np.mean([row.score_per_label for row in rows])),
        spread=_spread(game, profile, rows),
        machine_accuracy=_mean_and_error([row.machine_accuracy for row in rows]),
        machine_bias=_mean_and_error([row.machine_bias for row in rows]),
        label_accuracy=float(np.mean([row.label_accuracy for row in rows])),
        fallback_rate=float(np.mean([row.fallback_rate for row in rows])),
        better_map=chosen is not None and not chosen.maps_are_settled,
        integrity=float(np.mean(integrities)) if integrities else np.nan,
        leak_bits=_leak_bits(parts),
        true_confusion=ratio(label_counts, label_counts.sum(axis=1, keepdims=True), np.nan),
        estimated_confusion=_estimated_confusion(parts, len(rows), game.world.classes),
        maps=chosen.maps if chosen and game.offers_relabelling else None,
        searched=_searched_scores(game, profile, every_move, parts),
    )


def _searched_scores(
    game: Game, profile: Profile, every_move: Scores, parts: Sequence[Observations]
) -> SearchedScores | None:
    chosen = parts[0].chosen
    if game.searched is None or chosen is None or chosen.played is None:
        return None
    tactics_by_column = {game.strategy_indices[game.searched]: chosen.played}
    tactics_by_column |= dict(enumerate(chosen.options, start=len(game.strategies)))
    asks_model = np.zeros(every_move.effort.shape, dtype=bool)
    descriptions = np.full(every_move.effort.shape, "", dtype=object)
    for column, tactics in tactics_by_column.items():
        for role, group in enumerate(profile.roles.group):
            asks_model[role, column] = tactics[group].uses_model
            descriptions[role, column] = tactics[group].description(game.world.source.names)

    right_labels = np.sum([part.right_labels for part in parts], axis=0)
    labels_given = np.sum([part.labels_given for part in parts], axis=0)
    accuracy = ratio(right_labels, labels_given[:, None], np.nan)
    return SearchedScores(
        scores=every_move.scores,
        drawn=every_move.drawn,
        own=every_move.own,
        effort=every_move.effort,
        label_accuracy=accuracy if game.world.has_truth else np.full_like(accuracy, np.nan),
        asks_model=asks_model,
        descriptions=descriptions,
    )


def _mean_and_error(values: Sequence[float]) -> Floats:
    return np.array([np.mean(values), standard_error(np.array(values))])


def _spread(game: Game, profile: Profile, rows: Sequence[Replication]) -> float:
    """Return the root of the free workers' mean variance in score, with each role's variance E[x²] − E[x]²."""
    mean = np.mean([row.earned for row in rows], axis=0)
    mean_square = np.mean([row.earned_squared for row in rows], axis=0)
    variance = np.maximum(mean_square - mean**2, 0)
    free_workers = profile.roles.size * game.free[profile.roles.group]
    return float(np.sqrt(np.average(variance, weights=free_workers)))


def _estimated_confusion(parts: Sequence[Observations], replications: int, classes: int) -> Floats:
    estimates = [confusion for part in parts for confusion in part.estimated_confusions]
    if len(estimates) <= _LEAST_SHARE_ESTIMATED * min(replications, _KEPT_ESTIMATES):
        return np.full((len(_PERCENTILES), classes, classes), np.nan)
    return np.asarray(np.percentile(estimates, _PERCENTILES, axis=0))


def _integrity(batch: Batch) -> float | None:
    """Correlate workers' scores with their real accuracies, as Burrell and Schoenebeck do.

    There is no correlation if all workers were equally accurate, and it is 0 if they all scored the same.
    """
    labels = batch.labels
    load = batch.dealt.load
    has_labels = load > 0
    right_labels = totals(labels.worker, labels.value == batch.dealt.truth, labels.workers)
    accuracy = right_labels[has_labels] / load[has_labels]
    score = batch.scores[has_labels]

    centred_accuracy = accuracy - accuracy.mean()
    centred_score = score - score.mean()
    accuracy_norm = np.sqrt(centred_accuracy @ centred_accuracy)
    score_norm = np.sqrt(centred_score @ centred_score)
    if accuracy_norm <= TIE:
        return None
    return float(ratio(centred_accuracy @ centred_score, accuracy_norm * score_norm))


def _leak_bits(parts: Sequence[Observations]) -> Floats:
    """Return the leak of all replications pooled, and its standard error.

    The leak is no mean over replications, so its error is the jackknife's, over blocks of replications.
    """
    counts_by_block: dict[int, Floats] = {}
    for part in parts:
        for block, counts in part.leak_counts.items():
            counts_by_block[block] = counts_by_block.get(block, 0) + counts
    if not counts_by_block:
        return np.full(2, np.nan)

    blocks = [counts_by_block[block] for block in sorted(counts_by_block)]
    all_counts = np.sum(blocks, axis=0)
    leaving_one_out = [np.array(leak.leak_bits(all_counts - counts)) for counts in blocks]
    return np.array([leak.leak_bits(all_counts), jackknife_error(leaving_one_out)])
