"""gpuharness's adapter for pytest. It does nothing unless a GPUHARNESS_ variable is set.

PYTEST_DONT_REWRITE
"""
from __future__ import annotations

import os
from typing import Generator

import pytest

from . import library, plugin, workers

# The harness must start before any plugin or conftest.py can start CUDA, and before pytest captures
# the output. This may replace the process with its supervisor.
_harness = library.start()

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


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, None, None]:
    if _harness and _harness.is_replay():
        _set_replay_options(early_config.known_args_namespace)
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    # A test may run pytest again inside this process. That run is a part of the test.
    global _harness
    harness, _harness = _harness, None
    if harness is None:
        return
    if harness.is_replay():
        _prepare_replay(config)
    if config.getoption("dist", "no") != "no" and config.getoption("tx", None):
        workers.supervise(config, harness)
    else:
        config.pluginmanager.register(plugin.Cases(config, harness), "gpuharness-cases")
