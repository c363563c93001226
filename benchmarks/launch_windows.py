"""Times empty launches in several processes that take turns. On a shared host the time of a launch
changes by half within a second, which would hide the differences between separate runs."""
import os
import random
import statistics
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from bench import Bench, Samples

LAUNCHES_IN_WINDOW = 2500
TURNS = 30


class Launcher:
    """A process that runs the case Launches.OnRequest."""

    def __init__(self, bench: Bench, way: str, cleanup: ExitStack) -> None:
        self.folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        pipes = {name: str(self.folder / name) for name in ("REQUESTS", "ANSWERS")}
        for pipe in pipes.values():
            os.mkfifo(pipe)
        own = {"CORE": str(max(os.sched_getaffinity(0))), "GPUHARNESS_DIR": str(self.folder)}
        self.process = subprocess.Popen(
            [*bench.ways[way].command, "--gtest_filter=Launches.OnRequest"],
            env=bench.environment(bench.ways[way].variables | pipes | own),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        cleanup.callback(self.finish)

    def connect(self) -> None:
        self.requests = (self.folder / "REQUESTS").open("w")
        self.answers = (self.folder / "ANSWERS").open()

    def window(self) -> float:
        print(LAUNCHES_IN_WINDOW, file=self.requests, flush=True)
        return float(self.answers.readline())

    def finish(self) -> None:
        output = self.process.communicate()[0]
        if "[  PASSED  ]" not in output or "[gpuharness]" in output:
            raise SystemExit(output)


def one_round(bench: Bench, ways: list[str], order: random.Random) -> dict[str, list[float]]:
    with ExitStack() as cleanup:
        launchers = {way: Launcher(bench, way, cleanup) for way in ways}
        for launcher in launchers.values():
            launcher.connect()
            cleanup.enter_context(launcher.answers)
            cleanup.enter_context(launcher.requests)
        windows: dict[str, list[float]] = {way: [] for way in ways}
        for _ in range(TURNS):
            for way in order.sample(ways, len(ways)):
                windows[way].append(launchers[way].window())
    return windows


def compare_launches(bench: Bench, ways: list[str]) -> dict[str, Samples]:
    """Each round has fresh processes. It gives each way the median ratio of its windows to the
    plain ones of the same turns. The result is those ratios times the median plain launch."""
    ways = [way for way in ways if way in bench.ways]
    order = random.Random(1)
    rounds = [one_round(bench, ways, order) for _ in range(bench.rounds)]
    plain = statistics.median(window for each in rounds for window in each["plain"])
    return {
        way: Samples(
            plain * statistics.median(a / b for a, b in zip(each[way], each["plain"], strict=True))
            for each in rounds
        )
        for way in ways
    }
