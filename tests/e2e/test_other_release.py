"""The tool meets a program whose library speaks another version of the protocol."""
import json
import sys

import pytest

from suites import strays
from support import notices


OTHER_RELEASE = """
import os, socket, struct, sys, time
descriptor = int(os.environ["GPUHARNESS_INTERNAL_SUPERVISOR"].split(":")[1])
channel = socket.socket(fileno=descriptor)
channel.sendall(struct.pack("Q", len(GREETING)) + GREETING)
assert channel.recv(1) == b""
time.sleep(0.3)
print("ran on")
sys.exit(CODE)
"""


def program_of_another_release(machine, greeting, code=0):
    """Greets as an attached program does, and goes on if the supervisor closes the channel."""
    program = machine.tmp / "other_release"
    program.write_text(f"#!{sys.executable}\nGREETING, CODE = {greeting!r}, {code}{OTHER_RELEASE}")
    program.chmod(0o755)
    return program


@pytest.mark.parametrize(
    "greeting, code",
    [(b"\0unmarked", 0), (b"gpuharness protocol 999\n\0", 7)],
    ids=["older", "newer"],
)
def test_program_of_another_release_runs_unrecorded(standin, greeting, code):
    program = program_of_another_release(standin, greeting, code)
    output = standin.call([standin.tool, "run", "--", program], code=code, HANG_SECONDS=0.1)
    (notice,) = notices(output)
    assert "runs unrecorded" in notice and "different releases" in notice
    assert "ran on" in output and standin.attempts() == []


@pytest.mark.parametrize(
    "words",
    [["debug"], ["triage"], ["triage", "--under", "memcheck"]],
    ids=["debug", "triage", "under"],
)
def test_program_of_another_release_is_not_replayed(standin, words):
    standin.profile("Counted.ThreeWaited")
    attempt = standin.attempt("Counted.ThreeWaited")
    attempt["invocation"]["program"] = str(program_of_another_release(standin, b"\0unmarked"))
    (attempt.folder / "result.json").write_text(json.dumps(attempt))
    output = standin.call([standin.tool, *words, attempt.folder], code=2)
    (notice,) = notices(output)
    assert "different releases" in notice and strays(standin) == []
