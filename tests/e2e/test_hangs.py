"""A kernel or a case that never ends is named before anything else times out."""
import re

import pytest

from suites import failed, strays, suite
from support import SHORT_DEADLINE, line_of

pytestmark = pytest.mark.short_deadline


def hang_seconds(machine):
    """Beside other tests, a GPU can take seconds to create a context. The kernel spins for 8 s."""
    return 5 if machine.real else SHORT_DEADLINE


@pytest.mark.parametrize("trouble", ["spin_and_wait", "spin"])
def test_kernel_that_never_ends(machine, trouble):
    output = suite(machine, trouble, 4, HANG_SECONDS=hang_seconds(machine), REPLAYS=0)
    assert failed(output) == ["Suite.Case3"] and "[  PASSED  ] 3 tests." in output
    hung = machine.attempt("Suite.Case3")
    spin = next(kernel for kernel in hung.events("kernel") if kernel["name"] == "spin_kernel()")
    assert hung["status"] == "hung" and spin["args"]["timed"] is False
    assert f"hang in spin_kernel(), launch 3 on stream {spin['args']['stream']}" in output
    call = "Synchronize" if trouble == "spin_and_wait" else "gpuharness's wait for the work"
    assert call in hung["fault"]["host_call"]


@pytest.mark.parametrize("profile", ["on", "off"])
def test_blocked_launch_is_not_taken_for_the_wait_after_the_case(standin, profile):
    standin.env["STANDIN"] = "full_queue"
    suite(standin, "spin_and_launch", 3, HANG_SECONDS=SHORT_DEADLINE, PROFILE=profile, REPLAYS=0)
    fault = standin.attempt("Suite.Case3")["fault"]
    assert "wait" not in fault["host_call"]
    launch = f"blame_cases.cpp:{line_of('blame_cases.cpp', 'spin_and_launch')}"
    assert any(launch in frame for frame in fault["host_stack"])


@pytest.mark.parametrize("profile", ["on", "off"])
def test_case_that_blocks_on_the_host(machine, profile):
    suite(machine, "sleep", 4, HANG_SECONDS=hang_seconds(machine), PROFILE=profile, REPLAYS=0)
    fault = machine.attempt("Suite.Case3")["fault"]
    assert fault["host_call"] == "sleep" and fault["kernel"] is None
    assert (
        f"blame_cases.cpp:{line_of('blame_cases.cpp', 'sleep' + chr(34))}" in fault["host_stack"][0]
    )
    assert fault.get("gpu_idle", False) == (profile == "on") and strays(machine) == []


@pytest.mark.alone  # So short a timeout leaves under a second to collect the evidence.
@pytest.mark.parametrize("source", ["property", "flag"])
def test_hang_is_named_before_ctest_times_out(machine, source):
    folder = machine.ctest_folder(["Suite.Case3"], "TIMEOUT 5" if source == "property" else "")
    command = [
        "ctest",
        "--test-dir",
        folder,
        "--output-on-failure",
        "--timeout",
        5 if source == "flag" else 99,
    ]
    output = machine.call(
        command, code=8, env={"SUBJECT_SUITE": 3, "SUBJECT_TROUBLE": "spin_and_wait"}, PROFILE="on"
    )
    assert "***Failed" in output and "just before CTest's timeout of 5 s" in output
    assert machine.attempt("Suite.Case3")["fault"]["kernel"] == "spin_kernel()"


@pytest.mark.debugger
@pytest.mark.parametrize("profile", ["on", "off"])
def test_hang_is_replayed_for_its_line_and_debugged(gpu, profile):
    script = gpu.script("backtrace\n")
    output = gpu.run(
        "Faults.Hangs", code=1, HANG_SECONDS=hang_seconds(gpu), PROFILE=profile, DEBUG_SCRIPT=script
    )
    fault = gpu.attempt("Faults.Hangs")["fault"]
    assert fault["kernel"].startswith("flag_kernel")
    assert fault["line"] in (
        line_of("fault_cases.cu", "line of Hangs"),
        line_of("spin.cuh", "globaltimer"),
    )
    assert re.search(
        r"stopped in the kernel that Faults.Hangs hangs in.*#\d.*flag_kernel", output, re.S
    )


@pytest.mark.alone  # So short a timeout leaves under a second to collect the evidence.
def test_hang_is_caught_before_the_timeout_of_include_ctest(standin):
    build = standin.ctest_folder(
        ["Process.Sleeps"], more="set(DART_TESTING_TIMEOUT 4)\ninclude(CTest)"
    )
    output = standin.call(
        ["ctest", "--test-dir", build, "--output-on-failure"], code=8, PROFILE="on"
    )
    assert "just before CTest's timeout of 4 s" in output
