"""crowdeq: if I pay crowd workers this way, is it worth their while to try?

    import simulator
    result = simulator.run(simulator.load("baseline", {"workers.cost": 0.3}))
    simulator.save(result, "results/mine")

The names in `__all__` are the public interface. Everything else is private and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from simulator import spelling
from simulator.cli import flags
from simulator.store.result import Result
from simulator.version import __version__ as __version__

if TYPE_CHECKING:
    from simulator import plots
    from simulator.errors import InputError
    from simulator.market.principal import Principal
    from simulator.market.worker import Worker
    from simulator.report.saving import plot, save
    from simulator.scenario.bundled import list_scenarios
    from simulator.scenario.registering import (
        register_learner,
        register_reference,
        register_rule,
        register_score,
        register_strategy,
    )
    from simulator.scenario.scenario import Scenario, load
    from simulator.studies.basins import basins
    from simulator.studies.check_part import check_part
    from simulator.studies.claims import claims
    from simulator.studies.compare import compare
    from simulator.studies.crowd_model import CrowdModel
    from simulator.studies.design import design
    from simulator.studies.equilibria import equilibria
    from simulator.studies.example import example
    from simulator.studies.fit import fit
    from simulator.studies.init import init
    from simulator.studies.ledger import ledger
    from simulator.studies.pay import pay
    from simulator.studies.run import run
    from simulator.studies.sweep import sweep

__all__ = [
    "CrowdModel", "InputError", "Principal", "Result", "Scenario", "Worker", "basins", "check_part", "claims",
    "compare", "design", "equilibria", "example", "fit", "init", "ledger", "list_scenarios", "load", "pay", "plot",
    "plots", "register_learner", "register_reference", "register_rule", "register_score", "register_strategy", "run",
    "save", "sweep",
]  # fmt: skip

# Names load on first use, so that the command's help appears quickly. A study lives in the module of its name.
_HOMES = {
    "CrowdModel": "studies.crowd_model",
    "InputError": "errors",
    "Principal": "market.principal",
    "Scenario": "scenario.scenario",
    "Worker": "market.worker",
    "list_scenarios": "scenario.bundled",
    "load": "scenario.scenario",
    "plot": "report.saving",
    "save": "report.saving",
} | {name: "scenario.registering" for name in __all__ if name.startswith("register_")}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'simulator' has no attribute '{name}'")
    if name == "plots":
        return import_module("simulator.plots")
    return getattr(import_module("simulator." + _HOMES.get(name, f"studies.{name}")), name)


def _as_html(result: Result) -> str:
    from simulator.report.page import notebook

    return notebook(result)


# Two things that lower rooms need are known only to the rooms above them: a result's words, and the flags.
Result._as_html = _as_html
spelling.write_command_lines_with(flags.command_line)


def __dir__() -> list[str]:
    return list(__all__)
