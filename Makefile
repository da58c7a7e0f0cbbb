PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
CONDA ?= micromamba
OPENMMLAB := .venv-openmmlab
PYTEST := pytest --numprocesses 2 --dist worksteal -rfEs

.PHONY: install demo lint test test-openmmlab

# Without the encoder all else still works, so a machine with no way to the hub goes on.
install: $(INSTALLED)
	-$(BIN)/crack-mm fetch

# The framework asks for opencv-python, which cannot be imported without libGL. The headless
# build of the same version provides the same module and needs no system library.
$(INSTALLED): pyproject.toml setup.py $(wildcard requirements/*.txt)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -e '.[dev]'
	$(BIN)/python -c 'import cv2' 2>/dev/null || $(BIN)/pip install --force-reinstall --no-deps \
		"opencv-python-headless==$$($(BIN)/pip show opencv-python | sed -n 's/^Version: //p')"
	touch $@

demo: $(INSTALLED)
	$(BIN)/crack-mm demo

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests start many processes, which would each compile the source where Python keeps no bytecode.
test: install lint
	$(BIN)/python -m compileall -q crack_mm
	$(BIN)/$(PYTEST)

# The original OpenMMLab releases need compiled operators, which conda-forge has ready.
$(OPENMMLAB)/installed: $(wildcard requirements/*.txt)
	$(CONDA) create -y -p $(abspath $(OPENMMLAB)) -c conda-forge python=3.10 'mmcv=2.1.0=cpu*' \
		'pytorch=2.1.*=cpu*' 'torchvision=*=cpu*' 'numpy<2' 'setuptools<70' pip
	$(OPENMMLAB)/bin/pip install mmsegmentation==1.2.2 mmpretrain==1.2.0 ftfy regex \
		'opencv-python-headless<4.12' 'numpy<2' \
		-r requirements/libraries.txt -r requirements/heic.txt -r requirements/tests.txt
	$(OPENMMLAB)/bin/pip install --force-reinstall --no-deps pillow  # conda-forge's lacks AVIF.
	$(OPENMMLAB)/bin/pip install --no-deps -e .
	touch $@

test-openmmlab: $(OPENMMLAB)/installed
	$(OPENMMLAB)/bin/$(PYTEST)
