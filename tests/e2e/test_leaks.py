"""Memory that is never freed is noted, and a replay that was asked for tells whether it leaks."""
import xml.etree.ElementTree as xml
from collections import Counter

import pytest

from support import line_of, notices

pytestmark = pytest.mark.one_queue

EVERYDAY = "Early.*:Folder.*:Leaks.*:Keeps.*:TornDown.*"
LEAKS = {"Leaks.BesideAWorkspace": 64, "Leaks.Too": 32, "Leaks.BesideTheVendorsMemory": 16}
LASTING = {
    "Folder.MakesAWorkspace": 4096,
    "Keeps.ACacheThatItReplaces": 256,
    "Keeps.MemoryForALaterCase": 2048,
}


def use_subject(machine):
    machine.program = machine.subject("gpu_leaks" if machine.real else "standin_leaks")
    del machine.env["GPUHARNESS_RULES"]
    return machine


def runs(machine):
    return Counter((machine.tmp / "ran").read_text().split())


def leak_findings(attempt):
    return [finding for finding in attempt["findings"] if finding["rule"] == "leak"]


def leaks(machine, confirmed):
    return {
        attempt["name"]: finding["bytes"]
        for attempt in machine.attempts()
        for finding in leak_findings(attempt)
        if finding["confirmed"] is confirmed
    }


def failed(machine):
    return [attempt["name"] for attempt in machine.attempts() if attempt["status"] != "passed"]


def assert_placed_at_its_call(machine):
    (finding,) = leak_findings(machine.attempt("Leaks.BesideAWorkspace"))
    assert finding["file"].endswith("leak_cases.cpp")
    assert finding["line"] == line_of("leak_cases.cpp", "line of the leak")


def test_by_default_nothing_is_run_again_or_printed(machine):
    assert notices(use_subject(machine).profile(EVERYDAY)) == []
    assert set(runs(machine).values()) == {1} and failed(machine) == []
    assert (leaks(machine, False), leaks(machine, True)) == (LEAKS | LASTING, {})
    assert "never freed" in leak_findings(machine.attempt("Leaks.Too"))[0]["message"]
    assert_placed_at_its_call(machine)


def test_one_announced_replay_follows_the_program(machine):
    output = use_subject(machine).profile(EVERYDAY, RULES="leak=warn")
    announcement, *findings = notices(output)
    assert "replaying 6 cases twice" in announcement and len(findings) == len(LEAKS)
    assert output.index("[  PASSED  ]") < output.index(announcement)
    assert {name for name, count in runs(machine).items() if count > 1} == set(LEAKS | LASTING)
    assert max(runs(machine).values()) == 3 and failed(machine) == []
    assert (leaks(machine, False), leaks(machine, True)) == ({}, LEAKS)
    assert_placed_at_its_call(machine)


def test_a_reset_frees_memory(machine):
    use_subject(machine).profile("Leaks.Too:Resets.*")
    assert leaks(machine, False) == {"Resets.AndThenAllocates": 8}
    assert len(notices(machine.profile("Resets.*", RULES="leak=fail"))) == 1


def test_fail_marks_the_case_everywhere(standin):
    rules = "leak=fail@standin_leaks:Leaks.*,leak=off@*.Too,leak=note@*Vendors*"
    output = use_subject(standin).profile(
        EVERYDAY, "--gtest_output=xml:own.xml", code=1, RULES=rules
    )
    assert "[  FAILED  ] Leaks.BesideAWorkspace" in output
    assert failed(standin) == ["Leaks.BesideAWorkspace"]
    assert [name for name, count in runs(standin).items() if count > 1] == failed(standin)
    assert leaks(standin, True) == {"Leaks.BesideAWorkspace": 64}
    assert leaks(standin, False) == LASTING | {"Leaks.BesideTheVendorsMemory": 16}
    standin.call([standin.tool, "report", "--junit", "report.xml"])
    for file in ("own.xml", "report.xml"):
        cases = list(xml.parse(standin.tmp / file).iter("testcase"))
        (failure,) = [failure for case in cases for failure in case.iter("failure")]
        assert "64 bytes" in failure.get("message") and len(cases) == len(runs(standin))


def test_repeats_share_one_replay(standin):
    arguments = ["--gtest_repeat=3", "--gtest_shuffle"]
    output = use_subject(standin).profile(
        "Leaks.Too:Folder.*", *arguments, code=1, RULES="all=fail"
    )
    assert failed(standin) == ["Leaks.Too"] * 3 and runs(standin)["Leaks.Too"] == 5
    assert [sum(word in line for line in notices(output)) for word in ("replaying", "[leak]")] == [
        1,
        1,
    ]


@pytest.mark.parametrize("action", ["note", "warn"])
def test_a_resumed_run(standin, action):
    cases = "Leaks.Too:Trouble.Aborts:Trouble.LeaksAfterThat"
    output = use_subject(standin).profile(cases, code=1, RULES=f"leak={action}")
    assert runs(standin)["Trouble.Aborts"] == 1
    if action == "warn":
        assert leaks(standin, True) == {"Leaks.Too": 32, "Trouble.LeaksAfterThat": 24}
        assert output.count("replaying") == 1
    else:
        # The tear-down of the first process never had its turn.
        assert leaks(standin, False) == {"Trouble.LeaksAfterThat": 24}
        assert "normal end" in standin.attempt("Leaks.Too")["capture"]["notes"][0]


@pytest.mark.parametrize("replays, why", [("on", "did not pass"), ("off", "GPUHARNESS_REPLAYS")])
def test_what_is_not_confirmed_fails_nothing(standin, replays, why):
    output = use_subject(standin).profile("*.PassesOnlyOnce", RULES="leak=fail", REPLAYS=replays)
    assert "not checked for leaks" in notices(output)[-1] and why in notices(output)[-1]
    assert leaks(standin, False) == {"Trouble.PassesOnlyOnce": 48}
    assert why in standin.attempt("Trouble.PassesOnlyOnce")["capture"]["notes"][0]


def test_under_ctest_workspaces_use_up_no_quota(standin):
    folder = use_subject(standin).ctest_folder(["Folder.*", "Leaks.Too"], "TIMEOUT 60")
    command = ["ctest", "--test-dir", folder]
    output = standin.call(command, code=8, PROFILE="on", RULES="leak=fail", REPLAYS=1)
    assert "Leaks.Too (Failed)" in output and "1 tests failed out of 2" in output
