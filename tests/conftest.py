"""Fixtures for every test."""

import os
import subprocess

import pytest

from support.paths import BUILD, ROOT, SHARED


@pytest.fixture(scope="session")
def shared():
    """The folder of real captures, sizes and traces, which is not part of the project."""
    if not SHARED.is_dir():
        pytest.skip(f"{SHARED} is absent")
    return SHARED


@pytest.fixture(scope="session")
def wine():
    """The environment for running Windows programs: a private Wine prefix and display, on lavapipe."""
    holder = subprocess.Popen([ROOT / "scripts/with-wine.sh", "sh", "-c", "env -0; printf '\\0'; read -r _"],
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE)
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
