"""The scripts in examples/scale, each followed by a merged report."""
import ctypes.util
import xml.etree.ElementTree as ET

import pytest

from support import SOURCE, cuda_tool

SCALE = SOURCE / "examples/scale"
CASES = ["Counted.OneAndARefusal", "Counted.ThreeWaited", "Counted.TwoNeverWaited"]
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1}


def merged_kernels(machine, *folders):
    machine.call(
        [machine.tool, "report", *folders, "--html", "report.html", "--junit", "junit.xml"]
    )
    cases = ET.parse(machine.tmp / "junit.xml").iter("testcase")
    return {
        c.get("name"): int(c.find(".//*[@name='gpuharness_kernels']").get("value")) for c in cases
    }


def test_ctest_shards(machine):
    build = machine.ctest_folder(CASES)
    for index in range(2):
        machine.call([SCALE / "ctest-shard", build, index, 2])
    names = [f"{case} (results-{index % 2})" for index, case in enumerate(CASES)]
    assert merged_kernels(machine, "results-0", "results-1") == dict(zip(names, [1, 3, 2]))


def test_gtest_shards(machine):
    for index in range(2):
        machine.call(
            [SCALE / "gtest-shard", machine.program, index, 2, "--gtest_filter=" + ":".join(CASES)]
        )
    assert merged_kernels(machine, "results") == dict(zip(CASES, [1, 3, 2]))


def test_mpi_ranks(machine):
    cuda_tool("mpirun")
    machine.call(
        [SCALE / "mpi-ranks", 3, machine.program, "--gtest_filter=Counted.Three*"], env=AS_ROOT
    )
    assert merged_kernels(machine, "results") == {
        f"Counted.ThreeWaited (rank {n})": 3 for n in range(3)
    }


def test_a_rank_talks_to_the_others_and_is_never_started_twice(standin):
    library = ctypes.util.find_library("mpi") or pytest.skip("Open MPI is not installed")
    command = [SCALE / "mpi-ranks", 2, "env", f"LD_PRELOAD={library}", standin.program]
    standin.call([*command, "--gtest_filter=Mpi.Barrier"], env=AS_ROOT)
    assert list(merged_kernels(standin, "results").values()) == [1, 1]
    trouble = {"SUBJECT_SUITE": 5, "SUBJECT_TROUBLE": "fault"}
    output = standin.call([*command, "--gtest_filter=Suite.*"], env=AS_ROOT | trouble, code=1)
    assert "is not replayed alone" in output and "fresh process" not in output
