"""Runs the overhead cases in each of the ways that are compared."""
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

Variables = dict[str, str]
PROFILE: Variables = {"GPUHARNESS_PROFILE": "on"}


@dataclass
class Way:
    command: list[str]
    variables: Variables = field(default_factory=dict)


@dataclass
class Run:
    seconds: float
    output: str
    megabytes: float
    exit_code: int

    def each(self) -> float:
        return float(re.findall(r"seconds_each=(\S+)", self.output)[0])


class Samples(list[float]):
    """One measurement from each round."""

    @property
    def median(self) -> float:
        return statistics.median(self)


Key = TypeVar("Key")


def in_turns(ways: list[Key], measure: Callable[[Key], float], rounds: int) -> dict[Key, Samples]:
    """Each round measures every way once, so that any drift of the machine falls on all. The order
    is shuffled, because one process can slow the start of CUDA in the next."""
    order = random.Random(1)
    samples = {way: Samples() for way in ways}
    for _ in range(rounds):
        for way in order.sample(ways, len(ways)):
            samples[way].append(measure(way))
    return samples


def ratio_text(samples: Samples, base: Samples) -> str:
    """The median, least and greatest of the samples, relative to the median of `base`."""
    low, middle, high = (
        each / base.median for each in (min(samples), samples.median, max(samples))
    )
    return f"{middle:.2f}x ({low:.2f} to {high:.2f})"


def watch_memory(pid: int, peaks: dict[int, int], done: threading.Event) -> None:
    """Notes the peak resident kilobytes of a process and of its children."""
    while not done.wait(0.05):
        try:
            for each in [
                pid,
                *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()),
            ]:
                if peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{each}/status").read_text()):
                    peaks[each] = int(peak[1])
        except OSError:
            pass


class Bench:
    def __init__(self, build: Path, scratch: Path, rounds: int) -> None:
        self.build = build
        self.scratch = scratch
        self.rounds = rounds
        plain, attached = ([str(build / f"benchmarks/overhead_{n}")] for n in ("plain", "attached"))
        floor = {"CUDA_INJECTION64_PATH": str(build / "benchmarks/libcupti_floor.so")}
        self.ways = {
            "plain": Way(plain),
            "plain again": Way(plain),
            "off": Way(attached),
            "floor": Way(plain, floor | {"FLOOR": "records"}),
            "other calls": Way(plain, floor | {"FLOOR": "other"}),
            "callbacks": Way(plain, floor | {"FLOOR": "other,runtime,driver"}),
            "records, other calls": Way(plain, floor | {"FLOOR": "records,other"}),
            "records, runtime": Way(plain, floor | {"FLOOR": "records,other,runtime"}),
            "both": Way(plain, floor | {"FLOOR": "records,other,runtime,driver"}),
            "on": Way(attached, PROFILE),
            "chain": Way(attached, {"GPUHARNESS_HANG_SECONDS": "600"}),
            "launches": Way(attached, PROFILE | {"GPUHARNESS_DETAIL": "launches"}),
        }
        inside_ncu = map(
            str, Path("/opt/nvidia").glob("nsight-compute/*/host/target-linux-x64/nsys")
        )
        if nsys := shutil.which("nsys") or next(inside_ncu, None):
            options = [
                "-t",
                "cuda,nvtx",
                "-s",
                "none",
                "--cpuctxsw=none",
                "-f",
                "true",
                "-o",
                str(scratch / "nsys"),
            ]
            self.ways["nsys"] = Way([nsys, "profile", *options, *plain])

    def environment(self, variables: Variables) -> Variables:
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("GPUHARNESS_")}
        return inherited | {"GPUHARNESS_DIR": str(self.scratch / "results")} | variables

    def run(self, command: list[str], variables: Variables) -> Run:
        env = self.environment(variables)
        peaks: dict[int, int] = {}
        done = threading.Event()
        with tempfile.TemporaryFile("w+") as log:
            start = time.perf_counter()
            with subprocess.Popen(command, env=env, stdout=log, stderr=log) as process:
                threading.Thread(target=watch_memory, args=(process.pid, peaks, done)).start()
            seconds = time.perf_counter() - start
            done.set()
            log.seek(0)
            return Run(seconds, log.read(), sum(peaks.values()) * 1024 / 1e6, process.returncode)

    def cases(self, way: str, cases: str, variables: Variables | None = None) -> Run:
        shutil.rmtree(self.scratch / "results", ignore_errors=True)
        chosen = self.ways[way]
        run = self.run(
            [*chosen.command, f"--gtest_filter={cases}"], chosen.variables | (variables or {})
        )
        if "[  PASSED  ]" not in run.output or "[gpuharness]" in run.output:
            raise SystemExit(run.output)
        return run

    def compare(
        self, ways: list[str], measure: Callable[[str], float], rounds: int = 0
    ) -> dict[str, Samples]:
        """It passes over Nsight Systems if that is not installed."""
        return in_turns([way for way in ways if way in self.ways], measure, rounds or self.rounds)

    def only_result(self) -> dict[str, Any]:
        (path,) = (self.scratch / "results").rglob("result.json")
        result: dict[str, Any] = json.loads(path.read_text())
        return result | {"trace_bytes": (path.parent / result["trace"]).stat().st_size}


def text(seconds: float) -> str:
    unit, scale = ("s", 1.0) if seconds >= 0.1 else ("ms", 1e3) if seconds >= 1e-4 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def row(work: str, times: dict[str, Samples], ours: str = "on", floor: str = "floor") -> None:
    ways = "plain again", floor, "nsys", ours
    ratios = [ratio_text(times[way], times["plain"]) if way in times else "" for way in ways]
    print(f"| {work} | {text(times['plain'].median)} | {' | '.join(ratios)} |", flush=True)
