"""Adds made-up line counts and counters to a recorded run, for the tests that have no GPU."""
import json
import shutil

from support import SOURCE, line_of

FILE = SOURCE / "tests/subjects/measured_lines.cu"
CASE = "Stats.MomentsOfARamp"
READ = line_of(FILE.name, "line of element_at")
CALL = line_of(FILE.name, "line of gather's read")
COUNTERS = {
    "duration_ns": 20_000,
    "compute_percent": 25,
    "dram_percent": 70,
    "l2_percent": 50,
    "l1_percent": 22,
    "dram_bytes": 6.7e7,
    "fp32_operations": 4e6,
    "peak_dram_bytes_per_s": 4.8e12,
    "peak_fp32_per_s": 6.7e13,
    "peak_fp64_per_s": 3.3e13,
}


def store_counted_run(machine, folder, instructions=9000, texts=None):
    """Only `gather` has run, and the line after its read has not."""
    root = machine.tmp / folder
    shutil.copytree(SOURCE / "examples/recording/samplestats_tests", root / "measured")
    source = FILE.read_text().splitlines()
    rows = [
        [1, READ, 1, CALL, 3200, instructions, instructions, 32 * instructions, 3200, 400],
        [1, CALL, 0, 0, 3200, instructions + 1000, 1000, 32_000],
        [1, CALL + 1],
    ]
    gather = {"symbol": "_Z6gatherPKfPfi", "code_hash": instructions, "is_kernel": True}
    lines = {
        "format": 1,
        "architecture": 1,
        "files": ["", str(FILE)],
        "texts": [[1, line, texts or source[line - 1].strip()] for line in (READ, CALL)],
        "functions": [gather | {"file": 1, "line": CALL - 2, "rows": rows}],
    }
    for path in list(root.rglob("result.json")):
        result = json.loads(path.read_text())
        if result["name"] != CASE:
            shutil.rmtree(path.parents[1])
            continue
        result["invocation"]["program"] = str(machine.subject("measured"))
        result["libraries"] = [str(machine.subject("libmeasured_library.so"))]
        result["saved_files"] = ["lines.json"]
        shape = {"grid": [16384, 1, 1], "block": [256, 1, 1], "values": COUNTERS}
        result["counters"] = [{"kernel": "gather(float const*, float*, int)", "launch": 1} | shape]
        path.write_text(json.dumps(result))
        path.with_name("lines.json").write_text(json.dumps(lines))
    return root
