"""Runs a file of browser tests with Node's test runner."""

import os
import re
import subprocess

from support.paths import ROOT


def run_browser_tests(browser, script, **variables):
    """`browser` is the fixture's, and `script` lies under tests/. The variables go into its environment."""
    environment = {**os.environ, "DXPARITY_BROWSER": browser, **{key: str(value) for key, value in variables.items()}}
    done = subprocess.run(["node", "--test", "--test-reporter=tap", ROOT / "tests" / script], capture_output=True,
                          text=True, timeout=900, env=environment)
    assert done.returncode == 0 and re.search(r"^# pass [1-9]", done.stdout, re.MULTILINE), done.stdout + done.stderr
