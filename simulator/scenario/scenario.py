"""A checked scenario: the settings as written, and the Game that they make."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from simulator import limits
from simulator.errors import require
from simulator.market.game import Game
from simulator.market.profile import Profile
from simulator.mechanism.learners import Learner
from simulator.mechanism.presets import PRESETS
from simulator.scenario import bundled, cautions, consistency
from simulator.scenario.building import game_from, profile_name
from simulator.scenario.defaults import completed, with_default_profiles
from simulator.scenario.draft import Draft
from simulator.scenario.errors import SettingError
from simulator.scenario.overrides import Overrides, read_overrides
from simulator.scenario.schema import Settings
from simulator.scenario.sources import BUILT_IN_SOURCES, prior_setting, task_source, with_absolute_table_path
from simulator.scenario.validation import validate
from simulator.scenario.yaml_text import dump, parse, plain
from simulator.tables.text import read_text


@dataclass(frozen=True, eq=False, repr=False)
class Scenario:
    """Made by `load`. Only `name`, `to_dict` and `changed` are public."""

    draft: Draft
    settings: Settings
    game: Game

    def __repr__(self) -> str:
        return f"<Scenario {self.name!r}>"

    @property
    def name(self) -> str:
        return self.settings.name

    def to_dict(self) -> dict[str, Any]:
        """Every effective setting."""
        data = self.settings.model_dump()
        if self.settings.tasks.source != "gaussian":
            # A table has a prior and features of its own, whatever those keys say.
            source = self.game.world.source
            data["tasks"]["prior"] = prior_setting(source.prior)
            data["tasks"]["features"] = source.features
        return data

    def changed(self, overrides: Overrides) -> "Scenario":
        """A copy with these keys set, given as to `load`."""
        return self.changed_by("overrides", overrides)

    def changed_by(self, keyword: str, overrides: Overrides) -> "Scenario":
        """A copy with these keys set on behalf of the option `keyword`, which any error then names."""
        return build(self.draft.changed(read_overrides(overrides, keyword)))

    def with_learner(self, learner: Learner) -> "Scenario":
        mechanism = replace(self.game.mechanism, learner=learner)
        return replace(self, game=replace(self.game, mechanism=mechanism))

    def to_yaml(self) -> str:
        """The name and the user's own keys, in a form that reruns from any folder."""
        data = {"name": self.name} | plain(self.written)
        if self.settings.tasks.source not in BUILT_IN_SOURCES:
            data["tasks"]["source"] = self.settings.tasks.source
        return dump(data)

    def refuse(self, key: str, problem: str, *related: str) -> SettingError:
        """The error to raise when a study cannot work with this key's value. It says where the key was set."""
        return self.draft.locate(SettingError(key, problem, related))

    @property
    def written(self) -> dict[str, Any]:
        """The keys that the user wrote, in the file or as overrides, with no defaults."""
        return self.draft.data

    @property
    def preset_overrides(self) -> dict[str, Any]:
        """The keys of a preset that were set from outside the file, and so outlast a change of preset."""
        return self.draft.preset_overrides

    @property
    def profiles(self) -> list[Profile]:
        """The profiles that the scenario asks to have checked."""
        return [self.game.profile(play, profile_name(play)) for play in self.settings.equilibrium.profiles]

    @property
    def presets(self) -> list[str]:
        """The names of the built-in presets, and then of the scenario's own."""
        own_presets = self.settings.presets or {}
        return [*PRESETS, *own_presets]

    @property
    def warnings(self) -> list[str]:
        return [
            *cautions.about_dropped_keys(self.draft.dropped_keys),
            *cautions.about_design(self.settings, self.game),
            *cautions.about_tasks(self.settings, self.game.world.source, self.written),
        ]


ScenarioSource = Scenario | str | PathLike[str] | Mapping[str, Any]


def load(source: ScenarioSource = "baseline", overrides: Overrides | None = None) -> Scenario:
    """Read and check a scenario: a path, a bundled name or a mapping.

    `overrides` maps dotted keys to values, or lists "KEY=VALUE" texts. Bad input raises `InputError`.
    """
    if isinstance(source, Scenario):
        return source.changed(overrides) if overrides else source
    draft = read_draft(source).changed(read_overrides(overrides))
    return build(draft)


def read_draft(source: ScenarioSource) -> Draft:
    if isinstance(source, Scenario):
        return source.draft
    if isinstance(source, Mapping):
        return Draft(file="scenario", folder=Path.cwd(), content=plain(source))
    require(
        isinstance(source, str | PathLike),
        "A scenario is a path, a name or a dict. To use a fit, save it and name its fitted.yaml.",
    )
    file = str(source)
    path = bundled.find(file)
    content, lines = parse(read_text(path, limits.SCENARIO_BYTES), file)
    require(
        isinstance(content, dict | None),
        f"{file}, line 1: a scenario is made of 'key: value' lines. crowdeq init writes one to edit.",
    )
    content = {"name": path.stem} | (content or {})
    return Draft(file, path.resolve().parent, content, lines)


def build(draft: Draft) -> Scenario:
    """Check a draft and make its Game."""
    written = draft.data
    with draft.locating_errors():
        settings = validate(written)
        # Reading a table is slow, so whatever can be refused without it is refused first.
        consistency.check_settings(settings)
        settings = with_absolute_table_path(settings, draft.table_folder)
        source = task_source(settings)
        settings = completed(settings, source, written)
        game = game_from(settings, source)
        settings = with_default_profiles(settings, game)
        consistency.check_game(settings, game)
    return Scenario(draft, settings, game)
