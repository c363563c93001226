"""The debugger stops at the store that a finding names. The findings are written by these tests, so
that each can be made to fit the program or not. What cuda-gdb shows at the stop is the proof."""
import json
import re
import shutil
import subprocess

import pytest

from support import Terminal, cuda_tool, line_of

pytestmark = [pytest.mark.debugger, pytest.mark.one_queue]

WHERE = """printf "focus=(%d,%d,%d)", blockIdx.x, blockIdx.y, blockIdx.z
printf "(%d,%d,%d)\\n", threadIdx.x, threadIdx.y, threadIdx.z
info line *$pc
info symbol $pc
info breakpoints
"""


def debug_with(machine, case, *findings, script=WHERE, env=None, code=0, **settings):
    if not machine.attempts(case):
        machine.run(case, code=1, HANG_SECONDS=100, REPLAYS=0)
    path = machine.attempt(case).folder / "result.json"
    result = json.loads(path.read_text())
    result["findings"] = list(findings)
    path.write_text(json.dumps(result))
    command = [machine.tool, "debug", case, "--script", machine.script(script)]
    return machine.call(command, env=env, code=code, limit=120, **settings)


def finding(**members):
    plain = {"rule": "wrong-value", "message": "expected 27, got 28", "launch": 2}
    return {name: value for name, value in (plain | members).items() if value is not None}


def stop_of(output):
    """The block and thread in focus, the line, and the offset in the kernel."""
    found = re.search(
        r"^focus=(\S+)\nLine (\d+) of .*?(?: \+ (\d+))? in section", output, re.M | re.S
    )
    assert "No breakpoints" in output
    return found[1], int(found[2]), int(found[3] or 0)


# The stand-in runs the threads of four blocks of four, one after another.

STORE = line_of("stop_standin.cpp", "// the store")
ENTRY = line_of("stop_standin.cpp", "// the entry")


@pytest.fixture
def stops(standin):
    standin.program = standin.subject("standin_stops")
    standin.env["STANDIN"] = "threads"
    return standin


def triple(**members):
    place = {"kernel": "triple(int*, int)", "file": "/elsewhere/stop_standin.cpp", "line": STORE}
    return finding(**place | {"block": "(2,0,0)", "thread": "(1,0,0)"} | members)


def host_offset(machine, line):
    """An instruction on that line of the stand-in's kernel."""
    command = ["gdb", "-nx", "-batch", "-ex", f"info line stop_standin.cpp:{line}", machine.program]
    text = subprocess.check_output(command, text=True)
    return int(re.search(r"starts at address \S+ <standin_thread.*?\+(\d+)>", text)[1])


def test_stops_at_the_store_in_the_thread(stops):
    offset = host_offset(stops, STORE)
    output = debug_with(stops, "Wrong.Triple", triple(code_offset=offset, details=["a detail"]))
    assert stop_of(output) == ("(2,0,0)(1,0,0)", STORE, offset)
    assert re.search(
        r"stopped in launch 2 of Wrong.Triple, triple: .*wrong-value.*\n"
        r".* expected 27, got 28\n.*   a detail\n"
        r".* block \(2,0,0\) thread \(1,0,0\) is in focus, the first time .* to the store",
        output,
    )


@pytest.mark.parametrize("rule", ["never-written", "first-difference"])
def test_a_line_will_do_without_an_offset(stops, rule):
    output = debug_with(stops, "Wrong.Triple", triple(rule=rule))
    assert stop_of(output)[:2] == ("(2,0,0)(1,0,0)", STORE)
    assert "is in focus" in output and "rebuilt" not in output


@pytest.mark.parametrize("thread", [None, "(1,0,0) || 1", "(99999999999,0,0)"])
def test_without_a_thread_the_stop_is_at_the_line(stops, thread):
    output = debug_with(stops, "Wrong.Triple", triple(thread=thread))
    assert stop_of(output)[:2] == ("(0,0,0)(0,0,0)", STORE)
    assert "the first thread to come to the line" in output and "in focus" not in output


def test_without_a_line_the_stop_is_at_the_entry(stops):
    output = debug_with(stops, "Wrong.Triple", triple(file=None, line=None))
    assert stop_of(output)[:2] == ("(0,0,0)(0,0,0)", ENTRY)
    assert "expected 27, got 28" in output and "in focus" not in output


def test_the_line_of_the_launch_is_no_place_in_the_kernel(stops):
    line = line_of("stop_standin.cpp", "// the launch")
    output = debug_with(stops, "Wrong.Triple", triple(line=line))
    assert stop_of(output)[1] == ENTRY and "no device code on that line" in output


def test_an_unexplained_result_is_explained_first(stops):
    del stops.env["STANDIN"]
    output = debug_with(stops, "Wrong.Triple", script="frame\n")
    assert re.search("stopped in launch 2 .*wrong-value.*\n.*element 9 ", output)


def test_a_thread_that_is_too_far_gives_way_to_another(stops):
    stops.env["SUBJECT_MORE_BLOCKS"] = "1000000"
    output = debug_with(stops, "Wrong.Triple", triple(block="(999999,0,0)"), WAIT_SECONDS=1)
    focus, line, _ = stop_of(output)
    assert line == STORE and not focus.startswith("(999999")
    assert "was not reached in 1 s" in output and "in focus" not in output


def test_a_thread_that_never_stores_gives_way_to_another(stops):
    output = debug_with(stops, "Wrong.Triple", triple(block="(3,0,0)"))
    assert stop_of(output)[:2] == ("(0,0,0)(0,0,0)", STORE)
    assert "did not catch block (3,0,0) thread (1,0,0) at the store; either" in output
    assert output.count("searching once more") == 1 and "in focus" not in output


def test_a_thread_that_the_debugger_misses_once_is_sought_again(stops):
    marker = stops.tmp / "miss the thread"
    marker.touch()
    output = debug_with(stops, "Wrong.Triple", triple(), env={"STANDIN_MISSES_ONCE": marker})
    assert stop_of(output)[:2] == ("(2,0,0)(1,0,0)", STORE)
    assert output.count("searching once more") == 1 and "is in focus" in output


def test_a_line_that_never_runs_gives_way_to_the_entry(stops):
    line = line_of("stop_standin.cpp", "// never reached")
    output = debug_with(stops, "Wrong.Triple", triple(line=line))
    assert stop_of(output)[1] == ENTRY
    assert "caught no thread at the store" in output and "in focus" not in output


@pytest.mark.parametrize("offset", [0, 2**63, 2**64 - 1])
def test_an_offset_that_has_left_its_line_is_not_used(stops, offset):
    output = debug_with(stops, "Wrong.Triple", triple(code_offset=offset))
    assert stop_of(output)[:2] == ("(2,0,0)(1,0,0)", STORE)
    assert "may have been rebuilt" in output and "comes to the line" in output


@pytest.mark.parametrize(
    "change", [{"kernel": "other(int*)"}, {"launch": 9}], ids=["name", "launch"]
)
def test_a_finding_about_another_kernel_is_not_used(stops, change):
    del stops.env["STANDIN"]
    output = debug_with(stops, "Wrong.Triple", triple(**change), script="frame\n")
    assert re.search("stopped in launch 3 .*the last launch before the failure", output)
    assert "the finding wrong-value is not used" in output


@pytest.mark.parametrize(
    "file",
    ['a"\nshell touch ran\n.cpp', "$(touch ran)`touch ran`{0}%s.cpp", "absent file.cpp", "/"],
)
def test_a_file_name_stays_text(stops, file):
    output = debug_with(stops, "Wrong.Triple", triple(file=file, message=file, code_offset=0))
    assert stop_of(output)[1] == ENTRY and not (stops.tmp / "ran").exists()
    assert "no device code on that line" in output


def test_the_earlier_of_two_findings_wins(stops):
    nan = finding(rule="first-nan", launch=3, file="stop_standin.cpp", line=1)
    assert stop_of(debug_with(stops, "Wrong.Triple", nan, triple()))[1] == STORE
    del stops.env["STANDIN"]
    output = debug_with(stops, "Wrong.Triple", triple(), nan | {"launch": 1}, script="frame\n")
    assert re.search("stopped in launch 1 .*first-nan", output) and "breakpoint on" not in output


@pytest.mark.parametrize("profile", ["off", "on"])
@pytest.mark.parametrize("debug", ["break", "wait"])
def test_every_stop_shows_the_arguments(stops, debug, profile):
    del stops.env["STANDIN"]
    settings = {"DEBUG_SCRIPT": stops.script("frame\n"), "WAIT_SECONDS": 0.1, "REPLAYS": 0}
    env = {"SUBJECT_GOES_ON": 1}
    output = stops.run("Wrong.Triple", code=1, env=env, DEBUG=debug, PROFILE=profile, **settings)
    assert re.search(
        r"(stopped in|paused before) launch 4 .*\n.* arguments:\n.* = allocation 1 \(64 bytes\)",
        output,
    )


def test_an_ide_is_told_the_line_and_the_thread(stops):
    output = debug_with(stops, "Wrong.Triple", triple(), code=None, DEBUG="wait", WAIT_SECONDS=0.1)
    assert f"stop_standin.cpp:{STORE} for block (2,0,0) thread (1,0,0)" in output


def test_a_debugger_that_is_ended_has_missed_nothing(stops):
    stops.env["SUBJECT_MORE_BLOCKS"] = "1000000"
    far = triple(block="(999999,0,0)")
    output = debug_with(stops, "Wrong.Triple", far, code=1, WAIT_SECONDS=100, REPLAY_SECONDS=5)
    assert output.count("cuda-gdb was ended after") == 1 and "did not catch" not in output


def test_prompt_at_the_store(stops):
    debug_with(stops, "Wrong.Triple", triple(block="(3,0,0)"))
    with Terminal(stops) as terminal:
        terminal.type([stops.tool, "debug", "Wrong.Triple"])
        terminal.expect(r"did not catch .* at the store.*first thread to come to the line.*gdb\)$")
        terminal.type("print i + 100")
        terminal.expect(r"\$\d+ = 100")
        terminal.type("quit")
        terminal.expect(r"shell>$")


def test_helper_kernels_are_passed_over(stops):
    del stops.env["STANDIN"]
    settings = {"DEBUG_SCRIPT": stops.script("frame\n"), "REPLAYS": 0}
    env = {"SUBJECT_GOES_ON": 1}
    assert "stopped in launch 4 " in stops.run("Wrong.Triple", code=1, env=env, **settings)
    shutil.rmtree(stops.results)
    output = stops.run("Wrong.Triple", code=1, env=env, HELPER_KERNELS="fill, cl*r", **settings)
    assert "stopped in launch 2 of Wrong.Triple, triple" in output and "attaching" not in output
    # The result remembers the list. The finding does not fit, so it cannot be what chooses.
    output = debug_with(stops, "Wrong.Triple", triple(launch=9), script="frame\n", env=env)
    assert re.search("stopped in launch 2 .*only helper kernels follow", output)


# A real GPU.


def store_offset(program, kernel):
    """The offset of the kernel's last store. The program holds code for each architecture."""
    text = subprocess.check_output([cuda_tool("cuobjdump"), "-sass", program], text=True)
    code = [part for part in text.split("Function : ") if kernel in part.split("\n")[0]]
    stores = [re.findall(r"/\*([0-9a-f]{4})\*/ +(?:@\S+ )?(?:STG?|REDG?)\.", part) for part in code]
    if len({tuple(offsets) for offsets in stores}) != 1:
        pytest.skip("the program is built for several architectures")
    return int(stores[0][-1], 16) if stores[0] else None


KERNELS = {
    "triple": ("triple_kernel(int*, int)", "stop_cases.cu", "triple's store"),
    "stride": ("stride_kernel(int*, int, int)", "stop_cases.cu", "stride's store"),
    "inlining": ("void inlining_kernel<int>(int*, int)", "stop_cases.cuh", "the inlined store"),
    "atomic": ("atomic_kernel(int*, int)", "stop_cases.cu", "atomic's store"),
    "long": ("long_kernel(int*, int)", "stop_cases.cu", "long's store"),
}


def gpu_finding(gpu, kernel, program="gpu_stops", **members):
    gpu.program = gpu.subject(program)
    name, file, marker = KERNELS[kernel]
    offset = store_offset(gpu.program, f"{kernel}_kernel")
    place = {"kernel": name, "file": file, "line": line_of(file, marker), "code_offset": offset}
    return finding(**place | members)


@pytest.mark.parametrize(
    "case, kernel, block, thread, program",
    [
        ("InASmallGrid", "triple", "(4,0,0)", "(7,0,0)", "gpu_stops"),
        # Each stop of a full GPU takes cuda-gdb about a second, and longer beside other tests.
        pytest.param(
            "InALargeGrid", "triple", "(3000,0,0)", "(7,0,0)", "gpu_stops", marks=pytest.mark.alone
        ),
        ("InAnInlinedFunction", "inlining", "(3,2,0)", "(1,5,0)", "gpu_stops"),
        # This search takes the most steps, and cuda-gdb can stall in any of them on a shared GPU.
        pytest.param(
            "AfterLongWork", "long", "(60,0,0)", "(99,0,0)", "gpu_stops", marks=pytest.mark.alone
        ),
        ("InAGraph", "inlining", "(5,0,0)", "(33,0,0)", "gpu_stops"),
        ("InASmallGrid", "triple", "(4,0,0)", "(7,0,0)", "gpu_stops_unoptimised"),
        ("InAnInlinedFunction", "inlining", "(3,2,0)", "(1,5,0)", "gpu_stops_unoptimised"),
    ],
    ids=["small", "large", "inlined", "long", "graph", "small-G", "called-G"],
)
def test_gpu_thread_is_in_focus_at_its_store(gpu, case, kernel, block, thread, program):
    wrong = gpu_finding(gpu, kernel, program, block=block, thread=thread)
    output = debug_with(gpu, f"Wrong.{case}", wrong, WAIT_SECONDS=60)
    focus, line, offset = stop_of(output)
    assert (focus, line) == (block + thread, wrong["line"])
    assert offset == wrong.get("code_offset", offset)
    assert f"block {block} thread {thread} is in focus" in output and "rebuilt" not in output


def test_gpu_unedited_test_stops_at_its_explanation(gpu):
    gpu.program = gpu.subject("gpu_stops")
    output = gpu.run("Wrong.InASmallGrid", code=1, DEBUG_SCRIPT=gpu.script(WHERE))
    assert stop_of(output)[:2] == ("(4,0,0)(7,0,0)", line_of("stop_cases.cu", "triple's store"))
    assert "element 1031" in output and "comes to the store" in output
    assert re.search(r"^\[gpuharness] .*(wrong|argument 2).* = 1031$", output, re.M)


def test_gpu_grid_stride_loop_stops_in_the_threads_first_round(gpu):
    program = "gpu_stops_unoptimised"
    wrong = gpu_finding(gpu, "stride", program, block="(9,0,0)", thread="(70,0,0)")
    output = debug_with(gpu, "Wrong.InAGridStrideLoop", wrong, script=WHERE + "print i\n")
    assert stop_of(output)[:2] == ("(9,0,0)(70,0,0)", wrong["line"])
    assert f"= {9 * 128 + 70}\n" in output and "the first time that it comes" in output


# docs/debugging.md gives the limit of such a grid on a shared GPU.
@pytest.mark.alone
def test_gpu_huge_grid_stops_at_the_store_in_another_thread(gpu):
    wrong = gpu_finding(gpu, "triple", block="(1999000,0,0)", thread="(7,0,0)")
    output = debug_with(gpu, "Wrong.InAHugeGrid", wrong, WAIT_SECONDS=2)
    assert stop_of(output)[1:] == (wrong["line"], wrong["code_offset"])
    assert "was not reached in 2 s" in output and "is in focus" not in output


def test_gpu_atomic_stops_in_the_toolkits_header(gpu):
    wrong = gpu_finding(gpu, "atomic")
    output = debug_with(gpu, "Wrong.InAnAtomic", wrong)
    assert stop_of(output)[2] == wrong["code_offset"]
    assert "the first thread to come to the store" in output


def test_gpu_rebuilt_program_stops_at_the_line(gpu):
    wrong = gpu_finding(gpu, "stride", block="(9,0,0)", thread="(70,0,0)", code_offset=16)
    output = debug_with(gpu, "Wrong.InAGridStrideLoop", wrong)
    assert stop_of(output)[:2] == ("(9,0,0)(70,0,0)", wrong["line"])
    assert "may have been rebuilt" in output
