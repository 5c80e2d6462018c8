# `make` lists the targets. Each one sets up .venv first if it has to.

PYTHON ?= python3
BIN := .venv/bin
INSTALLER ?= $(BIN)/python -m pip install
# Compiling every module of every library would take minutes, and few of them are ever imported.
INSTALL := $(INSTALLER) --quiet --no-compile --constraint constraints.txt --editable
# So those that are imported must be kept, or each new process would compile them again.
unexport PYTHONDONTWRITEBYTECODE
# Each test worker has a core to itself, so its linear algebra must not start threads.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1

.PHONY: help demo test compiled lint lab export notebooks docs serve benchmarks

help:
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "make %-11s %s\n", $$1, $$2}' Makefile

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("Python 3.15 or later is needed: set PYTHON")'
	$(PYTHON) -m venv .venv

.venv/.package: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	@touch $@ .venv/.package

demo: .venv/.package ## Turn 300 simulated runs into 20,000 rows, a report and a picture in demo/
	$(BIN)/python -m scripts.demo simulate demo/runs.csv
	$(BIN)/manifold-generative generate demo/runs.csv -n 20000 --seed 0 -o demo/samples.csv --report demo/report.html
	$(BIN)/python -m scripts.demo draw demo/runs.csv demo/samples.csv demo/picture.png

test: .venv/.dev ## Lint, then run the tests and every notebook, and check the export and the wheel
	@$(MAKE) --no-print-directory --jobs 2 lint compiled
	$(ONE_THREAD) $(BIN)/python -m pytest -q --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

# Beside the lint, and once: on a first run each test worker would compile the same code.
compiled: .venv/.dev
	$(ONE_THREAD) $(BIN)/python -m scripts.preload

lint: .venv/.dev ## Run ruff and mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --num-workers 2

lab: .venv/.dev ## Open the notebooks in JupyterLab
	@test -x $(BIN)/jupyter-lab || $(INSTALL) '.[lab]'
	$(BIN)/jupyter lab nbs

export: .venv/.dev ## Format and clean the notebooks, and write the package from them
	$(BIN)/ruff check --quiet --select I --fix nbs
	$(BIN)/ruff format --quiet .
	$(BIN)/nbdev-clean
	$(BIN)/nbdev-export

notebooks: export ## Rerun the notebooks at the paper's sizes and store their outputs
	$(BIN)/python -m scripts.notebooks $(ARGS)

docs: .venv/.dev ## Build the site in _docs/ and check it
	PATH="$(CURDIR)/$(BIN):$$PATH" bash scripts/build_site.sh
	$(BIN)/python -m scripts.check_site _docs nbs

serve: | $(BIN)/python ## Show the built site at http://127.0.0.1:8000
	@test -d _docs || { echo "There is no site yet: run make docs" >&2; exit 1; }
	$(BIN)/python -m http.server 8000 --bind 127.0.0.1 --directory _docs

benchmarks: .venv/.dev ## Time and score the package beside its peers
	$(BIN)/python -m benchmarks $(ARGS)
