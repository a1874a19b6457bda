"""The set-up of a study in plain words, and what its verdicts checked.

Everything here is read from a summary's `settings`. Older folders lack the newer keys, so those are read with `get`.
"""

from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

from simulator.report.story import Section, ShownRow
from simulator.report.words.mechanisms import describe_mechanism
from simulator.report.words.phrases import CONSTANT, counted, first_few, money, series
from simulator.world.strategies import STRATEGIES

Settings = Mapping[str, Any]  # laid out as in a scenario file, or one section of that

_MOST_GROUPS_IN_WORDS = 3  # more than this are easier to read as a table

WHAT_IS_AN_EQUILIBRIUM = (
    "A way of working is an equilibrium if, when everyone else works that way, no single worker earns more by working "
    "in another. What a worker earns is their pay less the cost of their effort."
)


def setup_section(summary: Mapping[str, Any], *, with_rule: bool = True, more: Sequence[str] = ()) -> Section:
    """The first section of a report on a scenario. `more` holds further paragraphs.

    A study of several mechanisms passes `with_rule=False`, which leaves out the scenario's own mechanism.
    """
    settings = summary["settings"]
    mechanism = settings["mechanism"]
    pay = [pay_rule(mechanism), terms_of_pay(mechanism)] if with_rule else [terms_of_pay(mechanism)]
    paragraphs = [the_tasks(settings), the_crowd(settings), *_the_model(settings), " ".join(pay), *more]
    return Section("The set-up", paragraphs, _table_of_groups(settings["workers"]))


# The tasks


def the_tasks(settings: Settings) -> str:
    """What a batch holds, what its features tell, and how many workers label each task."""
    tasks = settings["tasks"]
    sentences = [
        f"A batch has {counted(tasks['count'], 'task')}, each with {tasks.get('classes', 2)} possible answers.",
        _source_of(tasks),
        _labels_on_each_task(settings["assignment"]),
    ]
    if tasks.get("misleading"):
        sentences.append("Some tasks are misleading: they look like the same wrong answer to every worker.")
    return " ".join(sentences)


def _source_of(tasks: Settings) -> str:
    if tasks.get("joint"):
        return "The tasks have no true answer, so only the agreement between workers is simulated."
    if tasks["source"] != "gaussian":
        return f"The tasks, and the features from which a model can learn, come from {PurePath(tasks['source']).name}."
    features = f"Each task has {counted(tasks['features'], 'feature')} (numbers from which a model can learn)"
    predictability = tasks["predictability"]
    if predictability == 1:
        return f"{features}, and the features fix the true answer."
    if predictability == 0:
        return f"{features}, but the features say nothing about the true answer."
    return f"{features}, with a predictability of {predictability:.2g} on a scale from 0 (useless) to 1 (perfect)."


def _labels_on_each_task(assignment: Settings) -> str:
    overlap = assignment["overlap"]
    copies = assignment["copies"]
    if overlap == 0 or copies == 1:
        return "Each task goes to one worker."
    if overlap == 1:
        return f"Each task goes to {copies} workers."
    return f"Of the tasks, {_percent(overlap)} go to {copies} workers, and the rest go to one."


# The workers


def the_crowd(settings: Settings) -> str:
    """How many workers there are, how often they err, and what effort costs them."""
    groups = settings["workers"]
    workers = counted(sum(group["count"] for group in groups), "worker")
    if len(groups) == 1:
        return " ".join([f"The crowd has {workers}.", *_about_group(groups[0])])
    if len(groups) > _MOST_GROUPS_IN_WORDS:
        return f"The crowd has {workers} in {len(groups)} groups, which the table below describes."
    sentences = [f"The crowd has {workers} in {len(groups)} groups."]
    for group in groups:
        sentences.append(f"The group {group['name']} has {counted(group['count'], 'worker')}.")
        sentences.extend(_about_group(group))
    return " ".join(sentences)


def _about_group(group: Settings) -> list[str]:
    if group.get("plays"):
        return [f"They always play the strategy {group['plays']}, whatever they are paid."]
    sentences = [
        f"With effort they are wrong on {_errors_with_effort(group)}, "
        f"and without it on {_percent(group['shirk_error'])} of all tasks."
    ]
    if group.get("private_cost") is None:
        sentences.append(f"Effort costs them {money(group['cost'])} a label.")
    else:
        sentences.append(f"Each has a cost of effort that nobody else knows: {_cost_of(group)} a label.")
    if group.get("risk_aversion"):
        sentences.append(f"They dislike uncertain pay, with a risk aversion of {group['risk_aversion']:g}.")
    if group.get("outside_option") is not None:
        sentences.append(f"They would rather stay away than earn less than {money(group['outside_option'])} a label.")
    return sentences


def _errors_with_effort(group: Settings) -> str:
    if group.get("p_plus") is not None and group["p_plus"] != group["p_minus"]:
        return f"{_percent(group['p_plus'])} of positive tasks and {_percent(group['p_minus'])} of negative ones"
    if group.get("p_plus") is not None:
        return f"{_percent(group['p_plus'])} of tasks"
    if group.get("confusion") is None:
        return f"{_percent(group.get('error') or 0)} of tasks"
    errors = [1 - row[truth] / sum(row) for truth, row in enumerate(group["confusion"])]
    lowest = _percent(min(errors))
    highest = _percent(max(errors))
    if lowest == highest:
        return f"{lowest} of tasks"
    return f"{lowest} to {highest} of tasks, depending on the class"


def _cost_of(group: Settings) -> str:
    private_cost = group.get("private_cost")
    if private_cost is None:
        return money(group["cost"])
    if isinstance(private_cost, list):
        return f"with equal chances, {series(first_few([money(cost) for cost in private_cost]), 'or')}"
    name, _, numbers = private_cost.strip().rstrip(")").partition("(")
    first, second = (number.strip() for number in numbers.split(","))
    if name.strip().lower() == "uniform":
        return f"anything from {first} to {second}"
    return f"a lognormal draw with a sigma of {second} and a median of {first}"


def _table_of_groups(groups: Sequence[Settings]) -> list[ShownRow]:
    if len(groups) <= _MOST_GROUPS_IN_WORDS:
        return []
    rows: list[ShownRow] = []
    for group in groups:
        row: ShownRow = {
            "group": group["name"],
            "workers": group["count"],
            "with effort, wrong on": _errors_with_effort(group),
            "cost of effort a label": _cost_of(group),
        }
        if any(other.get("plays") for other in groups):
            row["always plays"] = group.get("plays")
        if any(other.get("risk_aversion") for other in groups):
            row["risk aversion"] = group.get("risk_aversion")
        if any(other.get("outside_option") is not None for other in groups):
            row["earns by staying away"] = money(group.get("outside_option"))
        rows.append(row)
    return rows


def _the_model(settings: Settings) -> list[str]:
    """A paragraph on the language model whose answers workers can copy, if there is one."""
    shortcut = settings.get("shortcut")
    if not shortcut:
        return []
    if shortcut.get("column"):
        quality = f"Its answers are in the column {shortcut['column']}"
    else:
        quality = f"It is right on {_percent(shortcut['accuracy'])} of tasks"
    price = f"it costs {money(shortcut['cost'])} a label" if shortcut["cost"] else "it is free"
    return [f"Workers can take a shortcut, which is to copy a language model that they share. {quality}, and {price}."]


# The pay


def pay_rule(mechanism: Settings) -> str:
    """The mechanism's name, what it rewards, and how a score comes about."""
    description = describe_mechanism(mechanism)
    sentences = [f"The pay rule is {mechanism['preset']}.", description]
    if "score" not in description:
        sentences.append("How well a worker does at this is their score.")
    if mechanism["gold"]:
        sentences.append(f"The requester pays to learn the true answers of {counted(mechanism['gold'], 'gold task')}.")
    return " ".join(sentences)


def terms_of_pay(mechanism: Settings) -> str:
    """How a score becomes money: the base, the bonus, and any threshold or cap."""
    threshold = mechanism.get("threshold")
    if threshold is None:
        counted_score = "the score"
    elif threshold == "guess":
        counted_score = "the part of the score above what guessing would get"
    else:
        counted_score = f"the part of the score above a threshold of {threshold:g}"

    sentence = f"The pay for a label is a bonus of {money(mechanism['bonus'])} times {counted_score}"
    if mechanism["base"]:
        sentence += f", added to a base of {money(mechanism['base'])}"
    if mechanism.get("cap") is None:
        return f"{sentence}."
    return f"{sentence}. A score above the cap of {mechanism['cap']:g} earns no more."


# What a verdict checked


def what_was_checked(settings: Settings, strategies: int | None = None, own: Sequence[str] = ()) -> str:
    """One sentence for any verdict. `strategies` counts those open to a worker, and `own` names a user's own."""
    tried = "the strategies on offer" if strategies is None else f"{strategies} strategies"
    features = _use_of_features(settings)
    if own:
        features += f" (apart from your own {series(first_few(own))})"
    tolerance = settings["equilibrium"]["tolerance"]
    if tolerance:
        forgiven = f"a gain under {_percent(tolerance)} of the cost of effort counts as none"
    else:
        forgiven = "any gain counts, however small"
    return f"Checked against {tried}, {features}{_further_moves(settings)}; {forgiven}."


def what_verdicts_cover(summary: Mapping[str, Any]) -> str:
    """The same sentence, for the summary of a scenario. Older folders do not list their strategies."""
    if "strategies" not in summary:
        return what_was_checked(summary["settings"])
    strategies = summary["strategies"]
    own = [name for name in strategies if name not in STRATEGIES.built_in and not name.startswith(CONSTANT)]
    return what_was_checked(summary["settings"], len(strategies), own)


def _further_moves(settings: Settings) -> str:
    words = ""
    if settings["mechanism"].get("cap") is not None:
        words += ", with partial effort among them"
    if any(group.get("outside_option") is not None and not group.get("plays") for group in settings["workers"]):
        words += ", and against leaving"
    return words


def _use_of_features(settings: Settings) -> str:
    opponents = settings.get("opponents") or {}
    sees_features = opponents.get("sees_features", True)
    if opponents.get("adaptive"):
        verb = "uses" if sees_features else "cannot see"
        return f"including a search that {verb} the tasks' features"
    if opponents.get("self_trained") is not None and sees_features:
        return "of which only self_trained learns from the tasks' features"
    return "which ignore the tasks' features"


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"
