# This folder is a report folder too: report, watch, pack, clean and setup are the starter's.
include starter/Makefile

.PHONY: test lint bench pins

test:
	@$(PYTHON) bootstrap.py --dev
	$(BIN)/python -m pytest -n auto $(ARGS)

lint:
	@$(PYTHON) bootstrap.py --dev --no-tex
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

bench:
	@$(PYTHON) bootstrap.py --dev
	$(BIN)/python benchmarks/run.py $(ARGS)

# After editing the dependencies in pyproject.toml. ARGS=--upgrade moves to the newest versions.
pins:
	uv pip compile pyproject.toml --quiet --universal --all-extras --python-version 3.11 \
		--no-annotate --custom-compile-command "make pins" --output-file requirements.txt $(ARGS)
