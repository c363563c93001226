"""Each route to a kernel stop is proved by reading the kernel's argument there."""
import json
import re
import time

import pytest

from support import Terminal, verdicts

pytestmark = [pytest.mark.debugger, pytest.mark.one_queue]

PROMPT = r"\((cuda-)?gdb\)$"


def values(output):
    return [int(value) for value in re.findall(r"^value=(\d+)$", output, re.M)]


def debug(machine, cases, *arguments, code=1, **options):
    script = machine.script()
    return machine.run(cases, *arguments, code=code, DEBUG="break", DEBUG_SCRIPT=script, **options)


def afterwards(machine, case, *arguments, **options):
    command = [machine.tool, "debug", case, *arguments]
    return machine.call(command, DEBUG_SCRIPT=machine.script(), **options)


def test_attaches_to_the_live_process(machine):
    output = debug(machine, "Process.ReportsItself:Fails.ThenLaunches:Order.A")
    assert values(output) == [int(re.search(r"pid=(\d+)", output)[1])]
    assert re.search(
        r"stopped in launch 3 of Fails.ThenLaunches, mark_kernel.*: "
        r"the first launch after the failure at .*cpp:\d+",
        output,
    )
    assert [verdict for verdict, _ in verdicts(output)] == ["OK", "FAILED", "OK"]
    assert values((machine.attempt("Fails.ThenLaunches").folder / "debugger.txt").read_text())


@pytest.mark.parametrize("profile", ["off", "on"])
def test_stops_after_the_failure_not_in_queued_work(machine, profile):
    output = debug(machine, "Fails.BehindASlowKernel", PROFILE=profile)
    assert values(output) == [31]
    assert ("replaying" in output) == (profile == "on")
    if profile == "on":
        assert machine.attempt("Fails.BehindASlowKernel").timed_kernels() == 3


@pytest.mark.parametrize("profile", ["off", "on"])
def test_stops_in_the_last_launch_if_none_follows(machine, profile):
    output = debug(
        machine, "Fails.AfterItsLastLaunch", "--gtest_output=xml:out.xml", PROFILE=profile
    )
    assert values(output) == [23]
    assert re.search("launch 3 of .*: the last launch before the failure .*as none follows", output)
    assert len(machine.attempts()) == 1


@pytest.mark.parametrize("profile", ["off", "on"])
def test_never_stops_in_what_a_fatal_failure_unwinds(machine, profile):
    output = debug(machine, "Unwinds.*", PROFILE=profile)
    assert values(output) == [82, 83, 84]
    assert output.count("as those after a fatal failure only clean up") == 2
    assert output.count("attaching cuda-gdb") == (profile == "off")
    assert values(afterwards(machine, "Unwinds.AtOnce")) == [82]


def test_shared_runtime_and_per_thread_stream(gpu):
    gpu.program = gpu.subject("gpu_cases_shared")
    assert values(debug(gpu, "Fails.BehindASlowKernel")) == [31]


@pytest.mark.parametrize("profile", ["off", "on"])
def test_armed_by_hand(machine, profile):
    output = debug(machine, "ByHand.*", code=0, PROFILE=profile)
    assert values(output) == [52]
    assert "no kernel was launched after break_at_next_launch()" in output


def test_afterwards(machine):
    machine.profile("Deep.*:Fails.BehindASlowKernel", code=1)
    assert values(afterwards(machine, "Deep.TwoThousand", "--launch", 1500)) == [1500]
    folder = machine.attempt("Fails.BehindASlowKernel").folder
    assert values(afterwards(machine, folder, "--kernel", r"^mark_.*\(int")) == [31]
    assert "the case makes 2000" in afterwards(
        machine, "Deep.TwoThousand", "--launch", 2001, code=1
    )
    assert "slow_kernel" in afterwards(machine, folder, "--kernel", "absent", code=1)
    assert "not a regular expression" in afterwards(machine, folder, "--kernel", "(", code=2)
    assert "the case passes" in afterwards(machine, "Deep.TwoThousand", code=1)


@pytest.mark.parametrize("command", ["debug", "extract"])
def test_a_launch_is_named_by_a_positive_number(standin, command):
    for text in ["0", "-1", "two", "1.5", "9" * 20]:
        output = standin.call([standin.tool, command, "Any.Case", f"--launch={text}"], code=2)
        assert f'"{text}" is not the number of a launch; launches are counted from 1' in output


def test_launch_numbers_match_the_trace(gpu):
    gpu.profile("Cuda.OtherLaunchCalls:Graph/*/1")
    assert values(afterwards(gpu, "Cuda.OtherLaunchCalls", "--launch", 4)) == [71]
    script = gpu.script('printf "value=%d\\n", gridDim.x\n')
    command = [gpu.tool, "debug", "Graph/SharedGraph.Replays/1", "--launch", 2, "--script", script]
    assert values(gpu.call(command)) == [1]


def test_optimised_template_kernel(gpu):
    output = gpu.run("Optimised.*", code=1, DEBUG_SCRIPT=gpu.script("frame\n"))
    assert re.search(r"#0 .*tile_kernel<int, 32>.* at .*cuda_cases.cu:\d+", output)
    assert "nvcc -G lets it print" in output and "no source lines" not in output


def test_replay_widens_to_the_original_order(machine):
    arguments = ["--gtest_shuffle", "--gtest_random_seed=5"]
    order = [name for _, name in verdicts(machine.run("Order.*", *arguments, code=1))]
    output = debug(machine, "Order.*", *arguments)
    assert values(output) == [60 + order.index("Order.Victim")]
    assert "it needs the cases before it" in output


def test_failure_that_does_not_recur(machine):
    output = debug(machine, "Counted.None:Fails.OnlyTheFirstTime", env={"SUBJECT_FLAG": "flag"})
    assert "did not recur, alone or in the original order" in output


def test_never_silent_without_a_stop(machine):
    assert "the case ran no kernel" in debug(machine, "Fails.WithoutKernels")


@pytest.mark.parametrize("profile", ["off", "on"])
def test_debugger_misses_the_kernel(standin, profile):
    output = debug(standin, "Fails.ThenLaunches", env={"STANDIN": "no_stop"}, PROFILE=profile)
    assert "no kernel stop came" in output and "stopped in" not in output


def test_missing_pieces_are_named(machine):
    assert "cuda-gdb was not found at /no/gdb" in debug(
        machine, "Fails.ThenLaunches", CUDA_GDB="/no/gdb"
    )
    (machine.tmp / "libcudadebugger.so.1").touch()
    path = f"{machine.tmp}:{machine.env.get('LD_LIBRARY_PATH', '')}"
    output = debug(machine, "Fails.ThenLaunches", env={"LD_LIBRARY_PATH": path})
    assert "the driver's debugger library is missing" in output


def test_replays_where_attach_is_denied(machine):
    output = debug(machine, "Fails.BehindASlowKernel", under=[machine.subject("deny_attach")])
    assert "the attach was denied" in output and values(output) == [31]


def test_no_terminal_gives_a_command_that_works(machine):
    output = machine.run("Fails.BehindASlowKernel", code=1, DEBUG="break")
    assert "there is no terminal" in output
    command = re.search("debug: (.*)", output)[1]
    assert values(machine.call(["sh", "-c", command], DEBUG_SCRIPT=machine.script())) == [31]


@pytest.mark.parametrize("profile", ["off", "on"])
@pytest.mark.short_deadline
def test_prompt_through_ctest(machine, profile):
    folder = machine.ctest_folder(["Fails.BehindASlowKernel", "Order.A"], "TIMEOUT 3")
    with Terminal(machine) as terminal:
        terminal.type(
            f"modes=$(stty -g); GPUHARNESS_PROFILE={profile} GPUHARNESS_DEBUG=break "
            f'ctest --test-dir "{folder}"; echo "status=$? $([ $modes = $(stty -g) ] && echo same)"'
        )
        terminal.expect("stopped in launch 3 .*" + PROMPT)
        terminal.control("send-keys", "C-c")
        terminal.expect("Quit")
        time.sleep(3)
        terminal.type("print value")
        terminal.expect(r"\$\d+ = 31")
        terminal.type("continue" if profile == "off" else "quit")
        terminal.expect(r"\*\*\*Failed.*Order.A .* Passed.*status=8 same")


def test_one_debugger_at_a_time(machine):
    machine.env["GPUHARNESS_RESOURCES"] = "off"  # Unmeasured tests would run one by one.
    folder = machine.ctest_folder(["Fails.BehindASlowKernel", "Fails.ThenLaunches"])
    with Terminal(machine) as terminal:
        terminal.type(f'GPUHARNESS_DEBUG=break ctest --test-dir "{folder}" -j2 --output-on-failure')
        terminal.expect("another test's debugger has the terminal.*debug: .*gpuharness debug")
        terminal.expect(r"stopped in .*gdb\)")
        terminal.type("quit")
        terminal.expect("2 tests failed out of 2")


@pytest.mark.parametrize("profile", ["off", "on"])
def test_waits_for_an_ide(machine, profile):
    command = [machine.program, "--gtest_filter=Fails.BehindASlowKernel"]
    with machine.start(command, DEBUG="wait", PROFILE=profile) as run:
        line = next(line for line in run.stdout if '"request"' in line)
        configuration = json.loads(line.removeprefix("[gpuharness]"))
        assert configuration["program"] == str(machine.program)
        script = machine.script(
            'set cuda break_on_launch application\ncontinue\nprintf "value=%d\\n", value\n'
        )
        gdb = machine.env.get("GPUHARNESS_CUDA_GDB", "cuda-gdb")
        assert values(
            machine.call([gdb, "-batch", "-p", configuration["processId"], "-x", script])
        ) == [31]
        run.communicate(timeout=30)
    assert run.returncode == 1


def test_wait_has_a_deadline_with_no_terminal(standin):
    output = standin.run("Fails.ThenLaunches", code=1, DEBUG="wait", WAIT_SECONDS=0.05)
    assert "no debugger attached; going on" in output


@pytest.mark.alone
def test_doctor_proves_capture_and_a_stop(machine):
    output = machine.call([machine.tool, "doctor"])
    assert [line.split()[0] for line in output.splitlines()[:9]] == ["ok"] * 9
    assert "traced a kernel" in output and "stopped in a kernel" in output
    measures = ["counted the instructions", "read the hardware counters"]
    assert all(text in output for text in measures) if machine.real else "may not profile" in output


@pytest.mark.parametrize(
    "env, check",
    [
        ({"STANDIN": "init_hangs"}, "GPU"),
        ({"STANDIN": "old_driver"}, "CUPTI"),
        ({"STANDIN": "silent"}, "capture"),
        ({"STANDIN": "no_stop"}, "kernel stop"),
        ({"CUDA_INJECTION64_PATH": "/other.so"}, "rival tools"),
        ({"GPUHARNESS_CUDA_GDB": "/no/gdb"}, "cuda-gdb"),
    ],
    ids=["hang", "mismatch", "capture", "stop", "rival", "gdb"],
)
def test_doctor_gives_a_remedy(standin, env, check):
    wait = 0.3 if check == "GPU" else None
    output = standin.call([standin.tool, "doctor"], code=1, env=env, WAIT_SECONDS=wait)
    assert re.search(f"^FAILED +{check} .*?remedy: ", output, re.M | re.S)
