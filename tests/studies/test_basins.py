import numpy as np
import pytest

import simulator
from simulator.equilibrium.simplex import measure_field
from simulator.equilibrium.table import PayoffTable
from simulator.report.words import story_of
from tests.support import small


def said_of_ends(result):
    (section,) = [section for section in story_of(result).sections if section.title == "Where crowds end"]
    return section.paragraphs[-1]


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
    among_peers = (peers["end"] == "effort").mean()
    assert f"from {among_peers:.0%} under dg13 to 100% under anchored" in story_of(result).answer[0]


def test_unlike_groups_are_never_averaged():
    # Every task is gold, so effort leads any blind answer by exactly 0.35. That pays the mean cost, but not the dear.
    groups = [{"name": "cheap", "count": 6, "cost": 0.05}, {"name": "dear", "count": 2, "cost": 0.55}]
    world = {
        "tasks": {"count": 100, "features": 1},
        "workers": [{"name": "bots", "count": 1, "plays": "shirk"}, *groups],
        "mechanism": {"reference": "gold", "score": "balanced", "gold": 100},
        "equilibrium": {"replications": 3},
        "dynamics": {"rounds": 6, "samples": 1, "revise": 1},
    }
    result = simulator.basins(world, starts=2, jobs=1)
    assert result.tables["rest_points"].iloc[:, 1:].to_numpy(float) == pytest.approx(np.array([[0.75, 0.25, 0, 1]]))
    (found,) = result.summary["presets"].values()
    assert found["tipping"]["shirk"] == {"share": None, "share_low": None, "share_high": None, "hardest_group": "dear"}
    assert (found["coalition"]["members"], found["coalition"]["gain"]) == ("1 dear", pytest.approx(0.2))
    curve = result.tables["tipping"].query("strategy == 'shirk'")
    assert curve["pull"].tolist() == pytest.approx([0.35 - 0.55 * 1.05] * 8)
    assert curve["joint_gain"].tolist() == pytest.approx([0.2] * 2 + [-0.3] * 6)
    assert "came to rest in a mix, near 75% effort + " in said_of_ends(result)
    assert "the group dear holds out" in story_of(result).answer[1]


def test_the_simplex_seats_each_group_on_what_suits_it():
    # With half the crowd at effort, that half is the able, who then have 4 of 9 peers to agree with.
    able, blind = {"p_plus": 0, "p_minus": 0, "cost": 0.15}, {"p_plus": 0.49, "p_minus": 0.49, "cost": 0.15}
    world = {
        "tasks": {"count": 800, "features": 1, "prior": 0.5},
        "workers": [{"name": "able", "count": 5} | able, {"name": "blind", "count": 5} | blind],
        "assignment": {"overlap": 1},
        "mechanism": {"preset": "output_agreement"},
    }
    field = measure_field(PayoffTable(simulator.load(world).game), ["effort", "shirk", "permuted"], 3)
    half = field.utility(np.array([[0.5, 0.5, 0]]))[0, 0]
    assert half[0] - half[1] == pytest.approx(0.5 * 4 / 9 - 0.15, abs=0.03)


def test_unsettled_runs_say_where_they_hover():
    changes = {"dynamics": {"rounds": 5, "samples": 1, "revise": 0.1}, "equilibrium.replications": 2}
    result = simulator.basins(small(changes | {"mechanism.preset": "spot_check"}), starts=1, jobs=1)
    run, (place,) = result.tables["basins"].iloc[0], result.summary["presets"]["spot_check"]["mixes"]
    assert (run["outcome"], place["converged"], place["starts"]) == ("unsettled", False, 1)
    assert run["start_effort"] < place["near"]["effort"] == pytest.approx(run["hover_effort"])
    assert f"1 run did not settle, and hovered near {run['hover_effort']:.0%} effort" in said_of_ends(result)


def test_five_classes_are_played_and_drawn():
    changes = {"tasks": {"classes": 5, "count": 200}, "workers.count": 3, "equilibrium.replications": 2}
    result = simulator.basins(
        small(changes | {"mechanism.preset": "spot_check", "dynamics.revise": 1}), starts=2, jobs=1
    )
    found = result.summary["presets"]["spot_check"]
    assert (found["ends"]["effort"], found["tipping"]["uninformative_4"]["share"]) == (1, 0)
    assert len(found["tipping"]) == 3 + 5
    assert len(simulator.plots.basin_shares(result).patches) == 4
    assert len(simulator.plots.tipping(result).get_legend().get_texts()) == 3 + 1
