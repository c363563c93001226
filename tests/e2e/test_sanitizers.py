"""gpuharness's own code, built again under libFuzzer with ASan, and under TSan."""
import gzip
import re
import shutil
import subprocess

import pytest

from support import SHORT_DEADLINE, SOURCE, cuda_tool, verdicts
from test_capsules import SAMPLE, encoded

pytestmark = pytest.mark.builds

PROJECT = """cmake_minimum_required(VERSION 3.18)
project(user CXX)
enable_testing()
find_package(GTest REQUIRED)
find_package(CUDAToolkit REQUIRED)
{get_gpuharness}
set(CMAKE_CXX_STANDARD 20)
include_directories("{source}" SYSTEM ${{CUDAToolkit_INCLUDE_DIRS}}
  ${{GPUHARNESS_CUPTI_INCLUDE_DIR}})
add_subdirectory("{source}/tests/standin" standin)
set(subjects "{source}/tests/subjects")
add_executable(cases ${{subjects}}/blame_cases.cpp ${{subjects}}/portable_cases.cpp
  ${{subjects}}/device_standin.cpp)
target_link_libraries(cases PRIVATE GTest::gtest_main standin_cuda)
gpuharness_discover_tests(cases TEST_FILTER Counted.Three* DISCOVERY_MODE PRE_TEST)
"""


def fuzzer_input(options, journal):
    """Packs a journal as tests/fuzz/journal_fuzzer.cpp expects it."""
    size = 64 << 10
    chunks = [journal[at : at + size].rstrip(b"\0") for at in range(0, len(journal), size)]
    return bytes([options]) + b"<chunk>".join(chunks) + b"<chunk>\0"


def test_readers_of_journals_and_capsules_survive_a_fuzzer(standin):
    compiler = f"-DCMAKE_CXX_COMPILER={cuda_tool('clang++')}"
    build, corpus = standin.tmp / "build", standin.tmp / "corpus"
    standin.call(["cmake", "-G", "Ninja", "-S", SOURCE / "tests/fuzz", "-B", build, compiler])
    standin.call(["cmake", "--build", build], limit=1200)
    corpus.mkdir()
    for number, sample in enumerate(SOURCE.glob("tests/samples/**/journal.gz")):
        for options in (0, 1, 2, 7):
            packed = fuzzer_input(options, gzip.decompress(sample.read_bytes()))
            (corpus / f"{number}-{options}").write_bytes(packed)
    output = standin.call([build / "journal_fuzzer", "-seed=1", "-runs=1000", corpus], limit=400)
    assert "Done 1000 runs" in output
    # A corpus that was refused at the file header would cover a few hundred edges.
    assert int(re.search(r"INITED cov: (\d+)", output)[1]) > 3000

    shutil.rmtree(corpus)
    corpus.mkdir()
    shutil.copy(SAMPLE, corpus)
    (corpus / "encoded").write_bytes(encoded(SAMPLE))
    output = standin.call([build / "capsule_fuzzer", "-seed=1", "-runs=20000", corpus], limit=400)
    assert "Done 20000 runs" in output and int(re.search(r"INITED cov: (\d+)", output)[1]) > 500


def commit_a_copy(origin):
    for part in ("cmake", "common", "debughooks", "harness", "listeners", "tool"):
        shutil.copytree(SOURCE / part, origin / part)
    shutil.copy(SOURCE / "CMakeLists.txt", origin)
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run([*git, *step], check=True)


@pytest.mark.short_deadline
def test_built_by_fetch_content_or_add_subdirectory_and_free_of_races(standin):
    """These share a test because they share a build of the whole product, which takes minutes."""
    build = standin.tmp / "my build"
    no_aslr = ["setarch", "-R"]  # Older TSan cannot start under a newer kernel's randomisation.
    standin.program = build / "cases"
    standin.env |= {
        "LD_LIBRARY_PATH": build / "standin",
        "GPUHARNESS_CUPTI": build / "standin/libcupti.so",
        # The watchdog takes a stack in a signal handler, after it has made that safe.
        "TSAN_OPTIONS": f"log_path={standin.tmp}/tsan report_signal_unsafe=0",
    }

    def profile_with(get_gpuharness, *targets):
        (standin.tmp / "CMakeLists.txt").write_text(
            PROJECT.format(source=SOURCE, get_gpuharness=get_gpuharness)
        )
        flags = ["-DCMAKE_BUILD_TYPE=None", "-DCMAKE_CXX_FLAGS=-fsanitize=thread"]
        flags += [f"-DCMAKE_CXX_COMPILER={cuda_tool('clang++')}"]  # It compiles much faster.
        flags += ["-DGPUHARNESS_SANITIZER_INCLUDE_DIR=", "-D_gpuharness_precompile=ON"]
        standin.call(["cmake", "-G", "Ninja", "-B", build, *flags])
        standin.call(["cmake", "--build", build, "--target", *targets], limit=1200)
        output = standin.call([*no_aslr, "ctest", "--test-dir", build], PROFILE="on")
        assert "1 case: 1 passed" in output and standin.attempts()[-1].timed_kernels() == 3

    commit_a_copy(standin.tmp / "origin")
    profile_with(
        f"""include(FetchContent)
        FetchContent_Declare(gpuharness GIT_REPOSITORY "file://{standin.tmp}/origin" GIT_TAG main)
        FetchContent_MakeAvailable(gpuharness)""",
        "all",
    )
    fetched = build / "_deps/gpuharness"
    (build / "_deps/gpuharness-build/bin/gpuharness").unlink()
    profile_with(f'add_subdirectory("{fetched}-src" "{fetched}-build" EXCLUDE_FROM_ALL)', "cases")
    probe = [*no_aslr, f"{fetched}-build/bin/gpuharness-probe", "stores"]
    assert "built without the Sanitizer API" in standin.call(probe, code=1)

    for trouble, storm in (("fault", 21_000), ("spin", 1000)):
        for profile in ("on", "off"):
            env = {"SUBJECT_TROUBLE": trouble, "SUBJECT_SUITE": 4, "SUBJECT_STORM": storm}
            cases = "Counted.*:Ranges.*:Storm.*:Standin.*:Suite.*"
            hang = 2 * SHORT_DEADLINE if trouble == "spin" else 100
            output = standin.run(
                cases, under=no_aslr, code=1, env=env, limit=200, PROFILE=profile, HANG_SECONDS=hang
            )
            assert len(verdicts(output)) == 13
    assert [path.read_text() for path in standin.tmp.glob("tsan*")] == []
