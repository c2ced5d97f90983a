PYTHON ?= python3
BIN := .venv/bin
PEER := artifacts/peer
AXE := .venv/axe
INSTALLED := .venv/.installed
# Some of the pinned versions don't exist for other Pythons.
PINS = $(shell $(PYTHON) -c 'import sys; print("--constraint constraints.txt" * ((3, 11, 5) <= sys.version_info < (3, 15)))')

# Tests start hundreds of processes, and each would compile the package anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-all pytest lint benchmarks docs

demo: $(INSTALLED)
	$(BIN)/dao demo

test: lint pytest

test-all: SELECT := -m ''
test-all: test

pytest: $(INSTALLED) $(AXE)
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal $(SELECT)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Without npm, the test that needs it skips.
$(AXE): | $(INSTALLED)
	-npm install --silent --no-save --prefix $@ axe-core@4.14.1

benchmarks: $(INSTALLED) $(PEER)/bin/inspect
	$(BIN)/python benchmarks/start_up.py
	$(BIN)/python benchmarks/scoring_scale.py
	$(BIN)/python benchmarks/wide_table.py
	$(if $(DAO_REFERENCE_DATA),$(BIN)/python benchmarks/sql_scoring.py $(DAO_REFERENCE_DATA)/spider)
	$(if $(DAO_REFERENCE_DATA),$(BIN)/python benchmarks/explain_and_audit_speed.py $(DAO_REFERENCE_DATA)/spider)
	$(if $(DAO_REFERENCE_DATA),$(BIN)/python benchmarks/audit_rates.py $(DAO_REFERENCE_DATA)/spider)
	$(if $(DAO_REFERENCE_DATA),$(BIN)/python benchmarks/repair_rates.py $(DAO_REFERENCE_DATA)/spider)
	$(BIN)/python benchmarks/pandas_repairs.py
	$(BIN)/python benchmarks/answer_rates.py
	$(BIN)/python benchmarks/span_import_scale.py
	$(BIN)/python benchmarks/large_trace.py
	$(BIN)/python benchmarks/mcp_speed.py
	$(BIN)/python benchmarks/cluster_speed.py
	$(BIN)/python benchmarks/policy_replay.py
	$(BIN)/python benchmarks/site_speed.py $(PEER)/bin/inspect
	$(BIN)/python benchmarks/executor_speed.py $(PEER)/bin/inspect

$(PEER)/bin/inspect: benchmarks/peer-requirements.txt
	$(PYTHON) -m venv $(PEER)
	$(PEER)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@

docs: $(INSTALLED)
	$(BIN)/python docs/make_commands.py
	$(BIN)/mkdocs build --strict

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check $(PINS) --editable '.[dev,cluster,mysql,postgresql]'
	touch $@
