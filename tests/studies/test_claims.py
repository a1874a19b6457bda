from dataclasses import replace

import pytest

import simulator
from simulator.report.words import story_of
from simulator.runner import Runner
from simulator.studies.claims import EXPERIMENTS, _repair
from tests.support import small


def claims_of(changes):
    scenario = simulator.load("baseline", {"workers.count": 10} | changes)
    return simulator.claims(scenario, jobs=1).tables["claims"].set_index("claim")


def test_the_talks_mechanism_keeps_two_bad_equilibria_that_gold_repairs():
    table = claims_of({"assignment.overlap": 0.35, "equilibrium.replications": 100})
    refuted = table[table["verdict"] == "refuted"]
    assert refuted["repair"].to_dict() == {
        "uninformative_is_not_equilibrium": "mechanism.preset=anchored",
        "permutation_is_not_equilibrium": "mechanism.orientation=gold, mechanism.gold=40",
    }
    assert (table.drop(refuted.index)["verdict"] == "supported").all()


def test_verdicts_follow_the_scenario():
    scenario = small({"mechanism.preset": "dg13", "workers.cost": 0.5})
    runner = Runner(1)
    claims = ("unbiased_classifier", "effort_is_equilibrium", "privacy")
    classifier, effort, privacy = (EXPERIMENTS[claim](runner, scenario) for claim in claims)
    assert [classifier.verdict, effort.verdict, privacy.verdict] == ["inconclusive", "refuted", "refuted"]
    # Effort leads by 0.2352, and the repair is twice the least bonus.
    assert effort.repairs[0] == {"mechanism.bonus": pytest.approx(2 * 0.5 / 0.2352, rel=0.1)}


def test_the_oracle_is_not_compared_with_itself():
    scenario = small({"tasks.count": 500, "assignment.overlap": 0.2, "mechanism.correction": "oracle"})
    assert EXPERIMENTS["no_distribution_knowledge"](Runner(1), scenario).verdict == "refuted"


def test_a_repair_that_clashes_with_the_users_settings_is_skipped():
    flipping = "permutation_is_not_equilibrium"
    clashing = {"mechanism.preset": "anchored", "mechanism.gold": 0}
    found = replace(EXPERIMENTS[flipping](Runner(1), small()), repairs=[clashing, {"mechanism.preset": "spot_check"}])
    assert _repair(Runner(1), small(), EXPERIMENTS[flipping], found) == "mechanism.preset=spot_check"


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
    story = story_of(result)
    assert [row["bonuses"] for row in story.sections[2].table] == ["from 0.271", "from 0.30", "from 0.271"]
    assert [row["liu_chen"] for row in story.table] == table["verdict"].tolist()
    assert f"supports {(table['verdict'] == 'supported').sum()} of Liu and Chen's 7 claims" in story.answer[0]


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
