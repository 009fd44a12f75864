PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed node_modules/.installed

.PHONY: demo test test-integrations test-versions bench setup build browser lint format lock

demo: setup
	$(BIN)/python -m examples.demo

# More workers than a small machine has cores, because browser tests spend half their time waiting.
test: setup lint
	npm test
	$(BIN)/pytest -n 3 --dist loadfile -m "not integration"

test-integrations: setup
	$(BIN)/pytest -n 3 --dist loadfile --timeout 1200 -m "integration and not middle_version"

# CI has time for only the oldest and the newest release of each runtime.
test-versions: setup
	$(BIN)/pytest -n 3 --dist loadfile --timeout 1200 -m middle_version

# `make bench ONLY="pyodide ingest"` runs some of them.
bench: setup
	$(BIN)/python -m benchmarks $(ONLY)

setup: build browser

# Bytecode is made here as an install would, since some machines tell Python not to keep any.
build: $(INSTALLED)
	npm run --silent build:all
	$(BIN)/python -m compileall -q collector

browser: $(INSTALLED)
	$(BIN)/python scripts/install_chromium.py

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check --quiet
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy
	npm run --silent lint
	npm run --silent typecheck

format: $(INSTALLED)
	$(BIN)/ruff format --quiet
	$(BIN)/ruff check --fix --quiet
	npx biome check --write

# Needs uv. Run it after changing the dependencies in pyproject.toml.
lock:
	uv pip compile --quiet --universal --python-version 3.11 pyproject.toml --group dev --no-annotate \
		--custom-compile-command "make lock" -o requirements-dev.txt

.venv/.installed: pyproject.toml requirements-dev.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps -r requirements-dev.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation -e .
	touch $@

node_modules/.installed: package-lock.json
	npm ci --ignore-scripts
	touch $@
