"""The answer of `basins`: where crowds end from random starts, and what tips them toward effort or away."""

from typing import TYPE_CHECKING, cast

from simulator.report.story import ShownRow, Story
from simulator.report.words.phrases import cell, classes_of, counted, doing, mix_in_words, short
from simulator.store.result import Result
from simulator.summaries.basins import BasinsSummary, Coalition, EndRow, MixedPlace, PresetBasins, TippingPoint

if TYPE_CHECKING:
    import pandas as pd

# A sentence that lists more mixes than this is hard to take in.
_MOST_PLACES = 3


def story(result: Result) -> Story:
    summary = cast(BasinsSummary, result.summary)
    ends: list[EndRow] = result.tables["ends"].to_dict("records")
    paragraphs = [_paragraph(summary, end) for end in ends if end["end"] == "effort"]
    table = [_shown_row(end, result.tables["basins"]) for end in ends if end["starts"] > 0]
    return Story(paragraphs, table)


def _paragraph(summary: BasinsSummary, effort: EndRow) -> str:
    """All that is said of one preset. It opens with the share of starts that end in effort."""
    basins = summary["presets"][effort["preset"]]
    starts = counted(summary["starts"], "random start")
    sentences = [f"Under {effort['preset']}, {effort['share']:.0%} of {starts} end in effort ({_interval(effort)})."]
    if "mixes" in basins:
        sentences += _mixed_ends_by_place(basins["mixes"])
    else:
        sentences += _mixed_ends_by_name(basins, summary["starts"])
    sentences.append(_tipping(summary, basins["tipping"]["shirk"]))
    sentences.append(_coalition(summary, basins["coalition"]))
    return " ".join(sentences)


def _interval(end: EndRow) -> str:
    return f"{end['share_low']:.0%} to {end['share_high']:.0%}"


def _mixed_ends_by_place(places: list[MixedPlace]) -> list[str]:
    resting = [place for place in places if place["converged"]]
    hovering = [place for place in places if not place["converged"]]
    sentences = []
    if resting:
        sentences.append(_runs_near(resting, "came to rest in a mix, near"))
    if hovering:
        sentences.append(_runs_near(hovering, "did not settle, and hovered near"))
    return sentences


def _runs_near(places: list[MixedPlace], what_they_did: str) -> str:
    runs = sum(place["starts"] for place in places)
    if len(places) == 1:
        mixes = [mix_in_words(places[0]["near"])]
    else:
        mixes = [f"{mix_in_words(place['near'])} ({place['starts']})" for place in places]
    return f"{counted(runs, 'run')} {what_they_did} {_first_places(mixes)}."


def _mixed_ends_by_name(basins: PresetBasins, starts: int) -> list[str]:
    """The oldest folders record which strategies make up each mixed end, but not their shares."""
    mixes = [f"{short(name).replace(' + ', ' with ')} ({runs})" for name, runs in basins["mixed_ends"].items()]
    unsettled = starts - basins["outcomes"].get("converged", 0)
    sentences = []
    if mixes:
        sentences.append(f"Mixed ends: {_first_places(mixes)}.")
    if unsettled > 0:
        sentences.append(f"{unsettled} had not converged.")
    return sentences


def _first_places(mixes: list[str]) -> str:
    listed = "; ".join(mixes[:_MOST_PLACES])
    if len(mixes) > _MOST_PLACES:
        return f"{listed}; and others"
    return listed


def _tipping(summary: BasinsSummary, from_shirking: TippingPoint) -> str:
    share = from_shirking["share"]
    if share == 0:
        return "Workers who shirk turn to effort even when nobody else makes one."
    if share is not None:
        return f"With {share:.0%} of workers making an effort, those who shirk are pulled in."
    hardest_group = from_shirking.get("hardest_group")
    if hardest_group and _has_several_free_groups(summary):
        return f"No share of effort pulls in all who shirk: the group {hardest_group} holds out."
    return "No share of effort pulls in workers who shirk."


def _coalition(summary: BasinsSummary, coalition: Coalition | None) -> str:
    if coalition is None:
        return "No coalition is shown to gain by leaving effort."
    who = f"A coalition of {coalition['size']} of {summary['free_workers']}"
    deviation = doing(coalition["strategy"], len(classes_of(summary)))
    gain = f"{cell(coalition['gain'], 2)} a label by {deviation}"
    if "members" in coalition and _has_several_free_groups(summary):
        return f"{who} ({coalition['members']}) gains at least {gain}."
    return f"{who} gains {gain}."


def _has_several_free_groups(summary: BasinsSummary) -> bool:
    free_groups = [group for group in summary["settings"]["workers"] if not group.get("plays")]
    return len(free_groups) > 1


def _shown_row(end: EndRow, runs: "pd.DataFrame") -> ShownRow:
    name = _mixed_end(runs, end["preset"]) if end["end"] == "mixed" else short(end["end"])
    return {"preset": end["preset"], "end": name, "share": f"{end['share']:.0%}", "interval": _interval(end)}


def _mixed_end(runs: "pd.DataFrame", preset: str) -> str:
    """The word "mixed", with those runs' mean share of effort and how many of them had not converged."""
    mixed = runs[(runs["preset"] == preset) & (runs["end"] == "mixed")]
    # The oldest folders record only the last round's shares.
    effort_shares = mixed.get("hover_effort", mixed["share_effort"])
    description = f"mixed, about {effort_shares.mean():.0%} effort"
    unsettled = (mixed["outcome"] != "converged").sum()
    if unsettled:
        description += f" ({unsettled} unsettled)"
    return description
