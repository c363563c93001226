"""A device fault fails the guilty case alone, and the run goes on."""
import json
import re
import shlex
import xml.etree.ElementTree as xml
from pathlib import Path

import pytest

from suites import failed, output_and_code, suite
from support import SHORT_DEADLINE, cuda_tool, line_of, verdicts


@pytest.mark.one_queue
def test_fault_fails_the_guilty_case_alone(machine):
    output = suite(machine, "fault", 100, "--gtest_output=xml:out.xml")
    assert [name for _, name in verdicts(output)] == [f"Suite.Case{i}" for i in range(1, 101)]
    assert failed(output) == ["Suite.Case3"]
    assert re.findall(r"^\[  PASSED  \].*", output, re.M) == ["[  PASSED  ] 99 tests."]
    assert re.search(
        r"device fault: CUDA_ERROR_ILLEGAL_ADDRESS in fault_kernel\(int\*\), launch 3", output
    )

    attempts = machine.attempts()
    assert [attempt["status"] for attempt in attempts] == ["passed"] * 2 + ["failed"] + [
        "passed"
    ] * 97
    guilty = attempts[2]
    assert guilty["fault"]["kernel"] == "fault_kernel(int*)" and not guilty["capture"]["complete"]
    assert "fault_kernel(int*)" in [kernel["name"] for kernel in guilty.events("kernel")]
    if machine.real:
        assert guilty["fault"]["line"] == line_of("device_cuda.cu", "= *pointer")

    report = xml.parse(machine.tmp / "out.xml").getroot()
    assert (report.get("tests"), report.get("failures")) == ("100", "1")
    cases = list(report.iter("testcase"))
    assert {case.get("result") for case in cases} == {"completed"}
    assert "fault_kernel" in cases[2].find("failure").get("message")
    properties = {p.get("name"): p.get("value") for p in cases[0].iter("property")}
    assert (properties["kept"], properties["gpuharness_kernels"]) == ("<yes>", "1")


@pytest.mark.parametrize(
    "case, error, kernel",
    [
        ("LastStore", "(ILLEGAL_ADDRESS|INVALID_ADDRESS_SPACE)", "last_store_kernel"),
        ("Misaligned", "MISALIGNED_ADDRESS", "misaligned_kernel"),
        ("Assert", "ASSERT", "assert_kernel"),
        ("Trap", "(LAUNCH_FAILED|ILLEGAL_INSTRUCTION)", "trap_kernel"),
        ("InAGraph", "(ILLEGAL_ADDRESS|INVALID_ADDRESS_SPACE)", "graph_kernel"),
    ],
    ids=["store", "misaligned", "assert", "trap", "graph"],
)
@pytest.mark.one_queue
def test_each_kind_of_fault(gpu, case, error, kernel):
    cuda_tool("compute-sanitizer")
    output = gpu.profile(f"Faults.{case}", code=1)
    fault = gpu.attempt(f"Faults.{case}")["fault"]
    assert re.fullmatch(f"CUDA_ERROR_{error}", fault["error"]) and fault["kernel"].startswith(
        kernel
    )
    assert (fault["launch"], fault["line"]) == (2, line_of("fault_cases.cu", f"line of {case}"))
    assert f"fault_cases.cu:{fault['line']}" in output
    if case == "LastStore":
        assert (fault["thread"], fault["block"]) == ("(5,0,0)", "(1,0,0)")
        assert fault["address"].startswith("0x") and "allocation" in fault["nearest_allocation"]


@pytest.mark.one_queue
def test_reset_does_not_hide_a_fault(gpu):
    assert failed(gpu.profile("Faults.HiddenByAReset", code=1, REPLAYS="off")) == [
        "Faults.HiddenByAReset"
    ]


@pytest.mark.one_queue
def test_candidates_until_triage_confirms(machine):
    assert "gpuharness triage" in suite(machine, "fault", 3, REPLAYS="off")
    before = machine.attempt("Suite.Case3")
    trace = (before.folder / "trace.json").read_bytes()
    assert before["fault"]["kernel"] is None
    assert {"fault_kernel(int*)", "slow_kernel()"} <= set(before["fault"]["candidates"])
    assert "in fault_kernel" in machine.call([machine.tool, "triage", "Suite.Case3"])
    after = machine.attempt("Suite.Case3")
    assert (after["status"], after["fault"]["kernel"]) == ("failed", "fault_kernel(int*)")
    assert (after.folder / "trace.json").read_bytes() == trace
    assert "no device fault" in machine.call([machine.tool, "triage", "Suite.Case1"], code=1)


def test_replays_run_earlier_cases_only_when_asked(standin):
    output = suite(standin, "abort", 3, cases="Suite.*:Primed.*:Once.*")
    assert sorted(failed(output)) == ["Once.Faults", "Primed.Faults", "Suite.Case3"]
    fault = standin.attempt("Primed.Faults")["fault"]
    assert fault["kernel"] is None and "`gpuharness triage` can" in fault["replay"]
    assert "that ran before it\n" not in output
    triage = [standin.tool, "triage", "Primed.Faults"]
    assert "once more, after" in standin.call(triage, env={"SUBJECT_SUITE": 3})
    assert standin.attempt("Primed.Faults")["fault"]["kernel"] == "fault_kernel(int*)"
    assert "did not recur" in standin.attempt("Once.Faults")["fault"]["replay"]


def test_replays_are_capped_for_the_whole_ctest_run(standin):
    folder = standin.ctest_folder(["Suite.Case3", "Suite.Case3*"])
    env = {"SUBJECT_SUITE": 3, "SUBJECT_TROUBLE": "fault"}
    for runs in (1, 2):
        standin.call(
            ["ctest", "--test-dir", folder, "-j2"], code=8, env=env, PROFILE="on", REPLAYS=1
        )
        confirmed = [bool(a["fault"]["kernel"]) for a in standin.attempts() if "fault" in a]
        assert sorted(confirmed) == [False] * runs + [True] * runs


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_resume_keeps_filter_shard_shuffle_and_repeat(standin, seed):
    arguments = ["--gtest_shuffle", f"--gtest_random_seed={seed}", "--gtest_repeat=3"]
    standin.env |= {"GTEST_TOTAL_SHARDS": 2, "GTEST_SHARD_INDEX": 0}
    cases = "Suite.*:Later.*-Suite.Case9"
    plain = verdicts(suite(standin, "", 12, *arguments, cases=cases, code=0, PROFILE="off"))
    resumed = suite(standin, "fault", 12, *arguments, "--gtest_output=json:out.json", cases=cases)
    assert verdicts(resumed) == [("FAILED" if n == "Suite.Case3" else v, n) for v, n in plain]
    assert len(failed(resumed)) == resumed.count("[  PASSED  ]") == 3
    report = json.loads((standin.tmp / "out.json").read_text())
    assert (report["tests"], report["failures"]) == (len(plain) // 3, 1)


def test_fail_fast_is_respected(standin):
    output = suite(standin, "fault", 6, "--gtest_fail_fast")
    assert len(verdicts(output)) == 3 and "[  PASSED  ] 2 tests." in output


@pytest.mark.debugger
@pytest.mark.parametrize("profile", ["on", "off"])
@pytest.mark.one_queue
def test_break_on_a_fault_stops_in_the_guilty_kernel(machine, profile):
    if machine.real:
        output = machine.run(
            "Faults.LastStore", code=1, PROFILE=profile, DEBUG_SCRIPT=machine.script("frame\n")
        )
        assert re.search(
            r"stopped in launch 2 .*fault_cases.cu:\d+.*#0 .*last_store_kernel", output, re.S
        )
    else:
        output = suite(machine, "fault", 4, PROFILE=profile, DEBUG_SCRIPT=machine.script())
        assert "stopped in launch 3 of Suite.Case3, fault_kernel" in output


@pytest.mark.parametrize("trouble", ["fault", "abort", "sleep"])
@pytest.mark.short_deadline
def test_trouble_in_a_suites_set_up_or_tear_down(standin, trouble):
    output = suite(standin, trouble, 0, cases="Bad*:Later.*", HANG_SECONDS=SHORT_DEADLINE)
    assert verdicts(output) == [
        ("OK", "BadTearDown.Only"),
        ("OK", "Later.Innocent"),
        ("SKIPPED", "Later.Skipped"),
    ]
    assert re.findall(r"^\[  FAILED  \] (Bad\S+)$", output, re.M) == [
        "BadSetUp.First",
        "BadSetUp.Second",
    ]
    wrong = [a["name"] for a in standin.attempts(file="setup.json") if a["status"] != "passed"]
    assert wrong == ["BadSetUp (set-up)", "BadTearDown (tear-down)"]
    suite(standin, trouble, 0, cases="BadTearDown.*:Later.*", HANG_SECONDS=SHORT_DEADLINE, code=1)


def test_failed_suite_set_up_is_no_skip_to_ctest(machine):
    folder = machine.ctest_folder(
        ["FailedSetUp.Only", "Later.Skipped"], 'SKIP_REGULAR_EXPRESSION "\\\\[  SKIPPED \\\\]"'
    )
    output = machine.call(["ctest", "--test-dir", folder], code=8, PROFILE="on")
    assert "FailedSetUp.Only (Failed)" in output and "Later.Skipped (Skipped)" in output


def test_recoverable_error_is_a_finding(gpu):
    output = gpu.profile("Untouched.LeavesAnError:Untouched.FindsTheError:Counted.OneAndARefusal")
    (finding,) = gpu.attempt("Untouched.LeavesAnError")["findings"]
    assert (
        finding["rule"] == "unhandled-error"
        and "cudaSetDevice failed with cudaErrorInvalidDevice" in finding["message"]
    )
    assert output.count("[unhandled-error]") == 1


@pytest.mark.parametrize("by", ["gtest", "ctest"])
@pytest.mark.one_queue
def test_flaky_attempts_are_all_kept(machine, by):
    case, env = "Fails.OnlyTheFirstTime", {"SUBJECT_FLAG": "flag"}
    if by == "gtest":
        machine.profile(case, "--gtest_repeat=2", env=env, code=1)
    else:
        command = ["ctest", "--test-dir", machine.ctest_folder([case]), "--repeat", "until-pass:3"]
        machine.call(command, env=env, PROFILE="on")
    first, second = machine.attempts(case)
    assert (first["status"], second["status"]) == ("failed", "passed")
    assert first.folder.parent == second.folder.parent
    shown = machine.call([machine.tool, "show", case])
    assert f"Another attempt of this run failed: {first.folder}" in shown
    assert first.timed_kernels() == second.timed_kernels() == 1


def record_exit_code_of(machine, program):
    """Puts a wrapper of `program` first on PATH, and returns the file that gets its exit code."""
    wrapper = machine.tmp / "wrappers" / program.name
    status_file = wrapper.with_suffix(".status")
    wrapper.parent.mkdir()
    wrapper.write_text(
        f'#!/bin/sh\n{shlex.quote(str(program))} "$@"\n'
        f"code=$?\necho $code >{shlex.quote(str(status_file))}\nexit $code\n"
    )
    wrapper.chmod(0o755)
    machine.env["PATH"] = f"{wrapper.parent}:{machine.env['PATH']}"
    return status_file


@pytest.mark.parametrize("tool_code, code", [(0, 0), (3, 1)])
@pytest.mark.one_queue
def test_triage_under_a_tool_fails_if_the_tool_does(standin, tool_code, code):
    tool = standin.tmp / "compute-sanitizer"
    tool.write_text(f'#!/bin/sh\nshift 3\n"$@"\nexit {tool_code}\n')
    tool.chmod(0o755)
    status_file = record_exit_code_of(standin, tool)
    standin.profile("Counted.ThreeWaited")
    standin.call([standin.tool, "triage", "Counted.ThreeWaited", "--under", "memcheck"], code=code)
    assert int(status_file.read_text()) == tool_code
    kept = standin.attempt("Counted.ThreeWaited").folder / "memcheck.txt"
    assert verdicts(kept.read_text()) == [("OK", "Counted.ThreeWaited")]


@pytest.mark.debugger
@pytest.mark.parametrize(
    "tool",
    [
        "memcheck",
        "racecheck",
        "initcheck",
        "synccheck",
        "nsys",
        # Nsight Compute fails if another process is reading the GPU's counters.
        pytest.param("ncu", marks=pytest.mark.alone),
    ],
)
def test_triage_under_a_tool(gpu, tool):
    program = Path(cuda_tool(tool if tool.startswith("n") else "compute-sanitizer"))
    gpu.env["PATH"] += f":{program.parent}"
    gpu.profile("Counted.OneAndARefusal:Counted.ThreeWaited")
    attempt = gpu.attempt("Counted.ThreeWaited")
    extra = ["--", "--sample=none"] if tool == "nsys" else []
    command = [gpu.tool, "triage", "Counted.ThreeWaited", "--under", tool, *extra]
    if tool == "nsys":
        # The nsys inside Nsight Compute cannot convert its report, and may then exit with an error.
        status_file = record_exit_code_of(gpu, program)
        output, code = output_and_code(gpu, command)
        assert code == (0 if int(status_file.read_text()) == 0 else 1)
    else:
        output = gpu.call(command, code=0)
    assert verdicts((attempt.folder / f"{tool}.txt").read_text()) == [("OK", "Counted.ThreeWaited")]
    if tool.startswith("n"):
        assert len(list(attempt.folder.glob(f"{tool}.*"))) >= 2
    else:
        assert "SUMMARY: 0" in output
    assert ("--clock-control=none" in output) == (tool == "ncu")
