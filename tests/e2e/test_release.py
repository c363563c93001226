"""The settings, rules and stored artifacts of release 0.1.0 still work. See tests/release."""
import base64
import gzip
import hashlib
import json
import re
import shutil
from xml.etree import ElementTree

import pytest

from support import SOURCE, Attempt

FROZEN = SOURCE / "tests/release/0.1.0"
CONSUMER = FROZEN / "consumer"
SAMPLES = "tests/samples/format-1"
RECORDING = "examples/recording"
FOLDERS = [
    *(f"{SAMPLES}/{name}" for name in ("gpu_cases", "gpu_benchmarks", "hidden_bugs", "with-bugs")),
    RECORDING,
]


def frozen(name):
    text = (FROZEN / name).read_text()
    return json.loads(text) if name.endswith(".json") else text.splitlines()


def checksums():
    return {path: digest for digest, path in (line.split("  ", 1) for line in frozen("SHA256SUMS"))}


def cache_of(build):
    """Returns the type and the value of each entry in a build tree's CMakeCache.txt."""
    entries = re.findall(r"^(\w+):(\w+)=(.*)$", (build / "CMakeCache.txt").read_text(), re.M)
    return {name: (kind, value) for name, kind, value in entries}


def members(value, path=""):
    """Yields the path and the value of everything in a JSON value, at any depth."""
    yield path, value
    if isinstance(value, dict):
        for name, member in value.items():
            yield from members(member, f"{path}/{name}")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from members(item, f"{path}/{index}")


def properties_of(testcase):
    return {each.get("name"): each.get("value") for each in testcase.iter("property")}


def test_frozen_files_are_unchanged():
    listed = checksums()
    found = {path: hashlib.sha256((SOURCE / path).read_bytes()).hexdigest() for path in listed}
    assert [path for path in listed if found[path] != listed[path]] == []
    present = {str(path.relative_to(SOURCE)) for path in FROZEN.rglob("*") if path.is_file()}
    assert present - set(listed) == {"tests/release/0.1.0/SHA256SUMS"}


def test_every_setting_is_known_and_takes_its_values(standin):
    places = {"tmp": standin.tmp, "consumer": CONSUMER, "standin": standin.build / "tests/standin"}
    for name, setting in frozen("settings.json").items():
        for value in setting["values"]:
            output = standin.run("-*", env={name: value.format(**places)})
            assert "is not a setting" not in output and "0 tests" in output, (name, value)
        # A program would also pass with a variable that it ignores, so it must show that it knows
        # this one: it corrects a slip in the name, and it refuses a bad value.
        assert f"did you mean {name}?" in standin.run("-*", env={name + "X": "1"})
        if "refused" in setting:
            assert name in standin.run("-*", env={name: setting["refused"]}, code=2)


def test_every_rule_takes_every_action(standin):
    names = frozen("rules.json")
    file = standin.tmp / "gpu.rules"
    for rule in names["rules"]:
        entries = [f"{rule}={act}{only}" for act in names["actions"] for only in names["patterns"]]
        file.write_text("# A comment is allowed.\n" + "\n".join(entries))
        output = standin.run("-*", RULES=",".join(entries), RULES_FILE=file)
        assert "0 tests" in output and rule not in re.findall(r"[\w-]+", output)


def copy_of_release(machine, folder):
    """Copies the release's own files in a folder, without any that were added to it later."""
    for path in checksums():
        if path.startswith(folder + "/"):
            (machine.tmp / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE / path, machine.tmp / path)
    attempts = [Attempt(path) for path in sorted((machine.tmp / folder).rglob("result.json"))]
    assert attempts
    return attempts


def embedded_in(page):
    """Returns the unpacked data of a report page, in which its results and traces lie."""
    blocks = re.findall(r'<script type="text/plain"[^>]*>([^<]*)</script>', page.read_text())
    return "".join(gzip.decompress(base64.b64decode(block)).decode() for block in blocks)


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.split("/")[-1])
def test_stored_results_keep_every_value(standin, folder):
    """The page holds each result as the tool writes it again after reading it.

    This covers the members that only a real GPU gives, such as a fault's address.
    """
    attempts = copy_of_release(standin, folder)
    standin.call([standin.tool, "report", folder, "--html", "page.html"])
    data = embedded_in(standin.tmp / "page.html")
    starts = [match.end() for match in re.finditer('"result":(?={"format")', data)]
    rewritten = [json.JSONDecoder().raw_decode(data, start)[0] for start in starts]
    for attempt in attempts:
        (again,) = [
            dict(members(result))
            for result in rewritten
            if all(result[key] == attempt[key] for key in ("name", "started_unix_ms"))
        ]
        for path, value in members(attempt):
            if not isinstance(value, (dict, list)):
                assert json.dumps(again[path]) == json.dumps(value), (attempt.folder, path)
        assert (attempt.folder / attempt["trace"]).read_text() in data


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.split("/")[-1])
def test_stored_results_give_their_junit(standin, folder):
    attempts = copy_of_release(standin, folder)
    standin.call([standin.tool, "report", folder, "--junit", "junit.xml"])
    cases = list(ElementTree.parse(standin.tmp / "junit.xml").iter("testcase"))
    assert sorted(case.get("name") for case in cases) == sorted({a["name"] for a in attempts})
    for case in cases:
        attached = re.findall(r"\[\[ATTACHMENT\|(.*)\]\]", case.findtext("system-out"))
        shown = Attempt(standin.tmp / attached[1])
        assert shown["name"] == case.get("name")
        assert standin.tmp / attached[0] == shown.folder / shown["trace"]
        assert case.get("classname") == shown.folder.parents[1].name
        assert (case.get("file"), int(case.get("line"))) == (shown["file"], shown["line"])
        totals = {f"gpuharness_{name}": str(value) for name, value in shown["totals"].items()}
        assert totals.items() <= properties_of(case).items()
        statuses = {each["status"] for each in attempts if each["name"] == shown["name"]}
        assert (case.find("failure") is not None) == ("failed" in statuses)
        assert (case.find("error") is not None) == ("hung" in statuses)


def test_stored_results_print_their_values(standin):
    """Each expected line is a list of values, so the words and columns around them may change."""
    copy_of_release(standin, SAMPLES)
    copy_of_release(standin, RECORDING)
    for entry in frozen("sample_values.json"):
        output = standin.call([standin.tool, *entry["run"].split()], code=entry["code"])
        for values in entry["lines"]:
            pattern = ".*".join(rf"(?<![\w.]){re.escape(value)}(?!\w)" for value in values)
            assert re.search(pattern, output), (entry["run"], values)


def test_stored_baseline_is_what_the_recording_gives(standin):
    copy_of_release(standin, RECORDING)
    standin.call([standin.tool, "diff", "new.json", RECORDING, "--update"])
    new = dict(members(json.loads((standin.tmp / "new.json").read_text())["baseline"]))
    old = json.loads((SOURCE / SAMPLES / "baseline.json").read_text())["baseline"]
    figures = {path: value for path, value in members(old) if not isinstance(value, dict)}
    assert figures == {path: new.get(path) for path in figures}
