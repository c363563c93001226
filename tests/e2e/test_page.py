"""The HTML report in a browser, on runs that were recorded on a real GPU."""
import json
import shutil

import pytest

from support import SOURCE

MARKUP = '<img src=x onerror="alert(1)"></script><!-- <script> & #?%41 é世'


def write_odd_run(standin):
    (standin.tmp / "names").write_text(MARKUP + "\n")
    env = {"SUBJECT_NAMES": standin.tmp / "names", "SUBJECT_STORM": 30_000}
    standin.profile("Odd.*:Storm.*", env=env, code=1)
    escaped = json.dumps(MARKUP)[1:-1]
    for path in standin.attempt(f"Odd.{MARKUP}").folder.glob("*.json"):
        text = path.read_text().replace("mark_kernel(int)", f"kernel {escaped}")
        call = '"cat":"cuda_driver","name":"cuLaunchKernel"'
        path.write_text(text.replace(call, f'"cat":"user_annotation","name":"range {escaped}"'))


def test_in_chromium(standin):
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium or not (SOURCE / "tests/node_modules").exists():
        pytest.skip("scripts/test installs Chromium and Playwright")
    clean, samples = SOURCE / "examples/recording", SOURCE / "tests/samples/format-1"
    write_odd_run(standin)
    for page, folder in [
        ("clean", clean),
        ("bugs", samples / "with-bugs"),
        ("samples", samples),
        ("odd", standin.results),
    ]:
        standin.call([standin.tool, "report", folder, "--html", f"{page}.html"])
    standin.call(
        [standin.tool, "diff", clean, samples / "with-bugs", "--html", "diff.html"], code=1
    )
    env = {"CHROMIUM": chromium, "PAGES": standin.tmp, "MARKUP": MARKUP}
    output = standin.call(
        ["node", "--test-reporter=tap", SOURCE / "tests/browser/report.test.mjs"],
        env=env,
        limit=170,
    )
    assert "# pass 13\n" in output
