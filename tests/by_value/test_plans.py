"""What a designed plan promises, against what `pay` hands out for batches of it."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.stats import binom

import simulator
from simulator.market import open_market
from simulator.planning.design.withholding import withheld
from simulator.report.words import story_of
from tests.by_value.plain import received
from tests.designing import _few_options  # noqa: F401
from tests.support import ROOT

WORLD = {
    "tasks": {"count": 300, "predictability": 0.0},
    "workers": {"count": 4},
    "equilibrium": {"replications": 20},
    "dynamics": {"samples": 1},
}


def batches(scenario, count):
    """The labels and the gold of some simulated batches, as tables."""
    with open_market(scenario.game) as market:
        for number in range(count):
            dealt = market.deal(number)
            said = market.collect_labels(dealt)
            gold = dealt.known.gold
            labels = pd.DataFrame({"task": said.task, "worker": said.worker, "label": said.value})
            yield labels, pd.DataFrame({"task": gold.task, "label": gold.truth}) if len(gold.task) else None


def paid(scenario, count, bonus):
    return [
        simulator.pay(labels, gold=gold, scenario=scenario, bonus=bonus) for labels, gold in batches(scenario, count)
    ]


def designed(preset, changes=None, accuracy=0.7, **options):
    result = simulator.design(simulator.load(WORLD, changes), accuracy=accuracy, mechanisms=preset, jobs=1, **options)
    return result, simulator.load(yaml.safe_load(result.texts["winner.yaml"]))


@pytest.mark.parametrize(
    ("preset", "changes", "gold_cost"),
    [
        ("spot_check", {"workers.count": 40, "assignment.load_spread": 2.0, "workers.error": 0.05}, 0.5),
        ("shared_gold", {"tasks.classes": 3}, 0.1),
        ("dg13", {}, 0),
    ],
)
def test_pay_hands_out_what_was_priced(preset, changes, gold_cost):
    result, winner = designed(preset, changes, gold_cost=gold_cost, fee=0.25, wage=9, seconds=20)
    plan = received(result).designs.iloc[0]
    tables = [batch.tables["payments"] for batch in paid(winner, 15, plan["bonus"])]
    labels = tables[0]["labels"].sum()
    assert plan["fixed_pay"] == 0.05
    assert len(tables[0]) == plan["workers"]
    assert set(tables[0]["threshold"]) == {plan["threshold"]}
    assert plan["bonus_total"] == pytest.approx(np.mean([table["pay"].sum() for table in tables]), rel=0.08)
    assert plan["cost"] == pytest.approx(1.25 * (0.05 * labels + plan["bonus_total"]) + gold_cost * plan["gold"])
    assert plan["cost"] == pytest.approx(sum(plan[f"{part}_total"] for part in ("fixed", "bonus", "fee", "gold")))
    assert ("agree no more than by chance" in result.texts["rule.txt"]) == (plan["gold"] == 0)


def test_the_bonus_is_just_enough_by_binomial_sums_and_the_workers_table_is_what_pay_pays(monkeypatch):
    monkeypatch.setattr("simulator.planning.design.setups._GOLD_AMOUNTS", (20,))
    changes = {"tasks.prior": 0.5, "workers.count": 20, "equilibrium.replications": 150}
    result, winner = designed("shared_gold", changes, currency="£")
    plan = result.summary["winner"]
    assert plan["gold"] == 20

    # With even classes, each check that is passed adds 2 / 20 to the score.
    bonus_by_checks = plan["bonus"] * np.maximum(np.arange(21) / 10 - plan["threshold"], 0)
    careful, guessing = (binom.pmf(np.arange(21), 20, right) @ bonus_by_checks for right in (0.85, 0.5))
    assert 0.1 < careful - guessing < 0.118
    assert plan["pay_per_label"] == pytest.approx(careful, rel=0.02)
    assert plan["pay_per_label"] < 0.13  # it takes 0.244 without a threshold

    usual = re.search(r"careful work earns a bonus of about £([\d.]+) ", result.texts["rule.txt"])
    assert float(usual[1]) == pytest.approx(100 * careful, rel=0.02)

    rows = re.findall(r"(\d+) of 20[a-z ]*: +(?:£([\d.]+)|nothing)", result.texts["rule.txt"])
    promised = {int(passed): float(bonus or 0) for passed, bonus in rows}
    assert len(promised) == 6
    truth = np.arange(100) % 2
    labels = [
        pd.DataFrame(
            {"task": range(100), "worker": passed, "label": np.where(np.arange(100) < passed, truth, 1 - truth)}
        )
        for passed in promised
    ]
    gold = pd.DataFrame({"task": range(20), "label": truth[:20]})
    payments = simulator.pay(pd.concat(labels), gold=gold, scenario=winner, bonus=plan["bonus"]).tables["payments"]
    assert dict(zip(payments["worker"].astype(int), payments["pay"], strict=True)) == pytest.approx(promised, abs=0.011)


def test_a_plan_in_waves_comes_true_when_more_csv_is_followed():
    changes = {"tasks.count": 1000, "workers.count": 10, "workers.error": 0.2}
    result, winner = designed("shared_gold", changes, accuracy=0.85, waves=True, gold_cost=0.1)
    plan = result.summary["winner"]
    assert (plan["lead"], plan["copies"]) == (2, 3)

    with open_market(winner.game) as market:
        truth = market.deal(0).tasks.truth
    ((available, gold),) = batches(winner, 1)
    available = available.sample(frac=1, random_state=0)
    turn = available.groupby("task").cumcount()
    is_bought = (turn < 2) | available["task"].isin(gold["task"])
    more = simulator.pay(available[is_bought], gold=gold, scenario=winner).tables["more"]
    assert len(more) / (1000 - plan["gold"]) == pytest.approx(2 * 0.8 * 0.2, abs=0.04)

    is_bought |= available["task"].isin(more["task"].astype(int))
    last = simulator.pay(available[is_bought], gold=gold, scenario=winner, bonus=plan["bonus"])
    answers = last.tables["answers"]
    assert last.tables["more"].empty
    assert is_bought.sum() == pytest.approx(1000 * plan["labels_per_task"], rel=0.02)
    assert last.tables["payments"]["pay"].sum() == pytest.approx(plan["bonus_total"], rel=0.12)
    right = answers["label"].astype(int) == truth[answers["task"].astype(int)]
    assert right.mean() == pytest.approx(result.summary["confirmation"]["accuracy"], abs=0.025)

    without_waves, _ = designed("shared_gold", changes, accuracy=0.85, gold_cost=0.1)
    saving = without_waves.summary["winner"]["cost"] - without_waves.summary["in_waves"]["cost"]
    assert without_waves.summary["winner"]["lead"] is None
    assert without_waves.summary["in_waves"]["cost"] == pytest.approx(plan["cost"], rel=0.08)
    assert story_of(without_waves).answer[-1].endswith(f"would save about {saving:.2f}.")


def test_an_old_winner_pays_from_the_lowest_score_as_it_always_did():
    labels = pd.DataFrame({"task": np.repeat(range(40), 2), "worker": ["ann", "bob"] * 40})
    labels["label"] = labels["task"] % 2
    winner = ROOT / "tests" / "store" / "format_1" / "design" / "winner.yaml"
    result = simulator.pay(labels, scenario=winner, bonus=0.555, prior=0.5)
    # Both always match, and would match on 19 of the 39 other tasks. The lowest score is −1.
    assert list(result.tables["payments"]["pay"]) == pytest.approx([40 * 0.555 * (1 - 19 / 39 + 1)] * 2, abs=0.011)
    assert "more" not in result.tables


@pytest.mark.parametrize(
    "changes",
    [
        {"mechanism.preset": "dg13", "assignment.overlap": 0.05},  # too few pairs to show agreement
        {"mechanism.preset": "spot_check", "mechanism.gold": 6},  # a constant answer can be lucky
        {"mechanism.preset": "spot_check", "mechanism.gold": 6, "mechanism.threshold": 1.6},
        {
            "mechanism.preset": "spot_check",
            "mechanism.gold": 30,
            "mechanism.min_labels": 11,
            "mechanism.few_labels": "mean",
        },
    ],
)
def test_the_rehearsal_knows_when_pay_withholds(changes):
    spelled_out = {"mechanism.prior": 0.6, "mechanism.min_labels": 1, "mechanism.few_labels": "lowest"}
    scenario = simulator.load(WORLD, spelled_out | changes)
    real = [result.summary["withheld"] for result in paid(scenario, 12, 1.0)]
    assert withheld(scenario.game, range(12)) == real
    assert len(set(real)) == 2
