"""The answer of `claims`: which of the talk's claims each preset supports, and on what evidence."""

from typing import cast

from simulator.report.story import Story
from simulator.report.words.phrases import bonuses
from simulator.store.result import Result
from simulator.summaries.claims import ClaimsSummary
from simulator.summaries.common import BonusBounds

_NOTE = "The talk leaves details open, so each verdict is about the mechanism as rebuilt here, on this scenario."


def story(result: Result) -> Story:
    summary = cast(ClaimsSummary, result.summary)
    paragraphs = [_paragraph(summary, preset) for preset in summary["claims"]]

    columns = ["claim", "verdict", "evidence"]
    if len(summary["claims"]) > 1:
        columns.insert(0, "preset")
    table = result.tables["claims"][columns].to_dict("records")
    for row in table:
        row["claim"] = _in_words(row["claim"])
    return Story(paragraphs, table, [_NOTE])


def _paragraph(summary: ClaimsSummary, preset: str) -> str:
    verdicts = summary["claims"][preset]
    supported = _claims_judged("supported", verdicts)
    sentences = [f"Under {preset}, {len(supported)} of the {len(verdicts)} claims are supported."]
    if refuted := _claims_judged("refuted", verdicts):
        sentences.append(f"Refuted: {'; '.join(refuted)}.")
    if inconclusive := _claims_judged("inconclusive", verdicts):
        sentences.append(f"Inconclusive: {'; '.join(inconclusive)}.")
    if "bonuses" in summary:
        sentences.append(_supporting_bonuses(summary["bonuses"][preset]))
    return " ".join(sentences)


def _claims_judged(wanted: str, verdicts: dict[str, str]) -> list[str]:
    return [_in_words(claim) for claim, verdict in verdicts.items() if verdict == wanted]


def _in_words(claim: str) -> str:
    return claim.replace("_", " ")


def _supporting_bonuses(bounds_by_claim: dict[str, BonusBounds]) -> str:
    """The bonuses that buy effort, and which of those support each other claim about equilibria."""
    buying_effort = bounds_by_claim["effort_is_equilibrium"]
    if not buying_effort:
        return "No bonus is shown to buy effort."
    parts = []
    for claim, bounds in bounds_by_claim.items():
        if claim != "effort_is_equilibrium":
            supporting = "all" if bounds == buying_effort else bonuses(bounds)
            parts.append(f"“{_in_words(claim)}”: {supporting}")
    return f"Bonuses that buy effort: {bonuses(buying_effort)}. Those of them that support {'; '.join(parts)}."
