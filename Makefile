# Each target makes the venv that it needs, with the versions in constraints.txt.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --progress-bar off --constraint constraints.txt
export PATH := $(CURDIR)/$(BIN):$(PATH)
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint check benchmark

demo: .venv/has-core
	$(BIN)/logitlab demo

test: .venv/has-dev
	$(BIN)/pytest -q -n auto --dist loadfile --no-loadscope-reorder --nbval --nbval-current-env tests solutions

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check: .venv/has-dev
	$(BIN)/logitlab build --check

benchmark: .venv/has-core
	$(BIN)/python benchmarks/speed.py --students 20

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-core: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/has-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[dask,dev,torch]"
	touch $@ .venv/has-core
