"""A scenario as `pay` reads it. Real labels take the place of its tasks and workers, so no Game is built."""

from dataclasses import dataclass
from typing import Any

from simulator.errors import InputError
from simulator.mechanism.references import REFERENCES
from simulator.scenario.consistency import check_lead, check_mechanism_choices
from simulator.scenario.errors import SettingError
from simulator.scenario.overrides import Override, Overrides, read_overrides
from simulator.scenario.scenario import ScenarioSource, read_draft
from simulator.scenario.schema import MechanismSettings, Settings
from simulator.scenario.validation import validate
from simulator.scenario.yaml_text import dump, plain
from simulator.spelling import option

_KEYS_THAT_BEAR_ON_PAY = ("seed", "mechanism", "presets", "equilibrium")


@dataclass(frozen=True)
class PayScenario:
    settings: Settings
    written: dict[str, Any]  # the keys that the user wrote, with no defaults

    def to_yaml(self, name: str) -> str:
        """A scenario of this name, with those of the user's own keys that bear on pay."""
        kept = {key: self.written[key] for key in _KEYS_THAT_BEAR_ON_PAY if key in self.written}
        assignment = self.settings.assignment
        if assignment.lead is not None:
            kept["assignment"] = {"copies": assignment.copies, "lead": assignment.lead}
        return dump({"name": name} | kept)


def load_for_pay(source: ScenarioSource, overrides: Overrides | None, **terms: object) -> PayScenario:
    """Read a scenario, and refuse a mechanism that no real labels could be paid by.

    `terms` are keys of the mechanism that have options of the same name. Those that are not None have the last word.
    """
    from_options = [
        Override(("mechanism", key), plain(value), origin=key) for key, value in terms.items() if value is not None
    ]
    draft = read_draft(source).changed([*read_overrides(overrides), *from_options])
    try:
        settings = validate(draft.data)
        check_mechanism_choices(settings.mechanism)
        check_lead(settings)
        _check_works_on_real_labels(settings.mechanism)
    except SettingError as error:
        if any(error.path == given.path for given in from_options):
            raise InputError(f"{option(error.path[-1])}: {error.problem}") from None
        raise draft.locate(error) from error.__cause__
    return PayScenario(settings, draft.data)


def _check_works_on_real_labels(chosen: MechanismSettings) -> None:
    if chosen.correction == "oracle":
        raise SettingError("mechanism.correction", "real workers' true rates are unknown. Use estimated.")
    if REFERENCES[chosen.reference].audits and not chosen.gold:
        raise SettingError("mechanism.gold", "an audit needs a number of tasks to draw. Set it above 0, such as 40.")
