"""The summary after ctest, what counts as current, merging, and the files for CI."""
import json
import re
import shutil
import xml.etree.ElementTree as ET

import pytest

from support import SOURCE, Terminal, cuda_tool, notices

MARKUP = '<img src=x onerror="alert(1)"> | `a` ]]> </script> @you *b* \x01'


def junit_cases(machine, *folders):
    machine.call([machine.tool, "report", *folders, "--junit", "out/junit.xml"])
    return list(ET.parse(machine.tmp / "out/junit.xml").iter("testcase"))


def reported(machine, *folders):
    return sorted(case.get("name") for case in junit_cases(machine, *folders))


def test_summary_follows_ctest(machine):
    build = machine.ctest_folder(["Counted.ThreeWaited", "Fails.ThenLaunches", "Counted.Skipped"])
    output = machine.call(["ctest", "--test-dir", build, "-j2"], PROFILE="on", code=8)
    summary = "\n".join(notices(output))
    assert "3 cases: 1 failed, 1 passed, 1 skipped; GPU busy" in summary
    assert re.search(
        r"Fails.ThenLaunches failed\n.*portable_cases.cpp:\d+: .*on purpose <&>", summary
    )
    assert re.search(r"slowest +[\d.]+ [nu]s  (Fails|Counted)", summary)
    assert summary.endswith(f"report: {machine.results}/report.html")
    assert "Counted.ThreeWaited" in (machine.results / "report.html").read_text()

    output = machine.call(["ctest", "--test-dir", build, "-R", "Three"], PROFILE="on")
    assert "1 case: 1 passed" in output and "Fails" not in output
    assert "Fails.Then" not in (machine.results / "report.html").read_text()
    assert reported(machine) == ["Counted.ThreeWaited"]


def test_summary_names_faults_hunger_and_gaps(gpu):
    build = gpu.ctest_folder(["Faults.LastStore", "Cuda.Everything", "Storm.Launches"])
    options = {"env": {"SUBJECT_STORM": 200}, "PROFILE": "on", "MAX_EVENTS": 100}
    output = gpu.call(["ctest", "--test-dir", build], code=8, **options)
    # The CUDA driver gives either error for this stray store, from one process to the next.
    error = "(ILLEGAL_ADDRESS|INVALID_ADDRESS_SPACE)"
    assert re.search(error + r" in last_store_kernel\(int\*\) at fault_cases.cu:\d+", output)
    assert re.search(r"hungriest +1.50 MiB  Cuda.Everything", output)
    assert re.search("incomplete capture of Storm.Launches: .*GPUHARNESS_MAX_EVENTS", output)
    (excerpt,) = gpu.attempt("Faults.LastStore")["sources"]
    assert any("last_store_kernel" in line for line in excerpt["lines"])


def test_summary_is_silent_when_no_test_is_profiled(standin):
    ctest = ["ctest", "--test-dir", standin.ctest_folder(["Counted.ThreeWaited"])]
    assert notices(standin.call(ctest, PROFILE="on"))
    assert not notices(standin.call(ctest))
    assert not notices(standin.call(ctest, HANG_SECONDS=30))
    assert not notices(standin.call([*ctest, "-N"], PROFILE="on"))
    assert not notices(standin.call([*ctest, "-R", "Nothing"], PROFILE="on"))
    assert json.loads(standin.call([*ctest, "--show-only=json-v1"], PROFILE="on"))["tests"]


@pytest.mark.parametrize("name", ["CTestCustom.cmake", "CTestCustom.ctest"])
def test_own_ctest_custom_is_kept(standin, name):
    own = (
        'set(CTEST_CUSTOM_POST_TEST "echo their step")\nset(CTEST_CUSTOM_TESTS_IGNORE Counted.None)'
    )
    (standin.tmp / "own").write_text(own)
    for _ in range(3):
        more = f'configure_file("{standin.tmp}/own" {name} COPYONLY)'
        build = standin.ctest_folder(["Counted.ThreeWaited", "Counted.None"], more=more)
    output = standin.call(["ctest", "--test-dir", build], PROFILE="on")
    assert output.count("their step") == 1 and output.count("1 case: 1 passed") == 1
    assert (build / "CTestCustom.cmake").read_text().count("summary.cmake") == 1


def test_runs_by_hand_add_up_and_outdate_their_own_command(standin):
    standin.profile("Many.*", env={"SUBJECT_MANY": 3})
    standin.profile("Counted.None")
    standin.profile("Many.*", env={"SUBJECT_MANY": 1})
    cases = junit_cases(standin)
    assert [case.get("name") for case in cases] == ["Counted.None", "Many.Case0"]
    assert [len(case.findall(".//*[@name='gpuharness_earlier_run']")) for case in cases] == [1, 0]
    assert "3 attempts of older runs are left out" in standin.call([standin.tool, "report"])
    standin.profile("Counted.Skipped", JOB="nightly")
    standin.profile("Counted.ThreeWaited", JOB="nightly")
    assert reported(standin) == ["Counted.Skipped", "Counted.ThreeWaited"]


def test_old_runs_are_deleted(standin):
    standin.profile("Counted.None")
    mine = standin.attempt("Counted.None").folder.with_name("my notes")
    mine.mkdir()
    for _ in range(4):
        standin.profile("Counted.None", "--gtest_repeat=3", KEEP_RUNS=2)
    assert len(standin.attempts()) == 6 and mine.exists()


def test_repeated_set_up_is_pruned_by_the_run_and_not_by_the_round(standin):
    for _ in range(3):
        standin.run("FailedSetUp.Only", "--gtest_repeat=4", code=1, PROFILE="on", KEEP_RUNS=2)
    assert len(standin.attempts("FailedSetUp (set-up)", file="setup.json")) == 8


def test_disk_use_is_bounded(standin):
    def megabytes():
        return sum(path.stat().st_size for path in standin.results.rglob("*")) / 2**20

    storm = {"env": {"SUBJECT_STORM": 1000}, "KEEP_RUNS": "off", "KEEP_MB": 2}
    for _ in range(6):
        standin.profile("Storm.*", **storm)
    assert 1 < megabytes() < 2 and standin.attempts()[-1].timed_kernels() == 1000
    output = standin.profile("Storm.*:Fails.Then*", "--gtest_repeat=8", code=1, **storm)
    assert megabytes() < 2 and "traces of passing cases to stay within" in output
    assert len(standin.attempts("Storm.Launches")) == 8
    assert all(attempt["trace"] for attempt in standin.attempts("Fails.ThenLaunches"))


def test_folders_and_shards_merge(standin):
    for index in range(2):
        shard = {"GTEST_TOTAL_SHARDS": 2, "GTEST_SHARD_INDEX": index, "SUBJECT_MANY": 3}
        standin.profile("Many.*", env=shard)
        standin.profile("Many.*", env=shard, DIR=f"ci/[job {index}]/gpuharness-results")
    assert reported(standin) == ["Many.Case0", "Many.Case1", "Many.Case2"]
    merged = ["Many.Case0 ([job 0])", "Many.Case1 ([job 1])", "Many.Case2 ([job 0])"]
    assert reported(standin, "ci/[job 0]", "ci/[job 1]", "ci/[job 1]/") == merged
    assert reported(standin, "ci") == merged


@pytest.mark.parametrize(
    "rank, size", [("PMI_RANK", "PMI_SIZE"), ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS")]
)
def test_ranks_keep_their_own_results(standin, rank, size):
    for ranks in (4, 3):
        for index in range(ranks):
            standin.profile("Counted.None", env={rank: index, size: ranks}, KEEP_RUNS=1)
    assert reported(standin) == [f"Counted.None (rank {index})" for index in range(3)]


def test_junit(standin):
    flag = {"SUBJECT_FLAG": standin.tmp / "flag"}
    standin.profile(
        "Counted.Three*:Counted.Skipped:Fails.Only*", "--gtest_repeat=2", env=flag, code=1
    )
    cases = {case.get("name"): case for case in junit_cases(standin)}
    suite = ET.parse(standin.tmp / "out/junit.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    failure = cases["Fails.OnlyTheFirstTime"].find("failure")
    assert failure.get("type") == "failed in 1 of 2 attempts" and "Expected: true" in failure.text
    passed = cases["Counted.ThreeWaited"]
    assert passed.find(".//*[@name='gpuharness_kernels']").get("value") == "3"
    files = re.findall(r"\[\[ATTACHMENT\|(.*)\]\]", passed.find("system-out").text)
    assert len(files) == 2 and all(f[0] != "/" and (standin.tmp / f).is_file() for f in files)


def test_markup_stays_text(standin):
    markdown_it = pytest.importorskip("markdown_it")
    (standin.tmp / "names").write_text(MARKUP + "\n")
    standin.profile("Odd.*", env={"SUBJECT_NAMES": standin.tmp / "names"}, code=1)
    shown = "Odd." + MARKUP.replace("\x01", "\\x01")
    assert reported(standin) == [shown]
    standin.call([standin.tool, "report", "--markdown", "summary.md"])
    html = markdown_it.MarkdownIt().enable("table").render((standin.tmp / "summary.md").read_text())
    page = ET.fromstring(f"<body>{html}</body>")
    assert page.find(".//td/code").text == shown and page.find(".//img") is None
    assert page.findall("p")[1].find("code").text == shown
    assert "Failed" in page.find("pre/code").text


def test_bad_files_are_named_and_the_rest_is_reported(standin):
    standin.profile("Many.*", env={"SUBJECT_MANY": 10})
    results = [attempt.folder / "result.json" for attempt in standin.attempts()]
    traces = [path.with_name("trace.json") for path in results]
    results[0].write_text(results[0].read_text()[:200])
    results[1].write_text('{"hello": 1}')
    results[2].write_text(results[2].read_text().replace('"format": 1', '"format": 9'))
    results[3].write_text("[" * 100_000)
    results[4].write_text(results[4].read_text().replace('"trace.json"', '"../../secret"'))
    results[5].unlink()
    traces[6].write_text(traces[6].read_text()[:-40])
    traces[7].unlink()
    traces[7].symlink_to(traces[9])
    traces[8].write_text("Some other program's output, of some length.\n")
    output = standin.call([standin.tool, "report", standin.results, "--html", "r.html"])
    causes = ["parse error", "not a gpuharness file", "newer gpuharness", "levels deep"]
    causes += [
        "not in its own folder",
        "no result.json",
        "cut short",
        "not a plain file",
        "not a gpuharness trace",
    ]
    for path, cause in zip(results, causes):
        assert re.search(f"{path.parent.name}.*{cause}", output), cause
    assert "4 cases: 4 passed" in output
    assert "newer gpuharness" in (standin.tmp / "r.html").read_text()


def test_kernels_without_times_do_not_count_as_no_time(standin):
    faults = SOURCE / "tests/samples/format-1-fault-marks"
    output = standin.call([standin.tool, "show", "Faults.LastStore", "--dir", faults])
    assert "3 kernels" in output and "GPU busy for an unknown time" in output


def test_wrong_arguments(standin):
    (standin.tmp / "empty").mkdir()
    samples = SOURCE / "examples/recording"
    for arguments, message in [
        (["nowhere"], "nowhere is not a folder"),
        (["empty"], "there is no result in empty"),
        ([samples, "--htm", "x"], "no option --htm"),
        ([samples, "--html", "empty"], "cannot write empty"),
        ([samples, "--html", "same", "--junit", "./same"], "is named for two reports"),
    ]:
        assert message in standin.call([standin.tool, "report", *arguments], code=2)


def test_traces_of_failures_get_into_the_page_first(standin):
    standin.profile("Storm.*:Fails.Then*", env={"SUBJECT_STORM": 60_000}, code=1)
    output = standin.call([standin.tool, "report", "--html", "r.html", "--max-mb", 1])
    assert "1 trace did not fit" in output
    index = re.search('id="index">(.*)</script>', (standin.tmp / "r.html").read_text())[1]
    kept = {c["name"]: bool(c["attempts"][0]["trace"]) for c in json.loads(index)["cases"]}
    assert kept == {"Fails.ThenLaunches": True, "Storm.Launches": False}


def test_long_work_shows_progress_on_a_terminal(standin):
    cuda_tool("tmux")
    standin.profile("Storm.*", env={"SUBJECT_STORM": 60_000})
    folder = standin.attempt("Storm.Launches").folder
    for copy in range(30):
        shutil.copytree(folder, f"{folder}{copy}")
    command = [standin.tool, "report", "--html", standin.tmp / "r.html"]
    with Terminal(standin) as terminal:
        terminal.control("pipe-pane", f"cat > {standin.tmp}/raw")
        terminal.type(command)
        terminal.expect("report: ")
        assert "packing traces" not in terminal.screen()
    assert re.search(r"packing traces: \d+ of \d+", (standin.tmp / "raw").read_text())
    assert "packing" not in standin.call(command)
