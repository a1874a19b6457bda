"""Real jobs where workers may have a model: its answers, an audit, and copiers."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simulator
from simulator.payroll.statements import _plain
from tests.by_value.plain import PRIOR, WORDS, job, paid, read, write

LABELS = job(300, copies=(4,))
TASKS = LABELS.drop_duplicates("task").reset_index(drop=True)
MODEL = TASKS.assign(label=(TASKS["truth"] + (TASKS.index % 4 == 0)) % 2)
AUDIT = ["labels.csv", "--features", "features.csv", "--bonus", 0.1, "--set", "mechanism.preset=audited", "--no-plots"]


def beyond(labels, gold, **options):
    MODEL[["task"]].assign(label=MODEL["label"].map(WORDS)).to_csv("model.csv", index=False)
    return paid(labels, {"preset": "beyond_model"}, gold, bonus=1, **{"model_answers": "model.csv"} | options)


def warnings_of(out):
    return " ".join(out.summary["warnings"])


def test_beyond_model_pays_for_the_truth_and_nothing_for_the_model_or_worse():
    known = {"expert": TASKS["truth"], "copier": MODEL["label"], "liar": 1 - TASKS["truth"]}
    out = beyond(pd.concat([LABELS, *(TASKS.assign(worker=name, label=said) for name, said in known.items())]), 300)
    assert out.payments.loc[list(known), "score"].tolist() == pytest.approx([1, 0, 0])
    assert out.payments.loc[list(known), "pay"].tolist() == [300, 0, 0]
    assert "model's errors" not in warnings_of(out)
    assert "few of the model's errors" in warnings_of(beyond(LABELS, 20))
    assert "no `model_answers`" in warnings_of(beyond(LABELS, 300, model_answers=None))


def test_copiers_are_flagged_and_paid_all_the_same():
    shared = (TASKS["truth"] + (TASKS.index % 5 == 1)) % 2
    copiers = {"bot": MODEL["label"], "ring1": shared, "ring2": shared}
    labels = pd.concat([LABELS, *(TASKS.assign(worker=name, label=said) for name, said in copiers.items())])
    out = paid(labels, {}, bonus=1, model_answers=MODEL[["task", "label"]].replace(WORDS))
    flagged = out.payments[out.payments["flags"] != ""]
    assert flagged["flags"].to_dict() == {"bot": "copies_model", "ring1": "copies_worker", "ring2": "copies_worker"}
    assert flagged["pay"].tolist() == pytest.approx((300 * flagged["score"]).tolist(), abs=0.006)
    assert "(copies_model): bot." in warnings_of(out)
    assert "(copies_worker): ring1, ring2." in warnings_of(out)


def test_an_audit_lists_its_tasks_first_and_pays_by_those_alone(crowdeq):
    write(LABELS, features=True)

    def run(gold=None):
        if gold is not None:
            gold.to_csv("gold.csv", index=False)
        assert (
            crowdeq("pay", *AUDIT, *["--gold", "gold.csv"] * (gold is not None), "--out", "o", "--ledger", "l").status
            == 0
        )
        return read("o")

    first, truth = run(), TASKS.set_index("task")["truth"].map(WORDS)
    assert first.summary["money"] is None
    assert 25 < len(first.audit) < 55
    assert sorted(set(first.audit["chance"])) == pytest.approx([20 / 300, 20 / 300 + 20 / 30])
    answered = first.audit.assign(label=first.audit["task"].map(truth))
    undrawn = (
        (truth.drop(answered["task"]) == "no").astype(int).map(WORDS).rename("label").reset_index()
    )  # and all wrong
    for partial in (undrawn, answered[1:]):
        again = run(partial)
        assert again.audit[["task", "chance"]].equals(first.audit[["task", "chance"]])
        assert not Path("o/prolific_bonuses.csv").exists()
        assert not Path("l").exists()
    padded = run(pd.concat([answered, undrawn]))
    assert crowdeq("ledger", "l", "--void", 1).status == 0
    exact = run(answered)
    assert exact.payments["pay"].sum() > 0
    assert exact.payments.equals(padded.payments)
    assert padded.summary["audit"] == {"drawn": len(answered), "waiting": 0, "unused_gold": len(undrawn)}


def test_an_audits_references_are_right_on_average_over_seeds():
    files, found = write(LABELS, 300, features=True), []
    for seed in range(12):
        result = simulator.pay(**files, prior=PRIOR, overrides={"mechanism.preset": "audited", "seed": seed})
        found.append(result.tables["references"].drop_duplicates("task")["reference"].mean())
    assert len(set(found)) == 12
    assert abs(np.mean(found) - TASKS["truth"].mean()) < 3 * np.std(found, ddof=1) / np.sqrt(12)


@pytest.mark.parametrize("declined", [1, 1000])
def test_an_audited_task_that_the_expert_cannot_answer_keeps_the_models_guess(declined):
    given = write(LABELS, features=True) | {"prior": PRIOR, "overrides": {"mechanism.preset": "audited"}}
    drawn = simulator.pay(**given).tables["audit"]["task"]
    said = drawn.map(TASKS.set_index("task")["truth"].map(WORDS)).mask(drawn.index < declined, "unsure")
    given["gold"] = pd.DataFrame({"task": drawn, "label": said})
    result = simulator.pay(**given, skip="unsure", bonus=0.1, force=True)
    assert result.summary["audit"] == {"drawn": len(drawn), "waiting": 0, "unused_gold": 0}
    assert result.summary["money"] is not None
    assert result.tables["audit"]["label"].tolist() == said.tolist()
    references = result.tables["references"].groupby("task", observed=True)["reference"].first()
    assert references[drawn].between(0, 1).tolist() == (said == "unsure").tolist()
    warnings = " ".join(result.summary["warnings"])
    assert "guess stands" in warnings
    assert "No answer is" not in warnings


def test_a_statement_shows_a_copiers_score_as_plain_zero():
    assert [_plain(number) for number in (1.08247e-16, -1e-16, 0.00001234567, 0.75)] == [
        "0",
        "0",
        "0.0000123457",
        "0.75",
    ]
