PYTHON ?= python3
BIN := .venv/bin
FSCLF := $(BIN)/fsclf
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable

.PHONY: demo demo-search test lint reference

demo: .venv/with-core
	$(FSCLF) select fcbf sample_data/tumours_train.csv | $(FSCLF) train stacking \
		| $(FSCLF) predict - sample_data/tumours_test.csv | $(FSCLF) evaluate

demo-search: .venv/with-search
	$(FSCLF) index sample_data/photos && $(FSCLF) search --text "car" --top 3

test: .venv/with-all
	$(BIN)/pytest --quiet --numprocesses auto

lint: .venv/with-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

reference: .venv/with-core
	$(BIN)/python docs/make_reference.py > docs/reference.md

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/with-core: EXTRAS :=
.venv/with-search: EXTRAS := [search]
.venv/with-all: EXTRAS := [cae,formats,cluster,dev]
.venv/with-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.$(EXTRAS)'
	touch $@
