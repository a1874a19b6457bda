"""The answer of `run`: whether effort is an equilibrium, what else is, and what effort costs to buy."""

from typing import cast

from simulator.report.story import Section, ShownRow, Story
from simulator.report.words import effort, private_costs
from simulator.report.words.next_steps import on_same_scenario
from simulator.report.words.phrases import (
    bonuses,
    bonuses_by_verdict,
    classes_of,
    counted,
    doing,
    first_few,
    mix_in_words,
    money,
    series,
    short,
)
from simulator.report.words.setup import WHAT_IS_AN_EQUILIBRIUM, setup_section, what_verdicts_cover
from simulator.report.words.strategies import chosen_way, effect_on_requester, strategies_section
from simulator.store.result import Result
from simulator.summaries.run import RunSummary

_HOW_WORKERS_REVISE = {
    "best_response": "by switching to whatever would have paid best",
    "imitation": "by copying workers who earn more",
}


def story(result: Result) -> Story:
    summary = cast(RunSummary, result.summary)
    crowd = _crowd_sections(summary)
    glossary = strategies_section(result.tables["payoffs"]["strategy"].unique())
    if "private_costs" in summary:
        return _with_private_costs(summary, [*crowd, glossary])

    sections = [
        setup_section(summary),
        _reason(result),
        *_searched_sections(result),
        _other_ways(summary),
        _bonus_section(summary),
        *crowd,
        glossary,
    ]
    next_step = on_same_scenario(summary, "see which mechanism buys effort most cheaply", "compare")
    return Story(_answer(summary), _table(summary), sections=sections, next_step=next_step)


def _with_private_costs(summary: RunSummary, last_sections: list[Section]) -> Story:
    found = summary["private_costs"]
    caveat = (
        "The table below, the figures and payoffs.csv ask a simpler question: whether each way of working would be "
        "an equilibrium if every worker of a group had that group's mean cost."
    )
    paragraphs = [caveat, what_verdicts_cover(summary)]
    at_mean_cost = Section("If everyone had the mean cost", paragraphs, _table(summary))
    sections = [setup_section(summary), private_costs.section(found), at_mean_cost, *last_sections]
    next_step = on_same_scenario(summary, "see how effort depends on the bonus", "equilibria")
    answer = [*private_costs.answer(found), private_costs.what_was_checked(summary)]
    return Story(answer, private_costs.table(found), sections=sections, next_step=next_step)


def _answer(summary: RunSummary) -> list[str]:
    """The first paragraph is the verdict on effort alone, which the live page shows as its headline."""
    profile = summary["effort"]
    paragraphs = [effort.verdict(summary)]
    searched = profile.get("searched")
    if searched and profile["best_response"] == searched["strategy"]:
        paragraphs.append(effect_on_requester(searched))

    if profile["verdict"] == "fails":
        sentences = [effort.at_a_lower_cost(summary), effort.price(summary)]
    else:
        sentences = [effort.price(summary), _where_the_crowd_goes(summary)]
    paragraphs.append(" ".join(sentence for sentence in sentences if sentence))
    return [*paragraphs, what_verdicts_cover(summary)]


def _table(summary: RunSummary) -> list[ShownRow]:
    rows: list[ShownRow] = []
    for name, profile in summary["profiles"].items():
        # Older folders name the best switch only where it gains.
        deviation = profile.get("best_deviation")
        best = deviation["strategy"] if deviation else profile["best_response"]
        switch = short(best) if deviation or best != name else None
        if deviation and len(summary["groups"]) > 1:
            switch = f"{switch} ({deviation['group']})"
        rows.append(
            {
                "everyone plays": short(name),
                "equilibrium": profile["verdict"],
                "one worker's best switch": switch,
                "its gain": money(profile["best_gain"], signed=True),
            }
        )
    return rows


def _reason(result: Result) -> Section:
    summary = cast(RunSummary, result.summary)
    replications = summary["settings"]["equilibrium"]["replications"]
    confidence = summary["settings"]["equilibrium"]["confidence"]
    method = (
        f"Each verdict rests on {replications:,} simulated batches, at {confidence:.0%} confidence. It is “holds” if "
        "surely no switch gains more than a small amount, the tolerance, and “fails” if some switch surely does. "
        "Otherwise it is “inconclusive”."
    )
    paragraphs = [WHAT_IS_AN_EQUILIBRIUM, _effort_in_numbers(summary)]
    relabelled = summary["effort"].get("relabelled")
    if relabelled:
        paragraphs.append(
            f"Of the ways to rename the classes, the best that was found is that a worker {relabelled['description']}."
        )
    paragraphs.append(method)
    rows = _earnings_beside_effort(result)
    if rows:
        paragraphs.append(
            "The table shows what one worker gets for a label by each strategy, while everyone else makes an effort. "
            "Strategies whose intervals overlap may differ only by noise."
        )
    return Section("The reason", paragraphs, rows)


def _earnings_beside_effort(result: Result) -> list[ShownRow]:
    payoffs = result.tables["payoffs"]
    is_free = payoffs["group"].isin(list(result.summary["groups"]))
    return [
        {
            "group": row["group"],
            "strategy": short(row["strategy"]),
            "score": money(row["score"]),
            "pay less cost": money(row["utility"]),
            "gain over effort": money(row["gain"], signed=True),
            "its interval": f"{money(row['gain_low'])} to {money(row['gain_high'])}",
        }
        for row in payoffs[is_free & (payoffs["profile"] == "effort")].to_dict("records")
    ]


def _effort_in_numbers(summary: RunSummary) -> str:
    profile = summary["effort"]
    deviation = profile.get("best_deviation")
    if deviation is None:
        return f"When everyone makes an effort, the best switch gains {money(profile['best_gain'])} a label."
    worker = f"a worker in {deviation['group']}" if len(summary["groups"]) > 1 else "a worker"
    alternative = doing(deviation["strategy"], len(classes_of(summary)))
    if description := chosen_way(profile):
        alternative += f" (the worker {description})"
    own = deviation["own_utility"]
    interval = f"{money(deviation['gain_low'])} to {money(deviation['gain_high'])}"
    return (
        f"When everyone makes an effort, effort earns {worker} {money(own)} a label after its cost. "
        f"The best alternative is {alternative}, which earns {money(own + deviation['gain'])}. "
        f"The gain from switching is {money(deviation['gain'])} (its interval is {interval}), "
        f"and the tolerance is {money(deviation['tolerance'])}."
    )


def _searched_sections(result: Result) -> list[Section]:
    """A section on the searched strategy, if the game has one."""
    searched = result.summary["effort"].get("searched")
    if searched is None:
        return []
    paragraphs = [
        f"The strategy {searched['strategy']} stands for the best of many ways to work. While everyone else makes an "
        f"effort, the best for one worker is this: the worker {searched['description']}. "
        f"That gains {money(searched['gain'])} a label over plain effort.",
        effect_on_requester(searched),
    ]
    rows: list[ShownRow] = []
    for option in result.tables["searched"].to_dict("records"):
        has_truth = option["effect_on_labels"] != "unknown"
        rows.append(
            {
                "group": option["group"],
                "a worker who": option["description"],
                "gains": money(option["gain"], signed=True),
                "labels right": f"{option['label_accuracy']:.1%}" if has_truth else None,
            }
        )
    return [Section("Looking at only some tasks", paragraphs, rows)]


def _other_ways(summary: RunSummary) -> Section:
    classes = len(classes_of(summary))
    others = {name: profile for name, profile in summary["profiles"].items() if name != "effort"}
    holding = [doing(name, classes) for name, profile in others.items() if profile["verdict"] == "holds"]
    if holding:
        paragraphs = [
            f"Everyone {series(first_few(holding), 'or')} is an equilibrium. "
            "A crowd that falls into such a way of working has no reason to leave it."
        ]
    elif others:
        paragraphs = ["None of the other ways of working in the table at the top is shown to be an equilibrium."]
    else:
        paragraphs = ["The scenario asks for no other way of working to be checked (equilibrium.profiles)."]

    for name, profile in others.items():
        if needed := profile["replications_needed"]:
            paragraphs.append(
                f"Everyone {doing(name, classes)} is too close to call. About {needed:,} replications would settle "
                "it (equilibrium.replications)."
            )
    paragraphs.append("The command equilibria searches further, among crowds whose workers do different things.")
    return Section("Other equilibria", paragraphs)


def _bonus_section(summary: RunSummary) -> Section:
    paragraphs = [effort.price(summary)]
    if summary["min_bonus"] is not None:
        paragraphs.append(
            f"At a bonus of {money(summary['min_bonus'])}, effort exactly breaks even. A worker is then paid "
            f"{money(summary['min_pay'])} a label on average, if the worst possible score earns nothing. Where scores "
            "can be negative, that is more than the bonus times the score, because nobody can be charged for working."
        )
        paragraphs.append(
            "The ranges below allow for the tolerance and for noise, so effort's range starts a little away from that "
            "bonus."
        )
    rows: list[ShownRow] = []
    for name, profile in summary["profiles"].items():
        if "not_failing" in profile:
            rows.append({"everyone plays": short(name), **bonuses_by_verdict(profile, profile["not_failing"])})
        elif "classes" in summary:  # older folders have one range, and the oldest have neither that nor classes
            rows.append({"everyone plays": short(name), "is shown to hold at a bonus of": bonuses(profile)})
    return Section("What another bonus would change", paragraphs, rows)


def _crowd_sections(summary: RunSummary) -> list[Section]:
    """A section on the dynamics, unless they were skipped."""
    ending = _where_the_crowd_goes(summary)
    if ending is None:
        return []
    rule = summary["settings"]["dynamics"]["rule"]
    how = _HOW_WORKERS_REVISE.get(rule, f"by the learning rule {rule}")
    introduction = (
        "A crowd need not reach an equilibrium just because there is one. "
        f"So the workers were also left to revise their strategies round by round, {how}."
    )
    return [Section("Where the crowd ends", [f"{introduction} {ending}"])]


def _where_the_crowd_goes(summary: RunSummary) -> str | None:
    if summary["dynamics"]["outcome"] == "skipped":
        return None
    sentences = [_course_of_the_crowd(summary)]
    groups = summary["settings"]["workers"]
    fixed_workers = sum(group["count"] for group in groups if group.get("plays"))
    if fixed_workers:
        sentences.append(f"Those last shares include {counted(fixed_workers, 'worker')} who cannot switch.")

    if _left_by_luck(summary):
        sentences.append(
            "The crowd leaves an equilibrium because workers judge by a few batches, in which luck can hide effort's "
            "lead. A larger bonus or more dynamics.samples would steady it."
        )
    return " ".join(sentences)


def _left_by_luck(summary: RunSummary) -> bool:
    """Whether best response left a profile that holds, which only a misleading sample of batches can make it do."""
    settings = summary["settings"]["dynamics"]
    started_in_equilibrium = settings["start"].get("effort") == 1 and summary["effort"]["verdict"] == "holds"
    return started_in_equilibrium and settings["rule"] == "best_response" and summary["dynamics"]["end"] != "effort"


def _course_of_the_crowd(summary: RunSummary) -> str:
    settings = summary["settings"]["dynamics"]
    dynamics = summary["dynamics"]
    opening = f"A crowd that starts at {settings['start'].get('effort', 0):.0%} effort"

    if dynamics["outcome"] != "converged":
        state = "goes round in a cycle" if dynamics["outcome"] == "cycle" else "has not settled"
        near = mix_in_words(dynamics.get("hover") or dynamics["final"])
        return f"{opening} {state} after {counted(settings['rounds'], 'round')}, and hovers near {near}."
    resting_place = mix_in_words(dynamics["final"])
    if dynamics["rounds_to_end"]:
        return f"{opening} reaches {resting_place} in {counted(dynamics['rounds_to_end'], 'round')}."
    return f"{opening} stays at {resting_place}."
