"""Which presets survive the strategy `adaptive` in `baseline`, by how well the features predict the truth.

Presets pay on different scales, so each is judged at twice the least bonus that deters the ordinary strategies.
"""

import simulator
from simulator.equilibrium.bonuses import bonus_ranges
from simulator.equilibrium.choices import searched_choice
from simulator.equilibrium.prices import effort_price
from simulator.equilibrium.verdict import Check
from simulator.mechanism.presets import PRESETS
from simulator.runner import Runner

PREDICTABILITIES = (0.0, 0.5, 0.8, 1.0)
REPLICATIONS = 64
CANNOT_RUN = ("ssr_one_bit",)  # it needs three labels on a task, and `baseline` has two at most


def check_effort(preset: str, predictability: float, adaptive: bool) -> Check:
    changes = {
        "mechanism.preset": preset,
        "tasks.predictability": predictability,
        "opponents.adaptive": adaptive,
        "equilibrium.replications": REPLICATIONS,
    }
    return Runner(jobs=1).table(simulator.load("baseline", changes)).check("effort")


def cell(preset: str, predictability: float) -> str:
    """The verdict and, where effort does not hold, the deviator's gain and the accuracy of their labels."""
    least_bonus = effort_price(check_effort(preset, predictability, adaptive=False)).min_bonus
    if least_bonus is None:
        return "no bonus buys effort"
    check = check_effort(preset, predictability, adaptive=True).at_bonus(2 * least_bonus)
    if check.verdict == "holds":
        return "holds"
    choice = searched_choice(check)
    assert choice is not None
    words = f"{check.verdict}: {choice.gain:+.3f}, {choice.label_accuracy:.0%}"
    holding = bonus_ranges(check).holds
    if holding is not None:
        words += f" (holds from {holding.low / least_bonus:.1f} × least)"
    return words


if __name__ == "__main__":
    print("| Preset | " + " | ".join(f"{value:g}" for value in PREDICTABILITIES) + " |")
    print("|---" * (1 + len(PREDICTABILITIES)) + "|")
    for name in PRESETS:
        if name not in CANNOT_RUN:
            print(f"| `{name}` | " + " | ".join(cell(name, value) for value in PREDICTABILITIES) + " |", flush=True)
