#!/usr/bin/env python3
"""Extracts a seeded sample of the launches of unchanged test programs, deletes the programs, and
replays the capsules. It also times `gpuharness debug` on some of them."""
import argparse
import json
import os
import random
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def call(*words: object, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [str(word) for word in words],
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )


def sample_launches(results: Path, count: int) -> list[tuple[Path, int]]:
    """Cases take turns, so that one with many launches does not fill the sample."""
    generator = random.Random(1)
    cases = []
    for file in sorted(results.rglob("result.json")):
        launches = json.loads(file.read_text())["totals"]["launches"]
        numbers = generator.sample(range(1, launches + 1), min(launches, count))
        cases.append([(file.parent, number) for number in numbers])
    generator.shuffle(cases)
    return [case[turn] for turn in range(count) for case in cases if turn < len(case)][:count]


def outcome_of(tool: Path, capsule: Path) -> str:
    if not capsule.exists():
        return "refused"
    replay = call(tool, "replay", capsule)
    if replay.returncode == 0:
        return "same, changes nothing" if "changes none" in replay.stdout else "same"
    print(replay.stdout)
    return "not deterministic" if "not deterministic" in replay.stdout else "different"


def seconds_to_debug(tool: Path, capsule: Path) -> float:
    """Gives the time until the first command of the user's script has run inside the kernel."""
    script, mark = capsule.with_suffix(".gdb"), capsule.with_suffix(".mark")
    script.write_text(f"shell touch {mark}\n")
    start = time.time()
    debugged = call(tool, "debug", capsule, "--script", script)
    if debugged.returncode != 0:
        raise RuntimeError(debugged.stdout)
    return mark.stat().st_mtime - start


def measure(tool: Path, command: str, count: int, jobs: int, folder: Path) -> None:
    original, *arguments = shlex.split(command)
    program = Path(shutil.copy(original, folder))
    call(tool, "run", "--cases", "--", program, *arguments, GPUHARNESS_DIR=str(folder / "results"))
    launches = sample_launches(folder / "results", count)
    if not launches:
        raise RuntimeError(f"{original} launches no kernel")
    capsules = [folder / f"{number}.capsule" for number in range(len(launches))]

    def extract(launch: tuple[Path, int], capsule: Path) -> None:
        extracted = call(tool, "extract", launch[0], "--launch", launch[1], "-o", capsule)
        if extracted.returncode != 0:
            print(extracted.stdout)

    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(extract, launches, capsules))
        program.unlink()
        outcomes = Counter(pool.map(lambda capsule: outcome_of(tool, capsule), capsules))
    by_size = sorted((each for each in capsules if each.exists()), key=os.path.getsize)
    sizes = [os.path.getsize(each) / 2**20 for each in by_size]
    timed = by_size[0], by_size[len(by_size) // 2], by_size[-1]
    seconds = ", ".join(f"{seconds_to_debug(tool, each):.1f}" for each in timed)
    print(
        f"{program.name}: {len(launches)} launches: {dict(outcomes)}; capsules of"
        f" {statistics.median(sizes):.2f} MiB in the median and {sizes[-1]:.1f} MiB at most;"
        f" cuda-gdb is in the smallest, median and largest after {seconds} s",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[1] / "build")
    parser.add_argument("--launches", type=int, default=34, help="for each command")
    parser.add_argument("--jobs", type=int, default=8)
    parser.add_argument("commands", nargs="+")
    arguments = parser.parse_args()
    tool = arguments.build.resolve() / "bin/gpuharness"
    for command in arguments.commands:
        with tempfile.TemporaryDirectory() as folder:
            measure(tool, command, arguments.launches, arguments.jobs, Path(folder))


if __name__ == "__main__":
    main()
