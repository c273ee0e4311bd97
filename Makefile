PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo review test test-slow test-all lint docs

demo: $(VENV)/.installed
	@$(BIN)/judges demo

review: $(VENV)/.installed
	@$(BIN)/judges review runs/run_a.json runs/run_b.json

test: $(VENV)/.installed-test
	$(BIN)/pytest -n 2 -m "not slow"

test-slow: $(VENV)/.installed-test $(VENV)/.installed-test-models
	$(BIN)/pytest -n 2 -m slow

test-all: test test-slow

lint: $(VENV)/.installed-test $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.installed
	$(BIN)/python docs/generate.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "judges needs Python 3.11 or newer: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	@echo "Installing into $(VENV); the first time takes a minute or two."
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@ $(VENV)/.installed
