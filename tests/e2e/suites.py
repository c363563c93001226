"""Runs the subjects' Suite cases, one of which makes trouble, and looks at what is left."""
import os
from pathlib import Path

from support import verdicts


def suite(machine, trouble, size, *arguments, cases="Suite.*", code=1, **settings):
    env = {"SUBJECT_SUITE": size, "SUBJECT_TROUBLE": trouble, "SUBJECT_RUN": machine.tmp}
    settings = {"PROFILE": "on", "RECORD_ENV": "SUBJECT_SUITE,SUBJECT_TROUBLE"} | settings
    return machine.run(cases, *arguments, env=env, code=code, **settings)


def failed(output):
    return [name for verdict, name in verdicts(output) if verdict == "FAILED"]


def output_and_code(machine, command):
    """For a command whose right exit code can be known only afterwards."""
    with machine.start(command) as process:
        output = process.communicate(timeout=120)[0]
    print(output[-6000:])
    return output, process.returncode


def strays(machine):
    """Processes that were started with this test's environment."""
    found = []
    for path in (Path("/proc", pid, "environ") for pid in os.listdir("/proc") if pid.isdigit()):
        try:
            if f"GPUHARNESS_DIR={machine.results}".encode() in path.read_bytes():
                found.append(path.parent.name)
        except OSError:
            pass
    return found
