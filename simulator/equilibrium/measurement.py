"""What many replications of one profile show. It is all in scores, so any prices can be put on it later."""

from collections import defaultdict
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

_ATTEMPTS = 3  # to find a map that is its own best reply
_BLOCKS = 10  # for the leak's jackknife
_DRAWN = 20  # workers of each role whose own scores are kept, where workers mind risk
_ESTIMATES = 400  # replications whose estimates are kept


@dataclass(frozen=True)
class Measurement:
    """Arrays are [role, S], or [role]. A pair is a mean and its standard error."""

    scores: Floats  # [replication, role, S]: a worker's mean score, were they alone to play each strategy
    drawn: Floats | None  # [replication, role, S, worker]: single workers' scores, where workers mind risk
    own: Ints  # the strategy that each role plays
    effort: Floats  # the share of the cost of effort that each strategy takes
    lowest: Floats
    headroom: Floats  # a pair: the score less its lowest value, per label
    score_per_label: float  # what the requester pays the bonus on
    spread: float  # the standard deviation of one free worker's realised score
    machine_accuracy: Floats  # a pair; NaN without a machine
    machine_bias: Floats  # a pair
    label_accuracy: float
    fallback_rate: float
    better_map: bool  # whether those who relabel here may have a better map, which is not priced
    integrity: float  # under all-effort: the mean correlation, within a batch, of workers' scores and accuracies
    leak_bits: Floats  # a pair, under all-effort; NaN without overlap
    true_confusion: Floats  # [K, K], of the labels handed in
    estimated_confusion: Floats  # [5th, 50th or 95th percentile, K, K]; NaN where there was seldom an estimate

    @property
    def replications(self) -> int:
        return len(self.scores)

    @cached_property
    def score(self) -> Floats:
        return np.asarray(self.scores.mean(axis=0))

    @cached_property
    def score_se(self) -> Floats:
        return standard_error(self.scores)

    @cached_property
    def lead(self) -> Floats:
        """A strategy's score less that of the one that the role plays."""
        return np.asarray(self.against_own(self.scores).mean(axis=0))

    @cached_property
    def lead_se(self) -> Floats:
        return standard_error(self.against_own(self.scores))

    def against_own(self, values: Floats) -> Floats:
        lead = values - values[..., np.arange(len(self.own)), self.own, None]
        return np.where(np.abs(lead) < TIE, 0, lead)

    def to_json(self) -> dict[str, Any]:
        return {field.name: np.asarray(getattr(self, field.name)).tolist() for field in fields(self)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Measurement":
        values: dict[str, Any] = {k: np.array(v) if isinstance(v, list) else v for k, v in data.items()}
        return cls(**values)


@dataclass(frozen=True)
class Maps:
    """What `relabelled` stands for in one profile."""

    by_group: Ints  # [G, K]
    settled: bool  # they were still the best once those who relabel were using them


class Observations:
    """Of one profile, over some replications."""

    def __init__(self, game: Game, profile: Profile, maps: Maps | None) -> None:
        self.better_map = maps is not None and not maps.settled
        self.sizes, self.rows = profile.roles[2], defaultdict[str, list[Any]](list)
        self.first = np.cumsum(self.sizes) - self.sizes
        self.confusion: Floats = np.zeros((game.world.classes,) * 2)
        self.leak = defaultdict[int, Any](int)
        self.judged = game.world.has_truth and profile == game.profile("effort")
        self.leaks = self.judged and game.labels_per_task > 1 and game.world.classes <= leak.MOST_CLASSES

    def add(self, number: int, batch: Batch, priced: Deviations) -> None:
        job, labels, settled, beliefs = batch.job, batch.labels, batch.settlement, batch.assessment.estimated
        by_worker = np.column_stack([priced.mean, job.efforts, settled.lowest, settled.score, settled.score**2])
        own, load = priced.mean[np.arange(labels.workers), batch.plays], job.load / len(labels.task)
        fell_back = np.count_nonzero(batch.assessment.fell_back) / labels.workers
        accuracies = (batch.machine_accuracy, batch.machine_bias, batch.label_accuracy)
        self.rows["roles"].append(np.add.reduceat(by_worker, self.first) / self.sizes[:, None])
        self.rows["crowd"].append(((own - settled.lowest) @ load, own @ load, *accuracies, fell_back))
        self.confusion += tally(self.confusion.shape, job.truth, labels.value) * job.game.world.has_truth
        if priced.drawn is not None:
            self.rows["drawn"].append(priced.drawn[self.first[:, None] + np.arange(_DRAWN) % self.sizes[:, None]].mT)
        if beliefs.informative[0] and number < _ESTIMATES and job.game.world.has_truth:
            self.rows["estimates"].append(beliefs.confusion[0].copy())
        if self.judged:
            self.rows["integrity"] += _integrity(batch)
        if self.leaks:
            most_votes = min(job.game.world.redundancy.copies, 20)
            self.leak[number % _BLOCKS] += leak.leak_counts(
                labels, batch.assessment.references, job.tasks.truth, most_votes
            )


def _integrity(batch: Batch) -> list[float]:
    """One correlation, or none where all workers were equally accurate."""
    labels, working = batch.labels, batch.job.load > 0
    accuracy = totals(labels.worker, labels.value == batch.job.truth, labels.workers)[working] / batch.job.load[working]
    accuracy, score = accuracy - accuracy.mean(), batch.earned[working] - batch.earned[working].mean()
    spreads = np.sqrt(accuracy @ accuracy), np.sqrt(score @ score)
    return [float(ratio(accuracy @ score, spreads[0] * spreads[1]))] * bool(spreads[0] > TIE)


def choose_relabelling(game: Game, profile: Profile, replications: int) -> Maps | None:
    """Each group's best other map, on batches of its own, so that choosing it cannot flatter its price."""
    if "relabelled" not in game.strategies:
        return None
    with open_market(game) as market:
        market.seat(profile)
        group, strategy, _ = profile.roles
        using = group[strategy == game.names.index("relabelled")]
        # Workers who relabel change what the best map is, so then it is chosen again.
        for attempt in range(_ATTEMPTS):
            batches = (market.batch(attempt, n) for n in range(max(replications // 4, min(replications, 10))))
            best = relabelling.best_maps(game, np.asarray(sum(map(relabelling.worth, batches))))
            settled, market.relabelling = np.array_equal(best[using], market.relabelling[using]), best
            if settled:
                break
        return Maps(best, settled)


def observe(game: Game, profiles: Sequence[tuple[Profile, Maps | None]], numbers: range) -> list[Observations]:
    """Play each profile, with its relabelling, on the same jobs."""
    seen = [Observations(game, profile, maps) for profile, maps in profiles]
    with open_market(game) as market:
        for number in numbers:
            job = market.deal(number)
            for (profile, maps), observations in zip(profiles, seen, strict=True):
                market.seat(profile)
                market.relabelling = market.relabelling if maps is None else maps.by_group
                batch = market.play(job)
                observations.add(number, batch, market.price(batch))
    return seen


def summarise(game: Game, profile: Profile, parts: Sequence[Observations]) -> Measurement:
    def rows(name: str) -> Floats:
        return np.array([row for part in parts for row in part.rows[name]])

    (group, own, size), roles, count = profile.roles, rows("roles"), len(game.strategies)
    lowest, earned, squares = roles[..., -3:].mean(axis=0).T
    crowd, estimates, confusion = rows("crowd"), rows("estimates"), np.sum([part.confusion for part in parts], axis=0)
    headroom, score, machine, bias, labels, fallback = np.array([crowd.mean(axis=0), standard_error(crowd)]).T
    usual = len(estimates) > 0.1 * min(len(roles), _ESTIMATES)  # pure noise passes the test now and then
    return Measurement(
        scores=roles[..., :count].copy(),
        drawn=rows("drawn") if game.minds_risk else None,
        own=own,
        effort=roles[..., count : 2 * count].mean(axis=0).round(12),
        lowest=lowest,
        headroom=headroom,
        score_per_label=float(score[0]),
        spread=float(np.sqrt(np.average(np.maximum(squares - earned**2, 0), weights=size * game.free[group]))),
        machine_accuracy=machine,
        machine_bias=bias,
        label_accuracy=float(labels[0]),
        fallback_rate=float(fallback[0]),
        better_map=parts[0].better_map,
        integrity=float(rows("integrity").mean()) if rows("integrity").size else np.nan,
        leak_bits=_leak(parts),
        true_confusion=ratio(confusion, confusion.sum(axis=1, keepdims=True), np.nan),
        estimated_confusion=np.percentile(estimates, [5, 50, 95], axis=0)
        if usual
        else np.full((3, *confusion.shape), np.nan),
    )


def measure(game: Game, profile: Profile) -> Measurement:
    """All in this process."""
    replications = game.precision.replications
    maps = choose_relabelling(game, profile, replications)
    return summarise(game, profile, observe(game, [(profile, maps)], range(replications)))


def _leak(parts: Sequence[Observations]) -> Floats:
    """Pooled over replications, with a jackknife standard error."""
    blocks = [sum(part.leak[block] for part in parts) for block in sorted({b for part in parts for b in part.leak})]
    if not blocks:
        return np.full(2, np.nan)
    total = np.sum(blocks, axis=0)
    without = [leak.leak_bits(total - block) for block in blocks]
    return np.array([leak.leak_bits(total), np.sqrt((len(without) - 1) * np.var(without))])
