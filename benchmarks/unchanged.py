#!/usr/bin/env python3
"""Times unchanged test programs plain and under `gpuharness run --cases`, as whole commands, and
compares the verdicts in their own JUnit reports."""
import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

Verdicts = list[tuple[str, str, str]]


def timed(command: str, folder: Path) -> tuple[float, Verdicts]:
    report = folder / "own.xml"
    words = [word.replace("JUNIT", str(report)) for word in shlex.split(command)]
    environment = os.environ | {"GPUHARNESS_DIR": str(folder / "results")}
    start = time.monotonic()
    subprocess.run(words, env=environment, capture_output=True, check=False)
    seconds = time.monotonic() - start
    outcomes = "failure", "error", "skipped"
    return seconds, sorted(
        (
            case.get("classname", ""),
            case.get("name", ""),
            next((child.tag for child in case if child.tag in outcomes), "passed"),
        )
        for case in ElementTree.parse(report).iter("testcase")
    )


def measure(command: str, rounds: int, build: Path) -> None:
    """The ways take turns, so that drift falls on all. The floor is a bare CUPTI client that asks
    for the records of kernels, copies and fills, and discards them."""
    floor = shlex.quote(f"CUDA_INJECTION64_PATH={build}/benchmarks/libcupti_floor.so")
    ways = {
        "plain": command,
        "floor": f"env FLOOR=records,other,runtime,driver {floor} {command}",
        "traced": f"{shlex.quote(str(build))}/bin/gpuharness run --cases -- {command}",
    }
    times: dict[str, list[float]] = {way: [] for way in ways}
    verdicts = []
    for _ in range(rounds):
        for way, words in ways.items():
            with tempfile.TemporaryDirectory() as folder:
                seconds, reported = timed(words, Path(folder))
                results = len(list(Path(folder).rglob("result.json")))
            print(f"{way}: {seconds:.2f} s", file=sys.stderr)
            times[way].append(seconds)
            verdicts.append(reported)
    plain = statistics.median(times["plain"])
    cells = [
        f"{statistics.median(each) / plain:.2f}x ({min(each):.2f} to {max(each):.2f} s)"
        for each in times.values()
    ]
    kept = "same" if all(each == verdicts[0] for each in verdicts) else "DIFFERENT"
    failed = sum(outcome in ("failure", "error") for _, _, outcome in verdicts[0])
    print(
        f"| {command} | {results} | {' | '.join(cells)} | {kept}, {failed} failed |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[1] / "build")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("commands", nargs="+", help="each must write its JUnit report to JUNIT")
    arguments = parser.parse_args()
    print("| Command | Cases | Plain | Floor | gpuharness | Verdicts |\n|---|---|---|---|---|---|")
    for command in arguments.commands:
        measure(command, arguments.rounds, arguments.build.resolve())


if __name__ == "__main__":
    main()
