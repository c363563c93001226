"""GPUHARNESS_SHAKE=bounds, and memory pools."""
import re

import pytest

from support import found, line_of, outcomes


def at(marker, file="shaken_bounds.cu"):
    return f"{file}:{line_of(file, 'line of ' + marker)}"


BUFFER = at("Buffer", "hidden_bugs.cuh")
EXPLAINED = {
    "Page": (
        "out-of-bounds",
        f"launch 2, fill_up_to, at {at('fill_up_to')}, wrote 4 bytes just past the end of the "
        f"768-byte allocation made at {at('BoundsPage')}",
        "by block (1,0,0) thread (92,0,0)",
    ),
    "Slack": (
        "out-of-bounds",
        f"launch 1, fill_up_to, at {at('fill_up_to')}, wrote 4 bytes just past the end of the "
        f"1000-byte allocation made at {at('BoundsSlack')}",
        "by block (2,0,0) thread (50,0,0)",
    ),
    "Far": (
        "out-of-bounds",
        f"400000 bytes past the end of the 256-byte allocation made at {BUFFER}",
    ),
    "Before": ("out-of-bounds", f"{at('store_at')}, wrote 4 bytes just before the 64-byte"),
    "Read": ("out-of-bounds", f"{at('load_from')}, read 4 bytes just past the end"),
    "ReadsSlack": (
        "out-of-bounds",
        f"{at('load_from')}, read 4 bytes just past the end of the 40-",
    ),
    "Freed": ("use-after-free", "read 4 bytes at offset 8 of", f"freed at {at('BoundsFreed')}"),
    "FreedInStream": ("use-after-free", "launch 2, load_from"),
    "Managed": ("out-of-bounds", "fill_up_to", "256-byte managed allocation"),
    "PinnedByHost": ("out-of-bounds", "something wrote 4 bytes", "the host may have"),
    "PinnedFreed": ("use-after-free", "store_at", "at offset 12 of the 64-byte pinned"),
    "Copy": ("out-of-bounds", f"a copy at {at('BoundsCopy')} tried to read 4 bytes just past"),
}


def assert_finding(attempt, rule, *texts):
    assert attempt["status"] == "failed"
    (finding,) = found(attempt, rule)
    for text in texts:
        assert text in "\n".join([finding["message"], *finding.get("details", [])])
    return finding


@pytest.mark.one_queue
@pytest.mark.parametrize("name", EXPLAINED)
def test_a_bad_access_is_named(shaken, name):
    output = shaken.run(f"Bounds{name}.Bug", code=1, SHAKE="bounds")
    assert (
        assert_finding(shaken.attempt(f"Bounds{name}.Bug"), *EXPLAINED[name])["message"] in output
    )


@pytest.mark.debugger
@pytest.mark.one_queue
def test_debug_and_triage_go_by_the_finding(shaken):
    shaken.run("BoundsSlack.Bug", code=1, SHAKE="bounds")
    debug = [shaken.tool, "debug", "BoundsSlack.Bug", "--script", shaken.script("frame\n")]
    assert "fill_up_to: the one that the finding out-of-bounds names" in shaken.call(debug)
    output = shaken.call([shaken.tool, "triage", "BoundsSlack.Bug"])
    assert output.count(EXPLAINED["Slack"][1]) == 1


@pytest.mark.one_queue
def test_each_bug_passes_unshaken_and_fails_only_its_own_case(shaken):
    shaken.run("Bounds*")
    verdicts = outcomes(shaken.run("Bounds*", code=1, SHAKE="bounds", REPLAYS=0))
    assert len(verdicts) == 32
    assert verdicts == {name: "FAILED" if name.endswith("Bug") else "OK" for name in verdicts}


def test_less_alignment_makes_a_short_overrun_fault(shaken):
    shaken.run("BoundsSlack.*", code=1, SHAKE="bounds", ALIGN=4, REPLAYS=0)
    assert shaken.attempt("BoundsSlack.Bug")["fault"]["error"] == "CUDA_ERROR_ILLEGAL_ADDRESS"
    assert shaken.attempts("BoundsSlack.Good") == []


def test_patterns_take_over_past_the_bound(shaken):
    shaken.profile("ManyAllocations.*", code=1, SHAKE="bounds", GUARD_MB=20, REPLAYS=0)
    assert_finding(shaken.attempt("ManyAllocations.Bug"), "out-of-bounds", "just past the end")
    good = shaken.attempt("ManyAllocations.Good")
    assert good["capture"]["notes"][0].startswith(
        "90 device allocations had a pattern but no guard"
    )
    assert good.timed_kernels() == 1
    totals = good["totals"]
    assert (totals["peak_device_bytes"], totals["copies"], totals["memsets"]) == (25600, 0, 0)


def test_a_rule_silences_a_line(shaken):
    rules = f"out-of-bounds=off@{at('fill_up_to')}"
    output = shaken.run("BoundsSlack.Bug:BoundsBefore.Bug", code=1, SHAKE="bounds", RULES=rules)
    assert outcomes(output) == {"BoundsSlack.Bug": "OK", "BoundsBefore.Bug": "FAILED"}


def test_a_refused_launch_is_a_finding(shaken):
    output = shaken.run("RefusedLaunch.*", SHAKE="all")
    (line,) = [line for line in output.splitlines() if "[refused-launch]" in line]
    assert f"{at('RefusedLaunch')}: store_at: launch 1 with grid (1,1,1), block (2048,1,1)" in line


@pytest.mark.parametrize(
    "case, setting",
    [
        ("ATexture", "GUARD_MB=0"),
        ("AnotherProcess", "GUARD_MB=0"),
        ("AMatcher", "SHAKE=bounds,memory,streams"),
    ],
)
def test_a_case_that_shaking_would_break_runs_with_less(shaken, case, setting):
    cases = f"BoundsCopy.Bug:Restarts.For{case}:MemoryNew.Bug"
    output = shaken.profile(cases, "--gtest_output=xml:all.xml", code=1, SHAKE="all", REPLAYS=0)
    assert output.count(f"going on in a fresh process with GPUHARNESS_{setting}, because") == 1
    statuses = [attempt["status"] for attempt in shaken.attempts()]
    assert statuses == ["failed", "passed", "failed"]
    assert re.search('<testsuites tests="3" failures="2"', (shaken.tmp / "all.xml").read_text())
    assert setting in " ".join(shaken.attempt(f"Restarts.For{case}")["capture"]["notes"])


def test_the_hook_opens_a_pool(shaken):
    shaken.run("HookedPool.*", SHAKE="bounds", POOLS="on")
    shaken.run("HookedPool.*", code=1, SHAKE="bounds", REPLAYS=0)
    assert_finding(shaken.attempt("HookedPool.Bug"), "out-of-bounds", "40-byte allocation")
    shaken.profile("HookedPool.Good", POOLS="no")
    assert shaken.attempt("HookedPool.Good")["totals"]["peak_device_bytes"] == 40


def test_known_pools_are_turned_off_unless_the_user_has_chosen(standin):
    standin.program = standin.subject("shaken")
    output = standin.run("PoolSwitches.*", SHAKE="bounds", env={"GTEST_CUDF_RMM_MODE": "async"})
    assert "CACHING=1\nGTEST_CUDF_RMM_MODE=async\nXLA_PYTHON_CLIENT_ALLOCATOR=platform\n" in output
    assert "CACHING=\n" in standin.run("PoolSwitches.*", SHAKE="on")
    assert "CACHING=1\n" in standin.call([standin.tool, "run", "--", "env"], SHAKE="bounds")


@pytest.mark.one_queue
def test_an_annotated_pool_is_guarded_poisoned_and_counted(shaken):
    shaken.run("Annotated*")
    output = shaken.profile("Annotated*", code=1, SHAKE="bounds,memory", RULES="leak=fail")
    store = at("store_in_pool", "shaken_pools.cu")
    assert_finding(shaken.attempt("AnnotatedOverrun.Bug"), "out-of-bounds", store, "the 40-byte")
    assert_finding(shaken.attempt("AnnotatedFreed.Bug"), "use-after-free", store, "at offset 20")
    assert_finding(shaken.attempt("AnnotatedStale.Bug"), "uninitialized-read", "the 40 bytes")
    assert assert_finding(shaken.attempt("AnnotatedLeak.Bug"), "leak")["bytes"] == 123
    assert shaken.attempt("AnnotatedOverrun.Bug")["totals"]["peak_device_bytes"] == 40
    assert not re.search(r"FAILED.*Good", output)
