import numpy as np
import pytest
import yaml

import simulator
from simulator.equilibrium.dynamics import end_state, play
from simulator.equilibrium.search import find_equilibria
from simulator.equilibrium.table import PayoffTable
from simulator.planning.accuracy import answer_accuracy
from simulator.planning.design.starts import ending, random_start, share_tempted_by_luck
from simulator.planning.design.trials import Fault, Trials
from simulator.report.words import story_of
from simulator.runner import Runner
from tests.designing import _few_options  # noqa: F401
from tests.support import small

# With nothing for a machine to learn, accuracy is quick to measure.
WORLD = {"workers.count": 4, "tasks.count": 400, "tasks.predictability": 0.0, "dynamics.samples": 2}
GOOD = {"name": "good", "count": 4, "p_plus": 0.1, "p_minus": 0.1}
EXACT = {"own": {"reference": "gold", "score": "balanced", "gold": 40}}


def designed(changes=None, accuracy=0.8, mechanisms="spot_check", **options):
    scenario = small(WORLD | (changes or {}))
    return simulator.design(scenario, accuracy=accuracy, mechanisms=mechanisms, jobs=1, **options)


def winner_of(result, changes=None):
    return simulator.load(yaml.safe_load(result.texts["winner.yaml"]), {"seed": 99} | (changes or {}))


def said(result):
    story = story_of(result)
    return " ".join([*story.answer, *(paragraph for section in story.sections for paragraph in section.paragraphs)])


def played_out(game, start, number):
    return end_state(play(game, start, number + 1, stop_early=True).free_shares[-1], game.names)


def test_the_winner_is_reached_and_the_cheaper_plan_that_is_not_is_shown():
    result = designed(mechanisms="output_agreement,spot_check", accuracy=0.9, gold_cost=10)
    winner, rejected = result.summary["winner"], result.tables["rejected"]
    assert (winner["preset"], winner["copies"], result.summary["fragile"]) == ("spot_check", 3, False)
    assert result.tables["designs"]["cost"].is_monotonic_increasing
    assert set(result.tables["designs"]["preset"]) == {"spot_check"}
    assert (rejected["preset"][0], rejected["cost"][0] < winner["cost"]) == ("output_agreement", True)
    assert rejected["reason"][0].startswith("fragile: crowds from random starts end in")
    assert "10 times the bonus" in rejected["reason"][0]
    assert winner["accuracy"] >= 0.9 > rejected["accuracy"].min()
    assert winner["accuracy"] == answer_accuracy(small(WORLD), winner["overlap"], 3).value
    assert simulator.run(winner_of(result), jobs=1).summary["effort"]["verdict"] == "holds"
    cheaper = rejected[rejected["reason"].str.startswith("fragile") & (rejected["cost"] < winner["cost"])]
    assert result.summary["cheaper_but_fragile"] == {
        "count": len(cheaper),
        "preset": "output_agreement",
        "cost": pytest.approx(cheaper["cost"].min()),
        "reason": rejected["reason"][0].removeprefix("fragile: "),
    }
    assert f"The cheapest is output_agreement at {cheaper['cost'].min():,.2f}, but crowds" in said(result)
    assert (simulator.save(result, "out") / "designs.png").exists()


def test_where_all_are_fragile_the_cheapest_wins_and_the_first_line_says_so():
    result = designed(mechanisms="dg13")
    reach = result.summary["reach"]
    assert story_of(result).answer[0].startswith("This plan is fragile")
    assert reach["to_effort"] / reach["starts"] < 0.75  # flipping pays exactly as effort does
    assert not (result.tables["rejected"]["cost"] < result.summary["winner"]["cost"]).any()
    (group,) = result.summary["confirmation"]["groups"]
    assert 0.1 < group["bonus"] - group["bonus_without_effort"] < 0.145  # effort costs 0.1, so nothing was raised


def test_a_crowd_that_is_followed_only_until_its_end_is_plain_does_end_there():
    changes = {"workers.count": 8, "mechanism.preset": "dg13", "assignment.overlap": 1, "dynamics.rounds": 30}
    game = small(WORLD | changes | {"mechanism.bonus": 3}).game
    ends = [ending(game, number) == "effort" for number in range(8)]
    assert ends == [played_out(game, random_start(game, number), number) == "effort" for number in range(8)]
    assert len(set(ends)) == 2


def test_luck_that_moves_many_workers_at_once_scatters_a_crowd_that_the_same_luck_spread_out_does_not():
    def scattering(kept):
        table = PayoffTable(small({"workers.count": 200}).game, lambda _, calls: (kept(call[-1]) for call in calls))
        return share_tempted_by_luck(table)

    assert scattering(lambda episode: 0.6 if episode % 12 == 11 else 1.0) == pytest.approx(0.4 / 12)
    assert scattering(lambda episode: 1 - 0.4 / 12) is None


def test_a_plan_that_falls_in_a_trial_wins_at_the_first_higher_bonus_that_passes(monkeypatch):
    least = designed().summary["winner"]["bonus"]

    def scatters_below(self, plan, demand, quick=False):
        return Fault("crowds scatter", fragile=True) if plan.bonus < 1.4 * least else None

    monkeypatch.setattr(Trials, "behaviour_fault", scatters_below)
    monkeypatch.setattr("simulator.planning.design.coverage._COPIES_ALWAYS_TRIED", 1)
    result = designed()
    assert result.summary["winner"]["bonus"] == pytest.approx(1.5 * least, rel=0.01)
    assert result.tables["rejected"]["reason"][0] == "fragile: crowds scatter, even with 1.25 times the bonus"


def test_where_effort_is_dominant_luck_raises_no_bonus_and_is_only_warned_of():
    result = designed({"workers.count": 20, "workers.error": 0.3, "equilibrium.replications": 200}, accuracy=0.6)
    (group,) = result.summary["confirmation"]["groups"]
    assert (result.summary["fragile"], result.summary["reach"]["dominant"]) == (False, True)
    assert 0.1 < group["bonus"] - group["bonus_without_effort"] < 0.14
    assert f"{group['no_bonus']:.0%} of the careful workers" in " ".join(result.summary["warnings"])


def test_unique_takes_gold_and_no_plan_that_leaves_another_equilibrium():
    two = {"workers.count": 2, "tasks.count": 200, "equilibrium.replications": 10}
    found = designed(two, mechanisms="dg13,spot_check", unique=True, gold_cost=0.5)
    assert set(found.tables["designs"]["preset"]) == {"spot_check"}
    assert find_equilibria(PayoffTable(winner_of(found, {"seed": 1}).game)).only_effort == "holds"
    assert story_of(designed(two, mechanisms="dg13", unique=True)).answer[0].startswith("No plan reaches 80%")


def test_a_target_above_the_ceiling_has_no_winner_and_is_told_what_can_be_had():
    result = designed({"tasks.misleading": 0.2, "tasks.fitted_on_gold": 100}, accuracy=0.9)
    story = story_of(result)
    assert story.answer[0].startswith("No plan reaches 90%")
    assert "ceiling is 80.0%" in story.answer[0]
    assert "100 gold tasks" in said(result)
    assert 0.72 < result.summary["best_accuracy"] < 0.8
    assert "winner.yaml" not in result.texts
    assert not list(simulator.save(result, "out").glob("*.png"))


def test_the_summary_says_whether_accuracy_or_effort_stood_in_the_way():
    inaccurate = designed(accuracy=0.999)
    assert inaccurate.summary["commonest_fault"] is None
    assert story_of(inaccurate).answer[0].startswith("No plan reaches 99.9% accuracy. The most accurate")

    unbought = designed({"shortcut": {"accuracy": 0.97, "visible": False}})
    fault = "no bonus is shown to buy effort in place of shortcut"
    assert unbought.summary["commonest_fault"] == fault
    assert story_of(unbought).answer[1].endswith(f"most fall because {fault}.")

    # An older folder lacks the key. Its report must not say that no plan was accurate enough.
    del unbought.summary["commonest_fault"]
    answer = " ".join(story_of(unbought).answer)
    assert answer.startswith("No plan reaches 80% accuracy with effort as an equilibrium.")
    assert answer.endswith("rejected.csv says why each plan fell.")


def test_a_test_keeps_spammers_out_and_the_table_says_how_to_set_it_up():
    groups = [GOOD, {"name": "spam", "count": 2, "error": 0.47}]
    profiles = ["effort", {"good": "effort", "spam": "shirk"}]
    changes = {"workers": groups, "equilibrium.profiles": profiles, "tasks.count": 2000}
    result = designed(changes, accuracy=0.7, gold_cost=0.2, fee=0.2, currency="USD")
    winner = result.summary["winner"]
    hired = {group.name: (group.count, group.plays) for group in winner_of(result).game.groups}
    assert hired == {"good": (19, None), "spam": (1, "shirk")}
    assert (winner["left_out"], winner["guessing"], winner["workers"]) == ("spam", "spam", 20)
    assert winner["accuracy"] == pytest.approx(0.95 * 0.9 + 0.05 * 0.5, abs=0.01)
    assert result.summary["leaving_out"]["accuracy_with_everyone"] == pytest.approx(0.78, abs=0.015)
    assert winner["effort_cost"] == pytest.approx(2000 * 0.1)
    assert winner["flat_cost"] == pytest.approx(1.2 * 2000 * 0.1)  # on flat pay, one label from anyone is enough
    assert "'spam', who are counted as guessing" in said(result)
    assert f"You need {winner['pass_mark']} right answers" in result.texts["rule.txt"]

    table = dict(row.values() for row in story_of(result).table)
    assert table["workers"] == "20, who give about 100 labels each"
    assert table["test"].startswith(f"{winner['test_length']} gold tasks at 0.10 USD; {winner['pass_mark']} right")
    assert table["bonus"].startswith(f"{winner['bonus']:g} USD a label × the score above {winner['threshold']:g}")
    assert table["total with fees"] == f"{winner['cost']:,.2f} USD"
    assert table["floor"].startswith("200.00 USD")
    assert table["on flat pay"].startswith("240.00 USD")


def test_a_weak_group_stays_where_it_costs_less_than_it_saves():
    # Guessers earn less of the bonus, and the target is low enough to allow them.
    groups = [GOOD, {"name": "bots", "count": 3, "plays": "shirk"}]
    result = designed({"workers": groups, "tasks.count": 100, "presets": EXACT}, accuracy=0.65, mechanisms="own")
    assert result.summary["winner"]["left_out"] is None
    assert result.summary["leaving_out"]["other_cost"] >= result.summary["winner"]["cost"]
    assert "The plan hires anyone. Using a test that keeps out many of 'bots' would cost" in said(result)


def test_a_cap_is_priced_against_partial_effort_which_makes_it_dearer_here(monkeypatch):
    monkeypatch.setattr("simulator.planning.design.qualification._LENGTHS", ())
    monkeypatch.setattr("simulator.planning.design.setups._gold_amounts", lambda *arguments: [20])
    experts = {"name": "experts", "count": 14, "error": 0.2, "cost": 0.01}
    novices = {"name": "novices", "count": 6, "error": 0.35}
    changes = {"workers": [experts, novices], "equilibrium.replications": 100}
    uncapped = designed(changes, 0.7, "shared_gold").summary["winner"]
    assert uncapped["cap"] is None

    def prefers_a_cap(plan, other):
        return (plan.cap is None, plan.cost) < (other.cap is None, other.cost)

    monkeypatch.setattr("simulator.planning.design.pricing._is_clearly_cheaper", prefers_a_cap)
    result = designed(changes, 0.7, "shared_gold")
    assert result.summary["winner"]["cost"] > uncapped["cost"]
    winner = winner_of(result)
    assert winner.game.contract.cap == result.summary["winner"]["cap"] < 1.9
    assert "partial_effort" in winner.game.names
    assert Runner(1).check_all("", [winner], "effort")[0].verdict == "holds"
    assert f"A score above {winner.game.contract.cap:g} counts as" in result.texts["rule.txt"]


def test_adaptive_workers_rule_a_plan_out_only_if_they_can_use_the_features():
    changes = {"opponents.adaptive": True, "tasks.predictability": 1.0, "tasks.features": 1, "tasks.count": 200}
    beaten = designed(changes)
    assert beaten.summary["winner"] is None
    assert beaten.summary["commonest_fault"].endswith("adaptive, which gives more accurate labels than effort does")
    assert "sees_features=false" in said(beaten)

    blind = designed(changes | {"opponents.sees_features": False})
    assert "adaptive" in winner_of(blind).game.names
    assert "a search that cannot see the tasks' features" in said(blind)


def test_a_forecast_that_shared_gold_would_spoil_is_caught(monkeypatch):
    def lower_with_gold(scenario):
        return answer_accuracy(scenario.changed({"workers.error": 0.3}))

    monkeypatch.setattr("simulator.planning.design.trials.answer_accuracy", lower_with_gold)
    result = designed(mechanisms="shared_gold", accuracy=0.75)
    assert result.summary["winner"]["copies"] == 3
    assert "the answers miss the target" in result.tables["rejected"]["reason"][0]


def test_the_rule_for_an_audit_does_not_promise_that_references_stay_the_same(monkeypatch):
    monkeypatch.setattr(Trials, "behaviour_fault", lambda *arguments, **keywords: None)
    monkeypatch.setattr(Trials, "_is_dominant", lambda *arguments: True)
    rule = designed({"tasks.predictability": 0.8, "tasks.features": 1}, mechanisms="audited").texts["rule.txt"]
    assert "never change" not in rule
    assert "on average you are checked against the right answers" in rule


def test_private_costs_are_refused():
    with pytest.raises(simulator.InputError, match="design needs one known cost"):
        designed({"workers.private_cost": "uniform(0, 0.3)"})


def test_the_plan_withstands_a_shortcut():
    result = designed({"shortcut": {"accuracy": 0.7, "visible": False}}, mechanisms="dg13,spot_check", gold_cost=5)
    verdicts = {name: p["verdict"] for name, p in simulator.run(winner_of(result), jobs=1).summary["profiles"].items()}
    assert (verdicts["effort"], result.summary["fragile"]) == ("holds", False)
    assert verdicts["shortcut"] != "holds"
    assert "shortcut is not shown to fail" in result.tables["rejected"].query("preset == 'dg13'")["reason"].iloc[0]


def test_no_plan_is_one_that_pay_would_withhold_money_under():
    # With no overlap, anchored falls back on its gold and buys effort, but pay sees no agreement.
    result = designed({"tasks.predictability": 1.0, "tasks.count": 2000, "tasks.features": 1}, 0.8, "anchored")
    first = result.tables["rejected"].iloc[0]
    assert (first["overlap"], first["reason"]) == (0, "pay would often withhold the bonus")
    assert result.summary["winner"]["overlap"] > 0


def test_workers_who_mind_risk_are_left_no_worse_off():
    # A guess earns next to nothing under this score, so the bonus alone barely covers the cost of effort.
    changes = {"workers.risk_aversion": 0.1, "workers.error": 0.3}
    result = designed(changes, accuracy=0.6, mechanisms="beyond_model")
    utility = simulator.run(winner_of(result), jobs=1).tables["payoffs"].iloc[0]["utility"]
    assert utility == pytest.approx(result.summary["confirmation"]["least_utility"], abs=0.03)
    assert 0 <= utility < result.summary["winner"]["pay_per_label"] - 0.1 - 0.005


def test_no_bonus_buys_effort_from_workers_who_dread_the_risk_of_it():
    # A constant answer is sure of half of the balanced score.
    changes = {"workers.risk_aversion": 1000, "workers.count": 20, "workers.error": 0.35, "presets": EXACT}
    assert "no bonus is shown to buy effort" in said(designed(changes, 0.6, "own"))


def test_free_effort_gets_a_bonus_and_the_files_mechanism_rules_nothing_out():
    file = {"mechanism": {"orientation": "triples"}, "assignment": {"copies": 3}}
    scenario = simulator.load(file, WORLD | {"workers.cost": 0, "equilibrium.replications": 10})
    assert simulator.design(scenario, accuracy=0.8, mechanisms="spot_check", jobs=1).summary["winner"]["bonus"] > 0
    result = simulator.design(scenario, accuracy=1, jobs=1)
    assert 2 in result.tables["rejected"]["copies"].tolist()
    assert any("anchored" in warning and "without features" in warning for warning in result.summary["warnings"])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"wage": 8}, "together"),
        ({"wage": np.nan, "seconds": 5}, "`wage`"),
        ({"wage": 8, "seconds": 0}, "`seconds`"),
        ({"fee": 20}, "0.2 for 20%"),
        ({"gold_cost": -1}, "`gold_cost`"),
        ({"max_labels": 0}, "`max_labels`"),
        ({"currency": "two\nlines"}, "`currency`"),
    ],
)
def test_bad_terms_are_refused(options, words):
    with pytest.raises(simulator.InputError, match=words):
        designed(**options)
