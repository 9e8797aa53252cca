PYTHON ?= python3
BIN := .venv/bin

# One worker runs a whole file, so that module-scoped fixtures are created once. Collection order starts the long
# browser files early.
PYTEST := $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder
# Run before the workers start, since each would otherwise compile every kernel.
PRECOMPILE := $(BIN)/python -c 'from kdlda_widgets.model.precompile import ensure_compiled; ensure_compiled(); ensure_compiled(2**15)'

.PHONY: lab test test-encoder quick strain benchmarks lint front-end docs

lab: .venv/made-demo,lab
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/jupyter lab $(if $(filter 0,$(shell id -u)),--allow-root) $(LAB_OPTIONS) notebooks/01-quick-start.ipynb

test: .venv/made-test
	$(BIN)/python -m tests.browser.install
	$(PRECOMPILE)
	$(PYTEST)

test-encoder: .venv/made-test,encoder
	$(BIN)/pytest tests/encoder

quick: .venv/made-test
	$(PRECOMPILE)
	$(PYTEST) --ignore tests/browser -m "not slow"

strain: .venv/made-test
	NUMBA_BOUNDSCHECK=1 $(PRECOMPILE)
	NUMBA_BOUNDSCHECK=1 $(PYTEST) --ignore tests/browser
	NUMBA_BOUNDSCHECK=1 $(PYTEST) --hypothesis-profile thorough \
		tests/test_fuzzing.py tests/widgets/test_command_fuzzing.py tests/knowledge/test_rule_language.py
	NUMBA_CPU_NAME=generic $(BIN)/pytest \
		tests/inference/test_sampler.py tests/inference/test_forest.py tests/knowledge/test_rule_inference.py
	$(BIN)/pytest tests/browser/test_stress.py --gestures 1000

benchmarks: .venv/made-benchmarks
	$(BIN)/python -m benchmarks $(DATA)

lint: .venv/made-test,lint js/node_modules/.package-lock.json
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	npm --prefix js run lint
	npm --prefix js run types

front-end: .venv/made-test,lint js/node_modules/.package-lock.json
	npm --prefix js run build

docs: .venv/made-test
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python docs/refresh.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Python 3.15 or later is needed: make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/made-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@

js/node_modules/.package-lock.json: js/package-lock.json
	npm --prefix js ci
