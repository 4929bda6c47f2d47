PYTHON ?= python3
OLDEST_PYTHON ?= 3.11
# The newest for which ONNX Runtime has a build.
NEWEST_PYTHON ?= 3.14
ALL_EXTRAS := [cae,formats,cluster,dev]
BIN := .venv/bin
FSCLF := $(BIN)/fsclf
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable

.PHONY: demo demo-search test test-bounds test-lowest test-newest lint reference

demo: .venv/with-core
	$(FSCLF) select fcbf sample_data/tumours_train.csv | $(FSCLF) train stacking \
		| $(FSCLF) predict - sample_data/tumours_test.csv | $(FSCLF) evaluate

demo-search: .venv/with-search
	$(FSCLF) index sample_data/photos && $(FSCLF) search --text "car" --top 3

test: .venv/with-all
	$(BIN)/pytest --quiet --numprocesses auto

# Both ends of the version ranges in pyproject.toml. A Python is a version that uv can find, or a path.
test-bounds: test-lowest test-newest

test-lowest: INTERPRETER := $(OLDEST_PYTHON)
test-lowest: RESOLUTION := lowest-direct
test-newest: INTERPRETER := $(NEWEST_PYTHON)
test-newest: RESOLUTION := highest
test-lowest test-newest: $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(INTERPRETER) .venv/$@
	VIRTUAL_ENV=.venv/$@ $(BIN)/uv pip install --quiet --resolution $(RESOLUTION) --editable '.$(ALL_EXTRAS)'
	.venv/$@/bin/pytest --quiet --numprocesses auto

lint: .venv/with-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

reference: .venv/with-core
	$(BIN)/python docs/make_reference.py > docs/reference.md

$(BIN)/pip:
	$(PYTHON) -m venv .venv

$(BIN)/uv: | $(BIN)/pip
	$(BIN)/pip install --quiet uv

.venv/with-core: EXTRAS :=
.venv/with-search: EXTRAS := [search]
.venv/with-all: EXTRAS := $(ALL_EXTRAS)
.venv/with-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.$(EXTRAS)'
	touch $@
