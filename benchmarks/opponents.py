"""Which pay rule survives which use of a language model, in the scenario `language_model`."""

from dataclasses import replace

import pandas as pd

import simulator
from simulator.equilibrium.search import find_equilibria
from simulator.runner import Runner

RULES = ("anchored", "spot_check", "shared_gold", "audited", "beyond_model")
OPPONENTS = ("shortcut", "check_unsure", "self_trained", "spot_gold")


def only_effort_from(preset: str, opponent: str) -> str:
    """The bonuses at which effort is the only equilibrium, where workers choose between it and one opponent."""
    scenario = simulator.load("language_model", {"mechanism.preset": preset, "equilibrium.replications": 200})
    game = replace(scenario.game, strategies={name: scenario.game.strategies[name] for name in ("effort", opponent)})
    found = find_equilibria(Runner().table(replace(scenario, game=game)))
    if found.unique_bonus is None:
        return "none"
    return f"{found.unique_bonus:.2g}" + (f" to {found.unique_bonus_to:.2g}" if found.unique_bonus_to else "")


if __name__ == "__main__":
    rows = {}
    for preset in RULES:
        rows[preset] = {opponent: only_effort_from(preset, opponent) for opponent in OPPONENTS}
        print(preset, rows[preset], flush=True)
    print(pd.DataFrame(rows).T.to_string())
