"""Gives each worker of pytest-xdist a supervisor. After a fault the supervisor ends its worker, and
xdist starts another for the remaining tests."""
from __future__ import annotations

import shlex
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import pytest

from . import library
from .hooks import hook

_FOLDER = "gpuharness_lost_cases"


def _lost_cases(folder: str) -> dict[str, str]:
    """The tests in which a worker has ended, each with the reason."""
    texts = (library.decode(file.read_bytes()) for file in Path(folder).glob("*.case"))
    return dict(text.split("\0", 1) for text in texts)


def is_lost(config: Any, name: str) -> bool:
    return _FOLDER in config.workerinput and name in _lost_cases(config.workerinput[_FOLDER])


class _Controller:
    def __init__(self, folder: str) -> None:
        self._folder = folder

    @hook(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[_FOLDER] = self._folder

    @hook(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: Any) -> None:
        if reason := _lost_cases(self._folder).get(crashitem):
            report.longrepr, report.when = reason, "call"

    def pytest_unconfigure(self) -> None:
        shutil.rmtree(self._folder)


def supervise(config: pytest.Config, harness: library.Harness) -> None:
    folder = tempfile.mkdtemp(prefix="gpuharness-")
    config.pluginmanager.register(_Controller(folder), "gpuharness-workers")
    launcher = harness.worker_launcher(folder)
    if not launcher:
        return
    if not all(worker.endswith("popen") for worker in config.option.tx):
        print("[gpuharness] only plain popen workers are recorded", file=sys.stderr)
    python = "//python=" + shlex.join([*launcher, sys.executable])
    config.option.tx = [each + python * each.endswith("popen") for each in config.option.tx]
    if config.option.maxworkerrestart is None:
        config.option.maxworkerrestart = "1000"  # Each fault takes one worker.
