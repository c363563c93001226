"""gpuharness_discover_tests with BATCH, and how the CTest scripts use the gpuharness command."""
import json
import re
import shlex
import xml.etree.ElementTree as ET

import pytest

from support import SOURCE

# The subject is built already, so it stands in for the project's program and is attached as it is.
PROJECT = """cmake_minimum_required(VERSION 3.25)
project(batched NONE)
enable_testing()
include("{source}/cmake/gpuharness_commands.cmake")
add_executable(subject IMPORTED)
set_property(TARGET subject PROPERTY IMPORTED_LOCATION "{program}")
add_executable(gpuharness::cli IMPORTED)
set_property(TARGET gpuharness::cli PROPERTY IMPORTED_LOCATION "{tool}")
function(_gpuharness_attach)
  _gpuharness_register_with_ctest(subject "")
endfunction()
gpuharness_discover_tests(subject DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 {arguments})
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${{CMAKE_SOURCE_DIR}}/later.cmake")
"""


def batched(machine, arguments, later="", **env):
    """Configures the project and returns its ctest command. `later` is a script of the project's
    own, which ctest reads after discovery."""
    machine.env |= {name: str(value) for name, value in env.items()}
    text = PROJECT.format(
        source=SOURCE, program=machine.program, tool=machine.tool, arguments=arguments
    )
    (machine.tmp / "CMakeLists.txt").write_text(text)
    (machine.tmp / "later.cmake").write_text(later)
    machine.call(["cmake", "-S", ".", "-B", "build"])
    return ["ctest", "--test-dir", "build"]


def entries(machine, ctest, *arguments, **settings):
    """Returns the tests that ctest lists, by name."""
    listing = machine.call([*ctest, "--show-only=json-v1", *arguments], **settings)
    return {test["name"]: test for test in json.loads(listing)["tests"]}


def properties_of(entry):
    return {each["name"]: each["value"] for each in entry["properties"]}


def outcomes(machine):
    """Returns, for each case in the run's JUnit file, its elements such as "failure"."""
    cases = ET.parse(machine.results / "junit.xml").iter("testcase")
    return {case.get("name"): [part.tag for part in case][1:-1] for case in cases}


@pytest.mark.parametrize("profile", ["on", "off"])
@pytest.mark.one_queue
def test_a_fault_fails_only_its_own_case(machine, profile):
    ctest = batched(
        machine, "BATCH 8 TEST_FILTER Suite.*", SUBJECT_SUITE=20, SUBJECT_TROUBLE="fault"
    )
    output = machine.call(ctest, code=8, PROFILE=profile)
    assert "1 tests failed out of 3" in output and "20 cases: 1 failed, 19 passed" in output
    assert "ILLEGAL_ADDRESS in fault_kernel" in output and "incomplete" not in output
    assert sorted(map(len, outcomes(machine).values())) == [0] * 19 + [1]
    if profile == "on":
        assert all(a.timed_kernels() > 0 for a in machine.attempts() if a["status"] == "passed")
    assert "8 cases: 1 failed" in machine.call([*ctest, "--rerun-failed"], code=8)


def test_only_a_failure_in_a_large_batch_stores_the_names_of_all_its_cases(standin):
    ctest = batched(
        standin, "BATCH 150 TEST_FILTER Suite.*", SUBJECT_SUITE=150, SUBJECT_TROUBLE="abort"
    )
    assert "150 cases: 1 crashed, 149 passed" in standin.call(ctest, code=8, PROFILE="on")
    for attempt in standin.attempts():
        (names,) = [word for word in attempt["invocation"]["arguments"] if "filter" in word]
        assert attempt["batch_size"] == 150
        if attempt["status"] == "passed":
            assert names == f"--gtest_filter={attempt['name']}"
        else:
            assert names.count(":") == 149
    passed = standin.call([standin.tool, "triage", "Suite.Case9"], code=1)
    assert "can only be replayed alone" in passed and "once more" not in passed


@pytest.mark.short_deadline
def test_each_case_keeps_its_timeout(standin):
    ctest = batched(
        standin,
        "BATCH 9 TEST_FILTER Suite.* PROPERTIES TIMEOUT 3",
        SUBJECT_SUITE=5,
        SUBJECT_TROUBLE="spin",
    )
    assert "5 cases: 1 hung, 4 passed" in standin.call(ctest, code=8, PROFILE="on", REPLAYS="off")


def test_a_skip_hides_no_failure(standin):
    ctest = batched(
        standin, "BATCH 9 TEST_FILTER Counted.Skipped:Fails.WithoutKernels XML_OUTPUT_DIR xml"
    )
    standin.call(ctest, code=8)
    assert outcomes(standin) == {
        "Counted.Skipped": ["skipped"],
        "Fails.WithoutKernels": ["failure"],
    }
    (own,) = standin.tmp.rglob("xml/*.xml")
    assert ET.parse(own).getroot().get("tests") == "2"


def test_cases_are_still_selected_by_name(standin):
    ctest = batched(standin, "BATCH 5 TEST_FILTER Many.*", SUBJECT_MANY=12)
    names = ["Many.Case0..Many.Case4", "Many.Case5..Many.Case9", "Many.Case10..Many.Case11"]
    assert list(entries(standin, ctest)) == names
    assert len(entries(standin, ctest, BATCH="off")) == 12
    for arguments, expected in [
        (["-R", "Case7"], [7]),
        (["-R", "^Many.Case[1-3]$"], [1, 2, 3]),
        (["-R", "Case1", "-E", "Case10"], [1, 11]),
        (["-E", "Case[0-8]$"], [9, 10, 11]),
        (["-R", names[1]], [5, 6, 7, 8, 9]),
        (["-E", names[1]], [0, 1, 2, 3, 4, 10, 11]),
        (["-I", "1,,2"], [0, 1, 2, 3, 4, 10, 11]),
    ]:
        standin.call([*ctest, *arguments])
        assert (
            sorted(int(re.sub(r"\D", "", name)) for name in outcomes(standin)) == expected
        ), arguments


def test_arguments_and_properties_reach_the_batch(standin):
    later = "set_tests_properties(${subject_TESTS} PROPERTIES LABELS late ENVIRONMENT MINE=1)"
    arguments = 'BATCH 3 TEST_FILTER Many.* TEST_PREFIX "a $b." EXTRA_ARGS w "x \\"y" '
    arguments += "PROPERTIES LABELS early"
    (entry,) = entries(standin, batched(standin, arguments, later, SUBJECT_MANY=3)).values()
    properties = properties_of(entry)
    assert entry["name"] == "a $b.Many.Case0..a $b.Many.Case2"
    assert entry["command"][-2:] == ["w", 'x "y']
    assert (
        properties["LABELS"] == ["early", "late"] and properties["ENVIRONMENT"].count("MINE=1") == 1
    )


def test_names_and_arguments_stay_text(standin):
    odd = 'a;b [ "${HOME}" \\ @x@ \n#) \u4e16'
    later = "_gpuharness_begin_batches(2)\n"
    for case in ("A", "B"):
        words = [odd + case, standin.program, f"--gtest_filter=Order.{case}", "", odd]
        later += "add_test(" + " ".join(f"[=[{word}]=]" for word in words) + ")\n"
    later += "_gpuharness_end_batches()\n"
    later += f"set_tests_properties([=[{odd}A]=] [=[{odd}B]=] "
    later += f"PROPERTIES WORKING_DIRECTORY [=[/{odd}]=])"
    ctest = batched(standin, "BATCH 2 TEST_FILTER Nothing", later)
    entry = entries(standin, ctest)[f"{odd}A..{odd}B"]
    assert entry["command"][1:] == ["--gtest_filter=Order.A:Order.B", "", odd]
    assert properties_of(entry)["WORKING_DIRECTORY"] == "/" + odd
    assert list(entries(standin, ctest, "-R", ";b .*B$")) == [odd + "B"]


@pytest.mark.parametrize("seconds", [0.9, 2.5])
def test_a_timeout_that_is_set_later_reaches_only_its_case(standin, seconds):
    later = f"set_tests_properties(Many.Case1 PROPERTIES TIMEOUT {seconds})"
    ctest = batched(standin, "BATCH 3 TEST_FILTER Many.*", later, SUBJECT_MANY=3)
    others, entry = entries(standin, ctest).values()
    assert others["name"] == "Many.Case0..Many.Case2" and "TIMEOUT" not in properties_of(others)
    assert properties_of(entry)["TIMEOUT"] > seconds
    assert f"GPUHARNESS_INTERNAL_CASE_TIMEOUT={seconds}" in properties_of(entry)["ENVIRONMENT"]


def test_a_debugger_script_lifts_no_timeout_while_debug_is_off(standin):
    ctest = batched(standin, "TEST_FILTER Process.Sleeps PROPERTIES TIMEOUT 1")
    (entry,) = entries(standin, ctest, DEBUG_SCRIPT=standin.script()).values()
    assert properties_of(entry)["TIMEOUT"] == 1e6
    assert "***Timeout" in standin.call(ctest, code=8, DEBUG="off", DEBUG_SCRIPT=standin.script())


def use_tool_script(machine, first_line):
    """Makes the project use a script that runs `first_line` and then the real command."""
    script = machine.tmp / "tool"
    script.write_text(f'#!/bin/sh\n{first_line}\nexec {shlex.quote(str(machine.tool))} "$@"\n')
    script.chmod(0o755)
    machine.tool = script


def test_the_tool_is_not_called_for_each_test(standin):
    log = standin.tmp / "calls"
    use_tool_script(standin, f'echo "$1" >> {shlex.quote(str(log))}')
    later = "foreach(test ${subject_TESTS})\n"
    later += "set_tests_properties(${test} PROPERTIES LABELS ${test})\nendforeach()"
    standin.call(batched(standin, "BATCH 5 TEST_FILTER Many.*", later, SUBJECT_MANY=12))
    assert log.read_text().split() == ["before-ctest", "after-ctest"]


@pytest.mark.parametrize("trouble", ["not-built", "before-ctest"])
def test_every_case_runs_when_the_tool_gives_no_answer(standin, trouble):
    use_tool_script(standin, f'[ "$1" != {trouble} ] || {{ echo "half("; echo bad >&2; exit 1; }}')
    ctest = batched(standin, "BATCH 5 TEST_FILTER Many.* PROPERTIES LABELS own", SUBJECT_MANY=3)
    if trouble == "not-built":
        standin.tool.unlink()
    assert len(entries(standin, ctest)) == 3
    assert standin.call([*ctest, "-L", "own", "-E", "Case0"]).count(" Passed ") == 2


def test_a_cross_build_passes_although_the_tool_cannot_run(standin):
    use_tool_script(standin, "exit 126")
    toolchain = standin.tmp / "toolchain.cmake"
    toolchain.write_text("set(CMAKE_SYSTEM_NAME Linux)\nset(CMAKE_CROSSCOMPILING_EMULATOR env)\n")
    arguments = "BATCH 5 TEST_FILTER Many.*"
    ctest = batched(standin, arguments, SUBJECT_MANY=3, CMAKE_TOOLCHAIN_FILE=toolchain)
    assert standin.call([*ctest, "-j2"]).count(" Passed ") == 3


def test_a_bad_setting_is_reported_by_the_tests(standin):
    ctest = batched(standin, "BATCH 2 TEST_FILTER Many.*", SUBJECT_MANY=4)
    output = standin.call([*ctest, "--output-on-failure"], code=8, PROFILE="onn")
    assert output.count("GPUHARNESS_PROFILE is onn, but must be") == 2
