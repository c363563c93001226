"""Runs the tests in tests/browser on the pages that a pytest has written."""
import shutil

import pytest

from support import SOURCE

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")


def skip_without_browser():
    if not CHROMIUM or not (SOURCE / "tests/node_modules").exists():
        pytest.skip("scripts/test installs Chromium and Playwright")


def run_in_browser(machine, name, passes, **variables):
    """The pages are in the machine's temporary folder, and `passes` tests must pass."""
    output = machine.call(
        ["node", "--test-reporter=tap", SOURCE / f"tests/browser/{name}.test.mjs"],
        env={"CHROMIUM": CHROMIUM, "PAGES": machine.tmp} | variables,
        limit=170,
    )
    assert f"# pass {passes}\n" in output
