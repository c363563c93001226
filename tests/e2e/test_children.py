"""A case is all of its processes."""
import shlex

import pytest

from any_suite import Suite
from support import SHORT_DEADLINE, found, line_of


def with_child(machine, steps, kind="gtest_attached", **options):
    """Runs the third case, which launches three kernels and then starts a child."""
    suite = Suite(machine, kind)
    child = machine.subject("gpu_unattached" if machine.real else "standin_unattached")
    third = f"$ {shlex.quote(str(child))} {steps}"
    output = suite.run("--gtest_filter=*/3:*/4", third=third, **options)
    assert machine.attempt(suite.name(4))["status"] == "passed"
    return machine.attempt(suite.name(3)), output


@pytest.mark.parametrize("kind", ["gtest_attached", "gtest_prebuilt"])
@pytest.mark.one_queue
def test_a_childs_kernels_are_in_the_timeline_of_its_case(machine, kind):
    attempt, _ = with_child(machine, "mark slow", kind)
    assert attempt.timed_kernels() == 5
    rows = {
        (e["pid"], e["tid"]): e["args"]["name"]
        for e in attempt.events()
        if e["name"] == "thread_name"
    }
    kernels = sorted(attempt.events("kernel"), key=lambda event: event["args"]["correlation"])
    assert ["_unattached (process " in rows[e["pid"], e["tid"]] for e in kernels] == [False] * 3 + [
        True
    ] * 2
    calls = {
        e["args"].get("correlation"): e
        for e in attempt.events(phase="X")
        if e["cat"].startswith("cuda_")
    }
    assert all("Launch" in calls[kernel["args"]["correlation"]]["name"] for kernel in kernels)


@pytest.mark.one_queue
def test_a_silent_fault_in_a_child_fails_the_case_and_is_located(machine):
    attempt, output = with_child(machine, "mark fault mark", code=1)
    fault = attempt["fault"]
    assert (fault["kernel"], fault["launch"]) == ("fault_kernel(int*)", 2)
    assert "_unattached (process " in fault["process"] and fault["process"] in output
    assert "fresh process for any remaining" not in output
    if machine.real:
        assert fault["line"] == line_of("device_cuda.cu", "void fault_kernel")
    assert "cannot follow the case into its child" in machine.call(
        [machine.tool, "debug", attempt.folder, "--script", machine.script()], code=None
    )


@pytest.mark.one_queue
def test_a_fault_that_the_test_expects_of_its_child_is_only_named(machine):
    attempt, _ = with_child(machine, "fault check; [ $? = 4 ]")
    (finding,) = found(attempt, "child-fault")
    assert attempt["status"] == "passed" and "fault_kernel" in finding["message"]


def test_a_fault_that_fails_the_test_through_its_child_is_the_cause(standin):
    attempt, _ = with_child(standin, "fault check", code=1)
    assert attempt["fault"]["kernel"] == "fault_kernel(int*)" and attempt["fault"]["process"]


@pytest.mark.short_deadline
def test_a_kernel_that_hangs_in_a_child_is_named(standin):
    attempt, _ = with_child(standin, "spin wait", code=1, HANG_SECONDS=SHORT_DEADLINE)
    assert attempt["status"] == "hung" and attempt["fault"]["kernel"] == "spin_kernel()"
    assert "_unattached (process " in attempt["fault"]["process"]


@pytest.mark.one_queue
def test_a_pools_work_goes_to_the_case_that_asked_for_it(machine):
    Suite(machine, "pytest").run_file("test_extra.py", "-k", "pool", code=1)
    for launches in 1, 2:
        assert machine.attempt(f"test_extra.py::test_pool[{launches}]").timed_kernels() == launches
    fault = machine.attempt("test_extra.py::test_pool_faults")["fault"]
    assert fault["process"].startswith("python") and fault["kernel"] == "fault_kernel(int*)"


@pytest.mark.parametrize("in_a_case", [False, True])
@pytest.mark.one_queue
def test_children_are_shaken(gpu, in_a_case):
    library = gpu.subject("libgpu_for_python.so")
    script = f"import ctypes; ctypes.CDLL({str(library)!r}).tripled_element(1984)"
    overrun = shlex.join(["python3", "-c", script])
    if in_a_case:
        Suite(gpu, "gtest_prebuilt").run(
            "--gtest_filter=*/3",
            third=f"$ {overrun}",
            code=1,
            SHAKE="bounds",
        )
    else:
        first = shlex.quote(str(gpu.subject("gpu_unattached")))
        command = [gpu.tool, "run", "--", "sh", "-c", f"{first} mark; {overrun}"]
        gpu.call(command, code=1, SHAKE="bounds")
    (attempt,) = gpu.attempts()
    assert attempt["fault"]["process"].startswith("python")
    assert "triple(int*)" in (attempt["fault"]["kernel"] or attempt["fault"]["candidates"][0])
