PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
# Many tests wait for a browser or a server, so it takes three workers to keep two cores busy.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 3 --dist worksteal
TORCH := $(shell grep '^torch==' constraints.txt)

.PHONY: demo example check test lint docs

demo: .venv/.local
	$(BIN)/arena demo

example: .venv/.base
	$(BIN)/arena demo --recorded

check: lint
	$(PYTEST) --quiet -m "not slow"

test: .venv/.dev
	$(PYTEST)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Writes the generated reference, then builds the manual in build/site and checks its links.
docs: .venv/.dev
	$(BIN)/python -m docs.generate
	$(BIN)/mkdocs build

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

# On Linux the usual torch brings 3 GB of CUDA. With no NVIDIA GPU, take the CPU build: from pip if it knows one,
# or else through uv, which knows where PyTorch keeps them. If neither works, the next step takes the usual one.
.venv/.torch: constraints.txt | $(BIN)/python
	@echo "Installing into .venv. The first time takes a few minutes."
	@if [ "$$(uname)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1; then \
	  { $(PIP) "$(TORCH)+cpu" || { $(PIP) uv && $(BIN)/uv pip install --python $(BIN)/python \
	    --constraint constraints.txt --torch-backend cpu torch; } || true; } >/dev/null 2>&1; \
	fi
	@touch $@

.venv/.local: pyproject.toml .venv/.torch
	@$(PIP) --editable ".[local]" || { echo "If torch has no build for this machine, run: make example"; exit 1; }
	@touch $@ .venv/.base

.venv/.base: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	@touch $@

.venv/.dev: pyproject.toml .venv/.torch
	$(PIP) --editable ".[local,train,postgres,dev]"
	@touch $@ .venv/.local .venv/.base
