"""What `pay` says of its rule, the scores, its check on itself, and the crowd's errors.

Older folders lack the newer keys, so those are read with `get`.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from simulator.mechanism.contract import FEW_LABELS
from simulator.report.story import Section, ShownRow
from simulator.report.words.mechanisms import describe_reference, describe_score
from simulator.report.words.phrases import cell, counted, series
from simulator.spelling import option
from simulator.summaries.pay import PaySummary
from simulator.summaries.pay_scores import RuleCheckPart

_NARROWEST_SHOWN = 0.005  # a narrower interval would vanish at two decimals


def scores_sentence(summary: PaySummary) -> str:
    preset = summary["settings"]["mechanism"]["preset"]
    return (
        f"Under the rule {preset}, the mean score is {_score(summary['mean_score'])}; "
        f"always giving one answer would get {_score(summary['constant_score'])}."
    )


def guessing_sentence(summary: PaySummary) -> str:
    """What guessing earns, and the option to give about it. It is empty if there is nothing to say."""
    share = summary.get("guessing_share")
    if share is None or _check_failed(summary):
        return ""
    sentence = f"Guessing earns {share:.0%} of a typical worker's bonus a label."
    if summary.get("cap_from_median"):
        return f"{sentence} This job's scores set the cap; announce {option('cap', summary['cap'])} next time."
    threshold = summary.get("threshold")
    guess = summary.get("guess")
    if guess is not None and (threshold is None or threshold < guess):
        return f"{sentence} To pay only for beating it, give {option('threshold', 'guess')}."
    if threshold is None:
        return f"{sentence} To pay only for higher scores, give a {option('threshold')}."
    return sentence


def _check_failed(summary: PaySummary) -> bool:
    return "rule_check" in summary and not summary["rule_check"]["passed"]


def _score(score: float) -> str:
    return cell(round(float(score), 9))  # Rounding removes the dust that arithmetic leaves in place of 0.


# The rule


def rule_paragraphs(summary: PaySummary) -> list[str]:
    """The pay rule in plain words, for the report's set-up."""
    mechanism = summary["settings"]["mechanism"]
    compared_with = summary.get("compared_with") or describe_reference(mechanism["reference"])
    how_scored = (
        f"The pay rule is {mechanism['preset']}. Each answer is compared with {compared_with}, which is called its "
        f"reference. A worker's score is {describe_score(mechanism['score'])}."
    )
    if summary.get("ordered"):
        how_scored += f" The answers lie on the scale {series(summary['classes'])}."
    if mechanism["score"] == "graded":
        how_scored += " Below any cap, a rater can raise this score by using the ends of the scale more than is honest."
    return [how_scored, _terms(summary)]


def _terms(summary: PaySummary) -> str:
    threshold = summary.get("threshold")
    cap = summary.get("cap")
    sentences = []
    if summary.get("subjective"):
        sentences.append("Honest workers may disagree on these tasks, so pay is for beating chance.")
    if threshold is None:
        sentences.append("The bonus on each label is for the worker's score above the lowest possible score.")
    else:
        meaning = ", which is what guessing can expect" if threshold == summary.get("guess") else ""
        sentences.append(f"The bonus on each label is for the score above a threshold of {threshold:.4g}{meaning}.")
    if cap is not None:
        sentences.append(
            f"A score above the cap of {cap:g} earns no more. That has a price: a worker who makes an effort on most "
            "of the tasks can earn the same as one who does on all."
        )
    if summary.get("cap_from_median"):
        sentences.append(
            "The cap was set from the median worker's lead over chance, so like a budget it makes each worker's pay "
            f"depend on everyone's labels. To fix it beforehand, announce {option('cap', cap)} next time."
        )
    return " ".join(sentences)


# The sections


def scores_sections(summary: PaySummary, tables: dict[str, pd.DataFrame]) -> list[Section]:
    return [_check_section(summary), Section("The classes and the crowd's errors", [prior_paragraph(summary, tables)])]


def _check_section(summary: PaySummary) -> Section:
    title = "Does the rule reward effort?"
    check = summary.get("rule_check")
    if check is None:
        return Section(title, [scores_sentence(summary), *_about_few_labels(summary)])
    paragraphs = [
        f"{_verdict(check)} The table has the workers' mean score, and what it would have been had they not looked "
        "at the tasks. These scores come before any threshold or cap.",
        _rise_with_agreement(check),
        guessing_sentence(summary),
        *_about_few_labels(summary),
    ]
    means = {"as the workers did": summary["mean_score"], "clicking at random": check["random_score"]}
    means |= {f"always '{name}'": mean for name, mean in check["constant_scores"].items()}
    table: list[ShownRow] = [{"way of answering": way, "mean score": _score(mean)} for way, mean in means.items()]
    return Section(title, [paragraph for paragraph in paragraphs if paragraph], table)


def _verdict(check: RuleCheckPart) -> str:
    if check["passed"]:
        return "The rule passed its check on this job: the workers scored no less than any way of guessing."
    verdict = f"The check on this job failed: {check['failure']}."
    if check["rule_at_fault"]:
        verdict += " The workers agree with one another beyond chance, so the fault is the rule's and not theirs."
    if check["use_instead"] is not None:
        verdict += f" The rule {check['use_instead']} passes on the same labels."
    return verdict


def _rise_with_agreement(check: RuleCheckPart) -> str:
    if check["rise_with_agreement"] is None:
        return ""
    return (
        "An answer should earn more where more of the other workers gave it too. Here the two have a correlation of "
        f"{check['rise_with_agreement']:z.2f}, where 1 is the most and 0 means that they are unrelated."
    )


# One worker


def pay_account(summary: PaySummary, worker: Mapping[Any, Any]) -> str:
    """How a worker's pay came about, from their row of payments.csv."""
    score = worker["score"]
    if worker["few_labels"]:
        instead = FEW_LABELS[summary.get("few_labels_get", "mean")]
        sentences = [f"Too few labels could be scored, so the score is {instead}: {_score(score)}."]
    else:
        sentences = [f"The score is {_score(score)}, from {counted(int(worker['scorable']), 'scored label')}."]

    threshold = worker.get("threshold", worker["lowest"])
    cap = summary.get("cap")
    if cap is not None and score > cap:
        sentences.append(f"It counts as the cap, {cap:g}.")
        score = cap
    start = "the lowest possible score" if summary.get("threshold") is None else "the threshold"
    if score <= threshold:
        return " ".join([*sentences, f"That is not above {start}, {_score(threshold)}, so it earns no bonus."])
    points = f"{score - threshold:.5g}"
    if threshold:
        sentences.append(f"That is {points} above {start}, {_score(threshold)}.")
    if summary["money"] is not None:
        labels = int(worker.get("new_labels", worker["labels"]))
        bonus = summary["money"]["bonus"]
        sentences.append(f"{counted(labels, 'label')} × a bonus of {bonus:.5g} × {points} = {worker['pay']:,.2f}.")
    return " ".join(sentences)


# The classes


def prior_paragraph(summary: PaySummary, tables: dict[str, pd.DataFrame]) -> str:
    prior = summary["prior"]
    if isinstance(prior, list):
        sentences = [_shares_of_many_classes(prior, summary)]
    else:
        sentences = [_share_of_positives(prior, summary)]

    if summary.get("prior_misfit"):
        sentences.append(
            "The labels do not behave as if each task had one true class, as is usual for ratings. So their plain "
            "shares were used in place of a finer estimate."
        )
    elif summary.get("subjective") or summary.get("ordered"):
        sentences.append("Honest workers can differ on such tasks, so no rate of errors is given.")
    elif "confusion" in tables:
        sentences.append(_commonest_slip(tables["confusion"]))
    elif summary["p_plus"] is not None:
        sentences.append(
            f"The crowd misses {summary['p_plus']:.0%} of those and {summary['p_minus']:.0%} of the others."
        )
    return " ".join(sentences)


def _share_of_positives(share: float, summary: PaySummary) -> str:
    low = summary.get("prior_low")
    high = summary.get("prior_high")
    interval = ""
    if isinstance(low, float) and isinstance(high, float) and high - low > _NARROWEST_SHOWN:
        interval = f" ({low:.2f} to {high:.2f})"
    return f"The share of '{summary['positive']}' tasks is {cell(share, 2)}{interval}, {_source(summary)}."


def _shares_of_many_classes(shares: list[float], summary: PaySummary) -> str:
    low = summary.get("prior_low")
    high = summary.get("prior_high")
    within = ""
    if low is not None and high is not None:
        margin = np.abs(np.array([low, high]) - shares).max()
        if margin > _NARROWEST_SHOWN:
            within = f" to within {margin:.2f}"
    by_class = [f"{share:.2f} '{name}'" for share, name in zip(shares, summary["classes"], strict=True)]
    return f"The shares of tasks are {series(by_class)}, {_source(summary)}{within}."


def _source(summary: PaySummary) -> str:
    if summary["prior_source"] == "given":
        return "as given"
    if summary["prior_source"] == "gold":
        return "taken from gold"
    if "gold" in summary.get("prior_parts", {}):
        return "estimated from the labels and gold"
    return "estimated from the labels"


def _commonest_slip(confusion: pd.DataFrame) -> str:
    slips = confusion[confusion["truth"] != confusion["label"]]
    commonest = slips.nlargest(1, "share").iloc[0]
    return (
        f"The crowd's commonest slip is '{commonest['label']}' for '{commonest['truth']}', on "
        f"{commonest['share']:.0%} of those tasks (confusion.csv)."
    )


def _about_few_labels(summary: PaySummary) -> list[str]:
    if not summary["few_labels"]:
        return []
    instead = FEW_LABELS[summary.get("few_labels_get", "mean")]
    return [
        f"For {counted(summary['few_labels'], 'worker')} with fewer than {summary['min_labels']} scorable labels, "
        f"the score is {instead}; payments.csv marks them."
    ]
