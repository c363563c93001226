#!/usr/bin/env python3
"""Measures, in one run on this GPU, the plain program, a bare CUPTI client, Nsight Systems and
gpuharness. docs/performance.md has the results and the method."""
import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from bench import PROFILE, Bench, Samples, Variables, ratio_text, row, text
from launch_windows import compare_launches

COMPARED = ["plain", "plain again", "floor", "nsys", "on"]


def launches(bench: Bench) -> None:
    times = compare_launches(bench, [*COMPARED, "records, other calls", "records, runtime", "both"])
    row("Empty launch", times)
    row("  The floor with callbacks for all calls but launches", times, "", "records, other calls")
    row("  The floor with the runtime's callback for launches", times, "", "records, runtime")
    row("  The floor with the driver's too", times, "", "both")
    without_records = ["other calls", "callbacks", "launches", "chain", "off"]
    times = compare_launches(bench, ["plain", "plain again", *without_records])
    row("The same, `DETAIL=launches`", times, "launches", "callbacks")
    row("The same, recorded by the interceptors without CUPTI", times, "chain", "other calls")
    row("The same, profiling off", times, "off", "")


def other_launches(bench: Bench) -> None:
    threads = "Launches.FromEightThreads"
    row(
        "Empty launch from 8 threads",
        bench.compare(COMPARED, lambda way: bench.cases(way, threads).each(), 3),
    )
    row(
        "Kernel of 1 ms",
        bench.compare(COMPARED, lambda way: bench.cases(way, "*Millisecond").each(), 1),
    )


def series(bench: Bench) -> None:
    times = bench.compare(["plain", "on"], lambda way: bench.cases(way, "Series.*").each(), 3)
    print(f"Added for each case in one process: {text(times['on'].median - times['plain'].median)}")


def storm(bench: Bench, ten_million: bool) -> None:
    memory: dict[str, float] = {}

    def measure(way: str, count: int = 1_000_000) -> float:
        run = bench.cases(way, "Launches.Storm", {"LAUNCHES": str(count)})
        memory[way] = run.megabytes
        if way == "on" and "plain" in memory and "floor" in memory:
            result = bench.only_result()
            print(
                f"{count} launches: {result['totals']['kernels']} counted, "
                f"{result['capture']['dropped']} "
                f"events left out of a trace of {result['trace_bytes'] / 1e6:.0f} MB; "
                f"{run.megabytes - memory['plain']:.0f} MB of memory added, "
                f"{memory['floor'] - memory['plain']:.0f} MB by the floor"
            )
        return run.seconds

    times = bench.compare(COMPARED, measure, min(bench.rounds, 3))
    row("A million launches, whole command", times)
    if ten_million:
        measure("on", 10_000_000)


def under_ctest(bench: Bench) -> None:
    def quietly(*command: object) -> None:
        subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)

    quietly("cmake", "--install", bench.build, "--prefix", bench.scratch / "prefix")
    for way in ("plain", "1", "100"):
        options = [f"-DWAY={way}", f"-DCASES_ARCHIVE={bench.build}/benchmarks/liboverhead_cases.a"]
        options.append(f"-DCMAKE_PREFIX_PATH={bench.scratch}/prefix")
        quietly(
            "cmake", "-S", Path(__file__).with_name("suite"), "-B", bench.scratch / way, *options
        )
        quietly("cmake", "--build", bench.scratch / way)

    def ctest(
        folder: str, variables: Variables, *arguments: str, under: tuple[str, ...] = ()
    ) -> float:
        run = bench.run(
            [*under, "ctest", "--test-dir", str(bench.scratch / folder), *arguments], variables
        )
        if "100% tests passed" not in run.output or (folder != "plain") != (
            "report.html" in run.output
        ):
            raise SystemExit(run.output)
        return run.seconds

    def one_case(way: str) -> float:
        chosen = bench.ways[way]
        folder = "1" if way == "on" else "plain"
        return ctest(folder, chosen.variables, "-R", "Case0$", under=tuple(chosen.command[:-1]))

    row(
        "One small case under ctest, whole command",
        bench.compare(COMPARED, one_case, 2 * bench.rounds),
    )
    plain, batches = ctest("plain", {}), Samples(ctest("100", PROFILE) for _ in range(5))
    batched = batches.median
    print(
        f"100 small cases: {text(plain)} plain, {text(batched)} batched and profiled, "
        f"{plain / batched:.0f}x faster "
        f"({plain / max(batches):.0f} to {plain / min(batches):.0f})"
    )


def failures(bench: Bench) -> None:
    bench.cases("on", "Launches.Storm", {"LAUNCHES": "2000"})
    (bench.scratch / "nothing.gdb").touch()
    debug = [str(bench.build / "bin/gpuharness"), "debug", "Launches.Storm", "--launch", "1500"]
    stopped = bench.run(
        [*debug, "--script", str(bench.scratch / "nothing.gdb")], {"LAUNCHES": "2000"}
    )
    suite = [str(bench.build / "tests/subjects/gpu_cases"), "--gtest_filter=Suite.*"]
    blamed = bench.run(suite, PROFILE | {"SUBJECT_SUITE": "40", "SUBJECT_TROUBLE": "fault"})
    if "stopped in launch 1500" not in stopped.output or "device_cuda.cu:" not in blamed.output:
        raise SystemExit(stopped.output + blamed.output)
    print(f"gpuharness debug --launch 1500, of 2,000: {text(stopped.seconds)}")
    print(f"40 cases with one fault, named to its line: {text(blamed.seconds)}")


def accuracy(bench: Bench) -> None:
    def rows(program: str, pattern: str, *arguments: str) -> list[dict[str, float]]:
        report = bench.scratch / "report.json"
        command = [str(bench.build / "tests/subjects" / program), f"--benchmark_filter={pattern}"]
        bench.run([*command, *arguments, f"--benchmark_out={report}"], PROFILE)
        found: list[dict[str, float]] = json.loads(report.read_text())["benchmarks"]
        return found

    print("\n| Kernel | `gpu_time` | Error | CUDA events | Error |\n|---|---|---|---|---|")
    for each in rows("gpu_benchmarks", "Events", "--benchmark_min_time=0.1"):
        known = int(str(each["name"]).split("/")[1]) * 1e-6
        cells = [
            f"{t * 1e6:.2f} µs | {t / known - 1:+.2%}"
            for t in (each["gpu_time"], each["real_time"] / 1e9)
        ]
        print(f"| {text(known)} | {' | '.join(cells)} |")

    def median_repetition(way: str) -> float:
        program = "gpu_benchmarks" if way == "on" else "gpu_benchmarks_plain"
        found = rows(
            program, "LaunchBound", "--benchmark_min_time=0.03", "--benchmark_repetitions=6"
        )
        return Samples(each["real_time"] for each in found[:6]).median / 1e9

    times = bench.compare(["plain", "on", "plain again"], median_repetition)
    print(
        f"Launch-bound host time: {text(times['plain'].median)} plain, "
        f"{ratio_text(times['on'], times['plain'])} profiled, "
        f"{ratio_text(times['plain again'], times['plain'])} plain again"
    )


def main() -> None:
    parts: dict[str, Callable[[Bench], None]] = {
        "launches": launches,
        "threads": other_launches,
        "series": series,
        "ctest": under_ctest,
        "storm": lambda bench: storm(bench, arguments.ten_million),
        "failures": failures,
        "accuracy": accuracy,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument(
        "--quick",
        dest="ten_million",
        action="store_false",
        help="leave out the ten million launches",
    )
    arguments = parser.parse_args()
    card = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    print(subprocess.check_output(card, text=True))
    print(
        "| Work | Plain | Plain again | Floor | Nsight Systems | gpuharness |\n" + "|---" * 6 + "|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.only:
            parts[part](Bench(arguments.build.resolve(), Path(scratch), arguments.rounds))


if __name__ == "__main__":
    main()
