#!/usr/bin/env python3
"""Times attached test programs plain, shaken and under compute-sanitizer, as whole commands."""
import argparse
import os
import re
import shlex
import signal
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass

SHAKES = ["bounds,memory", "all"]
TOOLS = ["memcheck", "racecheck"]


@dataclass
class Timed:
    seconds: float
    failures: set[str]
    was_stopped: bool


def timed(command: list[str], settings: dict[str, str], limit: float) -> Timed:
    with tempfile.TemporaryDirectory() as folder:
        given = settings | {"DIR": folder, "REPLAYS": "0"}
        environment = os.environ | {f"GPUHARNESS_{name}": text for name, text in given.items()}
        start = time.monotonic()
        with subprocess.Popen(
            command,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        ) as process:
            try:
                output = process.communicate(timeout=limit)[0]
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                return Timed(limit, set(), True)
        seconds = time.monotonic() - start
    failures = set(re.findall(r"^\[  FAILED  \] ([\w/]+\.[\w/]+)", output, re.M))
    return Timed(seconds, failures or ({"(exit)"} if process.returncode else set()), False)


def cell(runs: list[Timed], plain: float) -> str:
    seconds = statistics.median(run.seconds for run in runs)
    over = "over " if any(run.was_stopped for run in runs) else ""
    return f"{over}{seconds:.2f} s, {seconds / plain:.2f}x"


def measure(command: list[str], rounds: int, limit: float) -> None:
    """The rounds take turns, and each has the next seed."""
    runs: dict[str, list[Timed]] = {way: [] for way in ["off", *SHAKES]}
    for seed in range(rounds):
        for way, so_far in runs.items():
            so_far.append(timed(command, {"SHAKE": way, "SEED": str(seed)}, 600))
    for tool in TOOLS:
        runs[tool] = [timed(["compute-sanitizer", f"--tool={tool}", *command], {}, limit)]
    plain = statistics.median(run.seconds for run in runs["off"])
    cells = " | ".join(cell(each, plain) for each in runs.values())
    print(f"| {os.path.basename(command[0])} | {cells} |", flush=True)
    for way, each in runs.items():
        if failures := set().union(*(run.failures for run in each)):
            print(f"  failed with {way}: {', '.join(sorted(failures))}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", default=["build/benchmarks/kernel_bound"])
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--limit", type=float, default=60, help="seconds for each sanitizer tool")
    arguments = parser.parse_args()
    print(f"| Program | plain | {' | '.join(SHAKES + TOOLS)} |\n|---|---|---|---|---|---|")
    for command in arguments.commands:
        measure(shlex.split(command), arguments.rounds, arguments.limit)


if __name__ == "__main__":
    main()
