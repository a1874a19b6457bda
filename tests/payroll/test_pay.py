import json
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import simulator
from simulator import limits
from simulator.mechanism.presets import PRESETS
from simulator.payroll.folds import folds_by_tasks
from tests.by_value.plain import RATES, WORDS, job, paid, read, write
from tests.support import DATA, needs_data, one_batch, random_crowd, small

JOB = {"features": "example/features.csv", "gold": "example/gold.csv"}


@pytest.fixture
def export():
    return simulator.example()[0]


def write_batch(batch):
    labels = batch.labels
    columns = {
        "task": [f"t{t:05}" for t in labels.task],
        "worker": [f"w{w:03}" for w in labels.worker],
        "label": labels.value.astype(int),
    }
    pd.DataFrame(columns).sample(frac=1, random_state=0).to_csv("labels.csv", index=False)
    pd.DataFrame(batch.tasks.features.T).rename("t{:05}".format).to_csv("features.csv", index_label="task")
    return "labels.csv"


@pytest.mark.parametrize("preset", ["liu_chen", "blend", "ssr"])
def test_real_labels_go_through_the_simulators_own_mechanism(preset):
    scenario = small({"mechanism.preset": preset})
    batch = one_batch(scenario)
    result = simulator.pay(write_batch(batch), features="features.csv", prior=0.6, scenario=scenario)
    assert result.tables["payments"]["score"].tolist() == pytest.approx(batch.scores)
    assert result.tables["references"].groupby("worker")["score"].mean().tolist() == pytest.approx(batch.scores)
    assert result.tables["payments"]["pay"].isna().all()


@pytest.mark.parametrize("preset", ["blend", "dg13", "rf15", "dmi", "ssr", "anchored", "ks16_pairs"])
def test_pay_is_the_shifted_score_in_whole_cents_within_the_budget(export, preset):
    result = simulator.pay(export, **JOB, budget=33.33, fee=0.2, force=True, overrides={"mechanism.preset": preset})
    table, bonus = result.tables["payments"], result.summary["money"]["bonus"]
    cents = (100 * table["pay"]).round()
    assert np.allclose(cents, 100 * table["pay"])
    assert np.allclose(table["pay"], bonus * table["labels"] * (table["score"] - table["lowest"]), atol=0.00501)
    assert 3320 <= (cents + np.ceil(cents / 5)).sum() <= 3333
    assert table["pay"].min() >= 0
    assert table["score"].between(table["score_low"], table["score_high"])[~table["few_labels"]].all()
    kinds = table.groupby(table["worker"].str[:-3])["score"].mean()
    assert kinds["careful"] > kinds["guessing"]


def test_intervals_cover_workers_true_scores():
    batch = one_batch(small({"workers.count": 300, "tasks.count": 6000, "mechanism.preset": "blend"}))
    table = simulator.pay(write_batch(batch), features="features.csv", prior=0.6).tables["payments"]
    assert 0.92 < table.eval("score_low <= score.mean() <= score_high").mean() < 0.99


def test_platform_files_match_the_payments_and_tokens_ignore_the_amount(export):
    for bonus in (0.05, 0.1):
        simulator.save(simulator.pay(export, **JOB, bonus=bonus), f"b{bonus}", plots=False)
    first, second = (pd.read_csv(f"b{bonus}/mturk_bonuses.csv", dtype=str) for bonus in (0.05, 0.1))
    assert list(first) == ["WorkerId", "AssignmentId", "BonusAmount", "Reason", "UniqueRequestToken"]
    assert first["UniqueRequestToken"].is_unique
    assert first["UniqueRequestToken"].equals(second["UniqueRequestToken"])
    assert len(first.merge(pd.read_csv(export), on=["WorkerId", "AssignmentId"])) == 20
    lines = pd.read_csv("b0.05/payments.csv", dtype=str)[["worker", "pay"]].agg(",".join, axis=1).tolist()
    assert Path("b0.05/prolific_bonuses.csv").read_text().splitlines() == lines
    simulator.save(simulator.pay(export, **JOB), "b0.05", plots=False)
    assert not list(Path("b0.05").glob("*bonuses.csv"))


def test_a_worker_with_few_labels_gets_the_mean_and_is_marked(export):
    with export.open("a") as file:
        file.write("hit_0001,x,newcomer,Approved,yes\n")
    table = simulator.pay(export, **JOB).tables["payments"].set_index("worker")
    assert table.index[table["few_labels"]].tolist() == ["newcomer"]
    assert table["score"]["newcomer"] == pytest.approx(table["score"].drop("newcomer").mean())


def test_uninformative_labels_get_no_money_without_force():
    labels = write_batch(one_batch(small(), "shirk"))
    result = simulator.pay(labels, prior=0.6, bonus=1)
    assert result.tables["payments"]["pay"].isna().all()
    assert list(result.texts) == ["scenario.yaml"]
    assert "fallback was used for every worker" in " ".join(result.summary["warnings"])
    assert simulator.pay(labels, prior=0.6, bonus=1, force=True).tables["payments"]["pay"].sum() > 0


def test_a_winning_constant_answer_and_weak_features_are_said_plainly():
    labels = write_batch(one_batch(small({"tasks": {"prior": 0.8, "predictability": 0}})))
    found = simulator.pay(labels, features="features.csv", prior=0.8, bonus=1, scenario="lopsided_prior").summary
    assert found["withheld"]
    assert "constant answer" in found["warnings"][0]
    assert "too weak" in found["warnings"][1]


def test_the_prior_comes_from_triples_then_gold_or_is_asked_for():
    found = simulator.pay(write_batch(one_batch(small({"tasks.count": 8000, "assignment.copies": 3})))).summary
    assert [found[key] for key in ("prior", "p_plus", "p_minus")] == pytest.approx([0.6, 0.2, 0.1], abs=0.03)
    labels = write_batch(one_batch(small()))
    with pytest.raises(simulator.InputError, match="`prior`"):
        simulator.pay(labels)
    Path("gold.csv").write_text("task,label\nt00000,1\nt00001,0\nt00002,0\nt00003,0\n")
    assert simulator.pay(labels, gold="gold.csv").summary["prior"] == 0.25


def test_money_that_nobody_checked_or_that_mturk_cannot_take_is_warned_of(export):
    Path("solo.csv").write_text("task,worker,label\n" + "".join(f"s{n},spammer,yes\n" for n in range(500)))
    unchecked, no_machine, left_out = simulator.pay([export, "solo.csv"], bonus=0.1).summary["warnings"]
    assert unchecked.startswith("29% of the labels")
    assert "Only 900 of the 1,700 labels" in no_machine
    assert left_out.endswith("no AssignmentId: spammer.")


def test_a_later_rejection_keeps_the_token_that_stops_a_second_payment(export):
    def first_row():
        return simulator.pay(export, bonus=0.1).texts["mturk_bonuses.csv"].splitlines()[1].split(",")

    before = first_row()
    export.write_text(export.read_text().replace("Approved", "Rejected", 1))
    assert first_row()[1] != before[1]
    assert first_row()[-1] == before[-1]


def test_reversed_gold_is_warned_of(export):
    pd.read_csv(JOB["gold"]).replace({"yes": "no", "no": "yes"}).to_csv(JOB["gold"], index=False)
    assert "contradict the gold" in simulator.pay(export, **JOB).summary["warnings"][0]


def test_payments_rerun_from_their_folder_and_outlive_a_batch_of_the_same_name(export, crowdeq, monkeypatch):
    crowdeq("pay", export, "--features", JOB["features"], "--bonus", 0.1, "--set", "mechanism.preset=ssr", "--no-plots")
    record = Path(shutil.move(next(Path("results").iterdir()), "results/batch-pay"), "payments.csv").absolute()
    paid = record.read_bytes()
    Path("batch.csv").write_text("\n".join(export.read_text().splitlines()[:900]))
    assert crowdeq("pay", "batch.csv").status == 2
    monkeypatch.chdir(record.parent)
    crowdeq(*shlex.split(json.loads(Path("summary.json").read_text())["rerun"])[1:], "--out", "again", "--no-plots")
    assert Path("again/payments.csv").read_bytes() == record.read_bytes() == paid


def warned(result, words):
    return [warning for warning in result.summary["warnings"] if words in warning]


def renamed(labels, seed=1):
    workers = labels["worker"].unique()
    names = dict(zip(workers, np.random.default_rng(seed).permutation(workers), strict=True))
    return labels.assign(worker=labels["worker"].map(names)), names


@pytest.mark.parametrize("preset", PRESETS)
def test_renaming_workers_changes_no_payment(preset):
    labels = job(120, RATES * 3, copies=(5,))
    twin = labels[labels["worker"] == "w00"].assign(worker="w99", label=lambda rows: rows["truth"])
    labels = pd.concat([labels, twin])
    other, names = renamed(labels)
    mechanism = {"preset": preset, "folds": 4}
    first, second = (
        paid(crowd, mechanism, gold=120 if preset == "audited" else 60, features=True, prior=None, bonus=9, force=True)
        for crowd in (labels, other)
    )
    assert first.payments["pay"].sum() > 0
    assert first.payments["pay"].rename(names).to_dict() == second.payments["pay"].to_dict()


def test_no_fold_depends_on_an_answer_and_workers_with_the_same_tasks_are_still_judged():
    labels = job(30, RATES * 15, copies=(120,))
    scores = paid(labels, {}).payments
    assert not scores["fallback"].any()
    assert scores["score"].equals(paid(labels, {"folds": 1000}).payments["score"])
    crowd = random_crowd(0, workers=40)[0]
    folds = folds_by_tasks(crowd, 8)
    assert np.bincount(folds.fold[np.unique(crowd.worker, return_index=True)[1]]).tolist() == [5] * 8
    assert folds.fold.tolist() == folds_by_tasks(replace(crowd, value=1 - crowd.value), 8).fold.tolist()


@pytest.mark.parametrize(("rule", "score"), [("zero", 0), ("lowest", -1)])
def test_a_scenario_says_what_too_few_labels_get_and_the_flag_overrides_its_number(rule, score):
    labels = job()
    labels = pd.concat([labels, labels.drop_duplicates("task").head(7).assign(worker="brief")])
    mechanism = {"preset": "dg13", "min_labels": 8, "few_labels": rule}
    brief = paid(labels, mechanism, bonus=1).payments.loc["brief"]
    assert brief[["few_labels", "score", "pay"]].tolist() == [True, score, 7 * (score + 1)]
    assert not paid(labels, mechanism, min_labels=7).payments["few_labels"].any()


def animals(tasks=300):
    names = np.array(["cat", "dog", "owl"])
    crowd, _, truth = random_crowd(0, tasks, overlap=1, copies=4, classes=3)
    labels = pd.DataFrame({"task": crowd.task, "worker": crowd.worker, "label": names[crowd.value]}).astype(str)
    return labels, pd.DataFrame({"task": np.arange(tasks).astype(str), "label": names[truth]})


def test_three_classes_are_priced_by_a_prior_in_their_listed_order(crowdeq):
    labels, gold = animals()
    labels.to_csv("labels.csv", index=False)
    gold.to_csv("gold.csv", index=False)
    flags = ["--gold", "gold.csv", "--set", "mechanism.preset=spot_check", "--out", "out", "--no-plots"]
    crowdeq("pay", "labels.csv", *flags, "--prior", "0.2,0.5,0.3")
    out, prior = read("out"), {"cat": 0.2, "dog": 0.5, "owl": 0.3}
    labels["truth"] = labels["task"].map(gold.set_index("task")["label"])
    for column, reports in ({"score": labels["label"]} | {f"always_{name}": name for name in prior}).items():
        earned = (labels["truth"] == reports) / labels["truth"].map(prior)
        assert out.payments[column].tolist() == pytest.approx(earned.groupby(labels["worker"]).mean().tolist())
    assert out.references.drop_duplicates("task").sort_values("task")["reference"].tolist() == gold["label"].tolist()
    assert out.summary["prior"] == [0.2, 0.5, 0.3]
    assert out.summary["class_counts"]["owl"] == (labels["label"] == "owl").sum()
    assert "in this order: cat, dog, owl" in crowdeq("pay", "labels.csv", *flags, "--prior", 0.4).err
    assert not simulator.pay(labels).summary["rerunnable"]


def test_the_confusion_of_three_classes_is_a_table_whose_rows_are_the_truth():
    table = simulator.pay(animals(2000)[0]).tables["confusion"].set_index(["truth", "label"])["share"].unstack()
    assert table.to_numpy() == pytest.approx(0.075 + 0.775 * np.eye(3), abs=0.06)
    assert table.sum(axis=1).tolist() == pytest.approx([1, 1, 1])


@pytest.mark.parametrize("preset", ["blend", "spot_check", "ssr", "dmi"])
def test_a_class_that_only_gold_has_is_a_class(preset):
    labels, gold = animals()
    gold.loc[:5, "label"] = "yak"
    result = simulator.pay(labels, gold=gold[:100], bonus=1, force=True, overrides={"mechanism.preset": preset})
    assert result.summary["class_counts"]["yak"] == 0
    assert np.isfinite(result.tables["payments"][["score", "pay", "always_yak"]]).all(axis=None)


def test_a_batch_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "LABEL_CELLS", 3000)
    with pytest.raises(simulator.InputError, match="labels × classes is 3,600"):
        simulator.pay(animals()[0])


def test_perfect_scores_for_a_constant_answer_are_counted_with_the_labels_that_would_end_them():
    rng = np.random.default_rng(0)
    truth = np.arange(500) < 60
    rows = [(f"t{task:03}", f"w{worker}", truth[task]) for worker in range(100) for task in rng.permutation(500)[:10]]
    labels = pd.DataFrame(rows, columns=["task", "worker", "label"])
    result = simulator.pay(labels, gold=labels.drop(columns="worker"), overrides={"mechanism.reference": "gold"})
    share, lucky = 1 - labels["label"].mean(), (~labels.groupby("worker")["label"].any()).sum()
    needed = next(count for count in range(99) if share**count < 0.05)
    (warning,) = warned(result, "perfect score")
    assert f"for {lucky} of 100 workers" in warning
    assert f"at least {needed} scored labels" in warning
    assert not warned(paid(job(), {}), "perfect score")


def test_an_upload_file_has_the_platforms_own_ids_unless_one_could_run():
    labels = job().replace({"worker": {"w00": "-abc", "w01": "@ann", "w02": "=SUM(1)"}})
    result = simulator.pay(**write(labels), bonus=0.1)
    ids = [line.split(",")[0] for line in result.texts["prolific_bonuses.csv"].splitlines()]
    assert ids[:3] == ["-abc", "'=SUM(1)", "@ann"]
    assert "-abc, @ann" in warned(result, "Upload the bonus file as it is")[0]
    assert "=SUM(1)" in warned(result, "no platform will know them")[0]


@pytest.mark.parametrize(
    ("platform", "named"), [("mturk", {"mturk"}), ("prolific", {"prolific"}), ("label_studio", set())]
)
def test_each_example_pays_alike_and_points_to_its_own_platforms_file_alone(crowdeq, platform, named):
    advice = crowdeq("example", "my job", "--platform", platform).out.partition("Try: crowdeq ")[2]
    said = crowdeq(*shlex.split(advice), "--out", "out", "--no-plots").out
    assert {name for name in ("mturk", "prolific") if f"{name}_bonuses.csv" in said} == named
    assert ("pays twice" in said) == (platform == "prolific")
    assert read("out").summary["counts"] == {"labels": 1200, "tasks": 600, "workers": 20, "features": 5, "gold": 100}


def test_pay_per_hour_counts_fixed_pay_and_names_those_below_the_wage():
    labels = job()[["task", "worker", "label"]]
    labels["seconds"] = np.where(labels["worker"] == "w03", 90.0, 18.0)
    labels.loc[(labels.index % 7 == 0) | (labels["worker"] == "w05"), "seconds"] = np.nan
    result = simulator.pay(labels, bonus=0.02, fixed_pay=0.05, wage=9)
    table = result.tables["payments"].set_index("worker").drop("w05")
    an_hour = 3600 / labels.groupby("worker")["seconds"].max().drop("w05")
    assert table["pay_per_hour"].tolist() == pytest.approx(((table["pay"] / table["labels"] + 0.05) * an_hour).tolist())
    assert warned(result, "1 of 7 workers get below the wage of 9.00")[0].endswith(": w03.")
    assert warned(result, "no times")[0].endswith(": w05.")
    by_scenario = simulator.pay(labels, bonus=0.02, overrides={"mechanism.base": 0.05})
    assert by_scenario.tables["payments"].equals(result.tables["payments"])
    assert warned(simulator.pay(labels.drop(columns="seconds"), bonus=0.02, wage=9), "`wage` was not checked")


def test_a_statement_shows_the_sum_and_where_the_worker_differed():
    labels = job(40, copies=(8,)).replace({"worker": {"w00": "W01", "w02": "../up", "w03": "nul"}})
    rule = {"mechanism.reference": "gold", "mechanism.score": "agreement"}
    folder = simulator.save(
        simulator.pay(**write(labels, 40), bonus=0.25, force=True, overrides=rule), "o", plots=False
    )
    assert len({path.name.lower() for path in folder.glob("statements/*.txt")} - {"nul.txt"}) == 8
    text, own = (folder / "statements/w07.txt").read_text("utf-8"), labels[labels["worker"] == "w07"]
    wrong = own[own["label"] != own["truth"]]
    assert f"40 labels × 0.25 a label × a score of {1 - len(wrong) / 40:g} = {(40 - len(wrong)) / 4:.2f}" in text
    assert [line.strip() for line in text.splitlines() if line.startswith("  ")] == [
        f"task {row.task}: you said {WORDS[row.label]}, the reference {WORDS[row.truth]}" for row in wrong.itertuples()
    ]


def test_the_block_list_has_those_who_do_not_look_and_spares_a_good_worker_among_them():
    good = job(400, [(0.05, 0.05)] * 6, copies=(3,))
    tasks = good.drop_duplicates("task")
    coin = np.random.default_rng(0).integers(2, size=(2, 400))
    crowd = [
        good,
        tasks.assign(worker="coin", label=coin[0]),
        tasks.assign(worker="dice", label=coin[1]),
        tasks.assign(worker="never", label=0),
        tasks.head(3).assign(worker="unlucky", label=lambda rows: 1 - rows["truth"]),
    ]
    apart = job(200, [(0.05, 0.05)] + [(0.5, 0.5)] * 2, copies=(3,), seed=1)
    names = {"w00": "w00", "w01": "coin", "w02": "dice"}
    out = paid(
        pd.concat([*crowd, apart.assign(task="x" + apart["task"], worker=apart["worker"].map(names))]), {}, bonus=1
    )
    assert sorted(out.blocklist["worker"]) == ["coin", "dice", "never"]
    assert out.blocklist["skill"].abs().max() < 0.15
    assert out.payments["pay"]["coin"] > 0
    assert paid(job(rates=[(0.2, 0.1)] * 8), {}).blocklist.empty


def test_a_listed_workers_skill_is_one_less_their_two_error_rates_though_they_have_one_peer():
    labels = job(3000, [(0.1, 0.1)] * 3 + [(0.4, 0.4)], copies=(2, 2, 2, 3))
    (listed,) = paid(labels, {}).blocklist.itertuples()
    said = labels[labels["worker"] == "w03"].groupby("truth")["label"].mean()
    assert (listed.worker, listed.skill) == ("w03", pytest.approx(said[1] - said[0], abs=0.04))


@needs_data
def test_the_block_list_lifts_a_majority_of_three_on_rte():
    labels, truth = (pd.read_csv(DATA / "crowds/rte" / f"{name}.csv") for name in ("labels", "gold"))

    def accuracy(kept):
        votes = kept.sample(frac=1, random_state=0).groupby("task").head(3).groupby("task")["label"].mean()
        return ((votes > 0.5) == truth.set_index("task")["label"].sort_index()).mean()

    blocked = simulator.pay(labels).tables["blocklist"]["worker"]
    assert len(blocked) <= 12
    assert accuracy(labels) < 0.84 < 0.88 < accuracy(labels[~labels["worker"].isin(blocked)])


def test_the_figure_names_each_worker_beside_their_score():
    result = simulator.pay(**write(job()))
    table, ax = (
        result.tables["payments"].sort_values("score"),
        simulator.plots.worker_scores(result, Figure().subplots()),
    )
    assert [label.get_text() for label in ax.get_yticklabels()] == [
        f"{r.worker} ({r.labels})" for r in table.itertuples()
    ]
    assert ax.collections[1].get_offsets().tolist() == [[score, row] for row, score in enumerate(table["score"])]
