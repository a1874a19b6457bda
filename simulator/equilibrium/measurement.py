"""What many replications of one profile show.

`observe` plays the batches and keeps a few figures from each, and `summarise` turns those into a `Measurement`. They
are two steps so that several processes can share the batches. Everything is kept in scores and not in money, so any
bonus and any cost can be put on it later without a new simulation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from simulator.arrays import TIE, Floats, Ints, ratio, tally, totals
from simulator.equilibrium.intervals import standard_error
from simulator.market import open_market, relabelling
from simulator.market.batch import Batch
from simulator.market.deviations import Deviations
from simulator.market.game import Game
from simulator.market.profile import Profile
from simulator.mechanism import leak

# A map for `relabelled` is chosen on a share of the replications, since choosing needs less precision than pricing.
_REPLICATIONS_PER_CHOOSING_BATCH = 4
_FEWEST_CHOOSING_BATCHES = 10
_MAP_ATTEMPTS = 3  # Best replies may cycle for ever, so the search for a map that is its own best reply must stop.

# These limits trade precision for memory.
_KEPT_WORKERS = 20  # of each role, whose own scores are kept where workers mind risk
_KEPT_ESTIMATES = 400  # replications whose estimated confusion is kept
_LEAK_BLOCKS = 10  # sets of replications, which the leak's jackknife leaves out in turn
_LEAK_MOST_VOTES = 20  # references of one label that the leak tells apart

# Pure noise passes the test for informative labels now and then. An estimate is reported only if more than this share
# of the replications had one, which is ten times that test's level.
_LEAST_SHARE_ESTIMATED = 0.1
_PERCENTILES = [5, 50, 95]

_EFFORT_DIGITS = 12  # Rounding makes strategies with the same effort compare as equal after a mean over replications.


@dataclass(frozen=True)
class Measurement:
    """The scores in one profile. A *role* is the workers of one group who play one strategy.

    A field that is marked [mean, error] holds a mean over the replications and its standard error.
    """

    scores: Floats  # [replication, role, S]: a worker's mean score, were they alone to play each strategy
    drawn: Floats | None  # [replication, role, S, worker]: single workers' scores, where workers mind risk
    own: Ints  # [role]: the strategy that the role plays
    effort: Floats  # [role, S]: the share of the cost of effort that each strategy takes
    lowest: Floats  # [role]: the lowest score that a worker could get
    headroom: Floats  # [mean, error]: how far the score is above its lowest value, per label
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

    @property
    def replications(self) -> int:
        return len(self.scores)

    @cached_property
    def score(self) -> Floats:
        """Each role's mean score by each strategy [role, S]."""
        return np.asarray(self.scores.mean(axis=0))

    @cached_property
    def score_se(self) -> Floats:
        return standard_error(self.scores)

    @cached_property
    def lead(self) -> Floats:
        """Each strategy's mean score less that of the strategy that the role plays [role, S]."""
        return np.asarray(self.against_own(self.scores).mean(axis=0))

    @cached_property
    def lead_se(self) -> Floats:
        return standard_error(self.against_own(self.scores))

    def against_own(self, values: Floats) -> Floats:
        """Subtract from values [..., role, S] the value of each role's own strategy. A tie comes out as exactly 0."""
        roles = np.arange(len(self.own))
        own_values = values[..., roles, self.own]
        lead = values - own_values[..., None]
        return np.where(np.abs(lead) < TIE, 0, lead)

    def to_json(self) -> dict[str, Any]:
        return {field.name: np.asarray(getattr(self, field.name)).tolist() for field in fields(self)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Measurement":
        values = dict(data)
        for name, value in data.items():
            if isinstance(value, list):
                values[name] = np.array(value)
        return cls(**values)


@dataclass(frozen=True)
class Maps:
    """What the strategy `relabelled` stands for in one profile."""

    by_group: Ints  # [G, K]: the report for each class seen
    settled: bool  # whether the maps were still the best once those who relabel were using them


@dataclass(frozen=True, slots=True)
class Replication:
    """The figures that are kept of one batch. Each array is a mean over the workers of a role."""

    scores: Floats  # [role, S]
    effort: Floats  # [role, S]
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

    def __init__(self, game: Game, profile: Profile, maps: Maps | None) -> None:
        classes = game.world.classes
        self.better_map = maps is not None and not maps.settled
        self.replications: list[Replication] = []
        self.drawn: list[Floats] = []  # each is [role, S, worker]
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

    def _replication(self, batch: Batch, deviations: Deviations) -> Replication:
        workers = batch.labels.workers
        lowest = batch.settlement.lowest
        own_score = deviations.mean[np.arange(workers), batch.plays]
        share_of_labels = batch.dealt.load / len(batch.labels.task)
        return Replication(
            scores=self._mean_by_role(deviations.mean),
            effort=self._mean_by_role(batch.dealt.efforts),
            lowest=self._mean_by_role(lowest),
            earned=self._mean_by_role(batch.earned),
            earned_squared=self._mean_by_role(batch.earned**2),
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
    maps = choose_relabelling(game, profile, replications)
    observations = observe(game, [(profile, maps)], range(replications))
    return summarise(game, profile, observations)


def choose_relabelling(game: Game, profile: Profile, replications: int) -> Maps | None:
    """Choose each group's map for `relabelled` on batches of its own, so that choosing cannot flatter its price."""
    if not game.offers_relabelling:
        return None
    fewest_batches = min(replications, _FEWEST_CHOOSING_BATCHES)
    batches = max(replications // _REPLICATIONS_PER_CHOOSING_BATCH, fewest_batches)
    roles = profile.roles
    groups_that_relabel = roles.group[roles.strategy == game.strategy_indices["relabelled"]]

    with open_market(game) as market:
        market.seat(profile)
        # Workers who relabel change which map is best, so it is chosen again until it stays the same.
        for attempt in range(_MAP_ATTEMPTS):
            scores = (relabelling.map_scores(market.batch(attempt, number)) for number in range(batches))
            best = relabelling.best_maps(game, scores)
            if np.array_equal(best[groups_that_relabel], market.relabelling[groups_that_relabel]):
                return Maps(best, settled=True)
            market.relabelling = best
        return Maps(market.relabelling, settled=False)


def observe(game: Game, profiles: Sequence[tuple[Profile, Maps | None]], numbers: range) -> list[Observations]:
    """Play the replications that have these numbers. Every profile, with its maps, meets the same dealt tasks."""
    by_profile = [Observations(game, profile, maps) for profile, maps in profiles]
    with open_market(game) as market:
        for number in numbers:
            dealt = market.deal(number)
            for (profile, maps), observations in zip(profiles, by_profile, strict=True):
                market.seat(profile)
                if maps is not None:
                    market.relabelling = maps.by_group
                batch = market.play(dealt)
                observations.add(number, batch, market.price(batch))
    return by_profile


def summarise(game: Game, profile: Profile, parts: Sequence[Observations]) -> Measurement:
    """Join the observations of one profile, which may have been made in several processes."""
    rows = [replication for part in parts for replication in part.replications]
    drawn = [scores for part in parts for scores in part.drawn]
    integrities = [integrity for part in parts for integrity in part.integrities]
    label_counts = np.sum([part.label_counts for part in parts], axis=0)
    return Measurement(
        scores=np.array([row.scores for row in rows]),
        drawn=np.array(drawn) if game.minds_risk else None,
        own=profile.roles.strategy,
        effort=np.mean([row.effort for row in rows], axis=0).round(_EFFORT_DIGITS),
        lowest=np.mean([row.lowest for row in rows], axis=0),
        headroom=_mean_and_error([row.headroom for row in rows]),
        score_per_label=float(np.mean([row.score_per_label for row in rows])),
        spread=_spread(game, profile, rows),
        machine_accuracy=_mean_and_error([row.machine_accuracy for row in rows]),
        machine_bias=_mean_and_error([row.machine_bias for row in rows]),
        label_accuracy=float(np.mean([row.label_accuracy for row in rows])),
        fallback_rate=float(np.mean([row.fallback_rate for row in rows])),
        better_map=parts[0].better_map,
        integrity=float(np.mean(integrities)) if integrities else np.nan,
        leak_bits=_leak_bits(parts),
        true_confusion=ratio(label_counts, label_counts.sum(axis=1, keepdims=True), np.nan),
        estimated_confusion=_estimated_confusion(parts, len(rows), game.world.classes),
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
    score = batch.earned[has_labels]

    centred_accuracy = accuracy - accuracy.mean()
    centred_score = score - score.mean()
    accuracy_norm = np.sqrt(centred_accuracy @ centred_accuracy)
    score_norm = np.sqrt(centred_score @ centred_score)
    if accuracy_norm <= TIE:
        return None
    return float(ratio(centred_accuracy @ centred_score, accuracy_norm * score_norm))


def _leak_bits(parts: Sequence[Observations]) -> Floats:
    """Return the leak of all replications pooled, and its standard error.

    The leak is no mean over replications, so its error is the jackknife's: with n blocks of replications, it is
    √((n − 1) × the variance of the leaks that each leave one block out).
    """
    counts_by_block: dict[int, Floats] = {}
    for part in parts:
        for block, counts in part.leak_counts.items():
            counts_by_block[block] = counts_by_block.get(block, 0) + counts
    if not counts_by_block:
        return np.full(2, np.nan)

    blocks = [counts_by_block[block] for block in sorted(counts_by_block)]
    all_counts = np.sum(blocks, axis=0)
    leaving_one_out = [leak.leak_bits(all_counts - counts) for counts in blocks]
    error = np.sqrt((len(blocks) - 1) * np.var(leaving_one_out))
    return np.array([leak.leak_bits(all_counts), error])
