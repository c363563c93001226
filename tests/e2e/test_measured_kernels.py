"""Line counts, coverage, hardware counters and `gpuharness profile`, on a real GPU."""
import json
import re

import pytest

from support import line_of


def marked(marker, file="measured_lines.cu"):
    return line_of(file, "line of " + marker)


def instructions_by_symbol(attempt):
    lines = json.loads((attempt.folder / "lines.json").read_text())
    column = lines["columns"].index("instructions")
    return {
        function["symbol"]: sum(sum(row[column : column + 1]) for row in function["rows"])
        for function in lines["functions"]
    }


def hits_in(lcov, file):
    (record,) = [each for each in lcov.split("end_of_record") if f"/{file}\n" in each]
    return {int(line): int(hits) for line, hits in re.findall(r"^DA:(\d+),(\d+)", record, re.M)}


def test_planted_waste_is_put_at_its_line(measured):
    measured.run("Strided.*:Banks.*:Diverges.*", DETAIL="lines")
    call = marked("gather's read")
    for suite, rule, line, texts in [
        ("Strided", "uncoalesced", "element_at", [f"lines.cu:{call}", "8.0 times the ideal"]),
        ("Banks", "bank-conflicts", "sum_columns", ["32.0 times the ideal"]),
        ("Diverges", "divergence", "two_paths", ["splits a warp 131,072 times"]),
    ]:
        (finding,) = measured.attempt(f"{suite}.Bug")["findings"]
        assert (finding["rule"], finding["line"]) == (rule, marked(line))
        assert all(text in finding["message"] for text in texts)
        good = measured.attempt(f"{suite}.Good")
        assert good["capture"]["complete"] and not good["findings"]
    shown = measured.call([measured.tool, "show", "Banks.Bug"])
    assert f"  measured_lines.cu:{marked('sum_columns')}: 100% of the shared accesses" in shown


def test_coverage_finds_what_never_ran(measured):
    def lcov_of(*folders):
        measured.call([measured.tool, "coverage", *folders, "--lcov", "out.info"])
        return (measured.tmp / "out.info").read_text()

    measured.run("Untested.Bug:Other.Library", DETAIL="lines", DIR="first")
    lcov = lcov_of("first")
    hits = hits_in(lcov, "measured_lines.cu")
    assert hits[marked("clamp_negative's test")] == hits[marked("clamp_negative's end")] == 256
    assert hits[marked("clamp_negative's branch")] == hits[marked("never_launched")] == 0
    in_library = hits_in(lcov, "measured_library.cu")
    assert in_library[marked("unused_in_library", "measured_library.cu")] == 0
    assert "FNDA:256,_Z14clamp_negativeIi" in lcov and "FNDA:0,_Z14clamp_negativeId" in lcov
    assert "/cub/" not in lcov
    assert "warning" not in measured.call([measured.tool, "coverage", "first"])

    measured.run("Untested.Good", DETAIL="lines", DIR="second")
    merged = hits_in(lcov_of("first", "second"), "measured_lines.cu")
    assert merged[marked("clamp_negative's branch")] > 0
    assert merged[marked("clamp_negative's end")] == 512


def test_counts_belong_to_their_own_scope(measured):
    measured.run("Other.*:WithSetUp.*-Other.Matcher", DETAIL="lines")
    symbol = "_Z14set_in_libraryPi"
    once = instructions_by_symbol(measured.attempt("Other.Library"))[symbol]
    assert once > 0
    for case, launches in [("Other.ResetsItsDevice", 2), ("WithSetUp.Library", 3)]:
        assert instructions_by_symbol(measured.attempt(case)) == {symbol: launches * once}
    (in_graph,) = instructions_by_symbol(measured.attempt("Other.Graph")).values()
    assert in_graph > 0 and in_graph % 5 == 0
    (setup,) = measured.attempts("WithSetUp (set-up)", file="setup.json")
    assert list(instructions_by_symbol(setup)) == ["_Z6gatherPKfPfi"]
    listed = measured.call([measured.tool, "kernels"])
    assert "only_in_graph(int*): run by a graph in Other.Graph" in listed
    assert "unused_in_library(int*): never launched" in listed


def test_kernels_of_one_module_keep_their_own_counts(measured):
    alone = ["Strided.Bug", "Banks.Bug", "Diverges.Bug"]
    measured.run(":".join([*alone, "Other.KernelsOfOneModule"]), DETAIL="lines")
    expected = {}
    for case in alone:
        expected |= instructions_by_symbol(measured.attempt(case))
    together = measured.attempt("Other.KernelsOfOneModule")
    assert len(expected) == 3 and instructions_by_symbol(together) == expected
    assert together["capture"]["complete"] and len(together["findings"]) == 3


@pytest.fixture(params=["", "_unoptimised", "_relocatable"], ids=["lineinfo", "G", "rdc"])
def calls(gpu, request):
    gpu.program = gpu.subject("measured_calls" + request.param)
    return gpu


def test_a_function_that_two_kernels_call_is_counted(calls):
    for cases in ("Calls.*", "Calls.AfterALibrary", "Calls.InAGraph", "Prepared.Graph"):
        calls.results = calls.tmp / f"results of {cases}"
        calls.run(cases, DETAIL="lines", DIR=calls.results)
        attempts = calls.attempts()
        assert all(attempt["capture"]["complete"] for attempt in attempts)
        output = calls.call([calls.tool, "coverage", calls.results, "--lcov", "out.info"])
        hits = hits_in((calls.tmp / "out.info").read_text(), "measured_calls.cu")
        assert hits[marked("add_to's end", "measured_calls.cu")] == 3 * 32 * len(attempts)
        assert hits[marked("add_to's branch", "measured_calls.cu")] == 0
        in_library = hits_in((calls.tmp / "out.info").read_text(), "measured_library.cu")
        assert max(in_library.values()) == (0 if cases.endswith("Graph") else 2)
        assert "warning" not in output


def test_a_first_launch_does_not_end_a_capture(calls):
    calls.run("Capture.*:Prepared.*", DETAIL="lines")
    reason = calls.attempt("Capture.BesideALaunch")["capture"]["reason"]
    assert reason == "kernels may have gone uncounted while a stream was being captured"
    assert instructions_by_symbol(calls.attempt("Prepared.Graph"))["_Z9add_twicePii"] > 0


@pytest.mark.alone
def test_profile_shows_device_functions_beside_their_kernels(gpu):
    gpu.program = gpu.subject("measured_calls_relocatable")
    gpu.profile("Calls.Directly")
    output = gpu.call([gpu.tool, "profile", "Calls.Directly"])
    assert re.search(r"leave out 1 device function .*\n.*add_to.*\n  measured_calls.cu:", output)


def test_a_graph_that_cannot_be_counted_is_a_gap(measured):
    measured.run("ForTheDevice.Graph", DETAIL="lines")
    assert "a graph went uncounted" in measured.attempt("ForTheDevice.Graph")["capture"]["reason"]


def test_counts_outlive_the_unloading_of_their_code(measured):
    measured.run("Other.UnloadsItsCode", DETAIL="lines")
    attempt = measured.attempt("Other.UnloadsItsCode")
    counts = instructions_by_symbol(attempt)
    assert attempt["capture"]["complete"] and counts["unloaded"] > 0 and counts["unloaded"] % 3 == 0


def test_one_percent_more_work_is_a_regression(measured):
    measured.run("Work.OnePercent", DETAIL="lines", DIR="base")
    measured.call([measured.tool, "diff", "baseline.json", "base", "--update"])
    measured.program = measured.subject("more_work/measured")
    measured.run("Work.OnePercent", DETAIL="lines", DIR="new")
    for base in ("base", "baseline.json"):
        output = measured.call([measured.tool, "diff", base, "new"], code=1)
        assert re.search(
            r": 1\.[0-2]% more instructions .* in smooth, whose machine code has", output
        )
        assert f"; at measured_work.cu:{marked('smooth', 'measured_work.cu')} (+" in output


@pytest.mark.long
@pytest.mark.one_queue
@pytest.mark.parametrize("detail", ["timeline", "lines"])
def test_unchanged_code_raises_no_alarm(measured, detail):
    runs = [f"run{number}" for number in range(5)]
    for run in runs:
        measured.profile("Noise.*", DETAIL=detail, DIR=run)
    for base, new in [(base, new) for base in runs for new in runs if base != new]:
        assert "No regression in 3 cases" in measured.call([measured.tool, "diff", base, new])


@pytest.mark.alone
def test_a_slower_time_names_its_kernel(measured):
    measured.profile("Work.Slow", "--gtest_repeat=3", DIR="base")
    measured.program = measured.subject("more_work/measured")
    measured.profile("Work.Slow", "--gtest_repeat=3", DIR="new")
    output = measured.call([measured.tool, "diff", "base", "new"], code=1)
    assert re.search(r"slower .* chiefly in iterate .* whose machine code is the same", output)


@pytest.mark.alone
def test_profile_says_what_bounds_a_kernel(measured):
    measured.profile("Banks.Bug:Diverges.Bug:Other.LimitedBySharedMemory:Work.*")
    for case, texts in [
        ("Banks.Bug", ["bound by L1 and shared", f":{marked('sum_columns')}: 100% of the shared"]),
        ("Diverges.Bug", ["bound by compute", "16.0 of 32 threads active"]),
        ("Other.LimitedBySharedMemory", ["63% possible, limited by 39.1 KiB of shared memory"]),
        ("Work.Streams", ["bound by DRAM bandwidth"]),
        ("Work.WarmsUp", ["iterate: launch 2, "]),
    ]:
        output = measured.call([measured.tool, "profile", case])
        assert all(text in output for text in texts) and "warning" not in output


@pytest.mark.alone
def test_counters_are_read_once_for_each_shape(measured):
    measured.run("Strided.Good:Other.*:WithSetUp.*", DETAIL="counters")
    (launch,) = measured.attempt("Strided.Good")["counters"]
    values = launch["values"]
    assert values["fp32_operations"] == 1 << 22 and values["fp64_operations"] == 0
    bandwidth = values["dram_bytes"] / values["duration_ns"] * 1e9
    share = 100 * bandwidth / values["peak_dram_bytes_per_s"]
    assert share == pytest.approx(values["dram_percent"], rel=0.1)
    repeated = measured.attempt("WithSetUp.Library")
    assert (len(repeated["counters"]), repeated["totals"]["launches"]) == (1, 3)
    assert "5 graph launches got no counters" in measured.attempt("Other.Graph")["capture"]["notes"]


@pytest.mark.alone
def test_profile_takes_a_benchmark_and_a_program(gpu):
    benchmarks = gpu.example("samplestats_benchmark")
    gpu.call([benchmarks, "--benchmark_filter=Histogram/2097152"], PROFILE="on")
    output = gpu.call([gpu.tool, "profile", "Histogram/2097152", "--kernel", "count_bins"])
    assert "of peak: DRAM" in output and re.search(r"  samplestats\.cu:\d+", output)

    gpu.results = gpu.tmp / "unattached"
    gpu.call(
        [gpu.tool, "run", "--", gpu.subject("gpu_unattached"), "mark"],
        DETAIL="lines",
        DIR=gpu.results,
    )
    (attempt,) = gpu.attempts()
    assert sum(instructions_by_symbol(attempt).values()) > 0
    assert "of peak: DRAM" in gpu.call([gpu.tool, "profile", attempt.folder, "--yes"])
