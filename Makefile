# Each target sets up what it needs in .venv. To use the conda environment instead,
# add VENV=$CONDA_PREFIX.
PYTHON ?= python$(shell cat .python-version)
PYTHON_FOR_ADELIE ?= python3.12
VENV ?= .venv
BIN := $(VENV)/bin
PYTEST := $(BIN)/python -m pytest --numprocesses=auto --dist=loadgroup

.PHONY: reports test quick test-oldest lab export lint bench gallery always
reports: $(VENV)/.has-base
	$(BIN)/blocknorm report $(ARGS)

test: $(VENV)/.has-test
	$(PYTEST) $(ARGS)

quick: $(VENV)/.has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(PYTEST) --quiet -m "not slow" $(ARGS)

# The same tests, with each dependency at the least version that pyproject.toml allows.
test-oldest:
	mkdir -p .venv-oldest
	sed -n 's/^ *"\([a-z0-9-]*\)>=\(.*\)",$$/\1==\2/p' pyproject.toml > .venv-oldest/pins.txt
	$(MAKE) test VENV=.venv-oldest PIP_OPTIONS="--constraint .venv-oldest/pins.txt"

lab: $(VENV)/.has-base
	$(BIN)/blocknorm lab $(ARGS)

export: $(VENV)/.has-base
	$(BIN)/blocknorm export $(ARGS)

lint: $(VENV)/.has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.has-bench .venv-adelie/.has-adelie
	ADELIE_PYTHON=.venv-adelie/bin/python $(BIN)/python benchmarks/run.py $(ARGS)

# adelie pins NumPy 1, so it cannot share our environment, or our Python.
.venv-adelie/.has-adelie:
	$(PYTHON_FOR_ADELIE) -m venv --clear .venv-adelie
	.venv-adelie/bin/python -m pip install --quiet adelie
	touch $@

gallery: reports
	$(BIN)/python docs/gallery.py reports

# An interrupted set-up can leave a folder with no pip, or with links to a Python that
# is gone. So ask pip each time, and if it does not answer, lay the environment again.
$(VENV)/.works: always
	@if ! $(BIN)/python -m pip --version >/dev/null 2>&1; then \
		set -e; \
		$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "blocknorm needs Python 3.14 or later: pass PYTHON=python3.14")'; \
		if [ -d $(VENV)/conda-meta ]; then echo "install pip into $(VENV) first" >&2; exit 1; fi; \
		if [ -f $(VENV)/pyvenv.cfg ]; then \
			rm -rf $(BIN)/python $(BIN)/python3 $(BIN)/python3.* $(VENV)/lib/*/site-packages/pip $(VENV)/lib/*/site-packages/pip-*; \
		fi; \
		echo "$(PYTHON) -m venv $(VENV)"; \
		rm -f $@; \
		$(PYTHON) -m venv $(VENV); \
	fi
	@[ -f $@ ] || touch $@

$(VENV)/.has-base: pyproject.toml $(VENV)/.works
	$(BIN)/python -m pip install --quiet $(PIP_OPTIONS) --editable .
	touch $@

$(VENV)/.has-%: pyproject.toml $(VENV)/.works
	$(BIN)/python -m pip install --quiet $(PIP_OPTIONS) --editable '.[$*]'
	touch $@
