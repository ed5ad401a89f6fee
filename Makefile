# Tools, QGIS from conda-forge and the engine's environment for development all live in PLACELENS_DEV.
export PLACELENS_DEV ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/placelens-dev
export PLACELENS_HOME ?= $(PLACELENS_DEV)/home

# Which QGIS to use: auto, system or conda (see tools/with-qgis). `make test` takes several.
QGIS ?= auto
PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
CONDA_CREATE := micromamba create --quiet --yes --override-channels --channel conda-forge
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive

TOOLS := $(PLACELENS_DEV)/tools-$(shell cat .python-version requirements.txt requirements-dev.txt | cksum | cut -d' ' -f1)
BIN := $(TOOLS)/bin
PEERS := $(PLACELENS_DEV)/peers
PEER_PACKAGES := spacy "spacy-model-en_core_web_sm>=3.8" spacy-model-de_core_news_sm \
	$(foreach language,es fr it nl pt,spacy-model-$(language)_core_news_md) pytorch-cpu transformers
PEERS_READY := $(PEERS)/ready-$(shell echo $(PEER_PACKAGES) | cksum | cut -d' ' -f1)
TRAINING_REQUIREMENTS := requirements.txt requirements-dev.txt training/tagger/requirements.txt
TRAINING := $(PLACELENS_DEV)/training-$(shell cat .python-version $(TRAINING_REQUIREMENTS) | cksum | cut -d' ' -f1)
# The checkout is the package, whatever its directory is called. A link in this directory gives it its name.
IMPORTS := $(PLACELENS_DEV)/imports-$(shell pwd | cksum | cut -d' ' -f1)

.PHONY: demo test lint types layers test-engine test-training test-qgis test-windows zip bench requirements

demo: $(IMPORTS)/placelens
	PYTHONPATH="$(IMPORTS)" tools/with-qgis $(QGIS) sh -c '"$$QGIS_PYTHON" tools/demo.py demo'

test: lint types layers test-engine test-training test-qgis

lint: $(TOOLS)/ready
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .

types: $(TOOLS)/ready $(IMPORTS)/placelens
	cd "$(IMPORTS)" && "$(BIN)/mypy" --config-file placelens/pyproject.toml --package placelens

layers: $(TOOLS)/ready $(IMPORTS)/placelens
	cd "$(IMPORTS)" && "$(BIN)/lint-imports" placelens/pyproject.toml --no-cache

test-engine: $(TOOLS)/ready $(IMPORTS)/placelens
	command -v chromium || $(AS_ROOT) sh -c "apt-get update -qq && apt-get install -qq --yes --no-install-recommends chromium"
	PYTHONPATH="$(IMPORTS)" "$(BIN)/pytest" -q tests --ignore tests/qgis --ignore tests/windows --ignore tests/training/tagger

test-training: $(TRAINING)/ready $(IMPORTS)/placelens
	PYTHONPATH="$(IMPORTS)" "$(TRAINING)/bin/python" -m pytest -q tests/training/tagger

test-qgis:
	for flavor in $(QGIS); do tools/with-qgis $$flavor tools/test-in-qgis -q tests/qgis || exit; done

# Not part of `test`: it needs root and 3 GB. ARGS replaces the default pytest arguments.
test-windows:
	tools/test-in-wine $(ARGS)

zip:
	python3 tools/build_zip.py dist/placelens.zip

# DATA is a directory of corpora, laid out as docs/developer/benchmark-data.md says. ONLY="mix news" selects groups of
# benchmarks/speed/__main__.py, and SCALE=0.02 shrinks the large inputs.
bench: $(TOOLS)/ready $(PEERS_READY) $(IMPORTS)/placelens
	@PYTHONDONTWRITEBYTECODE= PYTHONPATH="$(IMPORTS)" tools/with-qgis $(QGIS) \
		"$(BIN)/python" -m placelens.benchmarks.speed "$(or $(DATA),$(error Give DATA=directory))" "$(PEERS)/bin/python" \
		$(if $(ONLY),--only $(ONLY)) $(if $(SCALE),--scale $(SCALE))

# Pins the latest releases of the dependencies, for every platform and Python version that set-up supports.
requirements: $(TOOLS)/ready
	"$(BIN)/uv" pip compile pyproject.toml --universal --python-version 3.11 --only-binary :all: \
		--excludes tools/package-only.txt --upgrade --no-annotate --no-header --quiet --output-file requirements.txt

$(TOOLS)/ready:
	$(PYTHON) -m venv --clear "$(TOOLS)" || $(CONDA_CREATE) --prefix "$(TOOLS)" python=$(PYTHON_VERSION) pip
	"$(BIN)/python" -m pip install --quiet -r requirements.txt -r requirements-dev.txt
	touch "$@"

# Separate, because PyTorch takes 6 GB on Linux and the engine's tests must pass without it.
$(TRAINING)/ready: | $(TOOLS)/ready
	"$(BIN)/uv" venv --quiet --clear --python "$(BIN)/python" "$(TRAINING)"
	"$(BIN)/uv" pip install --quiet --python "$(TRAINING)" $(addprefix -r ,$(TRAINING_REQUIREMENTS))
	touch "$@"

# The peers get the newest Python that conda-forge has built them all for.
$(PEERS_READY):
	$(CONDA_CREATE) --prefix "$(PEERS)" $(PEER_PACKAGES)
	touch "$@"

$(IMPORTS)/placelens:
	mkdir -p "$(IMPORTS)"
	ln -sfn "$(CURDIR)" "$@"
