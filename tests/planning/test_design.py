import numpy as np
import pytest
import yaml

import simulator
from simulator.equilibrium.dynamics import end_state, play
from simulator.equilibrium.search import find_equilibria
from simulator.equilibrium.table import PayoffTable
from simulator.planning.accuracy import answer_accuracy
from simulator.planning.design.starts import ending, random_start, share_tempted_by_luck
from simulator.report.words import story_of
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
    game = winner_of(result, {"dynamics.rounds": 30}).game
    assert sum(played_out(game, random_start(game, n), n) == "effort" for n in range(5)) == 5
    cheaper = rejected[rejected["reason"].str.startswith("fragile") & (rejected["cost"] < winner["cost"])]
    assert result.summary["cheaper_but_fragile"] == {
        "count": len(cheaper),
        "preset": "output_agreement",
        "cost": pytest.approx(cheaper["cost"].min()),
        "reason": rejected["reason"][0].removeprefix("fragile: "),
    }
    assert f"The cheapest is output_agreement at {cheaper['cost'].min():.2f}, but crowds" in story_of(result).answer[1]
    del result.summary["cheaper_but_fragile"]  # as in an older folder
    assert story_of(result).answer[1].startswith("Tell the workers")
    assert (simulator.save(result, "out") / "designs.png").exists()


def test_where_all_are_fragile_the_cheapest_wins_and_the_first_line_says_so():
    result = designed(mechanisms="dg13")
    reach = result.summary["reach"]
    assert story_of(result).answer[0].startswith("This plan is fragile")
    assert reach["to_effort"] / reach["starts"] < 0.75  # flipping pays exactly as effort does
    assert not (result.tables["rejected"]["cost"] < result.summary["winner"]["cost"]).any()
    # A constant earns 0 and effort 2·Cov = 2 × 0.24 × 0.7², so that is the least bonus: it was not raised.
    assert 1 < result.summary["winner"]["bonus"] / (0.1 / (2 * 0.24 * 0.7**2)) < 1.45


def test_a_crowd_that_is_followed_only_until_its_end_is_plain_does_end_there():
    changes = {"workers.count": 8, "mechanism.preset": "dg13", "assignment.overlap": 1, "dynamics.rounds": 30}
    game = small(WORLD | changes | {"mechanism.bonus": 3}).game
    ends = [ending(game, number).name == "effort" for number in range(8)]
    assert ends == [played_out(game, random_start(game, number), number) == "effort" for number in range(8)]
    assert len(set(ends)) == 2


def test_luck_that_moves_many_workers_at_once_scatters_a_crowd_that_the_same_luck_spread_out_does_not():
    def scattering(kept):
        table = PayoffTable(small({"workers.count": 200}).game, lambda _, calls: (kept(call[-1]) for call in calls))
        return share_tempted_by_luck(table)

    assert scattering(lambda episode: 0.6 if episode % 12 == 11 else 1.0) == pytest.approx(0.4 / 12)
    assert scattering(lambda episode: 1 - 0.4 / 12) is None


def test_the_bonus_is_raised_until_noise_no_longer_scatters_the_crowd():
    result = designed({"workers.count": 6})
    winner, rejected = result.summary["winner"], result.tables["rejected"]
    outgrown = rejected[
        rejected[["overlap", "copies", "gold"]].eq([winner[k] for k in ("overlap", "copies", "gold")]).all(axis=1)
    ]
    assert not result.summary["fragile"]
    assert outgrown["reason"].str.startswith("fragile").tolist() == [True]
    assert 1.2 < winner["bonus"] / outgrown["bonus"].iloc[0] < 10.1


def test_dominant_effort_is_not_called_fragile_for_luck_alone():
    result = designed({"workers.count": 300, "dynamics.samples": 1, "assignment.load_spread": 2.0}, accuracy=0.7)
    assert (result.summary["fragile"], result.summary["reach"]["dominant"]) == (False, True)
    assert "luck weighs heavily" in " ".join(result.summary["warnings"])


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
    assert "100 gold tasks" in story.notes[0]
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
    assert story_of(unbought).answer[0].endswith(f"most fall because {fault}.")

    # An older folder lacks the key. Its report must not say that no plan was accurate enough.
    del unbought.summary["commonest_fault"]
    (answer,) = story_of(unbought).answer
    assert answer.startswith("No plan reaches 80% accuracy with effort as an equilibrium.")
    assert answer.endswith("rejected.csv says why each plan fell.")


def test_spammers_are_left_out_but_workers_whom_no_block_list_would_find_are_not():
    groups = [GOOD, {"name": "fair", "count": 1, "error": 0.2}, {"name": "spam", "count": 2, "error": 0.47}]
    profiles = ["effort", {"good": "effort", "fair": "effort", "spam": "shirk"}]
    changes = {"workers": groups, "equilibrium.profiles": profiles, "tasks.fitted_on_gold": 0, "dynamics.samples": 6}
    result = designed(changes, accuracy=0.7)
    winner, choice, said = result.summary["winner"], result.summary["leaving_out"], " ".join(story_of(result).answer)
    assert [group.name for group in winner_of(result).game.groups] == ["good", "fair"]
    assert result.texts["winner.yaml"].startswith("# Left out: spam.")
    assert winner["accuracy"] == pytest.approx(0.88, abs=0.01)
    assert choice["accuracy_with_everyone"] == pytest.approx((4 * 0.9 + 0.8 + 2 * 0.53) / 7, abs=0.01)
    assert choice["other_cost"] is None or choice["other_cost"] > 2 * winner["cost"]
    assert all(
        words in said for words in ("Leaving out 'spam' (2 workers) was cheaper", "only after they", "at most 8")
    )


def test_a_weak_group_stays_where_it_costs_less_than_it_saves():
    # Guessers earn less of the bonus, and the target is low enough to allow them.
    groups = [GOOD, {"name": "bots", "count": 3, "plays": "shirk"}]
    result = designed({"workers": groups, "tasks.count": 100, "presets": EXACT}, accuracy=0.65, mechanisms="own")
    assert result.summary["winner"]["left_out"] is None
    assert result.summary["leaving_out"]["other_cost"] >= result.summary["winner"]["cost"]
    assert "Keeping 'bots' (3 workers) was cheaper" in " ".join(story_of(result).answer)


def test_the_plan_withstands_a_shortcut():
    result = designed({"shortcut": {"accuracy": 0.7, "visible": False}}, mechanisms="dg13,spot_check", gold_cost=5)
    verdicts = {name: p["verdict"] for name, p in simulator.run(winner_of(result), jobs=1).summary["profiles"].items()}
    assert (verdicts["effort"], verdicts["shortcut"], result.summary["fragile"]) == ("holds", "fails", False)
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
    assert 0 <= utility < result.summary["winner"]["pay_per_label"] - 0.1 - 0.01


def test_no_bonus_buys_effort_from_workers_who_dread_the_risk_of_it():
    # A constant answer is sure of half of the balanced score.
    changes = {"workers.risk_aversion": 1000, "workers.count": 20, "workers.error": 0.35, "presets": EXACT}
    assert "no bonus is shown to buy effort" in story_of(designed(changes, 0.6, "own")).answer[0]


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
    ],
)
def test_bad_terms_are_refused(options, words):
    with pytest.raises(simulator.InputError, match=words):
        designed(**options)
