"""The live page's logic, which needs no browser."""

import socket
from pathlib import Path

import numpy as np
import pytest

import simulator
from simulator.live import picture, serving, words
from simulator.live.controls import GOLD, PRESET, START_EFFORT, START_REST, Menu, after_moving, controls, scenario_from
from simulator.live.crowd import LiveCrowd, Visit
from simulator.report.figures.style import colours_of
from tests.support import small

COST = "workers.0.cost"
GROUPS = [{"name": "bots", "count": 2, "plays": "shirk"}, {"name": "people", "count": 6, "error": 0.2}]


def played(crowd, rounds):
    for _ in range(rounds):
        crowd.step()
    return crowd.moment().shares[-1, 0]


@pytest.mark.parametrize("changes", [{}, {"workers": GROUPS}, {"tasks.classes": 3, "workers.confusion": np.eye(3)}])
def test_each_control_sets_what_it_shows_and_nothing_else(changes):
    opened = small(changes)
    before = {key: control.value for key, control in controls(opened).items()}
    for key, control in controls(opened).items():
        value = control.choices[2] if isinstance(control, Menu) else 3 * control.step
        Path("saved.yaml").write_text(scenario_from(opened, {key: value}).to_yaml())
        after = {key: control.value for key, control in controls(simulator.load("saved.yaml")).items()}
        assert after == pytest.approx(before | {key: value})


def test_a_new_mechanism_brings_its_own_gold_and_keeps_the_rest():
    moved = after_moving({GOLD: 0, COST: 0.3}, PRESET, "anchored")
    game = scenario_from(small(), moved).game
    assert (game.mechanism.gold, game.groups[0].cost) == (40, 0.3)


def test_effort_collapses_when_it_costs_too_much_and_gold_brings_it_back():
    crowd = LiveCrowd(Visit(small({"dynamics.revise": 0.5, "tasks.count": 800, "dynamics.samples": 4})))
    assert played(crowd, 6) == 1
    assert "100% are making an effort. Nobody would gain" in words.state(crowd.moment())
    assert words.verdict(crowd.visit.scenario).startswith("Effort is an equilibrium")
    assert played(crowd.adjusted({COST: 1.0}), 8) == 0
    assert words.verdict(crowd.visit.scenario).startswith("Effort is not an equilibrium")
    crowd.adjusted({PRESET: "anchored"})
    assert words.state(crowd.moment()).endswith("On average, making an effort pays best.")
    assert played(crowd, 8) == 1
    assert crowd.running


def test_settings_changed_before_the_first_step_play_as_their_scenario_file_does():
    crowd = LiveCrowd(Visit(small({"dynamics.rule": "hedge", "dynamics.revise": 1.0})))
    for moved in ({"mechanism.bonus": 9.0}, {COST: 0.6}):
        assert crowd.adjusted(moved) is crowd
    Path("saved.yaml").write_text(crowd.visit.scenario.to_yaml())
    fresh = simulator.CrowdModel("saved.yaml")
    for _ in range(3):
        crowd.step()
        fresh.step()
    assert np.allclose([r.utility for r in crowd.history], [r.utility for r in fresh.history])


def test_a_new_start_begins_again():
    crowd = LiveCrowd(Visit(small()))
    crowd.step()
    moment = crowd.adjusted({START_EFFORT: 0.25, START_REST: "permuted"}).moment()
    assert words.state(moment).startswith("In round 0, 75% are flipping and 25% are making an effort.")


def test_a_bad_combination_or_a_failing_part_leaves_the_crowd_as_it_was():
    simulator.register_score("picky")(lambda report, reference, facts: 1 / 0)
    crowd = LiveCrowd(Visit(small({"presets": {"picky": {"score": "picky"}}})))
    for moved, message in (({PRESET: "anchored", GOLD: 0}, "needs gold tasks"), ({PRESET: "picky"}, "ZeroDivision")):
        crowd.adjusted(moved)
        assert message in crowd.visit.problem
        assert "overrides" not in crowd.visit.problem
        assert crowd.game is crowd.visit.scenario.game is crowd.visit.opened.game
        assert crowd.moment().number == 0
    assert crowd.adjusted({}).visit.problem is None


def test_the_picture_shows_each_worker_and_what_the_free_ones_would_earn():
    gold = {"mechanism.reference": "gold", "mechanism.score": "agreement", "mechanism.gold": 400}
    groups = [GROUPS[0] | {"error": 0.5, "cost": 5.0}, GROUPS[1]]
    moment = LiveCrowd(Visit(small(gold | {"workers": groups, "dynamics.start": {"permuted": 1.0}}))).moment()
    workers, earnings, shares = picture.figure(moment).axes
    colours = colours_of(moment.game.names)
    for dots, strategy, count in zip(workers.collections, ("permuted", "shirk"), (6, 2), strict=True):
        assert [bytes(round(255 * c) for c in rgba[:3]).hex() for rgba in dots.get_facecolors()] == [
            colours[strategy][1:].lower()
        ] * count
    assert [bar.get_width() for bar in earnings.patches[:3]] == pytest.approx([0.8 - 0.1, 0.5, 0.2 - 0.1])
    assert [text.get_text() for text in shares.get_legend().get_texts()] == ["shirk", "permuted"]
    assert picture.png(moment).startswith(b"\x89PNG")


def test_without_the_extra_the_command_says_how_to_install_it(crowdeq, monkeypatch):
    monkeypatch.setattr(serving, "find_spec", lambda name: None)
    done = crowdeq("explore")
    assert done.status == 2
    assert "pip install '.[live]'" in done.err


def test_a_port_in_use_is_refused(crowdeq, monkeypatch):
    monkeypatch.setattr(serving, "find_spec", lambda name: True)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = crowdeq("explore", "--port", taken.getsockname()[1])
    assert done.status == 2
    assert "Choose another" in done.err
