# Needs Python 3.11 or newer. Pass flags to the line with ARGS="--sip-port 5070".
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest --dist loadfile --maxprocesses 4
# Some of every layer, in under a minute on two cores.
QUICK := audio dialog telephony cli/test_options.py storage/test_database.py tts/test_pauses.py \
	conversations/test_directory.py conversations/test_scripts.py \
	lines/atis/bookings/test_desk.py lines/atis/flights/test_search.py \
	lines/atis/timetable/test_csv_file.py lines/canonical lines/lookup lines/test_air_travel.py \
	models/test_model.py models/test_network.py models/test_paper.py \
	recognizer/test_grammar.py recognizer/test_listener.py \
	server/console/test_masking.py server/test_call.py server/test_floor.py server/test_patience.py \
	workbench/evaluation/test_report.py workbench/simulation/test_judge.py

.PHONY: run test quick lint lock microphone

run: .venv/installed microphone
	@exec $(BIN)/atisline serve $(ARGS)

# Calls run in real time, so they do not share the machine with the tests that compute.
test: .venv/installed-dev microphone
	$(PYTEST) -m "not call" --numprocesses auto $(ARGS); status=$$?; \
		$(PYTEST) -m call --numprocesses 3 $(ARGS) && exit $$status

quick: .venv/installed-dev
	$(PYTEST) -m "not call" -k "not postgres" --numprocesses auto $(QUICK:%=tests/%) $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock:
	uv pip compile --universal --all-extras --python-version 3.11 --no-header --no-annotate \
		--quiet pyproject.toml --output-file requirements.lock
	@# pip 25 fails on these markers, which are for macOS, under a kernel named like 6.8.0-45-generic.
	grep -v platform_release requirements.lock > lock.tmp && mv lock.tmp requirements.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("atisline needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/python
	@echo "Installing atisline into .venv, which takes a minute or two." >&2
	@$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	@$(INSTALL) --editable '.[dev,postgres]'
	@touch $@

# PyAudio is built from source, so it is left out until PortAudio is there.
microphone: .venv/installed
	@$(BIN)/python -c 'import pyaudio' 2>/dev/null \
		|| ! { pkg-config --exists portaudio-2.0 || test -e /usr/include/portaudio.h; } 2>/dev/null \
		|| $(INSTALL) pyaudio \
		|| echo "PyAudio could not be built, so 'atisline talk' will not work." >&2
