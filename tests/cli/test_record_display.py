"""The display's refresh rate, which may be asked for only once the program has presented."""

import shutil
import subprocess

import pytest

from support import dxp
from support.paths import STAGE
from support.proxy import PROGRAMS
from support.tool import dxparity, wine_version

DRIVER_KEY = r"HKCU\Software\Wine\AppDefaults\sixty.exe\X11 Driver"


@pytest.fixture(scope="module")
def sixty_hz(wine):
    """Xvfb's mode has no rate. To a program that may not ask X for it, Wine 8 says 60 Hz."""
    if wine_version(wine) > 8:
        pytest.skip("this Wine asks X once for all programs, and Xvfb has no refresh rate")
    for name in ("UseXRandR", "UseXVidMode"):
        subprocess.run(["wine", "reg", "add", DRIVER_KEY, "/v", name, "/d", "N", "/f"], env=wine, timeout=120,
                       check=True)
    return wine


def record(folder, wine, program, *arguments):
    shutil.copy(program, folder / "sixty.exe")
    dxparity("run", "--record", "run.dxp", "--", "sixty.exe", *arguments, cwd=folder, env=wine)
    return dxp.read(folder / "run.dxp")


@pytest.mark.parametrize("name", ["frames", "triangle9"])
def test_one_frame_is_enough(tmp_path, sixty_hz, name):
    recording = record(tmp_path, sixty_hz, STAGE / f"lib/dxparity/examples/{name}.exe", "--frames", 1)
    (present,) = recording.of("present")
    assert recording.settings["refresh_hz"] == "60"
    assert all(item.ticks > present.end for item in recording.of("setting") if item.text.startswith("refresh_hz"))


def test_a_program_that_never_presents_is_not_asked(tmp_path, sixty_hz):
    recording = record(tmp_path, sixty_hz, PROGRAMS / "submitter.exe", "odd")
    assert recording.of("submit") and "refresh_hz" not in recording.settings
