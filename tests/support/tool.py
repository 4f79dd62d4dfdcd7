"""Runs dxparity as a user does."""

import json
import os
import resource
import re
import signal
import subprocess

from support.paths import DXPARITY

# Options that cap the memory at 2 GB. A sanitizer needs more address space than that.
CAPPED = {} if "DXPARITY_SANITIZED" in os.environ else {
    "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)}


def dxparity(*arguments, status=0, timeout=300, program=(DXPARITY,), **options):
    """The finished process, with its output as text. `status` is the exit status expected, or a tuple of them."""
    done = subprocess.run([*program, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=timeout,
                          **options)
    expected = status if isinstance(status, tuple) else (status,)
    assert done.returncode in expected, f"exit status {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def dxparity_json(*arguments, **options):
    return json.loads(dxparity(*arguments, "--json", **options).stdout)


def refusal(*arguments, **options):
    """The message of a run that could not do its job."""
    done = dxparity(*arguments, status=2, **options)
    assert done.stdout == ""
    return done.stderr


def has_ended_well(status, expected=0):
    """wineserver kills a program that has finished, if its libraries take over a second to unload."""
    return status in (expected, -signal.SIGKILL)


def wine_version(wine):
    """Its first number."""
    return int(re.search(r"wine-(\d+)", subprocess.check_output(["wine", "--version"], env=wine, text=True))[1])
