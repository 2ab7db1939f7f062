PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench rehearse

demo: .venv/installed
	$(BIN)/noisesweep run demo --out out/demo

test: .venv/installed
	$(BIN)/pytest

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	$(BIN)/python -m benchmarks

rehearse: .venv/installed
	unshare --net --pid --mount-proc --kill-child $(BIN)/pytest -s tests/cluster/rehearsal.py

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
