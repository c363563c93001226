"""One suite of 40 cases in each framework, attached and not."""
import shutil
import sys
from xml.etree import ElementTree

import pytest

from support import SOURCE

KINDS = ["gtest_prebuilt", "gtest_attached", "catch2_prebuilt", "catch2_attached", "pytest"]


class Suite:
    """The case with the number N launches N kernels. `third` is the trouble in the third."""

    def __init__(self, machine, kind):
        self.machine = machine
        self.framework = kind.split("_")[0]
        prefix = "gpu" if machine.real else "standin"
        self.launcher = [machine.tool, "run", "--cases", "--"]
        self.program = [machine.subject(f"{prefix}_{kind}")]
        if kind == "pytest":
            shutil.copytree(
                SOURCE / "tests/subjects/pytest_suites", machine.tmp, dirs_exist_ok=True
            )
            machine.env["SUBJECT_LIBRARY"] = machine.subject(f"lib{prefix}_for_python.so")
            machine.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
            self.pytest = [sys.executable, "-m", "pytest"]
            self.program = [*self.pytest, "test_forty.py"]
        elif not self.program[0].exists():
            pytest.skip("Catch2 3 is not installed")
        elif kind.endswith("attached"):
            self.launcher = []
            machine.env["GPUHARNESS_PROFILE"] = "on"

    def name(self, number):
        forms = {
            "gtest": "All/Forty.Case/{}",
            "catch2": "case {}",
            "pytest": "test_forty.py::test_case[{}]",
        }
        return forms[self.framework].format(number)

    def run(self, *arguments, third="", **options):
        command = [*self.launcher, *self.program, *arguments]
        return self.machine.call(command, env={"SUBJECT_THIRD": third}, **options)

    def run_file(self, *arguments, **options):
        """Runs other files of tests/subjects/pytest_suites."""
        return self.machine.call([*self.launcher, *self.pytest, *arguments], **options)

    def junit_options(self):
        return {
            "gtest": ["--gtest_output=xml:own.xml"],
            "catch2": ["-r", "junit::out=own.xml", "-r", "console"],
            "pytest": ["--junitxml=own.xml"],
        }[self.framework]

    def junit(self):
        """The outcome of each case in the framework's own report, in the report's order."""
        cases = ElementTree.parse(self.machine.tmp / "own.xml").iter("testcase")
        kinds = "failure", "error", "skipped"
        return [
            (case.get("name"), next((each.tag for each in case if each.tag in kinds), "passed"))
            for case in cases
        ]

    def statuses(self):
        return {attempt["name"]: attempt["status"] for attempt in self.machine.attempts()}

    def not_passed(self):
        """After checking that each case has one result."""
        assert sorted(each["name"] for each in self.machine.attempts()) == sorted(
            map(self.name, range(1, 41))
        )
        return {name: status for name, status in self.statuses().items() if status != "passed"}
