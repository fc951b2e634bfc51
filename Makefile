PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: run test test-slow lint install requirements benchmark robotwars-expert rockwar-expert puzzles

run: $(READY)
	@$(BIN)/rwars-agents run --warriors warriors/ --size 4x4 --life 5 --max-turns 60 $(ARGS)

test: $(READY)
	$(BIN)/pytest -q -n 2 --dist worksteal -m "not slow"

test-slow: $(READY)
	$(BIN)/pytest -q -n 2 --dist worksteal -m slow

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict robotwars_agents
	$(BIN)/lint-imports
	DENO_NO_UPDATE_CHECK=1 $(BIN)/deno lint

install: $(READY)

benchmark: $(READY) .venv-peers/.ready
	$(BIN)/python -m benchmarks $(ARGS)

# Trains RobotWars' expert and its values, then measures the scores that reports show for scale.
robotwars-expert: $(READY)
	$(BIN)/python -m training policy $(ARGS)
	$(BIN)/python -m training values
	$(BIN)/python -m benchmarks.references

# Trains Rock War's expert afresh, or goes on from the checkpoint in runs/.
rockwar-expert: $(READY)
	$(BIN)/python -m training rockwar $(ARGS)

puzzles: $(READY)
	$(BIN)/python -m puzzles $(ARGS)

# Apart, so that a peer's needs do not move our pins.
.venv-peers/.ready:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet inspect-ai==0.3.298 openai
	@touch $@

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: try make PYTHON=python3.11")'
	@echo "Installing into .venv. This happens once and takes a minute or two." >&2
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --require-hashes --no-deps -r requirements.txt >&2
	@$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable . >&2
	@touch $@

# Pins every dependency afresh from pyproject.toml. Needs uv.
requirements:
	uv pip compile pyproject.toml --all-extras --group dev --universal --python-version 3.11 \
		--generate-hashes --no-header --no-annotate --quiet -o requirements.txt
