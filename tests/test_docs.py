import re
import shlex
from pathlib import Path

import pytest
import typer
import write_reference

import simulator
from simulator.cli.main import app
from simulator.learning.rules import RULES
from simulator.mechanism.learners import LEARNERS
from simulator.mechanism.presets import PRESETS
from simulator.mechanism.references import FALLBACKS, REFERENCES
from simulator.mechanism.scores import SCORES
from simulator.world.strategies import STRATEGIES
from tests.support import ROOT

PAGES = {"README.md": ROOT / "README.md"} | {
    path.relative_to(ROOT / "docs").as_posix(): path for path in sorted((ROOT / "docs").rglob("*.md"))
}
WITH_EXAMPLES = [name for name in PAGES if name.startswith(("tutorials/", "how-to/", "reference/scenarios"))]
COMMANDS = typer.main.get_command(app).commands
SIMULATING = ("run", "compare", "claims", "sweep", "basins", "equilibria", "design")
FEWER = shlex.split("--set equilibrium.replications=12 --set dynamics.rounds=2 --set dynamics.samples=1 --jobs 1")


def text(name):
    return PAGES[name].read_text("utf-8")


def blocks_of(page):
    """Each fenced block's language, the file name in its title if it has one, and its text."""
    return re.findall(r'(?s)```(\w+)(?: title="(.+?)")?\n(.*?)```', text(page))


def commands_in(block):
    lines = block.replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("crowdeq ")]


def made_quick(words):
    if words[0] in SIMULATING:
        return [*words, *FEWER, "--no-plots"]
    return [*words, "--no-plots"] if words[0] in ("pay", "fit") else words


@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_the_examples_run(page, crowdeq):
    """A block of the language `text` is one that takes too long here, or that needs files which the reader brings."""
    names = {}
    for language, title, body in blocks_of(page):
        if title:
            Path(title).write_text(body, "utf-8")
        elif language == "python":
            exec(body, names)
        elif language == "yaml":
            Path("example.yaml").write_text(body, "utf-8")
            simulator.load("example.yaml")
        elif language == "sh":
            for words in commands_in(body):
                done = crowdeq(*made_quick(words))
                assert done.status == 0, (words, done.err)


def test_every_command_in_the_manual_has_the_flags_that_it_is_given():
    unknown = []
    for page in PAGES:
        inline = re.findall(r"`(crowdeq [a-z]+ [^`]*)`", text(page).replace("\n", " "))
        for block in [body for _, _, body in blocks_of(page)] + inline:
            for name, *words in commands_in(block):
                known = {flag for option in COMMANDS[name].params for flag in option.opts} | {"--help"}
                unknown += [(page, name, word) for word in words if word.startswith("--") and word not in known]
    assert unknown == []


@pytest.mark.skipif(not COMMANDS["run"].params[0].help, reason="an old Typer loses arguments' help under a new Click")
def test_the_generated_pages_are_current():
    stale = [name for name, page in write_reference.pages().items() if text(f"reference/{name}") != page]
    assert stale == [], "Run make docs."


def test_every_named_part_is_documented():
    manual = "".join(text(page) for page in PAGES if page != "reference/scenario-keys.md")
    tables = (STRATEGIES, SCORES, REFERENCES, FALLBACKS, LEARNERS, RULES, PRESETS)
    assert [name for table in tables for name in table if f"`{name}" not in manual] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere_in_plain_markdown(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text(page)):
        path = PAGES[page].parent / (target or PAGES[page].name)
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_code_points_only_to_pages_that_exist():
    sources = [path for folder in ("simulator", "scenarios", "benchmarks") for path in (ROOT / folder).rglob("*.*")]
    texts = [path.read_text("utf-8") for path in sources if path.suffix in (".py", ".yaml", ".html")]
    named = {page for source in texts for page in re.findall(r"docs/([\w/-]+\.md)", source)}
    assert named
    assert sorted(named - set(PAGES)) == []
