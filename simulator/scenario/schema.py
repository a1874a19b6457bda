"""Every scenario key with its bounds, default and meaning. Defaults never change within a format."""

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
    source: Text = key("gaussian", "or breast_cancer, digits, or a table's path (relative to this file)")
    count: Whole = key(2000, "tasks per batch; a table defaults to all its rows", ge=1)
    classes: Whole = key(2, "a table has its own; digits has 2 or 10", ge=2, le=limits.CLASSES)
    prior: Prior = key(0.6, "gaussian only: Pr(positive), or a share for each class; even beyond two")
    features: Whole = key(5, "gaussian only: how many features a task has", ge=1)
    predictability: Share = key(1.0, "gaussian only: 1 = features fix the truth, 0 = they say nothing")
    label: Text = key("label", "table only: the truth column; the rest are features, but for one named task")
    positive: Answers | None = key(None, "table only: the value, or values, to set against all the rest")
    encoding: Text | None = key(None, "table only: needed unless it is UTF-8, UTF-16 or Windows-1252")
    misleading: Errors = key(0.0, "share of tasks that look like one wrong class to everyone, or a matrix of that")
    joint: Joint | None = key(None, "in place of a truth: how two workers' signals fall together, as a matrix")
    fitted_on_gold: Whole | None = key(None, "set by crowdeq fit: the gold tasks behind it", ge=0)


class GroupSettings(Section):
    """Workers who are alike. The section `workers` holds one group, or a list of them."""

    name: Text = key("all", "each group in a list needs its own")
    count: Whole = key(20, "workers in the group", ge=1)
    p_plus: Share | None = key(0.2, "two classes, with effort: Pr(sees negative | truth positive)")
    p_minus: Share | None = key(0.1, "two classes, with effort: Pr(sees positive | truth negative)")
    error: Share | None = key(None, f"instead, one rate spread over the wrong classes; {DEFAULT_ERROR} beyond two")
    confusion: Confusion | None = key(None, "instead, a matrix: a row for each truth, a column for what is seen")
    cost: Amount = key(0.1, "of effort, per label")
    private_cost: PrivateCost = key(
        None, "instead, each worker draws one: uniform(low, high), lognormal(median, sigma) or a list"
    )
    outside_option: SignedAmount | None = key(None, "the utility per label of staying away; null = nobody may leave")
    shirk_error: Share = key(0.5, "the error rate without effort; by default, and at most, that of a guess")
    guess_positive: Share = key(0.5, "two classes: how often uninformative says positive")
    risk_aversion: Amount = key(0.0, "constant absolute risk aversion, toward a batch's whole pay")
    plays: StrategyName | None = key(None, "a strategy that the group never leaves, as bots do")


class AssignmentSettings(Section):
    overlap: Share = key(0.2, "share of tasks that go to more than one worker")
    copies: Whole = key(2, "distinct workers on each of those", ge=1)
    lead: Whole | None = key(None, "a task gets more labels, up to copies, until an answer leads by this", ge=1)
    load_spread: Number = key(0.0, "the standard deviation of the logarithm of workers' loads", ge=0, le=5)


class PresetSettings(Section):
    """The keys of a mechanism that a preset supplies."""

    reference: Annotated[str, one_of(REFERENCES)] = key(Preset.reference, ", ".join(REFERENCES))
    score: Annotated[str, one_of(SCORES)] = key(Preset.score, "how a report and its references become a score")
    orientation: Annotated[str, one_of(ORIENTATIONS)] = key(
        Preset.orientation, "how permuted labels are found: " + ", ".join(ORIENTATIONS)
    )
    if_uninformative: Annotated[str, one_of(FALLBACKS)] = key(Preset.if_uninformative, ", ".join(FALLBACKS))
    gold: Whole = key(Preset.gold, "tasks whose truth the principal knows, or an audit buys", ge=0)


class _PresetChoice(Section):
    """This key has a class of its own only so that Pydantic lists it before the keys that it supplies."""

    preset: Text = key("liu_chen", "supplies the next five keys; crowdeq list shows the presets")


class MechanismSettings(PresetSettings, _PresetChoice):
    base: SignedAmount = key(0.0, "pay per label at a score of 0; with a threshold, the fixed pay")
    bonus: Amount = key(1.0, "pay per label for each unit of score")
    threshold: Threshold = key(None, "the bonus is only for the score above this: a number, or guess")
    cap: SignedAmount | None = key(None, "a score above this earns no more")
    prior: Annotated[float | list[float] | Literal["estimate"] | None, BeforeValidator(believed_prior)] = key(
        None, "what the principal believes: null = the true prior, a number or list, or estimate"
    )
    correction: Annotated[str, one_of(CORRECTIONS)] = key("estimated", "or none, or oracle (the true rates)")
    learner: Annotated[str, one_of(LEARNERS)] = key("logistic", ", ".join(LEARNERS))
    l2: Number = key(0.01, "the penalty on weights, above 0; 0.003 for kernel", gt=0, le=LARGEST_AMOUNT)
    folds: Whole = key(100, "workers are left out in at most this many folds", ge=2)
    min_labels: Whole | None = key(None, "fewer scored labels are too few; null = 1 simulated, 5 in pay", ge=1)
    few_labels: Annotated[str, one_of(FEW_LABELS)] | None = key(
        None, "the score for too few: zero, mean or lowest; null = zero simulated, mean in pay"
    )


class EquilibriumSettings(Section):
    profiles: Annotated[list[Play], BeforeValidator(listed)] = key(
        ["effort", "shirk", "permuted", "uninformative_positive", "uninformative_negative"],
        "what is played in each check: a strategy, a mix, or either for each group",
        min_length=1,
    )
    replications: Whole = key(400, "fresh batches behind each verdict", ge=2, le=limits.REPEATS)
    confidence: Number = key(0.95, "of a profile's intervals, jointly", gt=0, le=1 - 1e-9)
    tolerance: Amount = key(0.05, "a gain below this share of the group's effort cost counts as none")


class DynamicsSettings(Section):
    rule: Annotated[str, one_of(RULES)] = key("best_response", ", ".join(RULES))
    start: dict[StrategyName, Share] = key({"effort": 0.75, "shirk": 0.25}, "shares that sum to 1")
    rounds: Whole = key(30, "0 skips the loop", ge=0, le=limits.REPEATS)
    revise: Share = key(0.25, "share of workers who may switch in a round")
    samples: Whole = key(10, "fresh batches behind each choice", ge=1, le=limits.REPEATS)
    rate: Amount | None = key(None, "how strongly hedge and imitation follow utility; null = 1/bonus")


class ShortcutSettings(Section):
    accuracy: Share = key(0.7, "how often the shared answer is right")
    cost: Amount = key(0.0, "per label")
    visible: bool = key(True, "true: a tilted boundary that a machine can learn; false: unrelated flips")
    column: Text | None = key(None, "table only: take the answers from this column instead")
    known: Annotated[str, one_of(KNOWN)] = key("same", "the principal has the same model, a similar one, or none")
    confidence: bool = key(False, "whether the principal also knows how sure a visible model is")


class OpponentSettings(Section):
    adaptive: bool = key(False, "search for the best use of signals, features and a model's answer")
    sees_features: bool = key(True, "false hides the features from workers")
    check_unsure: Share | None = key(None, "share of tasks looked at, where the model is least sure")
    self_trained: Share | None = key(None, "share of tasks looked at, to train a classifier for the rest")
    spot_gold: Share | None = key(None, "chance of recognising a gold task, and looking only then")


class Settings(Section):
    """A whole scenario."""

    name: Text = key("scenario", "by default, the file's stem")
    seed: Whole = key(1, "fixes every random number", ge=0, lt=2**63)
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
