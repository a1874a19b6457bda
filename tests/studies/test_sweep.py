import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simulator
from simulator.report.words import story_of
from simulator.studies.sweep import pieces
from tests.support import ROOT, SMALL, SMALL_FLAGS, small

EFFORT = {"equilibrium.profiles": ["effort"]}
FLAGS = [*SMALL_FLAGS, "--set", "equilibrium.profiles=[effort]", "--no-plots"]
PLUGIN = """
import simulator

@simulator.register_score("mine")
def mine(report, reference, facts):
    if facts.prior(1)[0] > 0.75:
        raise ValueError("too lopsided")
    return {} * (report == reference)
"""


FACTOR = 1


def scaled(report, reference, facts):
    return FACTOR * (report == reference)


@pytest.fixture
def simulated(monkeypatch):
    """The scenarios simulated so far in this process."""
    seen, real = [], pieces.measure
    monkeypatch.setattr(pieces, "measure", lambda *arguments: seen.append(arguments[0]) or real(*arguments))
    return seen


@contextmanager
def started(*arguments, cwd=None):
    # A shell makes its background jobs ignore Ctrl+C, and a child would inherit that.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen([sys.executable, "-m", *map(str, arguments)], cwd=cwd, start_new_session=True)
    signal.signal(signal.SIGINT, inherited)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def stored(folder):
    return len(list(Path(folder).glob("cells/*.json")))


def write_table(seed=0):
    x = np.random.default_rng(seed).standard_normal((400, 3)).round(3)
    pd.DataFrame(x).add_prefix("f").assign(label=(x[:, 0] > 0).astype(int)).to_csv("tasks.csv", index=False)


def test_cells_equal_runs_and_share_simulations_across_prices(simulated):
    vary = {"workers.p_plus": [0.1, 0.3], "workers.cost": "linspace(0,1,3)", "mechanism.bonus": [1, 2]}
    table = simulator.sweep(small(EFFORT), vary=vary, jobs=1).tables["sweep"]
    assert (len(table), len(simulated)) == (12, 2)
    assert "outcome" not in table
    cell = table.iloc[9]
    assert cell[list(vary)].tolist() == [0.3, 0.5, 2]
    alone = simulator.run(small(EFFORT | cell[list(vary)].to_dict()), jobs=1).summary
    assert cell[["critical_cost", "min_bonus"]].tolist() == pytest.approx([alone["critical_cost"], alone["min_bonus"]])
    assert cell["verdict_effort"] == alone["effort"]["verdict"]


def test_a_wider_grid_reuses_cells_and_a_changed_table_does_not(simulated):
    def sweep(values):
        simulator.sweep(
            small(EFFORT | {"tasks.source": "tasks.csv"}), vary={"workers.p_plus": values}, folder="out", jobs=1
        )
        return len(simulated)

    write_table()
    assert [sweep([0.1, 0.2]), sweep("linspace(0.1,0.3,3)")] == [2, 3]
    write_table(seed=1)
    assert sweep([0.1, 0.2]) == 5


def test_a_failing_cell_is_recorded_and_an_edited_plugin_is_never_reused(crowdeq):
    costs = []
    for factor in (1, 2):
        Path("mine.py").write_text(PLUGIN.format(factor))
        done = crowdeq(
            "sweep",
            "baseline",
            *FLAGS,
            "--plugin",
            "mine.py",
            "--set",
            "mechanism.score=mine",
            "--vary",
            "tasks.prior=0.8,0.5",
            "--out",
            "out",
            "--jobs",
            2,
        )
        table = pd.read_csv("out/sweep.csv")
        assert (done.status, table["status"].tolist()) == (1, ["error", "ok"])
        assert "too lopsided" in table["error"][0]
        costs.append(table["critical_cost"][1])
    assert costs[1] == pytest.approx(2 * costs[0])


def test_a_value_that_an_own_score_refers_to_is_in_the_key(simulated, monkeypatch):
    simulator.register_score("scaled")(scaled)
    for factor, simulations in ((1, 1), (1, 1), (5, 2)):
        monkeypatch.setitem(globals(), "FACTOR", factor)
        simulator.sweep(small(EFFORT | {"mechanism.score": "scaled"}), vary="seed=1", folder="out", jobs=1)
        assert len(simulated) == simulations


def test_a_score_that_keeps_state_does_not_move_its_own_key():
    calls = []
    simulator.register_score("counting")(lambda report, reference, facts: calls.append(1) or report == reference)
    assert (
        simulator.sweep(small(EFFORT | {"mechanism.score": "counting"}), vary="seed=1,2", jobs=1).summary["failed"] == 0
    )


def test_a_saved_sweep_reruns_as_it_stands_with_its_tables_and_overrides():
    write_table()
    Path("sub").mkdir()
    Path("tasks.csv").rename("sub/tasks.csv")
    Path("sub/s.yaml").write_text("sweep: {tasks.source: [tasks.csv], mechanism.preset: [liu_chen, dg13]}")
    first = simulator.sweep(simulator.load("sub/s.yaml", SMALL | EFFORT | {"mechanism.score": "agreement"}), jobs=1)
    again = simulator.sweep(simulator.save(first, "out", plots=False) / "scenario.yaml", jobs=1)
    assert again.tables["sweep"]["critical_cost"].tolist() == first.tables["sweep"]["critical_cost"].tolist()


def test_a_bad_cell_or_a_dry_run_writes_nothing(crowdeq):
    refused = crowdeq("sweep", "baseline", "--vary", "assignment.copies=2,30")
    assert refused.status == 2
    assert "assignment.copies=30" in refused.err
    dry = crowdeq("sweep", "sweep_cost_accuracy", "--dry-run")
    assert dry.status == 0
    assert dry.out.startswith("441 cells")
    assert not list(Path().iterdir())


@pytest.mark.parametrize(("stop", "jobs"), [(signal.SIGKILL, 1), (signal.SIGINT, 2)])
def test_a_stopped_sweep_resumes_to_the_same_bytes(crowdeq, stop, jobs):
    command = ["sweep", "baseline", *FLAGS, "--dynamics", "--vary", "workers.p_plus=linspace(0,0.3,16)"]
    with started("simulator", *command, "--out", "stopped", "--jobs", jobs) as process:
        wait_until(lambda: stored("stopped"))
        os.killpg(process.pid, stop)
        assert process.wait() != 0
    assert not Path("stopped/summary.json").exists()
    assert "32 of 32" not in crowdeq(*command, "--out", "stopped", "--jobs", 1).err
    crowdeq(*command, "--out", "whole", "--jobs", 1)
    for name in ("sweep.csv", "summary.json", "scenario.yaml"):
        assert Path("stopped", name).read_bytes() == Path("whole", name).read_bytes()


def test_dask_gives_the_same_table_with_no_shared_disk_and_a_worker_killed(crowdeq, tmp_path):
    write_table()
    Path("mine.py").write_text(PLUGIN.format(1))
    Path("elsewhere").mkdir()
    command = [
        "sweep",
        "baseline",
        *FLAGS,
        "--plugin",
        "mine.py",
        "--set",
        "mechanism.score=mine",
        "--set",
        "tasks.source=tasks.csv",
    ]
    command += ["--vary", "workers.p_plus=linspace(0,0.3,24)"]
    local = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        tmp_path / "scheduler.json",
    ]
    worker = ("dask", "worker", *local, "--nthreads", 1, "--no-nanny")
    with (
        started("dask", "scheduler", *local, "--port", 0, cwd="elsewhere"),
        started(*worker, cwd="elsewhere") as doomed,
        started(*worker, cwd="elsewhere"),
    ):
        from distributed import Client

        with Client(scheduler_file="scheduler.json", timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        address = json.loads(Path("scheduler.json").read_text())["address"]
        with started("simulator", *command, "--scheduler", address, "--out", "dask") as sweep:
            wait_until(lambda: stored("dask") >= 2)
            doomed.kill()
            assert stored("dask") < 24
            assert sweep.wait(180) == 0
    crowdeq(*command, "--out", "here", "--jobs", 1)
    assert Path("dask/sweep.csv").read_bytes() == Path("here/sweep.csv").read_bytes()


def test_one_curve_serves_every_bonus_and_private_cost():
    scenario = small(EFFORT | {"mechanism.preset": "spot_check", "workers.private_cost": "uniform(0, 0.3)"})
    vary = {"mechanism.bonus": [0.1, 0.2], "workers.private_cost": ["uniform(0, 0.3)", "uniform(0, 0.6)"]}
    result = simulator.sweep(scenario, vary=vary, folder="out", jobs=1)
    # Effort leads by 0.7 whatever the others do, so the share that makes it is 0.7 × bonus / the highest cost.
    shares = result.tables["sweep"]["share_effort"]
    assert shares.tolist() == pytest.approx([0.233, 0.117, 0.467, 0.233], rel=0.12)
    assert stored("out") == 2  # the curve, and all-effort
    assert f"runs from {shares.min():.0%} to {shares.max():.0%}" in story_of(result).answer[0]

    alone = simulator.run(scenario.changed({"mechanism.bonus": 0.2, "dynamics.rounds": 0}), jobs=1)
    assert alone.summary["private_costs"]["share_effort"] == pytest.approx(shares[2])
    assert f"{shares[2]:.0%} of workers make the effort" in story_of(alone).answer[0]


def test_a_cell_says_when_workers_lose_money_and_what_leaving_gains():
    scenario = small(EFFORT | {"equilibrium.replications": 4})
    result = simulator.sweep(scenario, vary={"mechanism.base": [0, -5], "workers.outside_option": [None, 0]}, jobs=1)
    table = result.tables["sweep"]
    assert table["verdict_effort"].tolist() == ["holds", "holds", "holds", "fails"]
    assert table["negative_utility"].notna().tolist() == [False, False, True, False]
    assert table["gain_to_leave"][3] - table["gain_to_leave"][1] == pytest.approx(5)
    assert any("negative utility" in warning for warning in result.summary["warnings"])


def test_a_sweep_of_an_earlier_release_runs_again_in_its_own_folder():
    shutil.copytree(ROOT / "tests/store/format_1/sweep", "old")
    before = simulator.plot("old").tables["sweep"]
    again = simulator.sweep("old/scenario.yaml", folder="old", jobs=1)
    simulator.save(again, "old", plots=False)
    assert set(before) <= set(pd.read_csv("old/sweep.csv"))
    assert again.tables["sweep"]["status"].tolist() == ["ok"] * len(before)
