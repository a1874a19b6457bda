"""A narrower search, so that a design takes a second or two."""

import pytest


@pytest.fixture(autouse=True)
def _few_options(monkeypatch):
    monkeypatch.setattr("simulator.planning.accuracy._TASKS_PER_FORECAST", 4000)
    monkeypatch.setattr("simulator.planning.design.coverage._PARTIAL_OVERLAPS", {2: (0.5,)})
    monkeypatch.setattr("simulator.planning.design.setups._GOLD_AMOUNTS", (100,))
    monkeypatch.setattr("simulator.planning.design.starts._FEWEST_STARTS", 8)
    monkeypatch.setattr("simulator.planning.design.starts._FEWEST_ROUNDS", 15)
    monkeypatch.setattr("simulator.planning.design.qualification._LABELS_PER_GROUP", 1000)
