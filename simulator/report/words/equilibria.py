"""The answer of `equilibria`: whether effort is the only equilibrium, what the others are, and how sure that is."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from simulator import limits
from simulator.report.story import NextStep, ShownRow, Story
from simulator.report.words import private_costs
from simulator.report.words.phrases import CONSTANT, cell, counted, doing, first_few, series, short
from simulator.report.words.setup import setup_section, what_was_checked
from simulator.spelling import option
from simulator.store.result import Result
from simulator.summaries.equilibria import EquilibriaSummary, ThresholdsSummary

# The list must fit a screen and a figure, and inconclusive equilibria must not crowd out those that hold.
_MOST_LISTED = 14
_MOST_INCONCLUSIVE = 3

# A row of equilibria.csv or mixed.csv, whose columns depend on the game's groups and strategies.
_FileRow = Mapping[str, Any]
# How to write the numbers in the columns that begin with "count" and with "share".
_AMOUNT_FORMATS = {"count": ".0f", "share": ".0%"}


@dataclass(frozen=True)
class Listed:
    """An equilibrium as the report lists it: a mixed one, or the first of a family of pure ones."""

    row: _FileRow
    shares: dict[str, float]  # each strategy's share of the whole crowd
    who: str  # who plays what, such as "6 effort + 2 shirk"
    kind: str  # such as "pure, stable"
    is_unstable_mix: bool = False

    @property
    def holds(self) -> bool:
        return bool(self.row["verdict"] == "holds")


def story(result: Result) -> Story:
    if "private_costs" in result.summary:
        return _story_of_thresholds(cast(ThresholdsSummary, result.summary))
    summary = cast(EquilibriaSummary, result.summary)
    answer = [f"{_whether_effort_is_alone(summary)} {_tally(result)}", _bonuses_that_leave_only_effort(summary)]
    table = [
        _shown_row(number, equilibrium)
        for number, equilibrium in enumerate(listed(result), 1)
        if not equilibrium.is_unstable_mix
    ]
    notes = [_coverage(summary)]
    if len(table) < len(result.tables["equilibria"]) + len(result.tables["mixed"]):
        notes.append("equilibria.csv and mixed.csv list them all.")
    return Story(answer, table, notes)


def _story_of_thresholds(summary: ThresholdsSummary) -> Story:
    found = summary["private_costs"]
    checked = what_was_checked(summary["settings"], len(found["strategies"]))
    return Story(
        answer=[*private_costs.answer(found), checked],
        table=private_costs.table(found),
        sections=[setup_section(summary), private_costs.section(found)],
        next_step=NextStep("watch a crowd with these costs learn", "run", [Path("scenario.yaml")]),
    )


def listed(result: Result) -> list[Listed]:
    """The equilibria worth showing, in the order by which the table and the figures both number them."""
    summary = cast(EquilibriaSummary, result.summary)
    pure = result.tables["equilibria"]
    family_sizes = pure["family"].value_counts()
    first_of_each_family = pure.drop_duplicates("family").to_dict("records")
    equilibria = [_pure(summary, row, family_sizes[row["family"]]) for row in first_of_each_family]
    equilibria += [_mixed(summary, row) for row in result.tables["mixed"].to_dict("records")]

    holding = [equilibrium for equilibrium in equilibria if equilibrium.holds]
    inconclusive = [equilibrium for equilibrium in equilibria if not equilibrium.holds]
    chosen = holding + inconclusive[:_MOST_INCONCLUSIVE]
    # No crowd stays at an unstable mix, so those come last.
    chosen.sort(key=lambda equilibrium: equilibrium.is_unstable_mix)
    return chosen[:_MOST_LISTED]


def _pure(summary: EquilibriaSummary, row: _FileRow, family_size: int) -> Listed:
    workers = sum(summary["groups"].values())
    shares = {strategy: row[f"count_{strategy}"] / workers for strategy in summary["strategies"]}
    kind = "pure, stable" if row["stable"] else "pure, with ties"
    if family_size > 1:
        kind += f", one of a family of {family_size:,}"
    return Listed(row, shares, _who_plays_what(summary, row, "count"), kind)


def _mixed(summary: EquilibriaSummary, row: _FileRow) -> Listed:
    shares = {strategy: row[f"share_{strategy}"] for strategy in summary["strategies"]}
    kind = "mixed, stable" if row["stable"] else "mixed, unstable"
    if row["continuum"]:
        kind += ", one of a continuum"
    return Listed(row, shares, _who_plays_what(summary, row, "share"), kind, is_unstable_mix=not row["stable"])


def _who_plays_what(summary: EquilibriaSummary, row: _FileRow, unit: str) -> str:
    """`unit` is "count" for a pure equilibrium and "share" for a mixed one. Groups are named only if they differ."""
    if len(summary["groups"]) == 1:
        return _play_in_words(_amounts(summary, row, f"{unit}_"), unit)

    free_groups = [group for group in summary["groups"] if group not in summary["fixed"]]
    plays = {group: _amounts(summary, row, f"{unit}_{group}.") for group in free_groups}
    strategies_in_use = {strategy for amounts in plays.values() for strategy in amounts}
    if len(free_groups) == 1 or len(strategies_in_use) == 1:
        return _play_in_words(plays[free_groups[0]], unit)
    return "; ".join(f"{group}: {_play_in_words(plays[group], unit).removeprefix('all ')}" for group in free_groups)


def _amounts(summary: EquilibriaSummary, row: _FileRow, prefix: str) -> dict[str, float]:
    """The count or share of each strategy that is in use, from the columns that begin with this prefix."""
    return {strategy: row[prefix + strategy] for strategy in summary["strategies"] if row.get(prefix + strategy)}


def _play_in_words(amounts: dict[str, float], unit: str) -> str:
    if len(amounts) == 1:
        (strategy,) = amounts
        return f"all {short(strategy.replace(CONSTANT, 'say '))}"
    parts = [f"{amount:{_AMOUNT_FORMATS[unit]}} {short(strategy)}" for strategy, amount in amounts.items()]
    return " + ".join(first_few(parts))


def _shown_row(number: int, equilibrium: Listed) -> ShownRow:
    return {
        "#": number,
        "the crowd": equilibrium.who,
        "kind": equilibrium.kind if equilibrium.holds else f"{equilibrium.kind}; inconclusive",
        "pay": equilibrium.row["pay"],
        "accuracy": equilibrium.row["label_accuracy"],
    }


def _whether_effort_is_alone(summary: EquilibriaSummary) -> str:
    bonus = float(summary["settings"]["mechanism"]["bonus"])
    opening = f"At a bonus of {cell(bonus)}"
    effort = summary["effort"]
    if effort["verdict"] == "fails":
        gain = cell(effort["best_gain"], 2)
        deviation = doing(effort["best_response"], len(summary["classes"]))
        return f"{opening}, effort is not an equilibrium: a worker gains {gain} a label by {deviation}."
    if effort["verdict"] == "inconclusive":
        return f"{opening}, whether effort is an equilibrium is too close to call."
    if summary["only_effort"] == "holds":
        return f"{opening}, effort is {_the_only_equilibrium(summary)}."
    if summary["only_effort"] == "fails":
        return f"{opening}, effort is an equilibrium, but not the only one."
    return f"{opening}, effort is an equilibrium, and others are too close to call."


def _the_only_equilibrium(summary: EquilibriaSummary) -> str:
    """A search may have missed an equilibrium, so it can speak only of those that it found."""
    if summary["coverage"] == "exhaustive":
        return "the only equilibrium"
    return "the only equilibrium found"


def _tally(result: Result) -> str:
    verdicts = list(result.tables["equilibria"]["verdict"])
    holding = verdicts.count("holds")
    inconclusive = verdicts.count("inconclusive")
    of_pure = "1 pure profile holds" if holding == 1 else f"{counted(holding, 'pure profile')} hold"
    if inconclusive:
        verb = "is" if inconclusive == 1 else "are"
        of_pure += f" and {inconclusive:,} {verb} inconclusive"

    mixed = result.tables["mixed"]
    if mixed.empty:
        return f"{of_pure}. No mixed equilibrium was found."
    stable = int(mixed["stable"].sum())
    return f"{of_pure}. Mixed equilibria: {stable} stable and {len(mixed) - stable} unstable."


def _bonuses_that_leave_only_effort(summary: EquilibriaSummary) -> str:
    low = summary["unique_bonus"]
    high = summary["unique_bonus_to"]
    if low is None:
        return "No bonus is shown to make effort the only equilibrium."
    opening = f"Effort is {_the_only_equilibrium(summary)} at bonuses"
    if high is None:
        return f"{opening} above {cell(float(low))}."
    return f"{opening} between {cell(float(low))} and {cell(float(high))}."


def _coverage(summary: EquilibriaSummary) -> str:
    total = summary["profiles_total"]
    if summary["coverage"] == "exhaustive":
        return f"Every one of the {total:,} pure profiles was covered."

    whole = f"the {total:,}" if total else "countless"
    covered = f"{summary['profiles_covered']:,} of {whole} pure profiles"
    if summary["coverage"] == "dominant":
        return f"Effort is dominant in all that were tried, which is {covered}. That it is in the rest is inferred."

    sentences = [f"This was a search of {covered}, so it may have missed some."]
    if total and total <= limits.REPEATS:
        sentences.append(f"{option('exhaustive', True)} covers them all.")
    if summary["ruled_out"]:
        sentences.append(f"Ruled out, as dominated wherever tried: {_ruled_out(summary)}.")
    return " ".join(sentences)


def _ruled_out(summary: EquilibriaSummary) -> str:
    parts = []
    for group, strategies in summary["ruled_out"].items():
        part = series(short(strategy) for strategy in strategies)
        if len(summary["groups"]) > 1:
            part += f" for {group}"
        parts.append(part)
    return "; ".join(parts)
