PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
DEMO_MODEL := distilbert/distilbert-base-uncased-finetuned-sst-2-english

.PHONY: demo test lint constraints

demo: .venv/.installed
	$(BIN)/wordflip attack --model $(DEMO_MODEL) --data examples/reviews.csv

test: lint
	$(BIN)/pytest -q

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Dependency groups need pip 25.1.
$(BIN)/python:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet 'pip>=25.1'

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[ray]'
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[ray,sklearn,datasets,grammar]' --group dev
	touch $@ .venv/.installed

# Pins what .venv holds. torch's own dependencies differ by platform, and follow from its pin.
constraints:
	{ echo '# The versions that `make demo` and `make test` install, from `make constraints`.'; \
	  $(BIN)/python -m pip freeze --exclude-editable \
	  | sed -E -e 's/^(torch==[0-9.]+).*/\1/' -e '/^(nvidia|cuda|triton)/d'; } > constraints.txt
