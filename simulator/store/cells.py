"""Finished pieces of a sweep, each stored under a key of everything that it depends on."""

import hashlib
import json
from pathlib import Path
from typing import Any

from simulator.equilibrium.lead_curve import prices_that_matter
from simulator.market.profile import Profile
from simulator.scenario.plugins import code_digest
from simulator.scenario.scenario import Scenario
from simulator.store.folder import write_durably
from simulator.version import __version__
from simulator.world.tasks import TableTasks

_EVERY_GROUP = "__all__"
# Prices turn scores into verdicts but cannot change a score, so a simulation does not depend on them.
_PRICES: dict[str, Any] = {
    "workers": {_EVERY_GROUP: {"name", "cost", "private_cost", "outside_option", "risk_aversion"}},
    "mechanism": {"preset", "base", "bonus"},
    "equilibrium": {"profiles", "confidence", "tolerance"},
    "shortcut": {"cost"},
    "dynamics": True,
}
# Nothing depends on these keys. A table of tasks is known by its contents, and not by its path.
_UNUSED: dict[str, Any] = {"name": True, "presets": True, "sweep": True, "tasks": {"source", "fitted_on_gold"}}


def measurement_key(scenario: Scenario, profile: Profile | None = None) -> str:
    """Equal for scenarios that differ only in prices, since those share one simulation."""
    game = scenario.game
    counts = None if profile is None else profile.counts
    # Workers who play the searched strategy choose how much to look by the prices, and so change everyone's scores.
    prices_matter = profile is not None and game.plays_searched(profile)
    ignored = _UNUSED if prices_matter else _UNUSED | _PRICES
    # Workers who mind risk need each batch's luck to be kept, whatever their aversion is.
    return _key(scenario, repr((counts, game.minds_risk)), ignored)


def curve_key(scenario: Scenario) -> str:
    """With private costs, one curve of effort's lead serves every bonus, and mostly every distribution of costs."""
    return _key(scenario, f"lead curve {prices_that_matter(scenario.game)}", _UNUSED | _PRICES)


def dynamics_key(scenario: Scenario) -> str:
    """Workers revise by utility, so the dynamics depend on prices too."""
    return _key(scenario, "dynamics", _UNUSED)


def _key(scenario: Scenario, purpose: str, ignored: dict[str, Any]) -> str:
    game = scenario.game
    source = game.world.source
    parts = [
        __version__,
        purpose,
        scenario.settings.model_dump_json(exclude=ignored),
        source.digest if isinstance(source, TableTasks) else "",
        repr([(name, strategy.cost) for name, strategy in game.strategies.items()]),
        *(code_digest(part) for part in game.own_parts),
    ]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:32]


class CellStore:
    """A JSON file for each key, in the subfolder `cells`. A file that is damaged counts as missing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder / "cells"

    def get(self, key: str) -> dict[str, Any] | None:
        try:
            return dict(json.loads((self.folder / f"{key}.json").read_bytes()))
        except (FileNotFoundError, ValueError):
            return None

    def put(self, key: str, content: dict[str, Any]) -> None:
        self.folder.mkdir(exist_ok=True)
        partial = self.folder / f"{key}.partial"
        write_durably(partial, json.dumps(content).encode())
        partial.replace(partial.with_suffix(".json"))
