"""A CMake project that was written for release 0.1.0 still builds and runs."""
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import SOURCE, Attempt
from test_release import CONSUMER, cache_of, frozen, properties_of


class Consumer:
    """The frozen project, configured in a test's own folder."""

    def __init__(self, machine, *arguments):
        self.machine = machine
        self.build = machine.tmp / "consumer"
        self.results = self.build / "gpuharness-results"
        # The project's own defaults are under test, and the environment would override them.
        for name in ("DIR", "RULES"):
            del machine.env[f"GPUHARNESS_{name}"]
        cache = cache_of(machine.build)
        self.configure(
            *(f"-D{name}={cache[name][1]}" for name in ("GTest_DIR", "benchmark_DIR")),
            f"-DCUDAToolkit_ROOT={Path(cache['CUDAToolkit_BIN_DIR'][1]).parent}",
            f"-DSTANDIN_DIR={machine.build}/tests/standin",
            f"-DSTANDIN_INCLUDE_DIR={SOURCE}",
            *arguments,
        )

    def configure(self, *arguments):
        command = ["cmake", "-G", "Ninja", "-S", CONSUMER, "-B", self.build, *arguments]
        self.machine.call(command, limit=300)

    def ctest(self, *arguments, **options):
        return self.machine.call(["ctest", "--test-dir", self.build, *arguments], **options)

    def listing(self, **settings):
        tests = json.loads(self.ctest("--show-only=json-v1", **settings))["tests"]
        return {
            test["name"]: {each["name"]: each["value"] for each in test["properties"]}
            | {"command": test["command"]}
            for test in tests
        }

    def attempts(self, program, folder=None):
        """Returns the newest attempt at each case of a program."""
        paths = sorted(((folder or self.results) / program).glob("*/*/result.json"))
        return {attempt["name"]: attempt for attempt in map(Attempt, paths)}

    def run(self, program, *arguments, **options):
        return self.machine.call([self.build / program, *arguments], **options)


def check_registration(project):
    tests = project.listing()
    plain = tests["plain.Good.Launches.case"]
    assert (plain["LABELS"], plain["TIMEOUT"]) == (["plain"], 100)
    assert plain["WORKING_DIRECTORY"] == str(project.build / "work")
    assert "--gtest_color=no" in plain["command"]
    assert len([name for name in tests if name.startswith("plain.")]) == 5
    timed = tests["timed"]
    assert (timed["LABELS"], timed["RUN_SERIAL"]) == (["benchmark", "timed"], True)
    assert "benchmark" in tests["untraced_loops"]["LABELS"]
    assert "batched.Good.Launches..batched.Later.Passes" in tests
    assert "batched.Later.Passes" in project.listing(BATCH="off")


def check_plain_run(project):
    assert "0 tests failed out of 9" in project.ctest("-LE", "batched", "-E", "attached")
    assert not list(project.results.rglob("result.json"))
    assert (project.build / "xml/plain.Good.Launches.case.xml").exists()


def check_profiled_run(project):
    names = frozen("names.json")
    colour = {"CONSUMER_COLOUR": "blue"}
    output = project.ctest("-T", "Test", "-L", "plain|timed|untraced", PROFILE="on", env=colour)
    assert f"report: {project.results}/report.html" in output
    assert len(project.attempts("plain_tests")) == 5
    attempt = project.attempts("plain_tests")["Good.Launches"]
    assert attempt.timed_kernels() == 2
    assert attempt["invocation"]["environment"]["CONSUMER_COLOUR"] == "blue"
    for program in ("untraced_tests", "untraced_loops"):
        (untraced,) = project.attempts(program).values()
        assert not untraced["capture"]["complete"] and untraced["totals"]["kernels"] == 0

    (dashboard,) = project.build.glob("Testing/*/Test.xml")
    test = ElementTree.parse(dashboard).find(".//Test[Name='plain.Good.Launches.case']")
    measured = {each.get("name"): each.findtext("Value") for each in test.iter("NamedMeasurement")}
    for name in names["ctest_measurements"]:
        assert float(measured[name]) == attempt["totals"][name]
    assert all(measured[name].strip() for name in names["ctest_files"])

    for file, case, kind in [
        (project.build / "xml/plain.Good.Launches.case.xml", "Launches", "gtest_properties"),
        (project.results / "junit.xml", "Good.Breaks", "junit_properties"),
    ]:
        properties = properties_of(ElementTree.parse(file).find(f".//testcase[@name='{case}']"))
        assert set(names[kind]) <= set(properties) and properties["gpuharness_syncs"] == "1"

    (row,) = json.loads((project.build / "work/timed.json").read_text())["benchmarks"]
    assert set(names["benchmark_counters"]) <= set(row)
    assert row["kernels"] == 2 and row["gpu_time"] > 0


def check_batched_run(project):
    output = project.ctest("-L", "batched", code=8, PROFILE="on")
    assert "1 tests failed out of 1" in output and "4 cases: 1 failed, 3 passed" in output
    attempts = project.attempts("batched_tests")
    assert attempts["Later.Passes"].timed_kernels() == 2
    # The target's default turns off the replays, and only a replay can name the guilty kernel.
    fault = attempts["Bad.Faults"]["fault"]
    assert (fault["kernel"], fault["candidates"]) == (None, ["bad_store(int*)"])
    assert "Bad.Faults failed" in project.ctest("-L", "batched", code=8)
    assert "0 tests failed out of 1" in project.ctest("-R", "batched.Later.Passes")


def check_attached_programs(project):
    project.ctest("-R", "^attached$", env={"CONSUMER_SHAPE": "round"}, CUPTI=None)
    attempt = project.attempts("attached_tests", project.build / "own-results")["Good.Launches"]
    assert attempt.timed_kernels() == 2
    assert attempt["invocation"]["environment"]["CONSUMER_SHAPE"] == "round"
    assert "sync-in-loop" in project.run("attached_tests", "--gtest_filter=Wasteful.*", code=1)
    for program, kernels in [("attached_loops", 0), ("detected_loops", 10)]:
        project.run(program, "--benchmark_filter=Scale", PROFILE="on")
        assert project.attempts(program)["Scale/2/iterations:5"]["totals"]["kernels"] == kernels


@pytest.mark.builds
def test_consumer_builds_and_runs_against_an_installation(standin):
    """The checks share one test because each test is a process, and the build is the slow part."""
    prefix = standin.tmp / "prefix"
    standin.call(["cmake", "--install", standin.build, "--prefix", prefix])
    installed = frozen("names.json")["installed_files"]
    assert [file for file in installed if not (prefix / file).is_file()] == []
    project = Consumer(standin, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert cache_of(project.build)["gpuharness_DIR"][1].startswith(str(prefix))
    standin.call(["cmake", "--build", project.build, "-j2"], limit=800)
    check_registration(project)
    check_plain_run(project)
    check_profiled_run(project)
    check_batched_run(project)
    check_attached_programs(project)


@pytest.mark.builds
@pytest.mark.parametrize("way", ["add_subdirectory", "FetchContent"])
def test_consumer_configures_with_the_checkout(standin, way):
    names = frozen("names.json")
    ours = cache_of(standin.build)
    paths = [f"-D{name}={ours[name][1]}" for name in names["cmake_paths"]]
    project = Consumer(standin, f"-DFROM={way}", f"-DCHECKOUT={SOURCE}", *paths)
    for name in names["cmake_options"]:
        assert ours[name][0] == "BOOL" and cache_of(project.build)[name] == ("BOOL", "OFF")

    def effects():
        scripts = "".join(path.read_text() for path in project.build.rglob("cmake_install.cmake"))
        rules = (project.build / "build.ninja").read_text()
        return "gpuharnessConfig.cmake" in scripts, bool(re.search(r" -Werror\b(?!=)", rules))

    assert effects() == (False, False)
    project.configure("-DGPUHARNESS_INSTALL=ON", "-DGPUHARNESS_WERROR=ON")
    assert effects() == (True, True)


def test_presets_keep_their_names(standin):
    listed = standin.call(["cmake", "-S", SOURCE, "--list-presets=all"])
    sections = dict(re.findall(r"Available (\w+) presets:(.*?)(?=Available|\Z)", listed, re.S))
    for kind, names in frozen("names.json")["cmake_presets"].items():
        assert set(names) <= set(re.findall(r'"(\S+)"', sections[kind]))
