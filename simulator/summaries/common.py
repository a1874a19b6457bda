"""The keys that summaries share, whichever command wrote them."""

from typing import Any, NotRequired, TypedDict


class Summary(TypedDict, total=False):
    """The base of every command's summary.

    A study works out only its command's own keys. These are added as its `Result` is made, so none is required here.
    """

    format: int  # the version of the result folder's layout
    command: str
    version: str  # of crowdeq
    name: str  # of the scenario or the crowd
    warnings: list[str]
    rerunnable: bool
    rerun: str | None  # the shell command that gives this result again
    not_rerunnable: str | None  # the reason, where no command can
    classes: list[str]  # absent from the oldest folders, whose two classes are negative and positive
    settings: dict[str, Any]  # the effective settings, laid out as in a scenario file
    tables: dict[str, list[str]]  # for each table, the columns that hold text
    table_rows: dict[str, int]
    texts: list[str]  # the names of the other files in the folder


class ScenarioSummary(Summary, total=False):
    """The base for the commands that simulate a scenario. `result_of` adds these keys."""

    learner: str  # a description of the principal's classifier
    table_digest: str | None  # identifies the file of tasks, if they came from one
    strategies: list[str]  # those that a worker may choose from; absent from older folders
    rerun_options: dict[str, list[str]]  # the `overrides` and each `plugin` that scenario.yaml must be run with


class BonusBounds(TypedDict, total=False):
    """A range of bonuses. A bound of None is no bound, and both keys are absent where the range is empty."""

    bonus_from: float | None
    bonus_to: float | None


class DeviationSummary(TypedDict):
    """What a lone worker of one group gains per label by one move, while everyone else keeps to a profile."""

    strategy: str  # or "leave"
    group: str
    gain: float
    gain_low: float
    gain_high: float


class BestDeviation(DeviationSummary):
    own_utility: float  # what the worker earns by keeping to the profile
    tolerance: float  # the gain that counts as none for this group


class SearchedSummary(DeviationSummary):
    """What the searched strategy chose to do, and what that does to the labels."""

    description: str  # completes "A worker who …"
    share: float  # of the tasks that are looked at
    label_accuracy: float | None  # None where tasks have no truth
    effort_accuracy: float | None
    effect_on_labels: str  # better, worse, same or unknown


class RelabelledSummary(TypedDict):
    """The map that `relabelled` chose."""

    group: str
    reports: dict[str, str]  # from each class that the map changes to the class that is reported for it
    description: str  # completes "A worker who …"


class ProfileSummary(BonusBounds):
    """The verdict on one profile. Its bounds are those of the bonuses at which the profile holds.

    Older folders lack the keys that are not required.
    """

    verdict: str  # holds, fails or inconclusive
    best_response: str
    best_gain: float  # per label, by the most tempting deviation
    machine_accuracy: float | None  # None where the mechanism trains no classifier
    label_accuracy: float | None  # None where tasks have no truth
    fallback_rate: float
    replications_needed: int | None  # roughly how many would settle an inconclusive verdict
    not_failing: NotRequired[BonusBounds]  # the profile is shown to fail at every bonus outside these
    best_deviation: NotRequired[BestDeviation]  # the move that gains most, or loses least
    searched: NotRequired[SearchedSummary]  # only with opponents.adaptive or a cap
    relabelled: NotRequired[RelabelledSummary]  # only beyond two classes
