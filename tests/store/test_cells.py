"""Two cells of a sweep may share a simulation only if they differ in prices alone."""

from dataclasses import replace

import pytest

import simulator
from simulator.scenario.schema import SECTIONS
from simulator.store.cells import dynamics_key, measurement_key
from tests.support import small

PRICES = {
    "workers.cost": 0.3,
    "workers.private_cost": "uniform(0, 0.3)",
    "workers.outside_option": 0.0,
    "mechanism.base": 1.0,
    "mechanism.bonus": 2.0,
    "equilibrium.confidence": 0.9,
    "equilibrium.tolerance": 0.2,
    "shortcut.cost": 0.01,
}
# These keys say what is shown or how the loop runs. A preset acts only through the keys that it supplies.
NOT_SIMULATED = {"workers.name", "mechanism.preset", "equilibrium.profiles", "tasks.source", "tasks.fitted_on_gold"}


def with_value(scenario, key, value):
    """The scenario with one setting replaced and nothing checked, so that any key can be tried alone."""
    section, name = key.split(".")
    before = getattr(scenario.settings, section)
    if section == "workers":
        after = [group.model_copy(update={name: value}) for group in before]
    else:
        after = (before or SECTIONS[section]()).model_copy(update={name: value})
    return replace(scenario, settings=scenario.settings.model_copy(update={section: after}))


@pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")
def test_every_key_but_the_prices_makes_a_simulation_of_its_own():
    scenario = small({"shortcut.accuracy": 0.7})
    sections = [section for section in SECTIONS if section not in ("presets", "dynamics")]
    keys = [f"{section}.{name}" for section in sections for name in SECTIONS[section].model_fields]
    shared = {
        key
        for key in keys
        if measurement_key(with_value(scenario, key, 3)) == measurement_key(with_value(scenario, key, 4))
    }
    assert shared == {*PRICES, *NOT_SIMULATED, "workers.risk_aversion"}


@pytest.mark.parametrize("key", PRICES)
def test_prices_share_a_simulation_but_not_the_dynamics(key):
    before = small({"shortcut.accuracy": 0.7})
    after = before.changed({key: PRICES[key]})
    assert measurement_key(before) == measurement_key(after)
    assert dynamics_key(before) != dynamics_key(after)


def test_minding_risk_needs_a_simulation_of_its_own_but_how_much_does_not():
    keys = [measurement_key(small({"workers.risk_aversion": aversion})) for aversion in (0, 0.1, 0.2)]
    assert keys[0] != keys[1] == keys[2]


def test_a_sweep_over_the_rule_for_few_labels_gives_each_cell_what_it_would_get_alone():
    scenario = small({"equilibrium.profiles": ["effort"], "equilibrium.replications": 4})
    vary = {"mechanism.min_labels": [1, 500], "mechanism.few_labels": ["zero", "mean"]}
    cells = simulator.sweep(scenario, vary=vary, jobs=1).tables["sweep"].set_index(list(vary))
    # Nobody has 500 labels, so nobody's own score counts, and effort earns nothing.
    assert cells["verdict_effort"].to_dict() == {
        (1, "zero"): "holds",
        (1, "mean"): "holds",
        (500, "zero"): "fails",
        (500, "mean"): "fails",
    }


def test_prices_matter_to_a_profile_that_plays_the_searched_strategy():
    cheap, dear = (small({"opponents.adaptive": True, "workers.cost": cost}) for cost in (0.1, 0.3))
    effort, adaptive = map(cheap.game.profile, ("effort", "adaptive"))
    assert measurement_key(cheap, effort) == measurement_key(dear, effort)
    assert measurement_key(cheap, adaptive) != measurement_key(dear, adaptive)
