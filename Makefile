# Every target sets up .venv first. All that it needs is Python 3.14, and make.

# The library `implicit` has no build for a later Python.
SUITABLE = import sys; sys.exit(sys.version_info[:2] != (3, 14))
PYTHON ?= $(shell for python in python3.14 python3; do \
	$$python -c '$(SUITABLE)' 2>/dev/null && echo $$python && break; done)
VENV = .venv
BIN = $(VENV)/bin
PIP = $(BIN)/python -m pip --disable-pip-version-check
INSTALL = $(PIP) install --quiet --constraint constraints.txt
EVALS = $(basename $(notdir $(wildcard benchmarks/eval_*.py)))

.PHONY: setup chat run test lint eval bench faults constraints

setup: $(VENV)/with-core

chat: setup
	@$(BIN)/pantrybot chat

run: setup
	@$(BIN)/pantrybot run

test: $(VENV)/with-test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(VENV)/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

eval: $(VENV)/with-bench $(VENV)/with-test
	$(if $(DATA),,$(error Name the folder of data sets: make eval DATA=...))
	@status=0; for name in $(EVALS); do \
		echo "== $$name"; $(BIN)/python -m benchmarks.$$name "$(DATA)" || status=1; \
	done; exit $$status

bench: $(VENV)/with-bench $(VENV)/with-test
	$(if $(DATA),,$(error Name the folder of data sets: make bench DATA=...))
	$(BIN)/python -m benchmarks.speed "$(DATA)"
	$(BIN)/python -m benchmarks.startup
	$(BIN)/python -m benchmarks.readers

faults: $(VENV)/with-test
	$(BIN)/python -m benchmarks.faults $(ARGS)

# The study extra is left out, as which torch fits depends on the machine.
# Keeps the pins that still fit. To move them too: make constraints ARGS=--upgrade
constraints: $(VENV)/created
	$(PIP) install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.14 \
		--extra test --extra lint --extra bench --no-emit-package setuptools \
		--no-header --no-annotate --output-file constraints.txt $(ARGS)

$(VENV)/created:
	$(if $(PYTHON),,$(error pantrybot needs Python 3.14. Install it, or pass PYTHON=...))
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/with-core: pyproject.toml constraints.txt | $(VENV)/created
	@echo "Setting up $(VENV). This takes a minute or two, once." >&2
	@$(INSTALL) --editable . </dev/null >&2
	@$(BIN)/python -m adapters.cli.warm </dev/null
	@touch $@

$(VENV)/with-%: $(VENV)/with-core
	@$(INSTALL) --editable '.[$*]' >&2
	@touch $@
