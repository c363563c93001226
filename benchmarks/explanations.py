#!/usr/bin/env python3
"""Times the explanation of planted wrong results against the same commands with no replays."""
import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

CASES = ["OffByOne", "ZeroAmongZeros", "SkippedTail", "Moved", "ManyLaunches"]


def seconds_of(program: Path, case: str, replays: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        settings = {"PROFILE": "on", "DIR": folder, "REPLAYS": str(replays)}
        environment = os.environ | {f"GPUHARNESS_{name}": text for name, text in settings.items()}
        command = [str(program), f"--gtest_filter={case}.Bug"]
        start = time.monotonic()
        output = subprocess.run(command, env=environment, capture_output=True, text=True).stdout
        seconds = time.monotonic() - start
    if replays and "written by" not in output:
        raise SystemExit(f"{case} was not explained:\n{output}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    program = arguments.build / "tests/subjects/wrong_results"
    print("| Case | No replays | Explained | Ratio |\n|---|---|---|---|")
    for case in CASES:
        plain, explained = (
            statistics.median(seconds_of(program, case, replays) for _ in range(arguments.rounds))
            for replays in (0, 1)
        )
        print(
            f"| {case} | {plain:.2f} s | {explained:.1f} s | {explained / plain:.1f} |", flush=True
        )


if __name__ == "__main__":
    main()
