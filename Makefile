# Needs only Python 3.11 or later. Examples: make run ARGS="--port 9000", make test ARGS="tests/governance/commands -x"

BIN := .venv/bin
PYTHONS := $(or $(PYTHON),python3 python3.14 python3.13 python3.12 python3.11 python)
RECENT := import sys; sys.exit(sys.version_info < (3, 11))
# uv is much faster, where it is installed. A .venv that uv made has no pip.
INSTALL = $(if $(shell command -v uv),uv pip install --quiet --python $(BIN)/python,\
	{ $(BIN)/python -m pip --version || $(BIN)/python -m ensurepip; } >/dev/null 2>&1; \
	$(BIN)/python -m pip install --quiet --disable-pip-version-check)

.PHONY: help run install node-servers galaxy-server test bench lint format pins

help:
	@echo "make run      start Trigate and print a sign-in link"
	@echo "make test     run the tests"
	@echo "make bench    measure latency, throughput and memory, on both databases"
	@echo "make lint     check style, types, imports and migrations"
	@echo "make format   fix what ruff can fix"
	@echo "make install  only set up .venv, with the development tools"
	@echo "make pins     bring pins.txt in line with pyproject.toml (ARGS=--upgrade takes newer versions)"

run: .venv/installed-run
	@exec $(BIN)/trigate serve $(ARGS)

install: .venv/installed-dev

# Without npm, or without a network, the tests that need these are skipped.
node-servers: $(if $(shell command -v npm),tests/node/node_modules/installed)

tests/node/node_modules/installed: tests/node/package.json
	@echo "Installing the MCP servers that the tests run on Node"
	@-npm install --prefix tests/node --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel error && touch $@

galaxy-server: .venv/galaxy/installed

.venv/galaxy/installed: tests/gate/policy/analyzers/galaxy-requirements.txt | .venv/installed-dev
	@echo "Installing galaxy-mcp, which the tests run, into .venv/galaxy"
	@-$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(@D) \
		&& $(BIN)/uv pip install --quiet --compile-bytecode --python $(@D)/bin/python --requirement $< && touch $@

test: .venv/installed-dev node-servers galaxy-server
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadscope $(ARGS)

bench: .venv/installed-dev
	@bash tests/benchmarks/run $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m django makemigrations --check --dry-run --settings tests.settings

format: .venv/installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

pins: | $(BIN)/python
	@test -x $(BIN)/uv || { $(INSTALL) uv; }
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --quiet \
		--no-annotate --custom-compile-command "make pins" --output-file pins.txt $(ARGS)

.venv/installed-run: pins.txt pyproject.toml | $(BIN)/python
	@echo "Installing Trigate into .venv"
	@$(INSTALL) --constraint pins.txt --editable .
	@touch $@

.venv/installed-dev: pins.txt pyproject.toml | $(BIN)/python
	@echo "Installing Trigate and its development tools into .venv"
	@$(INSTALL) --constraint pins.txt --editable ".[dev]"
	@touch .venv/installed-run $@

# Debian and Ubuntu ship Python's venv module in a package of its own, so an interpreter may be recent and still fail.
$(BIN)/python:
	@for python in $(PYTHONS); do \
		"$$python" -c '$(RECENT)' 2>/dev/null || continue; \
		"$$python" -m venv --clear .venv >/dev/null 2>&1 && exit 0; \
		rm -rf .venv; \
	done; \
	echo "Trigate needs Python 3.11 or later with its venv module (on Debian: apt install python3-venv)." \
		"Name one with: make PYTHON=/path/to/python" >&2; \
	exit 1
