# Shortcuts only. Without make: `python bootstrap.py` once, then `report build` from .venv.
# ARGS reaches the command, as in `make report ARGS=--force`.

ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif

.PHONY: report watch pack clean setup
.NOTPARALLEL:

# bootstrap.py leaves a stamp, which is void once the folder has moved or its Python has gone.
-include $(wildcard .venv/home.mk)
ifeq ($(if $(realpath $(BIN)/python $(BIN)/python.exe),$(MADE_IN)),$(CURDIR))
READY := .venv/ready
else
READY := setup
endif

report: $(READY)
	@$(BIN)/report build $(ARGS)

watch pack: $(READY)
	@$(BIN)/report $@ $(ARGS)

clean:
	@$(PYTHON) bootstrap.py --no-tex
	@$(BIN)/report clean $(ARGS)

setup:
	@$(PYTHON) bootstrap.py

.venv/ready: bootstrap.py pyproject.toml $(wildcard requirements.txt .toolkit/*)
	@$(PYTHON) bootstrap.py
