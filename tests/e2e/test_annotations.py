"""Failures reach code review as GitHub's annotations and as SARIF."""
import json
import re

import pytest

from support import SOURCE

SCHEMA = SOURCE / "tests/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"


def valid_sarif(machine, *folders):
    jsonschema = pytest.importorskip("jsonschema")
    if not SCHEMA.exists():
        pytest.skip("scripts/test installs SARIF's schema")
    machine.call([machine.tool, "report", *folders, "--sarif", "out.sarif"])
    log = json.loads((machine.tmp / "out.sarif").read_text())
    jsonschema.validate(log, json.loads(SCHEMA.read_text()))
    return log["runs"][0]


def test_a_failure_is_put_at_its_line_in_the_repository(standin):
    command = [standin.tool, "run", "--cases", "--", standin.program]
    command += ["--gtest_filter=Fails.WithoutKernels:Counted.None"]
    assert "::error" not in standin.call(command, code=1)
    output = standin.call(command, code=1, env={"GITHUB_ACTIONS": "true"})
    ((file, line, title),) = re.findall(
        r"^::error file=(.*),line=(\d+),title=(.*?)::", output, re.M
    )
    assert title == "Fails.WithoutKernels" and not file.startswith("/")
    assert "ADD_FAILURE" in (SOURCE / file).read_text().splitlines()[int(line) - 1]
    assert "::error file=" in standin.call([standin.tool, "report", "--annotate"])

    (result,) = valid_sarif(standin)["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == (file, int(line))
    assert (result["ruleId"], result["level"]) == ("test-failure", "error")


def test_odd_names_stay_text_in_sarif(standin):
    standin.profile("Fails.WithoutKernels", code=1)
    attempt = standin.attempt("Fails.WithoutKernels")
    attempt["failures"][0] |= {"file": f"{SOURCE}/my #1/é.cu", "message": "{0} [a](b)"}
    (attempt.folder / "result.json").write_text(json.dumps(attempt))
    (result,) = valid_sarif(standin)["results"]
    place = result["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "my%20%231/%C3%A9.cu"
    assert "{{0}} [a] (b)" in result["message"]["text"]


def test_failures_of_older_releases_have_no_place_but_are_not_lost(standin):
    run = valid_sarif(standin, SOURCE / "tests/samples/format-1/with-bugs")
    notes = run["invocations"][0]["toolExecutionNotifications"]
    assert run["results"] == [] and any(note["level"] == "error" for note in notes)
