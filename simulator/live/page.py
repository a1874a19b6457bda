"""The page itself: Mesa's SolaraViz, with our controls and picture beside it."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import solara
import solara.lab
from mesa.visualization import SolaraViz
from mesa.visualization.utils import force_update, update_counter

from simulator.errors import InputError
from simulator.live import picture, serving, words
from simulator.live.controls import Control, Menu, Slider, after_moving, control_values, controls
from simulator.live.crowd import LiveCrowd, Visit

_PAUSE = 0.15  # seconds for which a slider must rest before it counts, so that a drag starts one check and not many
_NOTCH_DIGITS = 12  # drops the error of floating point from a multiple of a slider's step
# Mesa's own parameters wait for a reset, and ours act at once, so its card for them stays empty.
_STYLE = """
.v-navigation-drawer .v-card + .v-card { display: none; }
.v-navigation-drawer__content > div { display: flex; flex-direction: column; }
"""


class _Outdated(Exception):
    """The controls have moved again, so the work on their earlier values can stop."""


@dataclass(frozen=True)
class Drawing:
    """One round in words and as a picture. They are replaced together, so that the page never mixes two rounds."""

    state: str
    png: bytes


class DrawnCrowd(LiveCrowd):
    """A crowd that draws itself after each round, so that the page has only to show the drawing.

    Solara renders again whenever something changed while it was rendering. Drawing is slow, so if rendering did it,
    another round would always have been played meanwhile, and Solara would never finish.
    """

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        self.draw()

    def step(self) -> None:
        super().step()
        self.draw()

    def draw(self) -> None:
        with self.visit.lock:
            moment = self.moment()
            self.drawing = Drawing(words.state(moment), picture.png(moment))


@solara.component
def Page() -> None:
    """Solara calls this at every render. The `use_` hooks keep their values from one render to the next."""
    visit = solara.use_memo(lambda: Visit(serving.served[-1]), [])
    first_crowd = solara.use_memo(lambda: DrawnCrowd(visit), [])
    crowd = solara.use_reactive(first_crowd)
    moved, set_moved = solara.use_state({})  # the value of each control that the user has moved
    applied, set_applied = solara.use_state(visit.scenario)  # the scenario that the crowd is playing

    def move(key: str, value: Any) -> None:
        set_moved(lambda old: after_moving(old, key, value))

    def stop_if_outdated(*progress: Any) -> None:
        if not task.is_current():
            raise _Outdated

    def adjust_crowd() -> None:
        current = crowd.value  # Solara's own lock must never be waited for inside ours
        with visit.lock:
            stop_if_outdated()
            current = current.adjusted(moved)
        current.draw()
        crowd.value = current
        set_applied(visit.scenario)
        force_update()

    def apply_controls() -> str | None:
        """Give the crowd the new settings, and return the verdict on them. This runs in a thread after each move."""
        time.sleep(_PAUSE)
        with suppress(_Outdated):
            adjust_crowd()
            try:
                return words.verdict(visit.scenario, stop_if_outdated)
            except InputError as error:
                return str(error)
        return None

    task = solara.lab.use_task(apply_controls, dependencies=[moved], prefer_threaded=True)
    name = f"crowdeq: {visit.opened.name}"
    solara.Title(name)
    solara.Style(_STYLE)
    SolaraViz(crowd, components=[], model_params={"visit": visit}, name=name)
    Settings(visit, control_values(applied) | moved, move)
    verdict = task.value if task.finished else None
    Crowd(crowd.value, verdict)


@solara.component
def Settings(visit: Visit, values: dict[str, Any], move: Callable[[str, Any], None]) -> None:
    """The sidebar. Its controls keep the ranges that they opened with, and show `values`."""
    with solara.Sidebar(), solara.Column(gap="0", style="padding: 4px 16px; order: 1"):
        for key, control in controls(visit.opened).items():
            _control(control, values[key], partial(move, key))
        solara.FileDownload(lambda: visit.scenario.to_yaml(), "scenario.yaml", "Download settings")


def _control(control: Control, value: Any, change: Callable[[Any], None]) -> None:
    if isinstance(control, Menu):
        solara.Select(control.label, control.choices, value, change)
    else:
        _slider(control, value, change)


def _slider(slider: Slider, value: float, change: Callable[[Any], None]) -> None:
    # A slider would round a value between its steps by itself, and report that as a move.
    steps = round(value / slider.step)
    notch = round(steps * slider.step, _NOTCH_DIGITS)

    def change_if_moved(new_value: float) -> None:
        if new_value != notch:
            change(new_value)

    with solara.Row(gap="4px", style="align-items: center"):
        solara.Text(f"{slider.label}: {value:g}", style="flex: 0 0 200px; font-size: 14px")
        solara.v.Slider(
            v_model=notch,
            on_v_model=change_if_moved,
            max=slider.maximum,
            step=slider.step,
            hide_details=True,
        )


@solara.component
def Crowd(crowd: DrawnCrowd, verdict: str | None) -> None:
    """The main column. `verdict` is None while it is being worked out."""
    update_counter.get()  # reading Mesa's counter makes Solara render this again after each round
    drawing = crowd.drawing
    problem = crowd.visit.problem
    headline = "Checking whether effort is an equilibrium…" if verdict is None else verdict
    with solara.Column(gap="6px", style="max-width: 960px"):
        solara.Text(words.HINT, style="opacity: 0.7; font-size: 14px")
        # The messages below hold names that users chose, so they are shown as text and never as Markdown.
        if problem:
            solara.Error(children=[solara.Text(f"{problem} The crowd plays on under the last settings that worked.")])
        solara.Text(headline, style="font-size: 1.25em; font-weight: 500")
        solara.Text(drawing.state, style="min-height: 2.8em")
        solara.Image(drawing.png, width="100%")
        for warning in crowd.visit.scenario.warnings:
            solara.Warning(children=[solara.Text(warning)], dense=True)
