"""A failure from CI is replayed at a desk, where its artifacts, build and sources lie elsewhere."""
import base64
import gzip
import json
import re
import shutil
import subprocess

import pytest

from support import SOURCE

FAILS = "Fails.BehindASlowKernel"


def configure(tree, project):
    tree.mkdir(parents=True, exist_ok=True)
    (tree / "CMakeCache.txt").write_text(f"CMAKE_HOME_DIRECTORY:INTERNAL={project}\n")


def commit_in(folder):
    folder.mkdir(parents=True, exist_ok=True)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init", "-q"], ["commit", "-q", "--allow-empty", "-m", folder.name]):
        subprocess.run([*git, *step], check=True)
    return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


def fail_in_ci(machine, project, cases=FAILS, **options):
    """Runs the subject in the build tree ci/build, and gives that tree."""
    tree = machine.tmp / "ci/build"
    configure(tree, project)
    (tree / "tests").mkdir()
    machine.program = shutil.copy(machine.program, tree / "tests/my tests")
    machine.profile(cases, under=["env", "-C", tree / "tests"], code=1, REPLAYS="off", **options)
    return tree


def move_to_desk(machine, tree, project):
    """Gives the desk's folder, which holds the download and the build tree."""
    desk = machine.tmp / "my desk"
    (desk / "downloads").mkdir(parents=True)
    machine.call([machine.tool, "report", "--html", desk / "report.html"])
    download = shutil.copytree(machine.results, desk / "downloads/shard-1")
    shutil.rmtree(machine.results)
    machine.results = download
    configure(tree.rename(desk / "out"), project)
    del machine.env["GPUHARNESS_DIR"]
    machine.env["PATH"] = f"{machine.tool.parent}:{machine.env['PATH']}"
    return desk


def command_in_page(page, name):
    blocks = re.findall(r'id="block-\d+">([^<]*)<', page.read_text())
    text = b"".join(gzip.decompress(base64.b64decode(block)) for block in blocks).decode()
    return json.loads(re.search(rf'"{name}":("(?:\\.|[^"\\])*")', text)[1])


def shell_in(machine, folder, line, **options):
    return machine.call(["env", "-C", folder, "sh", "-c", line], **options)


@pytest.mark.debugger
def test_the_pages_commands_work_after_everything_has_moved(machine):
    tree = fail_in_ci(machine, SOURCE)
    checkout = machine.tmp / 'my "checkout"'
    shutil.copytree(SOURCE / "tests/subjects", checkout / "tests/subjects")
    shutil.copytree(SOURCE / "tests/standin", checkout / "tests/standin")
    desk = move_to_desk(machine, tree, checkout)

    debug = command_in_page(desk / "report.html", "debug")
    assert str(machine.tmp) not in debug and str(machine.build) not in debug
    script = machine.script('printf "value=%d\\n", value\ninfo source\n')
    output = shell_in(machine, desk, debug, DEBUG_SCRIPT=script)
    assert "value=31" in output and f"exec '{desk}/out/tests/my tests'" in output
    assert f"Located in {checkout}/tests/" in output and "differs" not in output

    rerun = command_in_page(desk / "report.html", "rerun_from_build")
    assert f"[  FAILED  ] {FAILS}" in shell_in(machine, desk / "out", rerun, code=1)
    if machine.real:
        assert re.fullmatch(r"\d+\.\d+(\.\d+)?", machine.attempt(FAILS)["driver"])


def test_what_differs_from_the_recording_is_said(machine):
    recorded_commit = commit_in(machine.tmp / "ci")
    tree = fail_in_ci(machine, machine.tmp / "ci")
    attempt = machine.attempt(FAILS)
    notes = machine.call(["readelf", "-n", machine.program])
    assert attempt["build"] == {
        "id": re.search(r"Build ID: (\w+)", notes)[1],
        "program": "tests/my tests",
        "tree": str(tree),
        "source": str(tree.parent),
        "commit": recorded_commit,
    }
    assert f"at commit {recorded_commit[:12]}" in machine.call([machine.tool, "show", FAILS])
    summary = machine.call([machine.tool, "report", "--markdown", "-"])
    assert re.search(rf"Tested at ` ?{recorded_commit[:12]} ?`", summary)

    attempt["build"]["id"], attempt["gpus"], attempt["driver"] = "0123", ["Old GPU"], "1.0"
    attempt["origin"]["host"] = "runner"
    attempt["invocation"]["environment"]["CUDA_VISIBLE_DEVICES"] = "7"
    (attempt.folder / "result.json").write_text(json.dumps(attempt))
    own_commit = commit_in(machine.tmp / "checkout")
    desk = move_to_desk(machine, tree, machine.tmp / "checkout")
    # This is the path that the job's log has printed.
    triage = [machine.tool, "triage", attempt.folder, "--build", desk / "out"]
    output = machine.call(triage, code=None)
    assert "build id differs: 0123 was recorded" in output and "VISIBLE_DEVICES=7" not in output
    assert f"{recorded_commit[:12]} was recorded, and here it is {own_commit[:12]}" in output
    assert "the GPU differs: Old GPU was recorded, and here it is " in output
    assert "the driver differs: 1.0" in output or not machine.real
    assert "replaying " + FAILS in output

    assert f"{FAILS}: failed" in machine.call([machine.tool, "show", FAILS, "--dir", desk])
    assert "has no program tests/my tests" in machine.call([*triage[:-1], desk], code=2)
    assert "is not a folder" in machine.call([*triage[:-1], "absent"], code=2)
    shutil.rmtree(desk / "downloads")
    assert "beside the artifact folder" in machine.call(triage, code=2)


def test_a_moved_program_finds_the_libraries_of_its_tree(standin):
    tree = standin.tmp / "ci/build"
    configure(tree, standin.tmp)
    (tree / "own.c").write_text('#include <stdio.h>\nvoid mark(void) { fopen("ran", "w"); }\n')
    (tree / "main.c").write_text(
        "int cuInit(int); void mark(void);\nint main(void) { cuInit(0); mark(); return 1; }\n"
    )
    driver = standin.build / "tests/standin/libcuda.so.1"
    shell_in(
        standin,
        tree,
        f"cc -shared -fPIC own.c -o libown.so && cc main.c -L. -lown '{driver}' -Wl,-rpath,{tree}",
    )
    standin.call(["env", "-C", tree, standin.tool, "run", "--", "./a.out"], code=1)
    (tree / "ran").unlink()
    desk = move_to_desk(standin, tree, standin.tmp)
    triage = command_in_page(desk / "report.html", "triage")
    assert "is not an attached test program" in shell_in(standin, desk, triage, code=2)
    assert not (desk / "out/ran").exists()
    shell_in(standin, desk, triage + " --yes", code=1)
    assert (desk / "out/ran").exists()


@pytest.mark.debugger
@pytest.mark.parametrize("command", ["debug", "triage"])
def test_a_failure_that_needs_a_variable_points_to_record_env(standin, command):
    env = {"SUBJECT_SUITE": 3, "SUBJECT_TROUBLE": "fault"}
    output = standin.profile("Suite.*", env=env, code=1, RECORD_ENV="SUBJECT_SUITE")
    assert "RECORD_ENV" not in output
    replay = [standin.tool, command, "Suite.Case3"]
    output = standin.call(replay, code=1, DEBUG_SCRIPT=standin.script())
    assert ("this is the recorded fault" in output) == (command == "triage")
    assert output.count("GPUHARNESS_RECORD_ENV") == 1
    assert "RECORD_ENV" not in standin.call(replay, env=env, DEBUG_SCRIPT=standin.script("bt\n"))
