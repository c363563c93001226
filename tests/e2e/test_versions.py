"""Other versions of what gpuharness is built against. scripts/test gets them from conda-forge."""
import json

import pytest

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
    sources = "".join(f'#include "{path}"\n' for path in sorted(paths))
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


def test_records_of_cuda_12s_cupti_are_read(gpu):
    gpu.profile("Cuda.Everything", CUPTI=OTHERS / "lib/libcupti.so.12")
    attempt = gpu.attempt("Cuda.Everything")
    totals = attempt["totals"]
    assert (attempt.timed_kernels(), totals["copied_bytes"], totals["peak_device_bytes"]) == (
        2,
        1536,
        3 << 19,
    )
