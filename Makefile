PYTHON ?= python3
CORPORA ?= ../shared/corpora
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint test-system soak bench

demo: .venv/.base
	$(BIN)/paraph demo

test: .venv/.dev
	$(BIN)/pytest --numprocesses auto --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-system: .venv/.dev
	tests/system/run

soak: .venv/.dev
	PARAPH_SOAK=1 $(BIN)/pytest --timeout 0 --capture no tests/verifier/endurance

bench: .venv/.bench
	$(BIN)/python -m benchmarks $(CORPORA)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable '.[dev]'
	touch $@

.venv/.bench: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable '.[dev,bench]'
	touch $@
