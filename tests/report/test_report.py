import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from matplotlib.figure import Figure

import simulator
from simulator.report.figures.style import COLOURS, colours_of
from tests.support import small

AWKWARD = "<script>document.title='run'+1</script> $\\frac$ [/bold]"
QUICK = {"equilibrium": {"replications": 4, "profiles": ["effort"]}}


@pytest.fixture(scope="module")
def result():
    groups = [{"name": "_$\\frac$ <b>", "count": 4}, {"name": "=日本", "count": 4}]
    return simulator.run(small({"name": AWKWARD, "workers": groups}), jobs=1)


def test_users_names_stay_text_in_the_page_figures_tables_and_terminal(result, capsys):
    from simulator.report.terminal import show

    folder = simulator.save(result, "out", format="svg")
    page = (folder / "report.html").read_text()
    assert page.count("<script") == 1  # the page's own
    assert "&lt;script&gt;" in page
    assert re.findall(r'src="(.{5})', page) == ["data:"] * 6
    assert len(list(folder.glob("*.svg"))) == 6
    assert ",'=日本," in (folder / "payoffs.csv").read_text()
    show(result, Path("[/bold]"))
    assert "[/bold]" in capsys.readouterr().out


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_page_opens_in_a_browser_without_running_users_text(result, tmp_path):
    page = simulator.save(result, tmp_path / "out", plots=False) / "report.html"
    flags = (
        "headless disable-gpu disable-quic no-first-run disable-background-networking "
        "disable-component-update disable-sync dump-dom"
    )
    options = [f"--{flag}" for flag in flags.split()] + ["--no-sandbox"] * (os.geteuid() == 0)
    shown = subprocess.run(
        ["chromium", *options, f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert "<title>&lt;script&gt;" in shown.stdout
    assert "Effort is" in shown.stdout


def test_a_figure_draws_the_results_own_numbers_on_the_callers_axes(result):
    ax = Figure().add_subplot()
    assert simulator.plots.gains(result, ax) is ax
    drawn = sorted(y for bars in ax.containers if bars[0].get_color() == COLOURS["shirk"] for y in bars[0].get_ydata())
    assert drawn == sorted(result.tables["payoffs"].query("strategy == 'shirk' != profile")["gain"])
    with pytest.raises(simulator.InputError, match="draws a result of compare"):
        simulator.plots.comparison(result)


def test_each_strategy_has_a_colour_of_its_own():
    names = [*COLOURS, "relabelled", *(f"mine_{n}" for n in range(12))]
    for strategies in (names, [*names[:3], *(f"uninformative_{n}" for n in range(10)), *names[5:]]):
        assert len(set(colours_of(strategies).values())) == len(strategies)


def test_a_map_has_the_closed_form_boundary_where_theory_puts_it():
    found = simulator.sweep(
        small(QUICK), vary={"workers.cost": "linspace(0,1,11)", "workers.p_plus": [0.1, 0.3]}, jobs=1
    )
    ax = simulator.plots.sweep_map(found, Figure().add_subplot())
    assert [text.get_text() for text in ax.get_legend().get_texts()][-2:] == [
        "measured boundary",
        "large-batch boundary",
    ]
    ends = sorted(ax.collections[-1].get_paths()[0].vertices[:, 0])
    assert [ends[0], ends[-1]] == pytest.approx([6 / 0.95, 8 / 0.95])


@pytest.mark.parametrize(
    ("vary", "views"),
    [
        ({"workers.cost": [0.1]}, [{}]),
        ({"mechanism.prior": [None, 0.5]}, [{}, {"metric": "min_bonus"}]),
        (
            {"mechanism.preset": ["dg13", "ssr"], "workers.cost": [0.9, 0.01, 0.1], "mechanism.bonus": [1, 2]},
            [
                {},
                {"x": "mechanism.preset", "style": "ggplot"},
                {"y": "mechanism.preset"},
                {"metric": "min_pay"},
                {"metric": "best_response_effort"},
            ],
        ),
    ],
)
def test_any_shape_of_sweep_is_redrawn_from_its_folder(vary, views):
    simulator.save(simulator.sweep(small(QUICK), vary=vary, jobs=1), "out", plots=False)
    for view in views:
        simulator.plot("out", **view)
        picture = Path("out", f"sweep_{view.get('metric', 'verdict_effort')}.png")
        assert picture.read_bytes().startswith(b"\x89PNG")
        picture.unlink()
    for wrong in ({"x": "seed"}, {"metric": "price"}, {"style": "fancy"}):
        with pytest.raises(simulator.InputError, match=f"`{next(iter(wrong))}`"):
            simulator.plot("out", **wrong)
