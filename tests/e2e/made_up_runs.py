"""Stores variations of a recorded result, with figures that a test of the page chooses."""
import itertools
import json

from support import SOURCE

ORIGINAL = next((SOURCE / "examples/recording").rglob("Stats.MomentsOfARamp*/*/result.json"))
MIB = 1 << 20


def kernel(name, count=1, total_ns=1000, **metrics):
    row = {"name": name, "count": count, "timed": count, "total_ns": total_ns, "registers": 16}
    return row | metrics


def failure(message, file="", line=0):
    return {"message": message, "file": file, "line": line, "launches_before": 1}


def finding(rule, message):
    return {"rule": rule, "message": message, "file": "stats.cu", "line": 7}


def gaps(reason):
    return {"complete": False, "totals_exact": False, "reason": reason}


def slice_event(category, name, row, start, length, **args):
    where = {"pid": row[0], "tid": row[1], "ts": start, "dur": length}
    return {"ph": "X", "cat": category, "name": name, "args": args} | where


class MadeUpRun:
    """An artifact folder. Adding a name again adds another attempt at that case."""

    def __init__(self, root):
        self.root = root
        self.numbers = itertools.count(1)

    def add(self, name, program="tests", events=None, file="result.json", **members):
        """A member that is an object is merged into the original's."""
        number = next(self.numbers)
        result = json.loads(ORIGINAL.read_text())
        result.update(name=name, trace="trace.json" if events else None, findings=[])
        result["started_unix_ms"] += number
        result["invocation"]["program"] = f"/build/{program}"
        for key, value in members.items():
            result[key] = result.get(key, {}) | value if isinstance(value, dict) else value
        folder = self.root / program / ORIGINAL.parents[1].name / ORIGINAL.parent.name
        folder = folder.with_name(f"{folder.name[:-6]}{number:06}")
        folder.mkdir(parents=True)
        (folder / file).write_text(json.dumps(result))
        if events:
            trace = {"displayTimeUnit": "ns", "traceEvents": events}
            (folder / "trace.json").write_text(json.dumps(trace))
        return folder

    def add_benchmark(self, name, repetitions_ns, iterations=10, **members):
        repeats = [ns * iterations for ns in repetitions_ns]
        loop = {"pass": "capture", "iterations": iterations, "repeats_gpu_ns": repeats}
        self.add(name, benchmark=loop, totals={"gpu_ns": repeats[-1]}, **members)
