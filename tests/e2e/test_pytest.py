"""What is particular to the pytest plugin."""
import importlib.util
import re
import shutil
import sys

import pytest

from any_suite import Suite
from support import SOURCE, line_of

EXTRA = "test_extra.py::test_"


def need(*modules):
    for module in modules:
        if importlib.util.find_spec(module) is None:
            pytest.skip(f"{module} is not installed")


def test_fixtures_are_set_up_and_every_outcome_survives_a_resume(standin):
    suite = Suite(standin, "pytest")
    output = suite.run_file(
        "test_extra.py",
        "-k",
        "not (pool or torn or renamed or child)",
        "-rs",
        "--junitxml=own.xml",
        code=1,
    )
    assert "2 failed, 4 passed, 1 skipped, 8 deselected, 1 xfailed, 1 error" in output
    assert "captured text" in output and "on purpose" in output
    assert {name.removeprefix(EXTRA): status for name, status in suite.statuses().items()} == {
        "with_fixture": "passed",
        "asserts": "failed",
        "skips": "skipped",
        "expected_to_fail": "skipped",
        "with_broken_fixture": "failed",
        "named[a b::c]": "passed",
        "named[it's <\\xe9>.*]": "passed",
        "with_faulting_fixture": "failed",
        "last": "passed",
    }
    assert len(suite.junit()) == 9
    set_ups = {each["name"]: each for each in standin.attempts(file="setup.json")}
    assert set_ups[EXTRA + "with_fixture (set-up)"].timed_kernels() == 1
    assert standin.attempt(EXTRA + "with_fixture").timed_kernels() == 1
    assert set_ups[EXTRA + "with_faulting_fixture (set-up)"]["fault"]["candidates"] == [
        "fault_kernel(int*)"
    ]


def test_a_resume_keeps_a_failed_tear_down_with_its_test(standin):
    suite = Suite(standin, "pytest")
    output = suite.run_file("test_extra.py", "-k", "torn or last", "--junitxml=own.xml", code=1)
    assert "3 passed" in output and "2 errors" in output
    assert suite.junit() == [
        ("test_torn_down_badly", "error"),
        ("test_torn_down_worse", "error"),
        ("test_last", "passed"),
    ]


def test_a_test_whose_id_differs_in_each_process_runs_once(standin):
    suite = Suite(standin, "pytest")
    assert "1 failed, 2 passed" in suite.run_file("test_extra.py", "-k", "renamed or last", code=1)
    assert [each["status"] for each in standin.attempts()] == ["passed", "failed", "passed"]


def test_a_childs_fault_in_a_fixture_fails_the_test(standin):
    suite = Suite(standin, "pytest")
    assert "1 failed, 1 passed" in suite.run_file("test_extra.py", "-k", "child or last", code=1)
    assert suite.statuses() == {EXTRA + "set_up_by_child": "failed", EXTRA + "last": "passed"}


def test_tests_that_pytest_leaves_out_get_no_result(standin):
    suite = Suite(standin, "pytest")
    standin.call(suite.program, env={"SUBJECT_THIRD": "assert"}, code=1)
    suite.run("--lf")
    assert suite.statuses() == {suite.name(3): "passed"}


def test_launches_have_their_python_line(machine):
    suite = Suite(machine, "pytest")
    suite.run("-k", "3", third="assert", code=1, REPLAYS="off")
    launch = machine.attempt(suite.name(3))["last_launches"][-1]
    line = line_of("pytest_suites/test_forty.py", "the launching line")
    assert (launch["file"], launch["line"]) == (str(machine.tmp / "test_forty.py"), line)


@pytest.mark.parametrize(
    "arguments, code", [(["-k", "nothing"], 5), (["missing.py"], 4), (["--bad"], 4)]
)
def test_exit_codes_are_pytests_own(standin, arguments, code):
    Suite(standin, "pytest").run(*arguments, code=code)


def test_stopping_at_the_first_failure_holds_after_a_fault(standin):
    suite = Suite(standin, "pytest")
    assert "1 failed, 2 passed" in suite.run("-x", third="fault", code=1)
    assert list(suite.statuses().values()).count("skipped") == 37


@pytest.mark.parametrize("distribution", ["load", "loadfile"])
@pytest.mark.one_queue
def test_xdist_workers_are_replaced_after_a_fault(machine, distribution):
    need("xdist")
    suite = Suite(machine, "pytest")
    options = ["-p", "xdist.plugin", "-n2", f"--dist={distribution}", "--junitxml=own.xml"]
    output = suite.run(*options, third="fault", code=1)
    assert suite.not_passed() == {suite.name(3): "failed"} and "1 failed, 39 passed" in output
    assert machine.attempt(suite.name(3))["fault"]["kernel"] == "fault_kernel(int*)"
    assert sorted(outcome for _, outcome in suite.junit()) == ["failure"] + ["passed"] * 39
    assert "fault_kernel" in (machine.tmp / "own.xml").read_text()
    assert len({each["origin"]["job"] for each in machine.attempts()}) == 1


def test_installed_with_pip_it_needs_only_a_variable(standin):
    need("pip", "setuptools", "wheel")
    suite = Suite(standin, "pytest")
    shutil.copytree(SOURCE / "listeners/pytest", standin.tmp / "source")
    options = ["--no-index", "--no-deps", "--no-build-isolation", "--target=site"]
    standin.call([sys.executable, "-m", "pip", "install", *options, "./source"])
    suite.launcher = ["env", "-u", "PYTEST_DISABLE_PLUGIN_AUTOLOAD", "PYTHONPATH=site"]
    standin.env["PATH"] += f":{standin.tool.parent}"
    assert "[gpuharness]" not in suite.run() and not standin.attempts()
    suite.run(third="fault", code=1, PROFILE="on")
    assert suite.not_passed() == {suite.name(3): "failed"}


def test_a_python_that_ignores_its_environment_still_runs(standin):
    suite = Suite(standin, "pytest")
    suite.program.insert(1, "-E")
    output = suite.run()
    assert "40 passed" in output and "counts as one case" in output


@pytest.mark.long
def test_pytorch_triton_and_cupy(gpu):
    need("torch", "triton", "cupy")
    suite = Suite(gpu, "pytest")
    assert "2 failed, 4 passed" in suite.run_file("test_libraries.py", code=1, limit=400)
    attempts = {each["name"].split("::test_")[1]: each for each in gpu.attempts()}
    for name in "torch", "triton", "cupy":
        assert attempts[name].timed_kernels() >= 2

    file = "pytest_suites/test_libraries.py"
    asserting = attempts["torch_asserts_on_device"]
    assert asserting["fault"]["error"] == "CUDA_ERROR_ASSERT"
    assert (
        re.fullmatch(r"\S+/aten/\S+\.cu", asserting["fault"]["file"])
        and asserting["fault"]["line"] > 0
    )
    assert asserting["last_launches"][-1]["line"] == line_of(file, "the bad index")
    fault = attempts["triton_faults"]["fault"]
    assert (fault["kernel"], fault["line"]) == ("fill", line_of(file, "the Triton store"))
    assert attempts["profiler"]["status"] == "passed"
