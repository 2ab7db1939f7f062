PYTHON ?= python3
BIN := .venv/bin

# pip compiles nothing, so that it installs sooner. Python compiles what is imported, once.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint bench rehearse rehearse-slurm rehearse-job

demo: .venv/installed
	$(BIN)/noisesweep run demo --out out/demo

# The tests compile the kernels with bounds checking. Numba's cache ignores that setting, so they
# get a cache of their own.
test: export NUMBA_BOUNDSCHECK := 1
test: export NUMBA_CACHE_DIR := $(CURDIR)/.boundscheck_cache
# Both cores are busy, so no thread may spin while it waits, and Ray's workers must not yield.
test: export OPENBLAS_NUM_THREADS := 1
test: export OMP_WAIT_POLICY := PASSIVE
test: export RAY_worker_niceness := 0
test: .venv/installed
	$(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[bench]'
	$(BIN)/python -m benchmarks

rehearse rehearse-slurm rehearse-job: .venv/installed
	unshare --net --pid --mount-proc --kill-child \
		$(BIN)/pytest -s -p no:tests.forking.fork_plugin tests/cluster/rehearsal$(subst -,_,$(@:rehearse%=%)).py

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	touch $@
