"""A scenario to edit, written from the schema so that it cannot drift."""

import json

from pydantic.fields import FieldInfo

from simulator.scenario.schema import SECTIONS, Settings

_HEADING = "# Every key is optional and is shown at its default. Remove the '# ' before a key to set it."
_SETTING_WIDTH = 32  # most keys and their defaults fit in this, so that the meanings line up
_EXAMPLES = """
# For several groups, make workers a list:
# workers:
#   - {name: careful, count: 15, p_plus: 0.1, p_minus: 0.1}
#   - {name: bots, count: 5, plays: uninformative}

# presets:                       # your own, for mechanism.preset and crowdeq compare
#   checked_peers: {reference: peer, score: agreement, orientation: gold, gold: 40}

# sweep:                         # what crowdeq sweep varies
#   workers.cost: linspace(0, 1, 11)
#   mechanism.preset: [liu_chen, dg13]
"""


def spelled(value: object) -> str:
    """A value as it is typed in YAML, on one line and without quotes."""
    return json.dumps(value).replace('"', "")


def template() -> str:
    lines = [_HEADING, "", _commented_key("# ", "seed", Settings.model_fields["seed"])]
    for section in SECTIONS:
        if section != "presets":  # its entries have names of the user's own, so an example shows it
            lines += ["", *_section_lines(section)]
    return "\n".join(lines) + "\n" + _EXAMPLES


def _section_lines(section: str) -> list[str]:
    # Even an empty section such as `shortcut:` would switch its feature on, so its heading is commented out too.
    is_off_by_default = Settings.model_fields[section].default is None
    heading = f"# {section}:" if is_off_by_default else f"{section}:"
    prefix = "#   " if is_off_by_default else "  # "
    keys = [_commented_key(prefix, name, field) for name, field in SECTIONS[section].model_fields.items()]
    return [heading, *keys]


def _commented_key(prefix: str, name: str, field: FieldInfo) -> str:
    setting = f"{prefix}{name}: {spelled(field.default)}"
    return f"{setting:<{_SETTING_WIDTH}} # {field.description}"
