"""The answer of `claims`: which of the talk's claims each preset supports, and on what evidence."""

from typing import cast

from simulator.report.story import Section, ShownRow, Story
from simulator.report.words.mechanisms import describe_mechanism, describe_preset
from simulator.report.words.next_steps import on_same_scenario
from simulator.report.words.phrases import bonuses, series
from simulator.report.words.setup import WHAT_IS_AN_EQUILIBRIUM, setup_section, what_verdicts_cover
from simulator.report.words.strategies import strategies_section
from simulator.store.result import Result
from simulator.summaries.claims import ClaimsSummary

_CLAIMS = {
    "unbiased_classifier": "noisy labels can train an unbiased model",
    "effort_is_equilibrium": "effort is an equilibrium",
    "less_redundancy": "fewer tasks need a second label",
    "uninformative_is_not_equilibrium": "guessing is no equilibrium",
    "permutation_is_not_equilibrium": "flipping answers is no equilibrium",
    "no_distribution_knowledge": "error rates need not be known",
    "privacy": "colleagues' answers stay more private",
}
_THE_TALK = (
    "Liu and Chen proposed to pay each worker for agreeing with a model that is trained on the other workers' labels, "
    "and made seven claims for that. Their talk leaves details open, so each verdict is about the mechanism as it is "
    "rebuilt here, on this scenario and at its bonus."
)
_TERMS = (
    "In the evidence, a deviation is one worker's switch to another strategy, and its gain is per label, with its "
    "interval in brackets. Overlap is the share of tasks that get more than one label, and the spread of pay is its "
    "standard deviation. A reference is what an answer is compared with. The rate p₊ is how often a positive task is "
    "labelled negative, and p₋ is the reverse. The prior is the share of tasks that are positive. A repair is a change "
    "of settings under which a refuted claim is supported."
)
_MOST_PRESETS_SIDE_BY_SIDE = 2  # a terminal has room for no more columns of verdicts


def story(result: Result) -> Story:
    summary = cast(ClaimsSummary, result.summary)
    presets = list(summary["claims"])
    sections = [
        _setup(summary),
        Section("The reason for each verdict", [_THE_TALK, WHAT_IS_AN_EQUILIBRIUM, _TERMS], _evidence(result)),
    ]
    if "bonuses" in summary:
        sections.append(_bonus_section(summary))
    if "strategies" in summary:
        sections.append(strategies_section(summary["strategies"]))

    if len(presets) <= _MOST_PRESETS_SIDE_BY_SIDE:
        tallies = [_tally(summary, preset) for preset in presets]
        table = _row_for_each_claim(summary)
    else:
        tallies = [_tally_of_presets(summary)]
        table = _row_for_each_preset(summary)
    next_step = on_same_scenario(summary, "see how other mechanisms do on this scenario", "compare")
    return Story([*tallies, what_verdicts_cover(summary)], table, sections=sections, next_step=next_step)


def _setup(summary: ClaimsSummary) -> Section:
    mechanism = summary["settings"]["mechanism"]
    if list(summary["claims"]) == [mechanism["preset"]]:
        return setup_section(summary)
    rules = []
    for preset in summary["claims"]:
        description = describe_mechanism(mechanism) if preset == mechanism["preset"] else describe_preset(preset)
        rules.append(f"One pay rule that was tested is {preset}. {description}")
    return setup_section(summary, with_rule=False, more=rules)


def _judged(wanted: str, verdicts: dict[str, str]) -> list[str]:
    return [claim for claim, verdict in verdicts.items() if verdict == wanted]


def _tally(summary: ClaimsSummary, preset: str) -> str:
    verdicts = summary["claims"][preset]
    counts = [f"supports {len(_judged('supported', verdicts))} of Liu and Chen's {len(verdicts)} claims"]
    if refuted := _judged("refuted", verdicts):
        counts.append(f"refutes {len(refuted)}")
    if inconclusive := _judged("inconclusive", verdicts):
        counts.append(f"leaves {len(inconclusive)} inconclusive")
    return f"Under {preset}, this scenario {series(counts)}."


def _tally_of_presets(summary: ClaimsSummary) -> str:
    by_preset = summary["claims"]
    flawless = [preset for preset, verdicts in by_preset.items() if set(verdicts.values()) == {"supported"}]
    return f"This scenario supports all of Liu and Chen's claims under {len(flawless)} of {len(by_preset)} mechanisms."


def _row_for_each_claim(summary: ClaimsSummary) -> list[ShownRow]:
    rows: dict[str, ShownRow] = {}
    for preset, verdicts in summary["claims"].items():
        for claim, verdict in verdicts.items():
            row = rows.setdefault(claim, {"the claim that": _CLAIMS[claim]})
            row[preset] = verdict
    return list(rows.values())


def _row_for_each_preset(summary: ClaimsSummary) -> list[ShownRow]:
    return [
        {
            "mechanism": preset,
            "supported": len(_judged("supported", verdicts)),
            "inconclusive": len(_judged("inconclusive", verdicts)),
            "refuted": "; ".join(_CLAIMS[claim] for claim in _judged("refuted", verdicts)) or "none",
        }
        for preset, verdicts in summary["claims"].items()
    ]


def _evidence(result: Result) -> list[ShownRow]:
    return [
        {
            "mechanism": row["preset"],
            "the claim that": _CLAIMS[row["claim"]],
            "verdict": row["verdict"],
            "evidence": row["evidence"],
        }
        for row in result.tables["claims"].to_dict("records")
    ]


def _bonus_section(summary: ClaimsSummary) -> Section:
    explanation = (
        "The three claims about equilibria depend on the bonus. At the bonuses below, effort is shown to hold and the "
        "claim is supported. At any other, one of the two either fails or is too close to call."
    )
    rows: list[ShownRow] = [
        {"mechanism": preset, "the claim that": _CLAIMS[claim], "bonuses": bonuses(bounds)}
        for preset, by_claim in summary["bonuses"].items()
        for claim, bounds in by_claim.items()
    ]
    return Section("What another bonus would change", [explanation], rows)
