"""`gpuharness triage --against` finds the first launch whose output differs from a good build's."""
import shutil

from support import line_of


def build_of(machine, kind):
    return machine.subject(f"{'gpu' if machine.real else 'standin'}_{kind}_build")


def record(machine, case, code=1):
    machine.program = build_of(machine, "planted")
    machine.profile(f"Builds.{case}", code=code, REPLAYS="off")


def triage(machine, case, *options, against=None, code=0, **settings):
    against = build_of(machine, "good") if against is None else against
    command = [machine.tool, "triage", f"Builds.{case}", "--against", against, *options]
    return machine.call(command, code=code, **settings)


def differences(machine, case):
    findings = machine.attempt(f"Builds.{case}")["findings"]
    return [finding for finding in findings if finding["rule"] == "first-difference"]


def compare(machine, case, **settings):
    """Gives the one finding, and the command's output."""
    record(machine, case)
    output = triage(machine, case, **settings)
    (finding,) = differences(machine, case)
    assert finding["message"] in output
    return finding, output


def assert_store(machine, finding, kernel, thread):
    assert finding["kernel"].startswith(kernel + "(")
    if machine.real:
        assert finding["line"] == line_of("two_builds.cu", f"store of {kernel}")
        assert (finding["block"], finding["thread"]) == (
            f"({thread // 256},0,0)",
            f"({thread % 256},0,0)",
        )


def test_verdict_of_a_comparison_kernel(machine):
    finding, _ = compare(machine, "ComparisonKernel")
    assert (finding["launch"], finding["element"]) == (2, 1031)
    assert "argument 2 is 3094, but 3093 in the good build" in finding["message"]
    assert "argument 4 is 1031, but -1 in the good build" in finding["details"]
    assert_store(machine, finding, "triple", 1031)


def test_sum_after_a_difference_within_the_tolerance(machine):
    finding, output = compare(machine, "SumAfterRounding")
    assert (finding["launch"], finding["element"]) == (2, 800)
    assert "is 400.25, but 400.5 in the good build" in finding["message"]
    assert "launch 1: passed over floating-point differences within the tolerance" in output
    assert_store(machine, finding, "clamp", 800)
    triage(machine, "SumAfterRounding", "--tolerance", "0")
    (strict,) = differences(machine, "SumAfterRounding")
    assert (strict["launch"], strict["element"]) == (1, 0)


def test_elements_left_out(standin):
    finding, _ = compare(standin, "SkippedTail")
    assert (finding["launch"], finding["element"]) == (2, 4000)
    assert "stays 0, but becomes 12000 in the good build" in finding["message"]
    assert "96 elements of that buffer differ" in finding["details"]


def test_varying_order_is_not_blamed(machine):
    finding, output = compare(machine, "VaryingOrderFirst")
    assert finding["launch"] == 2
    assert "launch 1: passed over output that varies between replays" in output


def test_wrong_value_in_varying_order(machine):
    finding, _ = compare(machine, "WrongValueInVaryingOrder")
    assert finding["launch"] == 1 and " is -5, " in finding["message"]
    assert "thread" not in finding


def test_pointers_are_followed_and_not_blamed(machine):
    finding, output = compare(machine, "Pointers")
    assert (finding["launch"], finding["element"]) == (2, 401)
    assert "passed over" not in output
    assert_store(machine, finding, "fill_rows", 50)


def test_input_that_differs_is_named(standin):
    finding, _ = compare(standin, "WrongUpload")
    assert (finding["launch"], finding["element"]) == (1, 12)
    assert any("argument 1 was already 112, but 12" in line for line in finding["details"])


def test_other_kernels_are_named(standin):
    finding, _ = compare(standin, "MissingLaunch")
    assert finding["launch"] == 1
    assert any("makes its launch 1, count_up, before" in line for line in finding["details"])


def test_many_launches(machine):
    finding, _ = compare(machine, "ManyLaunches")
    assert (finding["launch"], finding["element"]) == (17001, 0)
    assert "is 17002, but 17001 in the good build" in finding["message"]


def test_more_output_than_one_log_holds(standin):
    finding, output = compare(standin, "MuchOutput", SCAN_MB="1")
    assert finding["launch"] == 27 and "not compared" not in output


def test_integer_among_rounded_floats_in_structs(gpu):
    finding, _ = compare(gpu, "Structs")
    assert "at byte 0 of element 900 of bodies in argument 1 is -1, but 900" in finding["message"]


def test_graph_into_pinned_memory(gpu):
    finding, _ = compare(gpu, "GraphIntoPinnedMemory")
    assert (finding["launch"], finding["element"]) == (2, 300)


def test_failure_on_the_host_blames_no_launch(standin):
    record(standin, "HostOnly")
    assert "no output differs in the 1 launch before" in triage(standin, "HostOnly", code=1)
    assert differences(standin, "HostOnly") == []


def test_builds_that_do_not_fail_and_pass(standin):
    record(standin, "FailsInBoth")
    assert "standin_good_build too, at " in triage(standin, "FailsInBoth", code=2)
    other = standin.subject("standin_device_arrays")
    assert "did not reach the case" in triage(standin, "FailsInBoth", against=other, code=2)
    record(standin, "PassesInBoth", code=0)
    assert "nothing to compare" in triage(standin, "PassesInBoth", code=1)


def test_relative_path_with_special_characters(standin):
    name = "good $(build) 'one'"
    shutil.copy(build_of(standin, "good"), standin.tmp / name)
    record(standin, "ComparisonKernel")
    assert "launch 2, triple, is the first" in triage(
        standin, "ComparisonKernel", against=f"./{name}"
    )


def test_bad_options(standin):
    record(standin, "HostOnly")
    for program in ("./missing", ""):
        assert "cannot be run" in triage(standin, "HostOnly", against=program, code=2)
    for tolerance in ("-1", "nan", "5"):
        output = triage(standin, "HostOnly", f"--tolerance={tolerance}", code=2)
        assert "--tolerance must be a fraction" in output
    alone = [standin.tool, "triage", "Builds.HostOnly", "--tolerance", "0.1"]
    assert "requires --against" in standin.call(alone, code=2)


def test_launches_that_may_not_correspond_are_flagged(standin):
    finding, _ = compare(standin, "OneOfSeveralLaunchesIsMissing")
    assert "may not correspond" in " ".join(finding["details"])
