"""Small worlds and shortcuts that many tests use."""

from pathlib import Path

import numpy as np
import pytest

from simulator import load
from simulator.arrays import even_errors
from simulator.market import open_market
from simulator.runner import Runner
from simulator.world.assignment import Redundancy
from simulator.world.labels import Labels

ROOT = Path(__file__).parent.parent
DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not on this machine")
SMALL = {
    "tasks.count": 400,
    "workers.count": 8,
    "assignment.overlap": 0.5,
    "equilibrium.replications": 20,
    "dynamics.rounds": 4,
    "dynamics.samples": 2,
}
SMALL_FLAGS = [word for key, value in SMALL.items() for word in ("--set", f"{key}={value}")]


def telling_what_loads(*modules):
    """A program that runs the command line, and then prints which of these modules were loaded."""
    return f"""
import sys
from simulator.cli.main import main
try:
    main()
finally:
    print("loaded:", sorted(set({modules}) & set(sys.modules)))
"""


def small(changes=None):
    return load("baseline", SMALL | (changes or {}))


def checked(changes, profile="effort", rounds=100):
    scenario = load("baseline", {"equilibrium.replications": rounds} | changes)
    return Runner(1).check_all("", [scenario], profile)[0]


def scores_of(check):
    return dict(zip(check.game.names, check.measurement.score[0], strict=True))


def one_batch(scenario, profile="effort", number=0):
    with open_market(scenario.game) as market:
        market.seat(profile)
        return market.play_batch(number)


def random_crowd(seed, tasks=150, workers=7, copies=3, overlap=0.6, features=3, error=0.15, classes=2, confusion=None):
    """Labels, features and truth. Of two classes, about 64% of tasks are positive."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((features, tasks))
    cuts = [-0.4] if classes == 2 else np.linspace(-1.2, 0.9, classes - 1)
    truth = np.digitize(x[0] + 0.5 * rng.standard_normal(tasks), cuts)
    dealt = Redundancy(overlap, copies).deal(tasks, workers, rng)
    rows = (even_errors(error, classes) if confusion is None else np.array(confusion))[truth[dealt.task]]
    value = (rng.random((len(rows), 1)) > rows.cumsum(axis=1)[:, :-1]).sum(axis=1)
    return Labels(dealt.task, dealt.worker, value, tasks, workers, classes), x, truth
