# Each target sets up what it needs in .venv. In the conda environment, add VENV=$CONDA_PREFIX to use that instead.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: reports test lab lint bench gallery
reports: $(VENV)/.has-base
	$(BIN)/blocknorm report $(ARGS)

test: $(VENV)/.has-test
	$(BIN)/python -m pytest $(ARGS)

lab: $(VENV)/.has-base
	$(BIN)/blocknorm lab $(ARGS)

lint: $(VENV)/.has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.has-bench
	$(BIN)/python benchmarks/run.py $(ARGS)

gallery: reports
	$(BIN)/python docs/gallery.py reports

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "blocknorm needs Python 3.11 or later: pass PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
