"""What the summary of `pay` says about the prior and the scores."""

from typing import Literal, NotRequired, TypedDict

PriorSource = Literal["given", "estimated", "gold"]
Shares = float | list[float]  # of two classes, the share of the positive one; of more, a share for each


class PriorPart(TypedDict):
    prior: Shares
    prior_low: NotRequired[Shares | None]  # the ends of its interval; None for a prior that was given
    prior_high: NotRequired[Shares | None]
    prior_source: PriorSource
    prior_parts: NotRequired[dict[str, Shares]]  # what "gold" and "labels" each say alone
    prior_misfit: NotRequired[bool]  # whether the triples made no sense, so that the labels' plain shares were used
    # The crowd's error rates on positive and on negative tasks. They need two classes and informative labels.
    p_plus: float | None
    p_minus: float | None


class RuleCheckPart(TypedDict):
    """Whether the rule pays more for work than for no work on this job."""

    passed: bool
    failure: str | None  # the first check that failed, as a clause
    rule_at_fault: bool  # it failed although the workers agree beyond chance
    use_instead: str | None  # a preset that passes on the same labels
    random_score: float  # the mean score, had everyone clicked at random
    constant_scores: dict[str, float]  # the same for always giving each answer
    rise_with_agreement: float | None  # the correlation of an answer's price with the share of peers who gave it


class ScoresPart(TypedDict):
    mean_score: float  # before any threshold or cap, as are the other scores here
    constant_score: float  # the mean score, had everyone given the best constant answer
    few_labels: int  # how many workers have fewer than `min_labels` labels that can be scored
    min_labels: int
    few_labels_get: NotRequired[str]  # the score that those workers get: "zero", "mean" or "lowest"
    compared_with: NotRequired[str]  # completes "Answers were compared with …"
    ordered: NotRequired[bool]  # whether `classes` lists the steps of a scale
    subjective: NotRequired[bool]
    threshold: NotRequired[float | None]  # the number in force; None if the bonus is paid from the lowest score
    cap: NotRequired[float | None]
    cap_from_median: NotRequired[bool]  # whether the cap was set from this job's scores
    guess: NotRequired[float | None]  # the threshold that `guess` stands for; None if it cannot be announced
    guessing_share: NotRequired[float | None]  # of the median worker's bonus a label; None if that is 0
    rule_check: NotRequired[RuleCheckPart]
