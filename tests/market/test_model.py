import gc
import weakref

import numpy as np
import pytest

from simulator.market import open_market
from simulator.mechanism.presets import PRESETS
from tests.support import small


@pytest.mark.parametrize("preset", PRESETS)
def test_a_priced_deviation_equals_what_an_agent_earns_by_playing_it(preset):
    scenario = small({"mechanism.preset": preset, "tasks.count": 240, "workers.shirk_error": 0.4, "shortcut": {}})
    with open_market(scenario) as market:
        market.seat({"effort": 1.0})
        priced = np.array([market.batch(number).priced[3] for number in range(16)])
        for index, name in enumerate(market.names):
            market.workers[3].plays = index
            gap = np.array([market.batch(number).earned[3] for number in range(16)]) - priced[:, index]
            assert abs(gap.mean()) <= 4.5 * gap.std(ddof=1) / 4 + 1e-12, name


def test_seating_follows_the_shares_and_leaves_fixed_groups_alone():
    groups = [{"name": "free", "count": 10}, {"name": "bots", "count": 3, "plays": "uninformative"}]
    with open_market(small({"workers": groups})) as market:
        market.seat({"effort": 0.68, "shirk": 0.32})
        assert sorted(market.names[i] for i in market.plays[:10]) == ["effort"] * 7 + ["shirk"] * 3
        for _ in range(12):
            market.step()
        assert [market.names[i] for i in market.plays[10:]] == ["uninformative"] * 3


def test_every_mechanism_sees_the_same_world():
    batches = []
    for preset in ("dmi", "anchored"):
        with open_market(small({"mechanism.preset": preset})) as market:
            market.seat({"effort": 1.0})
            batches.append(market.batch(7))
    assert np.array_equal(batches[0].labels.value, batches[1].labels.value)
    assert np.array_equal(batches[0].tasks.features, batches[1].tasks.features)


def test_a_finished_model_is_freed():
    with open_market(small()) as market:
        watcher = weakref.ref(market)
    del market
    gc.collect()
    assert watcher() is None
