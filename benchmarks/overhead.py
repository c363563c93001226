#!/usr/bin/env python3
"""Measures what gpuharness costs on this GPU, against the plain program in the same run."""
import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

Variables = dict[str, str]
PROFILE: Variables = {"GPUHARNESS_PROFILE": "on"}


class Bench:
    def __init__(self, build: Path, scratch: Path, repeats: int) -> None:
        self.build = build
        self.scratch = scratch
        self.repeats = repeats

    def run(self, command: list[str], variables: Variables) -> tuple[float, str]:
        """The seconds that the whole command took, and its output."""
        env = {k: v for k, v in os.environ.items() if not k.startswith("GPUHARNESS_")}
        env |= {"GPUHARNESS_DIR": str(self.scratch / "results")} | variables
        start = time.perf_counter()
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        return time.perf_counter() - start, done.stdout + done.stderr

    def cases(self, program: str, cases: str, variables: Variables) -> tuple[float, str]:
        path = self.build / "benchmarks" / f"overhead_{program}"
        seconds, output = self.run([str(path), f"--gtest_filter={cases}"], variables)
        if "[  PASSED  ]" not in output or "FAILED" in output or "[gpuharness]" in output:
            raise SystemExit(output)
        return seconds, output

    def whole(self, program: str, cases: str, variables: Variables) -> float:
        return self.cases(program, cases, variables)[0]

    def each(self, program: str, cases: str, variables: Variables) -> float:
        return float(re.findall(r"seconds_each=(\S+)", self.cases(program, cases, variables)[1])[0])

    def compare(
        self,
        work: str,
        measure: Callable[[str, str, Variables], float],
        cases: str,
        variables: Variables,
        repeats: int = 0,
    ) -> None:
        """Alternates the two programs, so that drift falls on both."""
        pairs = [
            (measure("plain", cases, variables), measure("attached", cases, variables))
            for _ in range(repeats or self.repeats)
        ]
        plain, attached = (statistics.median(side) for side in zip(*pairs))
        print(
            f"| {work} | {text(plain)} | {text(attached)} | {attached / plain:.2f}x |", flush=True
        )

    def newest_result(self) -> dict[str, dict[str, int]]:
        path = max(self.scratch.rglob("result.json"), key=lambda file: file.parent.name)
        result: dict[str, dict[str, int]] = json.loads(path.read_text())
        return result

    def deep_launch(self) -> None:
        self.cases("attached", "Launches.Empty", PROFILE | {"LAUNCHES": "1999"})
        (self.scratch / "nothing.gdb").touch()
        command = [
            str(self.build / "bin/gpuharness"),
            "debug",
            "Launches.Empty",
            "--launch",
            "1500",
        ]
        command += ["--script", str(self.scratch / "nothing.gdb")]
        seconds, output = self.run(command, {"LAUNCHES": "1999"})
        if "stopped in launch 1500" not in output:
            raise SystemExit(output)
        print(f"gpuharness debug --launch 1500, of 2,000: {text(seconds)}")


def blame(bench: Bench) -> None:
    command = [str(bench.build / "tests/subjects/gpu_cases"), "--gtest_filter=Suite.*"]
    runs = [
        bench.run(command, PROFILE | {"SUBJECT_SUITE": "40", "SUBJECT_TROUBLE": "fault"})
        for _ in range(3)
    ]
    for _, output in runs:
        if "PASSED  ] 39 tests" not in output or "device_cuda.cu:" not in output:
            raise SystemExit(output)
    print(
        f"40 cases with one fault, named to its line: {text(statistics.median(s for s, _ in runs))}"
    )


def benchmark_rows(
    bench: Bench, program: str, pattern: str, variables: Variables
) -> list[dict[str, float]]:
    report = bench.scratch / "report.json"
    command = [str(bench.build / "tests/subjects" / program), f"--benchmark_filter={pattern}"]
    bench.run([*command, "--benchmark_min_time=0.2", f"--benchmark_out={report}"], variables)
    rows: list[dict[str, float]] = json.loads(report.read_text())["benchmarks"]
    return rows


def accuracy(bench: Bench) -> None:
    print("\n| Kernel | `gpu_time` | Error | CUDA events | Error |\n|---|---|---|---|---|")
    for row in benchmark_rows(bench, "gpu_benchmarks", "Events", PROFILE):
        known = int(str(row["name"]).split("/")[1]) * 1e-6
        cells = [
            f"{t * 1e6:.2f} us | {t / known - 1:+.2%}"
            for t in (row["gpu_time"], row["real_time"] / 1e9)
        ]
        print(f"| {text(known)} | {' | '.join(cells)} |")
    pairs = [
        [
            benchmark_rows(bench, name, "LaunchBound", PROFILE)[0]["real_time"] / 1e9
            for name in ("gpu_benchmarks_plain", "gpu_benchmarks")
        ]
        for _ in range(bench.repeats)
    ]
    plain, attached = (statistics.median(side) for side in zip(*pairs))
    low, high = min(pair[0] for pair in pairs), max(pair[0] for pair in pairs)
    print(f"\nLaunch-bound host time: {text(plain)} plain (from {text(low)} to {text(high)}),")
    print(f"{text(attached)} profiled, {attached / plain:.3f}x")


def text(seconds: float) -> str:
    unit, scale = ("s", 1.0) if seconds >= 0.1 else ("ms", 1e3) if seconds >= 1e-4 else ("us", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def overhead(bench: Bench) -> None:
    some = {"LAUNCHES": "30000"}
    launches_only = PROFILE | {"GPUHARNESS_DETAIL": "launches"}
    print("| Work | Plain | With gpuharness | Ratio |\n|---|---|---|---|")
    bench.compare("Empty launch, profiling off", bench.each, "Launches.Empty", some)
    bench.compare("Empty launch", bench.each, "Launches.Empty", some | PROFILE)
    bench.compare(
        "Empty launch, `DETAIL=launches`", bench.each, "Launches.Empty", some | launches_only
    )
    bench.compare("Kernel of 1 ms", bench.each, "Launches.Millisecond", PROFILE, 3)
    bench.compare("One small case, whole command", bench.whole, "Small.One", PROFILE)
    bench.compare("Each small case in one process", bench.each, "Series.*", PROFILE, 3)
    million = PROFILE | {"LAUNCHES": "999999"}
    bench.compare("A million launches, whole command", bench.whole, "Launches.Empty", million, 1)
    print(f"\nKernels counted in the million: {bench.newest_result()['totals']['kernels']}")


def main() -> None:
    parts: dict[str, Callable[[Bench], None]] = {
        "overhead": overhead,
        "debug": Bench.deep_launch,
        "blame": blame,
        "accuracy": accuracy,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    card = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    print(subprocess.check_output(card, text=True))
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.only:
            parts[part](Bench(arguments.build.resolve(), Path(scratch), arguments.repeats))


if __name__ == "__main__":
    main()
