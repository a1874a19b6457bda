"""Effort against the bonus in the scenario `private_costs`, under four presets. It draws private_costs.png."""

from pathlib import Path

import simulator
from simulator.report.figures.rendering import Drawing, render
from simulator.report.figures.thresholds import thresholds
from simulator.store.result import Result

PRESETS = ("liu_chen", "dg13", "output_agreement", "anchored")
# The lead under liu_chen depends on what is done with labels that look like noise, and on how many tasks are shared.
VARIANTS = ({"mechanism.if_uninformative": "uncorrected"}, {"assignment.overlap": 1.0})
SHARES = (0.0, 0.1, 0.25, 0.5, 0.75, 1.0)
FIGURE = Path(__file__).parent.parent / "results" / "published" / "private_costs.png"


def describe(preset: str, result: Result) -> None:
    summary = result.summary["private_costs"]
    print(f"\n{preset}: under 5% effort below {summary['collapse_bonus']}, from {summary['share_at_collapse']}")
    leads = result.tables["lead"]
    print(leads[leads["share_effort"].isin(SHARES)].round(3).to_string(index=False))
    print(result.tables["thresholds"].round(3).to_string(index=False), flush=True)


def draw(results: dict[str, Result]) -> bytes:
    def panel(preset: str):
        def paint(ax) -> None:
            thresholds(results[preset], ax, marks_bonuses=False)
            ax.set_title(preset)

        return paint

    drawing = Drawing("private_costs", "", [panel(preset) for preset in results])
    return render(drawing, ["png"], None)["png"]


if __name__ == "__main__":
    results = {}
    for preset in PRESETS:
        results[preset] = simulator.equilibria(simulator.load("private_costs", {"mechanism.preset": preset}), jobs=1)
        describe(preset, results[preset])
    FIGURE.write_bytes(draw(results))
    for changes in VARIANTS:
        describe(f"liu_chen with {changes}", simulator.equilibria(simulator.load("private_costs", changes), jobs=1))
