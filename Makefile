PYTHON ?= python3
export TEXT
PORT ?= 8000

BASE := .venv
DEV := .venv-dev
AXE := tests/connote_gateway/page/node_modules/axe-core/axe.min.js

.DEFAULT_GOAL := help
.PHONY: help run serve stack test test-install test-lowest test-slow lint format bench bench-serving bench-causal gpu-check lock

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-13s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

run: $(BASE)/installed ## Measure the sample run; or profile a sentence, with TEXT="..."
	@if [ -n "$$TEXT" ]; then $(BASE)/bin/connote profile -- "$$TEXT"; \
	else $(BASE)/bin/connote report examples/before.jsonl; fi

serve: $(BASE)/installed ## Serve the HTTP API on 127.0.0.1:8000
	$(BASE)/bin/connote serve

stack: $(BASE)/installed ## Run the four services, the worker and Redis, from PORT=8000 up
	@exec $(BASE)/bin/python deploy/stack.py --port $(PORT)

# torch's threads spin while they wait, which on busy cores makes its tests many times slower.
test: $(DEV)/installed $(AXE) ## Run the tests; they need no network
	OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(DEV)/bin/pytest --numprocesses 2 --dist loadfile

test-install: ## Install as a user would, with no constraints, and run the model
	$(PYTHON) -m venv --clear .venv-install
	.venv-install/bin/pip install --quiet .
	.venv-install/bin/connote profile --no-lookup "A person with a firm jaw, in a red dress."
	.venv-install/bin/connote report examples/before.jsonl --format html --output .venv-install/report.html
	.venv-install/bin/python -c "import connote.servers, connote; connote.Client().close()"
	rm -r .venv-install

test-lowest: $(DEV)/installed ## Run the main job on the lowest versions that pyproject.toml allows
	PYTHONDONTWRITEBYTECODE= $(DEV)/bin/pytest -m lowest tests/test_lowest_versions.py

test-slow: $(DEV)/installed ## Run the tests that use real language models
	$(DEV)/bin/pytest -m slow

lint: $(DEV)/installed ## Check style, types and import layers
	$(DEV)/bin/ruff check
	$(DEV)/bin/ruff format --check
	$(DEV)/bin/mypy
	$(DEV)/bin/lint-imports

format: $(DEV)/installed ## Fix what ruff can
	$(DEV)/bin/ruff check --fix
	$(DEV)/bin/ruff format

bench: $(DEV)/installed-bench ## Measure the embedded model, streaming and the check
	$(DEV)/bin/python -m benchmarks.lite
	$(DEV)/bin/python -m benchmarks.streaming
	$(DEV)/bin/python -m benchmarks.check
	$(DEV)/bin/python -m benchmarks.bulk

bench-serving: $(DEV)/installed-bench .venv-infinity/installed ## Measure the services against their peers, and under overload
	$(DEV)/bin/python -m benchmarks.serving --infinity .venv-infinity/bin/infinity_emb
	$(DEV)/bin/python -m benchmarks.profiles
	$(DEV)/bin/python -m benchmarks.overload

bench-causal: $(DEV)/installed ## Measure the transformers backend on SmolLM2-135M, and on layers of the 7B's shape
	$(DEV)/bin/python -m benchmarks.causal
	$(DEV)/bin/python -m benchmarks.matmul_share

# No environment is made: a GPU machine has its own torch, transformers and PEFT, and may be offline.
gpu-check: ## Check parity and throughput on a GPU, with the current Python
	PYTHONPATH=core:services/predictor $(PYTHON) -m benchmarks.gpu_check $(ARGS)
	PYTHONPATH=core:services/predictor $(PYTHON) -m benchmarks.matmul_share --batch-tokens 2048 4096 8192 16384

lock: ## Move constraints.txt to the newest releases, keeping torch's pin
	$(PYTHON) -m venv --clear .venv-lock
	.venv-lock/bin/pip install --quiet "$$(grep '^torch==' constraints.txt)" --editable ".[dev,train,bench]"
	.venv-lock/bin/pip freeze --exclude-editable | sed 's/+.*//' > constraints.txt
	rm -r .venv-lock

include deploy/images.mk

$(BASE)/installed: pyproject.toml constraints.txt
	@echo "Installing into $(BASE)..." >&2
	@$(PYTHON) -m venv $(BASE)
	@$(BASE)/bin/pip install --quiet --constraint constraints.txt --editable . >&2
	@touch $@

$(DEV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(DEV)
	$(DEV)/bin/pip install --quiet --constraint constraints.txt --editable ".[dev,train]"
	@touch $@

$(DEV)/installed-bench: $(DEV)/installed
	$(DEV)/bin/pip install --quiet --constraint constraints.txt --editable ".[bench]"
	@touch $@

# Without it, the page's accessibility tests skip.
$(AXE): tests/connote_gateway/page/package-lock.json
	if command -v npm > /dev/null && npm ci --silent --ignore-scripts --prefix $(<D); then touch $@; fi

# Infinity's dependencies conflict with Connote's.
.venv-infinity/installed:
	$(PYTHON) -m venv .venv-infinity
	.venv-infinity/bin/pip install --quiet "$$(grep '^torch==' constraints.txt)" "infinity-emb[torch,server,logging]==0.0.78"
	@touch $@
