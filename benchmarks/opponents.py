"""Which pay rule survives which use of a language model, in the scenarios `shortcut` and `language_model`."""

from dataclasses import replace

import simulator
from simulator.equilibrium.search import find_equilibria
from simulator.runner import Runner

AGAINST_A_CROWD = ("liu_chen", "blend", "dg13", "gold_machine", "spot_check", "shared_gold", "audited", "beyond_model")
WITH_GOLD_MACHINE = {"presets.gold_machine": {"reference": "gold_machine", "gold": 40}}
AGAINST_OPPONENTS = ("anchored", "spot_check", "shared_gold", "audited", "beyond_model")
OPPONENTS = ("shortcut", "check_unsure", "self_trained", "spot_gold")
REPLICATIONS = 100


def scores_among_copiers(preset: str, visible: bool) -> str:
    """The scores of the shortcut and of effort, for one worker among others who all use the shortcut."""
    changes = {"mechanism.preset": preset, "shortcut.visible": visible, "equilibrium.replications": REPLICATIONS}
    check = Runner(jobs=1).table(simulator.load("shortcut", WITH_GOLD_MACHINE | changes)).check("shortcut")
    scores = dict(zip(check.game.names, check.measurement.score[0], strict=True))
    return f"{scores['shortcut']:.2f} | {scores['effort']:.2f}"


def only_effort_from(preset: str, opponent: str) -> str:
    """The bonuses at which effort is the only equilibrium, where workers choose between it and one opponent."""
    scenario = simulator.load("language_model", {"mechanism.preset": preset, "equilibrium.replications": REPLICATIONS})
    game = replace(scenario.game, strategies={name: scenario.game.strategies[name] for name in ("effort", opponent)})
    found = find_equilibria(Runner(jobs=1).table(replace(scenario, game=game)))
    if found.unique_bonus is None:
        return "none"
    if found.unique_bonus_to is None:
        return f"{found.unique_bonus:.2g}"
    return f"{found.unique_bonus:.2g} to {found.unique_bonus_to:.2g}"


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    print_row("preset", "visible: shortcut", "effort", "not visible: shortcut", "effort")
    for preset in AGAINST_A_CROWD:
        print_row(f"`{preset}`", *(scores_among_copiers(preset, visible) for visible in (True, False)))
    print_row("preset", *OPPONENTS)
    for preset in AGAINST_OPPONENTS:
        print_row(f"`{preset}`", *(only_effort_from(preset, opponent) for opponent in OPPONENTS))
