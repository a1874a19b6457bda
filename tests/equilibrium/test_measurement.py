import numpy as np
import pytest

from simulator.equilibrium.measurement import measure
from simulator.market import open_market
from tests.support import small

CROWDS = {
    "uneven loads": {"assignment.load_spread": 1.0, "mechanism.score": "dasgupta_ghosh"},
    "idle workers": {"tasks.count": 60, "workers.count": 120, "mechanism.correction": "none"},
    "few errors": {"tasks.count": 40, "workers.error": 0.01, "mechanism.correction": "none"},
}


def plain_figures(market, number):
    batch = market.play_batch(number)
    worker, truth, machine = batch.labels.worker, batch.dealt.truth, batch.assessment.references.machine
    right, score, working = (
        batch.labels.value == truth,
        market.score_deviations(batch).mean[worker, 0],
        np.unique(worker),
    )
    accuracy = [right[worker == w].mean() for w in working]
    return {
        "score_per_label": score.mean(),
        "headroom": (score - batch.settlement.lowest[worker]).mean(),
        "label_accuracy": right.mean(),
        "machine_accuracy": np.mean(machine == truth),
        "machine_bias": machine.mean() - truth.mean(),
        "integrity": np.corrcoef(accuracy, batch.scores[working])[0, 1] if np.ptp(accuracy) else np.nan,
    }


@pytest.mark.parametrize("crowd", CROWDS)
def test_a_crowds_figures_are_the_means_of_each_batchs(crowd):
    game = small(CROWDS[crowd]).game
    found = measure(game, game.profile("effort"))
    with open_market(game) as market:
        batches = [plain_figures(market, number) for number in range(20)]
    for name in batches[0]:
        values, figure = [batch[name] for batch in batches], np.atleast_1d(getattr(found, name))
        assert figure == pytest.approx([np.nanmean(values), np.std(values, ddof=1) / 20**0.5][: len(figure)]), name
