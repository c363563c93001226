"""`gpuharness coverage`, on made-up counts and a real program's device code."""
import json
import re
import shutil
import struct

import pytest

from made_up_counts import CALL, CASE, FILE, READ, store_counted_run
from support import SOURCE, cuda_tool, line_of


def test_runs_are_merged_with_the_code_that_never_ran(standin):
    folders = [store_counted_run(standin, name) for name in ("shard 1", "shard 2")]
    output = standin.call([standin.tool, "coverage", *folders, "--lcov", "out.info"])
    assert re.search(r" 2/\d+ +1/8  measured_lines.cu: ", output) and "warning" not in output
    assert re.search(r" 0\.0% +0/\d+ +0/2  measured_library.cu", output)
    lcov = (standin.tmp / "out.info").read_text()
    record = next(each for each in lcov.split("end_of_record") if f"SF:{FILE}\n" in each)
    never = line_of(FILE.name, "line of never_launched")
    for entry in (f"DA:{READ},6400", f"DA:{CALL + 1},0", f"DA:{never},0", "FNDA:0,_Z9two_pathsPfi"):
        assert f"\n{entry}\n" in record
    assert "/cub/" not in lcov
    assert "/cub/" in standin.call([standin.tool, "coverage", folders[0], "--toolkit"])


def test_genhtml_reads_it_together_with_the_hosts(standin):
    if not shutil.which("genhtml"):
        pytest.skip("scripts/test installs lcov")
    standin.call([standin.tool, "coverage", store_counted_run(standin, "run"), "--lcov", "d.info"])
    (standin.tmp / "host.c").write_text("int main(void) {\n  return 0;\n}\n")
    standin.call(["sh", "-c", "gcc --coverage host.c -o host && ./host"])
    standin.call(["lcov", "--capture", "--directory", ".", "--output-file", "h.info"])
    standin.call(["lcov", "-a", "h.info", "-a", "d.info", "--output-file", "all.info"])
    assert "(4 of " in standin.call(["genhtml", "all.info", "--output-directory", "html"])
    assert list(standin.tmp.rglob("measured_lines.cu.gcov.html"))


def test_runs_of_different_sources_get_a_warning(standin):
    folders = [store_counted_run(standin, "old", texts="x;"), store_counted_run(standin, "new")]
    assert "was edited between the runs" in standin.call([standin.tool, "coverage", *folders])


FILL = """extern "C" __global__ void fill(int* data) {
  *data = 1;
}
int main() { fill<<<1, 1>>>(nullptr); }
"""


def build_fill(machine, program, text=FILL, option="-lineinfo"):
    """Returns the kernel's code hash, which is computed here because stored files depend on it."""
    (machine.tmp / "fill.cu").write_text(text)
    machine.call([cuda_tool("nvcc"), "-arch=sm_90", option, "--keep", "fill.cu", "-o", program])
    cubin = machine.tmp / "fill.sm_90.cubin"
    sections = machine.call(["readelf", "--wide", "--sections", cubin])
    place = re.search(r" \.text\.fill +PROGBITS +\w+ (\w+) (\w+)", sections)
    offset, size = int(place[1], 16), int(place[2], 16)
    value = size
    for (word,) in struct.iter_unpack("<Q", cubin.read_bytes()[offset : offset + size]):
        value = ((value << 29 | value >> 35) ^ word) * 0x9E3779B97F4A7C15 % 2**64
    return value >> 16 | 1


def store_run_of_fill(machine, program, code_hash):
    root = store_counted_run(machine, f"run of {program}")
    (path,) = root.rglob("result.json")
    result = json.loads(path.read_text()) | {"libraries": []}
    result["invocation"]["program"] = str(machine.tmp / program)
    path.write_text(json.dumps(result))
    fill = {"symbol": "fill", "code_hash": code_hash, "is_kernel": True, "file": 1, "line": 1}
    lines = {
        "format": 1,
        "architecture": 90,
        "files": ["", str(machine.tmp / "fill.cu")],
        "texts": [],
        "functions": [fill | {"rows": [[1, 1, 0, 0, 1, 1], [1, 2, 0, 0, 1, 1]]}],
    }
    path.with_name("lines.json").write_text(json.dumps(lines))
    return root


@pytest.mark.parametrize("text", ["\n" + FILL, FILL.replace("= 1", "+= 2")], ids=["moved", "code"])
def test_a_program_that_changed_after_the_run_gets_a_warning(standin, text):
    root = store_run_of_fill(standin, "tests", build_fill(standin, "tests"))
    assert "warning" not in standin.call([standin.tool, "coverage", root])
    build_fill(standin, "tests", text)
    assert "tests has other device code or lines" in standin.call([standin.tool, "coverage", root])


def test_two_builds_of_one_source_are_merged_without_a_warning(standin):
    options = {"release": "-lineinfo", "debug": "-G"}
    hashes = {name: build_fill(standin, name, option=option) for name, option in options.items()}
    assert hashes["release"] != hashes["debug"]
    folders = [store_run_of_fill(standin, name, hashes[name]) for name in options]
    output = standin.call([standin.tool, "coverage", *folders])
    assert re.search(r" 2/2 +1/1 .*fill.cu", output) and "warning" not in output


def test_a_static_kernel_does_not_cover_its_namesake(standin):
    root = store_counted_run(standin, "run")
    (standin.tmp / "other.cu").write_text(
        "static __global__ void gather(const float*, float* out, int) {\n  *out = 1;\n}\n"
        "int main() { gather<<<1, 1>>>(nullptr, nullptr, 0); }\n"
    )
    standin.call([cuda_tool("nvcc"), "-lineinfo", "other.cu", "-o", "other"])
    (path,) = root.rglob("result.json")
    result = json.loads(path.read_text())
    path.write_text(json.dumps(result | {"libraries": [str(standin.tmp / "other")]}))
    assert re.search(r" 0/3 +0/1 .*other.cu", standin.call([standin.tool, "coverage", root]))
    (standin.tmp / "other").unlink()
    assert "coverage is too high" in standin.call([standin.tool, "coverage", root], code=2)


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ('"format": 1', '"format": 2', "needs a newer gpuharness"),
        ('"rows": [[1,', '"rows": [[7,', "in none of its files"),
        ('"files"', '"columns": ["line"], "files"', "another column in place of file"),
        ("32000", "-1", "not a whole number"),
        ("]]}]}", "", "parse error"),
    ],
    ids=["newer", "file", "column", "negative", "cut"],
)
def test_damaged_counts_are_named(standin, old, new, cause):
    root = store_counted_run(standin, "run")
    (path,) = root.rglob("lines.json")
    path.write_text(path.read_text().replace(old, new))
    for command in (["coverage", root], ["diff", root, root], ["show", CASE, "--dir", root]):
        output = standin.call([standin.tool, *command], code=2)
        assert str(path) in output and cause in output
    assert cause in standin.call([standin.tool, "report", root, "--html", "page.html"])
    assert cause in (standin.tmp / "page.html").read_text()


def test_an_update_does_not_drop_line_counts(standin):
    root = store_counted_run(standin, "run")
    standin.call([standin.tool, "diff", "baseline.json", root, "--update"])
    before = (standin.tmp / "baseline.json").read_text()
    (path,) = root.rglob("result.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"saved_files": []}))
    output = standin.call([standin.tool, "diff", "baseline.json", root, "--update"], code=2)
    assert f"has line counts for {CASE} and the run has none" in output
    assert '"work"' in before and (standin.tmp / "baseline.json").read_text() == before

    standin.call([standin.tool, "diff", "timeline.json", root, "--update"])
    update = [standin.tool, "diff", "timeline.json", store_counted_run(standin, "new"), "--update"]
    assert "has copies and memory for" in standin.call(update, code=2)


def test_stored_counts_and_counters_still_open(standin):
    sample = SOURCE / "tests/samples/format-1-measured"
    output = standin.call([standin.tool, "diff", sample / "work-baseline.json", sample / "lines"])
    assert "line counts are compared for 1 of 1" in output and "No regression" in output
    command = [standin.tool, "coverage", sample / "lines", "--lcov", "-"]
    assert "\nDA:17,4194304\n" in standin.call(command, code=2)
    shown = standin.call([standin.tool, "show", "Strided.Bug", "--dir", sample / "counters"])
    assert "gather: launch 1, (16384,1,1) x (256,1,1), took" in shown and "of peak: DRAM" in shown
