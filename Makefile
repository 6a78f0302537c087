BIN := .venv/bin
CONDA := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
PYTHON ?= python3
PROFILE ?= params/quick.yml
UV ?= uv
LOWEST := outputs/lowest
LOCK := locks/constraints.txt
NPM_LOCK := locks/package.json locks/package-lock.json
NPM_PREFIX := .venv/share/openrag-soc
NPM := PATH="$(CURDIR)/$(BIN):$$PATH" npm

.PHONY: run test lint lab env lock test-lowest

run: env
	$(BIN)/openrag-soc run $(PROFILE)

test: env
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

# Each dependency at the lowest version that pyproject.toml allows, on the oldest Python, in an environment that is then deleted.
# TESTS narrows the tests. UV_FLAGS goes to uv, such as --torch-backend=cpu.
test-lowest:
	$(UV) venv --quiet --clear --python 3.11 $(LOWEST)
	trap 'rm -rf $(LOWEST)' EXIT; set -e; \
	$(UV) pip install --quiet --python $(LOWEST) --resolution lowest-direct $(UV_FLAGS) --editable '.[browser,dask,lab]'; \
	$(UV) pip freeze --python $(LOWEST) --exclude-editable > $(LOWEST)/installed.txt; \
	$(UV) pip install --quiet --python $(LOWEST) --constraint $(LOWEST)/installed.txt hypothesis ir-measures pytest; \
	OMP_NUM_THREADS=1 $(LOWEST)/bin/pytest $(TESTS)

lint: env
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lab: env
	$(BIN)/jupyter lab --ServerApp.root_dir=. --LabApp.default_url=/lab/tree/notebooks/00_start_here.ipynb

env: .venv/.ready

.venv/.ready: export PIP_BUILD_CONSTRAINT := $(LOCK)
.venv/.ready: pyproject.toml environment.yml $(LOCK) $(NPM_LOCK)
ifneq ($(wildcard .venv/conda-meta),)
	@# Conda's packages move first. Otherwise pip would move them, and take PyPI's CUDA build of torch.
	$(if $(filter environment.yml,$?),CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
		$(or $(CONDA),$(error Updating .venv needs micromamba, mamba or conda. Put one on PATH, or delete .venv)) \
		env update --quiet --prefix "$(CURDIR)/.venv" --file environment.yml)
else ifneq ($(CONDA),)
	test -x $(BIN)/python || $(CONDA) env create --yes --quiet --prefix "$(CURDIR)/.venv" --file environment.yml
else
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
endif
	@# A pip older than 25.3 ignores build constraints.
	$(BIN)/python -m pip install --quiet --constraint $(LOCK) pip
	$(BIN)/python -m pip install --quiet --constraint $(LOCK) --editable '.[lucene,browser,dask,lab,dev]'
	mkdir -p $(NPM_PREFIX) && cp $(NPM_LOCK) $(NPM_PREFIX)
	@# Only the DOMPurify baseline needs Node, so a machine without a recent one goes on.
	$(NPM) ci --silent --engine-strict --prefix $(NPM_PREFIX) \
		|| echo "DOMPurify was not installed (is Node missing or old?); its baseline will be left out."
	touch $@

# Keeps every locked version that still fits. `make lock UPGRADE=1` takes the newest ones.
# The sed turns environment.yml's `==` pins into requirements. Only torch's also binds Python 3.11, which conda never uses.
lock:
	{ printf '%s\n' hatchling editables pip; \
		sed -n -e 's/^  - pytorch-cpu==/torch==/p' -e 's/^  - \(.*==.*\)/\1; python_version >= "3.12"/p' environment.yml; } \
		| $(UV) pip compile pyproject.toml - --all-extras --universal --python-version 3.11 $(if $(UPGRADE),--upgrade) \
			--quiet --no-annotate --custom-compile-command 'make lock' --output-file $(LOCK)
	cd locks && $(NPM) $(if $(UPGRADE),update,install) --package-lock-only --omit-lockfile-registry-resolved --no-audit --no-fund
