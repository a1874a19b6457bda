"""The answer of `compare`: which mechanisms buy effort, at what price, and what else holds under each."""

import math
from dataclasses import dataclass

from simulator.report.story import ShownRow, Story
from simulator.report.words.phrases import CONSTANT, cell, counted, series, short
from simulator.store.result import Result


@dataclass(frozen=True)
class _Preset:
    """What the words need from a row of comparison.csv. A figure that is missing there is NaN."""

    name: str
    verdicts: dict[str, str]  # on each profile
    min_pay: float
    pay_spread: float
    leak_bits: float
    gold: int
    labels_per_task: float

    @property
    def buys_effort(self) -> bool:
        return not math.isnan(self.min_pay)

    @property
    def rival_verdicts(self) -> list[str]:
        """The verdicts on the profiles other than effort."""
        return [verdict for profile, verdict in self.verdicts.items() if profile != "effort"]


def story(result: Result) -> Story:
    presets = _cheapest_first(result)
    return Story([_answer(presets)], [_shown_row(preset) for preset in presets], [_note(presets)])


def _cheapest_first(result: Result) -> list[_Preset]:
    comparison = result.tables["comparison"].sort_values("min_pay", kind="stable")
    profiles = [column.removeprefix("verdict_") for column in comparison if column.startswith("verdict_")]
    return [
        _Preset(
            name=row["preset"],
            verdicts={profile: row[f"verdict_{profile}"] for profile in profiles},
            min_pay=row["min_pay"],
            pay_spread=row["pay_spread"],
            leak_bits=row["leak_bits"],
            gold=row["gold"],
            labels_per_task=row["labels_per_task"],
        )
        for row in comparison.to_dict("records")
    ]


def _answer(presets: list[_Preset]) -> str:
    buying = [preset for preset in presets if preset.buys_effort]
    tally = f"Effort can be bought under {len(buying)} of {counted(len(presets), 'mechanism')}."
    if not buying:
        return f"{tally} Under each, some deviation gains or is too close to call at every bonus."

    cheapest = buying[0]
    steadiest = min(buying, key=lambda preset: preset.pay_spread)
    sentences = [
        tally,
        f"The cheapest is {cheapest.name} at {cell(cheapest.min_pay)} a label; "
        f"pay is steadiest under {steadiest.name}.",
    ]
    rivals_were_checked = bool(cheapest.rival_verdicts)
    if rivals_were_checked:
        sentences.append(_where_rivals_fail(buying))
    return " ".join(sentences)


def _where_rivals_fail(presets: list[_Preset]) -> str:
    unrivalled = [preset.name for preset in presets if set(preset.rival_verdicts) == {"fails"}]
    if unrivalled:
        return f"Every other profile checked fails under {series(unrivalled)}."
    return "Under none are all the other profiles shown to fail."


def _shown_row(preset: _Preset) -> ShownRow:
    return {
        "preset": preset.name,
        "least pay": preset.min_pay,
        "spread": preset.pay_spread,
        "leak": "–" if math.isnan(preset.leak_bits) else f"{preset.leak_bits:.3f}",
        "gold": preset.gold,
        "equilibria": _equilibria(preset.verdicts),
    }


def _equilibria(verdicts: dict[str, str]) -> str:
    """The profiles that do not fail, with a question mark after each that is too close to call."""
    standing = {profile: verdict for profile, verdict in verdicts.items() if verdict != "fails"}

    # There is a constant answer for every class, so several of them share one entry.
    constants = [profile for profile in standing if profile.startswith(CONSTANT)]
    if len(constants) > 1:
        all_hold = all(standing[profile] == "holds" for profile in constants)
        standing = {profile: verdict for profile, verdict in standing.items() if profile not in constants}
        standing[f"{len(constants)} constants"] = "holds" if all_hold else "inconclusive"

    names = [short(profile) if verdict == "holds" else f"{short(profile)}?" for profile, verdict in standing.items()]
    return ", ".join(names) or "none"


def _note(presets: list[_Preset]) -> str:
    fewest = min(preset.labels_per_task for preset in presets)
    labels = f"{cell(fewest)} labels a task"
    exceptions = [
        f"{preset.name}: {cell(preset.labels_per_task)}" for preset in presets if preset.labels_per_task > fewest
    ]
    if exceptions:
        labels += f" ({', '.join(exceptions)})"
    return (
        f"Pay is per label, at {labels}, and leak is in bits. "
        "Equilibria are judged at twice the least bonus; ? marks one too close to call."
    )
