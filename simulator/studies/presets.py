"""One scenario under several mechanisms. Each version of it is a *variant*, known by the name of its preset."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

from simulator.errors import require
from simulator.mechanism.presets import PRESETS
from simulator.registry import Part
from simulator.scenario.errors import SettingError
from simulator.scenario.scenario import Scenario
from simulator.spelling import option

Names = str | Sequence[str] | None  # a list of names, or one text with commas between them
Variants = dict[str, Scenario]


def listed(names: str | Sequence[str], keyword: str) -> list[str]:
    """The distinct names that were given for the option with this keyword, in order."""
    if isinstance(names, str):
        names = names.split(",")
    stripped = [name.strip() for name in names if name.strip()]
    require(stripped, f"{option(keyword)} is empty. Give names with commas between them.")
    return list(dict.fromkeys(stripped))


def joined(mechanisms: Names) -> str | None:
    """The names as one text with commas between them, which is how a rerun's command line takes them."""
    if mechanisms is None:
        return None
    return ",".join(listed(mechanisms, "mechanisms"))


def under_presets(scenario: Scenario, mechanisms: Names) -> Variants:
    """The scenario under each named preset or, with none named, as it stands."""
    if mechanisms is None:
        variants = [scenario]
    else:
        variants = [_under_preset(scenario, preset) for preset in listed(mechanisms, "mechanisms")]
    return {variant.settings.mechanism.preset: variant for variant in variants}


def under_all_presets(scenario: Scenario, mechanisms: Names) -> tuple[Variants, dict[str, str]]:
    """The scenario under each named preset or, with none named, under every preset that can apply to it.

    The second result gives the reason for each preset that was skipped.
    """
    if mechanisms is not None:
        return under_presets(scenario, mechanisms), {}
    variants = {}
    skipped = {}
    for preset in scenario.presets:
        try:
            variants[preset] = _under_preset(scenario, preset)
        except SettingError as error:
            skipped[preset] = error.problem
    return variants, skipped


def _under_preset(scenario: Scenario, preset: str) -> Scenario:
    return scenario.changed_by("mechanisms", {"mechanism.preset": preset})


def keys_of_preset(preset: str) -> dict[str, object]:
    """Overrides that give exactly this preset. Choosing it by name would keep any key that the user has overridden."""
    return {f"mechanism.{key}": value for key, value in asdict(PRESETS[preset]).items()}


def skipped_warnings(skipped: dict[str, str]) -> list[str]:
    """One warning for each reason why presets were skipped."""
    presets_by_reason = defaultdict(list)
    for preset, reason in skipped.items():
        presets_by_reason[reason].append(preset)
    return [
        f"Skipped {', '.join(presets)}, which cannot apply here: {reason}"
        for reason, presets in presets_by_reason.items()
    ]


def warnings_of(variants: Variants) -> list[str]:
    return named_by_preset({preset: variant.warnings for preset, variant in variants.items()})


def named_by_preset(warnings_by_preset: dict[str, list[str]]) -> list[str]:
    """Each warning once. A warning that is about only some presets names them."""
    presets_by_warning = defaultdict(list)
    for preset, of_preset in warnings_by_preset.items():
        for warning in of_preset:
            presets_by_warning[warning].append(preset)

    warnings = []
    for warning, presets in presets_by_warning.items():
        if len(presets) == len(warnings_by_preset):
            warnings.append(warning)
        else:
            warnings.append(f"{', '.join(presets)}: {warning}")
    return warnings


def parts_of(variants: Variants) -> list[Part]:
    """The parts of a user's own, such as scores and learners, that any of the variants uses."""
    return [part for variant in variants.values() for part in variant.game.own_parts]
