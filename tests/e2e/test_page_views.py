"""The page's figures, its account of failures and its navigation, on runs made for each."""
import pytest

from browser import run_in_browser, skip_without_browser
from made_up_runs import MIB, MadeUpRun, failure, finding, gaps, kernel, slice_event
from support import SOURCE


@pytest.fixture(autouse=True)
def needs_browser():
    skip_without_browser()


def write_page(machine, page, *command, code=0):
    machine.call([machine.tool, *command, "--html", f"{page}.html"], code=code)


def write_diff_page(machine):
    base, new = MadeUpRun(machine.tmp / "base"), MadeUpRun(machine.tmp / "new")
    for run, more in ((base, 0), (new, 1)):
        run.add("Close.Peaks", totals={"peak_device_bytes": (102_400 + 48 * more) * MIB})
        run.add("Racing.Peaks", host_threads=4, totals={"peak_device_bytes": (1 + more) * MIB})
        run.add("Shared.Name", kernels=[kernel("twin()"), kernel("twin()", 2 + 3 * more)])
        run.add("Long." + "Name" * 60, totals={"syncs": 1 + more})
        # Only the first round has the new synchronisation, and only the last is fast again.
        for repeat in range(5):
            time = 90_000 if more and repeat < 4 else 50_000
            run.add(
                "Repeated.Case",
                attempt={"iteration": repeat},
                totals={"syncs": 3 + (more if repeat == 0 else 0), "gpu_ns": time},
                kernels=[kernel("scan()", total_ns=time)],
            )
    base.add("Now.Crashes", kernels=[kernel("scan()")], totals={"syncs": 5})
    new.add(
        "Now.Crashes",
        status="crashed",
        failures=[failure("the process ended with signal 6")],
        capture=gaps("1 launch has no device record"),
        kernels=[kernel("scan()", total_ns=0, timed=0, registers=0)],
        totals={"gpu_ns": 0, "copies": 0, "copied_bytes": 0, "syncs": 0},
    )
    (base.add("Cut.Short") / "result.json").write_text('{"format": 1, "na')
    write_page(machine, "diff", "diff", "base", "new", code=1)


def crowded_trace():
    """Has 16 threads and 12 streams. Only the last stream works in the second half."""
    events = [slice_event("test", "Crowded.Rows", (1, 1000), 0, 2000)]
    for number in range(16):
        row = (1, 1000 + number)
        label = f"a_test_program_with_a_long_name (thread {row[1]})"
        events.append(slice_event("__metadata", "thread_name", row, 0, 0) | {"ph": "M"})
        events[-1]["args"] = {"name": label}
        events.append(slice_event("user_annotation", "worker", row, 0, 100))
        events.append(slice_event("cuda_runtime", "cudaLaunchKernel", row, number, 1))
        events[-1]["args"] = {"correlation": number + 1}
    for stream in range(12):
        start = 1500 if stream == 11 else 100
        numbers = {"correlation": stream + 1, "launch": stream + 1}
        events.append(slice_event("kernel", "scan()", (100, stream), start, 200, **numbers))
    for time in (400, 1900):
        mark = slice_event("failure", "assertion failed", (1, 1000), time, 0, message=f"at {time}")
        events.append(mark | {"ph": "i"})
    return events


def test_figures(standin):
    write_diff_page(standin)
    run = MadeUpRun(standin.tmp / "run")
    run.add("Partly.Timed", kernels=[kernel("half()", 4, 2000, timed=2)], capture=gaps("no times"))
    run.add("Leaks.AtFirst", findings=[finding("leak", "64 B were never freed")])
    run.add("Leaks.AtFirst", findings=[finding("small-grid", "it has one block")])
    run.add("Crowded.Rows", events=crowded_trace())
    run.add("set-up", file="setup.json", status="failed", failures=[failure("no device")])
    write_page(standin, "run", "report", "run")

    plots = MadeUpRun(standin.tmp / "plots")
    plots.add_benchmark("Sort/1", [1000, 1100, 9000])
    plots.add_benchmark("Sort/2", [2000])
    plots.add_benchmark("Sort/3", [5], status="failed", failures=[failure("wrong order")])
    plots.add_benchmark("Sort/4", [5], capture=gaps("9 records have no times"))
    for size in (0, 1, 32, 1024, 1_000_000_001, 1_900_000_001):
        plots.add_benchmark(f"Sort/{size}", [2500 if size < 32 else 60_000], program="others")
    for size in (1, 2):
        for threads in (1, 2, 4, 8, 16, 32, 64, 128):
            for step in range(5):
                plots.add_benchmark(f"Fill/{10 * size + step}/threads:{threads}", [100 * threads])
        for count in (5, 50):
            plots.add_benchmark(f"Scan/{size}/iterations:{count}", [1000], count)
    errored = [standin.subject("standin_benchmarks"), "--benchmark_filter=Bad/inside$"]
    standin.call(errored, code=1, PROFILE="on", REPLAYS="off")
    write_page(standin, "plots", "report", "plots")
    write_page(standin, "errored", "report", standin.results)
    run_in_browser(standin, "figures", passes=9)


def test_failures(standin):
    write_page(standin, "marks", "report", SOURCE / "tests/samples/format-1-fault-marks")
    write_page(standin, "unmarked", "report", SOURCE / "tests/samples/format-1/gpu_cases")
    standin.program = standin.subject("standin_launch_lists")
    standin.profile("LaunchLists.Crashes", code=None, REPLAYS="off")
    write_page(standin, "crash", "report", standin.results)

    run = MadeUpRun(standin.tmp / "shards/shard-2")
    failed = {"status": "failed", "failures": [failure("wrong", "stats.cu", 3)]}
    run.add("Crowded.Rows", events=crowded_trace(), **failed)
    run.add("Advised.Case", findings=[finding("small-grid", "it has one block")], **failed)
    run.add("Asleep.Case", status="hung", fault={"error": "hang", "kernel": None, "gpu_idle": True})
    many = [failure(f"check {number}", "stats.cu", 3) for number in range(12)]
    run.add("Checks.Many", status="failed", failures=many)
    for number in range(20):
        run.add(f"Many.Case{number}", **failed)
    MadeUpRun(standin.tmp / "shards/shard-1").add("Other.Case", program="others")
    write_page(standin, "shards", "report", "shards")

    shaken = {"environment": {"GPUHARNESS_SHAKE": "streams", "GPUHARNESS_SEED": "7"}}
    MadeUpRun(standin.tmp / "ci é%").add(
        "Shaken.Case",
        invocation=shaken | {"program": "/ci/out/tests", "directory": "/ci", "arguments": []},
        build={"tree": "/ci/out", "source": "/ci", "commit": "0123456789abcdef"},
        capture={"notes": ["the case passes unshaken"]},
        **failed,
    )
    for page in ("downloaded", "ci é%/in-place"):
        write_page(standin, page, "report", "ci é%")
    run_in_browser(standin, "failures", passes=8)


def test_navigation(standin):
    write_diff_page(standin)
    run = MadeUpRun(standin.tmp / "run")
    run.add("Crowded.Rows", events=crowded_trace())
    path = "/a_long_folder_name" * 8 + "/stats.cu"
    failures = [failure("first", path, 123), failure("the checksum is odd")]
    for status in ("crashed", "passed", "failed"):
        run.add("Flaky.Case", status=status, failures=[] if status == "passed" else failures)
    for number in range(230):
        run.add(f"Plain.Case{number:03}")
    write_page(standin, "run", "report", "run")
    run_in_browser(standin, "navigation", passes=7)
