BIN := .venv/bin
CONDA := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
PYTHON ?= python3
PROFILE ?= params/quick.yml

.PHONY: run test lint lab env

run: env
	$(BIN)/openrag-soc run $(PROFILE)

test: env
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

lint: env
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lab: env
	$(BIN)/jupyter lab notebooks

env: .venv/.ready

.venv/.ready: pyproject.toml environment.yml
ifneq ($(CONDA),)
	test -x $(BIN)/python || $(CONDA) env create --yes --quiet --prefix "$(CURDIR)/.venv" --file environment.yml
else
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
endif
	$(BIN)/python -m pip install --quiet --editable '.[lucene,browser,dask,lab,dev]'
	@# Only the DOMPurify baseline needs Node, so a machine without it goes on.
	PATH="$(CURDIR)/$(BIN):$$PATH" npm install --silent --prefix .venv/share/openrag-soc dompurify jsdom \
		|| echo "DOMPurify was not installed; its baseline will be left out."
	touch $@
