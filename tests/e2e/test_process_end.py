"""However a process ends, every selected case is run or is reported as not run."""
import ctypes.util
import re
import signal
import xml.etree.ElementTree as xml

import pytest

from support import SHORT_DEADLINE, cuda_tool, notices, verdicts

AROUND = "Before.Passes:Ending.*:After.Passes"


@pytest.fixture
def host(standin):
    standin.program = standin.subject("process_cases")
    return standin


def end(machine, how, place, *arguments, cases=AROUND, batch=True, env=None, **options):
    env = {"SUBJECT_END": how, "SUBJECT_END_IN": place} | (env or {})
    options |= {"INTERNAL_BATCH": "on"} if batch else {"PROFILE": "on"}
    return machine.run(cases, *arguments, env=env, **options)


def statuses(machine, file="result.json"):
    return {attempt["name"]: attempt["status"] for attempt in machine.attempts(file=file)}


def all_passed_but(**others):
    names = ["Before.Passes", "Ending.First", "Ending.Second", "After.Passes"]
    return {name: others.get(name.removeprefix("Ending."), "passed") for name in names}


def junit_problems(machine):
    machine.call([machine.tool, "report", "--junit", "junit.xml"])
    cases = xml.parse(machine.tmp / "junit.xml").iter("testcase")
    return {
        case.get("name"): part.get("message")
        for case in cases
        for part in case
        if part.tag in ("failure", "error")
    }


@pytest.mark.parametrize("how, place", [("exit 0", "case"), ("_exit 0", "tear-down")])
def test_exit_with_0_passes_and_hides_no_later_failure(host, how, place):
    output = end(host, how, place)
    assert statuses(host) == all_passed_but() and "[  PASSED  ] 4 tests." in output
    assert ("Ending.First counts as passed" in output) == (place == "case")
    end(host, how, place, cases="Ending.*:After.Fails", code=1)
    assert statuses(host)["After.Fails"] == "failed"


def test_exit_with_0_in_the_last_case_hides_no_earlier_failure(host):
    end(host, "_exit 0", "case", cases="Before.Throws:Ending.First", code=1)


@pytest.mark.parametrize("place, status", [("case", "passed"), ("set-up", "skipped")])
def test_lone_case_that_exits_with_0_is_left_at_that(host, place, status):
    output = end(host, "exit 0", place, cases="Ending.First")
    assert statuses(host) == {"Ending.First": status}
    assert "fresh process" not in output and "[  SKIPPED ]" not in output


def test_exit_with_the_skip_code_is_a_skip(host):
    end(host, "exit 77", "case", cases="Ending.First", code=77, INTERNAL_SKIP_CODE=77)
    assert statuses(host) == {"Ending.First": "skipped"} and junit_problems(host) == {}


@pytest.mark.parametrize(
    "how",
    ["raise 15", "raise 2", "raise 1", "raise 13", "raise 9", "group 15"],
    ids=["term", "int", "hup", "pipe", "kill", "group"],
)
def test_signal_that_a_case_raises_is_a_crash(host, how):
    end(host, how, "case", code=1)
    assert statuses(host) == all_passed_but(First="crashed")


@pytest.mark.parametrize("how", ["exit 0", "exit 3", "raise 6"])
def test_cases_of_a_suite_whose_set_up_ends_the_process(host, how):
    output = end(host, how, "set-up", code=1)
    assert statuses(host) == all_passed_but(First="failed", Second="failed")
    assert re.search(r"2 cases were not run: .* set-up of Ending\n.*First\n.*Second", output)
    assert "was not run" in junit_problems(host)["Ending.Second"]
    assert "2 FAILED TESTS" in output


def test_only_a_lone_case_passes_on_the_crash_of_its_set_up(host):
    end(host, "raise 6", "set-up", cases="Ending.*:After.Passes", code=1)
    end(host, "raise 6", "set-up", cases="Ending.First", code=-signal.SIGABRT)


@pytest.mark.parametrize("batch, code, status", [(True, 1, "failed"), (False, 0, "skipped")])
def test_global_set_up_that_exits_with_0_fails_only_a_batch(host, batch, code, status):
    assert "4 cases were not run" in end(host, "exit 0", "global set-up", batch=batch, code=code)
    assert list(statuses(host).values()) == [status] * 4


@pytest.mark.parametrize("how, code, status", [("exit 0", 0, "skipped"), ("exit 3", 3, "failed")])
def test_batch_that_ends_before_its_framework_begins(host, how, code, status):
    end(host, how, "start", cases="Before.Passes:After.Passes", code=code)
    assert statuses(host) == {"Before.Passes": status, "After.Passes": status}


def test_global_set_up_that_skips_fails_nothing(host):
    end(host, "", "global skip")
    assert list(statuses(host).values()) == ["skipped"] * 4


def test_cases_after_fail_fast_are_skipped(host):
    end(host, "raise 11", "case", "--gtest_fail_fast", cases="Ending.*", code=1)
    assert statuses(host) == {"Ending.First": "crashed", "Ending.Second": "skipped"}


def test_signal_to_the_supervisor_ends_the_run_and_names_the_rest(host):
    with host.start([host.program, "--gtest_filter=Waits.*"], INTERNAL_BATCH="on") as run:
        next(line for line in run.stdout if "waiting" in line)
        run.terminate()
        assert "1 case was not run: the run was asked to end" in run.stdout.read()
    assert run.returncode == -signal.SIGTERM
    assert statuses(host) == {"Waits.ForASignal": "crashed", "Waits.NoMore": "failed"}


def test_closed_output_pipe_ends_the_run(host):
    with host.start([host.program, "--gtest_filter=*.Passes"], PROFILE="on") as run:
        run.stdout.close()
    assert run.returncode == -signal.SIGPIPE


def test_only_rank_of_an_mpi_job_is_not_resumed(host):
    env = {"LD_PRELOAD": host.subject("libmpi_symbol.so"), "PMI_RANK": 0, "PMI_SIZE": 1}
    output = end(host, "exit 0", "case", env=env, code=1)
    assert "fresh process" not in output and "2 cases were not run" in output


@pytest.mark.parametrize("how, code", [("_exit 1", 1), ("raise 6", -signal.SIGABRT)])
def test_failing_exit_after_the_last_case_is_in_the_results(host, how, code):
    end(host, how, "exit", code=code)
    assert statuses(host) == all_passed_but()
    ((name, message),) = junit_problems(host).items()
    assert name == "Before.Passes..After.Passes (exit)" and "no case's result explains" in message


def test_exit_handler_cannot_make_a_failed_batch_pass(host):
    assert "the batch fails" in end(host, "_exit 0", "exit", cases="After.*", code=1)
    assert "the batch fails" not in end(host, "_exit 0", "exit")
    # Elsewhere the program's own exit code stands, as it does without gpuharness.
    end(host, "_exit 0", "exit", cases="After.*", batch=False)


def test_tear_down_that_an_exit_leaves_undone_is_named(host):
    notice = "the tear-down was not run for the cases before Ending.First"
    assert notice in end(host, "exit 0", "case")
    assert "tear-down was not run" not in end(host, "exit 0", "case", cases="Ending.*")


def limited_to(size):
    return ["prlimit", f"--fsize={size}"]


def test_cases_are_judged_and_resumed_without_a_journal(host):
    output = end(host, "", "nowhere", under=limited_to(8192))
    assert statuses(host) == all_passed_but() and "not run" not in output
    assert not any(attempt["capture"]["complete"] for attempt in host.attempts())
    end(host, "raise 6", "case", cases="Ending.*:After.*", under=limited_to(8192), code=1)
    latest = statuses(host)
    assert (latest["Ending.First"], latest["After.Fails"]) == ("crashed", "failed")


@pytest.mark.parametrize("size", [0, 8192])
def test_exit_with_0_hides_no_failure_without_a_journal(host, size):
    full = {"under": limited_to(size)}
    output = end(host, "_exit 0", "case", cases="Ending.*:After.Fails", code=1, **full)
    assert verdicts(output)[-1] == ("FAILED", "After.Fails")
    end(host, "_exit 0", "last case", cases="Ending.*:Last.*", **full)
    failing = {"SUBJECT_TEAR_DOWN": "fails"}
    end(host, "_exit 0", "last case", cases="Ending.*:Last.*", env=failing, code=1, **full)


@pytest.mark.short_deadline
def test_hang_is_ended_without_a_journal(host):
    end(
        host,
        "",
        "nowhere",
        cases="Waits.*",
        under=limited_to(8192),
        code=1,
        HANG_SECONDS=SHORT_DEADLINE,
    )
    assert statuses(host) == {"Waits.ForASignal": "hung", "Waits.NoMore": "passed"}


def test_report_that_is_too_large_to_write_fails_no_ctest(host):
    ctest = ["ctest", "--test-dir", host.ctest_folder(["After.Passes"])]
    host.call([*limited_to(8192), *ctest], PROFILE="on")


def test_missing_driver_is_not_reported_in_the_loaders_words(host):
    output = host.profile("After.Passes", env={"LD_LIBRARY_PATH": None})
    assert "No such file" not in output
    assert ctypes.util.find_library("cuda") or "libcuda.so.1 could not be loaded" in output


def test_cases_that_a_stray_setting_leaves_out_get_a_notice(host):
    (notice,) = notices(host.run("After.*", CASE="Before.Passes"))
    assert "GPUHARNESS_CASE is set" in notice
    assert notices(host.run("After.Passes", CASE="After.Passes")) == []


def test_exit_code_of_a_failed_case_gets_no_second_result(host):
    output = end(host, "", "nowhere", cases="After.*", code=1)
    assert list(junit_problems(host)) == ["After.Fails"] and "explains" not in output


def test_failure_without_a_file_is_recalled(host):
    output = end(host, "raise 6", "case", cases="Before.Throws:Ending.*", code=1)
    assert "2 FAILED TESTS" in output


def test_closed_and_reused_descriptors_stay_the_programs(host):
    output = host.profile(
        "Descriptors.Reused*:Descriptors.Socket*:Many.*", env={"SUBJECT_MANY": 150}, limit=30
    )
    assert notices(output) == [] and len(verdicts(output)) == len(host.attempts()) == 153
    host.profile("Descriptors.ReusedForAFile:Many.*", env={"SUBJECT_MANY": 150})
    assert (host.tmp / "own-file").read_bytes() == b"mine"


@pytest.mark.short_deadline
def test_hang_has_its_stack_after_descriptors_were_closed(host):
    host.run("Descriptors.ClosedBeforeAHang", code=1, HANG_SECONDS=SHORT_DEADLINE, REPLAYS=0)
    assert host.attempt("Descriptors.ClosedBeforeAHang")["fault"]["host_call"] == "sleep"


def test_closed_standard_streams_stay_closed_and_receive_no_file(host):
    closed = ["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"]
    host.profile("Before.Throws:Descriptors.OutputIsClosed", under=closed, code=1)
    assert statuses(host) == {"Before.Throws": "failed", "Descriptors.OutputIsClosed": "passed"}
    assert all(attempt["capture"]["complete"] for attempt in host.attempts())


def test_daemon_that_has_ended_is_reaped(host):
    host.profile("Daemon.*")


def test_measurement_tags_are_only_for_a_dashboard(host):
    ctest = ["ctest", "--test-dir", host.ctest_folder(["After.Fails"]), "--output-on-failure"]
    output = host.call(ctest, code=8, PROFILE="on")
    assert "on purpose" in output and "<CTestMeasurement" not in output
    host.call([*ctest, "-T", "Test"], code=8, PROFILE="on")
    (dashboard,) = host.tmp.glob("project/build/Testing/*/Test.xml")
    assert xml.parse(dashboard).find(".//NamedMeasurement[@name='kernels']") is not None


def valgrind(*options):
    return [cuda_tool("valgrind"), "-q", "--error-exitcode=9", "--read-inline-info=no", *options]


def test_cases_stay_under_valgrind(host):
    output = host.profile("Memory.*", under=valgrind(), code=9)
    assert "Invalid read" in output and "runs under Valgrind" in notices(output)[0]
    output = host.run("Memory.*", under=[host.tool, "run", "--", *valgrind()], code=9)
    assert "Invalid read" in output
    assert statuses(host, "setup.json") == {"Memory.ReadPastItsEnd (exit)": "failed"}


def test_valgrind_finds_nothing_with_the_harness_off(host):
    options = ["--leak-check=full", "--show-leak-kinds=all", "--errors-for-leak-kinds=all"]
    assert notices(host.run("After.Passes", under=valgrind(*options))) == []


def test_batch_without_a_supervisor_fails_if_it_exits_early(host):
    output = end(host, "exit 0", "case", env={"NSYS_PROFILING_SESSION_ID": 1}, code=1)
    assert "cases have failed or were not run" in output


@pytest.mark.parametrize("ptracer, sequence", [("anyone", "-1"), ("init", r"1 \d+ 1")])
def test_programs_own_ptracer_outlasts_a_debugger_stop(standin, ptracer, sequence):
    env = {"LD_PRELOAD": standin.subject("libptracer_witness.so"), "SUBJECT_PTRACER": ptracer}
    settings = {"DEBUG_SCRIPT": standin.script(), "CUDA_GDB": "/bin/false"}
    output = standin.run("Ptracer.*", code=1, env=env, **settings)
    named = re.findall(r"^ptracer (\S+)$", output, re.M)
    # A replay for the debugger may follow, in which the case names its ptracer again.
    assert re.match(sequence + "( |$)", " ".join(named)) and "0" not in named
