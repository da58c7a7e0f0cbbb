PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install demo lint test

install: $(INSTALLED)

# The framework asks for opencv-python, which cannot be imported without libGL. The headless
# build of the same version provides the same module and needs no system library.
$(INSTALLED): pyproject.toml setup.py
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

test: lint
	$(BIN)/pytest
