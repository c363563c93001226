"""The reports after ctest agree with CTest's own verdicts, and a rerun finds CTest's failures."""
import pytest

from scripted import Build, cases_in, write_project

FOUR = {f"S.{name}": "pass" for name in "abcd"}


def build_of(machine, top, cases=FOUR, version="oldest"):
    write_project(machine, cases, top)
    return Build(machine, version=version)


def later(tests, properties):
    return f"\nin_ctest([[set_tests_properties({tests} PROPERTIES {properties})]])\n"


def test_a_rerun_finds_the_failure_whatever_has_changed(standin):
    build = build_of(standin, "discover(2)", FOUR | {"S.d": "fail"})
    both, apart = ["S.c", "S.d"], {"BATCH": "off"}
    for first, settings, second, bodies in [
        ([], {}, {"env": {"GTEST_FAIL_FAST": 1}}, both),
        (["--timeout", "30"], {}, {"HANG_SECONDS": "off"}, both),
        ([], apart, {}, ["S.d"]),
        # The pattern makes the batch take the name of its first case.
        (["-R", "^S.[cd]$"], {}, apart, both),
    ]:
        build.ctest(*first, **settings)
        run = build.ctest("--rerun-failed", *first, **second)
        assert (run.code, run.bodies) == (8, bodies)


def test_a_rerun_counts_the_tests_that_ctest_discovers_itself(standin):
    other = "in_ctest([[discover_tests(COMMAND echo DISCOVERY_ARGS one DISCOVERY_MATCH one "
    other += "TEST_NAME other TEST_ARGS two)]])\n"
    build = build_of(standin, other + "discover(2)", FOUR | {"S.d": "fail"}, "newest")
    assert "other" in build.ctest().entries
    assert list(build.ctest("--rerun-failed", BATCH="off").entries) == ["S.c", "S.d"]


@pytest.mark.parametrize("version", ["oldest", "newest"])
def test_the_reports_have_the_verdicts_of_ctest(standin, version):
    cases = {"S.said": "say", "S.meant": "fail", "S.unmeant": "pass", "S.forgiven": "fail"}
    cases |= dict.fromkeys(["S.file", "S.folder", "S.blocked", "S.fine"], "pass")
    top = "discover(9)\nadd_test(NAME other COMMAND false)"
    top += "\nset_tests_properties(other PROPERTIES FIXTURES_SETUP f)"
    top += later("S.said", "FAIL_REGULAR_EXPRESSION magic")
    top += later("S.meant S.unmeant", "WILL_FAIL ON")
    top += later("S.forgiven", "PASS_REGULAR_EXPRESSION purpose")
    top += later("S.file", "REQUIRED_FILES missing")
    top += later("S.folder", "WORKING_DIRECTORY /missing")
    top += later("S.blocked", "FIXTURES_REQUIRED f")
    build = build_of(standin, top, cases, version)
    failed = dict.fromkeys(["S.said", "S.unmeant", "S.file", "S.folder", "S.blocked"], "failed")

    run = build.ctest()
    assert run.cases == failed | {"S.fine": "passed"}
    assert "6 cases: 5 failed, 1 passed" in run.output
    assert run.output.count("CTest did not run this test") == 3
    assert "with profiling off: S.forgiven and 1 more" in run.output
    assert "but failed by CTest: other" in run.output

    run = build.ctest(PROFILE="on")
    assert run.cases == failed | {"S.fine": "passed", "S.meant": "passed", "S.forgiven": "failed"}
    assert "as WILL_FAIL asks: S.meant" in run.output
    assert "although a case failed: S.forgiven" in run.output

    # CTest leaves the log of the last failures in place.
    assert build.ctest("-R", "fine").cases == {"S.fine": "passed"}


def test_later_commands_of_a_job_keep_the_verdicts_of_ctest(standin):
    top = "discover(9)" + later("S.a", "FAIL_REGULAR_EXPRESSION magic")
    top += later("S.b", "WILL_FAIL ON") + later("S.c", "REQUIRED_FILES missing")
    build = build_of(standin, top, FOUR | {"S.a": "say", "S.b": "fail"})
    expected = {"S.a": "failed", "S.b": "passed", "S.c": "failed", "S.d": "passed"}
    for job in range(3):
        build.ctest("-E", "S.d", PROFILE="on", JOB=job, KEEP_RUNS=2)
        assert build.ctest("-R", "S.d", PROFILE="on", JOB=job).cases == expected
    assert "as WILL_FAIL asks: S.b" in standin.call([standin.tool, "report", "--junit", "j.xml"])
    assert cases_in(standin.tmp / "j.xml") == expected
    assert [attempt["status"] for attempt in standin.attempts("S.a")] == ["passed"] * 2
    assert [attempt["status"] for attempt in standin.attempts("S.c")] == ["failed"] * 2
    assert standin.attempts("S.c")[0]["rerun"] == ""
    assert "no recorded command" in standin.call([standin.tool, "triage", "S.c"], code=2)


@pytest.mark.parametrize("xml", [False, True])
def test_a_lone_crash_starts_a_second_process_only_for_a_report_file(standin, xml):
    top = "discover(1 XML_OUTPUT_DIR xml)" if xml else "discover(1)"
    run = build_of(standin, top, {"S.a": "signal:6"}).ctest("-V", PROFILE="on", BATCH="off")
    assert (run.code, run.cases) == (8, {"S.a": "failed"}) and "aborted" in run.output
    assert run.output.count("Global test environment set-up") == 1 + xml
    assert len(list(standin.tmp.rglob("xml/*.xml"))) == xml


def test_no_report_outlives_its_run(standin):
    build = build_of(standin, "discover(9)", FOUR | {"S.b": "needs_colour"})
    page = standin.results / "report.html"
    assert build.ctest(env={"COLOUR": "blue"}).code == 0
    build.listing()
    assert page.exists()
    assert build.ctest(BATCH="off").code == 8 and not page.exists()
    assert build.ctest("--repeat", "until-pass:2").cases == {"S.b": "failed"}
    page.write_text("mine")
    build.ctest(BATCH="off")
    assert page.read_text() == "mine"


def test_a_test_that_ends_before_its_program_starts_is_named(standin):
    top = 'discover(9)\nadd_test(NAME "ear;ly" COMMAND sh -c [[kill -SEGV $$]] ${PROGRAM})'
    run = build_of(standin, top).ctest()
    assert run.cases == dict.fromkeys(FOUR, "passed") | {"ear;ly": "failed"}


def test_a_case_of_two_tests_is_not_flaky(standin):
    top = "discover(9 TEST_PREFIX red.)\n"
    top += "discover(9 TEST_PREFIX blue. PROPERTIES ENVIRONMENT COLOUR=blue)"
    run = build_of(standin, top, {"S.a": "needs_colour"}).ctest()
    assert run.cases == {"S.a (red.S.a)": "failed", "S.a (blue.S.a)": "passed"}
