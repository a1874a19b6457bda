"""Week after week, no label is paid twice and none is lost."""

import io
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import simulator
from simulator.payroll.ledger.book import open_ledger
from tests.by_value.plain import PRIOR, WORDS, job, read, with_peers

LABELS = with_peers(job(copies=(3,))).assign(week=lambda rows: 1 + (rows["task"] >= "t0200"))
LABELS["match"] = LABELS["yes"].where(LABELS["label"] == 1, 2 - LABELS["yes"]) / 2
OWED = LABELS.groupby(["week", "worker"])["match"].sum()  # at a bonus of 1
RULE = {"prior": PRIOR, "overrides": {"mechanism.preset": "output_agreement"}, "ledger": "ledger.csv"}
FLAGS = ["--prior", PRIOR, "--set", "mechanism.preset=output_agreement", "--ledger", "ledger.csv", "--no-plots"]
WEEK_1 = ["pay", "1.csv", *map(str, FLAGS), "--bonus", "1"]
BOTH = ["pay", "1.csv", "2.csv", *WEEK_1[2:]]


def export(labels, name):
    columns = {
        "HITId": labels["task"],
        "WorkerId": labels["worker"],
        "AssignmentId": labels["task"] + "_by_" + labels["worker"],
        "Input.id": "item_" + labels["task"],
        "Answer.spam": labels["label"].map(WORDS),
    }
    pd.DataFrame(columns).to_csv(name, index=False)
    return name


@pytest.fixture(autouse=True)
def _weeks():
    for week, labels in LABELS.groupby("week"):
        export(labels, f"{week}.csv")


def pay_of(result):
    return result.tables["payments"].set_index("worker")["pay"].to_dict()


def recorded():
    return pd.read_csv("ledger.csv").groupby(["run", "worker"])["pay"].sum().round(2).to_dict()


def to_send(root="."):
    """The total of every upload file that there is."""
    files = [path for path in Path(root).rglob("mturk_bonuses.csv") if ".staging" not in path.parts]
    return sum(pd.read_csv(path)["BonusAmount"].sum() for path in files)


@pytest.mark.parametrize("second", [["1.csv", "2.csv"], ["2.csv"], ["again.csv", "2.csv"]])
def test_each_week_is_paid_once_by_its_own_labels_whatever_files_hold_them(second):
    export(LABELS[:900].sample(frac=1, random_state=0), "again.csv")
    assert pay_of(simulator.pay("1.csv", bonus=1, **RULE)) == OWED[1].to_dict()
    assert pay_of(simulator.pay(second, bonus=1, **RULE)) == OWED[2].to_dict()
    before = Path("ledger.csv").read_bytes()
    assert set(pay_of(simulator.pay(["2.csv", "1.csv"], bonus=5, **RULE)).values()) == {0}
    assert Path("ledger.csv").read_bytes() == before
    assert recorded() == OWED.to_dict()


def test_a_few_late_labels_are_paid_at_their_workers_score_over_all_weeks():
    late = LABELS[LABELS["worker"] == "w00"].tail(2)
    simulator.pay(export(LABELS.drop(late.index), "early.csv"), bonus=1, **RULE)
    owed = round(2 * LABELS.groupby("worker")["match"].mean()["w00"], 2)
    assert pay_of(simulator.pay(["1.csv", "2.csv"], bonus=1, **RULE)) == dict.fromkeys(OWED[1].index, 0) | {"w00": owed}


@pytest.mark.parametrize(("with_a_peer", "judged_alone"), [(0, False), (4, False), (5, True)])
def test_only_new_labels_that_can_be_scored_count_toward_the_five_that_are_enough(with_a_peer, judged_alone):
    """In week 2 a worker labels ten tasks that nobody else does, and contradicts a peer on a few more."""
    simulator.pay("1.csv", bonus=1, **RULE)
    alone = [(f"alone{number}", "w00", 1) for number in range(10)]
    contradicted = [(f"shared{number}", "w00", 1) for number in range(with_a_peer)]
    by_the_peer = [(task, "w01", 0) for task, _, _ in contradicted]
    late = pd.DataFrame(alone + contradicted + by_the_peer, columns=["task", "worker", "label"])
    result = simulator.pay(["1.csv", export(late, "late.csv")], bonus=1, force=True, **RULE)

    earlier = LABELS.query("week == 1 and worker == 'w00'")["match"]
    scorable = with_a_peer if judged_alone else len(earlier) + with_a_peer
    score = 0 if judged_alone else earlier.sum() / scorable
    row = result.tables["payments"].set_index("worker").loc["w00"]
    assert not row["few_labels"]
    assert row["scorable"] == scorable
    assert row["score"] == pytest.approx(score)
    assert row["pay"] == pytest.approx((10 + with_a_peer) * score, abs=0.005)


def test_a_week_without_money_stays_owed_and_a_budget_goes_to_new_labels_alone():
    assert simulator.pay("1.csv", bonus=1, min_labels=999, **RULE).summary["withheld"]
    simulator.pay("1.csv", **RULE)
    simulator.pay("1.csv", budget=0, **RULE)
    assert not Path("ledger.csv").exists()
    simulator.pay("1.csv", bonus=1, **RULE)
    assert pay_of(simulator.pay(["1.csv", "2.csv"], budget=2 * OWED[2].sum(), **RULE)) == (2 * OWED[2]).to_dict()


def test_a_later_week_names_its_own_assignment_under_a_new_token():
    def bonuses(files, **options):
        return pd.read_csv(io.StringIO(simulator.pay(files, bonus=1, **RULE | options).texts["mturk_bonuses.csv"]))

    unrecorded, first, second = bonuses("1.csv", ledger=None), bonuses("1.csv"), bonuses(["1.csv", "2.csv"])
    assert first.equals(unrecorded)
    assert not set(first["UniqueRequestToken"]) & set(second["UniqueRequestToken"])
    week = LABELS[LABELS["week"] == 2].groupby("worker")["task"]
    assert second["AssignmentId"].tolist() == [f"{task}_by_{worker}" for worker, task in week.min().items()]
    assert second["Reason"].str.split().str[3].astype(int).tolist() == week.size().tolist()


def test_other_ids_for_paid_work_are_refused_and_old_ids_for_other_work_are_warned_of():
    simulator.pay("1.csv", bonus=1, **RULE)
    with pytest.raises(simulator.InputError, match="would be paid twice"):
        simulator.pay("1.csv", task="Input.id", bonus=1, **RULE)
    other = export(LABELS[:600].assign(label=1 - LABELS["label"]), "other.csv")
    assert simulator.pay(other, bonus=1, **RULE).summary["warnings"][0].startswith("600 labels that were paid before")


def test_ids_that_a_spreadsheet_or_pandas_would_change_are_found_again():
    odd = LABELS.replace({"worker": {"w00": "007", "w01": "NA", "w02": "=a,b", "w03": "'-x", "w04": "7"}})
    assert simulator.pay(export(odd, "odd.csv"), bonus=1, **RULE).summary["ledger"]["new_labels"] == 1200
    assert simulator.pay("odd.csv", bonus=1, **RULE).summary["ledger"]["new_labels"] == 0


@pytest.mark.parametrize("damage", [lambda text: text[:-40], lambda text: "task,label\n1,yes\n"])
def test_a_file_that_is_no_whole_ledger_is_refused_and_left(damage):
    simulator.pay("1.csv", bonus=1, **RULE)
    Path("ledger.csv").write_text(text := damage(Path("ledger.csv").read_text()))
    with pytest.raises(simulator.InputError, match="no whole ledger"):
        simulator.pay("2.csv", bonus=1, **RULE)
    assert Path("ledger.csv").read_text() == text


def test_reruns_into_one_folder_keep_each_payment_exactly_once(crowdeq):
    for arguments, total in ((WEEK_1, OWED[1].sum()), (WEEK_1, 0), (BOTH, OWED[2].sum()), (BOTH, 0)):
        assert crowdeq(*arguments).status == 0
        (out,) = Path("results").iterdir()
        assert read(out).payments["pay"].sum() == total
    assert [to_send(out / "run_1"), to_send(out / "run_2")] == [OWED[1].sum(), OWED[2].sum()]
    assert to_send() == OWED.sum()
    assert simulator.plot(out).summary["ledger"]["last"] == {"run": 2, "folder": str(out.resolve())}


def test_a_folder_that_cannot_be_written_leaves_the_labels_owed(crowdeq):
    Path("out").mkdir()
    Path("out/payments.csv").write_text("mine")
    assert crowdeq(*WEEK_1, "--out", "out").status == 2
    assert not list(Path().glob("*ledger*"))


def test_a_second_save_that_fails_is_not_vouched_for_by_the_first_ones_receipt(crowdeq):
    assert crowdeq(*WEEK_1, "--out", "out").status == 0
    in_the_way = Path("out/run_1/payments.csv")
    in_the_way.parent.mkdir()
    in_the_way.write_text("mine")
    assert crowdeq(*BOTH, "--out", "out").status == 2
    assert recorded() == OWED[[1]].to_dict()

    in_the_way.unlink()
    assert crowdeq(*BOTH, "--out", "out").status == 0
    assert recorded() == OWED.to_dict()
    assert to_send() == OWED.sum()


@pytest.mark.parametrize(
    ("saved", "weeks_recorded"),
    [("this result", [1, 2]), ("nothing", [1]), ("no receipt", [1]), ("another receipt", [1]), ("elsewhere", [1, 2])],
)
def test_an_entry_is_recorded_only_if_a_folder_holds_its_own_receipt(saved, weeks_recorded):
    simulator.pay("1.csv", bonus=1, **RULE)
    with open_ledger("ledger.csv") as ledger:
        plain = simulator.pay("2.csv", bonus=1, **RULE | {"ledger": ledger})
        with ledger.recording_with(plain, Path("out")) as with_receipt:
            with_another = replace(plain, summary=plain.summary | {"ledger_receipt": "0" * 32})
            results = {"no receipt": plain, "another receipt": with_another}
            if saved != "nothing":
                folder = "elsewhere" if saved == "elsewhere" else "out"
                simulator.save(results.get(saved, with_receipt), folder, plots=False)
    assert recorded() == OWED[weeks_recorded].to_dict()


@pytest.mark.skipif(sys.platform == "win32", reason="it forks")
def test_a_kill_at_any_step_neither_loses_nor_doubles_a_week():
    script = f"""
import os, pathlib, signal, sys
from simulator.cli.main import main
import simulator.studies.pay, simulator.report.terminal, simulator.report.page

def dying(function):
    def call(path, *rest, **named):
        global left
        if any(part in str(path) for part in ("ledger", ".staging", "summary", "mturk")) and (left := left - 1) < 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return function(path, *rest, **named)
    return call

for name in ("replace", "rename", "unlink"):
    setattr(pathlib.Path, name, dying(getattr(pathlib.Path, name)))
for step in range(99):
    if not os.fork():
        import shutil
        shutil.copytree("start", f"kill{{step}}")
        os.chdir(f"kill{{step}}")
        left = step
        main({[*BOTH, "--out", "killed"]})
    if os.waitstatus_to_exitcode(os.wait()[1]) != -{signal.SIGKILL:d}:
        break
"""
    simulator.pay("1.csv", bonus=1, **RULE)
    shutil.copytree(".", "start")
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    paid_later = []
    for place in Path().glob("kill*"):
        later = simulator.pay(["1.csv", "2.csv"], bonus=1, **RULE | {"ledger": place / "ledger.csv"})
        paid_later.append(sum(pay_of(later).values()))
        assert paid_later[-1] + to_send(place) == OWED[2].sum()
        assert pd.read_csv(place / "ledger.csv")["pay"].sum() == pytest.approx(OWED.sum())
    assert set(paid_later) == {0, OWED[2].sum()}


def test_commands_that_race_pay_the_week_once():
    commands = [[sys.executable, "-m", "simulator", *WEEK_1, "--out", f"out{number}"] for number in range(2)]
    started = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert [process.wait() for process in started] == [0, 0]
    assert to_send() == OWED[1].sum()
    assert recorded() == OWED[[1]].to_dict()
