#!/usr/bin/env python3
"""Times the report of a large suite, and its page in headless Chromium. It needs no GPU."""
import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]


def multiply_recording(root: Path, cases: int) -> None:
    """Copies of the cases in examples/recording, each under a name of its own."""
    originals = sorted(SOURCE.glob("examples/recording/samplestats_tests/*/*"))
    for number in range(cases):
        original = originals[number % len(originals)]
        name = json.loads((original / "result.json").read_text())["name"]
        folder = root / "samplestats_tests" / f"case{number}" / original.name
        folder.mkdir(parents=True)
        for file in original.iterdir():
            (folder / file.name).write_text(file.read_text().replace(name, f"{name}/{number}"))


def record_storm(build: Path, root: Path, launches: int) -> None:
    standin = build / "tests/standin"
    env = {
        "GPUHARNESS_PROFILE": "on",
        "GPUHARNESS_DIR": str(root),
        "GPUHARNESS_CUPTI": str(standin / "libcupti.so"),
        "LD_LIBRARY_PATH": str(standin),
        "SUBJECT_STORM": str(launches),
    }
    command = [str(build / "tests/subjects/standin_cases"), "--gtest_filter=Storm.*"]
    subprocess.run(command, env=env, check=True, stdout=subprocess.DEVNULL)


def time_report(build: Path, folder: Path, page: Path) -> None:
    start = time.perf_counter()
    command = [str(build / "bin/gpuharness"), "report", str(folder), "--html", str(page)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0 or process.stdout is None:
        raise SystemExit("the report failed")
    print(process.stdout.readline().strip())
    print(
        f"report: {seconds:.2f} s, {usage.ru_maxrss / 1024:.0f} MB of memory, "
        f"{page.stat().st_size / 1e6:.1f} MB page"
    )


def time_page(page: Path) -> None:
    chromium = shutil.which("chromium") or shutil.which("google-chrome") or ""
    command = ["node", str(SOURCE / "benchmarks/report_page.mjs"), str(page), "Storm.Launches"]
    found = json.loads(subprocess.check_output(command, env=os.environ | {"CHROMIUM": chromium}))
    if found["troubles"]:
        raise SystemExit(str(found["troubles"]))
    frames = found["frameMs"]
    print(f"page opens in {found['openMs'] / 1000:.2f} s")
    print(f"timeline of {found['events']} opens in {found['timelineMs'] / 1000:.2f} s")
    late = sum(frame > 25 for frame in frames)
    print(f"panning: median frame {statistics.median(frames):.1f} ms, {late} of {len(frames)} late")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--cases", type=int, default=10_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        multiply_recording(scratch / "results", arguments.cases)
        record_storm(arguments.build.resolve(), scratch / "results", 50_000)
        time_report(arguments.build, scratch / "results", scratch / "report.html")
        time_page(scratch / "report.html")


if __name__ == "__main__":
    main()
