"""Keys that are valid alone but not together."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from simulator import limits
from simulator.errors import suggest
from simulator.market.game import Game
from simulator.mechanism.orientation import ORIENTATIONS
from simulator.mechanism.references import REFERENCES
from simulator.mechanism.scores import SCORES
from simulator.scenario.building import mechanism_from, profile_name
from simulator.scenario.errors import SettingError
from simulator.scenario.schema import MechanismSettings, Settings
from simulator.scenario.values import is_mix
from simulator.world.strategies import STRATEGIES

REFERENCES_FOR_WAVES = ("gold", "shared_gold", "gold_machine")  # no worker's label has a part in these
_START_TOLERANCE = 1e-6  # forgives the rounding of typed shares, and is below the share of any one worker


def check_settings(settings: Settings) -> None:
    """Make the checks that need neither the tasks nor the Game."""
    _check_workers(settings)
    check_mechanism_choices(settings.mechanism)
    _check_mechanism_has_gold(settings.mechanism)
    _check_mechanism_has_triples(settings)
    tasks = settings.tasks
    if tasks.joint:
        if tasks.is_set("classes"):
            check_class_count("tasks.joint", tasks.joint, tasks.classes)
        _check_joint_mechanism(settings.mechanism)
        _check_joint_assignment(settings)
        _check_joint_needs_no_truth(settings)
    elif tasks.source == "gaussian" and tasks.is_set("prior"):
        check_class_count("tasks.prior", tasks.prior, tasks.classes)
    _check_start(settings)
    _check_opponents(settings)
    check_lead(settings)


def check_game(settings: Settings, game: Game) -> None:
    """Make the checks that need the Game, which knows its size and which strategies are open."""
    _check_sizes(game)
    _check_strategies(settings, game)
    _check_profiles(settings, game)


def check_mechanism_choices(chosen: MechanismSettings) -> None:
    """Refuse parts of a mechanism that cannot work together on any labels, simulated or real."""
    clash = _clash_of_score_and_reference(chosen)
    if clash is not None:
        problem = f"'{chosen.score}' {clash}, or choose another score."
        raise SettingError("mechanism.score", problem, related=["mechanism.reference", "mechanism.preset"])
    if chosen.prior == "estimate" and ORIENTATIONS[chosen.orientation].needs_triples:
        problem = "triples can reveal the prior or the orientation, not both."
        raise SettingError("mechanism.prior", f"{problem} Give the prior, or use orientation: gold.")


def check_lead(settings: Settings) -> None:
    """Where disagreement brings more labels, an answer changes the others' labels. Pay must not depend on those."""
    if settings.assignment.lead is None:
        return
    chosen = settings.mechanism
    if chosen.reference not in REFERENCES_FOR_WAVES or chosen.prior == "estimate":
        problem = "a worker's answer would change what they are checked against."
        advice = f"Use one of the references {', '.join(REFERENCES_FOR_WAVES)} with a fixed prior, or remove this key."
        raise SettingError("assignment.lead", f"{problem} {advice}", related=["mechanism.preset"])
    if settings.assignment.lead > settings.assignment.copies:
        problem = f"no answer can lead by that with {settings.assignment.copies} labels a task."
        raise SettingError("assignment.lead", f"{problem} Raise assignment.copies.", related=["assignment.copies"])


def check_class_count(key: str, value: float | list[Any], classes: int) -> None:
    """Refuse a value that is for another number of classes. A single number stands for two classes."""
    given = len(value) if isinstance(value, list) else 2
    if given != classes:
        problem = f"this is for {given} classes, but the tasks have {classes}."
        advice = f"Give a list with an entry for each class, or set tasks.classes to {given}."
        raise SettingError(key, f"{problem} {advice}", related=["tasks.classes"])


def _clash_of_score_and_reference(chosen: MechanismSettings) -> str | None:
    """Why the score cannot be taken against this reference, or None if it can."""
    score = SCORES[chosen.score]
    reference = REFERENCES[chosen.reference]
    if score.undoes_errors and reference.with_errors is None:
        return (
            f"undoes its reference's errors, and those of '{chosen.reference}' are not estimated. "
            "Set reference: peer or machine"
        )
    if score.by_pair and not reference.needs_peers:
        return f"scores pairs of workers, and '{chosen.reference}' has none. Set reference: peer"
    if reference.audits and not score.linear:
        return f"is not linear in its references, so '{chosen.reference}' would bias it. Set another reference"
    return None


def _check_workers(settings: Settings) -> None:
    groups = settings.workers
    workers = sum(group.count for group in groups)
    if not 2 <= workers <= limits.WORKERS:
        limit = f"The limit is at least 2 and at most {limits.WORKERS:,} workers."
        raise SettingError("workers.count", f"there are {workers:,} in all. {limit} Choose a count in that range.")

    copies = settings.assignment.copies
    if copies > workers:
        problem = f"{copies} copies need {copies} distinct workers, but there are {workers}."
        advice = "Lower copies or raise workers.count."
        raise SettingError("assignment.copies", f"{problem} {advice}", related=["workers.count"])

    uses_of_name = Counter(group.name for group in groups)
    for index in reversed(range(len(groups))):  # of two groups with one name, the later is blamed
        name = groups[index].name
        if uses_of_name[name] > 1:
            raise SettingError(f"workers.{index}.name", f"two groups are named '{name}'. Name each its own way.")

    if all(group.plays for group in groups):
        raise SettingError("workers.plays", "every group is fixed, so nobody can deviate. Leave one without plays.")


def _check_mechanism_has_gold(chosen: MechanismSettings) -> None:
    if chosen.gold:
        return
    mechanism = mechanism_from(chosen, prior=None)
    fallback = mechanism.substitute
    needs_gold = {
        "reference": mechanism.reference.needs_gold,
        "orientation": mechanism.orientation.needs_gold,
        "if_uninformative": fallback is not None and fallback.needs_gold,
    }
    for key, needed in needs_gold.items():
        if needed:
            problem = f"'{getattr(chosen, key)}' needs gold tasks. Set mechanism.gold above 0, such as 40."
            raise SettingError(f"mechanism.{key}", problem, related=["mechanism.gold", "mechanism.preset"])


def _check_mechanism_has_triples(settings: Settings) -> None:
    if settings.assignment.copies >= 3:
        return
    chosen = settings.mechanism
    problem = "needs three labels on a task. Set assignment.copies to 3 or more."
    if chosen.prior == "estimate":
        raise SettingError("mechanism.prior", f"'estimate' {problem}", related=["mechanism.preset"])
    if ORIENTATIONS[chosen.orientation].needs_triples:
        raise SettingError("mechanism.orientation", f"'{chosen.orientation}' {problem}", related=["mechanism.preset"])


def _check_joint_mechanism(chosen: MechanismSettings) -> None:
    mechanism = mechanism_from(chosen, prior=None)
    if not mechanism.reference.needs_peers or mechanism.needs_gold or chosen.correction == "oracle":
        problem = "tasks.joint has no truth and no features, so only peers can be the reference. Try the preset dg13."
        raise SettingError("mechanism.reference", problem, related=["mechanism.preset", "tasks.joint"])


def _check_joint_assignment(settings: Settings) -> None:
    assignment = settings.assignment
    problem = "tasks.joint gives every task to two workers. Remove this key."
    if assignment.copies != 2:
        raise SettingError("assignment.copies", problem)
    if assignment.is_set("overlap") and assignment.overlap != 1:
        raise SettingError("assignment.overlap", problem)


def _check_joint_needs_no_truth(settings: Settings) -> None:
    problem = "needs a truth, and tasks.joint has none. Remove one of them."
    if settings.tasks.source != "gaussian":
        raise SettingError("tasks.source", problem)
    if settings.tasks.misleading:
        raise SettingError("tasks.misleading", problem)
    if settings.shortcut:
        raise SettingError("shortcut", problem)


def _check_start(settings: Settings) -> None:
    total = sum(settings.dynamics.start.values())
    if abs(total - 1) > _START_TOLERANCE:
        advice = "Give the whole mix, such as {effort: 0.6, shirk: 0.4}."
        raise SettingError("dynamics.start", f"the shares sum to {total:g}, not 1. {advice}")


def _check_opponents(settings: Settings) -> None:
    opponents = settings.opponents
    if opponents and opponents.check_unsure is not None and not settings.shortcut:
        raise SettingError("opponents.check_unsure", "needs a model to check. Add a shortcut block.")
    if opponents and opponents.self_trained is not None and not opponents.sees_features:
        problem = "needs the features, and opponents.sees_features hides them. Remove one of the two."
        raise SettingError("opponents.self_trained", problem, related=["opponents.sees_features"])


def _check_sizes(game: Game) -> None:
    tasks = game.world.tasks
    if game.mechanism.gold > tasks:
        raise SettingError("mechanism.gold", f"there are only {tasks} tasks. Use at most that many.")
    if tasks > limits.LABELS or game.label_count > limits.LABELS:
        problem = f"a batch would be over the limit of {limits.LABELS:,} labels."
        advice = "Lower the count, overlap or copies."
        raise SettingError("tasks.count", f"{problem} {advice}", related=["assignment.copies"])
    if tasks * game.world.source.features > limits.FEATURE_CELLS:
        problem = f"a batch would be over the limit of {limits.FEATURE_CELLS:,} task-feature cells."
        raise SettingError("tasks.features", f"{problem} Lower the features or the count.", related=["tasks.count"])
    excess = game.mechanism.too_large(game.label_count, game.worker_count, game.world.classes)
    if excess:
        advice = "Lower tasks.count, workers.count or the classes."
        raise SettingError("tasks.classes", f"a batch would be {excess} {advice}", related=["tasks.count"])


def _check_strategies(settings: Settings, game: Game) -> None:
    """Every strategy that the scenario names must be open in its Game."""
    for play in settings.equilibrium.profiles:
        for strategy in _strategies_in(play):
            _check_is_open("equilibrium.profiles", strategy, game)
    for strategy in settings.dynamics.start:
        _check_is_open("dynamics.start", strategy, game)
    for index, group in enumerate(game.groups):
        if group.plays:
            _check_is_open(f"workers.{index}.plays", group.plays, game)


def _check_is_open(key: str, strategy: str, game: Game) -> None:
    if strategy in game.strategies:
        return
    if strategy in STRATEGIES:
        raise SettingError(key, f"'{strategy}' needs {STRATEGIES[strategy].needs}. Add that, or remove the strategy.")
    raise SettingError(key, f"'{strategy}' is not known. {suggest(strategy, game.strategies)}")


def _strategies_in(play: Any) -> Iterator[str]:
    if not isinstance(play, Mapping):
        yield play
    elif is_mix(play):
        yield from play
    else:
        for play_of_group in play.values():
            yield from _strategies_in(play_of_group)


def _check_profiles(settings: Settings, game: Game) -> None:
    profiles = settings.equilibrium.profiles
    free_groups = [group.name for group in game.groups if not group.plays]
    for play in profiles:
        is_by_group = isinstance(play, Mapping) and not is_mix(play)
        if is_by_group and set(play) != set(free_groups):
            problem = f"this names the groups {', '.join(play)}, but the free ones are {', '.join(free_groups)}."
            raise SettingError("equilibrium.profiles", f"{problem} Say what each of those plays.")
    distinct_names = {profile_name(play) for play in profiles}
    if len(distinct_names) < len(profiles):
        raise SettingError("equilibrium.profiles", "a profile is listed twice. Keep one.")
