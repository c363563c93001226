"""Other versions of what gpuharness is built against. scripts/test gets them from conda-forge."""
import json
import shutil

import pytest

from any_suite import Suite
from support import SOURCE, verdicts

pytestmark = pytest.mark.builds
OTHERS = SOURCE / ".deps/others"


@pytest.fixture(autouse=True)
def installed():
    if not OTHERS.exists():
        pytest.skip("scripts/test installs them, if there is a micromamba")


def test_capture_compiles_against_cuda_12(standin):
    (headers,) = [path.parent for path in OTHERS.glob("targets/*/include/cupti.h")]
    paths = [
        path for path in SOURCE.glob("harness/**/*.cpp") if path.name != "no_sanitizer_api.cpp"
    ]
    # Each of the programs has a main of its own.
    sources = "".join(
        f'#define main main_of_{path.stem}\n#include "{path}"\n#undef main\n'
        for path in sorted(paths)
    )
    (standin.tmp / "device_patches.h").write_text("extern const unsigned char device_patches[];\n")
    (standin.tmp / "all.cpp").write_text(
        sources + "static_assert(CUDA_VERSION / 1000 == 12 && CUPTI_API_VERSION < 100);\n"
    )
    flags = ["-std=c++20", "-fsyntax-only", "-Wall", "-Werror", '-DGPUHARNESS_CUPTI_DIR=""']
    flags += ['-DGPUHARNESS_SANITIZER_DIR=""', "-isystem", OTHERS / "compute-sanitizer/include"]
    includes = ["-I.", f"-I{SOURCE}", f"-I{SOURCE}/listeners/include"]
    standin.call(["g++", *flags, *includes, "-isystem", headers, "all.cpp"], limit=300)


def test_adapters_work_with_the_newest_frameworks(standin):
    standin.call(["cmake", "--install", standin.build, "--prefix", "prefix"])
    (standin.tmp / "CMakeLists.txt").write_text(
        f"""cmake_minimum_required(VERSION 3.25)
        project(newest CXX)
        set(CMAKE_CXX_STANDARD 20)
        find_package(gpuharness REQUIRED)
        find_package(CUDAToolkit REQUIRED)
        find_package(GTest 1.18 CONFIG REQUIRED)
        find_package(benchmark 1.9 REQUIRED)
        include_directories("{SOURCE}" SYSTEM ${{CUDAToolkit_INCLUDE_DIRS}})
        add_library(device OBJECT "{SOURCE}/tests/subjects/device_standin.cpp")
        link_libraries(device "{standin.build}/tests/standin/libcuda.so"
          "{OTHERS}/lib/libstdc++.so.6")
        add_executable(cases "{SOURCE}/tests/subjects/blame_cases.cpp")
        target_link_libraries(cases GTest::gtest_main)
        gpuharness_attach(cases)
        find_package(Catch2 3.16 REQUIRED)
        foreach(framework gtest catch2)
          add_library(${{framework}} OBJECT "{SOURCE}/tests/subjects/any_suite_${{framework}}.cpp")
          add_executable(${{framework}}_prebuilt)
          target_link_libraries(${{framework}}_prebuilt ${{framework}})
        endforeach()
        target_link_libraries(gtest GTest::gtest)
        target_link_libraries(catch2 Catch2::Catch2WithMain)
        add_executable(catch2_attached)
        target_link_libraries(catch2_attached catch2)
        gpuharness_attach(catch2_attached)
        add_executable(loops "{SOURCE}/tests/subjects/portable_benchmarks.cpp")
        target_link_libraries(loops benchmark::benchmark_main)
        gpuharness_attach(loops)"""
    )
    standin.call(
        [
            "cmake",
            "-G",
            "Ninja",
            "-B",
            "build",
            f"-DCMAKE_PREFIX_PATH={OTHERS};{standin.tmp}/prefix",
        ]
    )
    standin.call(["cmake", "--build", "build"], limit=600)

    standin.program = standin.tmp / "build/cases"
    output = standin.profile(
        "Suite.*", env={"SUBJECT_SUITE": 6, "SUBJECT_TROUBLE": "fault"}, code=1
    )
    assert [verdict for verdict, _ in verdicts(output)].count(
        "OK"
    ) == 5 and "PASSED  ] 5 tests" in output

    # The crash is recalled as a failure without a file, and the shard is given by flags.
    shard = ["--gtest_shard_index=0", "--gtest_total_shards=2"]
    output = standin.profile("BadSetUp.*:Later.*", *shard, env={"SUBJECT_TROUBLE": "abort"}, code=1)
    assert "1 FAILED TEST" in output and standin.attempt("Later.Innocent")["origin"]["shards"] == 2

    arguments = [
        "--benchmark_filter=Plain|Paused",
        "--benchmark_min_time=20x",
        "--benchmark_out=out.json",
    ]
    standin.call([standin.tmp / "build/loops", *arguments], PROFILE="on")
    rows = json.loads((standin.tmp / "out.json").read_text())["benchmarks"]
    assert rows and all(row["kernels"] == 2 for row in rows)

    # These are shared libraries, and the newest Catch2 runs its cases in a random order.
    for kind in "gtest_prebuilt", "catch2_prebuilt", "catch2_attached":
        for trouble in "fault", "refused":
            shutil.rmtree(standin.results)
            suite = Suite(standin, kind)
            suite.program = [standin.tmp / "build" / kind]
            options = {"SHAKE": "streams", "RULES": "refused-launch=fail"}
            suite.run(*suite.junit_options(), third=trouble, code=None, **options)
            assert suite.not_passed() == {suite.name(3): "failed"}
            assert sorted(outcome for _, outcome in suite.junit()) == ["failure"] + ["passed"] * 39


def test_records_of_cuda_12s_cupti_are_read(gpu):
    gpu.profile("Cuda.Everything", CUPTI=OTHERS / "lib/libcupti.so.12")
    attempt = gpu.attempt("Cuda.Everything")
    totals = attempt["totals"]
    assert (attempt.timed_kernels(), totals["copied_bytes"], totals["peak_device_bytes"]) == (
        2,
        1536,
        3 << 19,
    )
