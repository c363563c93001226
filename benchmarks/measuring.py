#!/usr/bin/env python3
"""Times GPUHARNESS_DETAIL=lines against plain, and `gpuharness profile` against Nsight Compute."""
import argparse
import csv
import json
import os
import re
import shlex
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
CASES = ["Work.Streams", "Banks.Bug", "Diverges.Bug", "Strided.Bug"]
PERCENT = "avg.pct_of_peak_sustained_elapsed"
# Nsight Compute's name for each figure that is compared.
COUNTERS = {
    "duration_ns": "gpu__time_duration.sum",
    "compute_percent": f"sm__throughput.{PERCENT}",
    "dram_percent": f"dram__throughput.{PERCENT}",
    "l2_percent": f"lts__throughput.{PERCENT}",
    "l1_percent": f"l1tex__throughput.{PERCENT}",
    "occupancy_percent": "sm__warps_active.avg.pct_of_peak_sustained_active",
}
COUNTS = {
    "instructions": "inst_executed",
    "threads": "thread_inst_executed",
    "sectors": "memory_l2_theoretical_sectors_global",
    "ideal_sectors": "memory_l2_theoretical_sectors_global_ideal",
    "wavefronts": "memory_l1_wavefronts_shared",
    "ideal_wavefronts": "memory_l1_wavefronts_shared_ideal",
}


def timed(command: list[str], **settings: str) -> tuple[float, str]:
    environment = os.environ | {f"GPUHARNESS_{name}": text for name, text in settings.items()}
    start = time.monotonic()
    output = subprocess.check_output(command, env=environment, text=True, stderr=subprocess.STDOUT)
    return time.monotonic() - start, output


def time_lines(command: list[str], rounds: int, keep: Path) -> None:
    plain, counted = [], []
    for number in range(rounds):
        plain.append(timed(command)[0])
        counted.append(timed(command, DETAIL="lines", DIR=str(keep / f"lines{number}"))[0])
    before, after = statistics.median(plain), statistics.median(counted)
    name = os.path.basename(command[0])
    print(f"{name}: plain {before:.2f} s, lines {after:.2f} s, {after / before:.2f}x", flush=True)


def ncu_command(case: list[str]) -> list[str]:
    """It collects what `profile` does, with the clocks and caches left alone as there."""
    source = (SOURCE / "harness/meters/range_profiler.cpp").read_text()
    metrics = {*re.findall(r'"(\w+__[\w.]+)"', source), *COUNTS.values()}
    options = ["--clock-control=none", "--cache-control=none", "--print-units=base"]
    return ["ncu", *options, "--csv", "--page=raw", f"--metrics={','.join(metrics)}", *case]


def own_figures(case: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        timed(case, DETAIL="counters", DIR=folder)
        result = json.loads(next(Path(folder).rglob("result.json")).read_text())
        timed(case, DETAIL="lines", DIR=folder)
        lines = json.loads(next(Path(folder).rglob("lines.json")).read_text())
    figures: dict[str, float] = result["counters"][0]["values"]
    for column, name in enumerate(lines["columns"]):
        figures[name] = sum(sum(row[column : column + 1]) for row in lines["functions"][0]["rows"])
    return figures


def ncu_figures(output: str) -> dict[str, float]:
    row = list(csv.DictReader(line for line in output.splitlines() if line.startswith('"')))[-1]
    metrics = COUNTERS | COUNTS
    return {name: float(row[metrics[name]].replace(",", "").split()[0]) for name in metrics}


def compare_with_ncu(tool: Path, program: Path, name: str, rounds: int) -> None:
    """The case must launch one kernel once."""
    case = [str(program), f"--gtest_filter={name}"]
    with tempfile.TemporaryDirectory() as folder:
        timed(case, PROFILE="on", DIR=folder)
        runs = [
            (timed([str(tool), "profile", name], DIR=folder), timed(ncu_command(case)))
            for _ in range(rounds)
        ]
    ours, theirs = (statistics.median(run[side][0] for run in runs) for side in (0, 1))
    print(f"{name}: profile {ours:.2f} s, ncu {theirs:.2f} s, {theirs / ours:.2f} times as fast")
    own = [own_figures(case) for _ in runs]
    references = [ncu_figures(output) for _, (_, output) in runs]
    print(f"  {'median':18} {'ours':>14} {'ncu':>14} difference, and the range of ncu's own runs")
    for figure in COUNTERS | COUNTS:
        value = statistics.median(each[figure] for each in own)
        values = [each[figure] for each in references]
        reference = statistics.median(values)
        row = f"  {figure:18} {value:14.2f} {reference:14.2f}"
        if reference:
            row += f" {value / reference - 1:+7.1%} {(max(values) - min(values)) / reference:7.1%}"
        print(row, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", help="attached programs to time with line counts")
    parser.add_argument("--build", type=Path, default=SOURCE / "build")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--cases", nargs="*", default=CASES)
    parser.add_argument("--keep", type=Path, help="a folder for the results with line counts")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for command in arguments.commands:
            time_lines(shlex.split(command), arguments.rounds, arguments.keep or Path(folder))
    tool, program = arguments.build / "bin/gpuharness", arguments.build / "tests/subjects/measured"
    for name in arguments.cases:
        compare_with_ncu(tool, program, name, arguments.rounds)


if __name__ == "__main__":
    main()
