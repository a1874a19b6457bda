"""The answer of `compare`: which mechanisms buy effort, what a task then costs, and what else holds under each."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from simulator.report.story import NextStep, Section, ShownRow, Story
from simulator.report.words.mechanisms import describe_mechanism
from simulator.report.words.next_steps import on_same_scenario
from simulator.report.words.phrases import CONSTANT, cell, counted, first_few, money, series, short
from simulator.report.words.setup import WHAT_IS_AN_EQUILIBRIUM, setup_section, what_verdicts_cover
from simulator.report.words.strategies import effects_on_labels, strategies_section
from simulator.store.result import Result
from simulator.summaries.compare import CompareSummary

_ROUNDING = 1e-7  # the tables keep eight digits, so costs that differ by a smaller share are equal


class _Cost(NamedTuple):
    """What a task costs, with its interval. All are NaN where no bonus is shown to buy effort."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class _Preset:
    """What the words need from a row of comparison.csv. A figure that is missing there is NaN."""

    name: str
    verdicts: dict[str, str]  # on each profile
    bonus_used: float
    min_pay: float
    gold: int
    labels_per_task: float
    cost: _Cost
    cost_with_threshold: _Cost

    @property
    def buys_effort(self) -> bool:
        return not math.isnan(self.min_pay)

    @property
    def rival_verdicts(self) -> dict[str, str]:
        """The verdicts on the profiles other than effort."""
        return {profile: verdict for profile, verdict in self.verdicts.items() if profile != "effort"}


def story(result: Result) -> Story:
    summary = cast(CompareSummary, result.summary)
    presets = [_preset(row) for row in result.tables["comparison"].to_dict("records")]
    presets.sort(key=lambda preset: preset.cost.value if preset.buys_effort else math.inf)
    sections = [
        setup_section(summary, with_rule=False, more=[_how_they_are_compared(summary)]),
        _reason(summary, presets),
        _rivals(presets),
        _descriptions(summary, presets),
        strategies_section(result.tables["payoffs"]["strategy"].unique()),
    ]
    table = [_shown_row(preset) for preset in presets]
    return Story(_answer(summary, presets), table, sections=sections, next_step=_next_step(summary, presets[0]))


def _preset(row: dict[str, Any]) -> _Preset:
    verdict_columns = [column for column in row if column.startswith("verdict_")]
    if "cost_per_task" in row:
        cost = _cost(row, "cost_per_task")
    else:
        # Older folders put no price on gold.
        cost = _Cost(*(pay * row["labels_per_task"] for pay in _cost(row, "min_pay")))
    return _Preset(
        name=row["preset"],
        verdicts={column.removeprefix("verdict_"): row[column] for column in verdict_columns},
        bonus_used=row["bonus_used"],
        min_pay=_number(row["min_pay"]),
        gold=row["gold"],
        labels_per_task=row["labels_per_task"],
        cost=cost,
        cost_with_threshold=_cost(row, "cost_per_task_threshold"),
    )


def _cost(row: dict[str, Any], column: str) -> _Cost:
    value = row.get(column)
    return _Cost(_number(value), _number(row.get(f"{column}_low", value)), _number(row.get(f"{column}_high", value)))


def _number(value: float | None) -> float:
    return math.nan if value is None else value


def _answer(summary: CompareSummary, presets: list[_Preset]) -> list[str]:
    buying = [preset for preset in presets if preset.buys_effort]
    tally = f"Effort can be bought under {len(buying)} of {counted(len(presets), 'mechanism')}."
    cheapest = _cheapest({preset.name: preset.cost for preset in presets})
    if cheapest is None:
        paragraphs = [f"{tally} Under each, some switch gains or is too close to call."]
    else:
        paragraphs = [f"{tally} The {cheapest}."]
    if cheapest := _cheapest({preset.name: preset.cost_with_threshold for preset in presets}):
        paragraphs.append(f"With a threshold, which pays only for a score above guessing, the {cheapest}.")
    return [*paragraphs, *_exceptions(presets), *_effects_of_the_search(summary), what_verdicts_cover(summary)]


def _effects_of_the_search(summary: CompareSummary) -> list[str]:
    presets_by_effect: dict[str, list[str]] = {}
    for preset, found in summary["presets"].items():
        if effect := found.get("searched_effect"):
            presets_by_effect.setdefault(effect, []).append(preset)
    return effects_on_labels(
        {effect: f"under {series(first_few(names))}" for effect, names in presets_by_effect.items()}
    )


def _exceptions(presets: list[_Preset]) -> list[str]:
    """A least bonus leaves out noise and the tolerance, and a verdict does not, so the two can point different ways."""
    judged = [preset for preset in presets if "effort" in preset.verdicts]
    doubtful = [preset.name for preset in judged if preset.buys_effort and preset.verdicts["effort"] != "holds"]
    tolerated = [preset.name for preset in judged if not preset.buys_effort and preset.verdicts["effort"] == "holds"]
    sentences = []
    if doubtful:
        sentences.append(f"At twice the least bonus, effort is not shown to hold under {series(first_few(doubtful))}.")
    if tolerated:
        sentences.append(f"Under {series(first_few(tolerated))}, effort has no price but holds within the tolerance.")
    return sentences


def _cheapest(costs: dict[str, _Cost]) -> str | None:
    """Words that follow "the". Every preset whose interval reaches that of the cheapest ties with it."""
    known = {name: cost for name, cost in costs.items() if not math.isnan(cost.value)}
    if not known:
        return None
    in_order = sorted(known, key=lambda name: known[name].value)
    least = known[in_order[0]]
    tied = [name for name in in_order if known[name].low <= least.high * (1 + _ROUNDING)]
    if len(tied) == 1:
        return f"cheapest is {tied[0]}, at {money(least.value)} a task"
    return f"cheapest are {series(first_few(tied))}, which tie within noise, from {money(least.value)} a task"


def _shown_row(preset: _Preset) -> ShownRow:
    return {
        "mechanism": preset.name,
        "task cost": money(preset.cost.value),
        "with threshold": money(preset.cost_with_threshold.value),
        "other equilibria (? unsure)": _equilibria(preset.rival_verdicts),
    }


def _equilibria(verdicts: dict[str, str]) -> str:
    """The profiles that do not fail, with a question mark after each that is too close to call."""
    standing = {profile: verdict for profile, verdict in verdicts.items() if verdict != "fails"}

    # There is a constant answer for every class, so several of them share one entry.
    constants = [profile for profile in standing if profile.startswith(CONSTANT)]
    if len(constants) > 1:
        all_hold = all(standing[profile] == "holds" for profile in constants)
        standing = {profile: verdict for profile, verdict in standing.items() if profile not in constants}
        standing["one answer"] = "holds" if all_hold else "inconclusive"

    names = [short(profile) if verdict == "holds" else f"{short(profile)}?" for profile, verdict in standing.items()]
    if names:
        return ", ".join(names)
    return "none" if verdicts else "not checked"


def _how_they_are_compared(summary: CompareSummary) -> str:
    return (
        f"A mechanism is a rule that gives each worker a score. The {len(summary['presets'])} here were tried on "
        "the same tasks and workers. Their scores differ in scale, so each gets its own bonus in place of that one."
    )


def _reason(summary: CompareSummary, presets: list[_Preset]) -> Section:
    cost_of_task = (
        "A mechanism buys effort if some bonus makes effort an equilibrium. The least such bonus fixes the least pay "
        "for a label, counted so that the worst score earns nothing. A task costs that pay on each of its labels, "
        "including those on gold, which is test tasks whose answers the requester knows."
    )
    if "gold_cost" in summary:
        cost_of_task += (
            f" Learning each of those answers is priced at {money(summary['gold_cost'])}, and is shared among the "
            f"tasks. Effort itself costs {money(summary['effort_cost'])} a label, which no mechanism can go below."
        )
    threshold = (
        "Much of that pay would go to a worker who only guessed. A threshold at the score of guessing saves that part "
        "(mechanism.threshold: guess), but pay then varies more, and weak but honest workers earn little. A dash "
        "means that no such threshold can be announced beforehand, or that no bonus is shown to buy effort."
    )
    rows: list[ShownRow] = [
        {
            "mechanism": preset.name,
            "least pay a label": money(preset.min_pay),
            "labels a task": cell(preset.labels_per_task),
            "gold tasks": preset.gold,
            "cost of a task": money(preset.cost.value),
            "its interval": f"{money(preset.cost.low)} to {money(preset.cost.high)}" if preset.buys_effort else None,
            "with threshold": money(preset.cost_with_threshold.value),
        }
        for preset in presets
    ]
    ties = "Two mechanisms tie where the intervals of their costs overlap."
    return Section("What a task costs, and why", [WHAT_IS_AN_EQUILIBRIUM, cost_of_task, threshold, ties], rows)


def _rivals(presets: list[_Preset]) -> Section:
    how_judged = (
        "A cheap mechanism is risky if a crowd can also settle on not trying. The table at the top lists the other "
        "ways of working that are equilibria at twice the mechanism's least bonus, or at the scenario's own where "
        "there is no such bonus. They were not checked with the added threshold. A question mark means too close to "
        "call, and “one answer” means that everyone gives the same answer to every task."
    )
    buying = [preset for preset in presets if preset.buys_effort]
    unrivalled = [preset.name for preset in buying if set(preset.rival_verdicts.values()) == {"fails"}]
    if unrivalled:
        finding = f"Every other way of working that was checked fails under {series(unrivalled)}."
    elif presets[0].rival_verdicts:
        finding = "No mechanism here both buys effort and is shown to rule out all the other ways of working."
    else:
        finding = "The scenario asks for no other way of working to be checked (equilibrium.profiles)."
    return Section("What else a crowd could settle on", [how_judged, finding])


def _descriptions(summary: CompareSummary, presets: list[_Preset]) -> Section:
    rows: list[ShownRow] = []
    for preset in presets:
        settings = {**summary["presets"][preset.name], "preset": preset.name}
        rows.append({"mechanism": preset.name, "how it pays": describe_mechanism(settings)})
    return Section("What the mechanisms' names mean", [], rows)


def _next_step(summary: CompareSummary, cheapest: _Preset) -> NextStep | None:
    if not cheapest.buys_effort:
        return on_same_scenario(summary, "see which switch tempts a worker", "run")
    overrides = [f"mechanism.preset={cheapest.name}", f"mechanism.bonus={cheapest.bonus_used:.3g}"]
    return on_same_scenario(summary, f"look closely at {cheapest.name}", "run", overrides)
