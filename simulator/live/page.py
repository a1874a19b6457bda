"""The page itself: Mesa's SolaraViz, with our controls and picture beside it."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import solara
import solara.runner
from mesa.visualization import SolaraViz
from mesa.visualization.utils import force_update, update_counter

from simulator.errors import InputError
from simulator.live import picture, serving, words
from simulator.live.controls import Menu, Slider, after_moving, controls
from simulator.live.crowd import LiveCrowd, Visit

_PAUSE = 0.15  # seconds for which a slider must rest before it counts
# Mesa's own parameters wait for a reset, and ours act at once, so its card for them stays empty.
_STYLE = """
.v-navigation-drawer .v-card + .v-card { display: none; }
.v-navigation-drawer__content > div { display: flex; flex-direction: column; }
"""


class _Outdated(Exception):
    """The controls have moved again."""


class DrawnCrowd(LiveCrowd):
    """Solara renders until nothing has changed meanwhile, which would be never if rendering drew the picture."""

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        self.draw()

    def step(self) -> None:
        super().step()
        self.draw()

    def draw(self) -> None:
        with self.visit.lock:
            moment = self.moment()
            self.drawn = words.state(moment), picture.png(moment)


@solara.component
def Page() -> None:
    visit = solara.use_memo(lambda: Visit(serving.served[-1]), [])
    crowd = solara.use_reactive(solara.use_memo(lambda: DrawnCrowd(visit), []))
    moved, set_moved = solara.use_state({})
    applied, set_applied = solara.use_state(visit.scenario)

    def move(key: str, value: Any) -> None:
        set_moved(lambda old: after_moving(old, key, value))

    def stop_if_outdated(*progress: Any) -> None:
        if not task.is_current():
            raise _Outdated

    def apply() -> str | None:
        time.sleep(_PAUSE)
        with suppress(_Outdated):
            current = crowd.value  # Solara's own lock must never be waited for inside ours
            with visit.lock:
                stop_if_outdated()
                current = current.adjusted(moved)
            current.draw()
            crowd.value = current
            set_applied(visit.scenario)
            force_update()
            try:
                return words.verdict(visit.scenario, stop_if_outdated)
            except InputError as error:
                return str(error)
        return None

    task = solara.runner.use_task(apply, dependencies=[moved], prefer_threaded=True)
    name = f"crowdeq: {visit.opened.name}"
    solara.Title(name)
    solara.Style(_STYLE)
    SolaraViz(crowd, components=[], model_params={"visit": visit}, name=name)
    Settings(visit, {key: control.value for key, control in controls(applied).items()} | moved, move)
    Crowd(crowd.value, task.value if task.finished else None)


@solara.component
def Settings(visit: Visit, values: dict[str, Any], move: Callable[[str, Any], None]) -> None:
    with solara.Sidebar(), solara.Column(gap="0", style="padding: 4px 16px; order: 1"):
        for key, control in controls(visit.opened).items():
            _control(control, values[key], partial(move, key))
        solara.FileDownload(lambda: visit.scenario.to_yaml(), "scenario.yaml", "Download settings")


def _control(control: Menu | Slider, value: Any, change: Callable[[Any], None]) -> None:
    if isinstance(control, Menu):
        solara.Select(control.label, control.choices, value, change)
        return
    # A slider would round a value between its steps by itself, and report that as a move.
    notch = round(round(value / control.step) * control.step, 12)
    with solara.Row(gap="4px", style="align-items: center"):
        solara.Text(f"{control.label}: {value:g}", style="flex: 0 0 200px; font-size: 14px")
        solara.v.Slider(
            v_model=notch,
            on_v_model=lambda new: None if new == notch else change(new),
            max=control.top,
            step=control.step,
            hide_details=True,
        )


@solara.component
def Crowd(crowd: DrawnCrowd, verdict: str | None) -> None:
    update_counter.get()
    state, image = crowd.drawn
    with solara.Column(gap="6px", style="max-width: 960px"):
        solara.Text(words.HINT, style="opacity: 0.7; font-size: 14px")
        # Text, never Markdown, since these hold users' names.
        if problem := crowd.visit.problem:
            solara.Error(children=[solara.Text(f"{problem} The crowd plays on under the last settings that worked.")])
        solara.Text(
            verdict or "Checking whether effort is an equilibrium…", style="font-size: 1.25em; font-weight: 500"
        )
        solara.Text(state, style="min-height: 2.8em")
        solara.Image(image, width="100%")
        for warning in crowd.visit.scenario.warnings:
            solara.Warning(children=[solara.Text(warning)], dense=True)
