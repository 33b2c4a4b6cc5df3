PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo wheel test lint docs reproduce

demo: $(VENV)/minimal
	$(BIN)/mipdisc fit --dataset iris --solver highs

# A wheel in dist/ that holds every kernel, compiled for this Python and for most processors.
wheel: $(VENV)/minimal
	$(BIN)/python -m pip install --quiet "hatchling>=1.27"
	HATCH_BUILD_HOOK_ENABLE_CUSTOM=1 $(BIN)/hatchling build --target wheel --clean

test: $(VENV)/installed
	$(BIN)/mipdisc compile
	$(BIN)/pytest --quiet --numprocesses auto --maxprocesses 8 --dist worksteal

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/installed
	$(BIN)/mkdocs build --strict

reproduce: $(VENV)/installed
	$(BIN)/python -m benchmarks reproduce $(OPTIONS)

# The package and what it needs to run.
$(VENV)/minimal: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# The same, with every extra and development tool.
$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $(VENV)/minimal $@
