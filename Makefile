# make setup        create .venv, with torch's CPU build (CUDA=1 takes the CUDA build instead)
# make demo         walk the ant through a maze that it never trained on, and film it
# make test, lint   check the code
# make benchmark    time every feature through the command line, Python and ROS

PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
TORCH := $(shell sed -n 's/^torch==//p' constraints.txt)
READY := .venv/.ready$(if $(filter 1,$(CUDA)),-cuda)

# A sourced ROS 2 brings its own rclpy, whose libraries must not be mixed with the wheels'.
ifdef AMENT_PREFIX_PATH
EXTRAS := dev,ray
VENV_FLAGS := --system-site-packages
KIND := .venv/.on-sourced-ros
else
EXTRAS := dev,ray,ros
KIND := .venv/.on-ros-wheels
endif

.PHONY: setup demo test lint benchmark

setup: $(READY)

demo: setup
	@$(BIN)/hide run --robot ant --map complex-flipped --speed 0 --video demo.mp4

test: setup
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

benchmark: setup
	$(BIN)/python benchmarks/features.py

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# An environment of the other kind is made afresh.
$(KIND):
	$(PYTHON) -m venv $(VENV_FLAGS) $(if $(wildcard .venv/.on-*),--clear) .venv
	@touch $@

# torch comes first, or pip would pick PyPI's build, with gigabytes of CUDA.
$(READY): pyproject.toml constraints.txt $(KIND)
	@echo "setting up .venv; the first time takes a few minutes"
ifeq ($(CUDA),1)
	$(INSTALL) 'torch===$(TORCH)'
else
	$(BIN)/python -m pip freeze --local | grep -q '^torch==$(TORCH)' \
	|| $(INSTALL) --no-deps 'torch==$(TORCH)+cpu' 2>/dev/null \
	|| $(INSTALL) --no-deps 'torch==$(TORCH)+cpu' --index-url https://download.pytorch.org/whl/cpu \
	|| { echo "found no CPU build of torch $(TORCH); 'make setup CUDA=1' takes PyPI's" >&2; exit 1; }
endif
	$(INSTALL) --editable '.[$(EXTRAS)]'
	$(BIN)/python -m compileall -q src
	$(BIN)/hide plan --robot rover --map hard-5 >/dev/null  # numba compiles now, not in the first run
	@touch $(sort .venv/.ready $@)
