"""A narrower search, so that a design takes a second or two."""

import pytest


@pytest.fixture(autouse=True)
def _few_options(monkeypatch):
    monkeypatch.setattr("simulator.planning.accuracy._TASKS", 4000)
    monkeypatch.setattr("simulator.planning.design.options._SOME_TASKS", {2: (0.5,)})
    monkeypatch.setattr("simulator.planning.design.options._GOLD", (100,))
    monkeypatch.setattr("simulator.planning.design.starts._FEWEST_STARTS", 8)
    monkeypatch.setattr("simulator.planning.design.starts._ROUNDS", 15)
