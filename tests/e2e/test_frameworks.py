"""What GoogleTest, Catch2 and pytest suites all get, attached or not."""
import pytest

from any_suite import KINDS, Suite
from support import SHORT_DEADLINE, SOURCE, cuda_tool, found, line_of

every_kind = pytest.mark.parametrize("kind", KINDS)
not_attached = pytest.mark.parametrize("kind", [kind for kind in KINDS if "attached" not in kind])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.one_queue
def test_a_silent_fault_fails_its_own_case_alone(machine, kind):
    suite = Suite(machine, kind)
    suite.run(*suite.junit_options(), third="fault", code=1)
    assert suite.not_passed() == {suite.name(3): "failed"}
    assert [outcome for _, outcome in suite.junit()] == ["passed"] * 2 + ["failure"] + [
        "passed"
    ] * 37
    assert "fault_kernel" in (machine.tmp / "own.xml").read_text()
    for number in 1, 2, 4, 40:
        assert machine.attempt(suite.name(number)).timed_kernels() == number
    fault = machine.attempt(suite.name(3))["fault"]
    assert (fault["kernel"], fault["launch"]) == ("fault_kernel(int*)", 4)
    if machine.real:
        assert fault["line"] == line_of("device_cuda.cu", "void fault_kernel")


@every_kind
def test_a_crash_is_resumed(standin, kind):
    suite = Suite(standin, kind)
    suite.run(*suite.junit_options(), third="abort", code=1)
    assert suite.not_passed() == {suite.name(3): "crashed"}
    assert [outcome == "passed" for _, outcome in suite.junit()].count(True) == 39


@every_kind
def test_a_failed_assertion_keeps_the_exit_code_and_can_be_rerun(standin, kind):
    suite = Suite(standin, kind)
    suite.run(third="assert", code=1)
    assert suite.not_passed() == {suite.name(3): "failed"}
    attempt = standin.attempt(suite.name(3))
    (failure,) = attempt["failures"]
    assert failure["line"] > 0 and failure["launches_before"] == 3
    path = {"PATH": f"{standin.tool.parent}:{standin.env['PATH']}"}
    standin.call(["sh", "-c", attempt["rerun"]], env=path)
    assert [each["name"] for each in standin.attempts()][40:] == [suite.name(3)]


@every_kind
def test_a_finding_fails_its_case_in_the_frameworks_own_report(standin, kind):
    suite = Suite(standin, kind)
    options = {"SHAKE": "streams", "RULES": "all=off,refused-launch=fail"}
    output = suite.run(*suite.junit_options(), third="refused", code=1, **options)
    assert suite.not_passed() == {suite.name(3): "failed"} and "fresh process" not in output
    assert [outcome for _, outcome in suite.junit()].count("failure") == 1
    assert "[refused-launch]" in (standin.tmp / "own.xml").read_text()


@not_attached
@pytest.mark.short_deadline
def test_a_hang_is_ended(standin, kind):
    suite = Suite(standin, kind)
    suite.run(third="sleep", code=1, HANG_SECONDS=SHORT_DEADLINE)
    assert suite.not_passed() == {suite.name(3): "hung"}
    if kind == "pytest":
        fault = standin.attempt(suite.name(3))["fault"]
        assert fault["line"] == line_of("pytest_suites/test_forty.py", "the launching line")


@not_attached
@pytest.mark.debugger
def test_the_debugger_stops_in_a_kernel_of_the_case(machine, kind):
    suite = Suite(machine, kind)
    assert "40 passed" in suite.run() and (machine.results / "report.html").exists()
    command = [machine.tool, "debug", suite.name(7), "--launch", 2, "--script", machine.script()]
    output = machine.call(command)
    assert "stopped in launch 2" in output and "value=7" in output


@not_attached
def test_below_a_launcher_the_cases_are_one_run(standin, kind):
    suite = Suite(standin, kind)
    suite.launcher += ["sh", "-c", 'PYTHONPATH=/nowhere "$@"; true', "sh"]
    assert "39 passed" in suite.run(third="fault")
    assert suite.not_passed() == {suite.name(3): "failed"}


@not_attached
def test_a_listing_is_left_as_it_is(standin, kind):
    suite = Suite(standin, kind)
    option = {"gtest": "--gtest_list_tests", "catch2": "--list-tests", "pytest": "--markers"}[
        suite.framework
    ]
    assert suite.run(option) == standin.call([*suite.program, option]) and not standin.attempts()


def values_case(gpu, framework, case, **options):
    suite = Suite(gpu, "pytest" if framework == "pytest" else f"{framework}_prebuilt")
    if framework == "pytest":
        suite.run_file(f"test_values.py::test_{case.lower()}", **options)
    else:
        suite.program = [gpu.subject(f"values_{framework}")]
        suite.run(("--gtest_filter=" if framework == "gtest" else "") + f"Values.{case}", **options)
    return gpu.attempts()[-1]


@pytest.mark.parametrize("framework", ["gtest", "catch2", "pytest"])
@pytest.mark.one_queue
def test_a_wrong_value_is_explained_without_a_rebuild(gpu, framework):
    (finding,) = found(values_case(gpu, framework, "Wrong", code=1, limit=150), "wrong-value")
    assert (finding["element"], finding["line"]) == (
        1031,
        line_of("any_suite_values.cu", "the wrong store"),
    )


@pytest.mark.parametrize("framework", ["gtest", "catch2", "pytest"])
@pytest.mark.one_queue
def test_shaking_finds_an_overrun_without_a_rebuild(gpu, framework):
    assert values_case(gpu, framework, "Overrun")["status"] == "passed"
    attempt = values_case(gpu, framework, "Overrun", code=None, limit=150, SHAKE="bounds")
    assert attempt["fault"]["line"] == line_of("any_suite_values.cu", "the wrong store")


@not_attached
def test_a_shaken_run_is_resumed_and_its_replay_does_not_lose_the_adapter(standin, kind):
    suite = Suite(standin, kind)
    assert "ld.so" not in suite.run(third="fault", code=1, SHAKE="streams")
    assert standin.attempt(suite.name(3))["fault"]["kernel"] == "fault_kernel(int*)"


def test_any_other_program_is_one_case_with_a_notice(standin):
    program = standin.subject("standin_unattached")
    output = standin.call([standin.tool, "run", "--cases", "--", program, "mark"])
    assert "counts as one case" in output
    assert standin.kernel_counts() == {"standin_unattached mark": 1}
    output = standin.call([standin.tool, "run", "--cases", "--", "true"])
    assert "ran no cases of GoogleTest, Catch2 3 or pytest and was not seen to start CUDA" in output


@pytest.mark.parametrize("kind", ["gtest_prebuilt", "gtest_stripped"])
def test_googletests_repeats_and_shuffle_survive_a_resume(standin, kind):
    suite = Suite(standin, kind)
    flags = ["--gtest_repeat=3", "--gtest_shuffle", "--gtest_filter=*/?"]
    suite.run(*flags, third="fault", code=1, REPLAYS="off")
    names = [attempt["name"] for attempt in standin.attempts()]
    assert sorted(names) == sorted([suite.name(number) for number in range(1, 10)] * 3)
    assert [each["name"] for each in standin.attempts() if each["status"] != "passed"] == [
        suite.name(3)
    ] * 3


def test_a_stripped_googletest_program_is_blamed_and_stops_when_asked(standin):
    suite = Suite(standin, "gtest_stripped")
    suite.run("--gtest_fail_fast", third="fault", code=1)
    assert standin.attempt(suite.name(3))["fault"]["kernel"] == "fault_kernel(int*)"
    assert list(suite.statuses().values()).count("skipped") == 37


@pytest.mark.parametrize("kind", ["catch2_prebuilt", "catch2_attached"])
def test_catch2s_sections_generators_and_tags(standin, kind):
    suite = Suite(standin, kind)
    summary = suite.run("[extra]", third="abort", code=1).split("test cases:")[-1]
    assert suite.statuses() == {
        "sections, and [generators]": "passed",
        "twin [.][a][extra]": "passed",
        "twin [.][b][extra]": "skipped",
        "may fail": "passed",
        "ends in trouble": "crashed",
    }
    assert standin.attempt("sections, and [generators]").timed_kernels() == 6
    assert (
        summary.split("\n")[0].split()
        == "5 | 2 passed | 1 failed | 1 skipped | 1 failed as expected".split()
    )
    assert "3 passed" in summary.split("\n")[1]


@pytest.mark.parametrize("kind", ["catch2_prebuilt", "catch2_attached"])
def test_catch2s_tags_excuse_no_failure_after_a_resume(standin, kind):
    suite = Suite(standin, kind)
    output = suite.run("[tagged]", code=1)
    assert "test cases: 2 | 2 failed" in output and "as expected" not in output
    assert "[!shouldfail]" in standin.attempt("should fail")["failures"][0]["message"]
    assert "no case's result" not in suite.run("[b]", code=4)


def test_catch2s_report_on_standard_output_stays_clean(standin):
    suite = Suite(standin, "catch2_prebuilt")
    suite.launcher[:0] = ["sh", "-c", '"$@" > own.xml', "sh"]
    assert "case 3 failed" in suite.run("-r", "junit", third="assert", code=1)
    assert len(suite.junit()) == 40


def test_a_stripped_catch2_program_is_one_case_and_is_told_why(standin):
    suite = Suite(standin, "catch2_prebuilt")
    standin.call(["strip", "-o", "stripped", *suite.program])
    suite.program = ["./stripped"]
    assert "as after stripping" in suite.run()
    assert standin.kernel_counts() == {"stripped": 820}


@pytest.mark.parametrize("framework", ["gtest", "catch2", "pytest"])
@pytest.mark.one_queue
def test_the_sanitizer_checks_each_case_without_a_rebuild(gpu, framework):
    cuda_tool("compute-sanitizer")
    attempt = values_case(gpu, framework, "Overrun", code=None, limit=150, SANITIZE="memcheck")
    (finding,) = found(attempt, "out-of-bounds")
    assert attempt["status"] == "failed"
    assert finding["line"] == line_of("any_suite_values.cu", "the wrong store")


def test_the_manuals_adapter_blames_and_resumes(standin):
    adapter = (SOURCE / "docs/other-runners.md").read_text().split("```c\n")[1].split("```")[0]
    cases = "".join(f"int case{n}(void) {{ return numbered_case({n}); }}\n" for n in range(1, 6))
    table = ", ".join(f'{{"case {n}", case{n}}}' for n in range(1, 6))
    (standin.tmp / "runner.c").write_text(
        f"{adapter}_Bool numbered_case(int);\n{cases}"
        f"int main(void) {{ struct test all[] = {{{table}}}; return run_tests(all, 5); }}\n"
    )
    (library,) = standin.build.glob("lib*/libgpuharness.so")
    flags = ["-std=c99", "-Wall", "-Wpedantic", "-Werror", f"-I{SOURCE}/listeners/include"]
    device = standin.subject("libstandin_for_python.so")
    standin.call(["gcc", *flags, "runner.c", device, library, f"-Wl,-rpath,{library.parent}"])
    standin.call(["./a.out"], env={"SUBJECT_THIRD": "fault"}, code=1, PROFILE="on")
    assert [each["status"] for each in standin.attempts()] == ["passed"] * 2 + ["failed"] + [
        "passed"
    ] * 2
    assert standin.attempt("case 3")["fault"]["kernel"] == "fault_kernel(int*)"
