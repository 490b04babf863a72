PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
FILE ?= kernels/add.py
QUICK ?= tests/emulator/api/vector tests/emulator/checks/test_findings.py tests/emulator/run tests/emulator/timing
TYPED := $(wildcard emulator/*/*.pxd)

.PHONY: run quick test lint conformance accuracy bench screenshots wheel-check

run: $(VENV)/has-$(if $(filter %.py,$(FILE)),app,cpp)
	$(BIN)/ascend-tui "$(FILE)"

quick: $(VENV)/has-dev
	$(BIN)/python -m pytest -q -x -n auto --dist worksteal --maxprocesses 8 $(QUICK)

test: $(VENV)/has-dev $(VENV)/is-compiled
	$(BIN)/python -m pytest -q -n auto --dist worksteal --maxprocesses 8

lint: $(VENV)/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(BIN)/python -m tests.cpp_lint

conformance: $(VENV)/has-conformance
	$(BIN)/python -m tests.conformance "$(PYASC)"

accuracy: $(VENV)/has-app
	$(BIN)/python -m tests.accuracy

bench: $(VENV)/has-bench $(VENV)/is-compiled
	$(BIN)/python -m tests.benchmarks

screenshots: $(VENV)/has-dev
	$(BIN)/python -m screenshots.make

wheel-check: $(VENV)/has-dev
	$(BIN)/python -m tests.installed $(PYTHONS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# An edit to one of these modules leaves all of them plain Python, until they are compiled again.
$(VENV)/is-compiled: $(TYPED) $(TYPED:.pxd=.py) | $(BIN)/python
	$(BIN)/python -m pip install -q --no-deps -e .
	touch $@

$(VENV)/has-app: pyproject.toml | $(BIN)/python
	@echo "Installing, once. This takes about a minute."
	$(BIN)/python -m pip install -q -e .
	$(BIN)/python -m compileall -q ascend_tui emulator
	touch $@ $(VENV)/is-compiled

$(VENV)/has-%: pyproject.toml | $(BIN)/python
	@echo "Installing, once. This takes about a minute."
	$(BIN)/python -m pip install -q -e ".[$*]"
	$(BIN)/python -m compileall -q ascend_tui emulator
	touch $@ $(VENV)/is-compiled
