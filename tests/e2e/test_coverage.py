"""`gpuharness coverage`, on made-up counts and a real program's device code."""
import json
import re
import shutil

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
