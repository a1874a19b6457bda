"""Every scenario key with its bounds, default and meaning. Defaults never change within a format."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from simulator import limits
from simulator.learning.rules import RULES
from simulator.mechanism.contract import FEW_LABELS
from simulator.mechanism.estimate import CORRECTIONS
from simulator.mechanism.learners import LEARNERS
from simulator.mechanism.orientation import ORIENTATIONS
from simulator.mechanism.presets import Preset
from simulator.mechanism.references import FALLBACKS, REFERENCES
from simulator.mechanism.scores import SCORES
from simulator.scenario.private_costs import PrivateCost
from simulator.scenario.values import (
    DEFAULT_ERROR,
    LARGEST_AMOUNT,
    Amount,
    Answers,
    Confusion,
    Errors,
    Joint,
    Number,
    Play,
    Prior,
    Share,
    SignedAmount,
    StrategyName,
    Text,
    Threshold,
    Whole,
    believed_prior,
    listed,
    one_of,
)
from simulator.world.shortcut import KNOWN


def key(default: Any, meaning: str, **bounds: Any) -> Any:
    """A key of a scenario. `crowdeq init` writes its meaning as a comment, right after its default."""
    return Field(default, description=meaning, **bounds)


def _choice(meaning: str, names: Iterable[str]) -> str:
    return f"{meaning}: {', '.join(names)}."


class Section(BaseModel):
    """A block of keys. An unknown key is refused, and no value is converted except as `values` allows."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _empty_means_defaults(cls, data: Any) -> Any:
        return {} if data is None else data

    def is_set(self, name: str) -> bool:
        """Whether the key was given a value, by the user or by an earlier step, and is not merely at its default."""
        return name in self.model_fields_set


class TaskSettings(Section):
    """What is to be labelled. Tasks are simulated (`gaussian`), or are the rows of a table."""

    source: Text = key(
        "gaussian", "Where tasks come from: gaussian, breast_cancer, digits, or a table's path from this file."
    )
    count: Whole = key(2000, "How many tasks a batch has. A table gives all its rows by default.", ge=1)
    classes: Whole = key(
        2, "How many answers a task can have. A table has its own, and digits has 2 or 10.", ge=2, le=limits.CLASSES
    )
    prior: Prior = key(
        0.6,
        "The share of gaussian tasks that are positive, or a share for each class. More classes are even by default.",
    )
    features: Whole = key(5, "How many features a gaussian task has.", ge=1)
    predictability: Share = key(
        1.0, "How well a gaussian task's features tell its truth, from 0 (not at all) to 1 (exactly)."
    )
    label: Text = key(
        "label", "A table's column of true answers. The other columns are features, except one named task."
    )
    positive: Answers | None = key(
        None, "The answer, or answers, of a table to count as positive. All others are then negative."
    )
    encoding: Text | None = key(None, "A table's encoding. It is needed unless that is UTF-8, UTF-16 or Windows-1252.")
    misleading: Errors = key(
        0.0, "The share of tasks that look like one wrong class to every worker, or a matrix of such shares."
    )
    ambiguous: Share = key(
        0.0, "The share of tasks for which misleading is drawn twice. Each worker sees one look, so workers split."
    )
    joint: Joint | None = key(
        None, "For tasks with no truth: a matrix of how often two workers see each pair of answers."
    )
    fitted_on_gold: Whole | None = key(
        None, "How many gold tasks this scenario was fitted on. crowdeq fit sets it.", ge=0
    )


class GroupSettings(Section):
    """Workers who are alike. The section `workers` holds one group, or a list of them."""

    name: Text = key("all", "The group's name. Each group in a list needs its own.")
    count: Whole = key(20, "How many workers the group has.", ge=1)
    p_plus: Share | None = key(0.2, "With two classes, how often a worker who tries sees a positive task as negative.")
    p_minus: Share | None = key(0.1, "With two classes, how often a worker who tries sees a negative task as positive.")
    error: Share | None = key(
        None, f"One error rate instead, spread evenly over the wrong classes. With more classes it is {DEFAULT_ERROR}."
    )
    confusion: Confusion | None = key(
        None, "A matrix of rates instead, with a row for each truth and a column for each class seen."
    )
    cost: Amount = key(0.1, "What effort on one label costs a worker.")
    private_cost: PrivateCost = key(
        None, "Each worker's own cost instead, drawn from uniform(low, high), lognormal(median, sigma) or a list."
    )
    outside_option: SignedAmount | None = key(
        None, "The utility per label that a worker gets by staying away. Without it, nobody may leave."
    )
    shirk_error: Share = key(0.5, "The error rate without effort. By default, and at most, it is that of a guess.")
    guess_positive: Share = key(0.5, "With two classes, how often the strategy uninformative says positive.")
    risk_aversion: Amount = key(
        0.0, "How much a worker minds unsteady pay: constant absolute risk aversion, toward a batch's whole pay."
    )
    plays: StrategyName | None = key(None, "A strategy that the group never leaves, as bots do.")


class AssignmentSettings(Section):
    """How the tasks are dealt to the workers."""

    overlap: Share = key(0.2, "The share of tasks that go to more than one worker.")
    copies: Whole = key(2, "How many different workers label each of those tasks.", ge=1)
    lead: Whole | None = key(
        None, "In a real job, a task gets more labels, up to copies, until one answer leads by this many votes.", ge=1
    )
    load_spread: Number = key(
        0.0, "How unevenly work is shared: the standard deviation of the logarithm of workers' loads.", ge=0, le=5
    )


class PresetSettings(Section):
    """The keys of a mechanism that a preset supplies."""

    reference: Annotated[str, one_of(REFERENCES)] = key(
        Preset.reference, _choice("What a label is compared with", REFERENCES)
    )
    score: Annotated[str, one_of(SCORES)] = key(Preset.score, "The formula that turns that comparison into a score.")
    orientation: Annotated[str, one_of(ORIENTATIONS)] = key(
        Preset.orientation, _choice("How the requester notices that the others permute their labels", ORIENTATIONS)
    )
    if_uninformative: Annotated[str, one_of(FALLBACKS)] = key(
        Preset.if_uninformative, _choice("What the requester does when the others' labels look like noise", FALLBACKS)
    )
    gold: Whole = key(Preset.gold, "How many tasks have a truth that the requester knows, or that an audit buys.", ge=0)


class _PresetChoice(Section):
    """This key has a class of its own only so that Pydantic lists it before the keys that it supplies."""

    preset: Text = key("liu_chen", "A named mechanism, which supplies the next five keys. crowdeq list shows them all.")


class MechanismSettings(PresetSettings, _PresetChoice):
    """How workers are scored and paid."""

    base: SignedAmount = key(0.0, "The pay per label at a score of 0. With a threshold, it is the fixed pay.")
    bonus: Amount = key(1.0, "The pay per label for each unit of score.")
    threshold: Threshold = key(
        None, "The bonus is paid only for the score above this number. The word guess means what guessing earns."
    )
    cap: SignedAmount | None = key(None, "A score above this number earns no more.")
    prior: Annotated[float | list[float] | Literal["estimate"] | None, BeforeValidator(believed_prior)] = key(
        None, "The class shares that the requester believes: a number, a list, or estimate. By default they are true."
    )
    correction: Annotated[str, one_of(CORRECTIONS)] = key(
        "estimated", "Where the error rates come from: estimated, oracle (the true rates), or none (no correction)."
    )
    learner: Annotated[str, one_of(LEARNERS)] = key(
        "logistic", _choice("The kind of classifier that the machine is", LEARNERS)
    )
    l2: Number = key(
        0.01,
        "The penalty on the machine's weights. It must be above 0, and is 0.003 for kernel.",
        gt=0,
        le=LARGEST_AMOUNT,
    )
    folds: Whole = key(
        100, "The most folds that workers are split into. Each is judged by the labels outside their own fold.", ge=2
    )
    min_labels: Whole | None = key(
        None,
        "How many scored labels a worker needs for a score. By default it is 1 in a simulation, and 5 in pay.",
        ge=1,
    )
    few_labels: Annotated[str, one_of(FEW_LABELS)] | None = key(
        None, "The score of a worker with fewer: zero, mean or lowest. By default it is zero, and mean in pay."
    )


class EquilibriumSettings(Section):
    """What is checked for being an equilibrium, and how carefully."""

    profiles: Annotated[list[Play], BeforeValidator(listed)] = key(
        ["effort", "shirk", "permuted", "uninformative_positive", "uninformative_negative"],
        "What the crowd plays in each check: a strategy, a mix, or one of those for each group.",
        min_length=1,
    )
    replications: Whole = key(400, "How many fresh batches each verdict rests on.", ge=2, le=limits.REPEATS)
    confidence: Number = key(
        0.95, "The confidence with which all of a profile's intervals hold at once.", gt=0, le=1 - 1e-9
    )
    tolerance: Amount = key(0.05, "A gain below this share of the cost of effort counts as none.")


class DynamicsSettings(Section):
    """How workers change their strategies from round to round."""

    rule: Annotated[str, one_of(RULES)] = key("best_response", _choice("How a worker chooses the next strategy", RULES))
    start: dict[StrategyName, Share] = key(
        {"effort": 0.75, "shirk": 0.25}, "The share of workers who start with each strategy. The shares must sum to 1."
    )
    rounds: Whole = key(30, "How many rounds are played. With 0, the dynamics are skipped.", ge=0, le=limits.REPEATS)
    revise: Share = key(0.25, "The share of workers who may switch in a round.")
    samples: Whole = key(10, "How many fresh batches each round's choices rest on.", ge=1, le=limits.REPEATS)
    rate: Amount | None = key(None, "How strongly hedge and imitation respond to utility. By default it is 1 / bonus.")


class ShortcutSettings(Section):
    """A model, such as a language model, whose answers workers can hand in. Without this section there is none."""

    accuracy: Share = key(0.7, "How often the model is right.")
    cost: Amount = key(0.0, "What asking the model costs, per label.")
    visible: bool = key(True, "Whether the model's errors follow from the features, so that a machine can learn them.")
    column: Text | None = key(None, "A column of the tasks' table to take the model's answers from instead.")
    known: Annotated[str, one_of(KNOWN)] = key(
        "same", "Which model the requester has: the same one, a similar one, or none."
    )
    confidence: bool = key(False, "Whether the requester also knows how sure a visible model is.")


class OpponentSettings(Section):
    """Further strategies, which treat some tasks differently from others. None is on offer by default."""

    adaptive: bool = key(
        False, "Whether to search for the best way to use one's own signals, the features and any model."
    )
    sees_features: bool = key(True, "Whether workers can use the features that the machine learns from.")
    check_unsure: Share | None = key(
        None, "The share of tasks that this strategy looks at, choosing those where the model is least sure."
    )
    self_trained: Share | None = key(
        None, "The share of tasks that this strategy looks at, to train a classifier for the rest."
    )
    spot_gold: Share | None = key(None, "The chance that this strategy recognises a gold task. It looks only at those.")


class Settings(Section):
    """A whole scenario."""

    name: Text = key("scenario", "The name of the results. By default it is the file's name.")
    seed: Whole = key(1, "The seed of every random number.", ge=0, lt=2**63)
    tasks: TaskSettings = TaskSettings()
    workers: Annotated[list[GroupSettings], BeforeValidator(listed)] = Field([GroupSettings()], min_length=1)
    assignment: AssignmentSettings = AssignmentSettings()
    mechanism: MechanismSettings = MechanismSettings()
    equilibrium: EquilibriumSettings = EquilibriumSettings()
    dynamics: DynamicsSettings = DynamicsSettings()
    shortcut: ShortcutSettings | None = None
    opponents: OpponentSettings | None = None
    presets: dict[str, PresetSettings] | None = None
    sweep: dict[str, Any] | None = None

    def with_values(self, section: str, **values: Any) -> "Settings":
        """A copy with these keys set in one section. The values are not checked, so they must be valid already."""
        changed_section = getattr(self, section).model_copy(update=values)
        return self.model_copy(update={section: changed_section})

    def with_defaults(self, section: str, **defaults: Any) -> "Settings":
        """Like `with_values`, except that a key that is set already keeps its value."""
        current: Section = getattr(self, section)
        missing = {name: value for name, value in defaults.items() if not current.is_set(name)}
        return self.with_values(section, **missing)


# The keys that each section takes. In `workers` and `presets`, they are those of each entry.
SECTIONS: dict[str, type[Section]] = {
    "tasks": TaskSettings,
    "workers": GroupSettings,
    "assignment": AssignmentSettings,
    "mechanism": MechanismSettings,
    "equilibrium": EquilibriumSettings,
    "dynamics": DynamicsSettings,
    "shortcut": ShortcutSettings,
    "opponents": OpponentSettings,
    "presets": PresetSettings,
}
