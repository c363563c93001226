"""Artifacts from a real GPU and from the stand-in, read by tools that are not ours."""
import gzip
import json
import shutil
import subprocess

import pytest

from support import SOURCE, Attempt

RECORDED = sorted(
    [
        *SOURCE.glob("examples/recording/**/result.json"),
        *SOURCE.glob("tests/samples/**/result.json"),
    ]
)


@pytest.fixture
def attempts(standin):
    standin.profile("Counted.*:Ranges.*:Fails.Then*:Storm.*", code=1, env={"SUBJECT_STORM": 11_000})
    assert RECORDED
    return standin.attempts() + [Attempt(path) for path in RECORDED]


def test_devtools_accepts_the_traces(attempts):
    parser = SOURCE / "tests/trace_parser"
    if not (SOURCE / "tests/node_modules").exists():
        pytest.skip("scripts/test installs the trace parser")
    traces = [attempt.folder / attempt["trace"] for attempt in attempts]
    summaries = json.loads(subprocess.check_output(["node", parser / "parse.mjs", *traces]))
    for attempt, summary in zip(attempts, summaries, strict=True):
        whole = "MAX_EVENTS" not in attempt["capture"]["reason"]
        assert (summary["kernels"] == attempt["totals"]["kernels"]) == whole, attempt.folder
        assert summary["slices"] == len(attempt.events(phase="X")), attempt.folder
        assert all(summary["threads"])


def test_results_follow_the_schema(attempts):
    jsonschema = pytest.importorskip("jsonschema")
    schema = json.loads((SOURCE / "docs/result.schema.json").read_text())
    for attempt in attempts:
        jsonschema.validate(attempt, schema)
        assert set(attempt) <= set(schema["properties"])


def test_stored_results_still_open(standin):
    for path in RECORDED:
        attempt = Attempt(path)
        shown = standin.call([standin.tool, "show", "--all", path])
        assert shown.startswith(f"{attempt['name']}: {attempt['status']}")
        assert all(row["name"][:100] in shown for row in attempt["kernels"] + attempt["api"])


def test_stored_faults_are_marked_in_their_traces():
    samples = [Attempt(path) for path in RECORDED if "format-1-fault-marks" in path.parts]
    assert len(samples) == 5
    for attempt in samples:
        (mark,) = attempt.events("fault")
        assert mark["name"] == "hang" or mark["name"].startswith("CUDA_ERROR_")
        assert attempt["fault"]["kernel"] and attempt["fault"]["line"]


def test_stored_journals_are_still_recovered(standin):
    samples = sorted(SOURCE.glob("tests/samples/*/journal.gz"))
    assert samples
    for sample in samples:
        standin.results = standin.tmp / sample.parent.name
        folder = standin.results / ".running/sample"
        folder.mkdir(parents=True)
        (folder / "journal").write_bytes(gzip.decompress(sample.read_bytes()))
        shutil.copy(sample.with_name("run.json"), folder)
        standin.call([standin.tool, "show", "Process.Sleeps", "--dir", standin.results])
        assert standin.attempt("Process.Sleeps")["status"] == "crashed"
        everything = standin.attempt("Cuda.Everything")
        assert everything.timed_kernels() == 2
        assert (
            everything["totals"]["copied_bytes"],
            everything["totals"]["peak_device_bytes"],
        ) == (1536, 3 << 19)
