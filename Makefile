PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
LEVELS := action option sequence
AGENTS := empty random copy guess nearest induction

.PHONY: run test docs

run: .venv/base
	$(BIN)/pbp build
	@rm -rf $(foreach level,$(LEVELS),$(AGENTS:%=runs/reference/$(level)-%))
	@for level in $(LEVELS); do for agent in $(AGENTS); do \
	  echo "Running $$agent on $$level"; \
	  $(BIN)/pbp run $$agent --config $$level --setting two-stage-blind --out runs/reference/$$level-$$agent >/dev/null || exit; \
	done; done
	@$(BIN)/pbp report $(foreach level,$(LEVELS),$(AGENTS:%=runs/reference/$(level)-%))

test: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 2 --dist loadfile

docs: .venv/base
	$(BIN)/python tools/catalogue_page.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	@touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable ".[models,dev]"
	@touch $@ .venv/base
