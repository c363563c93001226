"""gpuharness diff and baselines."""
import json
import re
import shutil

import pytest

from support import SOURCE

RECORDING = SOURCE / "examples/recording"


def diff(machine, *arguments, code=0):
    return machine.call([machine.tool, "diff", *arguments], code=code)


def edited_copy(machine, edit, name="Stats.MomentsOfARamp"):
    """The recording, with every attempt at one case changed."""
    copy = machine.tmp / "edited"
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(RECORDING, copy)
    for path in copy.rglob("result.json"):
        if (result := json.loads(path.read_text()))["name"] == name:
            edit(result)
            path.write_text(json.dumps(result))
    return copy


def test_added_and_removed_work(machine):
    machine.profile("Varied.*:Counted.None", DIR="base")
    machine.profile(
        "Varied.*:Counted.Three*", DIR="new", env={"SUBJECT_WAITS": 2, "SUBJECT_LAUNCHES": 1}
    )
    output = diff(machine, "base", "new", code=1)
    assert "  Varied.Sort: 2 more synchronisations (1 -> 3)\n" in output
    assert "  Varied.Sort: 1 more launch of mark_kernel (1 -> 2)\n" in output
    assert (
        "1 case is new: Counted.ThreeWaited" in output
        and "not in the new run: Counted.None" in output
    )
    assert "2 fewer synchronisations" in diff(machine, "new", "base")
    assert diff(machine, "base", "base").endswith("No regression in 2 cases.\n")


def test_each_exact_measure(standin):
    for edit, line in [
        (
            lambda r: r["totals"].update(copied_bytes=r["totals"]["copied_bytes"] + 1),
            "1 B more copied",
        ),
        (lambda r: r["totals"].update(peak_device_bytes=1 << 30), "more peak memory"),
        (lambda r: r["kernels"][0].update(registers=200), "more registers in samplestats::sum"),
        (
            lambda r: r["kernels"][0].update(local_bytes=8),
            "8 B more local memory in samplestats::sum",
        ),
        (lambda r: r.update(status="hung"), "no longer passes"),
    ]:
        output = diff(standin, RECORDING, edited_copy(standin, edit), code=1)
        assert re.search(f"Regressions\n  Stats.MomentsOfARamp: .*{line}.*\nNotes", output)


def test_times_need_repeats_and_the_same_gpu(standin):
    def slower(result, repeats=5, **others):
        times = result["benchmark"]["repeats_gpu_ns"][:repeats]
        result["benchmark"]["repeats_gpu_ns"] = [ns * 12 // 10 for ns in times]
        result.update(others)

    def against(*options, code=0, **how):
        copy = edited_copy(standin, lambda result: slower(result, **how), "Histogram/2097152")
        return diff(standin, RECORDING, copy, *options, code=code)

    assert "Histogram/2097152: 20.0% slower on the GPU" in against(code=1)
    assert "slower" not in against("--tolerance", 25)
    assert "slower" not in against(repeats=2)
    assert "slower" not in against(findings=[{"rule": "gpu-throttled", "message": ""}])
    assert "1 case ran on another GPU model" in against(gpus=["NVIDIA A100"])


def test_what_cannot_be_compared_does_not_pass(standin):
    standin.profile("Counted.Three*", DIR="base")
    standin.profile("Counted.Three*", DIR="lossy", env={"STANDIN": "drops"})
    standin.profile("Counted.Three*", DIR="cheap", DETAIL="launches")
    assert "capture is incomplete" in diff(standin, "base", "lossy", code=2)
    assert "only one side has GPUHARNESS_DETAIL" in diff(standin, "base", "cheap", code=2)
    assert "No case could be compared" in diff(standin, "base", RECORDING, code=2)
    assert "is not written" in diff(standin, "b.json", "lossy", "--update", code=2)


def test_baseline_life(standin):
    baseline = standin.tmp / "ci/baseline.json"
    standin.profile("Varied.*:Counted.None")
    assert "--update creates" in diff(standin, baseline, code=2)
    assert "Wrote 2 cases" in diff(standin, baseline, "--update")
    before = baseline.read_text().splitlines()
    diff(standin, baseline)

    standin.profile("Varied.*:Counted.None", env={"SUBJECT_WAITS": 1})
    output = diff(standin, baseline, standin.results, "--markdown", "-", code=1)
    assert "### Regressions" in output and "Varied.Sort: 1 more synchronisation (1 -> 2)" in output
    assert baseline.read_text().splitlines() == before
    diff(standin, baseline, "--update")
    after = baseline.read_text().splitlines()
    assert [new.strip() for old, new in zip(before, after, strict=True) if old != new] == [
        '"syncs": 2,'
    ]
    diff(standin, baseline)


def test_update_keeps_what_it_cannot_measure(standin):
    diff(standin, "b.json", RECORDING, "--update")
    before = (standin.tmp / "b.json").read_text()
    failing = edited_copy(standin, lambda result: result.update(status="failed"))
    assert "Not updated: Stats.MomentsOfARamp" in diff(standin, "b.json", failing, "--update")
    assert (standin.tmp / "b.json").read_text() == before


def test_stored_baselines_read_the_same_however_saved(standin):
    samples = sorted(SOURCE.glob("tests/samples/*/baseline.json"))
    assert samples
    for sample in samples:
        expected = diff(standin, sample, sample.with_name("with-bugs"), code=1)
        assert "Stats.StandardisesAConstant: 1 more synchronisation (0 -> 1)" in expected
        saved = standin.tmp / "saved.json"
        saved.write_bytes(b"\xef\xbb\xbf" + sample.read_bytes().replace(b"\n", b"\r\n"))
        assert diff(standin, saved, sample.with_name("with-bugs"), code=1) == expected


def test_bad_baselines_are_named_and_never_overwritten(standin):
    diff(standin, "good.json", RECORDING, "--update")
    good = (standin.tmp / "good.json").read_text()
    for content, cause in [
        (good[:300].encode(), "parse error at line"),
        (good.encode("utf-16"), "not UTF-8"),
        (good.replace('"format": 1', '"format": 2').encode(), "newer gpuharness"),
        (good.replace('"syncs"', '"sync"').encode(), '"sync" must be one of'),
        (good.replace('"syncs": 0', '"syncs": -1').encode(), '"syncs" must be a whole number'),
        (next(RECORDING.rglob("result.json")).read_bytes(), "not a gpuharness baseline"),
    ]:
        (standin.tmp / "bad.json").write_bytes(content)
        assert re.search(
            f"bad.json: .*{cause}", diff(standin, "bad.json", RECORDING, "--update", code=2)
        )
        assert (standin.tmp / "bad.json").read_bytes() == content


@pytest.mark.alone
@pytest.mark.one_queue
def test_no_false_alarm_and_no_miss(gpu):
    def record(folder, **env):
        options = {"PROFILE": "on", "DIR": folder, "env": env}
        gpu.call([gpu.example(), "--gtest_filter=Stats.*", "--gtest_repeat=5"], **options)
        repeated = [
            "--benchmark_filter=Smooth",
            "--benchmark_repetitions=5",
            "--benchmark_min_time=0.001",
        ]
        gpu.call([gpu.subject("gpu_benchmarks"), *repeated], **options)
        return folder

    diff(gpu, "b.json", record("base"), "--update")
    for number in range(20):
        output = diff(gpu, "b.json", record(f"same {number}"))
        assert (
            output.endswith("No regression in 7 cases.\n")
            and "times are compared for" not in output
        )
    output = diff(
        gpu, "b.json", record("worse", SAMPLESTATS_BUG="extra-sync", SUBJECT_PERCENT=110), code=1
    )
    assert "Stats.StandardisesAConstant: 1 more synchronisation (0 -> 1)" in output
    assert 8 < float(re.search(r"Smooth: ([\d.]+)% slower", output)[1]) < 12


def test_a_report_never_replaces_the_baseline(standin):
    assert "is the base" in diff(standin, "b", RECORDING, "--update", "--junit", "./b", code=2)
    diff(standin, "b", RECORDING, "--update")
    saved = (standin.tmp / "b").read_text()
    (standin.tmp / "link").symlink_to("b")
    for option in ("--junit", "--html", "--markdown"):
        assert "is the base" in diff(standin, "b", RECORDING, option, "link", code=2)
    assert (standin.tmp / "b").read_text() == saved


def test_an_update_keeps_the_baselines_permissions(standin):
    diff(standin, "b", RECORDING, "--update")
    (standin.tmp / "b").chmod(0o600)
    diff(standin, "b", RECORDING, "--update")
    assert (standin.tmp / "b").stat().st_mode & 0o777 == 0o600


def test_a_new_failure_outside_any_case_is_a_regression(standin):
    standin.program = standin.subject("process_cases")
    standin.profile("Ending.*", DIR="base")
    standin.profile("Ending.*", DIR="new", env={"SUBJECT_TEAR_DOWN": "fails"}, code=1)
    assert "Ending (tear-down)" in diff(standin, "base", "new", code=1)
    diff(standin, "new", "new")
