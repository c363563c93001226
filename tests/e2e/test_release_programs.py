"""Programs compiled from the headers of release 0.1.0 work with the library under test."""
import fcntl
import hashlib
import json
import re
import shlex
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import SOURCE, Attempt, verdicts
from test_release import (
    CONSUMER,
    FROZEN,
    RECORDING,
    cache_of,
    copy_of_release,
    frozen,
    members,
    properties_of,
)

JSON_TYPES = {
    dict: "object",
    list: "array",
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    type(None): "null",
}


def library_of(machine):
    return next(machine.build.glob("lib*/**/libgpuharness.so"))


def compiled(machine, source):
    """Compiles C++ text against the frozen headers. The tests share objects in the build tree."""
    cache = cache_of(machine.build)
    toolkit = Path(cache["CUDAToolkit_BIN_DIR"][1]).parent
    command = [cache["CMAKE_CXX_COMPILER"][1], "-std=c++17", "-O0", "-g1", f"-I{FROZEN}/include"]
    command += [
        f"-I{SOURCE}",
        f"-I{toolkit}/include",
        *(f"-I{p}" for p in toolkit.glob("targets/*/include")),
    ]
    (machine.tmp / "unit.cpp").write_text(source)
    # The preprocessed text names the object, so a change in any header compiles it again.
    machine.call([*command, "-E", "-fno-working-directory", "unit.cpp", "-o", "unit.ii"])
    key = hashlib.sha256((machine.tmp / "unit.ii").read_bytes() + repr(command).encode())
    folder = machine.build / "tests/release-objects"
    folder.mkdir(exist_ok=True)
    target = folder / f"{key.hexdigest()[:16]}.o"
    with target.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not target.exists():
            machine.call([*command, "-c", "unit.ii", "-o", target.with_suffix(".part")], limit=600)
            target.with_suffix(".part").rename(target)
    return target


def old_program(machine, framework):
    """Builds a program as the release's gpuharness_attach did, with none of today's CMake code."""
    name, flags = "cases", ["-lgmock", "-lgtest_main", "-lgtest"]
    if framework == "benchmark":
        name, flags = "loops", ["-lbenchmark_main", "-lbenchmark"]
        flags += frozen("generated/benchmark_link_flags.txt")
    adapter = (FROZEN / f"generated/{framework}.cpp.in").read_text()
    sources = [
        adapter.replace("@DIR@", '"built-in-results"'),
        f'#include "{CONSUMER}/{name}.cpp"\n',
    ]
    library = library_of(machine)
    program = machine.tmp / f"old_{name}"
    machine.call(
        [
            cache_of(machine.build)["CMAKE_CXX_COMPILER"][1],
            *(compiled(machine, source) for source in sources),
            *(library, f"-Wl,-rpath,{library.parent}", "-o", program, *flags, "-pthread"),
            machine.build / "tests/standin/libcuda.so.1",
        ]
    )
    return program


@pytest.fixture
def old(standin):
    """The stand-in machine, whose program is the consumer's GoogleTest cases."""
    standin.program = old_program(standin, "gtest")
    return standin


def fields_of(attempt):
    """Returns "path type" for each member of a result, and for each kind of event in its trace."""
    # The names in the environment are the machine's, and are no part of the format.
    result = attempt | {"invocation": attempt["invocation"] | {"environment": {}}}
    found = list(members(result))[1:]
    trace = attempt["trace"] and json.loads((attempt.folder / attempt["trace"]).read_text())
    for event in trace["traceEvents"] if trace else []:
        if "cat" in event:
            # A time in a trace is a JSON number, which may happen to be whole.
            event |= {key: float(event[key]) for key in ("ts", "dur") if key in event}
            found += members(event, f"trace:{event['cat']}:{event['ph']}")
    return {f"{re.sub(r'/[0-9]+', '[]', path)} {JSON_TYPES[type(value)]}" for path, value in found}


def attempts_of_every_kind(machine):
    """Returns fresh attempts under the names that result_fields.json gives them."""
    machine.profile("Good.Launches:Bad.*:Wasteful.*:Later.*", code=1)
    machine.profile("Stuck.*", code=None, HANG_SECONDS=3, REPLAYS="off")
    machine.run("Good.Breaks", PROFILE="failures")
    loops = [old_program(machine, "benchmark"), "--benchmark_repetitions=2"]
    machine.call([*loops, "--benchmark_filter=Scale"], PROFILE="on")
    (setup,) = machine.attempts(file="setup.json")
    attempts = {attempt["name"]: attempt for attempt in machine.attempts()} | {"setup.json": setup}
    machine.profile("Bad.Faults", code=1, REPLAYS="off", DIR="unreplayed")
    (unreplayed,) = machine.tmp.glob("unreplayed/*/*/*/result.json")
    return attempts | {"Bad.Faults without a replay": Attempt(unreplayed)}


def test_library_keeps_its_soname_and_symbols(standin):
    library = library_of(standin)
    assert (
        "[libgpuharness.so.1]"
        in re.search(".*SONAME.*", standin.call(["readelf", "-dW", library]))[0]
    )
    symbols = standin.call(["nm", "-D", "--defined-only", "--format=just-symbols", library])
    # An old program asks for no symbol version, so it gets the default one, marked by "@@".
    exported = {symbol.split("@@")[0] for symbol in symbols.split()}
    assert set(frozen("symbols.txt")) - exported == set()


@pytest.mark.builds
def test_old_cases_are_profiled_and_matched(old):
    output = old.run("Good.*:Matchers.*")
    assert [verdict for verdict, _ in verdicts(output)] == ["OK"] * 5
    assert not old.results.exists()

    old.results = old.tmp / "built-in-results"
    old.profile("Good.*:Matchers.*", "--gtest_output=xml:out.xml", DIR=None)
    assert sorted(old.kernel_counts().values()) == [2, 2, 2, 2, 3]
    attempt = old.attempt("Good.Launches")
    assert attempt["file"].endswith("cases.cpp") and attempt["line"] == 25
    properties = properties_of(
        ElementTree.parse(old.tmp / "out.xml").find(".//*[@name='Launches']")
    )
    assert properties["own"] == "kept"
    for name in frozen("names.json")["gtest_properties"]:
        assert int(properties[name]) == attempt["totals"][name.removeprefix("gpuharness_")]


@pytest.mark.builds
def test_old_cases_resume_after_a_fault_with_one_summary(old):
    output = old.profile("Good.Launches:Bad.*:Later.*", "--gtest_output=xml:out.xml", code=1)
    statuses = {attempt["name"]: attempt["status"] for attempt in old.attempts()}
    assert statuses == {
        "Good.Launches": "passed",
        "Bad.Fails": "failed",
        "Bad.Faults": "failed",
        "Bad.Crashes": "crashed",
        "Later.Passes": "passed",
        "Later.Skips": "skipped",
    }
    fault = old.attempt("Bad.Faults")["fault"]
    assert (fault["kernel"], fault["launch"]) == ("bad_store(int*)", 2)
    (failure,) = old.attempt("Bad.Fails")["failures"]
    assert "on purpose" in failure["message"] and failure["launches_before"] == 1
    assert re.findall(r"(\d+) tests? from \d+ test suites? ran", output) == ["6"]
    assert re.findall(r"(\d+) FAILED TEST", output) == ["3"]
    report = ElementTree.parse(old.tmp / "out.xml").getroot()
    assert (report.get("tests"), report.get("failures")) == ("6", "3")
    assert properties_of(report.find(".//*[@name='Launches']"))["own"] == "kept"
    assert "on purpose" in report.find(".//*[@name='Fails']/failure").text


@pytest.mark.builds
def test_old_cases_repeat_shuffle_and_obey_settings(old):
    old.profile("Good.*", "--gtest_repeat=2", "--gtest_shuffle", "--gtest_random_seed=9")
    rounds = [attempt["attempt"] for attempt in old.attempts("Good.Breaks")]
    assert [(each["iteration"], each["seed"]) for each in rounds] == [(0, 9), (1, 10)]

    old.results = old.tmp / "second"
    settings = {"DIR": old.results, "JOB": "job 7", "RECORD_ENV": "MINE", "env": {"MINE": "blue"}}
    old.profile("*", code=1, CASE="Wasteful.WaitsInALoop", RULES="sync-in-loop=fail", **settings)
    (attempt,) = old.attempts()
    assert (attempt["status"], attempt["findings"][0]["rule"]) == ("failed", "sync-in-loop")
    assert attempt["origin"]["job"] == "job 7"
    assert attempt["invocation"]["environment"]["MINE"] == "blue"


@pytest.mark.builds
@pytest.mark.debugger
@pytest.mark.parametrize("profile", ["off", "on"])
def test_old_cases_break_at_the_next_launch(old, profile):
    script = CONSUMER / "commands.gdb"
    output = old.run("Good.Breaks:Bad.Fails", code=1, PROFILE=profile, DEBUG_SCRIPT=script)
    assert re.findall(r"^value=(\d+)$", output, re.M) == ["22", "32"]


@pytest.mark.builds
def test_old_programs_count_as_attached_under_run(old):
    old.call([old.tool, "run", "--", old.program, "--gtest_filter=Good.*"])
    assert old.kernel_counts() == {"Good.Launches": 2, "Good.Breaks": 3}
    shutil.rmtree(old.results)
    old.call([old.tool, "run", "--", "sh", "-c", '"$0" --gtest_filter=Good.*; true', old.program])
    assert old.kernel_counts() == {"Good.Launches": 2, "Good.Breaks": 3}
    shutil.rmtree(old.results)
    old.call([old.tool, "run", "--", old_program(old, "benchmark"), "--benchmark_filter=Scale"])
    assert old.kernel_counts() == {"Scale/2/iterations:5": 10}


@pytest.mark.builds
def test_old_benchmarks_get_their_counters(standin):
    command = [old_program(standin, "benchmark"), "--benchmark_out=out.json"]
    counters = set(frozen("names.json")["benchmark_counters"])

    def first_row(**options):
        standin.call(command, **options)
        return json.loads((standin.tmp / "out.json").read_text())["benchmarks"][0]

    assert not counters & set(first_row())
    row = first_row(code=1, PROFILE="on")
    assert counters <= set(row) and row["kernels"] == 2 and row["gpu_time"] > 0
    assert standin.attempt("Scale/2/iterations:5").timed_kernels() == 10
    refused = standin.attempt("Refuses/iterations:1")
    assert refused["status"] == "failed" and "on purpose" in refused["failures"][0]["message"]


@pytest.mark.builds
def test_fresh_results_keep_every_field(old):
    attempts = attempts_of_every_kind(old)
    for group in frozen("result_fields.json"):
        for name in group["attempts"]:
            assert set(group["fields"]) - fields_of(attempts[name]) == set(), name
    assert attempts["Stuck.Hangs"]["fault"]["error"] == "hang"

    old.call([old.tool, "report", "--junit", "junit.xml"])
    names = frozen("names.json")
    cases = [properties_of(c) for c in ElementTree.parse(old.tmp / "junit.xml").iter("testcase")]
    assert all(set(names["junit_properties"]) <= set(case) for case in cases)
    assert set(names["junit_occasional_properties"]) <= {name for case in cases for name in case}

    jsonschema = pytest.importorskip("jsonschema")
    for attempt in attempts.values():
        jsonschema.validate(attempt, frozen("result.schema.json"))


@pytest.mark.builds
@pytest.mark.parametrize("gdb", ["plain", pytest.param("gdb", marks=pytest.mark.debugger)])
def test_every_command_and_flag_works(old, gdb):
    old.profile("Good.Launches", DIR="good")
    old.profile("Good.Launches:Bad.F*:Wasteful.*", code=1)
    shutil.copytree(old.results, old.tmp / "copy")
    shutil.copy(CONSUMER / "commands.gdb", old.tmp)
    (old.tmp / "empty").mkdir()
    # NVIDIA's tools need a GPU, so scripts that print their arguments take their place.
    (old.tmp / "tools").mkdir()
    for tool in ("compute-sanitizer", "nsys", "ncu"):
        (old.tmp / "tools" / tool).write_text(f'#!/bin/sh\necho pretend {tool} "$@"\n')
        (old.tmp / "tools" / tool).chmod(0o755)
    old.env["PATH"] = f"{old.tmp}/tools:{old.env['PATH']}"
    copy_of_release(old, RECORDING)

    for entry in frozen("commands.json"):
        if entry.get("needs_gdb", False) != (gdb == "gdb"):
            continue
        words = shlex.split(entry["run"].format(recording=RECORDING))
        elsewhere = {"DIR": "results of run"} if words[0] == "run" else {}
        output = old.call([old.tool, *words], code=entry["code"], **elsewhere)
        assert [text for text in entry["says"] if text not in output] == [], entry["run"]
        for file, text in entry.get("writes", {}).items():
            assert text in (old.tmp / file).read_text(), entry["run"]
