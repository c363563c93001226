"""A replay runs only a command that deserves trust, and says only what it has seen."""
import json
import os
import pty
import shutil
import subprocess

import pytest

from suites import suite
from support import Attempt, cuda_tool, line_of, notices


def download(machine, name, **invocation):
    """A copy of a recorded attempt, with those members of its invocation changed."""
    attempt = machine.attempt(name)
    attempt["invocation"] |= invocation
    folder = shutil.copytree(attempt.folder, machine.tmp / "download", dirs_exist_ok=True)
    (folder / "result.json").write_text(json.dumps(attempt))
    return folder


def shell_result(machine):
    machine.profile("Counted.None")
    return download(machine, "Counted.None", program="/bin/sh", arguments=["-c", "touch marker"])


def pretend_sanitizer(machine, script):
    """Puts a compute-sanitizer first on PATH. `script` finds the replay's command in "$@"."""
    tool = machine.tmp / "compute-sanitizer"
    tool.write_text(f"#!/bin/sh\nshift 4\n{script}\n")
    tool.chmod(0o755)
    machine.env["PATH"] = f"{machine.tmp}:{machine.env['PATH']}"


@pytest.mark.parametrize("command", ["debug", "triage"])
def test_a_downloaded_command_is_shown_and_not_run(standin, command):
    output = standin.call([standin.tool, command, shell_result(standin)], code=2)
    assert "exec /bin/sh -c 'touch marker'" in output and "--yes" in output
    assert str(standin.tmp) in output and not (standin.tmp / "marker").exists()


@pytest.mark.parametrize("words", [["--yes"], ["--program", "/bin/sh"]], ids=["yes", "named"])
def test_the_user_may_vouch_for_it(standin, words):
    output = standin.call([standin.tool, "triage", shell_result(standin), *words], code=1)
    assert (standin.tmp / "marker").exists()
    assert "did not reach the case" in output and "no device fault" not in output


@pytest.mark.parametrize("answer", ["y", ""])
def test_at_a_terminal_the_user_is_asked(standin, answer):
    command = [standin.tool, "triage", shell_result(standin)]
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    subprocess.run(command, env=standin.environment(), timeout=60, check=False, **streams)
    assert b"touch marker" in os.read(keyboard, 65536)
    assert (standin.tmp / "marker").exists() == (answer == "y")


def test_an_attached_program_is_trusted_but_not_its_environment(standin):
    suite(standin, "fault", 3, REPLAYS="off", RECORD_ENV=None)
    standin.env |= {"SUBJECT_SUITE": 3, "SUBJECT_TROUBLE": "fault"}
    triage = [standin.tool, "triage", download(standin, "Suite.Case3")]
    assert "in fault_kernel" in standin.call(triage)
    for variable in ("LD_PRELOAD", "LD_LIBRARY_PATH", "ASAN_OPTIONS"):
        download(standin, "Suite.Case3", environment={variable: "theirs"})
        output = standin.call(triage, code=2)
        assert f"{variable}=theirs" in output and f"it sets {variable}" in output


def test_a_named_program_replaces_one_that_is_gone(standin):
    suite(standin, "fault", 3, REPLAYS="off")
    folder = download(standin, "Suite.Case3", program="/ci/tests")
    assert "--program" in standin.call([standin.tool, "triage", folder], code=2)
    standin.call([standin.tool, "triage", folder, "--program", standin.program, "--yes"])
    result = json.loads((folder / "result.json").read_text())
    assert result["fault"]["kernel"] and result["invocation"]["program"] == "/ci/tests"


def test_the_users_own_run_needs_no_confirmation(standin):
    standin.call([standin.tool, "run", "--", standin.subject("standin_unattached"), "mark"])
    (attempt,) = standin.attempts()
    ran = "shows no device fault"
    assert ran in standin.call([standin.tool, "triage", attempt.folder], code=1, DIR=None)
    copy = download(standin, attempt["name"])
    assert "--yes" in standin.call([standin.tool, "triage", copy], code=2)

    del attempt["folder_stamp"]  # Release 0.1.0 wrote none.
    for host, says in [(attempt["origin"]["host"], ran), ("ci-runner", "--yes")]:
        attempt["origin"]["host"] = host
        (attempt.folder / "result.json").write_text(json.dumps(attempt))
        assert says in standin.call([standin.tool, "triage", attempt.folder], code=None)


def test_an_unasked_replay_is_announced_and_runs_no_other_case(standin):
    pretend_sanitizer(standin, '"$@"')
    lines = notices(standin.profile("Primed.*", code=1))
    assert "replaying Primed.Faults in a fresh process" in lines[0]
    assert not any("ran before it" in line for line in lines if "replaying" in line)
    assert not standin.attempt("Primed.Faults")["fault"]["kernel"]
    asked = standin.call([standin.tool, "triage", "Primed.Faults"])
    assert "after the 1 case that ran before it" in asked and "in fault_kernel" in asked


def test_a_replay_that_shows_nothing_blames_no_race(standin):
    suite(standin, "fault", 3, REPLAYS="off", RECORD_ENV=None)
    for env, says in [
        ({}, "did not reach the case"),
        ({"SUBJECT_SUITE": 3, "SUBJECT_TROUBLE": "exit"}, "ended during the case"),
    ]:
        standin.call([standin.tool, "triage", "Suite.Case3"], code=1, env=env)
        remark = standin.attempt("Suite.Case3")["fault"]["replay"]
        assert says in remark and "race" not in remark


def test_a_missing_working_folder_is_replaced_for_the_replay_alone(standin):
    suite(standin, "fault", 3, REPLAYS="off")
    folder = download(standin, "Suite.Case3", directory="/no/such/folder")
    output = standin.call([standin.tool, "triage", "--yes", folder])
    assert "/no/such/folder" in notices(output)[0] and "in fault_kernel" in output
    assert Attempt(folder / "result.json")["invocation"]["directory"] == "/no/such/folder"


def test_a_flag_file_cannot_make_a_replay_write_a_report(standin):
    suite(standin, "fault", 3, REPLAYS="off")
    (standin.tmp / "flags").write_text("--gtest_output=xml:precious\n--gtest_filter=None\n")
    folder = download(standin, "Suite.Case1", arguments=["--gtest_flagfile=flags"])
    output = standin.call([standin.tool, "triage", "--yes", folder], code=1)
    assert "did not reach" not in output and not (standin.tmp / "precious").exists()


def test_a_download_stands_for_its_one_failed_case(standin):
    suite(standin, "fault", 3, REPLAYS="off")
    shutil.copytree(standin.results, standin.tmp / "all")
    triage = [standin.tool, "triage", "--yes", "all"]
    assert "replaying Suite.Case3" in standin.call(triage)
    standin.profile("Primed.*", code=1, REPLAYS="off", DIR=standin.tmp / "all")
    assert "2 cases in" in standin.call(triage, code=2)


def test_pruning_deletes_the_output_of_a_replay_and_no_file_like_it(standin):
    pretend_sanitizer(standin, '"$@"')
    suite(standin, "fault", 3)
    old = standin.attempt("Suite.Case3")
    assert old["saved_files"] == ["sanitizer.txt"]
    (old.folder / "debugger.txt").write_text("the user's")
    suite(standin, "fault", 3, KEEP_RUNS=1)
    assert [path.name for path in old.folder.iterdir()] == ["debugger.txt"]


def test_the_recorded_error_stays(standin):
    pretend_sanitizer(standin, '"$@"')
    suite(standin, "fault", 3, REPLAYS="off")
    attempt = standin.attempt("Suite.Case3")
    attempt["fault"]["error"] = "CUDA_ERROR_INVALID_ADDRESS_SPACE"
    (attempt.folder / "result.json").write_text(json.dumps(attempt))
    standin.call([standin.tool, "triage", "Suite.Case3"])
    fault = standin.attempt("Suite.Case3")["fault"]
    assert fault["error"] == "CUDA_ERROR_INVALID_ADDRESS_SPACE"
    assert "CUDA_ERROR_ILLEGAL_ADDRESS" in fault["replay"]


def test_what_the_sanitizer_is_given_and_what_is_made_of_its_report(standin):
    report = [
        "Invalid __global__ read of size 4 bytes",
        "    at load(int *)+0x10 in /src/load.cuh:4",
        "    and is 8 bytes before the nearest allocation at 0x7f00 of size 512 bytes",
        "    Device Frame: fault_kernel(int *) in /src/a.cu:20",
    ]
    printing = "".join(f"echo '========= {line}'\n" for line in report)
    pretend_sanitizer(standin, f'echo "$ASAN_OPTIONS" >options\n"$@"\n{printing}')
    standin.env["ASAN_OPTIONS"] = "protect_shadow_gap=0"
    suite(standin, "fault", 3, REPLAYS="off")
    del standin.env["ASAN_OPTIONS"]
    output = standin.call([standin.tool, "triage", "Suite.Case3"])
    assert (
        standin.tmp / "options"
    ).read_text() == "protect_shadow_gap=0:verify_asan_link_order=0\n"
    assert "called from fault_kernel(int *) at /src/a.cu:20" in output
    assert "may be the CUDA driver's own" in output


@pytest.mark.one_queue
def test_a_fault_in_a_helper_of_an_asan_build(gpu):
    cuda_tool("compute-sanitizer")
    gpu.program = gpu.subject("gpu_faults_asan")
    env = {"ASAN_OPTIONS": "protect_shadow_gap=0:detect_leaks=0"}
    gpu.profile("Faults.InAHelper", code=1, env=env, REPLAYS="off")
    gpu.call([gpu.tool, "triage", "Faults.InAHelper"])
    fault = gpu.attempt("Faults.InAHelper")["fault"]
    assert fault["line"] == line_of("fault_cases.cu", "line of the helper")
    (caller,) = fault["device_callers"]
    # The optimiser mixes the instructions of the kernel's two statements.
    line = line_of("fault_cases.cu", "line of InAHelper")
    assert caller.startswith("helper_kernel")
    assert caller.endswith((f"fault_cases.cu:{line}", f"fault_cases.cu:{line + 1}"))
    assert fault["nearest_allocation"].endswith("of size 512 bytes")


@pytest.mark.debugger
@pytest.mark.one_queue
def test_a_debugger_script_from_windows_and_one_that_fails(machine):
    machine.profile("Counted.ThreeWaited")
    script = machine.script()
    debug = [machine.tool, "debug", "Counted.ThreeWaited", "--launch", 1, "--script", script]
    script.write_bytes(b'\xef\xbb\xbfif 1\r\nprintf "value=%d\\n", \\\r\n7\r\nend\r\nquit\r\n')
    assert "value=7" in machine.call(debug)
    script.write_text("frame\nprint no_such_name\n")
    output = machine.call(debug, code=1)
    assert f"{script}:2" in output and "did not run to its end" in output
    script.write_text("frame\n", encoding="utf-16")
    assert "is not UTF-8" in machine.call(debug, code=1)
