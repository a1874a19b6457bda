"""The live page's logic, which needs no browser."""

import re
import socket
from pathlib import Path

import numpy as np
import pytest

import simulator
from simulator.live import picture, serving, words
from simulator.live.controls import (
    GOLD,
    PRESET,
    START_EFFORT,
    START_REST,
    Menu,
    after_moving,
    control_values,
    controls,
    reaching,
    scenario_from,
)
from simulator.live.crowd import Visit
from simulator.report.figures.style import colours_of
from tests.support import small

COST = "workers.0.cost"
GROUPS = [{"name": "bots", "count": 2, "plays": "shirk"}, {"name": "people", "count": 6, "error": 0.2}]


def played(visit, rounds):
    for _ in range(rounds):
        visit.step()
    return visit.crowd.moment().shares[-1, 0]


def hint(visit):
    return words.hint(words.verdict(visit.scenario), visit.crowd.moment())


@pytest.mark.parametrize("changes", [{}, {"workers": GROUPS}, {"tasks.classes": 3, "workers.confusion": np.eye(3)}])
def test_each_control_sets_what_it_shows_and_nothing_else(changes):
    opened = small(changes)
    before = {key: control.value for key, control in controls(opened).items()}
    for key, control in controls(opened).items():
        value = list(control.choices)[2] if isinstance(control, Menu) else 3 * control.step
        Path("saved.yaml").write_text(scenario_from(opened, {key: value}).to_yaml())
        after = control_values(simulator.load("saved.yaml"))
        assert after == pytest.approx(before | {key: value})


def test_a_new_mechanism_brings_its_own_gold_and_keeps_the_rest():
    moved = after_moving({GOLD: 0, COST: 0.3}, PRESET, "anchored")
    game = scenario_from(small(), moved).game
    assert (game.mechanism.gold, game.groups[0].cost) == (40, 0.3)


def test_only_mechanisms_that_can_work_are_offered_and_each_is_described():
    offered = controls(small())[PRESET].choices
    assert "ssr_one_bit" not in offered
    assert "ssr_one_bit" in controls(small({"assignment.copies": 3}))[PRESET].choices
    assert "trained on the other workers" in offered["liu_chen"]
    assert len(set(offered.values())) == len(offered)


def test_following_the_hints_collapses_effort_and_brings_it_back():
    visit = Visit(small({"dynamics.revise": 0.5, "tasks.count": 800, "dynamics.samples": 4}))
    assert played(visit, 6) == 1
    assert "100% are making an effort. Nobody would gain" in words.state(visit.crowd.moment())
    named_cost = float(re.search(r"raise the cost of effort above ([\d.]+):", hint(visit))[1])

    visit.move(COST, 1.4 * named_cost)
    assert played(visit, 8) == 0
    assert hint(visit).startswith(f"Lower the cost of effort below {named_cost}")

    visit.move(COST, 0.3)
    assert words.verdict(visit.scenario).outcome == "holds"
    assert "such as spot_check" in hint(visit)
    visit.move(PRESET, "spot_check")
    assert words.state(visit.crowd.moment()).endswith("On average, making an effort pays best.")
    assert played(visit, 8) == 1
    assert visit.crowd.running


def test_the_hint_names_no_cost_where_none_would_buy_effort():
    visit = Visit(small({"shortcut": {"accuracy": 0.95}}))
    assert hint(visit).startswith("No bonus buys effort")


def test_the_cost_slider_reaches_past_the_critical_cost_of_many_classes():
    scenario = small({"tasks.classes": 5, "mechanism.preset": "spot_check"})
    critical_cost = words.verdict(scenario).critical_cost
    slider = controls(scenario)[COST]
    assert slider.maximum < critical_cost < reaching(COST, slider, critical_cost, None).maximum


def test_settings_changed_before_the_first_step_play_as_their_scenario_file_does():
    visit = Visit(small({"dynamics.rule": "hedge", "dynamics.revise": 1.0}))
    crowd = visit.crowd
    visit.move("mechanism.bonus", 9.0)
    visit.move(COST, 0.6)
    Path("saved.yaml").write_text(visit.settings_file())
    fresh = simulator.CrowdModel("saved.yaml")
    for _ in range(3):
        visit.step()
        fresh.step()
    assert np.allclose([r.utility for r in crowd.history], [r.utility for r in fresh.history])


def test_a_new_start_begins_again_and_a_reset_keeps_the_settings():
    visit = Visit(small())
    visit.step()
    visit.move(START_EFFORT, 0.25)
    visit.move(START_REST, "permuted")
    start = words.state(visit.crowd.moment())
    assert start.startswith("In round 0, 75% are flipping and 25% are making an effort.")
    visit.step()
    visit.reset()
    assert words.state(visit.crowd.moment()) == start


@pytest.mark.parametrize(
    ("preset", "message"), [("anchored", "needs gold tasks. Set “Gold tasks” above 0"), ("picky", "ZeroDivision")]
)
def test_a_bad_combination_or_a_failing_part_leaves_the_crowd_as_it_was(preset, message):
    simulator.register_score("picky")(lambda report, reference, facts: 1 / 0)
    visit = Visit(small({"presets": {"picky": {"score": "picky"}}}))
    visit.moved = {PRESET: preset}
    visit.move(GOLD, 0)
    assert message in visit.problem
    assert "overrides" not in visit.problem
    assert visit.crowd.game is visit.scenario.game is visit.opened.game
    assert "last settings that worked" in visit.settings_file()
    visit.move(PRESET, "dg13")
    assert visit.problem is None


def test_warnings_name_the_sliders_to_move():
    (warning,) = words.warnings(small({"workers.p_plus": 0.9}))
    assert warning.endswith("Lower “Errors on positive tasks” or “Errors on negative tasks”.")


def test_zero_pay_shows_as_zero_and_a_mean_over_groups_says_so():
    groups = [{"name": "a", "count": 4}, {"name": "b", "count": 4, "cost": 0.2}]
    scenario = small({"workers": groups, "mechanism.preset": "beyond_model", "shortcut": {}})
    moment = Visit(scenario).crowd.moment()
    assert moment.earnings["shortcut"] == 0
    assert any("average over the groups" in title for title in picture.figures(moment))


def test_the_picture_shows_each_worker_and_what_the_free_ones_would_earn():
    gold = {"mechanism.reference": "gold", "mechanism.score": "agreement", "mechanism.gold": 400}
    groups = [GROUPS[0] | {"error": 0.5, "cost": 5.0}, GROUPS[1]]
    moment = Visit(small(gold | {"workers": groups, "dynamics.start": {"permuted": 1.0}})).crowd.moment()
    workers, earnings, _ = (figure.axes[0] for figure in picture.figures(moment).values())
    colours = colours_of(moment.game.names)
    for dots, strategy, count in zip(workers.collections, ("permuted", "shirk"), (6, 2), strict=True):
        assert [bytes(round(255 * c) for c in rgba[:3]).hex() for rgba in dots.get_facecolors()] == [
            colours[strategy][1:].lower()
        ] * count
    assert [bar.get_width() for bar in earnings.patches[:3]] == pytest.approx([0.8 - 0.1, 0.5, 0.2 - 0.1])
    assert picture.legend(moment) == {name: colours[name] for name in ("shirk", "permuted")}
    assert picture.pictures(moment)[0].png.startswith(b"\x89PNG")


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


def test_private_costs_are_refused_because_no_slider_can_set_them(crowdeq):
    done = crowdeq("explore", "--set", "workers.private_cost=[0.1, 0.3]")
    assert done.status == 2
    assert "private_cost" in done.err
