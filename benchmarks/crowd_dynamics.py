"""Where crowds end in `baseline` under the main presets, and under each learning rule."""

import simulator
from simulator.learning.rules import RULES
from simulator.report.words.phrases import mix_in_words

PRESETS = (
    "anchored",
    "spot_check",
    "blend",
    "liu_chen_literal",
    "liu_chen",
    "ssr",
    "dg13",
    "rf15",
    "output_agreement",
    "ks16",
)
STARTS = 30
REPLICATIONS = 100  # tipping points get a fifth of these
# In an infinite crowd of these workers, effort leads shirking by 0.12 times the share of effort, so it tips at 5/12.
TIPPING = {"workers": {"p_plus": 0.2, "p_minus": 0.3, "cost": 0.05}, "mechanism.preset": "dg13"}


def describe_basins(scenario: simulator.Scenario, starts: int) -> None:
    ((preset, found),) = simulator.basins(scenario, starts=starts, jobs=1).summary["presets"].items()
    print(f"\n{preset} at a bonus of {scenario.game.contract.bonus:g}")
    print("  ends:", {end: round(share * starts) for end, share in found["ends"].items() if share})
    for place in found["mixes"]:
        print(f"  {place['starts']} {'rest' if place['converged'] else 'hover'} near {mix_in_words(place['near'])}")
    print("  tipping point:", found["tipping"]["shirk"])
    print("  coalition:", found["coalition"], flush=True)


if __name__ == "__main__":
    baseline = simulator.load("baseline", {"equilibrium.replications": REPLICATIONS})
    for preset in PRESETS:
        describe_basins(baseline.changed({"mechanism.preset": preset}), STARTS)
    describe_basins(baseline.changed({"mechanism.preset": "anchored", "mechanism.bonus": 0.165}), STARTS)
    describe_basins(simulator.load("baseline", TIPPING), starts=1)
    for rule in RULES:
        scenario = baseline.changed({"dynamics.rule": rule, "equilibrium.profiles": ["effort"]})
        print(rule, simulator.run(scenario, jobs=1).summary["dynamics"], flush=True)
