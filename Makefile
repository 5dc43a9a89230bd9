PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
export PIP_DISABLE_PIP_VERSION_CHECK = 1
# The tests start Python hundreds of times.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint package matrix compat frameworks real-model extended clients bench mutants golden docs

demo: $(VENV)/.product
	@$(BIN)/afterwrite demo

test: clients
	$(BIN)/pytest -n auto --dist worksteal $(PYTEST_ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright --pythonpath $(BIN)/python
	$(BIN)/lint-imports

package: clients
	$(BIN)/pytest -m extended tests/test_packaging.py

matrix: clients
	$(BIN)/python -m tests.matrix

compat: $(VENV)/.dev
	$(BIN)/python -m tests.compat $(COMPAT_ARGS)

frameworks: $(VENV)/.dev
	$(BIN)/python -m tests.frameworks

real-model: $(VENV)/.dev
	$(BIN)/python -m tests.frameworks.real_model

extended: clients
	$(BIN)/pytest -m extended

bench: clients
	@$(BIN)/python -m benchmarks.speed $(BENCH_ARGS)

mutants: $(VENV)/.product
	@$(BIN)/python -m benchmarks.mutants $(MUTANTS_ARGS)

docs: $(VENV)/.dev
	$(BIN)/python -m tests.support.generated

golden: $(VENV)/.dev
	$(BIN)/python tests/golden/surface.py

clients: $(VENV)/.dev
	$(BIN)/python tests/support/clients.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "afterwrite needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ $(VENV)/.product
