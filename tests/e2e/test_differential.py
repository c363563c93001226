"""Random projects under random ctest options do the same with gpuharness as without.

The tests that run, their verdicts and ctest's exit code are compared with those of plain
gtest_discover_tests. DIFFERENTIAL_SEEDS=N tries N seeds for each CMake. Every difference that is
meant is marked "On purpose" below.
"""
import os
import random
import shutil
import signal
from collections import Counter

import pytest

from scripted import Build, write_project

SEEDS = int(os.environ.get("DIFFERENTIAL_SEEDS", 32))
GROUPS = 8
SIGNALS = ["SEGV", "ABRT", "KILL", "TERM", "INT", "HUP", "PIPE", "QUIT", "USR1", "ALRM", "FPE"]
HANG = "sleep:60000"
# It is long enough for a case that does nothing, also on a busy machine.
TIMEOUT = 4
PROPERTIES = [
    "WILL_FAIL TRUE",
    "WILL_FAIL FALSE",
    "DISABLED TRUE",
    "PASS_REGULAR_EXPRESSION magic",
    "FAIL_REGULAR_EXPRESSION magic",
    "SKIP_REGULAR_EXPRESSION magic",
    "SKIP_RETURN_CODE 3",
    "SKIP_RETURN_CODE 1",
    "ENVIRONMENT COLOUR=blue",
    "ENVIRONMENT_MODIFICATION COLOUR=set:blue",
    "REQUIRED_FILES missing",
    "RUN_SERIAL TRUE",
    "RESOURCE_LOCK disk",
    "LABELS slow",
    "LABELS slow",
    "OF_A_LATER_CMAKE 1",
]


class Project:
    """A random project, with cases in up to three folders and a test of another program."""

    def __init__(self, rng):
        self.rng = rng
        self.behaviours = {}
        self.suites = {suite: self.make_suite(suite) for suite in "ABC"[: rng.randint(1, 3)]}
        self.cases = [case for cases in self.suites.values() for case in cases]
        self.code = {suite: self.discovery(suite) for suite in self.suites}
        self.code["A"] += self.other_test()
        for _ in range(rng.choice([0, 1, 2, 4])):
            self.set_somewhere(rng.choice([self.property, self.fixture, self.dependency])())
        if rng.random() < 0.12:
            case = rng.choice(self.cases)
            self.behaviours[case] = HANG
            hung = rng.choice([case, " ".join(self.suites[case[0]])])
            self.code[case[0]] += self.setting(hung, f"TIMEOUT {TIMEOUT}")
        self.ignored = self.some_cases() if rng.random() < 0.2 else []

    def make_suite(self, suite):
        rng = self.rng
        names = [f"{suite}.c{number}" for number in range(rng.randint(3, 6))]
        self.behaviours |= {name: self.behaviour() for name in names}
        if rng.random() < 0.1:
            self.behaviours[f"{suite}.DISABLED_off"] = "fail"
        if rng.random() < 0.15:
            # On purpose: a set-up that exits with 0 fails a batch, whose cases it keeps from
            # running. Plain CTest passes each of them.
            self.behaviours[f"{suite}.SetUp"] = self.ending().replace(":0", ":3")
        return names

    def ending(self):
        """Returns a behaviour that ends the process."""
        number = getattr(signal, "SIG" + self.rng.choice(SIGNALS)).value
        return self.rng.choice([f"signal:{number}"] * 3 + ["exit:0", "exit:3", "vanish:0"])

    def behaviour(self):
        others = ["fail", "skip", "say", "needs_colour", self.ending(), self.ending()]
        return self.rng.choice(["pass"] * 9 + others)

    def some_cases(self):
        return self.rng.sample(self.cases, self.rng.randint(1, 2))

    def discovery(self, suite):
        rng = self.rng
        launcher = rng.choice([""] * 8 + ["env COLOUR=blue"])
        more = rng.choice(
            [""] * 8
            + ["PROPERTIES LABELS slow", "PROPERTIES TIMEOUT 60", "EXTRA_ARGS --gtest_fail_fast"]
            + [f"PROPERTIES {rng.choice(PROPERTIES)}"]
        )
        return (
            f"set_property(TARGET subject PROPERTY CROSSCOMPILING_EMULATOR {launcher})\n"
            f"discover({rng.choice([2, 3, 100])} TEST_FILTER {suite}.* {more})\n"
        )

    def other_test(self):
        command = f"sh -c [[echo other >>$SCRIPTED_LOG; exit {self.rng.choice([0, 0, 0, 1])}]]"
        return f"add_test(NAME other COMMAND {command})\n"

    def setting(self, tests, properties):
        return f"in_ctest([[set_tests_properties({tests} PROPERTIES {properties})]])\n"

    def property(self):
        return self.setting(" ".join(self.some_cases()), self.rng.choice(PROPERTIES))

    def fixture(self):
        name = f"f{self.rng.randrange(10**6)}"
        # Every order that is asked for follows the list, so there can be no cycle.
        tests = [*self.cases, "other"]
        first, *users, last = sorted(self.rng.sample(tests, min(len(tests), 4)), key=tests.index)
        return (
            self.setting(first, f"FIXTURES_SETUP {name}")
            + self.setting(" ".join(users), f"FIXTURES_REQUIRED {name}")
            + self.setting(last, f"FIXTURES_CLEANUP {name}")
        )

    def dependency(self):
        tests = [*self.cases, "other"]
        first, then = sorted(self.rng.sample(tests, 2), key=tests.index)
        if then != "other":
            return self.setting(then, f"DEPENDS {first}")
        self.code["A"] += f"set_tests_properties(other PROPERTIES DEPENDS {first})\n"
        return ""

    def set_somewhere(self, code):
        """A call that comes before the test that it names has no effect, which must hold too."""
        last = list(self.code)[-1]
        suite = self.rng.choice([*self.code, last, last])
        is_early = self.rng.random() < 0.15
        self.code[suite] = code + self.code[suite] if is_early else self.code[suite] + code

    def pattern(self):
        one, two = self.rng.choices(self.cases, k=2)
        return self.rng.choice(
            [
                one,
                f"^{one}$",
                f"^({one}|{two})$",
                "c[02]",
                "c1$",
                "^[AC]",
                "c0.*c[1-4]",
                "",
                "c[^1]",
            ]
        )

    def options(self, folder, version):
        """Returns the arguments of ctest, and the preset that they may name."""
        rng = self.rng
        listed = folder / "listed"
        listed.write_text("\n".join(self.some_cases()) + "\n")
        understood = [
            ["-R", self.pattern()],
            ["-R", "c", "-E", self.pattern()],
            ["-E", self.pattern()],
            [rng.choice(["-L", "-LE", "-LE"]), "slow"],
            ["-j", "3"],
            ["--schedule-random"],
            ["--no-tests=error"],
            ["--timeout", "50"],
            ["-T", "Test"],
            ["-FA", "f"],
            ["--preset", "ci"],
        ]
        others = [
            ["-R", "", "-E", self.pattern()],
            [f"--exclude-regex={rng.choice(self.cases)}"],
            ["--repeat", rng.choice(["until-fail:2", "until-pass:2", "after-timeout:2"])],
            ["-I", "1,2", "-U", "ON", "-R", "c1"],
            ["--stop-on-failure"],
        ]
        if version == "newest":
            others += [["--tests-from-file", listed], ["--exclude-from-file", listed]]
        arguments = sum(rng.sample(understood, rng.choice([0, 1, 1, 2, 3])), [])
        if rng.random() < 0.2:
            arguments += rng.choice(others)
        if "--stop-on-failure" in arguments:
            arguments = ["--stop-on-failure"]  # Where it stops depends on the order of the tests.
        preset = rng.choice(
            [
                {"execution": {"jobs": 2}},
                {"execution": {"repeat": {"mode": "until-pass", "count": 2}}},
                {"filter": {"include": {"name": self.pattern()}}},
                {"filter": {"exclude": {"name": self.pattern(), "label": "slow"}}},
            ]
        )
        return arguments, preset


def batches_of(build, arguments):
    """Returns the cases of each batch, by its name."""
    if {"-T", "--preset"} <= set(arguments):
        return {}
    # Alone, a dashboard changes no batch. It would print more than the listing.
    listing = build.listing(*[word for word in arguments if word not in ("-T", "Test")])
    return {
        name: entry["command"][1].removeprefix("--gtest_filter=").split(":")
        for name, entry in listing.items()
        if "GPUHARNESS_INTERNAL_BATCH=1" in entry.get("ENVIRONMENT", [])
    }


def verdicts_of(run, batches):
    """On purpose: a batch is one entry, and gpuharness's JUnit file has its cases' verdicts."""
    verdicts = {}
    for name, verdict in run.entries.items():
        if name in batches and verdict != "not run":
            own = {case: run.cases.get(case) for case in batches[name]}
            assert (verdict == "failed") == ("failed" in own.values())
            verdicts |= own
        else:
            verdicts |= dict.fromkeys(batches.get(name, [name]), verdict)
    return verdicts


def compare(run, plain, project, batches):
    assert run.code == plain.code
    assert verdicts_of(run, batches) == plain.entries
    ran, expected = Counter(run.bodies), Counter(plain.bodies)
    for case in ran.keys() & expected.keys():
        # On purpose: a supervisor may replay a case that hangs, to find the cause.
        if project.behaviours.get(case) == HANG and case in run.cases:
            ran[case] = expected[case]
    assert ran == expected


def fresh(build):
    """CTest orders tests by what it remembers of earlier runs."""
    shutil.rmtree(build.folder / "Testing", ignore_errors=True)
    return build


def check_seed(machine, version, seed):
    rng = random.Random(f"{version} {seed}")
    project = Project(rng)
    arguments, preset = project.options(machine.tmp, version)
    top, *others = project.code.items()
    write_project(machine, project.behaviours, top[1], dict(others), preset)
    print(f"seed {seed}", machine.env["SCRIPTED_CASES"], *project.code.values(), preset, sep="\n")
    builds = plain, attached = [Build(machine, each, version) for each in (False, True)]
    for build in builds:
        with open(build.folder / "CTestCustom.cmake", "a") as custom:
            custom.write(f"set(CTEST_CUSTOM_TESTS_IGNORE {' '.join(project.ignored)})\n")

    expected = plain.ctest(*arguments)
    for batch, profile in [("off", "off"), ("off", "on"), ("on", rng.choice(["on", "off"]))]:
        batches = batches_of(attached, arguments) if batch == "on" and expected.entries else {}
        run = fresh(attached).ctest(*arguments, BATCH=batch, PROFILE=profile)
        compare(run, expected, project, batches)

    # Under -E, CTest itself gives its failures numbers that a run without -E does not have.
    excludes = any(str(word).startswith(("-E", "--exclude-r", "--preset")) for word in arguments)
    if "failed" in expected.entries.values() and not excludes and rng.random() < 0.5:
        check_rerun(plain, attached, rng)
    elif rng.random() < 0.3:
        check_shards(plain, attached)


def check_rerun(plain, attached, rng):
    more = rng.choice([[], ["--repeat", "until-pass:2"]])
    expected = plain.ctest("--rerun-failed", *more)
    run = attached.ctest("--rerun-failed", *more, BATCH=rng.choice(["on", "off"]))
    # On purpose: a batch that has failed runs again whole.
    assert run.code == expected.code and set(run.bodies) >= set(expected.bodies)


def check_shards(plain, attached):
    # On purpose: -I counts CTest's entries, so only all shards together equal the plain ones.
    expected, runs = (
        [build.ctest("-I", f"{first},,2") for first in (1, 2)] for build in (plain, attached)
    )
    assert max(run.code for run in runs) == max(run.code for run in expected)
    assert {*runs[0].bodies, *runs[1].bodies} == {*expected[0].bodies, *expected[1].bodies}


@pytest.mark.builds
@pytest.mark.parametrize("group", range(GROUPS))
@pytest.mark.parametrize("version", ["oldest", "newest"])
def test_random_projects(standin, version, group):
    root = standin.tmp
    for seed in range(group, SEEDS, GROUPS):
        standin.tmp = root / f"seed-{seed}"
        standin.results = standin.tmp / "results"
        standin.env["GPUHARNESS_DIR"] = str(standin.results)
        standin.tmp.mkdir()
        check_seed(standin, version, seed)
