"""A program in which a shared library starts CUDA before main gets every feature."""
import re
import shutil

import pytest

from support import line_of, notices, verdicts

BLAME = "Early.Faults:Early.Innocent"


def early(machine):
    machine.program = machine.subject("gpu_early" if machine.real else "standin_early")
    return machine


def assert_right_blame(machine, output):
    assert verdicts(output) == [("FAILED", "Early.Faults"), ("OK", "Early.Innocent")]
    fault = machine.attempt("Early.Faults")["fault"]
    assert (fault["kernel"], fault["launch"]) == ("fault_kernel(int*)", 2)
    if machine.real:
        assert fault["line"] == line_of("early_library.cu", "= *pointer")
    assert "before the harness" not in output


@pytest.mark.parametrize("setting", ["PROFILE", "INTERNAL_BATCH"])
@pytest.mark.one_queue
def test_fault_is_blamed_on_its_own_case_and_replayed(machine, setting):
    assert_right_blame(machine, early(machine).run(BLAME, code=1, **{setting: "on"}))


def test_library_that_is_linked_with_the_driver(standin):
    output = early(standin).run(BLAME, code=1, env={"SUBJECT_LINKED": 1}, INTERNAL_BATCH="on")
    assert_right_blame(standin, output)
    # The project's defaults apply, although the adapter that holds them had not run yet.
    assert "SUBJECT_LINKED" in standin.attempt("Early.Faults")["invocation"]["environment"]


def test_under_gpuharness_run(standin):
    output = early(standin).run(BLAME, under=[standin.tool, "run", "--"], code=1)
    assert_right_blame(standin, output)


@pytest.mark.one_queue
def test_initialiser_is_traced_and_nothing_is_said(machine):
    assert notices(early(machine).profile("Early.Innocent", STRICT="on")) == []
    assert machine.kernel_counts() == {"Early.Innocent": 1}
    assert machine.kernel_counts("setup.json") == {"(start-up and global set-up)": 1}


@pytest.mark.debugger
@pytest.mark.parametrize("profile", ["off", "on"])
@pytest.mark.one_queue
def test_debugger_stops_live_and_in_a_replay(machine, profile):
    script = machine.script()
    output = early(machine).run("*FailsThen*", code=1, PROFILE=profile, DEBUG_SCRIPT=script)
    assert "value=7" in output


def test_shaking_and_the_leak_check(gpu):
    early(gpu).run("Early.ReadsUnwrittenMemory", code=1, SHAKE="memory")
    gpu.run("Early.ReadsWrittenMemory", SHAKE="memory")
    gpu.profile("Early.Leaks:Early.ReadsWrittenMemory", code=1, RULES="leak=fail")
    assert [finding["rule"] for finding in gpu.attempt("Early.Leaks")["findings"]] == ["leak"]
    assert gpu.attempts("Early.ReadsWrittenMemory")[-1]["status"] == "passed"


@pytest.mark.parametrize("preload, options", [("", ""), ("libm.so.6 libc.so.6", "verbosity=0")])
def test_program_finds_the_users_own_environment(standin, preload, options):
    env = {"LD_PRELOAD": preload or None, "ASAN_OPTIONS": options or None}
    output = early(standin).profile("*Environment:*Plugin", env=env)
    assert re.findall("=<(.*)>", output) == [preload, options, ""]


def test_program_built_with_asan(standin):
    standin.program = standin.subject("standin_early_asan")
    output = standin.run(BLAME, code=1, env={"ASAN_OPTIONS": "detect_leaks=0"}, INTERNAL_BATCH="on")
    assert_right_blame(standin, output)


def test_result_says_when_the_hook_cannot_be_placed(standin):
    libraries = next(standin.build.glob("lib*/**/libgpuharness.so")).parent
    lacking = standin.tmp / libraries.relative_to(standin.build)
    shutil.copytree(libraries, lacking, symlinks=True, ignore=shutil.ignore_patterns("*preload*"))
    shutil.copytree(standin.tool.parent, standin.tmp / "bin")
    output = early(standin).run("*Innocent", under=[standin.tmp / "bin/gpuharness", "run", "--"])
    assert "CUDA was started before the harness" in output
    (note,) = standin.attempt("Early.Innocent")["capture"]["notes"]
    assert "CUDA was started before the harness" in note
