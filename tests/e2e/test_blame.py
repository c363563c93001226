"""A fault, crash or hang fails the guilty case alone, and the run goes on."""
import json
import os
import random
import re
import shlex
import signal
import sys
import time
import xml.etree.ElementTree as xml
from pathlib import Path

import pytest

from support import Terminal, cuda_tool, line_of, notices, verdicts, wait_until


def suite(machine, trouble, size, *arguments, cases="Suite.*", code=1, **settings):
    env = {"SUBJECT_SUITE": size, "SUBJECT_TROUBLE": trouble, "SUBJECT_RUN": machine.tmp}
    settings = {"PROFILE": "on", "RECORD_ENV": "SUBJECT_SUITE,SUBJECT_TROUBLE"} | settings
    return machine.run(cases, *arguments, env=env, code=code, **settings)


def failed(output):
    return [name for verdict, name in verdicts(output) if verdict == "FAILED"]


def output_and_code(machine, command):
    """For a command whose right exit code can be known only afterwards."""
    with machine.start(command) as process:
        output = process.communicate(timeout=120)[0]
    print(output[-6000:])
    return output, process.returncode


def strays(machine):
    """Processes that were started with this test's environment."""
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        try:
            if f"GPUHARNESS_DIR={machine.results}".encode() in path.read_bytes():
                found.append(path.parent.name)
        except OSError:
            pass
    return found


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


def test_replays_widen_and_never_change_a_verdict(standin):
    output = suite(standin, "abort", 3, cases="Suite.*:Primed.*:Once.*")
    assert sorted(failed(output)) == ["Once.Faults", "Primed.Faults", "Suite.Case3"]
    assert standin.attempt("Primed.Faults")["fault"]["kernel"] == "fault_kernel(int*)"
    assert "did not recur" in standin.attempt("Once.Faults")["fault"]["replay"]


def test_replays_are_capped_for_the_whole_ctest_run(standin):
    folder = standin.ctest_folder(["Suite.Case3", "Primed.*"])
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


@pytest.mark.parametrize(
    "trouble, cause",
    [("segv", "signal 11"), ("abort", "signal 6"), ("kill", "signal 9"), ("exit", "exit code 3")],
    ids=["segv", "abort", "kill", "exit"],
)
@pytest.mark.one_queue
def test_crash_keeps_its_launches_and_the_run_goes_on(machine, trouble, cause):
    output = suite(machine, trouble, 4)
    assert failed(output) == ["Suite.Case3"] and "[  PASSED  ] 3 tests." in output
    crashed = machine.attempt("Suite.Case3")
    assert crashed["status"] == "crashed" and cause in crashed["capture"]["reason"]
    assert sorted(kernel["args"]["launch"] for kernel in crashed.events("kernel")) == [1, 2, 3]
    assert strays(machine) == []


def test_lone_crash_ends_the_run_as_it_would_have(standin):
    suite(
        standin, "segv", 3, "--gtest_output=xml:out.xml", cases="Suite.Case3", code=-signal.SIGSEGV
    )
    assert xml.parse(standin.tmp / "out.xml").getroot().get("failures") == "1"


def test_ctrl_c(machine):
    with Terminal(machine) as terminal:
        terminal.type(
            f"GPUHARNESS_PROFILE=on {machine.program} --gtest_filter=Process.Sleeps:Order.A"
        )
        pid = terminal.expect(r"sleeping (\d+)")[1]
        terminal.control("send-keys", "C-c")
        terminal.type('echo "status=$?"')
        terminal.expect("status=130")
    (attempt,) = machine.attempts()
    assert attempt["status"] == "crashed" and len(attempt.events("kernel")) == 1
    assert not Path(f"/proc/{pid}").exists()


def test_journal_of_a_killed_supervisor_is_recovered(machine):
    with machine.start(
        [machine.program, "--gtest_filter=Counted.Three*:Process.Sleeps"], PROFILE="on"
    ) as run:
        next(line for line in run.stdout if "sleeping" in line)
        assert "no case named" in machine.call([machine.tool, "show", "Process.Sleeps"], code=2)
        run.kill()
    wait_until(lambda: not strays(machine))
    assert "Process.Sleeps: crashed" in machine.call([machine.tool, "show", "Process.Sleeps"])
    assert [len(attempt.events("kernel")) for attempt in machine.attempts()] == [3, 1]
    assert list((machine.results / ".running").iterdir()) == []


@pytest.mark.long
@pytest.mark.parametrize("part", range(4))
@pytest.mark.one_queue
def test_killed_at_random_moments(machine, part):
    """50 runs a part. The victim is the supervisor, the test process or both."""
    chance = random.Random(part)
    root = machine.results
    for number in range(50):
        machine.results = machine.env["GPUHARNESS_DIR"] = root / str(number)
        with machine.start(
            [machine.program, "--gtest_filter=Many.*"], env={"SUBJECT_MANY": 40}, PROFILE="on"
        ) as run:
            output = "".join(run.stdout.readline() for _ in range(chance.randrange(80)))
            time.sleep(chance.random() * 0.002)
            victim = chance.choice(["supervisor", "test", "both"])
            children = [int(pid) for pid in strays(machine) if int(pid) != run.pid]
            for pid in {"supervisor": [run.pid], "test": children, "both": [-run.pid]}[victim]:
                try:
                    os.kill(pid, signal.SIGKILL)
                except ProcessLookupError:
                    pass
            output += run.stdout.read()
        wait_until(lambda: not strays(machine))
        shown, code = output_and_code(machine, [machine.tool, "show", "Many.Case0"])
        assert "cannot" not in shown
        attempts = {attempt["name"]: attempt for attempt in machine.attempts()}
        # There is nothing to show if the kill came before the first case began.
        assert code == (0 if "Many.Case0" in attempts else 2)
        assert len(attempts) == len(machine.attempts())
        assert all(attempt.events() for attempt in attempts.values())
        assert not list(machine.results.glob("*/*/*/*.partial"))
        for verdict, name in verdicts(output):
            assert verdict != "OK" or attempts[name].timed_kernels() == 1


@pytest.mark.parametrize("trouble", ["spin_and_wait", "spin"])
def test_kernel_that_never_ends(machine, trouble):
    output = suite(machine, trouble, 4, HANG_SECONDS=2.5 if machine.real else 0.5, REPLAYS=0)
    assert failed(output) == ["Suite.Case3"] and "[  PASSED  ] 3 tests." in output
    hung = machine.attempt("Suite.Case3")
    spin = next(kernel for kernel in hung.events("kernel") if kernel["name"] == "spin_kernel()")
    assert hung["status"] == "hung" and spin["args"]["timed"] is False
    assert f"hang in spin_kernel(), launch 3 on stream {spin['args']['stream']}" in output
    assert ("Synchronize" in hung["fault"].get("host_call", "")) == (trouble == "spin_and_wait")


@pytest.mark.parametrize("profile", ["on", "off"])
def test_case_that_blocks_on_the_host(machine, profile):
    suite(
        machine, "sleep", 4, HANG_SECONDS=2.5 if machine.real else 0.5, PROFILE=profile, REPLAYS=0
    )
    fault = machine.attempt("Suite.Case3")["fault"]
    assert fault["host_call"] == "sleep" and fault["kernel"] is None
    assert (
        f"blame_cases.cpp:{line_of('blame_cases.cpp', 'sleep' + chr(34))}" in fault["host_stack"][0]
    )
    assert fault.get("gpu_idle", False) == (profile == "on") and strays(machine) == []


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
    output = gpu.run("Faults.Hangs", code=1, HANG_SECONDS=2, PROFILE=profile, DEBUG_SCRIPT=script)
    fault = gpu.attempt("Faults.Hangs")["fault"]
    assert fault["kernel"].startswith("flag_kernel")
    assert fault["line"] in (
        line_of("fault_cases.cu", "line of Hangs"),
        line_of("spin.cuh", "globaltimer"),
    )
    assert re.search(
        r"stopped in the kernel that Faults.Hangs hangs in.*#\d.*flag_kernel", output, re.S
    )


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
def test_trouble_in_a_suites_set_up_or_tear_down(standin, trouble):
    output = suite(standin, trouble, 0, cases="Bad*:Later.*", HANG_SECONDS=0.5)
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
    suite(standin, trouble, 0, cases="BadTearDown.*:Later.*", HANG_SECONDS=0.5, code=1)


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
    tool.write_text(f'#!/bin/sh\nshift 2\n"$@"\nexit {tool_code}\n')
    tool.chmod(0o755)
    status_file = record_exit_code_of(standin, tool)
    standin.profile("Counted.ThreeWaited")
    standin.call([standin.tool, "triage", "Counted.ThreeWaited", "--under", "memcheck"], code=code)
    assert int(status_file.read_text()) == tool_code
    kept = standin.attempt("Counted.ThreeWaited").folder / "memcheck.txt"
    assert verdicts(kept.read_text()) == [("OK", "Counted.ThreeWaited")]


@pytest.mark.debugger
@pytest.mark.parametrize("tool", ["memcheck", "racecheck", "initcheck", "synccheck", "nsys", "ncu"])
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


def test_hang_is_caught_before_the_timeout_of_include_ctest(standin):
    build = standin.ctest_folder(
        ["Process.Sleeps"], more="set(DART_TESTING_TIMEOUT 4)\ninclude(CTest)"
    )
    output = standin.call(
        ["ctest", "--test-dir", build, "--output-on-failure"], code=8, PROFILE="on"
    )
    assert "just before CTest's timeout of 4 s" in output


OTHER_RELEASE = """
import os, socket, struct, sys, time
descriptor = int(os.environ["GPUHARNESS_INTERNAL_SUPERVISOR"].split(":")[1])
channel = socket.socket(fileno=descriptor)
channel.sendall(struct.pack("Q", len(GREETING)) + GREETING)
assert channel.recv(1) == b""
time.sleep(0.3)
print("ran on")
sys.exit(CODE)
"""


def program_of_another_release(machine, greeting, code=0):
    """Greets as an attached program does, and goes on if the supervisor closes the channel."""
    program = machine.tmp / "other_release"
    program.write_text(f"#!{sys.executable}\nGREETING, CODE = {greeting!r}, {code}{OTHER_RELEASE}")
    program.chmod(0o755)
    return program


@pytest.mark.parametrize(
    "greeting, code",
    [(b"\0unmarked", 0), (b"gpuharness protocol 999\n\0", 7)],
    ids=["older", "newer"],
)
def test_program_of_another_release_runs_unrecorded(standin, greeting, code):
    program = program_of_another_release(standin, greeting, code)
    output = standin.call([standin.tool, "run", "--", program], code=code, HANG_SECONDS=0.1)
    (notice,) = notices(output)
    assert "runs unrecorded" in notice and "different releases" in notice
    assert "ran on" in output and standin.attempts() == []


@pytest.mark.parametrize(
    "words",
    [["debug"], ["triage"], ["triage", "--under", "memcheck"]],
    ids=["debug", "triage", "under"],
)
def test_program_of_another_release_is_not_replayed(standin, words):
    standin.profile("Counted.ThreeWaited")
    attempt = standin.attempt("Counted.ThreeWaited")
    attempt["invocation"]["program"] = str(program_of_another_release(standin, b"\0unmarked"))
    (attempt.folder / "result.json").write_text(json.dumps(attempt))
    output = standin.call([standin.tool, *words, attempt.folder], code=2)
    (notice,) = notices(output)
    assert "different releases" in notice and strays(standin) == []
