"""Each rule, matcher and shake catches its planted bug, and is silent on the correct twin."""
import re

import pytest

from support import found, line_of, notices, outcomes

RULES = (
    "leak work-still-running unhandled-error pageable-async-copy default-stream "
    "allocation-in-loop sync-in-loop tiny-copies idle-gap local-memory small-grid"
).split()
MATCHERS = (
    "Launches NoSync HiddenSync Copies CopiedBytes NoAllocation PeakMemory OnlyOnStream".split()
)


@pytest.fixture
def bugs(gpu):
    gpu.program = gpu.subject("hidden_bugs")
    del gpu.env["GPUHARNESS_RULES"]
    return gpu


def suite_of(rule):
    return "Rule" + rule.title().replace("-", "")


@pytest.mark.parametrize("detail", ["timeline", "full"])
def test_each_rule(bugs, detail):
    output = bugs.profile("Rule*", DETAIL=detail, RULES="leak=warn")
    for rule in RULES:
        (finding,) = found(bugs.attempt(f"{suite_of(rule)}.Bug"), rule)
        assert finding["file"].endswith("hidden_bugs.cu") and "; " in finding["message"]
        if detail == "full" or rule in ("leak", "unhandled-error"):
            assert finding["line"] == line_of("hidden_bugs.cu", f"line of {rule}"), rule
        assert found(bugs.attempt(f"{suite_of(rule)}.Good"), rule) == []
    assert found(bugs.attempt("RuleLeak.Bug"), "leak")[0]["bytes"] == 12345
    assert sorted(re.findall(r"\[([a-z-]+)\]$", output, re.M)) == sorted(RULES[:3])


@pytest.mark.parametrize("cases", ["RuleLeak.Good*", "Earlier.Passes:RuleLeak.Good"])
def test_lazy_workspace_is_no_leak(bugs, cases):
    (announcement,) = notices(bugs.profile(cases, RULES="leak=fail"))
    assert "replaying" in announcement
    for attempt in bugs.attempts():
        assert found(attempt, "leak") == attempt["capture"]["notes"] == []


def test_rules_silence_and_fail(bugs):
    (bugs.tmp / "rules").write_text(
        "advice=warn\nleak=fail@hidden_bugs:RuleLeak.*\nsmall-grid=fail\n"
    )
    cases = "RuleLeak.Bug:RuleSmallGrid.Bug:RuleSyncInLoop.Bug"
    output = bugs.profile(cases, code=1, RULES_FILE="rules", RULES="small-grid=off@RuleSmall*")
    assert list(outcomes(output).values()) == ["OK", "OK", "OK"]
    assert "[  FAILED  ] RuleLeak.Bug" in output
    assert (
        "[sync-in-loop]" in output and found(bugs.attempt("RuleSmallGrid.Bug"), "small-grid") == []
    )
    assert bugs.attempt("RuleLeak.Bug")["status"] == "failed"


def test_a_rule_can_fail_a_case(standin):
    output = standin.profile(
        "Counted.Two*:Counted.Three*",
        code=1,
        RULES="work-still-running=fail@*Two*",
        env={"STANDIN": "slow_wait"},
    )
    assert outcomes(output) == {"Counted.ThreeWaited": "OK", "Counted.TwoNeverWaited": "FAILED"}


def test_full_detail_has_stacks_and_arguments(bugs):
    bugs.profile("FirstNan.Good", DETAIL="full")
    attempt = bugs.attempt("FirstNan.Good")
    first, _, third, _ = (kernel["args"]["arguments"] for kernel in attempt.events("kernel"))
    assert first[0].startswith("0x") and (first[1], third[2]) == ("-1", "0.5")
    launch = next(call for call in attempt.events("cuda_runtime") if "Launch" in call["name"])
    assert launch["args"]["stack"][0].endswith(
        f":{line_of('hidden_bugs.cu', 'if it were a float')}"
    )


@pytest.mark.parametrize("profile", ["off", "on"])
def test_each_matcher(bugs, profile):
    output = bugs.run("Match*", code=1, PROFILE=profile)
    expected = {
        f"Match{name}.{twin}": "FAILED" if twin == "Bug" else "OK"
        for name in MATCHERS
        for twin in ("Bug", "Good")
    }
    assert outcomes(output) == expected
    for name in MATCHERS:
        line = line_of("hidden_bugs.cu", f"line of Match{name}")
        assert re.search(rf"^    .* at \S*hidden_bugs.cu:{line}\b", output, re.M), name


@pytest.mark.parametrize("profile", ["off", "on"])
def test_regions_nest_and_leave_the_trace_whole(machine, profile):
    machine.run("Region.Sees*:Region.Negated", PROFILE=profile)
    if profile == "on":
        machine.run("Region.Sees*", PROFILE="on", DETAIL="launches", DIR=machine.tmp / "other")
        assert machine.kernel_counts() == {"Region.SeesOnlyItsOwn": 6, "Region.Negated": 0}


@pytest.mark.parametrize(
    "env, cause",
    [
        ({"NSYS_PROFILING_SESSION_ID": 1}, "Nsight Systems"),
        ({"GPUHARNESS_CUPTI": "/nowhere"}, "CUPTI could not be loaded"),
        ({"GPUHARNESS_USE_CUPTI": "off"}, "turned off"),
        ({"STANDIN": "silent"}, "CUPTI reports no calls"),
    ],
    ids=["rival", "missing", "opt_out", "silent"],
)
def test_impossible_capture_never_passes(standin, env, cause):
    assert re.search(
        f"capture is impossible: .*{cause}", standin.run("Region.Negated", code=1, env=env)
    )


@pytest.mark.debugger
def test_failed_matcher_arms_the_debugger(machine):
    assert "value=92\n" in machine.run("Region.Fails*", code=1, DEBUG_SCRIPT=machine.script())


@pytest.mark.parametrize(
    "shake, suites",
    [("streams", "Kernels Copies"), ("memory", "Memory Pool")],
    ids=["streams", "memory"],
)
def test_shaking(bugs, shake, suites):
    planted = [f"Shake{suite}.Bug" for suite in suites.split()]
    bugs.run(":".join(planted))
    runs = [
        bugs.run(":".join([*planted, "Shake*.Good"]), code=None, SHAKE=shake, SEED=seed, REPLAYS=0)
        for seed in range(10)
    ]
    failures = [name for run in runs for name, verdict in outcomes(run).items() if verdict != "OK"]
    print({name: failures.count(name) for name in planted})
    assert set(failures) == set(planted) and all(failures.count(name) >= 9 for name in planted)


def test_shaken_failure_prints_a_seed_that_repeats_it(bugs):
    output = bugs.profile("ShakeKernels.Bug:ShakePool.Good", code=1, SHAKE="streams, memory")
    seed = re.search(r"GPUHARNESS_SEED=(\d+) repeats it", output)[1]
    attempt = bugs.attempt("ShakeKernels.Bug")
    assert attempt.timed_kernels() == 2 and attempt["totals"]["memsets"] == 2
    assert bugs.attempt("ShakePool.Good")["totals"]["memsets"] == 2
    assert f"GPUHARNESS_SEED={seed}" in attempt["rerun"]
    bugs.call(["sh", "-c", attempt["rerun"]], code=1)


@pytest.mark.debugger
@pytest.mark.one_queue
def test_first_nan(bugs):
    bugs.profile("FirstNan.*", code=1)
    output = bugs.call([bugs.tool, "triage", "FirstNan.Bug"], SCAN_MB=1)
    (finding,) = found(bugs.attempt("FirstNan.Bug"), "first-nan")
    assert finding["launch"] == 3 and finding["kernel"].startswith("void divide_kernel<double>")
    assert "a NaN to element 7 of argument 2 (double*" in finding["message"]
    assert "launch 2 changed a buffer whose element type is unknown" in output
    assert "launch 3 reaches more than GPUHARNESS_SCAN_MB=1" in output
    stop = bugs.call([bugs.tool, "debug", "FirstNan.Bug", "--script", bugs.script("frame\n")])
    assert re.search(r"stopped in launch 3 .*first-nan.*#0 .*divide_kernel", stop, re.S)


@pytest.mark.one_queue
def test_first_divergence(bugs):
    bugs.profile("FirstDivergence.*", "--gtest_repeat=2", code=1)
    assert "no launch was seen to write a NaN" in bugs.call(
        [bugs.tool, "triage", "FirstDivergence.Flaky"]
    )
    (finding,) = found(bugs.attempts("FirstDivergence.Flaky")[0], "first-divergence")
    assert finding["launch"] == 3
