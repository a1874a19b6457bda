"""Each mechanism in plain words, for a reader who has never heard its name."""

from collections.abc import Mapping
from typing import Any

from simulator.mechanism.presets import PRESETS
from simulator.mechanism.references import REFERENCES
from simulator.mechanism.scores import SCORES

_PRESETS = {
    "liu_chen_literal": "Workers are paid for matching a model that is trained on the other workers' answers.",
    "liu_chen": (
        "Workers are paid for matching a model that is trained on the other workers' answers, "
        "and a match on a rarer answer counts for more."
    ),
    "output_agreement": "Workers are paid for giving the same answer as another worker on the same task.",
    "dg13": "Workers are paid for agreeing with other workers more often than chance would explain.",
    "rf15": "Workers are paid for answers that are more common on their task than on tasks in general.",
    "safp16": "Workers are paid for answers that tend to go with other workers' answers, beyond chance.",
    "ks16": "Workers are paid for how much their answers reveal about other workers' answers.",
    "dmi": "Workers are paid for how strongly their answers vary together with other workers' answers.",
    "ssr": "Workers are paid for an estimate of how often they are right, made from other workers' noisy answers.",
    "spot_check": "Workers are paid for being right on gold, which is hidden test tasks whose answers are known.",
    "blend": "Workers are paid for matching a best guess that combines other workers' answers with a model.",
    "graded": "Workers who rate on a scale are paid for coming closer to other workers' ratings than chance would.",
    "anchored": (
        "Workers are paid for matching a model that is trained on the other workers' answers, "
        "and a few tasks with known answers keep that model from being misled."
    ),
    "shared_gold": "Workers are paid for being right on one set of hidden test tasks, which every worker labels.",
    "audited": (
        "Workers are paid for matching a model, whose errors are corrected by experts "
        "who answer a random sample of the tasks afterwards."
    ),
    "beyond_model": "Workers are paid for being right on hidden test tasks where a language model is wrong.",
    "liu_chen_surrogate": (
        "Workers are paid for matching a model that is trained on the other workers' answers, "
        "with a correction for the model's own errors."
    ),
    "ssr_one_bit": (
        "Workers are paid for an estimate of how often they are right, made from other workers' answers; "
        "tasks with three labels show whether the crowd has swapped the classes."
    ),
    "rf15_inclusive": (
        "Workers are paid for answers that are more common on their task than in general, counting their own answer."
    ),
    "rf15_quadratic": "Workers are paid for how well their answer forecasts another worker's answer.",
    "ks16_pairs": "Workers are paid for how much their answers reveal about each other worker's, taken one at a time.",
    "dmi_pairs": (
        "Workers are paid for how strongly their answers vary together with each other worker's, taken one at a time."
    ),
}

# The registry words each score for the worker who is paid by it. These are for someone who reads about the rule, and
# each completes "A worker's score is …".
_SCORES = {
    "agreement": "the share of their answers that match",
    "prior_scaled": "the share of their answers that match, with a match on a rarer answer counting for more",
    "balanced": "the share of their answers that match, with every class counting equally however rare it is",
    "peer_truth": "the share of their answers that match, with a match on a less popular answer counting for more",
    "dasgupta_ghosh": "the share of their answers that match, less the share that would match by chance",
    "correlated_agreement": "how often they give an answer that tends to go with the other one, beyond chance",
    "log_peer_truth": "higher the more common their answer is on its task, compared with tasks in general",
    "log_local_share": "higher the more common their answer is on its task, counting their own, than in general",
    "quadratic": "how well their answers forecast the ones that they are compared with",
    "graded": "how well their ratings forecast the others' on a scale, beyond what chance would give",
    "surrogate": "an estimate of how often they are right, which allows for errors in what they are compared with",
    "mutual_information": "how much their answers reveal about the ones that they are compared with",
    "determinant": "how strongly their answers vary together with the ones that they are compared with",
    "pair_mutual_information": "how much their answers reveal about each other worker's, taken one at a time",
    "pair_determinant": "how strongly their answers vary together with each other worker's, taken one at a time",
    "rank_order": "1 if they are in the better half of the workers at matching, and otherwise 0",
    "beyond_model": "the share of a language model's mistakes that they get right, so copying the model scores 0",
}


def describe_preset(name: str) -> str:
    """One sentence on a preset. A scenario's own presets are known only by their settings: see `describe_mechanism`."""
    if name in _PRESETS:
        return _PRESETS[name]
    if name in PRESETS:
        return _from_parts(PRESETS[name].reference, PRESETS[name].score)
    return "This mechanism is defined in the scenario."


def describe_mechanism(mechanism: Mapping[str, Any]) -> str:
    """One sentence on the section `mechanism` of some settings, which may have changed the parts of its preset."""
    preset = PRESETS.get(mechanism.get("preset", ""))
    reference = mechanism["reference"]
    score = mechanism["score"]
    if preset is not None and preset.reference == reference and preset.score == score:
        return describe_preset(mechanism["preset"])
    return _from_parts(reference, score)


def describe_reference(name: str) -> str:
    """A phrase that completes "Each answer is compared with …"."""
    if name in REFERENCES.built_in:
        return REFERENCES[name].description
    return f"the user's own reference, {name}"


def describe_score(name: str) -> str:
    """A phrase that completes "A worker's score is …"."""
    if name in _SCORES:
        return _SCORES[name]
    if name in SCORES.built_in:
        return f'described to them as "{SCORES[name].description}"'
    return f"given by the user's own formula, {name}"


def _from_parts(reference: str, score: str) -> str:
    return f"Each answer is compared with {describe_reference(reference)}; a worker's score is {describe_score(score)}."
