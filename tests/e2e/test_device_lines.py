"""Line tables of cubins that nvcc has just compiled. None of these tests needs a GPU."""
from collections import defaultdict
from pathlib import Path

import pytest

from support import cuda_tool, line_of


def place(marker, file="device_lines.cu"):
    return f"{file}:{line_of(file, marker)}"


STORE = place("// the inlined store", "stop_cases.cuh")


def read(machine, cubin, *arguments):
    path = machine.subject(f"device_lines_{cubin}.cubin")
    return machine.call([machine.subject("device_lines_reader"), path, *arguments])


def stacks_of(output):
    """For each function, the nearest line of the user's for each stack of its instructions."""
    functions = defaultdict(dict)
    for symbol, nearest, *frames in (line.split("\t") for line in output.splitlines()):
        functions[symbol][tuple(Path(frame).name for frame in frames)] = int(nearest)
    return functions


@pytest.mark.parametrize("cubin", ["sm_75", "sm_90", "relocatable"])
def test_inlined_calls_are_followed(standin, cubin):
    functions = stacks_of(read(standin, cubin))
    assert (STORE, place("// inner call"), place("// outer call")) in functions["nested"]
    assert not any(STORE in stack for stack in functions["counting"])
    owner = "_Z6squarei" if cubin == "relocatable" else "nested"
    assert (place("// square"),) in functions[owner]


def test_the_nearest_line_of_the_users_is_outside_the_toolkit(standin):
    counting = stacks_of(read(standin, "sm_90"))["counting"]
    in_toolkit = {line for stack, line in counting.items() if "device_atomic" in stack[0]}
    assert in_toolkit == {line_of("device_lines.cu", "// atomic")}


def test_unoptimised_functions_have_their_own_tables(standin):
    functions = stacks_of(read(standin, "unoptimised"))
    assert (STORE,) in functions["_Z12store_triplePiii"]
    assert (place("// outer call"),) in functions["nested"] and (STORE,) not in functions["nested"]


def test_paths_that_are_not_ascii_are_restored(standin):
    names = ["plain/ü a:1 (x).cuh", "dö x/a.cuh", "dö x/日本1.cuh", "é/274.cuh", "plain/274.cuh"]
    headers = [standin.tmp / name for name in names]
    for number, header in enumerate(headers):
        header.parent.mkdir(exist_ok=True)
        header.write_text(f"__global__ void kernel{number}(int* out) {{ *out = 1; }}\n")
    source, cubin = standin.tmp / "all.cu", standin.tmp / "all.cubin"
    source.write_text("".join(f'#include "{header}"\n' for header in headers))
    standin.call([cuda_tool("nvcc"), "-cubin", "-lineinfo", source, "-o", cubin])
    output = standin.call([standin.subject("device_lines_reader"), cubin])
    assert {line.split("\t")[2] for line in output.splitlines()} == {f"{h}:1" for h in headers}


def test_no_table_gives_no_lines(standin):
    assert read(standin, "plain") == ""


def test_damage_is_survived(standin):
    assert 0 < int(read(standin, "relocatable", 2000)) < 2000
