"""The launches that are listed under a failure: which, with what names, and from which lines."""
import re
import shutil

import pytest

from support import line_of


def run(machine, program, case, code=1, **options):
    machine.program = machine.subject(program)
    output = machine.profile(f"LaunchLists.{case}", code=code, REPLAYS="off", **options)
    return output, machine.attempt(f"LaunchLists.{case}")


def lines_of(*markers):
    return [line_of("launch_lists.cu", marker) for marker in markers]


@pytest.mark.parametrize("before, total", [(6, 9), (8000, 25_000), (60_000, 90_000)])
def test_launches_before_the_first_failure(standin, before, total):
    env = {"SUBJECT_BEFORE": before, "SUBJECT_LAUNCHES": total}
    output, attempt = run(standin, "standin_launch_lists", "FailsMidway", env=env)
    launches = attempt["last_launches"]
    assert [launch["number"] for launch in launches] == list(range(before - 4, before + 1))
    for launch in launches:
        line = line_of("launch_lists.cpp", "the odd" if launch["number"] % 2 else "the even")
        assert launch["called_from"].endswith(f"/launch_lists.cpp:{line}")
        assert launch["file"].endswith("/device_standin.cpp")
        assert launch["line"] == line_of("device_standin.cpp", "cuLaunchKernel(")
    last = (
        rf"launch {before}: mark_kernel <<<1, 1>>> on stream 7, at device_standin.cpp:\d+, "
        rf"called from launch_lists.cpp:{line}\n.*first failure, and {total - before} more launches"
    )
    assert re.search(last, output)
    assert re.search(last, standin.call([standin.tool, "show", "LaunchLists.FailsMidway"]))


def test_addr2line_starts_at_the_first_failure_and_only_once(standin):
    spy = standin.tmp / "bin/addr2line"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\necho ran >>"$0.ran"\nexec {shutil.which("addr2line")} "$@"\n')
    spy.chmod(0o755)
    env = {"PATH": f"{spy.parent}:{standin.env['PATH']}", "SUBJECT_BEFORE": 2}
    _, passed = run(standin, "standin_launch_lists", "Passes", code=0, env=env)
    assert "line" not in passed["last_launches"][0] and not spy.with_suffix(".ran").exists()
    standin.profile("LaunchLists.Fails*", code=1, REPLAYS="off", env=env)
    assert spy.with_suffix(".ran").read_text() == "ran\n"
    assert is_called_from(standin, "FailsAtItsEnd", "before the failure")


def is_called_from(machine, case, marker):
    (launch,) = machine.attempt(f"LaunchLists.{case}")["last_launches"]
    return launch["called_from"].endswith(f":{line_of('launch_lists.cpp', marker)}")


def test_a_crash_has_its_lines_though_it_ends_the_running_addr2line(standin):
    standin.program = standin.subject("standin_launch_lists")
    standin.profile("LaunchLists.FailsAtItsEnd:LaunchLists.Crashes", code=1, REPLAYS="off")
    assert is_called_from(standin, "Crashes", "before the crash")


def test_no_line_without_debug_information(standin):
    output = standin.profile("Fails.ThenLaunches", code=1, REPLAYS="off")
    assert "launch 2: mark_kernel <<<1, 1>>> on stream 7\n" in output


@pytest.fixture(params=["launch_lists_O0", "launch_lists_O2"])
def program(request):
    return request.param


def test_lines_of_a_long_case(gpu, program):
    _, attempt = run(gpu, program, "FailsMidway")
    odd, even = lines_of("the odd", "the even")
    listed = [(launch["number"], launch["line"]) for launch in attempt["last_launches"]]
    assert listed == [(7996, even), (7997, odd), (7998, even), (7999, odd), (8000, even)]


def test_long_names_are_told_apart(gpu, program):
    output, attempt = run(gpu, program, "LongNames")
    assert all("long_name_kernel<" in row["name"] for row in attempt["kernels"])
    for element, line in zip(["float", "int"], lines_of("with floats", "with ints")):
        label = rf"long_name_kernel<{element}, \.\.\.> #[0-9a-f]{{6}}"
        assert re.search(rf": {label} <<<1, 1>>>.* at launch_lists.cu:{line}\n", output)


def test_thrust_launches_have_the_users_lines(gpu, program):
    output, attempt = run(gpu, program, "Thrust")
    filling, floats, ints = lines_of("filling of ints", "scan of floats", "scan of ints")
    assert [each["line"] for each in attempt["last_launches"]] == [
        filling,
        *[floats] * 2,
        ints,
        ints,
    ]
    assert re.search(r"DeviceScanKernel<[^#]*float[^#]*> #", output)


def test_clusters_are_recorded(gpu):
    output, attempt = run(gpu, "launch_lists_O0", "Clusters", code=None)
    if attempt["status"] == "skipped":
        pytest.skip("clusters need code for sm_90")
    clusters = [[2, 2, 1], [4, 1, 1], None]
    assert [launch.get("cluster") for launch in attempt["last_launches"]] == clusters
    assert [kernel["args"].get("cluster") for kernel in attempt.events("kernel")] == clusters
    assert "plain_kernel <<<(4,4,1), 32>>> in clusters of (2,2,1)" in output
    assert [attempt["last_launches"][0]["line"]] == lines_of("the asked cluster")
