"""How much workers agree, measured in the same way on a real crowd and on its imitation."""

import numpy as np

from simulator.arrays import ratio, shares_of, totals
from simulator.market.game import Game
from simulator.planning.batches import typical_batches
from simulator.summaries.fit import AgreementRow
from simulator.world.labels import Labels

_BATCHES = 5  # of the imitation; a judgement, since the comparison is only read by eye


def compare_agreement(real_labels: Labels, imitation: Game) -> list[AgreementRow]:
    """Each statistic of the real labels, beside its mean over some batches of the imitation."""
    by_batch = [_statistics(labels) for _, labels in typical_batches(imitation, _BATCHES)]
    rows = []
    for name, real in _statistics(real_labels).items():
        imitated = float(np.mean([statistics[name] for statistics in by_batch]))
        rows.append(AgreementRow(statistic=name, real=real, imitated=imitated))
    return rows


def _statistics(labels: Labels) -> dict[str, float]:
    """The statistics, by their names in agreement.csv. A label's peers are the other labels on its task."""
    peers = labels.per_task[labels.task] - 1
    agreeing_peers = labels.counts[labels.task, labels.value] - 1
    agreement = float(ratio(agreeing_peers.sum(), peers.sum(), np.nan))

    # Two labels that were drawn blindly, with the classes as common as they are among pairs, would agree this often.
    shares_in_pairs = shares_of(totals(labels.value, peers, labels.classes))
    chance_agreement = float(shares_in_pairs @ shares_in_pairs)

    peers_by_worker = totals(labels.worker, peers, labels.workers)
    agreement_by_worker = ratio(totals(labels.worker, agreeing_peers, labels.workers), peers_by_worker)
    variance = ratio(peers_by_worker @ (agreement_by_worker - agreement) ** 2, peers_by_worker.sum(), np.nan)

    return _class_balance(labels) | {
        "pairs that agree": agreement,
        "agreement beyond chance": agreement - chance_agreement,
        "unanimous shared tasks": _share_unanimous(labels),
        "spread of workers' agreement": float(np.sqrt(variance)),
        "labels per task": len(labels.task) / labels.tasks,
        "labels by the busiest tenth": _share_by_busiest_tenth(labels),
    }


def _class_balance(labels: Labels) -> dict[str, float]:
    shares = shares_of(totals(labels.value, None, labels.classes))
    if labels.classes == 2:
        return {"positive labels": float(shares[1])}
    return {"labels of the commonest class": float(shares.max())}


def _share_unanimous(labels: Labels) -> float:
    shared = labels.per_task > 1
    unanimous = shared & (labels.counts.max(axis=1) == labels.per_task)
    return float(ratio(unanimous.sum(), shared.sum(), np.nan))


def _share_by_busiest_tenth(labels: Labels) -> float:
    loads = np.sort(labels.per_worker)
    busiest = loads[labels.workers * 9 // 10 :]
    return float(busiest.sum() / len(labels.task))
