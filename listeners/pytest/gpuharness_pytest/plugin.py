"""Makes each test a case. Its fixtures are its set-up and tear-down."""
from __future__ import annotations

import json
import os
from collections import Counter
from typing import Any, Generator

import pytest

from . import library, workers
from .hooks import hook

Wrapper = Generator[None, Any, None]

# The property in which a case's reports wait for a process that resumes the run.
_REPORTS = "reports"

_EARLIER = pytest.StashKey[library.Earlier]()
_NAME = pytest.StashKey[str]()  # Only a test that is collected a second time has one.


def _name(item: pytest.Item) -> str:
    return item.stash.get(_NAME, item.nodeid)


def _fail(report: pytest.TestReport, message: str) -> None:
    if report.failed:
        report.sections.append(("gpuharness", message))
    else:
        report.outcome, report.longrepr = "failed", message
        vars(report).pop("wasxfail", None)


def _passing_report(name: str, location: Any, when: Any) -> pytest.TestReport:
    return pytest.TestReport(name, location, {}, "passed", None, when)


class Cases:
    def __init__(self, config: pytest.Config, harness: library.Harness) -> None:
        self._config = config
        self._harness = harness
        self._is_worker = hasattr(config, "workerinput")
        self._reports: list[pytest.TestReport] = []
        self._in_suite = self._in_case = self._in_body = False

    @hook(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._harness.begin_iteration()
        if self._is_worker:
            return  # It learns one at a time which tests are its own.
        wanted, recalled = [], []
        seen: Counter[str] = Counter()
        for item in session.items:
            seen[item.nodeid] += 1
            if seen[item.nodeid] > 1:
                item.stash[_NAME] = f"{item.nodeid} ({seen[item.nodeid]})"
            if self._harness.wants_case(_name(item)):
                wanted.append(item)
            elif earlier := self._harness.earlier_result(_name(item)):
                item.stash[_EARLIER] = earlier
                recalled.append(item)
        # pytest keeps the fixtures that the next item needs, so that item must really run.
        session.items[:] = recalled + wanted
        # pytest would empty the folder of --basetemp, which holds the files of the earlier tests.
        temporary: Any = getattr(self._config, "_tmp_path_factory", None)
        if recalled and (given := getattr(temporary, "_given_basetemp", None)) and given.is_dir():
            temporary._given_basetemp = given / f"after-{len(recalled)}-tests"

    @hook(tryfirst=True)
    def pytest_runtest_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> bool | None:
        if earlier := item.stash.get(_EARLIER, None):
            item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
            for report in self._recall(item, earlier):
                item.ihook.pytest_runtest_logreport(report=report)
            item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
            return True
        if not self._is_worker:
            return None
        # Some of xdist's schedulers hand out again the test in which a worker has ended.
        if not workers.is_lost(self._config, item.nodeid) and self._harness.wants_case(item.nodeid):
            return None
        item.session._setupstate.teardown_exact(nextitem)
        return True

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Wrapper:
        self._reports, self._in_suite = [], True
        self._harness.begin_suite(_name(item))
        yield

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Wrapper:
        if self._harness.is_replay():
            os.write(2, b"\n")  # The message of a device assert must begin its own line.
        self._begin_case(item)
        self._in_body = True
        yield
        self._in_body = False

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Wrapper:
        outcome = yield
        if outcome.excinfo:
            return
        report = outcome.get_result()
        if report.when == "setup" and not report.passed:
            self._begin_case(item)
        if report.failed:
            self._note_failure(item, report)
        # The report of a subtest comes while the body is still running.
        if self._in_case and not self._in_body:
            self._end_case(item, report)
        if report.when == "teardown":
            self._end_suite()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reports.append(report)

    @hook(hookwrapper=True)
    def pytest_runtestloop(self) -> Wrapper:
        yield
        if self._in_case:  # The test has called pytest.exit, or was interrupted.
            self._harness.end_case(library.SKIPPED, [])
        self._end_suite()
        if (outside := self._harness.earlier_result("")) and outside.failures:
            name = "(outside the tests)"
            report = _passing_report(name, (name, None, name), "teardown")
            _fail(report, outside.failures)
            self._config.hook.pytest_runtest_logreport(report=report)

    def _begin_case(self, item: pytest.Item) -> None:
        self._in_case = True
        file, line, _ = item.reportinfo()
        self._harness.begin_case(_name(item), str(file), 0 if line is None else line + 1)

    def _end_suite(self) -> None:
        if self._in_suite:
            self._harness.end_suite()
        self._in_suite = False

    def _note_failure(self, item: pytest.Item, report: pytest.TestReport) -> None:
        if crash := getattr(report.longrepr, "reprcrash", None):
            self._harness.note_failure(crash.path, crash.lineno, crash.message)
        else:
            self._harness.note_failure(str(item.path), 0, report.longreprtext)

    def _end_case(self, item: pytest.Item, report: pytest.TestReport) -> None:
        self._in_case = False
        reports = [*self._reports, report]
        status = library.SKIPPED if report.skipped else library.PASSED
        if any(each.failed for each in reports):
            status = library.FAILED
        serialise = self._config.hook.pytest_report_to_serializable
        kept = json.dumps(
            [serialise(config=self._config, report=each) for each in reports], default=str
        )
        message, totals = self._harness.end_case(status, [_REPORTS, kept])
        item.user_properties.extend(totals.items())
        if message:
            _fail(report, message)

    def _recall(self, item: pytest.Item, earlier: library.Earlier) -> list[pytest.TestReport]:
        """Gives the reports of a test that an earlier process has run, or has died in."""
        totals = dict(earlier.properties)
        restore = self._config.hook.pytest_report_from_serializable
        reports = [
            restore(config=self._config, data=data)
            for data in json.loads(totals.pop(_REPORTS, "[]"))
        ] or [_passing_report(item.nodeid, item.location, when) for when in ("setup", "call")]
        for report in reports:
            # JSON has turned these tuples into lists.
            report.location = tuple(report.location)
            if isinstance(report.longrepr, list):
                report.longrepr = tuple(report.longrepr)
        if earlier.failures:
            _fail(reports[-1], earlier.failures)
        elif reports[-1].passed and (failed := sum(report.failed for report in reports)):
            _fail(reports[-1], f"{failed} of its subtests failed")
        elif earlier.skips:
            reports[-1].outcome = "skipped"
            reports[-1].longrepr = (str(item.path), 0, earlier.skips)
        teardown = _passing_report(item.nodeid, item.location, "teardown")
        teardown.user_properties = [*reports[-1].user_properties, *totals.items()]
        if earlier.tear_down_failures:
            _fail(teardown, earlier.tear_down_failures)
        return [*reports, teardown]
