"""Each planted wrong result is traced to its store, and no other failure is blamed on a kernel."""
import re
import shutil

import pytest

from support import line_of, verdicts

OWN = "wrong_results.cu"
PATHS = "wrong_results_paths.cu"
THRUST = "wrong_results_thrust.cu"


def plant(launch, element, block=None, thread=None, rule="wrong-value", file=OWN):
    """The members that the finding must have. None stands for one that is not determined."""
    members = dict(rule=rule, launch=launch, element=element, block=block, thread=thread)
    return file, {name: value for name, value in members.items() if value is not None}


def linear(launch, element, **more):
    """A plant in a kernel whose blocks have 256 threads, each of which stores one element."""
    return plant(launch, element, f"({element // 256},0,0)", f"({element % 256},0,0)", **more)


GROUPS = {
    "integers": {
        "OffByOne": linear(2, 1031),
        "Overflow": linear(1, 716),
        "Pixels": linear(1, 300),
        "ZeroAmongZeros": linear(1, 5000),
    },
    "floats": {
        "Managed": linear(1, 2047),
        "Series": linear(1, 700),
        "Half": linear(1, 515),
        "NotANumber": linear(1, 600),
    },
    "layouts": {
        "SkippedTail": plant(1, 768, rule="never-written"),
        "Pitched": plant(1, None, "(0,2,0)", "(0,15,0)"),  # The element depends on the pitch.
        "Inlined": linear(1, 511),
        "Struct": plant(1, 77 * 3 + 1, "(0,0,0)", "(77,0,0)"),
    },
    "writers": {
        "Moved": linear(2, 1300),
        "Gather": linear(3, 1023),
        "Atomics": plant(1, 9),
        "Graph": linear(2, 1023),
    },
    "launches": {
        "CleanUp": linear(2, 271),
        "ManyLaunches": plant(17001, 17000, "(0,0,0)", "(0,0,0)"),
    },
    "paths": {
        "Variable": linear(1, 300, file=PATHS),
        "ManagedVariable": plant(1, 0, "(1,0,0)", "(254,0,0)", file=PATHS),
        "NotInlined": linear(1, 400, file=PATHS),
        "GraphCopy": linear(1, 77, file=PATHS),
        "StoredBack": linear(1, 333, file=PATHS),
        "OneByte": plant(1, 5, "(0,0,0)", "(21,0,0)", file=PATHS),
        "VaryingSum": plant(1, 0, file=PATHS),
    },
    "thrust": {
        # A device_vector that is given only a size launches a kernel to clear itself.
        "ThrustTransform": plant(2, 2222, file=THRUST),
        "ThrustForEach": plant(2, 99, file=THRUST),
        "ThrustSort": linear(1, 777, file=THRUST),
    },
    "cub": {
        "ThrustReduce": plant(1, None, file=THRUST),
        "CubScan": plant(2, 40, file=THRUST),  # The first launch prepares the scan's scratch.
        "CubBlockStore": plant(1, 1535, "(2,0,0)", "(127,0,0)", file=THRUST),
    },
}


@pytest.fixture
def plants(gpu):
    gpu.program = gpu.subject("wrong_results")
    gpu.env["CUDA_DEVICE_MAX_CONNECTIONS"] = "1"  # It halves the start of each replay.
    gpu.env["GPUHARNESS_REPLAYS"] = "100"
    return gpu


def explanations(attempt):
    return [f for f in attempt["findings"] if f["rule"] in ("wrong-value", "never-written")]


@pytest.mark.parametrize("group", GROUPS)
def test_the_store_is_named(plants, group):
    plants.profile(":".join(f"{suite}.Bug" for suite in GROUPS[group]), code=1, limit=150)
    found, expected = {}, {}
    for suite, (file, members) in GROUPS[group].items():
        wanted = members | {"file": file, "line": line_of(file, f"store of {suite}")}
        expected[suite] = [wanted]
        found[suite] = [
            {name: finding.get(name) for name in wanted}
            | {"file": finding.get("file", "").rpartition("/")[2]}
            for finding in explanations(plants.attempt(f"{suite}.Bug"))
        ]
    assert found == expected


def test_correct_twins_are_silent(plants):
    output = plants.profile("*.Good")
    suites = sorted(suite for group in GROUPS.values() for suite in group)
    assert sorted(verdicts(output)) == [("OK", f"{suite}.Good") for suite in suites]
    assert not any(explanations(attempt) for attempt in plants.attempts())


def test_unrelated_failures_blame_no_kernel(plants):
    plants.profile("Unrelated.*", code=1)
    attempts = plants.attempts()
    assert [attempt["status"] for attempt in attempts] == ["failed"] * 3
    assert not any(explanations(attempt) for attempt in attempts)


def test_without_the_sanitizer_api_the_launch_is_named(plants):
    shutil.copy(
        plants.build / "tests/standin/libcudadebugger.so", plants.tmp / "libsanitizer-public.so"
    )
    folders = f"{plants.tmp}:{plants.env.get('LD_LIBRARY_PATH', '')}"
    plants.profile("OffByOne.Bug", code=1, env={"LD_LIBRARY_PATH": folders})
    (finding,) = explanations(plants.attempt("OffByOne.Bug"))
    assert (finding["launch"], finding["element"]) == (2, 1031) and "thread" not in finding
    assert "not known: " in finding["details"][1] and "libsanitizer" in finding["details"][1]


def test_a_closed_library_is_named_by_its_call(plants):
    plants.program = plants.subject("wrong_results_cublas")
    if not plants.program.exists():
        pytest.skip("cuBLAS is not installed")
    plants.profile("ClosedLibrary.*", code=1)
    (finding,) = explanations(plants.attempt("ClosedLibrary.Bug"))
    line = line_of("wrong_results_cublas.cu", "cublasHgemm(")
    assert (finding["launch"], finding["element"], finding["line"]) == (1, 1000, line)
    assert plants.attempt("ClosedLibrary.Good")["status"] == "passed"


@pytest.mark.debugger
def test_the_debugger_finds_the_store_by_itself(plants):
    plants.profile("OffByOne.Bug", code=1, REPLAYS=0)
    script = plants.script('printf "at %d,%d\\n", blockIdx.x, threadIdx.x\nframe\n')
    output = plants.call([plants.tool, "debug", "OffByOne.Bug", "--script", script])
    line = line_of(OWN, "store of OffByOne")
    assert re.search(rf"got 3094: element 1031.*^at 4,7\n#0 .*{OWN}:{line}$", output, re.S | re.M)
