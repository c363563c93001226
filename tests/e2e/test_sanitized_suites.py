"""GPUHARNESS_SANITIZE, and the findings of triage --under."""
import re
import signal

import pytest

from support import cuda_tool, found, line_of, outcomes, verdicts


def at(marker):
    return f"shaken_sanitized.cu:{line_of('shaken_sanitized.cu', 'line of ' + marker)}"


@pytest.fixture
def checked(shaken):
    cuda_tool("compute-sanitizer")
    return shaken


def test_each_case_gets_the_verdict_of_all_tools(checked):
    output = checked.run("Sanitized*", code=1, SANITIZE="memcheck,racecheck,initcheck,synccheck")
    by_name = outcomes(output)
    assert len(by_name) == 7
    assert by_name == {name: "FAILED" if name.endswith("Bug") else "OK" for name in by_name}
    (overrun,) = found(checked.attempt("SanitizedOverrun.Bug"), "out-of-bounds")
    assert (
        overrun["message"]
        == f"memcheck: Invalid __global__ write of size 4 bytes at {at('write_each')}"
    )
    assert overrun["details"][-1] == "reported 32 times"
    (race,) = found(checked.attempt("SanitizedRace.Bug"), "race")
    assert (
        at("swap_halves's write") in race["message"] and at("swap_halves's read") in race["message"]
    )
    (unwritten,) = found(checked.attempt("SanitizedUnwritten.Bug"), "uninitialized-read")
    assert unwritten["message"].endswith(at("read_each"))
    assert "GPUHARNESS_SANITIZE" in checked.attempt("SanitizedRace.Good")["rerun"]


def test_ctest_merges_reports_by_line_and_writes_the_reports(checked):
    cases = ["SanitizedOverrun.Bug", "SanitizedSameLine.Bug", "SanitizedOverrun.Good"]
    output = checked.call(
        ["ctest", "-j3", "--test-dir", checked.ctest_folder(cases)], code=8, SANITIZE="memcheck"
    )
    assert "2 tests failed out of 3" in output
    assert re.search(
        rf"out-of-bounds at \S+{at('write_each')}, in Sanitized\S+ and 1 more\n", output
    )
    assert (checked.results / "junit.xml").read_text().count('message="memcheck: Invalid') == 2
    assert (checked.results / "report.html").exists()


def test_after_a_failed_assert_only_the_fresh_process_goes_on(gpu):
    cuda_tool("compute-sanitizer")
    output = gpu.run("Faults.Assert:Faults.Trap", code=1, SANITIZE="memcheck", limit=120)
    assert verdicts(output) == [("FAILED", "Faults.Assert"), ("FAILED", "Faults.Trap")]
    assert output.count("[ RUN      ] Faults.Trap") == 1


def test_rules_silence_a_line(checked):
    checked.run("Sanitized*", SANITIZE="memcheck", RULES=f"out-of-bounds=off@{at('write_each')}")
    assert len(checked.attempts()) == 7


def test_the_suite_goes_on_after_a_crash_and_after_a_flood_of_reports(checked):
    cases = "SanitizedUnwritten.*:Flood.*:Ending.Aborts"
    checked.run(cases, "--gtest_shuffle", "--gtest_random_seed=3", code=1, SANITIZE="initcheck")
    assert {attempt["name"]: attempt["status"] for attempt in checked.attempts()} == {
        "SanitizedUnwritten.Bug": "failed",
        "SanitizedUnwritten.Good": "passed",
        "Flood.ReadsMuchUnwrittenMemory": "failed",
        "Ending.Aborts": "crashed",
    }
    assert found(checked.attempt("Flood.ReadsMuchUnwrittenMemory"), "sanitizer-warning")


@pytest.mark.parametrize(
    "case, code",
    [
        ("Aborts", -signal.SIGABRT),
        ("FailsWithoutCuda", 1),
        ("ExitsWithoutCuda", 3),
        ("PassesWithoutCuda", 0),
    ],
)
def test_the_programs_own_end_is_kept(checked, case, code):
    checked.run(f"Ending.{case}", code=code, SANITIZE="memcheck")


def test_only_the_first_launches_of_each_kernel_are_checked(checked):
    output = checked.run("LongLoop.*", code=1, SANITIZE="memcheck", SANITIZE_LAUNCHES=3)
    assert "passed over 97 of 101 launches (GPUHARNESS_SANITIZE_LAUNCHES)\n" in output
    (finding,) = checked.attempt("LongLoop.GoesWrongTwice")["findings"]
    assert finding["message"].endswith(at("write_each"))
    assert at("write_at") in checked.run("LongLoop.*", code=1, SANITIZE="memcheck")


def test_sampling_does_no_harm_to_threads_or_graphs(checked):
    for case in "Correct.LaunchesFromSeveralThreads", "Correct.MixesAGraphWithLaunchesOfItsKernel":
        output = checked.run(case, SANITIZE="memcheck", SANITIZE_LAUNCHES=1)
        assert outcomes(output) == {case: "OK"} and "passed over" in output


def test_triage_under_a_tool_prints_and_stores_its_findings(checked):
    case = "SanitizedOverrun.Bug"
    checked.profile(case)
    output = checked.call([checked.tool, "triage", case, "--under", "memcheck"], code=1)
    (overrun,) = found(checked.attempt(case), "out-of-bounds")
    assert overrun["message"].endswith(at("write_each")) and overrun["message"] in output
