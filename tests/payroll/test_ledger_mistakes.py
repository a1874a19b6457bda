"""A mistake with the ledger or the files pays nothing twice, ordinary weeks are not refused, and slips are mended."""

import io
import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simulator
from simulator.payroll.ledger.book import Ledger
from simulator.store.folder import read_result
from tests.by_value.plain import PRIOR, WORDS, job, read

FIRST_LEDGER = Path(__file__).parent / "first_ledger"  # commit 141fcba wrote it, for weeks 1 and 2 of the labels there
RULE = {"prior": PRIOR, "overrides": {"mechanism.preset": "output_agreement"}, "force": True, "ledger": "ledger.csv"}
FLAGS = [
    f"--prior={PRIOR}",
    "--set=mechanism.preset=output_agreement",
    "--force",
    "--no-plots",
    "--ledger",
    "ledger.csv",
]
LONG_ID = "1234567890123456789"

JOB = job(120, copies=(3,)).replace({"worker": {"w00": "ann", "w01": "José", "w02": LONG_ID, "w03": "set-bo"}})
LABELS = JOB.assign(task=JOB["task"].str[1:], label=JOB["label"].map(WORDS))[["task", "worker", "label"]]
WEEK_1 = LABELS[:180]
WEEK_2 = LABELS[180:]


def pay(labels, **options):
    return simulator.pay(labels, **RULE | {"bonus": 1} | options)


def new_labels(labels, **options):
    """How many labels the run recorded."""
    state = pay(labels, **options).summary["ledger"]
    return state["new_labels"] if state["run"] else 0


def refused(labels, cause, **options):
    ledger = Path("ledger.csv")
    before = ledger.exists() and ledger.read_bytes()
    with pytest.raises(simulator.InputError, match=f"{cause}.*really_new=True"):
        pay(labels, **options)
    assert (ledger.exists() and ledger.read_bytes()) == before


def cells():
    return pd.read_csv("ledger.csv", dtype=str, keep_default_na=False)


def owed(labels, bonus=1):
    """Each label earns the share of its two peers who gave the same answer."""
    same = labels.groupby(["task", "label"])["worker"].transform("size") - 1
    return (bonus * same / 2).groupby(labels["worker"]).sum()


def pay_of(result):
    return result.tables["payments"].set_index("worker")["pay"]


@pytest.fixture
def weeks():
    WEEK_1.to_csv("1.csv", index=False)
    WEEK_2.to_csv("2.csv", index=False)


# The ledger has been through a spreadsheet


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda rows: rows.assign(task=rows["task"].astype(int)), "other ids for run 1"),
        (lambda rows: rows.replace(LONG_ID, "1.23457E+18"), "other ids for run 1"),
        (lambda rows: rows.drop(index=5), "179 rows for run 1, which recorded 180"),
        (lambda rows: rows[rows["run"] == "2"], "lost the rows of run 1"),
    ],
)
def test_a_ledger_whose_ids_have_changed_is_refused(edit, cause):
    pay(WEEK_1)
    pay(WEEK_2)
    edit(cells()).to_csv("ledger.csv", index=False)
    refused(LABELS, cause)
    assert cause in simulator.ledger("ledger.csv").summary["warnings"][0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_a_sorted_ledger_with_semicolons_and_an_added_column_is_read_and_keeps_that_column(encoding):
    pay(WEEK_1, bonus=0.5)
    rows = cells().sample(frac=1, random_state=0)
    rows.insert(1, "Sent on", "Monday; by hand")
    rows[["pay", "bonus"]] = rows[["pay", "bonus"]].replace(r"\.", ",", regex=True)
    Path("ledger.csv").write_bytes(rows.to_csv(sep=";", index=False, lineterminator="\r\n").strip().encode(encoding))

    result = pay(LABELS)
    assert pay_of(result).to_dict() == owed(WEEK_2).to_dict()
    assert result.tables["payments"]["paid_before"].sum() == owed(WEEK_1, 0.5).sum()
    assert cells().groupby("run")["Sent on"].unique().map(list).to_dict() == {"1": ["Monday; by hand"], "2": [""]}
    assert simulator.ledger("ledger.csv").tables["runs"]["bonus"].tolist() == [0.5, 1]


@pytest.mark.parametrize("left", [None, "", "run,worker,task,label,assignment,pay,folder\n"])
def test_an_emptied_ledger_is_known_by_a_result_folder_even_after_both_have_moved(crowdeq, weeks, monkeypatch, left):
    assert crowdeq("pay", "1.csv", *FLAGS, "--bonus", 1, "--out", "week1").status == 0
    shutil.copytree(".", "copy")
    monkeypatch.chdir("copy")
    Path("ledger.csv").unlink()
    if left is not None:
        Path("ledger.csv").write_text(left)
    refused(WEEK_1, "is empty or missing, but .*week1 records its run 1")
    assert new_labels(WEEK_1, ledger="another.csv") == 180

    assert pay(WEEK_2[:90], really_new=True).summary["ledger"]["run"] == 2
    assert new_labels(WEEK_2) == 90


# The files have changed


@pytest.mark.parametrize(
    ("column", "respell", "named"),
    [
        ("worker", lambda ids: ids.replace("ann", "Ann"), "worker 'Ann' here is 'ann'"),
        ("worker", lambda ids: ids.replace("José", "JosÃ©"), "'JosÃ©' here is 'José'"),
        ("worker", lambda ids: ids.replace(LONG_ID, "1.23457E+18"), f"here is '{LONG_ID}'"),
        ("worker", lambda ids: ids.replace("set-bo", "bo"), "'bo' here is 'set-bo'"),
        ("task", lambda ids: ids.astype(int), "task '0' here is '0000'"),
        ("task", lambda ids: ids.astype(float).astype(str), "task '0.0' here is '0000'"),
    ],
)
def test_a_re_export_that_spells_ids_differently_is_refused_alone_or_beside_the_first(column, respell, named):
    pay(WEEK_1)
    again = LABELS.assign(**{column: respell(LABELS[column])}, label=LABELS["label"].map({"yes": 1, "no": 0}))
    refused(again, named)
    refused([WEEK_1, again.assign(label=LABELS["label"])], named)


def test_rows_that_do_not_record_their_reading_are_still_blamed_for_the_right_cause():
    pay(WEEK_1)
    cells().iloc[:, :7].to_csv("ledger.csv", index=False)
    refused(LABELS.assign(task=LABELS["task"].astype(int)), "task '0' here is '0000'")


def test_a_folder_of_exports_may_hold_its_own_ledger_and_results(crowdeq):
    Path("job").mkdir()
    flags = [*FLAGS[:-1], "job/ledger.csv", "--bonus", 1, "--out", "job/results"]
    WEEK_1.to_csv("job/week.csv", index=False)
    assert crowdeq("pay", "job", *flags).status == 0
    WEEK_2.to_csv("job/week.csv", index=False)
    assert crowdeq("pay", "job", *flags).status == 0
    assert read("job/results").summary["counts"]["labels"] == len(WEEK_2)


def test_labels_that_are_said_to_be_new_are_paid_once():
    pay(WEEK_1)
    again = WEEK_1.replace("ann", "Ann")
    assert "'Ann' here is 'ann'" in " ".join(pay(again, bonus=None).summary["warnings"])
    assert new_labels(again, really_new=True) == (WEEK_1["worker"] == "ann").sum()
    assert new_labels(again, really_new=True) == new_labels(again) == 0


def test_reading_the_same_labels_by_other_columns_is_refused():
    export = LABELS.assign(text="About " + LABELS["task"], email=LABELS["worker"] + "@example.org")
    pay(export[:180].sample(frac=0.8, random_state=0))
    refused(export, "Run 1 took its tasks from 'task', and this run takes them from 'text'", task="text")
    refused(export, "workers from 'worker', and this run takes them from 'email'", worker="email")

    # A week that was paid by the other column alone does not clear the way for the earlier one.
    Path("ledger.csv").unlink()
    pay(export[:180])
    assert new_labels(export[180:], task="text") == 180
    refused(export, "Run 1 took its tasks from 'task'", task="text")


@pytest.mark.parametrize(("first", "then"), [("q1", "q"), ("q", "q1")])
@pytest.mark.parametrize("columns_kept", [7, None])
def test_one_question_and_all_questions_name_the_same_tasks_differently(first, then, columns_kept):
    export = WEEK_1.rename(columns={"label": "q1"}).assign(q2=WEEK_2["label"].to_numpy())
    pay(export, label=first)
    cells().iloc[:, :columns_kept].to_csv("ledger.csv", index=False)
    refused(export, "would be paid twice", label=then)


def test_a_second_question_under_the_same_ids_can_be_paid_once():
    export = WEEK_1.rename(columns={"label": "q1"}).assign(q2=WEEK_2["label"].to_numpy())
    pay(export, label="q1")
    assert new_labels(export, label="q2") == 0
    assert new_labels(export, label="q2", really_new=True) == 180
    assert new_labels(export, label="q2", really_new=True) == new_labels(export, label="q1", really_new=True) == 0


def test_the_same_answers_under_unrelated_ids_are_warned_of():
    pay(WEEK_1)
    warnings = pay(WEEK_1.assign(task="new" + WEEK_1["task"])).summary["warnings"]
    assert any("repeat those of run 1" in warning for warning in warnings)


def sheet(labels):
    return labels.pivot(index="task", columns="worker", values="label").reset_index(drop=True)


def full_sheet(seed, rows=200, positive=0.03):
    rng = np.random.default_rng(seed)
    said = (rng.random((rows, 1)) < positive) ^ (rng.random((rows, 4)) < 0.01)
    return pd.DataFrame(np.where(said, "yes", "no"), columns=["a1", "a2", "a3", "a4"])


@pytest.mark.parametrize(("first", "second"), [(sheet(WEEK_1), sheet(WEEK_2)), (full_sheet(1), full_sheet(2))])
def test_a_sheet_without_ids_is_known_by_its_answers(first, second):
    def saved(rows):
        rows.to_csv("sheet.csv", index=False)
        return "sheet.csv"

    assert new_labels(saved(first[:-20]), wide=True) == first[:-20].count().sum()
    assert new_labels(saved(first), wide=True) == first[-20:].count().sum()
    refused(saved(first.sample(frac=1, random_state=0)), "Row numbers stand for the ids", wide=True)
    refused(saved(second), "Row numbers stand for the ids", wide=True)
    assert new_labels(saved(second), wide=True, really_new=True) == second.count().sum()
    for again in (first, second):
        assert new_labels(saved(again), wide=True, really_new=True) == new_labels("sheet.csv", wide=True) == 0


def test_two_swapped_rows_of_a_sparse_sheet_are_not_paid_again():
    pay(sheet(WEEK_1), wide=True)
    refused(sheet(WEEK_1).iloc[[1, 0, *range(2, 60)]].reset_index(drop=True), "rows have moved since run 1", wide=True)


def test_two_sheets_of_one_name_do_not_share_a_default_folder(crowdeq):
    for seed, status in ((1, 0), (1, 0), (2, 2)):
        full_sheet(seed, positive=0.4).to_csv("sheet.csv", index=False)
        assert crowdeq("pay", "sheet.csv", "--wide", "--bonus", 1, "--no-plots").status == status

    # An older folder has no digest of the answers.
    path = Path("results/sheet-pay/summary.json")
    path.write_text(
        json.dumps({key: value for key, value in read(path.parent).summary.items() if key != "answers_digest"})
    )
    assert "payments for other labels" in crowdeq("pay", "sheet.csv", "--wide", "--bonus", 1, "--no-plots").err


def test_ordinary_weeks_are_neither_refused_nor_warned_of():
    """Weeks grow and shrink, a column is renamed, ids differ only in case, and 007 and 7 are two people."""
    labels = job(300, copies=(3,), seed=1).replace({"worker": {"w00": "007", "w01": "7"}})
    number = labels["task"].str[1:].astype(int)
    labels["task"] = np.where(number < 150, "a", "A") + (number % 150).astype(str)
    own = labels[labels["worker"] == "7"]
    look_alikes = labels["task"][labels["worker"].isin(["7", "007"])].str.swapcase()
    late = own[~own["task"].isin(look_alikes)].tail(3)  # One label with a paid twin is too little to tell by.
    labels = labels.drop(late.index)[["task", "worker", "label"]]
    batches = [labels[:60], labels[60:450], labels[:600], labels[600:].rename(columns={"task": "task_id"}), late]
    for batch in batches[:-1]:
        assert not [warning for warning in pay(batch).summary["warnings"] if "run " in warning]
    assert new_labels([labels, late[["task", "worker", "label"]]]) == 3
    assert len(cells()) == 900


def test_a_late_label_by_a_worker_whose_id_is_like_another_ones_is_paid():
    labels = WEEK_1.replace({"worker": {"ann": "007", "José": "7"}})
    pay(labels)
    own = labels[labels["worker"] == "007"]
    late = own[~own["task"].isin(labels["task"][labels["worker"] == "7"])].assign(worker="7")
    assert new_labels([labels, late]) == len(late)


# A run was killed


def kill_while_saving(saved):
    """Leave what a kill would, before or after the folder is saved. The block that would tidy up is never left."""
    ledger = Ledger("ledger.csv")
    recording = ledger.recording_with(pay(WEEK_1, ledger=ledger), Path("out"))
    result = recording.__enter__()
    if saved:
        simulator.save(result, "out", plots=False)
    shutil.copytree(".", "../left_by_the_kill")
    recording.__exit__(None, None, None)
    for path in Path().iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.copytree("../left_by_the_kill", ".", dirs_exist_ok=True)


@pytest.fixture
def _in_a_subfolder(monkeypatch):
    Path("job").mkdir()
    monkeypatch.chdir("job")


@pytest.mark.usefixtures("_in_a_subfolder")
@pytest.mark.parametrize(("saved", "still_owed"), [(True, 0), (False, 180)])
def test_a_killed_runs_folder_is_found_under_another_name(saved, still_owed):
    kill_while_saving(saved)
    Path("out").rename("week 1")
    Path("out").mkdir()
    assert pay(WEEK_1, dry_run=True).summary["ledger"]["new_labels"] == still_owed
    assert new_labels(WEEK_1) == still_owed
    assert len(cells()) == 180
    assert not list(Path().rglob(".saving*"))


@pytest.mark.usefixtures("_in_a_subfolder")
@pytest.mark.parametrize(("remedy", "still_owed"), [("put it back", 0), ("keep the draft", 0), ("really new", 180)])
def test_a_killed_run_whose_folder_has_gone_waits_for_the_users_word(remedy, still_owed):
    kill_while_saving(saved=True)
    Path("far/away").mkdir(parents=True)
    Path("out").rename("far/away/out")
    refused(WEEK_1, "was killed as it saved")
    if remedy == "put it back":
        Path("far/away/out").rename("out")
    elif remedy == "keep the draft":
        Path(".ledger.csv.draft").replace("ledger.csv")
    assert new_labels(WEEK_1, really_new=remedy == "really new") == still_owed
    assert new_labels(LABELS) == 180


@pytest.mark.usefixtures("_in_a_subfolder")
def test_a_killed_run_stays_recorded_when_a_run_without_the_ledger_takes_its_folder(crowdeq, weeks):
    kill_while_saving(saved=True)
    assert crowdeq("pay", "2.csv", "--no-plots", "--out", "out").status == 0
    assert Path("out/run_1/prolific_bonuses.csv").exists()
    assert new_labels(WEEK_1) == 0


# Ledgers of the first release


def test_a_ledger_of_the_first_release_opens_whole_and_pays_nothing_twice():
    shutil.copy(FIRST_LEDGER / "ledger.csv", ".")
    before = cells()
    labels = pd.read_csv(FIRST_LEDGER / "labels.csv", dtype=str)
    totals = simulator.ledger("ledger.csv")
    assert totals.tables["runs"]["labels"].tolist() == [45, 45]
    assert totals.summary["total_cents"] == round(100 * before["pay"].astype(float).sum())
    assert totals.tables["runs"][["bonus", "fees"]].isna().all(axis=None)
    assert "=sum" in totals.tables["workers"]["worker"].tolist()

    assert new_labels(labels[labels["week"] < "3"]) == 0
    refused(labels.assign(item="no. " + labels["task"]), "would be paid twice", task="item")
    assert new_labels(labels) == 30
    assert cells().iloc[:90, :7].equals(before)
    assert cells()["checksum"].str.startswith("after").all()


@pytest.mark.parametrize(
    ("old", "new", "cause"), [(",00", ",", "spell ids differently"), (LONG_ID, "1.23457E+18", "rounds")]
)
def test_a_ledger_of_the_first_release_that_a_spreadsheet_has_saved_is_refused(old, new, cause):
    Path("ledger.csv").write_text((FIRST_LEDGER / "ledger.csv").read_text("utf-8").replace(old, new), "utf-8")
    refused(FIRST_LEDGER / "labels.csv", cause)


# Dry runs, totals, voiding and top-ups


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def test_a_dry_run_writes_nothing_and_its_next_step_pays_what_it_showed(crowdeq, weeks):
    pay(WEEK_1)
    before = everything()
    flags = [*FLAGS, "--force", "--bonus", 2, "--fee", 0.5, "--threshold", 0, "--out", "my folder"]
    said = crowdeq("pay", "1.csv", "2.csv", *flags, "--dry-run").out
    assert pay_of(pay(LABELS, dry_run=True)).to_dict() == owed(WEEK_2).to_dict()
    assert everything() == before

    total = owed(WEEK_2, 2).sum()
    assert said.startswith("How the files were read")
    assert f"{total:.2f}, or {1.5 * total:.2f} with fees" in said
    assert crowdeq(*shlex.split(said.splitlines()[-1])[1:], "--no-plots").status == 0
    assert read("my folder").payments["pay"].sum() == total


@pytest.mark.parametrize("damage", ["", "task,label\n1,yes\n"])
def test_a_dry_run_shows_the_reading_even_where_money_is_refused(crowdeq, damage):
    pay(WEEK_1)
    if damage:
        Path("ledger.csv").write_text(damage)
    WEEK_1.replace("ann", "Ann").to_csv("again.csv", index=False)
    outcome = crowdeq("pay", "again.csv", *FLAGS, "--bonus", 1, "--dry-run")
    assert outcome.status == 2
    assert "Workers: 8, such as" in outcome.out
    assert ("no whole ledger" if damage else "--really-new") in outcome.err


def test_totals_by_run_and_worker_agree_with_the_payments(crowdeq):
    first = pay(WEEK_1, bonus=0.07, fee=0.33)
    second = pay(LABELS, bonus=100)
    assert set(cells()["date"]) == {pd.Timestamp.today().date().isoformat()}
    assert cells().drop_duplicates("run")[["bonus", "fee"]].to_numpy().tolist() == [["0.07", "0.33"], ["100", "0"]]

    said = crowdeq("ledger", "ledger.csv", "--out", "totals").out
    totals = read("totals")
    assert totals.runs["pay"].tolist() == pytest.approx([pay_of(first).sum(), pay_of(second).sum()])
    assert totals.runs["fees"].tolist() == [first.summary["money"]["fee_cents"] / 100, 0]
    by_worker = totals.workers.set_index("worker")
    assert by_worker["pay"].to_dict() == pytest.approx((pay_of(first) + pay_of(second)).to_dict())
    assert by_worker["labels"].to_dict() == LABELS["worker"].value_counts().to_dict()
    assert f"{by_worker['pay'].sum():,.2f} for 360 labels by 8 workers" in said
    assert crowdeq("plot", "totals").status == 0


def to_send():
    return sum(pd.read_csv(path, header=None)[1].sum() for path in Path().rglob("prolific_bonuses.csv"))


@pytest.mark.parametrize("since", ["nothing", "another run", "renamed"])
def test_a_voided_run_cannot_be_sent_and_its_labels_are_paid_afresh(crowdeq, weeks, since):
    assert crowdeq("pay", "1.csv", *FLAGS, "--bonus", 10, "--out", "out").status == 0
    folder = Path("out")
    if since == "another run":
        assert crowdeq("pay", "2.csv", *FLAGS, "--bonus", 1, "--out", "out").status == 0
    elif since == "renamed":
        folder = folder.rename("week 1")
    before = cells()
    assert crowdeq("ledger", "ledger.csv", "--void", 1).status == 0

    assert cells()[: len(before)].equals(before)
    assert to_send() == (owed(WEEK_2).sum() if since == "another run" else 0)
    (marked,) = folder.rglob("*VOID*")
    assert [line[:5] for line in marked.read_text("utf-8").splitlines()[1:]] == ["VOID "] * 8
    for _ in ("as marked", "as drawn again"):
        assert ("is void" in (folder / "report.html").read_text("utf-8")) == (since != "another run")
        simulator.save(read_result(folder), folder, plots=False)
    assert "void already" in crowdeq("ledger", "ledger.csv", "--void", 1).err
    assert "has no run 9" in crowdeq("ledger", "ledger.csv", "--void", 9).err

    assert crowdeq("pay", "1.csv", "2.csv", *FLAGS, "--bonus", 1, "--out", folder).status == 0
    assert to_send() == cells()["pay"].astype(float).sum().round(2) == owed(LABELS).sum()
    assert simulator.ledger("ledger.csv").summary["total_cents"] == 100 * owed(LABELS).sum()


def test_voiding_a_copy_of_a_ledger_leaves_the_originals_files_alone(crowdeq, weeks):
    assert crowdeq("pay", "1.csv", *FLAGS, "--bonus", 1, "--out", "out").status == 0
    shutil.copy("ledger.csv", "copy.csv")
    assert "were not found" in simulator.ledger("copy.csv", void=1).summary["warnings"][0]
    assert to_send() == owed(WEEK_1).sum()


def test_a_top_up_pays_what_corrected_gold_adds_and_takes_nothing_back():
    labels = LABELS.assign(AssignmentId=LABELS["task"] + LABELS["worker"])
    labels = labels.rename(columns={"task": "HITId", "worker": "WorkerId", "label": "Answer.label"})
    truth = JOB.assign(task=LABELS["task"], label=JOB["truth"].map(WORDS)).drop_duplicates("task")[["task", "label"]]
    mistaken = truth.assign(label=truth["label"].mask(truth["task"] < "0010", "yes"))
    rule = {"overrides": {"mechanism.reference": "gold", "mechanism.score": "agreement"}}

    def right(rows, gold):
        return (rows["label"] == rows["task"].map(gold.set_index("task")["label"])).groupby(rows["worker"]).sum()

    first = pay(labels[:180], gold=mistaken[:60], **rule)
    top_up = pay(labels, gold=truth, top_up=True, **rule)
    paid_for_week_2 = (
        cells().astype({"pay": float}).query("run == '2' and kind == 'paid'").groupby("worker")["pay"].sum()
    )
    overall = right(LABELS, truth) / LABELS["worker"].value_counts()
    assert paid_for_week_2.to_dict() == pytest.approx((overall * WEEK_2["worker"].value_counts()).to_dict(), abs=0.0051)
    shortfall = right(LABELS, truth) - paid_for_week_2 - pay_of(first)
    assert shortfall.min() < 0 < shortfall.max()
    assert pay_of(top_up).to_dict() == pytest.approx((paid_for_week_2 + shortfall.clip(lower=0)).to_dict())
    assert f"a top-up of {pay_of(top_up)['ann']:.2f}" in top_up.texts["statements/ann.txt"]
    assert pay_of(pay(labels, gold=truth, top_up=True, **rule)).sum() == 0

    raised = [pay(labels, gold=truth, top_up=True, bonus=bonus, **rule) for bonus in (2, 3)]
    assert pay_of(raised[1]).to_dict() == pytest.approx(right(LABELS, truth).to_dict())
    assert "paid at a bonus of 1" in " ".join(raised[0].summary["warnings"])
    uploads = pd.concat(pd.read_csv(io.StringIO(run.texts["mturk_bonuses.csv"])) for run in (first, top_up, *raised))
    assert uploads["UniqueRequestToken"].is_unique
    assert simulator.ledger("ledger.csv").summary["labels"] == 360
    with pytest.raises(simulator.InputError, match="Run 4 topped up what run 1 paid"):
        simulator.ledger("ledger.csv", void=1)


def test_a_top_up_of_one_week_leaves_out_what_other_weeks_paid():
    pay(WEEK_1)
    pay(WEEK_2)
    assert pay_of(pay(WEEK_1, bonus=3, top_up=True)).to_dict() == owed(WEEK_1, bonus=2).to_dict()


def test_a_top_up_needs_a_ledger_and_a_bonus():
    for lacking in ("ledger", "bonus"):
        with pytest.raises(simulator.InputError, match=f"needs the `{lacking}`"):
            pay(WEEK_1, top_up=True, **{lacking: None})


def test_a_late_rejection_is_reported_with_what_was_paid_for_it():
    pay(WEEK_1)
    is_rejected = (LABELS["worker"] == "ann") & LABELS["task"].between("0030", "0090")
    result = pay(LABELS.assign(status=np.where(is_rejected, "rejected", "approved")))
    rows = cells().query("run == '1' and worker == 'ann' and task >= '0030'")
    money = rows["pay"].astype(float).sum()
    assert result.summary["ledger"]["late_rejections"] == {"labels": len(rows), "cents": round(100 * money)}
    assert f"after the ledger had paid {money:.2f} for them, to ann" in " ".join(result.summary["warnings"])


def test_a_later_weeks_audit_is_spent_on_the_tasks_that_its_pay_depends_on():
    features = JOB.assign(task=LABELS["task"]).drop_duplicates("task")[["task", "x1", "x2"]]
    audited = {"features": features, "overrides": {"mechanism.preset": "audited", "mechanism.gold": 20}}
    pay(WEEK_1)
    audit = pay(LABELS, **audited).tables["audit"]
    assert audit["task"].min() >= "0060"
    assert sorted(set(audit["chance"].round(6))) == pytest.approx([10 / 60, 1], abs=0.1)

    gold = JOB.assign(task=LABELS["task"], label=JOB["truth"].map(WORDS)).drop_duplicates("task")[["task", "label"]]
    gold = gold[gold["task"].isin(audit["task"])]
    assert new_labels(LABELS, gold=gold, **audited) == 180
    assert pay(LABELS, gold=gold, **audited).summary["audit"]["waiting"] == 0
