"""Claims that set the mechanism against peer prediction: on redundancy and on privacy."""

import math
from dataclasses import asdict
from typing import Any

from simulator.equilibrium.prices import price_of_effort
from simulator.equilibrium.verdict import Check
from simulator.mechanism.presets import PRESETS
from simulator.runner import Runner, for_scanning
from simulator.scenario.scenario import Scenario
from simulator.studies.claims.finding import Finding, point, verdict_of

_PEERS = ("output_agreement", "dg13", "rf15", "ssr")
_OVERLAPS = (0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 1.0)
_OURS = "this mechanism"
Spread = tuple[float, float, float]  # with its bounds; infinite where no bonus buys effort
_NEVER = (math.inf, math.inf, math.inf)


def less_redundancy(runner: Runner, scenario: Scenario) -> Finding:
    assignment = scenario.settings.assignment
    scan = for_scanning(scenario, 2).changed({"assignment.copies": max(assignment.copies, 2)})
    overlaps = sorted({*_OVERLAPS, assignment.overlap})
    curves: dict[str, dict[float, Spread]] = {}
    fallback: dict[float, Spread] = {}  # where effort is bought, but mostly not by the mechanism under test
    for name, variant in ({_OURS: scan} | {peer: _as_preset(scan, peer) for peer in _PEERS}).items():
        checks = runner.check_all(
            "Varying the overlap", [variant.changed({"assignment.overlap": o}) for o in overlaps], "effort"
        )
        curves[name] = dict(zip(overlaps, map(_spread, checks), strict=True))
        if name == _OURS and variant.game.mechanism.substitute is not None:
            replaced = [o for o, check in zip(overlaps, checks, strict=True) if check.measurement.fallback_rate > 0.5]
            fallback = {o: curves[name][o] for o in replaced if curves[name][o] != _NEVER}
            curves[name] |= dict.fromkeys(fallback, _NEVER)
    drawn = curves | {"its fallback": fallback}
    points = [point(n, o, *spread) for n, curve in drawn.items() for o, spread in curve.items() if spread != _NEVER]
    steadiest = {overlap: min(curves[peer][overlap] for peer in _PEERS) for overlap in overlaps}
    usable = [o for o in overlaps if o >= assignment.overlap and 0 < steadiest[o][0] < math.inf]
    if not usable:
        return Finding("inconclusive", "No peer mechanism needs and finds a bonus that buys effort here.", points)
    target, target_low, target_high = steadiest[usable[0]]
    needs = {n: next((o for o in overlaps if curve[o][0] <= target), math.inf) for n, curve in curves.items()}
    below = [curves[_OURS][overlap] for overlap in overlaps if overlap < min(needs[peer] for peer in _PEERS)]
    verdict = verdict_of(any(high < target_low for _, _, high in below), all(low > target_high for _, low, _ in below))
    listed = ", ".join(f"{name} {'none' if need == math.inf else f'{need:g}'}" for name, need in needs.items())
    points += [point("target", overlap, target, target, target) for overlap in (overlaps[0], overlaps[-1])]
    repairs: list[dict[str, Any]] = [{"mechanism.preset": name} for name in ("blend", "anchored", "spot_check")]
    evidence = f"Least overlap that buys effort with a pay spread of {target:.2g}: {listed}."
    if fallback:
        evidence += (
            f" Not counted: overlap {', '.join(f'{o:g}' for o in fallback)}, where effort is bought mostly by "
            f"the fallback, {scenario.settings.mechanism.if_uninformative}, with no machine trained on the crowd."
        )
    return Finding(verdict, evidence, points, repairs)


def privacy(runner: Runner, scenario: Scenario) -> Finding:
    if scenario.game.labels_per_task == 1:
        return Finding("inconclusive", "With no overlap, no colleague answers the same task.")
    checks = runner.check_all("Measuring leaks", [scenario, _as_preset(scenario, "output_agreement")], "effort")
    (ours, our_error), (theirs, their_error) = (check.measurement.leak_bits for check in checks)
    critical = checks[0].critical
    margin = critical * math.hypot(our_error, their_error) + 1e-9
    points = [
        point("leak", name, bits, max(bits - critical * error, 0), bits + critical * error)
        for name, bits, error in ((_OURS, ours, our_error), ("a peer reference", theirs, their_error))
    ]
    evidence = f"A reference reveals {ours:.4f} bits of a colleague's answer; a peer reference reveals {theirs:.4f}."
    verdict = verdict_of(ours + margin < theirs, theirs > 1e-9 and ours >= theirs - 1e-9)
    return Finding(verdict, evidence, points, [{"mechanism.preset": "liu_chen"}])


def _as_preset(scenario: Scenario, name: str) -> Scenario:
    """The preset exactly, whatever --set did to the mechanism under test."""
    return scenario.changed({f"mechanism.{key}": value for key, value in asdict(PRESETS[name]).items()})


def _spread(effort: Check) -> Spread:
    prices = price_of_effort(effort)
    low, high, spread = prices["min_bonus_low"], prices["min_bonus_high"], prices["pay_spread"]
    if spread is None or low is None or high is None:
        return _NEVER
    # The error of a standard deviation, as if each round gave only one worker's score.
    error, deviation = effort.critical / math.sqrt(2 * effort.measurement.replications), effort.measurement.spread
    return spread, low * deviation / (1 + error), high * deviation * (1 + error)
