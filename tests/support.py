"""Small worlds and shortcuts that many tests use."""

from pathlib import Path

import numpy as np
import pytest

from simulator import load
from simulator.market import open_market
from simulator.studies.lab import Lab
from simulator.world.assignment import deal
from simulator.world.labels import Gold, Labels

ROOT = Path(__file__).parent.parent
DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not on this machine")
NO_GOLD = Gold(np.empty(0, int), np.empty(0, bool))
SMALL = {
    "tasks.count": 400,
    "workers.count": 8,
    "assignment.overlap": 0.5,
    "equilibrium.replications": 20,
    "dynamics.rounds": 4,
    "dynamics.samples": 2,
}
SMALL_FLAGS = [word for key, value in SMALL.items() for word in ("--set", f"{key}={value}")]


def small(changes=None):
    return load("baseline", SMALL | (changes or {}))


def checked(changes, profile="effort", rounds=100):
    scenario = load("baseline", {"equilibrium.replications": rounds} | changes)
    return Lab(1).check_all("", [scenario], profile)[0]


def scores_of(check):
    return dict(zip(check.scenario.strategies, check.measurement.score[0], strict=True))


def one_batch(scenario, profile="effort", number=0):
    with open_market(scenario) as market:
        market.seat({profile: 1.0})
        return market.batch(number)


def random_crowd(seed, tasks=150, workers=7, copies=3, overlap=0.6, features=3, error=0.15):
    """Labels, features and truth."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((features, tasks))
    truth = x[0] + 0.5 * rng.standard_normal(tasks) > -0.4
    dealt = deal(tasks, workers, overlap, copies, rng)
    value = truth[dealt.task] ^ (rng.random(len(dealt.task)) < error)
    return Labels(dealt.task, dealt.worker, value, tasks, workers), x, truth
