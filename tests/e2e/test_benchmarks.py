"""Google Benchmark programs get device counters, and keep their own times."""
import csv
import ctypes.util
import json
import re
import signal

import pytest

from support import SHORT_DEADLINE, SOURCE, cuda_tool, notices

GOOD = "^(Plain|Args|Paused|Batch|Fixture)"
KERNELS = {
    "Plain": 2,
    "Plain/real_time": 2,
    "Args/n:0": 0,
    "Args/n:3": 3,
    "Paused/iterations:20/threads:1": 2,
    "Paused/iterations:20/threads:3": 2,
    "Batch/repeats:2": 0.5,
    "Fixture/Body": 2,
}


def run(machine, pattern, *arguments, program=None, min_time=0.01, **options):
    """The rows of the JSON report by name, and the output."""
    program = program or machine.subject("gpu_benchmarks" if machine.real else "standin_benchmarks")
    report = machine.tmp / "report.json"
    report.unlink(missing_ok=True)
    command = [program, f"--benchmark_filter={pattern}", f"--benchmark_out={report}"]
    output = machine.call(
        [*command, f"--benchmark_min_time={min_time}", *arguments], **{"PROFILE": "on"} | options
    )
    rows = json.loads(report.read_text())["benchmarks"] if report.exists() else []
    return {row["name"]: row for row in rows if row["run_type"] == "iteration"}, output


def rules(attempt):
    return [finding["rule"] for finding in attempt["findings"]]


@pytest.mark.parametrize("order", ["plain", "interleaved"])
def test_counts_only_the_timed_loop(machine, order):
    shuffled = ["--benchmark_repetitions=2", "--benchmark_enable_random_interleaving=true"]
    rows, output = run(machine, GOOD, *(shuffled if order == "interleaved" else []))
    assert {name: row["kernels"] for name, row in rows.items()} == KERNELS
    assert "gpu_time" in output and machine.attempts(file="setup.json") == []
    for attempt in machine.attempts():
        name, facts = attempt["name"], attempt["benchmark"]
        assert facts["pass"] == "capture" and attempt["capture"]["totals_exact"]
        assert attempt["totals"]["kernels"] == facts["iterations"] * KERNELS[name]
        assert {kernel["name"] for kernel in attempt.events("kernel")} <= {"mark_kernel(int)"}
        assert len(attempt.events("kernel")) <= 20_000 and "launch-only-timing" not in rules(
            attempt
        )
        assert all(
            0 < row["min_ns"] <= row["median_ns"] <= row["max_ns"] for row in attempt["kernels"]
        )
    assert sorted(attempt["name"] for attempt in machine.attempts()) == sorted(KERNELS)


def test_own_time_and_counters_are_kept(machine):
    row = run(machine, "Own")[0]["Own/manual_time"]
    assert (row["real_time"], row["kernels"], row["cupti"]) == (0.25e9, 77, 0)
    assert row["gpu_time"] > 0


def test_off_adds_nothing(standin):
    rows, output = run(standin, "Last|Bad/inside", PROFILE="off")
    assert "kernels" not in rows["Last"] and notices(output) == [] and not standin.results.exists()


def test_standard_output_stays_machine_readable(standin):
    program = standin.subject("standin_benchmarks")
    line = f"'{program}' '--benchmark_filter=Bad/before|Last' --benchmark_min_time=0.01 2>/dev/null"
    report = json.loads(
        standin.call(["sh", "-c", line + " --benchmark_format=json"], code=1, PROFILE="on")
    )
    assert [row.get("kernels") for row in report["benchmarks"]] == [None, 2]
    table = standin.call(["sh", "-c", line + " --benchmark_format=csv"], code=1, PROFILE="on")
    assert [float(row["kernels"]) for row in csv.DictReader(table.splitlines())] == [2]


def test_skip_with_error_fails_the_run(machine):
    rows, output = run(machine, "Bad/(before|inside|after)$|Last", code=1)
    assert rows["Last"]["kernels"] == 2
    for when in ("before", "inside", "after"):
        attempt = machine.attempt(f"Bad/{when}")
        assert (
            attempt["status"] == "failed"
            and attempt["failures"][0]["message"] == f"{when} the loop"
        )
        assert rows[f"Bad/{when}"]["error_occurred"] and f"error: {when} the loop" in output
    rerun = machine.call(["sh", "-c", machine.attempt("Bad/inside")["rerun"]])
    assert re.findall(r"^Bad\S+", rerun, re.M) == ["Bad/inside"]


@pytest.mark.alone  # Another test's debugger can stall a first launch past the deadline.
@pytest.mark.one_queue
@pytest.mark.short_deadline
def test_faults_and_hangs_are_blamed_and_the_rest_is_timed(machine):
    rows, output = run(
        machine, "Bad/(fault|hang)|Brief", code=1, HANG_SECONDS=SHORT_DEADLINE, REPLAYS=1
    )
    assert {name: row["kernels"] for name, row in rows.items()} == {"Brief/iterations:10": 2}
    assert machine.attempt("Bad/fault")["fault"]["kernel"] == "fault_kernel(int*)"
    hung = machine.attempt("Bad/hang")
    assert (hung["status"], hung["fault"]["kernel"]) == ("hung", "spin_kernel()")
    assert "left out of the timings: Bad/fault, Bad/fault_before, Bad/hang" in output


@pytest.mark.debugger
@pytest.mark.parametrize("when, profile", [("inside", "off"), ("after", "on")])
@pytest.mark.one_queue
def test_debugger_stops_in_a_failed_benchmark(machine, when, profile):
    _, output = run(machine, f"Bad/{when}", code=1, PROFILE=profile, DEBUG_SCRIPT=machine.script())
    assert output.count("value=81\n") == 1


@pytest.mark.alone
def test_device_time_of_a_loop_that_never_waits(gpu):
    rows, output = run(gpu, "NeverWaits")
    for name, kernels, seconds in [("2/1000", 2, 0.002), ("1/10000", 1, 0.010)]:
        row = rows[f"NeverWaits/{name}/iterations:20"]
        assert row["kernels"] == kernels and row["gpu_time"] == pytest.approx(seconds, rel=0.01)
    assert output.count("host time covers only the launches") == 2


@pytest.mark.alone
def test_overlap_copies_and_memory(gpu):
    rows, _ = run(gpu, "Overlaps|Copies|Events/1000/", RULES="advice=off")
    assert rows["Overlaps"]["gpu_time"] == pytest.approx(0.002, rel=0.05)
    assert (rows["Copies"]["copied_bytes"], rows["Copies"]["peak_device_bytes"]) == (
        4096,
        (1 << 20) + 4096,
    )
    assert [rules(attempt) for attempt in gpu.attempts()] == [[], [], []]


@pytest.mark.alone
def test_cold_cache(gpu):
    warm = run(gpu, "Cached")[0]["Cached"]
    cold = run(gpu, "Cached", COLD_L2="on")[0]["Cached"]
    assert cold["gpu_time"] > 1.3 * warm["gpu_time"]
    assert (cold["kernels"], cold["peak_device_bytes"]) == (1, warm["peak_device_bytes"])
    attempt = gpu.attempts()[-1]
    assert attempt["benchmark"]["cold_l2"] and attempt["totals"]["memsets"] == 0


def test_shared_gpu_is_reported(gpu):
    with gpu.start([gpu.program, "--gtest_filter=Process.Sleeps"]) as other:
        next(line for line in other.stdout if "sleeping" in line)
        _, output = run(gpu, "Last")
        other.kill()
    assert "[gpu-shared]" in output


def test_throttling_is_reported(standin):
    assert "slowed by its power cap" in run(standin, "Last", env={"STANDIN": "throttled"})[1]


def test_no_counters_from_an_incomplete_capture(standin):
    rows, output = run(standin, "Last", env={"STANDIN": "drops"})
    assert "kernels" not in rows["Last"] and "no GPU counters for Last: CUPTI ran out" in output


def test_a_loop_after_an_error_is_no_passing_attempt(standin):
    run(standin, "Bad/goes_on", code=1)
    assert standin.attempt("Bad/goes_on")["status"] == "failed"


def test_one_crash_among_many_benchmarks_costs_one_row(standin):
    # The names are long, so that these already overflow a filter that lists them.
    rows, output = run(standin, "Sweep.*/rows", code=1, env={"SUBJECT_SWEEP": 1500}, REPLAYS=0)
    assert len(rows) == 1499 and all("/rows/" in name and "kernels" in rows[name] for name in rows)
    assert re.search(r"left out of the timings: Sweep<.*>/1/rows/iterations:1$", output, re.M)


@pytest.mark.parametrize("broken", ["Row/a", "Row/b"])
def test_a_crash_before_the_loop_costs_one_row(standin, broken):
    rows, output = run(standin, "Row/", code=1, env={"SUBJECT_CRASH_IN": broken})
    assert set(rows) == {"Row/a", "Row/b", "Row/c"} - {broken}
    assert f"left out of the timings: {broken}\n" in output and "global set-up" not in output
    assert "before its timed loop" in standin.attempt(broken)["failures"][0]["message"]


def test_a_crash_in_the_timing_pass_names_the_missing_rows(standin):
    command = [standin.subject("standin_benchmarks"), "--benchmark_filter=Row/"]
    command.append("--benchmark_min_time=0.01")
    crash = {"SUBJECT_CRASH_IN": "timing"}
    output = standin.call(command, code=-signal.SIGABRT, env=crash, PROFILE="on")
    assert "gave no timing for 2 benchmarks: Row/b, Row/c\n" in output
    (entry,) = standin.attempts("(timing pass)", file="setup.json")
    assert "Row/c" in entry["failures"][0]["message"]


def test_benchmarks_that_an_exit_leaves_out_are_named(standin):
    command = [standin.subject("standin_benchmarks"), "--benchmark_filter=Row/"]
    command.append("--benchmark_min_time=0.01")
    output = standin.call(command, env={"SUBJECT_CRASH_IN": "exit"}, PROFILE="on")
    assert "no timed loop was seen of 2 benchmarks: Row/b, Row/c\n" in output
    assert "no timed loop" not in standin.call(
        command, env={"SUBJECT_CRASH_IN": "no"}, PROFILE="on"
    )


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_benchmark_in_an_mpi_job_runs_once(standin, ranks):
    library = ctypes.util.find_library("mpi") or pytest.skip("Open MPI is not installed")
    launcher = [cuda_tool("mpirun"), "--allow-run-as-root", "--oversubscribe", "-n", ranks]
    program = ["env", f"LD_PRELOAD={library}", standin.subject("standin_benchmarks")]
    options = ["--benchmark_filter=Last", "--benchmark_min_time=0.01", "--benchmark_color=false"]
    output = standin.call([*launcher, *program, *options], PROFILE="on")
    assert len(re.findall(r"Last +[\d.]+ ns", output)) == ranks
    assert output.count("in an MPI job can run only once") == 1


@pytest.fixture
def skipping(standin):
    program = standin.subject("skipping_benchmarks")
    return program if program.exists() else pytest.skip("SkipWithMessage needs Benchmark 1.8")


def test_skip_with_message_is_recorded_as_skipped(standin, skipping):
    rows, _ = run(standin, ".", program=skipping, min_time="0.01s")
    statuses = [(attempt["name"], attempt["status"]) for attempt in standin.attempts()]
    skips = ["Skips/before", "Skips/goes_on", "Skips/inside", "Skips/after", "Skips/when_long"]
    assert sorted(statuses) == sorted([("Runs", "passed")] + [(name, "skipped") for name in skips])
    assert all(rows[name]["skipped"] for name in skips) and rows["Runs"]["kernels"] == 1


def test_a_leading_skip_does_not_cost_the_csv_its_counters(standin, skipping):
    def table(pattern):
        line = f"'{skipping}' --benchmark_filter={pattern} --benchmark_min_time=0.01s 2>/dev/null"
        text = standin.call(["sh", "-c", line + " --benchmark_format=csv"], PROFILE="on")
        return list(csv.DictReader(text.splitlines()))

    assert [(row["name"], row["kernels"]) for row in table(".")] == [("Runs", "1")]
    assert len(table("Skips")) == 5


def test_an_error_fails_the_ctest_test_in_every_format(standin):
    """The program is attached already, so the project only registers it."""
    formats = ("console", "json", "csv")
    (standin.tmp / "CMakeLists.txt").write_text(
        f"""cmake_minimum_required(VERSION 3.25)
        project(formats NONE)
        enable_testing()
        include("{SOURCE}/cmake/gpuharness_add_benchmark.cmake")
        function(_gpuharness_attach)
        endfunction()
        add_executable(loops IMPORTED)
        set_target_properties(loops PROPERTIES
          IMPORTED_LOCATION "{standin.subject("standin_benchmarks")}")
        foreach(format {" ".join(formats)})
          foreach(row Bad/before Last)
            gpuharness_add_benchmark(loops NAME ${{format}}.${{row}} EXTRA_ARGS
              --benchmark_filter=${{row}} --benchmark_format=${{format}} --benchmark_min_time=0.01)
          endforeach()
        endforeach()"""
    )
    standin.call(["cmake", "-B", "build"])
    output = standin.call(["ctest", "--test-dir", "build"], code=8)
    assert re.findall(r"- (\S+) \(Failed", output) == [f"{each}.Bad/before" for each in formats]
