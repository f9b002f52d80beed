PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SAMPLE := sample_data/glove.sample.txt

.PHONY: demo setup test lint docs fuzz bench reproduce clean

demo: setup
	mkdir -p build
	$(BIN)/hsr denoise $(SAMPLE) -o build/glove.sample.hsr.txt
	$(BIN)/hsr eval $(SAMPLE) build/glove.sample.hsr.txt

setup: $(VENV)/installed

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev,spacy,static]'
	touch $@

test: setup
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4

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
	$(BIN)/python -m benchmarks.speed $(if $(EMBEDDING),--embedding '$(EMBEDDING)') $(if $(ONLY),--only '$(ONLY)')

reproduce: setup
	$(if $(EMBEDDING),,$(error Name a file: make reproduce EMBEDDING=glove.txt))
	$(BIN)/python -m benchmarks.reproduce '$(EMBEDDING)' --paper $(or $(PAPER),glove) $(if $(DATA_DIR),--data-dir '$(DATA_DIR)')

clean:
	rm -rf build dist
