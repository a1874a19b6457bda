"""No sentence of an answer may contradict the tables beside it, or what a second run would find."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

import simulator
from simulator.report.words import story_of
from simulator.report.words.phrases import bonuses_by_verdict, money
from simulator.runner import Runner
from simulator.store.result import Result
from tests.support import small

NUMBER = r"(-?[\d,]+(?:\.\d+)?)"
TINY = {
    "tasks.count": 160,
    "workers.count": 4,
    "assignment.overlap": 1,
    "equilibrium.replications": 8,
    "equilibrium.profiles": ["effort"],
    "dynamics.rounds": 0,
}
CHOICES = {
    "mechanism.preset": ["liu_chen", "output_agreement", "dg13", "spot_check", "ks16"],
    "mechanism.bonus": [0, 0.15, 0.4, 1, 5],
    "workers.cost": [0, 0.1, 0.1, 0.3],
    "workers.error": [0.1, 0.1, 0.3, 0.7],
    "workers.outside_option": [None, None, 0.5],
    "tasks.classes": [2, 2, 3],
    "equilibrium.tolerance": [0, 0.05, 0.9],
}


def random_scenario(seed):
    rng = np.random.default_rng(seed)
    drawn = {key: values[rng.integers(len(values))] for key, values in CHOICES.items()}
    return simulator.load({"seed": seed}, TINY | drawn)


def number_after(words, text):
    found = re.search(f"{words} {NUMBER}", text)
    return float(found[1].replace(",", "")) if found else None


def as_printed(value):
    return pytest.approx(value, rel=0.05, abs=6e-4)


def verdict_with(scenario, changes):
    return simulator.run(scenario.changed(changes), jobs=1).summary["effort"]["verdict"]


def check_the_verdict(headline, scenario, result):
    summary = result.summary
    verdict = summary["effort"]["verdict"]
    openings = {"holds": "Effort is an", "fails": "Effort is not an", "inconclusive": "Whether effort is an"}
    assert headline.startswith(openings[verdict])

    switches = result.tables["payoffs"].query("strategy != plays")
    best = switches.loc[switches["gain"].idxmax()]
    if (gain := number_after("gains", headline)) is not None:
        assert gain == as_printed(best["gain"])
    if verdict == "holds":
        assert ("within the tolerance" in headline) == (best["gain"] > 1e-9)
        assert ("significant" in headline) == (best["gain_low"] > 1e-9)
    if (highest_cost := number_after("while it costs less than", headline)) is not None:
        assert highest_cost == as_printed(summary["critical_cost"])
        assert scenario.game.groups[0].cost <= summary["critical_cost"]
        assert verdict_with(scenario, {"workers.cost": 0}) == "holds"


def check_what_is_said_of_other_prices(said, scenario, summary):
    if "even if it cost nothing" in said:
        assert verdict_with(scenario, {"workers.cost": 0}) == "fails"
    if "would be one if it cost nothing" in said:
        assert verdict_with(scenario, {"workers.cost": 0}) == "holds"
    if (cost := number_after("would be one at a cost below", said)) is not None:
        assert verdict_with(scenario, {"workers.cost": 0.9 * cost}) != "fails"
    if "No bonus" in said:
        assert summary["effort"]["verdict"] != "holds"
    if "No bonus buys" in said:
        assert {verdict_with(scenario, {"mechanism.bonus": bonus}) for bonus in (0.5, 50)} == {"fails"}
    if (bonus := number_after("least bonus that buys effort is", said)) is not None:
        assert bonus == as_printed(summary["min_bonus"])
        assert verdict_with(scenario, {"mechanism.bonus": summary["min_bonus"] * 1.0001}) != "fails"


def test_no_sentence_of_run_contradicts_its_tables_or_a_second_run(monkeypatch):
    # Runs that share a runner share their simulations, so a second run at another price takes no time.
    runner = Runner(1)
    monkeypatch.setattr("simulator.studies.run.Runner", lambda jobs, progress: runner)
    everything_said = []
    for seed in range(45):
        scenario = random_scenario(seed)
        result = simulator.run(scenario, jobs=1)
        story = story_of(result)
        said = " ".join(story.answer)
        check_the_verdict(story.answer[0], scenario, result)
        check_what_is_said_of_other_prices(said, scenario, result.summary)
        strategies = set(result.tables["payoffs"]["strategy"]) - {"leave"}
        assert number_after("Checked against", said) == len(strategies)
        assert story.table[0]["equilibrium"] == result.summary["effort"]["verdict"]
        assert not re.search(r"\bnan\b|\de-\d|None|–", said)
        everything_said.append(said)

    # The scenarios must reach every kind of sentence, or the checks above prove nothing.
    kinds = ["while it costs", "within the tolerance:", "too close", "even if", "one if it cost", "at a cost below"]
    kinds += ["No bonus buys", "No bonus is shown", "least bonus", "leaving the job"]
    assert [kind for kind in kinds if not any(kind in said for said in everything_said)] == []


def test_a_significant_gain_within_the_tolerance_is_called_just_that():
    confusion = [[0.85, 0.1, 0.05], [0.15, 0.6, 0.25], [0.1, 0.4, 0.5]]
    merging = {"tasks": {"classes": 3, "prior": [0.6, 0.3, 0.1]}, "workers": {"confusion": confusion}}
    changes = {"mechanism.preset": "dg13", "tasks.count": 8000, "workers.count": 10, "equilibrium.replications": 20}
    result = simulator.run(simulator.load(merging, TINY | changes), jobs=1)
    headline, price, _checked = story_of(result).answer
    assert re.fullmatch(
        r"Effort is an equilibrium within the tolerance: a worker gains 0.003\d* a label if that worker reports 2 "
        r"as 1. That is significant, but below the tolerance of 0.005.",
        headline,
    )
    assert "No bonus" not in price
    assert result.summary["effort"]["relabelled"]["reports"] == {"2": "1"}


def test_a_range_of_bonuses_keeps_failing_apart_from_not_being_shown():
    # Against guessers every answer matches half the time, so only noise can cast doubt on shirking.
    changes = {"mechanism.preset": "output_agreement", "equilibrium.profiles": ["shirk"]}
    shirk = simulator.run(small(TINY | changes), jobs=1).summary["profiles"]["shirk"]
    limit = money(shirk["bonus_to"])
    assert list(bonuses_by_verdict(shirk, shirk["not_failing"]).values()) == [
        f"up to {limit}",
        f"above {limit}",
        "none",
    ]

    holds = {"bonus_from": 0.2, "bonus_to": 3.0}
    columns = bonuses_by_verdict(holds, {"bonus_from": 0.1, "bonus_to": 4.0})
    assert list(columns.values()) == ["0.20 to 3.00", "0.10 to 0.20 and 3.00 to 4.00", "below 0.10 and above 4.00"]
    assert list(bonuses_by_verdict({}, {}).values()) == ["none", "none", "any"]


@pytest.mark.parametrize(
    ("changes", "ending"),
    [
        (
            {"mechanism.preset": "spot_check", "tasks.count": 600},
            "They are better, so this is no harm to the requester.",
        ),
        ({"tasks.predictability": 0.5, "workers.error": 0.05, "tasks.count": 600}, "so this harms the requester."),
    ],
)
def test_the_answer_says_whether_a_searched_strategy_harms_the_requester(changes, ending):
    result = simulator.run(small(TINY | {"opponents.adaptive": True} | changes), jobs=1)
    headline, harm, *_, checked = story_of(result).answer
    best = result.tables["searched"].sort_values("gain").iloc[-1]
    assert f"gains {money(best['gain'])} a label if that worker {best['description']}." in headline
    assert f"{best['label_accuracy']:.1%} right, against {best['effort_accuracy']:.1%} with effort" in harm
    assert harm.endswith(ending)
    assert "uses the tasks' features" in checked


def test_a_worker_who_loses_money_is_warned_of_or_may_leave():
    unpaid = small(TINY | {"mechanism.base": -5, "equilibrium.profiles": ["permuted"]})
    staying = simulator.run(unpaid, jobs=1).summary
    assert any("effort" in warning and "negative utility" in warning for warning in staying["warnings"])

    result = simulator.run(unpaid.changed({"workers.outside_option": 0.25, "equilibrium.profiles": ["effort"]}), jobs=1)
    payoffs = result.tables["payoffs"].set_index("strategy")
    assert payoffs["gain"]["leave"] == pytest.approx(0.25 - payoffs["utility"]["effort"])
    assert f"gains {payoffs['gain']['leave']:.2f} a label by leaving the job" in story_of(result).answer[0]


@pytest.fixture(scope="module")
def comparison():
    return simulator.compare(small(TINY), mechanisms="liu_chen,dg13,spot_check", jobs=1)


@pytest.mark.parametrize(
    ("costs", "expected"),
    [
        ([0.5, 0.3, 0.4], "The cheapest is dg13, at 0.30 a task."),
        ([0.5, 0.315, 0.3], "The cheapest are spot_check and dg13, which tie within noise, from 0.30 a task."),
        ([0.5, np.nan, 0.6], "The cheapest is liu_chen, at 0.50 a task."),
    ],
)
def test_compare_ranks_by_the_cost_of_a_task_and_calls_a_tie_a_tie(comparison, costs, expected):
    costs = np.array(costs)
    # By the label, the order is the reverse.
    table = comparison.tables["comparison"].assign(
        min_pay=1 - costs, cost_per_task=costs, cost_per_task_low=costs - 0.01, cost_per_task_high=costs + 0.01
    )
    story = story_of(Result(comparison.summary, {**comparison.tables, "comparison": table}))
    assert story.answer[0] == f"Effort can be bought under {np.isfinite(costs).sum()} of 3 mechanisms. {expected}"
    assert [row["task cost"] for row in story.table] == [money(cost) for cost in np.sort(costs)]


def test_compare_says_where_a_price_and_a_verdict_point_different_ways(comparison):
    table = comparison.tables["comparison"].assign(
        min_pay=[0.2, np.nan, 0.3], verdict_effort=["inconclusive", "holds", "holds"]
    )
    answer = story_of(Result(comparison.summary, {**comparison.tables, "comparison": table})).answer
    assert answer[2].endswith("effort is not shown to hold under liu_chen.")
    assert answer[3] == "Under dg13, effort has no price but holds within the tolerance."


@pytest.mark.parametrize("seed", range(4))
def test_a_sweep_says_where_its_table_changes(seed):
    rng = np.random.default_rng(seed)
    costs = rng.permutation(np.linspace(0, 1.2, 13).round(1)).tolist()
    vary = {"mechanism.bonus": [0.5, 1, 1.25], "workers.cost": costs}
    result = simulator.sweep(small(TINY | {"seed": seed, "mechanism.preset": "spot_check"}), vary=vary, jobs=1)
    verdicts = result.tables["sweep"].pivot(index="workers.cost", columns="mechanism.bonus", values="verdict_effort")
    story = story_of(result)

    counts = pd.Series(verdicts.to_numpy().ravel()).value_counts()
    assert f"an equilibrium in {counts['holds']} of the 39 cells" in story.answer[0]
    assert (f"too close to call in {counts.get('inconclusive')}." in story.answer[0]) == ("inconclusive" in counts)
    for bonus, sentence in zip((0.5, 1.25), story.answer[1:3], strict=True):
        last_holding = verdicts.index[verdicts[bonus] == "holds"].max()
        first_failing = verdicts.index[verdicts[bonus] == "fails"].min()
        assert sentence == (
            f"Where the bonus is {bonus}, it stops being one between {last_holding:g} and {first_failing:g} "
            "as the cost of effort per label rises."
        )
    assert story.table[-1]["holds at"] == f"0 to {last_holding:g}"
    assert story.table[-1]["fails at"] == f"{first_failing:g} to 1.2"


@pytest.mark.parametrize(
    "command",
    [
        ["run"],
        ["compare", "--mechanisms", "dg13,liu_chen"],
        ["sweep", "--vary", "workers.cost=0.1,2", "--vary", "mechanism.prior=null,0.5"],
    ],
)
def test_the_terminal_is_short_and_its_next_command_runs(crowdeq, command):
    flags = [word for key, value in TINY.items() for word in ("--set", f"{key}={value}")]
    quietly = ["--no-plots", "--jobs", 1]
    done = crowdeq(command[0], "baseline", *command[1:], *flags, "--set", "equilibrium.replications=4", *quietly)
    *lines, next_command = done.out.splitlines()
    assert max(map(len, lines)) < 180
    assert crowdeq(*shlex.split(next_command)[1:], *quietly).status == 0


def test_money_has_two_decimals_and_more_only_where_it_is_small():
    amounts = [1234.5, 1.564, 0.1, 0.1553, 0.00331, -0.5, 5.69e-17, -1e-13, None]
    expected = ["1,234.50", "1.56", "0.10", "0.155", "0.0033", "-0.50", "0.00", "0.00", "–"]
    assert [money(amount) for amount in amounts] == expected


def test_the_set_up_states_the_scenarios_own_figures():
    groups = [{"name": "few", "count": 3, "error": 0.05, "cost": 0.3}, {"name": "bots", "count": 1, "plays": "shirk"}]
    terms = {"mechanism": {"preset": "spot_check", "gold": 50, "bonus": 2, "base": 0.5, "threshold": 1.1, "cap": 1.6}}
    changes = {key: value for key, value in TINY.items() if key != "workers.count"}
    story = story_of(simulator.run(simulator.load({"workers": groups} | terms, changes), jobs=1))
    assert story.sections[0].title == "The set-up"
    said = " ".join(story.sections[0].paragraphs)
    facts = ["160 tasks", "4 workers in 2 groups", "wrong on 5% of tasks", "costs them 0.30", "50 gold tasks"]
    facts += ["bonus of 2.00", "threshold of 1.1", "base of 0.50", "cap of 1.6", "always play the strategy shirk"]
    assert [fact for fact in facts if fact not in said] == []
    assert "with partial effort among them" in story.answer[-1]


def test_compare_and_sweep_say_whether_a_search_that_beats_effort_harms_the_labels():
    # Perfect features let a worker correct their mistakes. Where features say nothing, the search cannot beat effort.
    scenario = small(TINY | {"tasks.count": 400, "assignment.overlap": 0.2, "opponents.adaptive": True})
    scenario = scenario.changed({"mechanism.preset": "spot_check"})
    swept = simulator.sweep(scenario, vary={"tasks.predictability": [0, 1]}, jobs=1)
    cells = swept.tables["sweep"]
    assert cells["searched_effect"].fillna("none").tolist() == ["none", "better"]
    assert cells["searched_label_accuracy"][1] > cells["label_accuracy_effort"][1]
    assert "its labels are better than effort's in 1 cell." in " ".join(story_of(swept).answer)
    compared = simulator.compare(scenario, mechanisms="spot_check", jobs=1)
    assert "its labels are better than effort's under spot_check." in " ".join(story_of(compared).answer)


def test_the_reason_gives_each_free_groups_score_and_earnings():
    groups = [{"name": "keen", "count": 2, "error": 0.1}, {"name": "slow", "count": 2, "error": 0.2, "cost": 0.5}]
    changes = {key: value for key, value in TINY.items() if key != "workers.count"}
    crowd = {
        "workers": [*groups, {"name": "bots", "count": 1, "plays": "shirk"}],
        "mechanism": {"preset": "spot_check"},
    }
    story = story_of(simulator.run(simulator.load(crowd, changes), jobs=1))
    # Against the truth, effort scores 2 × (1 − error).
    effort = {row["group"]: row for row in story.sections[1].table if row["strategy"] == "effort"}
    assert {group: (row["score"], row["pay less cost"]) for group, row in effort.items()} == {
        "keen": (money(1.8), money(1.7)),
        "slow": (money(1.6), money(1.1)),
    }
    assert story.table[0]["one worker's best switch"].endswith("(slow)")


@pytest.mark.parametrize(("cost", "leaves"), [(0.01, False), (0.21, True)])
def test_a_crowd_that_luck_drives_out_of_an_equilibrium_is_explained(cost, leaves):
    # Effort leads by 0.235 under dg13, which one small batch seldom shows.
    dynamics = {"dynamics.start": {"effort": 1}, "dynamics.rounds": 12, "dynamics.samples": 1}
    scenario = small({"mechanism.preset": "dg13", "workers.cost": cost, "equilibrium.profiles": ["effort"]} | dynamics)
    result = simulator.run(scenario, jobs=1)
    assert result.summary["effort"]["verdict"] == "holds"
    assert ("luck can hide effort's lead" in story_of(result).answer[1]) == leaves
