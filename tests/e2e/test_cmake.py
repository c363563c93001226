"""Small projects that use gpuharness, under real CMake and CTest."""
import json
import re
import shutil
import subprocess

import pytest

from support import SOURCE, Attempt

pytestmark = pytest.mark.builds

CASES = (
    "#include <gtest/gtest.h>\nTEST(Suite, One) { SUCCEED(); }\nTEST(Suite, Two) { SUCCEED(); }\n"
)
MAIN = "int main(int c, char** v) { testing::InitGoogleTest(&c, v); return RUN_ALL_TESTS(); }\n"
HEADER = "#include <gpuharness/gpuharness.hpp>\n#include <gpuharness/matchers.hpp>\n"
SIMPLE = """
add_executable(tests cases.cpp)
target_link_libraries(tests PRIVATE GTest::gtest_main)
gpuharness_discover_tests(tests)
"""


class Project:
    """A user's project, in folders whose names hold spaces."""

    def __init__(self, machine):
        self.machine = machine
        self.source = machine.tmp / "my project"
        self.build = machine.tmp / "my build"
        self.prefix = machine.tmp / "unpacked here"
        self.source.mkdir()
        del machine.env["GPUHARNESS_DIR"]
        (self.source / "cases.cpp").write_text(CASES)
        for name in ("own_main.cpp", "own_main.cu"):
            (self.source / name).write_text(HEADER + CASES + MAIN)

    def installed(self):
        """Unpacks a release archive outside the checkout, and returns the line that finds it."""
        self.machine.call(
            ["cpack", "--config", self.machine.build / "CPackConfig.cmake", "-B", "."]
        )
        (archive,) = self.machine.tmp.glob("gpuharness-*.tar.gz")
        self.prefix.mkdir()
        self.machine.call(["tar", "-xf", archive, "-C", self.prefix, "--strip-components=1"])
        return f'find_package(gpuharness 0.1 REQUIRED PATHS "{self.prefix}")'

    def configure(self, text, *arguments, languages="CXX", code=0):
        (self.source / "CMakeLists.txt").write_text(
            f"cmake_minimum_required(VERSION 3.18)\nproject(user {languages})\nenable_testing()\n"
            f"find_package(GTest REQUIRED)\n{text}"
        )
        command = ["cmake", "-G", "Ninja", "-S", self.source, "-B", self.build, *arguments]
        return " ".join(self.machine.call(command, code=code).split())

    def profiled(self, target="all"):
        """Builds, runs ctest with profiling on, and returns PROGRAM:CASE for each result."""
        self.machine.call(["cmake", "--build", self.build, "--target", target], limit=800)
        output = self.machine.call(["ctest", "--test-dir", self.build], PROFILE="on")
        assert f"report: {self.build}/gpuharness-results/report.html" in output
        found = [Attempt(path) for path in self.build.glob("gpuharness-results/*/*/*/result.json")]
        assert all(attempt.events("test") for attempt in found)
        return sorted(f"{attempt.folder.parents[1].name}:{attempt['name']}" for attempt in found)

    def listing(self, **settings):
        """Returns the command and the properties of each test, by its name."""
        command = ["ctest", "--test-dir", self.build, "--show-only=json-v1"]
        tests = json.loads(self.machine.call(command, **settings))["tests"]
        return {
            t["name"]: (t["command"], {p["name"]: p["value"] for p in t["properties"]})
            for t in tests
        }


@pytest.fixture
def project(standin):
    return Project(standin)


def both_cases_of(*programs):
    return [f"{program}:Suite.{case}" for program in programs for case in ("One", "Two")]


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_installed_with_either_main_and_signature(project, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    project.configure(
        f"""{project.installed()}
        set(CMAKE_CXX_STANDARD 17)
        add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Werror)
        {SIMPLE}
        add_executable(plain own_main.cpp)
        target_link_libraries(plain GTest::gtest)
        gpuharness_attach(plain)
        gpuharness_discover_tests(plain BATCH 5 TEST_PREFIX batch.)
        add_test(NAME all COMMAND plain)""",
        f"-DCMAKE_CXX_COMPILER={compiler}",
    )
    assert project.profiled() == sorted(both_cases_of("plain", "plain", "tests"))
    assert "batch.Suite.One..batch.Suite.Two" in project.listing()


@pytest.mark.debugger
def test_the_archive_does_the_main_job_on_a_gpu(gpu):
    project = Project(gpu)
    project.installed()
    options = [f"-DCMAKE_PREFIX_PATH={project.prefix}", "-DCMAKE_CUDA_ARCHITECTURES=native"]
    gpu.call(["cmake", "-G", "Ninja", "-S", SOURCE / "examples", "-B", project.build, *options])
    gpu.call(["cmake", "--build", project.build, "--target", "samplestats_tests"], limit=300)
    ctest = ["ctest", "--test-dir", project.build, "-R", "Stats.Histogram", "--output-on-failure"]
    output = gpu.call(
        ctest,
        env={"SAMPLESTATS_BUG": "lost-tail"},
        code=8,
        PROFILE="on",
        DEBUG_SCRIPT=gpu.script("backtrace"),
    )
    assert "2 cases: 1 failed, 1 passed" in output and "stopped in launch 1" in output
    unattached = [
        project.prefix / "bin/gpuharness",
        "run",
        "--",
        gpu.subject("gpu_unattached"),
        "fault",
    ]
    assert "device_cuda.cu:" in gpu.call(unattached, code=1)


def test_the_archive_has_the_device_patches_for_every_major_architecture(project):
    if not (project.machine.build / "harness/device_patches").exists():
        pytest.skip("this build lacks the Sanitizer API")
    project.installed()
    (library,) = project.prefix.glob("lib*/libgpuharness.so.1")
    patched = set(re.findall(rb"-arch (sm_\d+)", library.read_bytes()))
    known = subprocess.check_output(["nvcc", "--list-gpu-code"]).split()
    assert {code for code in known if code.endswith(b"0")} <= patched


def test_the_archive_has_the_manual(project):
    project.installed()
    manual = project.prefix / "share/doc/gpuharness"
    targets = [
        page.parent / link
        for page in manual.rglob("*.md")
        for link in re.findall(r"\]\(([\w/.-]+)[)#]", page.read_text())
    ]
    assert len(targets) > 100 and [target for target in targets if not target.exists()] == []


def test_project_with_no_cxx(project):
    project.configure(
        f"""{project.installed()}
        add_executable(tests own_main.cu)
        target_link_libraries(tests PRIVATE GTest::gtest)
        gpuharness_discover_tests(tests DISCOVERY_MODE PRE_TEST)""",
        "-DCMAKE_CUDA_ARCHITECTURES=75",
        "-DCMAKE_CUDA_STANDARD=17",
        languages="C CUDA",
    )
    assert project.profiled() == both_cases_of("tests")


def test_arguments_defaults_and_timeouts(project):
    project.configure(
        f"""{project.installed()}
        add_executable(tests cases.cpp)
        target_link_libraries(tests PRIVATE GTest::gtest_main)
        gpuharness_discover_tests(tests DEFAULTS PROFILE=on "DIR=a \\"b\\"" TEST_PREFIX "gpu a."
          EXTRA_ARGS "x y" NO_CUPTI PROPERTIES ENVIRONMENT MINE=1 TIMEOUT 7)
        add_test(NAME other COMMAND echo "a;b" "")
        set_tests_properties(other PROPERTIES TIMEOUT 9 LABELS "x;y")"""
    )
    project.machine.call(["cmake", "--build", project.build])
    project.machine.call(["ctest", "--test-dir", project.build], PROFILE="off")
    assert not (project.build / 'a "b"').exists()
    project.machine.call(["ctest", "--test-dir", project.build])
    reasons = [
        Attempt(p)["capture"]["reason"] for p in project.build.glob('a "b"/*/*/*/result.json')
    ]
    assert reasons == ["CUPTI is turned off for this program"] * 2

    plain, debugging = project.listing(), project.listing(DEBUG="break")
    assert plain["gpu a.Suite.One"][0][-1] == "x y"
    assert plain["gpu a.Suite.One"][1]["TIMEOUT"] == 7
    assert debugging["gpu a.Suite.One"][1]["TIMEOUT"] == 1e6
    assert "MINE=1" in debugging["gpu a.Suite.One"][1]["ENVIRONMENT"]
    assert debugging["other"] == plain["other"]


def test_wrong_arguments(project):
    start = f"{project.installed()}\nadd_executable(tests cases.cpp)\nadd_library(lib cases.cpp)\n"
    for line, message in [
        ("gpuharness_attach(nothing)", "'nothing' is not a target"),
        ("gpuharness_attach(lib)", "'lib' is not an executable"),
        ("gpuharness_attach(tests NOCUPTI)", "unknown argument 'NOCUPTI'"),
        ("gpuharness_attach(tests FRAMEWORK catch)", "must be gtest, catch2 or benchmark"),
        ("gpuharness_attach(tests)\ntarget_link_libraries(tests gtest benchmark)", "links both"),
        ("gpuharness_add_benchmark(tests ARGS x)", "unknown argument 'ARGS'"),
        ("gpuharness_attach(tests DEFAULTS)", "DEFAULTS needs a value"),
        ("gpuharness_attach(tests DEFAULTS PROFIL=on)", "The settings are PROFILE,"),
        ("gpuharness_attach(tests DEFAULTS JOB=1)", "'JOB=1' is not <setting>=<value>"),
        ("gpuharness_attach(tests)\ngpuharness_attach(tests NO_CUPTI)", "already attached"),
        ("gpuharness_discover_tests(tests BATCH 0)", "must be a whole number of at least 1"),
        ("gpuharness_discover_tests(tests BATCH)", "BATCH needs a value"),
        ("gpuharness_install_runtime(DESTINATION bin)", "name the programs"),
        ("gpuharness_install_runtime(lib)", "'lib' is not an executable"),
    ]:
        assert message in project.configure(start + line, code=1)


def test_library_exports_and_needs_little(standin):
    library = next(standin.build.glob("lib*/**/libgpuharness.so"))
    symbols = standin.call(["nm", "-DC", "--defined-only", "--format=just-symbols", library])
    others = [name for name in symbols.splitlines() if not name.startswith("gpuharness")]
    assert others == ["InitializeInjectionNvtx2", "InitializeInjectionNvtxExtension"]
    needed = standin.call(["readelf", "-d", library])
    assert not any(name in needed for name in ("libcuda", "libcupti", "libfmt", "libz."))


BENCHMARK = """#include <benchmark/benchmark.h>
#include <cstdio>
static void Loop(benchmark::State& state) {
  for (auto _ : state) benchmark::ClobberMemory();
  if (getenv("FAIL")) state.SkipWithError("on purpose");
}
BENCHMARK(Loop)->Arg(4)->Iterations(9);
"""
REPORTER = """struct Mine : benchmark::ConsoleReporter {
  void ReportRuns(const std::vector<Run>& runs) override {
    std::printf("mine: %s %zu\\n", runs[0].benchmark_name().c_str(), runs[0].counters.size());
  }
};
int main(int c, char** v) {
  Mine mine;
  benchmark::Initialize(&c, v);
  benchmark::RunSpecifiedBenchmarks(&mine);
}
"""


def test_benchmark_programs(project):
    (project.source / "loop.cpp").write_text(BENCHMARK)
    (project.source / "reporter.cpp").write_text(BENCHMARK + REPORTER)
    (project.source / "empty.cpp").touch()
    project.configure(
        f"""{project.installed()}
        find_package(benchmark REQUIRED)
        add_compile_options(-Wall -Wextra -Werror)
        add_executable(own reporter.cpp)
        target_link_libraries(own benchmark::benchmark)
        gpuharness_add_benchmark(own NAME reporter PROPERTIES LABELS slow)
        add_library(bodies SHARED loop.cpp)
        target_link_libraries(bodies PUBLIC benchmark::benchmark)
        add_executable(apart empty.cpp)
        target_link_libraries(apart -Wl,--no-as-needed bodies benchmark::benchmark_main)
        gpuharness_attach(apart)"""
    )
    assert project.profiled() == ["own:Loop/4/iterations:9"]
    assert project.listing()["reporter"][1]["LABELS"] == ["benchmark", "slow"]
    call = project.machine.call
    assert "mine: Loop/4/iterations:9 4" in call([project.build / "own"], PROFILE="on")
    call(["ctest", "--test-dir", project.build], code=8, env={"FAIL": 1}, PROFILE="on")
    assert "no timed loop was seen" in call([project.build / "apart"], PROFILE="on")


def test_an_installed_test_starts_and_can_be_profiled(project):
    machine = project.machine
    machine.call(["cmake", "--install", machine.build, "--prefix", project.prefix])
    # The benchmark's adapter compiles in a fraction of the time that GoogleTest's takes.
    (project.source / "loop.cpp").write_text(BENCHMARK)
    project.configure(
        f"""find_package(gpuharness REQUIRED PATHS "{project.prefix}")
        find_package(benchmark REQUIRED)
        add_library(loop OBJECT loop.cpp)
        foreach(program here anywhere)
          add_executable(${{program}})
          target_link_libraries(${{program}} loop benchmark::benchmark_main)
          gpuharness_attach(${{program}})
          set_target_properties(${{program}} PROPERTIES INSTALL_RPATH /own)
        endforeach()
        install(TARGETS here anywhere DESTINATION "my tests")
        gpuharness_install_runtime(anywhere DESTINATION "my tests")"""
    )
    machine.call(["cmake", "--build", project.build], limit=300)
    machine.call(["cmake", "--install", project.build, "--prefix", "installed"])
    shutil.rmtree(project.build)
    assert "kernels=0" in machine.call(["installed/my tests/here"], PROFILE="on")
    shutil.rmtree(project.prefix)
    (machine.tmp / "installed").rename(machine.tmp / "moved")
    assert "kernels=0" in machine.call(["moved/my tests/anywhere"], PROFILE="on")
    assert len(list(machine.tmp.glob("gpuharness-results/*/*/*/result.json"))) == 2


def test_a_test_that_is_built_with_gpuharness_can_be_installed(standin):
    standin.call(["cmake", "--install", standin.build, "--prefix", "p", "--component", "subjects"])
    standin.program = standin.tmp / "p/bin/standin_cases"
    assert str(standin.tmp / "p/bin/gpuharness-runtime") in standin.call(["ldd", standin.program])
    standin.profile("Counted.ThreeWaited")
    assert standin.kernel_counts() == {"Counted.ThreeWaited": 3}


@pytest.mark.parametrize("cmake", ["oldest", "newest"])
def test_the_projects_policies_and_arguments_reach_cmake(project, cmake):
    """Nothing is built: what CMake would run is compared with what its own commands register."""
    if cmake == "newest":
        folder = SOURCE / ".deps/cmake/bin"
        if not folder.exists():
            pytest.skip("scripts/test installs the newest CMake, if there is a micromamba")
        project.machine.env["PATH"] = f"{folder}:{project.machine.env['PATH']}"
    output = project.configure(
        f"""add_library(gpuharness::gpuharness INTERFACE IMPORTED)
        add_executable(gpuharness::cli IMPORTED)
        set_property(TARGET gpuharness::cli PROPERTY IMPORTED_LOCATION "{project.machine.tool}")
        include("{SOURCE}/cmake/gpuharness_commands.cmake")
        include(GoogleTest)
        foreach(program plain ours)
          add_executable(${{program}} cases.cpp)
          set_target_properties(${{program}} PROPERTIES
            CROSSCOMPILING_EMULATOR "env;EMULATED=1" TEST_LAUNCHER "env;LAUNCHED=1")
        endforeach()
        set(later DISCOVERY_MODE PRE_TEST EXTRA_ARGS one)
        gtest_discover_tests(plain EXEC_WRAPPER x ${{later}})
        gpuharness_discover_tests(ours DEFAULTS PROFILE=on EXEC_WRAPPER x ${{later}}
          DISCOVERY_EXTRA_ARGS two)
        gpuharness_add_benchmark(ours)"""
    )
    assert "'EXEC_WRAPPER' is not an argument" in output

    def discovery(program):
        text = "".join(path.read_text() for path in project.build.glob(f"{program}*.cmake"))
        return re.findall(r"TEST_(?:EXECUTOR|EXTRA_ARGS) .*", text)

    assert discovery("ours") == discovery("plain") and "EMULATED=1" in discovery("ours")[0]
    assert "EMULATED=1" in (project.build / "CTestTestfile.cmake").read_text()
