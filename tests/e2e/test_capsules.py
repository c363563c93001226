"""One launch becomes a file, which runs, stops in cuda-gdb and is measured without its program."""
import gzip
import re
import shutil
import struct
import subprocess

import pytest

from support import SOURCE, cuda_tool, line_of

pytestmark = pytest.mark.one_queue

SAMPLE = SOURCE / "tests/samples/capsule-1/wrong-value.capsule"
HEADER = b"gpuharness capsule 1\n"
SAME = "the output is the recorded one, bit for bit"


@pytest.fixture
def capsules(gpu):
    gpu.program = shutil.copy(gpu.subject("capsules"), gpu.tmp / "my tests")
    return gpu


def extract(machine, case, *options, code=0):
    file = machine.tmp / "my launch"
    output = machine.call([machine.tool, "extract", case, "-o", file, *options], code=code)
    assert file.exists() == (code == 0)
    return file, output


def encoded(file):
    return gzip.decompress(file.read_bytes().removeprefix(HEADER))


def text_field(content):
    return struct.pack("<Q", len(content)) + content


def changed_copy(machine, file, old, new):
    """Gives a sound capsule in which other bytes stand for `old`."""
    content = encoded(file)
    assert old in content
    copy = machine.tmp / "changed.capsule"
    copy.write_bytes(HEADER + gzip.compress(content.replace(old, new)))
    return copy


def test_a_launch_replays_without_its_program_and_holds_only_what_it_reaches(capsules):
    capsules.profile("Holds.LaunchAmongOthers")
    file, output = extract(capsules, "Holds.LaunchAmongOthers", "--launch", 2)
    assert "launch 2 of Holds.LaunchAmongOthers, add\n" in output and "2 allocations" in output
    assert b"s" * 100 not in encoded(file)
    capsules.program.unlink()
    shutil.rmtree(capsules.results)
    assert f"{SAME}; the launch changes 1 of" in capsules.call([capsules.tool, "replay", file])

    after_first_launch = struct.pack("<3i", 1001, 1003, 1005)
    other = changed_copy(capsules, file, after_first_launch, bytes(12))
    output = capsules.call([capsules.tool, "replay", other], code=1)
    assert "differs from the recorded one in allocation 1 (1000 bytes)\n" in output
    assert "4 runs here all gave the same output" in output

    output = capsules.call([capsules.tool, "profile", file])
    assert f"capsules.cu:{line_of('capsules.cu', 'the store of add')}" in output


@pytest.mark.parametrize(
    "case, launches, program",
    [
        ("NestedAndEndPointers", [1], "capsules"),
        ("Variables", [1], "capsules"),
        ("Variables", [1], "capsules_unoptimised"),
        ("FunctionPointer", [1], "capsules"),
        ("FunctionPointer", [1], "capsules_unoptimised"),
        ("OtherKindsOfMemory", [1, 3], "capsules"),
        ("BufferAcrossMappings", [1], "capsules"),
        ("Attributes", [1, 2], "capsules"),
        ("CompiledAtRunTimeWithOneName", [1], "capsules"),
        ("PointerIndexedFromOne", [1], "capsules"),
        ("MemoryAfterAReset", [1], "capsules"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_capsule_holds(gpu, case, launches, program):
    gpu.program = gpu.subject(program)
    gpu.profile(f"Holds.{case}")
    for launch in launches:
        output = extract(gpu, f"Holds.{case}", "--launch", launch)[1]
        assert re.search(f"{SAME}; the launch changes [1-9]", output)


@pytest.mark.parametrize(
    "case, program, cause",
    [
        ("Texture", "capsules", "uses a texture"),
        ("Texture", "capsules_unoptimised", "uses a texture"),
        ("HostPointer", "capsules_unoptimised", "argument 2 is a host pointer"),
        ("TooLarge", "capsules", "more than the 1024 MiB that a capsule holds: argument 1"),
        ("Graph", "capsules", "it launches a graph"),
        ("HiddenPointer", "capsules", "it may need something that a capsule does not hold"),
    ],
    ids=lambda value: value if " " not in value else "",
)
def test_a_capsule_refuses(gpu, case, program, cause):
    gpu.program = gpu.subject(program)
    gpu.profile(f"Refused.{case}")
    output = extract(gpu, f"Refused.{case}", "--launch", 1, code=2)[1]
    assert "launch 1 cannot be extracted" in output and cause in output


def test_memory_that_a_capsule_lacks_is_not_passed_over(capsules):
    capsules.profile("Lacks.*")
    output = extract(capsules, "Lacks.MemoryBesideItsOwn", "--launch", 1)[1]
    assert "it also stores at 0x" in output and SAME not in output
    output = extract(capsules, "Lacks.MemoryBesideItsOwn", "--launch", 2)[1]
    assert "it seems to read memory that the capsule lacks" in output


def test_a_launch_that_varies_is_told_apart(capsules):
    capsules.profile("Varies.*")
    assert "no launch 2" in extract(capsules, "Varies.WithTheClock", "--launch", 2, code=2)[1]
    file = extract(capsules, "Varies.WithTheClock", "--launch", 1)[0]
    assert "is not deterministic" in capsules.call([capsules.tool, "replay", file], code=1)


def test_ci_saves_the_guilty_launch_and_the_debugger_goes_to_its_store(capsules):
    output = capsules.run("Fails.OnAWrongValue:Varies.*", code=1, CAPSULES="on")
    (file,) = capsules.results.rglob("*.capsule")
    assert f"capsule: {file}" in output
    assert capsules.attempt("Fails.OnAWrongValue")["saved_files"] == ["launch.capsule"]
    assert "saved beside the result" in capsules.call([capsules.tool, "show", file.parent])
    capsules.program.unlink()
    # The debugger shows the capsule's copy of the source, and not the file on this machine.
    marked = changed_copy(capsules, file, b"the store of add", b"a capsule's copy")
    script = capsules.script("cuda thread\n")
    output = capsules.call([capsules.tool, "debug", marked, "--script", script])
    assert "launch 1 of Fails.OnAWrongValue, add: the one that the finding wrong-value" in output
    assert "amount = 1234" in output and "a capsule's copy" in output
    assert "\nthread (77,0,0)" in output


def test_nothing_is_saved_unasked(capsules):
    capsules.profile("Fails.OnAWrongValue", code=1)
    assert not list(capsules.results.rglob("*.capsule"))
    capsules.call([capsules.tool, "extract", "Fails.OnAWrongValue"])
    assert (capsules.tmp / "Fails.OnAWrongValue-1.capsule").exists()


def test_a_fault_travels(capsules):
    capsules.run("Fails.OnAFault", code=1, CAPSULES="on")
    (file,) = capsules.results.rglob("*.capsule")
    output = capsules.call([capsules.tool, "replay", file])
    assert "launch 2 of" in output and "as recorded, the launch faults with CUDA_ERROR_" in output
    assert "cannot be measured" in capsules.call([capsules.tool, "profile", file], code=2)
    output = capsules.call([capsules.tool, "debug", file, "--script", capsules.script("continue")])
    assert "CUDA Exception" in output and "the far read" in output


def test_a_hang_travels(capsules):
    capsules.run("Hangs.*", code=1, limit=120, CAPSULES="on", HANG_SECONDS=8, WAIT_SECONDS=2)
    (file,) = capsules.results.rglob("*.capsule")
    output = capsules.call([capsules.tool, "replay", file])
    assert "as recorded, the launch is still running after 2 s" in output
    output = capsules.call([capsules.tool, "debug", file, "--script", capsules.script("bt")])
    assert re.search(r"#\d.*wait_for_flag", output)


def test_a_guard_page_is_there_in_the_capsule_too(shaken):
    shaken.run("BoundsRead.Bug", code=1, SHAKE="bounds", CAPSULES="on")
    (file,) = shaken.results.rglob("*.capsule")
    assert "as recorded, the launch faults" in shaken.call([shaken.tool, "replay", file])


def test_the_stored_sample_runs_or_names_its_architecture(gpu):
    output = gpu.call([gpu.tool, "replay", SAMPLE], code=None)
    assert SAME in output or re.search(r"made on sm_90 .* here is sm_(?!90)", output)


def test_code_for_another_architecture_is_refused_by_every_command(capsules):
    capsules.profile("Holds.CompiledAtRunTimeWithOneName")
    file = extract(capsules, "Holds.CompiledAtRunTimeWithOneName", "--launch", 1)[0]
    content = encoded(file)
    start = content.index(b"\x7fELF")
    cubin = content[start : start + struct.unpack_from("<Q", content, start - 8)[0]]
    gpu_name = capsules.attempts()[0]["gpus"][0].encode()
    origin = content[content.index(text_field(gpu_name)) :][: 16 + len(gpu_name)]
    other = 75 if origin[-8] != 75 else 80
    (capsules.tmp / "k.cu").write_text('extern "C" __global__ void store(int* p) { *p = 40; }')
    capsules.call([cuda_tool("nvcc"), "-cubin", f"-arch=sm_{other}", "k.cu"])
    other_cubin = (capsules.tmp / "k.cubin").read_bytes()
    file = changed_copy(capsules, file, text_field(cubin), text_field(other_cubin))
    file = changed_copy(capsules, file, origin, text_field(b"Other") + struct.pack("<Q", other))
    for command in (["replay"], ["profile"], ["debug", "--script", capsules.script("bt")]):
        output = capsules.call([capsules.tool, *command, file], code=2)
        assert f"for another architecture: it was made on sm_{other} (Other)" in output


def test_a_capsule_runs_where_addresses_are_not_randomised(capsules):
    """The runner's libraries then lie just where those of the test program did."""
    if subprocess.run(["setarch", "-R", "true"], check=False).returncode != 0:
        pytest.skip("this container forbids turning the randomisation off")
    capsules.run("Fails.OnAWrongValue", under=["setarch", "-R"], code=1, CAPSULES="on")
    (file,) = capsules.results.rglob("*.capsule")
    assert SAME in capsules.call(["setarch", "-R", capsules.tool, "replay", file])
    output = capsules.call([capsules.tool, "debug", file, "--script", capsules.script("bt")])
    assert "the store of add" in output
