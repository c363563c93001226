"""Awkward names of cases and arguments, and settings as a user types them."""
import json
import shutil

import pytest

from support import notices

NAMES = [
    "a/b",
    "a_b",
    "A_B",
    "../../up",
    "a:b",
    "a-b",
    "a?b",
    "a*b",
    'it\'s "quoted" $(touch pwned) `x` \\',
    "[1;2]",
    "<script>&amp;</CTestMeasurement>",
    "\u4e16\u754c",
    "\u043c\u0438\u0440",
    "x" * 500,
    "x" * 499 + "y",
]


@pytest.fixture
def odd(machine):
    """The subject, in a folder with an awkward name, with cases that have awkward names."""
    folder = machine.tmp / "my tests; 'v2' $HOME"
    folder.mkdir()
    machine.program = shutil.copy(machine.program, folder)
    (folder / "names").write_text("\n".join(NAMES))
    machine.env |= {"SUBJECT_NAMES": folder / "names", "GPUHARNESS_RECORD_ENV": "SUBJECT_NAMES"}
    machine.profile("Odd.*", code=1)
    del machine.env["SUBJECT_NAMES"]
    return machine


@pytest.mark.one_queue
def test_awkward_names(odd):
    attempts = odd.attempts()
    assert [attempt["name"] for attempt in attempts] == [f"Odd.{name}" for name in NAMES]
    folders = {attempt.folder.parent.name.lower() for attempt in attempts}
    assert len(folders) == len(NAMES) and all(f.isascii() and len(f) < 100 for f in folders)
    for attempt in attempts:
        assert attempt.folder.parents[2] == odd.results
        assert attempt.events("test")[0]["name"] == attempt["name"]
        assert odd.call([odd.tool, "show", attempt["name"]]).startswith(
            attempt["name"] + ": failed"
        )
        rerun = odd.call(["sh", "-c", attempt["rerun"]], code=1)
        assert [line[13:] for line in rerun.splitlines() if "[ RUN  " in line] == [attempt["name"]]
    assert not list(odd.tmp.rglob("pwned"))


@pytest.mark.debugger
@pytest.mark.one_queue
def test_awkward_names_reach_the_debugger_as_text(odd):
    name = f"Odd.{NAMES[8]}"
    output = odd.call([odd.tool, "debug", name, "--script", odd.script()])
    assert f"stopped in launch 1 of {name}," in output and "value=1\n" in output
    assert not list(odd.tmp.rglob("pwned"))


@pytest.mark.parametrize("first", ["--help", "--", "[a,b]", "", "run"])
def test_the_supervisor_passes_arguments_on_untouched(standin, first):
    words = [first, "--help", "--", "[a,b]", "", "-h", "++", "show", "--version", "a=b c"]
    script = standin.tmp / "print-arguments"
    script.write_text('#!/bin/sh\nprintf "<%s>" "$@"\n')
    script.chmod(0o755)
    output = standin.call([standin.tool, "supervise", script, first, *words])
    assert output == "".join(f"<{word}>" for word in words)


def test_help_lists_no_internal_command(standin):
    output = standin.call([standin.tool, "--help"])
    assert "doctor" in output
    assert not any(name in output for name in ("supervise", "-ctest", "plan-batches"))


def test_listing_is_unchanged(standin):
    listing = [standin.subject("gpu_cases"), "--gtest_list_tests"]
    no_driver = {"SUBJECT_MANY": 10_000, "LD_LIBRARY_PATH": None}
    plain = standin.call(listing, env=no_driver)
    assert plain.count("  Case") == 10_000
    assert standin.call(listing, env=no_driver, PROFILE="on", DEBUG="typo") == plain
    assert not standin.results.exists()


def test_cpu_cases_run_with_no_driver(standin):
    (standin.tmp / "libcuda.so.1").touch()
    standin.program = standin.subject("gpu_cases")
    output = standin.profile("Counted.None:Order.A", env={"LD_LIBRARY_PATH": standin.tmp})
    assert len(notices(output)) == 1 and "no CUDA driver" in output
    assert [attempt["status"] for attempt in standin.attempts()] == ["passed"] * 2


def test_settings_mean_the_obvious(machine):
    for count, value in enumerate(["ON", "1", "true", " Yes "], 1):
        machine.run("Counted.None", PROFILE=value)
        assert len(machine.attempts()) == count
    assert "must be one of: off, on, failures" in machine.run("Counted.None", PROFILE="onn", code=2)
    assert "did you mean GPUHARNESS_PROFILE?" in machine.run("Counted.None", PROFIEL="on")
    assert "a file that exists" in machine.run("Counted.None", DEBUG_SCRIPT="nowhere", code=2)


def test_show_names_what_is_wrong(standin):
    standin.profile("Counted.ThreeWaited")
    show = [standin.tool, "show"]
    assert "did you mean Counted.ThreeWaited?" in standin.call([*show, "threewaited"], code=2)
    path = standin.attempt("Counted.ThreeWaited").folder / "result.json"
    good = path.read_text()
    assert "3 kernels" in standin.call([*show, path.parent.parent])
    for text, cause in [
        (good[:200], "parse error"),
        ("[]", "not a gpuharness file"),
        ("[" * 100_000, "32 levels"),
        (json.dumps(json.loads(good) | {"format": 99}), "needs a newer gpuharness"),
    ]:
        path.write_text(text)
        output = standin.call([*show, path], code=2)
        assert str(path) in output and cause in output
