"""The answer of `basins`: where crowds end from random starts, and what tips them toward effort or away."""

from typing import TYPE_CHECKING, cast

from simulator.report.story import Section, ShownRow, Story
from simulator.report.words.mechanisms import describe_preset
from simulator.report.words.next_steps import on_same_scenario
from simulator.report.words.phrases import classes_of, counted, doing, first_few, mix_in_words, money, series, short
from simulator.report.words.setup import setup_section, what_verdicts_cover
from simulator.report.words.strategies import strategies_section
from simulator.store.result import Result
from simulator.summaries.basins import BasinsSummary, Coalition, EndRow, MixedPlace, PresetBasins, TippingPoint

if TYPE_CHECKING:
    import pandas as pd

# A sentence that lists more mixes than this is hard to take in.
_MOST_PLACES = 3

_HOW_WORKERS_REVISE = {
    "best_response": "switch to whatever would have paid best in that round",
    "fictitious_play": "switch to whatever would have paid best over all the rounds so far",
    "hedge": "draw a strategy, favouring those that would have paid well so far",
    "imitation": "look at another worker, and may copy one who earns more",
}
_WHAT_IS_A_TIPPING_POINT = (
    "Suppose that some workers make an effort and the rest all shirk. The tipping point is the least share of effort "
    "from which effort is the best choice for those others, so that the whole crowd is pulled in. The table asks the "
    "same where the rest play another strategy."
)
_WHAT_IS_A_COALITION = (
    "An equilibrium is proof only against one worker who switches alone. A coalition is a set of workers who agree to "
    "switch to one other strategy together, while the rest keep making an effort. It counts only if every member "
    "surely earns more than before. Coalitions that split among several strategies were not tried."
)


def story(result: Result) -> Story:
    summary = cast(BasinsSummary, result.summary)
    ends: list[EndRow] = result.tables["ends"].to_dict("records")
    in_effort = [end for end in ends if end["end"] == "effort"]
    every_end = [_row_of_end(end, result.tables["basins"]) for end in ends if end["starts"] > 0]

    if len(in_effort) == 1:
        answer = _answer_for_one_preset(summary, in_effort[0])
        table = [{heading: value for heading, value in row.items() if heading != "preset"} for row in every_end]
    else:
        answer = [_answer_for_several_presets(summary, in_effort)]
        table = [_row_of_preset(summary, end) for end in in_effort]
    sections = [
        _setup(summary),
        _ends_section(summary, in_effort, every_end),
        _tipping_section(summary),
        _coalition_section(summary),
        strategies_section(end["end"] for end in ends if end["end"] != "mixed"),
    ]
    best = max(in_effort, key=lambda end: end["share"])["preset"]
    overrides = [] if best == summary["settings"]["mechanism"]["preset"] else [f"mechanism.preset={best}"]
    next_step = on_same_scenario(summary, f"list the equilibria under {best}", "equilibria", overrides)
    return Story([*answer, what_verdicts_cover(summary)], table, sections=sections, next_step=next_step)


# The answer


def _answer_for_one_preset(summary: BasinsSummary, in_effort: EndRow) -> list[str]:
    basins = summary["presets"][in_effort["preset"]]
    tipping = _tipping(summary, basins["tipping"]["shirk"])
    return [_share_in_effort(summary, in_effort), f"{tipping} {_coalition(summary, basins['coalition'])}"]


def _share_in_effort(summary: BasinsSummary, in_effort: EndRow) -> str:
    starts = counted(summary["starts"], "random start")
    return (
        f"Under {in_effort['preset']}, {in_effort['share']:.0%} of {starts} end in effort "
        f"(the interval is {_interval(in_effort)})."
    )


def _answer_for_several_presets(summary: BasinsSummary, in_effort: list[EndRow]) -> str:
    starts = counted(summary["starts"], "random start")
    most = max(end["share"] for end in in_effort)
    fewest = min(end["share"] for end in in_effort)
    if most == fewest:
        return f"Under every mechanism, {most:.0%} of {starts} end in effort."

    def presets_at(share: float) -> str:
        return series(first_few([end["preset"] for end in in_effort if end["share"] == share]))

    return (
        f"The share of {starts} that end in effort runs from {fewest:.0%} under {presets_at(fewest)} "
        f"to {most:.0%} under {presets_at(most)}."
    )


def _row_of_preset(summary: BasinsSummary, in_effort: EndRow) -> ShownRow:
    basins = summary["presets"][in_effort["preset"]]
    coalition = basins["coalition"]
    return {
        "preset": in_effort["preset"],
        "ends in effort": f"{in_effort['share']:.0%}",
        "interval": _interval(in_effort),
        "effort that pulls in shirkers": _tipping_share(basins["tipping"]["shirk"]["share"]),
        "smallest coalition": f"{coalition['size']} of {summary['free_workers']}" if coalition else "none shown",
    }


def _row_of_end(end: EndRow, runs: "pd.DataFrame") -> ShownRow:
    name = _mixed_end(runs, end["preset"]) if end["end"] == "mixed" else short(end["end"])
    return {
        "preset": end["preset"],
        "the crowd ends in": name,
        "starts": f"{end['share']:.0%}",
        "interval": _interval(end),
    }


def _mixed_end(runs: "pd.DataFrame", preset: str) -> str:
    """Those runs' mean share of effort, and how many of them had not converged."""
    mixed = runs[(runs["preset"] == preset) & (runs["end"] == "mixed")]
    # The oldest folders record only the last round's shares.
    effort_shares = mixed.get("hover_effort", mixed["share_effort"])
    description = f"a mix with about {effort_shares.mean():.0%} effort"
    unsettled = (mixed["outcome"] != "converged").sum()
    if unsettled:
        description += f" ({unsettled} unsettled)"
    return description


def _interval(end: EndRow) -> str:
    return f"{end['share_low']:.0%} to {end['share_high']:.0%}"


# The set-up, and where crowds end


def _setup(summary: BasinsSummary) -> Section:
    presets = list(summary["presets"])
    if presets == [summary["settings"]["mechanism"]["preset"]]:
        return setup_section(summary)
    rules = [f"One pay rule tried is {preset}. {describe_preset(preset)}" for preset in presets]
    return setup_section(summary, with_rule=False, more=rules)


def _ends_section(summary: BasinsSummary, in_effort: list[EndRow], every_end: list[ShownRow]) -> Section:
    dynamics = summary["settings"]["dynamics"]
    how = _HOW_WORKERS_REVISE.get(dynamics["rule"], f"revise by the learning rule {dynamics['rule']}")
    paragraphs = [
        "Each start divides the workers among the strategies at random, so most starts have little effort. "
        f"After each round, {dynamics['revise']:.0%} of the workers {how}. A run lasts up to "
        f"{counted(dynamics['rounds'], 'round')}, and it ends in a strategy if 90% of the workers then play it."
    ]
    for end in in_effort:
        basins = summary["presets"][end["preset"]]
        if "mixes" in basins:
            mixed_ends = _mixed_ends_by_place(basins["mixes"])
        else:
            mixed_ends = _mixed_ends_by_name(basins, summary["starts"])
        paragraphs.append(" ".join([_share_in_effort(summary, end), *mixed_ends]))
    return Section("Where crowds end", paragraphs, every_end)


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
        mixes = [f"{mix_in_words(place['near'])} ({counted(place['starts'], 'run')})" for place in places]
    return f"{counted(runs, 'run')} {what_they_did} {_first_places(mixes)}."


def _mixed_ends_by_name(basins: PresetBasins, starts: int) -> list[str]:
    """The oldest folders record which strategies make up each mixed end, but not their shares."""
    mixes = [f"{short(name).replace(' + ', ' with ')} ({runs})" for name, runs in basins["mixed_ends"].items()]
    unsettled = starts - basins["outcomes"].get("converged", 0)
    sentences = []
    if mixes:
        sentences.append(f"The mixed ends are {_first_places(mixes)}.")
    if unsettled > 0:
        sentences.append(f"{counted(unsettled, 'run')} had not converged.")
    return sentences


def _first_places(mixes: list[str]) -> str:
    listed = "; ".join(mixes[:_MOST_PLACES])
    if len(mixes) > _MOST_PLACES:
        return f"{listed}; and others"
    return listed


# Tipping points and coalitions


def _tipping_section(summary: BasinsSummary) -> Section:
    rows: list[ShownRow] = [
        {"preset": preset, "the rest play": short(strategy), "effort that pulls them in": _tipping_share(tip["share"])}
        for preset, basins in summary["presets"].items()
        for strategy, tip in basins["tipping"].items()
    ]
    return Section("How much effort tips a crowd", [_WHAT_IS_A_TIPPING_POINT], rows)


def _tipping_share(share: float | None) -> str:
    if share is None:
        return "no share suffices"
    return f"{share:.0%}" if share else "none is needed"


def _tipping(summary: BasinsSummary, from_shirking: TippingPoint) -> str:
    share = from_shirking["share"]
    if share == 0:
        return "Workers who shirk turn to effort even when nobody else makes one."
    if share is not None:
        return f"Once {share:.0%} of workers make an effort, those who shirk are pulled in."
    hardest_group = from_shirking.get("hardest_group")
    if hardest_group and _has_several_free_groups(summary):
        return f"No share of effort pulls in all who shirk: the group {hardest_group} holds out."
    return "No share of effort pulls in workers who shirk."


def _coalition_section(summary: BasinsSummary) -> Section:
    paragraphs = [_WHAT_IS_A_COALITION]
    for preset, basins in summary["presets"].items():
        sentence = _coalition(summary, basins["coalition"])
        paragraphs.append(f"Under {preset}, {sentence[0].lower()}{sentence[1:]}")
    return Section("Whether workers gain by switching together", paragraphs)


def _coalition(summary: BasinsSummary, coalition: Coalition | None) -> str:
    if coalition is None:
        return "No coalition of workers is shown to gain by giving up effort together."
    who = f"A coalition of {coalition['size']} of the {summary['free_workers']} workers"
    deviation = doing(coalition["strategy"], len(classes_of(summary)))
    gain = f"{money(coalition['gain'])} a label each by {deviation}"
    if "members" in coalition and _has_several_free_groups(summary):
        return f"{who} ({coalition['members']}) gains at least {gain}."
    return f"{who} gains {gain}."


def _has_several_free_groups(summary: BasinsSummary) -> bool:
    free_groups = [group for group in summary["settings"]["workers"] if not group.get("plays")]
    return len(free_groups) > 1
