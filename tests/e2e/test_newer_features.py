"""The harness neither harms nor silently misses the less common parts of CUDA."""
import pytest

from support import notices, verdicts

MEBIBYTE = 1 << 20
pytestmark = pytest.mark.one_queue
BOTH_MODES = pytest.mark.parametrize(
    "mode", [{"PROFILE": "on"}, {"HANG_SECONDS": 30}], ids=["traced", "untraced"]
)


@pytest.fixture
def features(gpu):
    gpu.program = gpu.subject("newer_features")
    return gpu


@BOTH_MODES
def test_destroyed_green_context_is_left_alone(features, mode):
    env = {"MALLOC_PERTURB_": 165}
    output = features.run("Green.*:Later.Works", "--gtest_repeat=3", env=env, **mode)
    assert [verdict for verdict, _ in verdicts(output)] == ["OK"] * 6
    assert notices(output) == []


@BOTH_MODES
def test_fault_is_seen_after_a_capture_that_went_wrong(features, mode):
    features.run("How/*", code=1, REPLAYS="off", **mode)
    errors = [attempt["fault"]["error"] for attempt in features.attempts()]
    assert errors == ["CUDA_ERROR_ILLEGAL_ADDRESS"] * 3


@BOTH_MODES
def test_fault_is_seen_although_its_context_is_ended(features, mode):
    features.run("EndedContext.*:Later.Works", code=1, REPLAYS="off", **mode)
    for name in ["EndedContext.ByReset", "EndedContext.ByDestroy"]:
        assert features.attempt(name)["fault"]["error"] == "CUDA_ERROR_ILLEGAL_ADDRESS"
    assert all(attempt["status"] == "passed" for attempt in features.attempts("Later.Works"))


@BOTH_MODES
def test_fault_of_an_outlasting_kernel_is_not_the_next_cases(features, mode):
    output = features.run("Outlasting.Faults:Later.Works", code=1, WAIT_SECONDS=0.1, **mode)
    assert verdicts(output) == [("OK", "Outlasting.Faults"), ("OK", "Later.Works")]
    (left,) = [each for each in features.attempts(file="setup.json") if each["status"] != "passed"]
    assert left["name"] == "(work that Outlasting.Faults left running, during Later.Works)"
    assert any("late_read_kernel" in name for name in left["fault"]["candidates"])
    assert all(attempt["status"] == "passed" for attempt in features.attempts())


def test_fault_of_an_outlasting_kernel_is_seen_without_a_further_cuda_call(features):
    features.profile("Outlasting.Faults:Later.UsesNoGpu", code=1, WAIT_SECONDS=0.1)
    assert all(attempt["status"] == "passed" for attempt in features.attempts())
    assert any(each.get("fault") for each in features.attempts(file="setup.json"))


def test_own_fault_after_an_outlasting_kernel_stays_the_cases(features):
    features.profile("Outlasting.Finishes:Later.Faults", code=1, WAIT_SECONDS=0.1, REPLAYS="off")
    assert not features.attempt("Outlasting.Finishes")["capture"]["complete"]
    assert features.attempt("Later.Faults")["status"] == "failed"
    assert all(each["status"] == "passed" for each in features.attempts(file="setup.json"))


def test_memory_without_a_plain_address_is_counted_and_its_leaks_confirmed(features):
    features.profile("Of/*", RULES="leak=warn")
    kinds = [("Physical", 2, 2), ("Graph", 4, 1), ("Array", 3, 3), ("LayeredArray", 5, 5)]
    for kind, peak, leaked in [*kinds, ("BesideAnotherContext", 6, 2)]:
        frees, leaks = (features.attempt(f"Of/Memory.{kind}/{how}") for how in ("Frees", "Leaks"))
        assert frees["totals"]["peak_device_bytes"] == peak * MEBIBYTE, kind
        assert frees["findings"] == [], kind
        (leak,) = leaks["findings"]
        assert (leak["rule"], leak["bytes"], leak["confirmed"]) == ("leak", leaked * MEBIBYTE, True)


def test_reset_frees_no_stream_ordered_memory(features):
    features.profile("Reset.*", RULES="leak=warn")
    (leak,) = features.attempt("Reset.FreesAllButStreamOrderedMemory")["findings"]
    assert (leak["bytes"], leak["confirmed"]) == (2 * MEBIBYTE, True)


def test_managed_variable_is_no_cases_memory(features):
    features.profile("Variable.*", RULES="leak=note")
    attempt = features.attempt("Variable.IsManaged")
    assert (attempt["totals"]["peak_device_bytes"], attempt["findings"]) == (0, [])


def test_memory_need_follows_releases_of_handles(features):
    cases = ["Of/Memory.Physical/Frees", "Of/Memory.Array/Frees"]
    features.env["GTEST_REPEAT"] = "5"
    folder = features.ctest_folder(cases)
    features.call(["ctest", "--test-dir", folder, "-j2"])
    needs = sorted(int(file.read_text().split()[2]) for file in folder.rglob("needs/*"))
    assert needs == [1 + 2, 1 + 3]


def test_work_that_cupti_does_not_report_is_named(features):
    features.profile("Earlier.*:Unseen.ChildKernels:Unseen.Migrations")
    assert features.attempt("Earlier.Works").timed_kernels() == 1
    capture = features.attempt("Unseen.ChildKernels")["capture"]
    assert not capture["complete"] and "parent_kernel(int*) can launch" in capture["reason"]
    assert "migrations" in features.attempt("Unseen.Migrations")["capture"]["notes"][0]


def test_graph_that_tracing_would_make_fault_runs_untraced(features):
    (notice,) = notices(features.profile("Earlier.*:Unseen.ChildKernelsInAGraph"))
    assert "only launches and API calls are recorded" in notice
    assert features.attempt("Earlier.Works").timed_kernels() == 1
    assert not features.attempt("Unseen.ChildKernelsInAGraph")["capture"]["complete"]


def test_graph_of_copies_runs_after_a_batch_of_boxes(features):
    features.profile("Batch.CopiesBoxes:Graph.*")
    assert features.attempt("Batch.CopiesBoxes")["totals"]["copied_bytes"] == 5 * 16 * 8 * 4
    graph = features.attempt("Graph.CopiesInEachDirection")
    assert graph["totals"]["copies"] == 3


@pytest.mark.parametrize("seed", [1, 2])
def test_random_batches_and_graphs_of_copies_pass_as_they_do_untraced(features, seed):
    env = {"SUBJECT_SEED": seed, "CUDA_DEVICE_MAX_CONNECTIONS": None}
    output = features.profile("Seeded/*", env=env)
    assert [verdict for verdict, _ in verdicts(output)] == ["OK"] * 30
    assert features.attempt("Seeded/RandomCopies.Succeed/29")["capture"]["complete"]


def test_decompression_and_the_end_of_peer_records_are_named(standin):
    standin.program = standin.subject("untraced_cases")
    standin.profile("Untraced.*")
    names = ["Decompresses", "CopiesBoxes", "ComesLater"]
    decompresses, *others = (standin.attempt(f"Untraced.{name}")["capture"] for name in names)
    assert not decompresses["complete"] and "decompression engine" in decompresses["reason"]
    assert decompresses["notes"] == []
    for capture in others:
        (note,) = capture["notes"]
        assert capture["complete"] and "copies between GPUs" in note


def test_forked_child_is_named(features):
    features.profile("Forked.*")
    capture = features.attempt("Forked.ChildLaunches")["capture"]
    assert not capture["complete"] and "forked child" in capture["reason"]
    assert features.attempt("Forked.ChildLaunches")["totals"]["launches"] == 1


def test_batch_copies_payloads_and_many_threads_are_whole(features):
    features.profile("Batch.CopiesManySmallPieces:Payload.*:Threads.*")
    batch = features.attempt("Batch.CopiesManySmallPieces")
    assert (batch["totals"]["copies"], batch["totals"]["copied_bytes"]) == (200, 200 * 32)
    assert batch["findings"] == []
    assert features.attempt("Threads.FourHundredAtOnce").timed_kernels() == 400
    events = features.attempt("Payload.IsPushedInsideARange").events("user_annotation")
    ranges = {event["name"]: event for event in events}
    assert ranges.keys() == {"outer", "(NVTX payload)", "still inside"}
    assert ranges["outer"]["ts"] + ranges["outer"]["dur"] >= ranges["still inside"]["ts"]


def test_cupti_is_handed_to_a_library_that_starts_using_it(features):
    output = features.profile("Earlier.*:OwnProfiler.*")
    (notice,) = notices(output)
    assert "NO_CUPTI" in notice
    assert features.attempt("Earlier.Works").timed_kernels() == 1
    assert "CUPTI itself" in features.attempt("OwnProfiler.SeesItsKernel")["capture"]["reason"]


def test_replay_names_the_kernel_where_the_driver_cannot(features):
    env = {"LD_PRELOAD": features.subject("libold_driver.so")}
    features.run("Later.Faults", code=1, env=env, HANG_SECONDS=30)
    assert features.attempt("Later.Faults")["fault"]["kernel"].startswith("late_read_kernel")


@pytest.mark.debugger
def test_harness_causes_no_driver_errors_under_cuda_gdb(features):
    features.run("Later.Faults", code=1, HANG_SECONDS=30, REPLAYS="off")
    script = features.script("info cuda kernels\n")
    output = features.call(
        [features.tool, "debug", "Later.Faults", "--launch", 2, "--script", script]
    )
    assert "late_read_kernel" in output
    assert "Driver error" not in output and "CUDA_ERROR_INVALID_HANDLE" not in output
