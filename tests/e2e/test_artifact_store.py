"""Secrets, cases of one name, the files of earlier releases, and mistakes in typed input."""
import gzip
import json
import re
import shutil
import xml.etree.ElementTree as ET

import pytest

from support import SOURCE, wait_until

RECORDING = SOURCE / "examples/recording"
SECRET = "hunter2hunter2"


def tool(machine, *arguments, **options):
    return machine.call([machine.tool, *arguments], **options)


def files_holding(folder, text):
    return [
        path
        for path in folder.rglob("*")
        if text in path.name or (path.is_file() and text.encode() in path.read_bytes())
    ]


def page_cases(path):
    return json.loads(re.search('id="index">(.*)</script>', path.read_text())[1])["cases"]


def test_a_secret_reaches_no_file_and_replays_still_work(machine):
    program = machine.subject("gpu_unattached" if machine.real else "standin_unattached")
    secrets = [f"--token={SECRET}", "--password", SECRET, f"https://me:{SECRET}@host/x"]
    output = tool(machine, "run", "--", program, "mark", "fault", "mark", *secrets, code=1)
    (faulted,) = machine.attempts()
    assert faulted["fault"]["launch"] == 2 and SECRET not in output
    tool(machine, "run", "--", program, "mark", *secrets)
    tool(machine, "diff", "b.json", "--update", "--junit", "j.xml", "--html", "p.html")
    assert files_holding(machine.tmp, SECRET) == []
    assert "mark --token=<withheld> --password" in (machine.tmp / "b.json").read_text()
    for command in ("debug", "triage"):
        assert "secret was not stored: --token=" in tool(machine, command, faulted.folder, code=2)


def test_a_secret_of_an_attached_program_is_not_in_its_run_folder(standin):
    command = [standin.program, "--gtest_filter=Process.Sleeps", f"API_KEY={SECRET}"]
    with standin.start(command, PROFILE="on") as process:
        try:
            wait_until(lambda: list(standin.results.glob(".running/*/run.json")))
            assert files_holding(standin.results, SECRET) == []
        finally:
            process.terminate()
            process.communicate()


def test_two_sets_of_arguments_are_two_cases(standin):
    def record(folder, fp16_launches):
        for mode, launches in (("fp32", 99), ("fp16", fp16_launches)):
            standin.profile("Varied.*", mode, DIR=folder, JOB=1, env={"SUBJECT_LAUNCHES": launches})

    record("base", 0)
    record("new", 89)
    output = tool(standin, "diff", "base", "new", "--junit", "j.xml", "--html", "p.html", code=1)
    assert "Varied.Sort (fp16): 89 more launches" in output and "1 of 2 cases" in output
    names = [case.get("name") for case in ET.parse(standin.tmp / "j.xml").iter("testcase")]
    assert names == ["Varied.Sort (fp16)", "Varied.Sort (fp32)"]
    cases = page_cases(standin.tmp / "p.html")
    assert {case["place"]: "changes" in case for case in cases} == {"fp16": True, "fp32": False}
    assert "fp32" in tool(standin, "show", "Varied.Sort", "--dir", "new", code=2)
    assert "90 kernels" in tool(standin, "show", "Varied.Sort (fp16)", "--dir", "new")


def test_the_page_pairs_each_gpu_model_with_itself(standin):
    original = next(RECORDING.rglob("Stats.MomentsOfARamp*/*/result.json"))
    for started, place in enumerate(("base/A100", "base/H100", "new/A100", "new/H100")):
        result = json.loads(original.read_text())
        result.update(gpus=[place[-4:]], trace=None, started_unix_ms=started)
        result["totals"]["syncs"] += place == "new/H100"
        path = standin.tmp / place / original.relative_to(RECORDING)
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(result))
    assert "(H100): 1 more sync" in tool(standin, "diff", "base", "new", "--html", "p.html", code=1)
    cases = page_cases(standin.tmp / "p.html")
    assert [(case["base"]["started"], "changes" in case) for case in cases] == [
        (0, False),
        (1, True),
    ]


def test_folders_of_the_release_are_pruned(standin):
    shutil.copytree(RECORDING, standin.results)
    shutil.copytree(SOURCE / "tests/samples/format-1/gpu_cases", standin.results / "gpu_cases")
    standin.profile("Storm.*", env={"SUBJECT_STORM": 4000}, KEEP_MB=1)
    assert [attempt["name"] for attempt in standin.attempts()] == ["Storm.Launches"]
    assert not list(standin.results.glob("gpu_cases/*"))


def test_recovery_deletes_the_unfinished_files_of_an_attempt(standin):
    def recover():
        samples, folder = SOURCE / "tests/samples/format-1", standin.results / ".running/a"
        folder.mkdir(parents=True)
        (folder / "journal").write_bytes(gzip.decompress((samples / "journal.gz").read_bytes()))
        shutil.copy(samples / "run.json", folder)
        tool(standin, "report")
        return standin.attempt("Process.Sleeps").folder

    folder = recover()
    (folder / "result.json").rename(folder / ".gpuharness-1-1.partial")
    (folder / "notes.partial").touch()
    assert [path.name for path in recover().glob("*.partial")] == ["notes.partial"]


def test_reports_after_ctest_replace_only_their_own_files(standin):
    ctest = ["ctest", "--test-dir", standin.ctest_folder(["Counted.ThreeWaited"])]
    junit = standin.results / "junit.xml"

    def first_attachment():
        return re.search(r"\[\[ATTACHMENT\|(.*)\]\]", ET.parse(junit).findtext(".//system-out"))[1]

    standin.call(ctest, PROFILE="on", env={"CI_PROJECT_DIR": None})
    assert first_attachment() == str(standin.attempts()[-1].folder / "trace.json")
    output = standin.call(ctest, PROFILE="on", env={"CI_PROJECT_DIR": standin.tmp})
    trace = standin.attempts()[-1].folder / "trace.json"
    assert first_attachment() == str(trace.relative_to(standin.tmp)) and "replaced" not in output
    jenkins = {"CI_PROJECT_DIR": None, "JENKINS_URL": "set"}
    tool(standin, "report", "--junit", junit, env=jenkins)
    assert first_attachment() == str(trace)

    junit.write_text("<testsuites/>")
    assert "junit.xml is not replaced" in standin.call(ctest, PROFILE="on")
    assert junit.read_text() == "<testsuites/>"


def test_an_unconfirmed_finding_shows_only_with_its_case(standin):
    shutil.copytree(RECORDING, standin.results)
    for attempt in standin.attempts():
        attempt["findings"] = [{"rule": "leak", "message": "never freed", "confirmed": False}]
        (attempt.folder / "result.json").write_text(json.dumps(attempt))
    assert "leak" not in tool(standin, "report", "--markdown", "-")
    assert "leak" not in tool(standin, "diff", RECORDING, "--html", "p.html")
    assert page_cases(standin.tmp / "p.html")[0]["rules"] == ["leak (unconfirmed)"]
    assert "never freed" in tool(standin, "show", "Stats.MomentsOfARamp")


def test_mistakes_on_the_command_line_are_named(standin):
    for arguments, message in [
        ("reprot", "reprot is not a command; did you mean report?"),
        ("frobnicate", "the commands are run, ctest,"),
        ("--verison", "--verison"),
        ("show --al", "--al"),
        ("show X --dir nowhere", "--dir nowhere is not a folder"),
        ("debug X --script nowhere", "--script nowhere is not a file"),
        ("show X", "<more> is not a folder"),
    ]:
        assert message in tool(standin, *arguments.split(), code=2)
    assert re.search(r"run \[OPTIONS\] -- PROGRAM", tool(standin, "run", "--help"))


def test_edited_files_are_read_as_meant_or_refused(standin):
    tool(standin, "diff", "b.json", RECORDING, "--update")
    good = (standin.tmp / "b.json").read_text()
    (standin.tmp / "b.json").write_text(re.sub(r'("format"|"syncs"): (\d+)', r"\1: \2.0", good))
    tool(standin, "diff", "b.json", RECORDING)
    for text, cause in [
        (good.replace('"format": 1', '"format": "1"'), '"format" must be a whole number'),
        (good.replace('"syncs"', '"syncs": 9, "syncs"'), '"syncs" appears twice in baseline > '),
        (good.replace("Stats.MomentsOfARamp", "Stats.StreamsUnevenChunks"), "appears twice"),
        ('{"format": 1, "baseline": {"a": [' + "0," * 1_000_001 + "0]}}", "1000000 entries"),
    ]:
        (standin.tmp / "b.json").write_text(text)
        assert cause in tool(standin, "diff", "b.json", RECORDING, code=2)
    good = next(RECORDING.rglob("result.json")).read_text()
    for text, cause in [
        (good.replace('"status"', '"status": "failed", "status"'), '"status" appears twice'),
        (re.sub(r'"syncs": \d+', '"syncs": -1', good), '"syncs" must be a whole number'),
    ]:
        (standin.tmp / "result.json").write_text(text)
        assert cause in tool(standin, "show", "result.json", code=2)


def test_a_tilde_in_a_path_is_the_home_folder(standin):
    home = standin.tmp / "home"
    home.mkdir()
    (home / "rules").write_text("leak=off")
    standin.profile("Counted.None", DIR="~/x", RULES_FILE="~/rules", env={"HOME": home})
    tool(standin, "report", "~/x", "--html=~/p.html", env={"HOME": home})
    tool(standin, "show", "Counted.None", "--dir=~/x", env={"HOME": home})
    assert (home / "p.html").exists() and not (standin.tmp / "~").exists()
    assert "cannot expand the ~" in standin.profile("Counted.None", DIR="~you/x", code=2)


@pytest.mark.parametrize("version", ["NVIDIA (R) cuda-gdb 13.0", "GNU gdb 13.1"])
def test_doctor_finds_the_version_behind_a_wrapper(standin, version):
    wrapper = standin.tmp / "cuda-gdb"
    wrapper.write_text(f"#!/bin/sh\necho 'exec: cuda-gdb-minimal'\necho '{version}'\n")
    wrapper.chmod(0o755)
    rival = {"CUDA_INJECTION64_PATH": "/other.so", "HOME": standin.tmp}  # It skips the slow checks.
    output = tool(standin, "doctor", CUDA_GDB="~/cuda-gdb", env=rival, code=1)
    assert f"{wrapper}: {version}\n" in output


def test_doctor_prints_the_version_of_cuda_gdb(gpu):
    assert re.search(r"^ok +cuda-gdb .*: NVIDIA \(R\).*\d+\.\d+", tool(gpu, "doctor"), re.M)
