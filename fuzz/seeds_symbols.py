"""Small libraries for Linux and Windows, of 32 and 64 bits, whole and stripped."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from support.sampled import MINGW, MINGW32

SOURCE = "static int hidden(int a) { return a + 1; } int heavy(int a) { return hidden(a); }"
SMALL_ELF = "-Wl,--build-id,-z,noseparate-code,-z,norelro"


def seeds() -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "seed.dll")
        for compiler in (["gcc", SMALL_ELF], ["gcc", "-m32", SMALL_ELF], [MINGW, "-e0"], [MINGW32, "-e0"]):
            for strip in ("-g0", "-s"):
                subprocess.run([*compiler, strip, "-shared", "-nostdlib", "-xc", "-", "-o", path], input=SOURCE,
                               text=True, check=True)
                yield path.read_bytes()
