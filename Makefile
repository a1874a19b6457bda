PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo docs test test-live test-lowest lint wheel-check results

demo: $(VENV)/.installed
	$(BIN)/crowdeq run baseline

test: $(VENV)/.installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

test-live: $(VENV)/.installed-dev
	$(BIN)/python -m pip install --quiet --editable '.[live]' playwright
	$(BIN)/pytest tests/live

test-lowest: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv venv --clear --python $(PYTHON) $(VENV)/lowest
	$(BIN)/uv pip install --python $(VENV)/lowest --resolution lowest-direct --only-binary :all: -r pyproject.toml
	$(BIN)/uv pip install --python $(VENV)/lowest --editable '.[dev]'
	$(VENV)/lowest/bin/pytest -n auto --maxprocesses 4 --dist worksteal

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: $(VENV)/.installed-docs
	$(BIN)/python docs/site/write_reference.py
	$(BIN)/mkdocs build --strict

wheel-check: $(VENV)/.installed-dev
	bash .ci/check-wheel $(BIN)/python

results: $(VENV)/.installed
	$(BIN)/python benchmarks/publish.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ $(VENV)/.installed

$(VENV)/.installed-docs: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[docs]'
	touch $@ $(VENV)/.installed
