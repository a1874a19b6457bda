"""The market as a Mesa user expects it: built from keywords, with a DataCollector."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from operator import attrgetter
from typing import Any

import cloudpickle
import mesa
import numpy as np

from simulator.errors import InputError, require
from simulator.market.model import Market
from simulator.market.worker import Worker
from simulator.scenario.overrides import FROM_KEYWORDS, read_overrides
from simulator.scenario.scenario import Scenario, ScenarioSource, build, load, read_draft
from simulator.scenario.schema import SECTIONS, Settings


class CrowdModel(Market):
    """The model that `run` drives. Making it plays round 0, and each `step()` plays one more.

    Keywords set the scenario's keys: `seed=3`, `workers__cost=0.3`, `**{"workers.cost": 0.3}`, `workers={"cost": 0.3}`
    or, where only one section has the name, `cost=0.3`. `rng` is Mesa's name for the seed.
    Only `step`, `running`, `datacollector` and what Mesa gives every model are public.
    """

    # `seed` is among the keywords, because Mesa 3.5's batch_run would overwrite a parameter of that name.
    def __init__(self, scenario: ScenarioSource = "baseline", *, rng: Any = None, **keywords: Any) -> None:
        seed = _seed(keywords.pop("seed", None), rng)
        if seed is not None:
            keywords["seed"] = seed
        self._agents_joined = 0
        super().__init__(_load_with_keywords(scenario, keywords).game)
        self.datacollector = _collector(self.game.playable)
        self.begin(self.game.dynamics.start)
        self._record_round()

    def step(self) -> None:
        super().step()
        self._record_round()

    def _record_round(self) -> None:
        self.datacollector.collect(self)
        self.running = len(self.history) <= self.game.dynamics.rounds

    def _wrapped_step(self) -> None:
        # Mesa 3.5 never steps again after a step that raised, so what the user can mend is refused before it begins.
        needed = self.game.fewest_workers
        present = len(self.seated)
        require(present >= needed, f"A step needs {needed} workers, and there are {present}. Add some.")
        super()._wrapped_step()

    def register_agent(self, agent: mesa.Agent) -> None:
        super().register_agent(agent)
        # Mesa 3.3 numbers agents in a class attribute, which keeps every model alive and is lost in a pickle.
        getattr(mesa.Agent, "_ids", {}).pop(self, None)
        self._agents_joined += 1
        agent.unique_id = self._agents_joined

    def __getstate__(self) -> dict[str, Any]:
        # The game's parts hold lambdas, which the standard pickle cannot write.
        return vars(self) | {"game": cloudpickle.dumps(self.game)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.game = cloudpickle.loads(state["game"])


class _WorkerCollector(mesa.DataCollector):
    """A collector whose table of agents leaves the principal out."""

    def _record_agents(self, model: Market) -> Iterator[tuple[Any, ...]]:
        for worker in model.agents.select(agent_type=Worker):
            values = [reporter(worker) for reporter in self.agent_reporters.values()]
            yield model.steps, worker.unique_id, *values


def _collector(strategies: list[str]) -> _WorkerCollector:
    """Collect the columns of `run`'s history.csv for the model, and the public attributes for each worker."""
    model_reporters: dict[str, Callable[[Market], float]] = {}
    for strategy in strategies:
        model_reporters[f"share_{strategy}"] = partial(_share_playing, strategy)
    for figure in ("pay", "machine_accuracy", "label_accuracy"):
        model_reporters[figure] = partial(_of_last_round, figure)
    agent_reporters = {name: attrgetter(name) for name in ("group", "strategy", "utility")}
    return _WorkerCollector(model_reporters, agent_reporters)


def _share_playing(strategy: str, model: Market) -> float:
    return float(np.mean(model.history[-1].plays == model.game.strategy_indices[strategy]))


def _of_last_round(figure: str, model: Market) -> float:
    return float(getattr(model.history[-1], figure))


def _seed(seed: Any, rng: Any) -> Any:
    """Return the seed that either keyword gives, or None. Mesa lets `rng` be a generator as well as a number."""
    require(seed is None or rng is None, "seed and rng mean the same. Give one of them.")
    if rng is None:
        return seed
    if isinstance(rng, int | np.integer):
        return rng
    return np.random.default_rng(rng).integers(2**63)


def _load_with_keywords(source: ScenarioSource, keywords: Mapping[str, Any]) -> Scenario:
    if not keywords:
        return load(source)
    draft = read_draft(source)
    sections = _sections_in_use(draft.data)
    overrides: dict[str, Any] = {}
    for keyword, value in keywords.items():
        if keyword in SECTIONS and isinstance(value, Mapping) and value:
            # A mapping changes the keys that it names, and leaves the rest of its section alone.
            for key, item in value.items():
                overrides[f"{keyword}.{key}"] = item
        else:
            overrides[_full_key(keyword, sections)] = value
    return build(draft.changed(read_overrides(overrides, FROM_KEYWORDS)))


def _sections_in_use(written: Mapping[str, Any]) -> list[str]:
    """List the sections in which a bare keyword is looked for. An optional one counts only if the scenario has it."""
    sections = []
    for name in SECTIONS:
        is_optional = Settings.model_fields[name].default is None
        if name != "presets" and (name in written or not is_optional):
            sections.append(name)
    return sections


def _full_key(keyword: str, sections: list[str]) -> str:
    """Return the scenario key that a keyword stands for, as `cost` and `workers__cost` do for `workers.cost`."""
    matches = [section for section in sections if keyword in SECTIONS[section].model_fields]
    if keyword in Settings.model_fields or not matches:
        return keyword.replace("__", ".")
    if len(matches) > 1:
        spellings = " or ".join(f"{section}__{keyword}" for section in matches)
        raise InputError(f"{keyword}= is ambiguous. Write {spellings}.")
    return f"{matches[0]}.{keyword}"
