"""The claim that a worker's reference reveals less of a colleague's answer than a peer reference does."""

import math

from simulator.runner import Runner
from simulator.scenario.scenario import Scenario
from simulator.studies.claims.finding import NEGLIGIBLE, Finding, Point, other_presets, verdict_of
from simulator.studies.presets import keys_of_preset


def privacy(runner: Runner, scenario: Scenario) -> Finding:
    if scenario.game.labels_per_task == 1:
        return Finding("inconclusive", "With no overlap, no colleague answers the same task.")
    with_peers = scenario.changed(keys_of_preset("output_agreement"))
    check, peer_check = runner.check_all("Measuring leaks", [scenario, with_peers], "effort")
    leak, leak_error = check.measurement.leak_bits
    peer_leak, peer_leak_error = peer_check.measurement.leak_bits

    margin = check.critical * math.hypot(leak_error, peer_leak_error) + NEGLIGIBLE
    leaks_less = leak + margin < peer_leak
    # Where even a peer reference leaks nothing, as among workers who never err, there is nothing to improve on.
    leaks_no_less = peer_leak > NEGLIGIBLE and leak >= peer_leak - NEGLIGIBLE
    evidence = f"A reference reveals {leak:.4f} bits of a colleague's answer; a peer reference reveals {peer_leak:.4f}."
    return Finding(
        verdict_of(supported=leaks_less, refuted=leaks_no_less),
        evidence,
        points=[
            _leak_point("this mechanism", leak, check.critical * leak_error),
            _leak_point("a peer reference", peer_leak, check.critical * peer_leak_error),
        ],
        repairs=other_presets("liu_chen"),
    )


def _leak_point(case: str, bits: float, margin: float) -> Point:
    return Point("leak", case, bits, max(bits - margin, 0), bits + margin)
