# On Windows, run make from a POSIX shell such as Git Bash.
ifeq ($(OS),Windows_NT)
PYTHON ?= python
SCRIPTS := Scripts
else
PYTHON ?= python3
SCRIPTS := bin
endif
BIN := .venv/$(SCRIPTS)
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
AGENTS := induction hedge guess nearest copy
BENCHMARK_RUNS := $(AGENTS:%=runs/reference/%)
REFERENCE_RUNS := $(BENCHMARK_RUNS) runs/reference/heuristic

GL_PACKAGES := libegl1 libgl1 libgl1-mesa-dri

.PHONY: run test test-quick test-gpu docs contact-sheets gl test-tools $(REFERENCE_RUNS)

# Building and scoring need only the base install. Rendering needs more, which not every system has, so it comes last.
run: .venv/base
	$(BIN)/pbp build
	@$(MAKE) --no-print-directory --jobs 2 $(REFERENCE_RUNS)
	@$(BIN)/pbp report --out runs/reference/report $(REFERENCE_RUNS)
	@if $(MAKE) --no-print-directory .venv/render gl; then \
	  $(BIN)/pbp render $$(head -n 1 runs/reference/guess/action/predictions.jsonl | cut -d '"' -f 4); \
	else \
	  echo "The dataset and the scores are ready, but nothing was rendered: that needs the 'render' extra and OpenGL,"; \
	  echo "which could not be installed (see above). docs/start/install.md lists the systems that have them."; \
	fi

$(BENCHMARK_RUNS): runs/reference/%:
	@echo "Running $*"
	@rm -rf $@
	@$(BIN)/pbp benchmark $* --out $@ >/dev/null

# It takes households alone, and so has no PbP score.
runs/reference/heuristic:
	@echo "Running heuristic"
	@rm -rf $@
	@$(BIN)/pbp run heuristic --config household --setting end-to-end --out $@ >/dev/null

test:
	@$(MAKE) --no-print-directory --jobs 3 .venv/dev .venv/omnigibson/ready .venv/llama.cpp/ready .venv/lmms-eval/ready test-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 2 --dist loadfile

test-quick: .venv/dev gl
	$(BIN)/pytest -n 2 --dist loadfile -m "not slow" --ignore tests/integration

test-gpu: .venv/dev gl
	$(BIN)/pytest -m gpu tests/integration/test_gpu.py

# A broken link or anchor is an error. Every page is read afresh, since Sphinx cannot see what the generated ones come from.
docs: .venv/docs
	$(BIN)/python tools/card_schema.py
	$(BIN)/python tools/results.py tables
	$(BIN)/sphinx-build --quiet --fresh-env --fail-on-warning docs site
	@echo "Open site/index.html"

contact-sheets: .venv/render
	$(BIN)/python tools/contact_sheet.py docs/images

# Debian and Ubuntu. Elsewhere OpenGL comes with the system, or `pbp render` says what is missing.
gl: PACKAGES := $(GL_PACKAGES)
test-tools: PACKAGES := $(GL_PACKAGES) slurmctld slurmd slurm-client texlive-latex-recommended $(if $(shell command -v $${CHROMIUM:-chromium}),,chromium)
gl test-tools:
	@if command -v dpkg-query >/dev/null && \
	    [ "$$(dpkg-query -W -f='$${db:Status-Abbrev}\n' $(PACKAGES) 2>/dev/null | grep -c '^ii')" -lt $(words $(PACKAGES)) ]; then \
	  if [ "$$(id -u)" = 0 ]; then \
	    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $(PACKAGES); \
	  else \
	    echo "This needs system packages: sudo apt-get install --no-install-recommends $(PACKAGES)"; exit 1; \
	  fi; \
	fi

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(PIP) --editable .
	@touch $@

.venv/render: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(PIP) --editable ".[render]"
	@touch $@ .venv/base

.venv/docs: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(PIP) --editable ".[docs]"
	@touch $@ .venv/base

.venv/dev: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(PIP) --editable ".[render,models,train,api,mcp,inspect,lm-eval,docs,dev]"
	$(PIP) --no-deps bddl==3.6.0 cffconvert==2.0.0  # only their inventories and schema are read
	@touch $@ .venv/base .venv/render .venv/docs

# A real server to test against. Other builds than `cpu` bring gigabytes of CUDA, and macOS has none of that name.
LLAMA_CPP := llama.cpp=9222$(if $(filter Darwin,$(shell uname)),,=cpu*)
.venv/llama.cpp/ready: | .venv/pyvenv.cfg
	@command -v micromamba >/dev/null || \
	  { echo "The tests need llama.cpp from conda-forge. Install micromamba: https://mamba.readthedocs.io"; exit 1; }
	rm -rf $(@D)
	micromamba create --yes --quiet --prefix "$(CURDIR)/$(@D)" --override-channels --channel conda-forge "$(LLAMA_CPP)"
	@touch $@

# For the contract tests. OmniGibson's pins conflict with ours, and it uses three packages that it does not declare.
.venv/omnigibson/ready: | .venv/pyvenv.cfg
	$(PYTHON) -m venv .venv/omnigibson
	.venv/omnigibson/$(SCRIPTS)/python -m pip install --quiet --no-compile omnigibson==1.1.1 $$(grep '^torch==' constraints.txt) tqdm pillow
	@touch $@

# For the harnesses' tests. Its pins conflict with ours, and the dev extras have all else that it imports to ask a server.
# Its own 1,900 task files are left out, since it would read them all at each start.
.venv/lmms-eval/ready: | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --no-deps --no-compile --upgrade --target .venv/lmms-eval \
	  lmms-eval==0.7.3 filelock==3.32.7 loguru==0.8.0 pytz
	find .venv/lmms-eval/lmms_eval/tasks -name '*.yaml' -delete
	@touch $@
