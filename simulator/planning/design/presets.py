"""The mechanisms that a plan may use. A plan is of use only if `pay` can carry it out as it was simulated."""

from typing import NamedTuple

from simulator.market.game import Game
from simulator.mechanism.references import REFERENCES
from simulator.mechanism.scores import SCORES
from simulator.planning.accuracy import has_features
from simulator.scenario.scenario import Scenario

_COPIES_FOR_TRIPLES = 3  # the most labels on a task that any preset needs
_KEYS_THAT_DESIGN_CHOOSES = (("mechanism", "threshold"), ("mechanism", "cap"), ("assignment", "lead"))
_REFERENCES_OF_TRUTH = ("gold", "shared_gold")
_SCORES_OF_ONE_WORKER = ("agreement", "prior_scaled", "balanced", "beyond_model")  # these read no other worker's labels


class Presets(NamedTuple):
    usable: dict[str, Scenario]  # the scenario under each preset, by name
    skipped: dict[str, str]  # the reason for not trying a preset, by name


def as_pay_would_run(scenario: Scenario) -> Scenario:
    """Set every key on whose default the simulator and `pay` differ, so that what is priced is what is paid."""
    if scenario.settings.tasks.joint:
        raise scenario.refuse("tasks.joint", "such tasks have no truth, so no accuracy. Remove this key.")
    defaults = {"prior": scenario.to_dict()["tasks"]["prior"], "min_labels": 1, "few_labels": "lowest"}
    mechanism = scenario.settings.mechanism
    changes = {f"mechanism.{key}": value for key, value in defaults.items() if getattr(mechanism, key) is None}
    for section, key in _KEYS_THAT_DESIGN_CHOOSES:
        if getattr(getattr(scenario.settings, section), key) is not None:
            changes[f"{section}.{key}"] = None
    return scenario.changed(changes)


def with_copies_for_any_preset(scenario: Scenario) -> Scenario:
    """The search chooses the copies, so the scenario's own number must not rule out a preset."""
    enough_copies = min(_COPIES_FOR_TRIPLES, scenario.game.worker_count)
    return scenario.changed({"assignment.copies": max(scenario.settings.assignment.copies, enough_copies)})


def usable_in_a_real_job(presets: Presets) -> Presets:
    """Also skip the presets that can be simulated, but for which a real job would lack what `pay` needs.

    Most jobs have no language model to score against, so a preset that needs one is dropped without a word.
    """
    usable = {}
    skipped = dict(presets.skipped)
    for name, preset in presets.usable.items():
        game = preset.game
        needs_features = any(reference.needs_features for reference in game.mechanism.references)
        if needs_features and not has_features(game):
            skipped[name] = "no machine can be trained on tasks without features that predict them."
        elif game.world.shortcut is not None or not game.mechanism.score.uses_model:
            usable[name] = preset
    return Presets(usable, skipped)


def pay_needs(game: Game) -> list[str]:
    """The keywords for what `pay` must be given besides the labels, to score them as they were scored here."""
    mechanism = game.mechanism
    must_train = any(reference.needs_features for reference in mechanism.references)
    may_train = any(reference.needs_estimate for reference in mechanism.references)
    shortcut = game.world.shortcut

    needs = []
    if mechanism.needs_gold:
        needs.append("gold")
    if must_train or (may_train and has_features(game)):
        needs.append("features")
    if mechanism.score.uses_model and shortcut is not None and shortcut.known != "none":
        needs.append("model_answers")
    return needs


def checks_against_truth_alone(game: Game) -> bool:
    """Whether a score depends only on the worker's own labels and on gold, so that what others do cannot move it."""
    mechanism = game.mechanism
    return (
        any(mechanism.reference is REFERENCES[name] for name in _REFERENCES_OF_TRUTH)
        and any(mechanism.score is SCORES[name] for name in _SCORES_OF_ONE_WORKER)
        and mechanism.prior is not None
        and game.contract.few_labels != "mean"
    )
