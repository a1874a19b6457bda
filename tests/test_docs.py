import re
import shlex
from pathlib import Path

import pytest
import typer

import simulator
from simulator.cli.main import app
from simulator.learning.rules import RULES
from simulator.mechanism.learners import LEARNERS
from simulator.mechanism.presets import PRESETS
from simulator.mechanism.references import FALLBACKS, REFERENCES
from simulator.mechanism.scores import SCORES
from simulator.scenario.schema import SECTIONS, Settings
from simulator.scenario.template import spelled
from simulator.world.strategies import STRATEGIES
from tests.support import ROOT

PAGES = {"README.md": ROOT / "README.md"} | {
    path.relative_to(ROOT / "docs").as_posix(): path for path in sorted((ROOT / "docs").rglob("*.md"))
}
SIMULATING = ("run", "compare", "claims", "sweep", "basins", "equilibria", "design")
FEWER = shlex.split(
    "--set equilibrium.replications=20 --set dynamics.rounds=3 --set dynamics.samples=1 --jobs 1 --no-plots"
)


def text(name):
    return PAGES[name].read_text("utf-8")


@pytest.mark.parametrize("page", ["tutorial.md", "real-crowds.md", "scenarios.md"])
def test_the_examples_run(page, crowdeq):
    blocks, names = re.findall(r'(?s)```(\w+)(?: title="(.+?)")?\n(.*?)```', text(page)), {}
    assert blocks
    for language, title, body in blocks:
        if title:
            Path(title).write_text(body)
        elif language == "python":
            exec(body, names)
        elif language == "yaml":
            Path("example.yaml").write_text(body)
            simulator.load("example.yaml")
        else:
            for line in body.replace("\\\n", " ").splitlines():
                words = shlex.split(line)[1:]
                done = crowdeq(*words, *(FEWER if words[0] in SIMULATING else []))
                assert done.status == 0, (line, done.err)


def test_the_scenario_reference_matches_the_schema():
    documented = dict(re.findall(r"(?m)^\| `(\w+\.\w+)` \| `(.*?)` \|", text("scenarios.md")))
    assert documented == {
        f"{section}.{name}": spelled(field.default)
        for section, model in SECTIONS.items()
        for name, field in model.model_fields.items()
        if section != "presets"
    }
    assert all(f"`{name}" in text("scenarios.md") for name in Settings.model_fields)


def test_every_entry_option_and_public_name_is_documented():
    manual = "".join(map(text, PAGES))
    tables = (STRATEGIES, SCORES, REFERENCES, FALLBACKS, LEARNERS, RULES, PRESETS, simulator.__all__)
    assert [name for table in tables for name in table if f"`{name}" not in manual] == []
    commands = typer.main.get_command(app).commands.values()
    flags = {flag for command in commands for option in command.params for flag in option.opts if flag.startswith("--")}
    assert [flag for flag in flags if flag not in manual] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text(page)):
        path = PAGES[page].parent / (target or PAGES[page].name)
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
