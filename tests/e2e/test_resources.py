"""Sharing and selecting GPUs under ctest -j. Only the stand-in driver can offer several GPUs."""
import itertools
import json
import math
from collections import namedtuple

import pytest

# When a case held its GPU memory, and the CUDA_VISIBLE_DEVICES that it saw.
Held = namedtuple("Held", "start end visible")
FOUR = ["LargeA", "LargeB", "SmallA", "SmallB"]
TWINS = {"STANDIN": "twins"}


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
    first = suite.run("-j16")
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
