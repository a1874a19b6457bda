"""What each strategy's name means, and what a worker gains by switching to one."""

from collections.abc import Iterable, Mapping

from simulator.report.story import Section, ShownRow
from simulator.report.words.phrases import CONSTANT, doing, money, short
from simulator.summaries.common import ProfileSummary, SearchedSummary

# Each completes "A worker who …".
_MEANINGS = {
    "effort": "looks at each task, bears the cost of that, and reports what they see",
    "shirk": "answers at a glance, which costs nothing",
    "permuted": "looks at each task, and then flips the answer or, beyond two classes, gives the next class",
    "relabelled": "looks at each task, and then renames the classes in the way that pays best",
    "shortcut": "copies a language model's answer",
    "shirk_permuted": "answers at a glance, and then flips the answer or gives the next class",
    "check_unsure": "looks only where the language model is least sure, and copies it elsewhere",
    "self_trained": "looks at some tasks, trains a classifier on them, and lets it answer the rest",
    "spot_gold": "looks only at the tasks that they recognise as hidden tests",
    "adaptive": "chooses how many tasks to look at and which, and reports whatever they expect to pay best",
    "partial_effort": "looks at the share of the tasks that pays best, and does not try on the rest",
    "uninformative": "answers at random",
    "leave": "stays away, and takes what they can earn elsewhere",
}
_EFFECTS = {"worse": "worse than effort's", "same": "as good as effort's", "better": "better than effort's"}


def strategies_section(strategies: Iterable[str]) -> Section:
    rows: dict[str, ShownRow] = {}
    for strategy in strategies:
        if strategy.startswith(CONSTANT):
            name = "always …"
            meaning = f"gives that one answer to every task, without looking (in the files, {CONSTANT}…)"
        else:
            name = short(strategy)
            meaning = _MEANINGS.get(strategy, "follows the user's own strategy of this name")
        rows[name] = {"strategy": name, "stands for a worker who": meaning}
    return Section("What the strategies' names mean", ["A strategy is a way of working."], list(rows.values()))


def who_gains(profile: ProfileSummary, classes: int, *, name_group: bool) -> str:
    """The best deviation from a profile, as in "a worker gains 0.05 a label by shirking"."""
    gain = f"{money(profile['best_gain'])} a label"
    deviation = profile.get("best_deviation")
    if deviation is None:
        return f"a worker gains {gain} by {doing(profile['best_response'], classes)}"
    worker = f"a worker in {deviation['group']}" if name_group else "a worker"
    if description := chosen_way(profile):
        return f"{worker} gains {gain} if that worker {description}"
    return f"{worker} gains {gain} by {doing(deviation['strategy'], classes)}"


def chosen_way(profile: ProfileSummary) -> str | None:
    """What a search chose, if the best deviation came from one. It completes "A worker who …"."""
    deviation = profile.get("best_deviation")
    if deviation is None:
        return None
    searched = profile.get("searched")
    if searched and searched["strategy"] == deviation["strategy"] and searched["group"] == deviation["group"]:
        return searched["description"]
    relabelled = profile.get("relabelled")
    if relabelled and deviation["strategy"] == "relabelled" and relabelled["group"] == deviation["group"]:
        return relabelled["description"]
    return None


def effect_on_requester(searched: SearchedSummary) -> str:
    """Whether the labels of the searched strategy are worse than those of effort."""
    effect = searched["effect_on_labels"]
    if effect == "unknown":
        return "These tasks have no true answers, so it cannot be said whether that harms the requester."
    accuracy = f"Such a worker's labels are {searched['label_accuracy']:.1%} right"
    comparison = f"{accuracy}, against {searched['effort_accuracy']:.1%} with effort"
    if effect == "worse":
        return f"{comparison}, so this harms the requester."
    if effect == "better":
        return f"{comparison}. They are better, so this is no harm to the requester."
    return f"{comparison}. They are about as good, so this is no harm to the requester."


def effects_on_labels(places: Mapping[str, str]) -> list[str]:
    """A sentence on whether the searched strategy harms the requester where it beats effort, or none if it never does.

    `places` says where each effect was found, as in {"worse": "under liu_chen"}.
    """
    effects = [f"{words} {places[effect]}" for effect, words in _EFFECTS.items() if effect in places]
    if not effects:
        return []
    return [f"Where the searched strategy beats effort, its labels are {'; '.join(effects)}."]
