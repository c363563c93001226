"""Projects around tests/subjects/scripted_cases.cpp, which cost a configure but no compiling."""
import json
import os
import re
import shutil
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import SOURCE

# The subject is built already, so it stands in for the project's program and is attached as it is.
TOP = """cmake_minimum_required(VERSION 3.25)
project(scripted NONE)
enable_testing()
add_executable(subject IMPORTED)
set_property(TARGET subject PROPERTY IMPORTED_LOCATION "${{PROGRAM}}")
if(TOOL)
  include("{source}/cmake/gpuharness_commands.cmake")
  add_executable(gpuharness::cli IMPORTED)
  set_property(TARGET gpuharness::cli PROPERTY IMPORTED_LOCATION "${{TOOL}}")
  function(_gpuharness_attach)
    if(NOT TARGET attached)
      add_custom_target(attached)
      _gpuharness_register_with_ctest(subject "")
    endif()
  endfunction()
  macro(discover size)
    gpuharness_discover_tests(subject BATCH ${{size}} DISCOVERY_TIMEOUT 60 ${{ARGN}})
  endmacro()
else()
  include(GoogleTest)
  macro(discover size)
    gtest_discover_tests(subject DISCOVERY_TIMEOUT 60 ${{ARGN}})
  endmacro()
endif()
set(CMAKE_GTEST_DISCOVER_TESTS_DISCOVERY_MODE PRE_TEST)
# Makes ctest run `code` after the tests that the current folder has discovered so far.
function(in_ctest code)
  string(MD5 name "${{code}}")
  file(WRITE "${{CMAKE_CURRENT_BINARY_DIR}}/${{name}}.cmake" "${{code}}")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES
    "${{CMAKE_CURRENT_BINARY_DIR}}/${{name}}.cmake")
endfunction()
"""

ENTRY = re.compile(r" #\d+: (\S+) \.*[ *]*(Not Run \(Disabled\)|Not Run|\w+)")
# CTest has many ways to say that a test has failed, and a supervisor turns a timeout into one.
VERDICTS = {
    "Passed": "passed",
    "Skipped": "skipped",
    "Not Run": "not run",
    "Not Run (Disabled)": "disabled",
}


def cmake_folder(version):
    """Returns the folder with the cmake and ctest of the "oldest" or the "newest" version."""
    if version == "oldest":
        return Path(shutil.which("cmake")).parent
    folder = Path(os.environ.get("NEWEST_CMAKE_DIR", SOURCE / ".deps/cmake/bin"))
    if not (folder / "ctest").exists():
        pytest.skip("scripts/test installs the newest CMake, if there is a micromamba")
    return folder


@dataclass
class Run:
    """What one ctest command did."""

    code: int
    output: str
    bodies: list  # The cases whose bodies ran, in order.
    entries: dict  # CTest's last verdict on each of its entries.
    cases: dict  # The verdict on each case in gpuharness's JUnit file.

    def notices(self):
        before_tests = re.split(r"\n +Start +\d+: ", self.output)[0]
        return re.findall(r"^\[gpuharness\] (.*)", before_tests, re.M)


class Build:
    """A build tree of the project in the machine's folder, with gpuharness or without."""

    def __init__(self, machine, is_attached=True, version="oldest", program=None):
        self.machine = machine
        self.bin = cmake_folder(version)
        self.folder = machine.tmp / ("attached" if is_attached else "plain")
        self.program = program or machine.subject(f"scripted_{self.folder.name}")
        definitions = [f"-DPROGRAM={self.program}", f"-DTOOL={machine.tool if is_attached else ''}"]
        machine.call([self.bin / "cmake", "-GNinja", "-S.", "-B", self.folder, *definitions])

    def ctest(self, *arguments, **settings):
        log = self.machine.tmp / "bodies"
        log.write_text("")
        junit = self.machine.results / "junit.xml"
        junit.unlink(missing_ok=True)
        where = [] if "--preset" in arguments else ["--test-dir", self.folder]
        env = {"SCRIPTED_LOG": log, "SCRIPTED_BUILD": self.folder} | settings.pop("env", {})
        command = [self.bin / "ctest", *where, *arguments]
        with self.machine.start(command, env=env, **settings) as process:
            output = process.communicate()[0]
        print(*arguments, settings, output[-6000:], sep="\n")
        entries = {name: VERDICTS.get(word, "failed") for name, word in ENTRY.findall(output)}
        assert set(entries) == set(re.findall(r"Start +\d+: (\S+)", output))
        return Run(process.returncode, output, log.read_text().split(), entries, cases_in(junit))

    def listing(self, *arguments, **settings):
        """Returns the command and the properties of each entry, by its name."""
        output = self.ctest("--show-only=json-v1", *arguments, **settings).output
        return {
            test["name"]: {each["name"]: each["value"] for each in test["properties"]}
            | {"command": test.get("command")}
            for test in json.loads(output)["tests"]
        }


def cases_in(junit):
    verdicts = {}
    for case in ET.parse(junit).iter("testcase") if junit.exists() else []:
        parts = {part.tag for part in case}
        has_failed = parts & {"failure", "error"}
        verdict = "failed" if has_failed else "skipped" if "skipped" in parts else "passed"
        verdicts[case.get("name")] = verdict
    return verdicts


def write_project(machine, cases, top, folders=None, preset=None):
    """`cases` maps each name to its behaviour. `top`, and each text in `folders`, is CMake code."""
    machine.env["SCRIPTED_CASES"] = " ".join(f"{name}={how}" for name, how in cases.items())
    text = TOP.format(source=SOURCE) + top
    for name, code in (folders or {}).items():
        (machine.tmp / name).mkdir(exist_ok=True)
        (machine.tmp / name / "CMakeLists.txt").write_text(code)
        text += f"\nadd_subdirectory({name})\n"
    (machine.tmp / "CMakeLists.txt").write_text(text)
    if preset is not None:
        presets = {
            "version": 6,
            "configurePresets": [{"name": "tree", "binaryDir": "$env{SCRIPTED_BUILD}"}],
            "testPresets": [
                {"name": "base", "hidden": True, "configurePreset": "tree"} | preset,
                {"name": "ci", "inherits": "base"},
            ],
        }
        (machine.tmp / "CMakePresets.json").write_text(json.dumps(presets))
