"""What batches and the CTest hooks leave to CTest, and how they say so."""
import shutil

import pytest

from scripted import Build, write_project

FOUR = {f"S.{name}": "pass" for name in "abcd"}
HANG = "sleep:60000"


def build_of(machine, top, cases=FOUR, version="oldest", **more):
    write_project(machine, cases, top, **more)
    return Build(machine, version=version)


def later(tests, properties):
    return f"\nin_ctest([[set_tests_properties({tests} PROPERTIES {properties})]])\n"


def test_a_verdict_of_one_case_is_its_own(standin):
    top = "discover(9)" + later("S.b", "WILL_FAIL ON") + later("S.c", "SKIP_RETURN_CODE 3")
    build = build_of(standin, top, FOUR | {"S.b": "fail", "S.c": "exit:3"})
    run = build.ctest()
    assert run.entries == {"S.a..S.d": "passed", "S.b": "passed", "S.c": "skipped"}
    assert run.notices() == [
        "S.c runs outside batches because of the property SKIP_RETURN_CODE.",
        "S.b runs outside batches because of the property WILL_FAIL.",
    ]
    assert list(build.listing()) == list(run.entries)


def test_dependencies_hold_in_both_directions_from_any_folder(standin):
    other = "add_test(NAME {0} COMMAND sh -c [[sleep 0.3; echo {0} >>$SCRIPTED_LOG]])\n"
    below = other.format("before") + later("S.c", "DEPENDS before")
    top = other.format("after") + "set_tests_properties(after PROPERTIES DEPENDS S.a)\ndiscover(9)"
    run = build_of(standin, top, FOUR | {"S.a": "sleep:500"}, folders={"sub": below}).ctest("-j9")
    assert set(run.entries) == {"S.a", "S.b..S.d", "S.c", "before", "after"}
    order = run.bodies.index
    assert order("before") < order("S.c") and order("S.a") < order("after")
    assert run.notices() == [
        "S.a and 1 other case run outside batches because of the property DEPENDS."
    ]


def test_a_fixture_is_set_up_for_a_selected_batch(standin):
    top = "discover(9)" + later("S.d", "FIXTURES_SETUP f") + later("S.a S.b", "FIXTURES_REQUIRED f")
    assert build_of(standin, top).ctest("-R", "S.[ab]").bodies == ["S.d", "S.a", "S.b"]


def test_ignored_cases_do_not_run(standin):
    build = build_of(standin, "discover(9)")
    with open(build.folder / "CTestCustom.cmake", "a") as custom:
        custom.write("set(CTEST_CUSTOM_TESTS_IGNORE S.a S.c)\n")
        custom.write('list(APPEND CTEST_CUSTOM_PRE_TEST "sh -c \\"echo pre >>$SCRIPTED_LOG\\"")\n')
    run = build.ctest()
    assert (run.bodies, run.entries) == (["pre", "S.b", "S.d"], {"S.b..S.d": "passed"})


def test_other_options_run_every_case_apart(standin):
    build = build_of(standin, "discover(9)", FOUR | {"S.a": "flaky"}, version="newest")
    (standin.tmp / "names").write_text("S.b\nS.c\n")
    for arguments, bodies in [
        (["--repeat", "until-pass:2"], "aabcd"),
        (["--tests-from-file", standin.tmp / "names"], "bc"),
        (["--exclude-from-file", standin.tmp / "names"], "ad"),
        (["-R", "", "-E", "S.a"], "bcd"),
    ]:
        run = build.ctest(*arguments)
        assert run.bodies == [f"S.{name}" for name in bodies]
        (notice,) = run.notices()
        assert f"not in a batch, because of {arguments[0]}" in notice
        assert set(build.listing(*arguments)) == set(run.bodies)


def test_a_pattern_that_fits_a_batch_by_chance_selects_no_case(standin):
    build = build_of(standin, "discover(9)")
    assert build.ctest("-E", "a.*d").bodies == list(FOUR)
    assert build.ctest("-R", "a.*d").bodies == []


def test_a_preset_narrows_batches_and_times_each_case(standin):
    preset = {"filter": {"exclude": {"name": "a$"}}, "execution": {"timeout": 77}}
    build = build_of(standin, "discover(9)", preset=preset)
    assert build.ctest("--preset", "ci").entries == {"S.b..S.d": "passed"}
    (entry,) = build.listing("--preset", "ci").values()
    assert "GPUHARNESS_INTERNAL_CASE_TIMEOUT=77" in entry["ENVIRONMENT"]


def test_a_memory_checker_sees_each_case_apart(standin):
    # Valgrind itself would take seconds. This one passes over its options and runs the test.
    checker = standin.tmp / "valgrind"
    checker.write_text('#!/bin/sh\nwhile [ "${1#-}" != "$1" ]; do shift; done\nexec "$@"\n')
    checker.chmod(0o755)
    top = f'set(MEMORYCHECK_COMMAND "{checker}")\ninclude(CTest)\ndiscover(9)'
    build = build_of(standin, top, {"S.a": "pass", "S.b": "fail"})
    with open(build.folder / "CTestCustom.cmake", "a") as custom:
        custom.write("set(CTEST_CUSTOM_MEMCHECK_IGNORE S.b)\n")
    run = build.ctest("-T", "memcheck")
    assert (run.code, run.bodies) == (0, ["S.a"]) and "because of -T memcheck" in run.output


@pytest.mark.short_deadline
def test_a_short_timeout_applies_to_each_case(standin):
    cases = {f"S.c{number}": "sleep:700" for number in range(6)} | {"S.c3": HANG}
    run = build_of(standin, "discover(9 PROPERTIES TIMEOUT 3.3)", cases).ctest(REPLAYS="off")
    assert run.cases == dict.fromkeys(cases, "passed") | {"S.c3": "failed"}


def test_a_hang_is_no_expected_failure(standin):
    top = "discover(1 PROPERTIES TIMEOUT 1 WILL_FAIL ON)"
    build = build_of(standin, top, {"S.a": HANG})
    run = build.ctest(PROFILE="on")
    assert run.code == 8 and "***Timeout" in run.output and "WILL_FAIL" in run.notices()[0]
    assert build.listing(DEBUG="wait")["S.a"]["TIMEOUT"] == 1


def test_a_timeout_is_lifted_only_for_the_attached_program(standin):
    (standin.tmp / "bin").mkdir()
    program = shutil.copy(standin.subject("scripted_plain"), standin.tmp / "bin/tests")
    (standin.tmp / "link").symlink_to(program)
    ours = {"direct": program, "linked": standin.tmp / "link", "launched": f"env {program}"}
    ours["relative"] = "../bin/tests"
    others = {"script": "sh /src/tests/run.sh", "folder": "ls tests", "namesake": "/other/tests"}
    top = "_gpuharness_attach()\n"
    for name, command in (ours | others | {"own_settings": program}).items():
        top += f"add_test({name} {command})\nset_tests_properties({name} PROPERTIES TIMEOUT 5)\n"
    top += "set_tests_properties(own_settings PROPERTIES ENVIRONMENT GPUHARNESS_DEBUG=off)"
    write_project(standin, {}, top)
    listing = Build(standin, program=program).listing(DEBUG="wait")
    assert {name for name, test in listing.items() if test["TIMEOUT"] != 5} == set(ours)


def test_ctest_starts_in_a_folder_that_did_not_attach_the_program(standin):
    build = build_of(standin, "_gpuharness_attach()", folders={"sub": "discover(9)"})
    build.folder /= "sub"
    assert build.ctest().entries == {"S.a..S.d": "passed"}


def test_every_case_runs_if_the_survey_fails(standin):
    top = "discover(9)\nin_ctest([[if(DEFINED _gpuharness_survey_file)\nnot_a_command()\nendif()]])"
    run = build_of(standin, top).ctest()
    assert list(run.entries) == list(FOUR) and "a failure to list" in run.notices()[0]


def test_another_build_tree_keeps_its_tests_of_the_same_names(standin):
    attached = build_of(standin, "discover(9)")
    plain = Build(standin, is_attached=False)
    (standin.tmp / "CTestTestfile.cmake").write_text("subdirs(attached)\nsubdirs(plain)\n")
    plain.folder = attached.folder.parent
    assert plain.ctest().bodies == list(FOUR) * 2


@pytest.mark.parametrize("folder", ["programs", "commands"])
def test_a_configure_deletes_only_generated_files(standin, folder):
    generated = build_of(standin, "discover(9)").folder / "gpuharness-generated" / folder
    for name in ("stale.txt", "mine.md"):
        (generated / name).touch()
    assert Build(standin).ctest().entries == {"S.a..S.d": "passed"}
    assert (generated / "mine.md").exists() and not (generated / "stale.txt").exists()
