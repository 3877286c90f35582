# make demo | test | lint | bench
#
#   PYTHON=python3.15   the interpreter that a new virtual environment is made with
#   VENV=.venv-other    where the virtual environment lives
#   DATABASE_URL=...    postgres://... or mysql://... in place of SQLite
#   PORT=8001           where the demo listens
#   ARGS="-k tags"      passed on by bench and by the parts of test: test-app, test-example,
#                       test-integrations and test-shop

PYTHON ?= python3
VENV ?= .venv
PORT ?= 8000

BIN := $(VENV)/bin
MANAGE := $(BIN)/python example_project/manage.py
INSTALL := $(BIN)/python -m pip install --quiet

# Empty files record what is installed, so that a second run needs no network.
APP := $(VENV)/.app
GROUP := $(VENV)/.group-
DRIVER := $(if $(filter postgres% pgsql%,$(DATABASE_URL)),$(GROUP)postgresql) \
          $(if $(filter mysql%,$(DATABASE_URL)),$(GROUP)mysql)

.PHONY: demo test test-app test-example test-integrations test-shop lint bench
.NOTPARALLEL:

demo: $(GROUP)example $(DRIVER)
	$(MANAGE) migrate --verbosity 0
	$(MANAGE) prepare_demo
	$(MANAGE) recompute_recommendations
	@echo
	@echo "Blog:   http://127.0.0.1:$(PORT)/"
	@echo "Admin:  http://127.0.0.1:$(PORT)/admin/"
	@echo "Log in as demo, password demo."
	@echo
	$(MANAGE) serve_demo 127.0.0.1:$(PORT)

test: test-app test-example test-integrations test-shop

test-app: $(GROUP)test $(DRIVER)
	$(BIN)/pytest $(ARGS)

# Each is a Django project of its own, so it needs a process of its own.
test-example test-integrations test-shop: test-%: $(GROUP)test $(DRIVER)
	$(BIN)/pytest tests/$* $(ARGS)

lint: $(GROUP)test $(GROUP)lint $(DRIVER)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	DATABASE_URL=sqlite://:memory: $(MANAGE) makemigrations --check --dry-run

# One peer, implicit, is built from source, and needs no GPU code.
bench: export IMPLICIT_DISABLE_CUDA := 1
bench: $(GROUP)bench $(DRIVER)
	$(BIN)/python -m tests.benchmarks $(ARGS)

$(VENV)/.made:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("Python 3.15 or newer is needed. Name one, as in: make demo PYTHON=python3.15")'
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(APP): $(VENV)/.made pyproject.toml
	$(INSTALL) --editable .
	@touch $@

$(GROUP)%: $(APP)
	$(INSTALL) --group $*
	@touch $@
