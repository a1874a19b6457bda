"""What the summary of `claims` holds."""

from typing import NotRequired

from simulator.summaries.common import BonusBounds, ScenarioSummary


class ClaimsSummary(ScenarioSummary):
    # For each preset and then each claim, the verdict: supported, refuted or inconclusive.
    claims: dict[str, dict[str, str]]
    # For each preset and then each claim about equilibria, the bonuses that buy effort and support the claim.
    bonuses: NotRequired[dict[str, dict[str, BonusBounds]]]
