import pytest

import simulator
from tests.support import small


def test_gold_draws_every_start_to_effort_and_peers_do_not():
    scenario = small({"dynamics.rounds": 30, "workers.count": 5, "equilibrium.replications": 4, "dynamics.revise": 0.5})
    result = simulator.basins(scenario, starts=12, mechanisms="anchored,dg13", jobs=1)
    anchored, peers = (rows.reset_index(drop=True) for _, rows in result.tables["basins"].groupby("preset"))
    assert anchored.filter(like="start_").equals(peers.filter(like="start_"))
    assert (anchored["end"] == "effort").all()
    assert (peers["end"] == "effort").mean() < 0.5
    assert peers.filter(like="share_").sum(axis=1).tolist() == pytest.approx([1] * 12)
    found = result.summary["presets"]["anchored"]
    assert (found["tipping"]["shirk"]["share"], found["coalition"]) == (0, None)
    assert result.tables["ends"].iloc[0]["share_low"] == pytest.approx(12 / (12 + 1.96**2), abs=1e-4)
