import pytest

import simulator
from simulator.report.words import story_of
from simulator.runner import Runner
from simulator.studies.claims import EXPERIMENTS
from tests.support import small


def claims_of(changes):
    scenario = simulator.load("baseline", {"equilibrium.replications": 100, "workers.count": 10} | changes)
    return simulator.claims(scenario, jobs=1).tables["claims"].set_index("claim")


def test_the_talks_mechanism_keeps_two_bad_equilibria_that_gold_repairs():
    table = claims_of({"assignment.overlap": 0.35})
    refuted = table[table["verdict"] == "refuted"]
    assert refuted["repair"].to_dict() == {
        "uninformative_is_not_equilibrium": "mechanism.preset=anchored",
        "permutation_is_not_equilibrium": "mechanism.orientation=gold, mechanism.gold=40",
    }
    assert (table.drop(refuted.index)["verdict"] == "supported").all()


def test_verdicts_follow_the_scenario():
    table = claims_of({"mechanism.preset": "dg13", "workers.cost": 0.5, "tasks.count": 600})
    assert table["verdict"][["unbiased_classifier", "effort_is_equilibrium", "privacy"]].tolist() == [
        "inconclusive",
        "refuted",
        "refuted",
    ]
    assert table["repair"]["effort_is_equilibrium"].startswith("mechanism.bonus=4")


def test_the_oracle_is_not_compared_with_itself_and_an_illegal_repair_is_skipped():
    world = {"tasks.count": 500, "equilibrium.replications": 20, "mechanism.gold": 0, "mechanism.correction": "oracle"}
    assert claims_of(world)["verdict"]["no_distribution_knowledge"] == "refuted"


def test_each_equilibrium_claim_has_the_bonuses_that_algebra_gives():
    # With every task gold, effort's balanced score leads any blind answer's by Δ/2 = 0.35, and flipping's by 0.7.
    exact = {"mechanism": {"reference": "gold", "score": "balanced", "gold": 200}, "tasks.count": 200}
    result = simulator.claims(small(exact | {"equilibrium.replications": 4, "mechanism.bonus": 0.2}), jobs=1)
    table = result.tables["claims"].set_index("claim")
    assert table["verdict"]["effort_is_equilibrium"] == "refuted"
    assert table["bonus_from"].dropna().to_dict() == pytest.approx(
        {
            "effort_is_equilibrium": (0.1 - 0.005) / 0.35,
            "uninformative_is_not_equilibrium": (0.1 + 0.005) / 0.35,
            "permutation_is_not_equilibrium": (0.1 - 0.005) / 0.35,
        }
    )
    assert table["bonus_to"].isna().all()
    assert (
        "Bonuses that buy effort: from 0.27. Those of them that support “uninformative is not equilibrium”: from 0.3; "
        "“permutation is not equilibrium”: all."
    ) in story_of(result).answer[0]


def test_flipping_is_no_equilibrium_only_while_the_bonus_is_low():
    runner, scenario, experiment = Runner(1), small(), EXPERIMENTS["permutation_is_not_equilibrium"]
    found = experiment(runner, scenario)
    low, high = found.bonuses.low, found.bonuses.high
    assert (found.verdict, low, high) == ("refuted", pytest.approx(0.16, abs=0.02), pytest.approx(0.21, abs=0.03))
    at = [experiment(runner, scenario.changed({"mechanism.bonus": high * near})).verdict for near in (0.999, 1.001)]
    assert at == ["supported", "inconclusive"]


def test_effort_that_the_gold_fallback_buys_is_no_saving_of_overlap():
    found = EXPERIMENTS["less_redundancy"](Runner(1), small({"mechanism.preset": "anchored"}))
    ours, fallback = ([p.place for p in found.points if p.series == s] for s in ("this mechanism", "its fallback"))
    assert min(fallback) == 0 < max(fallback) < min(ours)
    assert f"this mechanism {min(ours):g}," in found.evidence
    assert "Not counted: overlap 0, 0.01" in found.evidence
