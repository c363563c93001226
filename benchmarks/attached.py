#!/usr/bin/env python3
"""Times a real suite as whole commands, in one process and under ctest. It takes two build trees of
that suite, of which only the second has gpuharness attached."""
import argparse
import shlex
import shutil
import tempfile
from functools import partial
from pathlib import Path

from bench import PROFILE, Bench, Variables, row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--ways", nargs="*", default=["plain again", "both"], help="to add")
    parser.add_argument("plain", type=Path)
    parser.add_argument("attached", type=Path)
    parser.add_argument("commands", nargs="+", help="TREE stands for the build tree in each")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.build.resolve(), Path(scratch), arguments.rounds)
        exit_codes: dict[str, int] = {}

        def seconds(command: str, way: str) -> float:
            tree = arguments.attached if way == "on" else arguments.plain
            variables: Variables = PROFILE if way == "on" else bench.ways[way].variables
            shutil.rmtree(bench.scratch / "results", ignore_errors=True)
            words = [word.replace("TREE", str(tree)) for word in shlex.split(command)]
            run = bench.run(words, variables)
            has_results = any((bench.scratch / "results").rglob("result.json"))
            usual_code = exit_codes.setdefault(command, run.exit_code)
            if run.exit_code != usual_code or has_results != (way == "on"):
                raise SystemExit(run.output)
            return run.seconds

        for command in arguments.commands:
            ways = ["plain", *arguments.ways, "on"]
            row(command, bench.compare(ways, partial(seconds, command)), floor="both")
            print(f"Every run exited with {exit_codes[command]}.")


if __name__ == "__main__":
    main()
