"""Sharing and selecting GPUs under ctest -j. Only the stand-in driver can offer several GPUs."""
import itertools
import json
import math
import re
from collections import Counter, namedtuple

import pytest

from support import notices

# When a case held its GPU memory, and the CUDA_VISIBLE_DEVICES that it saw.
Held = namedtuple("Held", "start end visible")
FOUR = ["LargeA", "LargeB", "SmallA", "SmallB"]
TWINS = {"STANDIN": "twins"}
NO_CONTEXT = "STANDIN=no_room_for_context"


class Suite:
    """A build tree with some of the subject's Sharing cases."""

    def __init__(self, machine, cases, **folder):
        self.machine = machine
        self.build = machine.ctest_folder([f"Sharing.{case}" for case in cases], **folder)

    def run(self, *arguments, env=None, **settings):
        """Runs ctest, and returns a Held for each case."""
        log = self.machine.tmp / "log"
        log.write_text("")
        hold_ms = 1000 if self.machine.real else 600
        env = {"SUBJECT_LOG": log, "SUBJECT_HOLD_MS": hold_ms} | (env or {})
        self.output = self.machine.call(
            ["ctest", "--test-dir", self.build, *arguments], env=env, **settings
        )
        rows = [line.split() for line in log.read_text().splitlines()]
        return {
            name: Held(int(start), int(end), visible[1:-1]) for name, start, end, visible in rows
        }


def together(a, b):
    return a.start < b.end and b.start < a.end


def any_together(held):
    return any(together(a, b) for a, b in itertools.combinations(held.values(), 2))


@pytest.mark.alone
@pytest.mark.one_queue
def test_two_large_cases_never_run_together(machine):
    suite = Suite(machine, FOUR)
    first = suite.run("-j16", RESOURCES="on")
    assert len(first) == 4 and not any_together(first) and "[gpuharness]" not in suite.output
    for profile in ("off", "on"):
        held = suite.run("-j16", PROFILE=profile)
        assert not together(held["LargeA"], held["LargeB"]) and any_together(held)
        assert {each.visible for each in held.values()} == {
            machine.env.get("CUDA_VISIBLE_DEVICES", "")
        }


def test_the_context_is_counted(machine):
    suite = Suite(machine, ["SmallA"])
    suite.run(PROFILE="on", env={"SUBJECT_HOLD_MS": 0})
    (need,) = suite.build.glob("gpuharness-generated/needs/*")
    devices, allocated, overhead = map(int, need.read_text().split()[1:])
    if machine.real:
        peak_bytes = machine.attempts()[0]["totals"]["peak_device_bytes"]
        assert devices == 1 and allocated == math.ceil(peak_bytes / 2**20)
        assert overhead > 50
    else:
        assert (devices, allocated, overhead) == (1, 100, 500)


def test_a_case_that_has_grown_is_measured_again(standin):
    suite = Suite(standin, ["LargeA", "SmallB"])
    suite.run("-j4")
    assert any_together(suite.run("-j4", env={"SUBJECT_GROWTH": 50}))
    assert not any_together(suite.run("-j4", env={"SUBJECT_GROWTH": 50}))


@pytest.mark.parametrize("visible", [None, "5,3", "GPU-8f6c2a1e-0b,GPU-17d0", "MIG-a1/7/0,MIG-b2"])
def test_cases_spread_over_the_selected_gpus(standin, visible):
    suite = Suite(standin, ["LargeA", "LargeB", "BothGpus", "NoGpu"])
    env = TWINS | {"CUDA_VISIBLE_DEVICES": visible}
    listed = (visible or "0,1").split(",")
    assert {each.visible for each in suite.run("-j4", env=env).values()} == {visible or ""}
    held = suite.run("-j4", env=env, PROFILE="on")
    assert together(held["LargeA"], held["LargeB"])
    assert sorted(held[name].visible for name in ("LargeA", "LargeB")) == sorted(listed)
    assert held["BothGpus"].visible == (visible or "") and not together(
        held["BothGpus"], held["LargeA"]
    )
    assert any(together(held["NoGpu"], held[name]) for name in ("LargeA", "BothGpus"))
    assert held["LargeA"].visible in standin.attempt("Sharing.LargeA")["rerun"]


def test_a_uuid_stays_selected(gpu):
    uuid = gpu.call(["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]).split()[0]
    suite = Suite(gpu, ["SmallA"])
    for _ in range(2):
        held = suite.run("-j2", env={"CUDA_VISIBLE_DEVICES": uuid, "SUBJECT_HOLD_MS": 0})
        assert held["SmallA"].visible == uuid


def test_a_tests_own_selection_is_kept(standin):
    suite = Suite(standin, ["SmallA"], properties="ENVIRONMENT CUDA_VISIBLE_DEVICES=7")
    assert [suite.run("-j2", env=TWINS)["SmallA"].visible for _ in range(2)] == ["7", "7"]


def test_it_can_be_turned_off(standin):
    assert any_together(Suite(standin, FOUR[:2]).run("-j4", RESOURCES="off"))


def test_a_projects_own_resources_are_left_alone(standin):
    spec = {"version": {"major": 1, "minor": 0}, "local": [{"cards": [{"id": "a", "slots": 2}]}]}
    (standin.tmp / "spec.json").write_text(json.dumps(spec))
    given = ["--resource-spec-file", standin.tmp / "spec.json"]
    assert any_together(Suite(standin, FOUR[:2]).run("-j4", *given))
    assert any_together(Suite(standin, FOUR[:2], properties="RESOURCE_GROUPS cards:1").run("-j4"))


def test_the_first_run_is_parallel(machine):
    suite = Suite(machine, ["SmallA", "SmallB"])
    assert any_together(suite.run("-j4", env={"SUBJECT_HOLD_MS": 3000 if machine.real else 1000}))
    assert "[gpuharness]" not in suite.output


class Crowd:
    """Runs some of the subject's Crowded cases beside the one that hogs the GPU's memory."""

    def __init__(self, machine, cases, more=""):
        self.machine = machine
        self.build = machine.ctest_folder([f"Crowded.{c}" for c in ["Hog", *cases]], more=more)

    def run(self, refusals, *arguments, hold_ms=0, code=8, **settings):
        """Hog ends `hold_ms` after that many refusals. Returns CTest's verdict on each test."""
        tmp = self.machine.tmp
        env = {"SUBJECT_RUN": tmp, "SUBJECT_LOG": tmp / "log", "STANDIN_DEVICE": tmp / "device"}
        env |= {"SUBJECT_REFUSALS": refusals, "SUBJECT_HOLD_MS": hold_ms}
        command = ["ctest", "--test-dir", self.build, "-j16", "--output-on-failure", *arguments]
        self.output = self.machine.call(command, env=env, code=code, limit=120, **settings)
        self.summary = "\n".join(notices(self.output.split("Total Test time")[-1]))
        self.runs = Counter((tmp / "runs").read_text().split())
        return dict(re.findall(r"Test +#\d+: (?:Crowded\.)?(\S+) \.+[ *]*(\w+)", self.output))


def properties(case, text):
    return f"set_tests_properties(Crowded.{case} PROPERTIES {text})\n"


def entry(machine, name, cases):
    selected = ":".join(f"Crowded.{case}" for case in cases)
    return f'add_test(NAME {name} COMMAND "{machine.program}" --gtest_filter={selected})\n'


@pytest.mark.alone
@pytest.mark.one_queue
@pytest.mark.parametrize("profile", ["off", "on"])
def test_a_test_that_was_crowded_out_runs_again_alone(machine, profile):
    victims = ["Aborts", "Fails", "Throws"]
    more = properties("Fails", "FAIL_REGULAR_EXPRESSION FAILED")
    crowd = Crowd(machine, [*victims, "Wrong", "TooGreedy", "GreedyOnPurpose"], more)
    verdicts = crowd.run(5, PROFILE=profile)
    assert len(verdicts) == 7
    assert {name for name in verdicts if verdicts[name] != "Passed"} == {"Wrong", "TooGreedy"}
    assert crowd.runs == dict.fromkeys([*victims, "TooGreedy"], 2) | dict(
        Wrong=1, GreedyOnPurpose=1
    )
    assert re.findall(r"Crowded\.(\w+) ran again alone, and passed", crowd.summary) == victims
    assert "Crowded.TooGreedy ran again alone, and failed again" in crowd.summary
    if profile == "on":
        assert "7 cases: 2 failed, 5 passed" in crowd.summary and len(machine.attempts()) == 7


def test_a_test_that_had_the_gpu_to_itself_is_not_run_again(standin):
    crowd = Crowd(standin, ["TooGreedy"], properties("TooGreedy", "DEPENDS Crowded.Hog"))
    (standin.tmp / "refusals").touch()
    assert crowd.run(0) == {"Hog": "Passed", "TooGreedy": "Failed"}
    assert crowd.runs == {"TooGreedy": 1} and crowd.summary == ""


def test_a_test_that_used_no_gpu_last_time_runs_again_too(standin):
    crowd = Crowd(standin, ["Fails"])
    ctest = ["ctest", "--test-dir", crowd.build, "-j2", "-R", "Fails", "-V"]
    key = re.search(r'"gate" "(\w+)"', standin.call(ctest, env={"GTEST_REPEAT": 0}))[1]
    needs = crowd.build / "gpuharness-generated/needs"
    needs.mkdir(exist_ok=True)
    (needs / key).write_text("1 0 0 0\n")
    assert crowd.run(1, code=0)["Fails"] == "Passed" and crowd.runs == {"Fails": 2}


def test_a_refused_context_counts_as_refused_memory(standin):
    crowd = Crowd(standin, ["NoContext"], properties("NoContext", f"ENVIRONMENT {NO_CONTEXT}"))
    assert crowd.run(1)["NoContext"] == "Failed" and crowd.runs == {"NoContext": 2}


def test_a_failure_that_ctest_accepts_is_not_run_again(standin):
    more = properties("TooGreedy", "WILL_FAIL TRUE") + properties("Fails", "SKIP_RETURN_CODE 1")
    more += properties("Throws", "PASS_REGULAR_EXPRESSION bad_alloc")
    crowd = Crowd(standin, ["TooGreedy", "Fails", "Throws"], more)
    assert crowd.run(3, code=0)["Fails"] == "Skipped"
    assert set(crowd.runs.values()) == {1} and crowd.summary == ""


@pytest.mark.short_deadline
def test_waiting_does_not_count_against_a_timeout_but_hanging_does(standin):
    more = properties("Fails", "TIMEOUT 3") + properties("Hangs", "TIMEOUT 3")
    crowd = Crowd(standin, ["Fails", "Hangs"], more)
    verdicts = crowd.run(2, hold_ms=3500)
    assert verdicts == {"Hog": "Passed", "Fails": "Passed", "Hangs": "Subprocess"}
    assert "killed at its timeout of 3" in crowd.output


@pytest.mark.short_deadline
def test_a_test_that_starts_during_a_second_run_waits_for_it(standin):
    # The pause lets the second run begin before the late test does.
    more = "add_test(NAME pause COMMAND sleep 0.3)\n" + entry(standin, "late", ["Fails"])
    more += "set_tests_properties(pause PROPERTIES DEPENDS Crowded.Hog)\n"
    more += "set_tests_properties(late PROPERTIES DEPENDS pause TIMEOUT 2)\n"
    crowd = Crowd(standin, ["Lingers"], more)
    assert set(crowd.run(1, hold_ms=3000, code=0).values()) == {"Passed"}
    assert crowd.runs == {"Lingers": 2, "Fails": 1}


def test_a_batch_runs_only_its_unsettled_cases_again(standin):
    more = entry(standin, "batch", ["Fails", "GreedyOnPurpose"])
    more += entry(standin, "purposeful", ["GreedyOnPurpose", "WrongLater"])
    more += "set_tests_properties(batch PROPERTIES ENVIRONMENT GPUHARNESS_INTERNAL_BATCH=1)\n"
    crowd = Crowd(standin, [], more)
    assert crowd.run(3) == {"Hog": "Passed", "batch": "Passed", "purposeful": "Failed"}
    assert crowd.runs == {"Fails": 2, "GreedyOnPurpose": 2, "WrongLater": 1}


def test_the_gate_changes_nothing_that_ctest_sees(standin):
    def shell(name, script):
        return f'add_test(NAME {name} COMMAND sh -c [=[{script}]=] "{standin.program}" "a;b" "")\n'

    more = shell("words", '[ "$1,$2,$#" = "a;b,,2" ]') + shell("code", "echo said; exit 3")
    more += shell("signal", "kill -SEGV $$") + shell("slow", "sleep 30")
    more += shell("daemon", "(sleep 0.3; echo late) &") + shell("talks", "seq 400000")
    more += f'add_test(NAME missing COMMAND /no/such/launcher "{standin.program}")\n'
    more += "set_tests_properties(slow PROPERTIES TIMEOUT 1)\n"
    more += "set_tests_properties(talks PROPERTIES TIMEOUT 30)\n"
    more += "set_tests_properties(daemon PROPERTIES PASS_REGULAR_EXPRESSION late)\n"
    ctest = ["ctest", "--test-dir", standin.ctest_folder([], more=more), "-j8"]

    def verdicts(**settings):
        output = standin.call([*ctest, "--output-on-failure"], code=8, **settings)
        assert "said" in output
        return dict(re.findall(r"Test +#\d+: (\S+) \.+[ *]*(\D+?) +[\d.]+ sec", output))

    gated = verdicts()
    assert 'gpuharness "gate" ' in standin.call([*ctest, "-V", "-R", "words"])
    assert len(gated) == 7 and gated == verdicts(RESOURCES="off")


def test_a_program_that_starts_cuda_early_is_not_measured_blindly(standin):
    standin.program = standin.subject("standin_early")
    build = standin.ctest_folder(["Early.FailsThenLaunches"])
    ctest = ["ctest", "--test-dir", build, "-j2", "--output-on-failure"]
    assert "may have gone unseen" in standin.call(ctest, code=8)
    assert not list(build.glob("gpuharness-generated/needs/*"))
    assert "may have gone unseen" not in standin.call(ctest, code=8, PROFILE="on")
    assert list(build.glob("gpuharness-generated/needs/*"))
