import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

import simulator
from tests.support import ROOT, SMALL_FLAGS, telling_what_loads

LOADED = telling_what_loads("mesa", "sklearn", "scipy", "matplotlib", "pandas")


def test_run_writes_the_same_bytes_on_any_number_of_jobs_and_from_its_own_scenario(crowdeq):
    flags = [*SMALL_FLAGS, "--set", "equilibrium.replications=60", "--no-plots"]
    plugin = ["--plugin", ROOT / "scenarios/own_score.py"]
    done = crowdeq("run", "baseline", *flags, *plugin, "--set", "mechanism.score=root_prior", "--jobs", 2)
    (folder,) = Path("results").iterdir()
    assert done.out.startswith("Effort is an equilibrium while it costs less than")
    assert folder.name.startswith("baseline-run-")
    assert crowdeq("run", folder / "scenario.yaml", *plugin, "--out", "again", "--jobs", 1, "--no-plots").status == 0
    for name in ("payoffs.csv", "history.csv", "summary.json", "scenario.yaml"):
        assert (folder / name).read_bytes() == Path("again", name).read_bytes()
    header = "profile,group,strategy,score,score_se,utility,gain,gain_low,gain_high"
    assert (folder / "payoffs.csv").read_text().startswith(header)
    assert json.loads((folder / "summary.json").read_text())["format"] == 1


@pytest.mark.parametrize(("name", "status"), [("baseline", 0), ("costly_effort", 1)])
def test_require_sets_the_exit_status(crowdeq, name, status):
    assert crowdeq("run", name, *SMALL_FLAGS, "--require", "effort", "--no-plots", "--jobs", 1).status == status


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run basline", "Did you mean 'baseline'"),
        ("run gone.yaml", "gone.yaml: no such file"),
        ("run baseline --set workers.p_plus=2", "--set workers.p_plus"),
        ("run baseline --set nonsense", "KEY=VALUE"),
        ("run baseline --format gif", "png, svg, pdf"),
        ("run baseline --require efort", "Did you mean 'effort'"),
        ("run baseline --plugin gone.py", "no such file"),
        ("run baseline --jobs 0", "--jobs"),
        ("compare baseline --mechanisms dg31", "Did you mean 'dg13'"),
        ("sweep baseline", "Nothing to vary"),
        ("basins baseline --simplex effort,shirk", "three"),
        ("basins baseline --starts 0", "--starts"),
        ("design baseline --accuracy 95", "0.95"),
        ("pay gone.csv", "no such file"),
        ("pay gone.csv --bonus 1 --budget 1", "not both"),
        ("pay gone.csv --bonus nan", "--bonus"),
        ("pay gone.csv --fee 20", "0.2"),
        ("plot gone", "no summary.json"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(crowdeq, command, message):
    done = crowdeq(*command.split())
    assert (done.status, done.out) == (2, "")
    assert message in done.err
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("--help", 0),
        ("run baseline --set tasks.priro=1", 2),
        ("run breast_cancer --set assignment.copies=99", 2),
        ("run baseline --set tasks.count=1e12", 2),
        ("run baseline --set tasks.features=1e9", 2),
        ("run baseline --set workers.count=1e9", 2),
        ("sweep baseline --vary seed=linspace(0,1,1e12)", 2),
    ],
)
def test_help_and_refusals_need_little_memory_and_no_heavy_library(command, status):
    def capped():
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))

    done = subprocess.run(
        [sys.executable, "-c", LOADED, *command.split()], capture_output=True, text=True, preexec_fn=capped
    )
    assert done.returncode == status
    assert done.stdout.endswith("loaded: []\n")


def test_an_ascii_terminal_still_gets_the_answer():
    command = [sys.executable, "-m", "simulator", "run", "baseline", *SMALL_FLAGS, "--no-plots", "--jobs", "1"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stdout[:9]) == (0, b"Effort is")


def test_the_public_interface_is_whole():
    assert all(callable(getattr(simulator, name)) for name in simulator.__all__ if name != "plots")
    assert all(getattr(simulator.plots, name).__doc__ for name in simulator.plots.__all__)
