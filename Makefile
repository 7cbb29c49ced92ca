PYTHON ?= python3
CORPORA ?= ../shared/corpora
ARCHITECTURES ?= amd64 arm64
SOURCES := core drivers daemon verifier terminal desk deploy tools cli
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo demo-web test test-floors lint test-system test-package test-arm deb soak bench accuracy

demo: .venv/.base
	$(BIN)/paraph demo

demo-web: .venv/.web
	$(BIN)/paraph demo --web

test: .venv/.dev
	$(BIN)/pytest --numprocesses auto --dist loadfile

# The oldest version of each library that pyproject.toml allows, in an environment of its own.
test-floors:
	$(PYTHON) -m venv --clear build/floors
	sed -n '/^dependencies/,/^train/p' pyproject.toml | grep -v '^train' | grep -o '"[^"]*>=[^"]*"' \
		| sed 's/"//g; s/\[binary\]//; s/>=/==/' > build/floors/constraints.txt
	build/floors/bin/pip install --quiet --disable-pip-version-check --no-compile \
		--constraint build/floors/constraints.txt --editable '.[scans,plots,terminal,postgres]' \
		hypothesis pytest pytest-timeout
	NUMBA_CACHE_DIR=build/floors/numba build/floors/bin/pytest tests/test_libraries.py

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-system: .venv/.dev
	tests/system/run

test-package:
	deploy/debian/build amd64
	PARAPH_SUITE=package tests/system/run

test-arm: .venv/.dev
	deploy/debian/build arm64
	tests/arm/run

deb:
	for architecture in $(ARCHITECTURES); do deploy/debian/build $$architecture || exit; done

soak: .venv/.dev
	PARAPH_SOAK=1 $(BIN)/pytest --timeout 0 --capture no tests/verifier/endurance

bench: .venv/.bench
	$(BIN)/python -m benchmarks $(CORPORA)

accuracy: .venv/.train
	$(BIN)/python -m paraph_tools.accuracy $(CORPORA)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable .
	$(BIN)/python -m compileall -q $(SOURCES)
	touch $@

.venv/.web: .venv/.base
	$(PIP) --editable '.[terminal,scans]'
	touch $@

# aeon asks for older libraries than we pin, and all peers must run on the same ones.
.venv/.bench: .venv/.dev
	$(PIP) tslearn pandas deprecated
	$(PIP) --no-deps aeon
	touch $@

.venv/.dev .venv/.train: .venv/.%: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable '.[$*]'
	$(BIN)/python -m compileall -q $(SOURCES)
	touch $@
