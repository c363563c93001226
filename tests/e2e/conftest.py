"""Fixtures, and the glue that makes each test here a CTest test."""
import functools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from support import Machine

SKIPPED = 77


def pytest_addoption(parser):
    parser.addoption("--build", default="../../build", help="the build tree")
    parser.addoption("--register", help="write CTest registrations to this file")


def pytest_collection_modifyitems(items):
    for item in items:
        if "gpu" in item.fixturenames:
            item.add_marker("gpu")


def registration(item, build):
    name = (
        item.nodeid.removeprefix("test_").replace(".py::test_", ".").replace("[", "/").rstrip("]")
    )
    words = [name, sys.executable, "-m", "pytest", "-q", f"--build={build}", item.nodeid]
    # Python would compile all of pytest for every test if it could not fill this cache.
    environment = [f"PYTHONPYCACHEPREFIX={build}/pycache", "PYTHONDONTWRITEBYTECODE="]
    properties = {
        "WORKING_DIRECTORY": Path(__file__).parent,
        "ENVIRONMENT": ";".join([*environment, "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"]),
        "SKIP_RETURN_CODE": SKIPPED,
        "TIMEOUT": 1500
        if item.get_closest_marker("builds")
        else 450
        if item.get_closest_marker("long")
        else 180,
        "RUN_SERIAL": bool(item.get_closest_marker("alone")),
    }
    if item.get_closest_marker("builds") or item.get_closest_marker("long"):
        properties["COST"] = 100  # CTest starts the costliest tests first.
    if item.get_closest_marker("gpu"):
        # Starting pytest only to skip would take half a second each time.
        skip = f'[ -e /dev/nvidiactl ] || "$0" gpus || exit {SKIPPED}; exec "$@"'
        words[1:1] = ["sh", "-c", skip, f"{build}/bin/gpuharness-probe"]
        properties["LABELS"] = "gpu"
    arguments = " ".join(f"[==[{word}]==]" for word in words)
    pairs = " ".join(f"{key} [==[{value}]==]" for key, value in properties.items())
    return f"add_test({arguments})\nset_tests_properties([==[{name}]==] PROPERTIES {pairs})\n"


def pytest_collection_finish(session):
    if path := session.config.getoption("register"):
        build = session.config.getoption("build")
        Path(path).write_text("".join(registration(item, build) for item in session.items))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """CI installs every tool, so there a test that needs no GPU has no reason to be skipped."""
    report = (yield).get_result()
    tools_required = os.environ.get("REQUIRE_TEST_TOOLS")
    if tools_required and report.skipped and not item.get_closest_marker("gpu"):
        report.outcome = "failed"
        report.longrepr = f"CI should have installed what this test needs. {report.longrepr[2]}"


def pytest_sessionfinish(session, exitstatus):
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and "skipped" in outcomes and "passed" not in outcomes:
        session.exitstatus = SKIPPED


@functools.cache
def has_gpu(build):
    return subprocess.run([build / "bin/gpuharness-probe", "gpus"], check=False).returncode == 0


def make_machine(request, tmp_path, real):
    build = Path(request.config.getoption("build")).resolve()
    if real and not has_gpu(build):
        pytest.skip("this machine has no CUDA GPU")
    if not real and request.node.get_closest_marker("debugger") and not shutil.which("gdb"):
        pytest.skip("the stand-in debugger needs gdb")
    artifact_parent = tmp_path
    if not real and request.node.get_closest_marker("short_deadline"):
        # A busy disk can hold up a write to the journal for seconds, so that a sound case hangs.
        artifact_parent = Path(tempfile.mkdtemp(dir="/dev/shm"))
        request.addfinalizer(lambda: shutil.rmtree(artifact_parent))
    machine = Machine(build, tmp_path, real, artifact_parent)
    if request.node.get_closest_marker("one_queue"):
        # The CUDA driver creates one context at a time, which is what the GPU tests mostly wait
        # for. With one work queue in place of eight, that takes half as long.
        machine.env["CUDA_DEVICE_MAX_CONNECTIONS"] = "1"
    return machine


@pytest.fixture
def gpu(request, tmp_path):
    return make_machine(request, tmp_path, real=True)


@pytest.fixture
def shaken(gpu):
    gpu.program = gpu.subject("shaken")
    return gpu


@pytest.fixture
def measured(gpu):
    gpu.program = gpu.subject("measured")
    return gpu


@pytest.fixture
def standin(request, tmp_path):
    return make_machine(request, tmp_path, real=False)


@pytest.fixture(params=["standin", pytest.param("gpu", marks=pytest.mark.gpu)])
def machine(request, tmp_path):
    return make_machine(request, tmp_path, real=request.param == "gpu")
