"""A result in plain words, for the terminal and the page alike.

Each command has a module of its name, with a function `story`.
"""

from importlib import import_module

from simulator.report.story import Story
from simulator.store.result import Result


def story_of(result: Result) -> Story:
    command = result.summary["command"]
    words = import_module(f"{__name__}.{command}")
    story: Story = words.story(result)
    return story
