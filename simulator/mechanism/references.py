"""What a worker's label is compared with."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import Bools, Floats, logit, ratio, totals
from simulator.mechanism.estimate import Beliefs
from simulator.mechanism.folds import Folds
from simulator.mechanism.learners import Learner
from simulator.mechanism.train import Machines, log_odds_from_gold, says_positive, train
from simulator.world.labels import Gold


@dataclass(frozen=True)
class References:
    """Per label: `positive` answers out of `count`. A count of 0 cannot be scored."""

    positive: Floats
    count: Floats
    # f, the share of positive references that each label is measured against. Few scores need it.
    share: Callable[[], Floats]
    machine: Bools | None = None  # the classifier's own answers, where there is one

    def replaced(self, mask: Bools, other: "References") -> "References":
        return References(
            np.where(mask, other.positive, self.positive),
            np.where(mask, other.count, self.count),
            lambda: np.where(mask, other.share(), self.share()),
            None if self.machine is None else np.where(mask, other.positive > 0, self.machine),
        )


@dataclass(frozen=True)
class Evidence:
    """All that the principal knows in one batch."""

    folds: Folds
    beliefs: Beliefs
    features: Floats | None
    gold: Gold
    learner: Learner
    l2: float
    trains: Bools  # the folds whose machine will be used
    rng: np.random.Generator

    @cached_property
    def design(self) -> Floats:
        features = np.empty((0, self.folds.labels.tasks)) if self.features is None else self.features
        return self.learner.design(features, self.rng)

    def machines(self) -> Machines:
        return train(self.design, self.folds, self.beliefs.soft_target(), self.trains, self.learner, self.l2)

    def peers(self) -> tuple[Floats, Floats]:
        """Each label's positive peers and all its peers, flipped back where they were found flipped."""
        positive, count = self.folds.labels.peers()
        return np.where(self.beliefs.flipped[self.folds.of_label], count - positive, positive), count


def _single(answers: Bools, share: Callable[[], Floats], machine: Bools | None = None) -> References:
    return References(answers.astype(float), np.ones(len(answers)), share, machine)


def _machine(evidence: Evidence) -> References:
    machines, folds = evidence.machines(), evidence.folds
    answers = says_positive(machines.on_own_labels(folds))
    return _single(answers, lambda: machines.positive_shares()[folds.of_label], answers)


def _peer(evidence: Evidence) -> References:
    folds = evidence.folds
    share = ratio(folds.positive_of_others, folds.size_of_others)
    return References(*evidence.peers(), lambda: np.where(evidence.beliefs.flipped, 1 - share, share)[folds.of_label])


def _blend(evidence: Evidence) -> References:
    folds, beliefs, labels = evidence.folds, evidence.beliefs, evidence.folds.labels
    positive, peers = evidence.peers()
    if evidence.features is None:
        log_odds, machine, count = logit(beliefs.prior)[folds.of_label], None, np.minimum(peers, 1)
    else:
        log_odds = evidence.machines().on_own_labels(folds)
        machine, count = says_positive(log_odds), np.ones(len(peers))
    p_plus, p_minus = np.clip([beliefs.p_plus, beliefs.p_minus], 0.01, 0.99)
    log_odds += positive * np.log((1 - p_plus) / p_minus)[folds.of_label]
    log_odds += (peers - positive) * np.log(p_plus / (1 - p_minus))[folds.of_label]
    answers = np.where(says_positive(log_odds), count, 0.0)

    def share() -> Floats:
        # Among the worker's own references: on other tasks this worker is one of the peers.
        own = [totals(labels.worker, values, labels.workers) for values in (answers, count)]
        return ratio(own[0], own[1])[labels.worker]

    return References(answers, count, share, machine)


def _gold(evidence: Evidence) -> References:
    labels, gold = evidence.folds.labels, evidence.gold
    positive, count = (totals(gold.task, v, labels.tasks)[labels.task] for v in (gold.truth, None))
    return References(positive, count, lambda: np.full(len(count), gold.truth.mean()))


def _gold_machine(evidence: Evidence) -> References:
    by_task = says_positive(log_odds_from_gold(evidence.design, evidence.gold, evidence.learner, evidence.l2))
    answers = by_task[evidence.folds.labels.task]
    return _single(answers, lambda: np.full(len(answers), by_task.mean()), answers)


def _contrarian(evidence: Evidence) -> References:
    folds = evidence.folds
    answers = (2 * folds.positive_of_others <= folds.size_of_others)[folds.of_label]
    return _single(answers, lambda: answers.astype(float))


@dataclass(frozen=True)
class Reference:
    description: str  # completes "Your answers are compared with …"
    build: Callable[[Evidence], References]
    needs_estimate: bool = False
    needs_gold: bool = False
    needs_features: bool = False
    needs_peers: bool = False


REFERENCES = {
    "machine": Reference(
        "a model trained on the other workers' answers", _machine, needs_estimate=True, needs_features=True
    ),
    "peer": Reference("other workers' answers to the same tasks", _peer, needs_peers=True),
    "blend": Reference(
        "a best guess from other workers' answers and a model trained on them", _blend, needs_estimate=True
    ),
    "gold": Reference("known answers on hidden test tasks", _gold, needs_gold=True),
    "gold_machine": Reference(
        "a model trained on tasks with known answers", _gold_machine, needs_gold=True, needs_features=True
    ),
}


@dataclass(frozen=True)
class Fallback:
    description: str  # completes "If the others' answers look like noise, …"
    substitute: Reference | None = None
    pays: bool = True

    @property
    def trains(self) -> bool:
        return self.pays and self.substitute is None


FALLBACKS = {
    "contrarian": Fallback(
        "the reference is the answer that they gave less often", Reference("the rarer answer", _contrarian)
    ),
    "no_bonus": Fallback("the score is 0", pays=False),
    "uncorrected": Fallback("they are used as they stand"),
    "gold_machine": Fallback(
        "the reference is a model trained on tasks with known answers", REFERENCES["gold_machine"]
    ),
}
