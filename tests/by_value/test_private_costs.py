"""Private costs from the scenario's key to the files of `equilibria`, against closed forms."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import simulator
from simulator import InputError
from simulator.equilibrium import thresholds
from simulator.equilibrium.dynamics import play
from simulator.equilibrium.lead_curve import SHARES, LeadCurve, measure_curve, prices_that_matter
from simulator.market import open_market
from tests.by_value.plain import read

# Two workers who both make the effort agree with chance 0.745, and otherwise with chance 0.5. So lead(q) = 0.245q.
PEERS = {
    "tasks": {"count": 600, "prior": 0.5, "features": 1},
    "workers": {"count": 6, "p_plus": 0.15, "p_minus": 0.15, "private_cost": "lognormal(0.05, 0.8)"},
    "assignment": {"overlap": 1},
    "mechanism": {"preset": "output_agreement", "bonus": 1},
    "equilibrium": {"replications": 20},
}
# Every task is gold, so effort leads any blind answer by 1 − p₊ − p₋ = 0.7.
GOLD = {
    "tasks": {"count": 200, "features": 1},
    "workers": {"count": 4, "private_cost": "uniform(0, 0.3)"},
    "mechanism": {"preset": "spot_check", "gold": 200, "bonus": 0.2},
    "equilibrium": {"replications": 6},
}


@pytest.mark.parametrize(
    ("written", "distribution"),
    [("uniform(0.1, 0.3)", stats.uniform(0.1, 0.2)), (" LogNormal(5e-2,0.8) ", stats.lognorm(0.8, scale=0.05))],
)
def test_each_worker_draws_a_cost_from_the_distribution(written, distribution):
    game = simulator.load({"workers": {"count": 400, "private_cost": written}}).game
    with open_market(game) as market:
        assert stats.kstest([worker.cost for worker in market.seated], distribution.cdf).pvalue > 0.01
    (group,) = game.groups
    assert [group.cost, group.private_cost.share_below(0.15)] == pytest.approx(
        [distribution.mean(), distribution.cdf(0.15)]
    )


def test_each_group_draws_from_its_own_costs_and_a_saved_scenario_keeps_them():
    groups = [{"name": "listed", "count": 300, "private_cost": [0.3, 0.1, 0.1]}, {"name": "known", "cost": 0.2}]
    Path("saved.yaml").write_text(simulator.load({"workers": groups}).to_yaml())
    with open_market(simulator.load("saved.yaml").game) as market:
        costs = np.array([worker.cost for worker in market.seated])
    assert (set(costs[:300]), set(costs[300:])) == ({0.1, 0.3}, {0.2})
    assert (costs[:300] == 0.1).mean() == pytest.approx(2 / 3, abs=0.07)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("normal(0, 1)", "is not a distribution"),
        (0.1, "is not a distribution"),
        ([], "is not a distribution"),
        ("uniform(0.1", "put it in quotes"),
        ("uniform(0.3, 0.1)", "is above the highest"),
        ("uniform(-1, 1)", "'-1' is not a number from 0"),
        ("uniform(0, nan)", "'nan' is not a number"),
        ("lognormal(0, 1)", "a median above 0"),
        ("lognormal(0.1, 50)", "a sigma of at most 5"),
        ([0.1, "dear"], "'dear' is not a number"),
        ([True], "'True' is not a number"),
    ],
)
def test_a_bad_distribution_is_refused(written, message):
    with pytest.raises(InputError, match=f"private_cost.*{message}"):
        simulator.load({"workers": {"private_cost": written}})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("basins private_costs", "basins needs one known cost"),
        ("equilibria private_costs --exhaustive", "--exhaustive needs one known cost"),
        ("equilibria private_costs --export game.nfg", "--export needs one known cost"),
        ("equilibria private_costs --set workers.risk_aversion=1", "do not mind risk"),
        ("equilibria private_costs --set opponents.adaptive=true", "on all tasks or on none"),
    ],
)
def test_what_cannot_use_private_costs_says_so(crowdeq, arguments, message):
    refused = crowdeq(*arguments.split())
    assert (refused.status, list(Path().iterdir())) == (2, [])
    assert message in " ".join(refused.err.split())


def test_under_a_spot_check_the_share_is_that_of_the_costs_below_the_lead(crowdeq):
    Path("gold.yaml").write_text(simulator.load(GOLD).to_yaml())
    shown = crowdeq("equilibria", "gold.yaml", "--out", "out", "--jobs", 1)
    assert "At a bonus of 0.20, 47% of workers make the effort" in shown.out
    assert {"thresholds.png", "lead.png"} < {path.name for path in Path("out").iterdir()}
    rows = read("out").thresholds
    assert " ".join(rows.columns[:8]) == (
        "bonus share_effort share_low share_high cost_threshold stable label_accuracy pay"
    )
    assert (len(rows), 0.2 in set(rows["bonus"]), rows["stable"].all()) == (40, True, True)
    shares = np.minimum(rows["bonus"] * 0.7 / 0.3, 1).to_numpy()
    assert rows["share_effort"].to_numpy() == pytest.approx(shares, rel=0.02)
    assert rows["cost_threshold"].to_numpy() == pytest.approx(0.7 * rows["bonus"].to_numpy(), rel=0.02)
    assert rows["label_accuracy"].to_numpy() == pytest.approx(0.5 + 0.34 * shares, abs=0.04)
    assert (rows["pay"] / rows["bonus"]).to_numpy() == pytest.approx(1 + 0.7 * shares, abs=0.07)
    assert set(rows["without_effort"]) == {"shirk"}


@pytest.fixture(scope="module")
def among_peers():
    game = simulator.load(PEERS).game
    return LeadCurve.from_json(json.loads(json.dumps(measure_curve(game).to_json()))), game


def test_under_output_agreement_there_is_a_tipping_point_between_two_stable_shares(among_peers):
    curve, game = among_peers
    assert curve.lead[:, 0] == pytest.approx(0.245 * SHARES, abs=0.015)
    nobody, tipping, most = thresholds.equilibria_at(curve, game)
    assert (nobody.stable, tipping.stable, most.stable) == (True, False, True)
    assert (nobody.share_effort, most.share_effort) == (0, pytest.approx(0.975, abs=0.005))
    assert tipping.share_low < 0.058 < tipping.share_high < 0.2


@pytest.mark.parametrize(
    ("world", "size", "stable_share"),
    [(PEERS, {"tasks.count": 2000}, 0.975), (GOLD, {"tasks.count": 2000, "mechanism.gold": 2000}, 0.467)],
)
def test_two_hundred_workers_end_near_a_stable_share(world, size, stable_share):
    # Each worker has so few labels that, by their own luck alone, far too many would give up effort.
    dynamics = {"rounds": 8, "samples": 2, "revise": 0.5}
    game = simulator.load(world, size | {"workers.count": 200, "dynamics": dynamics}).game
    history = play(game, {"effort": 0.75, "shirk": 0.25})
    # The costs that 200 workers draw leave their share about 0.035 from that of the distribution.
    assert history.shares[-1, 0] == pytest.approx(stable_share, abs=0.05)


def test_idle_workers_give_the_commonest_answer_where_that_beats_shirking():
    # A worker who makes the effort says positive with chance 0.71, and one who is idle always does.
    curve = measure_curve(simulator.load(PEERS, {"tasks.prior": 0.8, "tasks.count": 300}).game)
    assert (curve.idle_mix[:, 3] == 1).all()
    assert curve.lead[:, 0] == pytest.approx(SHARES * (0.745 - 0.71) + (1 - SHARES) * (0.71 - 1), abs=0.025)


def test_idle_workers_mix_where_the_rarer_answer_pays_more():
    # Where labels say nothing, this preset pays for the rarer answer, so no one answer is its own best reply.
    changes = {"mechanism.preset": "liu_chen", "tasks.count": 200, "tasks.prior": 0.8, "equilibrium.replications": 12}
    curve = measure_curve(simulator.load(PEERS, changes).game)
    assert ((curve.idle_mix > 0).sum(axis=1) > 1).any()
    assert (curve.sure_surplus[:, 0, [1, 3, 4]] <= 1e-9).all()


def test_the_cheap_group_tries_first_and_its_accuracy_sets_the_lead():
    # With 1 − 2 × error = d, a worker's lead is d/2 times the mean of d over the peers who make the effort.
    groups = [
        {"name": "able", "count": 4, "p_plus": 0, "p_minus": 0, "private_cost": "uniform(0, 0.01)"},
        {"name": "poor", "count": 4, "p_plus": 0.3, "p_minus": 0.3, "private_cost": [0.5, 0.6]},
    ]
    scenario = simulator.load(PEERS | {"workers": groups}, {"tasks.count": 400})
    result = simulator.equilibria(scenario, jobs=1)
    row = result.tables["thresholds"].query("bonus == 1").iloc[-1]
    assert [row["share_effort"], row["share_effort_able"], row["share_effort_poor"]] == pytest.approx([0.5, 1, 0])
    assert [row["cost_threshold_able"], row["cost_threshold_poor"]] == pytest.approx([3 / 14, 0.2 * 4 / 7], abs=0.015)
    assert prices_that_matter(scenario.game) != prices_that_matter(simulator.load(PEERS).game) == ""
