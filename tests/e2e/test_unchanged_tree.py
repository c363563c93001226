"""gpuharness ctest, on a build tree that knows nothing of gpuharness."""
import json
import shlex
import sys

import pytest

from any_suite import Suite
from support import SOURCE


def tree(machine, tests):
    """`tests` maps each name to its command and its properties."""
    text = "cmake_minimum_required(VERSION 3.25)\nproject(unchanged NONE)\nenable_testing()\n"
    for name, (command, properties) in tests.items():
        words = " ".join(f"[=[{word}]=]" for word in command)
        text += f"add_test(NAME {name} COMMAND {words} WORKING_DIRECTORY ${{CMAKE_SOURCE_DIR}})\n"
        text += f"set_tests_properties({name} PROPERTIES LABELS all {properties})\n"
    (machine.tmp / "CMakeLists.txt").write_text(text)
    build = machine.tmp / "my build"
    machine.call(["cmake", "-B", build])
    del machine.env["GPUHARNESS_DIR"]
    machine.results = build / "gpuharness-results"
    return build


@pytest.mark.one_queue
def test_every_framework_gets_its_cases_and_other_tests_are_left_alone(machine):
    gtest, catch2, python = (
        Suite(machine, kind) for kind in ("gtest_prebuilt", "catch2_prebuilt", "pytest")
    )
    other = machine.subject("gpu_unattached" if machine.real else "standin_unattached")
    fault = "ENVIRONMENT SUBJECT_THIRD=fault"
    build = tree(
        machine,
        {
            "gtest": (gtest.program, fault),
            "catch2": (["sh", "-c", shlex.join(map(str, catch2.program)) + " && true"], ""),
            "pytest": (python.program, "ENVIRONMENT PYTHONPATH=/nowhere"),
            "other": ([other, "fault"], "PASS_REGULAR_EXPRESSION ^done.$"),
            "fails": (["false"], ""),
        },
    )
    output = machine.call([machine.tool, "ctest", "-j2", "--test-dir", build], code=8, limit=120)
    assert "2 tests failed out of 5" in output and "1 failed, 119 passed" in output
    assert "not counted, but failed by CTest: fails" in output
    assert machine.attempt(gtest.name(3))["fault"]["kernel"] == "fault_kernel(int*)"
    assert (machine.results / "report.html").exists() and (machine.results / "junit.xml").exists()


@pytest.mark.alone
@pytest.mark.parametrize("ctest", ["installed", "newest"])
def test_ctests_timeouts_and_verdicts_are_kept(standin, ctest):
    if ctest == "newest":
        if not (SOURCE / ".deps/cmake").exists():
            pytest.skip("scripts/test installs it, if there is a micromamba")
        standin.env["PATH"] = f"{SOURCE}/.deps/cmake/bin:{standin.env['PATH']}"
    suite = Suite(standin, "gtest_prebuilt")
    third = [*suite.program, "--gtest_filter=*/3"]
    build = tree(
        standin,
        {
            "hangs": (["env", "A=b", *third], "TIMEOUT 5 ENVIRONMENT SUBJECT_THIRD=sleep"),
            "meant": ([*third, "--meant"], "WILL_FAIL ON ENVIRONMENT SUBJECT_THIRD=assert"),
        },
    )
    output = standin.call([standin.tool, "ctest", "--test-dir", build], code=8)
    assert "Timeout" not in output and "having failed as WILL_FAIL asks" in output
    assert sorted(each["status"] for each in standin.attempts()) == ["failed", "hung"]


def test_a_preset_and_a_listing(standin):
    suite = Suite(standin, "gtest_prebuilt")
    tree(standin, {"gtest": (suite.program, "")})
    presets = {
        "version": 3,
        "configurePresets": [{"name": "mine", "binaryDir": "my build"}],
        "testPresets": [{"name": "mine", "configurePreset": "mine"}],
    }
    (standin.tmp / "CMakePresets.json").write_text(json.dumps(presets))
    listing = ["ctest", "--preset", "mine", "-N"]
    assert standin.call([standin.tool, *listing]) == standin.call(listing)
    standin.call([standin.tool, "ctest", "--preset", "mine"])
    assert suite.not_passed() == {}


def test_a_tree_without_such_programs_says_so(standin):
    build = tree(standin, {"python": ([sys.executable, "-c", "pass"], "ENVIRONMENT LD_PRELOAD=")})
    output = standin.call([standin.tool, "ctest", "--test-dir", build])
    assert (
        "no test has run a GoogleTest" in output
        and "LD_PRELOAD themselves, such as python" in output
    )


def test_attached_programs_keep_their_one_summary(standin):
    build = standin.ctest_folder(["Counted.ThreeWaited"])
    output = standin.call([standin.tool, "ctest", "--test-dir", build])
    assert standin.kernel_counts() == {"Counted.ThreeWaited": 3} and output.count("report: ") == 1


def test_beside_attached_programs_the_others_follow_ctests_verdicts_too(standin):
    program = Suite(standin, "gtest_prebuilt").program[0]
    more = "".join(
        f'add_test(NAME {name} COMMAND "{program}" --gtest_filter=*/3 --{name})\n'
        f"set_tests_properties({name} PROPERTIES ENVIRONMENT SUBJECT_THIRD=assert {properties})\n"
        for name, properties in (("meant", "WILL_FAIL ON"), ("unmeant", ""))
    )
    build = standin.ctest_folder(["Counted.ThreeWaited"], more=more)
    output = standin.call([standin.tool, "ctest", "--test-dir", build], code=8)
    assert "3 cases: 1 failed, 2 passed" in output and "having failed as WILL_FAIL asks" in output
    assert "not counted" not in output


def test_its_help_comes_before_that_of_ctest(standin):
    output = standin.call([standin.tool, "ctest", "--help"])
    assert output.startswith("gpuharness ctest ") and "--output-on-failure" in output


def test_as_cmakes_test_launcher(standin):
    newest = SOURCE / ".deps/cmake/bin"
    if not newest.exists():
        pytest.skip("scripts/test installs it, if there is a micromamba")
    suite = Suite(standin, "gtest_prebuilt")
    (standin.tmp / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.29)\nproject(launched NONE)\nenable_testing()\n"
        "add_executable(tests IMPORTED)\n"
        f'set_target_properties(tests PROPERTIES IMPORTED_LOCATION "{suite.program[0]}"\n'
        '  TEST_LAUNCHER "${CMAKE_TEST_LAUNCHER}")\n'
        "add_test(NAME all COMMAND tests)\n"
    )
    launcher = ";".join(map(str, suite.launcher))
    standin.call([newest / "cmake", "-B", "build", f"-DCMAKE_TEST_LAUNCHER={launcher}"])
    standin.call([newest / "ctest", "--test-dir", "build"], env={"SUBJECT_THIRD": "fault"}, code=8)
    assert suite.not_passed() == {suite.name(3): "failed"}
