"""Each planted bug shows what examples/README.md says it does."""
import re

from support import verdicts


def with_bug(gpu, bug, **settings):
    output = gpu.call(
        [gpu.example()], code=1, env={"SAMPLESTATS_BUG": bug}, PROFILE="on", **settings
    )
    return [name for verdict, name in verdicts(output) if verdict == "FAILED"], output


def test_lost_tail(gpu):
    failed, output = with_bug(gpu, "lost-tail")
    assert failed == ["Stats.StreamsUnevenChunks", "Stats.HistogramCountsEverySample"]
    assert "<<<3, 256>>>" in output


def test_no_clamp(gpu):
    failed, output = with_bug(gpu, "no-clamp")
    assert failed == ["Stats.HistogramKeepsOutliers"]
    assert "count_bins" in output and "samplestats.cu:" in output


def test_extra_sync(gpu):
    failed, output = with_bug(gpu, "extra-sync")
    assert failed == ["GpuUse.RescaleIsOneLaunchAndNeverBlocks"]
    assert re.search(r"cudaDeviceSynchronize at \S*samplestats.cu:\d+", output)


def test_leak(gpu):
    command = [gpu.example(), "--gtest_filter=*Constant"]
    assert "[gpuharness]" not in gpu.call(command, PROFILE="on", RULES=None)
    output = gpu.call(command, env={"SAMPLESTATS_BUG": "leak"}, PROFILE="on", RULES="leak=warn")
    assert re.search(r"samplestats.cu:\d+: each run of the case leaves 1200 bytes", output)


def test_no_clear(gpu):
    command, env = [gpu.example(), "--gtest_filter=*EverySample"], {"SAMPLESTATS_BUG": "no-clear"}
    gpu.call(command, env=env)
    gpu.call(command, env=env, SHAKE="memory", code=1)


def test_no_guard(gpu):
    assert with_bug(gpu, "no-guard")[0] == ["Stats.StandardisesAConstant"]
    output = gpu.call([gpu.tool, "triage", "Stats.StandardisesAConstant"])
    assert re.search("shift_and_scale.*launch 2 wrote a NaN to element 0", output)
