"""A process that crashes or is killed loses no record, and the run goes on."""
import os
import random
import re
import signal
import time
import xml.etree.ElementTree as xml
from pathlib import Path

import pytest

from suites import failed, output_and_code, strays, suite
from support import Terminal, line_of, verdicts, wait_until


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


@pytest.mark.debugger
def test_triage_gives_the_stack_of_a_crash(machine):
    assert re.search(r"triage: \S+ triage .*Suite.Case3", suite(machine, "abort", 4))
    output = machine.call([machine.tool, "triage", "Suite.Case3"])
    assert "once more" not in output
    assert re.search(r"under cuda-gdb the replay received SIGABRT in:\n.*abort \(", output, re.S)
    assert "testing::Test::Run" not in output
    crashed = machine.attempt("Suite.Case3")
    assert crashed["status"] == "crashed" and "crash.txt" in crashed["saved_files"]


@pytest.mark.debugger
def test_the_stack_of_a_crash_has_its_line(standin):
    standin.program = standin.subject("standin_launch_lists")
    standin.profile("LaunchLists.Crashes", code=None)
    output = standin.call([standin.tool, "triage", "LaunchLists.Crashes"])
    line = line_of("launch_lists.cpp", "std::abort")
    assert re.search(rf"TestBody.* at /.*/launch_lists.cpp:{line}\n", output)


@pytest.mark.debugger
def test_a_case_that_exits_gets_no_stack(standin):
    suite(standin, "exit", 4)
    output = standin.call([standin.tool, "triage", "Suite.Case3"], code=1)
    assert "cuda-gdb did not stop the replay at a crash" in output and "received" not in output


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
