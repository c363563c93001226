#!/usr/bin/env python3
"""Measures how gpuharness's own costs grow with the size of a suite. It needs no GPU, and uses the
stand-in where ctest has to see one. docs/performance.md has the results."""
import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from bench import PROFILE, Samples, Variables, in_turns, ratio_text, text
from report_scale import multiply_recording


class Growth:
    def __init__(self, build: Path, scratch: Path, rounds: int) -> None:
        self.build = build
        self.scratch = scratch
        self.rounds = rounds
        self.megabytes = 0.0
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("GPUHARNESS_")}
        self.environment["LD_LIBRARY_PATH"] = str(build / "tests/standin")
        self.environment["GPUHARNESS_CUPTI"] = str(build / "tests/standin/libcupti.so")

    def seconds(self, *words: object, variables: Variables | None = None, code: int = 0) -> float:
        """Also notes the most memory that the command or any of its processes held."""
        with tempfile.TemporaryDirectory() as results, tempfile.TemporaryFile() as log:
            environment = self.environment | {"GPUHARNESS_DIR": results} | (variables or {})
            start = time.perf_counter()
            command = [str(word) for word in words]
            process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            self.megabytes = usage.ru_maxrss * 1024 / 1e6
            if os.waitstatus_to_exitcode(status) != code:
                log.seek(0)
                raise SystemExit(f"{command} failed:\n{log.read()[-2000:].decode()}")
        return seconds

    def suite(self, way: str, cases: int = 10_000) -> Path:
        folder, prefix = self.scratch / f"{way}-{cases}", self.scratch / "prefix"
        if not prefix.exists():
            self.seconds("cmake", "--install", self.build, "--prefix", prefix)
        if not folder.exists():
            options = [f"-DWAY={way}", f"-DCMAKE_PREFIX_PATH={prefix}"]
            self.seconds("cmake", "-S", Path(__file__).with_suffix(""), "-B", folder, *options)
            self.seconds("cmake", "--build", folder, variables={"CASES": str(cases)})
        return folder


def ctest_start(growth: Growth) -> None:
    ways: dict[str, tuple[str, Variables, list[str]]] = {
        "plain": ("plain", {}, []),
        "plain again": ("plain", {}, []),
        "off": ("1", {}, []),
        "profiled": ("1", PROFILE, []),
        "batched": ("100", {}, []),
        "-j": ("1", {}, ["-j8"]),
    }

    def one_case(name: str) -> float:
        way, variables, options = ways[name]
        command = ["ctest", "--test-dir", growth.suite(way), "-R", "Case/7$", "--no-tests=error"]
        return growth.seconds(*command, *options, variables=variables)

    times = in_turns(list(ways), one_case, 7 * growth.rounds)
    print(f"One of 10,000 cases under plain ctest: {text(times['plain'].median)}")
    for name in list(ways)[1:]:
        print(f"  {name}: {ratio_text(times[name], times['plain'])}", flush=True)


def ten_times(growth: Growth, work: str, size: int, measure: Callable[[int], float]) -> None:
    times = in_turns([size, 10 * size], measure, growth.rounds)
    print(
        f"{size} {work}: {text(times[size].median)}; ten times as many: "
        f"{ratio_text(times[10 * size], times[size])}",
        flush=True,
    )


def troubles(growth: Growth) -> None:
    program = growth.suite("1") / "cases"

    def repeats(count: int) -> float:
        variables = PROFILE | {"CASES": "1", "TROUBLE": "tear-down"}
        return growth.seconds(program, f"--gtest_repeat={count}", variables=variables, code=1)

    def crashes(count: int) -> float:
        variables = PROFILE | {"CASES": str(count), "TROUBLE": "crash"}
        return growth.seconds(program, variables=variables, code=1)

    def starts(count: int) -> float:
        """Any tool that goes on after a crash has to start the program once for each."""
        command = [growth.suite("plain") / "cases", "--gtest_filter=*Case/0"]
        return sum(growth.seconds(*command, variables={"CASES": str(count)}) for _ in range(count))

    def batch(size: int) -> float:
        folder = growth.suite(str(size), size)
        return growth.seconds("ctest", "--test-dir", folder, variables=PROFILE)

    ten_times(growth, "repeats", 200, repeats)
    ten_times(growth, "crashes", 30, crashes)
    ten_times(growth, "starts of a plain program with as many cases", 30, starts)
    ten_times(growth, "cases in a batch", 200, batch)


def reports(growth: Growth) -> None:
    tool, page = growth.build / "bin/gpuharness", growth.scratch / "report.html"
    junit = growth.scratch / "junit.xml"
    commands: dict[str, Callable[[Path], list[object]]] = {
        "report": lambda folder: ["report", folder, "--html", page, "--junit", junit],
        "diff with a baseline": lambda folder: ["diff", folder / "baseline.json", folder],
        "diff of two runs": lambda folder: ["diff", folder, folder],
        "the same with a page": lambda folder: ["diff", folder, folder, "--html", page],
    }
    for cases in (10_000, 100_000):
        folder = growth.scratch / f"recording-{cases}"
        multiply_recording(folder, cases)
        growth.seconds(tool, "diff", folder / "baseline.json", folder, "--update")
    for name, words in commands.items():
        memory = Samples()

        def measure(cases: int) -> float:
            seconds = growth.seconds(tool, *words(growth.scratch / f"recording-{cases}"))
            if cases == 100_000:
                memory.append(growth.megabytes)
            return seconds

        ten_times(growth, f"cases, {name}", 10_000, measure)
        print(f"  most memory for the larger: {max(memory):.0f} MB", flush=True)


def main() -> None:
    parts = {"ctest": ctest_start, "troubles": troubles, "reports": reports}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        growth = Growth(arguments.build.resolve(), Path(scratch), arguments.rounds)
        for part in arguments.only:
            parts[part](growth)


if __name__ == "__main__":
    main()
