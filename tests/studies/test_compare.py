from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import simulator
from simulator.mechanism.presets import PRESETS
from tests.support import small


def test_a_scenario_that_spells_out_its_mechanism_still_compares_the_presets():
    spelled = {
        "mechanism": {"reference": "machine", "score": "agreement", "gold": 5},
        "presets": {"mine": {"score": "balanced"}},
    }
    scenario = simulator.load(spelled, {"equilibrium.replications": 8, "equilibrium.profiles": ["effort", "permuted"]})
    result = simulator.compare(scenario, jobs=1)
    table = result.tables["comparison"].set_index("preset")
    assert result.summary["warnings"][0].startswith("Skipped ssr_one_bit, which cannot apply here: ")
    assert list(table.index) == [name for name in [*PRESETS, "mine"] if name != "ssr_one_bit"]
    assert table["gold"][["dg13", "spot_check", "anchored"]].tolist() == [0, 200, 40]
    assert table["min_bonus"][["liu_chen", "dg13"]].tolist() == pytest.approx([0.1 / 0.642, 0.1 / 0.2352], rel=0.12)
    assert np.allclose(table["bonus_used"], (2 * table["min_bonus"]).fillna(1))
    assert table["verdict_permuted"][["liu_chen", "anchored"]].tolist() == ["holds", "fails"]
    assert table["leak_bits"]["liu_chen"] < 0.01 < 0.5 < table["leak_bits"]["dg13"]


def test_a_registered_score_equal_to_a_built_in_one_gives_the_same_figures():
    simulator.register_score("copy")(lambda report, reference, facts: (report == reference) / facts.prior(reference))
    simulator.register_score("whole", per_worker=True)(
        lambda n: np.trace(n.sum(axis=1), axis1=1, axis2=2) / n.sum(axis=(1, 2, 3))
    )
    presets = {"copy": {"score": "copy"}, "whole": {"score": "whole"}, "plain": {"score": "agreement"}}
    scenario = small({"presets": presets, "equilibrium.profiles": ["effort"]})
    spread = simulator.compare(scenario, mechanisms="liu_chen,copy,plain,whole", jobs=1).tables["comparison"][
        "pay_spread"
    ]
    assert spread[1] == pytest.approx(spread[0])
    assert spread[3] == pytest.approx(spread[2], rel=0.1)


@pytest.mark.parametrize(("value", "message"), [(np.nan, "NaN"), (-1.0, "below lowest"), ("x", "failed")])
def test_a_faulty_score_is_named(value, message):
    simulator.register_score("faulty")(lambda report, reference, facts: value)
    with pytest.raises(simulator.InputError, match=f"'faulty'.*{message}"):
        simulator.run(small({"mechanism.score": "faulty"}), jobs=1)


def test_the_fields_measures_equal_theory():
    # With agreement on gold, a score is the mean of n matches, and with gold on every task it is the accuracy itself.
    presets = {
        name: {"reference": "gold", "score": "agreement", "gold": gold} for name, gold in (("all", 2000), ("some", 500))
    }
    world = {"tasks.prior": 0.5, "workers.error": 0.2, "assignment.overlap": 0, "presets": presets}
    scenario = simulator.load({}, world | {"equilibrium": {"replications": 60, "profiles": ["effort"]}})
    result = simulator.compare(scenario, mechanisms="all,some,spot_check", jobs=1)
    table = pd.read_csv(simulator.save(result, "out") / "comparison.csv").set_index("preset")
    assert table["sensitivity"][:2].tolist() == pytest.approx(0.3 / np.sqrt(0.16 / np.array([100, 25])), rel=0.06)
    assert table["integrity"][:2].tolist() == pytest.approx([1, 0.5], abs=0.08)
    assert table["spot_check_equivalent"].tolist() == pytest.approx([1, 0.25, 0.1], rel=0.03)
    assert {path.stem for path in Path("out").glob("*.png")} == {"comparison", "bonuses", "measures"}


def test_sensitivity_is_the_slope_at_full_effort_where_a_score_is_not_linear():
    scenario = small({"assignment.overlap": 1, "tasks.count": 4000, "equilibrium.profiles": ["effort"]})
    result = simulator.compare(scenario, mechanisms="dmi", jobs=1)
    row, score = result.tables["comparison"].iloc[0], result.tables["payoffs"]["score"][0]
    # The determinant's score goes as the square of effort.
    assert row["sensitivity"] * row["pay_spread"] / row["min_bonus"] == pytest.approx(1.95 * score, rel=0.05)


def test_where_nothing_buys_effort_that_is_said_and_no_empty_axes_are_drawn():
    result = simulator.compare(
        small({"tasks.predictability": 0, "equilibrium.replications": 4}), mechanisms="liu_chen", jobs=1
    )
    folder = simulator.save(result, "out")
    assert "under 0 of 1 mechanism" in (folder / "report.html").read_text()
    assert not (folder / "comparison.png").exists()


def test_the_least_pay_under_a_threshold_is_what_run_finds_there():
    scenario = small({"equilibrium.profiles": ["effort"], "dynamics.rounds": 0, "equilibrium.replications": 8})
    result = simulator.compare(scenario, mechanisms="shared_gold,dg13,ks16", jobs=1)
    table = result.tables["comparison"].set_index("preset")
    for preset in ("shared_gold", "dg13"):
        alone = simulator.run(scenario.changed({"mechanism.preset": preset, "mechanism.threshold": "guess"}), jobs=1)
        assert table["min_pay_threshold"][preset] == pytest.approx(alone.summary["min_pay"])
        assert 0.1 <= table["min_pay_threshold"][preset] < 0.13 < table["min_pay"][preset]
    assert np.isnan(table["min_pay_threshold"]["ks16"])

    ax = simulator.plots.comparison(result, Figure().add_subplot())
    _as_given, with_threshold, cost_of_effort = ax.lines
    in_order = table.sort_values("min_pay")
    assert with_threshold.get_xdata() == pytest.approx(in_order["min_pay_threshold"].to_numpy(), nan_ok=True)
    assert cost_of_effort.get_xdata()[0] == 0.1


@pytest.mark.parametrize(("gold_cost", "price"), [(None, 1.0), (0, 0), (2.5, 2.5)])
def test_a_task_costs_the_pay_on_all_its_labels_and_its_share_of_the_gold(gold_cost, price):
    changes = {"equilibrium.profiles": ["effort"], "equilibrium.replications": 4, "assignment.overlap": 0}
    result = simulator.compare(small(changes), mechanisms="shared_gold", gold_cost=gold_cost, jobs=1)
    row = result.tables["comparison"].iloc[0]
    # Of the 400 tasks, 40 are gold and go to all 8 workers.
    labels = 360 + 40 * 8
    assert row["cost_per_task"] == pytest.approx((labels * row["min_pay"] + 40 * price) / 400)
    assert row["cost_per_task_threshold"] == pytest.approx((labels * row["min_pay_threshold"] + 40 * price) / 400)
    assert row["cost_per_task_low"] < row["cost_per_task"] < row["cost_per_task_high"]


@pytest.mark.parametrize("gold_cost", [-1, float("nan"), "dear"])
def test_a_bad_price_of_gold_is_refused(gold_cost):
    with pytest.raises(simulator.InputError, match="gold_cost"):
        simulator.compare(small(), gold_cost=gold_cost)


@pytest.mark.parametrize("study", [simulator.compare, simulator.claims])
def test_private_costs_are_refused_where_they_cannot_be_used(study):
    with pytest.raises(simulator.InputError, match=f"{study.__name__} needs one known cost"):
        study(small({"workers.private_cost": "uniform(0, 0.3)"}))
