"""The page itself, built with Solara.

The browser asks for each round, and the server has no loop of its own. So a tab that is closed or reloaded leaves
nothing playing, which Mesa's SolaraViz cannot promise. The server handles one tab's requests in turn, so a reset can
never be overtaken by a slider.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import solara
import solara.lab

from simulator.errors import InputError
from simulator.live import picture, serving, words
from simulator.live.controls import Menu, Slider, control_values, controls, reaching
from simulator.live.crowd import Moment, Visit
from simulator.scenario.scenario import Scenario

_NOTCH_DIGITS = 12  # drops the error of floating point from a multiple of a slider's step
_STYLE = (Path(__file__).parent / "page.css").read_text("utf-8")


class _Outdated(Exception):
    """The settings have changed again or the tab has gone, so the check of the earlier settings can stop."""


@dataclass(frozen=True, eq=False)
class View:
    """All that the page shows of a visit. It is replaced whole, so that the page never mixes two rounds."""

    scenario: Scenario
    values: dict[str, Any]  # of the controls, which may differ from the scenario's while there is a problem
    problem: str | None
    moment: Moment
    pictures: list[picture.Picture]

    @classmethod
    def of(cls, visit: Visit) -> "View":
        moment = visit.crowd.moment()
        values = control_values(visit.scenario) | visit.moved
        return cls(visit.scenario, values, visit.problem, moment, picture.pictures(moment))


@solara.component_vue("ticker.vue")
def Ticker(playing: bool, ticks: int, event_tick: Callable[[Any], None]) -> None:
    """Calls `event_tick` while `playing`, each time that `ticks` shows the last call to have been answered."""


@solara.component
def Page() -> None:
    """Solara calls this at every render. The `use_` hooks keep their values from one render to the next."""
    visit = solara.use_memo(lambda: Visit(serving.served[-1]), [])
    view = solara.use_reactive(solara.use_memo(lambda: View.of(visit), []))
    verdict = _use_verdict(view.value.scenario)

    def do(action: Callable[..., None], *arguments: Any) -> None:
        action(*arguments)
        view.set(View.of(visit))

    title = f"crowdeq: {visit.opened.name}"
    solara.Title(title)
    solara.Style(_STYLE)
    # Much of what is shown holds names that users chose, so it is always text and never Markdown.
    with solara.Div(classes=["explore"]):
        _line(title, "title-line")
        _line(words.INTRODUCTION, "quiet")
        # The buttons come before all that changes in height, so that none moves away just as it is pressed.
        Buttons(step=partial(do, visit.step), reset=partial(do, visit.reset))
        # Solara knows an element by its position. In a box of their own, warnings do not renumber what follows.
        with solara.Div():
            _warnings(view.value)
        with solara.Div(classes=["columns"]):
            with solara.Div(classes=["crowd"]):
                _verdict(verdict, view.value.moment)
                _crowd(view.value)
            with solara.Div(classes=["settings"]):
                Settings(visit, view.value, verdict, move=partial(do, visit.move))


@solara.component
def Layout(children: list[Any]) -> None:
    """Solara would otherwise put the page in a frame with a bar and a drawer."""
    solara.Div(children=children)


def _use_verdict(scenario: Scenario) -> words.Verdict | str:
    """Check effort in a thread whenever the scenario changes. Until there is a verdict, return words that say why."""

    def stop_if_outdated(*progress: Any) -> None:
        if not task.is_current():
            raise _Outdated

    def check() -> words.Verdict | str | None:
        try:
            return words.verdict(scenario, stop_if_outdated)
        except InputError as error:
            return str(error)
        except _Outdated:
            return None

    task = solara.lab.use_task(check, dependencies=[id(scenario)], prefer_threaded=True)
    found: words.Verdict | str | None = task.value if task.finished else None
    return found or "Checking whether effort is an equilibrium…"


def _line(text: str, *classes: str) -> None:
    solara.Text(text, classes=["line", *classes])


def _warnings(view: View) -> None:
    if view.problem:
        message = f"{view.problem} The crowd plays on under the last settings that worked."
        solara.Error(children=[solara.Text(message)], dense=True)
    for warning in words.warnings(view.scenario):
        solara.Warning(children=[solara.Text(f"Warning: {warning}")], dense=True)


def _verdict(verdict: words.Verdict | str, moment: Moment) -> None:
    if isinstance(verdict, words.Verdict):
        _line(verdict.headline, "verdict")
        _line(words.hint(verdict, moment), "two-lines")
    else:
        _line(verdict, "verdict")
        _line("", "two-lines")  # This keeps the pictures where they are.


@solara.component
def Buttons(step: Callable[[], None], reset: Callable[[], None]) -> None:
    playing = solara.use_reactive(False)
    ticks = solara.use_reactive(0)

    def tick(event: Any = None) -> None:
        # The browser may have asked just before it heard of a pause.
        if playing.value:
            step()
        ticks.value += 1

    def pause_and_reset() -> None:
        playing.set(False)
        reset()

    with solara.Div(classes=["buttons"]):
        solara.Button("Pause" if playing.value else "Play", lambda: playing.set(not playing.value), color="primary")
        solara.Button("Step", step, disabled=playing.value)
        solara.Button("Reset", pause_and_reset)
        Ticker(playing=playing.value, ticks=ticks.value, event_tick=tick)


def _crowd(view: View) -> None:
    _line(words.state(view.moment), "two-lines")
    with solara.Div(classes=["legend"]):
        for strategy, colour in picture.legend(view.moment).items():
            solara.Text(strategy, classes=["swatch"], style=f"border-left-color: {colour}")
    with solara.Div(classes=["pictures"]):
        for drawn in view.pictures:
            with solara.Div():
                _line(drawn.title, "quiet")
                solara.Image(drawn.png, width="100%")


@solara.component
def Settings(visit: Visit, view: View, verdict: words.Verdict | str, move: Callable[[str, Any], None]) -> None:
    """The controls keep the ranges that they opened with, unless a verdict calls for longer ones."""
    shown_controls = solara.use_memo(lambda: controls(visit.opened), [])
    for key, control in shown_controls.items():
        if isinstance(control, Menu):
            MenuControl(control, view.values[key], partial(move, key))
            continue
        if isinstance(verdict, words.Verdict):
            control = reaching(key, control, verdict.critical_cost, verdict.least_bonus)
            shown_controls[key] = control  # A slider that has grown never shrinks again.
        SliderControl(control, view.values[key], partial(move, key))
    label = "Download the last settings that worked" if view.problem else "Download settings"
    with solara.Div(classes=["buttons"]):
        solara.FileDownload(visit.settings_file, "scenario.yaml", label)


@solara.component
def MenuControl(menu: Menu, value: str, change: Callable[[str], None]) -> None:
    def choose(chosen: str) -> None:
        if chosen != value:
            change(chosen)

    select = solara.v.Select(
        label=menu.label,
        items=[{"value": name, "text": f"{name}: {meaning}"} for name, meaning in menu.choices.items()],
        v_model=value,
        on_v_model=choose,
        hide_details=True,
        v_slots=[{"name": "selection", "children": [value]}],
        menu_props={"contentClass": "choices", "maxWidth": "min(560px, 92vw)", "maxHeight": 620},
    )
    # The browser never redraws the name in a menu that it has drawn, so each choice gets a new menu.
    select.key(value)
    _line(menu.choices.get(value, ""), "quiet")


@solara.component
def SliderControl(slider: Slider, value: float, change: Callable[[float], None]) -> None:
    steps = round(value / slider.step)
    notch = round(steps * slider.step, _NOTCH_DIGITS)
    with solara.Div():
        solara.Text(f"{slider.label}: {value:g}")
        track = solara.v.Slider(v_model=notch, max=slider.maximum, step=slider.step, hide_details=True)
    # This event comes when the slider is let go, so a drag starts one check and not many.
    solara.v.use_event(track, "change", lambda widget, event, new_value: change(float(new_value)))
