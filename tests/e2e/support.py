"""Runs the subject programs as a user would, and reads what they leave."""
import gzip
import json
import os
import re
import shlex
import shutil
import subprocess
import time
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
# The shortest hang deadline that a sound case meets on a loaded machine, where one that needs
# 0.01 s can take most of a second.
SHORT_DEADLINE = 3


class Attempt(dict):
    """A result.json, with its folder and trace."""

    def __init__(self, path):
        super().__init__(json.loads(path.read_text()))
        self.folder = path.parent

    def events(self, category=None, phase=None):
        path = self.folder / self["trace"]
        text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        return [
            event
            for event in json.loads(text, parse_float=Decimal)["traceEvents"]
            if category in (None, event.get("cat")) and phase in (None, event["ph"])
        ]

    def timed_kernels(self):
        """The number of kernels, after checking that the capture is whole and well formed."""
        assert self["capture"]["complete"], self["capture"]
        assert self["capture"]["dropped"] == 0
        events = self.events()
        assert_nested(events)
        kernels = [event for event in events if event.get("cat") == "kernel"]
        assert all(kernel["dur"] > 0 for kernel in kernels)
        assert self["totals"]["kernels"] == len(kernels)
        return len(kernels)


def assert_nested(events):
    open_ends = defaultdict(list)
    for event in sorted((e for e in events if e["ph"] == "X"), key=lambda e: (e["ts"], -e["dur"])):
        ends = open_ends[event["pid"], event["tid"]]
        while ends and ends[-1] <= event["ts"]:
            ends.pop()
        assert not ends or event["ts"] + event["dur"] <= ends[-1], event
        ends.append(event["ts"] + event["dur"])


def line_of(file, marker):
    lines = (SOURCE / "tests/subjects" / file).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if marker in line)


def notices(text):
    return [line for line in text.splitlines() if line.startswith("[gpuharness]")]


def verdicts(text):
    return re.findall(r"^\[ +(OK|FAILED|SKIPPED) +\] (\S+).* \(\d+ ms\)$", text, re.M)


def outcomes(output):
    return {name: verdict for verdict, name in verdicts(output)}


def found(attempt, rule):
    return [finding for finding in attempt["findings"] if finding["rule"] == rule]


def wait_until(condition, describe=lambda: "", seconds=40):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.02)
    return value


def cuda_tool(name):
    inside_ncu = sorted(Path("/opt/nvidia").glob(f"nsight-compute/*/host/target-linux-x64/{name}"))
    found = shutil.which(name) or next(iter(inside_ncu), None)
    return str(found) if found else pytest.skip(f"{name} is not installed")


class Machine:
    """A real GPU or the stand-in. Upper-case keywords are settings without their prefix."""

    def __init__(self, build, tmp_path, real, artifact_parent):
        self.build = build
        self.real = real
        self.tmp = tmp_path
        self.results = artifact_parent / "results & <more>"
        self.tool = build / "bin/gpuharness"
        self.program = self.subject("gpu_cases" if real else "standin_cases")
        ours = (
            "GPUHARNESS_",
            "GTEST_",
            "CTEST_",
            "DASHBOARD_",
            "TMUX",
            "CI_PROJECT_DIR",
            "JENKINS_",
            "GITHUB_",
        )
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(ours)}
        self.env["GPUHARNESS_DIR"] = str(self.results)
        # Many subjects leave work and memory behind on purpose.
        self.env["GPUHARNESS_RULES"] = "leak=off,work-still-running=off"
        if not real:
            self.env["LD_LIBRARY_PATH"] = str(build / "tests/standin")
            self.env["GPUHARNESS_CUPTI"] = str(build / "tests/standin/libcupti.so")
            self.env["GPUHARNESS_CUDA_GDB"] = str(SOURCE / "tests/standin/cuda-gdb")

    def subject(self, name):
        return self.build / "tests/subjects" / name

    def environment(self, env=None, **settings):
        merged = self.env | (env or {}) | {f"GPUHARNESS_{k}": v for k, v in settings.items()}
        return {name: str(value) for name, value in merged.items() if value is not None}

    def start(self, command, env=None, stdin=subprocess.DEVNULL, **settings):
        """Starts a command with no terminal."""
        return subprocess.Popen(
            [str(word) for word in command],
            env=self.environment(env, **settings),
            cwd=self.tmp,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
        )

    def call(self, command, code=0, limit=60, **options):
        """Returns the output, after checking the exit code unless `code` is None."""
        with self.start(command, **options) as process:
            try:
                output = process.communicate(timeout=limit)[0]
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, 9)
                pytest.fail("timed out:\n" + process.communicate()[0])
        print(output[-6000:])
        assert code in (None, process.returncode)
        return output

    def run(self, cases, *arguments, under=(), **options):
        return self.call([*under, self.program, f"--gtest_filter={cases}", *arguments], **options)

    def profile(self, cases, *arguments, **options):
        return self.run(cases, *arguments, PROFILE="on", **options)

    def ctest_folder(self, cases, properties="", more=""):
        """A build tree in which the subject's cases are registered as a project would."""
        source = self.tmp / "project"
        source.mkdir(exist_ok=True)
        tests = "".join(
            f'add_test(NAME {case} COMMAND "{self.program}" --gtest_filter={case})\n'
            f"set_tests_properties({case} PROPERTIES LABELS subject {properties})\n"
            for case in cases
        )
        (source / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.25)\nproject(subject NONE)\nenable_testing()\n"
            f'include("{SOURCE}/cmake/detail/register_with_ctest.cmake")\n'
            "add_executable(subject IMPORTED)\n"
            f'set_property(TARGET subject PROPERTY IMPORTED_LOCATION "{self.program}")\n'
            "add_executable(gpuharness::cli IMPORTED)\n"
            f'set_property(TARGET gpuharness::cli PROPERTY IMPORTED_LOCATION "{self.tool}")\n'
            f'_gpuharness_register_with_ctest(subject "")\n{tests}{more}'
        )
        self.call(["cmake", "-S", source, "-B", source / "build"])
        return source / "build"

    def attempts(self, name=None, file="result.json"):
        found = [Attempt(path) for path in self.results.rglob(file)]
        found.sort(key=lambda attempt: attempt.folder.name)
        return [attempt for attempt in found if name in (None, attempt["name"])]

    def attempt(self, name):
        (only,) = self.attempts(name)
        return only

    def kernel_counts(self, file="result.json"):
        return {attempt["name"]: attempt.timed_kernels() for attempt in self.attempts(file=file)}

    def example(self, name="samplestats_tests"):
        return self.build / "examples" / name

    def script(self, text='printf "value=%d\\n", value\n'):
        path = self.tmp / "my commands.gdb"
        path.write_text(text)
        return path


class Terminal:
    """A shell in tmux."""

    def __init__(self, machine):
        self.machine = machine
        self.tmux = ["tmux", "-L", f"gpuharness-{os.getpid()}", "-f", "/dev/null"]

    def __enter__(self):
        shell = "PS1='shell> ' exec bash --norc --noprofile"
        self.control("new-session", "-d", "-x", "400", "-y", "200", shell)
        self.expect("shell>")
        return self

    def __exit__(self, *_):
        print(self.screen())
        self.control("kill-server")

    def control(self, *words):
        env = self.machine.environment({"TERM": "xterm", "SHELL": "/bin/sh"})
        return subprocess.check_output([*self.tmux, *words], env=env, text=True, errors="replace")

    def screen(self):
        return self.control("capture-pane", "-p", "-J", "-S", "-500").rstrip()

    def type(self, line):
        self.control(
            "send-keys", "-l", line if isinstance(line, str) else shlex.join(map(str, line))
        )
        self.control("send-keys", "Enter")

    def expect(self, pattern):
        return wait_until(lambda: re.search(pattern, self.screen(), re.S), lambda: pattern)
