"""Each planted bug shows what examples/README.md says it does."""
from support import verdicts


def with_bug(gpu, bug, **settings):
    output = gpu.call(
        [gpu.example()], code=1, env={"SAMPLESTATS_BUG": bug}, PROFILE="on", **settings
    )
    return [name for verdict, name in verdicts(output) if verdict == "FAILED"], output


def test_lost_tail(gpu):
    failed, output = with_bug(gpu, "lost-tail")
    assert failed == ["Stats.HistogramCountsEverySample"] and "<<<3, 256>>>" in output


def test_no_clamp(gpu):
    failed, output = with_bug(gpu, "no-clamp")
    assert failed == ["Stats.HistogramKeepsOutliers"]
    assert "count_bins" in output and "samplestats.cu:" in output
