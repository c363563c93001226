"""Google Benchmark programs get device counters, and keep their own times."""
import csv
import json
import re

import pytest

from support import notices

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
def test_faults_and_hangs_are_blamed_and_the_rest_is_timed(machine):
    rows, output = run(
        machine, "Bad/(fault|hang)|Last", code=1, HANG_SECONDS=3 if machine.real else 1, REPLAYS=1
    )
    assert list(rows) == ["Last"] and rows["Last"]["kernels"] == 2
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
