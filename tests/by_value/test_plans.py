"""What a designed plan promises, against what `pay` hands out for batches of it."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml

import simulator
from simulator.market import open_market
from simulator.planning.design.withholding import withheld
from tests.by_value.plain import received
from tests.designing import _few_options  # noqa: F401

WORLD = {
    "tasks": {"count": 300, "predictability": 0.0},
    "workers": {"count": 4},
    "equilibrium": {"replications": 20},
    "dynamics": {"samples": 1},
}


def paid(scenario, batches, bonus):
    """`pay`'s result for each of some simulated batches."""
    with open_market(scenario.game) as market:
        for number in range(batches):
            job = market.deal(number)
            said, gold = market.collect_labels(job), job.known.gold
            labels = pd.DataFrame({"task": said.task, "worker": said.worker, "label": said.value})
            known = pd.DataFrame({"task": gold.task, "label": gold.truth}) if len(gold.task) else None
            yield simulator.pay(labels, gold=known, scenario=scenario, bonus=bonus)


@pytest.mark.parametrize(
    ("preset", "changes", "gold_cost"),
    [
        ("spot_check", {"workers.count": 40, "assignment.load_spread": 2.0, "workers.error": 0.05}, 0.5),
        ("shared_gold", {"tasks.classes": 3}, 0.1),
        ("beyond_model", {}, 0.1),
        ("dg13", {}, 0),
        ("blend", {}, 0),
    ],
)
def test_pay_hands_out_what_was_priced_and_what_the_rule_says(preset, changes, gold_cost):
    terms = {"gold_cost": gold_cost, "fee": 0.25, "wage": 9, "seconds": 20}
    result = simulator.design(simulator.load(WORLD, changes), accuracy=0.7, mechanisms=preset, jobs=1, **terms)
    out, rule = received(result), result.texts["rule.txt"]
    plan = out.designs.iloc[0]
    winner = simulator.load(yaml.safe_load(out.yaml["winner"]))
    tables = [batch.tables["payments"] for batch in paid(winner, 20, plan["bonus"])]
    labels, bonuses = tables[0]["labels"].sum(), np.mean([table["pay"].sum() for table in tables])
    assert plan["fixed_pay"] == 0.05
    assert plan["bonus_total"] == pytest.approx(bonuses, rel=0.05)
    assert plan["cost"] == pytest.approx(1.25 * (0.05 * labels + plan["bonus_total"]) + gold_cost * plan["gold"])
    assert plan["cost"] == pytest.approx(sum(plan[f"{part}_total"] for part in ("fixed", "bonus", "fee", "gold")))

    example = r"give (\d+) answers and score ([\d.]+),.* = ([\d.]+)\. With.* = ([\d.]+), you earn ([\d.]+)"
    answers, score, bonus, fixed, total = map(float, re.search(example, rule).groups())
    workers = pd.concat(tables)
    lowest = workers["lowest"].iloc[0]
    assert (bonus, fixed, total) == pytest.approx(
        (answers * plan["bonus"] * (score - lowest), 5, bonus + 5), abs=0.0051
    )
    assert "If none of your answers can be checked, your score is the lowest possible, so you earn no bonus" in rule
    assert (workers.query("scorable == 0")["pay"] == 0).all()
    assert (workers["scorable"] == 0).any() == (preset == "spot_check")
    assert ("agree no more than by chance" in rule) == (plan["gold"] == 0)
    assert "careless" not in rule


@pytest.mark.parametrize(
    "changes",
    [
        {"mechanism.preset": "dg13", "assignment.overlap": 0.05},  # too few pairs to show agreement
        {"mechanism.preset": "spot_check", "mechanism.gold": 6},  # a constant answer can be lucky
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
