"""The harness changes no verdict, whatever goes wrong around it."""
import re
import signal
import subprocess

import pytest

from support import cuda_tool, notices, verdicts

MIXED = "Counted.ThreeWaited:Fails.ThenLaunches"
MIXED_VERDICTS = [("OK", "Counted.ThreeWaited"), ("FAILED", "Fails.ThenLaunches")]


def only_notice(output):
    (notice,) = [line for line in notices(output) if "not being recorded" in line]
    return notice


def test_off_means_no_process_no_cupti_no_output(machine):
    with machine.start(
        [machine.program, "--gtest_filter=Process.Rep*:ByHand.*:Fails.Then*"]
    ) as run:
        output = run.stdout.read()
    assert f"pid={run.pid} cupti=0" in output
    assert notices(output) == [] and not machine.results.exists()


@pytest.mark.parametrize("profile", ["off", "on"])
def test_ranges_reach_another_nvtx_tool(standin, profile):
    tool = {"NVTX_INJECTION64_PATH": standin.subject("libnvtx_witness.so")}
    output = standin.run("Counted.None", env=tool, PROFILE=profile)
    assert re.findall("^(?:push|pop) .*", output, re.M) == [
        "push gpuharness/Counted",
        "push gpuharness/Counted.None",
        "pop gpuharness",
        "pop gpuharness",
    ]
    if profile == "on":
        assert "libnvtx_witness" in standin.attempt("Counted.None")["capture"]["notes"][0]


def test_streams_and_signals_pass_through(standin):
    command = [standin.tool, "run", "--", standin.program, "--gtest_filter=Process.*", "[a,b]"]
    with standin.start(command, stdin=subprocess.PIPE) as run:
        print("hello", file=run.stdin, flush=True)
        assert "cupti=1 input=hello" in next(line for line in run.stdout if "pid=" in line)
        next(line for line in run.stdout if "sleeping" in line)
        run.send_signal(signal.SIGTERM)
        assert run.wait(30) == -signal.SIGTERM
    assert standin.attempt("Process.Sleeps")["invocation"]["arguments"][-1] == "[a,b]"


@pytest.mark.parametrize("setting", ["PROFILE", "DEBUG"])
def test_last_error_and_contexts_are_untouched(gpu, setting):
    plain = verdicts(gpu.run("Untouched.*"))
    assert len(plain) == 5
    assert verdicts(gpu.run("Untouched.*", **{setting: "on"})) == plain


@pytest.mark.parametrize("case", ["FastDeath", "ThreadsafeDeath", "Fork", "UseTheGpuFirst"])
@pytest.mark.one_queue
def test_children_stay_out_of_it(machine, case):
    assert notices(machine.profile(f"Children.{case}", DEBUG="break")) == []
    (attempt,) = machine.attempts()
    if case == "UseTheGpuFirst":
        assert (
            "forked child" in attempt["capture"]["reason"]
            and attempt["totals"]["kernels"] == 20_002
        )
    else:
        assert attempt.timed_kernels() == 2
    assert attempt.events("user_annotation") == []
    assert notices(machine.run(f"Children.{case}", DEBUG="break")) == []


@pytest.mark.debugger
@pytest.mark.parametrize(
    "tool, arguments, name, proof",
    [
        ("nsys", "profile -t cuda,nvtx -s none -o report", "Nsight Systems", "report."),
        # Beside other tests, Nsight Compute sometimes fails to collect its counters.
        pytest.param(
            "ncu",
            "--clock-control none --nvtx -c 1 --section LaunchStats",
            "Nsight Compute",
            "Counted.ThreeWaited",
            marks=pytest.mark.alone,
        ),
        ("compute-sanitizer", "", "compute-sanitizer", "ERROR SUMMARY: 0 errors"),
        ("cuda-gdb", "-batch -x run.gdb --args", "cuda-gdb", "value=1"),
    ],
    ids=["nsys", "ncu", "sanitizer", "gdb"],
)
@pytest.mark.one_queue
def test_stands_down_under_a_rival(gpu, tool, arguments, name, proof):
    commands = (
        "set cuda break_on_launch application\nrun\nset cuda break_on_launch none\ncontinue\n"
    )
    (gpu.tmp / "run.gdb").write_text(commands)
    output = gpu.profile(MIXED, under=[cuda_tool(tool), *arguments.split()], code=None)
    assert verdicts(output) == MIXED_VERDICTS
    assert name in only_notice(output) and len(notices(output)) == 1
    assert proof in output.split("mark_kernel", 1)[-1] or proof in output and tool != "ncu"


def test_run_says_when_a_program_is_not_attached(standin):
    assert "is not attached" in standin.call([standin.tool, "run", "--", "true"])
    (notice,) = standin.call([standin.tool, "run", "--", "sh", "-c", "exit 7"], code=7).splitlines()
    assert "exit code 7" in notice and "is not attached" not in notice
    assert "nothing of its own was recorded" in notice


def test_rival_is_known_by_its_variable(standin):
    rival = {"NSYS_PROFILING_SESSION_ID": 1}
    assert "cupti=0" in standin.profile("Process.Rep*", env=rival)
    output = standin.profile("Counted.None", env=rival, STRICT="on", code=1)
    assert "could not start: the process runs under Nsight Systems" in output


def test_program_with_its_own_cupti(gpu):
    assert "NO_CUPTI" in only_notice(gpu.call([gpu.subject("own_cupti")], PROFILE="on"))
    assert notices(gpu.call([gpu.subject("own_cupti_opted_out")], PROFILE="on", STRICT="on")) == []
    assert [attempt["capture"]["complete"] for attempt in gpu.attempts()] == [False, False]


def test_advice_on_cupti_suits_a_program_that_is_not_attached(standin):
    command = [standin.tool, "run", "--", standin.subject("standin_unattached"), "mark"]
    notice = only_notice(standin.call(command, env={"STANDIN": "taken"}))
    assert "without `gpuharness run`" in notice and "NO_CUPTI" not in notice


def test_missing_cupti(machine):
    output = machine.profile(MIXED, code=1, CUPTI="/nowhere/libcupti.so")
    assert verdicts(output) == MIXED_VERDICTS
    assert re.search(r"/nowhere/libcupti.so.* CUDA 1\d\.\d", only_notice(output))
    assert all("/nowhere" in attempt["capture"]["reason"] for attempt in machine.attempts())
    machine.profile("Counted.None", code=1, CUPTI="/nowhere/libcupti.so", STRICT="on")
    assert machine.attempt("Counted.None")["status"] == "failed"


@pytest.mark.parametrize(
    "trouble, reason",
    [
        ("old_driver", r"libcupti.so \(API version 130001, CUDA 13\) with a driver for CUDA 12.4"),
        ("future_cupti", "140000.*only the records of CUDA 12 and 13"),
        ("taken", "another CUPTI client.*NO_CUPTI"),
        ("silent", "no call was reported by .*libcupti.so"),
        ("flush_hangs", "did not return within 1 s. This is the harness's fault"),
        ("drops", "CUPTI ran out of buffers"),
    ],
    ids=["old_driver", "future_cupti", "taken", "silent", "flush_hangs", "drops"],
)
def test_cupti_misbehaves(standin, trouble, reason):
    wait = 1 if trouble == "flush_hangs" else None
    output = standin.profile(MIXED, code=1, env={"STANDIN": trouble}, WAIT_SECONDS=wait)
    assert verdicts(output) == MIXED_VERDICTS
    captures = [attempt["capture"] for attempt in standin.attempts()]
    assert [bool(re.search(reason, c["reason"])) and not c["complete"] for c in captures] == [
        True
    ] * 2
    if trouble == "drops":
        assert [capture["dropped"] for capture in captures] == [2, 3]


def test_wait_at_the_end_is_bounded(machine):
    machine.profile("Busy.AtTheEnd", WAIT_SECONDS=0.3)
    capture = machine.attempt("Busy.AtTheEnd")["capture"]
    assert "still busy after 0.3 s" in capture["reason"] and capture["dropped"] == 1


def test_folder_cannot_be_written(machine):
    output = machine.profile(MIXED, code=1, DIR="/proc/results")
    assert verdicts(output) == MIXED_VERDICTS
    assert output.count("artifacts are being lost") == 1
    machine.profile("Counted.None", code=1, DIR="/proc/results", STRICT="on")


def test_disk_fills_up(machine):
    limited = ["prlimit", f"--fsize={2 << 20}"]
    output = machine.profile(
        "Storm.*:" + MIXED, under=limited, code=1, env={"SUBJECT_STORM": 50_000}
    )
    assert [verdict for verdict, _ in verdicts(output)] == ["OK", "OK", "FAILED"]
    capture = machine.attempt("Storm.Launches")["capture"]
    assert "the journal could not grow" in capture["reason"] and capture["dropped"] > 50_000
    assert machine.attempt("Fails.ThenLaunches")["status"] == "failed"


def test_artifacts_hold_no_secrets(standin):
    env = {"API_TOKEN": "hunter2", "CUDA_VISIBLE_DEVICES": "GPU-1", "DATA": "here"}
    standin.profile(MIXED, code=1, env=env, RECORD_ENV="DATA")
    files = [path for path in standin.results.rglob("*") if path.is_file()]
    assert len(files) == 5 and not any(b"hunter2" in path.read_bytes() for path in files)
    recorded = standin.attempts()[0]["invocation"]["environment"]
    assert (recorded["CUDA_VISIBLE_DEVICES"], recorded["DATA"]) == ("GPU-1", "here")
