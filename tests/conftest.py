"""Fixtures for every test."""

import os
import signal
import subprocess

import pytest

from support.paths import BUILD, ROOT, SHARED

ON_WINDOWS, SANITIZED = "DXPARITY_ON_WINDOWS" in os.environ, "DXPARITY_SANITIZED" in os.environ

# The tests of commands that start no program, and those of what the sanitizers are not built into.
PORTABLE = ("test_check.", "test_fix.", "test_profiles", "test_import_", "test_merge", "test_report.", "test_export",
            "test_diff_causes", "test_diff_kernel")
UNSANITIZED = ("test_proxy_", "test_record_", "test_recorder", "test_header", "test_examples", "test_writer",
               "test_windows", "test_package", "test_manual")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    if ON_WINDOWS:
        items[:] = [item for item in items
                    if item.path.name.startswith(PORTABLE) and not item.get_closest_marker("linux_only")]
    if SANITIZED:
        items[:] = [item for item in items if not item.path.name.startswith(UNSANITIZED)
                    and not {"wine", "browser"}.intersection(item.fixturenames)]
    # One worker has them all, since programs that are timed would disturb one another.
    for item in items:
        if "wine" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("wine"))


@pytest.fixture(scope="session", autouse=True)
def tool_environment(request):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would hand it on as ignored
    if ON_WINDOWS:
        os.environ.update(request.getfixturevalue("wine"), LC_ALL="C.UTF-8")
    if SANITIZED:
        # No command exits with 99, so a finding cannot pass for a verdict. ASan's strstr() measures the whole text
        # at each call, which makes a search through it quadratic.
        os.environ.update(ASAN_OPTIONS="exitcode=99:intercept_strstr=0",
                          UBSAN_OPTIONS="exitcode=99:print_stacktrace=1")


@pytest.fixture(scope="session")
def shared():
    """The folder of real captures, sizes and traces, which is not part of the project."""
    if not SHARED.is_dir():
        pytest.skip(f"{SHARED} is absent")
    return SHARED


@pytest.fixture(params=["chromium", "firefox"])
def browser(request):
    """For support.browser."""
    return request.param


@pytest.fixture(scope="session")
def wine():
    """The environment for running Windows programs: a private Wine prefix and display, on lavapipe."""
    name = "wine" + (os.environ.get("PYTEST_XDIST_WORKER", "") if ON_WINDOWS else "")
    holder = subprocess.Popen([ROOT / "scripts/with-wine.sh", "sh", "-c", "env -0; printf '\\0'; read -r _"],
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              env={**os.environ, "DXPARITY_PREFIX_NAME": name})
    listing = b""
    while not listing.endswith(b"\0\0"):
        part = holder.stdout.read1()
        assert part, "Wine could not be set up"
        listing += part
    yield dict(os.fsdecode(entry).split("=", 1) for entry in listing.split(b"\0") if entry)
    holder.communicate(b"\n")


@pytest.fixture(scope="session")
def wide(wine):
    """The same, on a driver whose textures are larger."""
    return {**wine, "VK_LAYER_PATH": str(BUILD / "native/examples"), "VK_INSTANCE_LAYERS": "VK_LAYER_DXPARITY_wide"}
