"""Ranges of bonuses, with and without aversion to risk."""

import json
import math

import numpy as np
import pandas as pd
import pytest

import simulator
from simulator.equilibrium.bonuses import bonus_range
from simulator.equilibrium.prices import effort_price
from tests.support import checked, small

# Every label is checked, so a worker's score is a mean of 40 independent matches.
CHECKED = {
    "tasks": {"count": 800, "prior": 0.5},
    "workers.error": 0.1,
    "assignment.overlap": 0,
    "mechanism": {"reference": "gold", "score": "agreement", "gold": 800},
}


@pytest.mark.parametrize("aversion", [0, 0.05])
@pytest.mark.parametrize("profile", ["effort", "shirk", "permuted", "uninformative_positive"])
@pytest.mark.parametrize("preset", ["liu_chen", "spot_check"])
def test_a_profile_holds_inside_its_range_and_nowhere_else(preset, profile, aversion):
    check = checked({"mechanism.preset": preset, "workers.risk_aversion": aversion, "tasks.count": 600}, profile, 20)
    span = bonus_range(check)
    edges = (
        [end * factor for end in (span.low, span.high) for factor in (0.999, 1.001) if 0 < end < math.inf]
        if span
        else []
    )
    # Where workers mind risk, a profile can hold on a second stretch too.
    for bonus in edges if aversion and span else [*np.geomspace(1e-3, 3, 15), *edges]:
        assert (check.at_bonus(bonus).verdict == "holds") == bool(span and span.low <= bonus <= span.high), bonus


def test_run_and_compare_write_the_ranges_that_theory_gives():
    scenario = simulator.load(
        {}, CHECKED | {"mechanism.bonus": 3, "equilibrium.replications": 40, "dynamics.rounds": 0}
    )
    folder = simulator.save(simulator.run(scenario, jobs=1), "run", plots=False)
    found = json.loads((folder / "summary.json").read_text())["profiles"]
    # Effort leads a guess by 0.4, and may fall short by the tolerance of 0.005.
    assert (found["shirk"]["bonus_from"], found["shirk"]["bonus_to"]) == (None, pytest.approx(0.105 / 0.4))
    assert (found["effort"]["bonus_from"], found["effort"]["bonus_to"]) == (pytest.approx(0.095 / 0.4, rel=0.15), None)
    assert not {"bonus_from", "bonus_to"} & set(found["permuted"])
    compared = simulator.compare(scenario.changed({"presets.all": CHECKED["mechanism"]}), mechanisms="all", jobs=1)
    rows = pd.read_csv(simulator.save(compared, "compare", plots=False) / "bonuses.csv").set_index("profile")
    assert "permuted" not in rows.index
    assert (
        rows["bonus_to"]["shirk"]
        == compared.summary["presets"]["all"]["profiles"]["shirk"]["bonus_to"]
        == pytest.approx(0.2625)
    )


def test_flipping_fails_at_bonuses_that_just_buy_effort():
    effort, flipping = (bonus_range(checked({}, profile, rounds=60)) for profile in ("effort", "permuted"))
    assert effort.low < 0.16 < 0.21 < flipping.low < 0.24


def test_the_certainty_equivalent_follows_the_normal_approximation():
    aversion, bonus = 0.1, 2
    check = checked(CHECKED | {"workers.risk_aversion": aversion, "mechanism.bonus": bonus}, rounds=150)
    # A batch's pay has variance 40·bonus²·q(1 − q), which costs aversion/2 times that, shared among 40 labels.
    premiums = [aversion / 2 * bonus**2 * q * (1 - q) for q in (0.9, 0.5)]
    assert bonus * np.array([0.9, 0.5]) - [0.1, 0] - check.utility[0, :2] == pytest.approx(premiums, rel=0.12)
    assert check.gain_to("shirk")[0] == pytest.approx(check.utility[0, 1] - check.utility[0, 0])


def test_aversion_to_risk_raises_the_price_until_no_bonus_works():
    # A constant answer scores exactly 0 here, so only effort carries risk: it is worth 0.7·b − a·n·b²·var/2.
    def effort(aversion):
        return checked({"mechanism.preset": "beyond_model", "workers.risk_aversion": aversion}, rounds=60)

    neutral, wary = effort(0), effort(0.5)
    curvature = 0.5 * 158 * neutral.measurement.spread**2 / 2
    lead = neutral.measurement.score[0, 0]
    assert wary.at_bonus(0.2).gain_to("uninformative_positive")[0] == pytest.approx(
        0.1 - 0.2 * lead + 0.04 * curvature, abs=0.006
    )
    fearful = checked({"mechanism": {"preset": "beyond_model", "gold": 3}, "workers.risk_aversion": 1}, rounds=20)
    assert effort_price(fearful).min_bonus is None
    assert effort_price(checked({"mechanism": {"preset": "beyond_model", "gold": 3}}, rounds=20)).min_bonus > 0


def test_effort_is_not_said_to_hold_where_its_bad_batches_are_too_rare_to_see():
    # By the exact moments of 40 gold tasks, effort is never worth more than 0.27 above a guess here, and costs 0.3.
    keys = {"mechanism.preset": "shared_gold", "workers": {"cost": 0.3, "risk_aversion": 1}, "assignment.overlap": 0}
    check = checked(keys, rounds=30)
    assert (check.verdict, check.replications_needed, bonus_range(check)) == ("inconclusive", None, None)
    assert effort_price(check).min_bonus is None
    scenario = simulator.load({}, keys | {"equilibrium": {"replications": 5, "profiles": ["effort"]}})
    assert (
        "In 1 cells, a few worst"
        in simulator.sweep(scenario, vary="mechanism.bonus=0.01,1", jobs=1).summary["warnings"][-1]
    )


def test_wary_workers_leave_unsteady_pay_in_the_dynamics_too():
    changes = {
        "mechanism": {"preset": "beyond_model", "gold": 3},
        "dynamics": {"start": {"effort": 1}, "revise": 1, "rounds": 1},
    }
    finals = [
        simulator.run(
            small(changes | {"workers.risk_aversion": aversion, "equilibrium.profiles": ["effort"]}), jobs=1
        ).summary
        for aversion in (0, 2)
    ]
    assert [summary["dynamics"]["final"]["effort"] for summary in finals] == [1, 0]
    assert "worst batches" in " ".join(finals[1]["warnings"])


def test_run_checks_a_mix_and_a_strategy_for_each_group():
    groups = [{"name": "cheap", "count": 6, "cost": 0.05}, {"name": "dear", "count": 2, "cost": 1.0}]
    profiles = ["effort", {"cheap": "effort", "dear": "shirk"}, {"effort": 0.5, "shirk": 0.5}]
    keys = CHECKED | {"workers": groups, "workers.error": 0.1, "mechanism.bonus": 0.5, "dynamics.rounds": 0}
    keys["workers.error"] = keys.pop("workers.error")  # after the groups
    result = simulator.run(
        simulator.load({}, keys | {"equilibrium": {"profiles": profiles, "replications": 30}}), jobs=1
    )
    verdicts = {name: found["verdict"] for name, found in result.summary["profiles"].items()}
    assert verdicts == {"effort": "fails", "cheap: effort; dear: shirk": "holds", "effort 50% + shirk 50%": "fails"}
    mixed = result.tables["payoffs"].query("profile.str.contains('%') and plays == 'shirk' and strategy == 'effort'")
    assert mixed.set_index("group")["gain"].to_dict() == pytest.approx({"cheap": 0.15, "dear": -0.8})
    assert (simulator.save(result, "out") / "payoff_matrix.png").exists()


def test_a_lone_shirker_loses_under_an_own_score_that_pays_the_top_half():
    @simulator.register_score("top_half", per_worker=True)
    def top_half(counts):
        agreement = np.trace(counts.sum(axis=1), axis1=1, axis2=2) / counts.sum(axis=(1, 2, 3))
        return agreement > np.median(agreement)

    for score in ("top_half", "rank_order"):
        check = checked({"mechanism.score": score, "workers.count": 10, "tasks.count": 1000}, rounds=8)
        assert check.gain_to("shirk")[0] == pytest.approx(-0.4, abs=0.03)
