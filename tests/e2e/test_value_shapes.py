"""The search for a rejected element and its launch, on the stand-in machine."""
import json
import re

import pytest

from support import SOURCE, line_of

FILE = "value_shapes.cpp"


@pytest.fixture
def shapes(standin):
    standin.program = standin.subject("value_shapes")
    standin.env["GPUHARNESS_REPLAYS"] = "100"
    return standin


def explanations(attempt):
    return [f for f in attempt["findings"] if f["rule"] in ("wrong-value", "never-written")]


def explained(machine, case):
    machine.profile(case, code=1)
    (finding,) = explanations(machine.attempt(case))
    return finding


def test_each_kind_of_assertion(shapes):
    shapes.profile("Ramp.*", code=1)
    found = {attempt["name"]: explanations(attempt) for attempt in shapes.attempts()}
    assert len(found) == 10
    for name, (finding,) in found.items():
        assert (finding["element"], finding["launch"]) == (1031, 2), name
        assert f"(from {FILE}:{line_of(FILE, '// allocation of out')})" in finding["message"]
        assert "line and thread are not known" in finding["details"][1] and "thread" not in finding
    starts = {name: finding["message"].partition(":")[0] for name, (finding,) in found.items()}
    assert starts["Ramp.Vectors"] == starts["Ramp.Elements"] == "Expected 3093, got 3094"
    assert starts["Ramp.Float"] == "Expected 103.1, got 103.15"
    assert starts["Ramp.Less"] == "Expected a value < 4125, got 4126"
    schema = json.loads((SOURCE / "docs/result.schema.json").read_text())
    pytest.importorskip("jsonschema").validate(shapes.attempt("Ramp.Int"), schema)


HISTORIES = [
    ("Zero.AmongZeros", "wrong-value", 2, 777, "Expected 1, got 0"),
    ("Zero.SkippedTail", "never-written", 1, 1792, "left out elements 1792 to 1999"),
    ("Zero.SkippedAfterFill", "never-written", 2, 1792, "filled by launch 1"),
    ("Moved.ByCopiesAndKernel", "wrong-value", 1, 1031, "copied 4 times.*to element 1000 "),
    ("Moved.FromWrongPlace", "wrong-value", 2, 10, "element 16 .*element 15 has the expected"),
    ("Zero.SkippedInPlace", "never-written", 1, 1792, "the copy at .*elements 1792 to 1999"),
    ("Other.CrossChecked", "wrong-value", 1, 0, "Expected 100, got 99"),
    ("Other.ManagedReference", "wrong-value", 2, 1031, "Expected 3093, got 3094"),
    ("Moved.OnlySeemingly", "wrong-value", 2, 10, "Expected 33, got 30"),
    ("Zero.ComputedEverywhere", "wrong-value", 1, 12, "Expected 1, got 0"),
    ("Other.Threads", "wrong-value", 1, 1031, "several host threads"),
    ("Other.Managed", "wrong-value", 1, 1031, "got 3094(?!.*copied)"),
    ("Other.Count", "wrong-value", 1, 0, "Expected 100, got 99.*--against"),
    ("Other.Flag", "wrong-value", 2, 0, "Expected true, got false"),
]


@pytest.mark.parametrize(
    "case, rule, launch, element, text", HISTORIES, ids=[row[0] for row in HISTORIES]
)
def test_history(shapes, case, rule, launch, element, text):
    finding = explained(shapes, case)
    assert (finding["rule"], finding["launch"], finding["element"]) == (rule, launch, element)
    assert re.search(text, " ".join([finding["message"], *finding["details"]]))


def test_neither_of_two_device_results_is_called_expected(shapes):
    shapes.profile("Other.BothSides", code=1)
    left, right = explanations(shapes.attempt("Other.BothSides"))
    assert left["message"].startswith("The left side was 3093") and left["launch"] == 1
    assert right["message"].startswith("The right side was 3094") and right["launch"] == 3


def test_other_failures_blame_no_kernel(shapes):
    shapes.profile("Unrelated.*", code=1)
    for attempt in shapes.attempts():
        assert explanations(attempt) == [], attempt["name"]
        assert "was not traced to a kernel" in attempt["capture"]["notes"][-1]
    assert "did not recur" in shapes.attempt("Unrelated.OnlyOnce")["capture"]["notes"][-1]


def test_replays_follow_the_last_case_and_are_limited(shapes):
    output = shapes.profile("Ramp.Int:Ramp.Short:Ramp.Float", "--gtest_repeat=2", code=1, REPLAYS=1)
    after = output.rpartition("FAILED TESTS")[2]
    assert output.count("] replaying ") == after.count("] replaying Ramp.Int ") == 1
    assert re.search(r"Ramp.Short: .*GPUHARNESS_REPLAYS allows no more.* triage ", after)


@pytest.mark.parametrize("settings", [{"PROFILE": "on", "REPLAYS": 0}, {"HANG_SECONDS": 30}])
def test_no_replay_unless_profiling_allows_it(shapes, settings):
    assert "] replaying" not in shapes.run("Ramp.Int", code=1, **settings)


def test_triage_explains_on_demand(shapes):
    shapes.profile("Ramp.Int", code=1, REPLAYS=0)
    for _ in range(2):
        output = shapes.call([shapes.tool, "triage", "Ramp.Int"])
        assert re.search("finding the element.*finding the store.*got 3094: element", output, re.S)
        assert len(explanations(shapes.attempt("Ramp.Int"))) == 1


def test_doctor_checks_the_sanitizer_api(machine):
    output = machine.call([machine.tool, "doctor"])
    wanted = "ok +Sanitizer API .*saw which thread" if machine.real else "missing +San.*\n +remedy"
    assert re.search(f"^{wanted}", output, re.M)
