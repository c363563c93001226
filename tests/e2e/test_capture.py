"""Every kernel is in the trace of the case that launched it."""
import re
import xml.etree.ElementTree as xml

import pytest

from support import notices

COUNTS = {
    "Counted.None": 0,
    "Counted.ThreeWaited": 3,
    "Counted.TwoNeverWaited": 2,
    "Counted.EightFromWorkers": 8,
    "Counted.OneAndARefusal": 1,
    "Counted.Skipped": 0,
}


def test_counts_in_one_process(machine):
    assert notices(machine.profile("Counted.*")) == []
    assert machine.kernel_counts() == COUNTS
    assert machine.attempt("Counted.Skipped")["status"] == "skipped"
    assert machine.attempt("Counted.ThreeWaited")["totals"]["syncs"] == 1
    assert machine.attempt("Counted.TwoNeverWaited")["totals"]["syncs"] == 0
    assert list((machine.results / ".running").iterdir()) == []


def test_counts_under_ctest(machine):
    folder = machine.ctest_folder(COUNTS)
    machine.call(["ctest", "--test-dir", folder, "-j4", "-T", "Test"], PROFILE="on")
    assert machine.kernel_counts() == COUNTS
    (report,) = folder.glob("Testing/*/Test.xml")
    for test in xml.parse(report).iterfind("Testing/Test"):
        values = {m.get("name"): m for m in test.iterfind("Results/NamedMeasurement")}
        assert int(values["kernels"].findtext("Value")) == COUNTS[test.findtext("Name")]
        assert values["trace"].get("filename") == "trace.json"
        assert values["result"].get("filename") == "result.json"


def test_shared_runtime_and_per_thread_stream(gpu):
    gpu.program = gpu.subject("gpu_cases_shared")
    gpu.profile("Counted.*")
    assert gpu.kernel_counts() == COUNTS


def test_thousands_of_cases(machine):
    machine.profile("Many.*", env={"SUBJECT_MANY": 2000})
    assert machine.kernel_counts() == {f"Many.Case{i}": 1 for i in range(2000)}


def test_setup_is_kept_apart(machine):
    machine.profile("WithSetUp.*", env={"SUBJECT_GLOBAL": 4})
    assert machine.kernel_counts() == {"WithSetUp.One": 1}
    assert machine.kernel_counts("setup.json") == {
        "(start-up and global set-up)": 4,
        "WithSetUp (set-up)": 2,
        "WithSetUp (tear-down)": 3,
    }


def test_old_streams_and_events(gpu):
    gpu.profile("OldStream.*")
    assert gpu.kernel_counts() == {"OldStream.WaitsOnAnEvent": 2, "OldStream.NeverWaits": 1}
    assert gpu.attempt("OldStream.NeverWaits")["totals"]["gpu_ns"] > 19_000_000


def test_two_contexts(gpu):
    gpu.profile("Contexts.Two")
    attempt = gpu.attempt("Contexts.Two")
    assert attempt.timed_kernels() == 2
    assert len({kernel["args"]["context"] for kernel in attempt.events("kernel")}) == 2


def test_two_devices(standin):
    standin.profile("Standin.TwoDevices")
    attempt = standin.attempt("Standin.TwoDevices")
    assert attempt.timed_kernels() == 2
    assert len({kernel["pid"] for kernel in attempt.events("kernel")}) == 2
    assert attempt["gpus"] == ["Stand-in 0", "Stand-in 1"]


def test_trace_holds_everything(gpu):
    gpu.profile("Cuda.Everything")
    attempt = gpu.attempt("Cuda.Everything")
    assert attempt.timed_kernels() == 2
    tile, stack = attempt.events("kernel")
    assert tile["name"] == "void tile_kernel<int, 64>(int*)"
    assert (tile["args"]["grid"], tile["args"]["block"]) == ([3, 2, 1], [64, 1, 1])
    assert tile["args"]["shared memory"] == 64 * 4 + 128
    assert tile["args"]["registers per thread"] > 0
    assert stack["args"]["local memory per thread"] >= 1024
    copies = {(copy["name"][:11], copy["args"]["bytes"]) for copy in attempt.events("gpu_memcpy")}
    assert copies == {("Memcpy HtoD", 1024), ("Memcpy DtoH", 512)}
    assert [memset["args"]["bytes"] for memset in attempt.events("gpu_memset")] == [1 << 20]
    curve = [point["args"]["device bytes"] for point in attempt.events("memory")]
    assert curve == [2 << 19, 3 << 19, 2 << 19, 0]
    expected = {"copies": 2, "copied_bytes": 1536, "syncs": 1, "peak_device_bytes": 3 << 19}
    assert expected.items() <= attempt["totals"].items()
    assert "cudaStreamSynchronize" in {call["name"] for call in attempt.events("cuda_runtime")}
    assert len(attempt.events("ac2g", "s")) == len(attempt.events("ac2g", "f")) == 5
    names = {(e["pid"], e["tid"]): e["args"].get("name") for e in attempt.events(phase="M")[::-1]}
    assert names[tile["pid"], tile["tid"]].startswith("upload")


def test_every_launch_call_is_numbered(gpu):
    gpu.profile("Cuda.OtherLaunchCalls")
    kernels = gpu.attempt("Cuda.OtherLaunchCalls").events("kernel")
    assert {k["args"]["launch"]: k["args"]["grid"][0] for k in kernels} == {1: 2, 2: 3, 3: 4, 4: 1}


def test_arrows_join_calls_to_their_kernels(machine):
    machine.profile("Counted.EightFromWorkers")
    attempt = machine.attempt("Counted.EightFromWorkers")
    slices = {(e["pid"], e["tid"], e["ts"]): e for e in attempt.events(phase="X")}
    starts = {e["id"]: slices[e["pid"], e["tid"], e["ts"]] for e in attempt.events(phase="s")}
    ends = {e["id"]: slices[e["pid"], e["tid"], e["ts"]] for e in attempt.events(phase="f")}
    assert len(ends) == 8
    for arrow, kernel in ends.items():
        assert "LaunchKernel" in starts[arrow]["name"]
        assert starts[arrow]["args"]["correlation"] == kernel["args"]["correlation"]


def test_nvtx_ranges_and_thread_names(machine):
    machine.profile("Ranges.*")
    attempt = machine.attempt("Ranges.CrossingAndNamed")
    assert attempt.timed_kernels() == 1
    assert {event["name"] for event in attempt.events("user_annotation")} == {
        'outer "<b>"',
        "crossing",
        "wide \u00e9\u4e16\U0001F600",
        "a mark",
        "never closed",
    }
    assert any("driver <thread>" in e["args"].get("name", "") for e in attempt.events(phase="M"))


def test_graphs(gpu):
    gpu.profile("Graph/*:MidCapture.*:Conditional.*")
    assert gpu.kernel_counts() == {
        **{f"Graph/SharedGraph.Replays/{i}": 2 * (i + 1) for i in range(3)},
        "MidCapture.Begins": 1,
        "MidCapture.Ends": 1,
        "Conditional.Loop": 3,
    }
    assert len(gpu.attempt("Graph/SharedGraph.Replays/2").events("ac2g", "f")) == 6
    assert "conditional nodes" in gpu.attempt("Conditional.Loop")["capture"]["notes"][0]


def test_process_may_end_mid_capture(gpu):
    gpu.profile("MidCapture.Begins")
    assert gpu.kernel_counts() == {"MidCapture.Begins": 1}


def test_resets_and_static_destructors(gpu):
    gpu.profile("Reset.*")
    assert list(gpu.kernel_counts().values()) == [2, 1, 1]
    assert gpu.attempt("Reset.MidCase")["totals"]["peak_device_bytes"] == 1 << 20
    assert gpu.kernel_counts("setup.json") == {"(global tear-down and exit)": 2}
    gpu.profile("Reset.*:Fails.WithoutKernels", code=1)


def test_failure_is_marked_and_explained(machine):
    output = machine.profile("Fails.ThenLaunches", "--gtest_output=xml:out.xml", code=1)
    attempt = machine.attempt("Fails.ThenLaunches")
    assert attempt["status"] == "failed"
    (mark,) = attempt.events("failure")
    assert "on purpose <&>" in mark["args"]["message"]
    assert attempt["failures"][0]["launches_before"] == 2
    assert "launch 2: mark_kernel <<<1, 1>>>" in output and "launch 3:" not in output
    assert f"trace: {attempt.folder}/trace.json" in output
    assert f"gpuharness debug '{attempt.folder}'" in output
    properties = {
        p.get("name"): p.get("value") for p in xml.parse(machine.tmp / "out.xml").iter("property")
    }
    assert properties == {f"gpuharness_{k}": str(v) for k, v in attempt["totals"].items()}
    shown = machine.call([machine.tool, "show", "Fails.ThenLaunches"])
    assert re.search(r"^ +4 .* mark_kernel\(int\)$", shown, re.M)
    assert re.search(r"^ +4 .* cu(da)?LaunchKernel$", shown, re.M)


def test_traces_of_failures_only(machine):
    machine.run("Counted.ThreeWaited:Fails.ThenLaunches", code=1, PROFILE="failures")
    passed = machine.attempt("Counted.ThreeWaited")
    assert (passed["trace"], passed["totals"]["kernels"]) == (None, 3)
    assert [path.name for path in passed.folder.iterdir()] == ["result.json"]
    assert machine.attempt("Fails.ThenLaunches").timed_kernels() == 4


def test_launches_only(machine):
    machine.profile("Counted.ThreeWaited", DETAIL="launches")
    attempt = machine.attempt("Counted.ThreeWaited")
    assert attempt["capture"]["complete"] and attempt["totals"]["gpu_ns"] == 0
    assert [kernel["args"]["timed"] for kernel in attempt.events("kernel")] == [False] * 3


@pytest.mark.parametrize("limit", [1000, 200_000])
def test_storm(machine, limit):
    machine.profile("Storm.*", env={"SUBJECT_STORM": 150_000}, MAX_EVENTS=limit)
    attempt = machine.attempt("Storm.Launches")
    assert attempt["totals"]["kernels"] == attempt["kernels"][0]["timed"] == 150_000
    if limit == 1000:
        assert len(attempt.events("kernel")) == 1000
        assert attempt["capture"]["dropped"] >= 149_000
        assert "GPUHARNESS_MAX_EVENTS" in attempt.events("capture")[0]["args"]["reason"]
    else:
        assert attempt["capture"]["complete"] and attempt["trace"] == "trace.json.gz"
