"""gpuharness's adapter for pytest. It does nothing unless a GPUHARNESS_ variable is set.

PYTEST_DONT_REWRITE
"""
from __future__ import annotations

import os
import sys
from typing import Generator

import pytest

from . import library, plugin, workers
from .hooks import hook

# The harness must start before any plugin or conftest.py can start CUDA, and before pytest captures
# the output. This may replace the process with its supervisor.
_harness = library.start()
_is_first_run = True
_ended_runs: list[pytest.Config] = []

# A replay runs in one process, shows the CUDA driver's messages, and leaves the run's files alone.
_REPLAY_OPTIONS: dict[str, object] = {
    "basetemp": None,
    "capture": "no",
    "cov_source": [],
    "dist": "no",
    "distload": False,
    "htmlpath": None,
    "lf": False,
    "maxfail": 0,
    "numprocesses": 0,
    "report_log": None,
    "reruns": 0,
    "timeout": 0,
    "tx": [],
    "usepdb": False,
    "xmlpath": None,
}


def _set_replay_options(options: object) -> None:
    for name, value in _REPLAY_OPTIONS.items():
        if hasattr(options, name):
            setattr(options, name, value)


def _prepare_replay(config: pytest.Config) -> None:
    _set_replay_options(config.option)
    if getattr(config, "cache", None) is not None:
        setattr(config.cache, "set", lambda key, value: None)
    # Collecting a whole suite can take far longer than the one test does.
    file = config.rootpath / os.environ.get("GPUHARNESS_CASE", "").partition("::")[0]
    if file.is_file() and not config.getoption("pyargs"):
        config.args = [str(file)]


@hook(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, None, None]:
    if _harness and _harness.is_replay():
        _set_replay_options(early_config.known_args_namespace)
    yield


@hook(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    global _is_first_run
    harness = _harness
    if harness is None:
        return
    if not _is_first_run:
        # If a test runs pytest again inside this process, that run is a part of the test.
        if _ended_runs:
            print(
                "[gpuharness] only the first run of pytest in a process has cases", file=sys.stderr
            )
        return
    _is_first_run = False
    config.add_cleanup(lambda: _ended_runs.append(config))
    if harness.is_replay():
        _prepare_replay(config)
    if config.getoption("dist", "no") != "no" and config.getoption("tx", None):
        workers.supervise(config, harness)
    else:
        config.pluginmanager.register(plugin.Cases(config, harness), "gpuharness-cases")
