VENV ?= .venv
BIN := $(VENV)/bin
SAMPLE := sample_data/glove.sample.txt
DENOISED := build/glove.sample.hsr.txt

# gensim has no wheel for Python 3.14. uv, if it is there, knows where its own Pythons lie.
PYTHON ?= python3 python3.13 python3.12 python3.11 python3.10 \
	$(shell uv python find '>=3.10,<3.14' 2>/dev/null)
IS_SUPPORTED := import sys; print(sys.executable if (3, 10) <= sys.version_info < (3, 14) else "")
SUPPORTED = $(firstword $(foreach name,$(PYTHON),$(shell $(name) -c '$(IS_SUPPORTED)' 2>/dev/null)))
NO_PYTHON := hsr needs Python 3.10 to 3.13: run `uv python install 3.13`, or name one with PYTHON=

.PHONY: demo setup test test-windows lint docs fuzz bench reproduce clean

demo: $(VENV)/hsr-installed
	mkdir -p build
	$(BIN)/hsr denoise $(SAMPLE) -o $(DENOISED) --method hsr-plus
	$(BIN)/hsr nearest $(SAMPLE) $(DENOISED) --top 6 --query "what is the cost of a car" --query money
	$(BIN)/hsr eval $(SAMPLE) $(DENOISED)

setup: $(VENV)/installed

$(VENV)/pyvenv.cfg:
	$(or $(SUPPORTED),$(error $(NO_PYTHON))) -m venv $(VENV)

$(VENV)/hsr-installed: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --no-compile --editable .
	touch $@

$(VENV)/installed: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable '.[dev,spacy,static]'
	touch $@ $(VENV)/hsr-installed

test: setup
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

# Needs wine and micromamba. Python 3.12 and later need a function that Wine 8 lacks.
WINE := WINEPREFIX=$(abspath build/wine) WINEDEBUG=-all WINEDLLOVERRIDES='ucrtbase=n,b' wine
# Nor can it load these libraries, which need its missing bcryptprimitives.dll.
UNLOADABLE = $(shell grep -rlE '^(from|import) (model2vec|polars|spacy|tokenizers)' tests)
TESTS ?= --numprocesses 2 $(addprefix --ignore=,$(UNLOADABLE))
# Python under Wine fails to start if its output is a file, hence the pipe.
test-windows: SHELL := bash -o pipefail
test-windows: build/windows/installed
	$(WINE) build/windows/python.exe -m pytest $(TESTS) </dev/null 2>&1 | cat

build/windows/installed: pyproject.toml $(VENV)/installed
	micromamba create -qy -c conda-forge --platform win-64 -p build/windows python=3.11
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python-platform x86_64-pc-windows-msvc --python-version 3.11 \
		--target build/windows/Lib/site-packages --requirement pyproject.toml --all-extras
	$(WINE) winecfg -v win10
	touch $@

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: setup
	$(BIN)/python docs/make_options.py

fuzz: setup
	NUMBA_BOUNDSCHECK=1 $(BIN)/python tests/fuzz.py $(or $(ROUNDS),200000) $(or $(SEED),1)

bench: setup
	$(BIN)/python -m pip install --quiet fasttext
	$(BIN)/python -m benchmarks.speed $(if $(EMBEDDING),--embedding '$(EMBEDDING)') $(if $(ONLY),--only '$(ONLY)') \
		$(if $(DATA_DIR),--data-dir '$(DATA_DIR)') $(if $(FOLDER),--folder '$(FOLDER)') $(if $(AVX2),--avx2)

reproduce: setup
	$(if $(EMBEDDING),,$(error Name a file: make reproduce EMBEDDING=glove.txt))
	$(BIN)/python -m benchmarks.reproduce '$(EMBEDDING)' --paper $(or $(PAPER),glove) $(if $(DATA_DIR),--data-dir '$(DATA_DIR)')

clean:
	rm -rf build dist
