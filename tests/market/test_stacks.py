"""Batches that are played at once come out as they would one by one."""

import numpy as np
import pytest

import simulator
from simulator.arrays import one_hot
from simulator.equilibrium.dynamics import play
from simulator.equilibrium.measurement import measure
from simulator.market import open_market, stacks
from simulator.market.relabelling import best_maps, candidates
from simulator.mechanism.estimate import CORRECTIONS
from simulator.mechanism.folds import Folds
from simulator.mechanism.learners import LEARNERS
from simulator.mechanism.presets import PRESETS
from simulator.mechanism.references import FALLBACKS, REFERENCES
from simulator.mechanism.scores import SCORES
from simulator.mechanism.train import train
from tests.support import small

SIZE = {"tasks.count": 150, "equilibrium.replications": 5, "dynamics.rounds": 1, "dynamics.samples": 3}
GOLD = {"mechanism.gold": 30}
UNLIKE = [
    {"name": "wary", "count": 5, "risk_aversion": 0.01},
    {"name": "sloppy", "count": 2, "error": 0.3},
    {"name": "bots", "count": 2, "plays": "uninformative"},
]
THREE = {"tasks.classes": 3, "tasks.prior": [0.5, 0.3, 0.2], "assignment.copies": 3}
CASES = {f"preset {name}": {"mechanism.preset": name, "assignment.copies": 3} for name in PRESETS}
CASES |= {
    f"score {name}": {
        "mechanism": {"score": name, "reference": "peer" if SCORES[name].by_pair else "machine"},
        "shortcut": {"known": "similar"},
    }
    for name in sorted(SCORES.built_in)
}
CASES |= {
    f"reference {name}": {"mechanism": {"reference": name, "gold": 30, "score": "peer_truth"}}
    for name in sorted(REFERENCES.built_in)
}
CASES |= {f"learner {name}": {"mechanism.learner": name} for name in sorted(LEARNERS.built_in)}
CASES |= {f"fallback {name}": {"mechanism.if_uninformative": name} | GOLD for name in FALLBACKS}
CASES |= {f"correction {name}": {"mechanism.correction": name} for name in CORRECTIONS}
CASES |= {
    f"opponent {name}": {"shortcut": {}, "opponents": {name: 0.3}} | GOLD
    for name in ("check_unsure", "self_trained", "spot_gold")
}
CASES |= {f"few labels {name}": {"mechanism.min_labels": 29, "mechanism.few_labels": name} for name in ("zero", "mean")}
CASES |= {
    "three classes": THREE | {"mechanism.orientation": "gold"} | GOLD,
    "estimated prior": THREE | {"mechanism.prior": "estimate"},
    "unlike groups": {"workers": UNLIKE, "assignment.load_spread": 1.0},
    "shared folds": {"mechanism.folds": 3, "assignment.copies": 4, "mechanism.preset": "blend"},
    "kernels of unequal rank": {"mechanism.learner": "kernel", "tasks.features": 2},
    "misleading tasks": {"tasks.misleading": 0.1},
    "idle workers": {"tasks.count": 30, "workers.count": 90, "workers.error": 0.1, "assignment.overlap": 1},
    "folds that stray": {"tasks.count": 40, "workers.count": 3, "mechanism.l2": 1e-5, "mechanism.correction": "none"},
}


def everything(game):
    # In this mix some batches, and some folds of a batch, look uninformative.
    found = [measure(game, game.profile(mix)) for mix in ("effort", {"effort": 0.75, "shirk": 0.25})]
    history = play(game, {"effort": 0.7, "permuted": 0.3})
    return {(n, name): value for n, part in enumerate([*found, history]) for name, value in vars(part).items()}


@pytest.mark.parametrize("case", CASES)
def test_a_stack_gives_what_its_batches_give_alone(case, monkeypatch):
    game = small(SIZE | CASES[case]).game
    stacked = everything(game)
    monkeypatch.setattr(stacks, "_ENTRIES", 0)
    for name, alone in everything(game).items():
        assert stacked[name] == pytest.approx(alone, abs=1e-9, nan_ok=True), name


def test_a_batch_whose_features_never_vary_trains_nothing_whatever_its_neighbours_do():
    folds = Folds(np.arange(8), np.arange(8) % 4, tasks=8, count=4, batches=2)
    design = np.array([[0, 1, 0, 2, 0, -1, 0, -2], [1] * 8], dtype=float)
    machines = train(design, folds, one_hot(np.arange(8) // 4, 2), LEARNERS["logistic"], 0.01)
    assert machines.trained.tolist() == [False, True, False, True]


@pytest.mark.parametrize("rounding", [-1e-13, 0, 1e-13])
def test_rounding_never_chooses_among_maps_that_tie(rounding):
    game = small(THREE).game
    by_candidate = np.array([[0, 1, 1 + rounding, 0, 1 - rounding, 0, 0, 0, 0]])
    assert best_maps(game, by_candidate).tolist() == [candidates(game)[1].tolist()]
    by_class = np.eye(3) + rounding * np.arange(9).reshape(3, 3) ** 2
    assert best_maps(game, by_class[None]).tolist() == [[1, 1, 2]]


@pytest.mark.parametrize(("tasks", "sizes"), [(200, [25]), (2000, [13, 12]), (6000, [4] * 6 + [1]), (20_000, [1] * 25)])
def test_the_larger_the_batches_the_fewer_are_stacked(tasks, sizes):
    keys = [(number,) for number in range(25)]
    found = stacks.stacks(simulator.load("baseline", {"tasks.count": tasks}).game, 20, keys)
    assert [len(stack) for stack in found] == sizes
    assert [key for stack in found for key in stack] == keys


def test_workers_who_join_later_make_the_stacks_smaller():
    model = simulator.CrowdModel(small({"mechanism.preset": "shared_gold", "mechanism.gold": 200}))
    keys = [(number,) for number in range(4)]
    assert next(model.jobs(keys)).batches == 4
    simulator.Worker.create_agents(model, 200)
    assert next(model.jobs(keys)).batches == 1


def test_a_users_own_part_sees_one_batch_at_a_time():
    workers = []

    @simulator.register_strategy("curious")
    def curious(desk):
        workers.append(np.unique(desk.worker).tolist())
        return 0

    with open_market(small().game) as market:
        market.begin({"effort": 1})
    assert workers == [list(range(8))] * 2
