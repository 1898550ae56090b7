PYTHON ?= python3
VENV ?= .venv
READY := $(VENV)/.ready
RUN := PATH="$$(cd $(VENV)/bin && pwd):$$PATH" PYTHONPATH=src:extras python -m
EXTRAS := $(wildcard extras/params.yaml)
NOTEBOOKS := $(wildcard notebooks/*.ipynb extras/notebooks/*.ipynb)

.PHONY: repro recompute setup test lint paper extras stale accept golden bench peer scaling budget robot gpu notebooks pictures

repro: $(READY)  ## Bring the study up to date; TASK=tworoom_w trains one task under runs/
	$(RUN) dwm repro $(if $(TASK),--task '$(subst ','\'',$(value TASK))') $(ARGS)

recompute: $(READY)  ## The whole study from nothing, trusting no stored result
	$(RUN) dwm repro --force $(ARGS)

setup: $(READY)

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) scripts/check_python.py
	$(PYTHON) -m venv $(VENV)
	$(RUN) pip install -q -r requirements.txt
	$(RUN) pip install -q --no-deps --no-build-isolation -e .
	touch $@

$(VENV)/.peer: $(READY) benchmarks/requirements.txt
	$(RUN) pip install -q -c requirements.txt -r benchmarks/requirements.txt
	touch $@

lint: $(READY)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy src $(wildcard extras/dwm_extras)
	PYTHONPATH=src $(VENV)/bin/lint-imports

test: lint  ## Both packages; ARGS=tests runs the paper's alone
	$(RUN) pytest -n 2 --dist loadfile --no-loadscope-reorder $(ARGS)

# Not through `dvc repro`, which would spend seconds on rewriting its lock after each stage.
paper: OUTPUT = $(shell $(VENV)/bin/python -c 'import dwm; print(dwm.load_params().output)')
paper: $(READY)  ## Figures, tables and the report, from the committed records
	for step in stats figures tables report; do $(RUN) dwm $$step --output $(OUTPUT) || exit; done
	git diff --quiet HEAD || $(RUN) dvc commit --force ztests figures tables report

extras: $(READY)  ## The extras' tables and figure, from their committed records
	$(RUN) dvc repro --force --single-item extras/dvc.yaml:tables

stale: $(READY)
	$(RUN) dwm stale
	$(if $(EXTRAS),$(RUN) dwm stale --params $(EXTRAS))

accept: $(READY)  ## Keep the results after an edit that moves no number
	$(RUN) dwm accept
	$(if $(EXTRAS),$(RUN) dwm accept --params $(EXTRAS))

golden: stale  ## Store the golden test's numbers, once the results are those of today's code
	CUDA_VISIBLE_DEVICES= $(RUN) tests.golden
	$(if $(EXTRAS),CUDA_VISIBLE_DEVICES= $(RUN) extras.tests.golden_extras)

bench: $(VENV)/.peer  ## Speed beside stable-worldmodel
	$(RUN) benchmarks.speed

peer: $(VENV)/.peer  ## Values beside stable-worldmodel; then train on its recording, and plan in its TwoRoom
	$(RUN) pytest benchmarks/test_agreement.py
	$(RUN) benchmarks.peer_tworoom

scaling: $(READY)  ## Time and memory with ten times the episodes and the cases
	$(RUN) benchmarks.scaling $(ARGS)

budget: $(READY)  ## Compact's time to train and to plan beside DWM's, and that of an adaptation
	$(RUN) extras.benchmarks.budget $(ARGS)

robot: $(READY)  ## What each method learns of the recording in ARGS, beside two controls
	$(RUN) extras.benchmarks.robot $(ARGS)

gpu: $(READY)  ## The tests that need CUDA
	$(RUN) pytest benchmarks/test_cuda.py $(ARGS)

pictures: $(READY)  ## Renew the pictures that git keeps in the notebooks, and the README's GIF
	$(RUN) nbconvert --execute --inplace --ExecutePreprocessor.record_timing=False $(NOTEBOOKS)
	$(RUN) dwm rollout pusht_w --output paper_scale --case 3 --side-by-side --to docs/solved.gif

notebooks: $(READY)  ## Run the notebooks, and export them to notebooks/html
	$(RUN) nbconvert --to html --execute --output-dir notebooks/html $(NOTEBOOKS)
