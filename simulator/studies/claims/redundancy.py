"""The claim that the mechanism needs fewer tasks labelled twice than peer prediction does.

With a large enough bonus, a mechanism can buy effort from very little overlap, but pay then swings wildly. So a fair
comparison fixes the spread of pay, and asks how much overlap each mechanism needs to buy effort within it.
"""

import math
from typing import NamedTuple

from simulator.equilibrium.prices import effort_price
from simulator.equilibrium.verdict import Check
from simulator.runner import Runner, for_scanning
from simulator.scenario.scenario import Scenario
from simulator.studies.claims.finding import Finding, Point, other_presets, verdict_of
from simulator.studies.presets import keys_of_preset

_UNDER_TEST = "this mechanism"
_PEER_PRESETS = ("output_agreement", "dg13", "rf15", "ssr")
# The claim is about small overlaps, so most of those tried are small.
_OVERLAPS = (0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 1.0)
# A spread is harder to measure than a mean, so this scan keeps half of the replications where others keep a quarter.
_REPLICATIONS_DIVISOR = 2


class _Spread(NamedTuple):
    """The standard deviation of a worker's pay at the least bonus that buys effort, with its bounds."""

    value: float
    low: float
    high: float


_CANNOT_BUY_EFFORT = _Spread(math.inf, math.inf, math.inf)
_Curve = dict[float, _Spread]  # a mechanism's spread at each overlap, in order of overlap


def less_redundancy(runner: Runner, scenario: Scenario) -> Finding:
    curves, by_fallback = _measure_curves(runner, scenario)
    points = _points({**curves, "its fallback": by_fallback})
    peer_curves = [curves[preset] for preset in _PEER_PRESETS]
    target = _target(peer_curves, scenario.settings.assignment.overlap)
    if target is None:
        return Finding("inconclusive", "No peer mechanism needs and finds a bonus that buys effort here.", points)

    peers_need = min(_overlap_needed(curve, target) for curve in peer_curves)
    with_less_overlap = [spread for overlap, spread in curves[_UNDER_TEST].items() if overlap < peers_need]
    verdict = verdict_of(
        supported=any(spread.high < target.low for spread in with_less_overlap),
        refuted=all(spread.low > target.high for spread in with_less_overlap),
    )

    # The plot draws the target as a level line across all the overlaps.
    for overlap in (_OVERLAPS[0], _OVERLAPS[-1]):
        points.append(Point("target", overlap, target.value, target.value, target.value))
    evidence = _evidence(scenario, curves, by_fallback, target)
    return Finding(verdict, evidence, points, other_presets("blend", "anchored", "spot_check"))


def _measure_curves(runner: Runner, scenario: Scenario) -> tuple[dict[str, _Curve], _Curve]:
    """The curve of each mechanism, and apart from them the overlaps at which only the fallback buys effort."""
    assignment = scenario.settings.assignment
    overlaps = sorted({*_OVERLAPS, assignment.overlap})
    scan = for_scanning(scenario, _REPLICATIONS_DIVISOR).changed({"assignment.copies": max(assignment.copies, 2)})

    under_test: _Curve = {}
    by_fallback: _Curve = {}
    for overlap, effort in _check_overlaps(runner, scan, overlaps).items():
        spread = _spread(effort)
        if _mostly_falls_back(effort) and spread != _CANNOT_BUY_EFFORT:
            by_fallback[overlap] = spread
            under_test[overlap] = _CANNOT_BUY_EFFORT
        else:
            under_test[overlap] = spread

    curves = {_UNDER_TEST: under_test}
    for preset in _PEER_PRESETS:
        checks = _check_overlaps(runner, scan.changed(keys_of_preset(preset)), overlaps)
        curves[preset] = {overlap: _spread(effort) for overlap, effort in checks.items()}
    return curves, by_fallback


def _check_overlaps(runner: Runner, scenario: Scenario, overlaps: list[float]) -> dict[float, Check]:
    variants = [scenario.changed({"assignment.overlap": overlap}) for overlap in overlaps]
    return dict(zip(overlaps, runner.check_all("Varying the overlap", variants, "effort"), strict=True))


def _mostly_falls_back(effort: Check) -> bool:
    """Whether most workers are scored against a substitute, for which the mechanism under test deserves no credit."""
    return effort.game.mechanism.substitute is not None and effort.measurement.fallback_rate > 0.5


def _spread(effort: Check) -> _Spread:
    price = effort_price(effort)
    if price.pay_spread is None or price.min_bonus_low is None or price.min_bonus_high is None:
        return _CANNOT_BUY_EFFORT
    # A standard deviation from n samples has a relative error of about 1 / √(2n). To be safe, each replication counts
    # as one sample, although it scores many workers.
    relative_margin = effort.critical / math.sqrt(2 * effort.measurement.replications)
    score_spread = effort.measurement.spread
    low = price.min_bonus_low * score_spread / (1 + relative_margin)
    high = price.min_bonus_high * score_spread * (1 + relative_margin)
    return _Spread(price.pay_spread, low, high)


def _target(peer_curves: list[_Curve], scenario_overlap: float) -> _Spread | None:
    """The steadiest peer's spread, at the first overlap from the scenario's own at which a bonus buys effort."""
    for overlap in peer_curves[0]:
        steadiest = min(curve[overlap] for curve in peer_curves)
        if overlap >= scenario_overlap and 0 < steadiest.value < math.inf:
            return steadiest
    return None


def _overlap_needed(curve: _Curve, target: _Spread) -> float:
    """The least overlap at which pay is as steady as the target, or infinity where there is none."""
    return min((overlap for overlap, spread in curve.items() if spread.value <= target.value), default=math.inf)


def _points(curves: dict[str, _Curve]) -> list[Point]:
    points = []
    for name, curve in curves.items():
        points += [Point(name, overlap, *spread) for overlap, spread in curve.items() if spread != _CANNOT_BUY_EFFORT]
    return points


def _evidence(scenario: Scenario, curves: dict[str, _Curve], by_fallback: _Curve, target: _Spread) -> str:
    needs = []
    for name, curve in curves.items():
        overlap = _overlap_needed(curve, target)
        needs.append(f"{name} none" if overlap == math.inf else f"{name} {overlap:g}")
    evidence = f"Least overlap that buys effort with a pay spread of {target.value:.2g}: {', '.join(needs)}."
    if by_fallback:
        overlaps = ", ".join(f"{overlap:g}" for overlap in by_fallback)
        evidence += (
            f" Not counted: overlap {overlaps}, where effort is bought mostly by the fallback, "
            f"{scenario.settings.mechanism.if_uninformative}, with no machine trained on the crowd."
        )
    return evidence
