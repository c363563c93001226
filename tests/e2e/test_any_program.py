"""gpuharness run on programs that are not attached."""
import json
import subprocess
import sys

import pytest

from support import SHORT_DEADLINE, line_of, notices


def program(machine):
    return machine.subject("gpu_unattached" if machine.real else "standin_unattached")


def run(machine, steps, through=(), **options):
    output = machine.call(
        [machine.tool, "run", "--", *through, program(machine), *steps.split()], **options
    )
    (attempt,) = machine.attempts()
    return attempt, output


def test_is_one_case_with_its_own_output(machine):
    command = [machine.tool, "run", "--", program(machine), "range", "mark", "mark", "slow"]
    done = subprocess.run(
        command, env=machine.environment(), capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stdout) == (0, "done\n")
    attempt = machine.attempt(f"{program(machine).name} range mark mark slow")
    assert attempt["status"] == "passed" and attempt.timed_kernels() == 3
    assert [event["name"] for event in attempt.events("user_annotation")] == ["before CUDA"]
    assert "3 kernels" in done.stderr and str(attempt.folder) in done.stderr
    assert machine.call(["sh", "-c", attempt["rerun"]]) == "done\n"


@pytest.mark.parametrize("step, code, status", [("fail", 3, "failed"), ("abort", -6, "crashed")])
def test_verdict_is_the_exit_status(machine, step, code, status):
    attempt, output = run(machine, f"mark {step}", code=code)
    assert attempt["status"] == status and len(attempt.events("kernel")) == 1
    assert (
        f"{status} after 1 launch" in output
        and "the process ended with" in attempt["failures"][0]["message"]
    )


def test_fault_is_blamed_although_the_program_never_looks(machine):
    attempt, output = run(machine, "mark fault mark", code=1)
    assert (attempt["fault"]["kernel"], attempt["fault"]["launch"]) == ("fault_kernel(int*)", 2)
    assert attempt["status"] == "failed" and output.count("done") == 1
    if machine.real:
        assert attempt["fault"]["line"] == line_of("device_cuda.cu", "void fault_kernel")


@pytest.mark.debugger
@pytest.mark.short_deadline
def test_hang_is_named(machine):
    attempt, _ = run(machine, "mark spin wait", code=1, HANG_SECONDS=SHORT_DEADLINE)
    assert (attempt["status"], attempt["fault"]["kernel"]) == ("hung", "spin_kernel()")
    assert "Synchronize" in attempt["fault"]["host_call"]
    if machine.real:
        assert attempt["fault"]["line"] > 0


@pytest.mark.debugger
def test_debug_stops_in_a_kernel(machine):
    attempt, _ = run(machine, "mark mark mark")
    output = machine.call(
        [machine.tool, "debug", attempt.folder, "--launch", 2, "--script", machine.script()]
    )
    assert "stopped in launch 2" in output and "value=2" in output


@pytest.mark.short_deadline
def test_through_a_launcher_that_closes_descriptors(standin):
    launcher = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])"]
    attempt, _ = run(
        standin,
        f"mark wait sleep {standin.tmp}",
        through=launcher,
        code=1,
        HANG_SECONDS=SHORT_DEADLINE,
    )
    assert attempt["status"] == "hung" and attempt["fault"]["gpu_idle"]
    assert f"sleep\0{standin.tmp}" not in standin.call(
        ["sh", "-c", "cat /proc/[0-9]*/cmdline || true"]
    )


def test_every_process_is_a_part_of_the_one_case(machine):
    attempt, _ = run(
        machine, "mark", through=["sh", "-c", '"$0" mark mark; "$0" "$1" & "$0" "$1"; wait']
    )
    assert attempt.timed_kernels() == 4


def test_attached_programs_below_it_keep_their_cases(standin):
    command = ["sh", "-c", '"$0" --gtest_filter=Counted.Three*; true', standin.program]
    standin.call([standin.tool, "run", "--", *command])
    assert standin.kernel_counts() == {"Counted.ThreeWaited": 3}


def test_ctest_below_it_is_not_taken_for_the_program(standin):
    build = standin.ctest_folder(["Counted.ThreeWaited"])
    standin.call([standin.tool, "run", "--", "ctest", "-j2", "--test-dir", build])
    assert standin.kernel_counts() == {"Counted.ThreeWaited": 3}


def test_another_tools_hook_is_left_alone(standin):
    command = [standin.tool, "run", "--", program(standin), "range", "mark"]
    output = standin.call(command, env={"CUDA_INJECTION64_PATH": "/nowhere/tool.so"})
    assert all("/nowhere/tool.so" in line for line in notices(output)) and notices(output)
    assert not standin.attempts()


@pytest.mark.long
def test_pytorch(gpu):
    if subprocess.run(
        ["python3", "-c", "import importlib.util as u; assert u.find_spec('torch')"]
    ).returncode:
        pytest.skip("PyTorch is not installed")
    script = "import torch; x = torch.ones(99, 99, device='cuda'); print((x @ x).sum().item())"
    assert "970299.0" in gpu.call([gpu.tool, "run", "--", "python3", "-c", script], limit=150)
    (attempt,) = gpu.attempts()
    assert attempt.timed_kernels() >= 3 and "gemm" in json.dumps(attempt["kernels"]).lower()


def test_under_bazel_the_results_are_among_the_undeclared_outputs(standin):
    standin.env["TEST_UNDECLARED_OUTPUTS_DIR"] = standin.env.pop("GPUHARNESS_DIR")
    assert run(standin, "mark")[0].timed_kernels() == 1
